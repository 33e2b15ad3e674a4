/* Ops, values, blocks and regions. Anyone may read their fields. Only ir/ writes links; a value's
 * type and an op's location may be assigned. */
#ifndef TUFF_IR_IR_H
#define TUFF_IR_IR_H

#include "ir/op_info.h"

typedef struct tuff_block tuff_block;
typedef struct tuff_region tuff_region;

/* An operand, which is a node in its value's list of uses. */
typedef struct tuff_use {
    tuff_value *value;
    tuff_op *user;
    struct tuff_use *next, **link;
} tuff_use;

struct tuff_value {
    const tuff_type *type;
    tuff_use *uses;
    tuff_op *op;             /* that it is a result of, or NULL */
    tuff_block *block;       /* that it is an argument of, or NULL */
    uint32_t index;          /* among those results or arguments */
    uint32_t id;             /* below module->value_count; unique in the op that a pass runs on */
    uint32_t name;           /* the position of its %name in the source, as in a location; or 0 */
    const tuff_attr *origin; /* an argument's loc(...), or NULL */
};

struct tuff_block {
    tuff_region *region;
    tuff_block *prev, *next;
    tuff_op *first, *last;
    tuff_op *last_pooled; /* of the shared constants, which come before all else; or NULL */
    tuff_value **arguments;
    uint32_t argument_count, argument_capacity;
    uint32_t number; /* its place in the region, after tuff_number_blocks */
    /* Its symbols by name, and its shared constants by value. It is told of each op that comes,
     * and of none that leaves, so an entry counts only while it is still true. */
    tuff_map ops_by_attr;
};

struct tuff_region {
    tuff_op *op;
    tuff_block *first, *last;
};

/* What few ops have. The others share one that is empty, which makes a module a tenth smaller. */
typedef struct tuff_rare_parts {
    tuff_block **successors;
    uint32_t *group_sizes;                      /* if its shape is segmented */
    const tuff_attr *properties;                /* a foreign op's <{...}>, or NULL */
    uint32_t operand_capacity, result_capacity; /* once they have grown */
} tuff_rare_parts;

struct tuff_op {
    tuff_location location;
    const tuff_rare_parts *rare;
    const tuff_attr *extra; /* a dictionary of the attributes without a slot, or NULL */
    tuff_region *regions;
    uint32_t successor_count;
    uint8_t slot_count;
    int8_t fastmath_slot; /* or -1. The builder looks at it for every op */
    bool pooled;          /* a constant that the builder shares across its function */
    /* What every walk reads comes last, next to the results. */
    tuff_opcode code;
    uint32_t operand_count, result_count, region_count;
    const tuff_op_info *info;
    tuff_block *block; /* NULL once it is erased; `next` then still leads back into the block */
    tuff_op *prev, *next;
    tuff_use *operands;
    tuff_value **results;
    const tuff_attr *slots[]; /* in its shape's order; NULL where one is absent */
};

typedef struct tuff_values {
    tuff_value *const *items;
    uint32_t count;
} tuff_values;

typedef TUFF_LIST(tuff_value *) tuff_value_list;
typedef TUFF_LIST(tuff_op *) tuff_op_list;
typedef TUFF_LIST(tuff_block *) tuff_block_list;

#define TUFF_VALUES(...) \
    ((tuff_values){(tuff_value *[]){__VA_ARGS__}, TUFF_COUNT(((tuff_value *[]){__VA_ARGS__}))})
#define TUFF_VALUES_IN(list) ((tuff_values){(list).items, (list).count})
#define TUFF_NO_VALUES ((tuff_values){0})
#define TUFF_NO_TYPES ((tuff_types){0})

/* A run of an op's operands. */
typedef struct tuff_span {
    uint32_t first, count;
} tuff_span;

enum { TUFF_PREFETCH_DISTANCE = 4096 };

/* Ops that were made in a row lie in a row, so a walk fetches one that is soon to come: in a module
 * larger than the cache, following links alone waits for memory at each step. That saves about 6%
 * of the time to read, verify and print 10 MB. */
static inline void tuff_prefetch_ops(const tuff_op *op, intptr_t distance)
{
    enum { CACHE_LINE_BYTES = 64 };
    const char *ahead = (const char *)((uintptr_t)op + (uintptr_t)distance);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + CACHE_LINE_BYTES);
    __builtin_prefetch(ahead + 2 * CACHE_LINE_BYTES);
    __builtin_prefetch(ahead + 3 * CACHE_LINE_BYTES);
}

/* op->next, for a walk. */
static inline tuff_op *tuff_next_op(const tuff_op *op)
{
    tuff_prefetch_ops(op, TUFF_PREFETCH_DISTANCE);
    return op->next;
}

/* The same for a walk backwards. */
static inline tuff_op *tuff_previous_op(const tuff_op *op)
{
    tuff_prefetch_ops(op, -TUFF_PREFETCH_DISTANCE);
    return op->prev;
}

/* Walks. The body may not erase the current op or block. */
#define TUFF_EACH_OP(op, block) for (tuff_op *op = (block)->first; op; op = tuff_next_op(op))
#define TUFF_EACH_BLOCK(block, region) \
    for (tuff_block *block = (region)->first; block; block = block->next)
#define TUFF_EACH_USE(use, value) for (tuff_use *use = (value)->uses; use; use = use->next)
/* All ops inside `root`, each before those inside it, with no recursion. */
#define TUFF_EACH_NESTED_OP(op, root) \
    for (tuff_op *op = tuff_walk_across(root, root); op; op = tuff_walk_on(op, root))

/* The op after all that is inside `op`, in that order. NULL at the end. */
tuff_op *tuff_walk_past(const tuff_op *op, const tuff_op *root);

/* The op right after `op`. Only a step into or out of a block takes a call. */
tuff_op *tuff_walk_across(const tuff_op *op, const tuff_op *root);
static inline tuff_op *tuff_walk_on(const tuff_op *op, const tuff_op *root)
{
    return op->region_count == 0 && op->next ? tuff_next_op(op) : tuff_walk_across(op, root);
}

/* The same, where `op` may be the root itself. */
static inline tuff_op *tuff_walk_into(const tuff_op *op, const tuff_op *root)
{
    return op != root ? tuff_walk_on(op, root) : tuff_walk_across(op, root);
}

/* Reading. */

static inline tuff_value *tuff_operand(const tuff_op *op, uint32_t i)
{
    return op->operands[i].value;
}

static inline tuff_value *tuff_result(const tuff_op *op)
{
    return op->results[0];
}

static inline tuff_values tuff_results(const tuff_op *op)
{
    return (tuff_values){op->results, op->result_count};
}

static inline tuff_values tuff_arguments(const tuff_block *block)
{
    return (tuff_values){block->arguments, block->argument_count};
}

static inline tuff_values tuff_values_from(tuff_values values, uint32_t first)
{
    return (tuff_values){first ? values.items + first : values.items, values.count - first};
}

static inline uint32_t tuff_use_index(const tuff_use *use)
{
    return (uint32_t)(use - use->user->operands);
}

/* Whether it has any of the traits. */
static inline bool tuff_is(const tuff_op *op, uint32_t traits)
{
    return (op->info->traits & traits) != 0;
}

/* The entry block of a region; NULL if that is empty. */
static inline tuff_block *tuff_body(const tuff_op *op, uint32_t region)
{
    return op->regions[region].first;
}

/* The first op after the shared constants, which are a quarter of a small kernel's ops. */
static inline tuff_op *tuff_first_unpooled(const tuff_block *block)
{
    return block->last_pooled ? block->last_pooled->next : block->first;
}

/* NULL for a block that is NULL or in no region. */
static inline tuff_op *tuff_block_parent(const tuff_block *block)
{
    return block && block->region ? block->region->op : NULL;
}

static inline tuff_op *tuff_parent(const tuff_op *op)
{
    return tuff_block_parent(op->block);
}

static inline tuff_block *tuff_defining_block(const tuff_value *value)
{
    return value->op ? value->op->block : value->block;
}

/* The op that made `value` if it has that code, else NULL. */
static inline tuff_op *tuff_made_by(const tuff_value *value, tuff_opcode code)
{
    return value->op && value->op->code == code ? value->op : NULL;
}

static inline bool tuff_has_one_use(const tuff_value *value)
{
    return value->uses && !value->uses->next;
}

_Static_assert(TUFF_OPCODE_COUNT <= 64 * TUFF_OPCODE_WORDS, "a module has a bit for each opcode");

/* If not, a search for such an op can be spared. */
static inline bool tuff_may_hold(const tuff_module *module, tuff_opcode code)
{
    return module->opcodes[code / 64] >> code % 64 & 1;
}

static inline bool tuff_may_hold_type(const tuff_module *module, tuff_type_kind kind)
{
    return module->ctx->type_kinds >> kind & 1;
}

uint32_t tuff_group_count(const tuff_shape *shape);
tuff_span tuff_operand_group(const tuff_op *op, uint32_t group);
/* The first operand of a group; NULL if it is empty. */
tuff_value *tuff_group_operand(const tuff_op *op, uint32_t group);
/* Copies, in the scratch arena. */
tuff_values tuff_span_values(tuff_module *module, const tuff_op *op, tuff_span span);
tuff_values tuff_group_values(tuff_module *module, const tuff_op *op, uint32_t group);
tuff_values tuff_operands(tuff_module *module, const tuff_op *op);
tuff_values tuff_joined_values(tuff_module *module, tuff_values leading, tuff_values rest);
tuff_types tuff_types_of(tuff_module *module, tuff_values values);

/* The nearest op around `op` with that code, or with one of those traits; NULL if none has. */
tuff_op *tuff_enclosing(const tuff_op *op, tuff_opcode code);
tuff_op *tuff_enclosing_with(const tuff_op *op, uint32_t traits);
bool tuff_contains(const tuff_op *outer, const tuff_op *op); /* true for the op itself */
bool tuff_is_defined_inside(const tuff_value *value, const tuff_op *outer);
/* Whether the block is inside a gpu.module or a gpu.launch. */
bool tuff_is_device_code(const tuff_block *block);
/* The width at which index arithmetic wraps in that block. */
unsigned tuff_index_bits(const tuff_module *module, const tuff_block *block);

/* The attribute of a constant, or NULL. */
static inline const tuff_attr *tuff_constant_of(const tuff_value *value)
{
    return value->op && tuff_is(value->op, TUFF_CONSTANT) ? value->op->slots[0] : NULL;
}

/* For a scalar integer or index constant: its value, sign-extended. An index constant in device
 * code may be written with more bits than count there. */
bool tuff_constant_int(const tuff_value *value, int64_t *number);
bool tuff_is_constant_int(const tuff_value *value, int64_t number);

/* The elements of a dense resource that `op` holds. */
const unsigned char *tuff_resource_bytes(tuff_module *module, const tuff_op *op,
                                         const tuff_attr *constant);
/* The bits of one element of a constant that `op` holds, which may be a dense resource. */
uint64_t tuff_constant_element(tuff_module *module, const tuff_op *op, const tuff_attr *constant,
                               size_t index);

/* Attributes. A key that the op has no slot for is absent. */

/* -1 if the shape has no such slot. */
static inline int tuff_slot_of(const tuff_shape *shape, tuff_key key)
{
    for (int i = 0; i < TUFF_MAX_SLOTS && shape->attrs[i].key != TUFF_NO_KEY; i++)
        if (shape->attrs[i].key == key)
            return i;
    return -1;
}

static inline const tuff_attr *tuff_get(const tuff_op *op, tuff_key key)
{
    for (uint32_t i = 0; i < op->slot_count; i++)
        if (op->info->shape->attrs[i].key == key)
            return op->slots[i];
    return NULL;
}

/* An integer's or an enumeration's bits; 0 if it is absent. */
static inline uint64_t tuff_get_bits(const tuff_op *op, tuff_key key)
{
    const tuff_attr *attr = tuff_get(op, key);
    return attr ? attr->bits : 0;
}

/* The op must have the slot. NULL removes. A symbol is renamed with tuff_rename_symbol. */
void tuff_set(tuff_op *op, tuff_key key, const tuff_attr *value);
int tuff_slot_named(const tuff_shape *shape, const char *name);

/* By name, in a slot or not. */
const tuff_attr *tuff_find_named(const tuff_op *op, const char *name, size_t size);
static inline const tuff_attr *tuff_get_named(const tuff_op *op, const char *name)
{
    return tuff_find_named(op, name, strlen(name));
}

void tuff_set_named(tuff_module *module, tuff_op *op, const char *name, const tuff_attr *value);
void tuff_set_properties(tuff_module *module, tuff_op *op, const tuff_attr *properties);

/* Symbols. A table is an op with TUFF_SYMBOL_TABLE, and a name is a string attribute. */

tuff_op *tuff_find_symbol(const tuff_op *table, const tuff_attr *name);
/* Resolves @a or @a::@b in the nearest table around `from`. NULL if nothing has that name. */
tuff_op *tuff_resolve(const tuff_op *from, const tuff_attr *reference);
/* The @name by which the ops of its own table refer to it. */
const tuff_attr *tuff_flat_reference(tuff_context *ctx, const tuff_op *symbol);
const char *tuff_symbol_name(const tuff_op *op);
/* `stem`, or else the first of stem_1, stem_2... that the table lacks. */
const tuff_attr *tuff_fresh_name(tuff_module *module, const tuff_op *table, const char *stem);
void tuff_rename_symbol(tuff_module *module, tuff_op *op, const tuff_attr *name);

/* Creating. */

typedef struct tuff_setting {
    tuff_key key;
    const tuff_attr *value; /* may be NULL */
} tuff_setting;

enum { TUFF_MAX_SETTINGS = 4 };

/* A description of an op to be made. Further attributes are set afterwards. */
typedef struct tuff_draft {
    tuff_opcode code;
    const tuff_op_info *info; /* in place of the code, for a foreign op */
    tuff_values operands;
    const uint32_t *group_sizes; /* for a segmented shape: one for each of its groups */
    tuff_types results;
    tuff_setting attrs[TUFF_MAX_SETTINGS]; /* up to the first with no key */
    uint32_t regions;                      /* 0: as many as its shape has. They start empty */
    tuff_block *const *successors;
    uint32_t successor_count;
} tuff_draft;

/* An op that is in no block yet. */
tuff_op *tuff_new_op(tuff_module *module, tuff_location location, const tuff_draft *draft);
/* Appended to `region`, unless that is NULL. */
tuff_block *tuff_new_block(tuff_module *module, tuff_region *region, tuff_types arguments);
/* A value that nothing defines yet, to be replaced. */
tuff_value *tuff_new_placeholder(tuff_module *module, const tuff_type *type);

/* Changing. */

/* Puts `op` before `before`, or last if that is NULL, taking it from where it was. It goes no
 * earlier than the end of the shared constants, which stay ahead of whatever may use them. */
void tuff_place_op(tuff_module *module, tuff_op *op, tuff_block *block, tuff_op *before);
/* Makes a constant one of the block's shared ones. */
void tuff_pool_op(tuff_module *module, tuff_op *constant, tuff_block *block);
/* Moves the ops from `first` up to but not including `end` (NULL: all the rest). */
void tuff_move_ops(tuff_module *module, tuff_op *first, const tuff_op *end, tuff_block *block,
                   tuff_op *before);
void tuff_place_block(tuff_block *block, tuff_region *region, tuff_block *before);
/* Appends all the blocks of `from`. */
void tuff_move_blocks(tuff_region *from, tuff_region *to);
/* Takes it out of its block, and leaves its operands as they are. */
void tuff_detach_op(tuff_op *op);
/* With all that is inside. Their values must have no uses left outside. */
void tuff_erase_op(tuff_op *op);
void tuff_erase_block(tuff_block *block);

void tuff_set_operand(tuff_op *op, uint32_t i, tuff_value *value);
/* Replaces a run of operands, which may be empty, by any number of others. If the shape is
 * segmented, use tuff_set_group. */
void tuff_splice_operands(tuff_module *module, tuff_op *op, tuff_span old, tuff_values values);
void tuff_append_operand(tuff_module *module, tuff_op *op, tuff_value *value);
void tuff_set_group(tuff_module *module, tuff_op *op, uint32_t group, tuff_values values);
void tuff_replace_uses(tuff_value *old, tuff_value *value);
/* Moves its uses to a placeholder, so that what replaces it can be built from it. */
tuff_value *tuff_detach_uses(tuff_module *module, tuff_value *value);
/* Replaces its results and erases it. */
void tuff_replace_op(tuff_op *op, tuff_values values);

tuff_value *tuff_add_argument(tuff_module *module, tuff_block *block, const tuff_type *type);
/* Puts new arguments, one of each type, before argument `place`. */
tuff_values tuff_insert_arguments(tuff_module *module, tuff_block *block, uint32_t place,
                                  tuff_types types);
tuff_value *tuff_add_result(tuff_module *module, tuff_op *op, const tuff_type *type);
/* A new list of them, in which old ones may stay, and new ones are placeholders. Those that are
 * left out must lose their uses. */
void tuff_set_arguments(tuff_module *module, tuff_block *block, tuff_values arguments);
void tuff_set_results(tuff_module *module, tuff_op *op, tuff_values results);

/* A deep copy that is in no block. `map` takes old values and blocks to new ones: the copy uses
 * what it holds, and adds its own. It grows in the scratch arena. */
tuff_op *tuff_clone_op(tuff_module *module, const tuff_op *op, tuff_map *map);
/* What `map` holds for the value, or else the value. */
static inline tuff_value *tuff_mapped(const tuff_map *map, tuff_value *value)
{
    tuff_value *copy = tuff_map_get(map, value);
    return copy ? copy : value;
}

/* Gives the values inside `op` the ids from 0, and sets module->value_count. */
void tuff_number_values(tuff_module *module, const tuff_op *op);
/* Whether the values inside `op` have distinct ids, which are few for its size. */
static inline bool tuff_is_numbered(const tuff_module *module, const tuff_op *op)
{
    return module->numbered_part ? op == module->numbered_part : op == module->root;
}

uint32_t tuff_number_blocks(const tuff_region *region);

/* Errors at an op. The first two put "'name' op " before the message. */

_Noreturn void tuff_invalid(tuff_module *module, const tuff_op *op, const char *format, ...)
    TUFF_PRINTF(3);
_Noreturn void tuff_unsupported(tuff_module *module, const tuff_op *op, const char *format, ...)
    TUFF_PRINTF(3);

/* The op uses `what`, and the target lacks the feature for it. */
_Noreturn void tuff_lacks(tuff_module *module, const tuff_op *op, const char *feature,
                          const char *what);

/* A type or an attribute as MLIR, in the scratch arena: for messages. */
const char *tuff_show_type(tuff_module *module, const tuff_type *type);
const char *tuff_show_attr(tuff_module *module, const tuff_attr *attr);

/* Checks `op` and all inside it. */
void tuff_verify(tuff_module *module, const tuff_op *op);

#endif
