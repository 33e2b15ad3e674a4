/* The arithmetic that only kernels need. */
#include "backend/interp/launch.h"

#include <inttypes.h>

enum { MAX_OPERANDS = 3 };

uint64_t tuff_evaluate_lane(const tuff_thread *t, const tuff_site *site, tuff_opcode code,
                            const tuff_type *from, const tuff_type *to, uint64_t x, uint64_t y)
{
    tuff_scalar operand, result;
    if (!tuff_scalar_of(from, &operand) || !tuff_scalar_of(to, &result))
        tuff_unsupported(tuff_module_of(t), site->op, "cannot compute with %s",
                         tuff_show_type(tuff_module_of(t), from));
    uint8_t operand_bits = tuff_lane_bits(t, from);
    tuff_lane lane = {operand, result, operand_bits, tuff_lane_bits(t, to), operand, operand_bits};
    uint64_t in[MAX_OPERANDS] = {x, y}, out = 0;
    tuff_evaluate(t, site, tuff_rows[code]->eval, &lane, in, &out);
    return out;
}

/* Repeats an op that makes an index at the host's width, if it is one that can grow a value. */
static void check_for_overflow(tuff_thread *t, const tuff_site *site, const uint64_t *in)
{
    tuff_lane wide = site->lane;
    uint64_t operands[MAX_OPERANDS] = {in[0], in[1]}, exact = 0;
    const char *origin = "the operand is";
    switch (site->op->code) {
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
    case TUFF_ARITH_MULI:
    case TUFF_ARITH_SHLI:
    case TUFF_INDEX_ADD:
    case TUFF_INDEX_SUB:
    case TUFF_INDEX_MUL:
    case TUFF_INDEX_SHL:
        operands[0] = (uint64_t)tuff_sign_extend(in[0], t->index_bits);
        operands[1] = (uint64_t)tuff_sign_extend(in[1], t->index_bits);
        wide.operand_bits = wide.first_bits = 64;
        origin = NULL;
        break;
    case TUFF_ARITH_INDEX_CAST:
    case TUFF_ARITH_INDEX_CASTUI:
    case TUFF_INDEX_CASTS:
    case TUFF_INDEX_CASTU:
        if (wide.operand_bits <= t->index_bits)
            return;
        break;
    default:
        return;
    }
    wide.result_bits = 64;
    site->eval(&wide, operands, &exact);
    if (tuff_sign_extend(exact, t->index_bits) == (int64_t)exact)
        return;
    if (!origin)
        origin = tuff_format(tuff_temporaries(t), "'%s' of %" PRId64 " and %" PRId64 " gives",
                             site->name, (int64_t)operands[0], (int64_t)operands[1]);
    tuff_check_index((tuff_here){t, site}, (int64_t)exact, origin);
}

void tuff_act_checked_lanewise(tuff_thread *t, const tuff_site *site)
{
    tuff_act_lanewise(t, site);
    for (uint32_t lane = 0; lane < tuff_register_count(site->outputs[0].type); lane++) {
        uint64_t in[MAX_OPERANDS] = {0};
        for (uint32_t i = 0; i < site->input_count; i++) {
            tuff_datum input = tuff_input_at(t, site, i);
            in[i] = input.bits[input.type->kind == TUFF_TYPE_VECTOR ? lane : 0];
        }
        check_for_overflow(t, site, in);
    }
}
