/* The matrices that a subgroup holds together. Its first lane keeps all the elements, row by row,
 * and does the work for all. */
#include "backend/interp/launch.h"
#include "ir/dialect/arith.h"

static void require_all_lanes(const tuff_thread *t, const tuff_site *site)
{
    const tuff_simulation *launch = t->launch;
    uint32_t first = t->number - tuff_lane_number(t);
    for (uint32_t lane = 0; lane < launch->subgroup_size && first + lane < launch->thread_count;
         lane++)
        if (!launch->lanes[lane])
            tuff_fault(t, site, "'%s' needs the whole subgroup, but lane %u does not reach it",
                       site->op->info->name, lane);
}

/* The leading dimension counts the memref's elements, which may be vectors of the matrix's. */
static void transfer(tuff_here here, tuff_datum matrix, uint32_t input, tuff_access_kind how)
{
    require_all_lanes(here.thread, here.site);
    tuff_datum memref = tuff_input_at(here.thread, here.site, input);
    const tuff_type *scalar = matrix.type->element;
    int64_t size = (int64_t)tuff_element_bytes(scalar);
    int64_t item_size = (int64_t)tuff_element_bytes(memref.type->element);
    int64_t first = tuff_subscripted_element(here, memref, input + 1);
    int64_t lead = tuff_int_of(tuff_get(here.site->op, TUFF_KEY_LEAD_DIMENSION));
    bool is_transposed = tuff_get(here.site->op, TUFF_KEY_TRANSPOSE) != NULL;
    int64_t columns = matrix.type->sizes[1];
    int64_t lines = matrix.type->sizes[is_transposed], length = matrix.type->sizes[!is_transposed];
    int64_t items = (length * size + item_size - 1) / item_size;

    for (int64_t line = 0; line < lines; line++) {
        int64_t start = (int64_t)((uint64_t)first + (uint64_t)line * (uint64_t)lead);
        unsigned char *bytes = tuff_reach_elements(here, memref, start, items, how);
        for (int64_t i = 0; i < length; i++) {
            uint64_t *bits =
                matrix.bits + (is_transposed ? i * columns + line : line * columns + i);
            if (how == TUFF_TO_READ)
                *bits = tuff_read_scalar(bytes + i * size, scalar);
            else
                tuff_write_scalar(bytes + i * size, scalar, *bits);
        }
    }
}

static void load_matrix(tuff_thread *t, const tuff_site *site)
{
    transfer((tuff_here){t, site}, tuff_output_at(t, site, 0), 0, TUFF_TO_READ);
}

static void store_matrix(tuff_thread *t, const tuff_site *site)
{
    transfer((tuff_here){t, site}, tuff_input_at(t, site, 0), 1, TUFF_TO_WRITE);
}

static void fill_matrix(tuff_thread *t, const tuff_site *site)
{
    tuff_datum matrix = tuff_output_at(t, site, 0);
    for (int64_t i = 0; i < tuff_element_count(matrix.type); i++)
        matrix.bits[i] = *tuff_input_at(t, site, 0).bits;
}

/* A factor's elements, in the type of the sums. */
static const uint64_t *widened(const tuff_thread *t, const tuff_site *site, tuff_datum factor,
                               const tuff_type *to)
{
    const tuff_type *from = factor.type->element;
    if (from->width == to->width)
        return factor.bits;
    tuff_opcode cast = from->kind == TUFF_TYPE_FLOAT                    ? TUFF_ARITH_EXTF
                       : factor.type->element->variant == TUFF_UNSIGNED ? TUFF_ARITH_EXTUI
                                                                        : TUFF_ARITH_EXTSI;
    int64_t count = tuff_element_count(factor.type);
    uint64_t *wide = TUFF_NEW(tuff_temporaries(t), uint64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        wide[i] = tuff_evaluate_lane(t, site, cast, from, to, factor.bits[i], 0);
    return wide;
}

static void multiply_and_add(tuff_thread *t, const tuff_site *site)
{
    require_all_lanes(t, site);
    tuff_datum result = tuff_output_at(t, site, 0);
    const tuff_type *type = result.type->element;
    const tuff_type *misfit = tuff_mma_misfit_factor(site->op);
    if (misfit)
        tuff_fault(t, site, "cannot add products of '%s' to '%s'",
                   tuff_show_type(tuff_module_of(t), misfit),
                   tuff_show_type(tuff_module_of(t), type));
    const uint64_t *a = widened(t, site, tuff_input_at(t, site, 0), type);
    const uint64_t *b = widened(t, site, tuff_input_at(t, site, 1), type);
    const uint64_t *c = tuff_input_at(t, site, 2).bits;
    tuff_opcode multiply = tuff_combiner_of(TUFF_COMBINE_MUL, type);
    tuff_opcode add = tuff_combiner_of(TUFF_COMBINE_ADD, type);
    int64_t columns = result.type->sizes[1], depth = site->inputs[0].type->sizes[1];

    for (int64_t i = 0; i < tuff_element_count(result.type); i++) {
        uint64_t sum = c[i];
        for (int64_t k = 0; k < depth; k++) {
            uint64_t product =
                tuff_evaluate_lane(t, site, multiply, type, type, a[i / columns * depth + k],
                                   b[k * columns + i % columns]);
            sum = tuff_evaluate_lane(t, site, add, type, type, sum, product);
        }
        result.bits[i] = sum;
    }
}

static void apply_elementwise(tuff_thread *t, const tuff_site *site)
{
    require_all_lanes(t, site);
    tuff_datum first = tuff_input_at(t, site, 0), result = tuff_output_at(t, site, 0);
    const uint64_t *last = tuff_input_at(t, site, site->input_count - 1).bits;
    const tuff_type *from = first.type->element, *to = result.type->element;
    tuff_opcode code = tuff_mma_elementwise_op(site->op);
    bool negates = code == TUFF_ARITH_SUBI && site->input_count == 1;
    for (int64_t i = 0; i < tuff_element_count(result.type); i++)
        result.bits[i] =
            tuff_evaluate_lane(t, site, code, from, to, negates ? 0 : first.bits[i], last[i]);
}

const tuff_behaviour tuff_matrix_behaviours[] = {
    {TUFF_GPU_SUBGROUP_MMA_LOAD_MATRIX, load_matrix, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_SUBGROUP_MMA_STORE_MATRIX, store_matrix, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_SUBGROUP_MMA_CONSTANT_MATRIX, fill_matrix, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_SUBGROUP_MMA_COMPUTE, multiply_and_add, TUFF_WITH_SUBGROUP},
    {TUFF_GPU_SUBGROUP_MMA_ELEMENTWISE, apply_elementwise, TUFF_WITH_SUBGROUP},
    {0},
};
