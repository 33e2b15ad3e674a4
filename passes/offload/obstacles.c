/* What keeps a parallel loop on the host. */
#include "passes/offload/offload.h"

#include "ir/dialect/memref.h"

enum {
    MAX_CALL_DEPTH = 16,
    MOST_PRIVATE_BYTES = 1 << 14 /* of an allocation, which a device makes for all its threads */
};

typedef struct search {
    tuff_builder *b;
    tuff_ranges ranges;
    tuff_map cleared;    /* the functions that a kernel can run */
    const tuff_op *root; /* the loop, or a function that it calls */
    uint32_t depth;
} search;

static const char *reason_in_type(const tuff_builder *b, const tuff_type *type)
{
    if (type->kind == TUFF_TYPE_MEMREF) {
        int64_t strides[TUFF_MAX_RANK], offset = 0;
        if (!tuff_strides_of(type, strides, &offset) || tuff_space_of(type) != TUFF_SPACE_GLOBAL)
            return "uses a memref whose layout or memory space is not that of a buffer";
        type = type->element;
    }
    tuff_scalar scalar;
    if (!tuff_held_as(tuff_lane_type(type), &scalar))
        return "uses a type that a kernel cannot have";
    if (scalar == TUFF_F64 && !b->target->shaderFloat64 && !b->module->flags.demote_f64)
        return "needs shaderFloat64, which the target lacks";
    return NULL;
}

/* A kernel has no heap: each thread gets the most that the allocation can need, once. */
static const char *reason_in_allocation(search *s, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (op->code == TUFF_MEMREF_ALLOCA && op->operand_count == 0)
        return NULL;
    if (type->layout || !tuff_is_scalar(tuff_lane_type(type->element)))
        return "has a layout or elements that a thread's own memory cannot have";
    int64_t bytes = tuff_storage_bytes(type->element);
    for (uint32_t i = 0, dynamic = 0; i < type->rank && bytes <= MOST_PRIVATE_BYTES; i++) {
        int64_t size = type->sizes[i] != TUFF_DYNAMIC
                           ? type->sizes[i]
                           : tuff_range_of(&s->ranges, tuff_operand(op, dynamic++)).max;
        bytes *= tuff_max(tuff_min(size, MOST_PRIVATE_BYTES + 1), 1);
    }
    return bytes > MOST_PRIVATE_BYTES ? "may need more than 16 KiB for each thread" : NULL;
}

static bool is_own_heap_memory(const search *s, tuff_value *value)
{
    const tuff_op *op = tuff_made_by(tuff_memref_root(value), TUFF_MEMREF_ALLOC);
    return op && tuff_contains(s->root, op);
}

static const char *reason_in_op(search *s, const tuff_op *op)
{
    switch (op->code) {
    case TUFF_VECTOR_PRINT:
    case TUFF_GPU_PRINTF:
        return "prints, and threads would print in no order";
    case TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST:
    case TUFF_FOREIGN:
        return "runs only on the host";
    case TUFF_MEMREF_ALLOC:
    case TUFF_MEMREF_ALLOCA:
        return reason_in_allocation(s, op);
    case TUFF_MEMREF_DEALLOC:
        return is_own_heap_memory(s, tuff_operand(op, 0))
                   ? NULL
                   : "frees memory that its iteration did not allocate";
    case TUFF_MEMREF_ATOMIC_RMW:
    case TUFF_MEMREF_GENERIC_ATOMIC_RMW:
        return tuff_result(op)->type->width == 64 && !s->b->target->shaderBufferInt64Atomics
                   ? "needs shaderBufferInt64Atomics, which the target lacks"
                   : NULL;
    default:
        break;
    }
    for (uint32_t i = 0; i < op->operand_count; i++)
        if ((tuff_is(op, TUFF_TERMINATOR) || op->code == TUFF_ARITH_SELECT) &&
            is_own_heap_memory(s, tuff_operand(op, i)))
            return "passes on an allocation, which needs a heap";
    return tuff_is(op, TUFF_HOST_ONLY | TUFF_DEVICE_ONLY) ? "cannot be moved into a kernel" : NULL;
}

static const char *reason_in_types(const search *s, const tuff_op *op)
{
    const char *reason = NULL;
    for (uint32_t i = 0; i < op->operand_count && !reason; i++)
        reason = reason_in_type(s->b, tuff_operand(op, i)->type);
    for (uint32_t i = 0; i < op->result_count && !reason; i++)
        reason = reason_in_type(s->b, op->results[i]->type);
    return reason;
}

static tuff_obstacle search_op(search *s, const tuff_op *op)
{
    const char *reason = reason_in_op(s, op);
    reason = reason ? reason : reason_in_types(s, op);
    return (tuff_obstacle){reason ? op : NULL, reason};
}

tuff_obstacle tuff_find_obstacle_at(tuff_builder *b, const tuff_op *op)
{
    return search_op(&(search){b, {b}, .root = op}, op);
}

static tuff_obstacle search_in(search *s, const tuff_op *root);

static tuff_obstacle search_callee(search *s, const tuff_op *call)
{
    tuff_op *callee = tuff_resolve(call, tuff_get(call, TUFF_KEY_CALLEE));
    if (!tuff_body(callee, 0))
        return (tuff_obstacle){call, "calls a function that has no body"};
    if (tuff_map_get(&s->cleared, callee))
        return (tuff_obstacle){0};
    if (s->depth == MAX_CALL_DEPTH)
        return (tuff_obstacle){call, "is recursive, or nested in too many calls"};
    s->depth++;
    tuff_obstacle found = search_in(s, callee);
    s->depth--;
    tuff_map_put(s->b->scratch, &s->cleared, callee, callee);
    return found;
}

static tuff_obstacle search_in(search *s, const tuff_op *root)
{
    TUFF_EACH_NESTED_OP (op, root) {
        s->root = root;
        tuff_obstacle found = search_op(s, op);
        if (!found.reason && op->code == TUFF_FUNC_CALL)
            found = search_callee(s, op);
        if (found.reason)
            return found;
    }
    return (tuff_obstacle){0};
}

/* Partial results are combined through memory, and in the end on the host. */
static tuff_obstacle search_reductions(const tuff_op *loop)
{
    const tuff_op *reduce = tuff_body(loop, 0)->last;
    for (uint32_t i = 0; i < loop->result_count; i++)
        if (!tuff_is_scalar(loop->results[i]->type))
            return (tuff_obstacle){reduce, "reduces a value that is not a scalar"};
    TUFF_EACH_NESTED_OP (op, reduce)
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (tuff_defining_block(tuff_operand(op, i)) == reduce->block)
                return (tuff_obstacle){op, "makes a reduction depend on the iteration"};
    return (tuff_obstacle){0};
}

tuff_obstacle tuff_find_obstacle(tuff_builder *b, const tuff_op *loop)
{
    if (tuff_body(loop, 0)->argument_count > TUFF_MAX_OFFLOADED_AXES)
        return (tuff_obstacle){loop, "has too many induction variables"};
    tuff_obstacle found = search_reductions(loop);
    return found.op ? found : search_in(&(search){b, {b}}, loop);
}
