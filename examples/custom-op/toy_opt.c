/* A tuff-opt with one more op, toy.lerp(x, y, t), and a pass that lowers it to x + t (y - x). */
#include <tuff/driver.h>
#include <tuff/ir.h>

#include <string.h>

static const char *verify_lerp(void *user, const tuff_op *op)
{
    (void)user;
    if (tuff_op_operand_count(op) != 3 || tuff_op_result_count(op) != 1)
        return "needs three operands and one result";
    bool is_f32 = tuff_type_is(tuff_value_type(tuff_op_result(op, 0)), TUFF_F32);
    for (size_t i = 0; i < 3; i++)
        is_f32 = is_f32 && tuff_type_is(tuff_value_type(tuff_op_operand(op, i)), TUFF_F32);
    return is_f32 ? NULL : "works on f32";
}

static void lower_lerp(tuff_builder *b, tuff_op *op, bool is_fused)
{
    tuff_value *x = tuff_op_operand(op, 0), *y = tuff_op_operand(op, 1);
    tuff_value *t = tuff_op_operand(op, 2);
    tuff_builder_move_before(b, op);
    tuff_value *distance = tuff_build_binary(b, TUFF_SUBTRACT, y, x);
    tuff_value *result;
    if (is_fused) {
        result = tuff_build_apply(b, "math.fma", (tuff_value *[]){t, distance, x}, 3);
    } else {
        tuff_value *step = tuff_build_binary(b, TUFF_MULTIPLY, t, distance);
        result = tuff_build_binary(b, TUFF_ADD, x, step);
    }
    tuff_op_replace(b, op, &result, 1);
}

static void lower_toy(void *user, tuff_builder *b, tuff_op *root)
{
    (void)user;
    bool is_fused = tuff_builder_pass_option(b, "fuse") != NULL;
    for (tuff_op *op = tuff_op_walk(root, root), *next; op; op = next) {
        next = tuff_op_walk(op, root);
        if (strcmp(tuff_op_name(op), "toy.lerp") == 0)
            lower_lerp(b, op, is_fused);
    }
}

static tuff_status add_toy(tuff_context *context, void *user)
{
    (void)user;
    tuff_op_definition lerp = {
        .size = sizeof lerp, .name = "toy.lerp", .flags = TUFF_OP_IS_PURE, .verify = verify_lerp};
    tuff_pass_definition lower = {.size = sizeof lower,
                                  .name = "lower-toy",
                                  .summary = "Turn toy ops into arithmetic",
                                  .options = "fuse",
                                  .run = lower_toy};
    tuff_status status = tuff_context_add_op(context, &lerp);
    return status == TUFF_OK ? tuff_context_add_pass(context, &lower) : status;
}

int main(int argc, char **argv)
{
    return tuff_opt_main(argc, argv, add_toy, NULL);
}
