/* A plugin for tuff-opt, with a pass that erases every cf.assert and one that crashes. */
#include "tuff/driver.h"
#include "tuff/ir.h"

#include <stdlib.h>
#include <string.h>

static void drop_asserts(void *user, tuff_builder *b, tuff_op *root)
{
    (void)user;
    for (tuff_op *op = tuff_op_walk(root, root), *next; op; op = next) {
        next = tuff_op_walk(op, root);
        if (strcmp(tuff_op_name(op), "cf.assert") == 0)
            tuff_op_replace(b, op, NULL, 0);
    }
}

static void crash(void *user, tuff_builder *b, tuff_op *root)
{
    (void)user;
    (void)b;
    (void)root;
    abort();
}

tuff_status tuff_plugin_set_up(tuff_context *context)
{
    tuff_pass_definition pass = {.size = sizeof pass, .name = "drop-asserts", .run = drop_asserts};
    tuff_status status = tuff_context_add_pass(context, &pass);
    pass.name = "crash";
    pass.run = crash;
    return status == TUFF_OK ? tuff_context_add_pass(context, &pass) : status;
}
