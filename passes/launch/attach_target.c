/* Records the whole target in the module, so that its text compiles the same wherever it is read.
 * A nested module that declares a target gets a record of its own.
 *
 *   module {   ->   module attributes {tuff.target = "vulkan1.1,..."} {
 */
#include "ir/kernel/kernel.h"
#include "passes/pass.h"

static void attach_target(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root))
        if (op == root || (tuff_is(op, TUFF_SYMBOL_TABLE) && tuff_target_declarer(op) == op))
            tuff_record_target(b->module, op);
    /* The module now speaks for itself. */
    b->module->target_was_given |= b->module->flags.target != NULL;
    b->module->flags.target = NULL;
}

const tuff_pass tuff_pass_attach_target = {
    .name = "attach-target",
    .summary = "Record the target in the module as tuff.target",
    .scope = TUFF_ON_MODULE,
    .run = attach_target,
};
