/* Inlines every call in a kernel. The walk goes on into each copied body, so the calls that are
 * being expanded form a stack, and a callee that is on it already is recursive. With recursion
 * refused and the size bounded, it ends. Callees stay, structured; no later stage reads them.
 *
 *   %y = func.call @square(%x)   ->   %y = arith.mulf %x, %x
 */
#include "passes/control/control.h"

typedef struct callee {
    const tuff_op *function;
    uint32_t size, depth; /* its ops, and how deeply they nest */
    bool is_active;
} callee;

typedef struct frame {
    callee *callee;
    const tuff_op *end; /* the op after its copy */
} frame;

typedef struct inliner {
    tuff_builder *b;
    tuff_map callees; /* by function */
    TUFF_LIST(frame) stack;
    uint64_t copied;
} inliner;

static callee *prepare(inliner *in, tuff_op *function)
{
    tuff_builder *b = in->b;
    callee *known = tuff_map_get(&in->callees, function);
    if (known)
        return known;
    tuff_lower_affine(b, function);
    tuff_structure_all(b, function);

    known = TUFF_NEW(b->scratch, callee, 1);
    known->function = function;
    uint32_t outside = tuff_nesting_of(function);
    TUFF_EACH_NESTED_OP (op, function) {
        known->size++;
        if (op->region_count > 0)
            known->depth = (uint32_t)tuff_max(known->depth, tuff_nesting_of(op) - outside);
    }
    tuff_map_put(b->scratch, &in->callees, function, known);
    return known;
}

static tuff_op *function_called(tuff_module *module, const tuff_op *call)
{
    const tuff_attr *name = tuff_get(call, TUFF_KEY_CALLEE);
    if (call->code == TUFF_FUNC_CALL_INDIRECT) {
        const tuff_op *constant = tuff_made_by(tuff_operand(call, 0), TUFF_FUNC_CONSTANT);
        if (!constant)
            tuff_unsupported(module, call,
                             "in a kernel must call a func.constant, or a select among some");
        name = tuff_get(constant, TUFF_KEY_VALUE);
    }
    tuff_op *function = tuff_resolve(call, name);
    if (!function || !tuff_body(function, 0))
        tuff_unsupported(module, call, "in a kernel calls %s, which has no body",
                         tuff_show_attr(module, name));
    return function;
}

static void check_limits(inliner *in, const tuff_op *call, const callee *target, uint32_t operands)
{
    tuff_module *module = in->b->module;
    const char *name = tuff_symbol_name(target->function);
    if (target->is_active)
        tuff_unsupported(module, call, "makes @%s recursive, which Vulkan does not allow a kernel",
                         name);
    if (tuff_body(target->function, 0)->argument_count != operands)
        tuff_unsupported(module, call, "calls @%s, which has memory attributions", name);
    if (in->copied + target->size > TUFF_MAX_EXPANDED_OPS)
        tuff_unsupported(module, call, "makes its kernel larger than %d ops once @%s is inlined",
                         TUFF_MAX_EXPANDED_OPS, name);
    if (tuff_nesting_of(call) + target->depth > TUFF_MAX_NESTING)
        tuff_unsupported(module, call, "nests regions more than %d deep once @%s is inlined",
                         TUFF_MAX_NESTING, name);
}

static void expand_call(inliner *in, tuff_op *call)
{
    tuff_builder *b = in->b;
    callee *target = prepare(in, function_called(b->module, call));
    uint32_t first = call->code == TUFF_FUNC_CALL_INDIRECT;
    tuff_span passed = {first, call->operand_count - first};
    check_limits(in, call, target, passed.count);
    in->copied += target->size;
    target->is_active = true;
    TUFF_PUSH(b->scratch, &in->stack, ((frame){target, call->next}));

    tuff_arena_mark mark = tuff_arena_save(b->scratch);
    tuff_before(b, call);
    tuff_values arguments = tuff_span_values(b->module, call, passed);
    tuff_replace_op(call,
                    tuff_copy_block(b, tuff_body(target->function, 0), arguments, &(tuff_map){0}));
    tuff_arena_restore(b->scratch, mark);
}

/* A call of one of two functions is one of two calls. */
static void split_call(inliner *in, tuff_op *call, const tuff_op *select)
{
    tuff_builder *b = in->b;
    if (++in->copied > TUFF_MAX_EXPANDED_OPS || tuff_nesting_of(call) >= TUFF_MAX_NESTING)
        tuff_unsupported(b->module, call, "chooses among too many functions");
    tuff_types types = tuff_types_of(b->module, tuff_results(call));
    tuff_values operands = tuff_operands(b->module, call);
    tuff_op *branch = tuff_if_begin(b, tuff_operand(select, 0), types);
    tuff_op *chosen = tuff_make_plain(b, call->code, operands, types);
    tuff_if_else(b, branch, tuff_results(chosen));
    tuff_op *other = tuff_make_plain(b, call->code, operands, types);
    tuff_set_operand(chosen, 0, tuff_operand(select, 1));
    tuff_set_operand(other, 0, tuff_operand(select, 2));
    tuff_replace_op(call, tuff_end(b, branch, tuff_results(other)));
}

static bool calls(tuff_opcode code)
{
    return code == TUFF_FUNC_CALL || code == TUFF_FUNC_CALL_INDIRECT;
}

static bool visit(tuff_builder *b, tuff_op *op, void *data)
{
    (void)b;
    inliner *in = data;
    while (in->stack.count > 0 && in->stack.items[in->stack.count - 1].end == op)
        in->stack.items[--in->stack.count].callee->is_active = false;
    if (!calls(op->code))
        return false;
    const tuff_op *select = op->code == TUFF_FUNC_CALL_INDIRECT
                                ? tuff_made_by(tuff_operand(op, 0), TUFF_ARITH_SELECT)
                                : NULL;
    if (select)
        split_call(in, op, select);
    else
        expand_call(in, op);
    return true;
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (tuff_rewrite_all(b, kernel, visit, &(inliner){b}))
        tuff_erase_dead_ops(kernel); /* function constants, which nothing could lower */
}

const tuff_pass tuff_pass_inline = {
    .name = "inline",
    .summary = "Inline every call in a kernel",
    .scope = TUFF_ON_KERNELS,
    .run = run,
    .concerns = calls,
};
