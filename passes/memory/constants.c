/* What a launch passes by value: scalars, dynamic shapes and a piece's place in the grid. They are
 * words of one block, but for the few that specialize the pipeline. */
#include "passes/memory/binder.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"
#include "passes/geometry.h"
#include "passes/memory/words.h"

static int64_t claim_words(tuff_binder *binder, uint64_t words)
{
    enum { MOST_WORDS = 1 << 20 };
    uint32_t first = binder->constant_words;
    if (first + words > MOST_WORDS)
        tuff_unsupported(binder->b->module, binder->kernel,
                         "has more than %d words of scalars and shapes among its arguments",
                         MOST_WORDS);
    binder->constant_words += (uint32_t)words;
    return first;
}

static int64_t *grid_word(tuff_binder *binder, const tuff_op *id)
{
    uint64_t axis = tuff_get_bits(id, TUFF_KEY_DIMENSION);
    return &binder->grid_words[axis + (id->code == TUFF_GPU_GRID_DIM ? TUFF_AXIS_COUNT : 0)];
}

static void plan_grid(tuff_binder *binder)
{
    tuff_builder *b = binder->b;
    const tuff_attr *known = tuff_get(binder->kernel, TUFF_KEY_KNOWN_GRID_SIZE);
    bool fits = known != NULL;
    for (uint32_t axis = 0; axis < TUFF_AXIS_COUNT; axis++) {
        fits = fits && known->ints[axis] <= b->target->maxComputeWorkGroupCount[axis];
        binder->grid_words[axis] = binder->grid_words[TUFF_AXIS_COUNT + axis] = -1;
    }
    if (fits || tuff_get_named(binder->kernel, TUFF_GRID_FITS_ATTR)) {
        binder->grid_ids.count = 0;
        return;
    }
    for (uint32_t i = 0; i < binder->grid_ids.count; i++) {
        int64_t *word = grid_word(binder, binder->grid_ids.items[i]);
        if (*word < 0)
            *word = claim_words(binder, 1);
    }
    tuff_set_named(b->module, binder->kernel, TUFF_GRID_WORDS_ATTR,
                   tuff_ints_attr(b->ctx, TUFF_I32, binder->grid_words, 2 * TUFF_AXIS_COUNT));
}

/* The constant of a buffer holds its distance, and that of an array of buffers whether any has one.
 * Those of the other two kinds are their values. */
static void specialize(tuff_binder *binder, tuff_kernel_memory *memory)
{
    tuff_builder *b = binder->b;
    tuff_parameter *p = &memory->parameter;
    bool is_size = p->kind == TUFF_PARAMETER_WORKGROUP_SIZE;
    const char *stem = tuff_argument_stem(b, memory->argument,
                                          p->kind == TUFF_PARAMETER_MEMREF ? "_distance" : "");
    p->specialization = TUFF_FAST_SPECIALIZATION + 1 + memory->argument;
    memory->constant = tuff_add_spec_constant(b, binder->kernel, stem, p->specialization,
                                              tuff_int_attr(b->ctx, TUFF_I32, is_size));
    if (p->kind == TUFF_PARAMETER_MEMREF)
        memory->distance = tuff_specialized(binder, memory);
}

tuff_value *tuff_specialized(tuff_binder *binder, const tuff_kernel_memory *memory)
{
    tuff_builder *b = binder->b;
    tuff_value *number = tuff_reference_of(b, memory->constant);
    return tuff_resize(b, number, tuff_scalar_type(b->ctx, TUFF_INDEX), true);
}

void tuff_plan_constants(tuff_binder *binder)
{
    tuff_cursor resume = tuff_prologue_begin(binder);
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        tuff_kernel_memory *memory = &binder->arguments[i];
        tuff_parameter *p = &memory->parameter;
        uint32_t words = memory->root->uses
                             ? tuff_parameter_words(p, tuff_bound_index_bits(binder->b->target))
                             : 0;
        p->first_word = words ? (uint32_t)claim_words(binder, words) : TUFF_ABSENT;
        p->specialization = TUFF_ABSENT;
        binder->indexes_constants |= words && p->array_size;
        if (p->kind == TUFF_PARAMETER_WORKGROUP_SIZE || p->kind == TUFF_PARAMETER_SHARED_BYTES ||
            (p->kind == TUFF_PARAMETER_MEMREF && tuff_is_used(memory) &&
             (!p->array_size || p->offset != TUFF_DYNAMIC)))
            specialize(binder, memory);
    }
    tuff_prologue_end(binder, resume);
    plan_grid(binder);
}

/* Reads successive words of the constants, from a place that need not be constant. */
typedef struct reader {
    tuff_binder *binder;
    tuff_value *start;
    int64_t next;
} reader;

static reader reader_at(tuff_binder *binder, int64_t word)
{
    return (reader){binder, tuff_const_index(binder->b, word)};
}

static tuff_value *read_word(reader *r)
{
    tuff_builder *b = r->binder->b;
    tuff_value *at = tuff_binary_int(b, TUFF_ARITH_ADDI, r->start, r->next++);
    tuff_values indices = TUFF_VALUES(r->binder->first_member, at);
    return tuff_spirv_load(b, tuff_access_chain(b, r->binder->constants, indices));
}

static tuff_value *read_scalar(reader *r, const tuff_type *type)
{
    tuff_value *low = read_word(r);
    tuff_value *high = tuff_width_at(r->binder->b, type) == 64 ? read_word(r) : NULL;
    return tuff_from_words(r->binder->b, type, low, high);
}

static tuff_value *read_index(reader *r)
{
    return read_scalar(r, tuff_scalar_type(r->binder->b->ctx, TUFF_INDEX));
}

/* `load` picks one buffer of an array, or is NULL. */
static reader reader_of_memref(tuff_binder *binder, const tuff_kernel_memory *memory,
                               const tuff_op *load)
{
    const tuff_parameter *p = &memory->parameter;
    reader r = reader_at(binder, p->first_word);
    if (load) {
        uint32_t each =
            tuff_parameter_words(p, tuff_bound_index_bits(binder->b->target)) / p->array_size;
        tuff_value *before =
            tuff_binary_int(binder->b, TUFF_ARITH_MULI, tuff_operand(load, 1), each);
        r.start = tuff_binary(binder->b, TUFF_ARITH_ADDI, before, r.start);
    }
    return r;
}

static tuff_value *read_shift(tuff_binder *binder, const tuff_kernel_memory *memory,
                              const tuff_op *load)
{
    tuff_builder *b = binder->b;
    const tuff_parameter *p = &memory->parameter;
    reader r = reader_of_memref(binder, memory, load);
    if (!p->keeps_offset) {
        tuff_value *moved = tuff_binary_int(b, TUFF_ARITH_SUBI, read_index(&r), p->offset);
        return tuff_binary(b, TUFF_ARITH_MULI, moved, memory->distance);
    }
    uint32_t bits = tuff_width_at(b, tuff_scalar_type(b->ctx, TUFF_INDEX));
    r.next = tuff_parameter_words(p, bits) / tuff_max(p->array_size, 1) - bits / 32;
    return tuff_binary(b, TUFF_ARITH_SUBI, tuff_const_index(b, 0), read_index(&r));
}

tuff_value *tuff_buffer_shift(tuff_binder *binder, const tuff_kernel_memory *memory, tuff_op *load)
{
    tuff_builder *b = binder->b;
    if (!memory->parameter.keeps_offset && (!load || memory->parameter.offset == TUFF_DYNAMIC))
        return NULL;
    const void *key = load ? (const void *)load : memory;
    tuff_value *shift = tuff_map_get(&binder->buffer_shifts, key);
    if (!shift) {
        tuff_cursor resume = tuff_prologue_begin(binder);
        if (load)
            b->cursor = (tuff_cursor){load->block, load};
        shift = read_shift(binder, memory, load);
        tuff_map_put(b->scratch, &binder->buffer_shifts, key, shift);
        tuff_prologue_end(binder, resume);
    }
    return shift;
}

void tuff_pass_by_address(tuff_binder *binder, tuff_kernel_memory *memory)
{
    memory->parameter.has_address = true;
    memory->parameter.address_word = (uint32_t)claim_words(binder, 2);
}

tuff_value *tuff_device_address(tuff_binder *binder, tuff_kernel_memory *memory)
{
    if (!memory->address) {
        tuff_cursor resume = tuff_prologue_begin(binder);
        reader r = reader_at(binder, memory->parameter.address_word);
        memory->address = read_scalar(&r, tuff_scalar_type(binder->b->ctx, TUFF_I64));
        tuff_prologue_end(binder, resume);
    }
    return memory->address;
}

static tuff_geometry read_geometry(tuff_binder *binder, const tuff_kernel_memory *memory,
                                   const tuff_value *memref)
{
    tuff_geometry g = tuff_static_geometry(binder->b, memref->type);
    if (!tuff_is_buffer(memory)) {
        if (g.rank == 1 && !g.sizes[0])
            g.sizes[0] = tuff_dynamic_shared_bytes(binder);
        return g;
    }
    reader r = reader_of_memref(binder, memory, memref->op);
    if (!g.offset)
        g.offset = read_index(&r);
    else if (memref->op)
        r.next += tuff_bound_index_bits(binder->b->target) / 32; /* the accesses add that offset */
    for (uint32_t i = 0; i < g.rank; i++)
        g.sizes[i] = g.sizes[i] ? g.sizes[i] : read_index(&r);
    for (uint32_t i = 0; i < g.rank; i++)
        g.strides[i] = g.strides[i] ? g.strides[i] : read_index(&r);
    return g;
}

/* A memref.dim or an extract_strided_metadata. One on a flat view only gives another its size. */
static void answer_query(tuff_binder *binder, tuff_op *op)
{
    tuff_value *memref = tuff_operand(op, 0);
    if (tuff_viewed_memref(memref))
        return;
    tuff_before(binder->b, op);
    tuff_geometry g = read_geometry(binder, tuff_kernel_memory_of(binder, memref), memref);
    if (op->code == TUFF_MEMREF_DIM)
        tuff_replace_uses(tuff_result(op), tuff_size_at(binder->b, &g, tuff_operand(op, 1)));
    else
        tuff_replace_metadata(op, &g);
}

static void place_in_grid(tuff_binder *binder, tuff_op *id)
{
    tuff_builder *b = binder->b;
    tuff_value *raw = tuff_result(id);
    tuff_value *uses = tuff_detach_uses(b->module, raw);
    tuff_after(b, id);
    reader r = reader_at(binder, *grid_word(binder, id));
    tuff_value *value = tuff_resize(b, read_word(&r), raw->type, false);
    if (id->code == TUFF_GPU_GLOBAL_ID) {
        uint32_t axis = (uint32_t)tuff_get_bits(id, TUFF_KEY_DIMENSION);
        value = tuff_binary(b, TUFF_ARITH_MULI, value, tuff_gpu_id(b, TUFF_GPU_BLOCK_DIM, axis));
    }
    if (id->code != TUFF_GPU_GRID_DIM)
        value = tuff_binary(b, TUFF_ARITH_ADDI, raw, value);
    tuff_replace_uses(uses, value);
}

static void read_argument(tuff_binder *binder, const tuff_kernel_memory *memory)
{
    tuff_builder *b = binder->b;
    const tuff_type *type = memory->root->type;
    if (memory->constant) {
        tuff_replace_uses(memory->root,
                          tuff_resize(b, tuff_specialized(binder, memory), type, true));
        return;
    }
    reader r = reader_at(binder, memory->parameter.first_word);
    tuff_value **lanes = TUFF_NEW(b->scratch, tuff_value *, memory->parameter.lanes);
    for (uint32_t i = 0; i < memory->parameter.lanes; i++)
        lanes[i] = read_scalar(&r, tuff_lane_type(type));
    if (type->kind == TUFF_TYPE_VECTOR)
        tuff_replace_with_lanes(b, memory->root, (tuff_values){lanes, memory->parameter.lanes});
    else
        tuff_replace_uses(memory->root, lanes[0]);
}

void tuff_lower_constants(tuff_binder *binder)
{
    for (uint32_t i = 0; i < binder->queries.count; i++)
        answer_query(binder, binder->queries.items[i]);
    for (uint32_t i = 0; i < binder->grid_ids.count; i++)
        place_in_grid(binder, binder->grid_ids.items[i]);
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        const tuff_kernel_memory *memory = &binder->arguments[i];
        if (tuff_is_resource(&memory->parameter) || !memory->root->uses)
            continue;
        tuff_cursor resume = tuff_prologue_begin(binder);
        read_argument(binder, memory);
        tuff_prologue_end(binder, resume);
    }
}
