/* Reads a group's iteration space and outputs back from its ops. */
#include "passes/tensor/group.h"

static _Noreturn void refuse(tuff_shapes *s, const tuff_op *op)
{
    tuff_invalid(s->host.module, op, "does not fit its group; remove '" TUFF_GROUP_ATTR "'");
}

static tuff_op *find_root(tuff_shapes *s, tuff_op *group)
{
    TUFF_EACH_OP (op, tuff_body(group, 0))
        if (op->code == TUFF_LINALG_GENERIC && tuff_get_named(op, TUFF_ROOT_ATTR))
            return op;
    refuse(s, group);
}

static void add_output(tuff_shapes *s, tuff_fused_group *fused, tuff_value *value,
                       tuff_value *memref)
{
    if (!tuff_member_of(fused->domain, value))
        refuse(s, value->op ? value->op : fused->op);
    TUFF_PUSH(s->algebra.arena, &fused->outputs, ((tuff_output){value, memref}));
}

/* The host has checked that an operand's sizes are those of its loops. Naming them alike lets
 * divisions cancel. */
static void equate_sizes(tuff_shapes *s, const tuff_nest *nest)
{
    for (uint32_t i = 0; i < nest->linalg.op->operand_count; i++) {
        tuff_value *operand = tuff_operand(nest->linalg.op, i);
        if (!tuff_made_by(operand, TUFF_BUFFERIZATION_TO_TENSOR))
            continue;
        const tuff_expr **sizes =
            (const tuff_expr **)tuff_sizes_of(s, tuff_operand(operand->op, 0));
        const tuff_attr *map = nest->linalg.maps[i];
        for (size_t k = 0; k < map->count; k++)
            if (sizes[k]->count > 0 && map->items[k]->variant == TUFF_AFFINE_EXPR_DIMENSION)
                sizes[k] = nest->extents[map->items[k]->bits];
    }
}

tuff_fused_group *tuff_read_group(tuff_shapes *s, tuff_op *group)
{
    tuff_op *root = find_root(s, group);
    tuff_fused_group *fused = TUFF_NEW(s->algebra.arena, tuff_fused_group, 1);
    fused->op = group;
    tuff_domain *d = fused->domain = tuff_new_domain(s, root, tuff_nest_of(s, root)->reduced);
    fused->attention = tuff_find_attention(s, root);

    const tuff_block *body = tuff_body(group, 0);
    TUFF_EACH_OP (op, body) {
        bool is_generic = op->code == TUFF_LINALG_GENERIC;
        if (is_generic && !tuff_nest_of(s, op)->writes_each_once)
            refuse(s, op);
        if (is_generic)
            equate_sizes(s, tuff_nest_of(s, op));
        if (op->code == TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
            add_output(s, fused, tuff_operand(op, TUFF_MATERIALIZE_SOURCE),
                       tuff_operand(op, TUFF_MATERIALIZE_DESTINATION));
        else if (op == root ||
                 (fused->attention && tuff_map_get(&fused->attention->domain->by_op, op)))
            continue;
        else if (tuff_is_reduction(s, op) ||
                 ((is_generic || tuff_is_reshape(op)) && tuff_reads_member(d, op)))
            tuff_add_member(d, op);
    }
    for (uint32_t i = 0; i < body->last->operand_count; i++) {
        tuff_value *value = tuff_operand(body->last, i);
        bool is_inserted = tuff_made_by(value, TUFF_TENSOR_INSERT_SLICE);
        add_output(s, fused, is_inserted ? tuff_operand(value->op, 0) : value, NULL);
    }
    return fused;
}
