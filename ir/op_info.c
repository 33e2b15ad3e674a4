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

static const uint8_t name_sizes[TUFF_OPCODE_COUNT] = {
#define TUFF_OP(code, name, ...) [TUFF_##code] = sizeof(name) - 1,
#include "ir/dialect/all.def"
#undef TUFF_OP
};

/* The first row whose name starts with that letter, or a later one. */
static size_t first_row_from(char letter)
{
    size_t low = TUFF_FOREIGN + 1, high = TUFF_OPCODE_COUNT;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tuff_rows[middle]->name[0] < letter)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const tuff_op_info *tuff_find_op(tuff_context *ctx, const char *name, size_t size)
{
    if (size == 0)
        return NULL;
    for (size_t i = first_row_from(name[0]); i < TUFF_OPCODE_COUNT; i++) {
        if (name_sizes[i] != size)
            continue;
        const char *known = tuff_rows[i]->name;
        if (known[0] != name[0])
            break;
        if (known[size - 1] == name[size - 1] && memcmp(known, name, size) == 0)
            return tuff_rows[i];
    }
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
