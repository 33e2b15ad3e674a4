/* Lowers scf.parallel and scf.forall to nests of scf.for, which run in order, and dissolves the
 * ops that only wrap a region. Each rewrite removes one such op and makes none. */
#include "passes/control/control.h"

#include "ir/dialect/scf.h"

static void lower_loop(tuff_builder *b, tuff_op *op)
{
    tuff_values lower = tuff_parallel_bounds(b, op, TUFF_LOOP_LOWER);
    tuff_values upper = tuff_parallel_bounds(b, op, TUFF_LOOP_UPPER);
    tuff_values steps = tuff_parallel_bounds(b, op, TUFF_LOOP_STEP);
    tuff_values sums = tuff_parallel_bounds(b, op, TUFF_LOOP_INITIAL);
    if (tuff_nesting_of(op) + steps.count > TUFF_MAX_NESTING)
        tuff_unsupported(b->module, op, "would nest loops more than %d deep", TUFF_MAX_NESTING);

    tuff_value_list counters = {0};
    for (uint32_t i = 0; i < steps.count; i++) {
        tuff_op *loop = tuff_for_begin(b, lower.items[i], upper.items[i], steps.items[i], sums);
        TUFF_PUSH(b->scratch, &counters, tuff_for_counter(loop));
        sums = tuff_carried_arguments(loop);
    }
    const tuff_op *reduce = tuff_body(op, 0)->last;
    tuff_values terms = tuff_splice_block(b, tuff_body(op, 0), TUFF_VALUES_IN(counters));
    sums = tuff_reduce_pair(b, reduce, sums, terms);
    for (uint32_t i = 0; i < steps.count; i++)
        sums = tuff_end(b, b->cursor.block->region->op, sums);
    tuff_replace_op(op, sums);
}

static void dissolve(tuff_builder *b, tuff_op *op)
{
    tuff_structure_region(b, &op->regions[0]);
    tuff_before(b, op);
    tuff_replace_op(op, tuff_splice_block(b, tuff_body(op, 0), TUFF_NO_VALUES));
}

static bool may_have_to_go(tuff_opcode code)
{
    return code == TUFF_SCF_PARALLEL || code == TUFF_SCF_FORALL ||
           code == TUFF_SCF_EXECUTE_REGION || code == TUFF_MEMREF_ALLOCA_SCOPE;
}

static bool must_go(const tuff_op *op)
{
    /* On the host a scope gives stack memory back. A kernel's private memory is all static. */
    return op->code == TUFF_MEMREF_ALLOCA_SCOPE ? tuff_is_device_code(op->block)
                                                : may_have_to_go(op->code);
}

static bool lower(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (!must_go(op))
        return false;
    if (tuff_is(op, TUFF_LOOP))
        lower_loop(b, op);
    else
        dissolve(b, op);
    return true;
}

const tuff_pass tuff_pass_lower_parallel_loops = {
    .name = "lower-parallel-loops",
    .summary = "Run scf.parallel and scf.forall as plain loops, and dissolve scf.execute_region",
    .scope = TUFF_ON_FUNCTIONS,
    .rewrite = lower,
    .concerns = may_have_to_go,
};
