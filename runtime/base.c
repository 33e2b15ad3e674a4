/* Failures, host memory, lists and shared ownership. */
#include "runtime/base.h"

#include "runtime/device.h"
#include "support/options.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Comes before each allocation, since an allocator is told the size of what it releases. */
typedef union header {
    size_t size;
    max_align_t alignment;
} header;

void tuff_rt_explain(tuff_failure *failure, const char *format, ...)
{
    if (!failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
}

tuff_status tuff_rt_read_options(void *ours, size_t size, const void *theirs, tuff_failure *failure)
{
    const char *problem = tuff_copy_options(ours, size, theirs);
    return problem ? TUFF_FAIL(failure, TUFF_INVALID, "%s", problem) : TUFF_OK;
}

void *tuff_rt_allocate(const tuff_allocator *allocator, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size += sizeof(header);
    header *start = allocator->allocate ? allocator->allocate(allocator->user, size) : malloc(size);
    if (!start)
        return NULL;
    memset(start, 0, size);
    start->size = size;
    return start + 1;
}

void tuff_rt_free(const tuff_allocator *allocator, void *memory)
{
    if (!memory)
        return;
    header *start = (header *)memory - 1;
    if (allocator->allocate)
        allocator->release(allocator->user, start, start->size);
    else
        free(start);
}

bool tuff_rt_reserve(const tuff_allocator *allocator, tuff_rt_list *list, size_t more, size_t size)
{
    if (more <= list->capacity - list->count)
        return true;
    size_t capacity = 2 * list->count + more + 16;
    void *items = capacity < SIZE_MAX / size ? tuff_rt_allocate(allocator, capacity * size) : NULL;
    if (!items)
        return false;
    if (list->count > 0)
        memcpy(items, list->items, list->count * size);
    tuff_rt_free(allocator, list->items);
    list->items = items;
    list->capacity = capacity;
    return true;
}

bool tuff_rt_append(const tuff_allocator *allocator, tuff_rt_list *list, const void *item,
                    size_t size)
{
    if (!tuff_rt_reserve(allocator, list, 1, size))
        return false;
    memcpy((char *)list->items + list->count++ * size, item, size);
    return true;
}

void *tuff_object_create(tuff_device *device, size_t size, void (*finalize)(tuff_object *))
{
    tuff_object *object = tuff_rt_allocate(&device->allocator, size);
    if (object) {
        atomic_init(&object->references, 1);
        object->device = device;
        object->finalize = finalize;
    }
    return object;
}

void tuff_object_retain(tuff_object *object)
{
    atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
}

void tuff_object_release(tuff_object *object)
{
    if (!object || atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) > 1)
        return;
    tuff_allocator allocator = object->device->allocator; /* the object may be the device */
    if (object->finalize)
        object->finalize(object);
    tuff_rt_free(&allocator, object);
}

bool tuff_object_is_idle(tuff_object *object)
{
    return atomic_load_explicit(&object->references, memory_order_acquire) == 1;
}

void *tuff_object_hand_out(void *object, tuff_status status)
{
    tuff_object *made = object;
    if (status != TUFF_OK) {
        tuff_object_release(made);
        return NULL;
    }
    tuff_object_retain(&made->device->object);
    return made;
}

void tuff_object_take_back(void *object)
{
    if (!object)
        return;
    tuff_device *device = ((tuff_object *)object)->device;
    tuff_object_release(object);
    tuff_object_release(&device->object);
}
