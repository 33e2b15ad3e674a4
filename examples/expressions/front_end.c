/* Parses an expression and builds its IR in the same pass. After an error the builder ignores all
 * calls and returns NULL, which is what ends the parse. */
#include "front_end.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 100 };

typedef struct parser {
    tuff_builder *b;
    const char *source, *at;
    int depth;
    tuff_value *x, *y; /* this thread's elements */
} parser;

static tuff_value *parse_sum(parser *p);

static void locate(parser *p, const char *at)
{
    tuff_builder_set_location(p->b, "expression", 1, (uint32_t)(at - p->source) + 1);
}

static tuff_value *fail(parser *p, const char *message)
{
    locate(p, p->at);
    tuff_builder_report(p->b, TUFF_SEVERITY_ERROR, message);
    return NULL;
}

static char peek(parser *p)
{
    p->at += strspn(p->at, " \t");
    return *p->at;
}

static tuff_value *parse_number(parser *p)
{
    char *end;
    double number = strtod(p->at, &end);
    if (end == p->at)
        return fail(p, "expected a number, x, y or a function");
    p->at = end;
    return tuff_build_float(p->b, tuff_value_type(p->x), number);
}

static tuff_value *parse_brackets(parser *p)
{
    if (peek(p) != '(')
        return fail(p, "expected '('");
    p->at++;
    tuff_value *value = parse_sum(p);
    if (peek(p) != ')')
        return fail(p, "expected ')'");
    p->at++;
    return value;
}

static tuff_value *parse_name(parser *p)
{
    const char *name = p->at;
    int length = (int)strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789");
    p->at += length;
    if (length == 1 && (*name == 'x' || *name == 'y'))
        return *name == 'x' ? p->x : p->y;
    tuff_value *argument = parse_brackets(p);
    char op[32];
    snprintf(op, sizeof op, "math.%.*s", length, name);
    locate(p, name); /* so that tuff's own error, for an unknown op, points here */
    return tuff_build_apply(p->b, op, &argument, 1);
}

static tuff_value *parse_factor(parser *p)
{
    char first = peek(p);
    tuff_value *value;
    if (++p->depth > DEEPEST) {
        value = fail(p, "the expression is too deep");
    } else if (first == '-') {
        p->at++;
        value = parse_factor(p);
        value = tuff_build_apply(p->b, "arith.negf", &value, 1);
    } else if (first == '(') {
        value = parse_brackets(p);
    } else {
        value = first >= 'a' && first <= 'z' ? parse_name(p) : parse_number(p);
    }
    p->depth--;
    return value;
}

/* One level of precedence, with two operators. */
static tuff_value *parse_chain(parser *p, tuff_value *(*parse_operand)(parser *p),
                               const char symbols[2], const tuff_operator operators[2])
{
    tuff_value *left = parse_operand(p);
    while (left && (peek(p) == symbols[0] || peek(p) == symbols[1])) {
        const char *symbol = p->at++;
        tuff_value *right = parse_operand(p);
        locate(p, symbol);
        left = tuff_build_binary(p->b, operators[*symbol == symbols[1]], left, right);
    }
    return left;
}

static tuff_value *parse_product(parser *p)
{
    return parse_chain(p, parse_factor, "*/", (tuff_operator[]){TUFF_MULTIPLY, TUFF_DIVIDE});
}

static tuff_value *parse_sum(parser *p)
{
    return parse_chain(p, parse_product, "+-", (tuff_operator[]){TUFF_ADD, TUFF_SUBTRACT});
}

void build_expression(tuff_builder *b, const char *source)
{
    const tuff_type *f32 = tuff_type_scalar(b, TUFF_F32);
    const tuff_type *array =
        tuff_type_memref(b, f32, (int64_t[]){TUFF_DYNAMIC}, 1, TUFF_MEMORY_DEVICE);
    const tuff_type *parameters[] = {array, array, array};
    tuff_op *kernel = tuff_build_kernel(b, "fused", parameters, 3, (uint32_t[]){THREADS, 1, 1});
    tuff_value *result = tuff_op_argument(kernel, 2);

    tuff_value *i = tuff_build_id(b, TUFF_ID_GLOBAL, 0);
    tuff_value *count = tuff_build_size(b, result, 0);
    tuff_value *is_inside = tuff_build_binary(b, TUFF_UNSIGNED_LESS, i, count);
    tuff_op *inside = tuff_build_if(b, is_inside, NULL, 0);

    parser p = {.b = b, .source = source, .at = source};
    p.x = tuff_build_load(b, tuff_op_argument(kernel, 0), &i, 1);
    p.y = tuff_build_load(b, tuff_op_argument(kernel, 1), &i, 1);
    tuff_value *value = parse_sum(&p);
    if (peek(&p) != '\0')
        fail(&p, "expected an operator");
    tuff_build_store(b, value, result, &i, 1);

    tuff_build_end(b, inside, NULL, 0);
    tuff_build_end(b, kernel, NULL, 0);
}
