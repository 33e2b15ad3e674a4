/* A command buffer, with all that must live until the device has finished it. */
#ifndef TUFF_RUNTIME_BATCH_H
#define TUFF_RUNTIME_BATCH_H

#include "runtime/buffer.h"
#include "runtime/hazards.h"
#include "runtime/kernel.h"

enum { TUFF_BATCH_COMMANDS = 512, TUFF_RECENT_OBJECTS = 61, TUFF_REMEMBERED_BYTES = 512 };

/* What the host does once a command has run. */
typedef struct tuff_completion {
    enum { TUFF_COMPLETE_DOWNLOAD, TUFF_COMPLETE_MESSAGES, TUFF_COMPLETE_TIMING } kind;
    union {
        struct {
            char *to; /* NULL once cancelled */
            const char *from;
            size_t bytes;
        } download;
        struct {
            const tuff_kernel *kernel;
            uint32_t *words;
        } messages;
        tuff_timing timing;
    } as;
} tuff_completion;

typedef struct tuff_descriptor_pool {
    VkDescriptorPool handle;
    uint32_t capacity, used; /* of sets, and of descriptors of each type */
} tuff_descriptor_pool;

/* Zero, but for the first three fields, is a batch that has not been used yet. */
typedef struct tuff_batch {
    tuff_device *device;
    bool is_recording; /* a secondary command buffer, which is kept */
    bool is_timed;

    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    VkQueryPool timestamps; /* two for each command */
    tuff_buffer *staging;
    tuff_rt_list descriptor_pools;

    tuff_rt_list objects, completions;
    const tuff_object *recent[TUFF_RECENT_OBJECTS]; /* most of `objects`, by address */
    tuff_hazards hazards;
    VkPipeline pipeline; /* that is bound, with these: */
    char descriptors[TUFF_REMEMBERED_BYTES], constants[TUFF_REMEMBERED_BYTES];
    uint32_t command_count;
    bool has_other_work; /* than plain launches; kept for a recording */
    uint64_t staging_used;
    uint64_t fresh_bytes; /* of buffers that nothing used before, and that may be temporary */
} tuff_batch;

tuff_status tuff_batch_begin(tuff_batch *batch, tuff_failure *failure);

/* Unless it is a recording, it ends with a full barrier, so whatever is submitted later, or waits
 * for it, sees its results. */
tuff_status tuff_batch_end(tuff_batch *batch, tuff_failure *failure);

/* Lets go of what the commands used. The device must have finished them. */
void tuff_batch_reset(tuff_batch *batch);
void tuff_batch_release(tuff_batch *batch);

/* Keeps the object alive until the batch is reset. */
tuff_status tuff_batch_keep(tuff_batch *batch, tuff_object *object, tuff_failure *failure);

/* Keeps the buffer, and notes that the current command uses these bytes of its VkBuffer. */
tuff_status tuff_batch_use(tuff_batch *batch, tuff_buffer *buffer, uint64_t begin, uint64_t bytes,
                           bool writes, tuff_failure *failure);

/* Fills `sets` with one descriptor set for each of the kernel's. */
tuff_status tuff_batch_allocate_sets(tuff_batch *batch, const tuff_kernel *kernel,
                                     VkDescriptorSet *sets, tuff_failure *failure);

#endif
