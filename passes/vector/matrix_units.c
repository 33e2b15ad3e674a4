/* Matrices on the target's matrix units: the parts of one are !spirv.coopmatrix blocks.
 *
 * Loads and stores stay gpu ops, of one block each and behind a cast, until --assign-bindings has a
 * pointer for them. */
#include "passes/vector/matrices.h"

/* Which shapes take which matrices. */

void tuff_block_sizes(const tuff_matrix_shape *shape, uint32_t use, int64_t sizes[2])
{
    sizes[0] = use == TUFF_MATRIX_USE_B ? shape->k : shape->m;
    sizes[1] = use == TUFF_MATRIX_USE_A ? shape->k : shape->n;
}

/* Sums wrap, so a signless one may be taken either way. */
static bool is_component(const tuff_target *target, const tuff_type *element, tuff_matrix_type type)
{
    const tuff_matrix_component *component = &tuff_matrix_components[type];
    tuff_signedness sign = component->is_unsigned ? TUFF_UNSIGNED : TUFF_SIGNED;
    bool has_sign = element->kind == TUFF_TYPE_INTEGER && element->width < 32;
    tuff_scalar scalar;
    return tuff_scalar_of(element, &scalar) && scalar == component->scalar &&
           (!has_sign || element->variant == sign) && tuff_target_has(target, component->feature);
}

static bool takes_matrix(const tuff_target *target, const tuff_matrix_shape *shape,
                         const tuff_value *value)
{
    if (!tuff_is_matrix(value))
        return true;
    const tuff_type *matrix = value->type;
    const tuff_matrix_type components[] = {shape->a, shape->b, shape->c};
    int64_t block[2];
    tuff_block_sizes(shape, matrix->variant, block);
    return is_component(target, matrix->element, components[matrix->variant]) &&
           matrix->sizes[0] % block[0] == 0 && matrix->sizes[1] % block[1] == 0;
}

const tuff_matrix_shape *tuff_shape_taking(const tuff_target *target,
                                           const tuff_matrix_shape *sizes, tuff_values matrices)
{
    for (uint32_t i = 0; i < target->matrix_shape_count; i++) {
        const tuff_matrix_shape *shape = &target->matrix_shapes[i];
        bool takes_all = shape->m == sizes->m && shape->n == sizes->n && shape->k == sizes->k &&
                         shape->c == shape->result;
        for (uint32_t k = 0; k < matrices.count; k++)
            takes_all = takes_all && takes_matrix(target, shape, matrices.items[k]);
        if (takes_all)
            return shape;
    }
    return NULL;
}

/* Lowering. */

/* The !gpu.mma_matrix of one block. */
static const tuff_type *block_of(const tuff_matrix_job *job, const tuff_type *matrix)
{
    int64_t sizes[2];
    tuff_block_sizes(job->shape, matrix->variant, sizes);
    return tuff_intern_type(job->b->ctx,
                            &(tuff_type){TUFF_TYPE_MMA_MATRIX, .variant = matrix->variant,
                                         .rank = 2, .element = matrix->element, .sizes = sizes});
}

static tuff_matrix_parts blocks_of(const tuff_matrix_job *job, const tuff_type *matrix)
{
    const tuff_type *block = tuff_cooperative_type(job->b->ctx, block_of(job, matrix));
    return (tuff_matrix_parts){block, (uint32_t)(matrix->sizes[0] / block->sizes[0]),
                               (uint32_t)(matrix->sizes[1] / block->sizes[1])};
}

static void access_blocks(const tuff_matrix_job *job, tuff_value **blocks)
{
    tuff_builder *b = job->b;
    const tuff_op *op = job->op;
    tuff_matrix_access access = tuff_matrix_access_of(b->module, op);
    tuff_matrix_parts grid = blocks_of(job, access.matrix);
    const tuff_type *block = block_of(job, access.matrix);
    tuff_draft draft = {op->code, .results = {&block, op->result_count},
                        .attrs = {{TUFF_KEY_LEAD_DIMENSION, tuff_get(op, TUFF_KEY_LEAD_DIMENSION)},
                                  {TUFF_KEY_TRANSPOSE, tuff_get(op, TUFF_KEY_TRANSPOSE)}}};
    for (uint32_t i = 0; i < grid.rows * grid.columns; i++) {
        const int64_t corner[] = {i / grid.columns * block->sizes[0],
                                  i % grid.columns * block->sizes[1]};
        tuff_value *distance =
            tuff_const_index(b, corner[access.is_transposed] * access.line_stride +
                                    corner[!access.is_transposed] / access.element_lanes);
        draft.operands = tuff_joined_values(b->module, TUFF_VALUES(access.memref),
                                            tuff_matrix_subscripts(b, &access, distance));
        if (op->result_count > 0) {
            blocks[i] = tuff_cast(b, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST,
                                  tuff_compute(b, &draft), grid.type);
            continue;
        }
        tuff_value *stored =
            tuff_cast(b, TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST, blocks[i], block);
        draft.operands = tuff_joined_values(b->module, TUFF_VALUES(stored), draft.operands);
        tuff_make(b, &draft);
    }
}

/* SPIR-V's integers have no sign of their own, so a product names the signs that its shape has. */
static const tuff_attr *signs_of_product(tuff_builder *b, const tuff_matrix_shape *sizes,
                                         const tuff_op *op)
{
    const tuff_matrix_shape *shape =
        tuff_shape_taking(b->target, sizes, tuff_operands(b->module, op));
    uint32_t signs =
        (shape->a == TUFF_MATRIX_S8 ? TUFF_MATRIX_A_SIGNED : 0) |
        (shape->b == TUFF_MATRIX_S8 ? TUFF_MATRIX_B_SIGNED : 0) |
        (shape->c == TUFF_MATRIX_S32 ? TUFF_MATRIX_C_SIGNED | TUFF_MATRIX_RESULT_SIGNED : 0);
    return signs ? tuff_enum_attr(b->ctx, &tuff_matrix_operands_enum, signs) : NULL;
}

/* The depth is the outer loop, so that neighbouring products do not wait for each other. */
static void multiply_blocks(const tuff_matrix_job *job, tuff_value **sums)
{
    tuff_values left = tuff_operand_parts(job, 0);
    tuff_values right = tuff_operand_parts(job, 1);
    tuff_values initial = tuff_operand_parts(job, 2);
    const tuff_attr *signs = signs_of_product(job->b, job->shape, job->op);
    tuff_matrix_parts grid = blocks_of(job, tuff_result(job->op)->type);
    uint32_t depth = left.count / grid.rows;
    for (uint32_t k = 0; k < depth; k++) {
        for (uint32_t i = 0; i < initial.count; i++) {
            tuff_values operands = TUFF_VALUES(left.items[i / grid.columns * depth + k],
                                               right.items[k * grid.columns + i % grid.columns],
                                               k ? sums[i] : initial.items[i]);
            sums[i] = tuff_compute(
                job->b, &(tuff_draft){TUFF_SPIRV_KHR_COOPERATIVE_MATRIX_MUL_ADD,
                                      .operands = operands, .results = TUFF_TYPES(grid.type),
                                      .attrs = {{TUFF_KEY_MATRIX_OPERANDS, signs}}});
        }
    }
}

/* TUFF_FOREIGN where SPIR-V has no instruction that takes whole matrices. */
static tuff_opcode instruction_for(const tuff_op *op)
{
    static const tuff_opcode instructions[][2] = {
        {TUFF_ARITH_ADDF, TUFF_SPIRV_F_ADD},    {TUFF_ARITH_SUBF, TUFF_SPIRV_F_SUB},
        {TUFF_ARITH_MULF, TUFF_SPIRV_F_MUL},    {TUFF_ARITH_DIVF, TUFF_SPIRV_F_DIV},
        {TUFF_ARITH_NEGF, TUFF_SPIRV_F_NEGATE}, {TUFF_ARITH_EXTF, TUFF_SPIRV_F_CONVERT},
        {TUFF_ARITH_ADDI, TUFF_SPIRV_I_ADD},    {TUFF_ARITH_SUBI, TUFF_SPIRV_I_SUB},
        {TUFF_ARITH_MULI, TUFF_SPIRV_I_MUL},    {TUFF_ARITH_DIVSI, TUFF_SPIRV_S_DIV},
        {TUFF_ARITH_DIVUI, TUFF_SPIRV_U_DIV},
    };
    tuff_opcode code = tuff_mma_elementwise_op(op);
    if (code == TUFF_ARITH_SUBI && op->operand_count == 1)
        return TUFF_SPIRV_S_NEGATE;
    for (size_t i = 0; i < TUFF_COUNT(instructions); i++)
        if (instructions[i][0] == code)
            return instructions[i][1];
    return TUFF_FOREIGN;
}

/* Each thread combines the elements that it holds, which only a variable lets it index. */
static tuff_value *combine_own_elements(tuff_builder *b, tuff_opcode code, tuff_value *x,
                                        tuff_value *y)
{
    tuff_value *left = tuff_variable(b, x->type);
    tuff_value *right = tuff_variable(b, x->type);
    tuff_spirv_store(b, left, x);
    tuff_spirv_store(b, right, y);
    tuff_value *zero = tuff_const_i32(b, 0);
    tuff_value *one = tuff_const_i32(b, 1);
    tuff_value *length = tuff_compute(
        b, &(tuff_draft){
               TUFF_SPIRV_KHR_COOPERATIVE_MATRIX_LENGTH, .results = TUFF_TYPES(zero->type),
               .attrs = {{TUFF_KEY_COOPERATIVE_MATRIX_TYPE, tuff_attr_for_type(b->ctx, x->type)}}});

    tuff_op *loop = tuff_for_begin(b, zero, length, one, TUFF_NO_VALUES);
    tuff_values counter = tuff_arguments(tuff_body(loop, 0));
    tuff_value *place = tuff_access_chain(b, left, counter);
    tuff_value *first = tuff_spirv_load(b, place);
    tuff_value *second = tuff_spirv_load(b, tuff_access_chain(b, right, counter));
    tuff_spirv_store(b, place, tuff_binary(b, code, first, second));
    tuff_end(b, loop, TUFF_NO_VALUES);
    return tuff_spirv_load(b, left);
}

static tuff_value *map_block(const tuff_matrix_job *job, const tuff_type *type,
                             tuff_values operands)
{
    tuff_opcode instruction = instruction_for(job->op);
    if (instruction != TUFF_FOREIGN)
        return tuff_apply(job->b, instruction, type, operands);
    return combine_own_elements(job->b, tuff_mma_elementwise_op(job->op), operands.items[0],
                                operands.items[1]);
}

const tuff_matrix_method tuff_matrix_units = {blocks_of, access_blocks, multiply_blocks, map_block};
