/* Lowers scf.parallel and scf.forall to nests of scf.for, which run in order, and dissolves the
 * ops that only wrap a region. Each rewrite removes one such op and makes none.
 *
 *   scf.forall (%i, %j) in (4, 8) {   ->   scf.for %i = %c0 to %c4 step %c1 {
 *     ...                                    scf.for %j = %c0 to %c8 step %c1 { ... }
 *   }                                      }
 */
#include "passes/control/control.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/shaped.h"

/* The shared_outs of an scf.forall after the insertions of one iteration. */
static tuff_values insert_slices(tuff_builder *b, tuff_values shared, const tuff_block *insertions)
{
    tuff_value **latest = tuff_duplicate(b->scratch, shared.items, shared.count * sizeof *latest);
    TUFF_EACH_OP (op, insertions)
        for (uint32_t i = 0; i < shared.count; i++) {
            if (tuff_slice_whole(op) != shared.items[i])
                continue;
            const int64_t *numbers[] = {tuff_get(op, TUFF_KEY_STATIC_OFFSETS)->ints,
                                        tuff_get(op, TUFF_KEY_STATIC_SIZES)->ints,
                                        tuff_get(op, TUFF_KEY_STATIC_STRIDES)->ints};
            latest[i] = tuff_make_slice(b, TUFF_TENSOR_INSERT_SLICE, latest[i]->type,
                                        TUFF_VALUES(tuff_slice_part(op), latest[i]),
                                        tuff_slice_of(b, op), numbers);
        }
    return (tuff_values){latest, shared.count};
}

void tuff_lower_parallel_loop(tuff_builder *b, tuff_op *op)
{
    tuff_values lower = tuff_parallel_bounds(b, op, TUFF_LOOP_LOWER);
    tuff_values upper = tuff_parallel_bounds(b, op, TUFF_LOOP_UPPER);
    tuff_values steps = tuff_parallel_bounds(b, op, TUFF_LOOP_STEP);
    tuff_value **counters = TUFF_NEW(b->scratch, tuff_value *, steps.count);
    tuff_values carried = tuff_nest_begin(b, lower, upper, steps,
                                          tuff_parallel_bounds(b, op, TUFF_LOOP_INITIAL), counters);
    tuff_values arguments =
        tuff_joined_values(b->module, (tuff_values){counters, steps.count}, carried);
    const tuff_op *last = tuff_body(op, 0)->last;
    tuff_values terms = tuff_splice_block(b, tuff_body(op, 0), arguments);
    carried = op->code == TUFF_SCF_FORALL ? insert_slices(b, carried, tuff_body(last, 0))
                                          : tuff_reduce_pair(b, last, carried, terms);
    tuff_replace_op(op, tuff_nest_end(b, steps.count, carried));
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
        tuff_lower_parallel_loop(b, op);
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
