/* Any bytes get a message or load as a program, even with a right size and checksum put in. Loading
 * stops where it would need a device. */
#include "machine/file.h"
#include "program/program.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>

static tuff_device *refuse_device(void *was_asked)
{
    *(bool *)was_asked = true;
    return NULL;
}

static void load(const char *file, size_t size)
{
    bool needs_device = false;
    const tuff_program_source source = {NULL, file, size, .open_device = refuse_device,
                                        .user = &needs_device};
    tuff_program *program;
    tuff_error error = {""};
    tuff_status status = tuff_program_open(&source, NULL, &program, &error);
    if (status == TUFF_NO_MEMORY || (status != TUFF_OK && !needs_device && !*error.message))
        fuzz_fail("loading fails with status %d: '%s'", status, error.message);
    const tuff_function *function;
    for (size_t i = 0; (function = tuff_program_function_at(program, i)); i++)
        if (!tuff_program_function(program, function->name))
            fuzz_fail("'%s' is listed, and not found", function->name);
    tuff_program_destroy(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *file = fuzz_string(data, size);
    load(file, size);
    tuff_seal_program(file, size);
    load(file, size);
    free(file);
    return 0;
}
