/* The gpu dialect: functions, launches, and the memory attributed to them. */
#include "ir/dialect/gpu_shapes.h"
#include "ir/kernel/kernel.h"

/* Attributions. */

static tuff_values arguments_between(const tuff_op *op, uint32_t first, uint32_t end)
{
    return first == end ? TUFF_NO_VALUES
                        : (tuff_values){tuff_body(op, 0)->arguments + first, end - first};
}

static uint32_t leading_count(const tuff_op *op)
{
    if (op->code != TUFF_GPU_LAUNCH)
        return tuff_get(op, TUFF_KEY_FUNCTION_TYPE)->type->input_count;
    bool has_clusters = tuff_group_operand(op, TUFF_LAUNCH_CLUSTER) != NULL;
    return (has_clusters ? TUFF_LAUNCH_CLUSTER_DIM : TUFF_LAUNCH_BLOCK_DIM) + TUFF_AXIS_COUNT;
}

static uint32_t first_private(const tuff_op *op)
{
    return leading_count(op) + (uint32_t)tuff_get_bits(op, TUFF_KEY_WORKGROUP_ATTRIBUTIONS);
}

tuff_values tuff_leading_arguments(const tuff_op *op)
{
    return arguments_between(op, 0, leading_count(op));
}

tuff_values tuff_workgroup_attributions(const tuff_op *op)
{
    return arguments_between(op, leading_count(op), first_private(op));
}

tuff_values tuff_private_attributions(const tuff_op *op)
{
    return arguments_between(op, first_private(op), tuff_body(op, 0)->argument_count);
}

static void set_workgroup_count(tuff_module *module, tuff_op *op, uint32_t count)
{
    tuff_set(op, TUFF_KEY_WORKGROUP_ATTRIBUTIONS, tuff_int_attr(module->ctx, TUFF_I64, count));
}

tuff_value *tuff_add_workgroup_attribution(tuff_module *module, tuff_op *op,
                                           const tuff_type *element, int64_t length)
{
    tuff_context *ctx = module->ctx;
    const tuff_attr *space =
        tuff_enum_attr(ctx, &tuff_address_space_enum, TUFF_GPU_SPACE_WORKGROUP);
    const tuff_type *type = tuff_memref_type(ctx, element, 1, &length, NULL, space);
    uint32_t place = first_private(op);
    tuff_value *added =
        tuff_insert_arguments(module, tuff_body(op, 0), place, TUFF_TYPES(type)).items[0];
    set_workgroup_count(module, op, place - leading_count(op) + 1);
    return added;
}

/* `keyword(%a : type {attrs}, ...)`, if it is there. Returns how many it declares. Their
 * attributes go under `key`, unless that is TUFF_NO_KEY. */
static uint32_t parse_attributions(tuff_parser *p, tuff_parsed_op *op, const char *keyword,
                                   tuff_key key, tuff_declared_list *arguments)
{
    if (!tuff_accept(p, keyword))
        return 0;
    tuff_context *ctx = tuff_parser_context(p);
    const tuff_attr *empty = tuff_intern_attr(ctx, &(tuff_attr){.kind = TUFF_ATTR_DICTIONARY});
    tuff_attr_list attrs = {0};
    bool any_attrs = false;
    tuff_expect(p, "(");
    while (tuff_list_goes_on(p, attrs.count, ")")) {
        tuff_declared declared = tuff_parse_declared(p);
        if (declared.attrs && key == TUFF_NO_KEY)
            tuff_parse_error(p, "an attribution of a launch cannot have attributes");
        any_attrs |= declared.attrs != NULL;
        TUFF_PUSH(tuff_parser_arena(p), &attrs, declared.attrs ? declared.attrs : empty);
        TUFF_PUSH(tuff_parser_arena(p), arguments, declared);
    }
    if (any_attrs)
        tuff_parsed_set(op, key, tuff_array_attr(ctx, attrs.items, attrs.count));
    return attrs.count;
}

static void parse_all_attributions(tuff_parser *p, tuff_parsed_op *op,
                                   tuff_declared_list *arguments)
{
    bool takes_attrs = op->info->code == TUFF_GPU_FUNC;
    uint32_t count = parse_attributions(
        p, op, "workgroup", takes_attrs ? TUFF_KEY_WORKGROUP_ATTRIB_ATTRS : TUFF_NO_KEY, arguments);
    parse_attributions(p, op, "private", takes_attrs ? TUFF_KEY_PRIVATE_ATTRIB_ATTRS : TUFF_NO_KEY,
                       arguments);
    if (count > 0)
        tuff_parsed_set(op, TUFF_KEY_WORKGROUP_ATTRIBUTIONS,
                        tuff_int_attr(tuff_parser_context(p), TUFF_I64, count));
}

static void print_attributions(tuff_printer *p, const char *keyword, tuff_values values,
                               const tuff_attr *attrs)
{
    if (values.count == 0)
        return;
    tuff_print(p, " %s(", keyword);
    for (uint32_t i = 0; i < values.count; i++) {
        tuff_print(p, "%s%v : %t", i ? ", " : "", values.items[i], values.items[i]->type);
        tuff_print_argument_tail(p, values.items[i],
                                 attrs && i < attrs->count ? attrs->items[i] : NULL);
    }
    tuff_print(p, ")");
}

static void print_all_attributions(tuff_printer *p, const tuff_op *op)
{
    print_attributions(p, "workgroup", tuff_workgroup_attributions(op),
                       tuff_get(op, TUFF_KEY_WORKGROUP_ATTRIB_ATTRS));
    print_attributions(p, "private", tuff_private_attributions(op),
                       tuff_get(op, TUFF_KEY_PRIVATE_ATTRIB_ATTRS));
}

/* As upstream does, this checks a memory space only where it is a #gpu.address_space. */
static void verify_attributions(tuff_module *module, const tuff_op *op, tuff_values values,
                                uint32_t space, const tuff_attr *attrs)
{
    const char *name = tuff_enum_name(&tuff_address_space_enum, space);
    for (uint32_t i = 0; i < values.count; i++) {
        const tuff_type *type = values.items[i]->type;
        bool is_elsewhere = type->space && type->space->enumeration == &tuff_address_space_enum &&
                            type->space->bits != space;
        if (type->kind != TUFF_TYPE_MEMREF || is_elsewhere)
            tuff_invalid(module, op, "needs a memref in %s memory as %s attribution #%u, not '%s'",
                         name, name, i, tuff_show_type(module, type));
    }
    for (size_t i = 0; attrs && i < attrs->count; i++)
        if (attrs->items[i]->kind != TUFF_ATTR_DICTIONARY)
            tuff_invalid(module, op, "needs a dictionary for each %s attribution", name);
}

static void verify_body(tuff_module *module, const tuff_op *op)
{
    const tuff_block *entry = tuff_body(op, 0);
    if (!entry)
        tuff_invalid(module, op, "needs a body");
    uint64_t workgroup = tuff_get_bits(op, TUFF_KEY_WORKGROUP_ATTRIBUTIONS);
    if (workgroup > entry->argument_count || first_private(op) > entry->argument_count)
        tuff_invalid(module, op, "has too few arguments in its body for its attributions");
    verify_attributions(module, op, tuff_workgroup_attributions(op), TUFF_GPU_SPACE_WORKGROUP,
                        tuff_get(op, TUFF_KEY_WORKGROUP_ATTRIB_ATTRS));
    verify_attributions(module, op, tuff_private_attributions(op), TUFF_GPU_SPACE_PRIVATE,
                        tuff_get(op, TUFF_KEY_PRIVATE_ATTRIB_ATTRS));
}

/* gpu.func. */

static void parse_func(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_declared_list arguments = {0};
    tuff_parsed_set(op, TUFF_KEY_SYM_NAME, tuff_parse_symbol_name(p));
    tuff_parse_function_signature(p, op, &arguments);
    if (arguments.count > 0 && arguments.items[0].name.size == 0)
        tuff_parse_error(p, "the parameters of a 'gpu.func' need names");
    parse_all_attributions(p, op, &arguments);
    if (tuff_accept(p, "kernel"))
        tuff_parsed_set(op, TUFF_KEY_GPU_KERNEL, tuff_unit_attr(tuff_parser_context(p)));
    tuff_parse_attr_dict(p, op, "attributes");
    tuff_parse_region(p, op, &arguments, TUFF_FOREIGN);
}

static void print_func(tuff_printer *p, const tuff_op *op)
{
    tuff_print(p, " %n", tuff_get(op, TUFF_KEY_SYM_NAME));
    tuff_print_function_signature(p, op);
    print_all_attributions(p, op);
    if (tuff_get(op, TUFF_KEY_GPU_KERNEL))
        tuff_print(p, " kernel");
    tuff_print_attr_dict(p, op, "attributes",
                         TUFF_KEYS(TUFF_KEY_SYM_NAME, TUFF_KEY_FUNCTION_TYPE, TUFF_KEY_ARG_ATTRS,
                                   TUFF_KEY_RES_ATTRS, TUFF_KEY_GPU_KERNEL,
                                   TUFF_KEY_WORKGROUP_ATTRIBUTIONS, TUFF_KEY_WORKGROUP_ATTRIB_ATTRS,
                                   TUFF_KEY_PRIVATE_ATTRIB_ATTRS));
    tuff_print(p, " ");
    tuff_print_region(p, &op->regions[0], TUFF_HIDE_ARGUMENTS);
}

static void verify_known_size(tuff_module *module, const tuff_op *op, tuff_key key)
{
    const tuff_attr *sizes = tuff_get(op, key);
    if (sizes && sizes->count != TUFF_AXIS_COUNT)
        tuff_invalid(module, op, "needs 3 elements in '%s', not %zu", tuff_key_names[key],
                     sizes->count);
}

static void verify_func(tuff_module *module, const tuff_op *op)
{
    const tuff_op *parent = tuff_parent(op);
    if (!parent || parent->code != TUFF_GPU_MODULE)
        tuff_invalid(module, op, "must be directly inside a 'gpu.module'");
    verify_body(module, op);
    const tuff_type *type = tuff_get(op, TUFF_KEY_FUNCTION_TYPE)->type;
    if (tuff_get(op, TUFF_KEY_GPU_KERNEL) && tuff_outputs_of(type).count > 0)
        tuff_invalid(module, op, "is a kernel, so it cannot return a value");
    verify_known_size(module, op, TUFF_KEY_KNOWN_BLOCK_SIZE);
    verify_known_size(module, op, TUFF_KEY_KNOWN_GRID_SIZE);
    verify_known_size(module, op, TUFF_KEY_KNOWN_CLUSTER_SIZE);
}

/* clang-format off */
#define OPTIONAL_ARRAY(key) {TUFF_KEY_##key, TUFF_ATTR_ARRAY, TUFF_MAY_BE_ABSENT}
#define KNOWN_SIZE(key)     {TUFF_KEY_##key, TUFF_ATTR_DENSE_ARRAY, TUFF_MAY_BE_ABSENT, TUFF_I32}
#define WORKGROUP_COUNT_SLOT \
    {TUFF_KEY_WORKGROUP_ATTRIBUTIONS, TUFF_ATTR_INTEGER, TUFF_DEFAULTS_TO_ZERO, TUFF_I64, \
     .is_discardable = true}
#define EACH_AXIS(...)      {__VA_ARGS__}, {__VA_ARGS__}, {__VA_ARGS__}
/* clang-format on */

const tuff_shape tuff_gpu_func_shape = {
    .attrs = {{TUFF_KEY_FUNCTION_TYPE, TUFF_ATTR_TYPE},
              OPTIONAL_ARRAY(ARG_ATTRS),
              OPTIONAL_ARRAY(RES_ATTRS),
              OPTIONAL_ARRAY(WORKGROUP_ATTRIB_ATTRS),
              OPTIONAL_ARRAY(PRIVATE_ATTRIB_ATTRS),
              KNOWN_SIZE(KNOWN_BLOCK_SIZE),
              KNOWN_SIZE(KNOWN_GRID_SIZE),
              KNOWN_SIZE(KNOWN_CLUSTER_SIZE),
              {TUFF_KEY_SYM_NAME, TUFF_ATTR_STRING, .is_discardable = true},
              {TUFF_KEY_GPU_KERNEL, TUFF_ATTR_UNIT, TUFF_MAY_BE_ABSENT, .is_discardable = true},
              WORKGROUP_COUNT_SLOT},
    .regions = 1,
    .parse = parse_func,
    .print = print_func,
    .verify = verify_func,
};

/* What both launches have. */

static const tuff_step dependencies_syntax[] = {ASYNC(TUFF_ASYNC_DEPENDENCIES), {TUFF_STEP_END}};

static const tuff_step shared_bytes_syntax[] = {IF_GROUP(TUFF_LAUNCH_SHARED_BYTES,
                                                         LITERAL("dynamic_shared_memory_size"),
                                                         OPERANDS(TUFF_LAUNCH_SHARED_BYTES)),
                                                {TUFF_STEP_END}};

/* In the order of the text. Only the first is optional. */
static const struct launch_level {
    const char *keyword;
    uint32_t group, ids, sizes; /* the last two are arguments of a gpu.launch's body */
} levels[] = {
    {"clusters", TUFF_LAUNCH_CLUSTER, TUFF_LAUNCH_CLUSTER_ID, TUFF_LAUNCH_CLUSTER_DIM},
    {"blocks", TUFF_LAUNCH_GRID, TUFF_LAUNCH_BLOCK_ID, TUFF_LAUNCH_GRID_DIM},
    {"threads", TUFF_LAUNCH_BLOCK, TUFF_LAUNCH_THREAD_ID, TUFF_LAUNCH_BLOCK_DIM},
};

static const struct launch_level *const end_of_levels = levels + TUFF_COUNT(levels);

static const struct launch_level *first_level(bool has_clusters)
{
    return has_clusters ? levels : levels + 1;
}

/* `(a, b, c)`, where each is a name to declare, an operand, or `name = operand`. */
static void parse_axes(tuff_parser *p, tuff_parsed_op *op, tuff_declared *names, uint32_t group)
{
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        tuff_expect(p, axis ? "," : "(");
        if (names) {
            names[axis].name = tuff_parse_name(p);
            names[axis].type = tuff_scalar_type(tuff_parser_context(p), TUFF_INDEX);
        }
        if (names && group)
            tuff_expect(p, "=");
        if (group)
            tuff_parse_operand(p, op, group + axis);
    }
    tuff_expect(p, ")");
}

static void print_axes(tuff_printer *p, const tuff_op *op, tuff_value *const *names, uint32_t group)
{
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        tuff_print(p, axis ? ", " : "(");
        if (names)
            tuff_print(p, "%v%s", names[axis], group ? " = " : "");
        if (group)
            tuff_print(p, "%v", tuff_group_operand(op, group + axis));
    }
    tuff_print(p, ")");
}

static void verify_clusters(tuff_module *module, const tuff_op *op)
{
    for (uint32_t axis = 1; axis < TUFF_AXIS_COUNT; axis++)
        if (tuff_operand_group(op, TUFF_LAUNCH_CLUSTER + axis).count !=
            tuff_operand_group(op, TUFF_LAUNCH_CLUSTER).count)
            tuff_invalid(module, op, "needs all three cluster sizes or none");
}

bool tuff_is_lowered_launch(const tuff_op *op)
{
    return op->code == TUFF_FUNC_CALL && tuff_get_named(op, "spirv_blob");
}

void tuff_refuse_clusters(tuff_module *module, const tuff_op *launch)
{
    if (tuff_group_operand(launch, TUFF_LAUNCH_CLUSTER))
        tuff_unsupported(module, launch, "has clusters of workgroups, which Vulkan lacks");
}

/* gpu.launch. */

static void parse_name_hint(tuff_parser *p, tuff_parsed_op *op, tuff_key key)
{
    if (!tuff_accept(p, tuff_key_names[key]))
        return;
    tuff_expect(p, "(");
    const tuff_attr *name = tuff_parse_symbol_name(p);
    tuff_parsed_set(op, key, tuff_symbol_attr(tuff_parser_context(p), NULL, name));
    tuff_expect(p, ")");
}

static void parse_launch(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, dependencies_syntax);
    tuff_declared ids[TUFF_LAUNCH_CLUSTER_DIM + TUFF_AXIS_COUNT] = {0};
    const struct launch_level *level = first_level(tuff_sees(p, "clusters"));
    for (; level < end_of_levels; level++) {
        tuff_expect(p, level->keyword);
        parse_axes(p, op, &ids[level->ids], 0);
        tuff_expect(p, "in");
        parse_axes(p, op, &ids[level->sizes], level->group);
    }
    tuff_parse_steps(p, op, shared_bytes_syntax);
    parse_name_hint(p, op, TUFF_KEY_MODULE);
    parse_name_hint(p, op, TUFF_KEY_FUNCTION);

    tuff_declared_list arguments = {0};
    for (size_t i = 0; i < TUFF_COUNT(ids) && ids[i].type; i++)
        TUFF_PUSH(tuff_parser_arena(p), &arguments, ids[i]);
    parse_all_attributions(p, op, &arguments);
    tuff_parse_region(p, op, &arguments, TUFF_FOREIGN);
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_name_hint(tuff_printer *p, const tuff_op *op, tuff_key key)
{
    if (tuff_get(op, key))
        tuff_print(p, " %s(%a)", tuff_key_names[key], tuff_get(op, key));
}

static void print_launch(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, dependencies_syntax);
    tuff_value *const *ids = tuff_body(op, 0)->arguments;
    const struct launch_level *level = first_level(tuff_group_operand(op, TUFF_LAUNCH_CLUSTER));
    for (; level < end_of_levels; level++) {
        tuff_print(p, " %s", level->keyword);
        print_axes(p, op, &ids[level->ids], 0);
        tuff_print(p, " in ");
        print_axes(p, op, &ids[level->sizes], level->group);
    }
    tuff_print_steps(p, op, shared_bytes_syntax);
    print_name_hint(p, op, TUFF_KEY_MODULE);
    print_name_hint(p, op, TUFF_KEY_FUNCTION);
    print_all_attributions(p, op);
    tuff_print(p, " ");
    tuff_print_region(p, &op->regions[0], TUFF_HIDE_ARGUMENTS);
    tuff_print_attr_dict(
        p, op, NULL,
        TUFF_KEYS(TUFF_KEY_MODULE, TUFF_KEY_FUNCTION, TUFF_KEY_WORKGROUP_ATTRIBUTIONS));
}

static void verify_launch(tuff_module *module, const tuff_op *op)
{
    verify_clusters(module, op);
    verify_body(module, op);
    tuff_values ids = tuff_leading_arguments(op);
    for (uint32_t i = 0; i < ids.count; i++)
        if (ids.items[i]->type->kind != TUFF_TYPE_INDEX)
            tuff_invalid(module, op, "needs an index as argument #%u of its body", i);
    TUFF_EACH_BLOCK (block, &op->regions[0]) {
        const tuff_op *last = block->last;
        if (last && last->successor_count == 0 && last->code != TUFF_GPU_TERMINATOR)
            tuff_invalid(module, last, "cannot end a 'gpu.launch'; use 'gpu.terminator'");
    }
}

const tuff_shape tuff_gpu_launch_shape = {
    .operands = {ASYNC_DEPENDENCIES,
                 EACH_AXIS(TUFF_AN_INDEX),
                 EACH_AXIS(TUFF_AN_INDEX),
                 EACH_AXIS(TUFF_AN_INDEX, TUFF_OPTIONAL),
                 {TUFF_INT32, TUFF_OPTIONAL}},
    .results = {ASYNC_TOKEN},
    .attrs = {{TUFF_KEY_MODULE, TUFF_ATTR_SYMBOL, TUFF_MAY_BE_ABSENT},
              {TUFF_KEY_FUNCTION, TUFF_ATTR_SYMBOL, TUFF_MAY_BE_ABSENT},
              WORKGROUP_COUNT_SLOT},
    .segmented = true,
    .regions = 1,
    .parse = parse_launch,
    .print = print_launch,
    .verify = verify_launch,
};

tuff_op *tuff_launch_begin(tuff_builder *b, tuff_value *const grid[TUFF_AXIS_COUNT],
                           tuff_value *const block[TUFF_AXIS_COUNT])
{
    static const uint32_t group_sizes[TUFF_LAUNCH_ARGUMENTS] = {0, 1, 1, 1, 1, 1, 1};
    tuff_values sizes = TUFF_VALUES(grid[0], grid[1], grid[2], block[0], block[1], block[2]);
    tuff_op *launch = tuff_make(
        b, &(tuff_draft){.code = TUFF_GPU_LAUNCH, .operands = sizes, .group_sizes = group_sizes});
    tuff_block *body = tuff_new_block(b->module, &launch->regions[0], TUFF_NO_TYPES);
    for (uint32_t i = 0; i < leading_count(launch); i++)
        tuff_add_argument(b->module, body, grid[0]->type);
    tuff_at_end(b, body);
    b->cursor.before = tuff_make(b, &(tuff_draft){.code = TUFF_GPU_TERMINATOR});
    return launch;
}

/* gpu.launch_func. */

static void parse_launch_func(tuff_parser *p, tuff_parsed_op *op)
{
    tuff_parse_steps(p, op, dependencies_syntax);
    if (tuff_accept(p, "<")) {
        tuff_parse_typed_operands(p, op, TUFF_LAUNCH_ASYNC_OBJECT);
        tuff_expect(p, ">");
    }
    if (!tuff_sees_sigil(p, '@'))
        tuff_parse_error(p, "expected a kernel's name, as in @module::@kernel");
    tuff_parsed_set(op, TUFF_KEY_KERNEL, tuff_parse_attr(p));
    const struct launch_level *level = first_level(tuff_sees(p, "clusters"));
    for (; level < end_of_levels; level++) {
        tuff_expect(p, level->keyword);
        tuff_expect(p, "in");
        parse_axes(p, op, NULL, level->group);
    }
    const tuff_type *size_type = tuff_accept(p, ":")
                                     ? tuff_parse_type(p)
                                     : tuff_scalar_type(tuff_parser_context(p), TUFF_INDEX);
    for (uint32_t group = TUFF_LAUNCH_GRID; group < TUFF_LAUNCH_SHARED_BYTES; group++)
        tuff_type_group(p, op, group, size_type);
    tuff_parse_steps(p, op, shared_bytes_syntax);

    if (tuff_accept(p, "args")) {
        tuff_expect(p, "(");
        for (uint32_t i = 0; tuff_list_goes_on(p, i, ")"); i++) {
            tuff_parse_operand(p, op, TUFF_LAUNCH_ARGUMENTS);
            tuff_expect(p, ":");
            tuff_type_group(p, op, TUFF_LAUNCH_ARGUMENTS, tuff_parse_type(p));
        }
    }
    tuff_parse_attr_dict(p, op, NULL);
}

static void print_launch_func(tuff_printer *p, const tuff_op *op)
{
    tuff_print_steps(p, op, dependencies_syntax);
    const tuff_value *object = tuff_group_operand(op, TUFF_LAUNCH_ASYNC_OBJECT);
    if (object)
        tuff_print(p, " <%v : %t>", object, object->type);
    tuff_print(p, " %a", tuff_get(op, TUFF_KEY_KERNEL));
    const struct launch_level *level = first_level(tuff_group_operand(op, TUFF_LAUNCH_CLUSTER));
    for (; level < end_of_levels; level++) {
        tuff_print(p, " %s in ", level->keyword);
        print_axes(p, op, NULL, level->group);
    }
    const tuff_type *size_type = tuff_group_operand(op, TUFF_LAUNCH_GRID)->type;
    if (size_type->kind != TUFF_TYPE_INDEX)
        tuff_print(p, " : %t", size_type);
    tuff_print_steps(p, op, shared_bytes_syntax);

    tuff_span arguments = tuff_operand_group(op, TUFF_LAUNCH_ARGUMENTS);
    for (uint32_t i = 0; i < arguments.count; i++) {
        const tuff_value *argument = tuff_operand(op, arguments.first + i);
        tuff_print(p, "%s%v : %t", i ? ", " : " args(", argument, argument->type);
    }
    if (arguments.count > 0)
        tuff_print(p, ")");
    tuff_print_attr_dict(p, op, NULL, TUFF_KEYS(TUFF_KEY_KERNEL));
}

tuff_op *tuff_launched_kernel(const tuff_op *launch)
{
    return tuff_resolve(launch, tuff_get(launch, TUFF_KEY_KERNEL));
}

static void verify_arguments(tuff_module *module, const tuff_op *op, const tuff_op *kernel)
{
    const tuff_type *type = tuff_get(kernel, TUFF_KEY_FUNCTION_TYPE)->type;
    tuff_span arguments = tuff_operand_group(op, TUFF_LAUNCH_ARGUMENTS);
    if (arguments.count != type->input_count)
        tuff_invalid(module, op, "passes %u argument%s, but kernel @%s takes %u", arguments.count,
                     arguments.count == 1 ? "" : "s", tuff_symbol_name(kernel), type->input_count);
    for (uint32_t i = 0; i < arguments.count; i++) {
        const tuff_type *passed = tuff_operand(op, arguments.first + i)->type;
        if (passed != type->members[i])
            tuff_invalid(module, op, "passes '%s' as argument #%u, but kernel @%s takes '%s'",
                         tuff_show_type(module, passed), i, tuff_symbol_name(kernel),
                         tuff_show_type(module, type->members[i]));
    }
}

static void verify_launch_func(tuff_module *module, const tuff_op *op)
{
    verify_clusters(module, op);
    const tuff_type *size_type = tuff_group_operand(op, TUFF_LAUNCH_GRID)->type;
    if (size_type->width != 32 && size_type->width != 64)
        tuff_invalid(module, op, "takes sizes of type index, i32 or i64, not '%s'",
                     tuff_show_type(module, size_type));

    const tuff_op *container = tuff_enclosing(op, TUFF_BUILTIN_MODULE);
    if (!container || !tuff_get_named(container, "gpu.container_module"))
        tuff_invalid(module, op, "must be in a module with the attribute 'gpu.container_module'");

    const tuff_attr *reference = tuff_get(op, TUFF_KEY_KERNEL);
    const tuff_op *kernel = tuff_launched_kernel(op);
    if (!kernel)
        tuff_invalid(module, op, "launches %s, which is not defined",
                     tuff_show_attr(module, reference));
    if (reference->count != 2 || tuff_parent(kernel)->code != TUFF_GPU_MODULE ||
        !tuff_is(kernel, TUFF_FUNCTION) || !tuff_get_named(kernel, "gpu.kernel"))
        tuff_invalid(module, op, "launches %s, which is not a kernel in a 'gpu.module'",
                     tuff_show_attr(module, reference));
    verify_arguments(module, op, kernel);
}

const tuff_shape tuff_gpu_launch_func_shape = {
    .operands = {ASYNC_DEPENDENCIES,
                 {TUFF_INTEGER_OR_INDEX},
                 {TUFF_SAME_AS, .of = TUFF_LAUNCH_GRID},
                 {TUFF_SAME_AS, .of = TUFF_LAUNCH_GRID},
                 EACH_AXIS(TUFF_SAME_AS, .of = TUFF_LAUNCH_GRID),
                 EACH_AXIS(TUFF_SAME_AS, TUFF_OPTIONAL, TUFF_LAUNCH_GRID),
                 {TUFF_INT32, TUFF_OPTIONAL},
                 {TUFF_ANY, TUFF_VARIADIC},
                 {TUFF_ANY, TUFF_OPTIONAL}},
    .results = {ASYNC_TOKEN},
    .attrs = {{TUFF_KEY_KERNEL, TUFF_ATTR_SYMBOL}},
    .segmented = true,
    .parse = parse_launch_func,
    .print = print_launch_func,
    .verify = verify_launch_func,
};
