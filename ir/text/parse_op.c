/* Reads ops, blocks and regions. */
#include "ir/text/parser.h"

tuff_parse_frame *tuff_new_frame(tuff_parser *p)
{
    tuff_parse_frame *frame = TUFF_NEW_RAW(&p->lasting, tuff_parse_frame);
    frame->inner = NULL;
    return frame;
}

/* Starts an op one level further in. Only the lists that it can use are set up. */
static tuff_parse_frame *push_frame(tuff_parser *p, const tuff_lexeme *name, const char *at)
{
    if (!p->frame->inner)
        p->frame->inner = tuff_new_frame(p);
    tuff_parse_frame *frame = p->frame = p->frame->inner;
    tuff_parsed_op *op = &frame->op;
    op->info = name->info;
    op->location = tuff_location_at(p, at);
    frame->group_count = name->group_count;
    for (uint32_t g = 0; g < frame->group_count || g == 0; g++) {
        op->names[g] = (tuff_name_list){frame->names[g], 0, TUFF_FRAME_ROOM};
        op->types[g] = (tuff_type_list){frame->types[g], 0, TUFF_FRAME_ROOM};
    }
    op->results = (tuff_type_list){frame->types[TUFF_MAX_GROUPS], 0, TUFF_FRAME_ROOM};
    memset(op->slots, 0, sizeof op->slots);
    memset(&op->regions, 0, sizeof op->regions);
    op->successors = (tuff_block_list){0};
    op->extra = frame->properties = frame->segment_sizes = NULL;
    frame->given_results = 0;
    frame->is_async = false;
    frame->is_generic = *at == '"';
    return frame;
}

void tuff_parsed_add_properties(tuff_parser *p, tuff_parse_frame *frame,
                                const tuff_attr *properties)
{
    if (frame->op.info->shape == &tuff_open_shape) {
        frame->properties = properties;
        return;
    }
    for (size_t i = 0; i < properties->count; i += 2)
        if (!tuff_parsed_set_named(p, &frame->op, properties->items[i], properties->items[i + 1]))
            tuff_parsed_op_error(p, &frame->op, "has no property '%s'", properties->items[i]->text);
}

static void parse_properties(tuff_parser *p, tuff_parse_frame *frame)
{
    const char *at = p->token.text;
    const tuff_attr *properties = tuff_parse_attr(p);
    tuff_expect(p, ">");
    if (properties->kind != TUFF_ATTR_DICTIONARY)
        tuff_error_at(p, at, "expected a dictionary of properties");
    tuff_parsed_add_properties(p, frame, properties);
}

static void parse_generic(tuff_parser *p, tuff_parse_frame *frame)
{
    tuff_parsed_op *op = &frame->op;
    tuff_expect(p, "(");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++)
        tuff_parse_operand(p, op, 0);
    if (tuff_accept(p, "[")) {
        for (uint32_t i = 0; tuff_list_goes_on(p, i, "]"); i++) {
            tuff_block *successor = tuff_parse_block_use(p);
            TUFF_PUSH(p->arena, &op->successors, successor);
        }
    }
    if (tuff_accept(p, "<"))
        parse_properties(p, frame);
    if (tuff_accept(p, "("))
        for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++)
            tuff_parse_region(p, op, NULL, TUFF_FOREIGN);
    tuff_parse_attr_dict(p, op, NULL);
    tuff_expect(p, ":");
    tuff_parse_op_type(p, &op->types[0], &op->results);
}

static _Noreturn void reject_result_number(tuff_parser *p, const tuff_value_name *name)
{
    tuff_error_at(p, name->text, "a definition cannot have a result number");
}

/* The names on the left of an op. Each one's `result` is the number of results that it names. */
static uint32_t parse_result_names(tuff_parser *p, tuff_name_list *names)
{
    uint64_t total = 0;
    do {
        tuff_value_name *name = tuff_add_name(p, names);
        if (name->result != 0)
            reject_result_number(p, name);
        name->result = tuff_accept(p, ":") ? (uint32_t)tuff_parse_unsigned(p, INT32_MAX) : 1;
        total += name->result;
        if (name->result == 0 || total > INT32_MAX)
            tuff_error_at(p, name->text, "an op cannot have this number of results");
    } while (tuff_accept(p, ","));
    tuff_expect(p, "=");
    return (uint32_t)total;
}

static void define_results(tuff_parser *p, const tuff_op *op, const tuff_name_list *names)
{
    tuff_value *const *results = op->results;
    for (uint32_t i = 0; i < names->count; i++) {
        tuff_define_values(p, &names->items[i], results, names->items[i].result);
        results += names->items[i].result;
    }
}

/* Past the token at hand, and past all that it opens. */
static void skip_group(tuff_parser *p)
{
    uint32_t depth = 0;
    do {
        if (p->token.kind == TUFF_TOKEN_END)
            tuff_expected(p, "the end of the transform script");
        depth += tuff_sees(p, "(") || tuff_sees(p, "{");
        depth -= depth > 0 && (tuff_sees(p, ")") || tuff_sees(p, "}"));
        tuff_advance(p);
    } while (depth > 0);
}

/* A script tells upstream how to compile the ops beside it, and does not change their meaning. */
static TUFF_RARE bool skip_transform_script(tuff_parser *p)
{
    if (!tuff_sees(p, "transform.named_sequence") && !tuff_sees(p, "transform.sequence"))
        return false;
    tuff_report_at(p->module, TUFF_SEVERITY_WARNING, tuff_location_at(p, p->token.text),
                   "this transform script is left out: tuff chooses its own schedules");
    tuff_advance(p);
    /* It ends with its body or, if it is only declared, at the next op. */
    while (!tuff_sees(p, "}") &&
           !(p->token.kind == TUFF_TOKEN_WORD && memchr(p->token.text, '.', p->token.size))) {
        bool is_body = !tuff_accept(p, "attributes") && tuff_sees(p, "{");
        skip_group(p);
        if (is_body)
            break;
    }
    tuff_parse_trailing_location(p);
    return true;
}

void tuff_parse_op(tuff_parser *p, tuff_block *block)
{
    if (*p->token.text == 't' && skip_transform_script(p))
        return;
    tuff_arena_mark mark = tuff_arena_save(p->arena);
    tuff_value_name first_name;
    tuff_name_list names = {&first_name, 0, 1};
    uint32_t named = tuff_sees_sigil(p, '%') ? parse_result_names(p, &names) : 0;

    const char *at = p->token.text;
    tuff_parse_frame *outer = p->frame, *frame = push_frame(p, tuff_parse_op_name(p), at);
    const tuff_shape *shape = frame->op.info->shape;
    frame->op.named_results = named;
    if (frame->is_generic)
        parse_generic(p, frame);
    else if (shape->syntax)
        tuff_parse_steps(p, &frame->op, shape->syntax);
    else
        shape->parse(p, &frame->op);

    tuff_op *op = tuff_finish_op(p, frame);
    if (named != 0 && named != op->result_count)
        tuff_parsed_op_error(p, &frame->op, "has %u result%s, but %u named", op->result_count,
                             op->result_count == 1 ? "" : "s", named);
    tuff_place_op(p->module, op, block, NULL);
    define_results(p, op, &names);
    tuff_late_location *location = tuff_parse_trailing_location(p);
    if (location)
        location->origin = &op->location.origin;
    p->frame = outer;
    tuff_arena_restore(p->arena, mark);
}

static void define_arguments(tuff_parser *p, tuff_block *block, const tuff_declared_list *declared)
{
    for (uint32_t i = 0; i < declared->count; i++)
        tuff_add_argument(p->module, block, declared->items[i].type);
    for (uint32_t i = 0; i < declared->count; i++) {
        if (declared->items[i].name.size == 0)
            tuff_parse_error(p, "a function with a body needs a %%name for each argument");
        if (declared->items[i].name.result != 0)
            reject_result_number(p, &declared->items[i].name);
        tuff_define_values(p, &declared->items[i].name, &block->arguments[i], 1);
        if (declared->items[i].location)
            declared->items[i].location->origin = &block->arguments[i]->origin;
    }
}

/* ^name(%a: t): */
static tuff_block *parse_block_heading(tuff_parser *p, tuff_block *fresh)
{
    tuff_block *block = tuff_parse_block_definition(p, fresh);
    tuff_declared_list arguments = {0};
    if (tuff_accept(p, "(")) {
        for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++) {
            tuff_declared argument = tuff_parse_declared(p);
            if (argument.attrs)
                tuff_error_at(p, argument.name.text, "a block's argument cannot have attributes");
            TUFF_PUSH(p->arena, &arguments, argument);
        }
    }
    tuff_expect(p, ":");
    define_arguments(p, block, &arguments);
    return block;
}

static bool parse_op_of_block(tuff_parser *p, tuff_block *block)
{
    if (*p->token.text == '}' || *p->token.text == '^')
        return false;
    tuff_parse_op(p, block);
    return true;
}

static void parse_blocks(tuff_parser *p, tuff_region *region, const tuff_declared_list *arguments)
{
    tuff_block *block = tuff_new_block(p->module, region, TUFF_NO_TYPES);
    bool has_arguments = arguments && arguments->count > 0;
    if (has_arguments)
        define_arguments(p, block, arguments);
    if (has_arguments && tuff_sees_sigil(p, '^'))
        tuff_error_at(p, p->token.text, "the entry block has its arguments, and takes no label");
    if (tuff_sees_sigil(p, '^'))
        parse_block_heading(p, block);
    tuff_parse_each(p, block, parse_op_of_block);
    while (tuff_sees_sigil(p, '^')) {
        block = parse_block_heading(p, NULL);
        tuff_place_block(block, region, NULL);
        tuff_parse_each(p, block, parse_op_of_block);
    }
}

tuff_region *tuff_add_empty_region(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_region *region = TUFF_NEW(p->arena, tuff_region, 1);
    TUFF_PUSH(p->arena, &op->regions, region);
    return region;
}

static void ensure_terminator(tuff_parser *p, tuff_block *block, tuff_opcode code,
                              tuff_location location)
{
    if (block->last && tuff_is(block->last, TUFF_TERMINATOR))
        return;
    tuff_op *terminator = tuff_new_op(p->module, location, &(tuff_draft){.code = code});
    for (uint32_t i = 0; i < terminator->region_count; i++)
        tuff_new_block(p->module, &terminator->regions[i], TUFF_NO_TYPES);
    tuff_place_op(p->module, terminator, block, NULL);
}

tuff_region *tuff_parse_region(tuff_parser *p, tuff_parsed_op *op,
                               const tuff_declared_list *arguments, tuff_opcode implicit)
{
    tuff_region *region = tuff_add_empty_region(p, op);
    tuff_scope scope = tuff_open_scope(p, op->info->traits & TUFF_ISOLATED);
    tuff_expect(p, "{");
    bool needs_block =
        implicit != TUFF_FOREIGN || (arguments && arguments->count > 0) ||
        ((op->info->traits & TUFF_NO_TERMINATOR) && !tuff_parse_frame_of(op)->is_generic);
    if (needs_block || !tuff_sees(p, "}"))
        parse_blocks(p, region, arguments);
    tuff_close_scope(p, scope);
    tuff_expect(p, "}");
    if (implicit != TUFF_FOREIGN)
        ensure_terminator(p, region->last, implicit, op->location);
    return region;
}
