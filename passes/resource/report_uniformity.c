/* Tells the user what the uniformity analysis finds: a warning for each barrier that only some
 * threads may reach and, on request, the level of every value.
 *
 *   %t = gpu.thread_id x   ->   %t = gpu.thread_id x {tuff.uniformity = ["divergent"]}
 */
#include "ir/kernel/kernel.h"
#include "passes/analysis/uniformity.h"
#include "passes/manager.h"

static bool has_nested_barrier(const tuff_op *kernel)
{
    TUFF_EACH_NESTED_OP (op, kernel)
        if (tuff_is(op, TUFF_CONVERGENT) && tuff_parent(op) != kernel &&
            tuff_waits_for_workgroup(op))
            return true;
    return false;
}

static void warn_of_barriers(tuff_builder *b, const tuff_uniformities *all)
{
    for (uint32_t i = 0; i < all->stray_barriers.count; i++) {
        const tuff_op *op = all->stray_barriers.items[i];
        tuff_report_at(b->module, TUFF_SEVERITY_WARNING, op->location,
                       "'%s' is under divergent control flow; every thread of the workgroup must "
                       "reach it",
                       op->info->name);
    }
}

static bool is_convergent(tuff_opcode code)
{
    return code == TUFF_FOREIGN || (tuff_rows[code]->traits & TUFF_CONVERGENT);
}

static void check_barriers(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (has_nested_barrier(kernel)) {
        tuff_uniformities all = tuff_analyze_uniformity(b, kernel);
        warn_of_barriers(b, &all);
    }
}

const tuff_pass tuff_pass_check_barriers = {
    .name = "check-barriers",
    .summary = "Warn of barriers under divergent control flow",
    .scope = TUFF_ON_KERNELS,
    .run = check_barriers,
    .concerns = is_convergent,
};

static void annotate(tuff_builder *b, const tuff_uniformities *all, tuff_op *op, const char *name,
                     tuff_values values)
{
    static const char *const names[] = {
        [TUFF_WORKGROUP_UNIFORM] = "workgroup",
        [TUFF_SUBGROUP_UNIFORM] = "subgroup",
        [TUFF_DIVERGENT] = "divergent",
    };
    const tuff_attr **levels = TUFF_NEW(b->scratch, const tuff_attr *, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        levels[i] = tuff_string_attr(b->ctx, names[tuff_uniformity_of(all, values.items[i])]);
    if (values.count != 0)
        tuff_set_named(b->module, op, name, tuff_array_attr(b->ctx, levels, values.count));
}

static void annotate_kernel(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    tuff_uniformities all = tuff_analyze_uniformity(b, kernel);
    warn_of_barriers(b, &all);
    TUFF_EACH_NESTED_OP (op, kernel) {
        annotate(b, &all, op, "tuff.uniformity", tuff_results(op));
        if (op->region_count != 0 && tuff_body(op, 0))
            annotate(b, &all, op, "tuff.argument_uniformity", tuff_arguments(tuff_body(op, 0)));
    }
}

static void print_uniformity(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)root;
    (void)use;
    static const tuff_pass annotation = {
        .name = "print-uniformity", .scope = TUFF_ON_KERNELS, .run = annotate_kernel};
    const tuff_pass_use passes[] = {
        {&tuff_pass_gpu_kernel_outlining},   {&tuff_pass_lower_affine},
        {&tuff_pass_structure_control_flow}, {&tuff_pass_inline},
        {&tuff_pass_lower_parallel_loops},   {&annotation},
    };
    tuff_run_passes(b->module, &(tuff_pass_plan){passes, TUFF_COUNT(passes), .kernels_only = true});
}

const tuff_pass tuff_pass_print_uniformity = {
    .name = "print-uniformity",
    .summary = "Structure each kernel, and mark its values as workgroup, subgroup or divergent",
    .scope = TUFF_ON_MODULE,
    .run = print_uniformity,
};
