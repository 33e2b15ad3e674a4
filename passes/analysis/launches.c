/* Finding the launches of kernels. */
#include "passes/analysis/launches.h"

#include "ir/dialect/gpu.h"
#include "ir/kernel/kernel.h"

tuff_launches_list tuff_find_launches(tuff_builder *b, tuff_op *root)
{
    tuff_launches_list all = {0};
    tuff_map by_kernel = {0};
    if (!tuff_may_hold(b->module, TUFF_GPU_LAUNCH_FUNC))
        return all;
    for (tuff_op *op = root; op;
         op = op->code == TUFF_GPU_MODULE ? tuff_walk_past(op, root) : tuff_walk_into(op, root)) {
        if (op->code != TUFF_GPU_LAUNCH_FUNC)
            continue;
        tuff_op *kernel = tuff_launched_kernel(op);
        if (!tuff_is_kernel(kernel))
            tuff_unsupported(b->module, op, "launches a '%s'; a kernel must be a 'gpu.func'",
                             kernel->info->name);
        tuff_launches *launches = tuff_map_get(&by_kernel, kernel);
        if (!launches) {
            launches = TUFF_NEW(b->scratch, tuff_launches, 1);
            launches->kernel = kernel;
            tuff_map_put(b->scratch, &by_kernel, kernel, launches);
            TUFF_PUSH(b->scratch, &all, launches);
        }
        TUFF_PUSH(b->scratch, &launches->ops, op);
    }
    return all;
}
