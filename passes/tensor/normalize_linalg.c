/* Turns linalg's ops, and arithmetic on tensors, into generics whose inputs are all tensors.
 *
 *   linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
 *
 *   %t = bufferization.to_tensor %m restrict
 *   %r = linalg.generic {...} outs(%t) { ... linalg.yield %x }
 *   bufferization.materialize_in_destination %r in writable %m */
#include "passes/tensor/normalize.h"

#include "ir/affine_expr.h"
#include "ir/dialect/arith.h"

#include <math.h>

tuff_op *tuff_stand_in_begin(tuff_builder *b, const tuff_op *source, tuff_values inputs,
                             tuff_values outputs, const tuff_attr *const *maps, uint32_t reductions)
{
    tuff_op *generic = tuff_generic_begin(b, inputs, outputs, maps, reductions);
    if (source->code == TUFF_LINALG_GENERIC)
        generic->extra = source->extra;
    else
        tuff_set_named(b->module, generic, TUFF_SOURCE_OP_ATTR,
                       tuff_string_attr(b->ctx, strchr(source->info->name, '.') + 1));
    return generic;
}

tuff_op *tuff_filling_begin(tuff_builder *b, const tuff_op *source, tuff_value *output)
{
    const tuff_attr *map = tuff_identity_map(b->ctx, output->type->rank);
    return tuff_stand_in_begin(b, source, TUFF_NO_VALUES, TUFF_VALUES(output), &map, 0);
}

static tuff_value *as_tensor(tuff_builder *b, tuff_value *shaped)
{
    return tuff_is_memref(shaped->type) ? tuff_to_tensor(b, shaped) : shaped;
}

/* An op on memrefs has its results written to its outputs, which are its last operands. */
static bool replace_or_write(tuff_builder *b, tuff_op *op, tuff_values results)
{
    for (uint32_t i = 0; op->result_count == 0 && i < results.count; i++)
        tuff_materialize(b, results.items[i],
                         tuff_operand(op, op->operand_count - results.count + i));
    tuff_replace_op(op, op->result_count > 0 ? results : TUFF_NO_VALUES);
    return true;
}

static bool generalize_nest(tuff_builder *b, tuff_op *op)
{
    bool is_normal = op->code == TUFF_LINALG_GENERIC;
    for (uint32_t i = 0; is_normal && i < op->operand_count; i++)
        is_normal = tuff_is_tensor(tuff_operand(op, i)->type);
    if (is_normal)
        return false;

    tuff_linalg nest = tuff_linalg_of(b->ctx, op);
    tuff_value_list shaped = {0};
    tuff_attr_list maps = {0};
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_is_ranked(tuff_operand(op, i)->type)) {
            TUFF_PUSH(b->scratch, &shaped, as_tensor(b, tuff_operand(op, i)));
            TUFF_PUSH(b->scratch, &maps, nest.maps[i]);
        }
    tuff_values inputs = {shaped.items, shaped.count - nest.output_count};
    tuff_values outputs = tuff_values_from(TUFF_VALUES_IN(shaped), inputs.count);
    tuff_op *generic = tuff_stand_in_begin(b, op, inputs, outputs, maps.items, nest.reductions);
    tuff_value_list elements = {0};
    for (uint32_t i = 0, next = 0; i < op->operand_count; i++) {
        tuff_value *operand = tuff_operand(op, i);
        TUFF_PUSH(b->scratch, &elements,
                  tuff_is_ranked(operand->type) ? b->cursor.block->arguments[next++] : operand);
    }
    tuff_values yielded = tuff_splice_block(b, nest.body, TUFF_VALUES_IN(elements));
    return replace_or_write(b, op, tuff_generic_end(b, generic, yielded));
}

static bool generalize_arithmetic(tuff_builder *b, tuff_op *op)
{
    if (!tuff_is_tensor(tuff_operand(op, 0)->type))
        return false; /* a select between whole tensors */
    const tuff_type *type = tuff_result(op)->type;
    if (type->kind != TUFF_TYPE_TENSOR)
        tuff_unsupported(b->module, op, "needs tensors whose rank is known: add a tensor.cast");
    tuff_value *outputs[TUFF_MAX_FOLDED];
    const tuff_type *elements[TUFF_MAX_FOLDED];
    for (uint32_t i = 0; i < op->result_count; i++) {
        elements[i] = op->results[i]->type->element;
        outputs[i] = tuff_tensor_empty_like(b, tuff_operand(op, 0), elements[i]);
    }
    const tuff_attr **maps =
        TUFF_NEW(b->scratch, const tuff_attr *, op->operand_count + TUFF_MAX_FOLDED);
    for (uint32_t i = 0; i < op->operand_count + op->result_count; i++)
        maps[i] = i > 0 ? maps[0] : tuff_identity_map(b->ctx, type->rank);
    tuff_op *generic = tuff_stand_in_begin(b, op, tuff_operands(b->module, op),
                                           (tuff_values){outputs, op->result_count}, maps, 0);
    tuff_op *scalar =
        tuff_make_plain(b, op->code, (tuff_values){b->cursor.block->arguments, op->operand_count},
                        (tuff_types){elements, op->result_count});
    memcpy(scalar->slots, op->slots, op->slot_count * sizeof *op->slots);
    tuff_replace_op(op, tuff_generic_end(b, generic, tuff_results(scalar)));
    return true;
}

/* Softmax is exp(x - max(x)) / sum(exp(x - max(x))), so that no exp overflows. */

typedef struct softmax {
    const tuff_op *op;
    uint32_t axis;
    const tuff_attr *whole, *row; /* maps to all axes, and to all but that one */
    tuff_value *empty_row;
} softmax;

static tuff_value *reduce_rows(tuff_builder *b, const softmax *s, tuff_opcode combiner,
                               double start, tuff_value *x)
{
    tuff_op *fill = tuff_filling_begin(b, s->op, s->empty_row);
    tuff_value *first = tuff_const_float(b, x->type->element, start);
    tuff_values initial = tuff_generic_end(b, fill, TUFF_VALUES(first));
    tuff_op *generic = tuff_stand_in_begin(b, s->op, TUFF_VALUES(x), initial,
                                           (const tuff_attr *[]){s->whole, s->row}, 1U << s->axis);
    tuff_value *const *elements = b->cursor.block->arguments;
    tuff_value *combined = tuff_binary(b, combiner, elements[1], elements[0]);
    return tuff_generic_end(b, generic, TUFF_VALUES(combined)).items[0];
}

/* `code` is arith.subf, of which it takes the exp, or arith.divf. */
static tuff_value *apply_to_rows(tuff_builder *b, const softmax *s, tuff_opcode code, tuff_value *x,
                                 tuff_value *by_row, tuff_value *output)
{
    tuff_op *generic = tuff_stand_in_begin(b, s->op, TUFF_VALUES(x, by_row), TUFF_VALUES(output),
                                           (const tuff_attr *[]){s->whole, s->row, s->whole}, 0);
    tuff_value *const *elements = b->cursor.block->arguments;
    tuff_value *y = tuff_binary(b, code, elements[0], elements[1]);
    if (code == TUFF_ARITH_SUBF)
        y = tuff_unary(b, TUFF_MATH_EXP, y);
    return tuff_generic_end(b, generic, TUFF_VALUES(y)).items[0];
}

static bool generalize_softmax(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = as_tensor(b, tuff_operand(op, TUFF_LINALG_INPUTS));
    tuff_value *output = as_tensor(b, tuff_operand(op, TUFF_LINALG_OUTPUTS));
    uint32_t rank = x->type->rank, others[TUFF_MAX_RANK];
    softmax s = {op, (uint32_t)tuff_get_bits(op, TUFF_KEY_DIMENSION),
                 tuff_identity_map(b->ctx, rank)};
    int64_t static_sizes[TUFF_MAX_RANK];
    tuff_value *sizes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i + 1 < rank; i++) {
        others[i] = i + (i >= s.axis);
        static_sizes[i] = x->type->sizes[others[i]];
        sizes[i] = tuff_tensor_size(b, x, others[i]);
    }
    s.row = tuff_projection_map(b->ctx, rank, others, rank - 1);
    s.empty_row =
        tuff_tensor_empty(b, tuff_tensor_type(b->ctx, x->type->element, rank - 1, static_sizes),
                          (tuff_values){sizes, rank - 1});
    tuff_value *most = reduce_rows(b, &s, TUFF_ARITH_MAXIMUMF, -INFINITY, x);
    tuff_value *room = tuff_tensor_empty_like(b, x, x->type->element);
    tuff_value *powers = apply_to_rows(b, &s, TUFF_ARITH_SUBF, x, most, room);
    tuff_value *sum = reduce_rows(b, &s, TUFF_ARITH_ADDF, 0, powers);
    tuff_value *result = apply_to_rows(b, &s, TUFF_ARITH_DIVF, powers, sum, output);
    return replace_or_write(b, op, TUFF_VALUES(result));
}

bool tuff_generalize_linalg(tuff_builder *b, tuff_op *op)
{
    if (tuff_is_linalg(op))
        return generalize_nest(b, op);
    if (op->code == TUFF_LINALG_SOFTMAX)
        return generalize_softmax(b, op);
    bool is_arithmetic =
        tuff_is_in_dialect(op->code, "arith") || tuff_is_in_dialect(op->code, "math");
    return is_arithmetic && op->operand_count > 0 && generalize_arithmetic(b, op);
}
