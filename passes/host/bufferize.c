/* --bufferize: gives each tensor a memref, and frees each buffer after its last use.
 *
 *   %r = scf.execute_region {             %m = memref.alloc()
 *     %y = linalg.generic ins(%x) ...     scf.execute_region {
 *     scf.yield %y                    ->    %t = bufferization.to_tensor %x restrict
 *   } {tuff.group}                          %y = linalg.generic ins(%t) ...
 *                                           bufferization.materialize_in_destination %y in %m
 *
 * A buffer has one owner, a block, and its tensors are views of it. Whatever needs a buffer of its
 * own, such as an insertion, a yield or a loop, takes over that of its operand if this is the last
 * use, and copies it otherwise. So every tensor that control flow carries is a whole allocation,
 * and who frees it is known without a flag at run time. Arguments, globals and the program's own
 * memrefs are only borrowed: lifetimes.c says when a tensor can stay or be made in those. */
#include "passes/host/bufferize.h"

#include "ir/dialect/linalg.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/memref_views.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/kernel.h"
#include "passes/control/control.h"
#include "passes/host/lifetimes.h"
#include "passes/optimize/optimize.h"
#include "passes/tensor/nest.h"

typedef struct buffer {
    tuff_value *memref;
    const tuff_block *owner; /* NULL once it is freed or taken over */
    uint32_t last;           /* the position there of its last use */
    uint32_t uses;           /* by the current op, of those that are still to be dealt with */
} buffer;

typedef TUFF_LIST(buffer *) buffer_list;

/* What a tensor has become. */
typedef struct stored {
    tuff_value *memref;
    buffer *buffer; /* NULL if the memory is borrowed */
    bool is_whole;  /* all of that buffer, with the identity layout */
} stored;

typedef struct bufferizer {
    tuff_builder *b;
    tuff_lifetimes lifetimes;
    tuff_map shapes;  /* from tuff_prepare_tensors */
    tuff_map tensors; /* to a stored */
    tuff_op_list replaced, carriers;
} bufferizer;

/* The op that is being rewritten. */
typedef struct site {
    bufferizer *z;
    tuff_builder *b;
    tuff_block *block;
    uint32_t position;
    buffer_list buffers; /* those of the block that it uses or makes */
} site;

/* Buffers. */

static const stored *stored_as(const site *s, const tuff_value *tensor)
{
    return tuff_map_get(&s->z->tensors, tensor);
}

static tuff_value *memref_for(const site *s, const tuff_value *tensor)
{
    return stored_as(s, tensor)->memref;
}

static const tuff_tensor_life *life_of(const site *s, const tuff_value *tensor)
{
    return tuff_tensor_life_of(&s->z->lifetimes, s->block, tensor);
}

static void bind(site *s, const tuff_value *tensor, stored to)
{
    tuff_map_put(s->b->scratch, &s->z->tensors, tensor,
                 tuff_duplicate(s->b->scratch, &to, sizeof to));
}

static buffer *new_buffer(site *s, tuff_value *memref, uint32_t last)
{
    buffer *made = TUFF_NEW(s->b->scratch, buffer, 1);
    *made = (buffer){memref, s->block, last};
    TUFF_PUSH(s->b->scratch, &s->buffers, made);
    return made;
}

static void own(site *s, const tuff_value *tensor, tuff_value *memref)
{
    bind(s, tensor, (stored){memref, new_buffer(s, memref, life_of(s, tensor)->last), true});
}

static bool dies_here(const site *s, const buffer *used)
{
    return used && used->owner == s->block && used->last <= s->position;
}

static void free_dead_buffers(site *s)
{
    for (uint32_t i = 0; i < s->buffers.count; i++) {
        buffer *used = s->buffers.items[i];
        used->uses = 0;
        if (dies_here(s, used)) {
            tuff_deallocate(s->b, used->memref);
            used->owner = NULL;
        }
    }
    s->buffers.count = 0;
}

static tuff_value *copy_of(tuff_builder *b, tuff_value *memref)
{
    tuff_value *copy = tuff_allocate_like(b, memref);
    tuff_copy_memref(b, memref, copy);
    return copy;
}

/* The tensor's own memref, if this use can have it; else NULL. */
static tuff_value *take_over(const site *s, const tuff_value *tensor)
{
    const stored *from = stored_as(s, tensor);
    if (!from->is_whole || !dies_here(s, from->buffer) || from->buffer->uses != 1)
        return NULL;
    from->buffer->owner = NULL;
    return from->memref;
}

/* A buffer with the tensor's value, which the caller then owns. */
static tuff_value *take(const site *s, const tuff_value *tensor)
{
    tuff_value *memref = take_over(s, tensor);
    if (memref)
        return memref;
    buffer *copied = stored_as(s, tensor)->buffer;
    if (copied && copied->owner == s->block)
        copied->uses--;
    return copy_of(s->b, memref_for(s, tensor));
}

/* Memory for a result that starts as a copy of the tensor that it updates. */
static tuff_value *place_update(site *s, const tuff_value *result)
{
    const tuff_value *old = tuff_updated_tensor(result);
    tuff_value *memref = life_of(s, result)->home;
    if (!memref) {
        own(s, result, take(s, old));
        return memref_for(s, result);
    }
    if (!tuff_made_by(old, TUFF_TENSOR_EMPTY))
        tuff_copy_memref(s->b, memref_for(s, old), memref);
    bind(s, result, (stored){memref});
    return memref;
}

/* Groups. */

static tuff_value *allocate_empty(tuff_builder *b, const tuff_op *empty)
{
    const tuff_type *type = tuff_bufferized_type(b->ctx, tuff_result(empty)->type);
    return tuff_allocate_buffer(b, type, tuff_operands(b->module, empty));
}

/* Memory for a result that its group writes in full. */
static tuff_value *place_new(site *s, const tuff_value *result)
{
    tuff_value *memref = life_of(s, result)->home;
    if (memref) {
        bind(s, result, (stored){memref});
        return memref;
    }
    const tuff_value *old = tuff_updated_tensor(result);
    const tuff_value *shape = tuff_map_get(&s->z->shapes, result);
    memref = old ? take_over(s, old) : NULL;
    own(s, result, memref ? memref : allocate_empty(s->b, shape->op));
    return memref_for(s, result);
}

static void answer_query(site *s, tuff_op *query)
{
    tuff_set_operand(query, 0, memref_for(s, tuff_operand(query, 0)));
    tuff_opcode code = query->code == TUFF_TENSOR_DIM ? TUFF_MEMREF_DIM : TUFF_MEMREF_RANK;
    tuff_values operands = tuff_operands(s->b->module, query);
    tuff_replace(query, tuff_apply(s->b, code, tuff_result(query)->type, operands));
}

static void answer_queries_in(site *s, tuff_op *group)
{
    for (tuff_op *op = tuff_walk_into(group, group), *next; op; op = next) {
        next = tuff_walk_into(op, group);
        if (!tuff_is_shape_query(op) || !stored_as(s, tuff_operand(op, 0)))
            continue;
        const tuff_attr *axis = tuff_constant_of(tuff_operand(op, op->operand_count - 1));
        tuff_before(s->b, axis ? group : op);
        if (axis)
            tuff_set_operand(op, 1, tuff_const(s->b, axis));
        answer_query(s, op);
    }
}

static void read_outside_tensors(site *s, tuff_op *group)
{
    tuff_builder *b = s->b;
    tuff_map inside = {0};
    tuff_at_start(b, tuff_body(group, 0));
    TUFF_EACH_NESTED_OP (op, group) {
        for (uint32_t i = 0; i < op->operand_count && !tuff_is_shape_query(op); i++) {
            const tuff_value *tensor = tuff_operand(op, i);
            if (!stored_as(s, tensor))
                continue;
            if (!tuff_map_get(&inside, tensor))
                tuff_map_put(b->scratch, &inside, tensor, tuff_to_tensor(b, memref_for(s, tensor)));
            tuff_set_operand(op, i, tuff_map_get(&inside, tensor));
        }
    }
}

static void bufferize_group(site *s, tuff_op *group)
{
    tuff_builder *b = s->b;
    uint32_t count = group->result_count;
    tuff_value **memrefs = TUFF_NEW(b->scratch, tuff_value *, count);
    tuff_op **insertions = TUFF_NEW(b->scratch, tuff_op *, count);
    for (uint32_t i = 0; i < count; i++) {
        insertions[i] = tuff_yielded_insertion(group->results[i]);
        memrefs[i] = (insertions[i] ? place_update : place_new)(s, group->results[i]);
    }
    read_outside_tensors(s, group);
    answer_queries_in(s, group);

    tuff_op *yield = tuff_body(group, 0)->last;
    tuff_before(b, yield);
    for (uint32_t i = 0; i < count; i++) {
        const tuff_use *made =
            insertions[i] ? &insertions[i]->operands[TUFF_INSERT_SOURCE] : &yield->operands[i];
        tuff_materialize(b, made->value,
                         insertions[i] ? tuff_view_like(b, insertions[i], memrefs[i]) : memrefs[i]);
    }
    tuff_splice_operands(b->module, yield, (tuff_span){0, count}, TUFF_NO_VALUES);
    tuff_set_results(b->module, group, TUFF_NO_VALUES);
    tuff_erase_dead_ops(group);
}

/* Control flow and calls. Their values keep their places, with new types. */

static void bufferize_block(bufferizer *z, tuff_block *block, buffer_list given);

static bool has_any(tuff_values values, bool (*is_kind)(const tuff_type *type))
{
    for (uint32_t i = 0; i < values.count; i++)
        if (is_kind(values.items[i]->type))
            return true;
    return false;
}

static void retype(site *s, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        tuff_value *value = values.items[i];
        bool is_tensor = tuff_is_tensor(value->type);
        value->type = tuff_bufferized_type(s->b->ctx, value->type);
        if (is_tensor && life_of(s, value)->is_fixed)
            bind(s, value, (stored){value});
        else if (is_tensor)
            own(s, value, value);
    }
}

static void take_operands(const site *s, tuff_op *op)
{
    const tuff_op *parent = tuff_parent(op);
    bool ends_choice = tuff_is(op, TUFF_TERMINATOR) && tuff_runs_one_region_once(parent);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const tuff_value *tensor = tuff_operand(op, i);
        if (!stored_as(s, tensor))
            continue;
        bool lends =
            ends_choice &&
            tuff_tensor_life_of(&s->z->lifetimes, parent->block, parent->results[i])->is_fixed;
        tuff_set_operand(op, i, lends ? memref_for(s, tensor) : take(s, tensor));
    }
}

static void lend_operands(site *s, tuff_op *call)
{
    for (uint32_t i = 0; i < call->operand_count; i++) {
        const stored *lent = stored_as(s, tuff_operand(call, i));
        if (lent && lent->memref->type->layout)
            tuff_set_operand(call, i, new_buffer(s, copy_of(s->b, lent->memref), 0)->memref);
        else if (lent)
            tuff_set_operand(call, i, lent->memref);
    }
}

/* What was a tensor shares memory with nothing that is written. */
static void promise_distinct(tuff_builder *b, tuff_op *op)
{
    tuff_values arguments = op->region_count ? tuff_arguments(tuff_body(op, 0)) : TUFF_NO_VALUES;
    tuff_values defined = tuff_joined_values(b->module, tuff_results(op), arguments);
    if (has_any(defined, tuff_is_tensor) && !has_any(defined, tuff_is_memref))
        tuff_mark_distinct(b, op);
}

/* A branch that yields tensors is given the buffers that die in it, so that it can yield those. */
static void bufferize_regions(site *s, tuff_op *op)
{
    bool yields_tensors = has_any(tuff_results(op), tuff_is_tensor);
    buffer_list given = {0};
    for (uint32_t i = 0; yields_tensors && tuff_runs_one_region_once(op) && i < s->buffers.count;
         i++)
        if (dies_here(s, s->buffers.items[i]))
            TUFF_PUSH(s->b->scratch, &given, s->buffers.items[i]);
    for (uint32_t i = 0; i < op->region_count; i++)
        TUFF_EACH_BLOCK (block, &op->regions[i])
            bufferize_block(s->z, block, given);
}

static void bufferize_other(site *s, tuff_op *op)
{
    bool is_call = op->code == TUFF_FUNC_CALL || op->code == TUFF_FUNC_CALL_INDIRECT;
    const tuff_op *carrier = tuff_is(op, TUFF_TERMINATOR) ? tuff_parent(op) : op;
    if (is_call || tuff_runs_in_order(carrier) || carrier->code == TUFF_FUNC_FUNC) {
        promise_distinct(s->b, op);
        if (is_call)
            lend_operands(s, op);
        else
            take_operands(s, op);
    } else {
        bool has_tensor = has_any(tuff_results(op), tuff_is_tensor);
        for (uint32_t i = 0; i < op->operand_count; i++)
            has_tensor |= stored_as(s, tuff_operand(op, i)) != NULL;
        if (has_tensor)
            tuff_unsupported(s->b->module, op, "is not supported on tensors");
    }
    bufferize_regions(s, op);
    if (tuff_is_structured(op) && op->result_count > 0)
        TUFF_PUSH(s->b->scratch, &s->z->carriers, op);
    retype(s, tuff_results(op));
}

/* Single ops. */

/* The runtime can then bind it apart from the start of its buffer. */
static tuff_value *with_open_offset(tuff_builder *b, tuff_value *memref)
{
    tuff_static_layout layout = tuff_static_layout_of(b->module, memref->op, memref->type);
    layout.offset = TUFF_DYNAMIC;
    return tuff_cast(b, TUFF_MEMREF_CAST, memref, tuff_strided_type(b->ctx, memref->type, &layout));
}

static void bufferize_view(site *s, const tuff_op *op)
{
    stored view = *stored_as(s, tuff_operand(op, 0));
    tuff_value *memref = tuff_view_like(s->b, op, view.memref);
    if (!memref) {
        own(s, tuff_result(op), tuff_view_like(s->b, op, copy_of(s->b, view.memref)));
        return;
    }
    if (op->code == TUFF_TENSOR_EXTRACT_SLICE &&
        tuff_is_past_range(tuff_target_of(s->b->module, op), view.memref->type)) {
        if (!tuff_is_contiguous(memref->type)) {
            own(s, tuff_result(op), copy_of(s->b, memref));
            return;
        }
        memref = with_open_offset(s->b, memref);
    }
    view.memref = memref;
    view.is_whole &= op->code != TUFF_TENSOR_EXTRACT_SLICE;
    bind(s, tuff_result(op), view);
}

static void bufferize_to_tensor(site *s, const tuff_op *op)
{
    const tuff_value *tensor = tuff_result(op);
    tuff_value *memref = tuff_operand(op, 0);
    if (life_of(s, tensor)->home)
        bind(s, tensor, (stored){memref});
    else
        own(s, tensor,
            tuff_cast(s->b, TUFF_MEMREF_CAST, copy_of(s->b, memref),
                      tuff_bufferized_type(s->b->ctx, tensor->type)));
}

/* False for an op that stays. */
static bool replace_op(site *s, const tuff_op *op)
{
    tuff_builder *b = s->b;
    tuff_value *first = op->operand_count ? tuff_operand(op, 0) : NULL;
    switch (op->code) {
    case TUFF_TENSOR_EMPTY:
        if (tuff_result(op)->uses)
            own(s, tuff_result(op), allocate_empty(b, op));
        return true;
    case TUFF_BUFFERIZATION_ALLOC_TENSOR:
        own(s, tuff_result(op), copy_of(b, memref_for(s, first)));
        return true;
    case TUFF_BUFFERIZATION_TO_TENSOR:
        if (tuff_result(op)->uses)
            bufferize_to_tensor(s, op);
        return true;
    case TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION:
        tuff_copy_memref(b, memref_for(s, first), tuff_operand(op, TUFF_MATERIALIZE_DESTINATION));
        return true;
    case TUFF_TENSOR_EXTRACT:
        tuff_replace_uses(tuff_result(op),
                          tuff_memref_load(b, memref_for(s, first),
                                           tuff_group_values(b->module, op, TUFF_EXTRACT_INDICES)));
        return true;
    case TUFF_TENSOR_INSERT:
        tuff_memref_store(b, first, place_update(s, tuff_result(op)),
                          tuff_group_values(b->module, op, TUFF_INSERT_INDICES));
        return true;
    case TUFF_TENSOR_INSERT_SLICE:
        tuff_copy_memref(b, memref_for(s, first),
                         tuff_view_like(b, op, place_update(s, tuff_result(op))));
        return true;
    default:
        if (tuff_is_tensor_view(op))
            bufferize_view(s, op);
        return tuff_is_tensor_view(op);
    }
}

static void count_uses(site *s, const tuff_op *op)
{
    tuff_values read = tuff_tensors_read_by(&s->z->lifetimes, op);
    for (uint32_t i = 0; i < read.count; i++) {
        buffer *used = stored_as(s, read.items[i])->buffer;
        if (used && used->owner == s->block && used->uses++ == 0)
            TUFF_PUSH(s->b->scratch, &s->buffers, used);
    }
}

static void bufferize_op(site *s, tuff_op *op)
{
    tuff_builder *b = s->b;
    tuff_before(b, op);
    if (tuff_is_shape_query(op)) {
        answer_query(s, op);
        return;
    }
    count_uses(s, op);
    if (tuff_is_group(op))
        bufferize_group(s, op);
    else if (replace_op(s, op))
        TUFF_PUSH(b->scratch, &s->z->replaced, op);
    else
        bufferize_other(s, op);
    if (tuff_is(op, TUFF_TERMINATOR))
        tuff_before(b, op);
    else
        tuff_after(b, op);
    free_dead_buffers(s);
}

static void accept_buffers(site *s, buffer_list given)
{
    for (uint32_t i = 0; i < given.count; i++) {
        *given.items[i] = (buffer){given.items[i]->memref, s->block};
        TUFF_PUSH(s->b->scratch, &s->buffers, given.items[i]);
    }
    for (const tuff_op *op = s->block->first; op && given.count > 0; op = op->next) {
        tuff_values read = tuff_tensors_read_by(&s->z->lifetimes, op);
        for (uint32_t i = 0; i < read.count; i++) {
            const stored *outer = stored_as(s, read.items[i]);
            if (outer && outer->buffer && outer->buffer->owner == s->block)
                outer->buffer->last =
                    (uint32_t)tuff_max(outer->buffer->last, life_of(s, read.items[i])->last);
        }
    }
}

static void bufferize_block(bufferizer *z, tuff_block *block, buffer_list given)
{
    site s = {z, z->b, block};
    tuff_op *first = block->first;
    accept_buffers(&s, given);
    retype(&s, tuff_arguments(block));
    tuff_at_start(z->b, block);
    free_dead_buffers(&s);
    for (tuff_op *op = first, *next; op; op = next) {
        next = op->next;
        s.position = tuff_position_in_block(&z->lifetimes, op);
        if (s.position > 0)
            bufferize_op(&s, op);
    }
}

/* Functions. */

/* A loop that updates a buffer in place need not carry it. */
static void drop_unchanged(bufferizer *z, tuff_op *function)
{
    for (uint32_t i = 0; i < z->carriers.count; i++)
        tuff_bypass_unchanged(z->b, z->carriers.items[i]);
    if (z->carriers.count > 0)
        tuff_sweep_function(z->b, function);
}

/* Nothing can write a tensor, unless a caller from outside passes its memory as a memref too. */
static void mark_tensors_among_memrefs(tuff_builder *b, tuff_op *function)
{
    tuff_values arguments = tuff_arguments(tuff_body(function, 0));
    if (!has_any(arguments, tuff_is_memref))
        return;
    bool *is_tensor = TUFF_NEW(b->scratch, bool, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        is_tensor[i] = tuff_is_tensor(arguments.items[i]->type);
    tuff_mark_arguments(b->module, function, is_tensor, TUFF_TENSOR_ATTR);
}

static void bufferize_body(tuff_builder *b, tuff_globals *globals, tuff_op *function)
{
    tuff_structure_all(b, function);
    tuff_lower_global_accesses(b, globals, function);
    bufferizer z = {b, .shapes = tuff_prepare_tensors(b, function)};
    z.lifetimes = tuff_find_lifetimes(b, globals, function);
    promise_distinct(b, function);
    mark_tensors_among_memrefs(b, function);
    bufferize_block(&z, tuff_body(function, 0), (buffer_list){0});
    while (z.replaced.count > 0)
        tuff_erase_op(z.replaced.items[--z.replaced.count]);
    drop_unchanged(&z, function);
}

static bool changes_type(tuff_context *ctx, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (tuff_bufferized_type(ctx, values.items[i]->type) != values.items[i]->type)
            return true;
    return false;
}

static bool has_work(tuff_context *ctx, const tuff_op *function)
{
    TUFF_EACH_NESTED_OP (op, function)
        if (changes_type(ctx, tuff_results(op)) || tuff_is_in_dialect(op->code, "ml_program") ||
            tuff_is_in_dialect(op->code, "bufferization"))
            return true;
    return changes_type(ctx, tuff_arguments(tuff_body(function, 0)));
}

static void run(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    if (!tuff_may_hold_tensors(b->module))
        return;
    tuff_globals globals = tuff_lower_globals(b, root);
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root)) {
        if (op->code != TUFF_FUNC_FUNC || tuff_is_device_code(op->block))
            continue;
        if (tuff_body(op, 0) && has_work(b->ctx, op))
            bufferize_body(b, &globals, op);
        const tuff_type *type =
            tuff_bufferized_type(b->ctx, tuff_get(op, TUFF_KEY_FUNCTION_TYPE)->type);
        tuff_set(op, TUFF_KEY_FUNCTION_TYPE, tuff_attr_for_type(b->ctx, type));
    }
}

const tuff_pass tuff_pass_bufferize = {
    .name = "bufferize",
    .summary =
        "Give each tensor memory, in place where that is safe, and free it after its last use",
    .scope = TUFF_ON_MODULE,
    .run = run,
};
