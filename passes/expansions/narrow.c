/* Types of fewer than 32 bits: i1 to i7, the minifloats, bf16, and whichever of i8, i16 and f16 the
 * target lacks.
 *
 * Arithmetic on such a type is widened, done, and narrowed again, and control flow carries it in an
 * i32. That leaves each of its values made by one cast and read by another. A cast that reads one
 * looks through those that made it to the word that they started from, and they die unused.
 *
 * Integer arithmetic is widened even where the target has the type. Scalar units are 32 bits wide
 * anyway, so one way serves all targets. */
#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "passes/expansions/expansions.h"

bool tuff_is_emulated(const tuff_target *target, const tuff_type *type)
{
    if (!tuff_is_scalar(type) || type->width >= 32)
        return false;
    switch (tuff_lane_scalar(type)) {
    case TUFF_I8:
        return !target->shaderInt8;
    case TUFF_I16:
        return !target->shaderInt16;
    case TUFF_F16:
        return !target->shaderFloat16;
    default:
        return type->width > 1;
    }
}

static const tuff_type *word_type(tuff_builder *b)
{
    return tuff_scalar_type(b->ctx, TUFF_I32);
}

/* Promotion. */

static bool reads_signed(const tuff_op *op)
{
    uint64_t predicate = tuff_get_bits(op, TUFF_KEY_PREDICATE);
    switch (op->code) {
    case TUFF_ARITH_DIVSI:
    case TUFF_ARITH_CEILDIVSI:
    case TUFF_ARITH_FLOORDIVSI:
    case TUFF_ARITH_REMSI:
    case TUFF_ARITH_SHRSI:
    case TUFF_ARITH_MINSI:
    case TUFF_ARITH_MAXSI:
    case TUFF_ARITH_INDEX_CAST:
    case TUFF_MATH_ABSI:
    case TUFF_MATH_IPOWI:
        return true;
    default:
        return predicate >= TUFF_SLT && predicate <= TUFF_SGE;
    }
}

static bool takes_booleans(const tuff_op *op)
{
    if (op->code == TUFF_ARITH_CMPI)
        return tuff_get_bits(op, TUFF_KEY_PREDICATE) <= TUFF_NE;
    return op->info->spirv_bool != 0;
}

static const tuff_type *promoted_type(tuff_builder *b, const tuff_op *op, const tuff_type *type,
                                      bool any_narrow_type)
{
    if (type->width >= 32)
        return type;
    bool is_always_wide = any_narrow_type || type->kind == TUFF_TYPE_INTEGER;
    bool stays = tuff_is_bool(type) ? takes_booleans(op)
                                    : !is_always_wide && !tuff_is_emulated(b->target, type);
    if (stays)
        return type;
    return tuff_scalar_type(b->ctx, type->kind == TUFF_TYPE_FLOAT ? TUFF_F32 : TUFF_I32);
}

bool tuff_promote(tuff_builder *b, tuff_op *op, bool any_narrow_type)
{
    enum { MAX_OPERANDS = 3 };
    const tuff_attr *predicate = tuff_get(op, TUFF_KEY_PREDICATE);
    const tuff_type *narrow = tuff_result(op)->type;
    const tuff_type *wide = predicate ? narrow : promoted_type(b, op, narrow, any_narrow_type);
    bool changed = wide != narrow;
    tuff_value *operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < op->operand_count; i++) {
        tuff_value *operand = tuff_operand(op, i);
        const tuff_type *type = promoted_type(b, op, operand->type, any_narrow_type);
        operands[i] =
            type == operand->type ? operand : tuff_resize(b, operand, type, reads_signed(op));
        changed |= operands[i] != operand;
    }
    if (!changed)
        return false;

    const tuff_type *types[TUFF_MAX_FOLDED] = {wide, wide};
    tuff_op *promoted =
        tuff_make(b, &(tuff_draft){op->code, .operands = {operands, op->operand_count},
                                   .results = {types, op->result_count}});
    if (predicate)
        tuff_set(promoted, TUFF_KEY_PREDICATE, predicate);
    /* A product of f16s is exact, so it need not be fused. */
    if (op->code == TUFF_MATH_FMA && tuff_lane_scalar(narrow) == TUFF_F16)
        tuff_set(promoted, TUFF_KEY_FASTMATH,
                 tuff_enum_attr(b->ctx, &tuff_fastmath_enum, TUFF_FAST_AFN));
    tuff_value *results[TUFF_MAX_FOLDED];
    for (uint32_t i = 0; i < op->result_count; i++)
        results[i] = tuff_resize(b, promoted->results[i], narrow, false);
    tuff_replace_op(op, (tuff_values){results, op->result_count});
    return true;
}

/* Values that are only moved keep their bits. */

static tuff_value *to_word(tuff_builder *b, tuff_value *x)
{
    const tuff_type *integer = tuff_integer_type(b->ctx, x->type->width);
    return tuff_resize(b, tuff_cast(b, TUFF_ARITH_BITCAST, x, integer), word_type(b), false);
}

static tuff_value *from_word(tuff_builder *b, tuff_value *word, const tuff_type *type)
{
    const tuff_type *integer = tuff_integer_type(b->ctx, type->width);
    return tuff_cast(b, TUFF_ARITH_BITCAST, tuff_resize(b, word, integer, false), type);
}

bool tuff_expand_select(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (!tuff_is_emulated(b->target, type))
        return false;
    tuff_value *x = to_word(b, tuff_operand(op, 1));
    tuff_value *y = to_word(b, tuff_operand(op, 2));
    return tuff_replace(op, from_word(b, tuff_select(b, tuff_operand(op, 0), x, y), type));
}

bool tuff_expand_poison(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    return tuff_is_emulated(b->target, type) && tuff_replace(op, tuff_const_bits(b, type, 0));
}

static bool carrier_types(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *data)
{
    (void)data;
    if (!tuff_is_emulated(b->target, type))
        return false;
    TUFF_PUSH(b->scratch, parts, word_type(b));
    return true;
}

static void split(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data)
{
    (void)data;
    TUFF_PUSH(b->scratch, parts, to_word(b, whole));
}

static tuff_value *join(tuff_builder *b, const tuff_type *type, tuff_values parts, void *data)
{
    (void)data;
    return from_word(b, parts.items[0], type);
}

static bool widen_counter(tuff_builder *b, tuff_op *loop)
{
    tuff_value *counter = tuff_body(loop, 0)->arguments[0];
    const tuff_type *narrow = counter->type;
    if (!tuff_is_emulated(b->target, narrow) && !tuff_is_bool(narrow))
        return false;
    bool is_signed = !tuff_get(loop, TUFF_KEY_UNSIGNED_CMP);
    for (uint32_t i = 0; i < 3; i++)
        tuff_set_operand(loop, i, tuff_resize(b, tuff_operand(loop, i), word_type(b), is_signed));
    tuff_at_start(b, tuff_body(loop, 0));
    tuff_op *cast = tuff_make_plain(b, TUFF_ARITH_TRUNCI, TUFF_VALUES(counter), TUFF_TYPES(narrow));
    tuff_replace_uses(counter, tuff_result(cast));
    tuff_set_operand(cast, 0, counter);
    counter->type = word_type(b);
    return true;
}

/* Whatever a structured op carries is among its operands or its results. */
static bool carries_emulated(const tuff_target *target, const tuff_op *op)
{
    bool carries = false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        carries |= tuff_is_emulated(target, tuff_operand(op, i)->type);
    for (uint32_t i = 0; i < op->result_count; i++)
        carries |= tuff_is_emulated(target, op->results[i]->type);
    return carries;
}

bool tuff_widen_carried_values(tuff_builder *b, tuff_op *op)
{
    if (op->code == TUFF_SCF_FOR && widen_counter(b, op))
        return true;
    if (!tuff_is_structured(op) || !carries_emulated(b->target, op))
        return false;
    return tuff_split_carried_values(b, op, &(tuff_splitter){carrier_types, split, join});
}

/* Casts. */

/* Without i16, the bits of an f16 are reached through a vector of two. */
static tuff_value *pack_half(tuff_builder *b, tuff_value *half)
{
    const tuff_type *two_halves = tuff_vector_1d_type(b->ctx, half->type, 2);
    tuff_value *vector = tuff_from_lanes(b, two_halves, TUFF_VALUES(half, half));
    return tuff_cast(b, TUFF_SPIRV_BITCAST, vector, word_type(b));
}

static tuff_value *unpack_half(tuff_builder *b, tuff_value *word)
{
    const tuff_type *two_halves =
        tuff_vector_1d_type(b->ctx, tuff_scalar_type(b->ctx, TUFF_F16), 2);
    return tuff_to_lanes(b, tuff_cast(b, TUFF_SPIRV_BITCAST, word, two_halves)).items[0];
}

static tuff_value *extend_in_word(tuff_builder *b, tuff_value *word, unsigned width, bool is_signed)
{
    if (!is_signed)
        return tuff_binary_int(b, TUFF_ARITH_ANDI, word, (1 << width) - 1);
    tuff_value *at_top = tuff_binary_int(b, TUFF_ARITH_SHLI, word, 32 - width);
    return tuff_binary_int(b, TUFF_ARITH_SHRSI, at_top, 32 - width);
}

/* An i32 whose low bits are those of `x`. NULL if x comes from memory that is still a memref. The
 * casts on the way have been folded, so there are few. */
static tuff_value *word_behind(tuff_builder *b, tuff_value *x)
{
    if (!tuff_is_emulated(b->target, x->type))
        return x->type->kind == TUFF_TYPE_FLOAT ? pack_half(b, x)
                                                : tuff_resize(b, x, word_type(b), false);
    tuff_opcode code = x->op ? x->op->code : TUFF_FOREIGN;
    bool extends = code == TUFF_ARITH_EXTUI || code == TUFF_ARITH_EXTSI;
    if (!extends && code != TUFF_ARITH_TRUNCI && code != TUFF_ARITH_BITCAST)
        return NULL;
    tuff_value *source = tuff_operand(x->op, 0), *word = word_behind(b, source);
    if (!word || !extends)
        return word;
    return extend_in_word(b, word, source->type->width, code == TUFF_ARITH_EXTSI);
}

/* The word behind the operand of a cast that leaves an emulated type; otherwise NULL. */
static tuff_value *leaving_word(tuff_builder *b, const tuff_op *cast)
{
    tuff_value *x = tuff_operand(cast, 0);
    bool leaves = tuff_is_emulated(b->target, x->type) &&
                  !tuff_is_emulated(b->target, tuff_result(cast)->type);
    return leaves ? word_behind(b, x) : NULL;
}

bool tuff_expand_resize(tuff_builder *b, tuff_op *op)
{
    tuff_value *x = tuff_operand(op, 0);
    const tuff_type *type = tuff_result(op)->type;
    bool is_signed = op->code == TUFF_ARITH_EXTSI;
    if (tuff_is_bool(x->type)) {
        tuff_value *set = tuff_const_int(b, type, is_signed ? -1 : 1);
        return tuff_replace(op, tuff_select(b, x, set, tuff_const_int(b, type, 0)));
    }
    if (tuff_is_bool(type)) {
        tuff_value *bit = tuff_binary_int(b, TUFF_ARITH_ANDI, x, 1);
        return tuff_replace(op, tuff_cmpi_int(b, TUFF_NE, bit, 0));
    }
    tuff_value *word = leaving_word(b, op);
    const tuff_op *narrowing = tuff_made_by(x, TUFF_ARITH_TRUNCI);
    if (!word && narrowing && x->type->width < 32 && type->width >= 32 &&
        tuff_operand(narrowing, 0)->type->width >= 32)
        word = tuff_resize(b, tuff_operand(narrowing, 0), word_type(b), false);
    if (!word)
        return false;
    if (op->code != TUFF_ARITH_TRUNCI)
        word = extend_in_word(b, word, x->type->width, is_signed);
    return tuff_replace(op, tuff_resize(b, word, type, is_signed));
}

bool tuff_expand_bitcast(tuff_builder *b, tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    tuff_value *word = leaving_word(b, op);
    if (!word)
        return false;
    return tuff_replace(op, type->kind == TUFF_TYPE_FLOAT ? unpack_half(b, word)
                                                          : tuff_resize(b, word, type, false));
}
