/* The runtime reads any words as a SPIR-V module with a signature, or refuses them with a message.
 */
#include "runtime/reflect.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>

static void read_signature(const char *text)
{
    tuff_signature signature;
    void *storage = malloc(tuff_signature_storage(text));
    if (storage && !tuff_signature_parse(&signature, text, storage) &&
        tuff_signature_format(&signature, NULL, 0) == 0)
        fuzz_fail("a signature that was read cannot be written");
    free(storage);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *words = fuzz_string(data, size / 4 * 4);
    tuff_allocator allocator = {0};
    tuff_failure failure = {0};
    tuff_reflection reflection = {0};
    tuff_spirv_code module;
    tuff_target target;
    tuff_target_init_default(&target);
    const char *name;
    tuff_status status =
        tuff_spirv_find_module((tuff_spirv_code){words, size / 4}, NULL, &module, &name, &failure);
    if (status == TUFF_OK)
        status = tuff_spirv_reflect(module, name, &target, &allocator, &reflection, &failure);
    if (status == TUFF_OK && reflection.signature_text)
        read_signature(reflection.signature_text);
    if (status != TUFF_OK && failure.message[0] == '\0')
        fuzz_fail("a module is refused with no message");
    tuff_reflection_release(&reflection, &allocator);
    free(words);
    return 0;
}
