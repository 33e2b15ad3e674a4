/* Translates functions to code for the machine. For a device that is all, and the code can be
 * stored. The interpreter adds actions that read the IR, and so runs kernels too, for reference.
 *
 * A kernel has all its calls inlined: an invocation is one frame and one instruction number. */
#ifndef TUFF_BACKEND_INTERP_INTERPRETER_H
#define TUFF_BACKEND_INTERP_INTERPRETER_H

#include "ir/builder.h"
#include "machine/memory.h"

typedef struct tuff_interpreter {
    tuff_module *module;
    uint32_t subgroup_size; /* 0: what a kernel or its target pins, or else 32 */
    bool check;             /* look for races, reads of unwritten memory and index overflow */
} tuff_interpreter;

/* Translates the functions, the module's initializers and all that they can call, so that whatever
 * cannot run is refused now. The module must have been through tuff_lower_for_machine, and the
 * code lasts as long as it does. `interpreter` is NULL for a device. */
tuff_code *tuff_translate(tuff_module *module, tuff_op_list functions,
                          tuff_interpreter *interpreter);

static inline tuff_module *tuff_module_of(const tuff_thread *t)
{
    return t->machine->code->interpreter->module;
}

/* What an op does in the interpreter, if it has neither an `eval` nor control flow. With no action,
 * the op has no effect that a program could observe. */
typedef struct tuff_behaviour {
    tuff_opcode code;
    tuff_action *act;
    tuff_sync_point sync_point;
} tuff_behaviour;

/* Each ends with a row of zeros. The last holds only in a kernel. */
extern const tuff_behaviour tuff_launch_behaviours[], tuff_thread_behaviours[],
    tuff_collective_behaviours[], tuff_matrix_behaviours[], tuff_image_behaviours[],
    tuff_pointer_behaviours[], tuff_tensor_behaviours[], tuff_kernel_memory_behaviours[];

/* The detail of a gpu.all_reduce with a region: code that ends in TUFF_DO_STOP. */
typedef struct tuff_combiner_code {
    uint32_t entry;
    int32_t operands; /* the first, which the result replaces, and then the second */
} tuff_combiner_code;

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
