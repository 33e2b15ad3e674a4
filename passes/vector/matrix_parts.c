/* Replaces each matrix by the parts that a method makes of it.
 *
 * Casts take a matrix to its parts and back, so each op is lowered on its own, and the pairs then
 * cancel. */
#include "ir/dialect/memref.h"
#include "passes/vector/matrices.h"

#define CAST TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST

tuff_matrix_access tuff_matrix_access_of(tuff_module *module, const tuff_op *op)
{
    uint32_t base = tuff_memref_operand(op);
    return (tuff_matrix_access){
        .matrix = (op->result_count ? tuff_result(op) : tuff_operand(op, 0))->type,
        .memref = tuff_operand(op, base),
        .subscripts = tuff_values_from(tuff_operands(module, op), base + 1),
        .is_transposed = tuff_get(op, TUFF_KEY_TRANSPOSE) != NULL,
        .line_stride = tuff_int_of(tuff_get(op, TUFF_KEY_LEAD_DIMENSION)),
        .element_lanes = tuff_element_count(tuff_operand(op, base)->type->element),
    };
}

tuff_values tuff_matrix_subscripts(tuff_builder *b, const tuff_matrix_access *access,
                                   tuff_value *distance)
{
    tuff_values outer = {access->subscripts.items, access->subscripts.count - 1};
    tuff_value *last = tuff_binary(b, TUFF_ARITH_ADDI, outer.items[outer.count], distance);
    return tuff_joined_values(b->module, outer, TUFF_VALUES(last));
}

static bool part_types(tuff_builder *b, const tuff_type *type, tuff_type_list *types, void *data)
{
    const tuff_matrix_job *job = data;
    if (type->kind != TUFF_TYPE_MMA_MATRIX)
        return false;
    tuff_matrix_parts parts = job->method->parts_of(job, type);
    for (uint32_t i = 0; i < parts.rows * parts.columns; i++)
        TUFF_PUSH(b->scratch, types, parts.type);
    return true;
}

static void split(tuff_builder *b, tuff_value *matrix, tuff_value_list *parts, void *job)
{
    tuff_type_list types = {0};
    part_types(b, matrix->type, &types, job);
    const tuff_op *cast = tuff_make_plain(b, CAST, TUFF_VALUES(matrix), TUFF_TYPES_IN(types));
    for (uint32_t i = 0; i < cast->result_count; i++)
        TUFF_PUSH(b->scratch, parts, cast->results[i]);
}

static tuff_value *join(tuff_builder *b, const tuff_type *type, tuff_values parts, void *job)
{
    (void)job;
    return tuff_result(tuff_make_plain(b, CAST, parts, TUFF_TYPES(type)));
}

static tuff_value_list split_operand(const tuff_matrix_job *job, uint32_t i)
{
    tuff_matrix_job context = *job;
    tuff_value_list parts = {0};
    split(job->b, tuff_operand(job->op, i), &parts, &context);
    return parts;
}

tuff_values tuff_operand_parts(const tuff_matrix_job *job, uint32_t i)
{
    tuff_value_list parts = split_operand(job, i);
    return TUFF_VALUES_IN(parts);
}

static void map_parts(const tuff_matrix_job *job, const tuff_type *type, tuff_value **parts)
{
    uint32_t count = job->op->operand_count;
    tuff_values x = tuff_operand_parts(job, 0);
    tuff_values y = count > 1 ? tuff_operand_parts(job, 1) : x;
    for (uint32_t i = 0; i < x.count; i++) {
        tuff_value *operands[] = {x.items[i], y.items[i]};
        parts[i] = job->method->map(job, type, (tuff_values){operands, count});
    }
}

/* Before SPIR-V 1.4 only a branch can choose between composites. */
static void select_parts(const tuff_matrix_job *job, tuff_value **parts)
{
    tuff_builder *b = job->b;
    tuff_values x = tuff_operand_parts(job, 1);
    tuff_values y = tuff_operand_parts(job, 2);
    tuff_op *choice = tuff_if_begin(b, tuff_operand(job->op, 0), tuff_types_of(b->module, x));
    tuff_if_else(b, choice, x);
    tuff_end(b, choice, y);
    for (uint32_t i = 0; i < x.count; i++)
        parts[i] = choice->results[i];
}

/* No arithmetic gives an si8 or a ui8, so one comes from a cast. */
static tuff_value *without_sign(tuff_builder *b, tuff_value *value, const tuff_type *signless)
{
    const tuff_op *cast = tuff_made_by(value, CAST);
    if (cast && cast->operand_count == 1 && tuff_operand(cast, 0)->type == signless)
        return tuff_operand(cast, 0);
    return tuff_cast(b, CAST, value, signless);
}

/* Every part of a constant matrix, or of poison. */
static tuff_value *filled_part(tuff_builder *b, const tuff_op *op, const tuff_type *type)
{
    const tuff_type *element = tuff_signless_element(b->ctx, tuff_result(op)->type);
    tuff_value *filler = op->operand_count ? without_sign(b, tuff_operand(op, 0), element)
                                           : tuff_const_bits(b, element, 0);
    if (type->kind == TUFF_TYPE_SPIRV_COOPERATIVE_MATRIX &&
        element == tuff_scalar_type(b->ctx, TUFF_BF16))
        filler = tuff_resize(b, filler, tuff_scalar_type(b->ctx, TUFF_F32), true);
    return tuff_cast(b, TUFF_SPIRV_COMPOSITE_CONSTRUCT, filler, type);
}

static tuff_value *lower_producer(const tuff_matrix_job *job)
{
    const tuff_op *op = job->op;
    tuff_matrix_parts cut = job->method->parts_of(job, tuff_result(op)->type);
    uint32_t count = cut.rows * cut.columns;
    tuff_value **parts = TUFF_NEW(job->b->scratch, tuff_value *, count);
    if (op->code == TUFF_GPU_SUBGROUP_MMA_LOAD_MATRIX)
        job->method->access(job, parts);
    else if (op->code == TUFF_GPU_SUBGROUP_MMA_COMPUTE)
        job->method->multiply(job, parts);
    else if (op->code == TUFF_GPU_SUBGROUP_MMA_ELEMENTWISE)
        map_parts(job, cut.type, parts);
    else if (op->code == TUFF_ARITH_SELECT)
        select_parts(job, parts);
    else
        for (uint32_t i = 0; i < count; i++)
            parts[i] = i ? parts[0] : filled_part(job->b, op, cut.type);
    return join(job->b, tuff_result(op)->type, (tuff_values){parts, count}, NULL);
}

static bool cancel_casts(tuff_builder *b, tuff_op *op, void *data)
{
    (void)data;
    if (op->code != CAST || op->operand_count != 1 || !tuff_is_matrix(tuff_operand(op, 0)) ||
        !tuff_made_by(tuff_operand(op, 0), CAST))
        return false;
    tuff_replace_op(op, tuff_operands(b->module, tuff_operand(op, 0)->op));
    return true;
}

void tuff_replace_matrices(tuff_matrix_job job, tuff_op *kernel, const tuff_op_list *ops)
{
    tuff_builder *b = job.b;
    for (uint32_t i = 0; i < ops->count; i++) {
        tuff_op *op = ops->items[i];
        job.op = op;
        tuff_before(b, op);
        if (tuff_is_structured(op)) {
            tuff_split_carried_values(b, op, &(tuff_splitter){part_types, split, join, &job});
        } else if (op->code == TUFF_GPU_SUBGROUP_MMA_STORE_MATRIX) {
            job.method->access(&job, split_operand(&job, 0).items);
            tuff_erase_op(op);
        } else if (!tuff_is(op, TUFF_TERMINATOR)) {
            tuff_replace(op, lower_producer(&job));
        }
        if (b->module->value_count > TUFF_MAX_EXPANDED_OPS)
            tuff_unsupported(b->module, op,
                             "takes its kernel past %d operations; use smaller matrices",
                             TUFF_MAX_EXPANDED_OPS);
    }
    tuff_rewrite_all(b, kernel, cancel_casts, NULL);
    tuff_erase_dead_ops(kernel);
}
