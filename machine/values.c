/* Actions on values in registers: arithmetic, the parts of vectors, and assertions. */
#include "machine/memory.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_OPERANDS = 3, MAX_RESULTS = 2 };

/* Inputs. */
enum { EXTRACT_SOURCE, EXTRACT_POSITION };
enum { INSERT_VALUE, INSERT_TARGET, INSERT_POSITION };
enum { LOOP_STEP = 2 };

/* Arithmetic. */

/* Only integer division is ever undefined. */
void tuff_evaluate(const tuff_thread *t, const tuff_site *site, tuff_eval_fn *eval,
                   const tuff_lane *lane, const uint64_t *in, uint64_t *out)
{
    const char *why = eval(lane, in, out);
    if (why)
        tuff_fault(t, site, "%s: '%s' of %" PRId64 " by %" PRId64, why, site->name,
                   tuff_sign_extend(in[0], lane->first_bits),
                   tuff_sign_extend(in[1], lane->operand_bits));
}

void tuff_act_lanewise(tuff_thread *t, const tuff_site *site)
{
    uint32_t lanes = tuff_register_count(site->outputs[0].type);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint64_t in[MAX_OPERANDS] = {0}, out[MAX_RESULTS] = {0};
        for (uint32_t i = 0; i < site->input_count; i++) {
            tuff_datum input = tuff_input_at(t, site, i);
            in[i] = input.bits[input.type->kind == TUFF_TYPE_VECTOR ? lane : 0];
        }
        tuff_evaluate(t, site, site->eval, &site->lane, in, out);
        for (uint32_t i = 0; i < site->output_count; i++)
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

static bool differ_in_sign(const tuff_type *a, const tuff_type *b)
{
    if (tuff_register_count(a) != tuff_register_count(b))
        return false;
    if (tuff_has_descriptor(a) && a->kind == b->kind) {
        a = a->element;
        b = b->element;
    }
    return tuff_is_integer_or_index(tuff_lane_type(a)) &&
           tuff_is_integer_or_index(tuff_lane_type(b)) && tuff_lane_bits(a) == tuff_lane_bits(b);
}

/* Such a cast gives an integer a signedness, or takes it away. */
static void cast_signedness(tuff_thread *t, const tuff_site *site)
{
    bool is_single = site->input_count == 1 && site->output_count == 1;
    const tuff_type *from = is_single ? site->inputs[0].type : NULL;
    const tuff_type *to = is_single ? site->outputs[0].type : NULL;
    if (!is_single || (from != to && !differ_in_sign(from, to)))
        tuff_refuse_op((tuff_here){t, site}, "can be run only between integers of one width");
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
    *lane = 0;
    for (uint32_t axis = 0; axis < whole->rank; axis++) {
        int64_t index = axis < site->int_count ? site->ints[axis] : 0;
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
    tuff_datum whole = tuff_input_at(t, site, EXTRACT_SOURCE);
    int64_t lane;
    bool is_inside = find_part(t, site, whole.type, EXTRACT_POSITION, &lane);
    tuff_copy_registers(tuff_output_at(t, site, 0), whole.bits + (is_inside ? lane : 0));
}

static void insert(tuff_thread *t, const tuff_site *site)
{
    tuff_datum part = tuff_input_at(t, site, INSERT_VALUE);
    tuff_datum whole = tuff_output_at(t, site, 0);
    tuff_copy_registers(whole, tuff_input_at(t, site, INSERT_TARGET).bits);
    int64_t lane;
    if (find_part(t, site, whole.type, INSERT_POSITION, &lane))
        tuff_copy_registers((tuff_datum){whole.bits + lane, part.type}, part.bits);
}

/* The lanes are a string of bits, the first lane's lowest first. */
void tuff_act_bitcast(tuff_thread *t, const tuff_site *site)
{
    tuff_datum from = tuff_input_at(t, site, 0), to = tuff_output_at(t, site, 0);
    unsigned from_width = tuff_lane_bits(from.type), to_width = tuff_lane_bits(to.type);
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
        tuff_fault(t, site, "assertion failed: %s", site->text);
}

static void reach_unreachable(tuff_thread *t, const tuff_site *site)
{
    tuff_fault(t, site, "control reached 'ub.unreachable'");
}

void tuff_act_refuse_step(tuff_thread *t, const tuff_site *site)
{
    tuff_fault(t, site, "the loop's step is %" PRId64 ", and must be positive",
               tuff_int_input(t, site, LOOP_STEP));
}

const tuff_named_action tuff_value_actions[] = {
    {"arith.select", select_whole},
    {"builtin.unrealized_conversion_cast", cast_signedness},
    {"vector.from_elements", tuff_act_concatenate},
    {"vector.extract", extract},
    {"vector.insert", insert},
    {"vector.bitcast", tuff_act_bitcast},
    {"cf.assert", assert_true},
    {"ub.unreachable", reach_unreachable},
    {"lanewise", tuff_act_lanewise},
    {"refuse step", tuff_act_refuse_step},
    {0},
};
