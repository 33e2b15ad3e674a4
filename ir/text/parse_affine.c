/* Reads affine maps and sets, and the affine expressions over values that subscripts have. */
#include "ir/affine_expr.h"
#include "ir/text/parser.h"

enum { MOST_VARIABLES = 256 };

typedef struct variables {
    tuff_name_list dimensions, symbols;
    bool are_values; /* each is declared by its first use */
} variables;

static const tuff_attr *parse_sum(tuff_parser *p, variables *known);

static int64_t position_in(const tuff_name_list *names, tuff_value_name name)
{
    for (uint32_t i = 0; i < names->count; i++) {
        const tuff_value_name *other = &names->items[i];
        if (other->size == name.size && other->result == name.result &&
            memcmp(other->text, name.text, name.size) == 0)
            return i;
    }
    return -1;
}

static const tuff_attr *find_variable(tuff_parser *p, const variables *known, tuff_value_name name)
{
    int64_t position = position_in(&known->dimensions, name);
    if (position >= 0)
        return tuff_affine_dimension(p->ctx, (uint32_t)position);
    position = position_in(&known->symbols, name);
    return position >= 0 ? tuff_affine_symbol(p->ctx, (uint32_t)position) : NULL;
}

static void declare(tuff_parser *p, tuff_name_list *names, tuff_value_name name)
{
    if (names->count == MOST_VARIABLES)
        tuff_unsupported_at(p, name.text, "a map has at most %d dimensions, and as many symbols",
                            MOST_VARIABLES);
    TUFF_PUSH(p->arena, names, name);
}

static tuff_value_name parse_word(tuff_parser *p)
{
    if (p->token.kind != TUFF_TOKEN_WORD)
        tuff_expected(p, "a dimension or a symbol");
    tuff_value_name name = {.text = p->token.text, .size = p->token.size};
    tuff_advance(p);
    return name;
}

static const tuff_attr *parse_variable(tuff_parser *p, variables *known)
{
    bool is_symbol = known->are_values && tuff_accept(p, "symbol");
    if (is_symbol)
        tuff_expect(p, "(");
    tuff_value_name name = known->are_values ? tuff_parse_name(p) : parse_word(p);
    if (is_symbol)
        tuff_expect(p, ")");
    const tuff_attr *variable = find_variable(p, known, name);
    if (variable)
        return variable;
    if (!known->are_values)
        tuff_error_at(p, name.text, "'%.*s' is not a dimension or a symbol of this map",
                      TUFF_SHOW_TOKEN(name));
    declare(p, is_symbol ? &known->symbols : &known->dimensions, name);
    return find_variable(p, known, name);
}

static const tuff_attr *combine(tuff_parser *p, tuff_affine_kind kind, const tuff_attr *x,
                                const tuff_attr *y)
{
    const tuff_attr *result = tuff_affine_binary(p->ctx, kind, x, y);
    if (result->depth >= TUFF_MAX_NESTING)
        tuff_unsupported_at(p, p->previous_end, "an affine expression nests more than %d deep",
                            TUFF_MAX_NESTING);
    return result;
}

static const tuff_attr *negate(tuff_parser *p, const tuff_attr *x)
{
    return combine(p, TUFF_AFFINE_EXPR_MUL, x, tuff_affine_constant(p->ctx, -1));
}

static const tuff_attr *parse_factor(tuff_parser *p, variables *known)
{
    const tuff_attr *factor;
    tuff_enter_nesting(p);
    if (p->token.kind == TUFF_TOKEN_INTEGER ||
        (tuff_sees(p, "-") && tuff_char_is(tuff_peek(p), TUFF_CHAR_DIGIT))) {
        factor = tuff_affine_constant(p->ctx, tuff_parse_int(p));
    } else if (tuff_accept(p, "-")) {
        factor = negate(p, parse_factor(p, known));
    } else if (tuff_accept(p, "(")) {
        factor = parse_sum(p, known);
        tuff_expect(p, ")");
    } else {
        factor = parse_variable(p, known);
    }
    tuff_leave_nesting(p);
    return factor;
}

static const tuff_attr *parse_product(tuff_parser *p, variables *known)
{
    const tuff_attr *x = parse_factor(p, known);
    for (;;) {
        const char *at = p->token.text;
        tuff_affine_kind kind = TUFF_AFFINE_EXPR_MUL;
        while (!tuff_accept(p, tuff_affine_operators[kind]))
            if (kind++ == TUFF_AFFINE_EXPR_CEILDIV)
                return x;
        const tuff_attr *y = parse_factor(p, known);
        if (!tuff_is_symbolic(y) && !(kind == TUFF_AFFINE_EXPR_MUL && tuff_is_symbolic(x)))
            tuff_error_at(p, at, "not affine: %s must be made of constants and symbols",
                          kind == TUFF_AFFINE_EXPR_MUL ? "one factor" : "the divisor");
        x = combine(p, kind, x, y);
    }
}

static const tuff_attr *parse_sum(tuff_parser *p, variables *known)
{
    const tuff_attr *x = parse_product(p, known);
    for (;;) {
        bool subtracts = tuff_accept(p, "-");
        if (!subtracts && !tuff_accept(p, "+"))
            return x;
        const tuff_attr *y = parse_product(p, known);
        x = combine(p, TUFF_AFFINE_EXPR_ADD, x, subtracts ? negate(p, y) : y);
    }
}

static void parse_declarations(tuff_parser *p, variables *known, tuff_name_list *names,
                               const char *closer)
{
    for (uint32_t i = 0; tuff_list_goes_on(p, i, closer); i++) {
        tuff_value_name name = parse_word(p);
        if (find_variable(p, known, name))
            tuff_error_at(p, name.text, "redefinition of '%.*s'", TUFF_SHOW_TOKEN(name));
        declare(p, names, name);
    }
}

/* (d0, d1)[s0] SEPARATOR ( */
static variables parse_heading(tuff_parser *p, const char *separator)
{
    variables known = {0};
    tuff_expect(p, "(");
    parse_declarations(p, &known, &known.dimensions, ")");
    if (tuff_accept(p, "["))
        parse_declarations(p, &known, &known.symbols, "]");
    tuff_expect(p, separator);
    tuff_expect(p, "(");
    return known;
}

static const tuff_attr *parse_results(tuff_parser *p, variables *known, const char *closer)
{
    tuff_attr_list results = {0};
    for (uint32_t i = 0; closer ? tuff_list_goes_on(p, i, closer) : i == 0; i++) {
        const tuff_attr *result = parse_sum(p, known);
        TUFF_PUSH(p->arena, &results, result);
    }
    return tuff_affine_map(p->ctx, known->dimensions.count, known->symbols.count, results.items,
                           results.count);
}

const tuff_attr *tuff_parse_bare_affine_map(tuff_parser *p)
{
    variables known = parse_heading(p, "->");
    return parse_results(p, &known, ")");
}

const tuff_attr *tuff_parse_affine_map(tuff_parser *p)
{
    tuff_expect(p, "<");
    const tuff_attr *map = tuff_parse_bare_affine_map(p);
    tuff_expect(p, ">");
    return map;
}

/* Appends it as an expression that is zero, or that is not negative. */
static void parse_constraint(tuff_parser *p, variables *known, tuff_attr_list *items)
{
    const tuff_attr *left = parse_sum(p, known);
    char relation = *p->token.text;
    if (!tuff_accept(p, ">") && !tuff_accept(p, "<") && !tuff_accept(p, "="))
        tuff_expected(p, "'>=', '<=' or '=='");
    tuff_expect(p, "=");
    const tuff_attr *right = parse_sum(p, known);
    const tuff_attr *subtracted = negate(p, relation == '<' ? left : right);
    const tuff_attr *difference =
        combine(p, TUFF_AFFINE_EXPR_ADD, relation == '<' ? right : left, subtracted);
    TUFF_PUSH(p->arena, items, difference);
    TUFF_PUSH(p->arena, items, tuff_bool_attr(p->ctx, relation == '='));
}

const tuff_attr *tuff_parse_integer_set(tuff_parser *p)
{
    tuff_expect(p, "<");
    variables known = parse_heading(p, ":");
    tuff_attr_list items = {0};
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++)
        parse_constraint(p, &known, &items);
    tuff_expect(p, ">");
    if (items.count == 0) {
        TUFF_PUSH(p->arena, &items, tuff_affine_constant(p->ctx, 0));
        TUFF_PUSH(p->arena, &items, tuff_bool_attr(p->ctx, true));
    }
    return tuff_intern_attr(p->ctx, &(tuff_attr){.kind = TUFF_ATTR_INTEGER_SET,
                                                 .variant = known.dimensions.count,
                                                 .bits = known.symbols.count,
                                                 .items = items.items,
                                                 .count = items.count});
}

const tuff_attr *tuff_parse_affine_values(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                                          const char *closer)
{
    variables known = {.are_values = true};
    const tuff_attr *map = parse_results(p, &known, closer);
    for (uint32_t i = 0; i < known.dimensions.count; i++)
        TUFF_PUSH(p->arena, &op->names[group], known.dimensions.items[i]);
    for (uint32_t i = 0; i < known.symbols.count; i++)
        TUFF_PUSH(p->arena, &op->names[group], known.symbols.items[i]);
    return map;
}
