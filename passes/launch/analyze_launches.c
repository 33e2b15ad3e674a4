/* --analyze-launches: records on each kernel what all of its launches in the module prove. The
 * runtime checks these facts, so a host that launches the kernel otherwise is refused.
 *
 *   gpu.func @k(%x: memref<8xf32>)   ->   gpu.func @k(%x: memref<8xf32> {llvm.noalias})
 */
#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "passes/analysis/alias.h"
#include "passes/analysis/launches.h"
#include "passes/launch/variant.h"
#include "passes/pass.h"

typedef struct argument_facts {
    bool may_overlap, may_be_misaligned;
} argument_facts;

typedef struct kernel_facts {
    tuff_op *kernel;
    bool may_be_split;
    argument_facts *arguments;
} kernel_facts;

/* The runtime places every allocation at an aligned address. */
static bool is_aligned(tuff_value *argument)
{
    while (tuff_made_by(argument, TUFF_MEMREF_CAST) &&
           tuff_operand(argument->op, 0)->type->kind == TUFF_TYPE_MEMREF)
        argument = tuff_operand(argument->op, 0);
    for (const tuff_value *view = argument; view && !tuff_is_promised_distinct(view);
         view = tuff_viewed_memref(view))
        if (tuff_made_by(view, TUFF_MEMREF_VIEW))
            return false;
    return tuff_memory_behind(argument) &&
           tuff_layout_is_aligned(argument->type, TUFF_WIDE_BYTES, true);
}

static void study_arguments(tuff_builder *b, const tuff_op *launch, kernel_facts *facts)
{
    tuff_values arguments = tuff_group_values(b->module, launch, TUFF_LAUNCH_ARGUMENTS);
    tuff_map first_users = {0};
    bool has_unknown = false;
    for (uint32_t i = 0; i < arguments.count; i++) {
        tuff_value *argument = arguments.items[i];
        argument_facts *own = &facts->arguments[i];
        const void *origin = tuff_memory_behind(argument);
        own->may_be_misaligned |= !is_aligned(argument);
        if (!origin) {
            own->may_overlap = true;
            has_unknown |=
                tuff_is_memref(argument->type) || argument->type->kind == TUFF_TYPE_SPIRV_POINTER;
            continue;
        }
        argument_facts *other = tuff_map_get(&first_users, origin);
        if (other)
            own->may_overlap = other->may_overlap = true;
        else
            tuff_map_put(b->scratch, &first_users, origin, own);
    }
    for (uint32_t i = 0; has_unknown && i < arguments.count; i++)
        facts->arguments[i].may_overlap = true;
}

static void study_grid(tuff_builder *b, const tuff_op *launch, kernel_facts *facts)
{
    const tuff_target *target = tuff_target_of(b->module, facts->kernel);
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        int64_t size;
        facts->may_be_split |=
            !tuff_constant_int(tuff_group_operand(launch, TUFF_LAUNCH_GRID + axis), &size) ||
            size > target->maxComputeWorkGroupCount[axis];
    }
}

static void record(tuff_builder *b, const kernel_facts *facts)
{
    const tuff_attr *unit = tuff_unit_attr(b->ctx);
    const tuff_attr *wide = tuff_int_attr(b->ctx, TUFF_I32, TUFF_WIDE_BYTES);
    const tuff_attr **attrs = tuff_all_argument_attrs(b->module, facts->kernel);
    for (uint32_t i = 0; i < tuff_leading_arguments(facts->kernel).count; i++) {
        if (!facts->arguments[i].may_overlap)
            attrs[i] = tuff_dictionary_with(b->ctx, attrs[i], TUFF_DISTINCT_ATTR, unit);
        if (!facts->arguments[i].may_be_misaligned)
            attrs[i] = tuff_dictionary_with(b->ctx, attrs[i], TUFF_ALIGNMENT_ATTR, wide);
    }
    tuff_set_all_argument_attrs(b->module, facts->kernel, attrs);
    if (!facts->may_be_split)
        tuff_set_named(b->module, facts->kernel, TUFF_GRID_FITS_ATTR, unit);
}

static void analyze_launches(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_launches_list all = tuff_find_launches(b, root);
    for (uint32_t i = 0; i < all.count; i++) {
        const tuff_launches *launches = all.items[i];
        uint32_t count = tuff_leading_arguments(launches->kernel).count;
        kernel_facts facts = {launches->kernel, false, TUFF_NEW(b->scratch, argument_facts, count)};
        for (uint32_t k = 0; k < launches->ops.count; k++) {
            study_arguments(b, launches->ops.items[k], &facts);
            study_grid(b, launches->ops.items[k], &facts);
        }
        record(b, &facts);
    }
}

const tuff_pass tuff_pass_analyze_launches = {
    .name = "analyze-launches",
    .summary = "Mark each kernel with what its launches prove of its arguments and its grid",
    .scope = TUFF_ON_MODULE,
    .run = analyze_launches,
};
