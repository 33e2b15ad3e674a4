/* Which memory an op reaches, and which memrefs may overlap. */
#include "passes/analysis/alias.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/kernel/kernel.h"

static tuff_allocation_kind kind_of_argument(const tuff_value *argument)
{
    const tuff_op *owner = argument->block->region->op;
    if (!tuff_is_kernel(owner) || argument->block != tuff_body(owner, 0))
        return TUFF_ALLOCATION_UNKNOWN;
    uint32_t parameters = tuff_leading_arguments(owner).count;
    if (argument->index < parameters)
        return tuff_argument_attr(owner, argument->index, "llvm.noalias")
                   ? TUFF_ALLOCATION_DISTINCT
                   : TUFF_ALLOCATION_PARAMETER;
    return argument->index < parameters + tuff_workgroup_attributions(owner).count
               ? TUFF_ALLOCATION_DISTINCT
               : TUFF_ALLOCATION_PRIVATE;
}

tuff_allocation_site tuff_allocation_site_of(tuff_value *memory)
{
    tuff_value *root = tuff_memref_root(memory);
    const tuff_op *op = root->op;
    tuff_allocation_site allocation = {TUFF_ALLOCATION_UNKNOWN, root, root};
    if (!tuff_is_memref(root->type))
        return allocation;
    if (!op) {
        allocation.kind = kind_of_argument(root);
    } else if (tuff_is(op, TUFF_ALLOCATES)) {
        bool is_private = op->code == TUFF_MEMREF_ALLOCA && tuff_is_device_code(op->block) &&
                          tuff_space_of(root->type) != TUFF_SPACE_WORKGROUP;
        allocation.kind = is_private ? TUFF_ALLOCATION_PRIVATE : TUFF_ALLOCATION_DISTINCT;
    } else if (op->code == TUFF_MEMREF_GET_GLOBAL || op->code == TUFF_GPU_DYNAMIC_SHARED_MEMORY) {
        allocation.kind = TUFF_ALLOCATION_DISTINCT;
        allocation.identity = op->code == TUFF_MEMREF_GET_GLOBAL
                                  ? (const void *)tuff_get(op, TUFF_KEY_NAME)
                                  : (const void *)op->info;
    }
    return allocation;
}

bool tuff_is_promised_distinct(const tuff_value *memref)
{
    const tuff_op *owner = memref->op ? memref->op : memref->block->region->op;
    return tuff_get_named(owner, TUFF_DISTINCT_BUFFERS_ATTR) != NULL;
}

const void *tuff_memory_behind(tuff_value *value)
{
    if (value->type->kind != TUFF_TYPE_MEMREF || tuff_is_memref(value->type->element))
        return NULL;
    for (const tuff_value *view = value; view; view = tuff_viewed_memref(view))
        if (tuff_is_promised_distinct(view))
            return view;
    tuff_allocation_site allocation = tuff_allocation_site_of(value);
    return allocation.kind == TUFF_ALLOCATION_DISTINCT ? allocation.identity : NULL;
}

bool tuff_is_fence(const tuff_op *op)
{
    if (tuff_is(op, TUFF_PURE | TUFF_ALLOCATES | TUFF_NESTED_EFFECTS | TUFF_TERMINATOR))
        return false;
    return tuff_is(op, TUFF_READS) == tuff_is(op, TUFF_WRITES);
}

bool tuff_access_of(tuff_op *op, tuff_access *access)
{
    bool stores = op->code == TUFF_MEMREF_STORE || op->code == TUFF_VECTOR_STORE;
    if (!stores && op->code != TUFF_MEMREF_LOAD && op->code != TUFF_VECTOR_LOAD)
        return false;
    uint32_t first_index = 1 + stores;
    *access =
        (tuff_access){op, tuff_operand(op, stores), stores ? tuff_operand(op, 0) : tuff_result(op),
                      (tuff_span){first_index, op->operand_count - first_index}, stores};
    return true;
}
