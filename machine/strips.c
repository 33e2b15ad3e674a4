/* Runs a simple loop a strip of iterations at a time, so that one dispatch serves them all.
 * That makes test/bench/compile/hash_loop.mlir 2.7 times as fast.
 *
 * The body must be straight-line arithmetic, loads and stores. Each of its registers becomes a
 * column with a row for each iteration. Only what depends on a carried value runs row by row.
 * Stores wait until all else has succeeded: a strip that would fault has no effect, and is left
 * to the ordinary loop, which finds the first fault. So is the last iteration. */
#include "machine/memory.h"
#include "support/evaluate_inline.h"

#include <string.h>

enum { ROWS = 64, LEAST_ITERATIONS = 2 * ROWS, MAX_STEPS = 256, COUNTER = 0 };

/* An iteration leaves what it carries in the next row. */
typedef uint64_t column[ROWS + 1];

typedef enum column_role { INVARIANT, PARALLEL, SERIAL, CARRIED } column_role;

typedef struct column_use {
    int32_t source; /* its register */
    column_role role;
} column_use;

/* An instruction whose operands are columns. An access keeps its memref's register. */
typedef struct strip_step {
    tuff_instruction code;
    const tuff_site *site;
    int32_t *subscripts;
    int32_t addresses; /* a column, for an access */
} strip_step;

typedef TUFF_LIST(strip_step) step_list;

typedef struct strip_plan {
    tuff_instruction loop;
    TUFF_LIST(column_use) columns;
    step_list parallel, serial, stores;
} strip_plan;

static bool is_load(const tuff_instruction *code)
{
    return code->operation >= TUFF_DO_LOAD_8 && code->operation <= TUFF_DO_LOAD_64;
}

static bool is_store(const tuff_instruction *code)
{
    return code->operation >= TUFF_DO_STORE_8 && code->operation <= TUFF_DO_STORE_64;
}

static size_t access_size(const tuff_instruction *code)
{
    return (size_t)1 << (code->operation - (is_load(code) ? TUFF_DO_LOAD_8 : TUFF_DO_STORE_8));
}

/* Planning. */

static int32_t add_column(tuff_arena *arena, strip_plan *plan, int32_t source, column_role role)
{
    TUFF_PUSH(arena, &plan->columns, ((column_use){source, role}));
    return (int32_t)plan->columns.count - 1;
}

/* A register that the body has not set so far is invariant. Notes whether it makes a step serial.
 */
static int32_t column_for(tuff_arena *arena, strip_plan *plan, int32_t source, bool *is_serial)
{
    for (uint32_t i = 0; i < plan->columns.count; i++) {
        if (plan->columns.items[i].source == source) {
            *is_serial |= plan->columns.items[i].role >= SERIAL;
            return (int32_t)i;
        }
    }
    return add_column(arena, plan, source, INVARIANT);
}

static bool plan_access(tuff_arena *arena, const tuff_code *program, strip_plan *plan,
                        strip_step step)
{
    bool is_serial = false;
    step.subscripts = TUFF_NEW(arena, int32_t, (size_t)step.code.b);
    for (int32_t axis = 0; axis < step.code.b; axis++)
        step.subscripts[axis] =
            column_for(arena, plan, program->index_registers.items[step.code.c + axis], &is_serial);
    step.addresses = add_column(arena, plan, INT32_MIN, PARALLEL);
    if (is_store(&step.code)) {
        step.code.result = column_for(arena, plan, step.code.result, &(bool){false});
        TUFF_PUSH(arena, &plan->stores, step);
    } else {
        step.code.result = add_column(arena, plan, step.code.result, PARALLEL);
        TUFF_PUSH(arena, &plan->parallel, step);
    }
    return !is_serial;
}

static void plan_arithmetic(tuff_arena *arena, strip_plan *plan, strip_step step)
{
    tuff_instruction *code = &step.code;
    bool is_serial = false;
    code->a = column_for(arena, plan, code->a, &is_serial);
    if (code->operation == TUFF_DO_MOVE) {
        code->result = column_for(arena, plan, code->result, &is_serial);
    } else {
        code->b = column_for(arena, plan, code->b, &is_serial);
        code->c = column_for(arena, plan, code->c, &is_serial);
        code->result = add_column(arena, plan, code->result, is_serial ? SERIAL : PARALLEL);
    }
    TUFF_PUSH(arena, is_serial ? &plan->serial : &plan->parallel, step);
}

const void *tuff_plan_strips(tuff_arena *arena, const tuff_code *code, uint32_t start)
{
    const tuff_instruction *all = code->instructions.items, loop = all[start];
    uint32_t body = start + 1, end = (uint32_t)loop.c - 1;
    int64_t carried_size = code->site_of.items[start]->option;
    if (end - body > MAX_STEPS)
        return NULL;
    for (uint32_t i = body; i < end; i++) {
        bool carries = all[i].operation == TUFF_DO_MOVE && all[i].result > loop.result &&
                       all[i].result <= loop.result + carried_size;
        if (!carries && all[i].operation < TUFF_DO_EVAL && !is_load(&all[i]) && !is_store(&all[i]))
            return NULL;
    }

    strip_plan *plan = TUFF_NEW(arena, strip_plan, 1);
    plan->loop = loop;
    add_column(arena, plan, loop.result, PARALLEL);
    for (uint32_t i = body; i < end; i++)
        if (all[i].operation == TUFF_DO_MOVE)
            add_column(arena, plan, all[i].result, CARRIED);
    for (uint32_t i = body; i < end; i++) {
        strip_step step = {all[i], code->site_of.items[i]};
        if (!is_load(&all[i]) && !is_store(&all[i]))
            plan_arithmetic(arena, plan, step);
        else if (!plan_access(arena, code, plan, step))
            return NULL;
    }
    return plan;
}

/* Running. Each of these returns false if some row would fault. */

static inline bool compute(tuff_eval_fn *eval, tuff_lane lane, uint64_t *restrict result,
                           const uint64_t *a, const uint64_t *b, const uint64_t *c)
{
    for (uint32_t row = 0; row < ROWS; row++)
        if (eval(&lane, (const uint64_t[]){a[row], b[row], c[row]}, &result[row]))
            return false;
    return true;
}

static bool compute_rows(const strip_step *step, column *columns)
{
    const tuff_instruction *code = &step->code;
    const uint64_t *a = columns[code->a], *b = columns[code->b], *c = columns[code->c];
    uint64_t *result = columns[code->result];
    switch (code->operation) {
#define TUFF_INLINE(eval, format)                                                                 \
    case TUFF_DO_##eval##_##format:                                                               \
        return compute(tuff_inline_##eval, tuff_instruction_lane(code, TUFF_ON_##format), result, \
                       a, b, c);
#include "machine/inline.def"
#undef TUFF_INLINE
    default:
        return compute(step->site->eval, code->lane, result, a, b, c);
    }
}

static const tuff_descriptor *memref_of(const tuff_thread *t, const strip_step *access)
{
    return (const tuff_descriptor *)(t->registers + access->code.a);
}

/* Fills the step's column of addresses, and makes the memory at them ready. */
static bool find_elements(tuff_thread *t, const strip_step *access, column *columns)
{
    const tuff_descriptor *memref = memref_of(t, access);
    tuff_allocation *allocation = t->machine->allocations.items[(uint32_t)memref->handle];
    uint64_t size = access_size(&access->code), *addresses = columns[access->addresses];
    bool is_sound = allocation->handle == memref->handle &&
                    !(is_store(&access->code) && allocation->is_constant);
    for (uint32_t row = 0; row < ROWS; row++)
        addresses[row] = memref->base + (uint64_t)memref->offset * size;
    for (int32_t axis = 0; axis < access->code.b; axis++) {
        const uint64_t *subscripts = columns[access->subscripts[axis]];
        struct tuff_axis shape = memref->axes[axis];
        for (uint32_t row = 0; row < ROWS; row++) {
            is_sound &= subscripts[row] < (uint64_t)shape.size;
            addresses[row] += subscripts[row] * ((uint64_t)shape.stride * size);
        }
    }
    uint64_t low = UINT64_MAX, high = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        low = addresses[row] < low ? addresses[row] : low;
        high = addresses[row] > high ? addresses[row] : high;
    }
    if (!is_sound || high >= allocation->size || allocation->size - high < size)
        return false;
    tuff_reach((tuff_here){t, access->site}, allocation, (tuff_extent){low, high + size},
               is_store(&access->code) ? TUFF_TO_WRITE : TUFF_TO_READ);
    for (uint32_t row = 0; row < ROWS; row++)
        addresses[row] += (uintptr_t)allocation->bytes;
    return true;
}

/* A load leaves a row's higher bytes as they are, which is zero. */
static inline void transfer(const strip_step *access, column *columns, size_t size)
{
    uint64_t *values = columns[access->code.result];
    const uint64_t *addresses = columns[access->addresses];
    if (is_store(&access->code))
        for (uint32_t row = 0; row < ROWS; row++)
            memcpy((void *)(uintptr_t)addresses[row], &values[row], size);
    else
        for (uint32_t row = 0; row < ROWS; row++)
            memcpy(&values[row], (const void *)(uintptr_t)addresses[row], size);
}

/* With a constant size in each case, so that no copy is a call. */
static void transfer_rows(const strip_step *access, column *columns)
{
    size_t size = access_size(&access->code);
    if (size == 1)
        transfer(access, columns, 1);
    else if (size == 2)
        transfer(access, columns, 2);
    else if (size == 4)
        transfer(access, columns, 4);
    else
        transfer(access, columns, 8);
}

static inline bool compute_one(tuff_eval_fn *eval, uint8_t format, const tuff_instruction *code,
                               column *columns, size_t row)
{
    const tuff_lane lane = tuff_instruction_lane(code, format);
    const uint64_t in[] = {columns[code->a][row], columns[code->b][row], columns[code->c][row]};
    return !eval(&lane, in, &columns[code->result][row]);
}

static inline bool compute_row(const strip_step *step, column *columns, size_t row)
{
    const tuff_instruction *code = &step->code;
    switch (code->operation) {
#define TUFF_INLINE(eval, format)   \
    case TUFF_DO_##eval##_##format: \
        return compute_one(tuff_inline_##eval, TUFF_ON_##format, code, columns, row);
#include "machine/inline.def"
#undef TUFF_INLINE
    case TUFF_DO_MOVE:
        columns[code->result][row + 1] = columns[code->a][row];
        return true;
    default:
        return compute_one(step->site->eval, TUFF_ON_ANY, code, columns, row);
    }
}

static bool carry_rows(step_list serial, column *columns)
{
    for (size_t row = 0; row < ROWS && serial.count > 0; row++)
        for (const strip_step *step = serial.items; step < serial.items + serial.count; step++)
            if (!compute_row(step, columns, row))
                return false;
    return true;
}

static bool run_strip(tuff_thread *t, const strip_plan *plan, column *columns)
{
    for (uint32_t i = 0; i < plan->parallel.count; i++) {
        const strip_step *step = &plan->parallel.items[i];
        if (!(is_load(&step->code) ? find_elements(t, step, columns) : compute_rows(step, columns)))
            return false;
        if (is_load(&step->code))
            transfer_rows(step, columns);
    }
    if (!carry_rows(plan->serial, columns))
        return false;
    for (uint32_t i = 0; i < plan->stores.count; i++)
        if (!find_elements(t, &plan->stores.items[i], columns))
            return false;
    for (uint32_t i = 0; i < plan->stores.count; i++)
        transfer_rows(&plan->stores.items[i], columns);
    return true;
}

static bool shares_memory(const tuff_thread *t, const strip_step *store, const step_list *steps)
{
    for (uint32_t i = 0; i < steps->count; i++) {
        const strip_step *other = &steps->items[i];
        if (other != store && (is_load(&other->code) || is_store(&other->code)) &&
            memref_of(t, other)->handle == memref_of(t, store)->handle)
            return true;
    }
    return false;
}

/* A strip reorders accesses, so each store must have an allocation to itself. */
static bool has_dependences(const tuff_thread *t, const strip_plan *plan)
{
    for (uint32_t i = 0; i < plan->stores.count; i++)
        if (shares_memory(t, &plan->stores.items[i], &plan->parallel) ||
            shares_memory(t, &plan->stores.items[i], &plan->stores))
            return true;
    return false;
}

void tuff_run_strips(tuff_thread *t, const tuff_site *loop)
{
    const strip_plan *plan = loop->detail;
    uint64_t *r = t->registers, *counter = &r[plan->loop.result], step = r[plan->loop.b];
    unsigned width = plan->loop.lane.operand_bits;
    uint64_t spare = (tuff_truncate(r[plan->loop.a] - *counter, width) - 1) / step;
    if (spare < LEAST_ITERATIONS || has_dependences(t, plan))
        return;

    tuff_arena_mark mark = tuff_arena_save(tuff_temporaries(t));
    column *columns = TUFF_NEW(tuff_temporaries(t), column, plan->columns.count);
    const column_use *uses = plan->columns.items;
    for (uint32_t i = 0; i < plan->columns.count; i++)
        if (uses[i].role == INVARIANT || uses[i].role == CARRIED)
            for (uint32_t row = 0; row < ROWS; row++)
                columns[i][row] = r[uses[i].source];

    for (; spare >= ROWS; spare -= ROWS) {
        tuff_count_steps(t, ROWS);
        uint64_t next = *counter;
        for (uint32_t row = 0; row <= ROWS; row++, next += step)
            columns[COUNTER][row] = tuff_truncate(next, width);
        if (!run_strip(t, plan, columns))
            break;
        *counter = columns[COUNTER][ROWS];
        for (uint32_t i = COUNTER + 1; i < plan->columns.count && uses[i].role == CARRIED; i++)
            r[uses[i].source] = columns[i][0] = columns[i][ROWS];
    }
    tuff_arena_restore(tuff_temporaries(t), mark);
}
