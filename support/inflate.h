/* Decompresses a raw DEFLATE stream (RFC 1951), as a zip file holds. */
#ifndef TUFF_SUPPORT_INFLATE_H
#define TUFF_SUPPORT_INFLATE_H

#include "support/common.h"

enum { TUFF_INFLATE_MOST_GROWTH = 1032 };

/* False unless the stream is sound, and gives exactly `size` bytes. */
bool tuff_inflate(unsigned char *to, size_t size, const unsigned char *from, size_t from_size);

#endif
