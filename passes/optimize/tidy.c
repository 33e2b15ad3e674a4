/* Upstream's passes for tidying a module.
 *
 *   --symbol-dce                   func.func private @unused() {...}     ->   nothing
 *   --strip-debuginfo              %y = math.exp %x loc("a.py":3:1)      ->   %y = math.exp %x
 *   --reconcile-unrealized-casts   %a = unrealized_conversion_cast %x
 *                                      : i32 to ui32
 *                                  %b = unrealized_conversion_cast %a    ->   %x, for %b
 *                                      : ui32 to i32
 */
#include "passes/optimize/optimize.h"

#include "ir/dialect/memref.h"
#include "ir/kernel/kernel.h"

/* A symbol is live if it has to stay, or if a live one refers to it. */

typedef struct liveness {
    tuff_builder *b;
    tuff_map is_live;
    tuff_op_list pending;
} liveness;

static void mark(liveness *l, tuff_op *symbol)
{
    for (; symbol && !tuff_map_get(&l->is_live, symbol); symbol = tuff_parent(symbol)) {
        tuff_map_put(l->b->scratch, &l->is_live, symbol, symbol);
        TUFF_PUSH(l->b->scratch, &l->pending, symbol);
    }
}

static void mark_references(liveness *l, const tuff_op *op, const tuff_attr *const *attrs,
                            size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const tuff_attr *attr = attrs[i];
        if (attr && attr->kind == TUFF_ATTR_SYMBOL)
            mark(l, tuff_resolve(op, attr));
        else if (attr && (attr->kind == TUFF_ATTR_ARRAY || attr->kind == TUFF_ATTR_DICTIONARY))
            mark_references(l, op, attr->items, attr->count);
    }
}

void tuff_erase_dead_symbols(tuff_builder *b, tuff_op *root,
                             bool (*may_go)(const tuff_op *symbol, void *data), void *data)
{
    liveness l = {b};
    mark(&l, root);
    while (l.pending.count > 0) {
        tuff_op *live = l.pending.items[--l.pending.count];
        bool is_table = tuff_is(live, TUFF_SYMBOL_TABLE);
        for (const tuff_op *op = live; op; op = is_table ? NULL : tuff_walk_into(op, live)) {
            mark_references(&l, op, op->slots, op->slot_count);
            mark_references(&l, op, (const tuff_attr *[]){op->extra, op->rare->properties}, 2);
        }
        for (tuff_op *op = is_table ? tuff_body(live, 0)->first : NULL; op; op = op->next) {
            const tuff_attr *visibility = tuff_get_named(op, "sym_visibility");
            if (!tuff_is(op, TUFF_SYMBOL) || !visibility || visibility->kind != TUFF_ATTR_STRING ||
                strcmp(visibility->text, "private") != 0 || !may_go(op, data))
                mark(&l, op);
        }
    }
    for (tuff_op *op = root, *next; op; op = next) {
        bool is_live = tuff_map_get(&l.is_live, op) != NULL;
        next = is_live ? tuff_next_symbol(op, root) : tuff_walk_past(op, root);
        if (!is_live)
            tuff_erase_op(op);
    }
}

/* Nothing refers to an initializer: whoever runs the program calls it. */
static bool is_no_initializer(const tuff_op *symbol, void *data)
{
    (void)data;
    return !tuff_get_named(symbol, TUFF_INITIALIZER_ATTR);
}

static void erase_symbols(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    tuff_erase_dead_symbols(b, root, is_no_initializer, NULL);
}

const tuff_pass tuff_pass_symbol_dce = {
    .name = "symbol-dce",
    .summary = "Erase the private functions and globals that nothing refers to",
    .scope = TUFF_ON_MODULE,
    .run = erase_symbols,
};

static void strip(tuff_builder *b, tuff_op *root, const tuff_pass_use *use)
{
    (void)use;
    const tuff_attr *unknown = tuff_location_attr(b->ctx, TUFF_LOCATION_UNKNOWN, NULL, 0);
    for (tuff_op *op = root; op; op = tuff_walk_into(op, root)) {
        op->location = (tuff_location){.origin = unknown};
        for (uint32_t i = 0; i < op->region_count; i++)
            TUFF_EACH_BLOCK (block, &op->regions[i])
                for (uint32_t k = 0; k < block->argument_count; k++)
                    block->arguments[k]->origin = unknown;
    }
}

const tuff_pass tuff_pass_strip_debuginfo = {
    .name = "strip-debuginfo",
    .summary = "Make every location unknown",
    .scope = TUFF_ON_MODULE,
    .run = strip,
};

static bool is_cast(tuff_opcode code)
{
    return code == TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST;
}

/* The cast whose results are just this one's operands, or NULL. */
static const tuff_op *cast_before(const tuff_op *cast)
{
    const tuff_op *before = cast->operand_count > 0 ? tuff_operand(cast, 0)->op : NULL;
    bool feeds = before && is_cast(before->code) && before->result_count == cast->operand_count;
    for (uint32_t i = 0; feeds && i < cast->operand_count; i++)
        feeds = tuff_operand(cast, i) == before->results[i];
    return feeds ? before : NULL;
}

static bool takes_types_of(const tuff_op *cast, tuff_values values)
{
    bool does = cast->operand_count == values.count;
    for (uint32_t i = 0; does && i < values.count; i++)
        does = tuff_operand(cast, i)->type == values.items[i]->type;
    return does;
}

static void reconcile(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    tuff_op_list casts = {0};
    TUFF_EACH_NESTED_OP (op, function)
        if (is_cast(op->code))
            TUFF_PUSH(b->scratch, &casts, op);
    for (uint32_t i = 0; i < casts.count; i++) {
        /* In code that cannot be reached, casts may form a ring. */
        const tuff_op *first = casts.items[i];
        for (uint32_t k = 0; first && !takes_types_of(first, tuff_results(casts.items[i])); k++)
            first = k < casts.count ? cast_before(first) : NULL;
        if (first && tuff_operand(first, 0)->op != casts.items[i])
            tuff_replace_op(casts.items[i], tuff_operands(b->module, first));
    }
    for (uint32_t i = casts.count; i-- > 0;)
        if (!tuff_has_used_result(casts.items[i]))
            tuff_erase_op(casts.items[i]);
}

const tuff_pass tuff_pass_reconcile_unrealized_casts = {
    .name = "reconcile-unrealized-casts",
    .summary = "Erase chains of casts that end at the types that they started from",
    .scope = TUFF_ON_FUNCTIONS,
    .run = reconcile,
    .concerns = is_cast,
};
