/* The public API: building the ops of whole programs, which are functions, their loops and
 * launches, memory, and linalg. */
#include "compiler/api/api.h"
#include "ir/dialect/gpu.h"
#include "ir/dialect/linalg_rows.h"
#include "ir/dialect/scf.h"

/* What one helper was given, for the part of its work that allocates. */
typedef struct request {
    tuff_builder *b;
    const tuff_op *callee;
    const tuff_op_info *info;
    tuff_values first, second;
    const tuff_attr *const *attrs;
    uint32_t bits;
    tuff_op *op;
} request;

static tuff_op *carry_out(void (*body)(void *data), request r)
{
    tuff_hosted(r.b->module)->is_verified = false;
    return tuff_attempt(r.b, body, &r) ? r.op : NULL;
}

static tuff_values values_of(tuff_value *const *items, size_t count)
{
    return (tuff_values){items, (uint32_t)count};
}

static bool can_build(tuff_builder *b, const char *function, tuff_value *const *values,
                      size_t count)
{
    return tuff_check_values(b, function, values, count) && tuff_check_cursor(b, function);
}

/* Functions and launches. */

static tuff_op *build_function(tuff_builder *b, const char *function, const char *name,
                               const tuff_type *type, const char *visibility)
{
    if (!tuff_check_given(b, function, name, "the name") ||
        !tuff_check_types(b, function, &type, 1) || !tuff_check_cursor(b, function))
        return NULL;
    if (type->kind != TUFF_TYPE_FUNCTION)
        tuff_builder_refuse(b, function, "%s is not a function's type", tuff_type_print(b, type));
    if (b->cursor.block->region->op->code == TUFF_GPU_MODULE &&
        tuff_parent(b->cursor.block->region->op))
        tuff_builder_move_after(b, b->cursor.block->region->op);
    const tuff_attr *symbol = tuff_attr_string(b, name), *signature = tuff_attr_type(b, type);
    const tuff_attr *shown = visibility ? tuff_attr_string(b, visibility) : NULL;
    return tuff_try_make(
        b, &(tuff_draft){TUFF_FUNC_FUNC, .attrs = {{TUFF_KEY_SYM_NAME, symbol},
                                                   {TUFF_KEY_FUNCTION_TYPE, signature},
                                                   {TUFF_KEY_SYM_VISIBILITY, shown}}});
}

tuff_op *tuff_build_function(tuff_builder *b, const char *name, const tuff_type *type)
{
    tuff_op *op = build_function(b, __func__, name, type, NULL);
    return op ? tuff_try_enter(b, op, 0, tuff_inputs_of(type)) : NULL;
}

tuff_op *tuff_build_declaration(tuff_builder *b, const char *name, const tuff_type *type)
{
    return build_function(b, __func__, name, type, "private");
}

/* A pass may name a function outside its scope, so this asks only that it is whole and in place. */
static bool check_callee(tuff_builder *b, const char *function, const tuff_op *op, tuff_opcode code)
{
    if (!tuff_check_given(b, function, op, "the function"))
        return false;
    const tuff_attr *type = op->code == code ? tuff_get(op, TUFF_KEY_FUNCTION_TYPE) : NULL;
    return (type && type->kind == TUFF_ATTR_TYPE && type->type->kind == TUFF_TYPE_FUNCTION &&
            tuff_get(op, TUFF_KEY_SYM_NAME) && tuff_contains(b->module->root, op)) ||
           tuff_builder_refuse(b, function, "the op is not a '%s' of this module",
                               tuff_rows[code]->name);
}

static void make_call(void *data)
{
    request *r = data;
    const tuff_attr *callee = tuff_flat_reference(r->b->ctx, r->callee);
    r->op = tuff_make(r->b, &(tuff_draft){TUFF_FUNC_CALL, .operands = r->first,
                                          .results = tuff_outputs_of(
                                              tuff_get(r->callee, TUFF_KEY_FUNCTION_TYPE)->type),
                                          .attrs = {{TUFF_KEY_CALLEE, callee}}});
}

tuff_op *tuff_build_call(tuff_builder *b, const tuff_op *function, tuff_value *const *arguments,
                         size_t count)
{
    if (!can_build(b, __func__, arguments, count) ||
        !check_callee(b, __func__, function, TUFF_FUNC_FUNC))
        return NULL;
    return carry_out(make_call, (request){b, function, .first = values_of(arguments, count)});
}

static void make_launch(void *data)
{
    request *r = data;
    tuff_builder *b = r->b;
    uint32_t groups[TUFF_MAX_GROUPS] = {[TUFF_LAUNCH_ARGUMENTS] = r->second.count};
    for (uint32_t group = TUFF_LAUNCH_GRID; group < TUFF_LAUNCH_CLUSTER; group++)
        groups[group] = 1;
    const tuff_attr *kernel =
        tuff_symbol_attr(b->ctx, tuff_get(tuff_parent(r->callee), TUFF_KEY_SYM_NAME),
                         tuff_get(r->callee, TUFF_KEY_SYM_NAME));
    r->op =
        tuff_make(b, &(tuff_draft){TUFF_GPU_LAUNCH_FUNC,
                                   .operands = tuff_joined_values(b->module, r->first, r->second),
                                   .group_sizes = groups, .attrs = {{TUFF_KEY_KERNEL, kernel}}});
}

tuff_op *tuff_build_launch(tuff_builder *b, const tuff_op *kernel, tuff_value *const grid[3],
                           tuff_value *const *arguments, size_t count)
{
    if (!can_build(b, __func__, arguments, count) ||
        !tuff_check_values(b, __func__, grid, TUFF_AXIS_COUNT) ||
        !check_callee(b, __func__, kernel, TUFF_GPU_FUNC))
        return NULL;
    const tuff_attr *threads = tuff_get(kernel, TUFF_KEY_KNOWN_BLOCK_SIZE);
    if (!threads || threads->kind != TUFF_ATTR_DENSE_ARRAY || threads->count != TUFF_AXIS_COUNT ||
        !tuff_get(tuff_parent(kernel), TUFF_KEY_SYM_NAME)) {
        tuff_builder_refuse(b, __func__,
                            "the kernel needs a known_block_size, and a module with a name");
        return NULL;
    }
    tuff_value *sizes[2 * TUFF_AXIS_COUNT] = {grid[0], grid[1], grid[2]};
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++)
        sizes[TUFF_AXIS_COUNT + axis] =
            tuff_build_int(b, tuff_type_scalar(b, TUFF_INDEX), threads->ints[axis]);
    return carry_out(make_launch, (request){b, kernel, .first = {sizes, TUFF_COUNT(sizes)},
                                            values_of(arguments, count)});
}

/* Loops and reductions. */

static void make_while(void *data)
{
    request *r = data;
    tuff_types types = tuff_types_of(r->b->module, r->first);
    r->op = tuff_make(r->b, &(tuff_draft){TUFF_SCF_WHILE, .operands = r->first, .results = types});
    tuff_at_end(r->b, tuff_new_block(r->b->module, &r->op->regions[TUFF_WHILE_BEFORE], types));
}

tuff_op *tuff_build_while(tuff_builder *b, tuff_value *const *initial, size_t count)
{
    return can_build(b, __func__, initial, count)
               ? carry_out(make_while, (request){b, .first = values_of(initial, count)})
               : NULL;
}

static void make_while_body(void *data)
{
    request *r = data;
    tuff_builder *b = r->b;
    tuff_values carried = tuff_arguments(b->cursor.block);
    tuff_make_plain(b, TUFF_SCF_CONDITION, tuff_joined_values(b->module, r->first, carried),
                    TUFF_NO_TYPES);
    tuff_at_end(b, tuff_new_block(b->module, &r->op->regions[TUFF_WHILE_AFTER],
                                  tuff_types_of(b->module, carried)));
}

static bool check_open(tuff_builder *b, const char *function, const tuff_op *op, tuff_opcode code)
{
    return tuff_check_op(b, function, op) &&
           ((op->code == code && b->cursor.block == tuff_op_block(op, 0)) ||
            tuff_builder_refuse(b, function, "the cursor is not directly in that '%s'",
                                tuff_rows[code]->name));
}

tuff_block *tuff_build_do(tuff_builder *b, tuff_op *loop, tuff_value *condition)
{
    if (!can_build(b, __func__, &condition, 1) || !check_open(b, __func__, loop, TUFF_SCF_WHILE))
        return NULL;
    if (loop->region_count <= TUFF_WHILE_AFTER || tuff_body(loop, TUFF_WHILE_AFTER))
        tuff_builder_refuse(b, __func__, "the loop has its body already");
    return tuff_op_block(
        carry_out(make_while_body, (request){b, .first = {&condition, 1}, .op = loop}),
        TUFF_WHILE_AFTER);
}

static void make_parallel(void *data)
{
    request *r = data;
    tuff_builder *b = r->b;
    const tuff_type *index = tuff_scalar_type(b->ctx, TUFF_INDEX);
    tuff_value *zero = tuff_build_int(b, index, 0), *one = tuff_build_int(b, index, 1);
    uint32_t rank = r->first.count;
    if (!zero || !one)
        return;
    tuff_value **bounds = TUFF_NEW(b->scratch, tuff_value *, 3 * (size_t)rank);
    for (uint32_t i = 0; i < rank; i++) {
        bounds[i] = zero;
        bounds[rank + i] = r->first.items[i];
        bounds[2 * rank + i] = one;
    }
    r->op = tuff_make(
        b, &(tuff_draft){TUFF_SCF_PARALLEL,
                         .operands = tuff_joined_values(b->module, (tuff_values){bounds, 3 * rank},
                                                        r->second),
                         .group_sizes = (const uint32_t[]){rank, rank, rank, r->second.count},
                         .results = tuff_types_of(b->module, r->second)});
    tuff_at_end(b, tuff_new_block(b->module, &r->op->regions[0],
                                  tuff_types_of(b->module, (tuff_values){bounds, rank})));
}

tuff_op *tuff_build_parallel(tuff_builder *b, tuff_value *const *sizes, size_t rank,
                             tuff_value *const *initial, size_t count)
{
    if (!can_build(b, __func__, sizes, rank) || !tuff_check_values(b, __func__, initial, count))
        return NULL;
    return carry_out(make_parallel,
                     (request){b, .first = values_of(sizes, rank), values_of(initial, count)});
}

void tuff_build_reduce(tuff_builder *b, tuff_op *loop, const tuff_operator *how,
                       tuff_value *const *values, size_t count)
{
    if (!can_build(b, __func__, values, count) || !tuff_check_array(b, __func__, how, count) ||
        !check_open(b, __func__, loop, TUFF_SCF_PARALLEL))
        return;
    tuff_op *reduce =
        tuff_try_make(b, &(tuff_draft){TUFF_SCF_REDUCE, .operands = values_of(values, count),
                                       .regions = (uint32_t)count});
    for (uint32_t i = 0;
         i < count && tuff_try_enter(b, reduce, i, TUFF_TYPES(values[i]->type, values[i]->type));
         i++) {
        tuff_value *const *sides = b->cursor.block->arguments;
        tuff_value *combined = tuff_build_binary(b, how[i], sides[0], sides[1]);
        tuff_try_make(b, &(tuff_draft){TUFF_SCF_REDUCE_RETURN, .operands = {&combined, 1}});
    }
    b->cursor = (tuff_cursor){loop->block, loop->next};
}

tuff_value *tuff_build_workgroup_reduce(tuff_builder *b, tuff_operator how, tuff_value *x)
{
    static const char *const kinds[][2] = {[TUFF_ADD] = {"add", "add"},
                                           [TUFF_MULTIPLY] = {"mul", "mul"},
                                           [TUFF_MINIMUM] = {"minsi", "minimumf"},
                                           [TUFF_MAXIMUM] = {"maxsi", "maximumf"},
                                           [TUFF_AND] = {"and"},
                                           [TUFF_OR] = {"or"},
                                           [TUFF_XOR] = {"xor"}};
    if (!can_build(b, __func__, &x, 1))
        return NULL;
    const char *kind =
        (unsigned)how < TUFF_COUNT(kinds) ? kinds[how][x->type->kind == TUFF_TYPE_FLOAT] : NULL;
    if (!kind)
        tuff_builder_refuse(b, __func__, "operator %d does not reduce %s", (int)how,
                            tuff_type_print(b, x->type));
    tuff_op *op = tuff_try_make(
        b, &(tuff_draft){TUFF_GPU_ALL_REDUCE, .operands = {&x, 1}, .results = TUFF_TYPES(x->type)});
    tuff_op_set_attr(b, op, "op", tuff_attr_string(b, kind));
    tuff_op_set_attr(b, op, "uniform", tuff_try_attr(b, &(tuff_attr){TUFF_ATTR_UNIT}));
    return tuff_op_result(op, 0);
}

/* Memory and tensors. */

tuff_value *tuff_build_allocation(tuff_builder *b, const tuff_type *type, tuff_value *const *sizes,
                                  size_t count)
{
    if (!can_build(b, __func__, sizes, count) || !tuff_check_types(b, __func__, &type, 1))
        return NULL;
    tuff_draft draft = {TUFF_TENSOR_EMPTY, .operands = values_of(sizes, count),
                        .results = TUFF_TYPES(type)};
    const uint32_t groups[] = {(uint32_t)count, 0};
    if (type->kind != TUFF_TYPE_TENSOR) {
        draft.code = TUFF_MEMREF_ALLOC;
        draft.group_sizes = groups;
    }
    return tuff_op_result(tuff_try_make(b, &draft), 0);
}

tuff_op *tuff_build_deallocation(tuff_builder *b, tuff_value *memref)
{
    if (!can_build(b, __func__, &memref, 1))
        return NULL;
    return tuff_try_make(b, &(tuff_draft){TUFF_MEMREF_DEALLOC, .operands = {&memref, 1}});
}

tuff_value *tuff_build_constant(tuff_builder *b, const tuff_type *type, const void *elements,
                                size_t bytes)
{
    if (!tuff_check_types(b, __func__, &type, 1) || !tuff_check_cursor(b, __func__) ||
        (bytes && !tuff_check_given(b, __func__, elements, "the elements")))
        return NULL;
    tuff_scalar scalar;
    bool is_shaped = type->kind == TUFF_TYPE_TENSOR || type->kind == TUFF_TYPE_VECTOR;
    if (!is_shaped || !tuff_scalar_of(type->element, &scalar) ||
        tuff_multiply_static(tuff_element_count(type), tuff_storage_bytes(type->element)) !=
            (int64_t)bytes) {
        tuff_builder_refuse(b, __func__, "%zu bytes do not make a constant of %s", bytes,
                            tuff_type_print(b, type));
        return NULL;
    }
    for (size_t i = 0; scalar == TUFF_I1 && i < bytes; i++) {
        if (((const unsigned char *)elements)[i] > 1) {
            tuff_builder_refuse(b, __func__, "an i1 is a byte of 0 or 1");
            return NULL;
        }
    }
    const tuff_attr *value =
        tuff_try_attr(b, &(tuff_attr){TUFF_ATTR_DENSE, .type = type, .count = bytes,
                                      .text = bytes ? elements : ""});
    return tuff_op_result(
        tuff_try_make(b, &(tuff_draft){TUFF_ARITH_CONSTANT, .results = TUFF_TYPES(type),
                                       .attrs = {{TUFF_KEY_VALUE, value}}}),
        0);
}

/* linalg */

static void make_generic(void *data)
{
    request *r = data;
    r->op = tuff_generic_begin(r->b, r->first, r->second, r->attrs, r->bits);
}

tuff_op *tuff_build_generic(tuff_builder *b, tuff_value *const *operands, size_t input_count,
                            size_t output_count, const tuff_attr *const *maps, uint32_t reductions)
{
    size_t count = input_count + output_count;
    if (!tuff_check_array(b, __func__, operands, input_count) ||
        !tuff_check_array(b, __func__, operands, output_count) ||
        !can_build(b, __func__, operands, count) || !tuff_check_array(b, __func__, maps, count))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!tuff_check_attr(b, __func__, maps[i]))
            return NULL;
        if (maps[i]->kind != TUFF_ATTR_AFFINE_MAP || maps[i]->variant > TUFF_MAX_LOOPS) {
            tuff_builder_refuse(b, __func__, "map %zu is not an affine_map of at most %d loops", i,
                                TUFF_MAX_LOOPS);
            return NULL;
        }
    }
    return carry_out(make_generic,
                     (request){b, .first = values_of(operands, input_count),
                               tuff_values_from(values_of(operands, count), (uint32_t)input_count),
                               maps, reductions});
}

static void make_named(void *data)
{
    request *r = data;
    tuff_builder *b = r->b;
    tuff_values operands = tuff_joined_values(b->module, r->first, r->second);
    bool on_tensors = tuff_is_tensor(r->second.items[0]->type);
    r->op = tuff_make(b, &(tuff_draft){.info = r->info,
                                       .operands = operands,
                                       .group_sizes = (const uint32_t[]){r->first.count, 1},
                                       .results = on_tensors ? tuff_types_of(b->module, r->second)
                                                             : TUFF_NO_TYPES});
    if (r->op->region_count == 0)
        return;
    tuff_builder inside = *b;
    tuff_at_end(&inside, tuff_new_block(b->module, &r->op->regions[0], TUFF_NO_TYPES));
    for (uint32_t i = 0; i < operands.count; i++)
        tuff_add_argument(b->module, inside.cursor.block, tuff_body_type(operands.items[i]->type));
    tuff_build_named_body(&inside, r->info, NULL, NULL);
}

tuff_op *tuff_build_linalg(tuff_builder *b, const char *name, tuff_value *const *inputs,
                           size_t count, tuff_value *output)
{
    const tuff_op_info *info = tuff_try_find_op(b, __func__, name);
    if (!info || !can_build(b, __func__, inputs, count) ||
        !tuff_check_values(b, __func__, &output, 1))
        return NULL;
    bool is_named = info->linalg && info->linalg->form != TUFF_BODY_WRITTEN &&
                    tuff_slot_of(info->shape, TUFF_KEY_KIND) < 0;
    if (!is_named && info->code != TUFF_LINALG_SOFTMAX) {
        tuff_builder_refuse(b, __func__, "'%s' is not a linalg op whose name says what it computes",
                            name);
        return NULL;
    }
    uint32_t wanted = is_named ? tuff_named_input_count(info, NULL) : 1;
    if (count != wanted)
        tuff_builder_refuse(b, __func__, "'%s' takes %u inputs, not %zu", name, wanted, count);
    for (size_t i = 0; i <= count; i++)
        if (!tuff_is_scalar(tuff_body_type((i < count ? inputs[i] : output)->type)))
            tuff_builder_refuse(b, __func__, "operand %zu does not hold numbers", i);
    return carry_out(make_named,
                     (request){b, .info = info, .first = values_of(inputs, count), {&output, 1}});
}
