/* Targets: presets, changes, files and capabilities. */
#include "support/capability.h"
#include "support/system.h"
#include "test/unit/unit.h"

#include <string.h>

#define FILE_PATH TUFF_BINARY_DIR "/test/unit/saved.target"

static tuff_target parse(const char *text)
{
    tuff_target target;
    char error[256];
    ck_assert_msg(tuff_target_parse(&target, text, NULL, error, sizeof error) == TUFF_OK, "%s",
                  error);
    return target;
}

static void expect_line(const char *text, const char *expected)
{
    tuff_target target = parse(text);
    char line[TUFF_TARGET_TEXT_MAX];
    tuff_target_format(&target, line, sizeof line);
    ck_assert_str_eq(line, expected);
}

static void expect_error(const char *text, const char *expected)
{
    tuff_target target;
    char error[256];
    ck_assert_int_ne(tuff_target_parse(&target, text, NULL, error, sizeof error), TUFF_OK);
    ck_assert_msg(strstr(error, expected), "'%s' lacks '%s'", error, expected);
}

START_TEST(presets_hold_only_what_is_guaranteed)
{
    tuff_target oldest = parse("vulkan1.0"), middle = parse("vulkan1.2"),
                newest = parse("vulkan1.4");
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++) {
        const tuff_driver_fault *fault = tuff_fault_of(feature);
        bool is_cheap_fault = fault && fault->handling == TUFF_FAULT_CHEAP;
        ck_assert(tuff_target_has(&oldest, feature) == is_cheap_fault);
    }
    ck_assert(oldest.maxComputeWorkGroupInvocations == 128 &&
              newest.maxComputeWorkGroupInvocations == 256);
    ck_assert(middle.spirv_version == TUFF_VERSION(1, 5) && middle.subgroupBasic &&
              !middle.subgroupBallot);
    ck_assert(newest.shaderInt8 && !newest.shaderInt64 &&
              newest.maxPerStageDescriptorStorageBuffers == 4);
}
END_TEST

START_TEST(changes_keep_features_consistent)
{
    expect_line(" vulkan1.1, +shaderInt64 ,,maxComputeWorkGroupSize=64x2x1",
                "vulkan1.1,+shaderInt64,maxComputeWorkGroupSize=64x2x1");
    expect_line("vulkan1.0,+index64", "vulkan1.0,+shaderInt64,+index64");
    expect_line("vulkan1.0,+index64,-shaderInt64", "vulkan1.0");
    expect_line("vulkan1.0,+subgroupBallot,+cooperativeMatrix", "vulkan1.0");
    expect_line("vulkan1.1,spirvVersion=1.4,maxComputeWorkGroupCount=9",
                "vulkan1.1,spirvVersion=1.4,maxComputeWorkGroupCount=9x9x9");
    expect_line("vulkan1.3,matrix=8x8x8:f16:f16:f32:f32",
                "vulkan1.3,+cooperativeMatrix,matrix=8x8x8:f16:f16:f32:f32");
    expect_line("vulkan1.3,matrix=8x8x8:f16:f16:f32:f32,-vulkanMemoryModel",
                "vulkan1.3,-vulkanMemoryModel,-vulkanMemoryModelDeviceScope");

    tuff_target device = parse("default"), changed;
    ck_assert_int_eq(tuff_target_parse(&changed, "native,apiVersion=1.0", &device, NULL, 0),
                     TUFF_OK);
    ck_assert(changed.shaderFloat64 && !changed.subgroupShuffle &&
              changed.spirv_version == TUFF_VERSION(1, 0));
}
END_TEST

START_TEST(the_fullest_target_fits_and_reads_back)
{
    tuff_target full = parse("default,subgroupSize=32");
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++)
        tuff_target_set(&full, feature, true);
    for (uint32_t i = 0; i < TUFF_MAX_MATRIX_SHAPES; i++)
        ck_assert(tuff_target_add_matrix_shape(
            &full, (tuff_matrix_shape){UINT32_MAX - i, UINT32_MAX, UINT32_MAX}));
    char text[TUFF_TARGET_TEXT_MAX];
    for (int as_file = 0; as_file < 2; as_file++) {
        size_t length = as_file ? tuff_target_format_file(&full, "a, phone\n#2", text, sizeof text)
                                : tuff_target_format(&full, text, sizeof text);
        ck_assert_uint_lt(length, sizeof text);
        tuff_target again = parse(text);
        ck_assert_mem_eq(&again, &full, sizeof full);
    }
}
END_TEST

START_TEST(reads_a_file_however_it_was_saved)
{
    static const char *const texts[] = {
        "tuff-target 1\nvulkan1.1\n+shaderInt8\n",
        "\xef\xbb\xbf# a phone\r\ntuff-target 1\r\n\r\nvulkan1.1 # or so\r\n\t+ shaderInt8",
        "tuff-target 1\rvulkan1.1, +shaderInt8\r#",
    };
    const char *expected = "vulkan1.1,+shaderInt8,+shaderInt64";
    for (size_t i = 0; i < TUFF_COUNT(texts); i++) {
        ck_assert(tuff_system_replace_file(FILE_PATH, texts[i], strlen(texts[i])));
        expect_line("@" FILE_PATH ",+shaderInt64", expected);
    }
    char wide[128] = "\xff\xfe";
    for (size_t i = 0; texts[0][i]; i++)
        wide[2 + 2 * i] = texts[0][i];
    ck_assert(tuff_system_replace_file(FILE_PATH, wide, 2 + 2 * strlen(texts[0])));
    expect_error("@" FILE_PATH, "it is not UTF-8 text");

    const char *wrong = "tuff-target 1\r\nvulkan1.1\r\n# note\r\n+shaderint8\r\n";
    ck_assert(tuff_system_replace_file(FILE_PATH, wrong, strlen(wrong)));
    expect_error("@" FILE_PATH,
                 "saved.target:4: unknown target feature 'shaderint8'; did you mean 'shaderInt8'?");
    ck_assert(tuff_system_replace_file(FILE_PATH, "", 0));
    expect_error("@" FILE_PATH, "not a target file");
}
END_TEST

START_TEST(says_what_is_wrong)
{
    static const char *const cases[][2] = {
        {"", "a target starts with vulkan1.0 to vulkan1.4"},
        {"vulkan1.5", "unknown target 'vulkan1.5'"},
        {"native", "needs a device"},
        {"@absent.target", "cannot read the target file 'absent.target'"},
        {"@" TUFF_SOURCE_DIR, "cannot read the target file"},
        {"tuff-target 2\nvulkan1.0", "has version 2"},
        {"vulkan1.1,shaderInt64", "write +shaderInt64 or -shaderInt64"},
        {"vulkan1.1,+maxPushConstantsSize", "write maxPushConstantsSize=NUMBER"},
        {"vulkan1.1,maxPushConstantSize=1", "did you mean 'maxPushConstantsSize'?"},
        {"vulkan1.1,maxPushConstantsSize=-1", "a whole number"},
        {"vulkan1.1,maxPushConstantsSize=4294967296", "below 2^32"},
        {"vulkan1.1,maxComputeWorkGroupSize=1x2", "XxYxZ"},
        {"vulkan1.1,subgroupSize=24", "a power of two"},
        {"vulkan1.1,minSubgroupSize=64,maxSubgroupSize=32", "above maxSubgroupSize"},
        {"vulkan1.0,spirvVersion=1.3", "1.0 to 1.0"},
        {"vulkan1.3,matrix=8x8x8:f16", "MxNxK:A:B:C:RESULT"},
    };
    for (size_t i = 0; i < TUFF_COUNT(cases); i++)
        expect_error(cases[i][0], cases[i][1]);
}
END_TEST

START_TEST(maps_capabilities_to_features_and_extensions)
{
    tuff_target target;
    tuff_target_init_spirv(&target, TUFF_VERSION(1, 3));
    static const char *const names[] = {"Int64Atomics", "DotProductKHR", "Int", "Geometry",
                                        "SPV_KHR_maximal_reconvergence"};
    for (size_t i = 0; i < TUFF_COUNT(names); i++)
        tuff_target_declare(&target, names[i], strlen(names[i]));
    tuff_target_settle(&target);
    ck_assert(target.shaderInt64 && target.shaderIntegerDotProduct &&
              target.shaderMaximalReconvergence);
    ck_assert(!target.shaderInt8 && !target.subgroupBasic &&
              target.vulkan_version == TUFF_VERSION(1, 1));

    target.shaderBufferInt64Atomics = false;
    ck_assert_int_eq(tuff_capability_find(&target, SpvCapabilityInt64Atomics)->feature,
                     TUFF_FEATURE_shaderSharedInt64Atomics);
    const tuff_capability *bytes =
        tuff_capability_find(&target, SpvCapabilityStorageBuffer8BitAccess);
    ck_assert_str_eq(tuff_feature_name(bytes->feature), "storageBuffer8BitAccess");
    ck_assert_str_eq(tuff_capability_extension(bytes, TUFF_VERSION(1, 4)), "SPV_KHR_8bit_storage");
    ck_assert_ptr_null(tuff_capability_extension(bytes, TUFF_VERSION(1, 5)));
    ck_assert_ptr_null(tuff_capability_find(&target, SpvCapabilityGeometry));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, presets_hold_only_what_is_guaranteed);
    tcase_add_test(tests, changes_keep_features_consistent);
    tcase_add_test(tests, the_fullest_target_fits_and_reads_back);
    tcase_add_test(tests, reads_a_file_however_it_was_saved);
    tcase_add_test(tests, says_what_is_wrong);
    tcase_add_test(tests, maps_capabilities_to_features_and_extensions);
}
