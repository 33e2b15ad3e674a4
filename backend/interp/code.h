/* The register form that functions are translated to, and the actions behind its sites.
 *
 * A frame has its values from register 0 up. Below 0 lie the way back to its caller, and then its
 * constants. Registers are never shared, so a value that equals another can simply take its place.
 * A kernel has all its calls inlined: an invocation is one frame and one instruction number. */
#ifndef TUFF_BACKEND_INTERP_CODE_H
#define TUFF_BACKEND_INTERP_CODE_H

#include "backend/interp/machine.h"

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
    TUFF_DO_MEET, /* waits at the site */
    TUFF_DO_STOP,
    TUFF_DO_EVAL, /* result = op(a, b, c), through the row's `eval`; the rest have that inline */
#define TUFF_INLINE(opcode, format, eval) TUFF_DO_##opcode##_##format,
#include "backend/interp/inline.def"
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
static inline tuff_lane tuff_lane_for(const tuff_instruction *instruction, uint8_t format)
{
    uint8_t bits = format == TUFF_I32 || format == TUFF_F32 ? 32 : 64;
    return format == TUFF_ON_ANY ? instruction->lane
                                 : (tuff_lane){format, format, bits, bits, format, bits};
}

enum { TUFF_RETURN_ADDRESS = -1, TUFF_CALLER_DISTANCE = -2, TUFF_FRAME_HEADER = 2 };

/* A function or a kernel. Its parameters are its first registers. */
typedef struct tuff_routine {
    const tuff_op *function;
    uint32_t number; /* from 1: the value of a func.constant */
    bool is_kernel;
    const tuff_target *target; /* of a kernel */
    unsigned index_bits;       /* likewise */
    uint32_t entry;
    uint32_t parameter_size, frame_size, constant_size;
    const uint64_t *constants;
    bool has_meetings;
} tuff_routine;

/* What an op does, for those that have neither an `eval` nor control flow. With no action, the op
 * has no effect that a program could observe. */
typedef struct tuff_behaviour {
    tuff_opcode code;
    tuff_action *act;
    tuff_meeting meeting;
} tuff_behaviour;

/* Each ends with a row of zeros. */
extern const tuff_behaviour tuff_value_behaviours[], tuff_memref_behaviours[],
    tuff_view_behaviours[], tuff_print_behaviours[], tuff_launch_behaviours[],
    tuff_collective_behaviours[], tuff_matrix_behaviours[], tuff_image_behaviours[],
    tuff_pointer_behaviours[];

typedef struct tuff_program {
    TUFF_LIST(tuff_instruction) code;
    TUFF_LIST(const tuff_site *) site_of; /* by instruction; NULL where it has none */
    TUFF_LIST(const tuff_site *) sites;
    TUFF_LIST(int32_t) index_registers;
    TUFF_LIST(tuff_routine *) routines;
    tuff_map routine_of; /* a function to its routine */
    const tuff_behaviour *behaviours[TUFF_OPCODE_COUNT];
    uint32_t inlined_ops; /* in host code */
    bool stores_memrefs;  /* so an alloca may outlive the iteration that made it */
} tuff_program;

/* The detail of a gpu.all_reduce with a region: code that ends in TUFF_DO_STOP. */
typedef struct tuff_combiner_code {
    uint32_t entry;
    int32_t operands; /* the first, which the result replaces, and then the second */
} tuff_combiner_code;

/* Makes machine->program, and fills in `start` as a routine that calls `function` and stops.
 * Returns the site of that call. */
const tuff_site *tuff_translate(tuff_machine *machine, const tuff_op *function,
                                tuff_routine *start);

static inline size_t tuff_frame_extent(const tuff_routine *routine)
{
    return (size_t)routine->constant_size + TUFF_FRAME_HEADER + routine->frame_size;
}

/* Starts a frame in tuff_frame_extent registers, and returns its register 0. */
uint64_t *tuff_open_frame(const tuff_routine *routine, uint64_t *memory);

/* Runs the thread until it meets others at the site that this returns, or stops. */
const tuff_site *tuff_resume(tuff_thread *t);

/* Runs the site's action, and frees its temporaries. */
void tuff_perform(tuff_thread *t, const tuff_site *site);

/* Runs some of the iterations of a loop that is about to start, whose site's detail is a plan. */
void tuff_run_strips(tuff_thread *t, const tuff_site *loop);

/* Makes the host's stack hold that many registers, which may move it. */
void tuff_reserve_stack(tuff_thread *t, const tuff_site *site, size_t registers);

/* Actions that translation gives to sites of its own making, or that several ops share. */

void tuff_act_lanewise(tuff_thread *t, const tuff_site *site);
void tuff_act_concatenate(tuff_thread *t, const tuff_site *site);
void tuff_act_bitcast(tuff_thread *t, const tuff_site *site);
void tuff_act_refuse_step(tuff_thread *t, const tuff_site *site);
/* Output 0 is a register that keeps the height of the stack of allocas. */
void tuff_act_open_scope(tuff_thread *t, const tuff_site *site);
void tuff_act_close_scope(tuff_thread *t, const tuff_site *site);
/* The two halves of a memref.generic_atomic_rmw. The second stores output 0. */
void tuff_act_begin_atomic(tuff_thread *t, const tuff_site *site);
void tuff_act_end_atomic(tuff_thread *t, const tuff_site *site);
/* Output 0 is a kernel's attribution, and the detail is its value. */
void tuff_act_workgroup_attribution(tuff_thread *t, const tuff_site *site);
void tuff_act_private_attribution(tuff_thread *t, const tuff_site *site);

/* The arith or math op that computes what a spirv op does, wherever that is defined; for an
 * atomic, the op that it combines with. TUFF_FOREIGN if there is none. */
tuff_opcode tuff_equivalent_of(tuff_opcode spirv);

/* One lane of an arith op, with one or two operands of type `from`. It faults at `site`. */
uint64_t tuff_evaluate_lane(const tuff_thread *t, const tuff_site *site, tuff_opcode code,
                            const tuff_type *from, const tuff_type *to, uint64_t x, uint64_t y);

#endif
