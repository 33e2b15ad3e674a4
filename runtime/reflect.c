/* One pass over a module notes what each id is; a second, over the kernel's call tree, finds which
 * variables it uses. Any words at all may be read safely. This is not validation: a driver may
 * still object to a module that passes. */
#include "runtime/reflect.h"

#include "support/capability.h"
#include "support/writer.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3, MOST_IDS = 1 << 22 };

typedef struct instruction {
    const uint32_t *words;
    uint32_t count;
    SpvOp op;
} instruction;

typedef struct id_facts {
    uint32_t id; /* 0 while its place in the table is free */
    uint32_t at; /* the word where it is defined */
    uint32_t set, binding, stride;
    uint32_t bytes;                    /* of a type, less any trailing runtime array */
    uint32_t last_member, last_offset; /* of a struct: the member that lies furthest in */
    uint32_t read_only_members;
    uint32_t next_to_visit; /* of a function */
    bool has_binding, is_buffer_block, is_read_only, is_used;
} id_facts;

typedef struct reader {
    tuff_spirv_code code;
    const tuff_target *target;
    tuff_reflection *found;
    tuff_failure *failure;
    id_facts *ids; /* a hash table, and behind it the entry for what is no id */
    uint32_t bound, id_bits;
    uint32_t function, entry_count;
    uint32_t size_ids[3], size_constant; /* the two ways to give a workgroup size by ids */
} reader;

static instruction instruction_at(tuff_spirv_code code, size_t at)
{
    uint32_t first = code.words[at];
    return (instruction){code.words + at, first >> SpvWordCountShift, first & SpvOpCodeMask};
}

static uint32_t word(instruction in, uint32_t index)
{
    return index < in.count ? in.words[index] : 0;
}

static const char *string_at(instruction in, uint32_t index)
{
    bool ends =
        index < in.count && memchr(in.words + index, 0, (in.count - index) * sizeof(uint32_t));
    return ends ? (const char *)(in.words + index) : "";
}

static bool is_kernel(instruction in)
{
    return in.op == SpvOpEntryPoint && word(in, 1) == SpvExecutionModelGLCompute &&
           *string_at(in, 3);
}

/* The words of the first module in `code`, or 0 if it is cut short. */
static size_t module_length(tuff_spirv_code code)
{
    size_t at = HEADER_WORDS;
    SpvOp last = SpvOpNop;
    while (at < code.count && code.words[at] != SpvMagicNumber) {
        instruction in = instruction_at(code, at);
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
        for (size_t at = HEADER_WORDS; at < one.count; at += instruction_at(one, at).count) {
            instruction in = instruction_at(one, at);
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

static instruction definition(const reader *r, uint32_t id)
{
    uint32_t at = facts(r, id)->at;
    return at ? instruction_at(r->code, at) : (instruction){.op = SpvOpNop};
}

/* A specialization constant counts as its default. */
static uint32_t constant(const reader *r, uint32_t id)
{
    instruction in = definition(r, id);
    return in.op == SpvOpConstant || in.op == SpvOpSpecConstant ? word(in, 3) : 0;
}

tuff_status tuff_spirv_require(const tuff_target *target, tuff_feature feature, const char *name,
                               tuff_failure *failure)
{
    if (tuff_target_has(target, feature))
        return TUFF_OK;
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

static void note_decoration(reader *r, instruction in)
{
    id_facts *id = facts(r, word(in, 1));
    switch (word(in, 2)) {
    case SpvDecorationDescriptorSet:
        id->set = word(in, 3);
        break;
    case SpvDecorationBinding:
        id->binding = word(in, 3);
        id->has_binding = true;
        break;
    case SpvDecorationArrayStride:
        id->stride = word(in, 3);
        break;
    case SpvDecorationBufferBlock:
        id->is_buffer_block = true;
        break;
    case SpvDecorationNonWritable:
        id->is_read_only = true;
        break;
    case SpvDecorationBuiltIn:
        if (word(in, 3) == SpvBuiltInWorkgroupSize)
            r->size_constant = word(in, 1);
        break;
    default:
        break;
    }
}

static void note_member_decoration(reader *r, instruction in)
{
    id_facts *id = facts(r, word(in, 1));
    if (word(in, 3) == SpvDecorationNonWritable)
        id->read_only_members++;
    if (word(in, 3) == SpvDecorationOffset && word(in, 4) >= id->last_offset) {
        id->last_member = word(in, 2);
        id->last_offset = word(in, 4);
    }
}

static void note_execution_mode(reader *r, instruction in)
{
    for (uint32_t axis = 0; axis < 3 && word(in, 1) == r->function; axis++) {
        if (word(in, 2) == SpvExecutionModeLocalSize)
            r->found->workgroup_size[axis] = word(in, 3 + axis);
        if (word(in, 2) == SpvExecutionModeLocalSizeId)
            r->size_ids[axis] = word(in, 3 + axis);
    }
}

/* Exact for what has an explicit layout, but for matrices; otherwise a lower bound. */
static uint64_t type_bytes(const reader *r, instruction in)
{
    const id_facts *type = facts(r, word(in, 1));
    uint64_t element = facts(r, word(in, 2))->bytes, sum = 0;
    switch (in.op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return word(in, 2) / 8;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return element * word(in, 3);
    case SpvOpTypeArray: {
        uint64_t length = constant(r, word(in, 3));
        return length ? (length - 1) * (type->stride ? type->stride : element) + element : 0;
    }
    case SpvOpTypeStruct:
        if (type->last_offset > 0)
            return (uint64_t)type->last_offset + facts(r, word(in, 2 + type->last_member))->bytes;
        for (uint32_t i = 2; i < in.count; i++)
            sum += facts(r, in.words[i])->bytes;
        return sum;
    default:
        return 0;
    }
}

#ifdef TUFF_HAVE_COOPERATIVE_MATRIX
/* A matrix must have its place in one of the device's products. */
static tuff_status check_matrix(const reader *r, instruction in)
{
    enum { COMPONENT = 2, SCOPE, ROWS, COLUMNS, USE };
    uint32_t rows = constant(r, word(in, ROWS)), columns = constant(r, word(in, COLUMNS)),
             use = constant(r, word(in, USE));
    for (uint32_t i = 0; i < r->target->matrix_shape_count; i++) {
        const tuff_matrix_shape *shape = &r->target->matrix_shapes[i];
        if (rows == (use == SpvCooperativeMatrixUseMatrixBKHR ? shape->k : shape->m) &&
            columns == (use == SpvCooperativeMatrixUseMatrixAKHR ? shape->k : shape->n))
            return TUFF_OK;
    }
    return TUFF_FAIL(r->failure, TUFF_UNSUPPORTED,
                     "kernel '%s' needs a cooperativeMatrix of %ux%u, which the device lacks",
                     r->found->name, (unsigned)rows, (unsigned)columns);
}
#endif

static uint32_t saturate(uint64_t bytes)
{
    return bytes < INT32_MAX ? (uint32_t)bytes : INT32_MAX;
}

static tuff_status note_instruction(reader *r, instruction in, uint32_t at)
{
    switch (in.op) {
    case SpvOpCapability:
        return note_capability(r, word(in, 1));
    case SpvOpExtension:
        return require(r, tuff_extension_feature(string_at(in, 1)));
    case SpvOpEntryPoint:
        r->entry_count++;
        if (is_kernel(in) && strcmp(string_at(in, 3), r->found->name) == 0)
            r->function = word(in, 2);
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
    case SpvOpVariable:
    case SpvOpFunction:
        facts(r, word(in, 2))->at = at;
        break;
    default:
        if (in.op >= SpvOpTypeVoid && in.op <= SpvOpTypePointer) {
            facts(r, word(in, 1))->at = at;
            facts(r, word(in, 1))->bytes = saturate(type_bytes(r, in));
        }
    }
    return TUFF_OK;
}

/* The operands, from `*first` to before the result, that may name a variable or a function. */
static uint32_t reference_operands(instruction in, uint32_t *first)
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
        for (instruction in = {0}; in.op != SpvOpFunctionEnd; at += in.count) {
            in = instruction_at(r->code, at);
            for (uint32_t i, end = reference_operands(in, &i); i < end; i++) {
                id_facts *used = facts(r, word(in, i));
                if (!used->is_used && definition(r, word(in, i)).op == SpvOpFunction) {
                    used->next_to_visit = pending;
                    pending = word(in, i);
                }
                used->is_used = true;
            }
        }
    }
}

/* NULL, or what tuff cannot bind. */
static const char *describe_image(const reader *r, instruction image, tuff_parameter *resource)
{
    enum { SAMPLED_TYPE = 2, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, STORAGE = 2 };
    if (word(image, DIM) != SpvDim2D || word(image, ARRAYED) || word(image, MULTISAMPLED))
        return "an image that is not plain 2-D";
    resource->kind = word(image, SAMPLED) == STORAGE ? TUFF_PARAMETER_STORAGE_IMAGE
                                                     : TUFF_PARAMETER_SAMPLED_IMAGE;
    resource->scalar =
        definition(r, word(image, SAMPLED_TYPE)).op == SpvOpTypeInt ? TUFF_I32 : TUFF_F32;
    resource->image_format = word(image, FORMAT);
    return NULL;
}

static const char *describe_type(const reader *r, uint32_t type, SpvStorageClass storage,
                                 tuff_parameter *resource)
{
    instruction in = definition(r, type);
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
        problem = describe_image(r, definition(r, word(in, 2)), resource);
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
                                SpvStorageClass storage, const tuff_allocator *allocator)
{
    tuff_parameter resource = {.set = variable->set,
                               .binding = variable->binding,
                               .first_word = TUFF_ABSENT,
                               .specialization = TUFF_ABSENT};
    instruction array = definition(r, type);
    if (array.op == SpvOpTypeArray) {
        resource.array_size = constant(r, word(array, 3));
        type = resource.array_size ? word(array, 2) : 0;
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
    if (!tuff_rt_append(allocator, &r->found->resources, &resource, sizeof resource))
        return TUFF_FAIL_NO_MEMORY(r->failure);
    return TUFF_OK;
}

static tuff_status add_variables(const reader *r, const tuff_allocator *allocator)
{
    tuff_status status = TUFF_OK;
    instruction in;
    for (size_t at = HEADER_WORDS; at < r->code.count && status == TUFF_OK; at += in.count) {
        in = instruction_at(r->code, at);
        if (in.op != SpvOpVariable)
            continue;
        const id_facts *variable = facts(r, word(in, 2));
        /* Among several kernels, one owns only what it uses. */
        if (variable->at != at || (!variable->is_used && r->entry_count > 1))
            continue;
        uint32_t type = word(definition(r, word(in, 1)), 3), bytes = facts(r, type)->bytes;
        if (word(in, 3) == SpvStorageClassPushConstant)
            r->found->push_bytes = (uint32_t)tuff_round_up(bytes, 4);
        else if (word(in, 3) == SpvStorageClassWorkgroup && variable->is_used)
            r->found->workgroup_bytes = saturate((uint64_t)r->found->workgroup_bytes + bytes);
        else if (variable->has_binding)
            status = add_resource(r, variable, type, word(in, 3), allocator);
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

static void settle_workgroup_size(const reader *r)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t id =
            r->size_constant ? word(definition(r, r->size_constant), 3 + axis) : r->size_ids[axis];
        if (id)
            r->found->workgroup_size[axis] = constant(r, id);
    }
}

static tuff_status read_module(reader *r, const tuff_allocator *allocator)
{
    for (size_t at = HEADER_WORDS; at < r->code.count; at += instruction_at(r->code, at).count) {
        tuff_status status = note_instruction(r, instruction_at(r->code, at), (uint32_t)at);
        if (status != TUFF_OK)
            return status;
    }
    *facts(r, 0) = (id_facts){0};
    if (definition(r, r->function).op != SpvOpFunction)
        return TUFF_FAIL(r->failure, TUFF_INVALID, "the SPIR-V is damaged or cut short");
    settle_workgroup_size(r);
    mark_used(r);
    tuff_status status = add_variables(r, allocator);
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
    tuff_status status = read_module(&r, allocator);
    tuff_rt_free(allocator, r.ids);
    return status;
}
