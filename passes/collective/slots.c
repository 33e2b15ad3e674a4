/* Arrays in workgroup memory, through which threads pass values. Where the kernel's own arrays
 * leave no room, part of one is borrowed: each thread keeps what its slot held, and puts it back.
 */
#include "ir/dialect/memref.h"
#include "passes/collective/collective.h"

enum { WORD_BITS = 32 };

static const tuff_type *word_type(tuff_builder *b)
{
    return tuff_integer_type(b->ctx, WORD_BITS);
}

tuff_value *tuff_thread_number(tuff_builder *b)
{
    return tuff_resize(b, tuff_linear_thread_id(b), word_type(b), false);
}

tuff_value *tuff_thread_count(tuff_builder *b)
{
    return tuff_resize(b, tuff_workgroup_threads(b), word_type(b), false);
}

/* Accesses. An element of borrowed memory may be narrower than a word. */

static uint32_t word_count(tuff_builder *b, const tuff_type *type)
{
    return tuff_width_at(b, type) > WORD_BITS ? 2 : 1;
}

static uint32_t elements_per_word(const tuff_value *memory)
{
    return WORD_BITS / memory->type->element->width;
}

static uint32_t elements_per_slot(tuff_builder *b, const tuff_slots *array)
{
    return word_count(b, array->type) * elements_per_word(array->memory);
}

static tuff_value *element_index(tuff_builder *b, const tuff_slots *array, tuff_value *slot,
                                 uint32_t element)
{
    tuff_value *first = tuff_binary_int(b, TUFF_ARITH_MULI, slot, elements_per_slot(b, array));
    tuff_value *index = tuff_binary_int(b, TUFF_ARITH_ADDI, first, element);
    return tuff_resize(b, index, tuff_scalar_type(b->ctx, TUFF_INDEX), false);
}

void tuff_store_slot(tuff_builder *b, const tuff_slots *array, tuff_value *slot, tuff_value *x)
{
    const tuff_type *element = array->memory->type->element;
    uint32_t per_word = elements_per_word(array->memory);
    tuff_packed packed = tuff_pack(b, x);
    for (uint32_t i = 0; i < packed.count * per_word; i++) {
        tuff_value *bits =
            tuff_cast(b, TUFF_ARITH_BITCAST, packed.words[i / per_word], word_type(b));
        bits = tuff_binary_int(b, TUFF_ARITH_SHRUI, bits, i % per_word * element->width);
        bits = tuff_resize(b, bits, tuff_integer_type(b->ctx, element->width), false);
        bits = tuff_cast(b, TUFF_ARITH_BITCAST, bits, element);
        tuff_value *index = element_index(b, array, slot, i);
        tuff_memref_store(b, bits, array->memory, TUFF_VALUES(index));
    }
}

tuff_value *tuff_load_slot(tuff_builder *b, const tuff_slots *array, tuff_value *slot)
{
    uint32_t width = array->memory->type->element->width;
    uint32_t per_word = elements_per_word(array->memory);
    tuff_packed packed = {.count = word_count(b, array->type)};
    for (uint32_t i = 0; i < packed.count * per_word; i++) {
        tuff_value *index = element_index(b, array, slot, i), **word = &packed.words[i / per_word];
        tuff_value *bits = tuff_memref_load(b, array->memory, TUFF_VALUES(index));
        bits = tuff_cast(b, TUFF_ARITH_BITCAST, bits, tuff_integer_type(b->ctx, width));
        bits = tuff_resize(b, bits, word_type(b), false);
        bits = tuff_binary_int(b, TUFF_ARITH_SHLI, bits, i % per_word * width);
        *word = *word ? tuff_binary(b, TUFF_ARITH_ORI, *word, bits) : bits;
    }
    return tuff_unpack(b, packed, array->type);
}

/* Finding room. */

static int64_t capacity_in_words(const tuff_value *array)
{
    return array ? tuff_element_count(array->type) / elements_per_word(array) : 0;
}

static void note_array(tuff_collective *c, tuff_value *array)
{
    const tuff_type *type = array->type, *element = type->element;
    if (type->kind != TUFF_TYPE_MEMREF || tuff_space_of(type) != TUFF_SPACE_WORKGROUP ||
        tuff_static_extent(type) == UINT64_MAX)
        return;
    c->spare_bytes -= tuff_min((int64_t)tuff_static_extent(type), UINT32_MAX);
    bool is_plain = !type->layout && tuff_is_scalar(element) && element->width % 8 == 0 &&
                    element->kind != TUFF_TYPE_INDEX && element->width <= WORD_BITS;
    if (is_plain && capacity_in_words(array) > capacity_in_words(c->largest_array))
        c->largest_array = array;
}

void tuff_survey_workgroup_memory(tuff_collective *c)
{
    c->spare_bytes = c->b->target->maxComputeSharedMemorySize;
    tuff_values arrays = tuff_workgroup_attributions(c->kernel);
    for (uint32_t i = 0; i < arrays.count; i++)
        note_array(c, arrays.items[i]);
    TUFF_EACH_NESTED_OP (op, c->kernel)
        if (tuff_is(op, TUFF_ALLOCATES) || op->code == TUFF_MEMREF_GET_GLOBAL)
            note_array(c, tuff_result(op));
    tuff_block *entry = tuff_body(c->kernel, 0);
    if (c->largest_array && c->largest_array->op)
        tuff_place_op(c->b->module, c->largest_array->op, entry, entry->first);
}

static tuff_value *borrow_as_row(tuff_collective *c)
{
    tuff_builder *b = c->b;
    tuff_value *array = c->largest_array;
    int64_t length = tuff_element_count(array->type);
    const tuff_type *row =
        tuff_memref_type(b->ctx, array->type->element, 1, &length, NULL, array->type->space);
    tuff_value *unused = tuff_const_index(b, 0);
    return tuff_memref_reinterpret(b, array, row, unused, TUFF_VALUES(unused), TUFF_VALUES(unused));
}

/* An op that runs once, and needs little, has memory of its own, which saves it a barrier. The
 * others share. */
tuff_slots tuff_take_slots(tuff_collective *c, const tuff_type *type, uint32_t count)
{
    enum { MOST_PRIVATE_SLOTS = 64 };
    tuff_builder *b = c->b;
    tuff_slots array = {.type = type,
                        .reused = c->is_emulated || tuff_parent(c->op) != c->kernel ||
                                  count > MOST_PRIVATE_SLOTS};
    uint32_t words = word_count(b, type);
    int64_t length = (int64_t)count * words;
    tuff_value **shared = &c->shared_slots[words - 1];
    if (array.reused && *shared && (*shared)->type->sizes[0] >= length) {
        array.memory = *shared;
        return array;
    }
    int64_t bytes = length * WORD_BITS / 8;
    if (bytes > c->spare_bytes &&
        capacity_in_words(c->largest_array) >= (int64_t)c->most_threads * words) {
        array.memory = borrow_as_row(c);
        array.type = tuff_integer_type(b->ctx, words * WORD_BITS);
        array.reused = true;
        tuff_barrier(b);
        array.saved = tuff_load_slot(b, &array, tuff_thread_number(b));
        array.type = type;
        tuff_barrier(b);
        return array;
    }
    c->spare_bytes -= bytes;
    array.memory = tuff_add_workgroup_attribution(b->module, c->kernel, word_type(b), length);
    if (array.reused)
        *shared = array.memory;
    return array;
}

tuff_slots tuff_share_all(tuff_collective *c, tuff_value *x)
{
    tuff_slots array = tuff_take_slots(c, x->type, c->most_threads);
    tuff_store_slot(c->b, &array, tuff_thread_number(c->b), x);
    tuff_barrier(c->b);
    return array;
}

tuff_value *tuff_release_slots(tuff_builder *b, const tuff_slots *array, tuff_value *result)
{
    if (array->reused)
        tuff_barrier(b);
    if (array->saved) {
        tuff_store_slot(b, array, tuff_thread_number(b), array->saved);
        tuff_barrier(b);
    }
    return result;
}
