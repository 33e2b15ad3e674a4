/* Reads and writes the text of the spirv dialect's attributes. */
#include "ir/kernel/spirv_attributes.h"

#include "ir/text/words.h"
#include "support/capability.h"
#include "support/writer.h"

#include <string.h>

enum { ABI_TEXT_CAPACITY = 128 }; /* holds either attribute, with the largest numbers */

typedef struct reader {
    tuff_module *module;
    const tuff_op *op;
    const char *name; /* of the attribute */
    const char *at;
} reader;

static _Noreturn void reject(const reader *r, const char *expected)
{
    tuff_invalid(r->module, r->op, "has a malformed %s: expected %s at '%.24s'", r->name, expected,
                 r->at);
}

static size_t word_size(reader *r)
{
    size_t size = 0;
    r->at += *r->at == ' ';
    while (tuff_char_is(r->at[size], TUFF_CHAR_WORD))
        size++;
    return size;
}

/* `text` is punctuation or a whole word. */
static inline bool accept(reader *r, const char *text)
{
    size_t size = strlen(text);
    r->at += *r->at == ' ';
    if (*r->at != *text || (size > 1 && strncmp(r->at, text, size) != 0) ||
        (tuff_char_is(*text, TUFF_CHAR_WORD) && tuff_char_is(r->at[size], TUFF_CHAR_WORD)))
        return false;
    r->at += size;
    return true;
}

static _Noreturn void reject_without(const reader *r, const char *text)
{
    reject(r, tuff_format(&r->module->scratch, "'%s'", text));
}

static inline void expect(reader *r, const char *text)
{
    if (!accept(r, text))
        reject_without(r, text);
}

static bool accept_field(reader *r, const char *name)
{
    if (!accept(r, name))
        return false;
    expect(r, "=");
    return true;
}

static bool list_goes_on(reader *r, uint32_t i, const char *closer)
{
    if (accept(r, closer))
        return false;
    if (i > 0)
        expect(r, ",");
    return true;
}

static void skip_word(reader *r)
{
    size_t size = word_size(r);
    if (size == 0)
        reject(r, "a name");
    r->at += size;
}

static uint32_t read_number(reader *r)
{
    if (word_size(r) == 0 || !tuff_char_is(*r->at, TUFF_CHAR_DIGIT))
        reject(r, "a number");
    uint64_t number = 0;
    for (; tuff_char_is(*r->at, TUFF_CHAR_DIGIT); r->at++)
        if ((number = number * 10 + (uint64_t)(*r->at - '0')) > INT32_MAX)
            reject(r, "a smaller number");
    if (accept(r, ":"))
        skip_word(r);
    return (uint32_t)number;
}

static void read_axes(reader *r, uint32_t axes[3])
{
    expect(r, "[");
    for (int i = 0; i < 3; i++) {
        if ((axes[i] = read_number(r)) == 0)
            reject(r, "sizes of at least 1");
        expect(r, i < 2 ? "," : "]");
    }
}

static reader open_attr(tuff_module *module, const tuff_op *op, const tuff_attr *attr,
                        const char *name)
{
    bool is_text = attr->kind == TUFF_ATTR_OPAQUE;
    reader r = {module, op, name, is_text ? attr->text : tuff_show_attr(module, attr)};
    expect(&r, name);
    expect(&r, "<");
    return r;
}

static const tuff_attr *opaque_attr(tuff_context *ctx, const char *text, size_t size)
{
    return tuff_intern_attr(ctx,
                            &(tuff_attr){.kind = TUFF_ATTR_OPAQUE, .text = text, .count = size});
}

tuff_entry_point_abi tuff_read_entry_point_abi(tuff_module *module, const tuff_op *op,
                                               const tuff_attr *attr)
{
    reader r = open_attr(module, op, attr, "#spirv.entry_point_abi");
    tuff_entry_point_abi abi = {0};
    for (uint32_t i = 0; list_goes_on(&r, i, ">"); i++) {
        if (accept_field(&r, "workgroup_size"))
            read_axes(&r, abi.workgroup_size);
        else if (accept_field(&r, "subgroup_size"))
            abi.subgroup_size = read_number(&r);
        else if (accept_field(&r, "target_width"))
            read_number(&r);
        else
            reject(&r, "'workgroup_size' or 'subgroup_size'");
    }
    return abi;
}

const tuff_attr *tuff_entry_point_abi_attr(tuff_context *ctx, const tuff_entry_point_abi *abi)
{
    char text[ABI_TEXT_CAPACITY];
    tuff_writer w = tuff_writer_over(text, sizeof text);
    tuff_writer_add_text(&w, "#spirv.entry_point_abi<");
    bool has_size = abi->workgroup_size[0] != 0;
    for (int i = 0; has_size && i < 3; i++) {
        tuff_writer_add_text(&w, i == 0 ? "workgroup_size = [" : ", ");
        tuff_writer_add_int(&w, abi->workgroup_size[i]);
    }
    tuff_writer_add_text(&w, has_size ? "]" : "");
    if (abi->subgroup_size != 0)
        tuff_writer_add(&w, "%ssubgroup_size = %u", has_size ? ", " : "", abi->subgroup_size);
    tuff_writer_add_text(&w, ">");
    return opaque_attr(ctx, text, w.length);
}

static uint32_t read_storage_class(reader *r)
{
    for (const tuff_enum_case *each = tuff_storage_class_enum.cases; each->name; each++)
        if (accept(r, each->name))
            return each->value;
    reject(r, "a storage class");
}

tuff_interface_var_abi tuff_read_interface_var_abi(tuff_module *module, const tuff_op *op,
                                                   const tuff_attr *attr)
{
    reader r = open_attr(module, op, attr, "#spirv.interface_var_abi");
    tuff_interface_var_abi abi;
    expect(&r, "(");
    abi.set = read_number(&r);
    expect(&r, ",");
    abi.binding = read_number(&r);
    expect(&r, ")");
    abi.storage_class = accept(&r, ",") ? read_storage_class(&r) : TUFF_ABSENT;
    expect(&r, ">");
    return abi;
}

const tuff_attr *tuff_interface_var_abi_attr(tuff_context *ctx, const tuff_interface_var_abi *abi)
{
    char text[ABI_TEXT_CAPACITY];
    tuff_writer w = tuff_writer_over(text, sizeof text);
    tuff_writer_add_text(&w, "#spirv.interface_var_abi<(");
    tuff_writer_add_int(&w, abi->set);
    tuff_writer_add_text(&w, ", ");
    tuff_writer_add_int(&w, abi->binding);
    tuff_writer_add_text(&w, ")");
    if (abi->storage_class != TUFF_ABSENT)
        tuff_writer_add(&w, ", %s", tuff_enum_name(&tuff_storage_class_enum, abi->storage_class));
    tuff_writer_add_text(&w, ">");
    return opaque_attr(ctx, text, w.length);
}

bool tuff_is_target_env(const tuff_attr *attr)
{
    static const char start[] = "#spirv.target_env<";
    return attr->kind == TUFF_ATTR_OPAQUE && strncmp(attr->text, start, sizeof start - 1) == 0;
}

static void read_declared_names(reader *r, tuff_target *target)
{
    expect(r, ",");
    expect(r, "[");
    for (uint32_t i = 0; list_goes_on(r, i, "]"); i++) {
        size_t size = word_size(r);
        tuff_target_declare(target, r->at, size);
        skip_word(r);
    }
}

/* #spirv.vce<v1.3, [capabilities], [extensions]> */
static void read_triple(reader *r, tuff_target *target)
{
    expect(r, "#spirv.vce");
    expect(r, "<");
    if (word_size(r) != 4 || strncmp(r->at, "v1.", 3) != 0 || r->at[3] < '0' || r->at[3] > '6')
        reject(r, "a version from v1.0 to v1.6");
    tuff_target declared;
    tuff_target_init_spirv(&declared, TUFF_VERSION(1, r->at[3] - '0'));
    skip_word(r);
#define TUFF_LIMIT(name, ...) declared.name = target->name;
#define TUFF_AXES(name, ...) memcpy(declared.name, target->name, sizeof declared.name);
#include "support/target.def"
    *target = declared;
    read_declared_names(r, target);
    read_declared_names(r, target);
    expect(r, ">");
}

/* TUFF_MATRIX_TYPE_COUNT for a type that tuff does not multiply. */
static tuff_matrix_type read_matrix_type(reader *r)
{
    static const char *const names[TUFF_MATRIX_TYPE_COUNT] = {
        [TUFF_MATRIX_F16] = "f16", [TUFF_MATRIX_F32] = "f32",  [TUFF_MATRIX_F64] = "f64",
        [TUFF_MATRIX_S8] = "i8",   [TUFF_MATRIX_S16] = "i16",  [TUFF_MATRIX_S32] = "i32",
        [TUFF_MATRIX_U8] = "ui8",  [TUFF_MATRIX_U16] = "ui16", [TUFF_MATRIX_U32] = "ui32"};
    r->at += word_size(r) > 2 && strncmp(r->at, "si", 2) == 0;
    for (int type = 0; type < TUFF_MATRIX_TYPE_COUNT; type++)
        if (accept(r, names[type]))
            return (tuff_matrix_type)type;
    skip_word(r);
    return TUFF_MATRIX_TYPE_COUNT;
}

/* Up to the comma or the closing bracket that ends a value. */
static void skip_value(reader *r)
{
    for (int open = 0; *r->at && (open > 0 || !strchr(",>]", *r->at)); r->at++)
        open += (*r->at == '<' || *r->at == '[') - (*r->at == '>' || *r->at == ']');
}

static void read_matrix_shape(reader *r, tuff_target *target)
{
    tuff_matrix_shape shape = {0};
    const char *const size_names[] = {"m_size", "n_size", "k_size"};
    const char *const type_names[] = {"a_type", "b_type", "c_type", "result_type"};
    uint32_t *const sizes[] = {&shape.m, &shape.n, &shape.k};
    tuff_matrix_type *const types[] = {&shape.a, &shape.b, &shape.c, &shape.result};
    bool is_usable = true;
    expect(r, "#spirv.coop_matrix_props_khr");
    expect(r, "<");
    for (uint32_t i = 0; list_goes_on(r, i, ">"); i++) {
        for (size_t k = 0; k < TUFF_COUNT(sizes); k++)
            if (accept_field(r, size_names[k]))
                *sizes[k] = read_number(r);
        for (size_t k = 0; k < TUFF_COUNT(types); k++)
            if (accept_field(r, type_names[k]))
                is_usable &= (*types[k] = read_matrix_type(r)) != TUFF_MATRIX_TYPE_COUNT;
        if (accept_field(r, "acc_sat"))
            is_usable &= accept(r, "false");
        else if (accept_field(r, "scope"))
            is_usable &= accept(r, "<Subgroup>") || accept(r, "#spirv.scope<Subgroup>");
        skip_value(r);
    }
    if (is_usable && shape.m != 0 && shape.n != 0 && shape.k != 0)
        tuff_target_add_matrix_shape(target, shape);
}

/* A limit that is left out has upstream's default, which is what Vulkan 1.0 guarantees. The
 * subgroup_size is no promise, since upstream fills it in too. */
static void read_limits(reader *r, tuff_target *target)
{
    tuff_target least;
    tuff_target_init_preset(&least, 0);
    target->maxComputeSharedMemorySize = least.maxComputeSharedMemorySize;
    target->maxComputeWorkGroupInvocations = least.maxComputeWorkGroupInvocations;
    memcpy(target->maxComputeWorkGroupSize, least.maxComputeWorkGroupSize, sizeof(uint32_t[3]));
    expect(r, "<");
    for (uint32_t i = 0; list_goes_on(r, i, ">"); i++) {
        if (accept_field(r, "max_compute_shared_memory_size")) {
            target->maxComputeSharedMemorySize = read_number(r);
        } else if (accept_field(r, "max_compute_workgroup_invocations")) {
            target->maxComputeWorkGroupInvocations = read_number(r);
        } else if (accept_field(r, "max_compute_workgroup_size")) {
            read_axes(r, target->maxComputeWorkGroupSize);
        } else if (accept_field(r, "cooperative_matrix_properties_khr")) {
            expect(r, "[");
            for (uint32_t k = 0; list_goes_on(r, k, "]"); k++)
                read_matrix_shape(r, target);
        } else if (accept_field(r, "subgroup_size") || accept_field(r, "min_subgroup_size") ||
                   accept_field(r, "max_subgroup_size") ||
                   accept_field(r, "cooperative_matrix_properties_nv")) {
            skip_value(r);
        } else {
            reject(r, "the name of a limit");
        }
    }
}

void tuff_read_target_env(tuff_module *module, const tuff_op *op, const tuff_attr *attr,
                          tuff_target *target)
{
    reader r = open_attr(module, op, attr, "#spirv.target_env");
    read_triple(&r, target);
    expect(&r, ",");
    while (!accept(&r, "#spirv.resource_limits")) { /* the API and the vendor come first */
        skip_value(&r);
        expect(&r, ",");
    }
    read_limits(&r, target);
    expect(&r, ">");
    tuff_target_settle(target);
}
