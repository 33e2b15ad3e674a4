/* Turns what was gathered about an op into the op: infers the types that its syntax leaves out,
 * and finds the values that its names stand for. */
#include "ir/constraint.h"
#include "ir/text/parser.h"

enum { FEW_OPERANDS = 16 };

void tuff_parsed_op_error(tuff_parser *p, const tuff_parsed_op *op, const char *format, ...)
{
    tuff_text message = {.arena = p->arena};
    va_list arguments;
    va_start(arguments, format);
    tuff_appendv(&message, format, arguments);
    va_end(arguments);
    tuff_fail_at(p->module, TUFF_INVALID, op->location, "'%s' op %s", op->info->name,
                 message.bytes);
}

/* The place in op->results of a result group's type, or -1 if the text did not give it. */
static int64_t given_result(const tuff_parse_frame *frame, uint32_t result)
{
    uint32_t given = frame->given_results, place = result;
    if (given != 0 && !(given >> result & 1))
        return -1;
    if (given != 0)
        place = (uint32_t)__builtin_popcount(given & ((1U << result) - 1));
    return place < frame->op.results.count ? (int64_t)place : -1;
}

static const tuff_type *given_type(const tuff_parse_frame *frame, uint32_t group)
{
    if (group < TUFF_MAX_GROUPS)
        return frame->op.types[group].count > 0 ? frame->op.types[group].items[0] : NULL;
    int64_t place = given_result(frame, group - TUFF_MAX_GROUPS);
    return place >= 0 ? frame->op.results.items[place] : NULL;
}

/* The type given to some group that must have the same type as this one. */
static const tuff_type *type_of_a_peer(const tuff_parse_frame *frame, uint32_t group)
{
    for (uint32_t other = 0; other < TUFF_RESULT(TUFF_MAX_RESULT_GROUPS); other++) {
        const tuff_group_shape *peer = tuff_group_shape_of(frame->op.info->shape, other);
        if (peer->constraint == TUFF_SAME_AS && peer->of == group && given_type(frame, other))
            return given_type(frame, other);
    }
    return NULL;
}

/* NULL if nothing says what it is. */
static const tuff_type *infer_type(tuff_parser *p, const tuff_parse_frame *frame, uint32_t group)
{
    const tuff_group_shape *shape = tuff_group_shape_of(frame->op.info->shape, group);
    const tuff_type *type = NULL;
    if (tuff_is_derived(shape->constraint)) {
        const tuff_type *source = given_type(frame, shape->of);
        if (!source)
            source = infer_type(p, frame, shape->of);
        type = source ? tuff_implied_type(p->ctx, shape->constraint, source) : NULL;
    } else {
        type = tuff_implied_type(p->ctx, shape->constraint, NULL);
    }
    if (!type)
        type = type_of_a_peer(frame, group);
    if (!type && group < TUFF_MAX_GROUPS && frame->op.names[group].count == 1)
        type = tuff_use_value(p, frame->op.names[group].items, NULL)->type;
    return type;
}

static void resolve_group(tuff_parser *p, const tuff_parse_frame *frame, uint32_t group,
                          tuff_value_list *operands)
{
    const tuff_name_list *names = &frame->op.names[group];
    const tuff_type_list *types = &frame->op.types[group];
    bool infers = types->count == 0 && names->count > 0 && !frame->is_generic;
    if (!infers && types->count != names->count)
        tuff_parsed_op_error(p, &frame->op, "has %u operand%s for %u type%s", names->count,
                             names->count == 1 ? "" : "s", types->count,
                             types->count == 1 ? "" : "s");
    const tuff_type *inferred = infers ? infer_type(p, frame, group) : NULL;
    for (uint32_t i = 0; i < names->count; i++) {
        tuff_value *value =
            tuff_use_value(p, &names->items[i], infers ? inferred : types->items[i]);
        TUFF_PUSH(p->arena, operands, value);
    }
}

/* The types that were given, with those of the single results that were not among them. */
static void complete_results(tuff_parser *p, const tuff_parse_frame *frame, tuff_type_list *results)
{
    const tuff_group_shape *groups = frame->op.info->shape->results;
    uint32_t next = 0;
    for (uint32_t g = 0; g < TUFF_MAX_RESULT_GROUPS && groups[g].arity == TUFF_ONE &&
                         groups[g].constraint != TUFF_NO_MORE;
         g++) {
        const tuff_type *type = given_result(frame, g) >= 0 ? frame->op.results.items[next++]
                                                            : infer_type(p, frame, TUFF_RESULT(g));
        if (!type)
            tuff_parsed_op_error(p, &frame->op, "needs a type for its result");
        TUFF_PUSH(p->arena, results, type);
    }
    for (; next < frame->op.results.count; next++)
        TUFF_PUSH(p->arena, results, frame->op.results.items[next]);
    if (frame->is_async)
        TUFF_PUSH(p->arena, results, tuff_implied_type(p->ctx, TUFF_TOKEN, NULL));
}

static void read_segment_sizes(tuff_parser *p, const tuff_parse_frame *frame, uint32_t operands,
                               uint32_t *sizes)
{
    const tuff_attr *given = frame->segment_sizes;
    if (!given || given->kind != TUFF_ATTR_DENSE_ARRAY || given->count != frame->group_count ||
        given->type != tuff_scalar_type(p->ctx, TUFF_I32))
        tuff_parsed_op_error(p, &frame->op, "needs 'operandSegmentSizes', an array<i32> of %u",
                             frame->group_count);
    uint64_t total = 0;
    for (uint32_t g = 0; g < frame->group_count; g++)
        total += sizes[g] = (uint32_t)given->ints[g];
    if (total != operands)
        tuff_parsed_op_error(p, &frame->op, "has %u operands, but 'operandSegmentSizes' disagrees",
                             operands);
}

static tuff_op *make_op(tuff_parser *p, const tuff_parse_frame *frame, tuff_values operands,
                        const uint32_t *sizes, tuff_types results)
{
    const tuff_parsed_op *parsed = &frame->op;
    tuff_draft draft = {.info = parsed->info,
                        .operands = operands,
                        .group_sizes = sizes,
                        .results = results,
                        .regions = parsed->regions.count,
                        .successors = parsed->successors.items,
                        .successor_count = parsed->successors.count};
    tuff_op *op = tuff_new_op(p->module, parsed->location, &draft);
    for (uint32_t i = 0; i < parsed->regions.count; i++)
        tuff_move_blocks(parsed->regions.items[i], &op->regions[i]);
    for (uint32_t i = 0; i < op->slot_count; i++)
        op->slots[i] = parsed->slots[i];
    op->extra = parsed->extra;
    if (frame->properties)
        tuff_set_properties(p->module, op, frame->properties);
    return op;
}

tuff_op *tuff_finish_generic_op(tuff_parser *p, const tuff_parse_frame *frame, tuff_values operands)
{
    const tuff_shape *shape = frame->op.info->shape;
    uint32_t sizes[TUFF_MAX_GROUPS];
    if (shape->segmented)
        read_segment_sizes(p, frame, operands.count, sizes);
    if (frame->op.regions.count == 0 && shape->regions > 0)
        tuff_parsed_op_error(p, &frame->op, "needs %u regions", shape->regions);
    return make_op(p, frame, operands, sizes, TUFF_TYPES_IN(frame->op.results));
}

tuff_op *tuff_finish_op(tuff_parser *p, tuff_parse_frame *frame)
{
    tuff_value *few_operands[FEW_OPERANDS];
    const tuff_type *few_results[TUFF_MAX_RESULT_GROUPS];
    tuff_value_list operands = {few_operands, 0, FEW_OPERANDS};
    tuff_type_list results = {few_results, 0, TUFF_MAX_RESULT_GROUPS};
    if (frame->is_generic) {
        resolve_group(p, frame, 0, &operands);
        return tuff_finish_generic_op(p, frame, TUFF_VALUES_IN(operands));
    }
    uint32_t sizes[TUFF_MAX_GROUPS];
    for (uint32_t g = 0; g < frame->group_count; g++) {
        resolve_group(p, frame, g, &operands);
        sizes[g] = frame->op.names[g].count;
    }
    complete_results(p, frame, &results);
    return make_op(p, frame, TUFF_VALUES_IN(operands), sizes, TUFF_TYPES_IN(results));
}
