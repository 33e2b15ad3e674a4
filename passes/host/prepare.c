/* The first step of --bufferize. It stays on tensors, and leaves fewer kinds of op to think about:
 * control flow is structured, no generic is outside a group, each tensor.empty has one user, and
 * the sizes of a group's results are known before it. Each rewrite removes an op of a kind that
 * none builds. */
#include "passes/host/bufferize.h"

#include "ir/dialect/linalg.h"
#include "ir/dialect/memref.h"
#include "passes/control/control.h"

/* Updates. */

static tuff_value *yielded_as(const tuff_value *result)
{
    return tuff_operand(tuff_body(result->op, 0)->last, result->index);
}

tuff_op *tuff_yielded_insertion(const tuff_value *result)
{
    tuff_op *op = tuff_made_by(yielded_as(result), TUFF_TENSOR_INSERT_SLICE);
    return op && tuff_parent(op) == result->op && tuff_has_one_use(tuff_result(op)) &&
                   !tuff_is_defined_inside(tuff_operand(op, TUFF_INSERT_DESTINATION), result->op)
               ? op
               : NULL;
}

/* A left-over thread may not read what is updated in place, and runs the body on a zero instead. */
static bool can_run_on_zeros(const tuff_op *generic)
{
    TUFF_EACH_NESTED_OP (op, generic)
        if (op->code == TUFF_CF_ASSERT || tuff_is(op, TUFF_LOOP))
            return false;
    return true;
}

/* Only of a group with one result: otherwise a thread could read what another has overwritten. */
static tuff_value *overwritable_output(const tuff_value *result)
{
    const tuff_value *yielded = yielded_as(result);
    const tuff_op *generic = tuff_made_by(yielded, TUFF_LINALG_GENERIC);
    if (!generic || tuff_parent(generic) != result->op || result->op->result_count > 1 ||
        generic->result_count > 1 || !tuff_has_one_use(yielded) || !can_run_on_zeros(generic))
        return NULL;
    tuff_value *output = tuff_group_operand(generic, TUFF_LINALG_OUTPUTS);
    return tuff_is_defined_inside(output, result->op) ? NULL : output;
}

tuff_value *tuff_updated_tensor(const tuff_value *result)
{
    const tuff_op *op = result->op;
    if (tuff_is_group(op) && !(op = tuff_yielded_insertion(result)))
        return overwritable_output(result);
    bool inserts = op->code == TUFF_TENSOR_INSERT || op->code == TUFF_TENSOR_INSERT_SLICE;
    return inserts ? tuff_operand(op, TUFF_INSERT_DESTINATION) : NULL;
}

static const tuff_value *viewed_tensor(const tuff_value *tensor)
{
    while (tensor->op && tuff_is_tensor_view(tensor->op))
        tensor = tuff_operand(tensor->op, 0);
    return tensor;
}

/* A slice that moves within one tensor is set aside first, which spares copying the whole. */
static void separate_slice(tuff_builder *b, tuff_op *insertion)
{
    tuff_value *slice = tuff_operand(insertion, TUFF_INSERT_SOURCE);
    if (viewed_tensor(slice) != viewed_tensor(tuff_operand(insertion, TUFF_INSERT_DESTINATION)))
        return;
    const tuff_draft draft = {TUFF_BUFFERIZATION_ALLOC_TENSOR, .operands = TUFF_VALUES(slice),
                              .group_sizes = (const uint32_t[]){0, 1, 0},
                              .results = TUFF_TYPES(slice->type)};
    tuff_set_operand(insertion, TUFF_INSERT_SOURCE, tuff_result(tuff_make(b, &draft)));
}

/* Groups. */

/* Moves what computes the operands of `user`, from `first` on, to just before the group. */
static void move_operands_out(tuff_builder *b, tuff_op *group, const tuff_op *user, uint32_t first)
{
    tuff_block *body = tuff_body(group, 0);
    tuff_map needed = {0};
    for (uint32_t i = first; i < user->operand_count; i++)
        if (tuff_defining_block(tuff_operand(user, i)) == body)
            tuff_map_put(b->scratch, &needed, tuff_operand(user, i)->op, group);
    tuff_op *next = group;
    for (tuff_op *op = needed.count ? body->last : NULL, *previous; op; op = previous) {
        previous = op->prev;
        if (!tuff_map_get(&needed, op))
            continue;
        for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
            for (uint32_t i = 0; i < inner->operand_count; i++)
                if (tuff_operand(inner, i)->op)
                    tuff_map_put(b->scratch, &needed, tuff_operand(inner, i)->op, group);
        tuff_place_op(b->module, op, group->block, next);
        next = op;
    }
}

static bool reads_destination(const tuff_op *group, const tuff_op *insertion)
{
    const tuff_use *own = &insertion->operands[TUFF_INSERT_DESTINATION];
    TUFF_EACH_NESTED_OP (op, group)
        for (const tuff_use *use = op->operands; use < op->operands + op->operand_count; use++)
            if (use != own && tuff_is_tensor(use->value->type) && !tuff_is_shape_query(op) &&
                viewed_tensor(use->value) == viewed_tensor(own->value))
                return true;
    return false;
}

/* Whether the kernel works out where the slice goes, from data that the host must not read. */
static bool is_placed_by_group(const tuff_op *group, const tuff_op *insertion)
{
    tuff_span offsets =
        tuff_operand_group(insertion, tuff_slice_group(insertion, TUFF_SLICE_OFFSETS));
    for (uint32_t i = offsets.first; i < offsets.first + offsets.count; i++)
        if (tuff_is_defined_inside(tuff_operand(insertion, i), group))
            return true;
    return false;
}

/* The group then yields the slice. Otherwise the whole destination would have to be copied. */
static void move_insertion_out(tuff_builder *b, tuff_value *result, tuff_op *insertion)
{
    tuff_op *group = result->op;
    tuff_value *slice = tuff_operand(insertion, TUFF_INSERT_SOURCE);
    move_operands_out(b, group, insertion, TUFF_INSERT_DESTINATION);
    tuff_set_operand(tuff_body(group, 0)->last, result->index, slice);
    tuff_place_op(b->module, insertion, group->block, group->next);
    tuff_replace_uses(result, tuff_result(insertion));
    result->type = slice->type;
    tuff_set_operand(insertion, TUFF_INSERT_SOURCE, result);
}

static void prepare_group(tuff_builder *b, tuff_op *group, tuff_map *shapes)
{
    for (uint32_t i = 0; i < group->result_count; i++) {
        tuff_value *result = group->results[i];
        if (result->type->kind != TUFF_TYPE_TENSOR || tuff_body(group, 0)->next)
            tuff_invalid(b->module, group,
                         "is a group, so it must be one block that yields ranked tensors");
        tuff_op *insertion = tuff_yielded_insertion(result);
        if (insertion &&
            (!reads_destination(group, insertion) || is_placed_by_group(group, insertion)))
            continue;
        if (insertion)
            move_insertion_out(b, result, insertion);
        tuff_before(b, tuff_body(group, 0)->last);
        tuff_values sizes = tuff_tensor_sizes(b, yielded_as(result));
        tuff_op *shape = tuff_tensor_empty(b, result->type, sizes)->op;
        move_operands_out(b, group, shape, 0);
        tuff_place_op(b->module, shape, group->block, group);
        tuff_map_put(b->scratch, shapes, result, tuff_result(shape));
    }
}

/* The bufferization dialect. */

/* The op of `block` after which nothing uses the memref; NULL if the program frees it or hands it
 * on. */
static tuff_op *last_borrower(tuff_builder *b, tuff_value *memref, tuff_block *block)
{
    tuff_map users = {0};
    tuff_value_list views = {0};
    TUFF_PUSH(b->scratch, &views, memref);
    tuff_map_put(b->scratch, &users, memref->op, memref);
    for (uint32_t i = 0; i < views.count; i++) {
        TUFF_EACH_USE (use, views.items[i]) {
            tuff_op *user = use->user;
            bool hands_on = tuff_is(user, TUFF_TERMINATOR) || user->code == TUFF_MEMREF_DEALLOC ||
                            user->code == TUFF_BUFFERIZATION_DEALLOC ||
                            user->code == TUFF_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX ||
                            (user->code == TUFF_MEMREF_STORE && tuff_use_index(use) == 0);
            for (uint32_t k = 0; k < user->result_count; k++)
                hands_on |= tuff_is_memref(user->results[k]->type) && !tuff_is(user, TUFF_VIEW);
            if (hands_on)
                return NULL;
            if (tuff_is(user, TUFF_VIEW))
                TUFF_PUSH(b->scratch, &views, tuff_result(user));
            while (user && user->block != block)
                user = tuff_parent(user);
            if (!user)
                return NULL;
            tuff_map_put(b->scratch, &users, user, memref);
        }
    }
    tuff_op *last = memref->op;
    for (uint32_t found = 1; found < users.count; found += tuff_map_get(&users, last) != NULL)
        last = last->next;
    return last;
}

/* A new allocation for the result of `op`, in the shape of its operand. */
static tuff_value *allocate_result(tuff_builder *b, const tuff_op *op, tuff_value *source)
{
    const tuff_type *type = tuff_result(op)->type;
    int64_t strides[TUFF_MAX_RANK], offset;
    if (type->kind != TUFF_TYPE_MEMREF || !tuff_strides_of(type, strides, &offset))
        return tuff_allocate_like(b, source);
    bool is_settled = offset != TUFF_DYNAMIC && tuff_count_dynamic(strides, type->rank) == 0;
    type = tuff_memref_type(b->ctx, type->element, type->rank, type->sizes,
                            is_settled ? type->layout : NULL, type->space);
    tuff_values sizes = tuff_dynamic_values(b, tuff_tensor_sizes(b, source), type->sizes);
    return tuff_memref_allocate(b, TUFF_MEMREF_ALLOC, type, sizes);
}

static bool lower_to_buffer(tuff_builder *b, tuff_op *op)
{
    tuff_value *tensor = tuff_operand(op, 0);
    while (tensor->type->kind != TUFF_TYPE_TENSOR && tuff_made_by(tensor, TUFF_TENSOR_CAST))
        tensor = tuff_operand(tensor->op, 0);
    if (tensor->type->kind != TUFF_TYPE_TENSOR)
        tuff_unsupported(b->module, op, "needs a tensor whose rank is known");
    tuff_op *last = last_borrower(b, tuff_result(op), op->block);
    tuff_value *memref = allocate_result(b, op, tensor);
    tuff_materialize(b, tensor, memref);
    tuff_value *result = tuff_cast(b, TUFF_MEMREF_CAST, memref, tuff_result(op)->type);
    if (last) {
        tuff_after(b, last);
        tuff_deallocate(b, memref);
    }
    return tuff_replace(op, result);
}

static bool lower_clone(tuff_builder *b, tuff_op *op)
{
    tuff_value *memref = allocate_result(b, op, tuff_operand(op, 0));
    tuff_copy_memref(b, tuff_operand(op, 0), memref);
    return tuff_replace(op, tuff_cast(b, TUFF_MEMREF_CAST, memref, tuff_result(op)->type));
}

/* Frees each allocation once, if its condition holds and it is not retained. */
static bool lower_dealloc(tuff_builder *b, tuff_op *op)
{
    tuff_values memrefs = tuff_group_values(b->module, op, TUFF_DEALLOC_MEMREFS);
    tuff_values conditions = tuff_group_values(b->module, op, TUFF_DEALLOC_CONDITIONS);
    tuff_values retained = tuff_group_values(b->module, op, TUFF_DEALLOC_RETAINED);
    tuff_values all = tuff_joined_values(b->module, retained, memrefs);
    tuff_value **addresses = TUFF_NEW(b->scratch, tuff_value *, all.count);
    tuff_value **is_owned = TUFF_NEW(b->scratch, tuff_value *, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        addresses[i] = tuff_apply(b, TUFF_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                                  tuff_scalar_type(b->ctx, TUFF_INDEX), TUFF_VALUES(all.items[i]));
        is_owned[i] =
            i < retained.count ? tuff_const_bool(b, false) : conditions.items[i - retained.count];
    }
    for (uint32_t i = retained.count; i < all.count; i++) {
        tuff_value *frees = is_owned[i];
        for (uint32_t k = 0; k < i; k++) {
            tuff_value *spares = tuff_cmpi(b, TUFF_EQ, addresses[i], addresses[k]);
            tuff_value *both =
                tuff_binary(b, TUFF_ARITH_ANDI, spares, is_owned[k < retained.count ? i : k]);
            if (k < retained.count)
                is_owned[k] = tuff_binary(b, TUFF_ARITH_ORI, is_owned[k], both);
            frees = tuff_binary(b, TUFF_ARITH_ANDI, frees, tuff_not(b, both));
        }
        tuff_op *branch = tuff_if_begin(b, frees, TUFF_NO_TYPES);
        tuff_deallocate(b, all.items[i]);
        tuff_end(b, branch, TUFF_NO_VALUES);
    }
    tuff_replace_op(op, (tuff_values){is_owned, retained.count});
    return true;
}

/* Other ops. */

static tuff_value *any_tensor(tuff_builder *b, const tuff_type *type)
{
    tuff_value *sizes[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < type->rank; i++)
        sizes[i] = tuff_const_index(b, 0);
    const tuff_type *ranked = tuff_tensor_type(b->ctx, type->element, type->rank, type->sizes);
    tuff_value *empty = tuff_tensor_empty(b, ranked, (tuff_values){sizes, type->rank});
    return tuff_cast(b, TUFF_TENSOR_CAST, empty, type);
}

static bool lower_select(tuff_builder *b, tuff_op *op)
{
    tuff_op *branch = tuff_if_begin(b, tuff_operand(op, 0), TUFF_TYPES(tuff_result(op)->type));
    tuff_if_else(b, branch, TUFF_VALUES(tuff_operand(op, 1)));
    return tuff_replace(op, tuff_end(b, branch, TUFF_VALUES(tuff_operand(op, 2))).items[0]);
}

static bool lower(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    bool makes_tensor = op->result_count > 0 && tuff_is_tensor(tuff_result(op)->type);
    if (tuff_group_around(op))
        return false;
    switch (op->code) {
    case TUFF_LINALG_GENERIC:
        tuff_lower_to_loops(b, op);
        return true;
    case TUFF_ARITH_SELECT:
        return makes_tensor && tuff_is_bool(tuff_operand(op, 0)->type) && lower_select(b, op);
    case TUFF_UB_POISON:
        return makes_tensor && tuff_replace(op, any_tensor(b, tuff_result(op)->type));
    case TUFF_BUFFERIZATION_ALLOC_TENSOR:
        if (tuff_group_operand(op, TUFF_ALLOC_TENSOR_COPY))
            return tuff_replace(op, tuff_group_operand(op, TUFF_ALLOC_TENSOR_COPY));
        return tuff_replace(op,
                            tuff_apply(b, TUFF_TENSOR_EMPTY, tuff_result(op)->type,
                                       tuff_group_values(b->module, op, TUFF_ALLOC_TENSOR_SIZES)));
    case TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION:
        return makes_tensor && tuff_replace(op, tuff_cast(b, TUFF_TENSOR_CAST, tuff_operand(op, 0),
                                                          tuff_result(op)->type));
    case TUFF_BUFFERIZATION_DEALLOC_TENSOR:
        tuff_erase_op(op);
        return true;
    case TUFF_BUFFERIZATION_TO_BUFFER:
        return lower_to_buffer(b, op);
    case TUFF_BUFFERIZATION_CLONE:
        return lower_clone(b, op);
    case TUFF_BUFFERIZATION_DEALLOC:
        return lower_dealloc(b, op);
    default:
        return false;
    }
}

/* So that it takes no memory until then, and none at all in a group that does not fill it in. */
static void copy_to_users(tuff_builder *b, tuff_op *empty)
{
    tuff_value *tensor = tuff_result(empty);
    while (tensor->uses) {
        tuff_use *use = tensor->uses;
        tuff_op *group = tuff_group_around(use->user);
        bool is_filled_in = group && use->user->code == TUFF_TENSOR_INSERT_SLICE &&
                            tuff_use_index(use) == TUFF_INSERT_DESTINATION &&
                            !tuff_contains(group, empty);
        tuff_before(b, is_filled_in ? group : use->user);
        tuff_op *copy = tuff_insert(b, tuff_clone_op(b->module, empty, &(tuff_map){0}));
        tuff_set_operand(use->user, tuff_use_index(use), tuff_result(copy));
    }
    tuff_erase_op(empty);
}

static tuff_op_list ops_of_kind(tuff_builder *b, const tuff_op *function, tuff_opcode code)
{
    tuff_op_list ops = {0};
    TUFF_EACH_NESTED_OP (op, function)
        if (op->code == code)
            TUFF_PUSH(b->scratch, &ops, op);
    return ops;
}

static bool has_affine_tensors(const tuff_op *function)
{
    TUFF_EACH_NESTED_OP (op, function)
        if (op->code == TUFF_AFFINE_YIELD)
            for (uint32_t i = 0; i < op->operand_count; i++)
                if (tuff_is_tensor(tuff_operand(op, i)->type))
                    return true;
    return false;
}

tuff_map tuff_prepare_tensors(tuff_builder *b, tuff_op *function)
{
    if (tuff_may_hold(b->module, TUFF_AFFINE_YIELD) && has_affine_tensors(function))
        tuff_lower_affine(b, function);
    tuff_rewrite_all(b, function, lower, NULL);
    tuff_op_list ops = ops_of_kind(b, function, TUFF_TENSOR_EMPTY);
    for (uint32_t i = 0; i < ops.count; i++)
        copy_to_users(b, ops.items[i]);

    tuff_map shapes = {0};
    ops = ops_of_kind(b, function, TUFF_SCF_EXECUTE_REGION);
    for (uint32_t i = 0; i < ops.count; i++)
        if (tuff_is_group(ops.items[i]))
            prepare_group(b, ops.items[i], &shapes);
    ops = ops_of_kind(b, function, TUFF_TENSOR_INSERT_SLICE);
    for (uint32_t i = 0; i < ops.count; i++) {
        tuff_before(b, ops.items[i]);
        if (!tuff_group_around(ops.items[i]))
            separate_slice(b, ops.items[i]);
    }
    return shapes;
}
