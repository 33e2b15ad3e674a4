/* The signature of a kernel, read from its types and attributes. */
#include "ir/kernel/interface.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/spirv.h"
#include "ir/kernel/layout.h"
#include "ir/kernel/spirv_attributes.h"

static uint32_t number_or(const tuff_attr *attr, uint32_t otherwise)
{
    return attr && attr->kind == TUFF_ATTR_INTEGER ? (uint32_t)attr->bits : otherwise;
}

uint32_t tuff_argument_number(const tuff_op *kernel, uint32_t i, const char *name)
{
    return number_or(tuff_argument_attr(kernel, i, name), 0);
}

const int64_t *tuff_kernel_numbers(tuff_module *module, const tuff_op *kernel,
                                   const tuff_attr *dictionary, const char *name, size_t count)
{
    const tuff_attr *numbers = tuff_dictionary_get(dictionary, name);
    if (numbers && (numbers->kind != TUFF_ATTR_DENSE_ARRAY || numbers->count != count))
        tuff_invalid(module, kernel, "has a malformed %s", name);
    return numbers ? numbers->ints : NULL;
}

/* A memref is passed as a buffer, which these storage classes never are. */
static bool can_be_buffer(const tuff_type *memref)
{
    const tuff_attr *space = memref->space;
    uint64_t in = space && space->enumeration == &tuff_storage_class_enum
                      ? space->bits
                      : SpvStorageClassStorageBuffer;
    return tuff_space_of(memref) == TUFF_SPACE_GLOBAL && in != SpvStorageClassPushConstant &&
           in != SpvStorageClassInput && in != SpvStorageClassOutput &&
           in != SpvStorageClassUniformConstant && in != SpvStorageClassImage;
}

/* Each of these returns false for a type that cannot be passed. */

static bool describe_memref(tuff_module *module, const tuff_type *type, tuff_parameter *p)
{
    if (type->element->kind == TUFF_TYPE_MEMREF) {
        if (type->rank != 1 || type->sizes[0] <= 0 || type->sizes[0] > INT32_MAX)
            return false;
        p->array_size = (uint32_t)type->sizes[0];
        type = type->element;
    }
    int64_t *strides = tuff_alloc_raw(&module->scratch, TUFF_MAX_RANK, sizeof *strides);
    if (!tuff_held_as(tuff_lane_type(type->element), &p->scalar) ||
        !tuff_strides_of(type, strides, &p->offset) || !can_be_buffer(type))
        return false;
    p->kind = TUFF_PARAMETER_MEMREF;
    p->lanes = (uint32_t)(tuff_storage_bytes(type->element) / tuff_scalar_bytes(p->scalar));
    p->rank = type->rank;
    p->sizes = type->sizes;
    p->strides = strides;
    return true;
}

static bool describe_handle(const tuff_type *type, tuff_parameter *p)
{
    enum { SAMPLED = 1, STORAGE = 2 }; /* the Sampled operand of OpTypeImage */
    if (type->kind == TUFF_TYPE_SPIRV_ARRAY) {
        p->array_size = type->length;
        type = type->element;
    }
    p->kind = TUFF_PARAMETER_SAMPLER;
    if (type->kind == TUFF_TYPE_SAMPLER)
        return true;
    const tuff_type *image = type->kind == TUFF_TYPE_SPIRV_SAMPLED_IMAGE ? type->element : type;
    if (image->kind != TUFF_TYPE_SPIRV_IMAGE || image->image.dimension != SpvDim2D ||
        image->image.arrayed || image->image.multisampled)
        return false;
    p->kind = image != type                     ? TUFF_PARAMETER_COMBINED_IMAGE
              : image->image.sampled == STORAGE ? TUFF_PARAMETER_STORAGE_IMAGE
                                                : TUFF_PARAMETER_SAMPLED_IMAGE;
    p->image_format = image->image.format;
    return tuff_scalar_of(image->element, &p->scalar) &&
           image->image.sampled == (p->kind == TUFF_PARAMETER_STORAGE_IMAGE ? STORAGE : SAMPLED);
}

static bool describe_block(tuff_module *module, const tuff_op *kernel, const tuff_type *pointer,
                           const tuff_attr *rules, tuff_parameter *p)
{
    bool is_buffer = pointer->variant == SpvStorageClassStorageBuffer ||
                     pointer->variant == SpvStorageClassUniform;
    if (!is_buffer || pointer->element->kind == TUFF_TYPE_SPIRV_RUNTIME_ARRAY)
        return false;
    tuff_block_layout layout = tuff_lay_out_block(module, kernel, pointer, rules);
    bool is_uniform =
        layout.pointer->variant == SpvStorageClassUniform && layout.block->variant == TUFF_BLOCK;
    p->kind = is_uniform ? TUFF_PARAMETER_UNIFORM_BLOCK : TUFF_PARAMETER_STORAGE_BLOCK;
    p->array_size = pointer->element->length;
    p->block_bytes = layout.bytes;
    p->block_stride = layout.tail_stride;
    return true;
}

static bool describe_number(const tuff_op *kernel, uint32_t i, const tuff_type *type,
                            tuff_parameter *p)
{
    const tuff_attr *axis = tuff_argument_attr(kernel, i, TUFF_WORKGROUP_SIZE_ATTR);
    bool is_shared_bytes = tuff_argument_attr(kernel, i, TUFF_SHARED_BYTES_ATTR) != NULL;
    p->kind = axis              ? TUFF_PARAMETER_WORKGROUP_SIZE
              : is_shared_bytes ? TUFF_PARAMETER_SHARED_BYTES
                                : TUFF_PARAMETER_SCALAR;
    p->axis = number_or(axis, 0);
    p->lanes = (uint32_t)tuff_element_count(type);
    return tuff_held_as(tuff_lane_type(type), &p->scalar) && p->axis < TUFF_AXIS_COUNT &&
           (p->kind == TUFF_PARAMETER_SCALAR || tuff_is_integer_or_index(type));
}

static bool describe_type(tuff_module *module, const tuff_op *kernel, uint32_t i,
                          const tuff_type *type, tuff_parameter *p)
{
    if (type->kind == TUFF_TYPE_MEMREF)
        return describe_memref(module, type, p);
    if (tuff_is_scalar(tuff_lane_type(type)))
        return describe_number(kernel, i, type, p);
    if (type->kind != TUFF_TYPE_SPIRV_POINTER)
        return describe_handle(type, p);
    if (type->variant == SpvStorageClassUniformConstant)
        return describe_handle(type->element, p);
    return describe_block(module, kernel, type, tuff_argument_attr(kernel, i, TUFF_LAYOUT_ATTR), p);
}

static inline tuff_assumptions read_assumptions(tuff_module *module, const tuff_op *kernel,
                                                uint32_t i, const char *distinct,
                                                const char *alignment)
{
    const tuff_attr *attrs = tuff_argument_attrs(kernel, i);
    tuff_assumptions assumptions = {tuff_dictionary_get(attrs, distinct) != NULL,
                                    number_or(tuff_dictionary_get(attrs, alignment), 0)};
    if (assumptions.alignment && !tuff_is_power_of_two(assumptions.alignment))
        tuff_invalid(module, kernel, "needs a power of two for the %s of argument %u", alignment,
                     i);
    return assumptions;
}

tuff_parameter tuff_describe_parameter(tuff_module *module, const tuff_op *kernel, uint32_t i)
{
    const tuff_type *type = tuff_body(kernel, 0)->arguments[i]->type;
    tuff_parameter p = {.lanes = 1, .binding = TUFF_ABSENT};
    if (!describe_type(module, kernel, i, type, &p))
        tuff_unsupported(module, kernel, "has argument %u of type %s, which no launch can pass", i,
                         tuff_show_type(module, type));
    const tuff_attr *attrs = tuff_argument_attrs(kernel, i);
    const tuff_attr *binding = tuff_dictionary_get(attrs, TUFF_BINDING_ATTR);
    if (binding && tuff_is_resource(&p)) {
        tuff_interface_var_abi abi = tuff_read_interface_var_abi(module, kernel, binding);
        p.set = abi.set;
        p.binding = abi.binding;
    }
    p.access = (tuff_dictionary_get(attrs, TUFF_READS_ATTR) ? TUFF_ACCESS_READ : 0) |
               (tuff_dictionary_get(attrs, TUFF_WRITES_ATTR) ? TUFF_ACCESS_WRITE : 0);
    p.first_word = number_or(tuff_dictionary_get(attrs, TUFF_FIRST_WORD_ATTR), TUFF_ABSENT);
    p.keeps_offset = tuff_dictionary_get(attrs, TUFF_KEEPS_OFFSET_ATTR) != NULL;
    p.needs_whole_buffer = tuff_dictionary_get(attrs, TUFF_WHOLE_BUFFER_ATTR) != NULL;
    p.has_address = tuff_dictionary_get(attrs, TUFF_ADDRESS_WORD_ATTR) != NULL;
    p.address_word = number_or(tuff_dictionary_get(attrs, TUFF_ADDRESS_WORD_ATTR), 0);
    p.specialization = number_or(tuff_dictionary_get(attrs, TUFF_SPECIALIZATION_ATTR), TUFF_ABSENT);
    p.required = read_assumptions(module, kernel, i, TUFF_DISTINCT_ATTR, TUFF_ALIGNMENT_ATTR);
    const int64_t *limit = tuff_kernel_numbers(module, kernel, attrs, TUFF_INDEX_LIMIT_ATTR, 2);
    p.is_limited = limit != NULL;
    p.least = limit ? limit[0] : 0;
    p.most = limit ? limit[1] : 0;
    p.fast = read_assumptions(module, kernel, i, TUFF_FAST_DISTINCT_ATTR, TUFF_FAST_ALIGNMENT_ATTR);
    return p;
}

/* A message is [text, type...] for a gpu.printf, and [text, file, line, column] for an assertion.
 */
enum { MESSAGE_TEXT, MESSAGE_FILE, MESSAGE_LINE, MESSAGE_COLUMN, ASSERTION_ITEMS };

const tuff_attr *tuff_message_attr(tuff_module *module, const tuff_op *op)
{
    tuff_context *ctx = module->ctx;
    const tuff_attr **items =
        TUFF_NEW(&module->scratch, const tuff_attr *, ASSERTION_ITEMS + op->operand_count);
    if (op->code == TUFF_GPU_PRINTF) {
        items[MESSAGE_TEXT] = tuff_get(op, TUFF_KEY_FORMAT);
        for (uint32_t i = 0; i < op->operand_count; i++)
            items[i + 1] = tuff_attr_for_type(ctx, tuff_operand(op, i)->type);
        return tuff_array_attr(ctx, items, op->operand_count + 1);
    }
    tuff_report place = {0};
    tuff_locate(module, op->location, &place);
    items[MESSAGE_TEXT] = tuff_get(op, TUFF_KEY_MSG);
    items[MESSAGE_FILE] = tuff_string_attr(ctx, place.file ? place.file : "");
    items[MESSAGE_LINE] = tuff_int_attr(ctx, TUFF_I32, place.line);
    items[MESSAGE_COLUMN] = tuff_int_attr(ctx, TUFF_I32, place.column);
    return tuff_array_attr(ctx, items, ASSERTION_ITEMS);
}

static bool read_message(tuff_arena *arena, const tuff_attr *attr, tuff_message *message)
{
    if (attr->kind != TUFF_ATTR_ARRAY || attr->count == 0 ||
        attr->items[MESSAGE_TEXT]->kind != TUFF_ATTR_STRING)
        return false;
    *message = (tuff_message){.text = attr->items[MESSAGE_TEXT]->text, .file = ""};
    if (attr->count == ASSERTION_ITEMS && attr->items[MESSAGE_FILE]->kind == TUFF_ATTR_STRING) {
        message->is_assertion = true;
        message->file = attr->items[MESSAGE_FILE]->text;
        message->line = number_or(attr->items[MESSAGE_LINE], 0);
        message->column = number_or(attr->items[MESSAGE_COLUMN], 0);
        return true;
    }
    tuff_scalar *arguments = TUFF_NEW(arena, tuff_scalar, attr->count);
    message->arguments = arguments;
    for (size_t i = 1; i < attr->count; i++)
        if (attr->items[i]->kind != TUFF_ATTR_TYPE ||
            !tuff_scalar_of(attr->items[i]->type, &arguments[message->argument_count++]))
            return false;
    return true;
}

static void read_messages(tuff_module *module, const tuff_op *kernel, tuff_signature *s)
{
    const tuff_attr *list = tuff_dictionary_get(kernel->extra, TUFF_MESSAGES_ATTR);
    s->messages_binding =
        number_or(tuff_dictionary_get(kernel->extra, TUFF_MESSAGES_BINDING_ATTR), TUFF_ABSENT);
    if (!list)
        return;
    bool is_sound = list->kind == TUFF_ATTR_ARRAY;
    tuff_message *messages = TUFF_NEW(&module->scratch, tuff_message, list->count + 1);
    for (size_t i = 0; is_sound && i < list->count; i++)
        is_sound = read_message(&module->scratch, list->items[i], &messages[i]);
    if (!is_sound)
        tuff_invalid(module, kernel, "has a malformed " TUFF_MESSAGES_ATTR);
    s->messages = messages;
    s->message_count = (uint32_t)list->count;
}

/* Without the attribute, the kernel reads its place in the grid straight from the device. */
static void read_grid(tuff_module *module, const tuff_op *kernel, tuff_signature *s)
{
    const int64_t *words = tuff_kernel_numbers(module, kernel, kernel->extra, TUFF_GRID_WORDS_ATTR,
                                               2 * TUFF_AXIS_COUNT);
    const int64_t *limits =
        tuff_kernel_numbers(module, kernel, kernel->extra, TUFF_GRID_LIMIT_ATTR, TUFF_AXIS_COUNT);
    for (int axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        s->grid_limit[axis] = limits ? (uint32_t)limits[axis] : 0;
        s->can_split[axis] = words != NULL;
        s->grid_base_word[axis] = words ? (uint32_t)words[axis] : TUFF_ABSENT;
        s->grid_size_word[axis] = words ? (uint32_t)words[TUFF_AXIS_COUNT + axis] : TUFF_ABSENT;
    }
}

static const tuff_attr *needs_of(tuff_module *module, const tuff_op *kernel)
{
    const tuff_attr *needs = tuff_dictionary_get(kernel->extra, TUFF_NEEDS_ATTR);
    if (needs && needs->kind != TUFF_ATTR_DICTIONARY)
        tuff_invalid(module, kernel, "has a malformed " TUFF_NEEDS_ATTR);
    return needs;
}

void tuff_note_need(tuff_module *module, tuff_op *kernel, tuff_feature feature)
{
    const tuff_attr *needs = needs_of(module, kernel);
    const char *name = tuff_feature_name(feature);
    if (feature != TUFF_FEATURE_none && !tuff_dictionary_get(needs, name))
        tuff_set_named(module, kernel, TUFF_NEEDS_ATTR,
                       tuff_dictionary_with(module->ctx, needs, name, tuff_unit_attr(module->ctx)));
}

static void read_needs(tuff_module *module, const tuff_op *kernel, tuff_signature *s)
{
    const tuff_attr *needs = needs_of(module, kernel);
    for (tuff_feature feature = 1; needs && feature < TUFF_FEATURE_COUNT; feature++)
        s->needs[feature] = tuff_dictionary_get(needs, tuff_feature_name(feature)) != NULL;
}

static void read_workgroup(tuff_module *module, const tuff_op *kernel, tuff_signature *s)
{
    if (!tuff_dictionary_get(kernel->extra, TUFF_ENTRY_POINT_ABI))
        tuff_invalid(module, kernel, "has no workgroup size; run --set-workgroup-size first");
    tuff_entry_point_abi abi = tuff_entry_point_abi_of(module, kernel);
    for (int axis = 0; axis < TUFF_AXIS_COUNT; axis++)
        s->workgroup_size[axis] = abi.workgroup_size[axis];
    for (uint32_t i = 0; i < s->parameter_count; i++)
        if (s->parameters[i].kind == TUFF_PARAMETER_WORKGROUP_SIZE)
            s->workgroup_size[s->parameters[i].axis] = 0;
    s->subgroup_size = abi.subgroup_size;
    s->least_subgroup = number_or(tuff_dictionary_get(kernel->extra, TUFF_LEAST_SUBGROUP_ATTR), 0);
    s->needs_full_subgroups = tuff_dictionary_get(kernel->extra, TUFF_FULL_SUBGROUPS_ATTR) != NULL;
    s->workgroup_bytes =
        number_or(tuff_dictionary_get(kernel->extra, TUFF_WORKGROUP_BYTES_ATTR), 0);
}

const tuff_signature *tuff_kernel_signature(tuff_module *module, const tuff_op *kernel)
{
    if (!tuff_dictionary_get(kernel->extra, TUFF_BOUND_ATTR))
        tuff_invalid(module, kernel, "has no signature yet; run --assign-bindings first");
    tuff_signature *s = TUFF_NEW(&module->scratch, tuff_signature, 1);
    s->name = tuff_symbol_name(kernel);
    s->index_bits = tuff_bound_index_bits(tuff_target_of(module, kernel));
    s->parameter_count = tuff_leading_arguments(kernel).count;
    tuff_parameter *parameters = TUFF_NEW(&module->scratch, tuff_parameter, s->parameter_count);
    for (uint32_t i = 0; i < s->parameter_count; i++)
        parameters[i] = tuff_describe_parameter(module, kernel, i);
    s->parameters = parameters;
    s->constant_words = number_or(tuff_dictionary_get(kernel->extra, TUFF_CONSTANT_WORDS_ATTR), 0);
    s->constants_binding =
        number_or(tuff_dictionary_get(kernel->extra, TUFF_CONSTANTS_BINDING_ATTR), TUFF_ABSENT);
    s->fast_specialization = tuff_dictionary_get(kernel->extra, TUFF_FAST_VARIANT_ATTR)
                                 ? TUFF_FAST_SPECIALIZATION
                                 : TUFF_ABSENT;
    read_workgroup(module, kernel, s);
    read_needs(module, kernel, s);
    read_grid(module, kernel, s);
    read_messages(module, kernel, s);
    return s;
}
