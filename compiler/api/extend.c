/* The public API: an embedder's own ops and passes, and the calls back into them. */
#include "compiler/api/api.h"

#include "support/options.h"

#include <string.h>

/* Marks the time during which the embedder's code runs inside the compiler. */
static tuff_hosted_module *call_out(tuff_module *module, const tuff_op *scope, tuff_callout *outer)
{
    tuff_hosted_module *hosted = tuff_hosted(module);
    *outer = hosted->callout;
    hosted->callout = (tuff_callout){.is_running = true, .scope = scope};
    tuff_host_of(module->ctx)->running++;
    return hosted;
}

static void come_back(tuff_module *module, tuff_callout outer)
{
    tuff_hosted(module)->callout = outer;
    tuff_host_of(module->ctx)->running--;
    if (module->status != TUFF_OK)
        tuff_stop(module, module->status);
}

typedef struct hosted_shape {
    tuff_shape shape;
    tuff_op_definition definition;
} hosted_shape;

static void verify_hosted_op(tuff_module *module, const tuff_op *op)
{
    const tuff_op_definition *definition = &((const hosted_shape *)op->info->shape)->definition;
    tuff_callout outer;
    call_out(module, NULL, &outer);
    const char *problem = definition->verify(definition->user, op);
    come_back(module, outer);
    if (problem)
        tuff_invalid(module, op, "%s", problem);
}

static void add_op(tuff_module *module, void *data)
{
    tuff_context *ctx = module->ctx;
    const tuff_op_definition *definition = data;
    if (tuff_find_op(ctx, definition->name, strlen(definition->name)))
        tuff_fail_at(module, TUFF_INVALID, (tuff_location){0},
                     "tuff_context_add_op: there is already an op '%s'", definition->name);
    hosted_shape *hosted = TUFF_NEW(&ctx->arena, hosted_shape, 1);
    *hosted = (hosted_shape){tuff_open_shape, *definition};
    hosted->shape.verify = definition->verify ? verify_hosted_op : NULL;
    uint32_t traits = (definition->flags & TUFF_OP_IS_PURE ? TUFF_PURE : 0) |
                      (definition->flags & TUFF_OP_IS_TERMINATOR ? TUFF_TERMINATOR : 0);
    tuff_add_foreign_op(
        ctx, &(tuff_op_info){.traits = traits, .name = definition->name, .shape = &hosted->shape});
}

tuff_status tuff_context_add_op(tuff_context *context, const tuff_op_definition *definition)
{
    tuff_op_definition ours;
    const char *problem = tuff_copy_options(&ours, sizeof ours, definition);
    if (!problem && (!ours.name || !strchr(ours.name, '.')))
        problem = "an op needs a name of the form dialect.op";
    if (!problem && ours.flags & ~(uint64_t)(TUFF_OP_IS_PURE | TUFF_OP_IS_TERMINATOR))
        problem = "a flag is unknown";
    if (problem || !context)
        return tuff_context_refuse(context, __func__, "%s", problem ? problem : "");
    return tuff_context_try(context, add_op, &ours);
}

typedef struct hosted_pass {
    tuff_pass pass;
    tuff_pass_definition definition;
} hosted_pass;

static void run_hosted_pass(tuff_builder *b, tuff_op *op, const tuff_pass_use *use)
{
    const tuff_pass_definition *definition = &((const hosted_pass *)use->data)->definition;
    tuff_module *module = b->module;
    tuff_callout outer;
    tuff_hosted_module *hosted = call_out(module, op, &outer);
    hosted->callout.pass = use;
    hosted->is_verified = true;
    hosted->builder.cursor = (tuff_cursor){tuff_op_block(op, 0)};
    hosted->builder.location = op->location;
    definition->run(definition->user, &hosted->builder, op);
    come_back(module, outer);
    tuff_verify_hosted(module, op);
}

static const char *keep(tuff_context *ctx, const char *string)
{
    return string ? tuff_string_attr(ctx, string)->text : NULL;
}

static void add_pass(tuff_module *module, void *data)
{
    tuff_context *ctx = module->ctx;
    tuff_pass_list *passes = &tuff_host_of(ctx)->passes;
    const tuff_pass_definition *definition = data;
    if (tuff_find_pass(passes, definition->name).pass)
        tuff_fail_at(module, TUFF_INVALID, (tuff_location){0},
                     "tuff_context_add_pass: there is already a pass '%s'", definition->name);
    hosted_pass *hosted = TUFF_NEW(&ctx->arena, hosted_pass, 1);
    hosted->definition = *definition;
    hosted->pass = (tuff_pass){.scope = TUFF_ON_MODULE, .run = run_hosted_pass};
    hosted->pass.name = keep(ctx, definition->name);
    hosted->pass.summary = keep(ctx, definition->summary);
    hosted->pass.options = keep(ctx, definition->options);
    TUFF_PUSH(&ctx->arena, passes, ((tuff_pass_use){&hosted->pass, .data = hosted}));
}

tuff_status tuff_context_add_pass(tuff_context *context, const tuff_pass_definition *definition)
{
    tuff_pass_definition ours;
    const char *problem = tuff_copy_options(&ours, sizeof ours, definition);
    if (!problem && (!ours.name || !*ours.name || strpbrk(ours.name, "(){},= \t\r\n")))
        problem = "a pass needs a name with no brackets, commas or spaces";
    if (!problem && !ours.run)
        problem = "a pass needs a function to run";
    if (problem || !context)
        return tuff_context_refuse(context, __func__, "%s", problem ? problem : "");
    return tuff_context_try(context, add_pass, &ours);
}

typedef struct option_query {
    tuff_builder *b;
    const char *name, *value;
} option_query;

static void read_option(void *data)
{
    option_query *q = data;
    const tuff_pass_use *use = tuff_hosted(q->b->module)->callout.pass;
    if (use)
        q->value = keep(q->b->ctx, tuff_pass_option(q->b, use, q->name));
    else
        tuff_builder_refuse(q->b, "tuff_builder_pass_option", "no pass is running");
}

const char *tuff_builder_pass_option(tuff_builder *b, const char *name)
{
    option_query q = {b, name};
    if (tuff_check_given(b, __func__, name, "the name"))
        tuff_attempt(b, read_option, &q);
    return q.value;
}
