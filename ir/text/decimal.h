/* Floats to and from decimal text, whatever the locale. */
#ifndef TUFF_IR_TEXT_DECIMAL_H
#define TUFF_IR_TEXT_DECIMAL_H

#include "ir/attributes.h"

/* The double nearest to the number that the text starts with. */
double tuff_read_decimal(const char *text);

/* Writes a float so that it reads back with the same bits, and returns the length. */
enum { TUFF_FLOAT_TEXT_MAX = 32 };
size_t tuff_write_float(char text[TUFF_FLOAT_TEXT_MAX], tuff_scalar format, uint64_t bits);

#endif
