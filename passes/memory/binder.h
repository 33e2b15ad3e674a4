/* What the files of --assign-bindings share. */
#ifndef TUFF_PASSES_MEMORY_BINDER_H
#define TUFF_PASSES_MEMORY_BINDER_H

#include "ir/dialect/gpu.h"
#include "ir/dialect/spirv.h"
#include "passes/analysis/ranges.h"
#include "passes/launch/variant.h"
#include "passes/pass.h"

enum { TUFF_WORD_BYTES = 4 };

/* A SPIR-V variable whose array holds items of one type: a scalar, or a vector of 2 or 4 cells. */
typedef struct tuff_backing {
    const tuff_type *item;
    tuff_op *global;     /* NULL for a variable of the function */
    tuff_value *pointer; /* to all of it */
} tuff_backing;

/* From one time to another, which count from 1; zeros for never. See ordering.c. */
typedef struct tuff_period {
    uint32_t first, last;
} tuff_period;

typedef struct tuff_timed_barrier {
    tuff_op *op;
    tuff_op *loop; /* around it, at the top level of the kernel; or NULL */
    uint32_t time;
    uint32_t order, order_after_loop; /* SpvMemorySemanticsMasks */
} tuff_timed_barrier;

/* An argument, an attribution, an allocation, a global or dynamic shared memory. */
typedef struct tuff_kernel_memory {
    tuff_value *root;
    SpvStorageClass storage_class;
    uint32_t argument;        /* its number, or TUFF_ABSENT */
    tuff_parameter parameter; /* of an argument */
    bool has_loads, has_stores;
    uint32_t atomics; /* the ops */
    tuff_period accessed, written;
    bool may_overlap; /* with another argument, and one of them is written */
    bool is_coherent; /* threads may pass data to each other through it */

    /* A buffer has one for each type of item that suits an access. Other memory has only one. */
    TUFF_LIST(tuff_backing) storages;

    /* In bytes: the alignment that would serve its widest access, and what the fast variant
     * assumes. */
    uint32_t wanted, assumed;
    tuff_op *constant;    /* an argument's spirv.SpecConstant, or NULL */
    tuff_value *distance; /* from the bound address to a buffer's base, in bytes */
    tuff_value *address;  /* the bound one, if it has no descriptor; NULL until it is needed */

    /* What its accesses ask of the one storage, if it is not a buffer. */
    const tuff_type *lane;
    bool is_mixed, needs_integers;
    uint32_t widest_access, largest_item;
} tuff_kernel_memory;

typedef struct tuff_memory_access {
    tuff_op *op;
    tuff_kernel_memory *memory;
    tuff_op *buffer;          /* the memref.load that picks from an array of buffers, or NULL */
    const tuff_type *element; /* that its index counts */
    const tuff_type *type;    /* of what it loads or stores */
    tuff_op *view;            /* the memref.view that it goes through, or NULL */
} tuff_memory_access;

typedef struct tuff_binder {
    tuff_builder *b;
    tuff_op *kernel;
    tuff_value *first_member; /* the index of member 0 */
    tuff_op *prologue_end;

    tuff_kernel_memory *arguments;
    uint32_t argument_count;
    TUFF_LIST(tuff_kernel_memory *) locals; /* all other memory */
    tuff_map memories;                      /* by root */
    TUFF_LIST(tuff_memory_access) accesses;
    tuff_op_list grid_ids, messages, queries;
    uint64_t workgroup_bytes; /* in the spirv.GlobalVariables that the kernel came with */
    tuff_map sizes;           /* of their types; it also marks those that are counted */
    TUFF_LIST(tuff_timed_barrier) barriers;
    /* Of its atomics on shared memory, those whose result it uses, and those on buffers. */
    tuff_period releases, acquires, buffer_atomics;
    uint32_t atomic_order; /* the memory that they order, as a SpvMemorySemanticsMask */
    bool has_matrices;
    bool stores_last; /* no load from a buffer can come after a store to one */

    bool has_wide_indices; /* of which it holds only the low word */
    tuff_ranges proved, assumed, likely;
    tuff_value *is_aligned; /* whether the assumed alignments hold; NULL until it is needed */

    uint32_t constant_words, constants_binding, messages_binding;
    int64_t grid_words[2 * TUFF_AXIS_COUNT];
    bool indexes_constants; /* at places that vary, which push constants do not allow */
    tuff_value *constants;  /* a pointer to their block */
    tuff_map buffer_shifts;
} tuff_binder;

/* The largest power of two, up to TUFF_WIDE_BYTES, that divides `bytes`. */
static inline uint32_t tuff_alignment_of(uint64_t bytes)
{
    uint32_t bounded = (uint32_t)bytes | TUFF_WIDE_BYTES;
    return bounded & -bounded;
}

static inline uint32_t tuff_bytes_of(const tuff_type *type)
{
    return (uint32_t)tuff_storage_bytes(type);
}

/* Whether an index may come into the kernel's arithmetic with more than 32 bits. */
static inline bool tuff_may_be_wide(const tuff_value *value)
{
    int64_t number;
    const tuff_op *op = value->op;
    if (value->type->kind != TUFF_TYPE_INDEX || !op)
        return false;
    if (tuff_constant_int(value, &number))
        return number < INT32_MIN || number > INT32_MAX;
    return tuff_is(op, TUFF_READS) || op->code == TUFF_VECTOR_TO_ELEMENTS ||
           (op->operand_count == 1 && tuff_operand(op, 0)->type->kind == TUFF_TYPE_INTEGER &&
            tuff_operand(op, 0)->type->width == 64);
}

static inline bool tuff_is_atomic(const tuff_op *op)
{
    return tuff_is(op, TUFF_READS) && tuff_is(op, TUFF_WRITES);
}

/* assign_bindings.c */

/* Values that every access may use are built at the kernel's entry, between these two calls. */
tuff_cursor tuff_prologue_begin(tuff_binder *binder);
void tuff_prologue_end(tuff_binder *binder, tuff_cursor resume);
/* For a symbol, such as arg0_distance. */
const char *tuff_argument_stem(tuff_builder *b, uint32_t argument, const char *suffix);
/* The memory that a memref is, or is a view or an element of. */
tuff_kernel_memory *tuff_kernel_memory_of(const tuff_binder *binder, tuff_value *memref);

static inline bool tuff_is_buffer(const tuff_kernel_memory *memory)
{
    return memory->argument != TUFF_ABSENT;
}

/* Of a memref argument, or of each buffer if it is an array of them. */
static inline const tuff_type *tuff_buffer_type(const tuff_kernel_memory *memory)
{
    return memory->parameter.array_size ? memory->root->type->element : memory->root->type;
}

/* Whether other threads can reach it. */
static inline bool tuff_is_shared(const tuff_kernel_memory *memory)
{
    return tuff_is_buffer(memory) || memory->storage_class == SpvStorageClassWorkgroup;
}

static inline bool tuff_is_written(const tuff_kernel_memory *memory)
{
    return memory->has_stores || memory->atomics != 0;
}

static inline bool tuff_is_used(const tuff_kernel_memory *memory)
{
    return memory->has_loads || tuff_is_written(memory);
}

/* resources.c: bindings, decorations and limits. */

void tuff_plan_resources(tuff_binder *binder);
/* Whether drivers may take it that no store of the kernel's changes what it loads from there. */
bool tuff_is_non_writable(const tuff_binder *binder, const tuff_kernel_memory *memory);
/* Once every access has its storage. */
void tuff_finish_resources(tuff_binder *binder);
/* A pointer to a block of one array in set 0, or among the push constants if `binding` is absent.
 */
tuff_value *tuff_add_word_block(tuff_binder *binder, const char *name, uint32_t binding,
                                uint32_t words, const char *decoration);
/* Adds a storage to the argument, at its binding. */
tuff_backing *tuff_declare_argument(tuff_binder *binder, tuff_kernel_memory *memory,
                                    const tuff_type *pointer);

/* ordering.c: what barriers and atomics order. */

void tuff_add_usage(tuff_kernel_memory *whole, const tuff_kernel_memory *part);
void tuff_note_usage(tuff_binder *binder, tuff_kernel_memory *memory, const tuff_op *op,
                     bool writes, tuff_period when);
/* `overlapping` is the usage of all the arguments that may overlap. */
void tuff_plan_order(tuff_binder *binder, const tuff_kernel_memory *overlapping);
void tuff_lower_barriers(tuff_binder *binder);

/* handles.c: arguments that are pointers, images or samplers. */

void tuff_survey_handle(tuff_binder *binder, tuff_kernel_memory *memory);
void tuff_bind_handle(tuff_binder *binder, tuff_kernel_memory *memory);

/* storage.c: the type that memory is kept in. */

/* The scalar that holds `lane` in that memory: its own type, an integer as wide, or else a word. */
const tuff_type *tuff_cell_for(const tuff_binder *binder, const tuff_kernel_memory *memory,
                               const tuff_type *lane);
/* Gives each memory that is not a buffer its variable. */
void tuff_declare_locals(tuff_binder *binder);
/* A buffer's storage of that item, which is made at need; any other memory's only storage. */
const tuff_backing *tuff_storage_for(tuff_binder *binder, tuff_kernel_memory *memory,
                                     const tuff_type *item);
/* The size of dynamic shared memory, as an index. */
tuff_value *tuff_dynamic_shared_bytes(tuff_binder *binder);
/* Of a SPIR-V array, or of a runtime array if `length` is 0. */
const tuff_type *tuff_array_type(tuff_context *ctx, const tuff_type *item, uint32_t length);
/* A struct of one member. */
const tuff_type *tuff_wrap_in_struct(tuff_context *ctx, const tuff_type *member);

/* constants.c: scalars, shapes and the place in the grid. */

void tuff_plan_constants(tuff_binder *binder);
/* Of an argument's specialization constant, as an index. */
tuff_value *tuff_specialized(tuff_binder *binder, const tuff_kernel_memory *memory);
/* The elements from where a buffer is bound to where its offset counts from, leaving aside its
 * distance. `load` picks one buffer of an array, or is NULL. NULL if that is always 0. */
tuff_value *tuff_buffer_shift(tuff_binder *binder, const tuff_kernel_memory *memory, tuff_op *load);
/* Gives an argument two words for its address, in place of its descriptor. */
void tuff_pass_by_address(tuff_binder *binder, tuff_kernel_memory *memory);
tuff_value *tuff_device_address(tuff_binder *binder, tuff_kernel_memory *memory);
void tuff_lower_constants(tuff_binder *binder);

/* accesses.c, atomics.c, messages.c */

/* Notes what each access needs of its memory, and decides what the fast variant assumes. */
void tuff_plan_accesses(tuff_binder *binder);
void tuff_lower_access(tuff_binder *binder, const tuff_memory_access *access);
bool tuff_has_float_atomic(const tuff_binder *binder, const tuff_memory_access *access);
void tuff_lower_atomic(tuff_binder *binder, const tuff_memory_access *access);
void tuff_lower_messages(tuff_binder *binder);

/* matrices.c */

/* What the address of each of its rows or columns is a multiple of. */
uint32_t tuff_matrix_alignment(const tuff_memory_access *access);
void tuff_plan_matrix_access(const tuff_memory_access *access);
void tuff_lower_matrix_access(tuff_binder *binder, const tuff_memory_access *access);
/* Once all are lowered. */
tuff_rewrite_fn tuff_drop_matrix_cast;

#endif
