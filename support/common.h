/* Small macros and arithmetic that every part of tuff uses. */
#ifndef TUFF_SUPPORT_COMMON_H
#define TUFF_SUPPORT_COMMON_H

#include "tuff/base.h"

#include <assert.h>

#define TUFF_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__GNUC__)
#define TUFF_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define TUFF_RARE __attribute__((noinline)) /* keeps a slow path out of its caller's fast one */
#define TUFF_SPECIALIZED inline __attribute__((always_inline)) /* for constant arguments */
#else
#define TUFF_PRINTF(format_at)
#define TUFF_RARE
#define TUFF_SPECIALIZED inline
#endif

enum { TUFF_MAX_RANK = 16 };

/* In bytes. The addresses that a program sees give each allocation its own multiple of this. */
#define TUFF_MAX_ALLOCATION (INT64_C(1) << 39)

static inline int64_t tuff_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tuff_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t tuff_round_up(uint64_t n, uint64_t multiple)
{
    return (n + multiple - 1) / multiple * multiple;
}

static inline bool tuff_is_power_of_two(uint64_t n)
{
    return n != 0 && (n & (n - 1)) == 0;
}

/* 64 for zero. For a power of two, its logarithm. */
static inline unsigned tuff_trailing_zeros(uint64_t n)
{
    return n ? (unsigned)__builtin_ctzll(n) : 64;
}

/* The low `width` bits of `bits`, for a width of 1 to 64. */
static inline uint64_t tuff_truncate(uint64_t bits, unsigned width)
{
    return bits & (UINT64_MAX >> (64 - width));
}

/* The low `width` bits of `bits` as a signed number. */
static inline int64_t tuff_sign_extend(uint64_t bits, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)((tuff_truncate(bits, width) ^ sign) - sign);
}

#endif
