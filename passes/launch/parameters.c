/* Changing a kernel's parameters together with its launches. */
#include "passes/launch/parameters.h"

void tuff_retype_parameter(tuff_builder *b, const tuff_launches *launches, tuff_value *parameter,
                           const tuff_type *type, tuff_opcode cast)
{
    tuff_op *kernel = launches->kernel;
    tuff_at_start(b, parameter->block);
    b->location = kernel->location;
    tuff_op *back = tuff_make_plain(b, cast, TUFF_VALUES(parameter), TUFF_TYPES(parameter->type));
    tuff_replace_uses(parameter, tuff_result(back));
    tuff_set_operand(back, 0, parameter);
    parameter->type = type;
    tuff_types inputs = tuff_types_of(b->module, tuff_leading_arguments(kernel));
    tuff_set(kernel, TUFF_KEY_FUNCTION_TYPE,
             tuff_attr_for_type(b->ctx, tuff_function_type(b->ctx, inputs, TUFF_NO_TYPES)));
    for (uint32_t i = 0; i < launches->ops.count; i++) {
        tuff_op *launch = launches->ops.items[i];
        uint32_t number = tuff_operand_for(launch, parameter);
        tuff_before(b, launch);
        tuff_set_operand(launch, number, tuff_cast(b, cast, tuff_operand(launch, number), type));
    }
}
