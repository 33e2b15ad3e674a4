/* Gathers a function's tensor ops into groups, each of which becomes one kernel.
 *
 *   %t = linalg.generic (transpose %w)          %r = scf.execute_region {
 *   %p = linalg.generic (%x times %t)     =>      %t, %p, %r as before
 *   %r = linalg.generic (relu %p)                 scf.yield %r
 *                                               } {tuff.group = "matmul 64x64x32 f32 +1"}
 *
 * Ops are taken in order. One that reads a group's values in place joins that group, unless
 * something outside has used the group already; so no cycle can form. Any other reduction starts a
 * group. What remains has no home: each group that uses it computes it again, unless that would
 * repeat real work. A tensor is stored only where none of this applies. */
#include "passes/tensor/fusion.h"

#include "passes/pass.h"

enum {
    MAX_INLINED_COST = 256,
    MAX_REPEATED_COST = 40, /* of what several groups, or several iterations, compute */
    MAX_REPEATED_INPUTS = 3,
    MAX_MEMBERS = 192,
    MAX_REDUCTIONS = 6,
    MAX_BUFFERS = 16,
    LONG_ROW = 1 << 17, /* which a few workgroups should not be left to write alone */
    FEW_ROWS = 32
};

static bool has_value(const tuff_value_list *list, const tuff_value *value)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == value)
            return true;
    return false;
}

static void add_value(tuff_fusion *f, tuff_value_list *list, tuff_value *value)
{
    if (!has_value(list, value))
        TUFF_PUSH(f->b->scratch, list, value);
}

static bool is_generic(const tuff_op *op)
{
    return op->code == TUFF_LINALG_GENERIC;
}

static bool is_stored(tuff_fusion *f, const tuff_value *value)
{
    return tuff_is_tensor(value->type) && tuff_plan_of(f, value)->is_stored;
}

static uint32_t buffer_limit(const tuff_fusion *f)
{
    return (uint32_t)tuff_min(f->b->target->maxPerStageDescriptorStorageBuffers, MAX_BUFFERS);
}

/* What computing some values in a group takes. */

typedef struct demand {
    tuff_value_list inputs;
    uint32_t cost;
} demand;

static void add_demand(tuff_fusion *f, const tuff_group_plan *in, tuff_value *value, demand *d)
{
    const tuff_node *node = tuff_node_of(f, value);
    if ((node && in && node->home == in) || d->cost > 4 * MAX_INLINED_COST)
        return;
    if (node && !is_stored(f, value)) {
        d->cost += node->cost;
        for (uint32_t i = 0; i < node->sources.count; i++)
            add_demand(f, in, node->sources.items[i], d);
    } else if (tuff_is_tensor(value->type) && !tuff_made_by(value, TUFF_TENSOR_EMPTY)) {
        add_value(f, &d->inputs, value);
    }
}

static demand demand_of(tuff_fusion *f, const tuff_group_plan *in, const tuff_node *node)
{
    demand d = {.cost = node->cost};
    for (uint32_t i = 0; in && i < in->inputs.count; i++)
        TUFF_PUSH(f->b->scratch, &d.inputs, in->inputs.items[i]);
    for (uint32_t i = 0; i < node->sources.count; i++)
        add_demand(f, in, node->sources.items[i], &d);
    return d;
}

/* Whether it reads less than it gives, as a broadcast, a mask or a dequantisation does. */
static bool grows(tuff_fusion *f, tuff_value *tensor)
{
    demand d = demand_of(f, NULL, tuff_node_of(f, tensor));
    int64_t spare = tuff_bytes_in(f->shapes, tensor);
    for (uint32_t i = 0; i < d.inputs.count && spare > 0; i++)
        spare -= tuff_bytes_in(f->shapes, d.inputs.items[i]);
    return (spare > 0 || d.inputs.count == 0) && d.cost <= MAX_REPEATED_COST;
}

/* Storing. */

static void add_to_group(tuff_fusion *f, tuff_group_plan *group, tuff_op *op)
{
    tuff_node *node = tuff_map_get(&f->nodes, op);
    group->inputs = demand_of(f, group, node).inputs;
    node->home = group;
    TUFF_PUSH(f->b->scratch, &group->ops, op);
}

static tuff_group_plan *start_group(tuff_fusion *f, tuff_op *root)
{
    tuff_group_plan *group = TUFF_NEW(f->b->scratch, tuff_group_plan, 1);
    group->domain = tuff_new_domain(f->shapes, root, tuff_nest_of(f->shapes, root)->reduced);
    group->is_constant = ((tuff_node *)tuff_map_get(&f->nodes, root))->is_constant;
    TUFF_PUSH(f->b->scratch, &f->groups, group);
    add_to_group(f, group, root);
    return group;
}

/* A view or a scalar stays where it is, so what it is made of is stored in its place. */
static void store(tuff_fusion *f, tuff_value *value, bool is_for_host)
{
    tuff_node *node = tuff_node_of(f, value);
    if (!node)
        return;
    if (is_generic(value->op) || value->op->code == TUFF_TENSOR_INSERT_SLICE) {
        tuff_plan_of(f, value)->is_stored = true;
        tuff_plan_of(f, value)->is_for_host |= is_for_host;
        (node->home ? node->home : start_group(f, value->op))->is_closed = true;
        return;
    }
    for (uint32_t i = 0; i < node->sources.count; i++)
        store(f, node->sources.items[i], is_for_host);
}

/* Whether a member is better computed from what it reads, by whoever uses it, than stored. */
static bool is_view_of_member(tuff_fusion *f, tuff_value *value, const tuff_node *node)
{
    if (tuff_is_reduction(f->shapes, value->op) || value->op == node->home->ops.items[0])
        return false;
    tuff_value *source = NULL;
    for (uint32_t i = 0; i < node->sources.count; i++) {
        tuff_value *other = node->sources.items[i];
        if (!tuff_is_tensor(other->type) || tuff_made_by(other, TUFF_TENSOR_EMPTY))
            continue;
        if (source)
            return false;
        source = other;
    }
    return source && (node->only_moves || (node->cost <= 2 && tuff_bytes_in(f->shapes, source) <
                                                                  tuff_bytes_in(f->shapes, value)));
}

/* Notes that `user`, which may be NULL for an op with no home, reads the value. */
static void use(tuff_fusion *f, const tuff_group_plan *user, tuff_value *value)
{
    const tuff_node *node = tuff_node_of(f, value);
    if (!node || !node->home || node->home == user || is_stored(f, value))
        return;
    node->home->is_closed = true;
    if (!is_view_of_member(f, value, node))
        store(f, value, false);
    else
        for (uint32_t i = 0; i < node->sources.count; i++)
            use(f, user, node->sources.items[i]);
}

/* Stores whatever in a value would be costly to compute more than once. */
static void make_cheap(tuff_fusion *f, const tuff_group_plan *user, tuff_value *value)
{
    const tuff_node *node = tuff_node_of(f, value);
    if (!node || is_stored(f, value) || (user && node->home == user))
        return;
    if (is_generic(value->op) && !node->only_moves && !node->home && !grows(f, value))
        store(f, value, false);
    else
        for (uint32_t i = 0; i < node->sources.count; i++)
            make_cheap(f, user, node->sources.items[i]);
}

/* As padding and joining read their sources: each element once, for a part of the result. */
static bool is_read_in_branch(const tuff_op *generic, const tuff_value *source)
{
    TUFF_EACH_NESTED_OP (op, generic)
        if (op->code == TUFF_TENSOR_EXTRACT && tuff_operand(op, 0) == source)
            return tuff_parent(op)->code == TUFF_SCF_IF;
    return false;
}

static bool is_read_again(tuff_fusion *f, const tuff_op *op, tuff_value *source)
{
    if (!tuff_is_tensor(source->type) || source->op->block != op->block)
        return true;
    if (!is_generic(op) || is_read_in_branch(op, source))
        return false;
    const tuff_nest *nest = tuff_nest_of(f->shapes, op);
    int64_t elements = tuff_bytes_in(f->shapes, source) / tuff_storage_bytes(source->type->element);
    return tuff_trips_of(nest, nest->parallel | nest->reduced) > elements + elements / 2;
}

/* Unlike a demand, it counts a source once for each place where it is read. */
static uint32_t count_copies(tuff_fusion *f, tuff_value *value, uint32_t so_far)
{
    const tuff_node *node = tuff_node_of(f, value);
    if (!node || is_stored(f, value) || so_far > MAX_INLINED_COST)
        return so_far;
    so_far += node->cost;
    for (uint32_t i = 0; i < node->sources.count; i++)
        so_far = count_copies(f, node->sources.items[i], so_far);
    for (uint32_t i = 0; i < node->repeats.count; i++)
        so_far = count_copies(f, node->repeats.items[i], so_far);
    return so_far;
}

/* Or a chain of stencils would give a kernel whose size is exponential in their number. */
static void limit_repeats(tuff_fusion *f, const tuff_group_plan *user, const tuff_node *node)
{
    for (uint32_t i = 0, copies = 0; i < node->repeats.count; i++) {
        tuff_value *source = node->repeats.items[i];
        if (user && tuff_node_of(f, source)->home == user)
            continue;
        uint32_t with_it = count_copies(f, source, copies);
        if (with_it > MAX_INLINED_COST)
            store(f, source, false);
        else
            copies = with_it;
    }
}

static void use_sources(tuff_fusion *f, const tuff_group_plan *user, const tuff_op *op)
{
    const tuff_node *node = tuff_map_get(&f->nodes, op);
    for (uint32_t i = 0; i < node->sources.count; i++) {
        tuff_value *source = node->sources.items[i];
        const tuff_node *maker = tuff_node_of(f, source);
        use(f, user, source);
        if (maker && (is_read_again(f, op, source) || (maker->is_constant && !node->is_constant)))
            make_cheap(f, user, source);
    }
    limit_repeats(f, user, node);
}

/* Stores the largest sources until a kernel of the op is within its limits. */
static void trim(tuff_fusion *f, const tuff_op *op)
{
    const tuff_node *node = tuff_map_get(&f->nodes, op);
    for (uint32_t round = 0; round < 4 * node->sources.count; round++) {
        demand all = demand_of(f, NULL, node);
        bool lacks_buffers = all.inputs.count + op->result_count > buffer_limit(f);
        if (!lacks_buffers && all.cost <= MAX_INLINED_COST + node->cost)
            return;
        tuff_value *largest = NULL;
        uint32_t most = 1;
        for (uint32_t i = 0; i < node->sources.count; i++) {
            demand d = {0};
            add_demand(f, NULL, node->sources.items[i], &d);
            uint32_t size = lacks_buffers ? d.inputs.count : d.cost;
            largest = size > most ? node->sources.items[i] : largest;
            most = (uint32_t)tuff_max(size, most);
        }
        if (!largest)
            return;
        store(f, largest, false);
    }
}

/* Joining. */

/* At most this many tensors are stored, if `op` joins and nothing after it does. */
static uint32_t count_outputs(tuff_fusion *f, const tuff_group_plan *group, const tuff_op *op)
{
    uint32_t outputs = op->result_count;
    for (uint32_t i = 0; i < group->ops.count; i++) {
        const tuff_op *member = group->ops.items[i];
        for (uint32_t k = 0; k < member->result_count; k++) {
            uint32_t users = 0;
            TUFF_EACH_USE (use, member->results[k])
                users += use->user != op && !tuff_map_get(&f->nodes, use->user) &&
                         use->user->code != TUFF_TENSOR_DIM;
            bool may_be_both = users > 1 && is_view_of_member(f, member->results[k],
                                                              tuff_map_get(&f->nodes, member));
            outputs += (users > 0) + may_be_both;
        }
    }
    return outputs;
}

/* Whether the kernel of the root can do more than finish each row. */
static bool can_walk_rows_again(const tuff_group_plan *group)
{
    const tuff_nest *root = group->domain->root;
    bool has_long_rows = tuff_trips_of(root, root->reduced) > LONG_ROW &&
                         tuff_trips_of(root, root->parallel) < FEW_ROWS;
    return root->kind != TUFF_IN_ORDER && !tuff_is_matrix_product(root) && !has_long_rows &&
           !group->attention;
}

static bool suits_kernel(tuff_fusion *f, const tuff_group_plan *group, tuff_op *op)
{
    const tuff_domain *d = group->domain;
    bool is_reduction = tuff_is_reduction(f->shapes, op);
    if (!is_reduction && !tuff_as_member(d, op).is_wide)
        return true;
    uint32_t reductions = 0;
    for (uint32_t i = 0; i < d->members.count; i++)
        reductions += tuff_is_reduction(f->shapes, d->members.items[i]->op);
    const tuff_nest *nest = is_reduction ? tuff_nest_of(f->shapes, op) : NULL;
    return can_walk_rows_again(group) &&
           (!nest || (nest->kind != TUFF_IN_ORDER && !tuff_is_matrix_product(nest) &&
                      reductions < MAX_REDUCTIONS));
}

static bool can_join(tuff_fusion *f, const tuff_group_plan *group, tuff_op *op)
{
    const tuff_node *node = tuff_map_get(&f->nodes, op);
    if (group->is_closed || group->ops.items[0]->block != op->block ||
        group->ops.count >= MAX_MEMBERS || group->is_constant != node->is_constant)
        return false;
    return tuff_fits_domain(group->domain, op) && suits_kernel(f, group, op);
}

static bool try_join(tuff_fusion *f, tuff_group_plan *group, tuff_op *op)
{
    if (!group || !can_join(f, group, op))
        return false;
    use_sources(f, group, op);
    demand d = demand_of(f, group, tuff_map_get(&f->nodes, op));
    if (group->is_closed || d.cost > 2 * MAX_INLINED_COST ||
        d.inputs.count + count_outputs(f, group, op) > buffer_limit(f))
        return false;
    add_to_group(f, group, op);
    tuff_add_member(group->domain, op);
    return true;
}

/* Of the open groups that it reads, the one that started last. */
static tuff_group_plan *latest_home(tuff_fusion *f, const tuff_node *node)
{
    for (uint32_t i = f->groups.count; i-- > 0 && f->groups.count - i <= MAX_BUFFERS;)
        for (uint32_t k = 0; k < node->sources.count; k++) {
            const tuff_node *maker = tuff_node_of(f, node->sources.items[k]);
            if (maker && maker->home == f->groups.items[i] && !maker->home->is_closed)
                return maker->home;
        }
    return NULL;
}

/* The last group that is not computed at load, if it reads something that the op does. */
static tuff_group_plan *neighbour_of(tuff_fusion *f, const tuff_node *node)
{
    tuff_group_plan *last = NULL;
    for (uint32_t i = f->groups.count; i-- > 0 && f->groups.count - i <= MAX_BUFFERS && !last;)
        last = f->groups.items[i]->is_constant == node->is_constant ? f->groups.items[i] : NULL;
    demand d = demand_of(f, NULL, node);
    for (uint32_t i = 0; last && i < d.inputs.count; i++)
        if (has_value(&last->inputs, d.inputs.items[i]))
            return last;
    return NULL;
}

/* Taking ops. */

static bool is_weight(const tuff_value *value)
{
    const tuff_op *op = value->op;
    bool is_load = op && (op->code == TUFF_ML_PROGRAM_GLOBAL_LOAD_CONST ||
                          op->code == TUFF_ML_PROGRAM_GLOBAL_LOAD);
    return op &&
           (tuff_is(op, TUFF_CONSTANT) || (op->code == TUFF_TENSOR_EMPTY && !op->operand_count) ||
            (is_load && !tuff_get(tuff_global_of(op), TUFF_KEY_IS_MUTABLE)));
}

/* Front ends compute a gather's subscripts in i64, and assert that they are in range. */
static bool computes_nothing(const tuff_op *op)
{
    const tuff_type *type = op->result_count == 1 ? tuff_result(op)->type : NULL;
    bool is_on_indices = type && ((tuff_is_integer_or_index(type) && type->width == 64) ||
                                  (tuff_is_bool(type) && op->code != TUFF_ARITH_CMPF));
    return (is_on_indices && !op->region_count) || tuff_is(op, TUFF_CONSTANT | TUFF_TERMINATOR) ||
           op->code == TUFF_TENSOR_EXTRACT || op->code == TUFF_SCF_IF || op->code == TUFF_CF_ASSERT;
}

/* Whether an operand gives elements of a tensor, other than those that an earlier one gives. */
static bool is_new_place(tuff_fusion *f, const tuff_op *op, uint32_t operand)
{
    if (!is_generic(op))
        return op->code == TUFF_TENSOR_EXTRACT && operand == 0;
    const tuff_attr *const *maps = tuff_nest_of(f->shapes, op)->linalg.maps;
    for (uint32_t i = 0; i < operand; i++)
        if (tuff_operand(op, i) == tuff_operand(op, operand) && maps[i] == maps[operand])
            return false;
    return true;
}

static tuff_node *add_node(tuff_fusion *f, tuff_op *op)
{
    tuff_node *node = TUFF_NEW(f->b->scratch, tuff_node, 1);
    *node = (tuff_node){.is_constant = true, .only_moves = !tuff_is_reduction(f->shapes, op)};
    for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op)) {
        node->cost += !tuff_is(inner, TUFF_CONSTANT | TUFF_TERMINATOR);
        node->only_moves &= inner == op || computes_nothing(inner);
        for (uint32_t i = 0; i < inner->operand_count; i++) {
            tuff_value *source = tuff_operand(inner, i);
            if (tuff_is_defined_inside(source, op) ||
                (op->code == TUFF_TENSOR_INSERT_SLICE && i == TUFF_INSERT_DESTINATION))
                continue;
            const tuff_node *maker = tuff_node_of(f, source);
            node->is_constant &= maker ? maker->is_constant : is_weight(source);
            if (maker && has_value(&node->sources, source) && is_new_place(f, inner, i))
                TUFF_PUSH(f->b->scratch, &node->repeats, source);
            if (maker || tuff_is_tensor(source->type))
                add_value(f, &node->sources, source);
        }
    }
    TUFF_PUSH(f->b->scratch, &f->ops, op);
    tuff_map_put(f->b->scratch, &f->nodes, op, node);
    return node;
}

static bool has_several_users(const tuff_op *op)
{
    const tuff_op *user = NULL;
    for (uint32_t i = 0; i < op->result_count; i++)
        TUFF_EACH_USE (use, op->results[i]) {
            if (user && use->user != user)
                return true;
            user = use->user;
        }
    return false;
}

/* Its kernel runs over the first product until the second is reached. */
static void take_step_of_attention(tuff_fusion *f, tuff_op *op, tuff_attention *attention)
{
    const tuff_node *first = tuff_map_get(&f->nodes, attention->domain->root->linalg.op);
    use_sources(f, first->home, op);
    tuff_group_plan *group = first->home ? first->home : start_group(f, op);
    if (op != group->ops.items[0])
        add_to_group(f, group, op);
    group->attention = attention;
    group->is_closed = tuff_map_get(&attention->domain->by_op, op) != NULL;
    if (!group->is_closed)
        group->domain = tuff_new_domain(f->shapes, op, tuff_nest_of(f->shapes, op)->reduced);
}

static void take_tensor_op(tuff_fusion *f, tuff_op *op)
{
    const tuff_node *node = add_node(f, op);
    tuff_choose_layouts(f, op);
    tuff_attention *attention = tuff_map_get(&f->attentions, op);
    if (attention) {
        take_step_of_attention(f, op, attention);
        return;
    }
    bool is_reduction = tuff_is_reduction(f->shapes, op);
    tuff_group_plan *home = latest_home(f, node);
    if (try_join(f, home || !is_reduction ? home : neighbour_of(f, node), op))
        return;
    use_sources(f, NULL, op);
    trim(f, op);
    demand d = demand_of(f, NULL, node);
    bool is_costly = d.cost > MAX_REPEATED_COST || d.inputs.count > MAX_REPEATED_INPUTS;
    if (is_reduction || (is_generic(op) && is_costly && has_several_users(op)))
        start_group(f, op);
}

/* A copy of an operand that is stored with the given minor axis, or as it is for -1. */
static tuff_value *copy_operand(tuff_fusion *f, tuff_op *op, uint32_t operand, int minor)
{
    tuff_before(f->b, op);
    tuff_value *source = tuff_operand(op, operand);
    tuff_value *copy =
        tuff_copy_tensor(f->b, source, tuff_permuted_empty(f->b, source, -1), -1, true);
    tuff_set_operand(op, operand, copy);
    add_node(f, copy->op);
    use_sources(f, NULL, copy->op);
    trim(f, copy->op);
    start_group(f, copy->op);
    if (minor >= 0) {
        tuff_plan_of(f, copy)->minor = minor;
        store(f, copy, false);
    }
    return copy;
}

static void take_generic(tuff_fusion *f, tuff_op *op)
{
    if (!tuff_map_get(&f->attentions, op))
        tuff_fold_broadcast_batch(f->shapes, op);
    const tuff_nest *nest = tuff_nest_of(f->shapes, op);
    for (uint32_t i = 0; i < nest->linalg.input_count; i++) {
        int minor = tuff_wanted_minor(f, op, i);
        if (minor >= 0)
            copy_operand(f, op, i, minor);
    }
    take_tensor_op(f, op);
    if (!tuff_has_used_result(op) && !tuff_is_removable(op)) /* so that its assertion runs */
        store(f, tuff_result(op), false);
}

/* The slice is written by the kernel that computes it. */
static void take_insertion(tuff_fusion *f, tuff_op *op)
{
    store(f, tuff_operand(op, TUFF_INSERT_DESTINATION), true);
    const tuff_node *source = tuff_node_of(f, tuff_operand(op, 0));
    tuff_group_plan *group = source ? source->home : NULL;
    bool is_reachable = group && !group->is_closed && group->ops.items[0]->block == op->block &&
                        tuff_member_of(group->domain, tuff_operand(op, 0)) &&
                        group->inputs.count + count_outputs(f, group, op) + 1 < buffer_limit(f);
    if (!is_reachable)
        group = tuff_node_of(f, copy_operand(f, op, 0, -1))->home;
    add_node(f, op)->is_constant = false;
    use_sources(f, group, op);
    add_to_group(f, group, op);
    store(f, tuff_result(op), true);
}

/* What a kernel cannot do. */

static const char *obstacle_in_type(const tuff_builder *b, const tuff_type *type)
{
    tuff_scalar scalar;
    if (!tuff_held_as(tuff_lane_type(type->kind == TUFF_TYPE_TENSOR ? type->element : type),
                      &scalar))
        return "has a type that a kernel cannot have";
    return scalar == TUFF_F64 && !b->target->shaderFloat64 && !b->module->flags.demote_f64
               ? "needs shaderFloat64, which the target lacks"
               : NULL;
}

static const char *obstacle_in_types(const tuff_builder *b, const tuff_op *op)
{
    const char *reason = NULL;
    for (uint32_t i = 0; i < op->operand_count && !reason; i++)
        reason = obstacle_in_type(b, tuff_operand(op, i)->type);
    for (uint32_t i = 0; i < op->result_count && !reason; i++)
        reason = obstacle_in_type(b, op->results[i]->type);
    return reason;
}

static const char *obstacle_in_body(const tuff_builder *b, const tuff_op *op)
{
    bool reads = op->code == TUFF_TENSOR_EXTRACT ||
                 (op->code == TUFF_TENSOR_DIM && tuff_constant_of(tuff_operand(op, 1)));
    for (uint32_t i = 0; i < op->operand_count + op->result_count && !reads; i++)
        if (tuff_is_tensor(
                (i < op->operand_count ? tuff_operand(op, i) : op->results[i - op->operand_count])
                    ->type))
            return "works on a whole tensor for each element";
    if (!reads && op->code != TUFF_CF_ASSERT && op->code != TUFF_LINALG_INDEX &&
        !tuff_is(op, TUFF_PURE | TUFF_NESTED_EFFECTS | TUFF_TERMINATOR))
        return "has an effect that threads would have in no order";
    for (uint32_t i = 0; i < op->region_count; i++)
        if (op->regions[i].first != op->regions[i].last)
            return "has several blocks";
    /* A constant that is only rounded needs nothing of the device. */
    bool is_folded = tuff_is(op, TUFF_CONSTANT) ||
                     (op->code == TUFF_ARITH_TRUNCF && tuff_constant_of(tuff_operand(op, 0)));
    return is_folded ? NULL : obstacle_in_types(b, op);
}

static bool runs_on_device(tuff_fusion *f, const tuff_op *generic, bool says_why)
{
    const tuff_op *culprit = generic;
    const char *reason = generic->result_count && tuff_nest_of(f->shapes, generic)->writes_each_once
                             ? obstacle_in_types(f->b, generic)
                             : "does not write each element of its results once";
    for (const tuff_op *op = generic; !reason && (op = tuff_walk_into(op, generic)); culprit = op)
        reason = obstacle_in_body(f->b, op);
    if (reason && says_why)
        tuff_report_host_work(f->b->module, culprit->location,
                              "a linalg op stays on the host: '%s' op %s", culprit->info->name,
                              reason);
    return !reason;
}

/* The host must know every size, and walks no long chain of scalars. */
static bool can_recompute(tuff_fusion *f, const tuff_op *op)
{
    bool is_slice = op->code == TUFF_TENSOR_EXTRACT_SLICE || op->code == TUFF_TENSOR_INSERT_SLICE;
    bool is_scalar = op->result_count == 1 && tuff_is_scalar(tuff_result(op)->type) &&
                     !op->region_count && op->code != TUFF_TENSOR_DIM;
    if (!(is_slice || tuff_is_reshape(op) || is_scalar) || obstacle_in_types(f->b, op))
        return false;
    for (uint32_t i = 0; i < op->operand_count && !tuff_is_reshape(op); i++)
        if (tuff_is_past_range(f->b->target, tuff_operand(op, i)->type))
            return false;
    tuff_span offsets = is_slice ? tuff_operand_group(op, tuff_slice_group(op, TUFF_SLICE_OFFSETS))
                                 : (tuff_span){1, is_scalar ? op->operand_count : 0};
    demand d = {0};
    bool reads_device = op->code == TUFF_TENSOR_EXTRACT;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        bool has_node = tuff_node_of(f, tuff_operand(op, i));
        if (has_node && i >= offsets.first + offsets.count)
            return false;
        reads_device |= has_node;
        if (has_node && !is_generic(tuff_operand(op, i)->op) &&
            !tuff_node_of(f, tuff_operand(op, i))->home)
            add_demand(f, NULL, tuff_operand(op, i), &d);
    }
    return d.cost <= (is_scalar ? MAX_REPEATED_COST : 2 * MAX_INLINED_COST) &&
           (!is_scalar || (reads_device && !obstacle_in_body(f->b, op)));
}

static void take_block(tuff_fusion *f, tuff_block *block);

/* Whether the ops in its regions get no groups. */
static bool is_opaque(const tuff_op *op)
{
    return is_generic(op) || tuff_is_group(op) || op->code == TUFF_GPU_LAUNCH ||
           tuff_get_named(op, TUFF_SMALL_OPS_ATTR);
}

static void take_host_op(tuff_fusion *f, tuff_op *op)
{
    for (uint32_t i = 0; i < op->operand_count; i++)
        store(f, tuff_operand(op, i), true);
    if (is_opaque(op)) {
        TUFF_EACH_NESTED_OP (inner, op)
            for (uint32_t i = 0; i < inner->operand_count; i++)
                store(f, tuff_operand(inner, i), true);
        return;
    }
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            take_block(f, block);
}

/* An operand that is there only for its sizes must not keep what made it alive. */
static void drop_unread_operands(tuff_fusion *f, tuff_op *generic)
{
    tuff_before(f->b, generic);
    for (uint32_t i = 0; i < generic->operand_count; i++) {
        tuff_value *operand = tuff_operand(generic, i);
        if (operand->type->kind == TUFF_TYPE_TENSOR && !tuff_made_by(operand, TUFF_TENSOR_EMPTY) &&
            !tuff_body(generic, 0)->arguments[i]->uses)
            tuff_set_operand(generic, i, tuff_permuted_empty(f->b, operand, -1));
    }
}

/* Before any group is formed, since one whose root is not needed could not be built. */
static void drop_unread_work(tuff_builder *b, tuff_op *function)
{
    tuff_fusion f = {b, tuff_new_shapes(b)};
    for (tuff_op *op = tuff_walk_into(function, function); op;
         op = is_opaque(op) ? tuff_walk_past(op, function) : tuff_walk_into(op, function)) {
        tuff_before(&f.shapes->host, op);
        if (is_generic(op) && runs_on_device(&f, op, false))
            drop_unread_operands(&f, op);
    }
    tuff_erase_dead_ops(function);
}

static void note_attention(tuff_fusion *f, tuff_op *product)
{
    enum { LEAST_BUFFERS = 8 };
    tuff_attention *found =
        buffer_limit(f) >= LEAST_BUFFERS ? tuff_find_attention(f->shapes, product) : NULL;
    for (uint32_t i = 0; found && i < found->domain->members.count; i++) {
        const tuff_op *op = found->domain->members.items[i]->op;
        if (tuff_map_get(&f->attentions, op) ||
            !(is_generic(op) ? runs_on_device(f, op, false) : can_recompute(f, op)))
            return;
    }
    for (uint32_t i = 0; found && i < found->domain->members.count; i++)
        tuff_map_put(f->b->scratch, &f->attentions, found->domain->members.items[i]->op, found);
    tuff_map_put(f->b->scratch, &f->attentions, product, found);
}

static void take_block(tuff_fusion *f, tuff_block *block)
{
    TUFF_EACH_OP (op, block) {
        tuff_before(&f->shapes->host, op);
        if (is_generic(op) && runs_on_device(f, op, false))
            note_attention(f, op);
    }
    TUFF_EACH_OP (op, block) {
        tuff_before(&f->shapes->host, op);
        if (is_generic(op) ? !runs_on_device(f, op, true) : !can_recompute(f, op)) {
            take_host_op(f, op);
        } else if (is_generic(op)) {
            take_generic(f, op);
        } else if (op->code == TUFF_TENSOR_INSERT_SLICE) {
            take_insertion(f, op);
        } else if (tuff_is_tensor(tuff_result(op)->type)) {
            take_tensor_op(f, op);
        } else {
            add_node(f, op);
            use_sources(f, NULL, op);
        }
    }
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    drop_unread_work(b, function);
    tuff_fusion f = {b, tuff_new_shapes(b)};
    TUFF_EACH_BLOCK (block, &function->regions[0])
        take_block(&f, block);
    tuff_build_groups(&f, function);
}

static bool concerns(tuff_opcode code)
{
    return code == TUFF_LINALG_GENERIC || code == TUFF_TENSOR_INSERT_SLICE;
}

const tuff_pass tuff_pass_fuse_tensors = {
    .name = "fuse-tensors",
    .summary = "Gather tensor ops into groups, each of which becomes one kernel",
    .scope = TUFF_ON_HOST_FUNCTIONS,
    .run = run,
    .concerns = concerns,
};
