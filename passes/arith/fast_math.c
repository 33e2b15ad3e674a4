/* apply-fast-math: --fast-math becomes a flag on each op that the program wrote. No later pass
 * looks at the option, so the strict ops that expansions are made of stay strict.
 *
 *   %s = arith.addf %x, %y   ->   %s = arith.addf %x, %y fastmath<fast>
 */
#include "ir/dialect/arith.h"
#include "passes/pass.h"

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    if (!b->module->flags.fast_math)
        return;
    const tuff_attr *fast = tuff_enum_attr(b->ctx, &tuff_fastmath_enum, TUFF_FAST_ALL);
    TUFF_EACH_NESTED_OP (op, function)
        if (tuff_slot_of(op->info->shape, TUFF_KEY_FASTMATH) >= 0)
            tuff_set(op, TUFF_KEY_FASTMATH, fast);
}

const tuff_pass tuff_pass_apply_fast_math = {
    .name = "apply-fast-math",
    .summary = "Under --fast-math, give every float op in device code fastmath<fast>",
    .scope = TUFF_ON_DEVICE_FUNCTIONS,
    .run = run,
};
