/* Finds sums of products of bytes, and computes them four at a time with the target's integer dot
 * products. Integer addition is associative, so any tree of additions will do.
 *
 *   %s = %a0 * %b0 + ... + %a3 * %b3   ->   %s = spirv.SDot %a, %b, <PackedVectorFormat4x8Bit>
 *
 * It runs once accesses are lowered, where it can see that four bytes came from one word. */
#include "ir/dialect/spirv.h"
#include "passes/pass.h"
#include "passes/vector/scalarize.h"

enum { BYTES = 4 };

/* By how many of the two factors are signed. A mixed product has its signed factor first. */
static const tuff_opcode instructions[] = {TUFF_SPIRV_U_DOT, TUFF_SPIRV_SU_DOT, TUFF_SPIRV_S_DOT};

/* Products of one kind that wait to make up a dot product. */
typedef struct group {
    tuff_value *products[BYTES], *left[BYTES], *right[BYTES];
    uint32_t count;
} group;

static bool is_word(const tuff_value *value)
{
    return value->type->kind == TUFF_TYPE_INTEGER && value->type->width == 32;
}

static bool is_extension(tuff_opcode code)
{
    return code == TUFF_ARITH_EXTSI || code == TUFF_ARITH_EXTUI;
}

/* The byte that `value` extends, or NULL. */
static tuff_value *byte_behind(const tuff_value *value)
{
    bool extends = value->op && is_extension(value->op->code);
    return extends && tuff_operand(value->op, 0)->type->width == 8 ? tuff_operand(value->op, 0)
                                                                   : NULL;
}

static bool is_product_of_bytes(const tuff_value *value)
{
    return tuff_made_by(value, TUFF_ARITH_MULI) && byte_behind(tuff_operand(value->op, 0)) &&
           byte_behind(tuff_operand(value->op, 1));
}

static bool is_signed(const tuff_value *product, uint32_t factor)
{
    return tuff_operand(product->op, factor)->op->code == TUFF_ARITH_EXTSI;
}

/* The word that `byte` was cut from, if it lies at that place in it; else NULL. */
static tuff_value *word_behind(const tuff_value *byte, int64_t place)
{
    if (!tuff_made_by(byte, TUFF_ARITH_TRUNCI) || !is_word(tuff_operand(byte->op, 0)))
        return NULL;
    tuff_value *shifted = tuff_operand(byte->op, 0);
    if (place == 0)
        return shifted;
    bool is_there = tuff_made_by(shifted, TUFF_ARITH_SHRUI) &&
                    tuff_is_constant_int(tuff_operand(shifted->op, 1), 8 * place);
    return is_there ? tuff_operand(shifted->op, 0) : NULL;
}

static tuff_value *pack(tuff_builder *b, tuff_value *const bytes[BYTES])
{
    tuff_value *word = word_behind(bytes[0], 0);
    for (int64_t place = 1; word && place < BYTES; place++)
        word = word_behind(bytes[place], place) == word ? word : NULL;
    if (!word)
        tuff_bitcast_lanes(b, (tuff_values){bytes, BYTES}, tuff_scalar_type(b->ctx, TUFF_I32),
                           &word, 1);
    return word;
}

static tuff_value *dot_product(tuff_builder *b, tuff_opcode code, const group *g)
{
    tuff_value *left = pack(b, g->left);
    tuff_value *right = pack(b, g->right);
    const tuff_attr *format = tuff_enum_attr(b->ctx, &tuff_packed_format_enum,
                                             SpvPackedVectorFormatPackedVectorFormat4x8BitKHR);
    return tuff_compute(b, &(tuff_draft){code, .operands = TUFF_VALUES(left, right),
                                         .results = TUFF_TYPES(left->type),
                                         .attrs = {{TUFF_KEY_FORMAT, format}}});
}

/* Whether it is an addition that only feeds another nearby. */
static bool is_partial_sum(const tuff_value *value)
{
    return tuff_made_by(value, TUFF_ARITH_ADDI) && tuff_has_one_use(value) &&
           value->uses->user->code == TUFF_ARITH_ADDI &&
           value->uses->user->block == value->op->block;
}

/* From left to right. */
static tuff_value_list terms_of(tuff_builder *b, tuff_value *sum)
{
    tuff_value_list terms = {0}, pending = {0};
    TUFF_PUSH(b->scratch, &pending, sum);
    while (pending.count > 0) {
        tuff_value *value = pending.items[--pending.count];
        if (value != sum && !is_partial_sum(value)) {
            TUFF_PUSH(b->scratch, &terms, value);
            continue;
        }
        TUFF_PUSH(b->scratch, &pending, tuff_operand(value->op, 1));
        TUFF_PUSH(b->scratch, &pending, tuff_operand(value->op, 0));
    }
    return terms;
}

/* Returns the terms of the same sum, with a dot product for every four that can be one. */
static tuff_value_list gather_products(tuff_builder *b, const tuff_value_list *terms)
{
    tuff_value_list fewer = {0};
    group groups[TUFF_COUNT(instructions)] = {0};
    for (uint32_t i = 0; i < terms->count; i++) {
        tuff_value *term = terms->items[i];
        if (!is_product_of_bytes(term)) {
            TUFF_PUSH(b->scratch, &fewer, term);
            continue;
        }
        uint32_t kind = is_signed(term, 0) + is_signed(term, 1);
        uint32_t first = is_signed(term, 1) && !is_signed(term, 0);
        group *g = &groups[kind];
        g->products[g->count] = term;
        g->left[g->count] = byte_behind(tuff_operand(term->op, first));
        g->right[g->count] = byte_behind(tuff_operand(term->op, !first));
        g->count = (g->count + 1) % BYTES;
        if (g->count == 0)
            TUFF_PUSH(b->scratch, &fewer, dot_product(b, instructions[kind], g));
    }
    for (size_t kind = 0; kind < TUFF_COUNT(groups); kind++)
        for (uint32_t i = 0; i < groups[kind].count; i++)
            TUFF_PUSH(b->scratch, &fewer, groups[kind].products[i]);
    return fewer;
}

static bool rewrite_sum(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (op->code != TUFF_ARITH_ADDI || !is_word(tuff_result(op)) ||
        is_partial_sum(tuff_result(op)) || !tuff_result(op)->uses)
        return false;
    tuff_value_list terms = terms_of(b, tuff_result(op));
    tuff_value_list fewer = gather_products(b, &terms);
    if (fewer.count == terms.count)
        return false;
    tuff_value *sum = fewer.items[0];
    for (uint32_t i = 1; i < fewer.count; i++)
        sum = tuff_binary(b, TUFF_ARITH_ADDI, sum, fewer.items[i]);
    return tuff_replace(op, sum);
}

static void form_dot_products(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (b->target->shaderIntegerDotProduct && tuff_rewrite_all(b, kernel, rewrite_sum, NULL))
        tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_form_dot_products = {
    .name = "form-dot-products",
    .summary = "Compute sums of products of bytes with the target's integer dot products",
    .scope = TUFF_ON_KERNELS,
    .optimizes = true,
    .concerns = is_extension,
    .run = form_dot_products,
};
