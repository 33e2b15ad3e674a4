/* Reads the attributes of upstream's spirv dialect that describe an interface or a target. */
#include "ir/dialect/spirv.h"
#include "ir/kernel/spirv_attributes.h"
#include "ir/text/parser.h"
#include "support/capability.h"
#include "support/spelling.h"

static bool accept_field(tuff_parser *p, const char *name)
{
    if (!tuff_accept(p, name))
        return false;
    tuff_expect(p, "=");
    return true;
}

static uint32_t parse_number(tuff_parser *p)
{
    uint32_t number = (uint32_t)tuff_parse_unsigned(p, INT32_MAX);
    if (tuff_accept(p, ":"))
        tuff_parse_type(p);
    return number;
}

static void parse_axes(tuff_parser *p, uint32_t axes[3])
{
    tuff_expect(p, "[");
    for (int i = 0; i < 3; i++) {
        if (tuff_sees(p, "0"))
            tuff_expected(p, "sizes of at least 1");
        axes[i] = parse_number(p);
        tuff_expect(p, i < 2 ? "," : "]");
    }
}

static const tuff_attr *parse_entry_point_abi(tuff_parser *p)
{
    tuff_entry_point_abi abi = {0};
    tuff_expect(p, "<");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ">"); i++) {
        if (accept_field(p, "workgroup_size"))
            parse_axes(p, abi.workgroup_size);
        else if (accept_field(p, "subgroup_size"))
            abi.subgroup_size = parse_number(p);
        else if (accept_field(p, "target_width"))
            abi.target_width = parse_number(p);
        else
            tuff_expected(p, "'workgroup_size' or 'subgroup_size'");
    }
    return tuff_entry_point_abi_attr(p->ctx, &abi);
}

static const tuff_attr *parse_interface_var_abi(tuff_parser *p)
{
    tuff_interface_var_abi abi;
    tuff_expect(p, "<");
    tuff_expect(p, "(");
    abi.set = parse_number(p);
    tuff_expect(p, ",");
    abi.binding = parse_number(p);
    tuff_expect(p, ")");
    abi.storage_class =
        tuff_accept(p, ",") ? tuff_parse_enum_name(p, &tuff_storage_class_enum) : TUFF_ABSENT;
    tuff_expect(p, ">");
    return tuff_interface_var_abi_attr(p->ctx, &abi);
}

/* #spirv.target_env. */

/* Tuff has no use for most of `known`, but a misspelt name would leave a feature out in silence. */
static void declare_name(tuff_parser *p, tuff_target *target, const char *noun, const char *known)
{
    tuff_token name = p->token;
    if (name.kind != TUFF_TOKEN_WORD)
        tuff_expected(p, "a name");
    bool is_known = tuff_target_declare(target, name.text, name.size);
    tuff_spelling spelling = {.typed = name.text, .length = name.size};
    for (const char *each = known; *each && !is_known; each += strlen(each) + 1)
        is_known = tuff_token_is(name, each);
    for (const char *each = known; *each && !is_known; each += strlen(each) + 1)
        tuff_spelling_offer(&spelling, each);
    if (!is_known && spelling.best)
        tuff_error_at(p, name.text, "unknown %s '%.*s'; did you mean '%s'?", noun,
                      TUFF_SHOW_TOKEN(name), spelling.best);
    if (!is_known)
        tuff_error_at(p, name.text, "unknown %s '%.*s'", noun, TUFF_SHOW_TOKEN(name));
    tuff_advance(p);
}

static void parse_names(tuff_parser *p, tuff_target *target, const char *noun, const char *known)
{
    tuff_expect(p, ",");
    tuff_expect(p, "[");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, "]"); i++)
        declare_name(p, target, noun, known);
}

/* #spirv.vce<v1.3, [capabilities], [extensions]> */
static void parse_triple(tuff_parser *p, tuff_target *target)
{
    tuff_expect(p, "#spirv.vce");
    tuff_expect(p, "<");
    const char *version = p->token.text;
    if (p->token.size != 4 || strncmp(version, "v1.", 3) != 0 || !strchr("0123456", version[3]))
        tuff_expected(p, "a version from v1.0 to v1.6");
    tuff_target_init_spirv(target, TUFF_VERSION(1, version[3] - '0'));
    tuff_advance(p);
    parse_names(p, target, "capability", tuff_spirv_capability_names);
    parse_names(p, target, "extension", tuff_spirv_extension_names);
    tuff_expect(p, ">");
}

/* Up to the comma or the closing bracket that ends a value. */
static void skip_value(tuff_parser *p)
{
    for (int open = 0; open > 0 || !strchr(",>]", *p->token.text); tuff_advance(p)) {
        if (p->token.kind == TUFF_TOKEN_END)
            tuff_expected(p, "'>'");
        open += tuff_sees(p, "<") + tuff_sees(p, "[") - tuff_sees(p, ">") - tuff_sees(p, "]");
    }
}

/* TUFF_MATRIX_TYPE_COUNT for a type that tuff does not multiply. */
static tuff_matrix_type matrix_type_at_hand(const tuff_parser *p)
{
    static const char *const names[TUFF_MATRIX_TYPE_COUNT] = {
        [TUFF_MATRIX_F16] = "f16", [TUFF_MATRIX_F32] = "f32",  [TUFF_MATRIX_F64] = "f64",
        [TUFF_MATRIX_S8] = "i8",   [TUFF_MATRIX_S16] = "i16",  [TUFF_MATRIX_S32] = "i32",
        [TUFF_MATRIX_U8] = "ui8",  [TUFF_MATRIX_U16] = "ui16", [TUFF_MATRIX_U32] = "ui32"};
    uint32_t prefix = strncmp(p->token.text, "si", 2) == 0;
    tuff_token word = {p->token.text + prefix, p->token.size - prefix};
    tuff_matrix_type type = 0;
    while (type < TUFF_MATRIX_TYPE_COUNT && !tuff_token_is(word, names[type]))
        type++;
    return type;
}

static void parse_matrix_shape(tuff_parser *p, tuff_target *target)
{
    tuff_matrix_shape shape = {0};
    const char *const size_names[] = {"m_size", "n_size", "k_size"};
    const char *const type_names[] = {"a_type", "b_type", "c_type", "result_type"};
    uint32_t *const sizes[] = {&shape.m, &shape.n, &shape.k};
    tuff_matrix_type *const types[] = {&shape.a, &shape.b, &shape.c, &shape.result};
    bool is_usable = true;
    tuff_expect(p, "#spirv.coop_matrix_props_khr");
    tuff_expect(p, "<");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ">"); i++) {
        for (size_t k = 0; k < TUFF_COUNT(sizes); k++)
            if (accept_field(p, size_names[k]))
                *sizes[k] = parse_number(p);
        for (size_t k = 0; k < TUFF_COUNT(types); k++)
            if (accept_field(p, type_names[k]))
                is_usable &= (*types[k] = matrix_type_at_hand(p)) != TUFF_MATRIX_TYPE_COUNT;
        if (accept_field(p, "acc_sat")) {
            is_usable &= tuff_sees(p, "false");
        } else if (accept_field(p, "scope")) {
            tuff_accept(p, "#spirv.scope");
            is_usable &= tuff_parse_bracketed_enum(p, &tuff_scope_enum) == SpvScopeSubgroup;
        }
        skip_value(p);
    }
    if (is_usable && shape.m != 0 && shape.n != 0 && shape.k != 0)
        tuff_target_add_matrix_shape(target, shape);
}

/* A limit that is left out has upstream's default, which is what Vulkan 1.0 guarantees. The
 * subgroup_size is no promise, since upstream fills it in too. */
static void parse_limits(tuff_parser *p, tuff_target *target)
{
    tuff_target least;
    tuff_target_init_preset(&least, 0);
    tuff_copy_declared_limits(target, &least);
    tuff_expect(p, "<");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ">"); i++) {
        if (accept_field(p, "max_compute_shared_memory_size")) {
            target->maxComputeSharedMemorySize = parse_number(p);
        } else if (accept_field(p, "max_compute_workgroup_invocations")) {
            target->maxComputeWorkGroupInvocations = parse_number(p);
        } else if (accept_field(p, "max_compute_workgroup_size")) {
            parse_axes(p, target->maxComputeWorkGroupSize);
        } else if (accept_field(p, "cooperative_matrix_properties_khr")) {
            tuff_expect(p, "[");
            for (uint32_t k = 0; tuff_list_goes_on(p, k, "]"); k++)
                parse_matrix_shape(p, target);
        } else if (accept_field(p, "subgroup_size") || accept_field(p, "min_subgroup_size") ||
                   accept_field(p, "max_subgroup_size") ||
                   accept_field(p, "cooperative_matrix_properties_nv")) {
            skip_value(p);
        } else {
            tuff_expected(p, "the name of a limit");
        }
    }
}

static void parse_target(tuff_parser *p, void *target)
{
    tuff_advance(p);
    tuff_expect(p, "<");
    parse_triple(p, target);
    tuff_expect(p, ",");
    while (!tuff_accept(p, "#spirv.resource_limits")) { /* the API and the vendor come first */
        skip_value(p);
        tuff_expect(p, ",");
    }
    parse_limits(p, target);
    tuff_expect(p, ">");
}

/* It says more than tuff has a use for, so its text is kept for printing. */
static const tuff_attr *parse_target_env(tuff_parser *p)
{
    const char *at = p->token.text;
    const tuff_attr *text = tuff_parse_opaque_text(p);
    tuff_target *target = TUFF_NEW(p->arena, tuff_target, 1);
    tuff_parse_aside(p, text->text, at, parse_target, target);
    const tuff_attr *items[] = {text, tuff_bytes_attr(p->ctx, target, sizeof *target)};
    return tuff_intern_attr(
        p->ctx, &(tuff_attr){TUFF_ATTR_TARGET_ENV, .items = items, .count = TUFF_COUNT(items)});
}

const tuff_attr *tuff_parse_spirv_attr(tuff_parser *p)
{
    if (tuff_accept(p, "#spirv.entry_point_abi"))
        return parse_entry_point_abi(p);
    if (tuff_accept(p, "#spirv.interface_var_abi"))
        return parse_interface_var_abi(p);
    return tuff_sees(p, "#spirv.target_env") ? parse_target_env(p) : NULL;
}
