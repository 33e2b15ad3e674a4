/* What the runtime's tests share: a device behind the mock, and the kernels in test/unit/kernels.
 */
#ifndef TUFF_TEST_RIG_H
#define TUFF_TEST_RIG_H

#include "support/common.h"
#include "test/unit/mock_vulkan.h"
#include "test/unit/unit.h"

#include <string.h>

/* The device is taken to be lavapipe. Looping a test over these covers unified and staged memory,
 * and pushed and pooled descriptors. */
enum { RIG_AS_IT_IS, RIG_DISCRETE, RIG_VULKAN_1_0, RIG_KINDS };

typedef struct rig {
    tuff_device *device;
    tuff_stream *stream;
} rig;

typedef struct rig_spirv {
    uint32_t words[1024];
    size_t bytes;
} rig_spirv;

/* `add` as tuff would describe it: (memref<?xi32>, memref<?xi32>, i32), with a grid that splits. */
#define RIG_ADD_SIGNATURE                                                              \
    "parameters=3 x=1 base-x=1 y=1 z=1 words=4;"                                       \
    " i32 memref binding=0 access=1 rank=1 sizes=? strides=1 word=2 specialization=1;" \
    " i32 memref binding=1 access=2 rank=1 sizes=? strides=1 word=3 specialization=2;" \
    " i32 scalar word=0;"

#define RIG_OK(r, call) \
    ck_assert_msg((call) == TUFF_OK, "%s: %s", #call, tuff_stream_error((r).stream))
#define RIG_SAME(a, b, bytes) ck_assert_msg(memcmp(a, b, bytes) == 0, "%s is not %s", #a, #b)
#define RIG_CONTAINS(text, part) ck_assert_msg(strstr(text, part), "'%s' lacks '%s'", text, part)
#define RIG_FAILS(r, call, status, part)                   \
    do {                                                   \
        ck_assert_int_eq(call, status);                    \
        RIG_CONTAINS(tuff_stream_error((r).stream), part); \
    } while (0)

/* Opens a device through the mock as it now stands, with the mock's allocator. */
tuff_status rig_create_device(const tuff_device_options *options, tuff_device **device,
                              tuff_failure *failure);

/* Opens a device under the validation layer. rig_close checks that it was silent, and that nothing
 * has leaked. */
rig rig_open(int kind, const tuff_stream_options *options);
void rig_close(rig r);

/* `signature` is what follows the kernel's name in one; NULL makes another compiler's module. */
rig_spirv rig_assemble(const char *name, const char *signature);
tuff_kernel *rig_kernel(rig r, const char *name, const char *signature);

/* A buffer of `count` words: first, first + 1, and so on. */
tuff_buffer *rig_counting_buffer(rig r, uint32_t first, size_t count);

/* Launches `add`, with RIG_ADD_SIGNATURE, over the whole of two buffers. */
tuff_status rig_add(tuff_stream *stream, tuff_kernel *add, tuff_buffer *from, tuff_buffer *to,
                    int amount);

/* Synchronizes, and returns one word of the buffer. */
uint32_t rig_word(rig r, tuff_buffer *buffer, size_t index);

#endif
