/* The runtime: runs SPIR-V kernels, tuff's or another compiler's, on a Vulkan device.
 *
 * Ownership. What a _create or _load call gives you is yours until you pass it to _destroy, which
 * accepts NULL. Destroy things in any order and at any time: each lives on while a stream, a
 * recording or another object needs it. On failure the result is NULL, and a call that
 * is given it fails in turn.
 *
 * Threads. A stream, an event, a binding and a recording are each for one thread at a time. All
 * else may be used by any number of threads at once.
 *
 * Errors. A call on a stream leaves its message in tuff_stream_error. Any other call that can fail
 * writes it to a tuff_failure, which may be NULL. The library never prints or exits.
 *
 * Options. `size` is the sizeof the struct, whose fields are only ever appended. Zero means the
 * default, and NULL options mean all defaults. Nothing that they point to is kept, but `user`. */
#ifndef TUFF_RUNTIME_H
#define TUFF_RUNTIME_H

#include "tuff/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tuff_device tuff_device;
typedef struct tuff_buffer tuff_buffer;
typedef struct tuff_image tuff_image;
typedef struct tuff_sampler tuff_sampler;
typedef struct tuff_kernel tuff_kernel;
typedef struct tuff_binding tuff_binding;
typedef struct tuff_stream tuff_stream;
typedef struct tuff_event tuff_event;
typedef struct tuff_recording tuff_recording;

/* Devices */

typedef struct tuff_device_options {
    size_t size;
    /* An index, or part of a name in any case. NULL: a discrete GPU, else any GPU, else a CPU. */
    const char *device;
    const tuff_allocator *allocator; /* for the runtime's host memory; called from any thread */
    bool disk_cache;                 /* keep pipelines on disk between runs */
    const char *cache_directory;     /* NULL: tuff, under $XDG_CACHE_HOME or ~/.cache */
    uint64_t cache_bytes;            /* 0: 256 MiB */
} tuff_device_options;

typedef struct tuff_device_info {
    uint32_t index;
    const char *name;
    const char *kind; /* "discrete GPU", "integrated GPU", "virtual GPU", "CPU" or "other" */
    uint32_t vulkan_major, vulkan_minor;
    uint64_t memory_bytes;
    bool is_default;
} tuff_device_info;

/* Calls `visit` for each device that can compute. `info` lasts for that call. */
TUFF_API tuff_status tuff_device_list(void (*visit)(void *user, const tuff_device_info *info),
                                      void *user, tuff_failure *failure);

TUFF_API tuff_status tuff_device_create(const tuff_device_options *options, tuff_device **device,
                                        tuff_failure *failure);
TUFF_API void tuff_device_destroy(tuff_device *device);

/* Both last as long as the device. The target is the text of a target file, which the compiler
 * takes wherever it takes a target. It holds exactly what is enabled. */
TUFF_API const char *tuff_device_name(const tuff_device *device);
TUFF_API const char *tuff_device_target(const tuff_device *device);

/* The most memory that the device's buffers have taken from the driver at one time. */
TUFF_API uint64_t tuff_device_peak_bytes(tuff_device *device);

/* Buffers */

/* Device memory, of any size from 0, with undefined contents. */
TUFF_API tuff_status tuff_buffer_create(tuff_device *device, uint64_t bytes, tuff_buffer **buffer,
                                        tuff_failure *failure);
/* A buffer over part of another, from a multiple of 16 bytes. Work on slices that share no bytes
 * needs no barrier between. */
TUFF_API tuff_status tuff_buffer_slice(tuff_buffer *whole, uint64_t offset, uint64_t bytes,
                                       tuff_buffer **slice, tuff_failure *failure);
TUFF_API void tuff_buffer_destroy(tuff_buffer *buffer);
TUFF_API uint64_t tuff_buffer_size(const tuff_buffer *buffer);

/* The buffer's own bytes where the host and the device share memory, and NULL elsewhere. Touch
 * them only while no stream has unfinished work on the buffer. */
TUFF_API void *tuff_buffer_mapping(const tuff_buffer *buffer);

/* Images and samplers */

typedef enum tuff_image_format {
    TUFF_FORMAT_RGBA32F,
    TUFF_FORMAT_RG32F,
    TUFF_FORMAT_R32F,
    TUFF_FORMAT_RGBA16F,
    TUFF_FORMAT_R16F,
    TUFF_FORMAT_RGBA8, /* bytes that read as 0 to 1 */
    TUFF_FORMAT_R8,
    TUFF_FORMAT_RGBA32I,
    TUFF_FORMAT_R32I,
    TUFF_FORMAT_RGBA32UI,
    TUFF_FORMAT_R32UI,
    TUFF_FORMAT_RGBA8I,
    TUFF_FORMAT_RGBA8UI
} tuff_image_format;

typedef struct tuff_image_options {
    size_t size;
    tuff_image_format format;
    uint32_t width, height;
    uint32_t levels; /* 0: 1. Each is half the size of the one before, rounded down, or 1. */
} tuff_image_options;

/* A 2-D image that kernels can sample and, where the device allows its format, read and write.
 * Clearing it to zero is work on `stream`, which other streams must wait for. */
TUFF_API tuff_status tuff_image_create(tuff_stream *stream, const tuff_image_options *options,
                                       tuff_image **image);
TUFF_API void tuff_image_destroy(tuff_image *image);

typedef enum tuff_sampler_edge {
    TUFF_EDGE_CLAMP,
    TUFF_EDGE_REPEAT,
    TUFF_EDGE_MIRROR,
    TUFF_EDGE_ZERO
} tuff_sampler_edge;

typedef struct tuff_sampler_options {
    size_t size;
    bool linear;        /* blend neighbouring texels; otherwise take the nearest */
    bool linear_levels; /* the same between levels */
    tuff_sampler_edge edge;
} tuff_sampler_options;

TUFF_API tuff_status tuff_sampler_create(tuff_device *device, const tuff_sampler_options *options,
                                         tuff_sampler **sampler, tuff_failure *failure);
TUFF_API void tuff_sampler_destroy(tuff_sampler *sampler);

/* Kernels */

/* `spirv` is copied, and need not be aligned. It is one module or several back to back; `entry`
 * names the kernel, or is NULL if there is only one. A module that needs what the device lacks is
 * refused. Loading the same kernel again is cheap, and shares its pipelines. */
TUFF_API tuff_status tuff_kernel_create(tuff_device *device, const void *spirv, size_t bytes,
                                        const char *entry, tuff_kernel **kernel,
                                        tuff_failure *failure);
TUFF_API tuff_status tuff_kernel_load(tuff_device *device, const char *path, const char *entry,
                                      tuff_kernel **kernel, tuff_failure *failure);
TUFF_API void tuff_kernel_destroy(tuff_kernel *kernel);

/* Builds now, on several threads, the pipeline that each kernel's first launch will most likely
 * need. A failure is left for that launch to report. */
TUFF_API void tuff_kernels_prepare(tuff_kernel *const *kernels, size_t count);

TUFF_API const char *tuff_kernel_name(const tuff_kernel *kernel);
TUFF_API size_t tuff_kernel_argument_count(const tuff_kernel *kernel);

/* Whether the kernel may read, or write, the memory that an argument refers to. */
TUFF_API bool tuff_kernel_reads(const tuff_kernel *kernel, size_t argument);
TUFF_API bool tuff_kernel_writes(const tuff_kernel *kernel, size_t argument);

/* Arguments */

typedef enum tuff_argument_kind {
    TUFF_ARGUMENT_SCALAR,
    TUFF_ARGUMENT_MEMREF,
    TUFF_ARGUMENT_BYTES,
    TUFF_ARGUMENT_IMAGE,
    TUFF_ARGUMENT_ARRAY
} tuff_argument_kind;

/* Element (i, j) lies `offset + i * strides[0] + j * strides[1]` elements after the base, which is
 * `byte_offset` bytes into `buffer` or, if that is NULL, after `host`. */
typedef struct tuff_memref {
    tuff_buffer *buffer;
    void *host;
    uint64_t byte_offset;
    tuff_scalar scalar;
    uint32_t lanes; /* the scalars that one element takes in memory; 0 means 1 */
    uint32_t rank;
    bool discard; /* host memory whose contents do not matter, so they are not uploaded */
    int64_t offset;
    const int64_t *sizes;
    const int64_t *strides; /* NULL: row-major and dense */
} tuff_memref;

/* Untyped memory. It serves for a struct; for a dense memref, whose first size may then be
 * dynamic; and, from the host, for a vector or another compiler's push constants. */
typedef struct tuff_bytes {
    tuff_buffer *buffer;
    void *host;
    uint64_t byte_offset, size;
} tuff_bytes;

typedef struct tuff_argument {
    tuff_argument_kind kind;
    union {
        struct {
            tuff_scalar type;
            uint64_t bits; /* those above the type's width are ignored */
        } scalar;
        tuff_memref memref;
        tuff_bytes bytes;
        struct {
            tuff_image *image; /* either or both, as the kernel asks */
            tuff_sampler *sampler;
        } image;
        struct {
            const struct tuff_argument *elements;
            size_t count;
        } array;
    } as;
} tuff_argument;

/* What an argument must be. A vector is BYTES of several lanes, and a struct BYTES of none. */
typedef struct tuff_argument_type {
    tuff_argument_kind kind; /* of each element, if it is an array */
    tuff_scalar scalar;
    uint32_t lanes;
    uint32_t array_size;  /* 0 if it is not an array */
    uint32_t rank;        /* of a memref, or TUFF_UNRANKED */
    const int64_t *sizes; /* any may be TUFF_DYNAMIC */
} tuff_argument_type;

#define TUFF_UNRANKED UINT32_MAX

/* False if the kernel has no such argument. The sizes last as long as the kernel. */
TUFF_API bool tuff_kernel_argument_type(const tuff_kernel *kernel, size_t argument,
                                        tuff_argument_type *type);

TUFF_API tuff_argument tuff_argument_int(tuff_scalar type, int64_t value);
TUFF_API tuff_argument tuff_argument_f32(float value);
TUFF_API tuff_argument tuff_argument_f64(double value);
TUFF_API tuff_argument tuff_argument_buffer(tuff_buffer *buffer); /* all its bytes */
TUFF_API tuff_argument tuff_argument_host(void *memory, size_t bytes);
TUFF_API tuff_argument tuff_argument_memref(tuff_memref memref);
TUFF_API tuff_argument tuff_argument_image(tuff_image *image, tuff_sampler *sampler);
TUFF_API tuff_argument tuff_argument_array(const tuff_argument *elements, size_t count);

/* Streams
 *
 * A stream's work takes effect in order, and runs while the host goes on; pieces that share no
 * written buffer overlap. A call that is refused leaves the stream usable. */

typedef enum tuff_work_kind {
    TUFF_WORK_LAUNCH,
    TUFF_WORK_UPLOAD,
    TUFF_WORK_DOWNLOAD,
    TUFF_WORK_COPY,
    TUFF_WORK_FILL,
    TUFF_WORK_REPLAY
} tuff_work_kind;

/* One finished piece of work. A long transfer or a split grid is several. */
typedef struct tuff_timing {
    tuff_work_kind kind;
    const char *name; /* the kernel's; otherwise "upload", "download" and so on */
    uint64_t bytes;
    bool continues;            /* it is a further piece of the call that made the last one */
    uint64_t start_ns, end_ns; /* on the device's clock, from the stream's first piece */
    const void *tag;           /* that the stream had when it was given the work */
} tuff_timing;

/* Callbacks run inside calls on the stream, at the latest in tuff_stream_synchronize, and in the
 * order of the work. They must not use the stream. What they are given lasts for the call. */
typedef struct tuff_stream_options {
    size_t size;
    void (*print)(void *user, const char *text, size_t length); /* gpu.printf; NULL drops it */
    void (*profile)(void *user, const tuff_timing *timing); /* if set, pieces no longer overlap */
    void *user;
    /* Asked every 20 ms of a wait for the device. If it says so, the call gives TUFF_INTERRUPTED:
     * the device goes on with its work, but downloads that have not arrived are dropped. */
    bool (*is_interrupted)(void *user);
} tuff_stream_options;

TUFF_API tuff_status tuff_stream_create(tuff_device *device, const tuff_stream_options *options,
                                        tuff_stream **stream, tuff_failure *failure);

/* Finishes the stream's work first. */
TUFF_API void tuff_stream_destroy(tuff_stream *stream);

/* The message of the last call that failed. It lasts until the next call on the stream. */
TUFF_API const char *tuff_stream_error(const tuff_stream *stream);

/* If that failure was a kernel's assertion with a place: the place, and the message without it.
 * Otherwise NULL. It lasts as the message does. */
TUFF_API const tuff_diagnostic *tuff_stream_assertion(const tuff_stream *stream);

/* Sets the tag in the timings of the work that follows. */
TUFF_API void tuff_stream_tag(tuff_stream *stream, const void *tag);

/* Runs the kernel on a grid of workgroups. Arguments come in the kernel's order, then any workgroup
 * sizes and shared memory size that it takes at launch. Another compiler's kernel takes its
 * descriptors by set and binding, then its push constants. Host memory is read during the call; if
 * the kernel writes any, the call synchronizes and copies it back. */
TUFF_API tuff_status vulkanLaunch(tuff_stream *stream, tuff_kernel *kernel, int64_t grid_x,
                                  int64_t grid_y, int64_t grid_z, const tuff_argument *arguments,
                                  size_t count);

/* `from` is read during the call. */
TUFF_API tuff_status tuff_stream_upload(tuff_stream *stream, tuff_buffer *to, uint64_t offset,
                                        const void *from, uint64_t bytes);

/* `to` belongs to the stream until tuff_stream_synchronize returns, whatever that returns. */
TUFF_API tuff_status tuff_stream_download(tuff_stream *stream, void *to, tuff_buffer *from,
                                          uint64_t offset, uint64_t bytes);

/* The two ranges may overlap. */
TUFF_API tuff_status tuff_stream_copy(tuff_stream *stream, tuff_buffer *to, uint64_t to_offset,
                                      tuff_buffer *from, uint64_t from_offset, uint64_t bytes);

typedef struct tuff_copy_range {
    uint64_t from_offset, to_offset, bytes;
} tuff_copy_range;

/* Many copies as one command. None is empty, and none writes what any reads or another writes. */
TUFF_API tuff_status tuff_stream_copy_ranges(tuff_stream *stream, tuff_buffer *to,
                                             tuff_buffer *from, const tuff_copy_range *ranges,
                                             uint32_t count);

/* Repeats a pattern of any size, from any offset. `bytes` is a multiple of `pattern_bytes`. */
TUFF_API tuff_status tuff_stream_fill(tuff_stream *stream, tuff_buffer *to, uint64_t offset,
                                      uint64_t bytes, const void *pattern, size_t pattern_bytes);

/* As upload and download, for all of one level: `bytes` is its size, with no gaps between rows. */
TUFF_API tuff_status tuff_stream_upload_image(tuff_stream *stream, tuff_image *to, uint32_t level,
                                              const void *from, uint64_t bytes);
TUFF_API tuff_status tuff_stream_download_image(tuff_stream *stream, void *to, tuff_image *from,
                                                uint32_t level, uint64_t bytes);

/* Work reaches the device in batches. This sends what has gathered, and does not wait. */
TUFF_API tuff_status tuff_stream_flush(tuff_stream *stream);

/* Waits for all the stream's work. Reports, once, the first thing that went wrong as it ran: a
 * failed assertion is TUFF_PROGRAM_FAULT, with the message `file:line:column: text`. */
TUFF_API tuff_status tuff_stream_synchronize(tuff_stream *stream);

/* Bindings */

/* Binds all of a launch's arguments but its scalars, once. The memory must be in buffers, and the
 * kernel must not print. The binding is for that stream, and any that have waited for it. */
TUFF_API tuff_status tuff_binding_create(tuff_stream *stream, tuff_kernel *kernel,
                                         const tuff_argument *arguments, size_t count,
                                         tuff_binding **binding);
TUFF_API void tuff_binding_destroy(tuff_binding *binding);

/* As vulkanLaunch, but it reads only the scalars and vectors among the arguments. So it costs the
 * same whatever the size of their arrays. It overlaps no other work. */
TUFF_API tuff_status tuff_binding_launch(tuff_stream *stream, tuff_binding *binding, int64_t grid_x,
                                         int64_t grid_y, int64_t grid_z,
                                         const tuff_argument *arguments, size_t count);

/* Events */

/* Marks the stream's work so far. Any number of streams may wait for one event at once. */
TUFF_API tuff_status tuff_event_create(tuff_stream *stream, tuff_event **event);
TUFF_API void tuff_event_destroy(tuff_event *event);

/* The stream's later work starts after the event. The host does not wait. */
TUFF_API tuff_status tuff_stream_wait(tuff_stream *stream, tuff_event *event);

/* Waits for at most `timeout_ns`, which may be 0 or UINT64_MAX, and says if the device has reached
 * the event. Downloads and messages arrive only through their stream. */
TUFF_API tuff_status tuff_event_wait(tuff_event *event, uint64_t timeout_ns, bool *is_reached,
                                     tuff_failure *failure);

/* Recordings */

/* Between these two calls the stream's work is kept, and does not run. Scalars and uploaded bytes
 * are kept as they are now; buffers and images are kept by reference. Calls that would wait, mark
 * an event, make an image or give the device host memory to write are refused. */
TUFF_API tuff_status tuff_stream_begin_recording(tuff_stream *stream);
TUFF_API tuff_status tuff_stream_end_recording(tuff_stream *stream, tuff_recording **recording);
TUFF_API void tuff_recording_destroy(tuff_recording *recording);

/* Runs a recording on any stream of its device. If its kernels print, this waits. */
TUFF_API tuff_status tuff_stream_replay(tuff_stream *stream, tuff_recording *recording);

#ifdef __cplusplus
}
#endif

#endif
