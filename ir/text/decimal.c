/* Floats to and from decimal text. The C library converts, in the C locale whatever the host's. */
#include "ir/text/decimal.h"

#include "support/system.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

double tuff_read_decimal(const char *text)
{
    void *hosts = tuff_system_enter_c_locale();
    double value = strtod(text, NULL);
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
