/* legalize-arithmetic: leaves only the arith and math ops for which SPIR-V on Vulkan has a right
 * instruction, on types that the target has.
 *
 *   %s = arith.addi %x, %y : i8   ->   %a = arith.extui %x : i8 to i32
 *                                      %b = arith.extui %y : i8 to i32
 *                                      %w = arith.addi %a, %b : i32
 *                                      %s = arith.trunci %w : i32 to i8
 *
 * It needs scalar arithmetic, and structured control flow. The walk revisits what an expansion
 * builds, so a formula may use any op that is simpler than its own: narrow types give way to
 * 32-bit ones, and functions to the arithmetic that they are made of. */
#include "passes/expansions/expansions.h"

#include "passes/workarounds/workarounds.h"

/* When an op on fewer than 32 bits is computed in 32 instead. */
typedef enum promotion {
    IF_EMULATED, /* for i1, unless it has an instruction for that */
    ALWAYS,
    UNLESS_CONTRACT, /* a device may round a narrow product that f32 holds exactly */
    NEVER            /* its expansion takes any type */
} promotion;

/* What is done around a formula. Each way also gives a NaN for a NaN. */
typedef enum symmetry {
    PLAIN,
    ODD,       /* f(-x) = -f(x) */
    KEEPS_ZERO /* f(0) = 0, with its sign */
} symmetry;

/* When the f32 instruction serves in place of the formula. */
typedef enum instruction { NO_INSTRUCTION, IF_APPROXIMATE, FOR_F32 } instruction;

typedef struct rule {
    tuff_expansion *expand;
    tuff_formula *formula;
    uint8_t promotion, symmetry, instruction;
} rule;

static tuff_expansion expand_tan, expand_log10, guard_f32;

/* An op that has no row here is legal on every type that the target has. */
/* clang-format off */
#define FORMULA(function, ...) {.promotion = ALWAYS, .formula = function, .symmetry = __VA_ARGS__}
static const rule rules[TUFF_OPCODE_COUNT] = {
    [TUFF_ARITH_REMUI]          = {tuff_expand_remainder},
    [TUFF_ARITH_REMSI]          = {tuff_expand_remainder},
    [TUFF_ARITH_CEILDIVSI]      = {tuff_expand_rounded_division},
    [TUFF_ARITH_CEILDIVUI]      = {tuff_expand_rounded_division},
    [TUFF_ARITH_FLOORDIVSI]     = {tuff_expand_rounded_division},
    [TUFF_ARITH_ADDUI_EXTENDED] = {tuff_expand_addui_extended, .promotion = NEVER},
    [TUFF_ARITH_MULSI_EXTENDED] = {tuff_expand_mul_extended, .promotion = NEVER},
    [TUFF_ARITH_MULUI_EXTENDED] = {tuff_expand_mul_extended, .promotion = NEVER},
    [TUFF_MATH_CTPOP]           = {tuff_expand_ctpop, .promotion = ALWAYS},
    [TUFF_MATH_CTLZ]            = {tuff_expand_ctlz, .promotion = NEVER},
    [TUFF_MATH_CTTZ]            = {tuff_expand_cttz, .promotion = NEVER},
    [TUFF_MATH_IPOWI]           = {tuff_expand_ipowi, .promotion = ALWAYS},
    [TUFF_MATH_FPOWI]           = {tuff_expand_fpowi, .promotion = NEVER},

    [TUFF_ARITH_EXTSI]          = {tuff_expand_resize, .promotion = NEVER},
    [TUFF_ARITH_EXTUI]          = {tuff_expand_resize, .promotion = NEVER},
    [TUFF_ARITH_TRUNCI]         = {tuff_expand_resize, .promotion = NEVER},
    [TUFF_ARITH_BITCAST]        = {tuff_expand_bitcast, .promotion = NEVER},
    [TUFF_ARITH_EXTF]           = {tuff_expand_extf, .promotion = NEVER},
    [TUFF_ARITH_TRUNCF]         = {tuff_expand_truncf, .promotion = NEVER},
    [TUFF_ARITH_SCALING_EXTF]   = {tuff_expand_scaling, .promotion = NEVER},
    [TUFF_ARITH_SCALING_TRUNCF] = {tuff_expand_scaling, .promotion = NEVER},
    [TUFF_ARITH_SITOFP]         = {tuff_expand_int_to_float, .promotion = NEVER},
    [TUFF_ARITH_UITOFP]         = {tuff_expand_int_to_float, .promotion = NEVER},
    [TUFF_ARITH_FPTOSI]         = {.promotion = ALWAYS},
    [TUFF_ARITH_FPTOUI]         = {.promotion = ALWAYS},

    [TUFF_ARITH_DIVF]           = {.promotion = ALWAYS},
    [TUFF_ARITH_REMF]           = {tuff_expand_remf, .promotion = ALWAYS},
    [TUFF_ARITH_CMPF]           = {tuff_expand_cmpf},
    [TUFF_ARITH_MINIMUMF]       = {tuff_expand_extremum, .promotion = ALWAYS},
    [TUFF_ARITH_MAXIMUMF]       = {tuff_expand_extremum, .promotion = ALWAYS},
    [TUFF_ARITH_MINNUMF]        = {tuff_expand_extremum},
    [TUFF_ARITH_MAXNUMF]        = {tuff_expand_extremum},
    [TUFF_MATH_CLAMPF]          = {tuff_expand_clampf, .promotion = ALWAYS},
    [TUFF_MATH_COPYSIGN]        = {tuff_expand_copysign, .promotion = ALWAYS},
    [TUFF_MATH_ROUND]           = {tuff_expand_rounding, .promotion = ALWAYS},
    [TUFF_MATH_ROUNDEVEN]       = {tuff_expand_rounding, .promotion = ALWAYS},
    [TUFF_MATH_TRUNC]           = {tuff_expand_rounding, .promotion = ALWAYS},
    [TUFF_MATH_FLOOR]           = {tuff_expand_rounding, .promotion = ALWAYS},
    [TUFF_MATH_CEIL]            = {tuff_expand_rounding, .promotion = ALWAYS},
    [TUFF_MATH_ISNAN]           = {tuff_expand_classification, .promotion = NEVER},
    [TUFF_MATH_ISINF]           = {tuff_expand_classification, .promotion = NEVER},
    [TUFF_MATH_ISFINITE]        = {tuff_expand_classification, .promotion = NEVER},
    [TUFF_MATH_ISNORMAL]        = {tuff_expand_classification, .promotion = NEVER},
    [TUFF_MATH_FMA]             = {.promotion = UNLESS_CONTRACT},
    [TUFF_MATH_ABSF]            = {tuff_expand_absf},
    [TUFF_MATH_SQRT]            = {tuff_guard_instruction, .promotion = ALWAYS},
    [TUFF_MATH_POWF]            = {tuff_expand_powf, .promotion = ALWAYS},
    [TUFF_MATH_ATAN2]           = {tuff_expand_atan2, .promotion = ALWAYS},
    [TUFF_MATH_SINCOS]          = {tuff_expand_sincos, .promotion = ALWAYS},

    [TUFF_MATH_RSQRT]           = FORMULA(tuff_rsqrt, PLAIN, FOR_F32, .expand = guard_f32),
    [TUFF_MATH_CBRT]            = FORMULA(tuff_cbrt, ODD),
    [TUFF_MATH_EXP]             = FORMULA(tuff_exp, PLAIN, FOR_F32, .expand = tuff_correct_exp),
    [TUFF_MATH_EXP2]            = FORMULA(tuff_exp2, PLAIN, FOR_F32, .expand = guard_f32),
    [TUFF_MATH_EXPM1]           = FORMULA(tuff_expm1, KEEPS_ZERO),
    [TUFF_MATH_LOG]             = FORMULA(tuff_log, PLAIN, IF_APPROXIMATE),
    [TUFF_MATH_LOG2]            = FORMULA(tuff_log2, PLAIN, IF_APPROXIMATE),
    [TUFF_MATH_LOG10]           = FORMULA(tuff_log10, PLAIN, .expand = expand_log10),
    [TUFF_MATH_LOG1P]           = FORMULA(tuff_log1p, KEEPS_ZERO),
    [TUFF_MATH_SIN]             = FORMULA(tuff_sin, ODD, IF_APPROXIMATE),
    [TUFF_MATH_COS]             = FORMULA(tuff_cos, PLAIN, IF_APPROXIMATE),
    [TUFF_MATH_TAN]             = FORMULA(tuff_tan, ODD, .expand = expand_tan),
    [TUFF_MATH_ASIN]            = FORMULA(tuff_asin, ODD),
    [TUFF_MATH_ACOS]            = FORMULA(tuff_acos, PLAIN),
    [TUFF_MATH_ATAN]            = FORMULA(tuff_atan, ODD),
    [TUFF_MATH_SINH]            = FORMULA(tuff_sinh, ODD),
    [TUFF_MATH_COSH]            = FORMULA(tuff_cosh, PLAIN),
    [TUFF_MATH_TANH]            = FORMULA(tuff_tanh, ODD),
    [TUFF_MATH_ASINH]           = FORMULA(tuff_asinh, ODD),
    [TUFF_MATH_ACOSH]           = FORMULA(tuff_acosh, PLAIN),
    [TUFF_MATH_ATANH]           = FORMULA(tuff_atanh, ODD),
    [TUFF_MATH_ERF]             = FORMULA(tuff_erf, ODD),
    [TUFF_MATH_ERFC]            = FORMULA(tuff_erfc, PLAIN),
};
/* clang-format on */

/* Two functions that are approximated by way of others. */

static bool expand_log10(tuff_builder *b, tuff_op *op)
{
    if (!tuff_may_approximate(op))
        return false;
    tuff_value *binary = f_instruction(b, TUFF_MATH_LOG2, tuff_operand(op, 0));
    return tuff_replace(op, f_mulc(b, binary, log10(2)));
}

static bool expand_tan(tuff_builder *b, tuff_op *op)
{
    if (!tuff_may_approximate(op))
        return false;
    tuff_value *sine = f_instruction(b, TUFF_MATH_SIN, tuff_operand(op, 0));
    tuff_value *cosine = f_instruction(b, TUFF_MATH_COS, tuff_operand(op, 0));
    return tuff_replace(op, f_div(b, sine, cosine));
}

static bool guard_f32(tuff_builder *b, tuff_op *op)
{
    return !is_double(tuff_result(op)) && tuff_guard_instruction(b, op);
}

static bool apply_formula(tuff_builder *b, tuff_op *op, const rule *how)
{
    tuff_value *x = tuff_operand(op, 0);
    if (how->instruction == FOR_F32
            ? !is_double(x)
            : how->instruction == IF_APPROXIMATE && tuff_may_approximate(op))
        return false;
    tuff_value *y = how->formula(b, how->symmetry == ODD ? f_abs(b, x) : x);
    if (how->symmetry == ODD)
        y = tuff_times_sign(b, y, x);
    if (how->symmetry == KEEPS_ZERO)
        y = tuff_select(b, f_cmpc(b, TUFF_F_OEQ, x, 0), x, y);
    if (!tuff_has_fastmath(op, TUFF_FAST_NNAN))
        y = tuff_select(b, tuff_is_nan(b, x), x, y);
    return tuff_replace(op, y);
}

static TUFF_RARE void check_unusual_type(tuff_builder *b, const tuff_op *op, const tuff_type *type)
{
    const tuff_type *lane = tuff_lane_type(type);
    tuff_scalar scalar;
    if (!tuff_is_scalar(lane) || lane->width == 32 || tuff_is_bool(lane))
        return;
    if (lane->kind == TUFF_TYPE_INTEGER)
        lane = tuff_integer_type(b->ctx, lane->width); /* a spirv op may give it a sign */
    if (!tuff_held_as(lane, &scalar))
        tuff_unsupported(b->module, op,
                         "uses %s; integers in a kernel have 1 to 8, 16, 32 or 64 bits",
                         tuff_show_type(b->module, lane));
    if (scalar == TUFF_F64)
        TUFF_REQUIRE(b, op, shaderFloat64, "f64");
}

/* None of these is ever refused or promoted. An i64 that the target lacks is left for
 * --emulate-i64. */
static bool is_basic(const tuff_type *type)
{
    return type->width == 32 || (type->width == 64 && type->kind != TUFF_TYPE_FLOAT) ||
           type->kind == TUFF_TYPE_SPIRV_POINTER;
}

/* Returns whether it is a scalar. */
static inline bool check_type(tuff_builder *b, const tuff_op *op, const tuff_type *type)
{
    if (!is_basic(type) && !tuff_is_bool(type))
        check_unusual_type(b, op, type);
    return tuff_is_scalar(type);
}

/* The i1 that a comparison gives or a select takes does not count, since it is never promoted. */
static inline bool has_basic_types(const tuff_op *op)
{
    for (uint32_t i = op->code == TUFF_ARITH_SELECT; i < op->operand_count; i++)
        if (!is_basic(tuff_operand(op, i)->type))
            return false;
    if (op->code == TUFF_ARITH_CMPI || op->code == TUFF_ARITH_CMPF)
        return true;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!is_basic(op->results[i]->type))
            return false;
    return true;
}

/* Returns whether they are all scalars. */
static bool check_types(tuff_builder *b, const tuff_op *op)
{
    bool are_scalars = true;
    for (uint32_t i = 0; i < op->operand_count; i++)
        are_scalars &= check_type(b, op, tuff_operand(op, i)->type);
    for (uint32_t i = 0; i < op->result_count; i++)
        are_scalars &= check_type(b, op, op->results[i]->type);
    return are_scalars;
}

static bool promote(tuff_builder *b, tuff_op *op, promotion when)
{
    if (when == UNLESS_CONTRACT)
        when = tuff_has_fastmath(op, TUFF_FAST_CONTRACT) ? IF_EMULATED : ALWAYS;
    return when != NEVER && tuff_promote(b, op, when == ALWAYS);
}

static TUFF_RARE bool expand(tuff_builder *b, tuff_op *op, const rule *how)
{
    bool are_scalars = check_types(b, op);
    if (op->region_count != 0)
        return tuff_widen_carried_values(b, op);
    if (op->code == TUFF_UB_POISON)
        return tuff_expand_poison(b, op);
    if (!are_scalars)
        return false;

    b->fastmath = 0;
    if (op->code == TUFF_ARITH_SELECT)
        return tuff_expand_select(b, op);
    if (tuff_work_around(b, op))
        return true;
    if (!op->info->eval)
        return false;
    return (!has_basic_types(op) && promote(b, op, how->promotion)) ||
           (how->expand && how->expand(b, op)) || (how->formula && apply_formula(b, op, how));
}

static bool legalize(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    /* A constant is checked at its uses, which say more about where it came from. */
    if (tuff_is(op, TUFF_CONSTANT))
        return false;
    /* Even a legal op is folded, which can rid a later one of a type that the target lacks. */
    tuff_value *folded[TUFF_MAX_FOLDED];
    if (op->info->eval && tuff_fold(b, op, folded)) {
        tuff_replace_op(op, (tuff_values){folded, op->result_count});
        return true;
    }
    const rule *how = &rules[op->code];
    bool is_legal = !how->expand && !how->formula &&
                    !tuff_arithmetic_workarounds[op->code].rewrite && op->region_count == 0 &&
                    has_basic_types(op);
    return !is_legal && expand(b, op, how);
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    tuff_erase_dead_ops(function); /* which may have types that the target lacks */
    if (tuff_rewrite_all(b, function, legalize, NULL))
        tuff_erase_dead_ops(function);
}

const tuff_pass tuff_pass_legalize_arithmetic = {
    .name = "legalize-arithmetic",
    .summary = "Expand arith and math ops until each has a right instruction on the target",
    .scope = TUFF_ON_DEVICE_FUNCTIONS,
    .run = run,
};
