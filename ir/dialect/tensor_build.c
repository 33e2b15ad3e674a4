/* Building tensor ops, and what is known of a tensor from the ops that made it. */
#include "ir/dialect/tensor.h"

#include "ir/dialect/linalg.h"
#include "ir/dialect/memref.h"

bool tuff_may_hold_tensors(const tuff_module *module)
{
    bool may = module->has_held_tensors;
    for (unsigned word = 0; word < TUFF_OPCODE_WORDS; word++)
        for (uint64_t rest = module->opcodes[word]; rest != 0 && !may; rest &= rest - 1) {
            tuff_opcode code = (tuff_opcode)(64 * word + tuff_trailing_zeros(rest));
            may = tuff_is_in_dialect(code, "linalg") || tuff_is_in_dialect(code, "ml_program") ||
                  tuff_is_in_dialect(code, "bufferization");
        }
    return may;
}

const tuff_type *tuff_collapsed_type(tuff_context *ctx, const tuff_type *tensor,
                                     const uint32_t *starts, uint32_t count)
{
    int64_t sizes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < count; i++) {
        const tuff_type group = {.rank = starts[i + 1] - starts[i],
                                 .sizes = tensor->sizes + starts[i]};
        sizes[i] = tuff_element_count(&group);
    }
    return tuff_tensor_type(ctx, tensor->element, count, sizes);
}

/* A ranked operand that always has the sizes of that result; NULL if there is none. */
static tuff_value *sized_like(const tuff_value *tensor)
{
    const tuff_op *op = tensor->op;
    if (!op)
        return NULL;
    if (tuff_is_linalg(op))
        return tuff_operand(op, op->operand_count - op->result_count + tensor->index);
    switch (op->code) {
    case TUFF_TENSOR_INSERT:
    case TUFF_TENSOR_INSERT_SLICE:
    case TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION:
        return tuff_operand(op, TUFF_INSERT_DESTINATION);
    case TUFF_TENSOR_CAST:
    case TUFF_BUFFERIZATION_TO_TENSOR:
        return tuff_is_ranked(tuff_operand(op, 0)->type) ? tuff_operand(op, 0) : NULL;
    default:
        return NULL;
    }
}

static tuff_value *collapsed_size(tuff_builder *b, const tuff_op *op, uint32_t axis)
{
    uint32_t starts[TUFF_MAX_RANK + 1];
    tuff_reassociation_starts(op, starts);
    tuff_value *product = tuff_const_index(b, 1);
    for (uint32_t i = starts[axis]; i < starts[axis + 1]; i++) {
        tuff_value *size = tuff_tensor_size(b, tuff_operand(op, 0), i);
        product = tuff_binary(b, TUFF_ARITH_MULI, product, size);
    }
    return product;
}

/* The size that the tensor's type has, or that the op which made it was given; or NULL. */
static tuff_value *given_size(tuff_builder *b, const tuff_value *tensor, uint32_t axis)
{
    const tuff_op *op = tensor->op;
    if (tensor->type->sizes[axis] != TUFF_DYNAMIC)
        return tuff_const_index(b, tensor->type->sizes[axis]);
    uint32_t nth = tuff_count_dynamic(tensor->type->sizes, axis);
    switch (op ? op->code : TUFF_FOREIGN) {
    case TUFF_TENSOR_EMPTY:
        return tuff_operand(op, nth);
    case TUFF_TENSOR_EXTRACT_SLICE:
        return tuff_operand(op, tuff_operand_group(op, TUFF_SLICE_SIZES).first + nth);
    case TUFF_TENSOR_EXPAND_SHAPE:
        return tuff_mixed_value(b, op, TUFF_KEY_STATIC_OUTPUT_SHAPE, TUFF_EXPAND_OUTPUT_SHAPE,
                                axis);
    case TUFF_TENSOR_COLLAPSE_SHAPE:
        /* Each step of this recursion goes to a higher rank. */
        return tuff_operand(op, 0)->type->rank > tensor->type->rank ? collapsed_size(b, op, axis)
                                                                    : NULL;
    default:
        return NULL;
    }
}

tuff_value *tuff_tensor_size(tuff_builder *b, tuff_value *tensor, uint32_t axis)
{
    for (;; tensor = sized_like(tensor)) {
        tuff_value *size = given_size(b, tensor, axis);
        if (size)
            return size;
        if (!sized_like(tensor))
            break;
    }
    if (tuff_is_memref(tensor->type))
        return tuff_memref_dim(b, tensor, axis);
    tuff_value *which = tuff_const_index(b, axis);
    return tuff_result(
        tuff_make_plain(b, TUFF_TENSOR_DIM, TUFF_VALUES(tensor, which), TUFF_TYPES(which->type)));
}

tuff_values tuff_tensor_sizes(tuff_builder *b, tuff_value *tensor)
{
    tuff_value **sizes = TUFF_NEW(b->scratch, tuff_value *, tensor->type->rank);
    for (uint32_t i = 0; i < tensor->type->rank; i++)
        sizes[i] = tuff_tensor_size(b, tensor, i);
    return (tuff_values){sizes, tensor->type->rank};
}

tuff_value *tuff_fold_tensor_dim(tuff_builder *b, tuff_op *op)
{
    tuff_value *tensor = tuff_operand(op, 0);
    if (!tuff_is_ranked(tensor->type) && tuff_made_by(tensor, TUFF_TENSOR_CAST))
        tensor = tuff_operand(tensor->op, 0);
    int64_t axis;
    if (!tuff_constant_int(tuff_operand(op, 1), &axis) || axis < 0 || axis >= tensor->type->rank)
        return NULL;
    if (tensor != tuff_operand(op, 0) || sized_like(tensor))
        return tuff_tensor_size(b, tensor, (uint32_t)axis);
    return given_size(b, tensor, (uint32_t)axis);
}

bool tuff_changes_sign(tuff_context *ctx, const tuff_op *op)
{
    if (op->code != TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST || op->operand_count != 1 ||
        op->result_count != 1)
        return false;
    const tuff_type *from = tuff_operand(op, 0)->type, *to = tuff_result(op)->type;
    return (tuff_is_tensor(from) || tuff_is_memref(from)) && from->kind == to->kind &&
           from->element->kind == TUFF_TYPE_INTEGER && to->element->kind == TUFF_TYPE_INTEGER &&
           from->element->width == to->element->width &&
           tuff_with_element(ctx, from, to->element) == to;
}

tuff_value *tuff_const_element(tuff_builder *b, const tuff_attr *dense, size_t index)
{
    const tuff_type *type = dense->type->element;
    if (type->kind != TUFF_TYPE_VECTOR)
        return tuff_const_bits(b, type, tuff_element_of(dense, index));
    size_t size = (size_t)tuff_storage_bytes(type);
    const char *bytes = dense->text + (tuff_is_splat(dense) ? 0 : index * size);
    const tuff_attr vector = {TUFF_ATTR_DENSE, .type = type, .text = bytes, .count = size};
    return tuff_const(b, tuff_intern_attr(b->ctx, &vector));
}

tuff_value *tuff_fold_tensor_extract(tuff_builder *b, tuff_op *op)
{
    const tuff_value *tensor = tuff_operand(op, TUFF_EXTRACT_TENSOR);
    const tuff_attr *constant = tuff_constant_of(tensor);
    if (constant && tuff_is_splat(constant))
        return tuff_const_element(b, constant, 0);
    if (constant ? constant->kind != TUFF_ATTR_DENSE
                 : !tuff_made_by(tensor, TUFF_TENSOR_FROM_ELEMENTS))
        return NULL;
    int64_t place = 0, subscript;
    for (uint32_t i = 0; i < tensor->type->rank; i++) {
        if (!tuff_constant_int(tuff_operand(op, TUFF_EXTRACT_INDICES + i), &subscript) ||
            subscript < 0 || subscript >= tensor->type->sizes[i])
            return NULL;
        place = place * tensor->type->sizes[i] + subscript;
    }
    if (!constant)
        return tuff_operand(tensor->op, (uint32_t)place);
    return tuff_const_element(b, constant, (size_t)place);
}

tuff_value *tuff_tensor_empty(tuff_builder *b, const tuff_type *type, tuff_values sizes)
{
    return tuff_apply(b, TUFF_TENSOR_EMPTY, type, tuff_dynamic_values(b, sizes, type->sizes));
}

tuff_value *tuff_tensor_empty_like(tuff_builder *b, tuff_value *shaped, const tuff_type *element)
{
    const tuff_type *like = shaped->type;
    tuff_value_list sizes = {0};
    for (uint32_t i = 0; i < like->rank; i++)
        if (like->sizes[i] == TUFF_DYNAMIC)
            TUFF_PUSH(b->scratch, &sizes, tuff_tensor_size(b, shaped, i));
    const tuff_type *type = tuff_tensor_type(b->ctx, element, like->rank, like->sizes);
    return tuff_apply(b, TUFF_TENSOR_EMPTY, type, TUFF_VALUES_IN(sizes));
}

tuff_value *tuff_tensor_extract(tuff_builder *b, tuff_value *tensor, tuff_values indices)
{
    tuff_values operands = tuff_joined_values(b->module, TUFF_VALUES(tensor), indices);
    return tuff_apply(b, TUFF_TENSOR_EXTRACT, tensor->type->element, operands);
}

tuff_value *tuff_tensor_insert(tuff_builder *b, tuff_value *value, tuff_value *tensor,
                               tuff_values indices)
{
    tuff_values operands = tuff_joined_values(b->module, TUFF_VALUES(value, tensor), indices);
    return tuff_apply(b, TUFF_TENSOR_INSERT, tensor->type, operands);
}

tuff_value *tuff_to_tensor(tuff_builder *b, tuff_value *memref)
{
    const tuff_type *type = tuff_contents_type(b->ctx, memref->type);
    return tuff_compute(b,
                        &(tuff_draft){TUFF_BUFFERIZATION_TO_TENSOR, .operands = TUFF_VALUES(memref),
                                      .results = TUFF_TYPES(type),
                                      .attrs = {{TUFF_KEY_RESTRICT, tuff_unit_attr(b->ctx)}}});
}

tuff_op *tuff_materialize(tuff_builder *b, tuff_value *tensor, tuff_value *memref)
{
    return tuff_make(b, &(tuff_draft){TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION,
                                      .operands = TUFF_VALUES(tensor, memref),
                                      .attrs = {{TUFF_KEY_WRITABLE, tuff_unit_attr(b->ctx)}}});
}
