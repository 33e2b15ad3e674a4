/* A device behind the mock, and the kernels in test/unit/kernels. */
#include "test/unit/rig.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>

tuff_status rig_create_device(const tuff_device_options *options, tuff_device **device,
                              tuff_failure *failure)
{
    const tuff_vulkan_options vulkan = {sizeof vulkan, mock_get_instance_proc_addr};
    tuff_device_options counted = options ? *options : (tuff_device_options){sizeof counted};
    counted.allocator = &mock_allocator;
    return tuff_device_adopt(&vulkan, &counted, device, failure);
}

rig rig_open(int kind, const tuff_stream_options *options)
{
    mock.validates = true;
    mock.is_discrete = kind != RIG_AS_IT_IS;
    mock.is_vulkan_1_0 = kind == RIG_VULKAN_1_0;
    rig r;
    tuff_failure failure;
    ck_assert_msg(rig_create_device(NULL, &r.device, &failure) == TUFF_OK, "%s", failure.message);
    ck_assert_int_eq(tuff_stream_create(r.device, options, &r.stream, NULL), TUFF_OK);
    return r;
}

void rig_close(rig r)
{
    tuff_device_destroy(r.device); /* first, since any order must do */
    tuff_stream_destroy(r.stream);
    ck_assert_int_eq(mock.complaints, 0);
    ck_assert_int_eq(mock.objects, 0);
    ck_assert_int_eq(mock.host_bytes, 0);
}

static void write_signature(char **end, const char *name, const char *signature)
{
    *end += sprintf(*end, "OpSourceExtension \"tuff-signature 1 \\\"%s\\\" ", name);
    for (; *signature; signature++)
        *end += sprintf(*end, *signature == '"' ? "\\%c" : "%c", *signature);
    *end += sprintf(*end, "\"\n");
}

rig_spirv rig_assemble(const char *name, const char *signature)
{
    char line[512], text[16384], *end = text;
    (void)snprintf(line, sizeof line, TUFF_SOURCE_DIR "/test/unit/kernels/%s.spvasm", name);
    FILE *file = fopen(line, "r");
    ck_assert_ptr_nonnull(file);
    while (fgets(line, sizeof line, file)) {
        if (signature && strcmp(line, "; SIGNATURE\n") == 0)
            write_signature(&end, name, signature);
        end += sprintf(end, "%s", line);
    }
    (void)fclose(file);

    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_0);
    spv_binary binary;
    ck_assert_int_eq(spvTextToBinary(context, text, (size_t)(end - text), &binary, NULL),
                     SPV_SUCCESS);
    rig_spirv spirv = {.bytes = binary->wordCount * sizeof(uint32_t)};
    ck_assert_uint_le(spirv.bytes, sizeof spirv.words);
    memcpy(spirv.words, binary->code, spirv.bytes);
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return spirv;
}

tuff_kernel *rig_kernel(rig r, const char *name, const char *signature)
{
    rig_spirv spirv = rig_assemble(name, signature);
    tuff_kernel *kernel;
    tuff_failure failure;
    tuff_status status =
        tuff_kernel_create(r.device, spirv.words, spirv.bytes, NULL, &kernel, &failure);
    ck_assert_msg(status == TUFF_OK, "%s", failure.message);
    return kernel;
}

tuff_buffer *rig_counting_buffer(rig r, uint32_t first, size_t count)
{
    uint32_t *words = malloc(count * sizeof *words + 1);
    for (size_t i = 0; i < count; i++)
        words[i] = first + (uint32_t)i;
    tuff_buffer *buffer;
    ck_assert_int_eq(tuff_buffer_create(r.device, count * sizeof *words, &buffer, NULL), TUFF_OK);
    RIG_OK(r, tuff_stream_upload(r.stream, buffer, 0, words, count * sizeof *words));
    free(words);
    return buffer;
}

tuff_status rig_add(tuff_stream *stream, tuff_kernel *add, tuff_buffer *from, tuff_buffer *to,
                    int amount)
{
    const tuff_argument arguments[] = {tuff_argument_buffer(from), tuff_argument_buffer(to),
                                       tuff_argument_int(TUFF_I32, amount)};
    return vulkanLaunch(stream, add, (int64_t)tuff_buffer_size(to) / 4, 1, 1, arguments, 3);
}

uint32_t rig_word(rig r, tuff_buffer *buffer, size_t index)
{
    uint32_t word = 0;
    RIG_OK(r, tuff_stream_download(r.stream, &word, buffer, index * sizeof word, sizeof word));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    return word;
}
