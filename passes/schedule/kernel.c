/* The frame of a kernel: its launch, its ids, its workgroup memory, and what it has computed. */
#include "passes/schedule/codegen.h"

#include "ir/dialect/gpu.h"
#include "ir/dialect/memref.h"
#include "ir/dialect/scf.h"
#include "ir/kernel/interface.h"
#include "passes/host/host.h"
#include "passes/schedule/tuning.h"

typedef struct entry {
    const void *key[3];
    void *what;
    const tuff_block *block;
} entry;

static bool has_key(const void *item, const void *key)
{
    return memcmp(((const entry *)item)->key, key, sizeof((entry *)NULL)->key) == 0;
}

static uint64_t hash_of(const void *const key[3])
{
    return tuff_mix(tuff_mix(tuff_mix(0, (uintptr_t)key[0]), (uintptr_t)key[1]), (uintptr_t)key[2]);
}

/* Ops are only ever appended, so all that an enclosing block holds comes before the cursor. */
void *tuff_memoized(tuff_codegen *c, const void *x, const void *y, const void *z)
{
    const void *key[] = {x, y, z};
    const entry *found = tuff_table_find(&c->known, hash_of(key), has_key, key);
    for (const tuff_block *block = c->b->cursor.block; found && block;
         block = block->region->op->block)
        if (block == found->block)
            return found->what;
    return NULL;
}

void *tuff_memoize(tuff_codegen *c, const void *x, const void *y, const void *z, void *what)
{
    entry made = {{x, y, z}, what, c->b->cursor.block};
    entry *found = tuff_table_find(&c->known, hash_of(made.key), has_key, made.key);
    if (found)
        *found = made;
    else
        tuff_table_add(c->b->scratch, &c->known, hash_of(made.key),
                       tuff_duplicate(c->b->scratch, &made, sizeof made));
    return what;
}

static const tuff_expr *id_below(tuff_codegen *c, tuff_opcode code, int64_t extent)
{
    const tuff_type *index = tuff_scalar_type(c->b->ctx, TUFF_INDEX);
    const tuff_draft draft = {
        code, .results = TUFF_TYPES(index),
        .attrs = {{TUFF_KEY_UPPER_BOUND, tuff_int_attr(c->b->ctx, TUFF_INDEX, extent)}}};
    return tuff_expr_variable(c->a, tuff_compute(c->b, &draft), tuff_number(c, extent));
}

/* Vulkan does not tie lanes to thread ids, so a kernel that relies on lanes numbers by them. */
void tuff_kernel_begin(tuff_codegen *c, const tuff_expr *workgroups, int64_t threads,
                       bool uses_subgroups)
{
    tuff_builder *b = c->b;
    tuff_value *one = tuff_const_index(b, 1), *size = tuff_const_index(b, threads);
    tuff_value *grid = tuff_index_value(c, workgroups);
    c->launch =
        tuff_launch_begin(b, (tuff_value *[]){grid, one, one}, (tuff_value *[]){size, one, one});
    if (c->shapes->host.cursor.before == c->group->op)
        c->shapes->host.cursor.before = c->launch;
    c->known = (tuff_table){0};
    c->shared = c->owns_row = c->owns_column = NULL;
    c->shared_bytes = 0;
    c->threads = threads;
    c->subgroup = uses_subgroups ? tuff_target_full_subgroup(b->target, (uint32_t)threads) : 0;

    tuff_value *const *ids = tuff_body(c->launch, 0)->arguments;
    c->workgroup = tuff_expr_variable(c->a, ids[TUFF_LAUNCH_BLOCK_ID], workgroups);
    if (c->subgroup) {
        const tuff_expr *subgroup = id_below(c, TUFF_GPU_SUBGROUP_ID, threads / c->subgroup);
        const tuff_expr *lane = id_below(c, TUFF_GPU_LANE_ID, c->subgroup);
        c->thread = tuff_scaled_plus(c, subgroup, c->subgroup, lane);
    } else {
        c->thread = tuff_expr_variable(c->a, ids[TUFF_LAUNCH_THREAD_ID], tuff_number(c, threads));
    }
}

void tuff_kernel_end(tuff_codegen *c, const char *suffix)
{
    tuff_builder *b = c->b;
    tuff_flush_stores(c);
    tuff_finish_loads(c);
    if (c->shared)
        c->shared->type = tuff_memref_type(b->ctx, c->shared->type->element, 1, &c->shared_bytes,
                                           NULL, c->shared->type->space);
    const tuff_attr *name = tuff_get_named(c->group->op, TUFF_GROUP_ATTR);
    const char *label =
        tuff_format(b->scratch, "%s%s", name->kind == TUFF_ATTR_STRING ? name->text : "", suffix);
    tuff_set_named(b->module, c->launch, TUFF_LABEL_ATTR, tuff_string_attr(b->ctx, label));
    tuff_set_named(b->module, c->launch, TUFF_UNSHARED_BUFFERS_ATTR, tuff_unit_attr(b->ctx));
    /* The tuner times each kernel by itself. */
    const tuff_tuning *tuning = b->module->flags.tuning;
    if (!tuning || tuning->trial == 0)
        tuff_set_named(b->module, c->launch, TUFF_UNORDERED_ATTR, tuff_unit_attr(b->ctx));
    tuff_after(b, c->launch);
    c->launch = NULL;
}

tuff_value *tuff_scratch_buffer(tuff_codegen *c, const tuff_type *element, tuff_exprs sizes,
                                uint32_t rank)
{
    tuff_builder *b = c->b;
    int64_t numbers[TUFF_MAX_RANK];
    tuff_value_list dynamic = {0};
    for (uint32_t i = 0; i < rank; i++) {
        numbers[i] = sizes[i]->count ? TUFF_DYNAMIC : sizes[i]->constant;
        if (sizes[i]->count)
            TUFF_PUSH(b->scratch, &dynamic, tuff_index_value(c, sizes[i]));
    }
    tuff_value *buffer = tuff_allocate_buffer(
        b, tuff_memref_type(b->ctx, element, rank, numbers, NULL, NULL), TUFF_VALUES_IN(dynamic));
    tuff_map_put(b->scratch, &c->shapes->sizes, buffer,
                 tuff_duplicate(b->scratch, sizes, rank * sizeof *sizes));
    return buffer;
}

tuff_value *tuff_shared_view(tuff_codegen *c, const tuff_type *element, int64_t at, int64_t count)
{
    tuff_builder *b = c->b;
    if (!c->shared)
        c->shared = tuff_add_workgroup_attribution(b->module, c->launch,
                                                   tuff_scalar_type(b->ctx, TUFF_I8), 1);
    int64_t end = at + count * tuff_storage_bytes(element);
    c->shared_bytes = tuff_max(c->shared_bytes, (int64_t)tuff_round_up(end, TUFF_VECTOR_BYTES));
    const tuff_type *type =
        tuff_memref_type(b->ctx, element, 1, &count, NULL, c->shared->type->space);
    tuff_value *shift = tuff_const_index(b, at);
    return tuff_result(
        tuff_make_plain(b, TUFF_MEMREF_VIEW, TUFF_VALUES(c->shared, shift), TUFF_TYPES(type)));
}

tuff_value *tuff_shuffle_xor(tuff_codegen *c, tuff_value *value, int64_t bits)
{
    tuff_builder *b = c->b;
    tuff_value *offset = tuff_const_i32(b, bits), *width = tuff_const_i32(b, c->subgroup);
    const tuff_attr *mode = tuff_enum_attr(b->ctx, &tuff_shuffle_mode_enum, TUFF_SHUFFLE_XOR);
    const tuff_draft draft = {TUFF_GPU_SHUFFLE, .operands = TUFF_VALUES(value, offset, width),
                              .results = TUFF_TYPES(value->type, tuff_scalar_type(b->ctx, TUFF_I1)),
                              .attrs = {{TUFF_KEY_MODE, mode}}};
    return tuff_result(tuff_make(b, &draft));
}

tuff_op *tuff_loop_begin(tuff_codegen *c, const tuff_expr *trips, tuff_values carried,
                         const tuff_expr **counter)
{
    tuff_value *zero = tuff_const_index(c->b, 0), *one = tuff_const_index(c->b, 1);
    tuff_op *loop = tuff_for_begin(c->b, zero, tuff_index_value(c, trips), one, carried);
    *counter = tuff_expr_variable(c->a, tuff_body(loop, 0)->arguments[0], trips);
    return loop;
}

void tuff_keep_rolled(tuff_codegen *c, tuff_op *loop)
{
    tuff_set_named(c->b->module, loop, TUFF_ROLLED_ATTR, tuff_unit_attr(c->b->ctx));
}

tuff_values tuff_carried_in(const tuff_op *loop)
{
    return tuff_values_from(tuff_arguments(tuff_body(loop, 0)), 1);
}
