/* What keeps a device's floats to IEEE's rules: execution modes, and decorations of instructions.
 */
#include "backend/spirv/emitter.h"
#include "ir/dialect/arith.h"

#include <spirv/unified1/GLSL.std.450.h>

static bool sets_each_flag(const tuff_emitter *e)
{
    return e->target->shaderFloatControls2 && !e->module->flags.fast_math;
}

static uint32_t float_width(const tuff_type *type)
{
    while (type->element)
        type = type->element;
    return type->kind == TUFF_TYPE_FLOAT && type->variant != TUFF_BRAIN_FLOAT ? type->width : 0;
}

static bool only_moves_bits(SpvOp code)
{
    return code == SpvOpSelect || code == SpvOpAccessChain || code == SpvOpAtomicExchange ||
           (code >= SpvOpCompositeConstruct && code <= SpvOpCompositeInsert) ||
           (code >= SpvOpGroupNonUniformShuffle && code <= SpvOpGroupNonUniformShuffleDown) ||
           code == SpvOpGroupNonUniformQuadSwap || code == SpvOpGroupNonUniformRotateKHR ||
           (code >= SpvOpSampledImage && code <= SpvOpImageQuerySize);
}

static bool is_exact(const tuff_op *op)
{
    return op->code == TUFF_ARITH_EXTF || op->info->spirv == SpvOpFNegate ||
           op->info->glsl == GLSLstd450FAbs;
}

/* Without a decoration, drivers fuse, reorder and skip roundings. */
static bool must_not_contract(const tuff_op *op)
{
    SpvOp code = op->info->spirv;
    if (code == SpvOpFDiv)
        return !tuff_may_divide_loosely(op);
    bool contracts = code == SpvOpFAdd || code == SpvOpFSub || code == SpvOpFMul ||
                     code == SpvOpFRem || code == SpvOpFNegate || code == SpvOpFConvert ||
                     op->info->glsl == GLSLstd450Fma;
    return contracts && !tuff_has_fastmath(op, TUFF_FAST_CONTRACT);
}

#ifdef TUFF_HAVE_FLOAT_CONTROLS2
static void decorate_with_flags(tuff_emitter *e, const tuff_op *op, uint32_t id)
{
    static const uint32_t masks[][2] = {
        {TUFF_FAST_NNAN, SpvFPFastMathModeNotNaNMask},
        {TUFF_FAST_NINF, SpvFPFastMathModeNotInfMask},
        {TUFF_FAST_NSZ, SpvFPFastMathModeNSZMask},
        {TUFF_FAST_CONTRACT, SpvFPFastMathModeAllowContractMask},
        {TUFF_FAST_REASSOC, SpvFPFastMathModeAllowReassocMask},
        {TUFF_FAST_CONTRACT | TUFF_FAST_REASSOC, SpvFPFastMathModeAllowTransformMask},
    };
    uint32_t mask = 0;
    for (size_t i = 0; i < TUFF_COUNT(masks); i++)
        mask |= tuff_has_fastmath(op, masks[i][0]) ? masks[i][1] : 0;
    if (op->code == TUFF_ARITH_DIVF && tuff_may_divide_loosely(op))
        mask |= SpvFPFastMathModeAllowRecipMask;
    if (mask != 0)
        tuff_decorate_with(e, id, SpvDecorationFPFastMathMode, mask);
}

static void allow_nothing_by_default(tuff_emitter *e, uint32_t function)
{
    static const tuff_scalar floats[] = {TUFF_F16, TUFF_F32, TUFF_F64};
    tuff_need_capability(e, SpvCapabilityFloatControls2, "float controls");
    for (size_t i = 0; i < TUFF_COUNT(floats); i++) {
        if (!(e->float_widths & 16U << i))
            continue;
        uint32_t type = tuff_scalar_type_id(e, floats[i]);
        tuff_put(e, TUFF_SECTION_ENTRY, SpvOpExecutionModeId,
                 TUFF_WORDS(function, SpvExecutionModeFPFastMathDefault, type, tuff_word_id(e, 0)));
    }
}
#else /* no target of this build has the feature */
#define decorate_with_flags(e, op, id) (void)0
#define allow_nothing_by_default(e, function) (void)0
#endif

void tuff_control_floats(tuff_emitter *e, const tuff_op *op, uint32_t id)
{
    if (e->float_widths == 0 || id == 0 || op->operand_count == 0)
        return;
    uint32_t result = float_width(tuff_result(op)->type);
    uint32_t widths = result | float_width(tuff_operand(op, 0)->type);
    if (widths == 0 || only_moves_bits(op->info->spirv))
        return;
    e->mode_widths[TUFF_PRESERVE_SUBNORMALS] |= widths;
    e->mode_widths[TUFF_ROUND_TO_EVEN] |= is_exact(op) ? 0 : result;
    if (sets_each_flag(e))
        decorate_with_flags(e, op, id);
    else if (tuff_lane_type(tuff_result(op)->type)->kind == TUFF_TYPE_FLOAT &&
             must_not_contract(op))
        tuff_decorate(e, id, SpvDecorationNoContraction);
}

/* A width has a mode only if some instruction is the better for it, or if the device may give a
 * kernel's widths no different modes. */
static void emit_mode(tuff_emitter *e, uint32_t function, tuff_float_mode mode)
{
    static const uint32_t codes[TUFF_FLOAT_MODE_COUNT][2] = {
        {SpvExecutionModeSignedZeroInfNanPreserve, SpvCapabilitySignedZeroInfNanPreserve},
        {SpvExecutionModeDenormPreserve, SpvCapabilityDenormPreserve},
        {SpvExecutionModeRoundingModeRTE, SpvCapabilityRoundingModeRTE},
    };
    tuff_feature independence = tuff_float_mode_independence(mode);
    uint32_t granted = tuff_target_float_widths(e->target, mode);
    uint32_t widths = e->mode_widths[mode] & granted;
    if (widths != 0 && !tuff_target_has(e->target, independence))
        widths = e->float_widths & granted;
    else if (widths != 0 && widths != e->float_widths)
        e->needs[independence] = true;
    for (unsigned width = 16; width <= 64; width *= 2) {
        if (!(widths & width))
            continue;
        tuff_need_feature(e, tuff_float_mode_feature(mode, width), "float controls");
        tuff_need_capability(e, codes[mode][1], "float controls");
        tuff_put(e, TUFF_SECTION_ENTRY, SpvOpExecutionMode,
                 TUFF_WORDS(function, codes[mode][0], width));
    }
}

void tuff_emit_float_modes(tuff_emitter *e, uint32_t function)
{
    if (e->float_widths == 0 || e->module->flags.fast_math)
        return;
    if (sets_each_flag(e)) {
        allow_nothing_by_default(e, function);
    } else {
        e->mode_widths[TUFF_PRESERVE_SPECIALS] = e->float_widths;
        e->unpreserved_widths =
            e->float_widths & ~tuff_target_float_widths(e->target, TUFF_PRESERVE_SPECIALS);
    }
    for (tuff_float_mode mode = 0; mode < TUFF_FLOAT_MODE_COUNT; mode++)
        emit_mode(e, function, mode);
}
