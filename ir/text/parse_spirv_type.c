/* Reads the types of the spirv dialect. */
#include "ir/text/parser.h"

static const tuff_type *parse_member(tuff_parser *p)
{
    const char *at = p->token.text;
    const tuff_type *type = tuff_parse_type(p);
    bool is_number = type->kind != TUFF_TYPE_INDEX && tuff_is_scalar(type);
    bool is_vector = type->kind == TUFF_TYPE_VECTOR && type->rank == 1 && type->sizes[0] >= 2 &&
                     type->sizes[0] <= 4 && type->element->kind != TUFF_TYPE_INDEX;
    if (!is_number && !is_vector && type->kind < TUFF_TYPE_SPIRV_POINTER)
        tuff_error_at(p, at, "'%s' cannot be part of a spirv type",
                      tuff_show_type(p->module, type));
    return type;
}

static uint32_t parse_positive(tuff_parser *p, const char *what)
{
    const char *at = p->token.text;
    uint32_t number = (uint32_t)tuff_parse_unsigned(p, UINT32_MAX);
    if (number == 0)
        tuff_error_at(p, at, "an array's %s cannot be 0", what);
    return number;
}

static const tuff_type *finish(tuff_parser *p, const tuff_type *sketch)
{
    tuff_expect(p, ">");
    return tuff_intern_type(p->ctx, sketch);
}

static const tuff_type *parse_pointer(tuff_parser *p)
{
    tuff_expect(p, "<");
    tuff_type sketch = {.kind = TUFF_TYPE_SPIRV_POINTER, .element = parse_member(p)};
    tuff_expect(p, ",");
    sketch.variant = tuff_parse_enum_name(p, &tuff_storage_class_enum);
    return finish(p, &sketch);
}

static const tuff_type *parse_array(tuff_parser *p, tuff_type_kind kind)
{
    tuff_type sketch = {.kind = kind};
    tuff_expect(p, "<");
    if (kind == TUFF_TYPE_SPIRV_ARRAY) {
        const char *at = p->token.text;
        int64_t sizes[TUFF_MAX_RANK];
        if (tuff_parse_sizes(p, sizes) != 1 || sizes[0] <= 0 || sizes[0] > UINT32_MAX)
            tuff_error_at(p, at, "expected one length, from 1 to %u", UINT32_MAX);
        sketch.length = (uint32_t)sizes[0];
    }
    sketch.element = parse_member(p);
    if (tuff_accept(p, ",")) {
        tuff_expect(p, "stride");
        tuff_expect(p, "=");
        sketch.stride = parse_positive(p, "stride");
    }
    return finish(p, &sketch);
}

/* [0, NonWritable], or nothing. */
static tuff_placement parse_placement(tuff_parser *p)
{
    tuff_placement placement = {.offset = TUFF_ABSENT};
    if (!tuff_accept(p, "["))
        return placement;
    for (uint32_t i = 0; tuff_list_goes_on(p, i, "]"); i++) {
        if (i == 0 && p->token.kind == TUFF_TOKEN_INTEGER)
            placement.offset = (uint32_t)tuff_parse_unsigned(p, TUFF_ABSENT - 1);
        else
            placement.decorations |= 1U << tuff_parse_enum_name(p, &tuff_member_decoration_enum);
    }
    return placement;
}

static const tuff_type *parse_struct(tuff_parser *p)
{
    tuff_type sketch = {.kind = TUFF_TYPE_SPIRV_STRUCT};
    tuff_type_list members = {0};
    TUFF_LIST(tuff_placement) placements = {0};
    tuff_expect(p, "<");
    if (p->token.kind == TUFF_TOKEN_WORD) {
        sketch.text = tuff_parse_key(p);
        if (tuff_sees(p, ">"))
            tuff_unsupported_at(p, p->token.text,
                                "a struct that refers to itself is not supported");
        tuff_expect(p, ",");
    }
    tuff_expect(p, "(");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++) {
        const char *at = p->token.text;
        const tuff_type *member = parse_member(p);
        tuff_placement placement = parse_placement(p);
        TUFF_PUSH(p->arena, &members, member);
        TUFF_PUSH(p->arena, &placements, placement);
        if ((placement.offset == TUFF_ABSENT) != (placements.items[0].offset == TUFF_ABSENT))
            tuff_error_at(p, at, "either every member of a struct has an offset, or none has");
    }
    if (tuff_accept(p, ","))
        sketch.variant = tuff_parse_enum_name(p, &tuff_block_kind_enum);
    if (members.count == 0 && sketch.text == tuff_string_attr(p->ctx, "tuff.sampler"))
        return finish(p, &(tuff_type){TUFF_TYPE_SAMPLER, .variant = TUFF_SAMPLER_AS_STRUCT});
    sketch.count = members.count;
    sketch.members = members.items;
    sketch.placements = placements.items;
    return finish(p, &sketch);
}

static const tuff_type *parse_image(tuff_parser *p)
{
    tuff_expect(p, "<");
    tuff_type sketch = {.kind = TUFF_TYPE_SPIRV_IMAGE, .element = parse_member(p)};
    for (size_t i = 0; i < TUFF_IMAGE_FIELD_COUNT; i++) {
        tuff_expect(p, ",");
        uint32_t value = tuff_parse_enum_name(p, tuff_image_fields[i].enumeration);
        ((uint8_t *)&sketch.image)[tuff_image_fields[i].offset] = (uint8_t)value;
    }
    return finish(p, &sketch);
}

static const tuff_type *parse_sampled_image(tuff_parser *p)
{
    tuff_expect(p, "<");
    const char *at = p->token.text;
    tuff_type sketch = {.kind = TUFF_TYPE_SPIRV_SAMPLED_IMAGE, .element = tuff_parse_type(p)};
    if (sketch.element->kind != TUFF_TYPE_SPIRV_IMAGE)
        tuff_error_at(p, at, "expected a '!spirv.image'");
    return finish(p, &sketch);
}

static const tuff_type *parse_cooperative_matrix(tuff_parser *p)
{
    int64_t sizes[TUFF_MAX_RANK];
    tuff_type sketch = {.kind = TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX};
    tuff_parse_matrix_shape(p, &sketch, sizes);
    tuff_expect(p, ",");
    tuff_expect(p, "Subgroup");
    tuff_expect(p, ",");
    sketch.variant = tuff_parse_enum_name(p, &tuff_matrix_use_enum);
    return finish(p, &sketch);
}

const tuff_type *tuff_parse_spirv_type(tuff_parser *p)
{
    if (tuff_accept(p, "!spirv.ptr"))
        return parse_pointer(p);
    if (tuff_accept(p, "!spirv.array"))
        return parse_array(p, TUFF_TYPE_SPIRV_ARRAY);
    if (tuff_accept(p, "!spirv.rtarray"))
        return parse_array(p, TUFF_TYPE_SPIRV_RUNTIME_ARRAY);
    if (tuff_accept(p, "!spirv.struct"))
        return parse_struct(p);
    if (tuff_accept(p, "!spirv.image"))
        return parse_image(p);
    if (tuff_accept(p, "!spirv.sampled_image"))
        return parse_sampled_image(p);
    if (tuff_accept(p, "!spirv.coopmatrix"))
        return parse_cooperative_matrix(p);
    return NULL;
}
