/* Globals and constant tensors become memref.globals, which share their data with the original.
 *
 *   %t = ml_program.global_load @g          %m = memref.get_global @g
 *   ...                                 ->  %t = bufferization.to_tensor %m
 *   ml_program.global_store @g = %u         bufferization.materialize_in_destination %u in %m */
#include "passes/host/bufferize.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/kernel.h"

tuff_op *tuff_make_global(tuff_builder *b, tuff_block *block, tuff_op *next, const tuff_attr *name,
                          const tuff_type *held, const tuff_attr *value)
{
    const tuff_type *type = tuff_is_tensor(held)
                                ? tuff_bufferized_type(b->ctx, held)
                                : tuff_memref_type(b->ctx, held, 0, NULL, NULL, NULL);
    return tuff_memref_global(b, block, next, name, type, value);
}

static const tuff_attr *initial_value_of(tuff_builder *b, const tuff_op *global)
{
    const tuff_attr *value = tuff_get(global, TUFF_KEY_VALUE);
    if (!value || tuff_is_extern(global))
        return value ? NULL : tuff_unit_attr(b->ctx);
    if (value->kind == TUFF_ATTR_INTEGER || value->kind == TUFF_ATTR_FLOAT)
        return tuff_dense_attr(b->ctx, tuff_tensor_type(b->ctx, value->type, 0, NULL), &value->bits,
                               1);
    if (value->kind != TUFF_ATTR_DENSE && value->kind != TUFF_ATTR_RESOURCE)
        tuff_unsupported(b->module, global, "needs a number or dense elements as its value");
    return value;
}

static void lower_global(tuff_builder *b, tuff_globals *globals, tuff_op *op)
{
    const tuff_type *type = tuff_get(op, TUFF_KEY_TYPE)->type;
    const tuff_attr *value = initial_value_of(b, op), *name = tuff_get(op, TUFF_KEY_SYM_NAME);
    bool is_mutable = tuff_get(op, TUFF_KEY_IS_MUTABLE) != NULL;
    if (tuff_is_tensor(type) && !is_mutable && value && value->type)
        type = value->type;
    if (type->kind == TUFF_TYPE_TENSOR ? tuff_dynamic_size_count(type) > 0 : !tuff_is_scalar(type))
        tuff_unsupported(b->module, op, "must be a scalar or a tensor of a static shape, not %s",
                         tuff_show_type(b->module, type));
    tuff_op *next = op->next;
    tuff_block *block = op->block;
    b->location = op->location;
    tuff_detach_op(op);
    tuff_op *global = tuff_make_global(b, block, next, name, type, value);
    if (!value)
        tuff_set_named(b->module, global, TUFF_EXTERN_ATTR, tuff_unit_attr(b->ctx));
    if (is_mutable)
        tuff_map_put(b->scratch, &globals->state, tuff_flat_reference(b->ctx, global), global);
    else
        tuff_set(global, TUFF_KEY_CONSTANT, tuff_unit_attr(b->ctx));
}

static tuff_map called_functions(tuff_builder *b, const tuff_op *root)
{
    tuff_map called = {0};
    TUFF_EACH_NESTED_OP (op, root)
        if (op->code == TUFF_FUNC_CALL || op->code == TUFF_FUNC_CONSTANT) {
            tuff_key key = op->code == TUFF_FUNC_CALL ? TUFF_KEY_CALLEE : TUFF_KEY_VALUE;
            tuff_map_put(b->scratch, &called, tuff_resolve(op, tuff_get(op, key)), op);
        }
    return called;
}

tuff_globals tuff_lower_globals(tuff_builder *b, tuff_op *root)
{
    tuff_globals globals = {0};
    if (!tuff_may_hold(b->module, TUFF_ML_PROGRAM_GLOBAL))
        return globals;
    tuff_map called = called_functions(b, root);
    for (tuff_op *op = tuff_walk_into(root, root), *next; op; op = next) {
        next = tuff_walk_into(op, root);
        if (op->code == TUFF_ML_PROGRAM_GLOBAL)
            lower_global(b, &globals, op);
        if (op->code != TUFF_ML_PROGRAM_GLOBAL_STORE)
            continue;
        const tuff_op *function = tuff_enclosing_with(op, TUFF_FUNCTION);
        if (!tuff_get_named(function, TUFF_INITIALIZER_ATTR) || tuff_map_get(&called, function))
            tuff_map_put(b->scratch, &globals.changing, tuff_get(op, TUFF_KEY_GLOBAL), op);
    }
    return globals;
}

typedef struct accessor {
    tuff_globals *globals;
    tuff_op *function;
    tuff_map memrefs; /* by global */
} accessor;

/* At the start of the function, so that a tensor can be made in the global it is bound for. */
static tuff_value *memref_of(tuff_builder *b, accessor *a, const tuff_op *global)
{
    tuff_value *memref = tuff_map_get(&a->memrefs, global);
    if (memref)
        return memref;
    tuff_builder first = *b;
    tuff_at_start(&first, tuff_body(a->function, 0));
    memref = tuff_get_global(&first, global);
    tuff_map_put(b->scratch, &a->memrefs, global, memref);
    return memref;
}

static void lower_constant(tuff_builder *b, accessor *a, tuff_op *op)
{
    const tuff_attr *value = tuff_get(op, TUFF_KEY_VALUE);
    tuff_op *table = tuff_parent(a->function);
    tuff_op *global = tuff_map_get_pair(&a->globals->constants, table, value);
    if (!global) {
        const tuff_attr *name = tuff_fresh_name(b->module, table, "constant");
        global = tuff_make_global(b, a->function->block, a->function, name, value->type, value);
        tuff_set(global, TUFF_KEY_CONSTANT, tuff_unit_attr(b->ctx));
        tuff_map_put_pair(b->scratch, &a->globals->constants, table, value, global);
    }
    tuff_value *memref = memref_of(b, a, global);
    tuff_after(b, memref->op); /* and so outside any group */
    tuff_replace(op, tuff_to_tensor(b, memref));
}

static void lower_access(tuff_builder *b, accessor *a, tuff_op *op)
{
    tuff_value *memref = memref_of(b, a, tuff_global_of(op));
    bool stores = op->code == TUFF_ML_PROGRAM_GLOBAL_STORE;
    tuff_value *value = stores ? tuff_operand(op, 0) : tuff_result(op);
    if (stores && tuff_is_tensor(value->type))
        tuff_materialize(b, value, memref);
    else if (stores)
        tuff_memref_store(b, value, memref, TUFF_NO_VALUES);
    else if (tuff_is_tensor(value->type))
        tuff_replace_uses(value,
                          tuff_cast(b, TUFF_TENSOR_CAST, tuff_to_tensor(b, memref), value->type));
    else
        tuff_replace_uses(value, tuff_memref_load(b, memref, TUFF_NO_VALUES));
    tuff_erase_op(op);
}

void tuff_lower_global_accesses(tuff_builder *b, tuff_globals *globals, tuff_op *function)
{
    accessor a = {globals, function};
    for (tuff_op *op = tuff_walk_into(function, function), *next; op; op = next) {
        next = tuff_walk_into(op, function);
        tuff_before(b, op);
        if (op->code == TUFF_ARITH_CONSTANT && tuff_is_tensor(tuff_result(op)->type))
            lower_constant(b, &a, op);
        else if (op->code == TUFF_ML_PROGRAM_GLOBAL_LOAD ||
                 op->code == TUFF_ML_PROGRAM_GLOBAL_LOAD_CONST ||
                 op->code == TUFF_ML_PROGRAM_GLOBAL_STORE)
            lower_access(b, &a, op);
    }
}
