/* The state of one vulkanLaunch, and its steps. Its arrays lie in the stream's scratch memory. */
#ifndef TUFF_RUNTIME_LAUNCH_H
#define TUFF_RUNTIME_LAUNCH_H

#include "runtime/image.h"
#include "runtime/stream.h"
#include "runtime/view.h"

typedef union tuff_descriptor_info {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
} tuff_descriptor_info;

/* A memref, block, image or sampler: an argument, or one element of an array of them. */
typedef struct tuff_launch_operand {
    const tuff_parameter *parameter;
    const tuff_route *route;
    uint32_t element;
    bool is_memory;
    tuff_image *image;
    tuff_sampler *sampler;
    VkSampler sampler_handle; /* null unless the kernel is known to use it with an image */

    bool is_host, discard; /* if it is on the host, the view moves to a temporary buffer */
    int64_t host_shift;    /* a host address, less its offset in that buffer */
    int64_t distance;      /* from the bound address to the view's base */
    int64_t shift;         /* the elements by which that base was moved */
    VkDescriptorBufferInfo bound;
    tuff_view view;
} tuff_launch_operand;

typedef struct tuff_launch {
    tuff_stream *stream;
    tuff_kernel *kernel;
    tuff_binding *binding; /* that already holds its operands; or NULL */
    uint32_t grid[3];
    bool is_empty;
    uint64_t workgroup_threads;

    tuff_launch_operand *operands;
    uint32_t operand_count;
    tuff_launch_operand **hosts; /* the operands on the host that the kernel uses */
    uint32_t host_count;
    tuff_descriptor_info *descriptors;
    VkWriteDescriptorSet *writes;
    uint32_t *constants, *specializations;
} tuff_launch;

/* Buffers that the runtime itself gives a kernel. */
typedef struct tuff_launch_extras {
    tuff_buffer *constants, *messages;
} tuff_launch_extras;

/* launch.c: the steps that a binding takes too. */
tuff_status tuff_launch_check_kernel(tuff_stream *stream, const tuff_kernel *kernel);
tuff_status tuff_launch_take_scratch(tuff_launch *launch, tuff_rt_list *memory);
tuff_status tuff_launch_read_grid(tuff_launch *launch, const int64_t grid[3]);
tuff_status tuff_launch_make_extras(const tuff_launch *launch, tuff_launch_extras *own);
tuff_status tuff_launch_use_all(const tuff_launch *launch, tuff_batch *batch,
                                tuff_launch_extras own);
tuff_status tuff_launch_write_sets(const tuff_launch *launch, tuff_batch *batch,
                                   VkDescriptorSet *sets);
tuff_status tuff_launch_dispatch(const tuff_launch *launch);

/* launch_arguments.c: checks the arguments against the signature, and reads them. */
tuff_status tuff_launch_read_arguments(tuff_launch *launch, const tuff_argument *arguments,
                                       size_t count);

/* Explains what is wrong with an operand, after the names of the kernel and the argument. */
void tuff_launch_explain(const tuff_launch *launch, const tuff_launch_operand *operand,
                         const char *format, ...) TUFF_PRINTF(3);
#define TUFF_REFUSE(launch, operand, status, ...) \
    (tuff_launch_explain(launch, operand, __VA_ARGS__), (status))

/* Writes an index among the constants, if it fits the kernel's, and moves `*word` past it. */
tuff_status tuff_launch_put_index(const tuff_launch *launch, const tuff_launch_operand *operand,
                                  const char *what, int64_t value, uint32_t *word);
/* The same for an argument or a size, which the signature may limit further. */
tuff_status tuff_launch_put_limited_index(const tuff_launch *launch,
                                          const tuff_launch_operand *operand, const char *what,
                                          int64_t value, uint32_t *word);

/* launch_images.c: once the arguments are read. */
tuff_status tuff_launch_check_images(const tuff_launch *launch);

/* launch_host.c: gives host operands a place on the device, and brings back what was written. */
tuff_status tuff_launch_upload_hosts(tuff_launch *launch);
tuff_status tuff_launch_download_hosts(tuff_launch *launch);
void tuff_launch_release_hosts(tuff_launch *launch);

/* launch_bind.c: fills in the descriptors, the memrefs' constants and the specializations. */
tuff_status tuff_launch_bind(tuff_launch *launch);

/* For an operand that has a slot. */
static inline tuff_descriptor_info *tuff_launch_descriptor(const tuff_launch *launch,
                                                           const tuff_launch_operand *operand)
{
    uint32_t element = operand->element == TUFF_ABSENT ? 0 : operand->element;
    return &launch->descriptors[operand->route->slot->first_descriptor + element];
}

static inline bool tuff_launch_writes(const tuff_launch_operand *operand)
{
    return operand->route->access & TUFF_ACCESS_WRITE;
}

#endif
