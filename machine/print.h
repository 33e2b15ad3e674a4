/* Values as text, exactly as upstream's runner prints them. */
#ifndef TUFF_MACHINE_PRINT_H
#define TUFF_MACHINE_PRINT_H

#include "machine/machine.h"

/* A scalar, or a vector in parentheses. */
void tuff_append_value(tuff_text *text, tuff_datum value);
/* Two f32s or two f64s, as (re,im). */
void tuff_append_complex(tuff_text *text, const void *bytes, size_t size);

/* Sends the text to the host's output, and empties it. */
void tuff_write_text(const tuff_thread *t, const tuff_site *site, tuff_text *text);

#endif
