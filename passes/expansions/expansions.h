/* The expansions that legalize-arithmetic is made of. */
#ifndef TUFF_PASSES_EXPANSIONS_EXPANSIONS_H
#define TUFF_PASSES_EXPANSIONS_EXPANSIONS_H

#include "passes/expansions/formula.h"
#include "passes/pass.h"

/* Replaces a scalar op by simpler ones, and returns true; or returns false if it is legal as it is.
 * The builder's fastmath flags are clear: the steps of a formula must be taken as written. */
typedef bool tuff_expansion(tuff_builder *b, tuff_op *op);

/* narrow.c */

/* Whether it is a scalar of 8 or 16 bits that the target cannot compute with. */
bool tuff_is_emulated(const tuff_target *target, const tuff_type *type);
/* Computes the op in 32 bits: in place of any narrower type, or only of an emulated one. */
bool tuff_promote(tuff_builder *b, tuff_op *op, bool any_narrow_type);
tuff_expansion tuff_expand_resize, tuff_expand_bitcast, tuff_expand_select, tuff_expand_poison;
tuff_expansion tuff_widen_carried_values;

/* integers.c */

tuff_expansion tuff_expand_remainder, tuff_expand_rounded_division, tuff_expand_addui_extended;
tuff_expansion tuff_expand_mul_extended, tuff_expand_ctpop, tuff_expand_ctlz, tuff_expand_cttz;
tuff_expansion tuff_expand_ipowi, tuff_expand_fpowi;

/* conversions.c */

tuff_expansion tuff_expand_scaling, tuff_expand_extf, tuff_expand_truncf, tuff_expand_int_to_float;
/* Whether an arith.truncf is right as one instruction. */
bool tuff_truncates_natively(const tuff_builder *b, const tuff_op *op);

/* exact.c */

tuff_expansion tuff_expand_cmpf, tuff_expand_classification, tuff_expand_extremum;
tuff_expansion tuff_expand_clampf, tuff_expand_copysign, tuff_expand_rounding, tuff_expand_remf;
tuff_expansion tuff_round_from_floor;

/* specials.c */

/* Whether the op's GLSL.std.450 instruction may be given infinities and NaNs, or need not be. */
bool tuff_trusts_instruction(const tuff_builder *b, const tuff_op *op);
tuff_expansion tuff_guard_instruction, tuff_expand_absf;

/* A function of one f32 or f64. It need not give a NaN for a NaN. One that its row calls odd is
 * given the magnitude. */
typedef tuff_value *tuff_formula(tuff_builder *b, tuff_value *x);

/* exponential.c */

tuff_formula tuff_exp, tuff_exp2, tuff_expm1, tuff_sinh, tuff_cosh, tuff_tanh, tuff_erf, tuff_erfc;
tuff_expansion tuff_correct_exp;
tuff_value *tuff_exp_of_pair(tuff_builder *b, tuff_pair x);

/* logarithm.c */

tuff_formula tuff_log, tuff_log2, tuff_log10, tuff_log1p, tuff_asinh, tuff_acosh, tuff_atanh;
tuff_formula tuff_cbrt, tuff_rsqrt;
tuff_expansion tuff_expand_powf;

/* trigonometry.c */

tuff_formula tuff_sin, tuff_cos, tuff_tan, tuff_asin, tuff_acos, tuff_atan;
tuff_expansion tuff_expand_sincos, tuff_expand_atan2;

/* Whether the op may be approximate, and is of the one type that devices approximate. */
static inline bool tuff_may_approximate(const tuff_op *op)
{
    return tuff_has_fastmath(op, TUFF_FAST_AFN) && !is_double(tuff_result(op));
}

#endif
