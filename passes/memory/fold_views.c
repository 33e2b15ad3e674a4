/* --fold-memref-views. Needs a kernel with no calls, whose control flow is scf.if, for, while and
 * index_switch. Afterwards every access has one subscript, on a flat view of a root.
 *
 *   %row = memref.subview %m[%i, 0] [1, 8] [1, 1]   ->   %flat = memref.reinterpret_cast %m ...
 *   %v = memref.load %row[%j]                            %v = memref.load %flat[%i * 8 + %j]
 *
 * One walk gives each memref value its place. The accesses wait for a second, since the roots that
 * a loop's memref can have are known only once the end of the loop has been seen. */
#include "passes/memory/place.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/dialect/vector.h"
#include "ir/kernel/kernel.h"
#include "passes/launch/variant.h"
#include "passes/memory/words.h"

#include <stdlib.h>

typedef struct access {
    tuff_op *op; /* already has its one subscript */
    const tuff_place *place;
} access;

typedef struct folder {
    tuff_view_folder views;
    TUFF_LIST(access) accesses;
    TUFF_LIST(access) carried; /* each loop, with a place that one turn leaves for the next */
    tuff_op_list replaced;     /* the ops to erase at the end, in order */
    bool *keeps_offset, *needs_whole; /* for each argument */
} folder;

static bool has_memref_result(const tuff_op *op)
{
    bool has = false;
    for (uint32_t i = 0; i < op->result_count; i++)
        has |= tuff_is_memref(op->results[i]->type);
    return has;
}

static bool involves_memrefs(const tuff_op *op)
{
    return has_memref_result(op) || tuff_memref_operand(op) < op->operand_count;
}

static void set_place(folder *f, tuff_value *memref, const tuff_place *place)
{
    tuff_map_put(f->views.b->scratch, &f->views.places, memref, place);
}

static const tuff_place *place_of(folder *f, const tuff_op *user, uint32_t operand)
{
    const tuff_place *place = tuff_map_get(&f->views.places, tuff_operand(user, operand));
    if (!place)
        tuff_unsupported(f->views.b->module, user,
                         "uses a memref whose origin is hidden by a call or by control flow that "
                         "is not structured");
    return place;
}

static void add_access(folder *f, tuff_op *op, const tuff_place *place)
{
    TUFF_PUSH(f->views.b->scratch, &f->accesses, ((access){op, place}));
}

/* The linear index of an op's subscripts, which follow its memref. */
static tuff_value *index_of(folder *f, const tuff_op *op, uint32_t memref, const tuff_place *place)
{
    tuff_builder *b = f->views.b;
    tuff_span subscripts = {memref + 1, place->geometry.rank};
    return tuff_linear_index(b, &place->geometry, tuff_span_values(b->module, op, subscripts));
}

static void linearize(folder *f, tuff_op *op)
{
    uint32_t memref = tuff_memref_operand(op);
    const tuff_place *place = place_of(f, op, memref);
    if (tuff_is_memref(tuff_operand(op, memref)->type->element))
        tuff_unsupported(f->views.b->module, op, "cannot change an array of buffers in a kernel");
    tuff_value *index = index_of(f, op, memref, place);
    tuff_span subscripts = {memref + 1, place->geometry.rank};
    tuff_splice_operands(f->views.b->module, op, subscripts, TUFF_VALUES(index));
    add_access(f, op, place);
}

static void expand_copy(folder *f, tuff_op *op)
{
    tuff_builder *b = f->views.b;
    const tuff_place *source = place_of(f, op, TUFF_COPY_SOURCE);
    const tuff_place *target = place_of(f, op, TUFF_COPY_TARGET);
    uint32_t rank = source->geometry.rank;
    if (rank != target->geometry.rank)
        tuff_invalid(b->module, op, "copies a memref of rank %u to one of rank %u", rank,
                     target->geometry.rank);
    if (tuff_is_memref(tuff_operand(op, TUFF_COPY_SOURCE)->type->element))
        tuff_unsupported(b->module, op, "cannot change an array of buffers in a kernel");
    tuff_assert(b, tuff_are_sizes_equal(b, &source->geometry, &target->geometry),
                "a copy needs memrefs of the same sizes");
    tuff_value *zero = tuff_const_index(b, 0);
    tuff_value *one = tuff_const_index(b, 1);
    tuff_op *loops[TUFF_MAX_RANK];
    tuff_value *counters[TUFF_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++) {
        tuff_value *size = source->geometry.sizes[i];
        size = tuff_constant_of(size) ? size : target->geometry.sizes[i];
        loops[i] = tuff_for_begin(b, zero, size, one, TUFF_NO_VALUES);
        counters[i] = tuff_body(loops[i], 0)->arguments[0];
    }
    tuff_value *from = tuff_linear_index(b, &source->geometry, (tuff_values){counters, rank});
    tuff_value *to = tuff_linear_index(b, &target->geometry, (tuff_values){counters, rank});
    tuff_value *value = tuff_memref_load(b, tuff_operand(op, TUFF_COPY_SOURCE), TUFF_VALUES(from));
    add_access(f, value->op, source);
    add_access(f, tuff_memref_store(b, value, tuff_operand(op, TUFF_COPY_TARGET), TUFF_VALUES(to)),
               target);
    for (uint32_t i = rank; i-- > 0;)
        tuff_end(b, loops[i], TUFF_NO_VALUES);
}

static void follow_view(folder *f, tuff_op *op)
{
    tuff_builder *b = f->views.b;
    if (op->code == TUFF_MEMREF_RESHAPE && tuff_result(op)->type->kind != TUFF_TYPE_MEMREF)
        tuff_unsupported(b->module, op, "in a kernel needs a result with a rank");
    tuff_op *before = op->prev;
    const tuff_place *source = place_of(f, op, 0);
    tuff_place *place = tuff_duplicate(b->scratch, source, sizeof *source);
    place->geometry = tuff_view_geometry(b, op, &source->geometry);
    if (op->code == TUFF_MEMREF_VIEW)
        place->shift =
            tuff_binary(b, TUFF_ARITH_ADDI, source->shift, tuff_operand(op, TUFF_VIEW_BYTE_SHIFT));
    set_place(f, tuff_result(op), place);

    /* A reshape has just loaded its sizes. */
    for (tuff_op *made = op->prev; made != before; made = made->prev) {
        if (made->code == TUFF_MEMREF_LOAD) {
            tuff_before(b, made);
            linearize(f, made);
        }
    }
}

/* Whether a value is computed from a memref's dynamic offset, as that of a subview is. */
static bool follows_offset(const tuff_value *value, uint32_t steps_left)
{
    const tuff_op *op = value->op;
    if (!op || steps_left == 0 || tuff_is_memref(value->type))
        return false;
    if (op->code == TUFF_MEMREF_EXTRACT_STRIDED_METADATA)
        return value->index == TUFF_METADATA_OFFSET;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (follows_offset(tuff_operand(op, i), steps_left - 1))
            return true;
    return false;
}

/* Whether a reinterpretation is made to reach other elements than those of an argument. */
static bool leaves_argument(const tuff_op *cast, const tuff_type *argument, bool has_dynamic_offset)
{
    enum { MOST_STEPS = 10 };
    for (uint32_t i = 0; i < cast->operand_count && has_dynamic_offset; i++)
        if (follows_offset(tuff_operand(cast, i), MOST_STEPS))
            return false;
    if (has_dynamic_offset)
        return true;
    return tuff_static_extent(tuff_result(cast)->type) > tuff_static_extent(argument);
}

static bool fixes_offset(const tuff_op *cast, const tuff_place *source)
{
    const tuff_type *type = tuff_result(cast)->type;
    int64_t strides[TUFF_MAX_RANK], offset;
    return type->kind == TUFF_TYPE_MEMREF && tuff_strides_of(type, strides, &offset) &&
           offset != TUFF_DYNAMIC && !tuff_constant_of(source->geometry.offset);
}

/* The runtime binds only as much of a buffer as the device can, and may move an argument's base and
 * change its dynamic offset to match. So a kernel that can tell is marked. */
static void mark_arguments(folder *f, const tuff_op *op)
{
    int64_t first = 0, end = f->views.roots.count;
    if (tuff_constant_int(place_of(f, op, 0)->root, &first))
        end = first + 1;
    for (int64_t i = tuff_max(first, 0); i < end; i++) {
        const tuff_value *root = f->views.roots.items[i].memref;
        const tuff_type *type =
            tuff_is_memref(root->type->element) ? root->type->element : root->type;
        int64_t strides[TUFF_MAX_RANK], offset;
        if (root->op || root->index >= tuff_leading_arguments(f->views.kernel).count ||
            !tuff_strides_of(type, strides, &offset))
            continue;
        f->keeps_offset[root->index] |= offset == TUFF_DYNAMIC;
        f->needs_whole[root->index] |= op->code == TUFF_MEMREF_REINTERPRET_CAST &&
                                       leaves_argument(op, type, offset == TUFF_DYNAMIC);
    }
}

/* A promise about a whole parameter holds for the kernel, if every thread makes it. */
static bool is_about_parameter(const folder *f, const tuff_op *promise, const tuff_value *memref)
{
    const tuff_op *kernel = f->views.kernel;
    return memref->block == tuff_body(kernel, 0) && tuff_parent(promise) == kernel &&
           memref->index < tuff_leading_arguments(kernel).count;
}

static void keep_alignment(folder *f, tuff_op *op)
{
    tuff_value *memref = tuff_operand(op, 0);
    if (is_about_parameter(f, op, memref))
        tuff_require_alignment(f->views.b, f->views.kernel, memref->index,
                               (uint32_t)tuff_get_bits(op, TUFF_KEY_ALIGNMENT));
    follow_view(f, op);
}

/* The runtime checks an argument against all the others, so the promise must name them all. */
static void keep_distinctness(folder *f, tuff_op *op)
{
    tuff_builder *b = f->views.b;
    tuff_values parameters = tuff_leading_arguments(f->views.kernel);
    bool *is_named = TUFF_NEW(b->scratch, bool, parameters.count), names_all = true;
    for (uint32_t i = 0; i < op->result_count; i++) {
        set_place(f, op->results[i], place_of(f, op, i));
        if (is_about_parameter(f, op, tuff_operand(op, i)))
            is_named[tuff_operand(op, i)->index] = true;
    }
    for (uint32_t i = 0; i < parameters.count; i++) {
        const tuff_type *type = parameters.items[i]->type;
        names_all &=
            is_named[i] ? !tuff_is_memref(type->element) : tuff_is_scalar(tuff_lane_type(type));
    }
    if (names_all)
        tuff_mark_arguments(b->module, f->views.kernel, is_named, TUFF_DISTINCT_ATTR);
}

static void resolve_seam(folder *f, tuff_op *op)
{
    tuff_builder *b = f->views.b;
    if (has_memref_result(op)) {
        tuff_value *memref = tuff_result(op);
        tuff_values parts = tuff_operands(b->module, op);
        set_place(f, memref, tuff_place_from_parts(&f->views, memref->type, parts));
        return;
    }
    const tuff_place *place = place_of(f, op, 0);
    tuff_values parts = tuff_place_parts(&f->views, tuff_operand(op, 0)->type, place);
    tuff_op *user = tuff_result(op)->uses->user;
    if (tuff_is(user, TUFF_TERMINATOR) && tuff_is(tuff_parent(user), TUFF_LOOP))
        TUFF_PUSH(b->scratch, &f->carried, ((access){tuff_parent(user), place}));
    for (uint32_t i = 0; i < parts.count; i++)
        tuff_replace_uses(op->results[i], parts.items[i]);
}

static void load_buffer(folder *f, tuff_op *op)
{
    const tuff_place *array = place_of(f, op, TUFF_LOAD_MEMREF);
    tuff_value *descriptor = index_of(f, op, TUFF_LOAD_MEMREF, array);
    set_place(f, tuff_result(op), tuff_place_buffer(&f->views, array, descriptor));
}

/* Returns false for an access, which stays. Any other op has no use left at the end. */
static bool absorb(folder *f, tuff_op *op)
{
    tuff_builder *b = f->views.b;
    switch (op->code) {
    case TUFF_MEMREF_DEALLOC:
    case TUFF_MEMREF_PREFETCH:
        return true;
    case TUFF_MEMREF_COPY:
        expand_copy(f, op);
        return true;
    case TUFF_MEMREF_DIM:
        tuff_replace_uses(tuff_result(op),
                          tuff_size_at(b, &place_of(f, op, 0)->geometry, tuff_operand(op, 1)));
        return true;
    case TUFF_MEMREF_RANK:
        tuff_replace_uses(tuff_result(op), tuff_const_index(b, place_of(f, op, 0)->geometry.rank));
        return true;
    case TUFF_MEMREF_REINTERPRET_CAST:
        mark_arguments(f, op);
        follow_view(f, op);
        return true;
    case TUFF_MEMREF_CAST:
        if (fixes_offset(op, place_of(f, op, 0)))
            mark_arguments(f, op);
        follow_view(f, op);
        return true;
    case TUFF_MEMREF_EXTRACT_STRIDED_METADATA:
        if (op->results[TUFF_METADATA_BASE]->uses || op->results[TUFF_METADATA_OFFSET]->uses)
            mark_arguments(f, op);
        tuff_replace_metadata(op, &place_of(f, op, 0)->geometry);
        follow_view(f, op);
        return true;
    case TUFF_MEMREF_ASSUME_ALIGNMENT:
        keep_alignment(f, op);
        return true;
    case TUFF_MEMREF_DISTINCT_OBJECTS:
        keep_distinctness(f, op);
        return true;
    case TUFF_ARITH_SELECT:
        set_place(f, tuff_result(op),
                  tuff_select_place(&f->views, op, place_of(f, op, 1), place_of(f, op, 2)));
        return true;
    default:
        break;
    }
    if (tuff_map_get(&f->views.seams, op))
        resolve_seam(f, op);
    else if (tuff_is(op, TUFF_VIEW))
        follow_view(f, op);
    else if (op->code == TUFF_MEMREF_LOAD && has_memref_result(op))
        load_buffer(f, op);
    else if (op->result_count == 1 && tuff_memref_operand(op) == op->operand_count)
        set_place(f, tuff_result(op), tuff_place_root(&f->views, tuff_result(op)));
    else
        return false;
    return true;
}

static bool has_subscripts(const tuff_op *op)
{
    uint32_t memref = tuff_memref_operand(op);
    return op->code != TUFF_FOREIGN && tuff_is(op, TUFF_READS | TUFF_WRITES) &&
           memref < op->operand_count &&
           memref + 1 + tuff_operand(op, memref)->type->rank == op->operand_count;
}

static void visit(folder *f, tuff_op *op)
{
    tuff_builder *b = f->views.b;
    tuff_before(b, op);
    if (absorb(f, op))
        TUFF_PUSH(b->scratch, &f->replaced, op);
    else if (has_subscripts(op))
        linearize(f, op);
    else
        tuff_unsupported(b->module, op, "cannot take or give %s in a kernel",
                         has_memref_result(op) ? "such a memref" : "a memref");
}

/* The flat view that an access uses, if its root turns out to be that one. */
static tuff_value *flat_for(folder *f, const access *a, int64_t number, const tuff_type *element)
{
    tuff_builder *b = f->views.b;
    tuff_value *flat = a->place->flat ? a->place->flat : f->views.roots.items[number].flat;
    if (!flat) {
        tuff_place array = {.root = tuff_const_index(b, number)};
        flat = tuff_place_buffer(&f->views, &array, a->place->descriptor)->flat;
    }
    return tuff_flat_as(b, flat, a->place->shift, element);
}

/* Control flow is scalar by now, so a vector leaves a branch as its lanes. */
static bool gives_vector(const tuff_op *op)
{
    return op->result_count == 1 && tuff_result(op)->type->kind == TUFF_TYPE_VECTOR;
}

static tuff_types yielded_types(tuff_builder *b, const tuff_op *op)
{
    return gives_vector(op) ? tuff_lane_types(b, tuff_result(op)->type)
                            : tuff_types_of(b->module, tuff_results(op));
}

static tuff_values copy_access(folder *f, const access *a, int64_t number)
{
    tuff_builder *b = f->views.b;
    uint32_t memref = tuff_memref_operand(a->op);
    tuff_value *flat = flat_for(f, a, number, tuff_operand(a->op, memref)->type->element);
    tuff_map clones = {0};
    tuff_op *copy = tuff_insert(b, tuff_clone_op(b->module, a->op, &clones));
    tuff_set_operand(copy, memref, flat);
    return gives_vector(copy) ? tuff_to_lanes(b, tuff_result(copy)) : tuff_results(copy);
}

static void switch_on_root(folder *f, const access *a, const tuff_int_list *roots)
{
    tuff_builder *b = f->views.b;
    tuff_types types = yielded_types(b, a->op);
    tuff_op *choice;
    tuff_values results;
    if (roots->count == 2) {
        tuff_value *is_first = tuff_cmpi_int(b, TUFF_EQ, a->place->root, roots->items[0]);
        choice = tuff_if_begin(b, is_first, types);
        tuff_if_else(b, choice, copy_access(f, a, roots->items[0]));
        results = copy_access(f, a, roots->items[1]);
    } else {
        choice = tuff_switch_begin(b, a->place->root, roots->items + 1, roots->count - 1, types);
        results = copy_access(f, a, roots->items[0]);
        for (uint32_t i = 1; i < roots->count; i++) {
            tuff_switch_case(b, choice, i - 1, results);
            results = copy_access(f, a, roots->items[i]);
        }
    }
    results = tuff_end(b, choice, results);
    if (gives_vector(a->op)) {
        tuff_replace_with_lanes(b, tuff_result(a->op), results);
        tuff_erase_op(a->op);
    } else {
        tuff_replace_op(a->op, results);
    }
}

static void attach_to_root(folder *f, const access *a)
{
    tuff_builder *b = f->views.b;
    tuff_before(b, a->op);
    const tuff_int_list *roots = tuff_possible_roots(&f->views, a->place->root);
    uint32_t memref = tuff_memref_operand(a->op);
    if (roots->count == 1) {
        const tuff_type *element = tuff_operand(a->op, memref)->type->element;
        tuff_set_operand(a->op, memref, flat_for(f, a, roots->items[0], element));
    } else if (roots->count > 1) {
        switch_on_root(f, a, roots);
    } else if (gives_vector(a->op)) { /* through poison, which may give any value */
        tuff_replace(a->op, tuff_const_bits(b, tuff_result(a->op)->type, 0));
    } else if (a->op->result_count > 0) {
        tuff_replace(a->op, tuff_poison(b, tuff_result(a->op)->type));
    } else {
        tuff_erase_op(a->op);
    }
}

static int compare_ages(const void *x, const void *y)
{
    uint32_t first = (*(tuff_value *const *)x)->id, second = (*(tuff_value *const *)y)->id;
    return (first > second) - (first < second);
}

/* Each search ends at the answers of earlier ones, so the oldest values must be asked about first,
 * whatever the order of the accesses. */
static void search_roots_in_order(folder *f)
{
    tuff_arena *arena = f->views.b->scratch;
    tuff_value_list chosen = {0};
    for (uint32_t i = 0; i < f->accesses.count; i++)
        if (!f->accesses.items[i].place->flat)
            TUFF_PUSH(arena, &chosen, f->accesses.items[i].place->root);
    if (chosen.count > 1)
        qsort(chosen.items, chosen.count, sizeof(tuff_value *), compare_ages);
    for (uint32_t i = 0; i < chosen.count; i++)
        tuff_possible_roots(&f->views, chosen.items[i]);
}

/* All turns of a loop share the memory of an allocation in it, so none may outlive its turn. */
static void check_lifetimes(folder *f, const access *carried)
{
    const tuff_int_list *roots = tuff_possible_roots(&f->views, carried->place->root);
    for (uint32_t i = 0; i < roots->count; i++) {
        const tuff_op *allocation = f->views.roots.items[roots->items[i]].allocation;
        if (allocation && tuff_contains(carried->op, allocation))
            tuff_unsupported(f->views.b->module, allocation,
                             "outlives its turn of a loop, which needs a heap; a kernel has none");
    }
}

static bool allocates_in_a_loop(const tuff_view_folder *views)
{
    for (uint32_t i = 0; i < views->roots.count; i++) {
        const tuff_op *allocation = views->roots.items[i].allocation;
        if (allocation && tuff_enclosing_with(allocation, TUFF_LOOP))
            return true;
    }
    return false;
}

static bool inline_scope(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (op->code != TUFF_MEMREF_ALLOCA_SCOPE)
        return false;
    tuff_block *body = tuff_body(op, 0);
    tuff_move_ops(b->module, body->first, body->last, op->block, op);
    tuff_replace_op(op, tuff_operands(b->module, body->last));
    return true;
}

/* The ops that take or give a memref, in order. */
static tuff_op_list find_users(tuff_builder *b, tuff_op *kernel)
{
    tuff_op_list users = {0};
    TUFF_EACH_NESTED_OP (op, kernel)
        if (involves_memrefs(op))
            TUFF_PUSH(b->scratch, &users, op);
    return users;
}

/* Returns whether any control flow carried a memref. */
static bool carry_places(tuff_view_folder *views, tuff_op_list users)
{
    bool carries = false;
    for (uint32_t i = 0; i < users.count; i++) {
        const tuff_op *op = users.items[i];
        views->has_shifts |= op->code == TUFF_MEMREF_VIEW;
        views->has_descriptors |= op->code == TUFF_MEMREF_LOAD && has_memref_result(op);
        carries |= tuff_is_structured(op);
    }
    for (uint32_t i = 0; i < users.count; i++)
        if (tuff_is_structured(users.items[i]))
            tuff_carry_places(views, users.items[i]);
    return carries;
}

static void fold_views(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    folder f = {.views = {.b = b, .kernel = kernel, .ranges = {b}}};
    if (tuff_may_hold(b->module, TUFF_MEMREF_ALLOCA_SCOPE))
        tuff_rewrite_all(b, kernel, inline_scope, NULL);
    tuff_op_list users = find_users(b, kernel);
    if (carry_places(&f.views, users))
        users = find_users(b, kernel);

    tuff_block *entry = tuff_body(kernel, 0);
    f.keeps_offset = TUFF_NEW(b->scratch, bool, entry->argument_count);
    f.needs_whole = TUFF_NEW(b->scratch, bool, entry->argument_count);
    for (uint32_t i = 0; i < entry->argument_count; i++)
        if (tuff_is_memref(entry->arguments[i]->type))
            set_place(&f, entry->arguments[i], tuff_place_root(&f.views, entry->arguments[i]));
    for (uint32_t i = 0; i < users.count; i++)
        visit(&f, users.items[i]);
    tuff_mark_arguments(b->module, kernel, f.keeps_offset, TUFF_KEEPS_OFFSET_ATTR);
    tuff_mark_arguments(b->module, kernel, f.needs_whole, TUFF_WHOLE_BUFFER_ATTR);

    search_roots_in_order(&f);
    if (allocates_in_a_loop(&f.views))
        for (uint32_t i = 0; i < f.carried.count; i++)
            check_lifetimes(&f, &f.carried.items[i]);
    for (uint32_t i = 0; i < f.accesses.count; i++)
        attach_to_root(&f, &f.accesses.items[i]);
    for (uint32_t i = f.replaced.count; i-- > 0;)
        tuff_erase_op(f.replaced.items[i]);
    tuff_erase_dead_ops(kernel);
}

const tuff_pass tuff_pass_fold_memref_views = {
    .name = "fold-memref-views",
    .summary = "Give every access in a kernel one index into one buffer or variable",
    .scope = TUFF_ON_KERNELS,
    .run = fold_views,
};
