/* The stored form of a signature, and the text of a kernel's messages. */
#include "support/message.h"
#include "test/unit/unit.h"

#include <stdlib.h>
#include <string.h>

/* Version 1, as modules in the wild hold it. It must always read. */
static const char stored[] =
    "tuff-signature 2 \"k~AK~CC\" parameters=3 index=64 x=64 base-x=0 grid-x=1 y=2 split-z=0 "
    "shared=256"
    " subgroup=32 full-subgroups=1 words=9 constants-binding=7 fast=0 messages-binding=8 "
    "messages=1"
    " +shaderInt64 +maintenance8;"
    " bf16 scalar word=2;"
    " f32 memref lanes=4 set=1 binding=0 access=3 rank=2 sizes=?,4 strides=-4,? offset=? word=3"
    " specialization=2 distinct=1 alignment=4 fast-distinct=1 fast-alignment=16;"
    " index workgroup-size specialization=3 axis=2;"
    " \"%d; %f\" \"a.mlir\" assertion=1 line=3 column=9 arguments=2 i1 f64;";

static const char *problem_in(const char *text)
{
    tuff_signature signature;
    void *storage = malloc(tuff_signature_storage(text) + 1);
    const char *problem = tuff_signature_parse(&signature, text, storage);
    free(storage);
    return problem;
}

START_TEST(reads_and_writes_version_1)
{
    tuff_signature s;
    void *storage = malloc(tuff_signature_storage(stored));
    ck_assert(tuff_signature_is_in(stored) && !tuff_signature_is_in("GL_GOOGLE_include_directive"));
    ck_assert_pstr_eq(tuff_signature_parse(&s, stored, storage), NULL);
    ck_assert_str_eq(s.name, "k\n\"");
    ck_assert(s.can_split[0] && !s.can_split[2] && s.grid_base_word[1] == TUFF_ABSENT);
    ck_assert(s.parameters[1].sizes[0] == TUFF_DYNAMIC && s.parameters[1].strides[0] == -4);
    ck_assert_uint_eq(tuff_parameter_words(&s.parameters[1], s.index_bits), 6);
    ck_assert_int_eq(s.messages[0].arguments[1], TUFF_F64);
    char text[sizeof stored];
    ck_assert_uint_eq(tuff_signature_format(&s, NULL, 0), sizeof stored - 1);
    tuff_signature_format(&s, text, sizeof text);
    ck_assert_str_eq(text, stored);
    free(storage);
}
END_TEST

START_TEST(refuses_damage_and_later_versions)
{
    char text[sizeof stored] = "";
    for (size_t length = 0; length < sizeof stored - 1; length++) {
        ck_assert_ptr_nonnull(problem_in(text));
        text[length] = stored[length];
    }
    ck_assert_ptr_nonnull(strstr(problem_in("tuff-signature 99 whatever"), "later version"));
    ck_assert_ptr_nonnull(problem_in("tuff-signature 1 \"k\" parameters=4000000000;"));
    ck_assert_ptr_nonnull(
        problem_in("tuff-signature 1 \"k\" parameters=1 words=1; i64 scalar word=0;"));
}
END_TEST

static void expect_text(const char *format, tuff_scalar type, uint64_t bits, const char *expected)
{
    char text[64];
    tuff_writer writer = tuff_writer_over(text, sizeof text);
    const tuff_message message = {.text = format, .argument_count = 1, .arguments = &type};
    tuff_message_format(&writer, &message,
                        (const uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)}, 32);
    ck_assert_str_eq(text, expected);
}

START_TEST(formats_as_printf_does)
{
    expect_text("[%+05d] 100%%", TUFF_I32, 42, "[+0042] 100%");
    expect_text("%d", TUFF_I1, 1, "1");
    expect_text("%d", TUFF_I16, 0xffff, "-1");
    expect_text("%u", TUFF_I16, 0xffff, "65535");
    expect_text("%ld", TUFF_INDEX, 0xfffffffe, "-2");
    expect_text("%lx", TUFF_INDEX, 0xfffffffe, "fffffffffffffffe");
    expect_text("%x", TUFF_INDEX, 0xfffffffe, "fffffffe");
    expect_text("%#llx", TUFF_I64, UINT64_C(1) << 63, "0x8000000000000000");
    expect_text("%hhd", TUFF_I32, 0x1ff, "-1");
    expect_text("%-3c|", TUFF_I8, 'a', "a  |");
    expect_text("%.3e", TUFF_F16, 1, "5.960e-08");
    expect_text("%g", TUFF_F16, 0xfc00, "-inf");
    expect_text("%f", TUFF_BF16, 0x3fc0, "1.500000");
    expect_text("%.0f", TUFF_F64, UINT64_C(0x4008000000000000), "3");
    expect_text("%s %n %d %d %", TUFF_I32, 7, "%s %n 7 %d %");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_and_writes_version_1);
    tcase_add_test(tests, refuses_damage_and_later_versions);
    tcase_add_test(tests, formats_as_printf_does);
}
