/* vector.print in a kernel, as a gpu.printf that writes what the host would. */
#include "passes/vector/lowering.h"
#include "passes/vector/scalarize.h"

static const char *conversion_for(const tuff_type *type)
{
    if (type->kind == TUFF_TYPE_FLOAT)
        return "%g";
    if (type->kind == TUFF_TYPE_INDEX)
        return "%lu";
    if (type->variant == TUFF_UNSIGNED)
        return type->width > 32 ? "%lu" : "%u";
    return type->width > 32 ? "%ld" : "%d";
}

/* `( ( a, b ), ( c, d ) )` for the axes from `axis` on. A 0-D vector prints as one of one lane. */
static void append_nested(tuff_text *format, const tuff_type *vector, uint32_t axis)
{
    tuff_append(format, tuff_punctuation_marks[TUFF_PUNCTUATION_OPEN]);
    for (int64_t i = 0; i < (vector->rank ? vector->sizes[axis] : 1); i++) {
        tuff_append(format, i ? tuff_punctuation_marks[TUFF_PUNCTUATION_COMMA] : "");
        if (axis + 1 < vector->rank)
            append_nested(format, vector, axis + 1);
        else
            tuff_append(format, conversion_for(vector->element));
    }
    tuff_append(format, tuff_punctuation_marks[TUFF_PUNCTUATION_CLOSE]);
}

static tuff_value *promoted(tuff_builder *b, tuff_value *x)
{
    if (x->type->kind != TUFF_TYPE_INTEGER || x->type->width >= 32 ||
        x->type->variant != TUFF_SIGNLESS)
        return x;
    return tuff_resize(b, x, tuff_scalar_type(b->ctx, TUFF_I32), !tuff_is_bool(x->type));
}

void tuff_print_lanes(tuff_builder *b, const tuff_op *print, tuff_values lanes)
{
    const tuff_attr *string = tuff_get(print, TUFF_KEY_STRING_LITERAL);
    const tuff_attr *punctuation = tuff_get(print, TUFF_KEY_PUNCTUATION);
    tuff_text format = {.arena = b->scratch};
    tuff_append(&format, "");
    for (size_t i = 0; string && i < string->count; i++)
        tuff_append_bytes(&format, string->text[i] == '%' ? "%%" : &string->text[i],
                          string->text[i] == '%' ? 2 : 1);
    if (lanes.count > 0 && tuff_operand(print, 0)->type->kind == TUFF_TYPE_VECTOR)
        append_nested(&format, tuff_operand(print, 0)->type, 0);
    else if (lanes.count > 0)
        tuff_append(&format, conversion_for(lanes.items[0]->type));
    if (!string)
        tuff_append(
            &format,
            tuff_punctuation_marks[punctuation ? punctuation->bits : TUFF_PUNCTUATION_NEWLINE]);

    tuff_value **arguments = TUFF_NEW(b->scratch, tuff_value *, lanes.count);
    for (uint32_t i = 0; i < lanes.count; i++)
        arguments[i] = promoted(b, lanes.items[i]);
    tuff_make(b, &(tuff_draft){TUFF_GPU_PRINTF, .operands = {arguments, lanes.count},
                               .attrs = {{TUFF_KEY_FORMAT,
                                          tuff_bytes_attr(b->ctx, format.bytes, format.size)}}});
}
