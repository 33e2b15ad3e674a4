/* --decorate-layout. Memory that the host sees gets offsets, strides and a block; all other memory,
 * and every value, gets none. A layout is part of a type, so one struct may end up as two types,
 * and a composite that is loaded or stored whole is rebuilt from one as the other.
 *
 *   !spirv.struct<(!spirv.rtarray<f32>)>   ->   !spirv.struct<(
 *                                                   !spirv.rtarray<f32, stride=4> [0]), Block>
 */
#include "ir/dialect/spirv.h"
#include "ir/kernel/kernel.h"
#include "ir/kernel/layout.h"
#include "passes/pass.h"

typedef struct decorator {
    tuff_builder *b;
    tuff_map plain_types;
    tuff_pair_map blocks; /* laid out, by the op that chooses their rules and their type */
    tuff_map originals;   /* of the plain copies of loaded composites */
    uint32_t copied_parts;
} decorator;

static const tuff_type *plain(decorator *d, const tuff_type *type)
{
    if (type->kind != TUFF_TYPE_SPIRV_POINTER)
        return tuff_without_layout(d->b->module, type, &d->plain_types);
    if (tuff_needs_layout(type->variant))
        return type;
    return tuff_pointer_type(d->b->ctx, plain(d, type->element), type->variant);
}

static const tuff_type *laid_out(decorator *d, const tuff_op *global, const tuff_type *pointer)
{
    const tuff_op *chooser =
        tuff_dictionary_get(global->extra, TUFF_LAYOUT_ATTR) ? global : tuff_parent(global);
    const tuff_type *block = tuff_map_get_pair(&d->blocks, chooser, pointer);
    if (!block) {
        block = tuff_lay_out_block(d->b->module, global, pointer, NULL).pointer;
        tuff_map_put_pair(d->b->scratch, &d->blocks, chooser, pointer, block);
    }
    return block;
}

static void decorate_global(decorator *d, tuff_op *global)
{
    const tuff_type *pointer = tuff_get(global, TUFF_KEY_TYPE)->type;
    pointer =
        tuff_needs_layout(pointer->variant) ? laid_out(d, global, pointer) : plain(d, pointer);
    tuff_set(global, TUFF_KEY_TYPE, tuff_attr_for_type(d->b->ctx, pointer));
}

/* A composite as another type, which differs only in layout. */
static tuff_value *convert(decorator *d, tuff_value *value, const tuff_type *type)
{
    tuff_builder *b = d->b;
    if (value->type == type)
        return value;
    uint32_t count = type->kind == TUFF_TYPE_SPIRV_STRUCT ? type->count : type->length;
    if (count == 0 || count > TUFF_MAX_LANES || (d->copied_parts += count) > TUFF_MAX_LANES)
        tuff_fail_at(
            b->module, TUFF_UNSUPPORTED, b->location,
            "%s is too large to load or store whole; use a spirv.AccessChain for each part",
            tuff_show_type(b->module, type));
    tuff_value **parts = TUFF_NEW(b->scratch, tuff_value *, count);
    for (uint32_t i = 0; i < count; i++) {
        const tuff_attr *index = tuff_int_attr(b->ctx, TUFF_I32, i);
        const tuff_draft extract = {
            .code = TUFF_SPIRV_COMPOSITE_EXTRACT,
            .operands = TUFF_VALUES(value),
            .results = TUFF_TYPES(tuff_part_type(value->type, i)),
            .attrs = {{TUFF_KEY_INDICES, tuff_array_attr(b->ctx, &index, 1)}},
        };
        parts[i] = convert(d, tuff_compute(b, &extract), tuff_part_type(type, i));
    }
    return tuff_apply(b, TUFF_SPIRV_COMPOSITE_CONSTRUCT, type, (tuff_values){parts, count});
}

static void retype_chain(tuff_context *ctx, tuff_op *chain)
{
    const tuff_type *base = tuff_operand(chain, 0)->type, *part = base->element;
    for (uint32_t i = 1; i < chain->operand_count; i++)
        part = tuff_indexed_type(part, tuff_operand(chain, i));
    const tuff_type *old = tuff_result(chain)->type;
    if (old->element != part || old->variant != base->variant)
        tuff_result(chain)->type = tuff_pointer_type(ctx, part, base->variant);
}

/* Returns the last op that belongs to the load. */
static tuff_op *retype_load(decorator *d, tuff_op *load)
{
    tuff_value *loaded = tuff_result(load);
    loaded->type = tuff_operand(load, 0)->type->element;
    const tuff_type *type = plain(d, loaded->type);
    if (type == loaded->type)
        return load;
    tuff_value *uses = tuff_new_placeholder(d->b->module, type);
    tuff_replace_uses(loaded, uses);
    tuff_after(d->b, load);
    d->copied_parts = 0;
    tuff_value *copy = convert(d, loaded, type);
    tuff_replace_uses(uses, copy);
    tuff_map_put(d->b->scratch, &d->originals, copy, loaded);
    return copy->op;
}

static void retype_store(decorator *d, tuff_op *store)
{
    const tuff_type *type = tuff_operand(store, 0)->type->element;
    tuff_value *value = tuff_operand(store, 1);
    if (value->type == type)
        return;
    tuff_before(d->b, store);
    d->copied_parts = 0;
    tuff_set_operand(store, 1, convert(d, tuff_mapped(&d->originals, value), type));
}

static inline void make_plain(decorator *d, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (!tuff_is_scalar(values.items[i]->type))
            values.items[i]->type = plain(d, values.items[i]->type);
}

static void decorate_kernel(decorator *d, tuff_op *kernel)
{
    uint32_t copies = d->originals.count;
    TUFF_EACH_NESTED_OP (op, kernel) {
        if (op->region_count == 0 && op->result_count == 1 && tuff_is_scalar(tuff_result(op)->type))
            continue;
        if (op->code == TUFF_SPIRV_MLIR_ADDRESSOF)
            tuff_result(op)->type = tuff_get(tuff_referenced_symbol(op), TUFF_KEY_TYPE)->type;
        else if (op->code == TUFF_SPIRV_ACCESS_CHAIN)
            retype_chain(d->b->ctx, op);
        else if (op->code == TUFF_SPIRV_LOAD)
            op = retype_load(d, op);
        else if (op->code == TUFF_SPIRV_STORE)
            retype_store(d, op);
        else
            make_plain(d, tuff_results(op));
        for (uint32_t i = 0; i < op->region_count; i++)
            TUFF_EACH_BLOCK (block, &op->regions[i])
                make_plain(d, tuff_arguments(block));
    }
    if (d->originals.count > copies)
        tuff_erase_dead_ops(kernel);
}

static void decorate_layout(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    decorator d = {.b = b};
    for (tuff_op *op = tuff_next_symbol(root, root); op; op = tuff_next_symbol(op, root))
        if (op->code == TUFF_SPIRV_GLOBAL_VARIABLE)
            decorate_global(&d, op);
    for (tuff_op *op = tuff_next_symbol(root, root); op; op = tuff_next_symbol(op, root))
        if (tuff_is_kernel(op))
            decorate_kernel(&d, op);
}

const tuff_pass tuff_pass_decorate_layout = {
    .name = "decorate-layout",
    .summary = "Give buffers their offsets, strides and blocks, and other memory none",
    .scope = TUFF_ON_GPU_MODULES,
    .run = decorate_layout,
};
