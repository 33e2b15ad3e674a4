/* Actions on values in registers: arithmetic, the parts of vectors, and assertions. */
#include "backend/interp/launch.h"
#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_OPERANDS = 3, MAX_RESULTS = 2 };

/* Arithmetic. */

/* Only integer division is ever undefined. */
static _Noreturn void refuse_division(const tuff_thread *t, const tuff_site *site, const char *why,
                                      const tuff_lane *lane, const uint64_t *in)
{
    tuff_fault(t, site, "%s: '%s' of %" PRId64 " by %" PRId64, why, site->op->info->name,
               tuff_sign_extend(in[0], lane->first_bits),
               tuff_sign_extend(in[1], lane->operand_bits));
}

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
    const char *undefined = tuff_rows[code]->eval(&lane, in, &out);
    if (undefined)
        refuse_division(t, site, undefined, &lane, in);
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
                             site->op->info->name, (int64_t)operands[0], (int64_t)operands[1]);
    tuff_check_index((tuff_here){t, site}, (int64_t)exact, origin);
}

void tuff_act_lanewise(tuff_thread *t, const tuff_site *site)
{
    bool is_checked = t->launch && t->launch->checker && site->lane.result == TUFF_INDEX;
    uint32_t lanes = tuff_register_count(site->outputs[0].type);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint64_t in[MAX_OPERANDS] = {0}, out[MAX_RESULTS] = {0};
        for (uint32_t i = 0; i < site->input_count; i++) {
            tuff_datum input = tuff_input_at(t, site, i);
            in[i] = input.bits[input.type->kind == TUFF_TYPE_VECTOR ? lane : 0];
        }
        const char *undefined = site->eval(&site->lane, in, out);
        if (undefined)
            refuse_division(t, site, undefined, &site->lane, in);
        if (is_checked)
            check_for_overflow(t, site, in);
        for (uint32_t i = 0; i < site->op->result_count; i++)
            tuff_output_at(t, site, i).bits[lane] = out[i];
    }
}

static void select_whole(tuff_thread *t, const tuff_site *site)
{
    tuff_datum condition = tuff_input_at(t, site, 0), result = tuff_output_at(t, site, 0);
    if (condition.type->kind != TUFF_TYPE_VECTOR) {
        tuff_copy_registers(result, tuff_input_at(t, site, *condition.bits ? 1 : 2).bits);
        return;
    }
    for (uint32_t lane = 0; lane < tuff_register_count(result.type); lane++)
        result.bits[lane] = tuff_input_at(t, site, condition.bits[lane] ? 1 : 2).bits[lane];
}

/* Such a cast gives an integer a signedness, or takes it away. */
static void cast_signedness(tuff_thread *t, const tuff_site *site)
{
    bool is_single = site->input_count == 1 && site->op->result_count == 1;
    const tuff_type *from = is_single ? site->inputs[0].type : NULL;
    const tuff_type *to = is_single ? site->outputs[0].type : NULL;
    if (!is_single || (from != to && (!tuff_is_integer_or_index(tuff_lane_type(from)) ||
                                      !tuff_is_integer_or_index(tuff_lane_type(to)) ||
                                      tuff_lane_bits(t, from) != tuff_lane_bits(t, to) ||
                                      tuff_register_count(from) != tuff_register_count(to))))
        tuff_unsupported(tuff_module_of(t), site->op,
                         "can be run only between integers of one width");
    tuff_copy_registers(tuff_output_at(t, site, 0), tuff_input_at(t, site, 0).bits);
}

/* Vectors. */

void tuff_act_concatenate(tuff_thread *t, const tuff_site *site)
{
    uint64_t *next = tuff_output_at(t, site, 0).bits;
    for (uint32_t i = 0; i < site->input_count; i++) {
        tuff_datum part = tuff_input_at(t, site, i);
        tuff_copy_registers((tuff_datum){next, part.type}, part.bits);
        next += tuff_register_count(part.type);
    }
}

/* The first lane of the part that an extract or an insert names. False for a position outside the
 * vector, which gives poison. */
static bool find_part(const tuff_thread *t, const tuff_site *site, const tuff_type *whole,
                      uint32_t next_input, int64_t *lane)
{
    const tuff_attr *position = tuff_get(site->op, TUFF_KEY_STATIC_POSITION);
    *lane = 0;
    for (uint32_t axis = 0; axis < whole->rank; axis++) {
        int64_t index = axis < position->count ? position->ints[axis] : 0;
        if (index == TUFF_DYNAMIC)
            index = tuff_int_input(t, site, next_input++);
        if (index < 0 || index >= whole->sizes[axis])
            return false;
        *lane = *lane * whole->sizes[axis] + index;
    }
    return true;
}

static void extract(tuff_thread *t, const tuff_site *site)
{
    tuff_datum whole = tuff_input_at(t, site, TUFF_EXTRACT_SOURCE);
    int64_t lane;
    bool is_inside = find_part(t, site, whole.type, TUFF_EXTRACT_POSITION, &lane);
    tuff_copy_registers(tuff_output_at(t, site, 0), whole.bits + (is_inside ? lane : 0));
}

static void insert(tuff_thread *t, const tuff_site *site)
{
    tuff_datum part = tuff_input_at(t, site, TUFF_INSERT_VALUE);
    tuff_datum whole = tuff_output_at(t, site, 0);
    tuff_copy_registers(whole, tuff_input_at(t, site, TUFF_INSERT_TARGET).bits);
    int64_t lane;
    if (find_part(t, site, whole.type, TUFF_INSERT_POSITION, &lane))
        tuff_copy_registers((tuff_datum){whole.bits + lane, part.type}, part.bits);
}

/* The lanes are a string of bits, the first lane's lowest first. */
void tuff_act_bitcast(tuff_thread *t, const tuff_site *site)
{
    tuff_datum from = tuff_input_at(t, site, 0), to = tuff_output_at(t, site, 0);
    unsigned from_width = tuff_lane_bits(t, from.type), to_width = tuff_lane_bits(t, to.type);
    size_t lanes = tuff_register_count(to.type);
    size_t total = (size_t)tuff_min((int64_t)(lanes * to_width),
                                    (int64_t)tuff_register_count(from.type) * from_width);
    memset(to.bits, 0, lanes * sizeof *to.bits);
    for (size_t bit = 0; bit < total;) {
        unsigned from_bit = bit % from_width, to_bit = bit % to_width;
        unsigned count = (unsigned)tuff_min(from_width - from_bit, to_width - to_bit);
        to.bits[bit / to_width] |= tuff_truncate(from.bits[bit / from_width] >> from_bit, count)
                                   << to_bit;
        bit += count;
    }
}

/* Faults that a program asks for. */

static void assert_true(tuff_thread *t, const tuff_site *site)
{
    if (!*tuff_input_at(t, site, 0).bits)
        tuff_fault(t, site, "assertion failed: %s", tuff_get(site->op, TUFF_KEY_MSG)->text);
}

static void reach_unreachable(tuff_thread *t, const tuff_site *site)
{
    tuff_fault(t, site, "control reached 'ub.unreachable'");
}

void tuff_act_refuse_step(tuff_thread *t, const tuff_site *site)
{
    tuff_fault(t, site, "the loop's step is %" PRId64 ", and must be positive",
               tuff_int_input(t, site, TUFF_LOOP_STEP));
}

const tuff_behaviour tuff_value_behaviours[] = {
    {TUFF_ARITH_SELECT, select_whole},
    {TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST, cast_signedness},
    {TUFF_VECTOR_FROM_ELEMENTS, tuff_act_concatenate},
    {TUFF_VECTOR_EXTRACT, extract},
    {TUFF_VECTOR_INSERT, insert},
    {TUFF_VECTOR_BITCAST, tuff_act_bitcast},
    {TUFF_CF_ASSERT, assert_true},
    {TUFF_UB_UNREACHABLE, reach_unreachable},
    {0},
};
