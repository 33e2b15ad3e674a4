/* Which memory an op reaches, and which memrefs may overlap. */
#ifndef TUFF_PASSES_ANALYSIS_ALIAS_H
#define TUFF_PASSES_ANALYSIS_ALIAS_H

#include "ir/builder.h"

/* On a host op, a promise about the memrefs that are its results and its regions' arguments: each
 * is like a new allocation, in that its base is aligned and it overlaps no other memory in use,
 * unless both are only read. */
#define TUFF_DISTINCT_BUFFERS_ATTR "tuff.distinct"

typedef enum tuff_allocation_kind {
    TUFF_ALLOCATION_UNKNOWN,   /* it may overlap anything */
    TUFF_ALLOCATION_PARAMETER, /* it may overlap only other such parameters of its kernel */
    TUFF_ALLOCATION_DISTINCT,  /* it overlaps nothing else that is known */
    TUFF_ALLOCATION_PRIVATE    /* the same, and no other thread can reach it */
} tuff_allocation_kind;

typedef struct tuff_allocation_site {
    tuff_allocation_kind kind;
    const void *identity; /* equal for views of the same memory */
    tuff_value *root;     /* that the memref is a view of */
} tuff_allocation_site;

/* For a memref or a pointer. */
tuff_allocation_site tuff_allocation_site_of(tuff_value *memory);

bool tuff_is_promised_distinct(const tuff_value *memref);
/* What names the memory behind a host's value: its allocation, its global, or a memref that is
 * promised to be distinct. NULL if that is unknown. */
const void *tuff_memory_behind(tuff_value *value);

/* Whether an op, leaving aside the ops in its regions, may touch any memory at all, or let the
 * writes of other threads show: a call, a barrier or an atomic op. */
bool tuff_is_fence(const tuff_op *op);

static inline bool tuff_is_memory(const tuff_value *value)
{
    return tuff_is_memref(value->type) || value->type->kind == TUFF_TYPE_SPIRV_POINTER;
}

/* A memref.load or store, or a vector.load or store. */
typedef struct tuff_access {
    tuff_op *op;
    tuff_value *memref;
    tuff_value *value; /* that it loads or stores */
    tuff_span indices;
    bool stores;
} tuff_access;

/* False for any other op. */
bool tuff_access_of(tuff_op *op, tuff_access *access);

#endif
