/* Validates and disassembles SPIR-V through the C API of SPIRV-Tools. */
#include "tuff/validate.h"

#include "support/system.h"
#include "support/target.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>

static tuff_status fail(tuff_failure *failure, tuff_status status, const char *message)
{
    if (failure)
        snprintf(failure->message, sizeof failure->message, "%s", message);
    return status;
}

/* tuff-opt loads a shared SPIRV-Tools only when it is asked for, since that and the C++ library
 * take half the time of a process that compiles one kernel. */
#ifdef TUFF_SPIRV_TOOLS_FILE
static void *load_tools(tuff_failure *failure)
{
    const char *reason = NULL;
    void *library = tuff_system_load_library(TUFF_SPIRV_TOOLS_FILE, &reason);
    if (!library)
        fail(failure, TUFF_UNSUPPORTED, reason);
    return library;
}

#define HAS_TOOLS(failure) (load_tools(failure) != NULL)
#define SPV(name) ((__typeof__(&(name)))(uintptr_t)tuff_system_find_symbol(load_tools(NULL), #name))
#else
#define HAS_TOOLS(failure) true
#define SPV(name) name
#endif

/* Takes the diagnostic. */
static tuff_status status_of(spv_result_t result, spv_diagnostic diagnostic, tuff_failure *failure)
{
    tuff_status status = TUFF_OK;
    if (result != SPV_SUCCESS)
        status = fail(failure, result == SPV_ERROR_OUT_OF_MEMORY ? TUFF_NO_MEMORY : TUFF_INVALID,
                      diagnostic ? diagnostic->error : "this is not valid SPIR-V");
    SPV(spvDiagnosticDestroy)(diagnostic);
    return status;
}

/* A SPIRV-Tools that predates the target's Vulkan has the same rules under an earlier name. */
static spv_target_env environment_of(const tuff_target *target)
{
    unsigned minor = TUFF_VERSION_MINOR(target->vulkan_version);
    if (minor == 1 && target->spirv_version == TUFF_VERSION(1, 4))
        return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
    char name[32];
    snprintf(name, sizeof name, "vulkan1.%u", minor);
    spv_target_env environment;
    return SPV(spvParseTargetEnv)(name, &environment) ? environment : SPV_ENV_VULKAN_1_3;
}

static spv_validator_options options_for(const tuff_target *target)
{
    spv_validator_options options = SPV(spvValidatorOptionsCreate)();
    SPV(spvValidatorOptionsSetScalarBlockLayout)(options, target->scalarBlockLayout);
    SPV(spvValidatorOptionsSetUniformBufferStandardLayout)
    (options, target->uniformBufferStandardLayout);
    SPV(spvValidatorOptionsSetAllowLocalSizeId)(options, target->maintenance4);
#ifdef TUFF_HAVE_WIDE_BITWISE_OPTION
    SPV(spvValidatorOptionsSetAllowVulkan32BitBitwise)(options, target->maintenance9);
#endif
    return options;
}

tuff_status tuff_validate(const uint32_t *words, size_t word_count, const char *target,
                          tuff_failure *failure)
{
    tuff_target declared;
    tuff_failure problem;
    tuff_status status = tuff_target_parse(&declared, target ? target : "default", NULL,
                                           problem.message, sizeof problem.message);
    if (status != TUFF_OK)
        return fail(failure, status, problem.message);
    if (!words)
        return fail(failure, TUFF_INVALID, "tuff_validate: the words are NULL");
    if (!HAS_TOOLS(failure))
        return TUFF_UNSUPPORTED;

    spv_context context = SPV(spvContextCreate)(environment_of(&declared));
    spv_validator_options options = options_for(&declared);
    spv_const_binary_t binary = {words, word_count};
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = SPV(spvValidateWithOptions)(context, options, &binary, &diagnostic);
    SPV(spvValidatorOptionsDestroy)(options);
    SPV(spvContextDestroy)(context);
    return status_of(result, diagnostic, failure);
}

tuff_status tuff_disassemble(const uint32_t *words, size_t word_count,
                             void (*take)(void *user, const char *text, size_t length), void *user,
                             tuff_failure *failure)
{
    if (!words || !take)
        return fail(failure, TUFF_INVALID, "tuff_disassemble: the words or the callback are NULL");
    if (!HAS_TOOLS(failure))
        return TUFF_UNSUPPORTED;
    const uint32_t style =
        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_context context = SPV(spvContextCreate)(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spv_diagnostic diagnostic = NULL;
    spv_result_t result =
        SPV(spvBinaryToText)(context, words, word_count, style, &text, &diagnostic);
    if (result == SPV_SUCCESS)
        take(user, text->str, text->length);
    SPV(spvTextDestroy)(text);
    SPV(spvContextDestroy)(context);
    return status_of(result, diagnostic, failure);
}
