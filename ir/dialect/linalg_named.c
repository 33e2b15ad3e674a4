/* The maps and the body of a named op, from its row. Both are as upstream makes them. */
#include "ir/dialect/linalg_rows.h"

#include "ir/affine_expr.h"
#include "ir/dialect/arith.h"

static const tuff_enum_case function_cases[] = {
    {"exp", TUFF_FN_EXP},
    {"log", TUFF_FN_LOG},
    {"abs", TUFF_FN_ABS},
    {"ceil", TUFF_FN_CEIL},
    {"floor", TUFF_FN_FLOOR},
    {"negf", TUFF_FN_NEGF},
    {"reciprocal", TUFF_FN_RECIPROCAL},
    {"round", TUFF_FN_ROUND},
    {"sqrt", TUFF_FN_SQRT},
    {"rsqrt", TUFF_FN_RSQRT},
    {"square", TUFF_FN_SQUARE},
    {"tanh", TUFF_FN_TANH},
    {"erf", TUFF_FN_ERF},
    {"add", TUFF_FN_ADD},
    {"sub", TUFF_FN_SUB},
    {"mul", TUFF_FN_MUL},
    {"div", TUFF_FN_DIV},
    {"div_unsigned", TUFF_FN_DIV_UNSIGNED},
    {"max_signed", TUFF_FN_MAX},
    {"min_signed", TUFF_FN_MIN},
    {"max_unsigned", TUFF_FN_MAX_UNSIGNED},
    {"min_unsigned", TUFF_FN_MIN_UNSIGNED},
    {"powf", TUFF_FN_POWF},
    {"select", TUFF_FN_SELECT},
    {NULL},
};

const tuff_enum tuff_elementwise_enum = {"linalg", "elementwise_kind", function_cases};
const tuff_enum tuff_type_fn_enum = {
    "linalg", "type_fn",
    (const tuff_enum_case[]){{"cast_signed", false}, {"cast_unsigned", true}, {NULL}}};

/* Each function's op on floats, on integers, on i1 and on complex numbers, where it has one. */
static const struct {
    tuff_opcode on_floats, on_integers, on_bits, on_complex;
} function_ops[] = {
    [TUFF_FN_EXP] = {TUFF_MATH_EXP},
    [TUFF_FN_LOG] = {TUFF_MATH_LOG},
    [TUFF_FN_ABS] = {TUFF_MATH_ABSF},
    [TUFF_FN_CEIL] = {TUFF_MATH_CEIL},
    [TUFF_FN_FLOOR] = {TUFF_MATH_FLOOR},
    [TUFF_FN_NEGF] = {TUFF_ARITH_NEGF},
    [TUFF_FN_RECIPROCAL] = {TUFF_ARITH_DIVF},
    [TUFF_FN_ROUND] = {TUFF_MATH_ROUND},
    [TUFF_FN_SQRT] = {TUFF_MATH_SQRT},
    [TUFF_FN_RSQRT] = {TUFF_MATH_RSQRT},
    [TUFF_FN_SQUARE] = {TUFF_ARITH_MULF},
    [TUFF_FN_TANH] = {TUFF_MATH_TANH},
    [TUFF_FN_ERF] = {TUFF_MATH_ERF},
    [TUFF_FN_ADD] = {TUFF_ARITH_ADDF, TUFF_ARITH_ADDI, TUFF_ARITH_ORI, TUFF_COMPLEX_ADD},
    [TUFF_FN_SUB] = {TUFF_ARITH_SUBF, TUFF_ARITH_SUBI, .on_complex = TUFF_COMPLEX_SUB},
    [TUFF_FN_MUL] = {TUFF_ARITH_MULF, TUFF_ARITH_MULI, TUFF_ARITH_ANDI, TUFF_COMPLEX_MUL},
    [TUFF_FN_DIV] = {TUFF_ARITH_DIVF, TUFF_ARITH_DIVSI, .on_complex = TUFF_COMPLEX_DIV},
    [TUFF_FN_DIV_UNSIGNED] = {TUFF_FOREIGN, TUFF_ARITH_DIVUI},
    [TUFF_FN_MAX] = {TUFF_ARITH_MAXIMUMF, TUFF_ARITH_MAXSI, TUFF_ARITH_MAXSI},
    [TUFF_FN_MIN] = {TUFF_ARITH_MINIMUMF, TUFF_ARITH_MINSI, TUFF_ARITH_MINSI},
    [TUFF_FN_MAX_UNSIGNED] = {TUFF_FOREIGN, TUFF_ARITH_MAXUI},
    [TUFF_FN_MIN_UNSIGNED] = {TUFF_FOREIGN, TUFF_ARITH_MINUI},
    [TUFF_FN_POWF] = {TUFF_MATH_POWF},
    [TUFF_FN_SELECT] = {TUFF_ARITH_SELECT, TUFF_ARITH_SELECT, TUFF_ARITH_SELECT},
};

static tuff_scalar_function function_of(const tuff_op_info *info, const tuff_attr *kind)
{
    return kind && kind->enumeration == &tuff_elementwise_enum ? (tuff_scalar_function)kind->bits
                                                               : info->linalg->function;
}

static uint32_t count_among(const char *text, const char *letters)
{
    uint32_t count = 0;
    for (; *text; text++)
        count += strchr(letters, *text) != NULL;
    return count;
}

uint32_t tuff_named_input_count(const tuff_op_info *info, const tuff_attr *kind)
{
    const tuff_linalg_row *row = info->linalg;
    if (row->subscripts)
        return count_among(row->subscripts, ",");
    if (row->form != TUFF_BODY_FUNCTION)
        return row->form == TUFF_BODY_PRODUCT ? 2 : 1;
    tuff_scalar_function function = function_of(info, kind);
    return function == TUFF_FN_SELECT ? 3 : function >= TUFF_FN_ADD ? 2 : 1;
}

uint32_t tuff_window_rank(const tuff_op_info *info)
{
    return count_among(info->linalg->subscripts, "DHW");
}

/* Maps. */

static const tuff_attr *loop_named(tuff_context *ctx, const char *loops, int letter)
{
    return tuff_affine_dimension(ctx, (uint32_t)(strchr(loops, letter) - loops));
}

/* `steps` are strides or dilations, and may be NULL. */
static const tuff_attr *stepped(tuff_context *ctx, const tuff_attr *loop, const tuff_attr *steps,
                                size_t i)
{
    int64_t step = steps ? (int64_t)tuff_element_of(steps, i) : 1;
    return tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_MUL, loop, tuff_affine_constant(ctx, step));
}

static void maps_from_letters(tuff_context *ctx, const tuff_op *op, const tuff_attr **maps)
{
    const char *loops = op->info->linalg->subscripts, *at = strchr(loops, ':');
    uint32_t loop_count = (uint32_t)(at - loops), windows = 0;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_attr *results[TUFF_MAX_RANK];
        size_t rank = 0;
        for (at++; *at != ',' && *at != '\0'; at++) {
            const tuff_attr *result = loop_named(ctx, loops, *at | ('a' - 'A'));
            if (*at < 'a') {
                const tuff_attr *tap = loop_named(ctx, loops, "xyz"[(*at < 'W') + (*at < 'H')]);
                result = stepped(ctx, result, tuff_get(op, TUFF_KEY_STRIDES), windows);
                tap = stepped(ctx, tap, tuff_get(op, TUFF_KEY_DILATIONS), windows++);
                result = tuff_affine_binary(ctx, TUFF_AFFINE_EXPR_ADD, result, tap);
            }
            results[rank++] = result;
        }
        maps[i] = tuff_affine_map(ctx, loop_count, 0, results, rank);
    }
}

/* Of a map, a reduce, a transpose, a broadcast or an elementwise op. */
static const tuff_attr *map_from_ranks(tuff_context *ctx, const tuff_op *op, uint32_t operand)
{
    bool reduces = op->code == TUFF_LINALG_REDUCE;
    uint32_t loops = tuff_operand(op, reduces ? 0 : op->operand_count - 1)->type->rank;
    bool is_input = operand < (reduces ? op->operand_count / 2 : op->operand_count - 1);
    const tuff_attr *permutation = tuff_get(op, TUFF_KEY_PERMUTATION);
    const tuff_attr *left_out = is_input != reduces ? tuff_get(op, TUFF_KEY_DIMENSIONS) : NULL;
    uint32_t which[TUFF_MAX_RANK], count = 0, skipped = 0;
    for (size_t i = 0; left_out && i < left_out->count; i++)
        skipped |= 1U << left_out->ints[i];
    for (uint32_t loop = 0; loop < loops; loop++)
        if (!(skipped >> loop & 1)) {
            which[permutation && is_input ? permutation->ints[loop] : count] = loop;
            count++;
        }
    bool is_scalar = !tuff_is_ranked(tuff_operand(op, operand)->type);
    return tuff_projection_map(ctx, loops, which, is_scalar ? 0 : count);
}

const tuff_attr *tuff_default_maps(tuff_context *ctx, const tuff_op *op)
{
    const tuff_attr *few[8];
    const tuff_attr **maps = op->operand_count <= TUFF_COUNT(few)
                                 ? few
                                 : TUFF_NEW(&ctx->arena, const tuff_attr *, op->operand_count);
    if (op->info->linalg->subscripts)
        maps_from_letters(ctx, op, maps);
    else
        for (uint32_t i = 0; i < op->operand_count; i++)
            maps[i] = map_from_ranks(ctx, op, i);
    return tuff_array_attr(ctx, maps, op->operand_count);
}

/* Bodies. Their ops are made without folding, since the verifier has yet to see their types. */

typedef struct body {
    tuff_builder *b;
    const char *name;
    bool is_unsigned;
} body;

static tuff_value *make(const body *in, tuff_opcode code, const tuff_type *type,
                        tuff_values operands)
{
    return tuff_result(tuff_make_plain(in->b, code, operands, TUFF_TYPES(type)));
}

static tuff_value *constant(const body *in, const tuff_type *type, uint64_t bits)
{
    const tuff_attr *value = tuff_scalar_attr(in->b->ctx, type, bits);
    return tuff_result(
        tuff_make(in->b, &(tuff_draft){TUFF_ARITH_CONSTANT, .results = TUFF_TYPES(type),
                                       .attrs = {{TUFF_KEY_VALUE, value}}}));
}

static tuff_value *float_constant(const body *in, const tuff_type *type, double value)
{
    return constant(in, type, tuff_float_to_bits(tuff_lane_scalar(type), value));
}

static tuff_opcode cast_between(const tuff_type *from, const tuff_type *to, bool is_unsigned)
{
    bool from_float = from->kind == TUFF_TYPE_FLOAT, widens = to->width > from->width;
    if (!tuff_is_scalar(from) || (from->width == to->width && from->kind == to->kind))
        return TUFF_FOREIGN;
    if (to->kind == TUFF_TYPE_FLOAT && from->kind != TUFF_TYPE_INDEX)
        return from_float    ? (widens ? TUFF_ARITH_EXTF : TUFF_ARITH_TRUNCF)
               : is_unsigned ? TUFF_ARITH_UITOFP
                             : TUFF_ARITH_SITOFP;
    if (to->kind != TUFF_TYPE_INTEGER)
        return TUFF_FOREIGN;
    if (from_float)
        return is_unsigned ? TUFF_ARITH_FPTOUI : TUFF_ARITH_FPTOSI;
    if (from->kind == TUFF_TYPE_INDEX)
        return TUFF_ARITH_INDEX_CAST;
    return !widens ? TUFF_ARITH_TRUNCI : is_unsigned ? TUFF_ARITH_EXTUI : TUFF_ARITH_EXTSI;
}

static tuff_value *cast_to(const body *in, const tuff_type *type, tuff_value *x)
{
    if (x->type == type)
        return x;
    tuff_opcode code = cast_between(x->type, type, in->is_unsigned);
    tuff_module *module = in->b->module;
    if (code == TUFF_FOREIGN)
        tuff_fail_at(module, TUFF_INVALID, in->b->location, "'%s' op cannot cast %s to %s",
                     in->name, tuff_show_type(module, x->type), tuff_show_type(module, type));
    return make(in, code, type, TUFF_VALUES(x));
}

static tuff_value *apply(const body *in, tuff_scalar_function function, tuff_values operands)
{
    tuff_value *last = operands.items[operands.count - 1];
    const tuff_type *type = last->type;
    tuff_opcode code = type->kind == TUFF_TYPE_FLOAT     ? function_ops[function].on_floats
                       : type->kind == TUFF_TYPE_COMPLEX ? function_ops[function].on_complex
                       : type->kind != TUFF_TYPE_INTEGER ? TUFF_FOREIGN
                       : type->width == 1                ? function_ops[function].on_bits
                                                         : function_ops[function].on_integers;
    if (code == TUFF_FOREIGN)
        tuff_fail_at(in->b->module, TUFF_INVALID, in->b->location,
                     "'%s' op cannot apply '%s' to %s", in->name, function_cases[function].name,
                     tuff_show_type(in->b->module, type));
    if (function == TUFF_FN_RECIPROCAL)
        return make(in, code, type, TUFF_VALUES(float_constant(in, type, 1), last));
    return make(in, code, type, function == TUFF_FN_SQUARE ? TUFF_VALUES(last, last) : operands);
}

static tuff_value *combine(const body *in, tuff_scalar_function function, tuff_value *x,
                           tuff_value *y)
{
    return apply(in, function, TUFF_VALUES(x, y));
}

static tuff_value *multiply_add(const body *in, tuff_values inputs, tuff_value *sum)
{
    tuff_value *factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        factors[i] = cast_to(in, sum->type, inputs.items[i]);
        if (inputs.count > 2)
            factors[i] =
                combine(in, TUFF_FN_SUB, factors[i], cast_to(in, sum->type, inputs.items[2 + i]));
    }
    return combine(in, TUFF_FN_ADD, sum, combine(in, TUFF_FN_MUL, factors[0], factors[1]));
}

/* A linear congruential generator takes one step for each index. */
static tuff_value *random_number(const body *in, tuff_value *least, tuff_value *most,
                                 tuff_value *state)
{
    const tuff_type *i32 = tuff_scalar_type(in->b->ctx, TUFF_I32);
    const tuff_type *f64 = tuff_scalar_type(in->b->ctx, TUFF_F64);
    for (uint32_t loop = 0; loop < 2; loop++) {
        state = combine(in, TUFF_FN_ADD, cast_to(in, i32, tuff_linalg_index(in->b, loop)), state);
        state = combine(in, TUFF_FN_MUL, state, constant(in, i32, 1103515245));
        state = combine(in, TUFF_FN_ADD, state, constant(in, i32, 12345));
    }
    tuff_value *middle = float_constant(in, f64, INT32_MAX);
    tuff_value *steps = combine(in, TUFF_FN_ADD, middle, cast_to(in, f64, state));
    tuff_value *range = combine(in, TUFF_FN_SUB, most, least);
    tuff_value *step = combine(in, TUFF_FN_MUL, range, float_constant(in, f64, 2.3283064e-10));
    return combine(in, TUFF_FN_ADD, combine(in, TUFF_FN_MUL, steps, step), least);
}

void tuff_build_named_body(tuff_builder *b, const tuff_op_info *info, const tuff_attr *kind,
                           const tuff_attr *cast)
{
    tuff_scalar_function function = function_of(info, kind);
    const body in = {b, info->name,
                     (cast && cast->bits) || function == TUFF_FN_MAX_UNSIGNED ||
                         function == TUFF_FN_MIN_UNSIGNED};
    tuff_values inputs = tuff_arguments(b->cursor.block);
    tuff_value *const *x = inputs.items, *out = x[--inputs.count], *result;
    switch (info->linalg->form) {
    case TUFF_BODY_FUNCTION:
        result = apply(&in, function, inputs);
        break;
    case TUFF_BODY_POOL:
        result = combine(&in, function, out, cast_to(&in, out->type, x[0]));
        break;
    case TUFF_BODY_PRODUCT:
        result = multiply_add(&in, inputs, out);
        break;
    case TUFF_BODY_RANDOM:
        result = cast_to(&in, out->type, random_number(&in, x[0], x[1], x[2]));
        break;
    default:
        result = info->code == TUFF_LINALG_COPY ? cast_to(&in, out->type, x[0]) : x[0];
    }
    tuff_make_plain(b, TUFF_LINALG_YIELD, TUFF_VALUES(result), TUFF_NO_TYPES);
}
