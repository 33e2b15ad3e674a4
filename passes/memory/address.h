/* The byte address of an access, and pointers to the items and cells that hold it. */
#ifndef TUFF_PASSES_MEMORY_ADDRESS_H
#define TUFF_PASSES_MEMORY_ADDRESS_H

#include "passes/memory/binder.h"

/* A sum of terms, each a value times a power of two. It is never built in bytes if it need not be,
 * so that it cannot overflow and so that drivers see the strides. */
typedef struct tuff_address {
    tuff_binder *binder;
    const tuff_memory_access *access;
    tuff_ranges *ranges;
    uint32_t granule;    /* a power of two that divides each term */
    uint32_t alignment;  /* one that divides their sum */
    tuff_value *sums[5]; /* those that are built, by the logarithm of their unit */
} tuff_address;

/* Builds nothing. If `is_fast`, it takes the assumed alignments for granted. */
tuff_address tuff_address_of_access(tuff_binder *binder, const tuff_memory_access *access,
                                    bool is_fast);

/* The alignment that would let an access be made in the fewest pieces. */
uint32_t tuff_wanted_alignment(const tuff_memory_access *access);

/* For tuff_ranges, with the binder as their data: what is known, and what the fast variant
 * assumes, of the strides and offsets of arguments. */
uint32_t tuff_promised_zeros(const tuff_value *value, void *binder);
uint32_t tuff_assumed_zeros(const tuff_value *value, void *binder);

/* What is common, but never relied on: that every size and scalar of a launch is a round number. */
uint32_t tuff_likely_zeros(const tuff_value *value, void *binder);
/* Whether the access's index would then have that alignment. */
bool tuff_may_be_aligned(tuff_binder *binder, const tuff_memory_access *access, uint32_t bytes);
/* An i1: whether the address has it. */
tuff_value *tuff_test_alignment(tuff_address *address, uint32_t bytes);

/* To the item, or to the cell, that holds the byte `at` bytes past the address. */
tuff_value *tuff_item_pointer(tuff_address *address, const tuff_backing *storage, uint32_t at);
tuff_value *tuff_cell_pointer(tuff_address *address, const tuff_backing *storage, uint32_t at);
/* The bits below that byte in its word, as an i32. */
tuff_value *tuff_bits_below(tuff_address *address, uint32_t at);

/* Loads the access's bytes as the lanes of `type`, and stores them from lanes of its own type. */
tuff_values tuff_load_lanes(tuff_address *address, const tuff_type *type);
void tuff_store_lanes(tuff_address *address, tuff_values lanes);

#endif
