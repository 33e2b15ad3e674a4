/* --pack-elements: allocations and globals of 2-bit or 4-bit elements become words, with the first
 * element in the lowest bits.
 *
 *   %m = memref.alloc() : memref<4x8xi4>        %m = memref.alloc() : memref<4xi32>
 *   %x = memref.load %m[%i, %j]            ->   %word = memref.load %m[(%i * 8 + %j) / 8]
 *                                               %x = arith.trunci (%word >> %j % 8 * 4)
 *
 * A store to part of a word is two atomics, since other threads may store the rest. In a launch
 * that stores, a load of part of a word is an atomic too. Memory that is put to any other use, such
 * as a call or a copy, keeps a byte for each element. */
#include "ir/dialect/vector.h"
#include "ir/kernel/kernel.h"
#include "passes/analysis/ranges.h"
#include "passes/geometry.h"
#include "passes/host/host.h"
#include "passes/tensor/nest.h"
#include "support/packing.h"

enum { WORD_BITS = 8 * TUFF_PACKED_WORD_BYTES };

/* A memref, and where its elements now are. */
typedef struct view {
    tuff_value *memref, *words;
    const tuff_map *writers; /* the launches that store to those words */
    tuff_geometry geometry;
} view;

static bool is_plain_view(const tuff_op *op)
{
    return tuff_is(op, TUFF_VIEW) && op->result_count == 1 && op->code != TUFF_VECTOR_TYPE_CAST &&
           op->code != TUFF_MEMREF_RESHAPE && tuff_result(op)->type->kind == TUFF_TYPE_MEMREF;
}

/* What a load gives or a store takes; NULL for any other op. */
static tuff_value *accessed_value(const tuff_op *op)
{
    if (op->code == TUFF_MEMREF_LOAD || op->code == TUFF_VECTOR_LOAD)
        return tuff_result(op);
    bool is_store = op->code == TUFF_MEMREF_STORE || op->code == TUFF_VECTOR_STORE;
    return is_store ? tuff_operand(op, TUFF_STORE_VALUE) : NULL;
}

static bool can_pack(tuff_builder *b, tuff_value *root, tuff_map *writers)
{
    tuff_value_list views = {0};
    TUFF_PUSH(b->scratch, &views, root);
    for (uint32_t i = 0; i < views.count; i++)
        TUFF_EACH_USE (use, views.items[i]) {
            const tuff_op *op = use->user;
            const tuff_value *value = accessed_value(op);
            tuff_op *launch = tuff_enclosing(op, TUFF_GPU_LAUNCH);
            if (launch && value && op->result_count == 0)
                tuff_map_put(b->scratch, writers, launch, launch);
            if (is_plain_view(op))
                TUFF_PUSH(b->scratch, &views, tuff_result(op));
            else if (value ? !tuff_is_scalar(tuff_lane_type(value->type)) || value->type->rank > 1
                           : op->code != TUFF_MEMREF_DIM && op->code != TUFF_MEMREF_DEALLOC)
                return false;
        }
    return true;
}

/* Accesses. */

/* x / divisor. It goes term by term where it can, so that no large sum is left to be divided. */
static tuff_value *quotient(tuff_ranges *ranges, tuff_value *x, int64_t divisor, unsigned patience)
{
    tuff_builder *b = ranges->b;
    const tuff_op *sum = tuff_made_by(x, TUFF_ARITH_ADDI);
    const tuff_op *product = tuff_made_by(x, TUFF_ARITH_MULI);
    int64_t factor;
    if (product && tuff_constant_int(tuff_operand(product, 1), &factor) && factor % divisor == 0)
        return tuff_binary_int(b, TUFF_ARITH_MULI, tuff_operand(product, 0), factor / divisor);
    if (sum && patience > 0 &&
        (tuff_is_multiple(ranges, tuff_operand(sum, 0), (uint64_t)divisor) ||
         tuff_is_multiple(ranges, tuff_operand(sum, 1), (uint64_t)divisor))) {
        tuff_value *left = quotient(ranges, tuff_operand(sum, 0), divisor, patience - 1);
        tuff_value *right = quotient(ranges, tuff_operand(sum, 1), divisor, patience - 1);
        return tuff_binary(b, TUFF_ARITH_ADDI, left, right);
    }
    return tuff_binary_int(b, TUFF_ARITH_SHRSI, x, tuff_trailing_zeros((uint64_t)divisor));
}

static tuff_value *update(tuff_builder *b, tuff_atomic_kind kind, tuff_value *x, tuff_value *words,
                          tuff_value *at)
{
    const tuff_attr *how = tuff_enum_attr(b->ctx, &tuff_atomic_kind_enum, kind);
    const tuff_draft draft = {TUFF_MEMREF_ATOMIC_RMW, .operands = TUFF_VALUES(x, words, at),
                              .results = TUFF_TYPES(x->type), .attrs = {{TUFF_KEY_KIND, how}}};
    return tuff_result(tuff_make(b, &draft));
}

/* Accesses `count` elements from `place` on, which fill whole words or else lie within one. */
static void access_run(tuff_ranges *ranges, tuff_value *words, tuff_value *place,
                       tuff_value **lanes, uint32_t count, const tuff_type *element,
                       bool is_written)
{
    enum { PATIENCE = 8 };
    tuff_builder *b = ranges->b;
    const tuff_type *word = words->type->element;
    uint32_t per_word = WORD_BITS / element->width, bits = count * element->width;
    const tuff_type *run = tuff_vector_1d_type(b->ctx, element, tuff_max(count, per_word));
    const tuff_type *held = tuff_vector_1d_type(b->ctx, word, tuff_max(count / per_word, 1));
    tuff_value *at = quotient(ranges, place, per_word, PATIENCE);
    tuff_value *shift = tuff_resize(b, place, word, false);
    shift = tuff_binary_int(b, TUFF_ARITH_ANDI, shift, bits < WORD_BITS ? per_word - 1 : 0);
    shift = tuff_binary_int(b, TUFF_ARITH_MULI, shift, element->width);
    if (!lanes[0]) {
        tuff_value *loaded = is_written && bits < WORD_BITS
                                 ? update(b, TUFF_ATOMIC_ORI, tuff_const_i32(b, 0), words, at)
                                 : tuff_vector_load(b, held, words, TUFF_VALUES(at));
        if (bits < WORD_BITS) {
            loaded = tuff_binary(b, TUFF_ARITH_SHRUI, tuff_to_lanes(b, loaded).items[0], shift);
            loaded = tuff_from_lanes(b, held, TUFF_VALUES(loaded));
        }
        loaded = tuff_apply(b, TUFF_VECTOR_BITCAST, run, TUFF_VALUES(loaded));
        memcpy(lanes, tuff_to_lanes(b, loaded).items, count * sizeof *lanes);
        return;
    }
    tuff_value **padded = TUFF_NEW(b->scratch, tuff_value *, (size_t)run->sizes[0]);
    for (uint32_t i = 0; i < run->sizes[0]; i++)
        padded[i] = i < count ? lanes[i] : tuff_const_bits(b, element, 0);
    tuff_value *stored = tuff_from_lanes(b, run, (tuff_values){padded, (uint32_t)run->sizes[0]});
    stored = tuff_apply(b, TUFF_VECTOR_BITCAST, held, TUFF_VALUES(stored));
    if (bits >= WORD_BITS) {
        tuff_vector_store(b, stored, words, TUFF_VALUES(at));
        return;
    }
    tuff_value *field = tuff_const_i32(b, (INT64_C(1) << bits) - 1);
    tuff_value *others = tuff_not(b, tuff_binary(b, TUFF_ARITH_SHLI, field, shift));
    stored = tuff_binary(b, TUFF_ARITH_SHLI, tuff_to_lanes(b, stored).items[0], shift);
    update(b, TUFF_ATOMIC_ANDI, others, words, at);
    update(b, TUFF_ATOMIC_ORI, stored, words, at);
}

static void rewrite_access(tuff_ranges *ranges, const view *v, tuff_op *op)
{
    tuff_builder *b = ranges->b;
    tuff_value *value = accessed_value(op);
    const tuff_type *element = tuff_lane_type(value->type);
    uint32_t count = (uint32_t)tuff_element_count(value->type);
    uint32_t per_word = WORD_BITS / element->width;
    tuff_value **lanes = TUFF_NEW(b->scratch, tuff_value *, count);
    if (op->result_count == 0)
        memcpy(lanes, tuff_to_lanes(b, value).items, count * sizeof *lanes);
    tuff_values subscripts =
        tuff_values_from(tuff_operands(b->module, op), tuff_memref_operand(op) + 1);
    tuff_value *first = tuff_linear_index(b, &v->geometry, subscripts);
    const tuff_op *launch = tuff_enclosing(op, TUFF_GPU_LAUNCH);
    bool is_written = launch && tuff_map_get(v->writers, launch);
    uint32_t together = per_word;
    while (!tuff_is_multiple(ranges, first, together))
        together /= 2;
    for (uint32_t i = 0, run; i < count; i += run) {
        bool fills_words = together == per_word && count - i >= per_word;
        run = fills_words ? (count - i) / per_word * per_word
                          : (uint32_t)tuff_min(together, count - i);
        access_run(ranges, v->words, tuff_binary_int(b, TUFF_ARITH_ADDI, first, i), lanes + i, run,
                   element, is_written);
    }
    if (op->result_count != 0)
        tuff_replace_with_lanes(b, value, (tuff_values){lanes, count});
    tuff_erase_op(op);
}

/* Puts `words` in the place of the memref that `root` makes. */
static void redirect(tuff_ranges *ranges, tuff_op *root, tuff_value *words, const tuff_map *writers,
                     tuff_geometry geometry)
{
    tuff_builder *b = ranges->b;
    TUFF_LIST(view) views = {0};
    TUFF_PUSH(b->scratch, &views, ((view){tuff_result(root), words, writers, geometry}));
    for (uint32_t i = 0; i < views.count; i++) {
        const view v = views.items[i];
        for (tuff_use *use = v.memref->uses, *next; use; use = next) {
            next = use->next;
            tuff_op *op = use->user;
            tuff_before(b, op);
            if (is_plain_view(op))
                TUFF_PUSH(b->scratch, &views,
                          ((view){tuff_result(op), words, writers,
                                  tuff_view_geometry(b, op, &v.geometry)}));
            else if (op->code == TUFF_MEMREF_DIM)
                tuff_replace(op, tuff_size_at(b, &v.geometry, tuff_operand(op, 1)));
            else if (op->code == TUFF_MEMREF_DEALLOC)
                tuff_set_operand(op, 0, words);
            else
                rewrite_access(ranges, &v, op);
        }
    }
    while (views.count > 0)
        tuff_erase_op(views.items[--views.count].memref->op);
}

/* Allocations and globals. */

static const tuff_type *packed_type(tuff_context *ctx, const tuff_type *type)
{
    int64_t length = tuff_dynamic_size_count(type) > 0
                         ? TUFF_DYNAMIC
                         : (int64_t)tuff_packed_bytes(type) / TUFF_PACKED_WORD_BYTES;
    return tuff_memref_type(ctx, tuff_integer_type(ctx, WORD_BITS), 1, &length, NULL, NULL);
}

/* A kernel gets all the words, even where it had only a view. */
static bool is_candidate(tuff_builder *b, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    return !type->layout && !type->space && tuff_is_packable(type->element) &&
           !tuff_enclosing(op, TUFF_GPU_MODULE) &&
           !tuff_is_past_range(tuff_target_of(b->module, op), packed_type(b->ctx, type));
}

static void pack_allocation(tuff_ranges *ranges, tuff_op *op)
{
    tuff_builder *b = ranges->b;
    tuff_map writers = {0};
    if (!can_pack(b, tuff_result(op), &writers))
        return;
    const tuff_type *type = tuff_result(op)->type;
    int64_t per_word = WORD_BITS / type->element->width;
    tuff_before(b, op);
    tuff_geometry geometry = tuff_dense_geometry(b, type, tuff_operands(b->module, op));
    tuff_value *length = tuff_const_index(b, 1);
    for (uint32_t axis = 0; axis < type->rank; axis++)
        length = tuff_binary(b, TUFF_ARITH_MULI, length, geometry.sizes[axis]);
    length = tuff_binary_int(b, TUFF_ARITH_CEILDIVSI, length, per_word);
    tuff_value *words = tuff_memref_allocate(b, TUFF_MEMREF_ALLOC, packed_type(b->ctx, type),
                                             (tuff_values){&length, op->operand_count > 0});
    words->op->extra = op->extra;
    redirect(ranges, op, words, &writers, geometry);
}

static const tuff_attr *packed_value(tuff_builder *b, const tuff_op *global, const tuff_attr *value,
                                     const tuff_type *packed)
{
    const tuff_type *type = tuff_tensor_type(b->ctx, packed->element, 1, packed->sizes);
    const tuff_type *element = value->type->element;
    if (tuff_is_splat(value)) {
        uint64_t ones = UINT32_MAX / ((1U << element->width) - 1);
        return tuff_dense_attr(b->ctx, type, &(uint64_t){tuff_element_of(value, 0) * ones}, 1);
    }
    const unsigned char *elements = value->kind == TUFF_ATTR_RESOURCE
                                        ? tuff_resource_bytes(b->module, global, value)
                                        : (const unsigned char *)value->text;
    const char *bytes = (const char *)tuff_pack_bits(&b->ctx->arena, value->type, elements);
    return tuff_adopt_attr(b->ctx, &(tuff_attr){TUFF_ATTR_DENSE, .type = type, .text = bytes,
                                                .count = tuff_packed_bytes(value->type)});
}

static void pack_global(tuff_ranges *ranges, tuff_op *global, const tuff_op_list *gets)
{
    tuff_builder *b = ranges->b;
    const tuff_attr *declared = tuff_get(global, TUFF_KEY_TYPE);
    const tuff_attr *value = tuff_get(global, TUFF_KEY_INITIAL_VALUE);
    if (value && value->kind == TUFF_ATTR_RESOURCE &&
        !tuff_dictionary_get(b->module->resources, value->text))
        return;
    tuff_map writers = {0};
    for (uint32_t i = 0; i < gets->count; i++)
        if (!can_pack(b, tuff_result(gets->items[i]), &writers))
            return;
    const tuff_type *packed = packed_type(b->ctx, declared->type);
    tuff_set(global, TUFF_KEY_TYPE, tuff_attr_for_type(b->ctx, packed));
    if (!value)
        tuff_set_named(b->module, global, TUFF_DECLARED_ATTR, declared);
    else if (value->kind != TUFF_ATTR_UNIT)
        tuff_set(global, TUFF_KEY_INITIAL_VALUE, packed_value(b, global, value, packed));
    for (uint32_t i = 0; i < gets->count; i++) {
        tuff_before(b, gets->items[i]);
        tuff_value *words = tuff_get_global(b, global);
        redirect(ranges, gets->items[i], words, &writers,
                 tuff_dense_geometry(b, declared->type, TUFF_NO_VALUES));
    }
}

static bool makes_memory(tuff_opcode code)
{
    return code == TUFF_MEMREF_ALLOC || code == TUFF_MEMREF_GET_GLOBAL;
}

static void run(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_op_list roots = {0};
    tuff_map gets = {0}; /* by global */
    TUFF_EACH_NESTED_OP (op, root) {
        bool is_get = op->code == TUFF_MEMREF_GET_GLOBAL;
        if (!makes_memory(op->code) || !is_candidate(b, op))
            continue;
        if (!is_get) {
            if (!tuff_is_device_code(op->block))
                TUFF_PUSH(b->scratch, &roots, op);
            continue;
        }
        tuff_op *global = tuff_resolve(op, tuff_get(op, TUFF_KEY_NAME));
        tuff_op_list *list = tuff_map_get(&gets, global);
        if (!list) {
            list = TUFF_NEW(b->scratch, tuff_op_list, 1);
            tuff_map_put(b->scratch, &gets, global, list);
            TUFF_PUSH(b->scratch, &roots, global);
        }
        TUFF_PUSH(b->scratch, list, op);
    }
    tuff_ranges ranges = {b};
    for (uint32_t i = 0; i < roots.count; i++) {
        tuff_op *op = roots.items[i];
        if (op->code == TUFF_MEMREF_GLOBAL)
            pack_global(&ranges, op, tuff_map_get(&gets, op));
        else
            pack_allocation(&ranges, op);
    }
}

const tuff_pass tuff_pass_pack_elements = {
    .name = "pack-elements",
    .summary = "Hold allocations and globals of 2-bit or 4-bit elements in words",
    .scope = TUFF_ON_MODULE,
    .run = run,
    .concerns = makes_memory,
};
