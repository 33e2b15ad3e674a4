/* Loads and stores. An access covers a run of bytes, which is cut into the largest chunks that its
 * alignment allows: a whole item of the storage, one cell of an item, or part of a word. Lanes and
 * cells need not be the same size, so each is put together from the pieces of the other. */
#include "passes/memory/address.h"

#include "ir/dialect/memref.h"
#include "ir/dialect/vector.h"
#include "passes/memory/words.h"

/* A scalar and the bytes of the access that it holds. Fewer than its type has are its low ones. */
typedef struct piece {
    tuff_value *value;
    uint32_t at, bytes;
} piece;

typedef struct pieces {
    TUFF_LIST(piece) list;
    uint32_t next; /* they are taken in order */
} pieces;

static void add_piece(tuff_builder *b, pieces *from, tuff_value *value, uint32_t at, uint32_t bytes)
{
    TUFF_PUSH(b->scratch, &from->list, ((piece){value, at, bytes}));
}

static const piece *piece_at(pieces *from, uint32_t at)
{
    assert(from->next < from->list.count);
    while (from->list.items[from->next].at + from->list.items[from->next].bytes <= at)
        from->next++;
    return &from->list.items[from->next];
}

static tuff_value *low_bytes(tuff_builder *b, tuff_value *word, uint32_t bytes)
{
    return tuff_binary_int(b, TUFF_ARITH_ANDI, word, ((int64_t)1 << 8 * bytes) - 1);
}

/* The word whose bytes from `at` on were cut out as `lane`; NULL if it was made in another way. */
static tuff_value *word_around(const tuff_value *lane, uint32_t at)
{
    if (tuff_made_by(lane, TUFF_ARITH_BITCAST))
        lane = tuff_operand(lane->op, 0);
    if (!tuff_made_by(lane, TUFF_ARITH_TRUNCI) || tuff_is_bool(lane->type))
        return NULL;
    tuff_value *word = tuff_operand(lane->op, 0);
    if (word->type->width != 32)
        return NULL;
    if (at == 0)
        return word;
    bool is_shifted = tuff_made_by(word, TUFF_ARITH_SHRUI) &&
                      tuff_is_constant_int(tuff_operand(word->op, 1), 8 * at);
    return is_shifted ? tuff_operand(word->op, 0) : NULL;
}

/* Narrow lanes that are only being copied go back into the word that they came from. */
static tuff_value *original_word(pieces from, uint32_t at)
{
    tuff_value *word = NULL;
    for (uint32_t done = 0; done < TUFF_WORD_BYTES;) {
        const piece *p = piece_at(&from, at + done);
        tuff_value *source = p->at == at + done ? word_around(p->value, done) : NULL;
        if (!source || (word && source != word))
            return NULL;
        word = source;
        done += p->bytes;
    }
    return word;
}

/* A word with up to four bytes at its low end. What lies above them is undefined. */
static tuff_value *take_word(tuff_builder *b, pieces *from, uint32_t at, uint32_t bytes)
{
    tuff_value *word = bytes == TUFF_WORD_BYTES ? original_word(*from, at) : NULL;
    if (word)
        return word;
    for (uint32_t done = 0; done < bytes;) {
        const piece *p = piece_at(from, at + done);
        uint32_t skipped = at + done - p->at, left = p->bytes - skipped;
        tuff_value *part = tuff_word_of(b, p->value, skipped / TUFF_WORD_BYTES);
        part = tuff_binary_int(b, TUFF_ARITH_SHRUI, part, 8 * (skipped % TUFF_WORD_BYTES));
        if (done + left < bytes && p->bytes < tuff_bytes_of(p->value->type))
            part = low_bytes(b, part, left);
        part = tuff_binary_int(b, TUFF_ARITH_SHLI, part, 8 * done);
        word = word ? tuff_binary(b, TUFF_ARITH_ORI, word, part) : part;
        done += left;
    }
    return word;
}

static tuff_value *take(tuff_builder *b, pieces *from, uint32_t at, const tuff_type *type)
{
    uint32_t bytes = tuff_bytes_of(type);
    const piece *p = piece_at(from, at);
    if (p->at == at && p->bytes == bytes && tuff_bytes_of(p->value->type) == bytes)
        return tuff_same_bits(b, p->value, type);
    tuff_value *low = take_word(b, from, at, (uint32_t)tuff_min(bytes, TUFF_WORD_BYTES));
    tuff_value *high =
        bytes > TUFF_WORD_BYTES ? take_word(b, from, at + TUFF_WORD_BYTES, TUFF_WORD_BYTES) : NULL;
    return tuff_from_words(b, type, low, high);
}

typedef struct chunk {
    const tuff_backing *storage;
    const tuff_type *cell;
    uint32_t bytes, cells; /* no cells: it is part of a word */
} chunk;

/* The item that a buffer would best have, for that many bytes of such lanes. */
static const tuff_type *best_item(const tuff_address *a, const tuff_type *lane, uint32_t bytes)
{
    tuff_context *ctx = a->binder->b->ctx;
    uint32_t size = tuff_bytes_of(lane);
    bool takes_words = bytes < size || (size < TUFF_WORD_BYTES && bytes >= TUFF_WORD_BYTES);
    const tuff_type *cell = takes_words ? tuff_scalar_type(ctx, TUFF_I32)
                                        : tuff_cell_for(a->binder, a->access->memory, lane);
    uint32_t cells = bytes / tuff_bytes_of(cell);
    return cells > 1 && bytes > TUFF_WORD_BYTES ? tuff_vector_1d_type(ctx, cell, cells) : cell;
}

static chunk chunk_at(tuff_address *a, uint32_t at, uint32_t end)
{
    uint32_t bytes = (uint32_t)tuff_min(a->alignment, tuff_alignment_of(at));
    while (bytes > end - at)
        bytes /= 2;
    const tuff_type *best = best_item(a, tuff_lane_type(a->access->type), bytes);
    const tuff_backing *storage = tuff_storage_for(a->binder, a->access->memory, best);
    const tuff_type *cell = tuff_lane_type(storage->item);
    uint32_t item_bytes = tuff_bytes_of(storage->item), cell_bytes = tuff_bytes_of(cell);
    if (bytes >= item_bytes)
        return (chunk){storage, cell, item_bytes, item_bytes / cell_bytes};
    if (bytes >= cell_bytes)
        return (chunk){storage, cell, cell_bytes, 1};
    return (chunk){storage, cell, bytes, 0};
}

static tuff_value *chunk_pointer(tuff_address *a, const chunk *c, uint32_t at)
{
    return c->cells > 1 ? tuff_item_pointer(a, c->storage, at)
                        : tuff_cell_pointer(a, c->storage, at);
}

static void load_chunk(tuff_address *a, const chunk *c, uint32_t at, pieces *to)
{
    tuff_builder *b = a->binder->b;
    tuff_value *loaded = tuff_spirv_load(b, chunk_pointer(a, c, at));
    if (c->cells == 0) {
        tuff_value *below = tuff_bits_below(a, at);
        add_piece(b, to, tuff_binary(b, TUFF_ARITH_SHRUI, loaded, below), at, c->bytes);
        return;
    }
    tuff_values cells = tuff_to_lanes(b, loaded);
    uint32_t size = tuff_bytes_of(c->cell);
    for (uint32_t i = 0; i < cells.count; i++)
        add_piece(b, to, cells.items[i], at + i * size, size);
}

/* Other threads may be storing the rest of the word, unless the memory is this thread's own. */
static void store_in_word(tuff_address *a, tuff_value *pointer, tuff_value *word, uint32_t at,
                          uint32_t bytes)
{
    tuff_builder *b = a->binder->b;
    tuff_value *below = tuff_bits_below(a, at);
    tuff_value *ones = low_bytes(b, tuff_const_i32(b, -1), bytes);
    tuff_value *mask = tuff_binary(b, TUFF_ARITH_SHLI, ones, below);
    tuff_value *others = tuff_binary_int(b, TUFF_ARITH_XORI, mask, -1);
    tuff_value *bits = tuff_binary(b, TUFF_ARITH_SHLI, low_bytes(b, word, bytes), below);
    if (tuff_is_shared(a->access->memory)) {
        tuff_spirv_atomic(b, TUFF_SPIRV_ATOMIC_AND, pointer, TUFF_VALUES(others));
        tuff_spirv_atomic(b, TUFF_SPIRV_ATOMIC_OR, pointer, TUFF_VALUES(bits));
        return;
    }
    tuff_value *kept = tuff_binary(b, TUFF_ARITH_ANDI, tuff_spirv_load(b, pointer), others);
    tuff_spirv_store(b, pointer, tuff_binary(b, TUFF_ARITH_ORI, kept, bits));
}

static void store_chunk(tuff_address *a, const chunk *c, uint32_t at, pieces *from)
{
    tuff_builder *b = a->binder->b;
    tuff_value *pointer = chunk_pointer(a, c, at);
    if (c->cells == 0) {
        store_in_word(a, pointer, take_word(b, from, at, c->bytes), at, c->bytes);
        return;
    }
    tuff_value *cells[TUFF_WIDE_BYTES / TUFF_WORD_BYTES];
    for (uint32_t i = 0; i < c->cells; i++)
        cells[i] = take(b, from, at + i * tuff_bytes_of(c->cell), c->cell);
    tuff_value *item = tuff_from_lanes(b, pointer->type->element, (tuff_values){cells, c->cells});
    tuff_spirv_store(b, pointer, item);
}

/* How the lanes of a type lie in memory: in rows, which may have padding between them. */
typedef struct rows {
    const tuff_type *lane;
    uint32_t lane_bytes, lanes, count, pitch;
} rows;

static rows rows_of(const tuff_type *type)
{
    rows r = {tuff_lane_type(type), tuff_bytes_of(tuff_lane_type(type))};
    r.lanes = type->rank ? (uint32_t)type->sizes[type->rank - 1] : 1;
    r.count = (uint32_t)tuff_element_count(type) / r.lanes;
    r.pitch = tuff_bytes_of(type) / r.count;
    return r;
}

static uint32_t lane_offset(const rows *r, uint32_t lane)
{
    return lane / r->lanes * r->pitch + lane % r->lanes * r->lane_bytes;
}

static void each_chunk(tuff_address *a, pieces *values,
                       void (*move)(tuff_address *, const chunk *, uint32_t, pieces *))
{
    rows r = rows_of(a->access->type);
    for (uint32_t row = 0; row < r.count; row++) {
        uint32_t at = row * r.pitch, end = at + r.lanes * r.lane_bytes;
        while (at < end) {
            chunk c = chunk_at(a, at, end);
            move(a, &c, at, values);
            at += c.bytes;
        }
    }
}

static pieces pieces_of(tuff_builder *b, const tuff_type *type, tuff_values lanes)
{
    rows r = rows_of(type);
    pieces all = {0};
    for (uint32_t i = 0; i < lanes.count; i++)
        add_piece(b, &all, lanes.items[i], lane_offset(&r, i), r.lane_bytes);
    return all;
}

static tuff_values take_lanes(tuff_builder *b, pieces from, const tuff_type *type)
{
    rows r = rows_of(type);
    tuff_value **lanes = TUFF_NEW(b->scratch, tuff_value *, r.count * r.lanes);
    for (uint32_t i = 0; i < r.count * r.lanes; i++)
        lanes[i] = take(b, &from, lane_offset(&r, i), r.lane);
    return (tuff_values){lanes, r.count * r.lanes};
}

tuff_values tuff_load_lanes(tuff_address *address, const tuff_type *type)
{
    pieces loaded = {0};
    each_chunk(address, &loaded, load_chunk);
    return take_lanes(address->binder->b, loaded, type);
}

void tuff_store_lanes(tuff_address *address, tuff_values lanes)
{
    pieces stored = pieces_of(address->binder->b, address->access->type, lanes);
    each_chunk(address, &stored, store_chunk);
}

/* The fast variant. */

static uint32_t useful_alignment(tuff_binder *binder, const tuff_memory_access *access,
                                 bool is_fast)
{
    uint32_t alignment = tuff_address_of_access(binder, access, is_fast).alignment;
    return (uint32_t)tuff_min(alignment, tuff_wanted_alignment(access));
}

static bool gains_by_assuming(tuff_binder *binder, const tuff_memory_access *access)
{
    return access->memory->assumed &&
           useful_alignment(binder, access, true) > useful_alignment(binder, access, false);
}

/* If not, the specialization constant that holds its distance settles its alignment. */
static bool has_dynamic_layout(const tuff_parameter *p)
{
    bool is_dynamic = p->offset == TUFF_DYNAMIC || p->array_size;
    for (uint32_t i = 0; i + 1 < p->rank; i++)
        is_dynamic |= p->strides[i] == TUFF_DYNAMIC;
    return is_dynamic;
}

static tuff_value *is_aligned(tuff_binder *binder)
{
    if (binder->is_aligned)
        return binder->is_aligned;
    tuff_builder *b = binder->b;
    tuff_cursor resume = tuff_prologue_begin(binder);
    tuff_value *all = tuff_const_bool(b, true);
    bool needs_runtime = false;
    for (uint32_t i = 0; i < binder->argument_count; i++) {
        const tuff_kernel_memory *memory = &binder->arguments[i];
        if (memory->assumed && memory->distance) {
            tuff_value *excess =
                tuff_binary_int(b, TUFF_ARITH_ANDI, memory->distance, memory->assumed - 1);
            all = tuff_binary(b, TUFF_ARITH_ANDI, all, tuff_cmpi_int(b, TUFF_EQ, excess, 0));
        }
        if (memory->assumed && has_dynamic_layout(&memory->parameter)) {
            tuff_assume_alignment(b, binder->kernel, i, memory->assumed);
            needs_runtime = true;
        }
    }
    if (needs_runtime)
        all = tuff_binary(b, TUFF_ARITH_ANDI, all, tuff_fast_variant(b, binder->kernel));
    tuff_prologue_end(binder, resume);
    return binder->is_aligned = all;
}

static void note_needs(tuff_binder *binder, const tuff_memory_access *access)
{
    tuff_kernel_memory *memory = access->memory;
    const tuff_type *lane = tuff_lane_type(access->element);
    uint32_t wanted = tuff_wanted_alignment(access);
    uint32_t useful = useful_alignment(binder, access, false);
    if (useful < wanted)
        memory->wanted = (uint32_t)tuff_max(memory->wanted, wanted);
    memory->widest_access = (uint32_t)tuff_max(memory->widest_access, useful);
    memory->is_mixed |= (memory->lane && memory->lane != lane) || useful < tuff_bytes_of(lane);
    memory->lane = lane;
    if (tuff_is_atomic(access->op))
        memory->needs_integers |= !tuff_has_float_atomic(binder, access);
    if (access->type->kind == TUFF_TYPE_MMA_MATRIX)
        tuff_plan_matrix_access(access);
}

static bool can_assume(const tuff_kernel_memory *memory)
{
    return memory->wanted &&
           (!has_dynamic_layout(&memory->parameter) ||
            tuff_layout_is_aligned(tuff_buffer_type(memory), memory->wanted, false));
}

void tuff_plan_accesses(tuff_binder *binder)
{
    binder->likely = (tuff_ranges){binder->b, tuff_likely_zeros, binder};
    binder->proved = (tuff_ranges){binder->b, tuff_promised_zeros, binder};
    binder->assumed = (tuff_ranges){binder->b, tuff_assumed_zeros, binder};
    for (uint32_t i = 0; i < binder->accesses.count; i++)
        note_needs(binder, &binder->accesses.items[i]);

    /* Assume all that could help, and then only what does. */
    bool *helps = TUFF_NEW(binder->b->scratch, bool, binder->argument_count);
    for (uint32_t i = 0; i < binder->argument_count; i++)
        if (can_assume(&binder->arguments[i]))
            binder->arguments[i].assumed = binder->arguments[i].wanted;
    for (uint32_t i = 0; i < binder->accesses.count; i++)
        if (gains_by_assuming(binder, &binder->accesses.items[i]))
            helps[binder->accesses.items[i].memory->argument] = true;
    for (uint32_t i = 0; i < binder->argument_count; i++)
        if (!helps[i])
            binder->arguments[i].assumed = 0;
    binder->assumed = (tuff_ranges){binder->b, tuff_assumed_zeros, binder};
}

/* Returns the condition on which the access can use a better address than `fallback`, or NULL if it
 * has none. Where a scalar argument decides it, the runtime cannot, so the kernel tests it. */
static tuff_value *find_fast_address(tuff_address *fallback, tuff_address *fast)
{
    tuff_binder *binder = fallback->binder;
    const tuff_memory_access *access = fallback->access;
    uint32_t wanted = tuff_wanted_alignment(access);
    if (fallback->alignment >= wanted || !tuff_is_buffer(access->memory))
        return NULL;
    *fast = tuff_address_of_access(binder, access, true);
    if (fast->alignment < wanted && tuff_may_be_aligned(binder, access, wanted)) {
        tuff_value *condition = tuff_test_alignment(fallback, wanted);
        *fast = *fallback;
        fast->alignment = wanted;
        return condition;
    }
    return fast->alignment > fallback->alignment ? is_aligned(binder) : NULL;
}

static void lower_store(tuff_address *fallback)
{
    tuff_builder *b = fallback->binder->b;
    tuff_values lanes = tuff_to_lanes(b, tuff_operand(fallback->access->op, 0));
    tuff_address fast;
    tuff_value *condition = find_fast_address(fallback, &fast);
    if (!condition) {
        tuff_store_lanes(fallback, lanes);
        return;
    }
    tuff_op *choice = tuff_if_begin(b, condition, TUFF_NO_TYPES);
    tuff_store_lanes(&fast, lanes);
    tuff_if_else(b, choice, TUFF_NO_VALUES);
    tuff_store_lanes(fallback, lanes);
    tuff_end(b, choice, TUFF_NO_VALUES);
}

/* Narrow lanes leave the two variants as whole words, so that the fast one need not unpack them. */
static const tuff_type *carrier_of(tuff_context *ctx, const tuff_type *type)
{
    rows r = rows_of(type);
    uint32_t bytes = r.lanes * r.lane_bytes;
    if (r.count > 1 || r.lane_bytes >= TUFF_WORD_BYTES || bytes % TUFF_WORD_BYTES != 0)
        return type;
    return tuff_vector_1d_type(ctx, tuff_scalar_type(ctx, TUFF_I32), bytes / TUFF_WORD_BYTES);
}

static tuff_values lower_load(tuff_address *fallback)
{
    tuff_builder *b = fallback->binder->b;
    const tuff_type *type = fallback->access->type;
    tuff_address fast;
    tuff_value *condition = find_fast_address(fallback, &fast);
    if (!condition)
        return tuff_load_lanes(fallback, type);
    const tuff_type *carrier = carrier_of(b->ctx, type);
    tuff_op *choice = tuff_if_begin(b, condition, tuff_lane_types(b, carrier));
    tuff_if_else(b, choice, tuff_load_lanes(&fast, carrier));
    tuff_values carried = tuff_end(b, choice, tuff_load_lanes(fallback, carrier));
    return take_lanes(b, pieces_of(b, carrier, carried), type);
}

void tuff_lower_access(tuff_binder *binder, const tuff_memory_access *access)
{
    tuff_op *op = access->op;
    tuff_address address = tuff_address_of_access(binder, access, false);
    if (op->result_count == 0)
        lower_store(&address);
    else if (access->type->kind == TUFF_TYPE_VECTOR)
        tuff_replace_with_lanes(binder->b, tuff_result(op), lower_load(&address));
    else
        tuff_replace_uses(tuff_result(op), lower_load(&address).items[0]);
    tuff_erase_op(op);
}
