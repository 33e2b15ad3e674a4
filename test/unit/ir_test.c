/* Arenas, containers, float formats, and edits of the IR that text cannot show. */
#include "ir/builder.h"
#include "test/unit/unit.h"

#include <math.h>
#include <string.h>

static void check_in_module(void (*body)(void *builder))
{
    tuff_context ctx;
    tuff_module module;
    tuff_context_init(&ctx, NULL);
    tuff_module_init(&module, &ctx);
    tuff_builder b = tuff_builder_for(&module);
    ck_assert_int_eq(tuff_try(&module, body, &b), TUFF_OK);
    tuff_module_release(&module);
    tuff_context_release(&ctx);
}

static void reuse_arena(void *builder)
{
    tuff_arena *arena = ((tuff_builder *)builder)->scratch;
    char *kept = tuff_duplicate(arena, "kept", 4);
    tuff_arena_mark mark = tuff_arena_save(arena);
    for (int round = 0; round < 3; round++) {
        for (size_t size = 1; size < 3 << 20; size *= 7) {
            char *bytes = tuff_alloc(arena, size, 1);
            ck_assert_uint_eq((uintptr_t)bytes % sizeof(uint64_t), 0);
            ck_assert(bytes[0] == 0 && bytes[size - 1] == 0);
            memset(bytes, 0xff, size);
        }
        tuff_arena_restore(arena, mark);
    }
    ck_assert_str_eq(kept, "kept");
}

/* More arenas than the slab has chunks, twice over, so that each chunk is used again. */
static void share_slab(void *builder)
{
    enum { ARENAS = 40, BYTES = 10000 };
    tuff_arena arenas[ARENAS];
    unsigned char *bytes[ARENAS];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < ARENAS; i++) {
            arenas[i] = (tuff_arena){.heap = ((tuff_builder *)builder)->scratch->heap};
            bytes[i] = memset(tuff_alloc(&arenas[i], BYTES, 1), i, BYTES);
        }
        for (int i = 0; i < ARENAS; i++) {
            ck_assert(bytes[i][0] == i && bytes[i][BYTES - 1] == i);
            tuff_arena_release(&arenas[i]);
        }
    }
}

static void allocate_too_much(void *arena)
{
    tuff_alloc(arena, SIZE_MAX / 2, 16);
}

static void survive_overflow(void *builder)
{
    tuff_arena *arena = ((tuff_builder *)builder)->scratch;
    ck_assert_int_eq(tuff_guard(arena->heap, allocate_too_much, arena), TUFF_NO_MEMORY);
    ck_assert_str_eq(tuff_format(arena, "%d", 7), "7");
}

static void grow_containers(void *builder)
{
    tuff_arena *arena = ((tuff_builder *)builder)->scratch;
    enum { COUNT = 5000 };
    char *keys = tuff_alloc(arena, COUNT + 1, 1);
    tuff_pair_map map = {0};
    tuff_int_list list = {0};
    for (int i = 0; i < COUNT; i++) {
        tuff_map_put_pair(arena, &map, keys, keys + i, keys + i + 1);
        TUFF_PUSH(arena, &list, -i);
    }
    for (int i = 0; i < COUNT; i++)
        ck_assert(tuff_map_get_pair(&map, keys, keys + i) == keys + i + 1 && list.items[i] == -i);
    ck_assert(!tuff_map_get_pair(&map, keys, NULL) && !tuff_map_get_pair(&map, keys + 1, keys));

    tuff_text text = {.arena = arena};
    tuff_appendf(&text, "%01000d", 1);
    tuff_append_int(&text, INT64_MIN);
    ck_assert_str_eq(text.bytes + 999, "1-9223372036854775808");
}

static void check_format(tuff_scalar format, uint64_t infinity)
{
    for (uint64_t bits = 0; bits < infinity; bits++) {
        double value = tuff_float_from_bits(format, bits);
        double next = bits + 1 < infinity ? tuff_float_from_bits(format, bits + 1)
                                          : 2 * value - tuff_float_from_bits(format, bits - 1);
        double tie = (value + next) / 2;
        if (tuff_float_to_bits(format, -value) != (bits | 0x8000) ||
            tuff_float_to_bits(format, nextafter(tie, 0)) != bits ||
            tuff_float_to_bits(format, tie) != bits + bits % 2 ||
            tuff_float_to_bits(format, nextafter(tie, INFINITY)) != bits + 1)
            ck_abort_msg("%s %#x rounds wrongly", tuff_scalar_name(format), (unsigned)bits);
    }
    ck_assert_uint_eq(tuff_float_to_bits(format, 1e300), infinity);
    ck_assert(isnan(tuff_float_from_bits(format, tuff_float_to_bits(format, NAN))));
}

/* Returns the arguments of a new block, with the cursor in it. */
static tuff_values start_block(tuff_builder *b)
{
    const tuff_type *i32 = tuff_scalar_type(b->ctx, TUFF_I32);
    tuff_at_end(b, tuff_new_block(b->module, NULL, TUFF_TYPES(i32, i32, i32)));
    return tuff_arguments(b->cursor.block);
}

/* `expected` has a digit for each operand: the number of the argument that it is. */
static void check_operands(const tuff_op *op, tuff_values arguments, const char *expected)
{
    ck_assert_uint_eq(op->operand_count, strlen(expected));
    uint32_t uses = 0;
    for (uint32_t i = 0; i < arguments.count; i++)
        TUFF_EACH_USE (use, arguments.items[i]) {
            ck_assert(use->user == op && use->value == arguments.items[i] && *use->link == use);
            ck_assert_int_eq(expected[tuff_use_index(use)] - '0', i);
            uses++;
        }
    ck_assert_uint_eq(uses, op->operand_count);
}

static void splice_operands(void *builder)
{
    tuff_builder *b = builder;
    tuff_values all = start_block(b);
    tuff_value *x = all.items[0], *y = all.items[1], *z = all.items[2];
    tuff_op *op = tuff_make_plain(b, TUFF_SCF_YIELD, TUFF_VALUES(x, x, y), TUFF_NO_TYPES);
    tuff_splice_operands(b->module, op, (tuff_span){1, 0}, TUFF_VALUES(z, y));
    check_operands(op, all, "02101");
    tuff_splice_operands(b->module, op, (tuff_span){0, 1}, TUFF_VALUES(y, y));
    check_operands(op, all, "112101");
    tuff_splice_operands(b->module, op, (tuff_span){1, 3}, TUFF_NO_VALUES);
    check_operands(op, all, "101");
    tuff_replace_uses(y, z);
    check_operands(op, all, "202");
}

static void share_constants(void *builder)
{
    tuff_builder *b = builder;
    tuff_value *x = start_block(b).items[0];
    tuff_value *seven = tuff_const_i32(b, 7);
    tuff_value *three = tuff_const_i32(b, 3);
    ck_assert_ptr_eq(tuff_binary_int(b, TUFF_ARITH_ADDI, three, 4), seven);

    tuff_at_start(b, b->cursor.block);
    tuff_value *sum = tuff_binary(b, TUFF_ARITH_ADDI, x, seven);
    ck_assert_ptr_eq(sum->op, b->cursor.block->last);

    tuff_erase_op(three->op);
    ck_assert_ptr_nonnull(tuff_const_i32(b, 3)->op->block);
}

START_TEST(an_arena_gives_zeroed_memory_again_after_a_restore)
{
    check_in_module(reuse_arena);
}
END_TEST

START_TEST(arenas_that_share_a_slab_do_not_overlap)
{
    check_in_module(share_slab);
}
END_TEST

START_TEST(a_size_that_overflows_jumps_to_the_nearest_guard)
{
    check_in_module(survive_overflow);
}
END_TEST

START_TEST(containers_keep_their_contents_as_they_grow)
{
    check_in_module(grow_containers);
}
END_TEST

START_TEST(every_16_bit_float_rounds_to_nearest_even)
{
    check_format(TUFF_F16, 0x7c00);
    check_format(TUFF_BF16, 0x7f80);
    ck_assert(tuff_float_from_bits(TUFF_F16, 0x7bff) == 65504);
    ck_assert(tuff_float_from_bits(TUFF_BF16, 0xbfc0) == -1.5);
}
END_TEST

START_TEST(use_lists_follow_operands_that_move)
{
    check_in_module(splice_operands);
}
END_TEST

START_TEST(shared_constants_come_before_their_uses)
{
    check_in_module(share_constants);
}
END_TEST

static void fill_after_an_odd_guess(void *builder)
{
    tuff_arena *arena = ((tuff_builder *)builder)->scratch;
    arena->heap->exact = false;
    arena->expected_bytes = 50004;
    bool stays_inside = true;
    for (int i = 0; i < 100000; i++) {
        tuff_alloc(arena, 1, 1);
        stays_inside &= arena->next <= arena->end;
    }
    ck_assert(stays_inside);
}

START_TEST(an_arena_stays_in_its_chunks_whatever_size_it_expects)
{
    check_in_module(fill_after_an_odd_guess);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_arena_gives_zeroed_memory_again_after_a_restore);
    tcase_add_test(tests, arenas_that_share_a_slab_do_not_overlap);
    tcase_add_test(tests, an_arena_stays_in_its_chunks_whatever_size_it_expects);
    tcase_add_test(tests, a_size_that_overflows_jumps_to_the_nearest_guard);
    tcase_add_test(tests, containers_keep_their_contents_as_they_grow);
    tcase_add_test(tests, every_16_bit_float_rounds_to_nearest_even);
    tcase_add_test(tests, use_lists_follow_operands_that_move);
    tcase_add_test(tests, shared_constants_come_before_their_uses);
}
