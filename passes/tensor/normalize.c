/* Leaves one op that computes on tensors, linalg.generic, and the views between them.
 *
 *   %c = linalg.matmul ins(%a, %b) outs(%zeros)
 *   %r = math.tanh %c : tensor<?x8xf32>
 *
 *   cf.assert %same_depth, "..."
 *   %c = linalg.generic {...} ins(%a, %b) outs(%zeros) attrs = {tuff.op = "matmul"} {...}
 *   %r = linalg.generic {...} ins(%c) outs(%empty) attrs = {tuff.op = "tanh"} {...}
 *
 * Maps and bodies keep their natural form: fusion sees through views and axes of size 1. Each
 * rewrite removes an op of a kind that none builds, or a generic's scalar or unpacked inputs. */
#include "passes/tensor/normalize.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/kernel.h"
#include "passes/tensor/nest.h"

bool tuff_touches_tensor(const tuff_op *op)
{
    for (uint32_t i = 0; i < op->result_count; i++)
        if (tuff_is_tensor(op->results[i]->type))
            return true;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_is_tensor(tuff_operand(op, i)->type))
            return true;
    return false;
}

void tuff_report_host_op(tuff_builder *b, const tuff_op *op, const char *reason)
{
    tuff_report_host_work(b->module, op->location, "'%s' op stays on the host: it %s",
                          op->info->name, reason);
}

static bool is_tensor_op(const tuff_op *op)
{
    return tuff_is(op, TUFF_PURE_ON_TENSORS) || tuff_touches_tensor(op) ||
           tuff_is_in_dialect(op->code, "bufferization") ||
           tuff_is_in_dialect(op->code, "ml_program");
}

static bool has_work(const tuff_op *function)
{
    TUFF_EACH_NESTED_OP (op, function)
        if (is_tensor_op(op))
            return true;
    return false;
}

/* An output may be indexed by a reduced loop. Its steps then depend on each other through memory:
 * its layout makes those elements one, or an input overlaps it, as in a scan. */
static bool may_reduce_through_memory(tuff_context *ctx, const tuff_op *op)
{
    tuff_linalg nest = tuff_linalg_of(ctx, op);
    for (uint32_t i = nest.input_count; i < op->operand_count; i++)
        if (tuff_loops_in(nest.maps[i]) & nest.reductions)
            return true;
    return false;
}

/* Why a linalg op on memrefs cannot work on copies of them as tensors; or NULL. */
static const char *need_for_memrefs(tuff_context *ctx, const tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_type *type = tuff_operand(op, i)->type;
        if (tuff_is_memref(type) && !tuff_is_scalar(type->element))
            return "has a memref whose elements are not scalars";
    }
    TUFF_EACH_NESTED_OP (inner, op)
        if (!tuff_is(inner, TUFF_PURE | TUFF_NESTED_EFFECTS) && inner->code != TUFF_LINALG_INDEX &&
            inner->code != TUFF_CF_ASSERT)
            return "has an effect in its body";
    return may_reduce_through_memory(ctx, op) ? "has an output that a reduction loop indexes"
                                              : NULL;
}

static bool lower_on_memrefs(tuff_builder *b, tuff_op *op)
{
    if (!tuff_is_device_code(op->block)) {
        const char *reason = need_for_memrefs(b->ctx, op);
        if (!reason)
            return false;
        tuff_report_host_op(b, op, reason);
    }
    tuff_lower_to_loops(b, op);
    return true;
}

static bool generalize(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    bool on_tensors = tuff_touches_tensor(op);
    if (!is_tensor_op(op))
        return false;
    if (tuff_is_device_code(op->block) && (on_tensors || !tuff_is_linalg(op)))
        tuff_unsupported(b->module, op, "is for host code: a kernel works on memrefs and vectors");
    if (op->code == TUFF_SCF_FORALL || op->code == TUFF_SCF_PARALLEL) {
        tuff_lower_parallel_loop(b, op);
        return true;
    }
    return (tuff_is_linalg(op) && !on_tensors && lower_on_memrefs(b, op)) ||
           tuff_generalize_linalg(b, op) || tuff_generalize_tensor_op(b, op);
}

static void run_on(tuff_builder *b, tuff_op *function, const tuff_pass *pass)
{
    tuff_run_pass_on(b, function, &(tuff_pass_use){pass});
}

static bool transfers_tensors(const tuff_op *function)
{
    TUFF_EACH_NESTED_OP (op, function)
        if (tuff_touches_tensor(op) && tuff_is_in_dialect(op->code, "vector"))
            return true;
    return false;
}

static void normalize(tuff_builder *b, tuff_op *function)
{
    if (transfers_tensors(function)) {
        tuff_number_values(b->module, function);
        run_on(b, function, &tuff_pass_lower_vector);
    }
    tuff_rewrite_all(b, function, generalize, NULL);
    if (tuff_is_device_code(function->block))
        return;
    tuff_number_values(b->module, function);
    run_on(b, function, &tuff_pass_canonicalize);
    tuff_rewrite_all(b, function, tuff_generalize_elements, NULL);
    run_on(b, function, &tuff_pass_cse);
    if (!tuff_check_sizes(b, function))
        return;
    run_on(b, function, &tuff_pass_cse);
    run_on(b, function, &tuff_pass_canonicalize);
}

static void run(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    if (!tuff_may_hold_tensors(b->module))
        return;
    tuff_inline_tensor_calls(b, root);
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root))
        if (tuff_is(op, TUFF_FUNCTION) && has_work(op)) {
            tuff_arena_mark mark = tuff_arena_save(b->scratch);
            normalize(b, op);
            tuff_arena_restore(b->scratch, mark);
        }
    tuff_number_values(b->module, root);
}

const tuff_pass tuff_pass_normalize_tensors = {
    .name = "normalize-tensors",
    .summary = "Turn all that computes on tensors into linalg.generic, and check run-time sizes",
    .scope = TUFF_ON_MODULE,
    .run = run,
};
