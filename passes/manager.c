/* Runs passes over the ops of their scopes, with the hooks and checks around them. */
#include "passes/manager.h"

#include "ir/kernel/interface.h"

/* Lowering may multiply the values of any function by this, whatever its size. */
enum { USUAL_GROWTH = 32 };

static bool verifies_each(const tuff_pass_plan *plan)
{
#ifdef TUFF_VERIFY_EACH
    (void)plan;
    return true;
#else
    return plan->hooks && plan->hooks->verify_each;
#endif
}

static tuff_pass_scope scope_of(const tuff_pass_plan *plan, uint32_t i)
{
    tuff_pass_scope scope = plan->passes[i].pass->scope;
    bool has_callees = scope == TUFF_ON_FUNCTIONS || scope == TUFF_ON_DEVICE_FUNCTIONS;
    return has_callees && plan->kernels_only ? TUFF_ON_KERNELS : scope;
}

static bool is_in_scope(const tuff_pass_plan *plan, tuff_pass_scope scope, const tuff_op *op)
{
    if (scope == TUFF_ON_GPU_MODULES)
        return op->code == TUFF_GPU_MODULE;
    if (!tuff_is(op, TUFF_FUNCTION) || !tuff_body(op, 0))
        return false;
    if (scope == TUFF_ON_KERNELS)
        return tuff_is_kernel(op);
    bool on_device = tuff_is_device_code(op->block);
    if (scope == TUFF_ON_DEVICE_FUNCTIONS)
        return on_device;
    return !on_device || (scope == TUFF_ON_FUNCTIONS && !plan->host_only);
}

static bool names_op(const char *word, size_t size, const char *name)
{
    return strncmp(word, name, size) == 0 && (name[size] == '\0' || name[size] == '.');
}

static bool is_legal_after(const tuff_pass_plan *plan, uint32_t last, tuff_opcode code)
{
    bool is_legal = true;
    for (uint32_t i = 0; i <= last; i++)
        for (const char *at = plan->passes[i].legal; at && *at; at += strspn(at, " ")) {
            size_t size = strcspn(at, " ");
            if (names_op(at + 1, size - 1, tuff_rows[code]->name))
                is_legal = *at == '+';
            at += size;
        }
    return is_legal;
}

static void check_legal_ops(tuff_module *module, const tuff_pass_plan *plan, uint32_t last,
                            const tuff_op *root)
{
    bool is_checked[TUFF_OPCODE_COUNT] = {[TUFF_FOREIGN] = true};
    TUFF_EACH_NESTED_OP (op, root) {
        if (!is_checked[op->code] && !is_legal_after(plan, last, op->code))
            tuff_fail_at(module, TUFF_INTERNAL, op->location, "'%s' is not legal after --%s",
                         op->info->name, plan->passes[last].pass->name);
        is_checked[op->code] = true;
    }
}

/* Runs the passes from `first` up to `end` on one op. */
static void run_on(tuff_module *module, const tuff_pass_plan *plan, uint32_t first, uint32_t end,
                   tuff_op *op)
{
    const tuff_pass_hooks *hooks = plan->hooks;
    const tuff_target *target = tuff_target_of(module, op);
    bool is_bound = op->code == TUFF_GPU_MODULE || tuff_dictionary_get(op->extra, TUFF_BOUND_ATTR);
    module->device_index_bits = is_bound ? tuff_bound_index_bits(target) : 64;
    bool ignores_ids = end == first + 1 && plan->passes[first].pass->ignores_ids;
    if (op->code != TUFF_GPU_MODULE && !ignores_ids && !tuff_is_numbered(module, op))
        tuff_number_values(module, op);
    bool is_on_device = op->code == TUFF_GPU_MODULE || tuff_is_device_code(op->block);
    uint32_t outer_limit = module->value_limit;
    module->value_limit = (uint32_t)tuff_min(
        (int64_t)module->value_count * USUAL_GROWTH + TUFF_MAX_EXPANDED_OPS, INT32_MAX);
    for (uint32_t i = first; i < end; i++) {
        const tuff_pass_use *use = &plan->passes[i];
        tuff_arena_mark mark = tuff_arena_save(&module->scratch);
        tuff_builder b = tuff_builder_for(module);
        b.target = target;
        b.is_on_device = is_on_device;
        b.location = op->location;
        if (hooks && hooks->before)
            hooks->before(hooks->user, use->pass, op);
        tuff_run_pass_on(&b, op, use);
        if (hooks && hooks->after)
            hooks->after(hooks->user, use->pass, op);
        if (verifies_each(plan)) {
            tuff_verify(module, op);
            tuff_number_values(module, op);
            if (use->legal && op->code != TUFF_GPU_MODULE)
                check_legal_ops(module, plan, i, op);
        }
        tuff_arena_restore(&module->scratch, mark);
    }
    module->value_limit = outer_limit;
}

static bool is_anchor(const tuff_pass_use *use, const tuff_op *op, const tuff_op *root)
{
    for (uint32_t i = use->anchor_count; i-- > 0; op = tuff_parent(op))
        if (!op || op->info != use->anchors[i])
            return false;
    return op == root;
}

/* Under an anchor, a pass on modules runs on the anchor itself. */
static void run_inside(tuff_module *module, const tuff_pass_plan *plan, uint32_t first,
                       uint32_t end, tuff_op *anchor)
{
    tuff_pass_scope scope = scope_of(plan, first);
    if (scope == TUFF_ON_MODULE) {
        run_on(module, plan, first, end, anchor);
        return;
    }
    for (tuff_op *op = anchor; op; op = tuff_next_symbol(op, anchor))
        if (is_in_scope(plan, scope, op))
            run_on(module, plan, first, end, op);
}

static bool runs_together(const tuff_pass_plan *plan, uint32_t first, uint32_t other)
{
    return scope_of(plan, first) != TUFF_ON_MODULE &&
           scope_of(plan, other) == scope_of(plan, first) &&
           plan->passes[first].anchor_count == 0 && plan->passes[other].anchor_count == 0;
}

/* Runs the passes from `first` up to `last_end` on what is inside `root`. */
static void run_range(tuff_module *module, const tuff_pass_plan *plan, uint32_t first,
                      uint32_t last_end, tuff_op *root)
{
    for (uint32_t end; first < last_end; first = end) {
        const tuff_pass_use *use = &plan->passes[first];
        end = first + 1;
        while (end < last_end && runs_together(plan, first, end))
            end++;
        if (use->anchor_count == 0)
            run_inside(module, plan, first, end, root);
        else
            for (tuff_op *op = root; op; op = tuff_next_symbol(op, root))
                if (is_anchor(use, op, root))
                    run_inside(module, plan, first, end, op);
    }
}

void tuff_run_passes_in(tuff_module *module, const tuff_pass_plan *plan, tuff_op *gpu_module)
{
    run_range(module, plan, 0, plan->count, gpu_module);
}

static bool stays_in_a_gpu_module(const tuff_pass_plan *plan, uint32_t i)
{
    tuff_pass_scope scope = scope_of(plan, i);
    return scope != TUFF_ON_MODULE && scope != TUFF_ON_FUNCTIONS &&
           scope != TUFF_ON_HOST_FUNCTIONS && plan->passes[i].anchor_count == 0;
}

void tuff_run_passes(tuff_module *module, const tuff_pass_plan *plan)
{
    tuff_op *root = module->root;
    for (uint32_t first = 0, end = 0; first < plan->count; first = end) {
        bool stays = stays_in_a_gpu_module(plan, first);
        while (end < plan->count && stays_in_a_gpu_module(plan, end) == stays)
            end++;
        if (!stays)
            run_range(module, plan, first, end, root);
        for (tuff_op *op = root; stays && op;) {
            if (op->code == TUFF_GPU_MODULE)
                run_range(module, plan, first, end, op);
            op =
                op->code == TUFF_GPU_MODULE ? tuff_walk_past(op, root) : tuff_next_symbol(op, root);
        }
    }
}
