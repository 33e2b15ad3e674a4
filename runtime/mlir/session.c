/* The process's device, opened at the first launch. TUFF_DEVICE chooses it, by index or name. */
#include "runtime/mlir/session.h"

#include "runtime/kernel.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Never closed: by the time exit handlers run, the driver may have taken itself down. */
static struct {
    tuff_mutex lock;
    tuff_device *device;
    tuff_stream *stream;
} session;

__attribute__((constructor)) static void init_session(void)
{
    tuff_mutex_init(&session.lock);
}

void session_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fflush(stdout);
    (void)fputs("tuff_mlir_runtime: error: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    (void)fflush(NULL);
    _Exit(EXIT_FAILURE); /* exit would run the runner's destructors under its own JIT code */
}

void *session_resize(void *memory, size_t bytes)
{
    void *resized = realloc(memory, bytes + 1);
    if (!resized)
        session_die("out of host memory");
    return resized;
}

static void print(void *user, const char *text, size_t length)
{
    (void)fwrite(text, 1, length, user);
}

static void open_session(void)
{
    const tuff_device_options device = {sizeof device, .device = getenv("TUFF_DEVICE")};
    const tuff_stream_options stream = {sizeof stream, .print = print, .user = stdout};
    tuff_failure failure;
    if (tuff_device_create(&device, &session.device, &failure) != TUFF_OK ||
        tuff_stream_create(session.device, &stream, &session.stream, &failure) != TUFF_OK)
        session_die("%s", failure.message);
}

static tuff_argument argument_for(const session_launch *launch, const tuff_parameter *parameter)
{
    if (parameter->binding == TUFF_ABSENT)
        session_die("kernel '%s' takes scalars or push constants, which these calls cannot pass",
                    launch->entry);
    for (size_t i = launch->binding_count; i-- > 0;) {
        const session_binding *bound = &launch->bindings[i];
        if (bound->set == parameter->set && bound->binding == parameter->binding)
            return tuff_argument_host(bound->memory, bound->bytes);
    }
    session_die("kernel '%s' was given no memref for set %u, binding %u", launch->entry,
                (unsigned)parameter->set, (unsigned)parameter->binding);
}

/* Takes an argument's words off the front. */
static tuff_argument unpack(const tuff_kernel *kernel, size_t index, const int64_t **words)
{
    tuff_argument_type type;
    (void)tuff_kernel_argument_type(kernel, index, &type);
    const int64_t *own = (*words)++;
    if (type.kind == TUFF_ARGUMENT_SCALAR)
        return (tuff_argument){TUFF_ARGUMENT_SCALAR, .as.scalar = {type.scalar, (uint64_t)*own}};
    tuff_memref memref = {.scalar = type.scalar,
                          .lanes = type.lanes,
                          .offset = own[1],
                          .rank = (uint32_t)own[2],
                          .sizes = own + 3,
                          .strides = own + 3 + own[2]};
    memcpy(&memref.host, own, sizeof memref.host);
    *words = memref.strides + memref.rank;
    return tuff_argument_memref(memref);
}

void session_run(const session_launch *launch)
{
    tuff_mutex_lock(&session.lock);
    if (!session.device)
        open_session();
    tuff_kernel *kernel; /* the device remembers it, with its pipeline, for the next launch */
    tuff_failure failure;
    if (tuff_kernel_create(session.device, launch->spirv, launch->spirv_bytes, launch->entry,
                           &kernel, &failure) != TUFF_OK)
        session_die("%s", failure.message);

    size_t count = tuff_kernel_argument_count(kernel);
    tuff_argument *arguments = session_resize(NULL, count * sizeof *arguments);
    const int64_t *words = launch->words;
    for (size_t i = 0; i < count; i++)
        arguments[i] = words ? unpack(kernel, i, &words)
                             : argument_for(launch, &kernel->signature.parameters[i]);
    if (vulkanLaunch(session.stream, kernel, launch->grid[0], launch->grid[1], launch->grid[2],
                     arguments, count) != TUFF_OK ||
        tuff_stream_synchronize(session.stream) != TUFF_OK)
        session_die("%s", tuff_stream_error(session.stream));
    free(arguments);
    tuff_kernel_destroy(kernel);
    tuff_mutex_unlock(&session.lock);
}
