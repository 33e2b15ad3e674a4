/* A kernel's signature: all that a host needs to launch it. The compiler stores it in the SPIR-V
 * module as versioned text, and the runtime reads it back. */
#ifndef TUFF_SUPPORT_SIGNATURE_H
#define TUFF_SUPPORT_SIGNATURE_H

#include "support/target.h"

/* In place of a binding, a word of the constants or a specialization id that the kernel lacks. */
#define TUFF_ABSENT UINT32_MAX

typedef enum tuff_parameter_kind {
    TUFF_PARAMETER_SCALAR, /* or a vector of them */
    TUFF_PARAMETER_MEMREF,
    TUFF_PARAMETER_STORAGE_BLOCK, /* a struct in a storage buffer */
    TUFF_PARAMETER_UNIFORM_BLOCK,
    TUFF_PARAMETER_SAMPLED_IMAGE,
    TUFF_PARAMETER_STORAGE_IMAGE,
    TUFF_PARAMETER_SAMPLER,
    TUFF_PARAMETER_COMBINED_IMAGE, /* an image with its sampler */
    TUFF_PARAMETER_WORKGROUP_SIZE, /* one axis, known only at launch: a specialization constant */
    TUFF_PARAMETER_SHARED_BYTES    /* dynamic workgroup memory: a specialization constant */
} tuff_parameter_kind;

enum { TUFF_SHIFT_MULTIPLE = 16 };

enum { TUFF_ACCESS_READ = 1, TUFF_ACCESS_WRITE = 2 };

/* Facts about an argument that the code relies on. Zero promises nothing. */
typedef struct tuff_assumptions {
    bool distinct;      /* it overlaps no other argument, unless both are only read */
    uint32_t alignment; /* in bytes, of its first element and of each stride but the last */
} tuff_assumptions;

typedef struct tuff_parameter {
    tuff_parameter_kind kind;
    tuff_scalar scalar;  /* of a scalar, a memref's element or an image's texel */
    uint32_t lanes;      /* the scalars that one element takes in memory; 1 unless it is a vector */
    uint32_t array_size; /* the descriptors of an array; 0 if it is not one */
    uint32_t set, binding;
    unsigned access; /* 0 if it is unused, and then the module may lack its variable */

    uint32_t rank;
    const int64_t *sizes, *strides; /* in elements; any may be TUFF_DYNAMIC, as may the offset */
    int64_t offset;

    /* Where its values start among the constants. A scalar takes a word a lane, zero-extended, or
     * two (low first) if it has 64 bits. A memref has one index for each of its offset, sizes and
     * strides that is dynamic, in that order. An array of memrefs repeats that for each element,
     * and always has a dynamic offset. */
    uint32_t first_word;
    /* The code may tell a dynamic offset from the base. So it gets the offset as it was given, and
     * one more index: the elements by which the launch moved the base. Except in an array, that is
     * a multiple of TUFF_SHIFT_MULTIPLE. */
    bool keeps_offset;
    bool needs_whole_buffer; /* from the base on, since the code reinterprets the memref */
    /* A memref that has no descriptor. Two words of the constants hold the bound address. */
    bool has_address;
    uint32_t address_word;

    /* The specialization constant that holds a launch-time size. For a memref it holds the bytes
     * from the bound address to the memref's base, since a device cannot bind at every address. A
     * memref that has none takes that distance into its dynamic offset, as elements. So does an
     * array of memrefs, whose constant is 1 if an offset then differs from the static one, and else
     * 0. */
    uint32_t specialization;
    uint32_t axis; /* of a workgroup size */

    uint32_t block_bytes, block_stride; /* a block's fixed part, and its trailing array's stride */
    uint32_t image_format;              /* a SpvImageFormat */
    bool has_unsigned_texels;           /* not stored: the runtime finds it in the code */

    /* The values of an index, or the sizes of a memref, for which 32-bit indices are exact. */
    bool is_limited;
    int64_t least, most;

    tuff_assumptions required; /* a launch that breaks these is refused */
    tuff_assumptions fast;     /* if these hold for all arguments, the fast variant runs */
} tuff_parameter;

/* The message buffer's size, with its first two words. A kernel that never prints gets only those.
 */
enum { TUFF_MESSAGE_WORDS = 1 << 20 };
enum { TUFF_CLAIMED_WORD, TUFF_ASSERTION_WORD, TUFF_FIRST_RECORD_WORD };

/* A gpu.printf or a cf.assert. Word 0 of the message buffer counts the words that kernels have
 * claimed after it, which may be more than it has. Word 1 is zero, or one more than the number of
 * an assertion that failed. Records start at word 2: a message's number, then its arguments, laid
 * out as scalars are among the constants. */
typedef struct tuff_message {
    bool is_assertion;
    const char *text; /* a printf format, or an assertion's message */
    const char *file; /* where an assertion stands; "" if that is unknown */
    uint32_t line, column;
    uint32_t argument_count;
    const tuff_scalar *arguments;
} tuff_message;

enum { TUFF_NOMINAL_THREADS = 256 };

typedef struct tuff_signature {
    const char *name;
    uint32_t parameter_count;
    const tuff_parameter *parameters;
    uint32_t index_bits;
    /* The most workgroups for which 32-bit indices are exact; 0 for no limit. Where a parameter
     * gives the workgroup's size, one of more than TUFF_NOMINAL_THREADS counts in proportion. */
    uint32_t grid_limit[3];

    uint32_t workgroup_size[3];             /* 0 where a parameter gives it */
    uint32_t workgroup_bytes;               /* not counting dynamic workgroup memory */
    uint32_t subgroup_size;                 /* that the code needs; 0 if it is right at any */
    uint32_t least_subgroup, most_subgroup; /* or the range that it is right in; 0 for no bound */
    bool needs_full_subgroups;

    /* What the code relies on. Its capabilities do not tell all: some features have none, and some
     * share one. Of a driver's fault, it relies on its absence. */
    bool needs[TUFF_FEATURE_COUNT];
    /* The float widths, as a sum, for which the target could not preserve infinities, NaNs and
     * signed zeros. The runtime asks that of a device that can. */
    uint32_t unpreserved_widths;

    uint32_t constant_words;
    uint32_t constants_binding; /* a storage buffer in set 0; TUFF_ABSENT for push constants */

    /* A grid past the device's limit is dispatched in pieces. These words of the constants hold a
     * piece's first workgroup and the size of the whole grid. An axis that the kernel reads
     * straight from the device cannot be split. */
    uint32_t grid_base_word[3], grid_size_word[3];
    bool can_split[3];

    uint32_t fast_specialization; /* a boolean that selects the fast variant; false by default */

    uint32_t messages_binding; /* a storage buffer in set 0 */
    uint32_t message_count;
    const tuff_message *messages;
} tuff_signature;

const char *tuff_scalar_name(tuff_scalar scalar);
unsigned tuff_scalar_bytes(tuff_scalar scalar);

/* The words that one scalar takes among the constants. */
uint32_t tuff_scalar_words(tuff_scalar scalar, uint32_t index_bits);

/* The words that a parameter takes among the constants. */
uint32_t tuff_parameter_words(const tuff_parameter *parameter, uint32_t index_bits);

/* Writes the text that goes into the module's OpSourceExtension, as snprintf does: returns its
 * full length, whatever fits. */
size_t tuff_signature_format(const tuff_signature *signature, char *text, size_t capacity);

/* Whether an OpSourceExtension's text is meant as a signature, of whatever version. */
bool tuff_signature_is_in(const char *text);

/* Reads and checks a signature. Its arrays and strings go into `storage`, which has
 * tuff_signature_storage(text) bytes and is aligned as malloc's memory is. Returns NULL, or what is
 * wrong with the text. */
size_t tuff_signature_storage(const char *text);
const char *tuff_signature_parse(tuff_signature *signature, const char *text, void *storage);

#endif
