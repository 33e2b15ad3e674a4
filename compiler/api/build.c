/* The public API: building ops. Nothing folds here, since the operands are not verified yet. */
#include "compiler/api/api.h"

#include "ir/dialect/gpu.h"
#include "support/options.h"
#include "support/spelling.h"

#include <string.h>

#define KERNELS_MODULE "kernels"

/* Whether an op with these operands may be added at the cursor. */
static bool can_build(tuff_builder *b, const char *function, tuff_values operands)
{
    return tuff_check_values(b, function, operands.items, operands.count) &&
           tuff_check_cursor(b, function);
}

static tuff_value *compute(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                           tuff_values operands)
{
    tuff_draft draft = {code, .operands = operands, .results = TUFF_TYPES(type)};
    return tuff_op_result(tuff_try_make(b, &draft), 0);
}

/* An op whose operands are some fixed ones and then the embedder's array. */
typedef struct joined_op {
    tuff_builder *b;
    tuff_draft draft;
    tuff_values more;
    bool gives_more; /* its results have the types of `more` */
    tuff_op *op;
} joined_op;

static void make_joined(void *data)
{
    joined_op *j = data;
    tuff_module *module = j->b->module;
    if (j->gives_more)
        j->draft.results = tuff_types_of(module, j->more);
    j->op = tuff_try_make(j->b, &j->draft);
    if (j->op)
        tuff_splice_operands(module, j->op, (tuff_span){j->op->operand_count, 0}, j->more);
}

typedef struct lookup {
    tuff_builder *b;
    const char *function, *name;
    const tuff_op_info *info;
} lookup;

static void look_up_op(void *data)
{
    lookup *l = data;
    tuff_context *ctx = l->b->ctx;
    l->info = tuff_find_op(ctx, l->name, strlen(l->name));
    if (!l->info && ctx->allow_unregistered && *l->name)
        l->info = tuff_add_foreign_op(ctx, &(tuff_op_info){.name = l->name});
    if (l->info)
        return;
    tuff_spelling spelling = {.typed = l->name, .length = strlen(l->name)};
    for (tuff_opcode code = TUFF_FOREIGN + 1; code < TUFF_OPCODE_COUNT; code++)
        tuff_spelling_offer(&spelling, tuff_rows[code]->name);
    if (spelling.best)
        tuff_builder_refuse(l->b, l->function, "there is no op '%s'; did you mean '%s'?", l->name,
                            spelling.best);
    else
        tuff_builder_refuse(l->b, l->function, "there is no op '%s'", l->name);
}

const tuff_op_info *tuff_try_find_op(tuff_builder *b, const char *function, const char *name)
{
    lookup l = {b, function, name};
    return tuff_check_given(b, function, name, "the name") && tuff_attempt(b, look_up_op, &l)
               ? l.info
               : NULL;
}

static bool check_groups(tuff_builder *b, const char *function, const tuff_op_info *info,
                         const tuff_op_parts *parts)
{
    size_t groups = info->shape->segmented ? tuff_group_count(info->shape) : 0;
    if (parts->group_count != groups)
        return tuff_builder_refuse(b, function, "'%s' needs %zu group sizes, not %zu", info->name,
                                   groups, parts->group_count);
    if (!tuff_check_array(b, function, parts->group_sizes, groups))
        return false;
    uint64_t total = 0;
    for (size_t i = 0; i < groups; i++)
        total += parts->group_sizes[i];
    return groups == 0 || total == parts->operand_count ||
           tuff_builder_refuse(b, function, "the group sizes do not add up to the operands");
}

static bool check_successors(tuff_builder *b, const char *function, const tuff_op_parts *parts)
{
    bool is_fine = tuff_check_array(b, function, parts->successors, parts->successor_count);
    for (size_t i = 0; is_fine && i < parts->successor_count; i++)
        is_fine =
            tuff_check_block(b, function, parts->successors[i]) &&
            (parts->successors[i]->region == b->cursor.block->region ||
             tuff_builder_refuse(b, function, "a successor is not in the region of the cursor"));
    return is_fine;
}

static tuff_op *build_from_parts(tuff_builder *b, const char *function, const tuff_op_parts *p)
{
    const tuff_op_info *info = tuff_try_find_op(b, function, p->name);
    if (!info || !tuff_check_values(b, function, p->operands, p->operand_count) ||
        !tuff_check_types(b, function, p->result_types, p->result_count) ||
        !tuff_check_array(b, function, p, p->region_count) || !tuff_check_cursor(b, function) ||
        !check_groups(b, function, info, p) || !check_successors(b, function, p))
        return NULL;
    return tuff_try_make(b, &(tuff_draft){.info = info,
                                          .operands = {p->operands, (uint32_t)p->operand_count},
                                          .group_sizes = p->group_sizes,
                                          .results = {p->result_types, (uint32_t)p->result_count},
                                          .regions = (uint32_t)p->region_count,
                                          .successors = p->successors,
                                          .successor_count = (uint32_t)p->successor_count});
}

tuff_op *tuff_build_op(tuff_builder *b, const tuff_op_parts *parts)
{
    tuff_op_parts ours;
    const char *problem = tuff_copy_options(&ours, sizeof ours, parts);
    if (problem)
        tuff_builder_refuse(b, __func__, "%s", problem);
    return build_from_parts(b, __func__, &ours);
}

tuff_value *tuff_build_apply(tuff_builder *b, const char *name, tuff_value *const *operands,
                             size_t count)
{
    if (count == 0)
        tuff_builder_refuse(b, __func__, "there must be an operand");
    if (count == 0 || !tuff_check_values(b, __func__, operands, count))
        return NULL;
    tuff_op_parts parts = {.name = name,
                           .operands = operands,
                           .operand_count = count,
                           .result_types = &operands[0]->type,
                           .result_count = 1};
    return tuff_op_result(build_from_parts(b, __func__, &parts), 0);
}

/* Arithmetic. */

static tuff_value *build_constant(tuff_builder *b, const char *function, const tuff_attr *value)
{
    if (!value || !tuff_check_cursor(b, function))
        return NULL;
    tuff_draft draft = {TUFF_ARITH_CONSTANT, .results = TUFF_TYPES(value->type),
                        .attrs = {{TUFF_KEY_VALUE, value}}};
    return tuff_op_result(tuff_try_make(b, &draft), 0);
}

tuff_value *tuff_build_int(tuff_builder *b, const tuff_type *type, int64_t value)
{
    return build_constant(b, __func__, tuff_attr_int(b, type, value));
}

tuff_value *tuff_build_float(tuff_builder *b, const tuff_type *type, double value)
{
    return build_constant(b, __func__, tuff_attr_float(b, type, value));
}

/* `lane` in the shape of `type`. */
static const tuff_type *shaped_as(tuff_builder *b, const tuff_type *type, tuff_scalar lane)
{
    const tuff_type *element = tuff_type_scalar(b, lane);
    if (type->kind != TUFF_TYPE_VECTOR)
        return element;
    return tuff_type_vector(b, element, type->sizes, type->rank);
}

/* For integers and for floats. */
static const struct operator_row {
    tuff_opcode code;
    const char *predicate;
} operators[][2] = {
    [TUFF_ADD] = {{TUFF_ARITH_ADDI}, {TUFF_ARITH_ADDF}},
    [TUFF_SUBTRACT] = {{TUFF_ARITH_SUBI}, {TUFF_ARITH_SUBF}},
    [TUFF_MULTIPLY] = {{TUFF_ARITH_MULI}, {TUFF_ARITH_MULF}},
    [TUFF_DIVIDE] = {{TUFF_ARITH_DIVSI}, {TUFF_ARITH_DIVF}},
    [TUFF_REMAINDER] = {{TUFF_ARITH_REMSI}, {TUFF_ARITH_REMF}},
    [TUFF_MINIMUM] = {{TUFF_ARITH_MINSI}, {TUFF_ARITH_MINIMUMF}},
    [TUFF_MAXIMUM] = {{TUFF_ARITH_MAXSI}, {TUFF_ARITH_MAXIMUMF}},
    [TUFF_EQUAL] = {{TUFF_ARITH_CMPI, "eq"}, {TUFF_ARITH_CMPF, "oeq"}},
    [TUFF_UNEQUAL] = {{TUFF_ARITH_CMPI, "ne"}, {TUFF_ARITH_CMPF, "une"}},
    [TUFF_LESS] = {{TUFF_ARITH_CMPI, "slt"}, {TUFF_ARITH_CMPF, "olt"}},
    [TUFF_LESS_OR_EQUAL] = {{TUFF_ARITH_CMPI, "sle"}, {TUFF_ARITH_CMPF, "ole"}},
    [TUFF_AND] = {{TUFF_ARITH_ANDI}},
    [TUFF_OR] = {{TUFF_ARITH_ORI}},
    [TUFF_XOR] = {{TUFF_ARITH_XORI}},
    [TUFF_SHIFT_LEFT] = {{TUFF_ARITH_SHLI}},
    [TUFF_SHIFT_RIGHT] = {{TUFF_ARITH_SHRSI}},
    [TUFF_UNSIGNED_SHIFT_RIGHT] = {{TUFF_ARITH_SHRUI}},
    [TUFF_UNSIGNED_DIVIDE] = {{TUFF_ARITH_DIVUI}},
    [TUFF_UNSIGNED_REMAINDER] = {{TUFF_ARITH_REMUI}},
    [TUFF_UNSIGNED_LESS] = {{TUFF_ARITH_CMPI, "ult"}},
    [TUFF_UNSIGNED_LESS_OR_EQUAL] = {{TUFF_ARITH_CMPI, "ule"}},
};

static bool holds_floats(const tuff_type *type)
{
    return tuff_lane_type(type)->kind == TUFF_TYPE_FLOAT;
}

static bool check_types_match(tuff_builder *b, const char *function, const tuff_value *x,
                              const tuff_value *y)
{
    if (x->type == y->type)
        return true;
    const char *first = tuff_type_print(b, x->type), *second = tuff_type_print(b, y->type);
    return tuff_builder_refuse(b, function, "the types differ: %s and %s", first, second);
}

tuff_value *tuff_build_binary(tuff_builder *b, tuff_operator how, tuff_value *x, tuff_value *y)
{
    if (!can_build(b, __func__, TUFF_VALUES(x, y)) || !check_types_match(b, __func__, x, y))
        return NULL;
    const struct operator_row *row =
        (unsigned)how < TUFF_COUNT(operators) ? &operators[how][holds_floats(x->type)] : NULL;
    if (!row || row->code == TUFF_FOREIGN) {
        tuff_builder_refuse(b, __func__, "operator %d does not apply to %s", (int)how,
                            tuff_type_print(b, x->type));
        return NULL;
    }
    const tuff_type *type = row->predicate ? shaped_as(b, x->type, TUFF_I1) : x->type;
    tuff_value *result = compute(b, row->code, type, TUFF_VALUES(x, y));
    if (row->predicate)
        tuff_op_set_attr(b, tuff_value_op(result), "predicate",
                         tuff_attr_string(b, row->predicate));
    return result;
}

tuff_value *tuff_build_select(tuff_builder *b, tuff_value *condition, tuff_value *x, tuff_value *y)
{
    tuff_values operands = TUFF_VALUES(condition, x, y);
    if (!can_build(b, __func__, operands) || !check_types_match(b, __func__, x, y))
        return NULL;
    return compute(b, TUFF_ARITH_SELECT, x->type, operands);
}

/* TUFF_FOREIGN where arith has no op for the pair. */
static tuff_opcode conversion(const tuff_type *from, const tuff_type *to, bool is_signed)
{
    bool from_float = from->kind == TUFF_TYPE_FLOAT, to_float = to->kind == TUFF_TYPE_FLOAT;
    if (from->kind == TUFF_TYPE_INDEX || to->kind == TUFF_TYPE_INDEX) {
        if (from_float || to_float)
            return TUFF_FOREIGN;
        return is_signed ? TUFF_ARITH_INDEX_CAST : TUFF_ARITH_INDEX_CASTUI;
    }
    if (from_float && to_float) {
        if (from->width == to->width)
            return TUFF_FOREIGN;
        return to->width < from->width ? TUFF_ARITH_TRUNCF : TUFF_ARITH_EXTF;
    }
    if (from_float)
        return is_signed ? TUFF_ARITH_FPTOSI : TUFF_ARITH_FPTOUI;
    if (to_float)
        return is_signed ? TUFF_ARITH_SITOFP : TUFF_ARITH_UITOFP;
    if (to->width < from->width)
        return TUFF_ARITH_TRUNCI;
    return is_signed ? TUFF_ARITH_EXTSI : TUFF_ARITH_EXTUI;
}

tuff_value *tuff_build_convert(tuff_builder *b, tuff_value *x, const tuff_type *type,
                               bool is_signed)
{
    if (!can_build(b, __func__, TUFF_VALUES(x)) || !tuff_check_types(b, __func__, &type, 1))
        return NULL;
    if (x->type == type)
        return x;
    if (!tuff_is_scalar(tuff_lane_type(x->type)) ||
        tuff_lane_type(x->type) == tuff_lane_type(type) || !tuff_is_scalar(tuff_lane_type(type))) {
        const char *first = tuff_type_print(b, x->type), *second = tuff_type_print(b, type);
        tuff_builder_refuse(b, __func__, "%s does not convert to %s", first, second);
        return NULL;
    }
    const tuff_type *from = tuff_lane_type(x->type), *to = tuff_lane_type(type);
    if (conversion(from, to, is_signed) == TUFF_FOREIGN) {
        /* Between f16 and bf16, or between a float and an index. */
        tuff_scalar between = from->kind == to->kind ? TUFF_F32 : TUFF_I32;
        x = tuff_build_convert(b, x, shaped_as(b, x->type, between), is_signed);
    }
    if (!x)
        return NULL;
    return compute(b, conversion(tuff_lane_type(x->type), to, is_signed), type, TUFF_VALUES(x));
}

/* Memory. */

static bool check_memref(tuff_builder *b, const char *function, const tuff_type *type)
{
    return type->kind == TUFF_TYPE_MEMREF ||
           tuff_builder_refuse(b, function, "%s is not a ranked memref", tuff_type_print(b, type));
}

tuff_value *tuff_build_variable(tuff_builder *b, const tuff_type *type)
{
    if (!tuff_check_types(b, __func__, &type, 1) || !check_memref(b, __func__, type) ||
        !tuff_check_cursor(b, __func__))
        return NULL;
    bool is_shared = tuff_space_of(type) == TUFF_SPACE_WORKGROUP;
    return compute(b, is_shared ? TUFF_MEMREF_ALLOC : TUFF_MEMREF_ALLOCA, type, TUFF_NO_VALUES);
}

tuff_value *tuff_build_size(tuff_builder *b, tuff_value *memref, size_t dimension)
{
    if (!can_build(b, __func__, TUFF_VALUES(memref)))
        return NULL;
    bool is_tensor = memref->type->kind == TUFF_TYPE_TENSOR;
    if (!is_tensor && !check_memref(b, __func__, memref->type))
        return NULL;
    if (dimension >= memref->type->rank)
        tuff_builder_refuse(b, __func__, "%s has no dimension %zu",
                            tuff_type_print(b, memref->type), dimension);
    const tuff_type *index = tuff_type_scalar(b, TUFF_INDEX);
    tuff_value *number = tuff_build_int(b, index, (int64_t)dimension);
    return compute(b, is_tensor ? TUFF_TENSOR_DIM : TUFF_MEMREF_DIM, index,
                   TUFF_VALUES(memref, number));
}

/* The memref is the last of the draft's operands. */
static tuff_op *build_access(tuff_builder *b, const char *function, tuff_draft draft,
                             tuff_value *const *indices, size_t count)
{
    const tuff_type *type = draft.operands.items[draft.operands.count - 1]->type;
    if (!check_memref(b, function, type) || !tuff_check_values(b, function, indices, count))
        return NULL;
    joined_op j = {b, draft, {indices, (uint32_t)count}};
    return tuff_attempt(b, make_joined, &j) ? j.op : NULL;
}

tuff_value *tuff_build_load(tuff_builder *b, tuff_value *memref, tuff_value *const *indices,
                            size_t count)
{
    tuff_values operands = TUFF_VALUES(memref);
    if (!can_build(b, __func__, operands))
        return NULL;
    tuff_draft draft = {TUFF_MEMREF_LOAD, .operands = operands,
                        .results = TUFF_TYPES(memref->type->element)};
    return tuff_op_result(build_access(b, __func__, draft, indices, count), 0);
}

tuff_op *tuff_build_store(tuff_builder *b, tuff_value *value, tuff_value *memref,
                          tuff_value *const *indices, size_t count)
{
    tuff_draft draft = {TUFF_MEMREF_STORE, .operands = TUFF_VALUES(value, memref)};
    if (!can_build(b, __func__, draft.operands))
        return NULL;
    return build_access(b, __func__, draft, indices, count);
}

/* Kernels and control flow. */

tuff_op *tuff_try_enter(tuff_builder *b, tuff_op *op, uint32_t region, tuff_types arguments)
{
    tuff_block *block = op ? tuff_try_block(b, &op->regions[region], arguments) : NULL;
    if (!block)
        return NULL;
    tuff_at_end(b, block);
    return op;
}

static void move_to_gpu_module(tuff_builder *b)
{
    tuff_op *owner = b->cursor.block->region->op;
    if (owner->code == TUFF_GPU_MODULE)
        return;
    if (owner->code != TUFF_BUILTIN_MODULE) {
        tuff_builder_refuse(b, "tuff_build_kernel", "the cursor is still inside a '%s'",
                            owner->info->name);
        return;
    }
    const tuff_attr *name = tuff_attr_string(b, KERNELS_MODULE);
    tuff_op *kernels = name ? tuff_find_symbol(owner, name) : NULL;
    if (kernels && kernels->code == TUFF_GPU_MODULE) {
        tuff_builder_move_to_end(b, tuff_op_block(kernels, 0));
        return;
    }
    tuff_op_set_attr(b, owner, "gpu.container_module",
                     tuff_try_attr(b, &(tuff_attr){TUFF_ATTR_UNIT}));
    kernels =
        tuff_try_make(b, &(tuff_draft){TUFF_GPU_MODULE, .attrs = {{TUFF_KEY_SYM_NAME, name}}});
    tuff_try_enter(b, kernels, 0, TUFF_NO_TYPES);
}

tuff_op *tuff_build_kernel(tuff_builder *b, const char *name, const tuff_type *const *parameters,
                           size_t count, const uint32_t workgroup_size[3])
{
    if (!tuff_check_given(b, __func__, name, "the name") ||
        !tuff_check_given(b, __func__, workgroup_size, "the workgroup size") ||
        !tuff_check_types(b, __func__, parameters, count) || !tuff_check_cursor(b, __func__))
        return NULL;
    const int64_t sizes[] = {workgroup_size[0], workgroup_size[1], workgroup_size[2]};
    const tuff_attr *threads = tuff_attr_ints(b, TUFF_I32, sizes, TUFF_COUNT(sizes));
    const tuff_attr *type = tuff_attr_type(b, tuff_type_function(b, parameters, count, NULL, 0));
    const tuff_attr *symbol = tuff_attr_string(b, name);
    const tuff_attr *unit = tuff_try_attr(b, &(tuff_attr){TUFF_ATTR_UNIT});
    move_to_gpu_module(b);
    tuff_draft draft = {TUFF_GPU_FUNC, .attrs = {{TUFF_KEY_SYM_NAME, symbol},
                                                 {TUFF_KEY_FUNCTION_TYPE, type},
                                                 {TUFF_KEY_KNOWN_BLOCK_SIZE, threads},
                                                 {TUFF_KEY_GPU_KERNEL, unit}}};
    return tuff_try_enter(b, tuff_try_make(b, &draft), 0,
                          (tuff_types){parameters, (uint32_t)count});
}

static void make_loop(void *data)
{
    joined_op *j = data;
    make_joined(j);
    if (!tuff_try_enter(j->b, j->op, 0, TUFF_TYPES(j->draft.operands.items[0]->type)))
        return;
    for (uint32_t i = 0; i < j->more.count; i++)
        tuff_add_argument(j->b->module, j->b->cursor.block, j->more.items[i]->type);
}

tuff_op *tuff_build_for(tuff_builder *b, tuff_value *lower, tuff_value *upper, tuff_value *step,
                        tuff_value *const *initial, size_t count)
{
    tuff_draft draft = {TUFF_SCF_FOR, .operands = TUFF_VALUES(lower, upper, step)};
    if (!can_build(b, __func__, draft.operands) || !tuff_check_values(b, __func__, initial, count))
        return NULL;
    joined_op j = {b, draft, {initial, (uint32_t)count}, .gives_more = true};
    return tuff_attempt(b, make_loop, &j) ? j.op : NULL;
}

tuff_op *tuff_build_if(tuff_builder *b, tuff_value *condition, const tuff_type *const *result_types,
                       size_t count)
{
    tuff_draft draft = {TUFF_SCF_IF, .operands = TUFF_VALUES(condition),
                        .results = {result_types, (uint32_t)count}};
    if (!can_build(b, __func__, draft.operands) ||
        !tuff_check_types(b, __func__, result_types, count))
        return NULL;
    return tuff_try_enter(b, tuff_try_make(b, &draft), 0, TUFF_NO_TYPES);
}

/* Adds the terminator that `op` wants. */
static bool end_block(tuff_builder *b, const char *function, const tuff_op *op,
                      tuff_value *const *yielded, size_t count)
{
    if (!tuff_check_op(b, function, op) || !tuff_check_values(b, function, yielded, count) ||
        !tuff_check_cursor(b, function))
        return false;
    const tuff_op *open = b->cursor.block->region->op;
    if (open != op)
        return tuff_builder_refuse(b, function, "the cursor is in another op, a '%s'",
                                   open->info->name);
    tuff_draft draft = {TUFF_SCF_YIELD, .operands = {yielded, (uint32_t)count}};
    if (op->code == TUFF_GPU_FUNC)
        draft.code = TUFF_GPU_RETURN;
    else if (op->code == TUFF_FUNC_FUNC)
        draft.code = TUFF_FUNC_RETURN;
    else if (op->code == TUFF_SCF_PARALLEL)
        draft.code = TUFF_SCF_REDUCE;
    else if (op->code == TUFF_LINALG_GENERIC)
        draft.code = TUFF_LINALG_YIELD;
    return tuff_try_make(b, &draft) != NULL;
}

void tuff_build_else(tuff_builder *b, tuff_op *branch, tuff_value *const *yielded, size_t count)
{
    if (!end_block(b, __func__, branch, yielded, count))
        return;
    if (branch->code != TUFF_SCF_IF || branch->region_count < 2 || tuff_body(branch, 1))
        tuff_builder_refuse(b, __func__, "the op is not an if, or has its else already");
    else
        tuff_try_enter(b, branch, 1, TUFF_NO_TYPES);
}

void tuff_build_end(tuff_builder *b, tuff_op *op, tuff_value *const *yielded, size_t count)
{
    if (end_block(b, __func__, op, yielded, count))
        b->cursor = (tuff_cursor){op->block, op->next};
}

tuff_value *tuff_build_id(tuff_builder *b, tuff_id id, unsigned axis)
{
    static const tuff_opcode codes[] = {[TUFF_ID_GLOBAL] = TUFF_GPU_GLOBAL_ID,
                                        [TUFF_ID_THREAD] = TUFF_GPU_THREAD_ID,
                                        [TUFF_ID_WORKGROUP] = TUFF_GPU_BLOCK_ID,
                                        [TUFF_ID_WORKGROUP_SIZE] = TUFF_GPU_BLOCK_DIM,
                                        [TUFF_ID_GRID_SIZE] = TUFF_GPU_GRID_DIM};
    if ((unsigned)id >= TUFF_COUNT(codes) || axis >= TUFF_AXIS_COUNT) {
        tuff_builder_refuse(b, __func__, "there is no id %d on axis %u", (int)id, axis);
        return NULL;
    }
    if (!tuff_check_cursor(b, __func__))
        return NULL;
    const tuff_type *index = tuff_type_scalar(b, TUFF_INDEX);
    const tuff_attr *dimension = tuff_try_attr(
        b, &(tuff_attr){TUFF_ATTR_ENUM, .bits = axis, .enumeration = &tuff_dimension_enum});
    tuff_draft draft = {codes[id], .results = TUFF_TYPES(index),
                        .attrs = {{TUFF_KEY_DIMENSION, dimension}}};
    return tuff_op_result(tuff_try_make(b, &draft), 0);
}

tuff_op *tuff_build_barrier(tuff_builder *b)
{
    if (!tuff_check_cursor(b, __func__))
        return NULL;
    return tuff_try_make(b, &(tuff_draft){TUFF_GPU_BARRIER});
}
