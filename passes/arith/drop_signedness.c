/* --drop-signedness: once memrefs are gone, a type such as ui8 only sits between two casts, perhaps
 * with control flow in the middle. It becomes signless, so that the casts go and it can be
 * emulated.
 *
 *   %u = builtin.unrealized_conversion_cast %x : i8 to ui8
 *   %v = arith.select %c, %u, %w : ui8                      ->  %y = arith.select %c, %x, %w : i8
 *   %y = builtin.unrealized_conversion_cast %v : ui8 to i8
 *
 * A spirv op keeps its types, which a struct or an image dictates, and gets a bitcast instead. */
#include "passes/pass.h"

static const tuff_type *signless(tuff_context *ctx, const tuff_type *type)
{
    const tuff_type *lane = tuff_lane_type(type);
    if (lane->kind != TUFF_TYPE_INTEGER || lane->variant == TUFF_SIGNLESS)
        return type;
    return tuff_with_element(ctx, type, tuff_integer_type(ctx, lane->width));
}

static void retype(tuff_builder *b, tuff_values values, tuff_map *old_types)
{
    for (uint32_t i = 0; i < values.count; i++) {
        tuff_value *value = values.items[i];
        const tuff_type *type = signless(b->ctx, value->type);
        if (type != value->type)
            tuff_map_put(b->scratch, old_types, value,
                         tuff_duplicate(b->scratch, value, sizeof *value));
        value->type = type;
    }
}

static bool is_cast(tuff_opcode code)
{
    return code == TUFF_BUILTIN_UNREALIZED_CONVERSION_CAST;
}

static void run(tuff_builder *b, tuff_op *kernel, const tuff_pass_use *use)
{
    (void)use;
    tuff_map old = {0};
    tuff_op_list casts = {0};
    TUFF_EACH_NESTED_OP (op, kernel) {
        bool keeps_types = tuff_is_in_dialect(op->code, "spirv");
        for (uint32_t i = 0; i < op->operand_count; i++) {
            tuff_value *operand = tuff_operand(op, i);
            const tuff_value *before = keeps_types ? tuff_map_get(&old, operand) : NULL;
            const tuff_type *type = before        ? before->type
                                    : keeps_types ? operand->type
                                                  : signless(b->ctx, operand->type);
            if (type == operand->type)
                continue;
            tuff_before(b, op);
            tuff_set_operand(op, i, tuff_cast(b, TUFF_SPIRV_BITCAST, operand, type));
        }
        if (!keeps_types)
            retype(b, tuff_results(op), &old);
        for (uint32_t i = 0; i < op->region_count; i++)
            if (tuff_body(op, i))
                retype(b, tuff_arguments(tuff_body(op, i)), &old);
        if (is_cast(op->code) && op->operand_count == 1 && op->result_count == 1 &&
            tuff_operand(op, 0)->type == tuff_result(op)->type)
            TUFF_PUSH(b->scratch, &casts, op);
    }
    for (uint32_t i = 0; i < casts.count; i++)
        tuff_replace(casts.items[i], tuff_operand(casts.items[i], 0));
}

const tuff_pass tuff_pass_drop_signedness = {
    .name = "drop-signedness",
    .summary = "Make signed and unsigned integers signless",
    .scope = TUFF_ON_KERNELS,
    .concerns = is_cast,
    .run = run,
};
