/* Loads and stores of cooperative matrices. --lower-matrices leaves them as gpu ops on memrefs,
 * joined by casts to the !spirv.coopmatrix values around them. */
#include "passes/memory/address.h"

#include "ir/dialect/spirv_matrix.h"

static uint64_t leading_bytes(const tuff_memory_access *access)
{
    return tuff_get_bits(access->op, TUFF_KEY_LEAD_DIMENSION) * tuff_bytes_of(access->element);
}

uint32_t tuff_matrix_alignment(const tuff_memory_access *access)
{
    int64_t length = access->type->sizes[tuff_get(access->op, TUFF_KEY_TRANSPOSE) ? 0 : 1];
    return tuff_alignment_of((uint64_t)length * tuff_bytes_of(access->type->element));
}

/* Vulkan wants each row aligned. --lower-matrices has checked the subscripts; a launch checks the
 * buffer. */
void tuff_plan_matrix_access(const tuff_memory_access *access)
{
    tuff_kernel_memory *memory = access->memory;
    uint32_t row = tuff_matrix_alignment(access);
    tuff_assumptions *required = &memory->parameter.required;
    if (tuff_is_buffer(memory) && tuff_layout_is_aligned(tuff_buffer_type(memory), row, false))
        required->alignment = (uint32_t)tuff_max(required->alignment, row);
    uint32_t pitch = tuff_alignment_of(leading_bytes(access));
    memory->largest_item = (uint32_t)tuff_min(memory->largest_item, tuff_min(row, pitch));
}

void tuff_lower_matrix_access(tuff_binder *binder, const tuff_memory_access *access)
{
    tuff_builder *b = binder->b;
    tuff_op *op = access->op;
    tuff_address a = tuff_address_of_access(binder, access, false);
    const tuff_type *cell = tuff_cell_for(binder, access->memory, tuff_lane_type(access->element));
    const tuff_backing *storage = tuff_storage_for(binder, access->memory, cell);
    uint32_t item_bytes = tuff_bytes_of(storage->item);
    if (leading_bytes(access) % item_bytes != 0 || !tuff_is_shared(access->memory))
        tuff_unsupported(b->module, op,
                         "needs a buffer or workgroup memory whose rows are a multiple of %u bytes",
                         item_bytes);
    tuff_value *pointer = tuff_item_pointer(&a, storage, 0);
    tuff_value *stride = tuff_const_i32(b, (int64_t)(leading_bytes(access) / item_bytes));
    bool is_transposed = tuff_get(op, TUFF_KEY_TRANSPOSE) != NULL;
    const tuff_type *type = tuff_cooperative_type(b->ctx, access->type);
    if (op->result_count > 0) {
        tuff_replace(op, tuff_cooperative_load(b, type, pointer, stride, is_transposed));
    } else {
        tuff_cooperative_store(b, pointer, tuff_operand(op, 0), stride, is_transposed);
        tuff_erase_op(op);
    }
}

bool tuff_drop_matrix_cast(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (op->results[i]->type->kind == TUFF_TYPE_MMA_MATRIX)
            op->results[i]->type = tuff_cooperative_type(b->ctx, op->results[i]->type);
    return op->code == TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST && op->operand_count == 1 &&
           op->result_count == 1 && tuff_operand(op, 0)->type == tuff_result(op)->type &&
           tuff_replace(op, tuff_operand(op, 0));
}
