/* Prints attributes. */
#include "ir/kernel/spirv_attributes.h"
#include "ir/text/decimal.h"
#include "ir/text/printer.h"

enum { MOST_LISTED_ELEMENTS = 100 }; /* more are printed in hex, as upstream prints them */

void tuff_spell_scalar(tuff_printer *p, const tuff_type *type, uint64_t bits)
{
    char text[TUFF_FLOAT_TEXT_MAX];
    if (type->kind == TUFF_TYPE_FLOAT) {
        tuff_spell_bytes(p, text, tuff_write_float(text, tuff_evaluated_as(type), bits));
    } else if (tuff_is_bool(type) && type->variant == TUFF_SIGNLESS) {
        tuff_spell(p, bits ? "true" : "false");
    } else if (type->variant == TUFF_UNSIGNED) {
        tuff_spell_unsigned(p, tuff_truncate(bits, type->width));
    } else {
        tuff_spell_int(p, tuff_sign_extend(bits, type->width));
    }
}

/* A float takes the C library long, and lowering repeats a few in every kernel. */
static void spell_number(tuff_printer *p, const tuff_attr *number)
{
    size_t start = p->out->size;
    if (number->kind != TUFF_ATTR_FLOAT) {
        tuff_spell_scalar(p, number->type, number->bits);
    } else if (!tuff_recall_spelling(p, number)) {
        tuff_spell_scalar(p, number->type, number->bits);
        tuff_remember_spelling(p, number, start);
    }
}

void tuff_spell_array_elements(tuff_printer *p, const tuff_attr *array)
{
    for (size_t i = 0; i < array->count; i++) {
        tuff_spell_comma(p, i);
        tuff_spell_scalar(p, array->type, (uint64_t)array->ints[i]);
    }
}

static void spell_complex(tuff_printer *p, const tuff_attr *dense, size_t index)
{
    const tuff_type *type = dense->type->element;
    size_t size = type->width / 16;
    const char *at = dense->text + (tuff_is_splat(dense) ? 0 : 2 * size * index);
    char text[TUFF_FLOAT_TEXT_MAX];
    for (size_t part = 0; part < 2; part++) {
        uint64_t bits = 0;
        memcpy(&bits, at + part * size, size);
        tuff_spell_char(p, "(,"[part]);
        tuff_spell_bytes(p, text, tuff_write_float(text, type->variant, bits));
    }
    tuff_spell_char(p, ')');
}

/* Returns the index of the next element. */
static size_t spell_rows(tuff_printer *p, const tuff_attr *dense, uint32_t axis, size_t index)
{
    if (axis == dense->type->rank) {
        if (dense->type->element->kind == TUFF_TYPE_COMPLEX)
            spell_complex(p, dense, index);
        else
            tuff_spell_scalar(p, dense->type->element, tuff_element_of(dense, index));
        return index + 1;
    }
    tuff_spell_char(p, '[');
    for (int64_t i = 0; i < dense->type->sizes[axis]; i++) {
        tuff_spell_comma(p, (size_t)i);
        index = spell_rows(p, dense, axis + 1, index);
    }
    tuff_spell_char(p, ']');
    return index;
}

static void spell_dense(tuff_printer *p, const tuff_attr *dense)
{
    const tuff_type *element = dense->type->element;
    if ((p->flags & TUFF_ELIDE_ELEMENTS) && !tuff_is_splat(dense) &&
        (uint64_t)tuff_element_count(dense->type) > p->most_elements) {
        tuff_spell(p, "dense_resource<__elided__>");
        return;
    }
    tuff_spell(p, "dense<");
    bool is_long = !tuff_is_splat(dense) && tuff_element_count(dense->type) > MOST_LISTED_ELEMENTS;
    if (element->kind == TUFF_TYPE_VECTOR ||
        (is_long && element->width == 8 * tuff_storage_bytes(element)))
        tuff_spell_hex_string(p, dense->text, dense->count);
    else if (tuff_is_splat(dense))
        spell_rows(p, dense, dense->type->rank, 0);
    else if (dense->count > 0)
        spell_rows(p, dense, 0, 0);
    tuff_spell_char(p, '>');
}

void tuff_spell_enum_name(tuff_printer *p, const tuff_enum *enumeration, uint32_t value)
{
    const char *name = tuff_enum_name(enumeration, value);
    if (name || !enumeration->is_flags) {
        tuff_spell(p, name ? name : "?");
        return;
    }
    bool uses_bars = !enumeration->dialect || strcmp(enumeration->dialect, "spirv") == 0;
    const char *separator = "";
    for (const tuff_enum_case *each = enumeration->cases; each->name; each++) {
        if (tuff_is_power_of_two(each->value) && (value & each->value)) {
            tuff_print(p, "%s%s", separator, each->name);
            separator = uses_bars ? "|" : ",";
            value &= ~each->value;
        }
    }
}

static void spell_enum(tuff_printer *p, const tuff_attr *attr)
{
    const tuff_enum *enumeration = attr->enumeration;
    if (!enumeration->dialect) {
        tuff_print(p, "%d : i%d", (int64_t)attr->bits, (int64_t)enumeration->integer_width);
        return;
    }
    tuff_print(p, enumeration->is_spaced ? "#%s<%s " : "#%s.%s<", enumeration->dialect,
               enumeration->mnemonic);
    tuff_spell_enum_name(p, enumeration, (uint32_t)attr->bits);
    tuff_spell_char(p, '>');
}

static void spell_stride(tuff_printer *p, int64_t stride)
{
    tuff_print(p, stride == TUFF_DYNAMIC ? "?" : "%d", stride);
}

static void spell_strided(tuff_printer *p, const tuff_attr *layout)
{
    tuff_spell(p, "strided<[");
    for (size_t i = 1; i < layout->count; i++) {
        tuff_spell_comma(p, i - 1);
        spell_stride(p, layout->ints[i]);
    }
    tuff_spell_char(p, ']');
    if (layout->ints[0] != 0) {
        tuff_spell(p, ", offset: ");
        spell_stride(p, layout->ints[0]);
    }
    tuff_spell_char(p, '>');
}

static void spell_entry_point_abi(tuff_printer *p, const tuff_entry_point_abi *abi)
{
    const uint32_t *size = abi->workgroup_size;
    tuff_spell(p, "#spirv.entry_point_abi<");
    if (size[0] != 0)
        tuff_print(p, "workgroup_size = [%d, %d, %d]", (int64_t)size[0], (int64_t)size[1],
                   (int64_t)size[2]);
    if (abi->subgroup_size != 0)
        tuff_print(p, "%ssubgroup_size = %d", size[0] ? ", " : "", (int64_t)abi->subgroup_size);
    if (abi->target_width != 0)
        tuff_print(p, "%starget_width = %d", size[0] || abi->subgroup_size ? ", " : "",
                   (int64_t)abi->target_width);
    tuff_spell_char(p, '>');
}

static void spell_interface_var_abi(tuff_printer *p, const tuff_interface_var_abi *abi)
{
    tuff_print(p, "#spirv.interface_var_abi<(%d, %d)", (int64_t)abi->set, (int64_t)abi->binding);
    if (abi->storage_class != TUFF_ABSENT)
        tuff_print(p, ", %s", tuff_enum_name(&tuff_storage_class_enum, abi->storage_class));
    tuff_spell_char(p, '>');
}

void tuff_spell_entry(tuff_printer *p, const char *name, const tuff_attr *value)
{
    tuff_spell_key(p, name, strlen(name));
    if (value->kind != TUFF_ATTR_UNIT) {
        tuff_spell(p, " = ");
        tuff_spell_attr(p, value);
    }
}

static void spell_dictionary(tuff_printer *p, const tuff_attr *dictionary)
{
    tuff_spell_char(p, '{');
    for (size_t i = 0; i < dictionary->count; i += 2) {
        tuff_spell_comma(p, i);
        tuff_spell_entry(p, dictionary->items[i]->text, dictionary->items[i + 1]);
    }
    tuff_spell_char(p, '}');
}

static void spell_array(tuff_printer *p, const tuff_attr *array)
{
    tuff_spell_char(p, '[');
    for (size_t i = 0; i < array->count; i++) {
        tuff_spell_comma(p, i);
        tuff_spell_short_attr(p, array->items[i]);
    }
    tuff_spell_char(p, ']');
}

static void spell_fused(tuff_printer *p, const tuff_attr *fused)
{
    tuff_print(p, fused->items[0]->kind == TUFF_ATTR_UNIT ? "fused[" : "fused<%a>[",
               fused->items[0]);
    for (size_t i = 1; i < fused->count; i++) {
        tuff_spell_comma(p, i - 1);
        tuff_spell_location(p, fused->items[i]);
    }
    tuff_spell_char(p, ']');
}

static void spell_location_in_full(tuff_printer *p, const tuff_attr *location)
{
    const tuff_attr *const *items = location->items;
    switch (location->variant) {
    case TUFF_LOCATION_FILE:
        tuff_print(p, "%a:%d:%d", items[0], (int64_t)items[1]->bits, (int64_t)items[2]->bits);
        if (location->count > 3)
            tuff_print(p, " to %d:%d", (int64_t)items[3]->bits, (int64_t)items[4]->bits);
        break;
    case TUFF_LOCATION_NAME:
        tuff_spell_attr(p, items[0]);
        if (location->count > 1) {
            tuff_spell_char(p, '(');
            tuff_spell_location(p, items[1]);
            tuff_spell_char(p, ')');
        }
        break;
    case TUFF_LOCATION_CALL_SITE:
        tuff_spell(p, "callsite(");
        tuff_spell_location(p, items[0]);
        tuff_spell(p, " at ");
        tuff_spell_location(p, items[1]);
        tuff_spell_char(p, ')');
        break;
    case TUFF_LOCATION_FUSED:
        spell_fused(p, location);
        break;
    default:
        tuff_spell(p, "unknown");
    }
}

static void spell_loc(tuff_printer *p, const tuff_attr *location)
{
    tuff_spell(p, "loc(");
    spell_location_in_full(p, location);
    tuff_spell_char(p, ')');
}

/* The attributes that a module prints once, at its top, and then names. */
enum { MAP_ALIAS, SET_ALIAS, LOCATION_ALIAS };
static const struct {
    const char *stem;
    void (*spell)(tuff_printer *p, const tuff_attr *attr);
} alias_kinds[TUFF_ALIAS_KINDS] = {
    {"#map", tuff_spell_affine_map}, {"#set", tuff_spell_integer_set}, {"#loc", spell_loc}};

/* The definition is printed in place first, so that the aliases in it come before it. */
static char *define_alias(tuff_printer *p, size_t kind, const tuff_attr *attr)
{
    size_t start = p->out->size;
    alias_kinds[kind].spell(p, attr);
    uint32_t number = p->alias_counts[kind]++;
    char *name = tuff_format(p->arena, "%s%.0u", alias_kinds[kind].stem, number);
    tuff_appendf(p->definitions, "%s = ", name);
    tuff_append_bytes(p->definitions, p->out->bytes + start, p->out->size - start);
    tuff_append(p->definitions, "\n");
    p->out->size = start;
    tuff_map_put(p->arena, &p->aliases, attr, name);
    return name;
}

static void spell_aliased(tuff_printer *p, size_t kind, const tuff_attr *attr)
{
    if (!p->definitions) {
        alias_kinds[kind].spell(p, attr);
        return;
    }
    const char *name = tuff_map_get(&p->aliases, attr);
    tuff_spell(p, name ? name : define_alias(p, kind, attr));
}

void tuff_spell_location(tuff_printer *p, const tuff_attr *location)
{
    if (p->definitions)
        spell_aliased(p, LOCATION_ALIAS, location);
    else
        spell_location_in_full(p, location);
}

void tuff_print_attr_without_type(tuff_printer *p, const tuff_attr *attr)
{
    switch (attr->kind) {
    case TUFF_ATTR_UNIT:
        tuff_spell(p, "unit");
        break;
    case TUFF_ATTR_INTEGER:
    case TUFF_ATTR_FLOAT:
        spell_number(p, attr);
        break;
    case TUFF_ATTR_STRING:
        tuff_spell_string(p, attr->text, attr->count);
        break;
    case TUFF_ATTR_TYPE:
        tuff_spell_type(p, attr->type);
        break;
    case TUFF_ATTR_ARRAY:
        spell_array(p, attr);
        break;
    case TUFF_ATTR_DICTIONARY:
        spell_dictionary(p, attr);
        break;
    case TUFF_ATTR_SYMBOL:
        for (size_t i = 0; i < attr->count; i++)
            tuff_print(p, i > 0 ? "::%n" : "%n", attr->items[i]);
        break;
    case TUFF_ATTR_DENSE_ARRAY:
        tuff_print(p, attr->count > 0 ? "array<%t: " : "array<%t", attr->type);
        tuff_spell_array_elements(p, attr);
        tuff_spell_char(p, '>');
        break;
    case TUFF_ATTR_DENSE:
        spell_dense(p, attr);
        break;
    case TUFF_ATTR_RESOURCE:
        tuff_spell(p, "dense_resource<");
        tuff_spell_key(p, attr->text, attr->count);
        tuff_spell_char(p, '>');
        break;
    case TUFF_ATTR_STRIDED:
        spell_strided(p, attr);
        break;
    case TUFF_ATTR_AFFINE_EXPR:
        tuff_spell_affine_expr(p, attr);
        break;
    case TUFF_ATTR_AFFINE_MAP:
        spell_aliased(p, MAP_ALIAS, attr);
        break;
    case TUFF_ATTR_INTEGER_SET:
        spell_aliased(p, SET_ALIAS, attr);
        break;
    case TUFF_ATTR_ENUM:
        spell_enum(p, attr);
        break;
    case TUFF_ATTR_LOCATION:
        spell_aliased(p, LOCATION_ALIAS, attr);
        break;
    case TUFF_ATTR_ENTRY_POINT_ABI:
        spell_entry_point_abi(p, (const void *)attr->text);
        break;
    case TUFF_ATTR_INTERFACE_VAR_ABI:
        spell_interface_var_abi(p, (const void *)attr->text);
        break;
    case TUFF_ATTR_TARGET_ENV:
        tuff_spell(p, attr->items[0]->text);
        break;
    case TUFF_ATTR_OPAQUE:
        tuff_spell_bytes(p, attr->text, attr->count);
        break;
    }
}

void tuff_spell_attr(tuff_printer *p, const tuff_attr *attr)
{
    tuff_print_attr_without_type(p, attr);
    bool is_boolean = attr->kind == TUFF_ATTR_INTEGER && tuff_is_bool(attr->type) &&
                      attr->type->variant == TUFF_SIGNLESS;
    if (attr->type && !is_boolean && attr->kind != TUFF_ATTR_TYPE &&
        attr->kind != TUFF_ATTR_DENSE_ARRAY) {
        tuff_spell(p, " : ");
        tuff_spell_type(p, attr->type);
    }
}

void tuff_spell_short_attr(tuff_printer *p, const tuff_attr *attr)
{
    const uint64_t exponent = UINT64_C(0x7FF) << 52; /* all ones is printed as a bit pattern */
    bool is_i64 =
        attr->kind == TUFF_ATTR_INTEGER && attr->type == tuff_scalar_type(p->module->ctx, TUFF_I64);
    bool is_f64 = attr->kind == TUFF_ATTR_FLOAT && attr->type->width == 64;
    if (is_i64 || (is_f64 && (attr->bits & exponent) != exponent))
        tuff_print_attr_without_type(p, attr);
    else
        tuff_spell_attr(p, attr);
}
