/* Inlines the calls that would hide work from fusion: those that pass tensors, those in a
 * linalg body, and those that may be a loop's work on one tile. So too a kernel's calls of linalg
 * ops, which would otherwise get launches of their own. Callees are done before their callers, so
 * each copy is final. A call stays if it closes a cycle, or if its callee is too large, too deep or
 * needs a frame of its own. */
#include "passes/tensor/normalize.h"

#include "ir/kernel/kernel.h"
#include "passes/optimize/optimize.h"
#include "passes/tensor/group.h"

#include <math.h>

enum { MOST_COPIED_OPS = TUFF_MAX_EXPANDED_OPS / 4 }; /* into one module */

typedef struct function {
    tuff_op *op;
    tuff_op_list calls;
    uint32_t next_call; /* the first whose callee has not been visited */
    uint32_t size, depth;
    bool is_done, is_measured, has_frame, is_inlined;
    double largest;    /* of the linalg ops that it runs: the iterations, if dynamic sizes are 1 */
    bool is_recursive; /* it calls one of its callers; each cycle has such a function */
} function;

typedef struct inliner {
    tuff_builder *b;
    tuff_map functions; /* by op */
    uint32_t copied;
} inliner;

static double least_iterations(tuff_context *ctx, const tuff_op *op)
{
    tuff_linalg nest = tuff_linalg_of(ctx, op);
    double iterations = 1;
    for (uint32_t i = 0; i < nest.loop_count; i++)
        iterations *= (double)tuff_max(tuff_static_loop_size(&nest, i), 1);
    return iterations;
}

static function *visit(inliner *in, tuff_op *op)
{
    function *f = TUFF_NEW(in->b->scratch, function, 1);
    f->op = op;
    TUFF_EACH_NESTED_OP (inner, op) {
        if (tuff_is_linalg(inner))
            f->largest = fmax(f->largest, least_iterations(in->b->ctx, inner));
        if (inner->code == TUFF_FUNC_CALL)
            TUFF_PUSH(in->b->scratch, &f->calls, inner);
    }
    tuff_map_put(in->b->scratch, &in->functions, op, f);
    return f;
}

static tuff_op *callee_of(const tuff_op *call)
{
    return tuff_resolve(call, tuff_get(call, TUFF_KEY_CALLEE));
}

static void measure(tuff_builder *b, function *f)
{
    tuff_lower_affine(b, f->op);
    tuff_structure_all(b, f->op);
    uint32_t outside = tuff_nesting_of(f->op);
    TUFF_EACH_NESTED_OP (op, f->op) {
        f->size++;
        f->has_frame |= op->code == TUFF_MEMREF_ALLOCA;
        if (op->region_count > 0)
            f->depth = (uint32_t)tuff_max(f->depth, tuff_nesting_of(op) - outside);
    }
    f->is_measured = true;
}

static bool may_work_on_tile(const tuff_op *call, const function *callee)
{
    bool has_memref = call->result_count > 0 && tuff_is_memref(tuff_result(call)->type);
    for (uint32_t i = 0; i < call->operand_count; i++)
        has_memref |= tuff_is_memref(tuff_operand(call, i)->type);
    return has_memref && callee->largest > 0 && callee->largest <= TUFF_SMALL_TILE &&
           tuff_enclosing_with(call, TUFF_LOOP) && !tuff_is_device_code(call->block);
}

static void enter_scope(tuff_builder *b)
{
    tuff_op *scope = tuff_make_plain(b, TUFF_MEMREF_ALLOCA_SCOPE, TUFF_NO_VALUES, TUFF_NO_TYPES);
    tuff_at_end(b, tuff_new_block(b->module, &scope->regions[0], TUFF_NO_TYPES));
    tuff_before(b,
                tuff_make_plain(b, TUFF_MEMREF_ALLOCA_SCOPE_RETURN, TUFF_NO_VALUES, TUFF_NO_TYPES));
}

/* A call in a linalg body brings those of its callee there too. */
static bool inline_call(tuff_builder *b, tuff_op *call, void *data)
{
    inliner *in = data;
    if (call->code != TUFF_FUNC_CALL)
        return false;
    function *callee = tuff_map_get(&in->functions, callee_of(call));
    bool is_in_body = tuff_enclosing_linalg(call) != NULL;
    bool is_on_tile = !is_in_body && may_work_on_tile(call, callee);
    bool is_in_thread = !is_in_body && callee->largest > 0 && tuff_is_device_code(call->block);
    if (!(is_in_body || is_on_tile || is_in_thread || tuff_touches_tensor(call)) ||
        !callee->is_done || callee->is_recursive || !tuff_body(callee->op, 0))
        return false;
    if (!callee->is_measured)
        measure(b, callee);
    const tuff_block *body = tuff_body(callee->op, 0);
    bool needs_scope = callee->has_frame && !is_in_thread; /* a thread has no stack to exhaust */
    if ((needs_scope && (!is_on_tile || call->result_count > 0)) || body->next ||
        body->last->code != TUFF_FUNC_RETURN || in->copied + callee->size > MOST_COPIED_OPS ||
        tuff_nesting_of(call) + callee->depth > TUFF_MAX_NESTING / 2)
        return false;
    in->copied += callee->size;
    callee->is_inlined = true;
    tuff_arena_mark mark = tuff_arena_save(b->scratch);
    tuff_before(b, call);
    if (needs_scope)
        enter_scope(b);
    tuff_replace_op(call, tuff_copy_block(b, body, tuff_operands(b->module, call), &(tuff_map){0}));
    tuff_arena_restore(b->scratch, mark);
    return true;
}

/* Depth first, with a stack of its own, since a chain of calls may be long. */
static void inline_from(inliner *in, tuff_op *first)
{
    TUFF_LIST(function *) stack = {0};
    TUFF_PUSH(in->b->scratch, &stack, visit(in, first));
    while (stack.count > 0) {
        function *top = stack.items[stack.count - 1];
        if (top->next_call == top->calls.count) {
            if (top->calls.count > 0)
                tuff_rewrite_all(in->b, top->op, inline_call, in);
            top->is_done = true;
            stack.count--;
            continue;
        }
        tuff_op *op = callee_of(top->calls.items[top->next_call]);
        const function *callee = tuff_map_get(&in->functions, op);
        if (!callee) {
            TUFF_PUSH(in->b->scratch, &stack, visit(in, op));
            continue;
        }
        top->is_recursive |= !callee->is_done;
        top->largest = fmax(top->largest, callee->largest);
        top->next_call++;
    }
}

/* Otherwise it would be compiled to kernels that nothing launches. */
static bool was_inlined(const tuff_op *symbol, void *data)
{
    const function *f = tuff_map_get(&((inliner *)data)->functions, symbol);
    return f && f->is_inlined;
}

void tuff_inline_tensor_calls(tuff_builder *b, tuff_op *root)
{
    inliner in = {b};
    if (!tuff_may_hold(b->module, TUFF_FUNC_CALL))
        return;
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root))
        if (op->code == TUFF_FUNC_FUNC && !tuff_is_device_code(op->block) &&
            !tuff_map_get(&in.functions, op))
            inline_from(&in, op);
    if (in.copied > 0)
        tuff_erase_dead_symbols(b, root, was_inlined, &in);
}
