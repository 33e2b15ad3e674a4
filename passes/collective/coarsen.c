/* coarsen-threads: where a workgroup is larger than the target allows, each thread does the work of
 * several. For 256 threads, on a target with 128:
 *
 *   %t = gpu.thread_id x                 %t = gpu.thread_id x
 *   memref.store %x, %m[%t]              %u = arith.addi %t, %c128
 *   gpu.barrier                     ->   memref.store %x, %m[%t]
 *   ...                                  memref.store %x, %m[%u]
 *                                        gpu.barrier
 *
 * The code between barriers is repeated. Control flow around a barrier is the same for all threads,
 * so it stays single, and carries the values of every copy. --lower-collectives must come first,
 * which leaves such a kernel no other collective. */
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/kernel.h"
#include "ir/kernel/spirv_attributes.h"
#include "passes/collective/collective.h"

typedef struct coarsening {
    tuff_builder *b;
    tuff_map *copies; /* from the original's values to those of each further thread */
    uint32_t copy_count;
    tuff_value *has_last; /* whether this thread has work in the last copy; NULL if all do */
    tuff_map single;      /* the ops that are not repeated */
} coarsening;

bool tuff_is_oversized(const tuff_builder *b, const tuff_op *kernel)
{
    const tuff_attr *size = tuff_get(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE);
    int64_t threads = 1;
    for (uint32_t axis = 0; size && axis < TUFF_AXIS_COUNT; axis++) {
        threads *= size->ints[axis];
        if (size->ints[axis] > b->target->maxComputeWorkGroupSize[axis] ||
            threads > b->target->maxComputeWorkGroupInvocations)
            return true;
    }
    return false;
}

/* Computes the ids from `number`, the place in a workgroup of that size. */
static void rewrite_id(tuff_builder *b, tuff_op *op, tuff_value *number, const int64_t *size)
{
    uint32_t axis = (uint32_t)tuff_get_bits(op, TUFF_KEY_DIMENSION);
    tuff_before(b, op);
    for (uint32_t minor = 0; minor < axis; minor++)
        number = tuff_binary_int(b, TUFF_ARITH_DIVUI, number, size[minor]);
    tuff_value *id = tuff_binary_int(b, TUFF_ARITH_REMUI, number, size[axis]);
    if (op->code == TUFF_GPU_GLOBAL_ID) {
        tuff_value *workgroup = tuff_gpu_id(b, TUFF_GPU_BLOCK_ID, axis);
        id = tuff_binary(b, TUFF_ARITH_ADDI,
                         tuff_binary_int(b, TUFF_ARITH_MULI, workgroup, size[axis]), id);
    }
    tuff_replace(op, op->code == TUFF_GPU_BLOCK_DIM ? tuff_const_index(b, size[axis]) : id);
}

static bool names_memory_in(const tuff_op *op, tuff_space space)
{
    return (tuff_is(op, TUFF_ALLOCATES) || op->code == TUFF_MEMREF_GET_GLOBAL) &&
           tuff_is_memref(tuff_result(op)->type) && tuff_space_of(tuff_result(op)->type) == space;
}

static void prepare(coarsening *c, tuff_op *kernel, tuff_value *number, const int64_t *size)
{
    tuff_builder *b = c->b;
    tuff_op_list ops = {0};
    TUFF_EACH_NESTED_OP (op, kernel)
        TUFF_PUSH(b->scratch, &ops, op);
    for (uint32_t i = 0; i < ops.count; i++) {
        tuff_op *op = ops.items[i];
        bool is_shared = names_memory_in(op, TUFF_SPACE_WORKGROUP);
        bool is_barrier = tuff_waits_for_workgroup(op) && op->result_count == 0;
        if ((tuff_is(op, TUFF_CONVERGENT) && !is_barrier) ||
            (op->code == TUFF_MEMREF_GET_GLOBAL && names_memory_in(op, TUFF_SPACE_PRIVATE)))
            tuff_unsupported(b->module, op,
                             "cannot be in a workgroup that is larger than the target's "
                             "maxComputeWorkGroupInvocations or maxComputeWorkGroupSize");
        if (op != number->op && (op->code == TUFF_GPU_THREAD_ID || op->code == TUFF_GPU_GLOBAL_ID ||
                                 op->code == TUFF_GPU_BLOCK_DIM))
            rewrite_id(b, op, number, size);
        if (is_shared && op->operand_count == 0)
            tuff_place_op(b->module, op, number->op->block, number->op);
        for (; (is_shared || is_barrier) && op != kernel; op = tuff_parent(op))
            tuff_map_put(b->scratch, &c->single, op, op);
    }
}

static void repeat_operands(coarsening *c, tuff_op *op, tuff_span span)
{
    for (uint32_t k = 0; k < c->copy_count; k++)
        for (uint32_t i = span.first; i < span.first + span.count; i++)
            tuff_append_operand(c->b->module, op, tuff_mapped(&c->copies[k], tuff_operand(op, i)));
}

/* The results of `op`, or else the arguments of `block`. */
static void repeat_values(coarsening *c, tuff_values values, tuff_op *op, tuff_block *block)
{
    tuff_module *module = c->b->module;
    values = tuff_joined_values(module, values, TUFF_NO_VALUES);
    for (uint32_t k = 0; k < c->copy_count; k++)
        for (uint32_t i = 0; i < values.count; i++) {
            const tuff_type *type = values.items[i]->type;
            tuff_map_put(c->b->scratch, &c->copies[k], values.items[i],
                         op ? tuff_add_result(module, op, type)
                            : tuff_add_argument(module, block, type));
        }
}

static void repeat_ops(coarsening *c, tuff_op *first);

static void carry_copies(coarsening *c, tuff_op *op)
{
    if (tuff_is(op, TUFF_LOOP))
        repeat_operands(c, op, tuff_initial_operands(op));
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i]) {
            repeat_values(c, tuff_values_from(tuff_arguments(block), op->code == TUFF_SCF_FOR),
                          NULL, block);
            repeat_ops(c, block->first);
            repeat_operands(c, block->last, tuff_yielded_operands(block->last));
        }
    repeat_values(c, tuff_results(op), op, NULL);
}

static void repeat_op(coarsening *c, const tuff_op *op, uint32_t k, tuff_op *before)
{
    tuff_builder *b = c->b;
    tuff_before(b, before);
    tuff_op *copy = tuff_insert(b, tuff_clone_op(b->module, op, &c->copies[k]));
    copy = tuff_guard_op(b, copy, k + 1 == c->copy_count ? c->has_last : NULL);
    for (uint32_t i = 0; i < op->result_count; i++)
        tuff_map_put(b->scratch, &c->copies[k], op->results[i], copy->results[i]);
}

/* From `first` to the end of its block. */
static void repeat_ops(coarsening *c, tuff_op *first)
{
    for (tuff_op *end = first; end; end = end->next) {
        if (end->next && !tuff_map_get(&c->single, end))
            continue;
        const tuff_op *last = end->prev;
        for (uint32_t k = 0; k < c->copy_count && first != end; k++)
            for (const tuff_op *op = first; op->prev != last; op = op->next)
                repeat_op(c, op, k, end);
        if (tuff_is_structured(end))
            carry_copies(c, end);
        first = end->next;
    }
}

static void set_size(tuff_builder *b, tuff_op *kernel, int64_t threads)
{
    tuff_entry_point_abi abi = tuff_entry_point_abi_of(b->module, kernel);
    const int64_t size[TUFF_AXIS_COUNT] = {threads, 1, 1};
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++)
        abi.workgroup_size[axis] = (uint32_t)size[axis];
    tuff_set_named(b->module, kernel, TUFF_ENTRY_POINT_ABI,
                   tuff_entry_point_abi_attr(b->ctx, &abi));
    tuff_set(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE,
             tuff_ints_attr(b->ctx, TUFF_I32, size, TUFF_AXIS_COUNT));
    tuff_set_named(b->module, kernel, TUFF_COARSENED_ATTR, tuff_unit_attr(b->ctx));
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (!tuff_is_oversized(b, kernel))
        return;
    const int64_t *size = tuff_get(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE)->ints;
    int64_t wanted = size[0] * size[1] * size[2];
    int64_t most =
        tuff_min(b->target->maxComputeWorkGroupInvocations, b->target->maxComputeWorkGroupSize[0]);
    int64_t factor = (wanted + most - 1) / most, threads = (wanted + factor - 1) / factor;
    set_size(b, kernel, threads);

    coarsening c = {b, .copy_count = (uint32_t)factor - 1};
    c.copies = TUFF_NEW(b->scratch, tuff_map, c.copy_count);
    tuff_at_start(b, tuff_body(kernel, 0));
    b->location = kernel->location;
    /* Not folded, even for one thread, since each copy has its own. */
    const tuff_draft id = {
        TUFF_GPU_THREAD_ID, .results = TUFF_TYPES(tuff_scalar_type(b->ctx, TUFF_INDEX)),
        .attrs = {{TUFF_KEY_DIMENSION, tuff_enum_attr(b->ctx, &tuff_dimension_enum, 0)}}};
    tuff_value *number = tuff_result(tuff_make(b, &id));
    prepare(&c, kernel, number, size);

    tuff_op *first = number->op->next;
    tuff_before(b, first);
    if (factor * threads != wanted)
        c.has_last = tuff_cmpi_int(b, TUFF_ULT, number, wanted - c.copy_count * threads);
    tuff_values arrays = tuff_private_attributions(kernel);
    for (uint32_t k = 0; k < c.copy_count; k++) {
        tuff_map_put(b->scratch, &c.copies[k], number,
                     tuff_binary_int(b, TUFF_ARITH_ADDI, number, (k + 1) * threads));
        for (uint32_t i = 0; i < arrays.count; i++)
            tuff_map_put(
                b->scratch, &c.copies[k], arrays.items[i],
                tuff_memref_allocate(b, TUFF_MEMREF_ALLOCA, arrays.items[i]->type, TUFF_NO_VALUES));
    }
    repeat_ops(&c, first);
    tuff_run_pass_on(b, kernel, &(tuff_pass_use){&tuff_pass_scalarize_vectors});
}

const tuff_pass tuff_pass_coarsen_threads = {
    .name = "coarsen-threads",
    .summary = "Give each thread the work of several, in a workgroup too large for the target",
    .scope = TUFF_ON_KERNELS,
    .run = run,
};
