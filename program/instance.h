/* An instance: a machine, and the device's side of what it runs. Its functions run under the
 * machine's guard, and fail as actions do, unless they say otherwise. */
#ifndef TUFF_PROGRAM_INSTANCE_H
#define TUFF_PROGRAM_INSTANCE_H

#include "program/extents.h"
#include "program/program.h"

enum { TUFF_MOST_SPARES = 1024, TUFF_MOST_REPLAYS = 16, TUFF_MOST_BINDINGS = 8 };

/* A buffer from the instance's pool. */
typedef struct tuff_pooled_buffer {
    tuff_buffer *buffer;
    uint64_t recording; /* the first that took it for a temporary, and may write it again; or 0 */
} tuff_pooled_buffer;

/* An allocation's copy on the device, and which bytes are current on each side. */
typedef struct tuff_residency {
    tuff_pooled_buffer memory;
    tuff_image *image;
    enum {
        TUFF_OWN_BUFFER,
        TUFF_CALLERS_BUFFER,
        TUFF_PROGRAMS_BUFFER /* a shared global's */
    } owner;
    bool is_bound;           /* it is, or is in, an array that a binding has */
    bool is_filled;          /* the copy has had the allocation's first contents */
    tuff_extent_set current; /* on the host; all else is only on the device */
    tuff_extent_set dirty;   /* within those: what the device lacks */
    uint64_t misses;         /* of its windows, since the device last used it */
    const tuff_linked_launch *writer;
} tuff_residency;

struct tuff_call_result {
    tuff_instance *instance;
    bool is_held, is_recorded; /* by the caller; by a replay. It is freed once it is neither */
    tuff_allocation *allocation;
    tuff_datum value;
    tuff_argument exported;
    size_t size;
};

/* The memory of one or more arguments that overlap. */
typedef struct tuff_argument_group {
    tuff_outside_memory memory;
    const tuff_type *element;
    uint64_t handle; /* of the allocation over it, while the function runs */
} tuff_argument_group;

/* A call on its way. */
typedef struct tuff_invocation {
    tuff_here here;
    const tuff_entry_point *entry;
    tuff_argument_group *groups;
    uint32_t group_count;
    tuff_call_result **results;
} tuff_invocation;

/* What is remembered of a call. The arrays lie behind it. */
typedef struct tuff_replay {
    const tuff_entry_point *entry;
    uint64_t *key;
    size_t key_words, size;
    uint64_t last_run;
    bool was_repeatable;

    tuff_recording *recording; /* NULL until it has been recorded, with all that follows */
    uint64_t launches;
    struct tuff_staged_group {
        tuff_buffer *buffer; /* that host memory must be uploaded to, or NULL */
        bool is_written;
    } * staged;
    uint8_t *global_access; /* TUFF_ACCESS bits, by number */
    tuff_call_result **results;
} tuff_replay;

/* A launch of an array, with the arguments that were not numbers. */
typedef struct tuff_bound_launch {
    const tuff_site *site;
    uint64_t *key;
    size_t key_words;
    uint32_t launches;
    tuff_binding *binding; /* made by the second, if the kernel allows */
} tuff_bound_launch;

struct tuff_instance {
    tuff_program *program;
    size_t references;
    tuff_instance_options options;
    tuff_arena_heap heap;
    tuff_machine machine;
    tuff_reporter reporter;
    bool is_running, is_interrupted;
    uint64_t last_poll; /* on the system's clock */

    tuff_stream *stream;
    bool is_busy;
    uint64_t launches;
    const tuff_linked_launch *launch; /* whose arguments are being passed, or NULL */
    tuff_sampler *samplers[TUFF_SAMPLER_KINDS];
    TUFF_LIST(tuff_buffer *) slices; /* of that launch */

    tuff_bound_launch bound[TUFF_MOST_BINDINGS];
    uint32_t bound_count;
    bool has_stale_bindings;

    tuff_pooled_buffer spares[TUFF_MOST_SPARES];
    uint32_t spare_count;

    tuff_replay *replays[TUFF_MOST_REPLAYS];
    bool has_stale_replays; /* they use a buffer that is no longer in its place */
    bool is_repeatable;     /* the run so far has done nothing that a replay would not */
    tuff_replay *recorded;  /* the one that is being made, or NULL */
    bool is_recording;      /* the stream is */
};

static inline tuff_instance *tuff_instance_of(const tuff_thread *t)
{
    return t->machine->host.user;
}

/* instance.c */

/* The edge of the library: runs `body` under the guard, and then ends the machine's run. */
tuff_status tuff_instance_try(tuff_instance *instance, void (*body)(void *data), void *data,
                              tuff_error *error);
/* Needs no guard. */
void tuff_instance_release(tuff_instance *instance);

/* Takes the status of each call on the stream, and fails unless it is TUFF_OK. */
void tuff_require_success(tuff_here here, tuff_status status);
/* Waits for the work so far, so that what kernels print or assert comes first. */
void tuff_wait_for_device(tuff_here here);

/* buffers.c: the pool. Work on one stream takes effect in order, so a freed buffer can be used
 * again at once. Only the first can fail. */

tuff_pooled_buffer tuff_take_buffer(tuff_here here, const tuff_allocation *allocation);
void tuff_return_buffer(tuff_instance *instance, tuff_pooled_buffer buffer);
void tuff_release_spares(tuff_instance *instance);

/* residency.c */

tuff_residency *tuff_residency_of(tuff_here here, tuff_allocation *allocation);
void tuff_reach_on_host(tuff_here here, tuff_allocation *allocation, tuff_extent extent,
                        bool to_write);
void tuff_release_residency(tuff_machine *machine, tuff_allocation *allocation);

/* Readies the device's copy for work with those TUFF_ACCESS bits. Work that only writes may write a
 * part, so all but the bytes that it is sure to replace get what the host has written. */
tuff_residency *tuff_move_to_device(tuff_here here, tuff_allocation *allocation, unsigned access,
                                    tuff_extent replaced);
/* Readies those bytes on the host for all being replaced, without bringing them from the device. */
unsigned char *tuff_reach_to_replace(tuff_here here, tuff_allocation *allocation,
                                     tuff_extent extent);

/* copies.c: as in tuff_device_calls. */

bool tuff_copy_on_device(tuff_here here, tuff_datum to, tuff_datum from);
bool tuff_fill_on_device(tuff_here here, tuff_datum to, const unsigned char *element);

/* launch.c. It needs no guard. */

void tuff_end_launch(tuff_instance *instance);

/* bindings.c */

/* What is remembered of this launch, or will be; NULL if it has no long array. */
tuff_bound_launch *tuff_find_binding(tuff_here here);
/* The bindings become stale when the host next changes the allocation, or brings it back. */
void tuff_watch_bound_memory(tuff_here here, uint64_t handle);
void tuff_forget_bindings(tuff_instance *instance); /* needs no guard */

/* replay.c */

/* What is remembered of this call, or may be. Its arguments are in their registers, each memref
 * with its group's number as its handle. NULL if it is simply to be run. */
tuff_replay *tuff_find_replay(const tuff_invocation *call);
void tuff_run_replay(const tuff_invocation *call, tuff_replay *replay);

/* Around a run whose groups have their allocations. It is recorded if the last was repeatable. */
void tuff_begin_watching(const tuff_invocation *call, tuff_replay *replay);
void tuff_end_watching(const tuff_invocation *call, tuff_replay *replay);

/* The run is about to do what a replay would not. What has been recorded runs now. */
void tuff_forbid_replay(tuff_here here);
/* The same, after a failure. These two need no guard. */
tuff_status tuff_abandon_recording(tuff_instance *instance);
void tuff_forget_replays(tuff_instance *instance);

/* call.c. It needs no guard. */

void tuff_free_unused_result(tuff_call_result *result);

#endif
