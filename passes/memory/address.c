/* Addresses: how they are aligned, and their exact division by the size of an item. */
#include "passes/memory/address.h"

#include "ir/dialect/memref.h"

static tuff_value *index_of(const tuff_memory_access *access)
{
    return tuff_operand(access->op, tuff_memref_operand(access->op) + 1);
}

static tuff_value *shift_of(const tuff_memory_access *access)
{
    return access->view ? tuff_operand(access->view, TUFF_VIEW_BYTE_SHIFT) : NULL;
}

static uint32_t element_bytes(const tuff_parameter *p)
{
    return p->lanes * tuff_scalar_bytes(p->scalar);
}

/* If so, its alignment says nothing of the offset and the shift, only of their sum. */
static bool has_loose_shift(const tuff_parameter *p)
{
    return p->keeps_offset && p->array_size;
}

/* The low bits that are zero in a stride or an offset of an argument that has that alignment. */
static uint32_t zeros_given(const tuff_binder *binder, const tuff_value *value, bool is_fast)
{
    const tuff_op *op = tuff_made_by(value, TUFF_MEMREF_EXTRACT_STRIDED_METADATA);
    const tuff_kernel_memory *memory =
        op ? tuff_kernel_memory_of(binder, tuff_operand(op, 0)) : NULL;
    if (!memory || !tuff_is_buffer(memory))
        return 0;
    const tuff_type *type = tuff_operand(op, 0)->type;
    uint32_t first_stride = TUFF_METADATA_SIZES + type->rank;
    uint32_t alignment = is_fast ? memory->assumed : 0;
    bool is_outer_stride = value->index >= first_stride && value->index + 1 < op->result_count;
    bool is_row_length = !type->layout && type->rank > 1 && value->index + 1 == first_stride;
    if (is_outer_stride || is_row_length)
        alignment = (uint32_t)tuff_max(alignment, memory->parameter.required.alignment);
    else if (value->index != TUFF_METADATA_OFFSET || has_loose_shift(&memory->parameter))
        return 0;
    uint32_t elements = alignment / tuff_alignment_of(element_bytes(&memory->parameter));
    return elements ? tuff_trailing_zeros(elements) : 0;
}

uint32_t tuff_promised_zeros(const tuff_value *value, void *binder)
{
    return zeros_given(binder, value, false);
}

uint32_t tuff_assumed_zeros(const tuff_value *value, void *binder)
{
    return zeros_given(binder, value, true);
}

uint32_t tuff_likely_zeros(const tuff_value *value, void *binder)
{
    const tuff_op *kernel = ((const tuff_binder *)binder)->kernel;
    bool is_given = value->block == tuff_body(kernel, 0) ||
                    tuff_made_by(value, TUFF_MEMREF_EXTRACT_STRIDED_METADATA);
    return is_given ? tuff_trailing_zeros(TUFF_WIDE_BYTES) : 0;
}

/* Of the distance from the start of a variable to the memory's base. */
static uint32_t base_alignment(const tuff_kernel_memory *memory, bool is_fast)
{
    const tuff_parameter *p = &memory->parameter;
    if (has_loose_shift(p))
        return tuff_alignment_of(element_bytes(p));
    if (!tuff_is_buffer(memory) || (p->array_size && p->offset == TUFF_DYNAMIC))
        return TUFF_WIDE_BYTES;
    uint64_t offset = p->offset == TUFF_DYNAMIC ? 1 : (uint64_t)p->offset;
    int64_t promised =
        tuff_min(p->required.alignment, tuff_alignment_of(offset * element_bytes(p)));
    int64_t known = tuff_max(promised, tuff_scalar_bytes(p->scalar));
    return (uint32_t)tuff_max(known, is_fast ? memory->assumed : 0);
}

static uint32_t term_alignment(tuff_ranges *ranges, const tuff_value *value, uint32_t scale)
{
    return tuff_alignment_of((uint64_t)scale << tuff_min(tuff_range_of(ranges, value).zeros, 4));
}

uint32_t tuff_wanted_alignment(const tuff_memory_access *access)
{
    const tuff_type *type = access->type;
    if (type->kind == TUFF_TYPE_MMA_MATRIX)
        return tuff_bytes_of(access->element);
    uint64_t row = tuff_bytes_of(tuff_lane_type(type));
    row *= type->rank ? (uint64_t)type->sizes[type->rank - 1] : 1;
    uint32_t wanted = TUFF_WIDE_BYTES;
    while (wanted > row)
        wanted /= 2;
    return wanted;
}

/* What the op itself promises. An atomic is aligned by nature. */
static uint32_t declared_alignment(const tuff_memory_access *access)
{
    const tuff_op *op = access->op;
    if (tuff_get(op, TUFF_KEY_ALIGNMENT))
        return tuff_alignment_of(tuff_get_bits(op, TUFF_KEY_ALIGNMENT));
    if (access->type->kind == TUFF_TYPE_MMA_MATRIX)
        return tuff_matrix_alignment(access);
    return tuff_is_atomic(op) ? tuff_bytes_of(access->type) : 1;
}

tuff_address tuff_address_of_access(tuff_binder *binder, const tuff_memory_access *access,
                                    bool is_fast)
{
    tuff_address a = {binder, access, is_fast ? &binder->assumed : &binder->proved};
    uint32_t scale = tuff_alignment_of(tuff_bytes_of(access->element));
    bool is_plain = access->type == access->element && scale >= TUFF_WORD_BYTES;
    a.granule = is_plain ? scale : term_alignment(a.ranges, index_of(access), scale);
    a.granule = (uint32_t)tuff_min(a.granule, base_alignment(access->memory, is_fast));
    if (access->view)
        a.granule = (uint32_t)tuff_min(a.granule, term_alignment(a.ranges, shift_of(access), 1));
    a.alignment = (uint32_t)tuff_max(a.granule, declared_alignment(access));
    return a;
}

bool tuff_may_be_aligned(tuff_binder *binder, const tuff_memory_access *access, uint32_t bytes)
{
    uint32_t scale = tuff_alignment_of(tuff_bytes_of(access->element));
    return term_alignment(&binder->likely, index_of(access), scale) >= bytes;
}

/* x / divisor, for a multiple of that power of two. Dividing each summand leaves constant offsets
 * where drivers can fold them into the access. `budget` bounds the ops that are rebuilt. NULL
 * if a summand may be the low word of a larger index, which lacks the bits to shift in. */
static tuff_value *divide_exactly(tuff_address *a, tuff_value *x, uint32_t divisor, int *budget)
{
    tuff_builder *b = a->binder->b;
    int64_t shift = tuff_trailing_zeros(divisor), left_shift;
    tuff_opcode code = x->op && --*budget > 0 ? x->op->code : TUFF_FOREIGN;
    if ((code == TUFF_ARITH_ADDI || code == TUFF_ARITH_SUBI) &&
        tuff_is_multiple(a->ranges, tuff_operand(x->op, 0), divisor)) {
        tuff_value *left = divide_exactly(a, tuff_operand(x->op, 0), divisor, budget);
        tuff_value *right = divide_exactly(a, tuff_operand(x->op, 1), divisor, budget);
        return left && right ? tuff_binary(b, code, left, right) : NULL;
    }
    for (uint32_t i = 2; code == TUFF_ARITH_MULI && i-- > 0;) {
        if (tuff_is_multiple(a->ranges, tuff_operand(x->op, i), divisor)) {
            tuff_value *factor = divide_exactly(a, tuff_operand(x->op, i), divisor, budget);
            return factor ? tuff_binary(b, code, tuff_operand(x->op, 1 - i), factor) : NULL;
        }
    }
    if (code == TUFF_ARITH_SHLI && tuff_constant_int(tuff_operand(x->op, 1), &left_shift) &&
        left_shift >= shift)
        return tuff_binary_int(b, code, tuff_operand(x->op, 0), left_shift - shift);
    bool is_whole = !tuff_may_be_wide(x) && (tuff_constant_of(x) || !a->binder->has_wide_indices);
    return is_whole ? tuff_binary_int(b, TUFF_ARITH_SHRSI, x, shift) : NULL;
}

/* sum + value * scale / unit, where that is a whole number. `sum` may be NULL. */
static tuff_value *add_term(tuff_address *a, tuff_value *sum, tuff_value *value, uint32_t scale,
                            uint32_t unit)
{
    tuff_builder *b = a->binder->b;
    uint32_t common = (uint32_t)tuff_min(tuff_alignment_of(scale), unit);
    int budget = 24;
    if (unit > common) {
        tuff_value *quotient = divide_exactly(a, value, unit / common, &budget);
        value = quotient ? quotient
                         : tuff_binary_int(b, TUFF_ARITH_SHRSI, value,
                                           tuff_trailing_zeros(unit / common));
    }
    if (scale > common)
        value = tuff_binary_int(b, TUFF_ARITH_MULI, value, scale / common);
    return sum ? tuff_binary(b, TUFF_ARITH_ADDI, sum, value) : value;
}

/* The address in a unit that divides each of its terms. */
static tuff_value *sum_in(tuff_address *a, uint32_t unit)
{
    tuff_value **sum = &a->sums[tuff_trailing_zeros(unit)];
    if (*sum)
        return *sum;
    const tuff_memory_access *access = a->access;
    const tuff_parameter *p = &access->memory->parameter;
    tuff_value *shift = tuff_buffer_shift(a->binder, access->memory, access->buffer);
    if (shift)
        *sum = add_term(a, *sum, shift, element_bytes(p), unit);
    if (access->memory->distance && !access->buffer)
        *sum = add_term(a, *sum, access->memory->distance, 1, unit);
    if (access->view)
        *sum = add_term(a, *sum, shift_of(access), 1, unit);
    *sum = add_term(a, *sum, index_of(access), tuff_bytes_of(access->element), unit);
    return *sum;
}

/* x / divisor, rounded down. Whole multiples in a constant summand are added afterwards, so that
 * neighbouring accesses share the shift. */
static tuff_value *divide_down(tuff_builder *b, tuff_value *x, uint32_t divisor)
{
    int64_t summand;
    unsigned shift = tuff_trailing_zeros(divisor);
    if (!tuff_made_by(x, TUFF_ARITH_ADDI) || !tuff_constant_int(tuff_operand(x->op, 1), &summand) ||
        summand < divisor || summand > INT32_MAX)
        return tuff_binary_int(b, TUFF_ARITH_SHRUI, x, shift);
    tuff_value *rest =
        tuff_binary_int(b, TUFF_ARITH_ADDI, tuff_operand(x->op, 0), summand % divisor);
    tuff_value *part = tuff_binary_int(b, TUFF_ARITH_SHRSI, rest, shift);
    return tuff_binary_int(b, TUFF_ARITH_ADDI, part, summand / divisor);
}

/* (address + at) / size, rounded down. */
static tuff_value *quotient(tuff_address *a, uint32_t size, uint32_t at)
{
    tuff_builder *b = a->binder->b;
    uint32_t unit = (uint32_t)tuff_min(a->granule, size);
    bool is_aligned = a->alignment >= size;
    tuff_value *x = sum_in(a, unit);
    if (!is_aligned && at >= unit)
        x = tuff_binary_int(b, TUFF_ARITH_ADDI, x, at / unit);
    if (size > unit)
        x = divide_down(b, x, size / unit);
    return is_aligned && at >= size ? tuff_binary_int(b, TUFF_ARITH_ADDI, x, at / size) : x;
}

/* (address + at) % size / step. */
static tuff_value *remainder_in(tuff_address *a, uint32_t size, uint32_t step, uint32_t at)
{
    tuff_builder *b = a->binder->b;
    if (a->alignment >= size)
        return tuff_const_index(b, at % size / step);
    tuff_value *x = quotient(a, step, at);
    int64_t summand, mask = size / step - 1;
    if (tuff_made_by(x, TUFF_ARITH_ADDI) && tuff_constant_int(tuff_operand(x->op, 1), &summand))
        x = tuff_binary_int(b, TUFF_ARITH_ADDI, tuff_operand(x->op, 0), summand & mask);
    return tuff_binary_int(b, TUFF_ARITH_ANDI, x, mask);
}

tuff_value *tuff_test_alignment(tuff_address *address, uint32_t bytes)
{
    tuff_value *excess = remainder_in(address, bytes, address->granule, 0);
    return tuff_cmpi_int(address->binder->b, TUFF_EQ, excess, 0);
}

/* A block of one array, as GLSL's buffer references are. */
static const tuff_type *reference_type(const tuff_address *a, const tuff_type *item)
{
    tuff_context *ctx = a->binder->b->ctx;
    const tuff_kernel_memory *memory = a->access->memory;
    const tuff_type *array =
        tuff_intern_type(ctx, &(tuff_type){TUFF_TYPE_SPIRV_RUNTIME_ARRAY, .element = item,
                                           .stride = tuff_bytes_of(item)});
    const tuff_placement placement = {
        0, (uint32_t)tuff_is_non_writable(a->binder, memory) << SpvDecorationNonWritable |
               (uint32_t)memory->is_coherent << SpvDecorationCoherent};
    const tuff_type block = {TUFF_TYPE_SPIRV_STRUCT, .variant = TUFF_BLOCK, .count = 1,
                             .members = &array, .placements = &placement};
    return tuff_pointer_type(ctx, tuff_intern_type(ctx, &block),
                             SpvStorageClassPhysicalStorageBuffer);
}

/* A driver may multiply a subscript by its stride in 32 bits, so only a small constant is left to
 * it. Neighbouring accesses then share the rest. */
static tuff_value *point_by_address(tuff_address *a, const tuff_type *item, uint32_t at)
{
    enum { LARGEST_SUBSCRIPT = 1 << 20 };
    tuff_builder *b = a->binder->b;
    tuff_value *index = quotient(a, tuff_bytes_of(item), at);
    int64_t near = 0;
    if (tuff_made_by(index, TUFF_ARITH_ADDI) &&
        tuff_constant_int(tuff_operand(index->op, 1), &near) && near >= 0 &&
        near <= LARGEST_SUBSCRIPT)
        index = tuff_operand(index->op, 0);
    else
        near = 0;
    tuff_value *base = tuff_device_address(a->binder, a->access->memory);
    tuff_value *bytes = tuff_binary_int(b, TUFF_ARITH_MULI, tuff_resize(b, index, base->type, true),
                                        tuff_bytes_of(item));
    tuff_value *address = tuff_binary(b, TUFF_ARITH_ADDI, base, bytes);
    tuff_value *block =
        tuff_apply(b, TUFF_SPIRV_CONVERT_U_TO_PTR, reference_type(a, item), TUFF_VALUES(address));
    return tuff_access_chain(b, block,
                             TUFF_VALUES(a->binder->first_member, tuff_const_index(b, near)));
}

static tuff_value *point(tuff_address *a, const tuff_backing *storage, uint32_t at, bool to_cell)
{
    if (a->access->memory->parameter.has_address)
        return point_by_address(a, to_cell ? tuff_lane_type(storage->item) : storage->item, at);
    uint32_t item_bytes = tuff_bytes_of(storage->item);
    tuff_value *indices[4];
    uint32_t count = 0;
    if (a->access->buffer)
        indices[count++] = tuff_operand(a->access->buffer, 1);
    if (tuff_is_buffer(a->access->memory))
        indices[count++] = a->binder->first_member;
    indices[count++] = quotient(a, item_bytes, at);
    if (to_cell && storage->item->kind == TUFF_TYPE_VECTOR)
        indices[count++] = remainder_in(a, item_bytes, tuff_bytes_of(storage->item->element), at);
    return tuff_access_chain(a->binder->b, storage->pointer, (tuff_values){indices, count});
}

tuff_value *tuff_item_pointer(tuff_address *address, const tuff_backing *storage, uint32_t at)
{
    return point(address, storage, at, false);
}

tuff_value *tuff_cell_pointer(tuff_address *address, const tuff_backing *storage, uint32_t at)
{
    return point(address, storage, at, true);
}

tuff_value *tuff_bits_below(tuff_address *address, uint32_t at)
{
    tuff_builder *b = address->binder->b;
    tuff_value *bytes = remainder_in(address, TUFF_WORD_BYTES, 1, at);
    tuff_value *narrow = tuff_resize(b, bytes, tuff_scalar_type(b->ctx, TUFF_I32), true);
    return tuff_binary_int(b, TUFF_ARITH_SHLI, narrow, 3);
}
