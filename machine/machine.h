/* The machine runs code (code.h): host code everywhere, and kernels too in the interpreter.
 *
 * All of it runs under a guard on its heap, and a fault jumps there. */
#ifndef TUFF_MACHINE_MACHINE_H
#define TUFF_MACHINE_MACHINE_H

#include "machine/code.h"

#include <string.h>

typedef struct tuff_machine tuff_machine;
typedef struct tuff_allocation tuff_allocation;
typedef struct tuff_simulation tuff_simulation;

typedef struct tuff_datum {
    uint64_t *bits;
    const tuff_type *type;
} tuff_datum;

/* Where an op is running, which most functions need for their faults. */
typedef struct tuff_here {
    tuff_thread *thread;
    const tuff_site *site;
} tuff_here;

typedef enum tuff_access_kind {
    TUFF_TO_READ,
    TUFF_TO_WRITE,
    TUFF_TO_UPDATE_ATOMICALLY
} tuff_access_kind;

/* How the interpreter watches a kernel's thread. All but the first may be NULL. */
typedef struct tuff_thread_observer {
    const char *(*show_thread)(const tuff_thread *t);
    void (*explain_fault)(const tuff_thread *t);
    /* Before the access. `stored` is what a plain write is about to store, if that is known. */
    void (*check_access)(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                         tuff_access_kind how, const unsigned char *stored);
} tuff_thread_observer;

/* The host's one thread, or an invocation of a kernel. */
struct tuff_thread {
    tuff_machine *machine;
    uint64_t *registers;
    uint32_t next;            /* instruction */
    tuff_allocation *allocas; /* the latest first */
    uint32_t alloca_count;
    const tuff_thread_observer *observer; /* NULL on the host */

    /* The rest is the interpreter's. */
    tuff_simulation *launch;  /* NULL on the host */
    uint32_t number;          /* in its workgroup, x fastest */
    const tuff_site *waiting; /* NULL while it can run, and once it has finished */
    bool is_finished;
    tuff_allocation *privates; /* its attributions and private globals */
};

/* What the machine leaves to whoever keeps copies of its allocations on a device. */
typedef struct tuff_device_calls {
    /* Makes those bytes current on the host, and perhaps opens a window (memory.h) around them. */
    void (*reach)(tuff_here here, tuff_allocation *allocation, tuff_extent extent, bool to_write);
    /* These two return false to leave the work to the host. The memrefs are not empty. */
    bool (*copy)(tuff_here here, tuff_datum to, tuff_datum from);
    bool (*fill)(tuff_here here, tuff_datum to, const unsigned char *element);
    void (*release)(tuff_machine *machine, tuff_allocation *allocation); /* cannot fail */
} tuff_device_calls;

/* The world outside. All but `report` run under the guard, and fail as actions do. */
typedef struct tuff_machine_host {
    void *user;
    void (*report)(void *user, const tuff_diagnostic *diagnostic);
    void (*write)(void *user, const tuff_site *site, const char *text, size_t size);
    const tuff_device_calls *device;    /* NULL if there is none */
    bool (*is_interrupted)(void *user); /* may be NULL */
} tuff_machine_host;

typedef TUFF_LIST(tuff_allocation *) tuff_allocation_list;

struct tuff_machine {
    const tuff_code *code;
    tuff_machine_host host;
    tuff_arena arena, scratch;

    tuff_thread host_thread;
    uint64_t *stack; /* the frames of the host's calls */
    size_t stack_capacity;
    uint32_t call_depth;
    uint64_t run_count;
    int32_t steps_to_poll;
    struct tuff_checker *checker; /* these two are the interpreter's */
    struct tuff_tensor_heap *tensors;

    tuff_allocation_list allocations; /* by the low half of a handle */
    tuff_allocation *newest_on_heap;  /* of those that are alive and have no other owner */
    tuff_allocation *oldest_freed, *newest_freed;
    uint32_t freed_count;
    tuff_allocation **globals; /* by number; NULL until first used */
};

/* machine.c */

/* Allocates nothing. The machine must not move. */
void tuff_machine_init(tuff_machine *machine, const tuff_code *code, tuff_arena_heap *heap,
                       const tuff_machine_host *host);
void tuff_machine_release(tuff_machine *machine);

/* A run is these steps. Between the first two, fill the inputs of the site that the first gives;
 * after them, read its outputs. The third follows a fault too, and frees what the run left behind.
 */
tuff_here tuff_machine_begin(tuff_machine *machine, const tuff_entry_point *entry);
void tuff_machine_run(tuff_machine *machine);
void tuff_machine_end(tuff_machine *machine);

/* faults.c */

/* Reports at the site, which may be NULL, and goes on. An error names a kernel's thread. */
void tuff_diagnose(const tuff_thread *t, const tuff_site *site, tuff_severity severity,
                   const char *format, ...) TUFF_PRINTF(4);
_Noreturn void tuff_halt(const tuff_thread *t, tuff_status status);

/* Both report an error and halt. The first is for a fault of the program's own. */
_Noreturn void tuff_fault(const tuff_thread *t, const tuff_site *site, const char *format, ...)
    TUFF_PRINTF(3);
_Noreturn void tuff_fail(tuff_here here, tuff_status status, const char *format, ...)
    TUFF_PRINTF(3);

/* Halts with TUFF_UNSUPPORTED and "'name' op " before the reason. */
_Noreturn void tuff_refuse_op(tuff_here here, const char *reason);

/* execute.c */

/* Makes the host's stack hold that many registers, which may move it. */
void tuff_reserve_stack(tuff_thread *t, const tuff_site *site, size_t registers);
/* Starts a frame in tuff_frame_extent registers, and returns its register 0. */
uint64_t *tuff_open_frame(const tuff_routine *routine, uint64_t *memory);

/* Runs the thread until it must wait at the site that this returns, or stops. */
const tuff_site *tuff_resume(tuff_thread *t);

/* Starts a new count of steps, and halts if the host says that the run is interrupted. */
void tuff_poll(tuff_thread *t);

/* Whatever repeats counts its steps, each about a round of a short loop. */
static inline void tuff_count_steps(tuff_thread *t, int32_t steps)
{
    if ((t->machine->steps_to_poll -= steps) < 0)
        tuff_poll(t);
}

/* Runs the site's action, and frees its temporaries. */
void tuff_perform(tuff_thread *t, const tuff_site *site);

/* strips.c: runs some of the iterations of a loop that is about to start, and that has a plan. */
void tuff_run_strips(tuff_thread *t, const tuff_site *loop);

/* Actions that translation gives to sites of its own making, or that several ops share. */

void tuff_act_lanewise(tuff_thread *t, const tuff_site *site);
void tuff_act_concatenate(tuff_thread *t, const tuff_site *site);
void tuff_act_bitcast(tuff_thread *t, const tuff_site *site);
void tuff_act_refuse_step(tuff_thread *t, const tuff_site *site);
void tuff_act_get_global(tuff_thread *t, const tuff_site *site);
void tuff_act_alloca(tuff_thread *t, const tuff_site *site);
/* Output 0 is a register that keeps the height of the stack of allocas. */
void tuff_act_open_scope(tuff_thread *t, const tuff_site *site);
void tuff_act_close_scope(tuff_thread *t, const tuff_site *site);
/* The two halves of a memref.generic_atomic_rmw. The second stores output 0. */
void tuff_act_begin_atomic(tuff_thread *t, const tuff_site *site);
void tuff_act_end_atomic(tuff_thread *t, const tuff_site *site);

/* As a memref.dealloc of that input. */
void tuff_free_input(tuff_thread *t, const tuff_site *site, uint32_t input);

/* Faults if the result is undefined. */
void tuff_evaluate(const tuff_thread *t, const tuff_site *site, tuff_eval_fn *eval,
                   const tuff_lane *lane, const uint64_t *in, uint64_t *out);

/* Memory that lasts until the action returns. */
static inline tuff_arena *tuff_temporaries(const tuff_thread *t)
{
    return &t->machine->scratch;
}

/* As MLIR spells it. */
static inline const char *tuff_type_text(const tuff_thread *t, const tuff_type *type)
{
    return tuff_facts_of(t->machine->code, type)->text;
}

static inline tuff_datum tuff_input_at(const tuff_thread *t, const tuff_site *site, uint32_t i)
{
    return (tuff_datum){t->registers + site->inputs[i].first, site->inputs[i].type};
}

static inline tuff_datum tuff_output_at(const tuff_thread *t, const tuff_site *site, uint32_t i)
{
    return (tuff_datum){t->registers + site->outputs[i].first, site->outputs[i].type};
}

/* Sets all of a value. */
static inline void tuff_copy_registers(tuff_datum to, const uint64_t *from)
{
    memmove(to.bits, from, tuff_register_count(to.type) * sizeof *from);
}

static inline unsigned tuff_lane_bits(const tuff_type *type)
{
    return tuff_lane_type(type)->width;
}

/* An integer or index operand, sign-extended. */
static inline int64_t tuff_int_input(const tuff_thread *t, const tuff_site *site, uint32_t i)
{
    tuff_datum input = tuff_input_at(t, site, i);
    return tuff_sign_extend(*input.bits, tuff_lane_bits(input.type));
}

static inline void tuff_set_int_output(const tuff_thread *t, const tuff_site *site, uint32_t i,
                                       int64_t value)
{
    tuff_datum output = tuff_output_at(t, site, i);
    *output.bits = tuff_truncate((uint64_t)value, tuff_lane_bits(output.type));
}

#endif
