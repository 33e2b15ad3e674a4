/* Matrices with no matrix units. Every thread keeps the whole of each matrix in a private array and
 * does all the work, which is slow, but right at any subgroup size and on any target.
 *
 * Each op is a loop over rows, with the columns written out. A matrix that control flow carries
 * goes through a mailbox: the sender copies it in, and the receiver at once copies it out. */
#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"
#include "passes/vector/matrices.h"

typedef struct emulator {
    tuff_builder *b;
    tuff_op *kernel;
    tuff_map arrays;    /* a matrix to its memref */
    tuff_map mailboxes; /* a type and a place among the carried values, to a memref */
} emulator;

static tuff_value *new_array(emulator *e, const tuff_type *matrix)
{
    tuff_builder b = *e->b;
    const tuff_attr *space =
        tuff_enum_attr(b.ctx, &tuff_address_space_enum, TUFF_GPU_SPACE_PRIVATE);
    const tuff_type *type = tuff_memref_type(b.ctx, tuff_signless_element(b.ctx, matrix), 2,
                                             matrix->sizes, NULL, space);
    tuff_at_start(&b, tuff_body(e->kernel, 0));
    return tuff_memref_allocate(&b, TUFF_MEMREF_ALLOCA, type, TUFF_NO_VALUES);
}

static tuff_value *array_of(emulator *e, const tuff_value *matrix)
{
    if (!tuff_map_get(&e->arrays, matrix))
        tuff_map_put(e->b->scratch, &e->arrays, matrix, new_array(e, matrix->type));
    return tuff_map_get(&e->arrays, matrix);
}

static tuff_value *mailbox_for(emulator *e, const tuff_type *matrix, uint32_t place)
{
    const tuff_attr *key = tuff_int_attr(e->b->ctx, TUFF_I32, place);
    if (!tuff_map_get_pair(&e->mailboxes, matrix, key))
        tuff_map_put_pair(e->b->scratch, &e->mailboxes, matrix, key, new_array(e, matrix));
    return tuff_map_get_pair(&e->mailboxes, matrix, key);
}

static tuff_op *count_to(tuff_builder *b, int64_t end, tuff_values carried)
{
    tuff_value *lower = tuff_const_index(b, 0);
    tuff_value *upper = tuff_const_index(b, end);
    tuff_value *step = tuff_const_index(b, 1);
    return tuff_for_begin(b, lower, upper, step, carried);
}

/* A row of an array, or a column. */
typedef struct line {
    tuff_value *array, *number;
    bool is_column;
} line;

static uint32_t length_of(line l)
{
    return (uint32_t)l.array->type->sizes[!l.is_column];
}

static tuff_value **read_line(tuff_builder *b, line l)
{
    tuff_value **elements = TUFF_NEW(b->scratch, tuff_value *, length_of(l));
    for (uint32_t i = 0; i < length_of(l); i++) {
        tuff_value *at[2] = {l.number, l.number};
        at[!l.is_column] = tuff_const_index(b, i);
        elements[i] = tuff_memref_load(b, l.array, (tuff_values){at, 2});
    }
    return elements;
}

static void write_line(tuff_builder *b, line l, tuff_value *const *elements)
{
    for (uint32_t i = 0; i < length_of(l); i++) {
        tuff_value *at[2] = {l.number, l.number};
        at[!l.is_column] = tuff_const_index(b, i);
        tuff_memref_store(b, elements[i], l.array, (tuff_values){at, 2});
    }
}

static void copy_array(tuff_builder *b, tuff_value *from, tuff_value *to)
{
    tuff_op *loop = count_to(b, from->type->sizes[0], TUFF_NO_VALUES);
    tuff_value **elements = read_line(b, (line){from, tuff_for_counter(loop)});
    write_line(b, (line){to, tuff_for_counter(loop)}, elements);
    tuff_end(b, loop, TUFF_NO_VALUES);
}

/* Every thread stores the same values. None may do so while another is still loading the old. */
static void wait_for_subgroup(tuff_builder *b)
{
    const tuff_attr *scope = tuff_enum_attr(b->ctx, &tuff_scope_enum, SpvScopeSubgroup);
    const tuff_attr *order =
        tuff_enum_attr(b->ctx, &tuff_memory_semantics_enum,
                       SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask |
                           SpvMemorySemanticsWorkgroupMemoryMask);
    tuff_make(b, &(tuff_draft){TUFF_SPIRV_CONTROL_BARRIER,
                               .attrs = {{TUFF_KEY_EXECUTION_SCOPE, scope},
                                         {TUFF_KEY_MEMORY_SCOPE, scope},
                                         {TUFF_KEY_MEMORY_SEMANTICS, order}}});
}

static void emulate_access(emulator *e, const tuff_op *op)
{
    tuff_builder *b = e->b;
    tuff_matrix_access access = tuff_matrix_access_of(b->module, op);
    bool is_store = op->result_count == 0;
    tuff_value *array = array_of(e, is_store ? tuff_operand(op, 0) : tuff_result(op));
    if (is_store && b->target->subgroupBasic)
        wait_for_subgroup(b);

    tuff_op *loop = count_to(b, access.lines, TUFF_NO_VALUES);
    line own = {array, tuff_for_counter(loop), access.is_transposed};
    tuff_value *start = tuff_binary_int(b, TUFF_ARITH_MULI, own.number, access.line_stride);
    tuff_value **elements =
        is_store ? read_line(b, own) : TUFF_NEW(b->scratch, tuff_value *, length_of(own));
    uint32_t lanes = (uint32_t)access.element_lanes;
    for (uint32_t i = 0; i < length_of(own); i += lanes) {
        tuff_value *distance = tuff_binary_int(b, TUFF_ARITH_ADDI, start, i / lanes);
        tuff_values at = tuff_matrix_subscripts(b, &access, distance);
        if (is_store) {
            tuff_values part = {elements + i, lanes};
            tuff_memref_store(b, tuff_from_lanes(b, access.memref->type->element, part),
                              access.memref, at);
            continue;
        }
        tuff_values part = tuff_to_lanes(b, tuff_memref_load(b, access.memref, at));
        for (uint32_t k = 0; k < lanes; k++)
            elements[i + k] = part.items[k];
    }
    if (!is_store)
        write_line(b, own, elements);
    tuff_end(b, loop, TUFF_NO_VALUES);
}

/* An element of `matrix` in the type of the sum. */
static tuff_value *widened(tuff_builder *b, const tuff_value *matrix, tuff_value *element,
                           const tuff_type *sum)
{
    if (sum->kind == TUFF_TYPE_FLOAT)
        return tuff_cast(b, TUFF_ARITH_EXTF, element, sum);
    return tuff_resize(b, element, sum, matrix->type->element->variant != TUFF_UNSIGNED);
}

static void emulate_product(emulator *e, const tuff_op *op)
{
    tuff_builder *b = e->b;
    const tuff_value *left = tuff_operand(op, 0), *right = tuff_operand(op, 1);
    tuff_value *result = array_of(e, tuff_result(op));
    const tuff_type *type = result->type->element;
    uint32_t columns = (uint32_t)result->type->sizes[1];

    tuff_op *rows = count_to(b, result->type->sizes[0], TUFF_NO_VALUES);
    tuff_value *i = tuff_for_counter(rows);
    tuff_value **sums = read_line(b, (line){array_of(e, tuff_operand(op, 2)), i});
    tuff_op *depth = count_to(b, left->type->sizes[1], (tuff_values){sums, columns});
    tuff_value *k = tuff_for_counter(depth);
    tuff_value *x =
        widened(b, left, tuff_memref_load(b, array_of(e, left), TUFF_VALUES(i, k)), type);
    tuff_value **ys = read_line(b, (line){array_of(e, right), k});
    for (uint32_t j = 0; j < columns; j++) {
        tuff_value *y = widened(b, right, ys[j], type);
        tuff_value *product = tuff_binary(b, tuff_combiner_of(TUFF_COMBINE_MUL, type), x, y);
        sums[j] = tuff_binary(b, tuff_combiner_of(TUFF_COMBINE_ADD, type),
                              tuff_carried_arguments(depth).items[j], product);
    }
    write_line(b, (line){result, i}, tuff_end(b, depth, (tuff_values){sums, columns}).items);
    tuff_end(b, rows, TUFF_NO_VALUES);
}

/* One element of the result. `operands` are those of the op's matrices. */
static tuff_value *compute_element(tuff_builder *b, const tuff_op *op, const tuff_type *type,
                                   tuff_values operands)
{
    if (op->code == TUFF_GPU_SUBGROUP_MMA_CONSTANT_MATRIX)
        return tuff_matrix_filler(b, op);
    if (op->code == TUFF_ARITH_SELECT)
        return tuff_select(b, tuff_operand(op, 0), operands.items[0], operands.items[1]);
    tuff_opcode code = tuff_mma_elementwise_op(op);
    if (code == TUFF_ARITH_SUBI && operands.count == 1)
        return tuff_binary(b, code, tuff_const_int(b, type, 0), operands.items[0]);
    return tuff_apply(b, code, type, operands);
}

static void emulate_elementwise(emulator *e, const tuff_op *op)
{
    tuff_builder *b = e->b;
    tuff_op *loop = count_to(b, tuff_result(op)->type->sizes[0], TUFF_NO_VALUES);
    line row = {array_of(e, tuff_result(op)), tuff_for_counter(loop)};
    tuff_value **sources[2];
    uint32_t count = 0;
    for (uint32_t i = 0; i < op->operand_count; i++)
        if (tuff_is_matrix(tuff_operand(op, i)))
            sources[count++] = read_line(b, (line){array_of(e, tuff_operand(op, i)), row.number});

    tuff_value **elements = TUFF_NEW(b->scratch, tuff_value *, length_of(row));
    for (uint32_t j = 0; j < length_of(row); j++) {
        tuff_value *operands[2] = {0};
        for (uint32_t i = 0; i < count; i++)
            operands[i] = sources[i][j];
        elements[j] =
            compute_element(b, op, row.array->type->element, (tuff_values){operands, count});
    }
    write_line(b, row, elements);
    tuff_end(b, loop, TUFF_NO_VALUES);
}

/* Control flow. */

static void send(emulator *e, const tuff_op *op, tuff_span carried)
{
    for (uint32_t i = 0; i < carried.count; i++) {
        const tuff_value *value = tuff_operand(op, carried.first + i);
        if (!tuff_is_matrix(value))
            continue;
        tuff_value *mailbox = mailbox_for(e, value->type, i);
        copy_array(e->b, array_of(e, value), mailbox);
    }
}

static void receive(emulator *e, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        const tuff_value *value = values.items[i];
        if (!tuff_is_matrix(value))
            continue;
        tuff_value *mailbox = mailbox_for(e, value->type, i);
        copy_array(e->b, mailbox, array_of(e, value));
    }
}

static void emulate_carrying(emulator *e, tuff_op *op)
{
    if (tuff_is(op, TUFF_LOOP))
        send(e, op, tuff_initial_operands(op));
    for (uint32_t i = 0; i < op->region_count; i++) {
        tuff_block *body = tuff_body(op, i);
        tuff_at_start(e->b, body);
        receive(e, i == 0 && tuff_is(op, TUFF_LOOP) ? tuff_carried_arguments(op)
                                                    : tuff_arguments(body));
    }
    tuff_after(e->b, op);
    receive(e, tuff_results(op));
}

/* What then remains of a matrix is nothing: it is split into no parts. */

static bool no_parts(tuff_builder *b, const tuff_type *type, tuff_type_list *parts, void *data)
{
    (void)b, (void)parts, (void)data;
    return type->kind == TUFF_TYPE_MMA_MATRIX;
}

static void drop(tuff_builder *b, tuff_value *whole, tuff_value_list *parts, void *data)
{
    (void)b, (void)whole, (void)parts, (void)data;
}

static tuff_value *placeholder(tuff_builder *b, const tuff_type *type, tuff_values parts,
                               void *data)
{
    (void)parts, (void)data;
    return tuff_new_placeholder(b->module, type);
}

void tuff_emulate_matrices(tuff_builder *b, tuff_op *kernel, const tuff_op_list *ops)
{
    emulator e = {b, kernel};
    for (uint32_t i = 0; i < ops->count; i++) {
        tuff_op *op = ops->items[i];
        tuff_before(b, op);
        if (tuff_is_structured(op))
            emulate_carrying(&e, op);
        else if (tuff_is(op, TUFF_TERMINATOR))
            send(&e, op, tuff_yielded_operands(op));
        else if (tuff_is(op, TUFF_READS | TUFF_WRITES))
            emulate_access(&e, op);
        else if (op->code == TUFF_GPU_SUBGROUP_MMA_COMPUTE)
            emulate_product(&e, op);
        else if (op->code != TUFF_UB_POISON)
            emulate_elementwise(&e, op);
    }
    for (uint32_t i = 0; i < ops->count; i++) {
        tuff_op *op = ops->items[i];
        if (tuff_is_structured(op))
            tuff_split_carried_values(b, op, &(tuff_splitter){no_parts, drop, placeholder});
        else if (!tuff_is(op, TUFF_TERMINATOR))
            tuff_erase_op(op);
    }
    tuff_erase_dead_ops(kernel);
}
