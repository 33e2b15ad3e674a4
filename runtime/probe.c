/* Asks a driver, by running a kernel, what Vulkan leaves open and has no query for. */
#include "runtime/probe.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#define COUNT(...) (sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
#define OP(name, ...) (1 + COUNT(__VA_ARGS__)) << SpvWordCountShift | SpvOp##name, __VA_ARGS__
#define BARE(name) 1 << SpvWordCountShift | SpvOp##name
#define CHARS(a, b, c, d) (a) | (b) << 8 | (c) << 16 | (uint32_t)(d) << 24

/* clang-format off */
enum {
    GLSL = 1, MAIN, VOID, MAIN_TYPE, FLOAT, INT, ZERO, VECTOR, BLOCK, BLOCK_POINTER, VECTOR_POINTER,
    BUFFER, START, PLACE, BOTH, X, Z, FUSED, RESULT, BOUND
};

/* buffer.x = fma(buffer.x, buffer.x, buffer.y) */
static const uint32_t fma_kernel[] = {
    SpvMagicNumber, 0x10000, 0, BOUND, 0,
    OP(Capability, SpvCapabilityShader),
    OP(ExtInstImport, GLSL, CHARS('G', 'L', 'S', 'L'), CHARS('.', 's', 't', 'd'), CHARS('.', '4', '5', '0'), 0),
    OP(MemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450),
    OP(EntryPoint, SpvExecutionModelGLCompute, MAIN, CHARS('f', 'm', 'a', 0)),
    OP(ExecutionMode, MAIN, SpvExecutionModeLocalSize, 1, 1, 1),
    OP(Decorate, BLOCK, SpvDecorationBufferBlock),
    OP(MemberDecorate, BLOCK, 0, SpvDecorationOffset, 0),
    OP(Decorate, BUFFER, SpvDecorationDescriptorSet, 0),
    OP(Decorate, BUFFER, SpvDecorationBinding, 0),
    OP(Decorate, FUSED, SpvDecorationNoContraction),
    OP(TypeVoid, VOID),
    OP(TypeFunction, MAIN_TYPE, VOID),
    OP(TypeFloat, FLOAT, 32),
    OP(TypeInt, INT, 32, 0),
    OP(Constant, INT, ZERO, 0),
    OP(TypeVector, VECTOR, FLOAT, 2),
    OP(TypeStruct, BLOCK, VECTOR),
    OP(TypePointer, BLOCK_POINTER, SpvStorageClassUniform, BLOCK),
    OP(TypePointer, VECTOR_POINTER, SpvStorageClassUniform, VECTOR),
    OP(Variable, BLOCK_POINTER, BUFFER, SpvStorageClassUniform),
    OP(Function, VOID, MAIN, SpvFunctionControlMaskNone, MAIN_TYPE),
    OP(Label, START),
    OP(AccessChain, VECTOR_POINTER, PLACE, BUFFER, ZERO),
    OP(Load, VECTOR, BOTH, PLACE),
    OP(CompositeExtract, FLOAT, X, BOTH, 0),
    OP(CompositeExtract, FLOAT, Z, BOTH, 1),
    OP(ExtInst, FLOAT, FUSED, GLSL, GLSLstd450Fma, X, X, Z),
    OP(CompositeConstruct, VECTOR, RESULT, FUSED, Z),
    OP(Store, PLACE, RESULT),
    BARE(Return),
    BARE(FunctionEnd),
};
/* clang-format on */

/* The square's last bit, 2^-24, is lost if it is rounded before the sum. */
tuff_status tuff_probe_fma(tuff_device *device, bool *is_split, tuff_failure *failure)
{
    float numbers[] = {1 + 0x1p-12F, -1 - 0x1p-11F};
    const tuff_argument argument = tuff_argument_host(numbers, sizeof numbers);
    tuff_kernel *kernel = NULL;
    tuff_stream *stream = NULL;
    tuff_status status =
        tuff_kernel_create(device, fma_kernel, sizeof fma_kernel, NULL, &kernel, failure);
    if (status == TUFF_OK)
        status = tuff_stream_create(device, NULL, &stream, failure);
    if (status == TUFF_OK)
        status = vulkanLaunch(stream, kernel, 1, 1, 1, &argument, 1);
    if (status == TUFF_OK)
        status = tuff_stream_synchronize(stream);
    if (status != TUFF_OK && stream)
        status = TUFF_FAIL(failure, status, "%s", tuff_stream_error(stream));
    tuff_stream_destroy(stream);
    tuff_kernel_destroy(kernel);
    *is_split = numbers[0] != 0x1p-24F;
    return status;
}
