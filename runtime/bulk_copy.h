/* A memcpy for the pieces of a transfer. */
#ifndef TUFF_RUNTIME_BULK_COPY_H
#define TUFF_RUNTIME_BULK_COPY_H

#include <stddef.h>

void tuff_rt_bulk_copy(char *to, const char *from, size_t bytes);

#endif
