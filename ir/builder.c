/* The cursor, shared constants, and helpers for the commonest ops. */
#include "ir/builder.h"

#include "ir/dialect/arith.h"

tuff_builder tuff_builder_for(tuff_module *module)
{
    return (tuff_builder){.ctx = module->ctx, .module = module, .scratch = &module->scratch};
}

void tuff_after(tuff_builder *b, tuff_op *op)
{
    tuff_before(b, op);
    b->cursor.before = op->next;
}

void tuff_at_start(tuff_builder *b, tuff_block *block)
{
    b->cursor = (tuff_cursor){block, block->first};
}

void tuff_at_end(tuff_builder *b, tuff_block *block)
{
    b->cursor = (tuff_cursor){block, NULL};
}

tuff_op *tuff_insert(tuff_builder *b, tuff_op *op)
{
    tuff_cursor *cursor = &b->cursor;
    while (cursor->before && !cursor->before->block)
        cursor->before = cursor->before->next;
    if (cursor->before && cursor->before->pooled)
        cursor->before = cursor->block->last_pooled->next;
    tuff_place_op(b->module, op, cursor->block, cursor->before);
    return op;
}

tuff_op *tuff_make(tuff_builder *b, const tuff_draft *draft)
{
    if (b->module->value_limit != 0 && b->module->value_count > b->module->value_limit)
        tuff_fail_at(b->module, TUFF_UNSUPPORTED, b->location,
                     "lowering this makes its function grow by more than %d values",
                     TUFF_MAX_EXPANDED_OPS);
    tuff_op *op = tuff_new_op(b->module, b->location, draft);
    if (b->fastmath && op->fastmath_slot >= 0 && !op->slots[op->fastmath_slot])
        op->slots[op->fastmath_slot] = tuff_enum_attr(b->ctx, &tuff_fastmath_enum, b->fastmath);
    return tuff_insert(b, op);
}

tuff_op *tuff_make_plain(tuff_builder *b, tuff_opcode code, tuff_values operands,
                         tuff_types results)
{
    return tuff_make(b, &(tuff_draft){code, .operands = operands, .results = results});
}

/* Reductions and the like verify on si32 or ui8, but arith, which they lower to, does not. */
static void require_signless(tuff_builder *b, const tuff_op *op)
{
    const tuff_type *lane = tuff_lane_type(tuff_operand(op, op->operand_count - 1)->type);
    if (lane->kind == TUFF_TYPE_INTEGER && lane->variant != TUFF_SIGNLESS &&
        op->code != TUFF_ARITH_SELECT)
        tuff_fail_at(b->module, TUFF_UNSUPPORTED, b->location,
                     "arithmetic on '%s' is not supported: use the signless 'i%u'",
                     tuff_show_type(b->module, lane), lane->width);
}

tuff_value *tuff_compute(tuff_builder *b, const tuff_draft *draft)
{
    tuff_arena *arena = &b->module->arena;
    tuff_arena_mark start = tuff_arena_save(arena);
    tuff_op *op = tuff_make(b, draft);
    if (!op->info->eval && !op->info->fold)
        return tuff_result(op);
    const char *end = arena->next;
    tuff_cursor after = b->cursor;
    tuff_value *folded[TUFF_MAX_FOLDED];
    b->cursor.before = op;
    bool folds = tuff_fold(b, op, folded);
    b->cursor = after;
    if (!folds && op->info->eval && op->operand_count > 0)
        require_signless(b, op);
    if (!folds)
        return tuff_result(op);
    tuff_erase_op(op);
    /* Nobody has seen the op, so the next can have its memory, which keeps the module dense. */
    if (arena->next == end && arena->chunk == start.chunk)
        tuff_arena_restore(arena, start);
    return folded[0];
}

tuff_value *tuff_apply(tuff_builder *b, tuff_opcode code, const tuff_type *type,
                       tuff_values operands)
{
    return tuff_compute(b, &(tuff_draft){code, .operands = operands, .results = TUFF_TYPES(type)});
}

/* A launch has constants of its own, since its indices are narrower than those around it. */
static tuff_block *constant_pool(tuff_block *block)
{
    for (; block->region; block = block->region->op->block) {
        const tuff_op *op = block->region->op;
        if (!op || !op->block || tuff_is(op, TUFF_ISOLATED) || op->code == TUFF_GPU_LAUNCH)
            return block->region->first;
    }
    return block;
}

static tuff_op *pooled_constant(const tuff_block *pool, const tuff_attr *value)
{
    tuff_op *op = tuff_map_get(&pool->ops_by_attr, value);
    return op && op->block == pool && op->pooled && op->slots[0] == value ? op : NULL;
}

tuff_value *tuff_const(tuff_builder *b, const tuff_attr *value)
{
    tuff_block *pool = constant_pool(b->cursor.block);
    const tuff_op *known = pooled_constant(pool, value);
    if (known)
        return tuff_result(known);
    tuff_op *op = tuff_new_op(b->module, b->location,
                              &(tuff_draft){TUFF_ARITH_CONSTANT, .results = TUFF_TYPES(value->type),
                                            .attrs = {{TUFF_KEY_VALUE, value}}});
    tuff_pool_op(b->module, op, pool);
    return tuff_result(op);
}

void tuff_share_constant(tuff_module *module, tuff_op *constant)
{
    tuff_block *pool = constant_pool(constant->block);
    const tuff_op *known = pooled_constant(pool, constant->slots[0]);
    if (known)
        tuff_replace_op(constant, tuff_results(known));
    else
        tuff_pool_op(module, constant, pool);
}

tuff_value *tuff_const_bits(tuff_builder *b, const tuff_type *type, uint64_t bits)
{
    if (type->kind == TUFF_TYPE_VECTOR)
        return tuff_const(b, tuff_dense_attr(b->ctx, type, &bits, 1));
    return tuff_const(b, tuff_scalar_attr(b->ctx, type, bits));
}

tuff_value *tuff_const_int(tuff_builder *b, const tuff_type *type, int64_t value)
{
    return tuff_const_bits(b, type, (uint64_t)value);
}

tuff_value *tuff_const_float(tuff_builder *b, const tuff_type *type, double value)
{
    tuff_scalar format = tuff_evaluated_as(tuff_lane_type(type));
    return tuff_const_bits(b, type, tuff_float_to_bits(format, value));
}

tuff_value *tuff_const_index(tuff_builder *b, int64_t value)
{
    return tuff_const(b, tuff_int_attr(b->ctx, TUFF_INDEX, value));
}

tuff_value *tuff_const_i32(tuff_builder *b, int64_t value)
{
    return tuff_const(b, tuff_int_attr(b->ctx, TUFF_I32, value));
}

tuff_value *tuff_const_bool(tuff_builder *b, bool value)
{
    return tuff_const(b, tuff_bool_attr(b->ctx, value));
}

tuff_value *tuff_poison(tuff_builder *b, const tuff_type *type)
{
    return tuff_result(tuff_make_plain(b, TUFF_UB_POISON, TUFF_NO_VALUES, TUFF_TYPES(type)));
}

tuff_value *tuff_unary(tuff_builder *b, tuff_opcode code, tuff_value *x)
{
    return tuff_apply(b, code, x->type, TUFF_VALUES(x));
}

tuff_value *tuff_binary(tuff_builder *b, tuff_opcode code, tuff_value *x, tuff_value *y)
{
    return tuff_apply(b, code, x->type, TUFF_VALUES(x, y));
}

tuff_value *tuff_binary_int(tuff_builder *b, tuff_opcode code, tuff_value *x, int64_t y)
{
    return tuff_binary(b, code, x, tuff_const_int(b, x->type, y));
}

tuff_value *tuff_not(tuff_builder *b, tuff_value *x)
{
    return tuff_binary_int(b, TUFF_ARITH_XORI, x, -1);
}

static tuff_value *compare(tuff_builder *b, tuff_opcode code, uint32_t predicate, tuff_value *x,
                           tuff_value *y)
{
    const tuff_shape *shape = tuff_rows[code]->shape;
    const tuff_enum *predicates = shape->attrs[tuff_slot_of(shape, TUFF_KEY_PREDICATE)].enumeration;
    const tuff_attr *attr = tuff_enum_attr(b->ctx, predicates, predicate);
    const tuff_type *type = tuff_with_element(b->ctx, x->type, tuff_scalar_type(b->ctx, TUFF_I1));
    return tuff_compute(b, &(tuff_draft){code, .operands = TUFF_VALUES(x, y),
                                         .results = TUFF_TYPES(type),
                                         .attrs = {{TUFF_KEY_PREDICATE, attr}}});
}

tuff_value *tuff_cmpi(tuff_builder *b, tuff_int_predicate predicate, tuff_value *x, tuff_value *y)
{
    return compare(b, TUFF_ARITH_CMPI, predicate, x, y);
}

tuff_value *tuff_cmpi_int(tuff_builder *b, tuff_int_predicate predicate, tuff_value *x, int64_t y)
{
    return tuff_cmpi(b, predicate, x, tuff_const_int(b, x->type, y));
}

tuff_value *tuff_cmpf(tuff_builder *b, tuff_float_predicate predicate, tuff_value *x, tuff_value *y)
{
    return compare(b, TUFF_ARITH_CMPF, predicate, x, y);
}

tuff_value *tuff_select(tuff_builder *b, tuff_value *condition, tuff_value *x, tuff_value *y)
{
    return tuff_apply(b, TUFF_ARITH_SELECT, x->type, TUFF_VALUES(condition, x, y));
}

tuff_value *tuff_cast(tuff_builder *b, tuff_opcode code, tuff_value *x, const tuff_type *type)
{
    return x->type == type ? x : tuff_apply(b, code, type, TUFF_VALUES(x));
}

tuff_value *tuff_both(tuff_builder *b, tuff_value *x, tuff_value *y)
{
    return x && y ? tuff_binary(b, TUFF_ARITH_ANDI, x, y) : x ? x : y;
}

tuff_value *tuff_resize(tuff_builder *b, tuff_value *x, const tuff_type *type, bool is_signed)
{
    const tuff_type *from = tuff_lane_type(x->type), *to = tuff_lane_type(type);
    if (from->kind == TUFF_TYPE_INDEX || to->kind == TUFF_TYPE_INDEX)
        return tuff_cast(b, is_signed ? TUFF_ARITH_INDEX_CAST : TUFF_ARITH_INDEX_CASTUI, x, type);
    if (to->kind == TUFF_TYPE_FLOAT)
        return tuff_cast(b, to->width > from->width ? TUFF_ARITH_EXTF : TUFF_ARITH_TRUNCF, x, type);
    if (to->width < from->width)
        return tuff_cast(b, TUFF_ARITH_TRUNCI, x, type);
    return tuff_cast(b, is_signed ? TUFF_ARITH_EXTSI : TUFF_ARITH_EXTUI, x, type);
}

void tuff_assert(tuff_builder *b, tuff_value *holds, const char *message)
{
    if (!tuff_is_constant_int(holds, -1))
        tuff_make(b, &(tuff_draft){TUFF_CF_ASSERT, .operands = TUFF_VALUES(holds),
                                   .attrs = {{TUFF_KEY_MSG, tuff_string_attr(b->ctx, message)}}});
}

static tuff_block *enter_region(tuff_builder *b, tuff_op *op, uint32_t region, tuff_types arguments)
{
    tuff_at_end(b, tuff_new_block(b->module, &op->regions[region], arguments));
    return b->cursor.block;
}

static void yield(tuff_builder *b, tuff_values values)
{
    tuff_make_plain(b, TUFF_SCF_YIELD, values, TUFF_NO_TYPES);
}

tuff_op *tuff_if_begin(tuff_builder *b, tuff_value *condition, tuff_types results)
{
    tuff_op *branch = tuff_make_plain(b, TUFF_SCF_IF, TUFF_VALUES(condition), results);
    enter_region(b, branch, 0, TUFF_NO_TYPES);
    return branch;
}

void tuff_if_else(tuff_builder *b, tuff_op *branch, tuff_values yielded)
{
    yield(b, yielded);
    enter_region(b, branch, 1, TUFF_NO_TYPES);
}

tuff_op *tuff_for_begin(tuff_builder *b, tuff_value *lower, tuff_value *upper, tuff_value *step,
                        tuff_values initial)
{
    tuff_types carried = tuff_types_of(b->module, initial);
    tuff_op *loop = tuff_make_plain(b, TUFF_SCF_FOR, TUFF_VALUES(lower, upper, step), carried);
    tuff_splice_operands(b->module, loop, (tuff_span){loop->operand_count, 0}, initial);
    tuff_block *body = enter_region(b, loop, 0, TUFF_TYPES(lower->type));
    for (uint32_t i = 0; i < carried.count; i++)
        tuff_add_argument(b->module, body, carried.items[i]);
    return loop;
}

tuff_op *tuff_while_begin(tuff_builder *b, tuff_values initial, tuff_types results)
{
    tuff_op *loop = tuff_make_plain(b, TUFF_SCF_WHILE, initial, results);
    enter_region(b, loop, 0, tuff_types_of(b->module, initial));
    return loop;
}

tuff_values tuff_while_do(tuff_builder *b, tuff_op *loop, tuff_value *condition,
                          tuff_values forwarded)
{
    tuff_op *test = tuff_make_plain(b, TUFF_SCF_CONDITION, TUFF_VALUES(condition), TUFF_NO_TYPES);
    tuff_splice_operands(b->module, test, (tuff_span){1, 0}, forwarded);
    return tuff_arguments(enter_region(b, loop, 1, tuff_types_of(b->module, forwarded)));
}

tuff_op *tuff_switch_begin(tuff_builder *b, tuff_value *index, const int64_t *cases, uint32_t count,
                           tuff_types results)
{
    const tuff_attr *list = tuff_ints_attr(b->ctx, TUFF_I64, cases, count);
    tuff_op *choice = tuff_make(
        b, &(tuff_draft){TUFF_SCF_INDEX_SWITCH, .operands = TUFF_VALUES(index), .results = results,
                         .attrs = {{TUFF_KEY_CASES, list}}, .regions = count + 1});
    enter_region(b, choice, 0, TUFF_NO_TYPES);
    return choice;
}

void tuff_switch_case(tuff_builder *b, tuff_op *choice, uint32_t i, tuff_values yielded)
{
    yield(b, yielded);
    enter_region(b, choice, i + 1, TUFF_NO_TYPES);
}

tuff_values tuff_end(tuff_builder *b, tuff_op *op, tuff_values yielded)
{
    yield(b, yielded);
    b->cursor = (tuff_cursor){op->block, op->next};
    return tuff_results(op);
}
