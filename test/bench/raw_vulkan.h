/* The thinnest Vulkan compute host there can be: the floor that tuff is held against. It needs
 * Vulkan 1.3 and push descriptors. Any failure ends the process, which also frees all it made. */
#ifndef TUFF_TEST_BENCH_RAW_VULKAN_H
#define TUFF_TEST_BENCH_RAW_VULKAN_H

#include "tuff/base.h"

typedef struct raw_device raw_device;
typedef struct raw_buffer raw_buffer;
typedef struct raw_kernel raw_kernel;

typedef struct raw_times {
    double recording, waiting, on_device; /* in seconds, for all the dispatches */
} raw_times;

/* The first discrete GPU, or else the first device. */
TUFF_API raw_device *raw_open(void);
TUFF_API const char *raw_device_name(const raw_device *device);
TUFF_API bool raw_device_is_cpu(const raw_device *device);

TUFF_API raw_buffer *raw_create_buffer(raw_device *device, size_t bytes);
/* Through a staging buffer, which is kept for the next copy. */
TUFF_API void raw_upload(raw_device *device, raw_buffer *buffer, const void *data, size_t bytes);
TUFF_API void raw_download(raw_device *device, raw_buffer *buffer, void *data, size_t bytes);

/* An entry point `main`, with storage buffers from binding 0 and one word of push constants. If
 * `array_size` is above 1, binding 0 is an array, of equal parts of its buffer. */
TUFF_API raw_kernel *raw_create_kernel(raw_device *device, const uint32_t *words, size_t bytes,
                                       uint32_t bindings, uint32_t array_size);

/* Runs `repeat` dispatches, each after the one before, and waits. */
TUFF_API raw_times raw_run(raw_device *device, const raw_kernel *kernel, raw_buffer *const *buffers,
                           uint32_t constant, const uint32_t grid[3], uint32_t repeat);

#endif
