/* The executable form of host code: instructions over 64-bit registers, and the tables that they
 * refer to. The compiler writes it, a program's file stores it, and the machine runs it.
 *
 * The common ops have an instruction of their own. Every other op is a site, which names its
 * registers and the action that carries it out.
 *
 * A frame has its values from register 0 up. Below 0 lie the way back to its caller, and then its
 * constants. Registers are never shared, so a value that equals another can simply take its place.
 */
#ifndef TUFF_MACHINE_CODE_H
#define TUFF_MACHINE_CODE_H

#include "support/containers.h"
#include "support/evaluate.h"
#include "support/types.h"

typedef struct tuff_thread tuff_thread;
typedef struct tuff_site tuff_site;

/* Files store the numbers up to TUFF_DO_EVAL. */
typedef enum tuff_operation {
    TUFF_DO_MOVE,          /* result = a */
    TUFF_DO_MOVE_RUN,      /* b registers */
    TUFF_DO_JUMP,          /* to instruction c, as all that follow */
    TUFF_DO_JUMP_UNLESS,   /* a */
    TUFF_DO_JUMP_IF_EQUAL, /* a == b */
    TUFF_DO_ENTER_LOOP,    /* jumps unless counter `result` is below bound a; b is the step */
    TUFF_DO_REPEAT_LOOP,   /* steps, and jumps if it still is */
    TUFF_DO_CALL,          /* the function in b, with arguments from a; c is the frame's size */
    TUFF_DO_RETURN,        /* b registers from a */
    TUFF_DO_LOAD_8,        /* result = a[...]: b indices, whose registers are listed from c */
    TUFF_DO_LOAD_16,
    TUFF_DO_LOAD_32,
    TUFF_DO_LOAD_64,
    TUFF_DO_STORE_8, /* a[...] = result */
    TUFF_DO_STORE_16,
    TUFF_DO_STORE_32,
    TUFF_DO_STORE_64,
    TUFF_DO_ACT,  /* the site's action */
    TUFF_DO_SYNC, /* waits at the site */
    TUFF_DO_STOP,
    TUFF_DO_EVAL, /* result = op(a, b, c), through the site's `eval`; the rest have that inline */
#define TUFF_INLINE(eval, format) TUFF_DO_##eval##_##format,
#include "machine/inline.def"
#undef TUFF_INLINE
} tuff_operation;

enum {
    TUFF_ON_I32 = TUFF_I32,
    TUFF_ON_I64 = TUFF_I64,
    TUFF_ON_F32 = TUFF_F32,
    TUFF_ON_F64 = TUFF_F64,
    TUFF_ON_ANY = TUFF_SCALAR_COUNT,
};

/* Whenever an instruction meets anything unusual, it leaves the op to its site's action. */
typedef struct tuff_instruction {
    uint8_t operation;
    tuff_lane lane; /* of a loop: operand_bits, and in `mode` whether it is unsigned */
    int32_t result, a, b, c;
} tuff_instruction;

/* A constant if the format is one, so that an inline evaluation shrinks to fit. */
static inline tuff_lane tuff_instruction_lane(const tuff_instruction *instruction, uint8_t format)
{
    uint8_t bits = format == TUFF_I32 || format == TUFF_F32 ? 32 : 64;
    return format == TUFF_ON_ANY ? instruction->lane
                                 : (tuff_lane){format, format, bits, bits, format, bits};
}

/* A value is a run of registers. A scalar takes one and is zero-extended, a vector or a matrix
 * takes one a lane, and a memref is a tuff_descriptor. */
typedef struct tuff_registers {
    int32_t first;
    const tuff_type *type;
} tuff_registers;

typedef struct tuff_position {
    const char *file; /* NULL if it is not known */
    uint32_t line, column;
} tuff_position;

typedef void tuff_action(tuff_thread *t, const tuff_site *site);

/* Who must be at an op before its action runs, once for all of them. */
typedef enum tuff_sync_point {
    TUFF_ALONE,
    TUFF_WITH_SUBGROUP,
    TUFF_WITH_WORKGROUP
} tuff_sync_point;

struct tuff_site {
    const char *name;               /* of its op */
    tuff_position position, origin; /* in the MLIR, and by its loc(...) if it has both */
    tuff_action *act;
    uint32_t number; /* among the code's sites */
    uint32_t input_count, output_count;
    tuff_registers *inputs, *outputs; /* the op's operands and results */
    tuff_eval_fn *eval;               /* if the op computes lane by lane */
    tuff_lane lane;

    /* What the action needs of the op's attributes. */
    const char *text;
    const int64_t *ints;
    uint32_t int_count;
    uint32_t option; /* flags, or a number in one of the code's tables */

    /* A file holds none of these. */
    const void *detail;
    const struct tuff_op *op;
    tuff_sync_point sync_point;
};

enum { TUFF_RETURN_ADDRESS = -1, TUFF_CALLER_DISTANCE = -2, TUFF_FRAME_HEADER = 2 };

/* A function, or a kernel in the interpreter. Its parameters are its first registers. */
typedef struct tuff_routine {
    const char *name;
    uint32_t number; /* from 1: the value of a func.constant */
    uint32_t entry;
    uint32_t parameter_size, frame_size, constant_size;
    const uint64_t *constants;

    /* A file holds none of these. */
    const struct tuff_op *function;
    bool is_kernel, has_sync_points;
    const tuff_target *target; /* of a kernel */
} tuff_routine;

/* A function that can be called from outside. */
typedef struct tuff_entry_point {
    tuff_routine start;    /* calls the function, and stops */
    const tuff_site *call; /* with the arguments and results, in the frame of `start` */
    bool is_initializer;
} tuff_entry_point;

/* What an argument or a result was in the source. The call has these bits in its `ints`. */
enum {
    TUFF_WAS_COMPLEX = 1, /* and is now pairs of f32 or f64 */
    TUFF_WAS_TENSOR = 2   /* among arguments that were memrefs */
};

/* `i` counts the arguments, and then the results. */
static inline bool tuff_was(const tuff_entry_point *entry, uint32_t i, unsigned what)
{
    return i < entry->call->int_count && (entry->call->ints[i] & what);
}

static inline bool tuff_is_complex_value(const tuff_entry_point *entry, uint32_t i)
{
    return tuff_was(entry, i, TUFF_WAS_COMPLEX);
}

typedef struct tuff_global {
    const char *name;
    uint32_t number;
    const tuff_type *type;
    const tuff_type *declared; /* of an extern one that is held as another type; or NULL */
    const tuff_site *site;     /* its definition */
    bool is_constant;
    bool is_extern;         /* its contents are still to come from the weights */
    uint32_t last_use;      /* if only initializers name it: the last one's number, plus 1 */
    const void *contents;   /* NULL: zeros */
    uint64_t contents_size; /* they repeat if they are shorter than the global */
} tuff_global;

typedef struct tuff_kernel_code {
    const void *spirv;
    uint64_t size;
    const char *entry; /* NULL if the module has only one */
} tuff_kernel_code;

/* What it takes the compiler to tell of a type. */
typedef struct tuff_type_facts {
    const char *text;
    enum { TUFF_NO_LAYOUT, TUFF_STRIDED_LAYOUT, TUFF_LINEAR_MAP, TUFF_OTHER_MAP } layout;
    int64_t offset, strides[TUFF_MAX_RANK]; /* of the second and third */
} tuff_type_facts;

enum { TUFF_GRID_INPUTS = 3 }; /* of a launch's site, before the kernel's arguments */

typedef TUFF_LIST(tuff_site *) tuff_site_list;

typedef struct tuff_code {
    TUFF_LIST(tuff_instruction) instructions;
    tuff_site_list site_of; /* by instruction; NULL where it has none */
    tuff_site_list sites;
    TUFF_LIST(int32_t) index_registers;
    TUFF_LIST(tuff_routine *) routines;
    TUFF_LIST(tuff_entry_point *) entry_points; /* the initializers are last, in reverse */
    TUFF_LIST(tuff_global *) globals;
    TUFF_LIST(tuff_kernel_code) kernels;
    tuff_map facts;      /* by type */
    bool stores_memrefs; /* so memory may be reached in ways that no register shows */

    /* Sites that whoever runs the code must give an action. The option of a call is the number of
     * its function's site, whose text is the name. That of a launch is its kernel's number, and its
     * text is a label or NULL. */
    tuff_site_list calls, launches;

    struct tuff_interpreter *interpreter; /* NULL unless some actions need the IR */
} tuff_code;

static inline size_t tuff_frame_extent(const tuff_routine *routine)
{
    return (size_t)routine->constant_size + TUFF_FRAME_HEADER + routine->frame_size;
}

/* Bytes of an allocation, from `begin` up to `end`. */
typedef struct tuff_extent {
    uint64_t begin, end;
} tuff_extent;

/* A memref in registers, ranked or not. Element (i, j) lies `offset + i * stride + j * stride`
 * elements after the base, which is `base` bytes into the allocation. */
typedef struct tuff_descriptor {
    uint64_t handle; /* 0 in a memref that was never set */
    uint64_t base;
    int64_t offset, rank;
    struct tuff_axis {
        int64_t size, stride;
    } axes[];
} tuff_descriptor;

static inline uint32_t tuff_descriptor_size(int64_t rank)
{
    return (uint32_t)((sizeof(tuff_descriptor) + (size_t)rank * sizeof(struct tuff_axis)) /
                      sizeof(uint64_t));
}

/* A !spirv.ptr in registers. */
typedef struct tuff_pointer {
    uint64_t handle;
    tuff_extent bytes; /* from its target to the end of the memory that holds it */
    /* The target's type with its offsets and strides, which the interpreter fills in for a block.
     * It is 0 where the target lies in memory as it would in registers. */
    uint64_t layout;
} tuff_pointer;

/* code.c */

/* The registers that a value takes; 0 for a type that the machine cannot hold. */
uint32_t tuff_register_count(const tuff_type *type);

/* What an element of a memref takes in memory. */
uint64_t tuff_element_bytes(const tuff_type *element);
/* An image, a sampler, both together, or an array of one of those. */
bool tuff_is_image_or_sampler(const tuff_type *type);

/* Whether its values are descriptors. Only the interpreter has tensors. */
static inline bool tuff_has_descriptor(const tuff_type *type)
{
    return tuff_is_memref(type) || type->kind == TUFF_TYPE_TENSOR ||
           type->kind == TUFF_TYPE_UNRANKED_TENSOR;
}

/* What messages call such a value. */
static inline const char *tuff_noun_for(const tuff_type *type)
{
    return tuff_is_memref(type) ? "memref" : "tensor";
}

const tuff_type_facts *tuff_facts_of(const tuff_code *code, const tuff_type *type);

/* strips.c: a plan for the loop that starts at that instruction; NULL if it is not simple enough.
 * The option of a loop's site is the number of registers that it carries after its counter. */
const void *tuff_plan_strips(tuff_arena *arena, const tuff_code *code, uint32_t start);

/* An action that needs no IR, under the name that files know it by: that of an op that it carries
 * out, or one of its own. With no action, the op has no effect that a program could observe. */
typedef struct tuff_named_action {
    const char *name;
    tuff_action *act;
} tuff_named_action;

/* Each ends with a row of zeros. */
extern const tuff_named_action tuff_value_actions[], tuff_memref_actions[], tuff_view_actions[],
    tuff_print_actions[];

/* link.c */

/* Chooses the quickest form of each instruction and loop, once all are there. */
void tuff_finish_code(tuff_arena *arena, tuff_code *code);
/* The first row with that name or, if that is NULL, with that action. NULL if there is none. */
const tuff_named_action *tuff_find_action(const char *name, tuff_action *act);

#endif
