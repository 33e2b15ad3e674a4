/* Turns fusion's decisions into IR. A group gets a copy of each op that it computes, and stands
 * where the last of its own ops stood. */
#include "passes/tensor/fusion.h"

#include "passes/pass.h"
#include "passes/tensor/normalize.h"

typedef struct assembly {
    tuff_fusion *f;
    const tuff_group_plan *group;
    tuff_builder host, inside;
    tuff_map copies;
    uint32_t fused; /* the generics besides the root that compute something */
} assembly;

static void copy_value(assembly *a, tuff_value *value);

static void copy_op(assembly *a, const tuff_op *op, const tuff_node *node)
{
    for (uint32_t i = 0; i < node->sources.count; i++)
        copy_value(a, node->sources.items[i]);
    tuff_op *copy = tuff_insert(&a->inside, tuff_clone_op(a->host.module, op, &a->copies));
    if (op->code == TUFF_TENSOR_INSERT_SLICE)
        tuff_set_operand(copy, TUFF_INSERT_DESTINATION, tuff_operand(op, TUFF_INSERT_DESTINATION));
    const tuff_attention *attention = a->group->attention;
    if (op == a->group->domain->root->linalg.op)
        tuff_set_named(a->host.module, copy, TUFF_ROOT_ATTR, tuff_unit_attr(a->host.ctx));
    else
        a->fused += !node->only_moves;
    if (attention && op == attention->domain->root->linalg.op)
        tuff_set_named(a->host.module, copy, TUFF_QUERIES_ATTR,
                       tuff_int_attr(a->host.ctx, TUFF_I64, attention->query_side));
}

/* Makes the value available in the group. A stored one is read in the order of its own axes. */
static void copy_value(assembly *a, tuff_value *value)
{
    const tuff_node *node = tuff_node_of(a->f, value);
    if (!node || tuff_map_get(&a->copies, value))
        return;
    const tuff_tensor_plan *plan = tuff_is_tensor(value->type) ? tuff_plan_of(a->f, value) : NULL;
    if (!plan || !plan->is_stored || node->home == a->group) {
        copy_op(a, value->op, node);
        return;
    }
    tuff_value *read = plan->stored;
    if (tuff_is_permuted(a->f, value))
        read = tuff_copy_tensor(&a->inside, read, tuff_permuted_empty(&a->host, value, -1),
                                plan->minor, false);
    tuff_map_put(a->host.scratch, &a->copies, value, read);
}

/* As in "matmul 512x768x768 f16 +3": the root, its loops, its type, and how many ops it took in. */
static const tuff_attr *describe(const assembly *a)
{
    const tuff_nest *root = a->group->domain->root;
    const tuff_op *op = root->linalg.op;
    const tuff_attr *name = tuff_get_named(op, TUFF_SOURCE_OP_ATTR);
    tuff_text text = {a->host.scratch};
    if (a->group->attention)
        tuff_append(&text, "attention");
    else if (name && name->kind == TUFF_ATTR_STRING && strcmp(name->text, "generic") != 0)
        tuff_append(&text, name->text);
    else
        tuff_append(&text, root->reduced ? "reduction" : "elementwise");
    for (uint32_t i = 0; i < root->linalg.loop_count; i++) {
        tuff_append(&text, i ? "x" : " ");
        if (root->extents[i]->count)
            tuff_append(&text, "?");
        else
            tuff_append_int(&text, root->extents[i]->constant);
    }
    const tuff_type *first = tuff_operand(op, 0)->type;
    tuff_appendf(&text, " %s",
                 tuff_show_type(a->host.module, tuff_is_tensor(first) ? first->element : first));
    if (a->fused)
        tuff_appendf(&text, " +%u", a->fused);
    return tuff_string_attr(a->host.ctx, text.bytes);
}

static void build_group(tuff_fusion *f, const tuff_group_plan *group)
{
    assembly a = {f, group, *f->b, *f->b};
    tuff_after(&a.host, group->ops.items[group->ops.count - 1]);
    a.host.location = a.inside.location = group->domain->root->linalg.op->location;
    tuff_op *region = tuff_make(&a.host, &(tuff_draft){TUFF_SCF_EXECUTE_REGION});
    a.host.cursor.before = region;
    tuff_at_end(&a.inside, tuff_new_block(a.host.module, &region->regions[0], TUFF_NO_TYPES));

    tuff_value_list yielded = {0};
    for (uint32_t i = 0; i < group->ops.count; i++)
        for (uint32_t k = 0; k < group->ops.items[i]->result_count; k++) {
            tuff_value *value = group->ops.items[i]->results[k];
            tuff_tensor_plan *plan = tuff_plan_of(f, value);
            if (!plan->is_stored)
                continue;
            copy_value(&a, value);
            tuff_value *copy = tuff_mapped(&a.copies, value);
            if (tuff_is_permuted(f, value))
                copy = tuff_copy_tensor(&a.inside, copy,
                                        tuff_permuted_empty(&a.host, value, plan->minor),
                                        plan->minor, true);
            TUFF_PUSH(a.host.scratch, &yielded, copy);
            plan->stored = tuff_add_result(a.host.module, region, copy->type);
        }
    tuff_make_plain(&a.inside, TUFF_SCF_YIELD, TUFF_VALUES_IN(yielded), TUFF_NO_TYPES);
    tuff_set_named(a.host.module, region, TUFF_GROUP_ATTR, describe(&a));

    /* The host may still use one of these, if it is a view of what the group gives. */
    tuff_after(&a.host, region);
    for (uint32_t i = 0; i < group->ops.count; i++)
        tuff_insert(&a.host, group->ops.items[i]);
}

void tuff_build_groups(tuff_fusion *f, tuff_op *function)
{
    for (uint32_t i = 0; i < f->ops.count; i++) {
        const tuff_group_plan *home = ((tuff_node *)tuff_map_get(&f->nodes, f->ops.items[i]))->home;
        if (home && home->ops.items[home->ops.count - 1] == f->ops.items[i])
            build_group(f, home);
    }
    for (uint32_t i = f->ops.count; i-- > 0;) {
        tuff_op *op = f->ops.items[i];
        for (uint32_t k = 0; k < op->result_count; k++) {
            const tuff_tensor_plan *plan = tuff_map_get(&f->plans, op->results[k]);
            if (plan && plan->is_for_host)
                tuff_replace_uses(op->results[k], plan->stored);
        }
        if (!tuff_has_used_result(op))
            tuff_erase_op(op);
    }
    tuff_erase_dead_ops(function);
}
