/* A kernel's interface as its attributes spell it. tuff_kernel_signature reads what is here. */
#ifndef TUFF_IR_KERNEL_INTERFACE_H
#define TUFF_IR_KERNEL_INTERFACE_H

#include "ir/kernel/kernel.h"

/* On an argument: promises that the runtime checks. A launch that breaks one of the first two is
 * refused; one that breaks either of the others runs the fallback variant. */
#define TUFF_DISTINCT_ATTR "llvm.noalias"
#define TUFF_ALIGNMENT_ATTR "tuff.alignment"
#define TUFF_FAST_DISTINCT_ATTR "tuff.fast_distinct"
#define TUFF_FAST_ALIGNMENT_ATTR "tuff.fast_alignment"

/* Limits within which 32-bit indices are exact. The runtime refuses a launch beyond them. */
#define TUFF_INDEX_LIMIT_ATTR "tuff.index_limit" /* on an argument: see tuff_parameter */
#define TUFF_GRID_LIMIT_ATTR "tuff.grid_limit"   /* on a kernel: the workgroups along each axis */
/* What the module's launches stay within, which those limits must allow. */
#define TUFF_LAUNCHED_RANGE_ATTR "tuff.launched_range" /* on an index argument: least, most */
#define TUFF_LARGEST_GRID_ATTR "tuff.largest_grid"     /* on a kernel, by axis; 0: unknown */

/* On an argument: the global of its gpu.module that it holds. */
#define TUFF_STANDS_FOR_ATTR "tuff.stands_for"

/* On an argument: it is passed as a device address, and not as a descriptor. */
#define TUFF_BY_ADDRESS_ATTR "tuff.by_address"
/* On an argument: the kernel may tell its dynamic offset from its base. */
#define TUFF_KEEPS_OFFSET_ATTR "tuff.keeps_offset"
/* On an argument: the kernel may reach any part of its buffer after its base. */
#define TUFF_WHOLE_BUFFER_ATTR "tuff.whole_buffer"

/* On an argument, from --assign-bindings. */
#define TUFF_ADDRESS_WORD_ATTR "tuff.address_word"
#define TUFF_BINDING_ATTR "spirv.interface_var_abi"
#define TUFF_GLOBAL_ATTR "tuff.global"
#define TUFF_READS_ATTR "tuff.reads"
#define TUFF_WRITES_ATTR "tuff.writes"
#define TUFF_FIRST_WORD_ATTR "tuff.first_word"
#define TUFF_SPECIALIZATION_ATTR "tuff.specialization"

/* On a kernel. */
#define TUFF_GRID_FITS_ATTR "tuff.grid_fits" /* no launch needs to be split */
#define TUFF_FULL_SUBGROUPS_ATTR "tuff.full_subgroups"
#define TUFF_LEAST_SUBGROUP_ATTR "tuff.least_subgroup" /* the lanes that its widest op spans */
/* Also on a gpu.launch. A promise: no element of a buffer that one thread writes is touched by
 * another. So barriers need only order workgroup memory. */
#define TUFF_UNSHARED_BUFFERS_ATTR "tuff.unshared_buffers"
#define TUFF_NEEDS_ATTR "tuff.needs" /* a dictionary of what tuff_note_need recorded */
#define TUFF_FAST_VARIANT_ATTR "tuff.fast_variant" /* the spirv.SpecConstant that selects it */

/* On a kernel, from --assign-bindings. */
#define TUFF_BOUND_ATTR "tuff.bound"
#define TUFF_CONSTANT_WORDS_ATTR "tuff.constant_words"
#define TUFF_CONSTANTS_BINDING_ATTR "tuff.constants_binding"
#define TUFF_GRID_WORDS_ATTR "tuff.grid_words" /* of each axis's base, then of its size; or -1 */
#define TUFF_WORKGROUP_BYTES_ATTR "tuff.workgroup_bytes"
#define TUFF_MESSAGES_BINDING_ATTR "tuff.messages_binding"
#define TUFF_MESSAGES_ATTR "tuff.messages" /* an array of what tuff_message_attr makes */

enum { TUFF_FAST_SPECIALIZATION = 0 };

/* The width of an index in a kernel whose bindings are assigned. */
static inline uint32_t tuff_bound_index_bits(const tuff_target *target)
{
    return target->index64 ? 64 : 32;
}

/* Whether it takes a binding. */
static inline bool tuff_is_resource(const tuff_parameter *p)
{
    return p->kind != TUFF_PARAMETER_SCALAR && p->kind != TUFF_PARAMETER_WORKGROUP_SIZE &&
           p->kind != TUFF_PARAMETER_SHARED_BYTES;
}

/* The numbers of an attribute of `kernel` or of its argument; NULL if it is absent. */
const int64_t *tuff_kernel_numbers(tuff_module *module, const tuff_op *kernel,
                                   const tuff_attr *dictionary, const char *name, size_t count);

/* What the type and the attributes of a kernel's argument say. Fails if it cannot be passed. */
tuff_parameter tuff_describe_parameter(tuff_module *module, const tuff_op *kernel, uint32_t i);

/* An integer attribute of an argument; 0 if it has none. */
uint32_t tuff_argument_number(const tuff_op *kernel, uint32_t i, const char *name);

/* Records that the kernel relies on a feature, or on the absence of a driver's fault, in a way that
 * its instructions will not show. */
void tuff_note_need(tuff_module *module, tuff_op *kernel, tuff_feature feature);

/* For a gpu.printf or a cf.assert. */
const tuff_attr *tuff_message_attr(tuff_module *module, const tuff_op *op);

#endif
