/* Moves computations that do not change out of their loops. One forward walk takes a whole chain,
 * since an op's operands have gone before it is reached. A loop may not run at all, so nothing
 * moves that reads memory or could trap; and threads need not agree on its iterations, so nothing
 * convergent does.
 *
 *   scf.for ... {                ->   %row = arith.muli %i, %n
 *     %row = arith.muli %i, %n        scf.for ... {
 *     ...                               ...
 *   }                                 }
 */
#include "passes/optimize/optimize.h"

#include "ir/dialect/arith.h"

static bool divides_safely(const tuff_builder *b, const tuff_op *op)
{
    uint64_t divisor = 0;
    if (op->operand_count != 2 || !op->info->eval ||
        !tuff_constant_lanes(b, tuff_operand(op, 1), &divisor))
        return false;
    /* Of all dividends, the least signed one is the only one that a division can fail on alone. */
    tuff_lane lane = tuff_lane_of(op, tuff_index_bits(b->module, op->block));
    uint64_t quotient[TUFF_MAX_FOLDED];
    return tuff_is_integer_or_index(tuff_lane_type(tuff_operand(op, 0)->type)) &&
           !op->info->eval(&lane, (const uint64_t[]){tuff_sign_bit(lane.first_bits), divisor},
                           quotient);
}

bool tuff_is_speculatable(const tuff_builder *b, const tuff_op *op)
{
    if (!tuff_is(op, TUFF_PURE) || tuff_is(op, TUFF_CONVERGENT | TUFF_TERMINATOR) ||
        op->region_count > 0)
        return false;
    return !tuff_is(op, TUFF_MAY_TRAP) || divides_safely(b, op);
}

/* Whether an op in `body` could as well be just before the loop that owns that block. */
static bool can_leave(const tuff_op *op, const tuff_block *body)
{
    if (!tuff_is(body->region->op, TUFF_LOOP))
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_defining_block(tuff_operand(op, i)) == body)
            return false;
    return true;
}

static void hoist_in(tuff_builder *b, const tuff_op *outermost)
{
    for (tuff_op *op = tuff_walk_into(outermost, outermost), *next = NULL; op; op = next) {
        next = tuff_walk_into(op, outermost);
        if (!can_leave(op, op->block))
            continue;
        tuff_before(b, op);
        if (!tuff_is_speculatable(b, op))
            continue;
        tuff_op *loop = tuff_parent(op);
        while (can_leave(op, loop->block))
            loop = tuff_parent(loop);
        tuff_place_op(b->module, op, loop->block, loop);
    }
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    for (tuff_op *op = tuff_walk_into(function, function); op;) {
        bool is_loop = tuff_is(op, TUFF_LOOP);
        if (is_loop)
            hoist_in(b, op);
        op = is_loop ? tuff_walk_past(op, function) : tuff_walk_into(op, function);
    }
}

static bool may_be_loop(tuff_opcode code)
{
    return code == TUFF_FOREIGN || (tuff_rows[code]->traits & TUFF_LOOP);
}

const tuff_pass tuff_pass_loop_invariant_code_motion = {
    .name = "loop-invariant-code-motion",
    .summary = "Move computations that do not change out of their loops",
    .scope = TUFF_ON_FUNCTIONS,
    .optimizes = true,
    .run = run,
    .concerns = may_be_loop,
};
