/* The rewriting walk, pass options, and dead code. */
#include "passes/pass.h"

#include <string.h>

/* The first op after `block`, all of whose ops have gone. */
static tuff_op *op_after_block(const tuff_block *block, const tuff_op *root)
{
    const tuff_op *owner = block->region->op;
    const tuff_region *region = block->region, *end = owner->regions + owner->region_count;
    for (block = block->next;; block = region->first) {
        for (; block; block = block->next)
            if (block->first)
                return block->first;
        if (++region == end)
            return tuff_walk_past(owner, root);
    }
}

bool tuff_rewrite_all(tuff_builder *b, tuff_op *root, tuff_rewrite_fn *rewrite, void *data)
{
    bool changed = false;
    tuff_op *op = tuff_walk_into(root, root);
    while (op) {
        const tuff_op *previous = op->prev;
        const tuff_block *block = op->block;
        tuff_before(b, op);
        if (!rewrite(b, op, data)) {
            op = tuff_walk_on(op, root);
            continue;
        }
        changed = true;
        if (previous)
            op = tuff_walk_past(previous, root);
        else
            op = block->first ? block->first : op_after_block(block, root);
    }
    return changed;
}

/* A pass runs on every kernel, so it is asked about each opcode only once. */
static bool may_have_work(const tuff_module *module, const tuff_pass *pass)
{
    tuff_context *ctx = module->ctx;
    uint64_t *ignored = tuff_map_get(&ctx->ignored_opcodes, pass);
    if (!ignored) {
        ignored = TUFF_NEW(&ctx->arena, uint64_t, TUFF_OPCODE_WORDS);
        tuff_map_put(&ctx->arena, &ctx->ignored_opcodes, pass, ignored);
    }
    if (memcmp(ignored, module->opcodes, sizeof module->opcodes) == 0)
        return false;
    for (unsigned word = 0; word < TUFF_OPCODE_WORDS; word++) {
        for (uint64_t rest = module->opcodes[word] & ~ignored[word]; rest != 0; rest &= rest - 1)
            if (pass->concerns((tuff_opcode)(64 * word + tuff_trailing_zeros(rest))))
                return true;
        ignored[word] |= module->opcodes[word];
    }
    return false;
}

void tuff_run_pass_on(tuff_builder *b, tuff_op *op, const tuff_pass_use *use)
{
    if (use->pass->concerns && !may_have_work(b->module, use->pass))
        return;
    if (use->pass->rewrite)
        tuff_rewrite_all(b, op, use->pass->rewrite, use->data);
    else
        use->pass->run(b, op, use);
}

const char *tuff_pass_option(tuff_builder *b, const tuff_pass_use *use, const char *name)
{
    const char *value = NULL;
    size_t name_size = strlen(name);
    for (const char *at = use->options; at && *at; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");
        if (strcspn(at, " =") == name_size && memcmp(at, name, name_size) == 0) {
            size_t start = size > name_size ? name_size + 1 : size;
            value = tuff_duplicate(b->scratch, at + start, size - start);
        }
        at += size;
    }
    return value;
}

bool tuff_replace(tuff_op *op, tuff_value *value)
{
    tuff_replace_op(op, TUFF_VALUES(value));
    return true;
}

static bool has_lasting_effect(const tuff_op *op)
{
    if (tuff_is(op, TUFF_WRITES | TUFF_SYMBOL))
        return true;
    if (tuff_is(op, TUFF_PURE_ON_TENSORS))
        return op->result_count == 0;
    /* Every thread computes the same dead result, so all of them leave a collective out. */
    return !tuff_is(op, TUFF_PURE | TUFF_READS | TUFF_ALLOCATES | TUFF_NESTED_EFFECTS);
}

bool tuff_is_removable(const tuff_op *op)
{
    if (tuff_is(op, TUFF_TERMINATOR) || has_lasting_effect(op))
        return false;
    if (op->region_count != 0)
        TUFF_EACH_NESTED_OP (inner, op)
            if (!tuff_is(inner, TUFF_TERMINATOR) && has_lasting_effect(inner))
                return false;
    return true;
}

/* Backwards, so that one sweep takes a whole chain. Returns `any_lasts`, or whether anything inside
 * has a lasting effect. */
static bool erase_dead_ops_inside(const tuff_op *root, bool any_lasts)
{
    for (uint32_t i = root->region_count; i-- > 0;)
        for (tuff_block *block = root->regions[i].last; block; block = block->prev)
            for (tuff_op *op = block->last; op; op = tuff_previous_op(op)) {
                bool is_used = tuff_has_used_result(op);
                if (is_used && any_lasts && op->region_count == 0)
                    continue;
                bool lasts =
                    op->region_count != 0 && erase_dead_ops_inside(op, is_used && any_lasts);
                if (tuff_is(op, TUFF_TERMINATOR))
                    continue;
                if (lasts || has_lasting_effect(op))
                    any_lasts = true;
                else if (!is_used)
                    tuff_erase_op(op);
            }
    return any_lasts;
}

void tuff_erase_dead_ops(tuff_op *root)
{
    erase_dead_ops_inside(root, true);
}

void tuff_require(tuff_builder *b, const tuff_op *op, bool present, const char *feature,
                  const char *what)
{
    if (!present)
        tuff_lacks(b->module, op, feature, what);
}
