/* Floats to and from decimal text. The C library converts, in the C locale whatever the host's. */
#include "ir/text/decimal.h"

#include "support/system.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Most literals are a few digits with no exponent. Those and a power of ten are exact doubles, so
 * their quotient is rounded once (Clinger, 1990), in a seventh of strtod's instructions. */
static bool read_short(const char *text, double *value)
{
    enum { EXACT_DIGITS = 15 };
    double digits = 0, scale = 1;
    bool in_fraction = false;
    for (int i = 0; i <= EXACT_DIGITS; i++) {
        if (text[i] == '.' && !in_fraction) {
            in_fraction = true;
        } else if (text[i] >= '0' && text[i] <= '9') {
            digits = digits * 10 + (text[i] - '0');
            scale *= in_fraction ? 10 : 1;
        } else {
            *value = digits / scale;
            return in_fraction && text[i] != 'e' && text[i] != 'E';
        }
    }
    return false;
}

double tuff_read_decimal(const char *text)
{
    double value;
    if (read_short(text, &value))
        return value;
    void *hosts = tuff_system_enter_c_locale();
    value = strtod(text, NULL);
    tuff_system_leave_c_locale(hosts);
    return value;
}

/* As upstream does: six digits and a zero if they are enough, or else all that the format needs. */
size_t tuff_write_float(char text[TUFF_FLOAT_TEXT_MAX], tuff_scalar format, uint64_t bits)
{
    double value = tuff_float_from_bits(format, bits);
    if (!isfinite(value))
        return (size_t)snprintf(text, TUFF_FLOAT_TEXT_MAX, "0x%" PRIX64, bits);
    void *hosts = tuff_system_enter_c_locale();
    char full[TUFF_FLOAT_TEXT_MAX];
    snprintf(full, sizeof full, "%.5e", value);
    bool is_short = tuff_float_to_bits(format, strtod(full, NULL)) == bits;
    if (!is_short)
        snprintf(full, sizeof full, "%.*e", format == TUFF_F64 ? 16 : 8, value);
    tuff_system_leave_c_locale(hosts);
    const char *exponent = strchr(full, 'e');
    int kept = (int)(exponent - full);
    while (!is_short && full[kept - 1] == '0')
        kept--;
    return (size_t)snprintf(text, TUFF_FLOAT_TEXT_MAX, "%.*s%s%s", kept, full, is_short ? "0" : "",
                            exponent);
}
