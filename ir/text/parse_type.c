/* Reads the builtin and gpu types. */
#include "ir/affine_expr.h"
#include "ir/text/parser.h"

/* So that no size in bytes or in bits overflows. */
#define MOST_BYTES (INT64_C(1) << 56)

enum { LONGEST_REMEMBERED = 160 };

static _Noreturn void refuse_type(tuff_parser *p, const char *start, const char *reason)
{
    tuff_lex_from(p, start);
    const tuff_attr *text = tuff_parse_opaque_text(p);
    tuff_unsupported_at(p, start, "the type '%.120s' is not supported: %s", text->text, reason);
}

/* The 32 of i32, or -1 if the word does not go on with just digits. */
static int64_t width_after(tuff_token word, uint32_t prefix)
{
    int64_t width = prefix < word.size ? 0 : -1;
    for (uint32_t i = prefix; i < word.size; i++) {
        if (!tuff_char_is(word.text[i], TUFF_CHAR_DIGIT))
            return -1;
        width = tuff_min(width * 10 + (word.text[i] - '0'), INT32_MAX);
    }
    return width;
}

static const tuff_type *integer_named(tuff_parser *p, tuff_token word, tuff_signedness sign)
{
    int64_t width = width_after(word, sign == TUFF_SIGNLESS ? 1 : 2);
    if (width < 0)
        return NULL;
    if (width == 0 || width > 64)
        refuse_type(p, word.text, "integers have 1 to 64 bits");
    if (sign == TUFF_SIGNLESS)
        return tuff_integer_type(p->ctx, (uint32_t)width);
    return tuff_intern_type(
        p->ctx, &(tuff_type){.kind = TUFF_TYPE_INTEGER, .width = (uint32_t)width, .variant = sign});
}

static const tuff_type *minifloat_named(tuff_parser *p, tuff_token word)
{
    if (!tuff_char_is(word.text[1], TUFF_CHAR_DIGIT))
        return NULL;
    for (unsigned format = TUFF_FIRST_MINIFLOAT; format < TUFF_MINIFLOAT_END; format++)
        if (tuff_token_is(word, tuff_narrow_float_of(format)->name))
            return tuff_minifloat_type(p->ctx, format);
    return NULL;
}

/* The scalar type that the word at hand names, or NULL. */
static const tuff_type *scalar_at_hand(tuff_parser *p)
{
    tuff_token word = p->token;
    switch (*word.text) {
    case 'i':
        if (word.text[1] == 'n')
            return tuff_token_is(word, "index") ? tuff_scalar_type(p->ctx, TUFF_INDEX) : NULL;
        return integer_named(p, word, TUFF_SIGNLESS);
    case 's':
        return word.text[1] == 'i' ? integer_named(p, word, TUFF_SIGNED) : NULL;
    case 'u':
        return word.text[1] == 'i' ? integer_named(p, word, TUFF_UNSIGNED) : NULL;
    case 'b':
        return tuff_token_is(word, "bf16") ? tuff_scalar_type(p->ctx, TUFF_BF16) : NULL;
    case 'f': {
        int64_t width = width_after(word, 1);
        if (width != 16 && width != 32 && width != 64)
            return minifloat_named(p, word);
        return tuff_scalar_type(p->ctx, width == 32 ? TUFF_F32 : width == 16 ? TUFF_F16 : TUFF_F64);
    }
    default:
        return NULL;
    }
}

static bool sees_other_float(tuff_parser *p)
{
    const char *text = p->token.text;
    return tuff_sees(p, "tf32") || tuff_sees(p, "f80") || tuff_sees(p, "f128") ||
           (text[0] == 'f' && tuff_char_is(text[1], TUFF_CHAR_DIGIT) && text[2] == 'E');
}

/* The lexer would take 0xf32 for a number and x4xf32 for a word, so this reads bytes. */
uint32_t tuff_parse_sizes(tuff_parser *p, int64_t sizes[TUFF_MAX_RANK])
{
    uint32_t rank = 0;
    const char *at = p->token.text;
    for (; *at == '?' || tuff_char_is(*at, TUFF_CHAR_DIGIT); rank++) {
        const char *first = at;
        if (rank == TUFF_MAX_RANK)
            tuff_unsupported_at(p, first, "a type has at most %d dimensions", TUFF_MAX_RANK);
        sizes[rank] = *at == '?' ? TUFF_DYNAMIC : 0;
        for (at += *at == '?'; *first != '?' && tuff_char_is(*at, TUFF_CHAR_DIGIT); at++) {
            sizes[rank] = sizes[rank] * 10 + (*at - '0');
            if (sizes[rank] > MOST_BYTES)
                tuff_unsupported_at(p, first, "this size is too large");
        }
        if (*tuff_skip_space(p, at) != 'x') {
            tuff_lex_from(p, at);
            tuff_expected(p, "'x' after a size");
        }
        at = tuff_skip_space(p, tuff_skip_space(p, at) + 1);
    }
    if (rank > 0)
        tuff_lex_from(p, at);
    return rank;
}

/* Whether the product of the sizes that are known and not zero exceeds `most`. */
static bool exceeds(const int64_t *sizes, uint32_t rank, int64_t most)
{
    for (uint32_t i = 0; i < rank; i++)
        if (sizes[i] > 0)
            most /= sizes[i];
    return most == 0;
}

static const tuff_type *parse_vector(tuff_parser *p, const char *start)
{
    int64_t sizes[TUFF_MAX_RANK];
    uint32_t rank = tuff_parse_sizes(p, sizes);
    if (tuff_sees(p, "["))
        refuse_type(p, start, "it is scalable, and GPUs need a fixed length");
    for (uint32_t i = 0; i < rank; i++)
        if (sizes[i] <= 0)
            tuff_error_at(p, start, "a vector's sizes must be positive constants");
    if (exceeds(sizes, rank, TUFF_MAX_LANES))
        refuse_type(p, start, tuff_format(p->arena, "it has more than %d lanes", TUFF_MAX_LANES));
    const tuff_type *element = tuff_parse_type(p);
    if (!tuff_is_scalar(element))
        refuse_type(p, start, "its lanes are not numbers");
    return tuff_vector_type(p->ctx, element, rank, sizes);
}

/* The *x of an unranked type. */
static bool accept_no_rank(tuff_parser *p)
{
    if (!tuff_accept(p, "*"))
        return false;
    if (*p->token.text != 'x')
        tuff_expected(p, "'x' after '*'");
    tuff_lex_from(p, p->token.text + 1);
    return true;
}

static const tuff_type *parse_tensor(tuff_parser *p, const char *start)
{
    int64_t sizes[TUFF_MAX_RANK];
    tuff_type sketch = {.kind = TUFF_TYPE_TENSOR, .sizes = sizes};
    if (accept_no_rank(p))
        sketch.kind = TUFF_TYPE_UNRANKED_TENSOR;
    else
        sketch.rank = tuff_parse_sizes(p, sizes);
    sketch.element = tuff_parse_type(p);
    /* The second is what --lower-complex makes of the widest. */
    bool is_complex =
        sketch.element->kind == TUFF_TYPE_COMPLEX || tuff_is_double_pair(sketch.element);
    if (!tuff_is_scalar(sketch.element) && !is_complex)
        refuse_type(p, start, "a tensor's elements are integers, floats or complex numbers");
    if (tuff_sees(p, ","))
        refuse_type(p, start, "tensors are dense, and have no encoding");
    if (exceeds(sizes, sketch.rank, MOST_BYTES / 8))
        refuse_type(p, start, "it has too many elements");
    return tuff_intern_type(p->ctx, &sketch);
}

static bool is_layout(const tuff_attr *attr)
{
    return attr->kind == TUFF_ATTR_STRIDED || attr->kind == TUFF_ATTR_AFFINE_MAP;
}

/* What follows a memref's element. Defaults are left out, so that equal types are the same. */
static void parse_layout_and_space(tuff_parser *p, tuff_type *memref)
{
    if (!tuff_accept(p, ","))
        return;
    const char *at = p->token.text;
    const tuff_attr *attr = tuff_parse_attr(p);
    if (is_layout(attr) && memref->kind == TUFF_TYPE_MEMREF) {
        bool is_map = attr->kind == TUFF_ATTR_AFFINE_MAP;
        size_t rank = is_map ? attr->variant : attr->count - 1;
        if (rank != memref->rank)
            tuff_error_at(p, at, "the layout has rank %zu, but the memref has rank %u", rank,
                          memref->rank);
        memref->layout = is_map && tuff_is_identity_map(attr) ? NULL : attr;
        if (!tuff_accept(p, ","))
            return;
        at = p->token.text;
        attr = tuff_parse_attr(p);
    }
    if (attr->kind != TUFF_ATTR_INTEGER && attr->kind != TUFF_ATTR_ENUM &&
        attr->kind != TUFF_ATTR_STRING && attr->kind != TUFF_ATTR_DICTIONARY &&
        attr->kind != TUFF_ATTR_OPAQUE)
        tuff_error_at(p, at, "expected a memory space");
    memref->space = attr->kind == TUFF_ATTR_INTEGER && attr->bits == 0 ? NULL : attr;
}

static const tuff_type *parse_memref(tuff_parser *p, const char *start)
{
    int64_t sizes[TUFF_MAX_RANK];
    tuff_type sketch = {.kind = TUFF_TYPE_MEMREF, .sizes = sizes};
    if (accept_no_rank(p))
        sketch.kind = TUFF_TYPE_UNRANKED_MEMREF;
    else
        sketch.rank = tuff_parse_sizes(p, sizes);
    const char *at = p->token.text;
    const tuff_type *element = sketch.element = tuff_parse_type(p);
    bool has_numbers =
        tuff_is_scalar(tuff_lane_type(element)) || element->kind == TUFF_TYPE_COMPLEX;
    if (!has_numbers && !tuff_is_memref(element) && element->kind != TUFF_TYPE_OPAQUE)
        tuff_error_at(p, at, "a memref cannot hold '%s'", tuff_show_type(p->module, element));
    int64_t lanes = has_numbers ? tuff_element_count(element) : 1;
    if (exceeds(sizes, sketch.rank, MOST_BYTES / 8 / lanes))
        refuse_type(p, start, "it has too many elements");
    parse_layout_and_space(p, &sketch);
    return tuff_intern_type(p->ctx, &sketch);
}

void tuff_parse_matrix_shape(tuff_parser *p, tuff_type *sketch, int64_t sizes[TUFF_MAX_RANK])
{
    tuff_expect(p, "<");
    const char *at = p->token.text;
    sketch->sizes = sizes;
    sketch->rank = tuff_parse_sizes(p, sizes);
    if (sketch->rank != 2 || sizes[0] <= 0 || sizes[1] <= 0 || exceeds(sizes, 2, TUFF_MAX_LANES))
        tuff_error_at(p, at, "a matrix has two positive sizes, and at most %d elements",
                      TUFF_MAX_LANES);
    sketch->element = tuff_parse_type(p);
    if (sketch->element->kind != TUFF_TYPE_INTEGER && sketch->element->kind != TUFF_TYPE_FLOAT)
        tuff_error_at(p, at, "a matrix's elements are integers or floats");
}

static const tuff_type *parse_mma_matrix(tuff_parser *p)
{
    int64_t sizes[TUFF_MAX_RANK];
    tuff_type sketch = {.kind = TUFF_TYPE_MMA_MATRIX};
    tuff_parse_matrix_shape(p, &sketch, sizes);
    tuff_expect(p, ",");
    sketch.variant = tuff_parse_enum_name(p, &tuff_mma_use_enum);
    tuff_expect(p, ">");
    return tuff_intern_type(p->ctx, &sketch);
}

static const tuff_type *parse_dialect_type(tuff_parser *p)
{
    if (tuff_sees_alias(p))
        return tuff_parse_alias(p)->type;
    if (tuff_accept(p, "!gpu.async.token"))
        return tuff_intern_type(p->ctx, &(tuff_type){.kind = TUFF_TYPE_ASYNC_TOKEN});
    if (tuff_accept(p, "!tuff.sampler"))
        return tuff_intern_type(p->ctx, &(tuff_type){.kind = TUFF_TYPE_SAMPLER});
    if (tuff_accept(p, "!gpu.mma_matrix"))
        return parse_mma_matrix(p);
    const tuff_type *type = tuff_parse_spirv_type(p);
    if (type)
        return type;
    const tuff_attr *text = tuff_parse_opaque_text(p);
    return tuff_intern_type(p->ctx, &(tuff_type){.kind = TUFF_TYPE_OPAQUE, .text = text});
}

static const tuff_type *parse_function_type(tuff_parser *p)
{
    tuff_type_list inputs = {0}, results = {0};
    tuff_parse_op_type(p, &inputs, &results);
    return tuff_function_type(p->ctx, TUFF_TYPES_IN(inputs), TUFF_TYPES_IN(results));
}

static const tuff_type *parse_complex(tuff_parser *p, const char *start)
{
    const tuff_type *part = tuff_parse_type(p);
    tuff_scalar scalar;
    if (part->kind != TUFF_TYPE_FLOAT || !tuff_scalar_of(part, &scalar))
        refuse_type(p, start, "the parts of a complex number are f16, bf16, f32 or f64");
    return tuff_intern_type(p->ctx, &(tuff_type){TUFF_TYPE_COMPLEX, 2 * part->width, scalar});
}

static const struct {
    const char *keyword;
    const tuff_type *(*parse)(tuff_parser *p, const char *start);
} shaped_types[] = {{"memref", parse_memref},
                    {"vector", parse_vector},
                    {"tensor", parse_tensor},
                    {"complex", parse_complex}};

static const tuff_type *parse_compound(tuff_parser *p)
{
    const char *start = p->token.text;
    if (*start == '!')
        return parse_dialect_type(p);
    if (*start == '(')
        return parse_function_type(p);
    for (size_t i = 0; i < TUFF_COUNT(shaped_types); i++) {
        if (tuff_accept(p, shaped_types[i].keyword)) {
            tuff_expect(p, "<");
            const tuff_type *type = shaped_types[i].parse(p, start);
            tuff_expect(p, ">");
            return type;
        }
    }
    if (tuff_accept(p, "none"))
        return tuff_intern_type(p->ctx, &(tuff_type){.kind = TUFF_TYPE_NONE});
    if (sees_other_float(p))
        refuse_type(p, start, "the floats are f16, bf16, f32, f64 and those of 4, 6 and 8 bits");
    if (tuff_sees(p, "tuple"))
        refuse_type(p, start, "pass its members one by one");
    tuff_expected(p, "a type");
}

/* The lexeme for the text from the token at hand to its closing '>', if that is short and plain. */
static tuff_lexeme *spelling_at_hand(tuff_parser *p)
{
    const char *start = p->token.text, *at = start + p->token.size;
    if (*at != '<')
        return NULL;
    for (int open = 0; at - start < LONGEST_REMEMBERED && *at != '\0'; at++) {
        open += *at == '<';
        if (*at == '>' && --open == 0)
            return tuff_lexeme_of(p, start, (size_t)(at + 1 - start));
    }
    return NULL;
}

/* A file spells the same few types again and again, so each spelling is read only once. */
static TUFF_RARE const tuff_type *parse_or_recall(tuff_parser *p)
{
    const char *start = p->token.text;
    tuff_lexeme *spelling = *start == '(' ? NULL : spelling_at_hand(p);
    if (spelling && spelling->type) {
        tuff_expand_lexeme(p, spelling, start);
        tuff_lex_from(p, start + spelling->size);
        return spelling->type;
    }
    size_t expansion_before = p->expansion;
    uint32_t deepest_before = p->deepest;
    p->deepest = 0;
    tuff_enter_nesting(p);
    const tuff_type *type = parse_compound(p);
    tuff_leave_nesting(p);
    if (spelling && p->previous_end == start + spelling->size) {
        spelling->type = type;
        spelling->depth = p->deepest - p->depth;
        spelling->expansion = p->expansion - expansion_before;
    }
    p->deepest = (uint32_t)tuff_max(p->deepest, deepest_before);
    return type;
}

const tuff_type *tuff_parse_type(tuff_parser *p)
{
    const tuff_type *scalar = scalar_at_hand(p);
    if (!scalar)
        return parse_or_recall(p);
    tuff_advance(p);
    return scalar;
}

bool tuff_sees_type(tuff_parser *p)
{
    for (size_t i = 0; i < TUFF_COUNT(shaped_types); i++)
        if (tuff_sees(p, shaped_types[i].keyword))
            return true;
    return tuff_sees_sigil(p, '!') || tuff_sees(p, "(") || scalar_at_hand(p) ||
           sees_other_float(p) || tuff_sees(p, "none") || tuff_sees(p, "tuple");
}

static void parse_type_into(tuff_parser *p, tuff_type_list *types)
{
    const tuff_type *type = tuff_parse_type(p);
    TUFF_PUSH(p->arena, types, type);
}

void tuff_parse_types(tuff_parser *p, tuff_type_list *types)
{
    do
        parse_type_into(p, types);
    while (tuff_accept(p, ","));
}

static void parse_type_tuple(tuff_parser *p, tuff_type_list *types)
{
    tuff_expect(p, "(");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++)
        parse_type_into(p, types);
}

void tuff_parse_arrow_types(tuff_parser *p, tuff_type_list *types)
{
    if (!tuff_accept(p, "->"))
        return;
    if (tuff_sees(p, "("))
        parse_type_tuple(p, types);
    else
        parse_type_into(p, types);
}

void tuff_parse_op_type(tuff_parser *p, tuff_type_list *inputs, tuff_type_list *results)
{
    if (tuff_sees(p, "(")) {
        parse_type_tuple(p, inputs);
        if (!tuff_sees(p, "->"))
            tuff_expected(p, "'->' in a function type");
        tuff_parse_arrow_types(p, results);
        return;
    }
    const char *at = p->token.text;
    const tuff_type *type = tuff_parse_type(p);
    if (type->kind != TUFF_TYPE_FUNCTION)
        tuff_error_at(p, at, "expected a function type, such as (i32) -> f32");
    for (uint32_t i = 0; i < type->count; i++) {
        tuff_type_list *list = i < type->input_count ? inputs : results;
        TUFF_PUSH(p->arena, list, type->members[i]);
    }
}
