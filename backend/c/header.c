/* Writes a kernel's SPIR-V as an array, with a launch function typed by its signature; and a whole
 * program's file likewise, with a function that calls each of its own. The text is both C99 and
 * C++11, and holds nothing from the input but names that the caller made safe, and escaped strings.
 */
#include "backend/c/header.h"

#include "ir/kernel/kernel.h"

#include <inttypes.h>

enum { WORDS_A_LINE = 8, BYTES_A_LINE = 24 };

/* C has no 16-bit floats, so those travel as their bits. */
static const struct {
    const char *enumerant, *c_type;
} scalars[TUFF_SCALAR_COUNT] = {
#define SCALAR(name, c_type) [name] = {#name, #c_type}
    SCALAR(TUFF_I1, bool),      SCALAR(TUFF_I8, int8_t),     SCALAR(TUFF_I16, int16_t),
    SCALAR(TUFF_I32, int32_t),  SCALAR(TUFF_I64, int64_t),   SCALAR(TUFF_INDEX, int64_t),
    SCALAR(TUFF_F16, uint16_t), SCALAR(TUFF_BF16, uint16_t), SCALAR(TUFF_F32, float),
    SCALAR(TUFF_F64, double),
#undef SCALAR
};

/* The launch function's two parts grow side by side. */
typedef struct launcher {
    tuff_text parameters, body;
    uint32_t number; /* of the argument */
} launcher;

/* Declares the C parameter argN`suffix`, and returns its name. */
static const char *declare(launcher *l, const char *c_type, const char *suffix)
{
    const char *name = tuff_format(l->body.arena, "arg%" PRIu32 "%s", l->number, suffix);
    tuff_appendf(&l->parameters, ",\n    %s%s", c_type, name);
    return name;
}

static const char *declare_scalar(launcher *l, tuff_scalar scalar)
{
    return declare(l, tuff_format(l->body.arena, "%s ", scalars[scalar].c_type), "");
}

/* A size, stride or offset: a parameter if it is dynamic. */
static const char *extent(launcher *l, int64_t value, const char *suffix)
{
    if (value == TUFF_DYNAMIC)
        return declare(l, "int64_t ", suffix);
    return tuff_format(l->body.arena, "%" PRId64, value);
}

static void pass_extents(launcher *l, const char *field, const int64_t *values, uint32_t rank)
{
    tuff_appendf(&l->body, "    const int64_t %ss%" PRIu32 "[] = {", field, l->number);
    for (uint32_t i = 0; i < rank; i++) {
        const char *suffix = tuff_format(l->body.arena, "_%s%" PRIu32, field, i);
        tuff_appendf(&l->body, "%s%s", i ? ", " : "", extent(l, values[i], suffix));
    }
    tuff_appendf(&l->body, "};\n    memref%" PRIu32 ".%ss = %ss%" PRIu32 ";\n", l->number, field,
                 field, l->number);
}

static const char *pass_memref(launcher *l, const tuff_parameter *p, const tuff_type *type)
{
    const char *memref = tuff_format(l->body.arena, "memref%" PRIu32, l->number);
    tuff_text *body = &l->body;
    tuff_appendf(body, "    tuff_memref %s;\n", memref);
    tuff_appendf(body, "    memset(&%s, 0, sizeof %s);\n", memref, memref);
    tuff_appendf(body, "    %s.buffer = %s;\n", memref, declare(l, "tuff_buffer *", ""));
    tuff_appendf(body, "    %s.scalar = %s;\n", memref, scalars[p->scalar].enumerant);
    tuff_appendf(body, "    %s.lanes = %" PRIu32 ";\n", memref, p->lanes);
    tuff_appendf(body, "    %s.rank = %" PRIu32 ";\n", memref, p->rank);
    if (type->layout)
        tuff_appendf(body, "    %s.offset = %s;\n", memref, extent(l, p->offset, "_offset"));
    if (p->rank > 0)
        pass_extents(l, "size", p->sizes, p->rank);
    if (p->rank > 0 && type->layout)
        pass_extents(l, "stride", p->strides, p->rank);
    return tuff_format(body->arena, "tuff_argument_memref(%s)", memref);
}

static const char *pass_number(launcher *l, tuff_scalar scalar)
{
    const char *name = declare_scalar(l, scalar);
    if (scalar == TUFF_F32 || scalar == TUFF_F64)
        return tuff_format(l->body.arena, "tuff_argument_%s(%s)", tuff_scalar_name(scalar), name);
    return tuff_format(l->body.arena, "tuff_argument_int(%s, %s)", scalars[scalar].enumerant, name);
}

static const char *pass_scalar(launcher *l, const tuff_parameter *p, const tuff_type *type)
{
    tuff_arena *arena = l->body.arena;
    if (type->kind == TUFF_TYPE_VECTOR) {
        const char *c_type = scalars[p->scalar].c_type;
        const char *name = declare(l, tuff_format(arena, "const %s ", c_type), "");
        tuff_appendf(&l->parameters, "[%" PRIu32 "]", p->lanes);
        return tuff_format(arena, "tuff_argument_host((void *)%s, %" PRIu32 " * sizeof(%s))", name,
                           p->lanes, c_type);
    }
    return pass_number(l, p->scalar);
}

static const char *pass_image(launcher *l, const tuff_parameter *p)
{
    bool has_image = p->kind != TUFF_PARAMETER_SAMPLER;
    bool has_sampler = !has_image || p->kind == TUFF_PARAMETER_COMBINED_IMAGE;
    const char *image = has_image ? declare(l, "tuff_image *", "") : "NULL";
    const char *sampler = has_sampler ? declare(l, "tuff_sampler *", "_sampler") : "NULL";
    return tuff_format(l->body.arena, "tuff_argument_image(%s, %s)", image, sampler);
}

/* Declares what the argument needs, and returns the expression for its tuff_argument. */
static const char *pass_argument(launcher *l, const tuff_parameter *p, const tuff_type *type)
{
    tuff_arena *arena = l->body.arena;
    if (p->array_size > 0) {
        const char *name = declare(l, "const tuff_argument ", "");
        tuff_appendf(&l->parameters, "[%" PRIu32 "]", p->array_size);
        return tuff_format(arena, "tuff_argument_array(%s, %" PRIu32 ")", name, p->array_size);
    }
    switch (p->kind) {
    case TUFF_PARAMETER_MEMREF:
        return pass_memref(l, p, type);
    case TUFF_PARAMETER_STORAGE_BLOCK:
    case TUFF_PARAMETER_UNIFORM_BLOCK:
        return tuff_format(arena, "tuff_argument_buffer(%s)", declare(l, "tuff_buffer *", ""));
    case TUFF_PARAMETER_SCALAR:
    case TUFF_PARAMETER_WORKGROUP_SIZE:
    case TUFF_PARAMETER_SHARED_BYTES:
        return pass_scalar(l, p, type);
    default:
        return pass_image(l, p);
    }
}

static void add_launch(tuff_module *module, const tuff_op *kernel, const tuff_signature *signature,
                       const char *name, tuff_text *out)
{
    uint32_t count = signature->parameter_count;
    launcher l = {.parameters.arena = &module->scratch, .body.arena = &module->scratch};
    tuff_append(&l.parameters, "int64_t grid_x, int64_t grid_y, int64_t grid_z");
    if (count > 0)
        tuff_appendf(&l.body, "    tuff_argument arguments[%" PRIu32 "];\n", count);
    for (; l.number < count; l.number++) {
        const tuff_type *type = tuff_body(kernel, 0)->arguments[l.number]->type;
        const char *argument = pass_argument(&l, &signature->parameters[l.number], type);
        tuff_appendf(&l.body, "    arguments[%" PRIu32 "] = %s;\n", l.number, argument);
    }
    tuff_appendf(&l.body,
                 "    return vulkanLaunch(stream, kernel, grid_x, grid_y, grid_z, %s, %" PRIu32
                 ");\n",
                 count > 0 ? "arguments" : "NULL", count);
    tuff_appendf(out,
                 "static inline tuff_status %s_launch(\n"
                 "    tuff_stream *stream, tuff_kernel *kernel, %s)\n{\n%s}\n",
                 name, l.parameters.bytes, l.body.bytes);
    tuff_appendf(out,
                 "\n/* The threads of a workgroup; 0 where that is an argument of the launch. */\n"
                 "enum {\n    %s_threads_x = %" PRIu32 ",\n    %s_threads_y = %" PRIu32
                 ",\n    %s_threads_z = %" PRIu32 "\n};\n",
                 name, signature->workgroup_size[0], name, signature->workgroup_size[1], name,
                 signature->workgroup_size[2]);
}

void tuff_c_header_begin(tuff_text *out)
{
    tuff_append(out, "/* Compiled by tuff, header format 2. Do not edit. */\n"
                     "#include <tuff/runtime.h>\n\n"
                     "#include <string.h>\n");
}

/* The guard holds a hash, so that two different kernels of one name clash in the open. */
void tuff_c_header_add(tuff_module *module, const tuff_op *kernel, tuff_binary_module binary,
                       const char *name, tuff_text *out)
{
    uint64_t hash = tuff_hash(binary.words, binary.word_count * sizeof *binary.words, 0);
    const char *guard = tuff_format(&module->scratch, "TUFF_KERNEL_%s_%016" PRIX64, name, hash);
    tuff_appendf(out, "\n#ifndef %s\n#define %s\n\n", guard, guard);

    tuff_appendf(out, "static const uint32_t %s_spirv[] = {", name);
    for (size_t i = 0; i < binary.word_count; i++)
        tuff_appendf(out, "%s0x%08" PRIx32 ",", i % WORDS_A_LINE ? " " : "\n    ", binary.words[i]);
    tuff_append(out, "\n};\n\n");

    tuff_appendf(out,
                 "static inline tuff_status %s_create(\n"
                 "    tuff_device *device, tuff_kernel **kernel, tuff_failure *failure)\n{\n"
                 "    return tuff_kernel_create(device, %s_spirv, sizeof %s_spirv, NULL, kernel, "
                 "failure);\n}\n\n",
                 name, name, name);
    add_launch(module, kernel, binary.signature, name, out);
    tuff_append(out, "\n#endif\n");
}

const char *tuff_c_name(tuff_module *module, const char *prefix, const char *label)
{
    const char *name = tuff_format(&module->arena, "%s%s", prefix, label);
    /* Each of these ends a name of the API's in _create or _call. */
    static const char *const taken[] = {
        "tuff",         "tuff_buffer",   "tuff_context", "tuff_device", "tuff_event",
        "tuff_image",   "tuff_instance", "tuff_kernel",  "tuff_module", "tuff_program",
        "tuff_sampler", "tuff_stream",   "tuff_build"};
    for (size_t i = 0; i < TUFF_COUNT(taken); i++)
        if (strcmp(name, taken[i]) == 0)
            return tuff_format(&module->arena, "my_%s", name);
    return name;
}

/* Programs. */

void tuff_c_header_begin_program(tuff_module *module, const char *name, const tuff_text *file,
                                 tuff_text *out)
{
    const char *guard = tuff_format(&module->scratch, "TUFF_PROGRAM_%s_%016" PRIX64, name,
                                    tuff_hash(file->bytes, file->size, 0));
    tuff_appendf(out, "\n#ifndef %s\n#define %s\n\n#include <tuff/program.h>\n\n", guard, guard);
    tuff_appendf(out, "static const unsigned char %s_program[] = {", name);
    for (size_t i = 0; i < file->size; i++) {
        tuff_append(out, i % BYTES_A_LINE ? "" : "\n    ");
        tuff_append_int(out, (unsigned char)file->bytes[i]);
        tuff_append(out, ",");
    }
    tuff_appendf(
        out,
        "\n};\n\nstatic inline tuff_status %s_program_create(\n"
        "    const tuff_program_options *options, tuff_program **program, tuff_error *error)\n{\n"
        "    return tuff_program_create(%s_program, sizeof %s_program, options, program, "
        "error);\n}\n",
        name, name, name);
}

/* It can end neither a string nor a comment, and makes no trigraph. */
static void append_escaped(tuff_text *out, const char *text, const char *also)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        tuff_appendf(out, *c < ' ' || *c > '~' || *c == '\\' || strchr(also, *c) ? "\\%03o" : "%c",
                     *c);
}

static void describe_values(const tuff_code *code, const char *stem, const tuff_registers *values,
                            uint32_t count, tuff_text *out)
{
    for (uint32_t i = 0; i < count; i++) {
        tuff_appendf(out, "/* %s%" PRIu32 ": ", stem, i);
        append_escaped(out, tuff_facts_of(code, values[i].type)->text, "/");
        tuff_append(out, " */\n");
    }
}

void tuff_c_header_add_function(tuff_module *module, const tuff_code *code, uint32_t entry_point,
                                const char *name, tuff_text *out)
{
    const tuff_entry_point *entry = code->entry_points.items[entry_point];
    uint32_t count = entry->call->input_count, result_count = entry->call->output_count;
    launcher l = {.parameters.arena = &module->scratch, .body.arena = &module->scratch};
    tuff_append(&l.parameters, "tuff_instance *instance");
    if (count > 0)
        tuff_appendf(&l.body, "    tuff_argument arguments[%" PRIu32 "];\n", count);
    for (; l.number < count; l.number++) {
        const tuff_type *type = entry->call->inputs[l.number].type;
        tuff_scalar scalar;
        bool is_number = tuff_is_scalar(type) && tuff_scalar_of(type, &scalar);
        const char *argument =
            is_number ? pass_number(&l, scalar) : declare(&l, "tuff_argument ", "");
        tuff_appendf(&l.body, "    arguments[%" PRIu32 "] = %s;\n", l.number, argument);
    }
    if (result_count > 0)
        tuff_appendf(&l.parameters, ",\n    tuff_call_result *results[%" PRIu32 "]", result_count);
    tuff_append(&l.body, "    return tuff_call(instance, \"");
    append_escaped(&l.body, entry->start.name, "\"?");
    tuff_appendf(&l.body, "\", %s, %" PRIu32 ", %s, %" PRIu32 ", error);\n",
                 count ? "arguments" : "NULL", count, result_count ? "results" : "NULL",
                 result_count);
    tuff_append(out, "\n");
    describe_values(code, "arg", entry->call->inputs, count, out);
    describe_values(code, "result ", entry->call->outputs, result_count, out);
    tuff_appendf(out,
                 "static inline tuff_status %s_call(\n    %s,\n    tuff_error *error)\n{\n%s}\n",
                 name, l.parameters.bytes, l.body.bytes);
}

void tuff_c_header_end_program(tuff_text *out)
{
    tuff_append(out, "\n#endif\n");
}
