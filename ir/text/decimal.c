/* Floats to and from decimal text. The C library does the rounding, but its decimal point belongs
 * to the host's locale, so it is never given one and the one that it writes is skipped. */
#include "ir/text/decimal.h"

#include "ir/text/words.h"
#include "support/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DECISIVE_DIGITS = 770, /* beyond these, it only matters whether any digit is not zero */
    EXACT_DIGITS = 15,     /* a double holds any integer of this many digits */
    EXACT_POWER = 22,      /* and any power of ten up to this one */
    SHORT_DIGITS = 6
};

static int64_t read_exponent(const char *at, const char *end)
{
    bool negative = *at == '-';
    int64_t exponent = 0;
    for (at += negative || *at == '+'; at < end; at++)
        exponent = tuff_min(exponent * 10 + (*at - '0'), INT64_C(1) << 40);
    return negative ? -exponent : exponent;
}

/* With both exact, one operation rounds correctly (Clinger, 1990). */
static double scale_exactly(const char *digits, size_t count, int64_t exponent)
{
    double whole = 0, power = 1;
    for (size_t i = 0; i < count; i++)
        whole = whole * 10 + (digits[i] - '0');
    for (int64_t i = llabs(exponent); i > 0; i--)
        power *= 10;
    return exponent < 0 ? whole / power : whole * power;
}

double tuff_read_decimal(const char *text, size_t size)
{
    char digits[DECISIVE_DIGITS + 32];
    const char *end = text + size;
    size_t count = 0;
    int64_t exponent = 0;
    bool in_fraction = false;
    for (; text < end && (*text | 32) != 'e'; text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        exponent -= in_fraction;
        if (count == DECISIVE_DIGITS) {
            exponent++;
            if (*text != '0' && digits[count - 1] == '0')
                digits[count - 1] = '1';
        } else if (count > 0 || *text != '0') {
            digits[count++] = *text;
        }
    }
    if (count == 0)
        return 0;
    if (text < end)
        exponent += read_exponent(text + 1, end);
    if (count <= EXACT_DIGITS && llabs(exponent) <= EXACT_POWER)
        return scale_exactly(digits, count, exponent);
    snprintf(digits + count, sizeof digits - count, "e%" PRId64, exponent);
    return strtod(digits, NULL);
}

/* d.ddde+XX, with `count` digits and then `padding`. */
static size_t write_scientific(char *text, double magnitude, int count, const char *padding)
{
    char local[64];
    snprintf(local, sizeof local, "%.*e", count - 1, magnitude);
    const char *exponent = strrchr(local, 'e');
    const char *fraction = exponent - (count - 1);
    while (count > SHORT_DIGITS && fraction[count - 2] == '0')
        count--;
    tuff_writer w = tuff_writer_over(text, TUFF_FLOAT_TEXT_MAX - 1);
    tuff_writer_add_bytes(&w, (const char[]){local[0], '.'}, 2);
    tuff_writer_add_bytes(&w, fraction, (size_t)count - 1);
    tuff_writer_add_text(&w, padding);
    tuff_writer_add_text(&w, exponent);
    return w.length;
}

size_t tuff_write_float(char text[TUFF_FLOAT_TEXT_MAX], tuff_scalar format, uint64_t bits)
{
    double value = tuff_float_from_bits(format, bits);
    if (!isfinite(value))
        return (size_t)snprintf(text, TUFF_FLOAT_TEXT_MAX, "0x%" PRIX64, bits);
    size_t sign = signbit(value) ? 1 : 0;
    text[0] = '-';
    size_t size = write_scientific(text + sign, fabs(value), SHORT_DIGITS, "0");
    if (tuff_float_to_bits(format, copysign(tuff_read_decimal(text + sign, size), value)) != bits)
        size = write_scientific(text + sign, fabs(value), format == TUFF_F64 ? 17 : 9, "");
    return sign + size;
}
