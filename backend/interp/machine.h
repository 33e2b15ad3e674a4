/* The interpreter: runs host code, and kernels for reference.
 *
 * Each function is translated to instructions over 64-bit registers (code.h). The common ops have
 * an instruction of their own. Every other op is a site, which names its registers and the action
 * that carries it out. A host's external functions are actions too.
 *
 * All of it runs inside tuff_try, and a fault jumps there. */
#ifndef TUFF_BACKEND_INTERP_MACHINE_H
#define TUFF_BACKEND_INTERP_MACHINE_H

#include "ir/builder.h"

typedef struct tuff_machine tuff_machine;
typedef struct tuff_allocation tuff_allocation;
typedef struct tuff_thread tuff_thread;
typedef struct tuff_site tuff_site;
typedef struct tuff_simulation tuff_simulation;

/* A value is a run of registers. A scalar takes one and is zero-extended, a vector or a matrix
 * takes one a lane, and a memref is a tuff_descriptor. */
typedef struct tuff_registers {
    int32_t first;
    const tuff_type *type;
} tuff_registers;

typedef struct tuff_datum {
    uint64_t *bits;
    const tuff_type *type;
} tuff_datum;

typedef void tuff_action(tuff_thread *t, const tuff_site *site);

/* Who must be at an op before its action runs, once for all of them. */
typedef enum tuff_meeting { TUFF_ALONE, TUFF_WITH_SUBGROUP, TUFF_WITH_WORKGROUP } tuff_meeting;

struct tuff_site {
    const tuff_op *op;
    tuff_action *act;
    tuff_meeting meeting;
    uint32_t number; /* among the machine's sites */
    uint32_t input_count;
    tuff_registers *inputs, *outputs; /* the op's operands and results */
    tuff_eval_fn *eval;               /* if the op computes lane by lane */
    tuff_lane lane;
    const void *detail; /* whatever else the action needs */
};

/* The host's one thread, or an invocation of a kernel. */
struct tuff_thread {
    tuff_machine *machine;
    uint64_t *registers;
    uint32_t next; /* instruction */
    unsigned index_bits;
    tuff_allocation *allocas; /* the latest first */
    uint32_t alloca_count;

    tuff_simulation *launch;  /* NULL on the host */
    uint32_t number;          /* in its workgroup, x fastest */
    const tuff_site *waiting; /* NULL while it can run, and once it has finished */
    bool is_finished;
    tuff_allocation *privates; /* its attributions and private globals */
};

/* Bytes of an allocation, from `begin` up to `end`. */
typedef struct tuff_extent {
    uint64_t begin, end;
} tuff_extent;

/* How allocations get a copy on a device. The work takes effect in order, and only a download
 * waits for it. `site` is where a failure is to be reported. */
typedef struct tuff_device_calls {
    void *(*create)(void *user, const tuff_site *site, const tuff_allocation *allocation);
    void (*destroy)(void *user, const tuff_allocation *allocation);
    void (*upload)(void *user, const tuff_site *site, const tuff_allocation *to, tuff_extent extent,
                   const void *from);
    void (*download)(void *user, const tuff_site *site, void *to, const tuff_allocation *from,
                     tuff_extent extent);
    void (*copy)(void *user, const tuff_site *site, const tuff_allocation *to, uint64_t to_begin,
                 const tuff_allocation *from, tuff_extent extent);
    void (*fill)(void *user, const tuff_site *site, const tuff_allocation *to, tuff_extent extent,
                 const void *pattern, size_t pattern_bytes);
} tuff_device_calls;

/* The world outside. Its functions run under the module's guard, and fail as the compiler does. */
typedef struct tuff_machine_host {
    void *user;
    void (*write)(void *user, const tuff_site *site, const char *text, size_t size);
    /* Sets `act`, and perhaps `detail`, for a call of a function that has no body; or fails. */
    void (*link)(void *user, const tuff_op *function, tuff_site *call);
    const tuff_device_calls *device; /* NULL if there is none */
} tuff_machine_host;

typedef struct tuff_machine_options {
    tuff_machine_host host;
    uint32_t subgroup_size; /* 0: what a kernel or its target pins, or else 32 */
    bool check;             /* look for races, reads of unwritten memory and index overflow */
} tuff_machine_options;

typedef TUFF_LIST(tuff_allocation *) tuff_allocation_list;

struct tuff_machine {
    tuff_module *module;
    tuff_machine_options options;
    tuff_arena arena;
    struct tuff_program *program;

    tuff_thread host_thread;
    uint64_t *stack; /* from malloc: the frames of the host's calls */
    size_t stack_capacity;
    uint32_t call_depth;
    uint64_t *invocation_frames; /* from malloc, during a launch */
    struct tuff_checker *checker;

    tuff_allocation_list allocations; /* by the low half of a handle */
    tuff_allocation *oldest_freed, *newest_freed;
    uint32_t freed_count;
    tuff_map globals; /* a memref.global to its allocation */
};

/* Allocates nothing. The module must have been through tuff_lower_for_interpreter, and the machine
 * must not move. */
void tuff_machine_init(tuff_machine *machine, tuff_module *module,
                       const tuff_machine_options *options);
void tuff_machine_release(tuff_machine *machine);

/* Translates `function` and all that it can call, so that whatever cannot run is refused now. The
 * site's inputs and outputs are registers of machine->host_thread: fill, run, then read them. */
const tuff_site *tuff_machine_prepare(tuff_machine *machine, const tuff_op *function);
void tuff_machine_run(tuff_machine *machine);

/* The registers that a value takes; 0 for a type that the interpreter cannot hold. */
uint32_t tuff_register_count(const tuff_type *type);

/* Sets all of a value. */
void tuff_copy_registers(tuff_datum to, const uint64_t *from);

/* Both report an error at the site, with the ids of a kernel's thread. After the first, add notes
 * and then call tuff_stop. */
void tuff_report_fault(const tuff_thread *t, const tuff_site *site, const char *format, ...)
    TUFF_PRINTF(3);
_Noreturn void tuff_fault(const tuff_thread *t, const tuff_site *site, const char *format, ...)
    TUFF_PRINTF(3);

static inline tuff_module *tuff_module_of(const tuff_thread *t)
{
    return t->machine->module;
}

/* Memory that lasts until the action returns. */
static inline tuff_arena *tuff_temporaries(const tuff_thread *t)
{
    return &t->machine->module->scratch;
}

static inline tuff_datum tuff_input_at(const tuff_thread *t, const tuff_site *site, uint32_t i)
{
    return (tuff_datum){t->registers + site->inputs[i].first, site->inputs[i].type};
}

static inline tuff_datum tuff_output_at(const tuff_thread *t, const tuff_site *site, uint32_t i)
{
    return (tuff_datum){t->registers + site->outputs[i].first, site->outputs[i].type};
}

/* The bits that a lane of `type` has in the thread's registers. */
static inline unsigned tuff_lane_bits(const tuff_thread *t, const tuff_type *type)
{
    const tuff_type *lane = tuff_lane_type(type);
    return lane->kind == TUFF_TYPE_INDEX ? t->index_bits : lane->width;
}

/* An integer or index operand, sign-extended. */
static inline int64_t tuff_int_input(const tuff_thread *t, const tuff_site *site, uint32_t i)
{
    tuff_datum input = tuff_input_at(t, site, i);
    return tuff_sign_extend(*input.bits, tuff_lane_bits(t, input.type));
}

static inline void tuff_set_int_output(const tuff_thread *t, const tuff_site *site, uint32_t i,
                                       int64_t value)
{
    tuff_datum output = tuff_output_at(t, site, i);
    *output.bits = tuff_truncate((uint64_t)value, tuff_lane_bits(t, output.type));
}

#endif
