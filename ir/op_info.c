/* The table of all ops, and finding a row by name. */
#include "ir/op_info.h"

#include <string.h>

const tuff_op_info *const tuff_rows[TUFF_OPCODE_COUNT] = {
#define TUFF_OP(code, ...) [TUFF_##code] = &tuff_row_##code,
#include "ir/dialect/all.def"
#undef TUFF_OP
};

const char *const tuff_key_names[TUFF_KEY_COUNT] = {
#define TUFF_KEY(key, name) [TUFF_KEY_##key] = (name),
#include "ir/keys.def"
#undef TUFF_KEY
};

_Static_assert(TUFF_KEY_COUNT <= UINT8_MAX, "slots and steps hold a key in a byte");

const tuff_shape tuff_open_shape = {
    .operands = {{TUFF_ANY, TUFF_VARIADIC}},
    .results = {{TUFF_ANY, TUFF_VARIADIC}},
    .more_regions = true,
    .more_successors = true,
};

/* A hash of a name that the compiler can work out, so that a table of them needs no setting up. */
#define TAG(name, size)                                                                            \
    (uint8_t)(                                                                                     \
        ((name)[0] * 7 + (name)[(size) / 2] * 29 + (name)[(size)-2] * 11 + (name)[(size)-1]) * 5 + \
        (size))

static const uint8_t tags[TUFF_OPCODE_COUNT] = {
#define TUFF_OP(code, name, ...) [TUFF_##code] = TAG(name, sizeof(name) - 1),
#include "ir/dialect/all.def"
#undef TUFF_OP
};

static const tuff_op_info *find_built_in(const char *name, size_t size)
{
    const uint8_t *end = tags + TUFF_OPCODE_COUNT, tag = TAG(name, size);
    for (const uint8_t *at = tags + TUFF_FOREIGN + 1; (at = memchr(at, tag, (size_t)(end - at)));
         at++) {
        const tuff_op_info *row = tuff_rows[at - tags];
        if (strlen(row->name) == size && memcmp(row->name, name, size) == 0)
            return row;
    }
    return NULL;
}

const tuff_op_info *tuff_find_op(tuff_context *ctx, const char *name, size_t size)
{
    const tuff_op_info *row = size >= 2 ? find_built_in(name, size) : NULL;
    if (row || ctx->foreign_ops.count == 0)
        return row;
    return tuff_map_get(&ctx->foreign_ops, tuff_bytes_attr(ctx, name, size));
}

const tuff_op_info *tuff_add_foreign_op(tuff_context *ctx, const tuff_op_info *row)
{
    const tuff_attr *name = tuff_string_attr(ctx, row->name);
    tuff_op_info *copy = tuff_duplicate(&ctx->arena, row, sizeof *row);
    copy->code = TUFF_FOREIGN;
    copy->name = name->text;
    if (!copy->shape)
        copy->shape = &tuff_open_shape;
    tuff_map_put(&ctx->arena, &ctx->foreign_ops, name, copy);
    return copy;
}
