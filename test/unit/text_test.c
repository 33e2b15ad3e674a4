/* Floats in text, the limits on input with a small stack, and the manual's table of ops. */
#define _POSIX_C_SOURCE 200809L

#include "ir/op_info.h"
#include "ir/text/decimal.h"
#include "test/unit/api_fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t read_float(tuff_scalar format, const char *text)
{
    return text[1] == 'x' ? strtoull(text, NULL, 16)
                          : tuff_float_to_bits(format, tuff_read_decimal(text));
}

START_TEST(floats_read_back_exactly)
{
    static const struct {
        tuff_scalar format;
        unsigned width;
    } formats[] = {{TUFF_F16, 16}, {TUFF_BF16, 16}, {TUFF_F32, 32}, {TUFF_F64, 64}};
    for (uint64_t i = 0; i < 1 << 14; i++) {
        uint64_t bits = tuff_truncate(i * UINT64_C(0x9E3779B97F4A7C15), formats[_i].width);
        char text[TUFF_FLOAT_TEXT_MAX];
        tuff_write_float(text, formats[_i].format, bits);
        if (read_float(formats[_i].format, text) != bits)
            ck_abort_msg("%s does not read back", text);
    }
}
END_TEST

START_TEST(decimals_of_any_length_are_rounded_once)
{
    for (uint64_t i = 1; i < 1 << 14; i++) {
        char digits[32], text[40];
        snprintf(digits, sizeof digits, "%020llu", i * 0x9E3779B97F4A7C15ULL);
        int whole = 1 + (int)(i % 9), fraction = (int)(i % 11);
        snprintf(text, sizeof text, "%.*s.%.*s ", whole, digits + 1, fraction, digits + 10);
        if (tuff_read_decimal(text) != strtod(text, NULL))
            ck_abort_msg("%s is misread", text);
    }
}
END_TEST

/* Text of the form: head, `opening` many times, core, `closing` as many times, tail. Each %1$d in
 * `opening` is its number, and %2$d the next. */
typedef struct nest {
    const char *head, *opening, *core, *closing, *tail;
    int fitting, excessive;
    const char *error;
} nest;

#define KERNEL                                                                  \
    "gpu.module @m { gpu.func @k(%m: memref<i1>, %n: index) kernel attributes " \
    "{known_block_size = array<i32: 1, 1, 1>} { %c = memref.load %m[] : memref<i1>\n"
#define STORE "memref.store %c, %m[] : memref<i1>\n"
#define END "gpu.return } }"
#define ATTR "func.func private @f() attributes {a = "

static const nest nests[] = {
    {KERNEL, "scf.if %%c {", STORE, "}", END, 150, 100000, "regions nest more than 200"},
    {KERNEL, "scf.for %%i%1$d = %%n to %%n step %%n {", STORE, "}", END, 150, 100000, "nest more"},
    {KERNEL, "affine.for %%i%1$d = 0 to %%n {", STORE, "}", END, 150, 100000, "nest more"},
    {"", "module {", "", "}", "", 199, 100000, "regions nest more than 200"},
    {ATTR, "[", "", "]", "}", 199, 100000, "attributes nest more than 200"},
    {ATTR, "{a = ", "1", "}", "}", 199, 100000, "attributes nest more than 200"},
    {ATTR, "memref<", "i1", ">", "}", 198, 100000, "attributes nest more than 200"},
    {ATTR "affine_map<(d) -> (", "(", "d", ")", ")>}", 190, 100000, "nest more than 200"},
    {ATTR "affine_map<(d) -> (d", " mod 7 * 3", "", "", ")>}", 90, 100000, "nests more than 200"},
    {ATTR "loc(", "callsite(unknown at ", "unknown", ")", ")}", 190, 100000, "nest more"},
    {ATTR "#other.text", "<", "", ">", "}", 100000, 0, NULL},
    {"!t0 = i1\n", "!t%2$d = memref<!t%1$d>\n", "", "", "", 150, 1000, "nest more than 200"},
    {"#a0 = 1\n", "#a%2$d = [#a%1$d, #a%1$d]\n", "", "", "", 16, 64, "aliases expand to more"},
    {KERNEL, "cf.br ^b%1$d ^b%1$d:", STORE, "", END, 20000, 0, NULL},
};

typedef struct attempt {
    const nest *nest;
    int count;
    tuff_context *context;
    tuff_status status;
} attempt;

static void *compile_nest(void *data)
{
    attempt *a = data;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs(a->nest->head, stream);
    for (int i = 0; i < a->count; i++)
        fprintf(stream, a->nest->opening, i, i + 1);
    fputs(a->nest->core, stream);
    for (int i = 0; i < a->count; i++)
        fputs(a->nest->closing, stream);
    fputs(a->nest->tail, stream);
    fclose(stream);

    tuff_module *module;
    tuff_spirv *spirv;
    const char *printed;
    a->status = tuff_module_parse(a->context, "input", text, size, &module);
    if (a->status == TUFF_OK)
        a->status = tuff_module_print(module, 0, &printed);
    if (a->status == TUFF_OK)
        a->status = tuff_module_compile(module, NULL, &spirv);
    free(text);
    return NULL;
}

#ifdef TUFF_SANITIZED
enum { STACK_BYTES = 4 << 20 }; /* sanitizers pad every frame */
#else
enum { STACK_BYTES = 256 << 10 };
#endif

static void compile_on_a_small_stack(attempt *a)
{
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, compile_nest, a), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}

START_TEST(nesting_fits_the_stack_or_is_refused)
{
    attempt a = {&nests[_i], nests[_i].fitting};
    ck_assert_int_eq(tuff_context_create(NULL, &a.context), TUFF_OK);
    compile_on_a_small_stack(&a);
    ck_assert_msg(a.status == TUFF_OK, "%s", tuff_context_error(a.context));
    if (a.nest->error) {
        a.count = a.nest->excessive;
        compile_on_a_small_stack(&a);
        ck_assert_int_eq(a.status, TUFF_UNSUPPORTED);
        assert_contains(tuff_context_error(a.context), a.nest->error);
        assert_contains(tuff_context_error(a.context), "input:");
    }
    tuff_context_destroy(a.context);
}
END_TEST

static int compare_rows(const void *a, const void *b)
{
    return strcmp((*(const tuff_op_info *const *)a)->name, (*(const tuff_op_info *const *)b)->name);
}

static void write_op_table(FILE *stream)
{
    const tuff_op_info *rows[TUFF_OPCODE_COUNT - 1];
    memcpy(rows, tuff_rows + 1, sizeof rows);
    qsort(rows, TUFF_COUNT(rows), sizeof *rows, compare_rows);
    fputs("| Dialect | Ops |\n| --- | ---", stream);
    for (size_t i = 0; i < TUFF_COUNT(rows); i++) {
        const char *name = rows[i]->name;
        size_t dialect = strcspn(name, ".");
        if (i == 0 || strncmp(name, rows[i - 1]->name, dialect + 1) != 0)
            fprintf(stream, " |\n| %.*s |", (int)dialect, name);
        bool on_host = rows[i]->traits & TUFF_HOST_ONLY;
        bool in_kernels = rows[i]->traits & TUFF_DEVICE_ONLY;
        fprintf(stream, " `%s`%s", name + dialect + 1, on_host ? "ʰ" : in_kernels ? "ᵏ" : "");
    }
    fputs(" |\n", stream);
}

/* From malloc. */
static char *read_text(const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    ck_assert_msg(file && getdelim(&text, &capacity, '\0', file) > 0, "cannot read %s", path);
    fclose(file);
    return text;
}

START_TEST(the_manual_lists_every_op)
{
    char *manual = read_text(TUFF_SOURCE_DIR "/docs/language.md"), *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    write_op_table(stream);
    fclose(stream);
    if (!strstr(manual, table)) {
        write_op_table(stderr);
        ck_abort_msg("docs/language.md needs the table above");
    }
    free(table);
    free(manual);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, floats_read_back_exactly, 0, 4);
    tcase_add_test(tests, decimals_of_any_length_are_rounded_once);
    tcase_add_loop_test(tests, nesting_fits_the_stack_or_is_refused, 0, TUFF_COUNT(nests));
    tcase_add_test(tests, the_manual_lists_every_op);
}
