/* Decides where a command buffer needs barriers, from what each command reads and writes. */
#ifndef TUFF_RUNTIME_HAZARDS_H
#define TUFF_RUNTIME_HAZARDS_H

#include "runtime/base.h"

enum { TUFF_TRACKED_ACCESSES = 48 };

typedef struct tuff_resource_access {
    uint64_t resource; /* the bits of a VkBuffer or a VkImage */
    uint64_t begin, end;
    bool writes;
} tuff_resource_access;

/* What has been accessed since the last barrier. Zero is the state after a full one. */
typedef struct tuff_hazards {
    tuff_resource_access accesses[TUFF_TRACKED_ACCESSES];
    uint32_t earlier, count; /* those from `earlier` on are the current command's */
    bool has_conflict;
    bool earlier_overflowed, current_overflowed;
    bool has_other_work;      /* than plain launches, since the last full barrier */
    bool has_hidden_launches; /* that only a barrier between launches has ordered */
} tuff_hazards;

typedef enum tuff_pipeline_barrier {
    TUFF_BARRIER_NONE,
    TUFF_BARRIER_LAUNCHES, /* orders plain launches after launches, and no more */
    TUFF_BARRIER_FULL,
    TUFF_BARRIER_OUTSIDE /* also with the host, and with whatever else uses the queue */
} tuff_pipeline_barrier;

void tuff_hazards_note(tuff_hazards *hazards, tuff_resource_access access);

/* The current command may touch anything. */
void tuff_hazards_note_all(tuff_hazards *hazards);

/* Ends the current command's notes, and says which barrier must come before it. A plain
 * launch is one that reads no uniform buffer, which has a cache of its own to empty. */
tuff_pipeline_barrier tuff_hazards_resolve(tuff_hazards *hazards, bool is_plain_launch);

void tuff_barrier_record(const tuff_device *device, VkCommandBuffer commands,
                         tuff_pipeline_barrier barrier);

#endif
