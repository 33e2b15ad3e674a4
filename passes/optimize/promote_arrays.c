/* Private arrays into values. Each scalar of an array whose subscripts are all constant is a
 * variable. A walk keeps the present value of each: a store sets it, and a load is replaced by it.
 * A branch gains a result, and a loop a carried value, for each variable that is set inside it.
 *
 *   memref.store %x, %array[%c1]   ->   %y = math.exp %x
 *   %v = memref.load %array[%c1]
 *   %y = math.exp %v
 */
#include "passes/optimize/optimize.h"

#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"

enum { MAX_LANES = 1024 };

typedef struct array {
    const tuff_value *root;
    int64_t lanes;
    bool is_promoted;
    uint32_t first; /* its first variable */
} array;

typedef struct variable {
    const tuff_type *type;
    tuff_value *value;     /* NULL until it is set */
    const tuff_op *set_in; /* the last op that was searched and found to set it */
} variable;

typedef struct promoter {
    tuff_builder *b;
    tuff_map arrays; /* by root, and by each view of one */
    TUFF_LIST(array *) found;
    TUFF_LIST(variable) variables;
} promoter;

typedef TUFF_LIST(variable *) variable_list;

int64_t tuff_promotable_lanes(tuff_allocation_site allocation)
{
    const tuff_type *type = allocation.root->type;
    if (allocation.kind != TUFF_ALLOCATION_PRIVATE || type->layout ||
        !tuff_is_scalar(tuff_lane_type(type->element)))
        return 0;
    int64_t count = tuff_element_count(type);
    int64_t lanes = count > 0 && count <= MAX_LANES ? count * tuff_element_count(type->element) : 0;
    return lanes <= MAX_LANES ? lanes : 0;
}

static bool is_small(int64_t number)
{
    return number >= 0 && number <= MAX_LANES;
}

/* The first lane of its array that an access reaches; negative unless that is a constant, and the
 * rest follow it. */
static int64_t first_lane(const tuff_access *access)
{
    const tuff_type *type = access->memref->type, *accessed = access->value->type;
    int64_t strides[TUFF_MAX_RANK], position = 0;
    if (!tuff_strides_of(type, strides, &position) || !is_small(position))
        return -1;
    bool is_row = tuff_is_scalar(type->element) && accessed->rank == 1 && type->rank > 0 &&
                  strides[type->rank - 1] == 1;
    if (accessed != type->element && !is_row)
        return -1;
    for (uint32_t i = 0; i < type->rank; i++) {
        int64_t index = 0;
        if (!tuff_constant_int(tuff_operand(access->op, access->indices.first + i), &index) ||
            !is_small(index) || !is_small(strides[i]))
            return -1;
        position += index * strides[i];
    }
    return position * tuff_element_count(type->element);
}

/* Whether only structured ops lie between `op` and the block that defines `root`. */
static bool is_reached_plainly(const tuff_op *op, const tuff_value *root)
{
    while (op->block != tuff_defining_block(root)) {
        op = tuff_parent(op);
        if (!tuff_is_structured(op))
            return false;
    }
    return true;
}

static void check_use(promoter *p, array *target, tuff_op *op, uint32_t operand)
{
    tuff_access access;
    if (tuff_is(op, TUFF_VIEW) && operand == 0 && op->code != TUFF_MEMREF_VIEW &&
        tuff_result(op)->type->element == target->root->type->element) {
        tuff_map_put(p->b->scratch, &p->arrays, tuff_result(op), target);
        return;
    }
    int64_t first =
        tuff_access_of(op, &access) && operand == access.stores ? first_lane(&access) : -1;
    if (first < 0 || first + tuff_element_count(access.value->type) > target->lanes ||
        !is_reached_plainly(op, target->root))
        target->is_promoted = false;
}

static void find_array(promoter *p, tuff_value *value)
{
    bool is_candidate = value->uses && value->type->kind == TUFF_TYPE_MEMREF;
    int64_t lanes = is_candidate ? tuff_promotable_lanes(tuff_allocation_site_of(value)) : 0;
    if (lanes == 0)
        return;
    array *found = TUFF_NEW(p->b->scratch, array, 1);
    *found = (array){value, lanes, .is_promoted = !tuff_defining_block(value)->region->first->next};
    tuff_map_put(p->b->scratch, &p->arrays, value, found);
    TUFF_PUSH(p->b->scratch, &p->found, found);
}

static void find_variables(promoter *p, tuff_op *root)
{
    const tuff_block *entry = tuff_body(root, 0);
    for (uint32_t i = 0; i < entry->argument_count; i++)
        find_array(p, entry->arguments[i]);
    if (p->found.count == 0 && !tuff_may_hold(p->b->module, TUFF_MEMREF_ALLOCA))
        return;
    TUFF_EACH_NESTED_OP (op, root) {
        if (op->code == TUFF_MEMREF_ALLOCA)
            find_array(p, tuff_result(op));
        for (uint32_t i = 0; i < op->operand_count && p->found.count > 0; i++) {
            tuff_value *operand = tuff_operand(op, i);
            array *target =
                tuff_is_memref(operand->type) ? tuff_map_get(&p->arrays, operand) : NULL;
            if (target)
                check_use(p, target, op, i);
        }
    }
    for (uint32_t i = 0; i < p->found.count; i++) {
        array *found = p->found.items[i];
        found->first = p->variables.count;
        for (int64_t lane = 0; found->is_promoted && lane < found->lanes; lane++)
            TUFF_PUSH(p->b->scratch, &p->variables,
                      ((variable){tuff_lane_type(found->root->type->element)}));
    }
}

/* The array that the op loads from or stores to, if that is promoted. */
static const array *array_accessed(const promoter *p, tuff_op *op, tuff_access *access)
{
    const array *target =
        tuff_access_of(op, access) ? tuff_map_get(&p->arrays, access->memref) : NULL;
    return target && target->is_promoted ? target : NULL;
}

/* Reading memory that was never written may give anything; here it gives zero. */
static tuff_value *value_of(tuff_builder *b, const variable *v)
{
    return v->value ? v->value : tuff_const_bits(b, v->type, 0);
}

static void promote_access(promoter *p, const array *target, const tuff_access *access)
{
    tuff_builder *b = p->b;
    variable *first = &p->variables.items[target->first + first_lane(access)];
    uint32_t count = (uint32_t)tuff_element_count(access->value->type);
    tuff_before(b, access->op);
    if (access->stores) {
        tuff_values lanes = tuff_to_lanes(b, access->value);
        for (uint32_t i = 0; i < count; i++)
            first[i].value = lanes.items[i];
    } else {
        tuff_value **lanes = TUFF_NEW(b->scratch, tuff_value *, count);
        for (uint32_t i = 0; i < count; i++)
            lanes[i] = value_of(b, &first[i]);
        if (access->value->type->kind == TUFF_TYPE_VECTOR)
            tuff_replace_with_lanes(b, access->value, (tuff_values){lanes, count});
        else
            tuff_replace_uses(access->value, lanes[0]);
    }
    tuff_erase_op(access->op);
}

/* The variables that outlive `op`, and are set inside it. */
static variable_list variables_set_in(promoter *p, tuff_op *op)
{
    variable_list set = {0};
    TUFF_EACH_NESTED_OP (inner, op) {
        tuff_access access;
        const array *target = array_accessed(p, inner, &access);
        if (!target || !access.stores || tuff_is_defined_inside(target->root, op))
            continue;
        variable *v = &p->variables.items[target->first + first_lane(&access)];
        for (int64_t lanes = tuff_element_count(access.value->type); lanes > 0; lanes--, v++) {
            if (v->set_in != op)
                TUFF_PUSH(p->b->scratch, &set, v);
            v->set_in = op;
        }
    }
    return set;
}

static void pass_variables(tuff_builder *b, tuff_op *op, variable_list set)
{
    tuff_before(b, op);
    for (uint32_t i = 0; i < set.count; i++)
        tuff_append_operand(b->module, op, value_of(b, set.items[i]));
}

static void promote_in(promoter *p, tuff_block *block);

static void promote_through(promoter *p, tuff_op *op)
{
    tuff_builder *b = p->b;
    variable_list set = variables_set_in(p, op);
    bool is_loop = tuff_is(op, TUFF_LOOP);
    tuff_value **before = TUFF_NEW(b->scratch, tuff_value *, set.count);
    for (uint32_t i = 0; i < set.count; i++)
        before[i] = set.items[i]->value;
    if (is_loop)
        pass_variables(b, op, set);
    if (op->code == TUFF_SCF_IF && set.count > 0 && !tuff_body(op, TUFF_IF_ELSE)) {
        tuff_at_end(b, tuff_new_block(b->module, &op->regions[TUFF_IF_ELSE], TUFF_NO_TYPES));
        tuff_end(b, op, TUFF_NO_VALUES);
    }

    for (uint32_t region = 0; region < op->region_count; region++)
        TUFF_EACH_BLOCK (body, &op->regions[region]) {
            for (uint32_t i = 0; i < set.count; i++)
                set.items[i]->value =
                    is_loop ? tuff_add_argument(b->module, body, set.items[i]->type) : before[i];
            promote_in(p, body);
            if (set.count > 0)
                pass_variables(b, body->last, set);
        }
    for (uint32_t i = 0; i < set.count; i++)
        set.items[i]->value = tuff_add_result(b->module, op, set.items[i]->type);
}

static void promote_in(promoter *p, tuff_block *block)
{
    for (tuff_op *op = block->first; op; op = op->next) {
        tuff_access access;
        const array *target = op->block ? array_accessed(p, op, &access) : NULL;
        if (target)
            promote_access(p, target, &access);
        else if (op->region_count > 0)
            promote_through(p, op);
    }
}

void tuff_promote_private_arrays(tuff_builder *b, tuff_op *root)
{
    promoter p = {b};
    find_variables(&p, root);
    if (p.variables.count == 0)
        return;
    TUFF_EACH_BLOCK (block, &root->regions[0])
        promote_in(&p, block);
    tuff_erase_dead_ops(root);
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    tuff_promote_private_arrays(b, kernel);
}

const tuff_pass tuff_pass_promote_private_arrays = {
    .name = "promote-private-arrays",
    .summary = "Keep private arrays whose subscripts are all constant in registers",
    .scope = TUFF_ON_DEVICE_FUNCTIONS,
    .optimizes = true,
    .run = run,
};
