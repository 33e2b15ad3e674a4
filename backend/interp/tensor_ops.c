/* Actions for the ops on tensors that have no body, and for the bufferization dialect. */
#include "backend/interp/tensors.h"
#include "ir/dialect/linalg.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_OPERANDS = 3, MAX_RESULTS = 2 };

static struct tuff_axis *axes_of(tuff_datum shaped)
{
    return tuff_descriptor_of(shaped)->axes;
}

static size_t element_bytes(tuff_datum shaped)
{
    return tuff_element_bytes(shaped.type->element);
}

static unsigned char *reach_all(tuff_here here, tuff_allocation *allocation)
{
    return tuff_reach(here, allocation, tuff_all_of(allocation), TUFF_TO_WRITE);
}

/* Output 0, with its type's rank and no sizes yet. */
static tuff_datum start_result(const tuff_thread *t, const tuff_site *site)
{
    tuff_datum result = tuff_output_at(t, site, 0);
    tuff_descriptor_of(result)->rank = result.type->rank;
    return result;
}

static void require_agreement(tuff_here here, bool agree, tuff_datum a, tuff_datum b)
{
    if (!agree)
        tuff_fault(here.thread, here.site, "the sizes disagree: '%s' has %s and %s",
                   here.site->name, tuff_show_shape(here, a), tuff_show_shape(here, b));
}

static void require_same_shape(tuff_here here, tuff_datum a, tuff_datum b)
{
    require_agreement(here, tuff_same_shape(tuff_descriptor_of(a), tuff_descriptor_of(b)), a, b);
}

int64_t tuff_mixed_input(tuff_here here, tuff_key key, uint32_t i, uint32_t *next)
{
    int64_t known = tuff_get(here.site->op, key)->ints[i];
    return known == TUFF_DYNAMIC ? tuff_int_input(here.thread, here.site, (*next)++) : known;
}

/* New tensors. */

static void empty(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    if (site->input_count > 0 && tuff_is_tensor(site->inputs[0].type))
        tuff_new_copy(here, tuff_output_at(t, site, 0), tuff_input_at(t, site, 0));
    else
        tuff_new_tensor(here, tuff_lay_out_result(here, 0));
}

static void splat(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_new_tensor(here, tuff_lay_out_result(here, 1));
    tuff_fill_elements(here, tuff_output_at(t, site, 0), tuff_input_at(t, site, 0));
}

static void from_elements(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum result = tuff_lay_out_result(here, site->input_count);
    unsigned char *bytes = reach_all(here, tuff_new_tensor(here, result));
    for (uint32_t i = 0; i < site->input_count; i++)
        tuff_encode(bytes + i * element_bytes(result), tuff_input_at(t, site, i));
}

/* Reshapes, which share their source's memory. */

static int64_t product_of(tuff_datum shaped, uint32_t first, uint32_t end)
{
    uint64_t product = 1;
    for (uint32_t axis = first; axis < end; axis++)
        product *= (uint64_t)axes_of(shaped)[axis].size;
    return (int64_t)product;
}

static void regroup(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    bool expands = site->op->code == TUFF_TENSOR_EXPAND_SHAPE;
    tuff_datum source = tuff_input_at(t, site, 0), result = tuff_output_at(t, site, 0);
    tuff_datum fewer = expands ? source : result, more = expands ? result : source;
    uint32_t starts[TUFF_MAX_RANK + 1], next = 1;
    tuff_reassociation_starts(site->op, starts);
    tuff_descriptor *made = tuff_descriptor_of(result);
    *made = *tuff_descriptor_of(source);
    made->rank = result.type->rank;
    for (uint32_t axis = 0; axis < made->rank; axis++)
        made->axes[axis].size =
            expands ? tuff_mixed_input(here, TUFF_KEY_STATIC_OUTPUT_SHAPE, axis, &next)
                    : product_of(source, starts[axis], starts[axis + 1]);
    tuff_lay_out_densely(here, made);
    bool agree =
        tuff_count_elements(here, made) == tuff_count_elements(here, tuff_descriptor_of(source));
    for (uint32_t axis = 0; axis < fewer.type->rank; axis++)
        agree &= axes_of(fewer)[axis].size == product_of(more, starts[axis], starts[axis + 1]);
    require_agreement(here, agree, source, result);
    tuff_check_against_type(here, result);
}

/* Parts. */

/* Keeps `size` elements of a view's axis, from `first`. */
static void narrow(tuff_here here, tuff_datum view, uint32_t axis, int64_t first, int64_t size,
                   int64_t step)
{
    struct tuff_axis *old = &axes_of(view)[axis];
    double last = (double)first + (double)(size > 0 ? size - 1 : 0) * (double)step;
    if (size < 0 ||
        (size > 0 && (first < 0 || first >= old->size || last < 0 || last >= (double)old->size)))
        tuff_fault(here.thread, here.site,
                   "out of bounds: '%s' takes %" PRId64 " elements from %" PRId64
                   " in steps of %" PRId64 " along dimension %u, which has %" PRId64,
                   here.site->name, size, first, step, axis, old->size);
    if (size > 0)
        tuff_descriptor_of(view)->offset += first * old->stride;
    *old = (struct tuff_axis){size, size > 1 ? old->stride * step : old->stride};
}

/* The slice's lists follow the input that is the whole. It is a view without the dropped axes. */
static tuff_datum slice_of(tuff_here here, uint32_t whole)
{
    const tuff_op *op = here.site->op;
    tuff_datum view = tuff_copy_descriptor(here, tuff_input_at(here.thread, here.site, whole));
    uint32_t offsets = whole + 1, dropped = tuff_dropped_dimensions(op), rank = 0;
    uint32_t sizes = tuff_operand_group(op, tuff_slice_group(op, TUFF_SLICE_SIZES)).first;
    uint32_t steps = tuff_operand_group(op, tuff_slice_group(op, TUFF_SLICE_STRIDES)).first;
    for (uint32_t axis = 0; axis < view.type->rank; axis++) {
        narrow(here, view, axis, tuff_mixed_input(here, TUFF_KEY_STATIC_OFFSETS, axis, &offsets),
               tuff_mixed_input(here, TUFF_KEY_STATIC_SIZES, axis, &sizes),
               tuff_mixed_input(here, TUFF_KEY_STATIC_STRIDES, axis, &steps));
        if (!(dropped >> axis & 1))
            axes_of(view)[rank++] = axes_of(view)[axis];
    }
    tuff_descriptor_of(view)->rank = rank;
    return view;
}

static void extract_slice(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_new_copy(here, tuff_output_at(t, site, 0), slice_of(here, 0));
}

static void insert_slice(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum source = tuff_input_at(t, site, 0), part = slice_of(here, TUFF_INSERT_DESTINATION);
    require_same_shape(here, source, part);
    tuff_update_tensor(here, tuff_input_at(t, site, TUFF_INSERT_DESTINATION), part,
                       tuff_gather_elements(here, source));
}

static void insert(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum old = tuff_input_at(t, site, TUFF_INSERT_DESTINATION),
               part = tuff_copy_descriptor(here, old);
    tuff_descriptor_of(part)->offset = tuff_subscripted_element(here, old, TUFF_INSERT_INDICES);
    tuff_descriptor_of(part)->rank = 0;
    unsigned char *element = tuff_alloc(tuff_temporaries(t), 1, element_bytes(old));
    tuff_encode(element, tuff_input_at(t, site, 0));
    tuff_update_tensor(here, old, part, element);
}

static void concat(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    uint32_t axis = (uint32_t)tuff_get_bits(site->op, TUFF_KEY_DIM);
    tuff_datum result = tuff_output_at(t, site, 0),
               all = tuff_copy_descriptor(here, tuff_input_at(t, site, 0));
    for (uint32_t i = 1; i < site->input_count; i++)
        axes_of(all)[axis].size =
            tuff_static_sum(axes_of(all)[axis].size, axes_of(tuff_input_at(t, site, i))[axis].size);
    tuff_new_tensor_like(here, result, all);
    for (int64_t i = 0, first = 0; i < site->input_count; i++) {
        tuff_datum source = tuff_input_at(t, site, (uint32_t)i),
                   part = tuff_copy_descriptor(here, result);
        narrow(here, part, axis, first, axes_of(source)[axis].size, 1);
        require_same_shape(here, part, source);
        tuff_copy_elements(here, part, source);
        first += axes_of(source)[axis].size;
    }
}

/* A negative amount cuts the source, as front ends use it. */
void tuff_start_padding(tuff_here here)
{
    tuff_datum source = tuff_copy_descriptor(here, tuff_input_at(here.thread, here.site, 0));
    tuff_datum result = start_result(here.thread, here.site);
    int64_t low[TUFF_MAX_RANK] = {0};
    uint32_t lows = 1, highs = tuff_operand_group(here.site->op, TUFF_PAD_HIGH).first;
    for (uint32_t axis = 0; axis < result.type->rank; axis++) {
        low[axis] = tuff_mixed_input(here, TUFF_KEY_STATIC_LOW, axis, &lows);
        int64_t high = tuff_mixed_input(here, TUFF_KEY_STATIC_HIGH, axis, &highs);
        axes_of(result)[axis].size =
            tuff_static_sum(tuff_static_sum(low[axis], high), axes_of(source)[axis].size);
    }
    tuff_new_tensor(here, result);
    tuff_datum part = tuff_copy_descriptor(here, result);
    for (uint32_t axis = 0; axis < result.type->rank; axis++) {
        int64_t room = axes_of(result)[axis].size, size = axes_of(source)[axis].size;
        int64_t start = tuff_min(tuff_max(low[axis], -size), room), first = tuff_max(start, 0);
        int64_t count = tuff_min(start + size, room) - first;
        narrow(here, part, axis, first, count, 1);
        narrow(here, source, axis, first - start, count, 1);
    }
    tuff_copy_elements(here, part, source);
}

/* A gather and a scatter both move rows: each is the part of `whole` at one tuple of `indices`. The
 * first returns them, and the second takes them. */
static void move_rows(tuff_here here, tuff_datum whole, tuff_datum indices, const tuff_attr *axes,
                      tuff_datum rows)
{
    const unsigned char *index = tuff_gather_elements(here, indices);
    unsigned char *packed = tuff_gather_elements(here, rows), *next = packed;
    const tuff_type *number = indices.type->element;
    bool gathers = here.site->op->code == TUFF_TENSOR_GATHER;
    for (int64_t row = product_of(indices, 0, indices.type->rank - 1); row > 0; row--) {
        tuff_datum part = tuff_copy_descriptor(here, whole);
        for (size_t i = 0; i < axes->count; i++, index += element_bytes(indices))
            narrow(here, part, (uint32_t)axes->ints[i],
                   tuff_sign_extend(tuff_read_scalar(index, number), number->width), 1, 1);
        size_t size = tuff_count_elements(here, tuff_descriptor_of(part)) * element_bytes(whole);
        if (gathers)
            memcpy(next, tuff_gather_elements(here, part), size);
        else
            tuff_scatter_elements(here, part, next);
        next += size;
    }
    if (gathers)
        tuff_scatter_elements(here, rows, packed);
}

/* Sets the sizes of `rows`: the leading ones of `indices`, and then those of one row. */
static void measure_rows(tuff_datum rows, tuff_datum whole, tuff_datum indices,
                         const tuff_attr *axes)
{
    uint32_t rank = indices.type->rank - 1, picked = 0;
    bool keeps_axes = rows.type->rank == rank + whole.type->rank;
    memcpy(axes_of(rows), axes_of(indices), rank * sizeof(struct tuff_axis));
    for (size_t i = 0; i < axes->count; i++)
        picked |= 1U << axes->ints[i];
    for (uint32_t axis = 0; axis < whole.type->rank; axis++)
        if (keeps_axes || !(picked >> axis & 1))
            axes_of(rows)[rank++].size = picked >> axis & 1 ? 1 : axes_of(whole)[axis].size;
}

static void gather(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    const tuff_attr *axes = tuff_get(site->op, TUFF_KEY_GATHER_DIMS);
    tuff_datum whole = tuff_input_at(t, site, 0), indices = tuff_input_at(t, site, 1);
    tuff_datum rows = start_result(t, site);
    measure_rows(rows, whole, indices, axes);
    tuff_new_tensor(here, rows);
    move_rows(here, whole, indices, axes, rows);
}

static void scatter(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    const tuff_attr *axes = tuff_get(site->op, TUFF_KEY_SCATTER_DIMS);
    tuff_datum whole = tuff_output_at(t, site, 0),
               indices = tuff_input_at(t, site, TUFF_INSERT_INDICES);
    tuff_datum rows = tuff_input_at(t, site, 0), wanted = tuff_copy_descriptor(here, rows);
    tuff_new_copy(here, whole, tuff_input_at(t, site, TUFF_INSERT_DESTINATION));
    measure_rows(wanted, whole, indices, axes);
    require_same_shape(here, rows, wanted);
    move_rows(here, whole, indices, axes, rows);
}

/* Packing and unpacking. */

/* For each axis of the packed side: the plain axis that it runs along, and in what steps. */
typedef struct tiling {
    uint32_t axes[TUFF_MAX_RANK];
    int64_t steps[TUFF_MAX_RANK], sizes[TUFF_MAX_RANK];
} tiling;

static tiling tiling_of(tuff_here here, tuff_datum plain, tuff_datum packed, bool may_pad)
{
    const tuff_attr *tiled = tuff_get(here.site->op, TUFF_KEY_INNER_DIMS_POS);
    uint32_t rank = plain.type->rank, next = here.site->input_count;
    const tuff_attr *known = tuff_get(here.site->op, TUFF_KEY_STATIC_INNER_TILES);
    next -= tuff_count_dynamic(known->ints, known->count);
    tiling found;
    int64_t tiles[TUFF_MAX_RANK] = {0};
    bool agree = true;
    tuff_packed_order(here.site->op, found.axes);
    for (uint32_t i = 0; i < tiled->count; i++) {
        int64_t tile = tuff_mixed_input(here, TUFF_KEY_STATIC_INNER_TILES, i, &next);
        agree &= tile > 0 && tile == axes_of(packed)[rank + i].size;
        tiles[found.axes[rank + i] = (uint32_t)tiled->ints[i]] = tile;
    }
    for (uint32_t axis = 0; axis < packed.type->rank; axis++) {
        int64_t size = axes_of(plain)[found.axes[axis]].size;
        int64_t step = found.steps[axis] = axis < rank ? tuff_max(tiles[found.axes[axis]], 1) : 1;
        found.sizes[axis] = axes_of(packed)[axis].size;
        agree &= axis >= rank || (found.sizes[axis] == size / step + (size % step > 0) &&
                                  (may_pad || size % step == 0));
    }
    require_agreement(here, agree, plain, packed);
    return found;
}

static void repack(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    bool packs = site->op->code == TUFF_LINALG_PACK;
    bool pads = packs && tuff_group_operand(site->op, TUFF_PACK_PADDING);
    tuff_datum source = tuff_input_at(t, site, 0), result = tuff_output_at(t, site, 0);
    unsigned char *to =
        reach_all(here, tuff_new_tensor_like(here, result, tuff_input_at(t, site, 1)));
    const unsigned char *from = tuff_gather_elements(here, source);
    tuff_datum plain = packs ? source : result, packed = packs ? result : source;
    tiling tiles = tiling_of(here, plain, packed, pads || !packs);
    if (pads)
        tuff_fill_elements(here, result, tuff_input_at(t, site, TUFF_PACK_PADDING));

    size_t size = element_bytes(source),
           count = tuff_count_elements(here, tuff_descriptor_of(packed));
    int64_t point[TUFF_MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++, tuff_next_point(point, tiles.sizes, packed.type->rank)) {
        int64_t subscripts[TUFF_MAX_RANK] = {0};
        size_t k = 0;
        bool is_inside = true;
        for (uint32_t axis = 0; axis < packed.type->rank; axis++)
            subscripts[tiles.axes[axis]] += point[axis] * tiles.steps[axis];
        for (uint32_t axis = 0; axis < plain.type->rank; axis++) {
            is_inside &= subscripts[axis] < axes_of(plain)[axis].size;
            k = k * (size_t)axes_of(plain)[axis].size + (size_t)subscripts[axis];
        }
        if (is_inside)
            memcpy(to + (packs ? i : k) * size, from + (packs ? k : i) * size, size);
    }
}

/* Arithmetic. */

void tuff_act_elementwise(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum first = tuff_input_at(t, site, 0);
    const unsigned char *from[MAX_OPERANDS] = {0};
    unsigned char *to[MAX_RESULTS] = {0};
    for (uint32_t i = 0; i < site->input_count; i++) {
        require_same_shape(here, first, tuff_input_at(t, site, i));
        from[i] = tuff_gather_elements(here, tuff_input_at(t, site, i));
    }
    for (uint32_t i = 0; i < site->output_count; i++)
        to[i] = reach_all(here, tuff_new_tensor_like(here, tuff_output_at(t, site, i), first));
    for (uint64_t left = tuff_count_elements(here, tuff_descriptor_of(first)); left > 0; left--) {
        uint64_t in[MAX_OPERANDS] = {0}, out[MAX_RESULTS] = {0};
        for (uint32_t i = 0; i < site->input_count; i++) {
            in[i] = tuff_read_scalar(from[i], site->inputs[i].type->element);
            from[i] += tuff_element_bytes(site->inputs[i].type->element);
        }
        tuff_evaluate(t, site, site->eval, &site->lane, in, out);
        for (uint32_t i = 0; i < site->output_count; i++) {
            tuff_write_scalar(to[i], site->outputs[i].type->element, out[i]);
            to[i] += tuff_element_bytes(site->outputs[i].type->element);
        }
    }
}

/* In the steps, and with the roundings, of upstream's decomposition. */
static void softmax_of_row(tuff_here here, const tuff_type *type, unsigned char *first,
                           const unsigned char *end, size_t stride)
{
#define APPLY(code, x, y) tuff_evaluate_lane(here.thread, here.site, code, type, type, x, y)
    uint64_t top = tuff_read_scalar(first, type), total = 0;
    for (size_t at = 0; at < (size_t)(end - first); at += stride)
        top = APPLY(TUFF_ARITH_MAXNUMF, top, tuff_read_scalar(first + at, type));
    for (size_t at = 0; at < (size_t)(end - first); at += stride) {
        uint64_t power = APPLY(TUFF_MATH_EXP,
                               APPLY(TUFF_ARITH_SUBF, tuff_read_scalar(first + at, type), top), 0);
        tuff_write_scalar(first + at, type, power);
        total = APPLY(TUFF_ARITH_ADDF, total, power);
    }
    for (size_t at = 0; at < (size_t)(end - first); at += stride)
        tuff_write_scalar(first + at, type,
                          APPLY(TUFF_ARITH_DIVF, tuff_read_scalar(first + at, type), total));
#undef APPLY
}

static void softmax(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum source = tuff_input_at(t, site, 0), result = tuff_input_at(t, site, 1);
    require_same_shape(here, source, result);
    if (site->output_count > 0)
        tuff_new_tensor_like(here, result = tuff_output_at(t, site, 0), source);
    uint32_t axis = (uint32_t)tuff_get_bits(site->op, TUFF_KEY_DIMENSION), rank = source.type->rank;
    size_t size = element_bytes(source), stride = (size_t)product_of(source, axis + 1, rank) * size;
    size_t block = stride * (size_t)axes_of(source)[axis].size;
    unsigned char *bytes = tuff_gather_elements(here, source);
    for (size_t start = 0; start < (size_t)product_of(source, 0, rank) * size; start += block)
        for (size_t row = 0; row < stride; row += size)
            softmax_of_row(here, source.type->element, bytes + start + row, bytes + start + block,
                           stride);
    tuff_scatter_elements(here, result, bytes);
}

/* Tensors and memrefs never share memory. */

static void copy(tuff_thread *t, const tuff_site *site)
{
    tuff_new_copy((tuff_here){t, site}, tuff_output_at(t, site, 0), tuff_input_at(t, site, 0));
}

static void materialize(tuff_thread *t, const tuff_site *site)
{
    tuff_here here = {t, site};
    tuff_datum source = tuff_input_at(t, site, TUFF_MATERIALIZE_SOURCE);
    tuff_datum destination = tuff_input_at(t, site, TUFF_MATERIALIZE_DESTINATION);
    require_same_shape(here, source, destination);
    if (site->output_count > 0)
        copy(t, site);
    else
        tuff_copy_elements(here, destination, source);
}

static uint64_t handle_at(const tuff_thread *t, const tuff_site *site, uint32_t input)
{
    return tuff_descriptor_of(tuff_input_at(t, site, input))->handle;
}

/* Frees each memref whose condition holds, once, unless it is retained: that gives a result of 1.
 */
static void deallocate(tuff_thread *t, const tuff_site *site)
{
    uint32_t count = tuff_operand_group(site->op, TUFF_DEALLOC_MEMREFS).count;
    for (uint32_t k = 0; k < site->output_count; k++)
        *tuff_output_at(t, site, k).bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_owned = *tuff_input_at(t, site, count + i).bits, is_freed = is_owned;
        for (uint32_t k = 0; is_owned && k < site->output_count; k++) {
            if (handle_at(t, site, 2 * count + k) == handle_at(t, site, i)) {
                *tuff_output_at(t, site, k).bits = 1;
                is_freed = false;
            }
        }
        for (uint32_t k = 0; k < i; k++)
            is_freed &= handle_at(t, site, k) != handle_at(t, site, i) ||
                        !*tuff_input_at(t, site, count + k).bits;
        if (is_freed)
            tuff_free_input(t, site, i);
    }
}

const tuff_behaviour tuff_tensor_behaviours[] = {
    {TUFF_TENSOR_EMPTY, empty},
    {TUFF_TENSOR_SPLAT, splat},
    {TUFF_TENSOR_FROM_ELEMENTS, from_elements},
    {TUFF_TENSOR_COLLAPSE_SHAPE, regroup},
    {TUFF_TENSOR_EXPAND_SHAPE, regroup},
    {TUFF_TENSOR_EXTRACT_SLICE, extract_slice},
    {TUFF_TENSOR_INSERT_SLICE, insert_slice},
    {TUFF_TENSOR_INSERT, insert},
    {TUFF_TENSOR_CONCAT, concat},
    {TUFF_TENSOR_GATHER, gather},
    {TUFF_TENSOR_SCATTER, scatter},
    {TUFF_LINALG_PACK, repack},
    {TUFF_LINALG_UNPACK, repack},
    {TUFF_LINALG_SOFTMAX, softmax},
    {TUFF_ML_PROGRAM_GLOBAL_LOAD, tuff_act_load_global},
    {TUFF_ML_PROGRAM_GLOBAL_LOAD_CONST, tuff_act_load_global},
    {TUFF_ML_PROGRAM_GLOBAL_STORE, tuff_act_store_global},
    {TUFF_BUFFERIZATION_ALLOC_TENSOR, empty},
    {TUFF_BUFFERIZATION_DEALLOC_TENSOR},
    {TUFF_BUFFERIZATION_TO_TENSOR, copy},
    {TUFF_BUFFERIZATION_TO_BUFFER, copy},
    {TUFF_BUFFERIZATION_CLONE, copy},
    {TUFF_BUFFERIZATION_MATERIALIZE_IN_DESTINATION, materialize},
    {TUFF_BUFFERIZATION_DEALLOC, deallocate},
    {0},
};
