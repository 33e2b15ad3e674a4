/* vector.print and gpu.printf. */
#include "machine/print.h"

#include "machine/memory.h"
#include "support/floats.h"
#include "support/message.h"

#include <inttypes.h>

static void append_scalar(tuff_text *text, const tuff_type *type, uint64_t bits)
{
    if (type->kind == TUFF_TYPE_FLOAT)
        tuff_appendf(text, "%g", tuff_float_from_bits(tuff_evaluated_as(type), bits));
    else if (type->kind == TUFF_TYPE_INDEX || type->variant == TUFF_UNSIGNED || type->width == 1)
        tuff_appendf(text, "%" PRIu64, bits);
    else
        tuff_append_int(text, tuff_sign_extend(bits, type->width));
}

/* Returns the first lane that is left. */
static const uint64_t *append_lanes(tuff_text *text, const tuff_type *vector, uint32_t axis,
                                    const uint64_t *lanes)
{
    tuff_append(text, "( ");
    for (int64_t i = 0; i < (vector->rank ? vector->sizes[axis] : 1); i++) {
        if (i > 0)
            tuff_append(text, ", ");
        if (axis + 1 < vector->rank)
            lanes = append_lanes(text, vector, axis + 1, lanes);
        else
            append_scalar(text, vector->element, *lanes++);
    }
    tuff_append(text, " )");
    return lanes;
}

void tuff_append_value(tuff_text *text, tuff_datum value)
{
    if (value.type->kind == TUFF_TYPE_VECTOR)
        append_lanes(text, value.type, 0, value.bits);
    else
        append_scalar(text, value.type, *value.bits);
}

void tuff_append_complex(tuff_text *text, const void *bytes, size_t size)
{
    const tuff_type part = {TUFF_TYPE_FLOAT, (uint32_t)size * 4};
    for (size_t i = 0; i < 2; i++) {
        tuff_append(text, i ? "," : "(");
        append_scalar(text, &part,
                      tuff_read_scalar((const unsigned char *)bytes + i * size / 2, &part));
    }
    tuff_append(text, ")");
}

void tuff_write_text(const tuff_thread *t, const tuff_site *site, tuff_text *text)
{
    const tuff_machine_host *host = &t->machine->host;
    if (text->size)
        host->write(host->user, site, text->bytes, text->size);
    text->size = 0;
}

static void print(tuff_thread *t, const tuff_site *site)
{
    tuff_text text = {.arena = tuff_temporaries(t)};
    if (site->input_count) {
        tuff_datum value = tuff_input_at(t, site, 0);
        if (!tuff_is_scalar(tuff_lane_type(value.type)))
            tuff_refuse_op((tuff_here){t, site}, "prints only numbers and vectors");
        tuff_append_value(&text, value);
    }
    tuff_append(&text, site->text);
    tuff_write_text(t, site, &text);
}

static void print_formatted(tuff_thread *t, const tuff_site *site)
{
    tuff_arena *arena = tuff_temporaries(t);
    tuff_scalar *scalars = TUFF_NEW(arena, tuff_scalar, site->input_count);
    const tuff_message message = {
        .text = site->text, .argument_count = site->input_count, .arguments = scalars};
    uint32_t *words = TUFF_NEW(arena, uint32_t, 2 * site->input_count + 1), *next = words;
    for (uint32_t i = 0; i < site->input_count; i++) {
        tuff_datum argument = tuff_input_at(t, site, i);
        tuff_scalar_of(argument.type, &scalars[i]);
        *next++ = (uint32_t)*argument.bits;
        if (tuff_lane_bits(argument.type) > 32)
            *next++ = (uint32_t)(*argument.bits >> 32);
    }
    tuff_writer measure = tuff_writer_over(NULL, 0);
    tuff_message_format(&measure, &message, words, 64);
    tuff_writer writer =
        tuff_writer_over(tuff_alloc(arena, measure.length + 1, 1), measure.length + 1);
    tuff_message_format(&writer, &message, words, 64);
    tuff_write_text(t, site, &(tuff_text){.bytes = writer.text, .size = writer.length});
}

const tuff_named_action tuff_print_actions[] = {
    {"vector.print", print},
    {"gpu.printf", print_formatted},
    {0},
};
