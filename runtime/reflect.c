/* One pass over a module notes what each id is; a second, over the kernel's call tree, finds which
 * variables it uses. Any words at all may be read safely. This is not validation: a driver may
 * still object to a module that passes. */
#include "runtime/reflect.h"

#include "support/capability.h"
#include "support/writer.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3, MOST_IDS = 1 << 22 };

typedef struct id_facts {
    uint32_t id; /* 0 while its place in the table is free */
    uint32_t at; /* the word where it is defined */
    uint32_t set, binding, stride;
    uint32_t variable, element;        /* that a pointer or a handle comes from, as in a place */
    uint32_t bytes;                    /* of a type, less any trailing runtime array */
    uint32_t last_member, last_offset; /* of a struct: the member that lies furthest in */
    uint32_t read_only_members;
    uint32_t next_to_visit; /* of a function */
    bool has_binding, is_buffer_block, is_read_only, is_used;
} id_facts;

typedef struct reader {
    tuff_spirv_code code;
    const tuff_target *target;
    const tuff_allocator *allocator;
    tuff_reflection *found;
    tuff_failure *failure;
    id_facts *ids; /* a hash table, and behind it the entry for what is no id */
    uint32_t bound, id_bits;
    uint32_t function, entry_count;
    uint32_t size_ids[3], size_constant; /* the two ways to give a workgroup size by ids */
} reader;

static const char *string_at(tuff_spirv_instruction in, uint32_t index)
{
    bool ends =
        index < in.count && memchr(in.words + index, 0, (in.count - index) * sizeof(uint32_t));
    return ends ? (const char *)(in.words + index) : "";
}

static bool is_kernel(tuff_spirv_instruction in)
{
    return in.op == SpvOpEntryPoint && tuff_word(in, 1) == SpvExecutionModelGLCompute &&
           *string_at(in, 3);
}

/* The words of the first module in `code`, or 0 if it is cut short. */
static size_t module_length(tuff_spirv_code code)
{
    size_t at = HEADER_WORDS;
    SpvOp last = SpvOpNop;
    while (at < code.count && code.words[at] != SpvMagicNumber) {
        tuff_spirv_instruction in = tuff_instruction_at(code, at);
        if (in.count == 0 || in.count > code.count - at)
            return 0;
        if (in.op == SpvOpFunction || in.op == SpvOpFunctionEnd)
            last = in.op;
        at += in.count;
    }
    return last == SpvOpFunctionEnd ? at : 0;
}

static tuff_status fail_not_spirv(tuff_spirv_code code, tuff_failure *failure)
{
    const uint32_t swapped_magic = 0x03022307;
    if (code.count > 0 && code.words[0] == swapped_magic)
        return TUFF_FAIL(failure, TUFF_UNSUPPORTED, "the SPIR-V is in the other byte order");
    return TUFF_FAIL(failure, TUFF_INVALID, "not binary SPIR-V: it lacks the magic number");
}

tuff_status tuff_spirv_find_module(tuff_spirv_code all, const char *entry, tuff_spirv_code *module,
                                   const char **name, tuff_failure *failure)
{
    if (all.count == 0 || all.words[0] != SpvMagicNumber)
        return fail_not_spirv(all, failure);
    char names[512];
    tuff_writer list = tuff_writer_over(names, sizeof names);
    size_t matches = 0;
    while (all.count > 0) {
        tuff_spirv_code one = {all.words, module_length(all)};
        if (one.count == 0)
            return TUFF_FAIL(failure, TUFF_INVALID, "the SPIR-V is damaged or cut short");
        for (size_t at = HEADER_WORDS; at < one.count; at += tuff_instruction_at(one, at).count) {
            tuff_spirv_instruction in = tuff_instruction_at(one, at);
            if (!is_kernel(in))
                continue;
            tuff_writer_add(&list, "%s'%s'", list.length ? ", " : "", string_at(in, 3));
            if (!entry || strcmp(entry, string_at(in, 3)) == 0) {
                *module = one;
                *name = string_at(in, 3);
                matches++;
            }
        }
        all = (tuff_spirv_code){all.words + one.count, all.count - one.count};
    }
    if (matches == 1)
        return TUFF_OK;
    if (list.length == 0)
        return TUFF_FAIL(failure, TUFF_INVALID, "the SPIR-V has no compute entry point");
    if (!entry)
        return TUFF_FAIL(failure, TUFF_INVALID, "the SPIR-V has several kernels; name one of %s",
                         names);
    return TUFF_FAIL(failure, TUFF_INVALID, "the SPIR-V has %s named '%s'; its kernels are %s",
                     matches ? "several kernels" : "no kernel", entry, names);
}

/* Ids may be sparse, so a module's bound says little about how many it has. An id gets its entry,
 * blank, when it is first asked about. */
static id_facts *facts(const reader *r, uint32_t id)
{
    uint32_t capacity = UINT32_C(1) << r->id_bits;
    if (id == 0 || id >= r->bound)
        return &r->ids[capacity];
    uint32_t place = id * UINT32_C(0x9E3779B1) >> (32 - r->id_bits);
    while (r->ids[place].id != id && r->ids[place].id != 0)
        place = (place + 1) % capacity;
    r->ids[place].id = id;
    return &r->ids[place];
}

static tuff_spirv_instruction definition(const reader *r, uint32_t id)
{
    uint32_t at = facts(r, id)->at;
    return at ? tuff_instruction_at(r->code, at) : (tuff_spirv_instruction){.op = SpvOpNop};
}

/* A specialization constant counts as its default. */
static uint32_t constant(const reader *r, uint32_t id)
{
    tuff_spirv_instruction in = definition(r, id);
    return in.op == SpvOpConstant || in.op == SpvOpSpecConstant ? tuff_word(in, 3) : 0;
}

tuff_status tuff_spirv_require(const tuff_target *target, tuff_feature feature, const char *name,
                               tuff_failure *failure)
{
    const tuff_driver_fault *fault = tuff_fault_of(feature);
    if (tuff_target_has(target, feature) == !fault)
        return TUFF_OK;
    if (fault)
        return TUFF_FAIL(failure, TUFF_UNSUPPORTED,
                         "kernel '%s' cannot run on this driver, which %s; compile it for the "
                         "device's own target, or add +%s to yours",
                         name, fault->symptom, tuff_feature_name(feature));
    return TUFF_FAIL(failure, TUFF_UNSUPPORTED, "kernel '%s' needs %s, which the device lacks",
                     name, tuff_feature_name(feature));
}

static tuff_status require(const reader *r, tuff_feature feature)
{
    return tuff_spirv_require(r->target, feature, r->found->name, r->failure);
}

static tuff_status note_capability(reader *r, SpvCapability code)
{
    const tuff_capability *capability = tuff_capability_find(r->target, code);
    if (!capability)
        return TUFF_FAIL(
            r->failure, TUFF_UNSUPPORTED,
            "kernel '%s' needs SPIR-V capability %u, which this runtime does not enable",
            r->found->name, (unsigned)code);
    r->found->uses_matrices |= capability->feature == TUFF_FEATURE_cooperativeMatrix;
    r->found->uses_subgroups |=
        strstr(capability->name, "GroupNonUniform") || r->found->uses_matrices;
    return require(r, capability->feature);
}

static void note_decoration(reader *r, tuff_spirv_instruction in)
{
    id_facts *id = facts(r, tuff_word(in, 1));
    switch (tuff_word(in, 2)) {
    case SpvDecorationDescriptorSet:
        id->set = tuff_word(in, 3);
        break;
    case SpvDecorationBinding:
        id->binding = tuff_word(in, 3);
        id->has_binding = true;
        break;
    case SpvDecorationArrayStride:
        id->stride = tuff_word(in, 3);
        break;
    case SpvDecorationBufferBlock:
        id->is_buffer_block = true;
        break;
    case SpvDecorationNonWritable:
        id->is_read_only = true;
        break;
    case SpvDecorationBuiltIn:
        if (tuff_word(in, 3) == SpvBuiltInWorkgroupSize)
            r->size_constant = tuff_word(in, 1);
        r->found->reads_subgroup_id |= tuff_word(in, 3) == SpvBuiltInSubgroupId;
        r->found->reads_subgroup_count |= tuff_word(in, 3) == SpvBuiltInNumSubgroups;
        break;
    default:
        break;
    }
}

static void note_member_decoration(reader *r, tuff_spirv_instruction in)
{
    id_facts *id = facts(r, tuff_word(in, 1));
    if (tuff_word(in, 3) == SpvDecorationNonWritable)
        id->read_only_members++;
    if (tuff_word(in, 3) == SpvDecorationOffset && tuff_word(in, 4) >= id->last_offset) {
        id->last_member = tuff_word(in, 2);
        id->last_offset = tuff_word(in, 4);
    }
}

static void note_execution_mode(reader *r, tuff_spirv_instruction in)
{
    for (uint32_t axis = 0; axis < 3 && tuff_word(in, 1) == r->function; axis++) {
        if (tuff_word(in, 2) == SpvExecutionModeLocalSize)
            r->found->workgroup_size[axis] = tuff_word(in, 3 + axis);
        if (tuff_word(in, 2) == SpvExecutionModeLocalSizeId)
            r->size_ids[axis] = tuff_word(in, 3 + axis);
    }
}

/* Exact for what has an explicit layout, but for matrices; otherwise a lower bound. */
static uint64_t type_bytes(const reader *r, tuff_spirv_instruction in)
{
    const id_facts *type = facts(r, tuff_word(in, 1));
    uint64_t element = facts(r, tuff_word(in, 2))->bytes, sum = 0;
    switch (in.op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return tuff_word(in, 2) / 8;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return element * tuff_word(in, 3);
    case SpvOpTypeArray: {
        uint64_t length = constant(r, tuff_word(in, 3));
        return length ? (length - 1) * (type->stride ? type->stride : element) + element : 0;
    }
    case SpvOpTypeStruct:
        if (type->last_offset > 0)
            return (uint64_t)type->last_offset +
                   facts(r, tuff_word(in, 2 + type->last_member))->bytes;
        for (uint32_t i = 2; i < in.count; i++)
            sum += facts(r, in.words[i])->bytes;
        return sum;
    default:
        return 0;
    }
}

#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
/* A float with an encoding is a bf16: the others have capabilities that no target has. */
static bool declares(tuff_spirv_instruction type, tuff_scalar scalar)
{
    enum { WIDTH = 2, ENCODING };
    bool is_float = type.op == SpvOpTypeFloat;
    return is_float == (scalar >= TUFF_F16) &&
           tuff_word(type, WIDTH) == 8 * tuff_scalar_bytes(scalar) &&
           (is_float && type.count > ENCODING) == (scalar == TUFF_BF16);
}

/* A matrix must have its place in one of the device's products, which give integers their signs. */
static tuff_status check_matrix(const reader *r, tuff_spirv_instruction in)
{
    enum { COMPONENT = 2, SCOPE, ROWS, COLUMNS, USE };
    tuff_spirv_instruction component = definition(r, tuff_word(in, COMPONENT));
    uint32_t rows = constant(r, tuff_word(in, ROWS)), columns = constant(r, tuff_word(in, COLUMNS));
    bool is_a = constant(r, tuff_word(in, USE)) == SpvCooperativeMatrixUseMatrixAKHR;
    bool is_b = constant(r, tuff_word(in, USE)) == SpvCooperativeMatrixUseMatrixBKHR;
    for (uint32_t i = 0; i < 2 * r->target->matrix_shape_count; i++) {
        const tuff_matrix_shape *shape = &r->target->matrix_shapes[i / 2];
        tuff_matrix_type type = is_a    ? shape->a
                                : is_b  ? shape->b
                                : i % 2 ? shape->result
                                        : shape->c;
        if (rows == (is_b ? shape->k : shape->m) && columns == (is_a ? shape->k : shape->n) &&
            declares(component, tuff_matrix_components[type].scalar))
            return TUFF_OK;
    }
    return TUFF_FAIL(r->failure, TUFF_UNSUPPORTED,
                     "kernel '%s' needs a cooperativeMatrix of %ux%ux%c%u, which the device lacks",
                     r->found->name, (unsigned)rows, (unsigned)columns,
                     component.op == SpvOpTypeInt ? 'i' : 'f', (unsigned)tuff_word(component, 2));
}
#endif

static uint32_t saturate(uint64_t bytes)
{
    return bytes < INT32_MAX ? (uint32_t)bytes : INT32_MAX;
}

uint32_t tuff_atomic_scope_word(tuff_spirv_instruction in)
{
    bool has_result = (in.op >= SpvOpAtomicLoad && in.op <= SpvOpAtomicXor) ||
                      in.op == SpvOpAtomicFAddEXT || in.op == SpvOpAtomicFMinEXT ||
                      in.op == SpvOpAtomicFMaxEXT;
    return in.op == SpvOpAtomicStore ? 2 : has_result ? 4 : 0;
}

static tuff_status note_fence(const reader *r, uint32_t scope)
{
    r->found->has_fences = true;
    bool needs_feature = r->target->vulkanMemoryModel && constant(r, scope) == SpvScopeDevice;
    return needs_feature ? require(r, TUFF_FEATURE_vulkanMemoryModelDeviceScope) : TUFF_OK;
}

/* A load, a copy or an access chain leads into the variable that its operand does. */
static void follow(const reader *r, tuff_spirv_instruction in)
{
    const id_facts *from = facts(r, tuff_word(in, 3));
    if (from->variable == 0)
        return;
    id_facts *to = facts(r, tuff_word(in, 2));
    tuff_spirv_instruction index = definition(r, tuff_word(in, 4));
    to->variable = from->variable;
    to->element =
        in.op != SpvOpLoad && index.op == SpvOpConstant ? tuff_word(index, 3) : from->element;
}

static tuff_descriptor_place place_of(const reader *r, uint32_t id)
{
    const id_facts *handle = facts(r, id), *variable = facts(r, handle->variable);
    return (tuff_descriptor_place){
        variable->set, handle->variable ? variable->binding : TUFF_ABSENT, handle->element};
}

static tuff_status note_sampling(const reader *r, tuff_spirv_instruction in)
{
    tuff_rt_list *known = &r->found->samplings;
    const tuff_sampling sampling = {place_of(r, tuff_word(in, 3)), place_of(r, tuff_word(in, 4))};
    const tuff_sampling *last =
        known->count ? (tuff_sampling *)known->items + known->count - 1 : NULL;
    if ((last && memcmp(last, &sampling, sizeof sampling) == 0) ||
        tuff_rt_append(r->allocator, known, &sampling, sizeof sampling))
        return TUFF_OK;
    return TUFF_FAIL_NO_MEMORY(r->failure);
}

static tuff_status note_instruction(reader *r, tuff_spirv_instruction in, uint32_t at)
{
    switch (in.op) {
    case SpvOpCapability:
        return note_capability(r, tuff_word(in, 1));
    case SpvOpExtension:
        return require(r, tuff_extension_feature(string_at(in, 1)));
    case SpvOpEntryPoint:
        r->entry_count++;
        if (is_kernel(in) && strcmp(string_at(in, 3), r->found->name) == 0) {
            r->function = tuff_word(in, 2);
            r->found->entry_point = in.words;
        }
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        note_execution_mode(r, in);
        return r->size_ids[0] ? require(r, TUFF_FEATURE_maintenance4) : TUFF_OK;
    case SpvOpSourceExtension:
        if (tuff_signature_is_in(string_at(in, 1)))
            r->found->signature_text = string_at(in, 1);
        break;
#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
    case SpvOpTypeCooperativeMatrixKHR:
        return check_matrix(r, in);
#endif
    case SpvOpDecorate:
        note_decoration(r, in);
        break;
    case SpvOpMemberDecorate:
        note_member_decoration(r, in);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpFunction:
        facts(r, tuff_word(in, 2))->at = at;
        break;
    case SpvOpVariable: {
        id_facts *variable = facts(r, tuff_word(in, 2));
        variable->at = at;
        variable->variable = tuff_word(in, 3) == SpvStorageClassUniformConstant ? variable->id : 0;
        variable->element = TUFF_ABSENT;
        break;
    }
    case SpvOpLoad:
    case SpvOpCopyObject:
    case SpvOpAccessChain:
        follow(r, in);
        break;
    case SpvOpSampledImage:
        return note_sampling(r, in);
    case SpvOpLoopMerge:
        r->found->has_loops = true;
        break;
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier:
        return note_fence(r, tuff_word(in, in.op == SpvOpControlBarrier ? 2 : 1));
    default:
        if (tuff_atomic_scope_word(in) != 0)
            return note_fence(r, tuff_word(in, tuff_atomic_scope_word(in)));
        if (in.op >= SpvOpTypeVoid && in.op <= SpvOpTypePointer) {
            facts(r, tuff_word(in, 1))->at = at;
            facts(r, tuff_word(in, 1))->bytes = saturate(type_bytes(r, in));
        }
    }
    return TUFF_OK;
}

/* The operands, from `*first` to before the result, that may name a variable or a function. */
static uint32_t reference_operands(tuff_spirv_instruction in, uint32_t *first)
{
    *first = 3;
    switch (in.op) {
    case SpvOpStore:
    case SpvOpCopyMemory:
        *first = 1;
        return 3;
    case SpvOpLoad:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpArrayLength:
    case SpvOpImageTexelPointer:
    case SpvOpCopyObject:
        return 4;
    case SpvOpFunctionCall:
    case SpvOpSelect:
    case SpvOpPhi:
        return in.count;
    default:
        return 0;
    }
}

static void mark_used(const reader *r)
{
    uint32_t pending = r->function;
    facts(r, pending)->is_used = true;
    while (definition(r, pending).op == SpvOpFunction) {
        size_t at = facts(r, pending)->at;
        pending = facts(r, pending)->next_to_visit;
        for (tuff_spirv_instruction in = {0}; in.op != SpvOpFunctionEnd; at += in.count) {
            in = tuff_instruction_at(r->code, at);
            for (uint32_t i, end = reference_operands(in, &i); i < end; i++) {
                id_facts *used = facts(r, tuff_word(in, i));
                if (!used->is_used && definition(r, tuff_word(in, i)).op == SpvOpFunction) {
                    used->next_to_visit = pending;
                    pending = tuff_word(in, i);
                }
                used->is_used = true;
            }
        }
    }
}

/* NULL, or what tuff cannot bind. */
static const char *describe_image(const reader *r, tuff_spirv_instruction image,
                                  tuff_parameter *resource)
{
    enum { SAMPLED_TYPE = 2, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, STORAGE = 2 };
    if (tuff_word(image, DIM) != SpvDim2D || tuff_word(image, ARRAYED) ||
        tuff_word(image, MULTISAMPLED))
        return "an image that is not plain 2-D";
    resource->kind = tuff_word(image, SAMPLED) == STORAGE ? TUFF_PARAMETER_STORAGE_IMAGE
                                                          : TUFF_PARAMETER_SAMPLED_IMAGE;
    tuff_spirv_instruction texel = definition(r, tuff_word(image, SAMPLED_TYPE));
    resource->scalar = texel.op == SpvOpTypeInt ? TUFF_I32 : TUFF_F32;
    resource->has_unsigned_texels = texel.op == SpvOpTypeInt && tuff_word(texel, 3) == 0;
    resource->image_format = tuff_word(image, FORMAT);
    return NULL;
}

static const char *describe_type(const reader *r, uint32_t type, SpvStorageClass storage,
                                 tuff_parameter *resource)
{
    tuff_spirv_instruction in = definition(r, type);
    const char *problem;
    switch (in.op) {
    case SpvOpTypeStruct:
        resource->kind = storage == SpvStorageClassStorageBuffer || facts(r, type)->is_buffer_block
                             ? TUFF_PARAMETER_STORAGE_BLOCK
                             : TUFF_PARAMETER_UNIFORM_BLOCK;
        resource->block_bytes = facts(r, type)->bytes;
        return NULL;
    case SpvOpTypeImage:
        return describe_image(r, in, resource);
    case SpvOpTypeSampledImage:
        problem = describe_image(r, definition(r, tuff_word(in, 2)), resource);
        resource->kind = TUFF_PARAMETER_COMBINED_IMAGE;
        return problem;
    case SpvOpTypeSampler:
        resource->kind = TUFF_PARAMETER_SAMPLER;
        return NULL;
    case SpvOpTypeRuntimeArray:
        return "an array of descriptors with no length";
    default:
        return "of a kind of descriptor that is unknown";
    }
}

static tuff_status add_resource(const reader *r, const id_facts *variable, uint32_t type,
                                SpvStorageClass storage)
{
    tuff_parameter resource = {.set = variable->set,
                               .binding = variable->binding,
                               .first_word = TUFF_ABSENT,
                               .specialization = TUFF_ABSENT};
    tuff_spirv_instruction array = definition(r, type);
    if (array.op == SpvOpTypeArray) {
        resource.array_size = constant(r, tuff_word(array, 3));
        type = resource.array_size ? tuff_word(array, 2) : 0;
    }
    const char *problem = describe_type(r, type, storage, &resource);
    if (problem)
        return TUFF_FAIL(r->failure, TUFF_UNSUPPORTED, "kernel '%s': set %u, binding %u is %s",
                         r->found->name, (unsigned)resource.set, (unsigned)resource.binding,
                         problem);
    bool has_writable_member = facts(r, type)->read_only_members + 2 < definition(r, type).count;
    bool is_writable = resource.kind == TUFF_PARAMETER_STORAGE_IMAGE ||
                       (resource.kind == TUFF_PARAMETER_STORAGE_BLOCK && has_writable_member);
    if (variable->is_used)
        resource.access =
            TUFF_ACCESS_READ | (is_writable && !variable->is_read_only ? TUFF_ACCESS_WRITE : 0);
    if (!tuff_rt_append(r->allocator, &r->found->resources, &resource, sizeof resource))
        return TUFF_FAIL_NO_MEMORY(r->failure);
    return TUFF_OK;
}

static tuff_status add_variables(const reader *r)
{
    tuff_status status = TUFF_OK;
    tuff_spirv_instruction in;
    for (size_t at = HEADER_WORDS; at < r->code.count && status == TUFF_OK; at += in.count) {
        in = tuff_instruction_at(r->code, at);
        if (in.op != SpvOpVariable)
            continue;
        const id_facts *variable = facts(r, tuff_word(in, 2));
        /* Among several kernels, one owns only what it uses. */
        if (variable->at != at || (!variable->is_used && r->entry_count > 1))
            continue;
        uint32_t type = tuff_word(definition(r, tuff_word(in, 1)), 3),
                 bytes = facts(r, type)->bytes;
        if (tuff_word(in, 3) == SpvStorageClassPushConstant)
            r->found->push_bytes = (uint32_t)tuff_round_up(bytes, 4);
        else if (tuff_word(in, 3) == SpvStorageClassWorkgroup && variable->is_used)
            r->found->workgroup_bytes = saturate((uint64_t)r->found->workgroup_bytes + bytes);
        else if (variable->has_binding)
            status = add_resource(r, variable, type, tuff_word(in, 3));
    }
    return status;
}

static int compare_places(const void *a, const void *b)
{
    const tuff_parameter *first = a, *second = b;
    if (first->set != second->set)
        return first->set < second->set ? -1 : 1;
    return (first->binding > second->binding) - (first->binding < second->binding);
}

/* Several variables may view one binding as different types. */
static void sort_and_merge(tuff_rt_list *resources)
{
    tuff_parameter *items = resources->items;
    if (resources->count > 1)
        qsort(items, resources->count, sizeof *items, compare_places);
    size_t kept = 0;
    for (size_t i = 0; i < resources->count; i++) {
        if (kept > 0 && compare_places(&items[kept - 1], &items[i]) == 0)
            items[kept - 1].access |= items[i].access;
        else
            items[kept++] = items[i];
    }
    resources->count = kept;
}

bool tuff_reflection_add_buffer(tuff_reflection *reflection, const tuff_allocator *allocator,
                                uint32_t binding)
{
    const tuff_parameter buffer = {TUFF_PARAMETER_STORAGE_BLOCK, .binding = binding,
                                   .access = TUFF_ACCESS_READ | TUFF_ACCESS_WRITE};
    bool has_room = tuff_rt_append(allocator, &reflection->resources, &buffer, sizeof buffer);
    sort_and_merge(&reflection->resources);
    return has_room;
}

void tuff_reflection_release(tuff_reflection *reflection, const tuff_allocator *allocator)
{
    tuff_rt_free(allocator, reflection->resources.items);
    tuff_rt_free(allocator, reflection->samplings.items);
}

static void settle_workgroup_size(const reader *r)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t id = r->size_constant ? tuff_word(definition(r, r->size_constant), 3 + axis)
                                       : r->size_ids[axis];
        if (id)
            r->found->workgroup_size[axis] = constant(r, id);
    }
}

static tuff_status read_module(reader *r)
{
    for (size_t at = HEADER_WORDS; at < r->code.count;
         at += tuff_instruction_at(r->code, at).count) {
        tuff_status status = note_instruction(r, tuff_instruction_at(r->code, at), (uint32_t)at);
        if (status != TUFF_OK)
            return status;
    }
    *facts(r, 0) = (id_facts){0};
    if (definition(r, r->function).op != SpvOpFunction)
        return TUFF_FAIL(r->failure, TUFF_INVALID, "the SPIR-V is damaged or cut short");
    settle_workgroup_size(r);
    mark_used(r);
    tuff_status status = add_variables(r);
    sort_and_merge(&r->found->resources);
    return status;
}

tuff_status tuff_spirv_reflect(tuff_spirv_code module, const char *name, const tuff_target *target,
                               const tuff_allocator *allocator, tuff_reflection *reflection,
                               tuff_failure *failure)
{
    *reflection = (tuff_reflection){.name = name};
    if (module.words[1] > target->spirv_version)
        return TUFF_FAIL(
            failure, TUFF_UNSUPPORTED, "kernel '%s' needs SPIR-V 1.%u, and the device takes 1.%u",
            name, TUFF_VERSION_MINOR(module.words[1]), TUFF_VERSION_MINOR(target->spirv_version));
    reader r = {.code = module,
                .target = target,
                .allocator = allocator,
                .found = reflection,
                .failure = failure,
                .bound = module.words[BOUND_WORD]};
    if (r.bound == 0 || r.bound > MOST_IDS || module.count > UINT32_MAX)
        return TUFF_FAIL(failure, TUFF_INVALID, "the SPIR-V's header is damaged");
    /* Each id that is asked about is a word of the module, so the table stays half empty. */
    while (INT64_C(1) << r.id_bits < 2 * tuff_min(r.bound, (int64_t)module.count))
        r.id_bits++;
    r.ids = tuff_rt_allocate(allocator, (((size_t)1 << r.id_bits) + 1) * sizeof *r.ids);
    if (!r.ids)
        return TUFF_FAIL_NO_MEMORY(failure);
    tuff_status status = read_module(&r);
    tuff_rt_free(allocator, r.ids);
    return status;
}
