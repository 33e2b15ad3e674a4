/* What every part of the runtime uses: failures, host memory, lists and shared ownership. */
#ifndef TUFF_RUNTIME_BASE_H
#define TUFF_RUNTIME_BASE_H

#include "support/common.h"
#include "tuff/runtime_vulkan.h"

#include <stdatomic.h>

/* Writes the message, if there is a place for it. */
void tuff_rt_explain(tuff_failure *failure, const char *format, ...) TUFF_PRINTF(2);

/* Explains a failure, and has its status as its value. */
#define TUFF_FAIL(failure, status, ...) (tuff_rt_explain(failure, __VA_ARGS__), (status))
#define TUFF_FAIL_NO_MEMORY(failure) TUFF_FAIL(failure, TUFF_NO_MEMORY, "out of host memory")

/* Fills our options from a caller's, which may be NULL, older or newer. */
tuff_status tuff_rt_read_options(void *ours, size_t size, const void *theirs,
                                 tuff_failure *failure);

/* Zeroed memory, or NULL. An allocator with no functions stands for malloc. */
void *tuff_rt_allocate(const tuff_allocator *allocator, size_t size);
void tuff_rt_free(const tuff_allocator *allocator, void *memory);

/* A growable array. Zero is empty. */
typedef struct tuff_rt_list {
    void *items;
    size_t count, capacity;
} tuff_rt_list;

/* Makes room for `more` items after the last; false if there is no memory. */
bool tuff_rt_reserve(const tuff_allocator *allocator, tuff_rt_list *list, size_t more, size_t size);
bool tuff_rt_append(const tuff_allocator *allocator, tuff_rt_list *list, const void *item,
                    size_t size);

/* The first member of everything that unfinished work can keep alive. Only a caller's handle keeps
 * the device alive too; the runtime's own references all descend from such a handle. */
typedef struct tuff_object {
    atomic_size_t references;
    tuff_device *device;
    void (*finalize)(struct tuff_object *object); /* may be NULL; takes half-built objects */
} tuff_object;

/* A zeroed object of `size` bytes with one reference, or NULL. */
void *tuff_object_create(tuff_device *device, size_t size, void (*finalize)(tuff_object *));
void tuff_object_retain(tuff_object *object);
void tuff_object_release(tuff_object *object);

/* Whether the caller's reference is the only one, and so no device is using the object. */
bool tuff_object_is_idle(tuff_object *object);

/* Ends a _create call: returns the object as a caller's handle, or on failure releases it. */
void *tuff_object_hand_out(void *object, tuff_status status);

/* The whole of a _destroy call. */
void tuff_object_take_back(void *object);

#endif
