/* Finds how a group reads and writes memory, by computing one element with a variable for each
 * loop, and throwing the code away. */
#include "passes/schedule/codegen.h"

#include <stdlib.h>

static tuff_op *survey_begin(tuff_codegen *c, tuff_builder *b, tuff_shapes *s,
                             const tuff_fused_group *group)
{
    *c = (tuff_codegen){b, s, &s->algebra, group, .is_survey = true};
    tuff_after(b, group->op);
    tuff_op *holder = tuff_make(b, &(tuff_draft){TUFF_SCF_EXECUTE_REGION});
    tuff_at_end(b, tuff_new_block(b->module, &holder->regions[0], TUFF_NO_TYPES));
    return holder;
}

/* Packed weights stay in one word for a few steps of a reduction, and no loop goes on to the next
 * word at each step. That is as near as elements can be, so they count as a row of bytes. */
static void unpack_pattern(tuff_pattern *p, const tuff_nest *nest, uint32_t moving)
{
    int slow = -1;
    for (uint32_t k = 0; k < nest->linalg.loop_count; k++) {
        if (p->slopes[k] == 1)
            return;
        if (p->slopes[k] == 0 && (moving & nest->reduced) >> k & 1)
            slow = (int)k;
    }
    if (slow >= 0)
        p->slopes[slow] = p->element_bytes = 1;
}

static tuff_pattern largest_of(tuff_codegen *c, const tuff_element_accesses *accesses,
                               const tuff_nest *nest, tuff_exprs loops)
{
    tuff_pattern largest = {.element_bytes = 4};
    for (uint32_t i = 0; i < accesses->count; i++) {
        const tuff_element_access *access = accesses->items[i];
        tuff_pattern p = {.element_bytes = tuff_storage_bytes(access->memref->type->element)};
        uint32_t moving = 0;
        for (uint32_t k = 0; k < nest->linalg.loop_count; k++) {
            p.slopes[k] = llabs(tuff_expr_slope(access->number, loops[k]));
            moving |= (uint32_t)tuff_expr_depends_on(access->number, loops[k]) << k;
        }
        p.bytes = tuff_min(tuff_bytes_in(c->shapes, access->memref),
                           tuff_trips_of(nest, moving) * p.element_bytes);
        unpack_pattern(&p, nest, moving);
        largest = p.bytes > largest.bytes ? p : largest;
    }
    return largest;
}

static tuff_pattern survey_factor(tuff_builder *host, tuff_shapes *s, const tuff_fused_group *group,
                                  const tuff_nest *nest, uint32_t side)
{
    tuff_codegen c;
    tuff_builder b = *host;
    tuff_op *holder = survey_begin(&c, &b, s, group);
    tuff_exprs loops = tuff_any_iteration(s, nest);
    tuff_factor_at(&c, nest, side, loops);
    tuff_erase_op(holder);
    return largest_of(&c, &c.loads, nest, loops);
}

static void survey_reduction(tuff_codegen *c, tuff_survey *survey, const tuff_member *member)
{
    const tuff_nest *nest = tuff_nest_of(c->shapes, member->op);
    tuff_point *point = c->group->domain->anywhere;
    tuff_value **accumulators = TUFF_NEW(c->b->scratch, tuff_value *, nest->linalg.output_count);
    tuff_start_accumulators(c, point, nest, accumulators);
    if (!c->group->attention)
        tuff_accumulate(c, point, nest, accumulators);
    tuff_finish_accumulators(c, point, nest, accumulators);
    for (uint32_t i = 0; i < nest->linalg.output_count; i++)
        survey->accumulator_bytes += (uint32_t)tuff_max(accumulators[i]->type->width / 8, 4);
    survey->accumulators += nest->linalg.output_count;
    survey->passes = (uint32_t)tuff_max(survey->passes, member->stage);
    survey->is_in_order |= nest->kind == TUFF_IN_ORDER;
}

tuff_survey tuff_survey_group(tuff_builder *host, tuff_shapes *s, const tuff_fused_group *group)
{
    tuff_survey survey = {group, host->target, s, .buffers = group->outputs.count};
    const tuff_domain *d = group->domain;
    tuff_codegen c;
    tuff_builder b = *host;
    tuff_op *holder = survey_begin(&c, &b, s, group);
    for (uint32_t i = 0; i < d->members.count; i++) {
        survey.has_wide_member |= d->members.items[i]->is_wide;
        if (tuff_is_reduction(s, d->members.items[i]->op))
            survey_reduction(&c, &survey, d->members.items[i]);
    }
    tuff_store_outputs(&c, d->anywhere, false, NULL);
    tuff_store_outputs(&c, d->anywhere, true, NULL);
    TUFF_EACH_NESTED_OP (op, holder)
        survey.cost++;
    tuff_erase_op(holder);

    survey.read = largest_of(&c, &c.loads, d->root, d->anywhere->loops);
    survey.written = largest_of(&c, &c.stores, d->root, d->anywhere->loops);
    tuff_map seen = {0};
    for (uint32_t i = 0; i < c.loads.count; i++) {
        survey.buffers += !tuff_map_get(&seen, c.loads.items[i]->memref);
        tuff_map_put(b.scratch, &seen, c.loads.items[i]->memref, &seen);
    }
    for (uint32_t side = 0; side < 2 && d->root->contraction.factors[0]; side++)
        if (!group->attention || side == group->attention->value_side)
            survey.factors[side] = survey_factor(host, s, group, d->root, side);
    for (uint32_t side = 0; side < 2 && group->attention; side++)
        survey.scoring[side] = survey_factor(host, s, group, group->attention->domain->root, side);
    return survey;
}

/* Axes. */

/* The loop of a set along which an access moves least, but moves; -1 if there is none. */
static int minor_loop(const tuff_pattern *p, uint32_t loops)
{
    int minor = -1;
    for (; loops; loops &= loops - 1) {
        int loop = (int)tuff_trailing_zeros(loops);
        if (p->slopes[loop] > 0 && (minor < 0 || p->slopes[loop] <= p->slopes[minor]))
            minor = loop;
    }
    return minor;
}

bool tuff_is_minor_in(const tuff_pattern *p, uint32_t loops, uint32_t others)
{
    int minor = minor_loop(p, loops | others);
    return minor >= 0 && (loops >> minor & 1);
}

tuff_loop_axes tuff_loop_axes_of(const tuff_survey *survey)
{
    tuff_shapes *s = survey->shapes;
    const tuff_nest *root = survey->group->domain->root;
    const tuff_pattern *read = &survey->read, *written = &survey->written;
    tuff_loop_axes axes = {.reads_along_columns =
                               tuff_is_minor_in(read, root->reduced, root->parallel)};
    axes.columns = tuff_axes_of(s, root, root->reduced, survey->is_in_order ? NULL : read->slopes);

    /* Rows that read the same elements are neighbours, unless the rows make the vectors. */
    bool follows_reads = root->reduced && !tuff_has_window(root, 0);
    int64_t keys[TUFF_MAX_LOOPS];
    memcpy(keys, (follows_reads ? read : written)->slopes, sizeof keys);
    int minor = minor_loop(follows_reads ? read : written, root->parallel);
    if (minor >= 0 && !(follows_reads && axes.reads_along_columns))
        keys[minor] = -1;
    axes.all = tuff_axes_of(s, root, root->parallel, keys);

    uint32_t x = axes.all.count ? UINT32_C(1) << axes.all.loops[axes.all.count - 1] : 0;
    axes.transposes = !root->reduced && 4 * read->bytes >= written->bytes &&
                      tuff_is_minor_in(read, root->parallel & ~x, x) && minor_loop(read, x) >= 0;
    if (axes.transposes)
        keys[minor_loop(read, root->parallel)] = -1;
    axes.x = tuff_axes_of(s, root, x, NULL);
    axes.y = tuff_axes_of(s, root, root->parallel & ~x, keys);
    return axes;
}

tuff_product_axes tuff_product_axes_of(tuff_shapes *s, const tuff_nest *nest,
                                       const tuff_pattern factors[2], const tuff_pattern *written,
                                       int first)
{
    const uint32_t *sides = nest->contraction.sides;
    tuff_product_axes axes = {
        tuff_axes_of(s, nest, nest->parallel & ~(sides[0] | sides[1]), NULL),
        .depth = tuff_axes_of(s, nest, nest->reduced,
                              factors[factors[1].bytes > factors[0].bytes].slopes)};
    axes.factors[0] = first >= 0 ? (uint32_t)first : tuff_is_minor_in(written, sides[0], sides[1]);
    axes.factors[1] = !axes.factors[0];
    for (uint32_t i = 0; i < 2; i++) {
        const tuff_pattern *read = &factors[axes.factors[i]];
        uint32_t side = sides[axes.factors[i]];
        /* Along a short window nothing makes a vector, and neighbouring lines are near. */
        int minor = minor_loop(read, nest->reduced);
        bool is_short = tuff_has_window(nest, nest->contraction.operands[axes.factors[i]]) &&
                        minor >= 0 && !tuff_expr_is_multiple(nest->extents[minor], 4);
        axes.is_depth_minor[i] = tuff_is_minor_in(read, nest->reduced, side) && !is_short;
        axes.sides[i] = tuff_axes_of(s, nest, side,
                                     !written                 ? NULL
                                     : axes.is_depth_minor[i] ? written->slopes
                                                              : read->slopes);
    }
    return axes;
}
