/* --order-launches: moves a small launch of a tensor kernel up to others that it does not depend
 * on. Such a level of launches needs no barrier inside it, and those that suit each other are
 * joined.
 *
 *   gpu.launch (%k from %x)           gpu.launch (%k from %x, and %q from %x)
 *   gpu.launch (%r from %k)     ->    gpu.launch (%r from %k)
 *   gpu.launch (%q from %x)
 *
 * A large launch fills the device alone, and would only take its memory sooner. Nothing passes an
 * assertion or another effect, but for allocating and freeing.
 *
 * It takes only the launches that --emit-kernels has marked, and removes the marks. Any other may
 * ask for its place in the grid, or lie in an arena that was planned for the present order. */
#include "ir/dialect/gpu.h"
#include "passes/host/host.h"
#include "passes/optimize/optimize.h"

enum {
    SMALL_BYTES = 1 << 21, /* of the temporaries that a launch writes */
    MOST_LEVELS = 4,       /* that it moves up by */
    MAX_DEPTH = 8          /* of the ops that move along with it */
};

/* The first levels at which some memory may be read, and written. */
typedef struct memory {
    uint32_t to_read, to_write;
} memory;

typedef struct footprint {
    TUFF_LIST(memory *) reads, writes;
    bool is_small;
} footprint;

typedef struct launch_level {
    tuff_op *first, *last; /* of its launches */
    tuff_op_list small;    /* a large one is not joined, since it could lose occupancy */
} launch_level;

typedef struct orderer {
    tuff_builder *b;
    const tuff_op *function;
    TUFF_LIST(launch_level) levels;
    uint32_t first;    /* the first level after the last effect */
    tuff_map ready;    /* for a host op, a uint32_t: the first level that it comes before */
    tuff_map memories; /* by what names them */
} orderer;

/* NULL if it could be any. Without a promise, arguments and globals all count as one. */
static memory *memory_of(orderer *o, tuff_value *root)
{
    const void *name = tuff_memory_behind(root);
    bool is_outside = root->op ? root->op->code == TUFF_MEMREF_GET_GLOBAL
                               : root->block == tuff_body(o->function, 0);
    if (is_outside && !tuff_get_named(o->function, TUFF_DISTINCT_BUFFERS_ATTR))
        name = o->function;
    if (name && !tuff_map_get(&o->memories, name))
        tuff_map_put(o->b->scratch, &o->memories, name, TUFF_NEW(o->b->scratch, memory, 1));
    return name ? tuff_map_get(&o->memories, name) : NULL;
}

/* False unless all that the op does is to read and write memory that is known. */
static bool find_footprint(orderer *o, const tuff_op *launch, footprint *f)
{
    if (launch->code != TUFF_GPU_LAUNCH || launch->result_count > 0 ||
        !tuff_get_named(launch, TUFF_UNORDERED_ATTR))
        return false;
    tuff_map written = {0};
    double bytes = 0;
    TUFF_EACH_NESTED_OP (op, launch) {
        if (tuff_is_fence(op) && !tuff_is(op, TUFF_CONVERGENT))
            return false;
        for (uint32_t i = 0; i < op->operand_count && tuff_is(op, TUFF_READS | TUFF_WRITES); i++) {
            tuff_value *root = tuff_memref_root(tuff_operand(op, i));
            if (!tuff_is_memref(root->type) || tuff_space_of(root->type) == TUFF_SPACE_WORKGROUP)
                continue;
            memory *m = memory_of(o, root);
            if (!m)
                return false;
            if (!tuff_is(op, TUFF_WRITES)) {
                TUFF_PUSH(o->b->scratch, &f->reads, m);
            } else if (!tuff_map_get(&written, root)) {
                tuff_map_put(o->b->scratch, &written, root, root);
                TUFF_PUSH(o->b->scratch, &f->writes, m);
                if (tuff_made_by(root, TUFF_MEMREF_ALLOC))
                    bytes += (double)tuff_static_extent(root->type);
            }
        }
    }
    f->is_small = bytes <= SMALL_BYTES && tuff_constant_of(tuff_operand(launch, 0));
    return true;
}

static void set_ready(orderer *o, const tuff_op *op, uint32_t level)
{
    tuff_arena *scratch = o->b->scratch;
    tuff_map_put(scratch, &o->ready, op, tuff_duplicate(scratch, &level, sizeof level));
}

/* 0 for what is not made in this block. */
static uint32_t ready_at(const orderer *o, const tuff_value *value)
{
    const uint32_t *level = value->op ? tuff_map_get(&o->ready, value->op) : NULL;
    return level ? *level : 0;
}

static bool can_move(const orderer *o, const tuff_op *op)
{
    return op->code == TUFF_MEMREF_ALLOC ? op->operand_count == 0 : tuff_is_speculatable(o->b, op);
}

/* The first level at which an op would have its operands, if they moved with it. */
static uint32_t earliest_level(const orderer *o, const tuff_op *op, uint32_t depth)
{
    uint32_t level = o->first;
    for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
        for (uint32_t i = 0; i < inner->operand_count; i++) {
            const tuff_value *value = tuff_operand(inner, i);
            uint32_t ready = ready_at(o, value);
            if (ready > level && depth < MAX_DEPTH && can_move(o, value->op))
                ready = (uint32_t)tuff_min(ready, earliest_level(o, value->op, depth + 1));
            level = (uint32_t)tuff_max(level, ready);
        }
    return level;
}

/* To just before that level. */
static void move_operands_up(orderer *o, const tuff_op *op, uint32_t level)
{
    for (const tuff_op *inner = op; inner; inner = tuff_walk_into(inner, op))
        for (uint32_t i = 0; i < inner->operand_count; i++) {
            if (ready_at(o, tuff_operand(inner, i)) <= level)
                continue;
            tuff_op *maker = tuff_operand(inner, i)->op;
            move_operands_up(o, maker, level);
            tuff_before(o->b, o->levels.items[level].first);
            set_ready(o, tuff_insert(o->b, maker), level);
        }
}

static uint32_t choose_level(const orderer *o, const tuff_op *launch, const footprint *f)
{
    int64_t level = tuff_max(earliest_level(o, launch, 0), (int64_t)o->levels.count - MOST_LEVELS);
    for (uint32_t i = 0; i < f->reads.count; i++)
        level = tuff_max(level, f->reads.items[i]->to_read);
    for (uint32_t i = 0; i < f->writes.count; i++)
        level = tuff_max(level, f->writes.items[i]->to_write);
    return f->is_small ? (uint32_t)level : o->levels.count;
}

static void place_launch(orderer *o, tuff_op *launch, const footprint *f)
{
    uint32_t level = choose_level(o, launch, f);
    if (level == o->levels.count) {
        TUFF_PUSH(o->b->scratch, &o->levels, ((launch_level){launch}));
    } else {
        move_operands_up(o, launch, level);
        tuff_detach_op(launch);
        tuff_after(o->b, o->levels.items[level].last);
        tuff_insert(o->b, launch);
    }
    o->levels.items[level].last = launch;
    if (f->is_small)
        TUFF_PUSH(o->b->scratch, &o->levels.items[level].small, launch);
    for (uint32_t i = 0; i < f->reads.count; i++)
        f->reads.items[i]->to_write = (uint32_t)tuff_max(f->reads.items[i]->to_write, level + 1);
    for (uint32_t i = 0; i < f->writes.count; i++)
        *f->writes.items[i] = (memory){level + 1, level + 1};
}

static bool has_no_effect(const tuff_op *op)
{
    return tuff_is(op, TUFF_PURE) || op->code == TUFF_MEMREF_ALLOC ||
           op->code == TUFF_MEMREF_DEALLOC;
}

static void order_block(tuff_builder *b, const tuff_op *function, tuff_block *block)
{
    orderer o = {b, function};
    for (tuff_op *op = block->first, *next; op; op = next) {
        next = op->next;
        footprint f = {0};
        if (find_footprint(&o, op, &f)) {
            place_launch(&o, op, &f);
            continue;
        }
        set_ready(&o, op, o.levels.count);
        if (!has_no_effect(op))
            o.first = o.levels.count;
        for (uint32_t i = 0; i < op->region_count && tuff_runs_in_order(op); i++)
            TUFF_EACH_BLOCK (inner, &op->regions[i])
                order_block(b, function, inner);
    }
    for (uint32_t i = 0; i < o.levels.count; i++)
        tuff_join_launches(b, o.levels.items[i].small);
}

static void run(tuff_builder *b, tuff_op *function, const tuff_pass_use *use)
{
    (void)use;
    TUFF_EACH_BLOCK (block, &function->regions[0])
        order_block(b, function, block);
    TUFF_EACH_NESTED_OP (op, function)
        if (op->code == TUFF_GPU_LAUNCH)
            tuff_set_named(b->module, op, TUFF_UNORDERED_ATTR, NULL);
}

static bool concerns(tuff_opcode code)
{
    return code == TUFF_GPU_LAUNCH;
}

const tuff_pass tuff_pass_order_launches = {
    .name = "order-launches",
    .summary = "Put small launches that do not depend on each other side by side, or in one",
    .scope = TUFF_ON_HOST_FUNCTIONS,
    .concerns = concerns,
    .run = run,
};
