/* Prints types. */
#include "ir/text/printer.h"

void tuff_spell_types(tuff_printer *p, tuff_types types)
{
    for (uint32_t i = 0; i < types.count; i++) {
        tuff_spell_comma(p, i);
        tuff_spell_type(p, types.items[i]);
    }
}

void tuff_spell_result_types(tuff_printer *p, tuff_types types)
{
    if (types.count == 1 && types.items[0]->kind != TUFF_TYPE_FUNCTION)
        tuff_spell_type(p, types.items[0]);
    else
        tuff_print(p, "(%T)", types);
}

void tuff_print_arrow_types(tuff_printer *p, tuff_types types)
{
    if (types.count == 0)
        return;
    tuff_spell(p, " -> ");
    tuff_spell_result_types(p, types);
}

/* memref<4x?xf32, with the bracket left open. */
static void spell_shape(tuff_printer *p, const char *opening, const tuff_type *type)
{
    tuff_spell(p, opening);
    for (uint32_t i = 0; i < type->rank; i++) {
        if (type->sizes[i] == TUFF_DYNAMIC)
            tuff_spell_char(p, '?');
        else
            tuff_spell_int(p, type->sizes[i]);
        tuff_spell_char(p, 'x');
    }
    tuff_spell_type(p, type->element);
    if (type->layout)
        tuff_print(p, ", %a", type->layout);
    if (type->space) {
        tuff_spell(p, ", ");
        tuff_spell_short_attr(p, type->space);
    }
}

static void spell_placement(tuff_printer *p, tuff_placement placement)
{
    size_t count = 0;
    if (placement.offset == TUFF_ABSENT && placement.decorations == 0)
        return;
    tuff_spell(p, " [");
    if (placement.offset != TUFF_ABSENT) {
        tuff_spell_unsigned(p, placement.offset);
        count++;
    }
    for (const tuff_enum_case *each = tuff_member_decoration_enum.cases; each->name; each++) {
        if (placement.decorations >> each->value & 1) {
            tuff_spell_comma(p, count++);
            tuff_spell(p, each->name);
        }
    }
    tuff_spell_char(p, ']');
}

static void spell_struct(tuff_printer *p, const tuff_type *type)
{
    tuff_spell(p, "!spirv.struct<");
    if (type->text)
        tuff_print(p, "%s, ", type->text->text);
    tuff_spell_char(p, '(');
    for (uint32_t i = 0; i < type->count; i++) {
        tuff_spell_comma(p, i);
        tuff_spell_type(p, type->members[i]);
        if (type->placements)
            spell_placement(p, type->placements[i]);
    }
    tuff_spell_char(p, ')');
    if (type->variant != TUFF_NO_BLOCK)
        tuff_print(p, ", %s", tuff_enum_name(&tuff_block_kind_enum, type->variant));
}

static void spell_image(tuff_printer *p, const tuff_type *type)
{
    spell_shape(p, "!spirv.image<", type);
    for (size_t i = 0; i < TUFF_IMAGE_FIELD_COUNT; i++) {
        uint8_t value = ((const uint8_t *)&type->image)[tuff_image_fields[i].offset];
        tuff_print(p, ", %s", tuff_enum_name(tuff_image_fields[i].enumeration, value));
    }
}

/* All but the closing '>'. */
static void spell_bracketed(tuff_printer *p, const tuff_type *type)
{
    switch (type->kind) {
    case TUFF_TYPE_VECTOR:
        spell_shape(p, "vector<", type);
        break;
    case TUFF_TYPE_TENSOR:
        spell_shape(p, "tensor<", type);
        break;
    case TUFF_TYPE_UNRANKED_TENSOR:
        spell_shape(p, "tensor<*x", type);
        break;
    case TUFF_TYPE_MEMREF:
        spell_shape(p, "memref<", type);
        break;
    case TUFF_TYPE_UNRANKED_MEMREF:
        spell_shape(p, "memref<*x", type);
        break;
    case TUFF_TYPE_MMA_MATRIX:
        spell_shape(p, "!gpu.mma_matrix<", type);
        tuff_print(p, ", \"%s\"", tuff_enum_name(&tuff_mma_use_enum, type->variant));
        break;
    case TUFF_TYPE_SPIRV_POINTER:
        spell_shape(p, "!spirv.ptr<", type);
        tuff_print(p, ", %s", tuff_enum_name(&tuff_storage_class_enum, type->variant));
        break;
    case TUFF_TYPE_SPIRV_ARRAY:
        tuff_print(p, "!spirv.array<%d x %t", (int64_t)type->length, type->element);
        break;
    case TUFF_TYPE_SPIRV_RUNTIME_ARRAY:
        spell_shape(p, "!spirv.rtarray<", type);
        break;
    case TUFF_TYPE_SPIRV_STRUCT:
        spell_struct(p, type);
        break;
    case TUFF_TYPE_SPIRV_IMAGE:
        spell_image(p, type);
        break;
    case TUFF_TYPE_SPIRV_SAMPLED_IMAGE:
        spell_shape(p, "!spirv.sampled_image<", type);
        break;
    default:
        spell_shape(p, "!spirv.coopmatrix<", type);
        tuff_print(p, ", Subgroup, %s", tuff_enum_name(&tuff_matrix_use_enum, type->variant));
    }
    if (type->stride != 0)
        tuff_print(p, ", stride=%d", (int64_t)type->stride);
}

/* A module spells the same few types again and again. */
static void spell_or_recall(tuff_printer *p, const tuff_type *type)
{
    if (tuff_recall_spelling(p, type))
        return;
    size_t start = p->out->size;
    spell_bracketed(p, type);
    tuff_spell_char(p, '>');
    tuff_remember_spelling(p, type, start);
}

static const char *float_name(unsigned format)
{
    return format == TUFF_F32   ? "f32"
           : format == TUFF_F64 ? "f64"
                                : tuff_narrow_float_of(format)->name;
}

void tuff_spell_type(tuff_printer *p, const tuff_type *type)
{
    switch (type->kind) {
    case TUFF_TYPE_NONE:
        tuff_spell(p, "none");
        break;
    case TUFF_TYPE_INTEGER:
        if (type->variant != TUFF_SIGNLESS)
            tuff_spell_char(p, type->variant == TUFF_SIGNED ? 's' : 'u');
        tuff_spell_char(p, 'i');
        tuff_spell_unsigned(p, type->width);
        break;
    case TUFF_TYPE_INDEX:
        tuff_spell(p, "index");
        break;
    case TUFF_TYPE_FLOAT:
        tuff_spell(p, float_name(tuff_evaluated_as(type)));
        break;
    case TUFF_TYPE_COMPLEX:
        tuff_print(p, "complex<%s>", float_name(type->variant));
        break;
    case TUFF_TYPE_FUNCTION:
        tuff_print(p, "(%T) -> ", tuff_inputs_of(type));
        tuff_spell_result_types(p, tuff_outputs_of(type));
        break;
    case TUFF_TYPE_ASYNC_TOKEN:
        tuff_spell(p, "!gpu.async.token");
        break;
    case TUFF_TYPE_SAMPLER:
        tuff_spell(p, type->variant == TUFF_SAMPLER_AS_STRUCT ? "!spirv.struct<tuff.sampler, ()>"
                                                              : "!tuff.sampler");
        break;
    case TUFF_TYPE_OPAQUE:
        tuff_spell_bytes(p, type->text->text, type->text->count);
        break;
    default:
        spell_or_recall(p, type);
    }
}
