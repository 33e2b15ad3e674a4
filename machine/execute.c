/* The loop that runs instructions. */
#include "machine/memory.h"
#include "support/evaluate_inline.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 1000000, MAX_STACK_REGISTERS = 1 << 25 };

static const tuff_site *site_of(const tuff_thread *t, const tuff_instruction *instruction)
{
    const tuff_code *program = t->machine->code;
    return program->site_of.items[instruction - program->instructions.items];
}

void tuff_perform(tuff_thread *t, const tuff_site *site)
{
    tuff_arena_mark mark = tuff_arena_save(tuff_temporaries(t));
    site->act(t, site);
    tuff_arena_restore(tuff_temporaries(t), mark);
}

static void act(tuff_thread *t, const tuff_instruction *instruction)
{
    enum { STEPS_OF_ACTION = 64 };
    tuff_count_steps(t, STEPS_OF_ACTION);
    tuff_perform(t, site_of(t, instruction));
}

/* The element's bytes, or NULL if the access needs a fault, a transfer or more book-keeping. */
static inline unsigned char *find_element(const tuff_thread *t, const tuff_instruction *access,
                                          uint64_t size, bool is_store)
{
    const tuff_descriptor *memref = (const tuff_descriptor *)(t->registers + access->a);
    const int32_t *subscripts = t->machine->code->index_registers.items;
    uint64_t element = (uint64_t)memref->offset;
    for (int32_t axis = 0; axis < access->b; axis++) {
        uint64_t subscript = t->registers[subscripts[access->c + axis]];
        if (subscript >= (uint64_t)memref->axes[axis].size)
            return NULL;
        element += subscript * (uint64_t)memref->axes[axis].stride;
    }
    const tuff_allocation *allocation = t->machine->allocations.items[(uint32_t)memref->handle];
    tuff_extent open = is_store ? allocation->writable : allocation->readable;
    uint64_t begin = memref->base + element * size;
    if (allocation->handle != memref->handle || begin < open.begin || begin >= open.end ||
        open.end - begin < size)
        return NULL;
    return allocation->bytes + begin;
}

static inline void load(tuff_thread *t, const tuff_instruction *access, size_t size)
{
    const unsigned char *bytes = find_element(t, access, size, false);
    uint64_t bits = 0;
    if (bytes) {
        memcpy(&bits, bytes, size);
        t->registers[access->result] = bits;
    } else {
        act(t, access);
    }
}

static inline void store(tuff_thread *t, const tuff_instruction *access, size_t size)
{
    unsigned char *bytes = find_element(t, access, size, true);
    if (bytes)
        memcpy(bytes, &t->registers[access->result], size);
    else
        act(t, access);
}

/* Flipping the sign bit turns a signed comparison into an unsigned one. */
static inline bool is_below(const tuff_lane *loop, uint64_t x, uint64_t y)
{
    uint64_t sign = (uint64_t)!loop->mode << (loop->operand_bits - 1);
    return (x ^ sign) < (y ^ sign);
}

/* A counter that would overflow has passed its bound. */
static inline bool step_loop(const tuff_instruction *loop, uint64_t *r)
{
    uint64_t counter = r[loop->result], step = r[loop->b];
    r[loop->result] = tuff_truncate(counter + step, loop->lane.operand_bits);
    return step < tuff_truncate(r[loop->a] - counter, loop->lane.operand_bits);
}

void tuff_reserve_stack(tuff_thread *t, const tuff_site *site, size_t registers)
{
    tuff_machine *machine = t->machine;
    if (registers > MAX_STACK_REGISTERS)
        tuff_fault(t, site, "stack overflow: %u nested calls take more than %zu MiB",
                   machine->call_depth, MAX_STACK_REGISTERS * sizeof(uint64_t) >> 20);
    size_t capacity = (size_t)tuff_min(2 * (int64_t)registers + 1024, MAX_STACK_REGISTERS);
    uint64_t *stack = tuff_host_allocate_or_halt(t, capacity * sizeof *stack);
    if (machine->stack)
        memcpy(stack, machine->stack, machine->stack_capacity * sizeof *stack);
    tuff_host_free(machine->arena.heap, machine->stack, machine->stack_capacity * sizeof *stack);
    machine->stack = stack;
    machine->stack_capacity = capacity;
}

uint64_t *tuff_open_frame(const tuff_routine *routine, uint64_t *memory)
{
    memcpy(memory, routine->constants, routine->constant_size * sizeof *memory);
    return memory + routine->constant_size + TUFF_FRAME_HEADER;
}

static const tuff_instruction *enter(tuff_thread *t, const tuff_instruction *call)
{
    tuff_machine *machine = t->machine;
    const tuff_code *program = machine->code;
    uint64_t number = t->registers[call->b];
    if (number == 0)
        tuff_fault(t, site_of(t, call), "the function to be called was never set");
    const tuff_routine *callee = program->routines.items[number - 1];
    if (++machine->call_depth > MAX_CALL_DEPTH)
        tuff_fault(t, site_of(t, call), "stack overflow: the recursion into '%s' is %d calls deep",
                   callee->name, MAX_CALL_DEPTH);

    size_t caller_at = (size_t)(t->registers - machine->stack), top = caller_at + (size_t)call->c;
    if (top + tuff_frame_extent(callee) > machine->stack_capacity)
        tuff_reserve_stack(t, site_of(t, call), top + tuff_frame_extent(callee));
    const uint64_t *caller = machine->stack + caller_at;
    uint64_t *frame = t->registers = tuff_open_frame(callee, machine->stack + top);
    frame[TUFF_RETURN_ADDRESS] = (uint64_t)(call - program->instructions.items);
    frame[TUFF_CALLER_DISTANCE] = (uint64_t)(frame - caller);
    memcpy(frame, caller + call->a, callee->parameter_size * sizeof *frame);
    return program->instructions.items + callee->entry;
}

static const tuff_instruction *leave(tuff_thread *t, const tuff_instruction *exit)
{
    const uint64_t *frame = t->registers;
    const tuff_instruction *call =
        t->machine->code->instructions.items + frame[TUFF_RETURN_ADDRESS];
    t->registers -= frame[TUFF_CALLER_DISTANCE];
    memcpy(t->registers + call->result, frame + exit->a, (size_t)exit->b * sizeof *frame);
    t->machine->call_depth--;
    return call + 1;
}

static inline void compute(tuff_thread *t, uint64_t *r, const tuff_instruction *i,
                           tuff_eval_fn *eval, uint8_t format)
{
    const tuff_lane lane = tuff_instruction_lane(i, format);
    if (eval(&lane, (const uint64_t[]){r[i->a], r[i->b], r[i->c]}, &r[i->result]))
        act(t, i);
}

const tuff_site *tuff_resume(tuff_thread *t)
{
    const tuff_instruction *code = t->machine->code->instructions.items, *next = code + t->next;
    uint64_t *r = t->registers;
    for (;;) {
        const tuff_instruction *i = next++;
        switch ((tuff_operation)i->operation) {
#define TUFF_INLINE(eval, format)                               \
    case TUFF_DO_##eval##_##format:                             \
        compute(t, r, i, tuff_inline_##eval, TUFF_ON_##format); \
        break;
#include "machine/inline.def"
#undef TUFF_INLINE
        case TUFF_DO_EVAL:
            compute(t, r, i, site_of(t, i)->eval, TUFF_ON_ANY);
            break;
        case TUFF_DO_MOVE:
            r[i->result] = r[i->a];
            break;
        case TUFF_DO_MOVE_RUN:
            memmove(r + i->result, r + i->a, (size_t)i->b * sizeof *r);
            break;
        case TUFF_DO_JUMP:
            tuff_count_steps(t, 1);
            next = code + i->c;
            break;
        case TUFF_DO_JUMP_UNLESS:
            tuff_count_steps(t, 1);
            if (!r[i->a])
                next = code + i->c;
            break;
        case TUFF_DO_JUMP_IF_EQUAL:
            if (r[i->a] == r[i->b])
                next = code + i->c;
            break;
        case TUFF_DO_ENTER_LOOP:
            if (!is_below(&i->lane, r[i->result], r[i->a]))
                next = code + i->c;
            else if (!is_below(&i->lane, 0, r[i->b]))
                act(t, i);
            else if (site_of(t, i)->detail)
                tuff_run_strips(t, site_of(t, i));
            break;
        case TUFF_DO_REPEAT_LOOP:
            tuff_count_steps(t, 1);
            if (step_loop(i, r))
                next = code + i->c;
            break;
        case TUFF_DO_CALL:
            tuff_count_steps(t, 1);
            next = enter(t, i);
            r = t->registers;
            break;
        case TUFF_DO_RETURN:
            next = leave(t, i);
            r = t->registers;
            break;
        case TUFF_DO_LOAD_8:
            load(t, i, 1);
            break;
        case TUFF_DO_LOAD_16:
            load(t, i, 2);
            break;
        case TUFF_DO_LOAD_32:
            load(t, i, 4);
            break;
        case TUFF_DO_LOAD_64:
            load(t, i, 8);
            break;
        case TUFF_DO_STORE_8:
            store(t, i, 1);
            break;
        case TUFF_DO_STORE_16:
            store(t, i, 2);
            break;
        case TUFF_DO_STORE_32:
            store(t, i, 4);
            break;
        case TUFF_DO_STORE_64:
            store(t, i, 8);
            break;
        case TUFF_DO_ACT:
            act(t, i);
            break;
        case TUFF_DO_SYNC:
            t->next = (uint32_t)(next - code);
            return site_of(t, i);
        case TUFF_DO_STOP:
            return NULL;
        }
    }
}
