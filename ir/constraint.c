/* What each constraint on a type allows. */
#include "ir/constraint.h"

const tuff_type *tuff_implied_type(tuff_context *ctx, tuff_constraint constraint,
                                   const tuff_type *source)
{
    switch (constraint) {
    case TUFF_BOOL:
        return tuff_scalar_type(ctx, TUFF_I1);
    case TUFF_INT32:
        return tuff_scalar_type(ctx, TUFF_I32);
    case TUFF_AN_INDEX:
        return tuff_scalar_type(ctx, TUFF_INDEX);
    case TUFF_TOKEN:
        return tuff_intern_type(ctx, &(tuff_type){.kind = TUFF_TYPE_ASYNC_TOKEN});
    case TUFF_SAME_AS:
        return source;
    case TUFF_ELEMENT_OF:
        return source->element ? source->element : source;
    case TUFF_BOOL_SHAPED_AS: {
        const tuff_type *flag = tuff_scalar_type(ctx, TUFF_I1);
        return tuff_number_type(source) != source ? tuff_with_element(ctx, source, flag) : flag;
    }
    default:
        return NULL;
    }
}

static bool is_signless(const tuff_type *type)
{
    return tuff_is_integer_or_index(type) && type->variant == TUFF_SIGNLESS;
}

bool tuff_meets(const tuff_type *type, tuff_constraint constraint)
{
    const tuff_type *lane = tuff_lane_type(type);
    switch (constraint) {
    case TUFF_BOOL:
        return is_signless(type) && type->width == 1;
    case TUFF_INT32:
        return is_signless(type) && type->width == 32;
    case TUFF_AN_INDEX:
        return type->kind == TUFF_TYPE_INDEX;
    case TUFF_TOKEN:
        return type->kind == TUFF_TYPE_ASYNC_TOKEN;
    case TUFF_INTEGER_OR_INDEX:
        return is_signless(type);
    case TUFF_BOOL_LIKE:
        return is_signless(lane) && lane->width == 1;
    case TUFF_INTEGER_LIKE:
        return is_signless(lane);
    case TUFF_FIXED_INTEGER_LIKE:
        return is_signless(lane) && lane->kind == TUFF_TYPE_INTEGER;
    case TUFF_FLOAT_LIKE:
        return lane->kind == TUFF_TYPE_FLOAT;
    case TUFF_NUMBER_LIKE:
        return tuff_is_scalar(lane);
    case TUFF_A_VECTOR:
        return type->kind == TUFF_TYPE_VECTOR;
    case TUFF_A_MEMREF:
        return type->kind == TUFF_TYPE_MEMREF;
    case TUFF_ANY_MEMREF:
        return tuff_is_memref(type);
    case TUFF_A_TENSOR:
        return type->kind == TUFF_TYPE_TENSOR;
    case TUFF_ANY_TENSOR:
        return tuff_is_tensor(type);
    case TUFF_RANKED:
        return tuff_is_ranked(type);
    case TUFF_A_POINTER:
        return type->kind == TUFF_TYPE_SPIRV_POINTER;
    default:
        return true;
    }
}

const char *tuff_describe_constraint(tuff_constraint constraint)
{
    static const char *const descriptions[TUFF_SAME_AS] = {
        [TUFF_BOOL] = "'i1'",
        [TUFF_INT32] = "'i32'",
        [TUFF_AN_INDEX] = "'index'",
        [TUFF_TOKEN] = "'!gpu.async.token'",
        [TUFF_INTEGER_OR_INDEX] = "a signless integer or an index",
        [TUFF_BOOL_LIKE] = "an i1 or a vector of them",
        [TUFF_INTEGER_LIKE] = "a signless integer, an index or a vector of them",
        [TUFF_FIXED_INTEGER_LIKE] = "a signless integer or a vector of them",
        [TUFF_FLOAT_LIKE] = "a float or a vector of them",
        [TUFF_NUMBER_LIKE] = "a number or a vector of them",
        [TUFF_A_VECTOR] = "a vector",
        [TUFF_A_MEMREF] = "a ranked memref",
        [TUFF_ANY_MEMREF] = "a memref",
        [TUFF_A_TENSOR] = "a ranked tensor",
        [TUFF_ANY_TENSOR] = "a tensor",
        [TUFF_RANKED] = "a ranked tensor or memref",
        [TUFF_A_POINTER] = "a '!spirv.ptr'",
    };
    return descriptions[constraint];
}
