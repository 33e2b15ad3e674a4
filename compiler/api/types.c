/* The public API: types and attributes. */
#include "compiler/api/api.h"

#include "ir/syntax.h"

#include <string.h>

/* A conversion between text and a type or an attribute, in either direction. */
typedef struct spelling {
    tuff_module *module;
    const char *text;
    const tuff_type *type;
    const tuff_attr *attr;
} spelling;

static void read_type(void *data)
{
    spelling *s = data;
    s->type = tuff_type_from_text(s->module, s->text);
}

static void read_attr(void *data)
{
    spelling *s = data;
    s->attr = tuff_attr_from_text(s->module, s->text);
}

static void spell(void *data)
{
    spelling *s = data;
    const char *text =
        s->type ? tuff_show_type(s->module, s->type) : tuff_show_attr(s->module, s->attr);
    s->text = tuff_string_attr(s->module->ctx, text)->text;
}

const tuff_type *tuff_type_parse(tuff_builder *b, const char *text)
{
    if (!tuff_check_given(b, __func__, text, "the text"))
        return NULL;
    spelling s = {b->module, text};
    return tuff_attempt(b, read_type, &s) ? s.type : NULL;
}

const tuff_attr *tuff_attr_parse(tuff_builder *b, const char *text)
{
    if (!tuff_check_given(b, __func__, text, "the text"))
        return NULL;
    spelling s = {b->module, text};
    return tuff_attempt(b, read_attr, &s) ? s.attr : NULL;
}

const char *tuff_type_print(tuff_builder *b, const tuff_type *type)
{
    if (!tuff_check_types(b, __func__, &type, 1))
        return NULL;
    spelling s = {b->module, .type = type};
    return tuff_attempt(b, spell, &s) ? s.text : NULL;
}

const char *tuff_attr_print(tuff_builder *b, const tuff_attr *attr)
{
    if (!tuff_check_attr(b, __func__, attr))
        return NULL;
    spelling s = {b->module, .attr = attr};
    return tuff_attempt(b, spell, &s) ? s.text : NULL;
}

/* A type that is being made from parts. */
typedef struct recipe {
    tuff_module *module;
    tuff_scalar scalar;
    const char *opening, *closing;
    const tuff_type *element;
    const int64_t *sizes;
    size_t rank;
    tuff_types inputs, results;
    const tuff_type *type;
} recipe;

static void make_scalar(void *data)
{
    recipe *r = data;
    r->type = tuff_scalar_type(r->module->ctx, r->scalar);
}

const tuff_type *tuff_type_scalar(tuff_builder *b, tuff_scalar scalar)
{
    if ((unsigned)scalar >= TUFF_SCALAR_COUNT)
        tuff_builder_refuse(b, __func__, "%d is not a tuff_scalar", (int)scalar);
    if (!tuff_is_sound(b))
        return NULL;
    recipe r = {b->module, scalar};
    return tuff_attempt(b, make_scalar, &r) ? r.type : NULL;
}

/* Through its text, so that the parser's rules and limits are the only ones. */
static void make_shaped(void *data)
{
    recipe *r = data;
    tuff_text text = {.arena = &r->module->scratch};
    tuff_append(&text, r->opening);
    for (size_t i = 0; i < r->rank; i++) {
        if (r->sizes[i] == TUFF_DYNAMIC)
            tuff_append(&text, "?");
        else
            tuff_append_int(&text, r->sizes[i]);
        tuff_append(&text, "x");
    }
    tuff_append(&text, tuff_show_type(r->module, r->element));
    tuff_append(&text, r->closing);
    r->type = tuff_type_from_text(r->module, text.bytes);
}

static const tuff_type *shaped_type(tuff_builder *b, const char *function, recipe r)
{
    if (!tuff_check_types(b, function, &r.element, 1) ||
        !tuff_check_array(b, function, r.sizes, r.rank))
        return NULL;
    for (size_t i = 0; i < r.rank; i++)
        if (r.sizes[i] < 0 && r.sizes[i] != TUFF_DYNAMIC)
            tuff_builder_refuse(b, function, "a size is negative; a dynamic one is TUFF_DYNAMIC");
    r.module = b->module;
    return tuff_attempt(b, make_shaped, &r) ? r.type : NULL;
}

const tuff_type *tuff_type_vector(tuff_builder *b, const tuff_type *element, const int64_t *sizes,
                                  size_t rank)
{
    return shaped_type(b, __func__, (recipe){.opening = "vector<", ">", element, sizes, rank});
}

const tuff_type *tuff_type_tensor(tuff_builder *b, const tuff_type *element, const int64_t *sizes,
                                  size_t rank)
{
    return shaped_type(b, __func__, (recipe){.opening = "tensor<", ">", element, sizes, rank});
}

const tuff_type *tuff_type_memref(tuff_builder *b, const tuff_type *element, const int64_t *sizes,
                                  size_t rank, tuff_memory memory)
{
    static const char *const closings[] = {
        [TUFF_MEMORY_DEVICE] = ">",
        [TUFF_MEMORY_WORKGROUP] = ", #gpu.address_space<workgroup>>",
        [TUFF_MEMORY_PRIVATE] = ", #gpu.address_space<private>>"};
    if ((unsigned)memory >= TUFF_COUNT(closings)) {
        tuff_builder_refuse(b, __func__, "%d is not a tuff_memory", (int)memory);
        return NULL;
    }
    return shaped_type(b, __func__,
                       (recipe){.opening = "memref<", closings[memory], element, sizes, rank});
}

static void make_function(void *data)
{
    recipe *r = data;
    r->type = tuff_function_type(r->module->ctx, r->inputs, r->results);
}

static bool has_function(const tuff_type *const *types, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (types[i]->kind == TUFF_TYPE_FUNCTION)
            return true;
    return false;
}

const tuff_type *tuff_type_function(tuff_builder *b, const tuff_type *const *inputs,
                                    size_t input_count, const tuff_type *const *results,
                                    size_t result_count)
{
    if (!tuff_check_types(b, __func__, inputs, input_count) ||
        !tuff_check_types(b, __func__, results, result_count))
        return NULL;
    /* Otherwise types could nest without bound. */
    if (has_function(inputs, input_count) || has_function(results, result_count))
        tuff_builder_refuse(b, __func__,
                            "a function that takes or gives a function needs tuff_type_parse");
    recipe r = {b->module, .inputs = {inputs, (uint32_t)input_count},
                .results = {results, (uint32_t)result_count}};
    return tuff_attempt(b, make_function, &r) ? r.type : NULL;
}

tuff_form tuff_type_form(const tuff_type *type)
{
    tuff_scalar scalar;
    switch (type ? type->kind : TUFF_TYPE_NONE) {
    case TUFF_TYPE_VECTOR:
        return TUFF_FORM_VECTOR;
    case TUFF_TYPE_MEMREF:
        return TUFF_FORM_MEMREF;
    case TUFF_TYPE_TENSOR:
        return TUFF_FORM_TENSOR;
    case TUFF_TYPE_SPIRV_POINTER:
        return TUFF_FORM_POINTER;
    case TUFF_TYPE_SPIRV_ARRAY:
    case TUFF_TYPE_SPIRV_RUNTIME_ARRAY:
        return TUFF_FORM_ARRAY;
    case TUFF_TYPE_SPIRV_STRUCT:
        return TUFF_FORM_STRUCT;
    default:
        return type && tuff_scalar_of(type, &scalar) ? TUFF_FORM_SCALAR : TUFF_FORM_OTHER;
    }
}

bool tuff_type_is(const tuff_type *type, tuff_scalar scalar)
{
    tuff_scalar actual;
    return type && tuff_scalar_of(type, &actual) && actual == scalar;
}

const tuff_type *tuff_type_element(const tuff_type *type)
{
    return type ? type->element : NULL;
}

size_t tuff_type_rank(const tuff_type *type)
{
    if (tuff_type_form(type) == TUFF_FORM_ARRAY)
        return 1;
    return type ? type->rank : 0;
}

int64_t tuff_type_size(const tuff_type *type, size_t dimension)
{
    if (!type || dimension >= tuff_type_rank(type))
        return 0;
    if (type->kind == TUFF_TYPE_SPIRV_RUNTIME_ARRAY)
        return TUFF_DYNAMIC;
    return type->kind == TUFF_TYPE_SPIRV_ARRAY ? type->length : type->sizes[dimension];
}

size_t tuff_type_member_count(const tuff_type *type)
{
    return type && type->kind == TUFF_TYPE_SPIRV_STRUCT ? type->count : 0;
}

const tuff_type *tuff_type_member(const tuff_type *type, size_t member)
{
    return member < tuff_type_member_count(type) ? type->members[member] : NULL;
}

int64_t tuff_type_member_offset(const tuff_type *type, size_t member)
{
    if (member >= tuff_type_member_count(type) || type->placements[member].offset == TUFF_ABSENT)
        return -1;
    return type->placements[member].offset;
}

int64_t tuff_type_array_stride(const tuff_type *type)
{
    return type && type->stride != 0 ? (int64_t)type->stride : -1;
}

typedef struct number {
    tuff_context *ctx;
    const tuff_type *type;
    uint64_t bits;
    const tuff_attr *attr;
} number;

static void make_number(void *data)
{
    number *n = data;
    n->attr = n->type->kind == TUFF_TYPE_VECTOR ? tuff_dense_attr(n->ctx, n->type, &n->bits, 1)
                                                : tuff_scalar_attr(n->ctx, n->type, n->bits);
}

const tuff_attr *tuff_attr_int(tuff_builder *b, const tuff_type *type, int64_t value)
{
    if (!tuff_check_types(b, __func__, &type, 1))
        return NULL;
    const tuff_type *lane = tuff_lane_type(type);
    uint64_t bits = (uint64_t)value;
    if (!tuff_is_integer_or_index(lane) || lane->width < 1 || lane->width > 64)
        tuff_builder_refuse(b, __func__, "%s is not an integer type", tuff_type_print(b, type));
    else if (tuff_truncate(bits, lane->width) != bits &&
             tuff_sign_extend(bits, lane->width) != value)
        tuff_builder_refuse(b, __func__, "%lld does not fit in %s", (long long)value,
                            tuff_type_print(b, lane));
    number n = {b->ctx, type, bits};
    return tuff_attempt(b, make_number, &n) ? n.attr : NULL;
}

const tuff_attr *tuff_attr_float(tuff_builder *b, const tuff_type *type, double value)
{
    if (!tuff_check_types(b, __func__, &type, 1))
        return NULL;
    const tuff_type *lane = tuff_lane_type(type);
    if (lane->kind != TUFF_TYPE_FLOAT)
        tuff_builder_refuse(b, __func__, "%s is not a float type", tuff_type_print(b, type));
    number n = {b->ctx, type, tuff_float_to_bits(tuff_evaluated_as(lane), value)};
    return tuff_attempt(b, make_number, &n) ? n.attr : NULL;
}

const tuff_attr *tuff_attr_string(tuff_builder *b, const char *string)
{
    if (!tuff_check_given(b, __func__, string, "the string"))
        return NULL;
    return tuff_try_attr(b,
                         &(tuff_attr){TUFF_ATTR_STRING, .count = strlen(string), .text = string});
}

const tuff_attr *tuff_attr_type(tuff_builder *b, const tuff_type *type)
{
    if (!tuff_check_types(b, __func__, &type, 1))
        return NULL;
    return tuff_try_attr(b, &(tuff_attr){TUFF_ATTR_TYPE, .type = type});
}

const tuff_attr *tuff_attr_ints(tuff_builder *b, tuff_scalar scalar, const int64_t *values,
                                size_t count)
{
    if (!tuff_check_array(b, __func__, values, count))
        return NULL;
    if (scalar != TUFF_I32 && scalar != TUFF_I64)
        tuff_builder_refuse(b, __func__, "the elements are TUFF_I32 or TUFF_I64");
    for (size_t i = 0; scalar == TUFF_I32 && i < count; i++)
        if (values[i] < INT32_MIN || values[i] > INT32_MAX)
            tuff_builder_refuse(b, __func__, "%lld does not fit in i32", (long long)values[i]);
    const tuff_type *element = tuff_type_scalar(b, scalar);
    return tuff_try_attr(
        b, &(tuff_attr){TUFF_ATTR_DENSE_ARRAY, .type = element, .count = count, .ints = values});
}

bool tuff_attr_as_int(const tuff_attr *attr, int64_t *value)
{
    if (!attr || attr->kind != TUFF_ATTR_INTEGER || !value)
        return false;
    bool is_unsigned = tuff_is_bool(attr->type) || attr->type->variant == TUFF_UNSIGNED;
    *value = is_unsigned ? (int64_t)attr->bits : tuff_int_of(attr);
    return true;
}

bool tuff_attr_as_float(const tuff_attr *attr, double *value)
{
    if (!attr || attr->kind != TUFF_ATTR_FLOAT || !value)
        return false;
    *value = tuff_float_from_bits(tuff_evaluated_as(attr->type), attr->bits);
    return true;
}

const char *tuff_attr_as_string(const tuff_attr *attr)
{
    if (attr && attr->kind == TUFF_ATTR_ENUM)
        return tuff_enum_name(attr->enumeration, (uint32_t)attr->bits);
    if (attr && attr->kind == TUFF_ATTR_SYMBOL && attr->count == 1)
        return attr->items[0]->text;
    return attr && attr->kind == TUFF_ATTR_STRING ? attr->text : NULL;
}

const tuff_type *tuff_attr_as_type(const tuff_attr *attr)
{
    return attr && attr->kind == TUFF_ATTR_TYPE ? attr->type : NULL;
}
