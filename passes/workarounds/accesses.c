/* work-around-accesses, for reordersLoadedOffsets: the driver takes two offsets that were loaded
 * from memory for different places, and moves a load above a store to the same word.
 *
 *     spirv.Store %buffer[%first + %i], %x      ->   spirv.Store ... ["Volatile"]
 *     %y = spirv.Load %buffer[%second + %i]          %y = spirv.Load ... ["Volatile"]
 *
 * A buffer is made volatile if it is read and written, at two such offsets or more. */
#include "ir/dialect/spirv.h"
#include "passes/pass.h"

enum { MOST_STEPS = 10 };

typedef struct usage {
    const tuff_op *offset; /* the first that was loaded */
    bool has_other_offset, is_read, is_written;
} usage;

typedef struct access {
    tuff_op *op, *global;
    usage *usage;
} access;

static bool is_in_buffer(const tuff_value *pointer)
{
    return pointer->type->kind == TUFF_TYPE_SPIRV_POINTER &&
           (pointer->type->variant == SpvStorageClassUniform ||
            pointer->type->variant == SpvStorageClassStorageBuffer);
}

static void note_offsets(usage *u, const tuff_op *op, uint32_t steps_left)
{
    if (!op || steps_left == 0)
        return;
    switch (op->code) {
    case TUFF_SPIRV_LOAD:
        if (is_in_buffer(tuff_operand(op, 0))) {
            u->has_other_offset |= u->offset && u->offset != op;
            u->offset = u->offset ? u->offset : op;
        }
        return;
    case TUFF_SPIRV_ACCESS_CHAIN:
    case TUFF_ARITH_ADDI:
    case TUFF_ARITH_SUBI:
    case TUFF_ARITH_MULI:
    case TUFF_ARITH_SHLI:
    case TUFF_ARITH_SHRSI:
    case TUFF_ARITH_SHRUI:
    case TUFF_ARITH_SELECT:
    case TUFF_ARITH_INDEX_CAST:
    case TUFF_ARITH_INDEX_CASTUI:
    case TUFF_ARITH_TRUNCI:
        for (uint32_t i = 0; i < op->operand_count; i++)
            note_offsets(u, tuff_operand(op, i)->op, steps_left - 1);
        return;
    default:
        return;
    }
}

/* The variable of a buffer that the op may write; or NULL. */
static tuff_op *writable_buffer_of(const tuff_op *op)
{
    if (!op->operand_count || !is_in_buffer(tuff_operand(op, 0)))
        return NULL;
    tuff_op *global = tuff_global_behind(tuff_operand(op, 0));
    return global && !tuff_get_named(global, TUFF_NON_WRITABLE) ? global : NULL;
}

/* The variables of one binding share it. */
static usage *usage_of(tuff_builder *b, tuff_pair_map *usages, const tuff_op *global)
{
    const tuff_attr *set = tuff_get(global, TUFF_KEY_DESCRIPTOR_SET);
    const void *binding = tuff_get(global, TUFF_KEY_BINDING);
    binding = binding ? binding : global;
    usage *u = tuff_map_get_pair(usages, binding, set);
    if (!u) {
        u = TUFF_NEW(b->scratch, usage, 1);
        tuff_map_put_pair(b->scratch, usages, binding, set, u);
    }
    return u;
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    if (!b->target->reordersLoadedOffsets)
        return;
    tuff_pair_map usages = {0};
    TUFF_LIST(access) accesses = {0};
    TUFF_EACH_NESTED_OP (op, kernel) {
        tuff_op *global = tuff_is(op, TUFF_READS | TUFF_WRITES) ? writable_buffer_of(op) : NULL;
        if (!global)
            continue;
        usage *u = usage_of(b, &usages, global);
        u->is_read |= op->code == TUFF_SPIRV_LOAD;
        u->is_written |= tuff_is(op, TUFF_WRITES);
        TUFF_PUSH(b->scratch, &accesses, ((access){op, global, u}));
    }
    for (uint32_t i = 0; i < accesses.count; i++) {
        const access *a = &accesses.items[i];
        if (a->usage->is_read && a->usage->is_written)
            note_offsets(a->usage, tuff_operand(a->op, 0)->op, MOST_STEPS);
    }
    for (uint32_t i = 0; i < accesses.count; i++) {
        tuff_op *op = accesses.items[i].op, *global = accesses.items[i].global;
        if (!accesses.items[i].usage->has_other_offset)
            continue;
        tuff_set_named(b->module, global, TUFF_ALIASED, tuff_unit_attr(b->ctx));
        tuff_set_named(b->module, global, TUFF_VOLATILE, tuff_unit_attr(b->ctx));
        uint64_t mask = tuff_get_bits(op, TUFF_KEY_MEMORY_ACCESS) | SpvMemoryAccessVolatileMask;
        if (op->code == TUFF_SPIRV_LOAD || op->code == TUFF_SPIRV_STORE)
            tuff_set(op, TUFF_KEY_MEMORY_ACCESS,
                     tuff_enum_attr(b->ctx, &tuff_memory_access_enum, mask));
    }
}

static bool is_load(tuff_opcode code)
{
    return code == TUFF_SPIRV_LOAD;
}

const tuff_pass tuff_pass_work_around_accesses = {
    .name = "work-around-accesses",
    .summary = "Keep in order the accesses that the target's driver would swap",
    .scope = TUFF_ON_KERNELS,
    .run = run,
    .concerns = is_load,
};
