/* --hoist-constants: a group that reads only weights and constants runs once, when the program is
 * loaded, unless its results would take much more memory than what it reads.
 *
 *   %w = ml_program.global_load_const @w      func.func private @initializer() {
 *   %t = scf.execute_region { ... %w }   ->     ...
 *                                               ml_program.global_store @hoisted = %t }
 *                                             %t = ml_program.global_load @hoisted
 *
 * Each group has an initializer of its own, so that what only it reads can be freed at once. The
 * group may have sat in a branch that is never taken. So it must not divide by what could be zero
 * or have a loop that may not end, and the host ops that go with it are only those that cannot
 * trap. A kernel clamps its subscripts. */
#include "ir/dialect/scf.h"
#include "ir/dialect/tensor.h"
#include "ir/kernel/kernel.h"
#include "passes/control/control.h"
#include "passes/host/host.h"
#include "passes/optimize/optimize.h"

enum {
    SMALL_BYTES = 1 << 16, /* of results that are hoisted whatever they are made from */
    MAX_DEPTH = 32         /* of the ops that are copied along with a group */
};
#define MOST_GROWTH 1.5 /* padding is less, and the mildest dequantisation is 2 */

typedef struct hoister {
    tuff_builder *b;
    tuff_op *next;   /* the symbol that new ones go before */
    tuff_map depths; /* for each value that is known at load time, a uint32_t */
} hoister;

static void mark_constant(hoister *h, const tuff_value *value, uint32_t depth)
{
    tuff_arena *scratch = h->b->scratch;
    tuff_map_put(scratch, &h->depths, value, tuff_duplicate(scratch, &depth, sizeof depth));
}

static bool is_static(const tuff_type *type)
{
    return type->kind == TUFF_TYPE_TENSOR && tuff_dynamic_size_count(type) == 0;
}

static bool is_in_bounds(const tuff_op *extract)
{
    const tuff_type *type = tuff_operand(extract, TUFF_EXTRACT_TENSOR)->type;
    int64_t subscript;
    for (uint32_t i = 0; i < type->rank; i++)
        if (!tuff_constant_int(tuff_operand(extract, TUFF_EXTRACT_INDICES + i), &subscript) ||
            subscript < 0 || subscript >= type->sizes[i])
            return false;
    return true;
}

/* Whether a host op gives the same value wherever its operands are at hand, and cannot trap. */
static bool can_run_anywhere(const tuff_builder *b, const tuff_op *op)
{
    if (op->result_count != 1 || tuff_is_memref(tuff_result(op)->type))
        return false;
    if (op->code == TUFF_ML_PROGRAM_GLOBAL_LOAD)
        return !tuff_get(tuff_global_of(op), TUFF_KEY_IS_MUTABLE);
    if (op->code == TUFF_TENSOR_EXTRACT)
        return is_in_bounds(op);
    if (!tuff_is_tensor_view(op) && op->code != TUFF_TENSOR_EMPTY)
        return tuff_is_speculatable(b, op);
    /* With static shapes and no index operand, the verifier has checked it. */
    return is_static(tuff_result(op)->type) &&
           (op->operand_count == 0 ||
            (op->operand_count == 1 && is_static(tuff_operand(op, 0)->type)));
}

static void study(hoister *h, const tuff_op *op)
{
    uint32_t depth = 0;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const uint32_t *below = tuff_map_get(&h->depths, tuff_operand(op, i));
        if (!below)
            return;
        depth = (uint32_t)tuff_max(depth, *below + 1);
    }
    if (depth < MAX_DEPTH && can_run_anywhere(h->b, op))
        mark_constant(h, tuff_result(op), depth);
}

static double bytes_of(const tuff_type *type)
{
    return (double)tuff_element_count(type) * (double)tuff_storage_bytes(type->element);
}

static bool may_not_end(const tuff_op *op)
{
    return op->code == TUFF_SCF_WHILE ||
           (op->code == TUFF_SCF_FOR && !tuff_constant_of(tuff_operand(op, TUFF_LOOP_STEP)));
}

static bool should_hoist(const hoister *h, const tuff_op *group)
{
    double read = 0, written = 0;
    tuff_map seen = {0};
    TUFF_EACH_NESTED_OP (op, group) {
        bool reads_memory = tuff_is(op, TUFF_READS) && op->code != TUFF_LINALG_INDEX;
        if (reads_memory || may_not_end(op) || (op->info->eval && !tuff_is_speculatable(h->b, op)))
            return false;
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *value = tuff_operand(op, i);
            if (tuff_is_defined_inside(value, group) || tuff_map_get(&seen, value))
                continue;
            if (!tuff_map_get(&h->depths, value))
                return false;
            tuff_map_put(h->b->scratch, &seen, value, value);
            if (is_static(value->type) && !tuff_made_by(value, TUFF_TENSOR_EMPTY))
                read += bytes_of(value->type);
        }
    }
    for (uint32_t i = 0; i < group->result_count; i++) {
        if (!is_static(group->results[i]->type))
            return false;
        written += bytes_of(group->results[i]->type);
    }
    return written > 0 && (written <= SMALL_BYTES || written <= MOST_GROWTH * read) &&
           tuff_is_removable(group);
}

static tuff_op *declare(const hoister *h, tuff_opcode code, const char *stem, tuff_setting type)
{
    tuff_builder *b = h->b;
    const tuff_attr *name = tuff_fresh_name(b->module, tuff_parent(h->next), stem);
    const tuff_draft draft = {
        code, .attrs = {{TUFF_KEY_SYM_NAME, name},
                        {TUFF_KEY_SYM_VISIBILITY, tuff_string_attr(b->ctx, "private")},
                        type}};
    tuff_op *op = tuff_new_op(b->module, b->location, &draft);
    tuff_place_op(b->module, op, h->next->block, h->next);
    return op;
}

static tuff_value *copy_constant(tuff_builder *b, tuff_value *value, tuff_map *copies)
{
    if (!tuff_map_get(copies, value)) {
        for (uint32_t i = 0; i < value->op->operand_count; i++)
            copy_constant(b, tuff_operand(value->op, i), copies);
        tuff_copy_op(b, value->op, copies);
    }
    return tuff_map_get(copies, value);
}

/* Replaces a result by a load of a new global, whose name it returns. */
static const tuff_attr *load_from_global(hoister *h, tuff_value *result)
{
    tuff_builder *b = h->b;
    const tuff_setting type = {TUFF_KEY_TYPE, tuff_attr_for_type(b->ctx, result->type)};
    tuff_op *global = declare(h, TUFF_ML_PROGRAM_GLOBAL, "hoisted", type);
    tuff_set(global, TUFF_KEY_IS_MUTABLE, tuff_unit_attr(b->ctx));
    const tuff_attr *name = tuff_flat_reference(b->ctx, global);
    const tuff_draft draft = {TUFF_ML_PROGRAM_GLOBAL_LOAD, .results = TUFF_TYPES(result->type),
                              .attrs = {{TUFF_KEY_GLOBAL, name}}};
    tuff_value *loaded = tuff_compute(b, &draft);
    tuff_replace_uses(result, loaded);
    mark_constant(h, loaded, 0);
    return name;
}

static void hoist(hoister *h, tuff_op *group)
{
    tuff_builder *b = h->b;
    const tuff_attr **names = TUFF_NEW(b->scratch, const tuff_attr *, group->result_count);
    for (uint32_t i = 0; i < group->result_count; i++)
        names[i] = load_from_global(h, group->results[i]);

    const tuff_type *type = tuff_function_type(b->ctx, TUFF_NO_TYPES, TUFF_NO_TYPES);
    tuff_op *initializer =
        declare(h, TUFF_FUNC_FUNC, "initializer",
                (tuff_setting){TUFF_KEY_FUNCTION_TYPE, tuff_attr_for_type(b->ctx, type)});
    tuff_set_named(b->module, initializer, TUFF_INITIALIZER_ATTR, tuff_unit_attr(b->ctx));
    tuff_at_end(b, tuff_new_block(b->module, &initializer->regions[0], TUFF_NO_TYPES));
    tuff_map copies = {0};
    TUFF_EACH_NESTED_OP (op, group)
        for (uint32_t i = 0; i < op->operand_count; i++)
            if (!tuff_is_defined_inside(tuff_operand(op, i), group))
                tuff_set_operand(op, i, copy_constant(b, tuff_operand(op, i), &copies));
    tuff_insert(b, group);
    for (uint32_t i = 0; i < group->result_count; i++)
        tuff_make(b, &(tuff_draft){TUFF_ML_PROGRAM_GLOBAL_STORE,
                                   .operands = TUFF_VALUES(group->results[i]),
                                   .attrs = {{TUFF_KEY_GLOBAL, names[i]}}});
    tuff_make(b, &(tuff_draft){TUFF_FUNC_RETURN});
}

static void hoist_from(tuff_builder *b, tuff_op *function, tuff_op *next_symbol)
{
    hoister h = {b, next_symbol};
    bool has_hoisted = false;
    for (tuff_op *op = tuff_walk_into(function, function), *next; op; op = next) {
        next = tuff_is_group(op) ? tuff_walk_past(op, function) : tuff_walk_into(op, function);
        tuff_before(b, op);
        if (!tuff_is_group(op)) {
            study(&h, op);
        } else if (should_hoist(&h, op)) {
            hoist(&h, op);
            has_hoisted = true;
        }
    }
    if (has_hoisted)
        tuff_erase_dead_ops(function);
}

/* The program's own initializers may call any function, so the new ones run before them. */
static void run(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_map first_initializers = {0}; /* by block */
    for (tuff_op *op = root; op; op = tuff_next_symbol(op, root)) {
        if (op->code != TUFF_FUNC_FUNC)
            continue;
        tuff_op *first = tuff_map_get(&first_initializers, op->block);
        if (!tuff_get_named(op, TUFF_INITIALIZER_ATTR))
            hoist_from(b, op, first ? first : op);
        else if (!first)
            tuff_map_put(b->scratch, &first_initializers, op->block, op);
    }
}

const tuff_pass tuff_pass_hoist_constants = {
    .name = "hoist-constants",
    .summary = "Move the groups that read only weights and constants to initializers",
    .scope = TUFF_ON_MODULE,
    .concerns = tuff_is_generic,
    .run = run,
};
