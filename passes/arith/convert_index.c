/* convert-index-to-arith: each op of the index dialect becomes its arith equivalent, so that later
 * passes know one spelling.
 *
 *   %s = index.add %x, %y   ->   %s = arith.addi %x, %y : index
 */
#include "ir/dialect/arith.h"
#include "passes/pass.h"

static const tuff_opcode equivalents[TUFF_OPCODE_COUNT] = {
    [TUFF_INDEX_CONSTANT] = TUFF_ARITH_CONSTANT,
    [TUFF_INDEX_BOOL_CONSTANT] = TUFF_ARITH_CONSTANT,
    [TUFF_INDEX_SIZEOF] = TUFF_ARITH_CONSTANT,
    [TUFF_INDEX_ADD] = TUFF_ARITH_ADDI,
    [TUFF_INDEX_SUB] = TUFF_ARITH_SUBI,
    [TUFF_INDEX_MUL] = TUFF_ARITH_MULI,
    [TUFF_INDEX_DIVS] = TUFF_ARITH_DIVSI,
    [TUFF_INDEX_DIVU] = TUFF_ARITH_DIVUI,
    [TUFF_INDEX_CEILDIVS] = TUFF_ARITH_CEILDIVSI,
    [TUFF_INDEX_CEILDIVU] = TUFF_ARITH_CEILDIVUI,
    [TUFF_INDEX_FLOORDIVS] = TUFF_ARITH_FLOORDIVSI,
    [TUFF_INDEX_REMS] = TUFF_ARITH_REMSI,
    [TUFF_INDEX_REMU] = TUFF_ARITH_REMUI,
    [TUFF_INDEX_MAXS] = TUFF_ARITH_MAXSI,
    [TUFF_INDEX_MAXU] = TUFF_ARITH_MAXUI,
    [TUFF_INDEX_MINS] = TUFF_ARITH_MINSI,
    [TUFF_INDEX_MINU] = TUFF_ARITH_MINUI,
    [TUFF_INDEX_SHL] = TUFF_ARITH_SHLI,
    [TUFF_INDEX_SHRS] = TUFF_ARITH_SHRSI,
    [TUFF_INDEX_SHRU] = TUFF_ARITH_SHRUI,
    [TUFF_INDEX_AND] = TUFF_ARITH_ANDI,
    [TUFF_INDEX_OR] = TUFF_ARITH_ORI,
    [TUFF_INDEX_XOR] = TUFF_ARITH_XORI,
    [TUFF_INDEX_CASTS] = TUFF_ARITH_INDEX_CAST,
    [TUFF_INDEX_CASTU] = TUFF_ARITH_INDEX_CASTUI,
    [TUFF_INDEX_CMP] = TUFF_ARITH_CMPI,
};

static bool has_equivalent(tuff_opcode code)
{
    return equivalents[code] != TUFF_FOREIGN;
}

static tuff_value *equivalent_of(tuff_builder *b, const tuff_op *op)
{
    const tuff_type *type = tuff_result(op)->type;
    if (tuff_is(op, TUFF_CONSTANT))
        return tuff_const(b, tuff_get(op, TUFF_KEY_VALUE));
    if (op->code == TUFF_INDEX_SIZEOF)
        return tuff_const_index(b, tuff_width_at(b, type));
    if (op->code == TUFF_INDEX_CMP)
        return tuff_cmpi(b, (tuff_int_predicate)tuff_get_bits(op, TUFF_KEY_PRED),
                         tuff_operand(op, 0), tuff_operand(op, 1));
    return tuff_apply(b, equivalents[op->code], type, tuff_operands(b->module, op));
}

static bool convert(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    return has_equivalent(op->code) && tuff_replace(op, equivalent_of(b, op));
}

const tuff_pass tuff_pass_convert_index_to_arith = {
    .name = "convert-index-to-arith",
    .summary = "Replace the index dialect by arith",
    .scope = TUFF_ON_FUNCTIONS,
    .rewrite = convert,
    .concerns = has_equivalent,
};
