/* The two passes that take groups to kernels.
 *
 *   scf.execute_region {...} {tuff.group = "matmul ..."}
 *     => scf.execute_region {...} {tuff.group = "matmul ...", tuff.schedule = "product m=64 ..."}
 *     => gpu.launch ... {tuff.label = "matmul ..."}
 */
#include "passes/schedule/codegen.h"

#include "passes/pass.h"
#include "passes/schedule/tuning.h"

static tuff_survey survey_of(tuff_builder *b, tuff_op *group)
{
    tuff_before(b, group);
    tuff_shapes *shapes = tuff_new_shapes(b);
    return tuff_survey_group(b, shapes, tuff_read_group(shapes, group));
}

/* The group's own, or else the best candidate. */
static tuff_schedule schedule_of(tuff_builder *b, const tuff_survey *survey)
{
    const tuff_op *group = survey->group->op;
    const tuff_attr *text = tuff_get_named(group, TUFF_SCHEDULE_ATTR);
    tuff_schedule s;
    if (tuff_expr_is(survey->group->domain->rows.total, 0)) /* it gets no kernel */
        return tuff_plain_schedule(TUFF_LOOPS);
    if (!text) {
        tuff_schedule_list candidates = tuff_candidates(survey, 1);
        if (candidates.count == 0)
            tuff_unsupported(b->module, group, "has no schedule that fits the target");
        return candidates.items[0];
    }
    const char *objection = text->kind == TUFF_ATTR_STRING && tuff_parse_schedule(text->text, &s)
                                ? tuff_schedule_objection(survey, &s)
                                : "it is not a family followed by name=number pairs";
    if (objection)
        tuff_invalid(b->module, group, "cannot have the schedule %s: %s",
                     tuff_show_attr(b->module, text), objection);
    return s;
}

/* NULL if the tuning has none that the group can run with. */
static const char *tuned_schedule(tuff_builder *b, tuff_tuning *tuning, const tuff_survey *survey)
{
    tuff_op *group = survey->group->op;
    const char *key = tuff_tuning_key(survey);
    tuff_tuned *entry = tuff_find_tuned(tuning, key, strlen(key), tuning->trial > 0);
    if (!entry)
        return NULL;
    const char *text = entry->schedule;
    if (tuning->trial > 0) {
        tuff_schedule_list all = {0};
        if (entry->candidates.count == 0)
            all = tuff_candidates(survey, TUFF_MOST_CANDIDATES);
        for (uint32_t i = 0; i < all.count; i++)
            TUFF_PUSH(tuning->arena, &entry->candidates,
                      ((tuff_candidate){tuff_schedule_text(tuning->arena, &all.items[i])}));
        if (tuning->trial <= entry->candidates.count)
            text = entry->candidates.items[tuning->trial - 1].schedule;
        tuff_set_named(b->module, group, TUFF_GROUP_ATTR, tuff_string_attr(b->ctx, key));
    }
    tuff_schedule s;
    const char *objection =
        text && tuff_parse_schedule(text, &s) ? tuff_schedule_objection(survey, &s) : NULL;
    if (objection)
        tuff_report_at(b->module, TUFF_SEVERITY_REMARK, group->location,
                       "the tuned schedule '%s' is not used: %s", text, objection);
    return objection ? NULL : text;
}

static void choose_schedule(tuff_builder *b, tuff_op *group)
{
    tuff_survey survey = survey_of(b, group);
    tuff_tuning *tuning =
        tuff_get_named(group, TUFF_SCHEDULE_ATTR) ? NULL : b->module->flags.tuning;
    const char *text = tuning ? tuned_schedule(b, tuning, &survey) : NULL;
    if (!text) {
        tuff_schedule s = schedule_of(b, &survey);
        text = tuff_schedule_text(b->scratch, &s);
    }
    tuff_set_named(b->module, group, TUFF_SCHEDULE_ATTR, tuff_string_attr(b->ctx, text));
}

static void emit_kernels(tuff_builder *b, tuff_op *group)
{
    if (group->result_count > 0)
        tuff_invalid(b->module, group, "still gives tensors; run --bufferize first");
    tuff_survey survey = survey_of(b, group);
    tuff_schedule s = schedule_of(b, &survey);
    tuff_codegen c = {b, survey.shapes, &survey.shapes->algebra, survey.group};
    if (!tuff_expr_is(survey.group->domain->rows.total, 0))
        tuff_emit_schedule(&c, &survey, &s);
    tuff_erase_op(group);
}

static void each_group(tuff_builder *b, tuff_op *function, void (*visit)(tuff_builder *, tuff_op *))
{
    tuff_op_list groups = {0};
    for (tuff_op *op = function; op;
         op = tuff_is_group(op) ? tuff_walk_past(op, function) : tuff_walk_into(op, function))
        if (tuff_is_group(op))
            TUFF_PUSH(b->scratch, &groups, op);
    for (uint32_t i = 0; i < groups.count; i++) {
        tuff_arena_mark mark = tuff_arena_save(b->scratch);
        visit(b, groups.items[i]);
        tuff_arena_restore(b->scratch, mark);
    }
    if (groups.count > 0)
        tuff_erase_dead_ops(function);
}

static void run_choice(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    each_group(b, function, choose_schedule);
}

static void run_emission(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    each_group(b, function, emit_kernels);
}

const tuff_pass tuff_pass_choose_schedules = {
    .name = "choose-schedules",
    .summary = "Give each group a schedule: a family of kernels, and its numbers",
    .scope = TUFF_ON_FUNCTIONS,
    .run = run_choice,
    .concerns = tuff_is_generic,
};

const tuff_pass tuff_pass_emit_kernels = {
    .name = "emit-kernels",
    .summary = "Turn each bufferized group into launches, as its schedule says",
    .scope = TUFF_ON_FUNCTIONS,
    .run = run_emission,
    .concerns = tuff_is_generic,
};
