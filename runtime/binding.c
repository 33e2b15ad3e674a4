/* A binding is a launch that stops short of its dispatch, and keeps its descriptors. Launching it
 * reads only the scalars, so costs the same for an array of any size. */
#include "runtime/binding.h"

static void finalize(tuff_object *object)
{
    tuff_binding *binding = (tuff_binding *)object;
    tuff_batch_release(&binding->holder);
    tuff_buffer_release(binding->extras.constants);
    tuff_buffer_release(binding->extras.messages);
    tuff_rt_free(&object->device->allocator, binding->scratch.items);
}

static tuff_status bind(tuff_binding *binding, const tuff_argument *arguments, size_t count)
{
    tuff_launch *launch = &binding->launch;
    tuff_status status = tuff_launch_take_scratch(launch, &binding->scratch);
    if (status == TUFF_OK)
        status = tuff_launch_read_arguments(launch, arguments, count);
    bool needs_host = launch->kernel->prints;
    for (uint32_t i = 0; i < launch->operand_count; i++)
        needs_host |= launch->operands[i].is_host;
    if (status == TUFF_OK && needs_host)
        return TUFF_FAIL(&launch->stream->failure, TUFF_UNSUPPORTED,
                         "kernel '%s' cannot be bound, since it prints or is given host memory",
                         launch->kernel->signature.name);
    if (status == TUFF_OK)
        status = tuff_launch_bind(launch);
    if (status == TUFF_OK)
        status = tuff_launch_make_extras(launch, &binding->extras);
    if (status == TUFF_OK)
        status = tuff_launch_use_all(launch, &binding->holder, binding->extras);
    if (status == TUFF_OK && !launch->kernel->pushes_descriptors)
        status = tuff_launch_write_sets(launch, &binding->holder, binding->sets);
    return status;
}

tuff_status tuff_binding_create(tuff_stream *stream, tuff_kernel *kernel,
                                const tuff_argument *arguments, size_t count,
                                tuff_binding **binding)
{
    *binding = NULL;
    tuff_status status = tuff_launch_check_kernel(stream, kernel);
    if (status == TUFF_OK)
        status = tuff_stream_refuse_in_recording(stream, "make a binding");
    if (status != TUFF_OK)
        return status;
    tuff_binding *made = tuff_object_create(stream->object.device, sizeof *made, finalize);
    if (!made)
        return TUFF_FAIL_NO_MEMORY(&stream->failure);
    made->holder.device = stream->object.device;
    made->launch = (tuff_launch){.stream = stream, .kernel = kernel};
    status = bind(made, arguments, count);
    made->launch.binding = made;
    *binding = tuff_object_hand_out(made, status);
    return status;
}

void tuff_binding_destroy(tuff_binding *binding)
{
    tuff_object_take_back(binding);
}

/* Neighbouring words go up together. */
typedef struct update {
    const tuff_launch *launch;
    uint32_t first, end;
    tuff_status status;
} update;

static void flush(update *u)
{
    if (u->status == TUFF_OK)
        u->status = tuff_stream_upload(u->launch->stream, u->launch->binding->extras.constants,
                                       sizeof(uint32_t) * u->first, u->launch->constants + u->first,
                                       sizeof(uint32_t) * (u->end - u->first));
}

static void add_words(update *u, uint32_t first, uint32_t count)
{
    if (first == TUFF_ABSENT)
        return;
    if (first != u->end) {
        flush(u);
        u->first = first;
    }
    u->end = first + count;
}

tuff_status tuff_binding_update_constants(const tuff_launch *launch)
{
    const tuff_signature *signature = &launch->kernel->signature;
    update u = {launch};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const tuff_parameter *p = &signature->parameters[i];
        if (p->kind == TUFF_PARAMETER_SCALAR)
            add_words(&u, p->first_word, tuff_parameter_words(p, signature->index_bits));
    }
    for (int axis = 0; axis < 3; axis++) {
        add_words(&u, signature->grid_base_word[axis], 1);
        add_words(&u, signature->grid_size_word[axis], 1);
    }
    flush(&u);
    return u.status;
}

tuff_status tuff_binding_launch(tuff_stream *stream, tuff_binding *binding, int64_t grid_x,
                                int64_t grid_y, int64_t grid_z, const tuff_argument *arguments,
                                size_t count)
{
    tuff_status status = tuff_launch_check_kernel(stream, binding ? binding->launch.kernel : NULL);
    if (status != TUFF_OK || !binding)
        return status;
    tuff_launch launch = binding->launch;
    launch.stream = stream;
    launch.is_empty = false;
    launch.workgroup_threads = 1;
    status = tuff_launch_read_grid(&launch, (const int64_t[]){grid_x, grid_y, grid_z});
    if (status == TUFF_OK)
        status = tuff_launch_read_arguments(&launch, arguments, count);
    return status != TUFF_OK || launch.is_empty ? status : tuff_launch_dispatch(&launch);
}
