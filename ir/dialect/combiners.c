/* The associative ops that reductions, scans and atomics combine values with. */
#include "ir/dialect/arith.h"

#include <math.h>

const tuff_enum_case tuff_combining_cases[] = {
    {"add", TUFF_COMBINE_ADD},           {"mul", TUFF_COMBINE_MUL},
    {"minui", TUFF_COMBINE_MINUI},       {"minsi", TUFF_COMBINE_MINSI},
    {"minnumf", TUFF_COMBINE_MINNUMF},   {"maxui", TUFF_COMBINE_MAXUI},
    {"maxsi", TUFF_COMBINE_MAXSI},       {"maxnumf", TUFF_COMBINE_MAXNUMF},
    {"and", TUFF_COMBINE_AND},           {"or", TUFF_COMBINE_OR},
    {"xor", TUFF_COMBINE_XOR},           {"minimumf", TUFF_COMBINE_MINIMUMF},
    {"maximumf", TUFF_COMBINE_MAXIMUMF}, {NULL},
};

static const tuff_enum_case atomic_kind_cases[] = {
    {"addf", TUFF_ATOMIC_ADDF},
    {"addi", TUFF_ATOMIC_ADDI},
    {"andi", TUFF_ATOMIC_ANDI},
    {"assign", TUFF_ATOMIC_ASSIGN},
    {"maximumf", TUFF_ATOMIC_MAXIMUMF},
    {"maxnumf", TUFF_ATOMIC_MAXNUMF},
    {"maxs", TUFF_ATOMIC_MAXS},
    {"maxu", TUFF_ATOMIC_MAXU},
    {"minimumf", TUFF_ATOMIC_MINIMUMF},
    {"minnumf", TUFF_ATOMIC_MINNUMF},
    {"mins", TUFF_ATOMIC_MINS},
    {"minu", TUFF_ATOMIC_MINU},
    {"mulf", TUFF_ATOMIC_MULF},
    {"muli", TUFF_ATOMIC_MULI},
    {"ori", TUFF_ATOMIC_ORI},
    {"xori", TUFF_ATOMIC_XORI},
    {NULL},
};

const tuff_enum tuff_atomic_kind_enum = {.cases = atomic_kind_cases, .integer_width = 64};

typedef struct combiner {
    tuff_opcode code;
    tuff_combining_kind kind;
    tuff_atomic_kind atomic;
    bool is_float;
    double neutral; /* for integers, the infinities stand for the signed extremes */
} combiner;

/* clang-format off */
static const combiner combiners[] = {
    {TUFF_ARITH_ADDI,     TUFF_COMBINE_ADD,      TUFF_ATOMIC_ADDI,     false, 0},
    {TUFF_ARITH_MULI,     TUFF_COMBINE_MUL,      TUFF_ATOMIC_MULI,     false, 1},
    {TUFF_ARITH_MINUI,    TUFF_COMBINE_MINUI,    TUFF_ATOMIC_MINU,     false, -1},
    {TUFF_ARITH_MAXUI,    TUFF_COMBINE_MAXUI,    TUFF_ATOMIC_MAXU,     false, 0},
    {TUFF_ARITH_MINSI,    TUFF_COMBINE_MINSI,    TUFF_ATOMIC_MINS,     false, INFINITY},
    {TUFF_ARITH_MAXSI,    TUFF_COMBINE_MAXSI,    TUFF_ATOMIC_MAXS,     false, -INFINITY},
    {TUFF_ARITH_ANDI,     TUFF_COMBINE_AND,      TUFF_ATOMIC_ANDI,     false, -1},
    {TUFF_ARITH_ORI,      TUFF_COMBINE_OR,       TUFF_ATOMIC_ORI,      false, 0},
    {TUFF_ARITH_XORI,     TUFF_COMBINE_XOR,      TUFF_ATOMIC_XORI,     false, 0},
    {TUFF_ARITH_ADDF,     TUFF_COMBINE_ADD,      TUFF_ATOMIC_ADDF,     true,  -0.0},
    {TUFF_ARITH_MULF,     TUFF_COMBINE_MUL,      TUFF_ATOMIC_MULF,     true,  1},
    {TUFF_ARITH_MINNUMF,  TUFF_COMBINE_MINNUMF,  TUFF_ATOMIC_MINNUMF,  true,  NAN},
    {TUFF_ARITH_MAXNUMF,  TUFF_COMBINE_MAXNUMF,  TUFF_ATOMIC_MAXNUMF,  true,  NAN},
    {TUFF_ARITH_MINIMUMF, TUFF_COMBINE_MINIMUMF, TUFF_ATOMIC_MINIMUMF, true,  INFINITY},
    {TUFF_ARITH_MAXIMUMF, TUFF_COMBINE_MAXIMUMF, TUFF_ATOMIC_MAXIMUMF, true,  -INFINITY},
};
/* clang-format on */

static bool suits(const combiner *row, const tuff_type *type)
{
    const tuff_type *lane = tuff_lane_type(type);
    return row->is_float ? lane->kind == TUFF_TYPE_FLOAT : tuff_is_integer_or_index(lane);
}

tuff_opcode tuff_combiner_of(tuff_combining_kind kind, const tuff_type *type)
{
    for (size_t i = 0; i < TUFF_COUNT(combiners); i++)
        if (combiners[i].kind == kind && suits(&combiners[i], type))
            return combiners[i].code;
    return TUFF_FOREIGN;
}

tuff_opcode tuff_atomic_combiner_of(tuff_atomic_kind kind, const tuff_type *type)
{
    for (size_t i = 0; i < TUFF_COUNT(combiners); i++)
        if (combiners[i].atomic == kind && suits(&combiners[i], type))
            return combiners[i].code;
    return TUFF_FOREIGN;
}

static const combiner *row_of(tuff_opcode code)
{
    for (size_t i = 0; i < TUFF_COUNT(combiners); i++)
        if (combiners[i].code == code)
            return &combiners[i];
    return NULL;
}

bool tuff_is_combiner(tuff_opcode code)
{
    return row_of(code) != NULL;
}

uint64_t tuff_neutral_bits(tuff_opcode code, tuff_scalar scalar, unsigned width)
{
    const combiner *row = row_of(code);
    const tuff_narrow_float *f =
        scalar >= (unsigned)TUFF_FIRST_MINIFLOAT ? tuff_narrow_float_of(scalar) : NULL;
    if (f && isnan(row->neutral) && f->specials == TUFF_ONLY_FINITE)
        return tuff_float_to_bits(scalar, code == TUFF_ARITH_MAXNUMF ? -INFINITY : INFINITY);
    if (f && isinf(row->neutral) && f->specials != TUFF_HAS_INFINITIES) {
        uint64_t lowest =
            f->specials == TUFF_ONLY_EXPONENT ? 0 : tuff_sign_bit(width) | tuff_largest_bits(f);
        return row->neutral > 0 ? tuff_largest_bits(f) : lowest;
    }
    if (row->is_float)
        return tuff_float_to_bits(scalar, row->neutral);
    if (isinf(row->neutral))
        return tuff_sign_bit(width) - (row->neutral > 0);
    return tuff_truncate((uint64_t)(int64_t)row->neutral, width);
}

tuff_value *tuff_neutral(tuff_builder *b, tuff_opcode code, const tuff_type *type)
{
    unsigned width = (unsigned)tuff_min(tuff_width_at(b, type), 64);
    tuff_scalar scalar = tuff_lane_scalar(type);
    bool is_fast = b->module->flags.fast_math && tuff_is_device_code(b->cursor.block);
    uint32_t flags = is_fast ? TUFF_FAST_ALL : b->fastmath;
    if (flags & TUFF_FAST_NNAN && isnan(row_of(code)->neutral))
        code = code == TUFF_ARITH_MAXNUMF ? TUFF_ARITH_MAXIMUMF : TUFF_ARITH_MINIMUMF;
    uint64_t bits = tuff_neutral_bits(code, scalar, width);
    /* The bits just before an infinity's are those of the largest number. */
    if (flags & TUFF_FAST_NINF && row_of(code)->is_float &&
        isinf(tuff_float_from_bits(scalar, bits)))
        bits--;
    return tuff_const_wrapped(b, type, bits);
}
