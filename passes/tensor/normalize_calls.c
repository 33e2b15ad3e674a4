/* Inlines the calls that would hide work from fusion: those that pass tensors, and those in a
 * linalg body. Callees are done before their callers, so each copy is final. A call stays if it
 * closes a cycle, or if its callee is too large, too deep or needs a frame of its own. */
#include "passes/tensor/normalize.h"

#include "ir/kernel/kernel.h"
#include "passes/optimize/optimize.h"

enum { MOST_COPIED_OPS = TUFF_MAX_EXPANDED_OPS / 4 }; /* into one module */

typedef struct function {
    tuff_op *op;
    tuff_op_list calls;
    uint32_t next_call; /* the first whose callee has not been visited */
    uint32_t size, depth;
    bool is_done, is_measured, has_frame, is_inlined;
    bool is_recursive; /* it calls one of its callers; each cycle has such a function */
} function;

typedef struct inliner {
    tuff_builder *b;
    tuff_map functions; /* by op */
    uint32_t copied;
} inliner;

static function *visit(inliner *in, tuff_op *op)
{
    function *f = TUFF_NEW(in->b->scratch, function, 1);
    f->op = op;
    TUFF_EACH_NESTED_OP (inner, op)
        if (inner->code == TUFF_FUNC_CALL)
            TUFF_PUSH(in->b->scratch, &f->calls, inner);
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

/* A call in a linalg body brings those of its callee there too. */
static bool inline_call(tuff_builder *b, tuff_op *call, void *data)
{
    inliner *in = data;
    if (call->code != TUFF_FUNC_CALL)
        return false;
    function *callee = tuff_map_get(&in->functions, callee_of(call));
    bool is_in_body = tuff_enclosing_linalg(call) != NULL;
    if (!(is_in_body || tuff_touches_tensor(call)) || !callee->is_done || callee->is_recursive ||
        !tuff_body(callee->op, 0))
        return false;
    if (!callee->is_measured)
        measure(b, callee);
    const tuff_block *body = tuff_body(callee->op, 0);
    if (callee->has_frame || body->next || body->last->code != TUFF_FUNC_RETURN ||
        in->copied + callee->size > MOST_COPIED_OPS ||
        tuff_nesting_of(call) + callee->depth > TUFF_MAX_NESTING / 2)
        return false;
    in->copied += callee->size;
    callee->is_inlined = true;
    tuff_arena_mark mark = tuff_arena_save(b->scratch);
    tuff_before(b, call);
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
        tuff_op *op = callee_of(top->calls.items[top->next_call++]);
        const function *callee = tuff_map_get(&in->functions, op);
        if (!callee)
            TUFF_PUSH(in->b->scratch, &stack, visit(in, op));
        else if (!callee->is_done)
            top->is_recursive = true;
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
