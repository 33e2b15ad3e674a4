/* The arithmetic that only kernels need. */
#include "backend/interp/launch.h"

enum { MAX_OPERANDS = 3 };

uint64_t tuff_evaluate_lane(const tuff_thread *t, const tuff_site *site, tuff_opcode code,
                            const tuff_type *from, const tuff_type *to, uint64_t x, uint64_t y)
{
    tuff_scalar operand, result;
    if (!tuff_held_as(from, &operand) || !tuff_held_as(to, &result))
        tuff_unsupported(tuff_module_of(t), site->op, "cannot compute with %s",
                         tuff_show_type(tuff_module_of(t), from));
    operand = tuff_evaluated_as(from);
    result = tuff_evaluated_as(to);
    uint8_t operand_bits = tuff_lane_bits(from);
    tuff_lane lane = {operand, result, operand_bits, tuff_lane_bits(to), operand, operand_bits};
    uint64_t in[MAX_OPERANDS] = {x, y}, out = 0;
    tuff_evaluate(t, site, tuff_rows[code]->eval, &lane, in, &out);
    return out;
}
