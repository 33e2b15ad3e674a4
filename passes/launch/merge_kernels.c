/* --merge-kernels: launches of equal kernels all get the first, so it is compiled once.
 *
 *   gpu.launch_func @a::@k ...        gpu.launch_func @a::@k ...
 *   gpu.launch_func @b::@l ...   ->   gpu.launch_func @a::@k ... {tuff.label = "l"}
 *
 * Kernels are equal if they, and the symbols that they reach, differ only in their own names and in
 * locations. A location counts where it reaches the SPIR-V: at an assertion, or with -g. So does a
 * name, if the kernels themselves are the output; one that tuff made for a labelled launch does
 * not.
 *
 * Types and attributes are interned, so a kernel is spelt as a list of addresses and numbers. */
#include "ir/dialect/gpu.h"
#include "ir/kernel/kernel.h"
#include "passes/analysis/launches.h"
#include "passes/pass.h"

typedef struct spelling {
    tuff_op *kernel;
    TUFF_LIST(uintptr_t) words;
} spelling;

typedef struct speller {
    tuff_builder *b;
    spelling now;
    tuff_op_list symbols; /* that the kernel reaches */
    tuff_map is_reached;
} speller;

static void add(speller *s, uintptr_t word)
{
    TUFF_PUSH(s->b->scratch, &s->now.words, word);
}

static void add_attributes(speller *s, const tuff_op *op, bool with_name)
{
    for (uint32_t i = 0; i < op->slot_count; i++) {
        const tuff_attr *attr = op->slots[i];
        if (with_name || op->info->shape->attrs[i].key != TUFF_KEY_SYM_NAME)
            add(s, (uintptr_t)attr);
        tuff_op *symbol = attr && attr->kind == TUFF_ATTR_SYMBOL ? tuff_resolve(op, attr) : NULL;
        if (symbol && !tuff_map_get(&s->is_reached, symbol)) {
            tuff_map_put(s->b->scratch, &s->is_reached, symbol, symbol);
            TUFF_PUSH(s->b->scratch, &s->symbols, symbol);
        }
    }
    add(s, (uintptr_t)op->extra);
}

static void add_regions(speller *s, const tuff_op *op)
{
    add(s, op->region_count);
    for (uint32_t i = 0; i < op->region_count; i++) {
        add(s, tuff_number_blocks(&op->regions[i]));
        TUFF_EACH_BLOCK (block, &op->regions[i]) {
            add(s, block->argument_count);
            for (uint32_t k = 0; k < block->argument_count; k++)
                add(s, (uintptr_t)block->arguments[k]->type);
        }
    }
}

static void add_op(speller *s, const tuff_op *op)
{
    add(s, (uintptr_t)op->info);
    add(s, op->operand_count);
    for (uint32_t i = 0; i < op->operand_count; i++)
        add(s, tuff_operand(op, i)->id);
    for (uint32_t i = 0; op->rare->group_sizes && i < tuff_group_count(op->info->shape); i++)
        add(s, op->rare->group_sizes[i]);
    add(s, op->result_count);
    for (uint32_t i = 0; i < op->result_count; i++)
        add(s, (uintptr_t)op->results[i]->type);
    add(s, op->successor_count);
    for (uint32_t i = 0; i < op->successor_count; i++)
        add(s, op->rare->successors[i]->number);
    add_attributes(s, op, op != s->now.kernel);
    add(s, (uintptr_t)op->rare->properties);
    add_regions(s, op);
    add(s, !op->next && !tuff_is(op, TUFF_SYMBOL)); /* it ends its block */
    if (op->code == TUFF_CF_ASSERT) {
        add(s, op->location.position);
        add(s, (uintptr_t)op->location.origin);
    }
}

static void spell(speller *s, tuff_op *kernel)
{
    s->now.kernel = kernel;
    s->now.words.count = s->symbols.count = 0;
    s->is_reached = (tuff_map){0};
    const tuff_op *gpu_module = tuff_parent(kernel);
    add(s, (uintptr_t)tuff_parent(gpu_module));
    add_attributes(s, gpu_module, false);
    TUFF_PUSH(s->b->scratch, &s->symbols, kernel);
    for (uint32_t i = 0; i < s->symbols.count; i++) {
        const tuff_op *symbol = s->symbols.items[i];
        tuff_number_values(s->b->module, symbol);
        for (const tuff_op *op = symbol; op; op = tuff_walk_into(op, symbol))
            add_op(s, op);
    }
}

static bool is_spelt_alike(const void *item, const void *key)
{
    const spelling *x = item, *y = key;
    return x->words.count == y->words.count &&
           memcmp(x->words.items, y->words.items, x->words.count * sizeof *x->words.items) == 0;
}

/* The first kernel that equals this one, which may be itself. */
static tuff_op *first_like(speller *s, tuff_table *distinct, tuff_op *kernel)
{
    spell(s, kernel);
    size_t bytes = s->now.words.count * sizeof *s->now.words.items;
    uint64_t hash = tuff_hash(s->now.words.items, bytes, 0);
    const spelling *earlier = tuff_table_find(distinct, hash, is_spelt_alike, &s->now);
    if (earlier)
        return earlier->kernel;
    spelling *kept = tuff_duplicate(s->b->scratch, &s->now, sizeof s->now);
    kept->words.items = tuff_duplicate(s->b->scratch, s->now.words.items, bytes);
    tuff_table_add(s->b->scratch, distinct, hash, kept);
    return kernel;
}

static bool has_only_labelled_launches(const tuff_launches *launches)
{
    for (uint32_t i = 0; i < launches->ops.count; i++)
        if (!tuff_get_named(launches->ops.items[i], TUFF_LABEL_ATTR))
            return false;
    return true;
}

static void replace_kernel(tuff_builder *b, const tuff_launches *launches, const tuff_op *first)
{
    tuff_op *kernel = launches->kernel, *gpu_module = tuff_parent(kernel);
    const tuff_attr *reference =
        tuff_symbol_attr(b->ctx, tuff_get(tuff_parent(first), TUFF_KEY_SYM_NAME),
                         tuff_get(first, TUFF_KEY_SYM_NAME));
    for (uint32_t i = 0; i < launches->ops.count; i++) {
        tuff_op *launch = launches->ops.items[i];
        tuff_set(launch, TUFF_KEY_KERNEL, reference);
        if (!tuff_get_named(launch, TUFF_LABEL_ATTR))
            tuff_set_named(b->module, launch, TUFF_LABEL_ATTR, tuff_get(kernel, TUFF_KEY_SYM_NAME));
    }
    tuff_detach_op(kernel); /* nothing outside uses its values */
    TUFF_EACH_OP (op, tuff_body(gpu_module, 0))
        if (tuff_is_kernel(op) || op->code == TUFF_GPU_MODULE)
            return;
    tuff_detach_op(gpu_module);
}

static void merge_kernels(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_launches_list all = tuff_find_launches(b, root);
    if (all.count < 2 || b->module->flags.debug_info)
        return;
    speller s = {b};
    tuff_table distinct = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        const tuff_launches *launches = all.items[i];
        if (b->module->exports_kernels && !has_only_labelled_launches(launches))
            continue;
        const tuff_op *first = first_like(&s, &distinct, launches->kernel);
        if (first != launches->kernel)
            replace_kernel(b, launches, first);
    }
}

const tuff_pass tuff_pass_merge_kernels = {
    .name = "merge-kernels",
    .summary = "Have the launches of equal kernels share one",
    .scope = TUFF_ON_MODULE,
    .run = merge_kernels,
};
