/* What the less common arith ops compute. */
#include "support/evaluate_inline.h"

#define TUFF_EVALUATION(name)
#define TUFF_INLINE_EVALUATION(name)                                                       \
    const char *tuff_eval_##name(const tuff_lane *lane, const uint64_t *in, uint64_t *out) \
    {                                                                                      \
        return tuff_inline_##name(lane, in, out);                                          \
    }
#include "support/evaluations.def"

const char *tuff_eval_ceildivui(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    const char *error = tuff_eval_divui(lane, in, out);
    if (!error && in[0] % in[1] != 0)
        ++*out;
    return error;
}

/* Moves an inexact quotient by `step` if that is away from zero, where divsi rounded toward it. */
static const char *divide_rounding(const tuff_lane *lane, const uint64_t *in, uint64_t *out,
                                   int step)
{
    const char *error = tuff_eval_divsi(lane, in, out);
    if (error)
        return error;
    int64_t x = TUFF_SIGNED_IN(0), y = TUFF_SIGNED_IN(1);
    bool negative = (x < 0) != (y < 0);
    if (x % y != 0 && negative == (step < 0))
        *out = tuff_truncate(*out + (uint64_t)step, lane->result_bits);
    return NULL;
}

const char *tuff_eval_ceildivsi(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    return divide_rounding(lane, in, out, 1);
}

const char *tuff_eval_floordivsi(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    return divide_rounding(lane, in, out, -1);
}

const char *tuff_eval_addui_extended(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    uint64_t sum = tuff_truncate(in[0] + in[1], lane->result_bits);
    out[1] = sum < in[0];
    out[0] = sum;
    return NULL;
}

const char *tuff_eval_mului_extended(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    unsigned width = lane->result_bits;
    uint64_t x0 = (uint32_t)in[0], x1 = in[0] >> 32, y0 = (uint32_t)in[1], y1 = in[1] >> 32;
    uint64_t first = x1 * y0 + (x0 * y0 >> 32), second = x0 * y1 + (uint32_t)first;
    uint64_t high = x1 * y1 + (first >> 32) + (second >> 32), low = in[0] * in[1];
    out[0] = tuff_truncate(low, width);
    out[1] = width == 64 ? high : tuff_truncate(high << (64 - width) | low >> width, width);
    return NULL;
}

/* Read as unsigned, a negative factor is too large by 2^width. */
const char *tuff_eval_mulsi_extended(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    uint64_t excess = (TUFF_SIGNED_IN(0) < 0 ? in[1] : 0) + (TUFF_SIGNED_IN(1) < 0 ? in[0] : 0);
    tuff_eval_mului_extended(lane, in, out);
    out[1] = tuff_truncate(out[1] - excess, lane->result_bits);
    return NULL;
}

/* The forms in which a NaN wins also count -0 as less than +0. The others may give either. */
static uint64_t extremum(const tuff_lane *lane, const uint64_t *in, bool greatest, bool nan_wins)
{
    double x = TUFF_FLOAT_IN(0), y = TUFF_FLOAT_IN(1);
    if (isnan(x) || isnan(y))
        return (isnan(x) != 0) == nan_wins ? in[0] : in[1];
    if (x == y && !nan_wins)
        return in[0];
    if (x == y)
        return greatest ? in[0] & in[1] : in[0] | in[1];
    return (x > y) == greatest ? in[0] : in[1];
}

const char *tuff_eval_minimumf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    *out = extremum(lane, in, false, true);
    return NULL;
}

const char *tuff_eval_maximumf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    *out = extremum(lane, in, true, true);
    return NULL;
}

const char *tuff_eval_minnumf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    *out = extremum(lane, in, false, false);
    return NULL;
}

const char *tuff_eval_maxnumf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    *out = extremum(lane, in, true, false);
    return NULL;
}

const char *tuff_eval_remf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    *out = tuff_float_to_bits(lane->result, fmod(TUFF_FLOAT_IN(0), TUFF_FLOAT_IN(1)));
    return NULL;
}

/* Rounds to nearest, and then moves to a neighbour if the mode wants that one. */
const char *tuff_eval_truncf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    double x = TUFF_FLOAT_IN(0);
    uint64_t bits = tuff_float_to_bits(lane->result, x);
    double excess = fabs(tuff_float_from_bits(lane->result, bits)) - fabs(x);
    if (lane->mode == TUFF_ROUND_TO_NEAREST_AWAY) {
        bits +=
            excess < 0 && fabs(tuff_float_from_bits(lane->result, bits + 1)) - fabs(x) == -excess;
    } else if (lane->mode == (x < 0 ? TUFF_ROUND_DOWNWARD : TUFF_ROUND_UPWARD)) {
        bits += excess < 0;
    } else if (lane->mode != TUFF_ROUND_TO_NEAREST_EVEN) {
        bits -= excess > 0;
    }
    *out = bits;
    return NULL;
}

static double rounded_to(unsigned format, double value)
{
    return tuff_float_from_bits(format, tuff_float_to_bits(format, value));
}

/* Of a scale that is not a minifloat, only the exponent counts. */
static double scale_in(const tuff_lane *lane, const uint64_t *in, unsigned format)
{
    double scale = tuff_float_from_bits(lane->operand, in[1]);
    return rounded_to(format, lane->operand_bits > 8 ? rounded_to(TUFF_F8E8M0FNU, scale) : scale);
}

const char *tuff_eval_scaling_extf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    double x = rounded_to(lane->result, TUFF_FLOAT_IN(0));
    *out = TUFF_FLOAT_OUT(x * scale_in(lane, in, lane->result));
    return NULL;
}

const char *tuff_eval_scaling_truncf(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    double quotient = TUFF_FLOAT_IN(0) / scale_in(lane, in, lane->first);
    *out = TUFF_FLOAT_OUT(rounded_to(lane->first, quotient));
    return NULL;
}

/* For a narrower format, the bits that a double cannot hold are gathered in one that it can, so
 * that only the last step rounds. */
static double to_double(uint64_t magnitude, uint8_t format)
{
    const uint64_t lost = 0x7ff;
    if (format != TUFF_F64 && magnitude >> 53)
        magnitude = (magnitude | ((magnitude & lost) + lost)) & ~lost;
    return (double)magnitude;
}

const char *tuff_eval_uitofp(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    *out = tuff_float_to_bits(lane->result, to_double(in[0], lane->result));
    return NULL;
}

const char *tuff_eval_sitofp(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    int64_t x = TUFF_SIGNED_IN(0);
    double magnitude = to_double(x < 0 ? -(uint64_t)x : (uint64_t)x, lane->result);
    *out = tuff_float_to_bits(lane->result, x < 0 ? -magnitude : magnitude);
    return NULL;
}

const char *tuff_eval_fptosi(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    double x = TUFF_FLOAT_IN(0);
    *out = tuff_truncate((uint64_t)(fabs(x) < 0x1p63 ? (int64_t)x : INT64_MIN), lane->result_bits);
    return NULL;
}

const char *tuff_eval_fptoui(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    double x = TUFF_FLOAT_IN(0);
    if (!(x >= 0x1p63 && x < 0x1p64))
        return tuff_eval_fptosi(lane, in, out);
    *out = tuff_truncate((uint64_t)x, lane->result_bits);
    return NULL;
}

const char *tuff_eval_sizeof(const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    (void)in;
    *out = lane->result_bits;
    return NULL;
}
