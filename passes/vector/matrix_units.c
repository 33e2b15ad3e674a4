/* Matrices on the target's matrix units: each becomes a grid of !spirv.coopmatrix blocks.
 *
 * Casts take a matrix to its blocks and back, so each op is lowered on its own, and the pairs then
 * cancel. Loads and stores stay gpu ops, of one block each and behind a cast, until
 * --assign-bindings has a pointer for them. */
#include "passes/vector/matrices.h"

#define CAST TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST

/* How a matrix is cut. Its blocks are listed row by row. */
typedef struct grid {
    uint32_t rows, columns, count;
    const tuff_type *block;    /* a !spirv.coopmatrix */
    const tuff_type *accessed; /* the !gpu.mma_matrix of the same size */
} grid;

static grid grid_of(tuff_builder *b, const tuff_matrix_shape *shape, const tuff_type *matrix)
{
    int64_t sizes[2];
    tuff_block_sizes(shape, matrix->variant, sizes);
    grid g = {(uint32_t)(matrix->sizes[0] / sizes[0]), (uint32_t)(matrix->sizes[1] / sizes[1])};
    g.count = g.rows * g.columns;
    tuff_type sketch = {TUFF_TYPE_MMA_MATRIX, .variant = matrix->variant, .rank = 2,
                        .element = matrix->element, .sizes = sizes};
    g.accessed = tuff_intern_type(b->ctx, &sketch);
    g.block = tuff_cooperative_type(b->ctx, g.accessed);
    return g;
}

static bool block_types(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *shape)
{
    if (type->kind != TUFF_TYPE_MMA_MATRIX)
        return false;
    grid g = grid_of(b, shape, type);
    for (uint32_t i = 0; i < g.count; i++)
        TUFF_PUSH(b->scratch, parts, g.block);
    return true;
}

static tuff_values blocks_of(tuff_builder *b, tuff_matrix_shape *shape, tuff_value *matrix)
{
    tuff_type_list types = {0};
    block_types(b, matrix->type, &types, shape);
    return tuff_results(tuff_make_plain(b, CAST, TUFF_VALUES(matrix), TUFF_TYPES_IN(types)));
}

static void split(tuff_builder *b, tuff_value *matrix, tuff_value_list *parts, void *shape)
{
    tuff_values blocks = blocks_of(b, shape, matrix);
    for (uint32_t i = 0; i < blocks.count; i++)
        TUFF_PUSH(b->scratch, parts, blocks.items[i]);
}

static tuff_value *join(tuff_builder *b, const tuff_type *type, tuff_values blocks, void *shape)
{
    (void)shape;
    return tuff_result(tuff_make_plain(b, CAST, blocks, TUFF_TYPES(type)));
}

/* Loads into `blocks`, or stores them. */
static void access_blocks(tuff_builder *b, tuff_matrix_shape *shape, const tuff_op *op,
                          tuff_value **blocks)
{
    tuff_matrix_access access = tuff_matrix_access_of(b->module, op);
    grid g = grid_of(b, shape, access.matrix);
    bool is_store = op->result_count == 0;
    tuff_values stored = is_store ? blocks_of(b, shape, tuff_operand(op, 0)) : TUFF_NO_VALUES;
    for (uint32_t i = 0; i < g.count; i++) {
        const int64_t corner[] = {i / g.columns * g.block->sizes[0],
                                  i % g.columns * g.block->sizes[1]};
        tuff_value *distance =
            tuff_const_index(b, corner[access.is_transposed] * access.line_stride +
                                    corner[!access.is_transposed] / access.element_lanes);
        tuff_values operands = tuff_joined_values(b->module, TUFF_VALUES(access.memref),
                                                  tuff_matrix_subscripts(b, &access, distance));
        if (is_store) {
            tuff_value *block = join(b, g.accessed, TUFF_VALUES(stored.items[i]), shape);
            operands = tuff_joined_values(b->module, TUFF_VALUES(block), operands);
        }
        tuff_op *part = tuff_make(
            b, &(tuff_draft){
                   op->code, .operands = operands, .results = {&g.accessed, op->result_count},
                   .attrs = {{TUFF_KEY_LEAD_DIMENSION, tuff_get(op, TUFF_KEY_LEAD_DIMENSION)},
                             {TUFF_KEY_TRANSPOSE, tuff_get(op, TUFF_KEY_TRANSPOSE)}}});
        if (!is_store)
            blocks[i] = blocks_of(b, shape, tuff_result(part)).items[0];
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
static void multiply_blocks(tuff_builder *b, tuff_matrix_shape *shape, const tuff_op *op,
                            tuff_value **sums)
{
    tuff_values left = blocks_of(b, shape, tuff_operand(op, 0));
    tuff_values right = blocks_of(b, shape, tuff_operand(op, 1));
    tuff_values initial = blocks_of(b, shape, tuff_operand(op, 2));
    const tuff_attr *signs = signs_of_product(b, shape, op);
    grid g = grid_of(b, shape, tuff_result(op)->type);
    uint32_t depth = left.count / g.rows;
    for (uint32_t k = 0; k < depth; k++) {
        for (uint32_t i = 0; i < g.count; i++) {
            tuff_values operands = TUFF_VALUES(left.items[i / g.columns * depth + k],
                                               right.items[k * g.columns + i % g.columns],
                                               k ? sums[i] : initial.items[i]);
            sums[i] =
                tuff_compute(b, &(tuff_draft){TUFF_SPIRV_KHR_COOPERATIVE_MATRIX_MUL_ADD,
                                              .operands = operands, .results = TUFF_TYPES(g.block),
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

static void map_blocks(tuff_builder *b, tuff_matrix_shape *shape, const tuff_op *op,
                       tuff_value **blocks)
{
    grid g = grid_of(b, shape, tuff_result(op)->type);
    tuff_values x = blocks_of(b, shape, tuff_operand(op, 0));
    tuff_values y = op->operand_count > 1 ? blocks_of(b, shape, tuff_operand(op, 1)) : x;
    tuff_opcode instruction = instruction_for(op);
    for (uint32_t i = 0; i < g.count; i++) {
        tuff_value *operands[] = {x.items[i], y.items[i]};
        blocks[i] =
            instruction == TUFF_FOREIGN
                ? combine_own_elements(b, tuff_mma_elementwise_op(op), x.items[i], y.items[i])
                : tuff_apply(b, instruction, g.block, (tuff_values){operands, op->operand_count});
    }
}

/* Before SPIR-V 1.4 only a branch can choose between composites. */
static void select_blocks(tuff_builder *b, tuff_matrix_shape *shape, const tuff_op *op,
                          tuff_value **blocks)
{
    tuff_values x = blocks_of(b, shape, tuff_operand(op, 1));
    tuff_values y = blocks_of(b, shape, tuff_operand(op, 2));
    tuff_op *choice = tuff_if_begin(b, tuff_operand(op, 0), tuff_types_of(b->module, x));
    tuff_if_else(b, choice, x);
    tuff_end(b, choice, y);
    for (uint32_t i = 0; i < x.count; i++)
        blocks[i] = choice->results[i];
}

/* A constant matrix, or poison. */
static void fill_blocks(tuff_builder *b, const grid *g, const tuff_op *op, tuff_value **blocks)
{
    tuff_value *filler =
        op->operand_count ? tuff_matrix_filler(b, op) : tuff_const_bits(b, g->block->element, 0);
    tuff_value *block =
        tuff_apply(b, TUFF_SPIRV_COMPOSITE_CONSTRUCT, g->block, TUFF_VALUES(filler));
    for (uint32_t i = 0; i < g->count; i++)
        blocks[i] = block;
}

static void lower_op(tuff_builder *b, tuff_matrix_shape *shape, tuff_op *op)
{
    if (op->code == TUFF_GPU_SUBGROUP_MMA_STORE_MATRIX) {
        access_blocks(b, shape, op, NULL);
        tuff_erase_op(op);
        return;
    }
    grid g = grid_of(b, shape, tuff_result(op)->type);
    tuff_value **blocks = TUFF_NEW(b->scratch, tuff_value *, g.count);
    if (op->code == TUFF_GPU_SUBGROUP_MMA_LOAD_MATRIX)
        access_blocks(b, shape, op, blocks);
    else if (op->code == TUFF_GPU_SUBGROUP_MMA_COMPUTE)
        multiply_blocks(b, shape, op, blocks);
    else if (op->code == TUFF_GPU_SUBGROUP_MMA_ELEMENTWISE)
        map_blocks(b, shape, op, blocks);
    else if (op->code == TUFF_ARITH_SELECT)
        select_blocks(b, shape, op, blocks);
    else
        fill_blocks(b, &g, op, blocks);
    tuff_replace(op, join(b, tuff_result(op)->type, (tuff_values){blocks, g.count}, shape));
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

void tuff_use_matrix_units(tuff_builder *b, tuff_op *kernel, const tuff_op_list *ops,
                           const tuff_matrix_shape *shape)
{
    tuff_matrix_shape sizes = *shape;
    for (uint32_t i = 0; i < ops->count; i++) {
        tuff_op *op = ops->items[i];
        tuff_before(b, op);
        if (tuff_is_structured(op))
            tuff_split_carried_values(b, op, &(tuff_splitter){block_types, split, join, &sizes});
        else if (!tuff_is(op, TUFF_TERMINATOR))
            lower_op(b, &sizes, op);
    }
    tuff_rewrite_all(b, kernel, cancel_casts, NULL);
    tuff_erase_dead_ops(kernel);
}
