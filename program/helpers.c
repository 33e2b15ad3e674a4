/* The external functions of upstream's runner libraries, and how a call finds its function. */
#include "machine/print.h"
#include "program/instance.h"
#include "support/floats.h"
#include "support/spelling.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FLUSH_BYTES = 1 << 16, MOST_MISMATCHES = 10 };

/* A memref's elements, packed. */
typedef struct element_reader {
    const tuff_type *type;
    const unsigned char *next;
} element_reader;

static element_reader read_elements(tuff_here here, tuff_datum memref)
{
    return (element_reader){memref.type->element, tuff_gather_elements(here, memref)};
}

static uint64_t next_bits(element_reader *reader)
{
    uint64_t bits = tuff_read_scalar(reader->next, reader->type);
    reader->next += tuff_element_bytes(reader->type);
    return bits;
}

static double as_float(const tuff_type *type, uint64_t bits)
{
    return tuff_float_from_bits(tuff_evaluated_as(type), bits);
}

static void write_string(tuff_thread *t, const tuff_site *site, const char *string)
{
    tuff_text text = {.arena = tuff_temporaries(t)};
    tuff_append(&text, string);
    tuff_write_text(t, site, &text);
}

static void write_error(tuff_thread *t, const tuff_site *site, const char *string)
{
    const tuff_instance_options *options = &tuff_instance_of(t)->options;
    tuff_forbid_replay((tuff_here){t, site});
    if (options->print_error)
        options->print_error(options->user, string, strlen(string));
}

/* Printing memrefs. */

typedef struct memref_printer {
    tuff_here here;
    const tuff_descriptor *memref;
    element_reader elements;
    tuff_element_style style;
    tuff_text text;
} memref_printer;

static void append_header(tuff_datum memref, tuff_text *text)
{
    const tuff_descriptor *descriptor = tuff_descriptor_of(memref);
    tuff_appendf(text, "%sMemref base@ = %#" PRIx64 " rank = %" PRId64 " offset = %" PRId64,
                 tuff_is_ranked(memref.type) ? "" : "Unranked ", tuff_address_of_base(descriptor),
                 descriptor->rank, descriptor->offset);
    for (int of_strides = 0; of_strides < 2; of_strides++) {
        tuff_append(text, of_strides ? " strides = [" : " sizes = [");
        for (int64_t i = 0; i < descriptor->rank; i++)
            tuff_appendf(text, "%s%" PRId64, i ? ", " : "",
                         of_strides ? descriptor->axes[i].stride : descriptor->axes[i].size);
        tuff_append(text, "]");
    }
}

static void append_next(tuff_text *text, element_reader *reader, tuff_element_style style)
{
    if (style == TUFF_AS_COMPLEX) {
        tuff_append_complex(text, reader->next, tuff_element_bytes(reader->type));
        reader->next += tuff_element_bytes(reader->type);
    } else if (style == TUFF_AS_CHARACTERS) {
        tuff_append_bytes(text, &(char){(char)next_bits(reader)}, 1);
    } else {
        tuff_append_value(text, (tuff_datum){&(uint64_t){next_bits(reader)}, reader->type});
    }
}

static void print_element(memref_printer *p)
{
    append_next(&p->text, &p->elements, p->style);
    if (p->text.size > FLUSH_BYTES)
        tuff_write_text(p->here.thread, p->here.site, &p->text);
}

static void print_axis(memref_printer *p, int64_t axis)
{
    bool is_innermost = axis + 1 == p->memref->rank;
    tuff_append(&p->text, "[");
    for (int64_t i = 0; i < p->memref->axes[axis].size; i++) {
        if (i > 0)
            tuff_appendf(&p->text, ", %s%*s", is_innermost ? "" : "\n", (int)axis + 1, "");
        if (is_innermost)
            print_element(p);
        else
            print_axis(p, axis + 1);
    }
    tuff_append(&p->text, "]");
}

void tuff_print_memref(tuff_here here, tuff_datum memref, tuff_element_style style)
{
    memref_printer p = {here, tuff_descriptor_of(memref), read_elements(here, memref), style,
                        .text.arena = tuff_temporaries(here.thread)};
    append_header(memref, &p.text);
    tuff_append(&p.text, " data = \n");
    if (p.memref->rank == 0) {
        tuff_append(&p.text, "[");
        print_element(&p);
        tuff_append(&p.text, "]");
    } else {
        print_axis(&p, 0);
    }
    tuff_append(&p.text, "\n");
    tuff_write_text(here.thread, here.site, &p.text);
}

static void print_memref(tuff_thread *t, const tuff_site *site)
{
    tuff_datum memref = tuff_input_at(t, site, 0);
    tuff_print_memref((tuff_here){t, site}, memref,
                      memref.type->element->width == 8 ? TUFF_AS_CHARACTERS : TUFF_AS_NUMBERS);
}

static void print_complex_memref(tuff_thread *t, const tuff_site *site)
{
    tuff_print_memref((tuff_here){t, site}, tuff_input_at(t, site, 0), TUFF_AS_COMPLEX);
}

static void print_shape(tuff_thread *t, const tuff_site *site)
{
    tuff_text text = {.arena = tuff_temporaries(t)};
    append_header(tuff_input_at(t, site, 0), &text);
    tuff_append(&text, "\n");
    tuff_write_text(t, site, &text);
}

/* Printing scalars. */

static void print_number(tuff_thread *t, const tuff_site *site)
{
    tuff_text text = {.arena = tuff_temporaries(t)};
    tuff_append_value(&text, tuff_input_at(t, site, 0));
    tuff_write_text(t, site, &text);
}

/* Upstream's printF16 and printBF16 take the float's bits, so programs declare them with an i16. */
static void print_narrow(tuff_thread *t, const tuff_site *site, tuff_scalar format)
{
    tuff_datum x = tuff_input_at(t, site, 0);
    double value = x.type->kind == TUFF_TYPE_FLOAT
                       ? as_float(x.type, *x.bits)
                       : tuff_float_from_bits(format, (uint16_t)*x.bits);
    write_string(t, site, tuff_format(tuff_temporaries(t), "%g", value));
}

static void print_f16(tuff_thread *t, const tuff_site *site)
{
    print_narrow(t, site, TUFF_F16);
}

static void print_bf16(tuff_thread *t, const tuff_site *site)
{
    print_narrow(t, site, TUFF_BF16);
}

static void print_signed(tuff_thread *t, const tuff_site *site)
{
    write_string(t, site, tuff_format(tuff_temporaries(t), "%" PRId64, tuff_int_input(t, site, 0)));
}

static void print_unsigned(tuff_thread *t, const tuff_site *site)
{
    write_string(t, site,
                 tuff_format(tuff_temporaries(t), "%" PRIu64, *tuff_input_at(t, site, 0).bits));
}

static void print_mark(tuff_thread *t, const tuff_site *site)
{
    write_string(t, site, ((const tuff_helper *)site->detail)->text);
}

static void print_flops(tuff_thread *t, const tuff_site *site)
{
    tuff_datum flops = tuff_input_at(t, site, 0);
    write_error(
        t, site,
        tuff_format(tuff_temporaries(t), "%f GFLOPS\n", as_float(flops.type, *flops.bits) / 1e9));
}

/* Comparing. */

/* Unlike a comparison that looks for a large difference, this takes a NaN to be far from all. */
static bool are_all_close(tuff_thread *t, const tuff_site *site)
{
    const double absolute = 1e-4, relative = 1e-3;
    tuff_here here = {t, site};
    tuff_datum actual = tuff_input_at(t, site, 0), expected = tuff_input_at(t, site, 1);
    element_reader xs = read_elements(here, actual), ys = read_elements(here, expected);
    uint64_t count = tuff_count_elements(here, tuff_descriptor_of(actual));
    if (count != tuff_count_elements(here, tuff_descriptor_of(expected)))
        tuff_fault(t, site, "cannot compare %s with %s", tuff_show_shape(here, actual),
                   tuff_show_shape(here, expected));
    for (uint64_t i = 0; i < count; i++) {
        double x = as_float(xs.type, next_bits(&xs)), y = as_float(ys.type, next_bits(&ys));
        bool is_close = isfinite(y) && fabs(x - y) <= absolute + relative * fabs(y);
        if (x != y && !is_close && !(isnan(x) && isnan(y)))
            return false;
    }
    return true;
}

static void all_close(tuff_thread *t, const tuff_site *site)
{
    tuff_set_int_output(t, site, 0, are_all_close(t, site));
}

static void print_all_close(tuff_thread *t, const tuff_site *site)
{
    write_string(t, site, are_all_close(t, site) ? "[ALLCLOSE: TRUE]\n" : "[ALLCLOSE: FALSE]\n");
}

/* As upstream has it: only f32 and f64 have a tolerance, which complex numbers lack. */
static bool next_verifies(element_reader *actual, element_reader *expected,
                          tuff_element_style style)
{
    const tuff_type *type = actual->type;
    if (style == TUFF_AS_COMPLEX) {
        const tuff_type part = {TUFF_TYPE_FLOAT, (uint32_t)tuff_element_bytes(type) * 4};
        bool is_equal = true;
        actual->type = expected->type = &part;
        for (int i = 0; i < 2; i++)
            is_equal &= as_float(&part, next_bits(actual)) == as_float(&part, next_bits(expected));
        actual->type = expected->type = type;
        return is_equal;
    }
    if (type->kind != TUFF_TYPE_FLOAT || type->width < 32)
        return next_bits(actual) == next_bits(expected);
    double x = as_float(type, next_bits(actual)), y = as_float(type, next_bits(expected));
    return isfinite(x) && isfinite(y) &&
           fabs(x - y) <= (type->width == 32 ? 1e-6 : 1e-12) * fabs(y);
}

/* The number of elements that differ, or -1 for different shapes. */
static void verify(tuff_thread *t, const tuff_site *site, tuff_element_style style)
{
    tuff_here here = {t, site};
    tuff_datum actual = tuff_input_at(t, site, 0), expected = tuff_input_at(t, site, 1);
    element_reader xs = read_elements(here, actual), ys = read_elements(here, expected);
    if (xs.type != ys.type ||
        !tuff_same_shape(tuff_descriptor_of(actual), tuff_descriptor_of(expected))) {
        tuff_set_int_output(t, site, 0, -1);
        return;
    }
    int64_t errors = 0;
    uint64_t count = tuff_count_elements(here, tuff_descriptor_of(actual));
    for (uint64_t i = 0; i < count; i++) {
        element_reader x = xs, y = ys;
        if (next_verifies(&xs, &ys, style) || errors++ >= MOST_MISMATCHES)
            continue;
        tuff_text text = {.arena = tuff_temporaries(t)};
        append_next(&text, &x, style);
        tuff_append(&text, " != ");
        append_next(&text, &y, style);
        tuff_appendf(&text, " offset = %" PRIu64 "\n", i);
        write_error(t, site, text.bytes);
    }
    tuff_set_int_output(t, site, 0, errors);
}

static void verify_memref(tuff_thread *t, const tuff_site *site)
{
    verify(t, site, TUFF_AS_NUMBERS);
}

static void verify_complex_memref(tuff_thread *t, const tuff_site *site)
{
    verify(t, site, TUFF_AS_COMPLEX);
}

/* Filling and timing. */

static void fill_resource(tuff_thread *t, const tuff_site *site)
{
    tuff_datum memref = tuff_input_at(t, site, 0), value = tuff_input_at(t, site, 1);
    const tuff_type *element = memref.type->element;
    uint64_t bits = *value.bits;
    tuff_scalar format;
    if (value.type->kind == TUFF_TYPE_FLOAT && element->kind == TUFF_TYPE_FLOAT &&
        tuff_scalar_of(element, &format))
        bits = tuff_float_to_bits(format, as_float(value.type, bits));
    else if (value.type != element)
        tuff_fault(t, site, "cannot fill a memref of %s with %s", tuff_type_text(t, element),
                   tuff_type_text(t, value.type));
    tuff_fill_elements((tuff_here){t, site}, memref, (tuff_datum){&bits, element});
}

/* Waits for the device first, so that a difference of two readings covers the launches between. */
static uint64_t read_clock(tuff_thread *t, const tuff_site *site)
{
    tuff_wait_for_device((tuff_here){t, site});
    return tuff_system_clock();
}

static void clock_in_seconds(tuff_thread *t, const tuff_site *site)
{
    *tuff_output_at(t, site, 0).bits =
        tuff_float_to_bits(TUFF_F64, (double)read_clock(t, site) / 1e9);
}

static void clock_in_nanoseconds(tuff_thread *t, const tuff_site *site)
{
    tuff_set_int_output(t, site, 0, (int64_t)read_clock(t, site));
}

/* The first row whose name matches is taken. */
static const tuff_helper runner_helpers[] = {
    {"printMemrefShape*", "m>", print_shape},
    {"printMemrefC*", "c>", print_complex_memref},
    {"printMemref1dC*", "c>", print_complex_memref},
    {"printMemref*", "m>", print_memref},
    {"printAllclose*", "FF>", print_all_close},
    {"allclose*", "FF>i", all_close},
    {"verifyMemRefC*", "cc>i", verify_complex_memref},
    {"verifyMemRef*", "mm>i", verify_memref},
    {"printF16", "n>", print_f16},
    {"printBF16", "n>", print_bf16},
    {"printF32", "f>", print_number},
    {"printF64", "f>", print_number},
    {"printI64", "i>", print_signed},
    {"printU64", "i>", print_unsigned},
    {"printOpen", ">", print_mark, "( "},
    {"printClose", ">", print_mark, " )"},
    {"printComma", ">", print_mark, ", "},
    {"printNewline", ">", print_mark, "\n"},
    {"printFlops", "f>", print_flops},
    {"fillResource*", "mn>", fill_resource},
    {"rtclock", ">d", clock_in_seconds},
    {"nanoTime", ">i", clock_in_nanoseconds},
    {0},
};

/* Linking. */

/* NULL if `type` suits the letter, and otherwise what the letter asks for. */
static const char *mismatch(char letter, const tuff_type *type)
{
    bool is_memref = tuff_has_descriptor(type) && tuff_is_scalar(type->element);
    switch (letter) {
    case 'i':
        return tuff_is_integer_or_index(type) ? NULL : "an integer";
    case 'f':
        return type->kind == TUFF_TYPE_FLOAT ? NULL : "a float";
    case 'd':
        return type->kind == TUFF_TYPE_FLOAT && type->width == 64 ? NULL : "f64";
    case 'n':
        return tuff_is_scalar(type) ? NULL : "a number";
    case 'm':
        return is_memref ? NULL : "a memref of numbers";
    case 'c':
        return tuff_has_descriptor(type) &&
                       (type->element->width == 64 || tuff_is_double_pair(type->element))
                   ? NULL
                   : "a memref of complex numbers";
    case 'F':
        return is_memref && type->element->kind == TUFF_TYPE_FLOAT ? NULL : "a memref of floats";
    case 'g':
        return type->kind == TUFF_TYPE_SPIRV_IMAGE ? NULL : "a !spirv.image";
    case 's':
        return type->kind == TUFF_TYPE_SAMPLER ? NULL : "a !tuff.sampler";
    default:
        return NULL;
    }
}

/* A letter with `+` behind it stands for one or more, and with `?` for one or none. */
static void check_types(tuff_here declaration, const char *what, const char *letters,
                        const tuff_registers *values, uint32_t count)
{
    const char *name = declaration.site->text;
    uint32_t i = 0;
    for (; *letters && *letters != '>'; letters += 1 + (letters[1] == '+' || letters[1] == '?')) {
        if (i == count && letters[1] != '?')
            tuff_fail(declaration, TUFF_INVALID, "'func.func' op gives '%s' too few %ss", name,
                      what);
        for (uint32_t end = letters[1] == '+' ? count : i + 1; i < end && i < count; i++)
            if (mismatch(*letters, values[i].type))
                tuff_fail(declaration, TUFF_INVALID,
                          "'func.func' op must give '%s' %s as %s %u, not %s", name,
                          mismatch(*letters, values[i].type), what, i,
                          tuff_type_text(declaration.thread, values[i].type));
    }
    if (i < count)
        tuff_fail(declaration, TUFF_INVALID, "'func.func' op gives '%s' too many %ss", name, what);
}

static const tuff_helper *find_helper(const char *name, tuff_spelling *spelling)
{
    const tuff_helper *const tables[] = {runner_helpers, tuff_resource_helpers};
    for (size_t i = 0; i < TUFF_COUNT(tables); i++) {
        for (const tuff_helper *helper = tables[i]; helper->name; helper++) {
            size_t stem = strcspn(helper->name, "*");
            if (strncmp(name, helper->name, stem) == 0 && (helper->name[stem] || !name[stem]))
                return helper;
            tuff_spelling_offer(spelling, helper->name);
        }
    }
    return NULL;
}

void tuff_link_helper(tuff_thread *t, const tuff_site *declaration, tuff_site *call)
{
    static const char wrapper[] = "_mlir_ciface_";
    const char *name = declaration->text;
    if (strncmp(name, wrapper, strlen(wrapper)) == 0)
        name += strlen(wrapper);
    tuff_spelling spelling = {name, strlen(name)};
    const tuff_helper *helper = find_helper(name, &spelling);
    if (!helper)
        tuff_fail((tuff_here){t, call}, TUFF_UNSUPPORTED,
                  "'%s' has no body, and is neither a helper function nor a callback%s", name,
                  spelling.best
                      ? tuff_format(tuff_temporaries(t), "; did you mean '%s'?", spelling.best)
                      : "");
    tuff_here here = {t, declaration};
    check_types(here, "parameter", helper->signature, call->inputs, call->input_count);
    check_types(here, "result", strchr(helper->signature, '>') + 1, call->outputs,
                call->output_count);
    call->act = helper->act;
    call->detail = helper;
}
