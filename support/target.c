/* Presets, and the rules that keep a target's features consistent. */
#include "support/target.h"

#include <string.h>

enum { NEVER = 255 };

typedef struct feature_row {
    const char *name;
    uint8_t needs, possible, guaranteed;
    bool desktop;
} feature_row;

/* A feature stands after the one that it needs, so one pass in order settles them all. */
static const feature_row features[TUFF_FEATURE_COUNT] = {
    {.name = "none"},
#define TUFF_FEATURE(name, source, needs, possible, guaranteed, desktop) \
    {#name, TUFF_FEATURE_##needs, possible, guaranteed, desktop},
#include "support/target.def"
};

enum {
    NVIDIA = TUFF_DRIVER_NVIDIA,
    MESA_22 = TUFF_DRIVER_MESA_22,
    MESA = TUFF_DRIVER_MESA,
    SWIFTSHADER = TUFF_DRIVER_SWIFTSHADER,
    OTHER = TUFF_DRIVER_OTHER
};

static const tuff_driver_fault faults[] = {
#define TUFF_FAULT(name, drivers, handling, symptom) {drivers, TUFF_FAULT_##handling, symptom},
#include "support/target.def"
};

enum { FIRST_FAULT = TUFF_FEATURE_COUNT - TUFF_COUNT(faults) };

typedef enum limit_column { VULKAN_1_0, VULKAN_1_4, DESKTOP } limit_column;

const char *tuff_feature_name(tuff_feature feature)
{
    return features[feature].name;
}

tuff_feature tuff_feature_named(const char *name, size_t length)
{
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++)
        if (strncmp(features[feature].name, name, length) == 0 && !features[feature].name[length])
            return feature;
    return TUFF_FEATURE_none;
}

const tuff_driver_fault *tuff_fault_of(tuff_feature feature)
{
    return (int)feature >= FIRST_FAULT ? &faults[feature - FIRST_FAULT] : NULL;
}

void tuff_target_add_costly_faults(tuff_target *target, const tuff_target *device)
{
    for (tuff_feature fault = (tuff_feature)FIRST_FAULT; fault < TUFF_FEATURE_COUNT; fault++)
        if (tuff_fault_of(fault)->handling == TUFF_FAULT_COSTLY)
            *tuff_feature_field(target, fault) |= tuff_target_has(device, fault);
}

static void drop_orphans(tuff_target *target)
{
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++)
        if (!tuff_target_has(target, features[feature].needs))
            *tuff_feature_field(target, feature) = false;
}

void tuff_target_set(tuff_target *target, tuff_feature feature, bool on)
{
    if (on) {
        for (; feature != TUFF_FEATURE_none; feature = features[feature].needs)
            *tuff_feature_field(target, feature) = true;
    } else if (feature != TUFF_FEATURE_none) {
        *tuff_feature_field(target, feature) = false;
        drop_orphans(target);
    }
}

void tuff_target_settle(tuff_target *target)
{
    /* What came with Vulkan 1.1 needs the SPIR-V that came with it. */
    bool is_modern = target->spirv_version >= TUFF_VERSION(1, 3);
    unsigned minor = is_modern ? TUFF_VERSION_MINOR(target->vulkan_version) : 0;
    for (tuff_feature feature = 1; feature < TUFF_FEATURE_COUNT; feature++)
        if (minor < features[feature].possible)
            *tuff_feature_field(target, feature) = false;
    if (target->spirv_version < TUFF_VERSION(1, 4))
        target->workgroupMemoryExplicitLayout = false;
    if (target->spirv_version >= TUFF_VERSION(1, 4))
        target->storageBufferStorageClass = true; /* BufferBlock is gone */
    drop_orphans(target);
    if (!target->cooperativeMatrix)
        target->matrix_shape_count = 0;
}

uint32_t tuff_spirv_version_of(uint32_t vulkan_version)
{
    static const uint8_t minors[] = {0, 3, 5, 6};
    return TUFF_VERSION(1, minors[tuff_min(TUFF_VERSION_MINOR(vulkan_version), 3)]);
}

/* A declared target's driver is unknown, so it may have any fault. */
static void init_declared(tuff_target *target, unsigned minor, limit_column column)
{
    memset(target, 0, sizeof *target);
    target->vulkan_version = TUFF_VERSION(1, minor);
    target->spirv_version = tuff_spirv_version_of(target->vulkan_version);
#define BRACED(x, y, z) \
    {                   \
        x, y, z         \
    }
#define TUFF_LIMIT(name, source, ...) target->name = (const uint32_t[]){__VA_ARGS__}[column];
#define TUFF_FAULT(name, drivers, handling, symptom) \
    target->name = TUFF_FAULT_##handling == TUFF_FAULT_CHEAP;
#define TUFF_AXES(name, source, a, b, c)                                              \
    memcpy(target->name, (const uint32_t[][3]){BRACED a, BRACED b, BRACED c}[column], \
           sizeof target->name);
#include "support/target.def"
#undef BRACED
}

void tuff_target_init_preset(tuff_target *target, unsigned minor)
{
    init_declared(target, minor, minor >= 4 ? VULKAN_1_4 : VULKAN_1_0);
    for (tuff_feature feature = 1; !tuff_fault_of(feature); feature++)
        *tuff_feature_field(target, feature) = minor >= features[feature].guaranteed;
}

void tuff_target_init_default(tuff_target *target)
{
    init_declared(target, 3, DESKTOP);
    for (tuff_feature feature = 1; !tuff_fault_of(feature); feature++)
        *tuff_feature_field(target, feature) = features[feature].desktop;
}

void tuff_target_init_spirv(tuff_target *target, uint32_t spirv_version)
{
    unsigned minor = 0;
    while (minor < 3 && tuff_spirv_version_of(TUFF_VERSION(1, minor)) < spirv_version)
        minor++;
    init_declared(target, minor, DESKTOP);
    target->spirv_version = spirv_version;
    target->storageBufferStorageClass = spirv_version >= TUFF_VERSION(1, 3);
}

const tuff_matrix_component tuff_matrix_components[TUFF_MATRIX_TYPE_COUNT] = {
    [TUFF_MATRIX_F16] = {"f16", TUFF_F16, false, TUFF_FEATURE_shaderFloat16},
    [TUFF_MATRIX_BF16] = {"bf16", TUFF_BF16, false, TUFF_FEATURE_shaderBFloat16CooperativeMatrix},
    [TUFF_MATRIX_F32] = {"f32", TUFF_F32},
    [TUFF_MATRIX_F64] = {"f64", TUFF_F64, false, TUFF_FEATURE_shaderFloat64},
    [TUFF_MATRIX_S8] = {"s8", TUFF_I8, false, TUFF_FEATURE_shaderInt8},
    [TUFF_MATRIX_S16] = {"s16", TUFF_I16, false, TUFF_FEATURE_shaderInt16},
    [TUFF_MATRIX_S32] = {"s32", TUFF_I32},
    [TUFF_MATRIX_U8] = {"u8", TUFF_I8, true, TUFF_FEATURE_shaderInt8},
    [TUFF_MATRIX_U16] = {"u16", TUFF_I16, true, TUFF_FEATURE_shaderInt16},
    [TUFF_MATRIX_U32] = {"u32", TUFF_I32, true},
};

bool tuff_target_has_matrix_shape(const tuff_target *target, tuff_matrix_shape shape)
{
    for (uint32_t i = 0; i < target->matrix_shape_count; i++)
        if (memcmp(&target->matrix_shapes[i], &shape, sizeof shape) == 0)
            return true;
    return false;
}

bool tuff_target_add_matrix_shape(tuff_target *target, tuff_matrix_shape shape)
{
    if (tuff_target_has_matrix_shape(target, shape))
        return true;
    if (target->matrix_shape_count == TUFF_MAX_MATRIX_SHAPES)
        return false;
    target->matrix_shapes[target->matrix_shape_count++] = shape;
    return true;
}

uint32_t tuff_target_least_subgroup(const tuff_target *target)
{
    return target->subgroupSize ? target->subgroupSize : target->minSubgroupSize;
}

uint32_t tuff_target_most_subgroup(const tuff_target *target)
{
    return target->subgroupSize ? target->subgroupSize : target->maxSubgroupSize;
}

static const struct {
    tuff_feature for_16_bits, independence; /* the features for 32 and 64 follow the first */
} float_modes[TUFF_FLOAT_MODE_COUNT] = {
    {TUFF_FEATURE_shaderSignedZeroInfNanPreserveFloat16, TUFF_FEATURE_none},
    {TUFF_FEATURE_shaderDenormPreserveFloat16, TUFF_FEATURE_denormBehaviorIndependence},
    {TUFF_FEATURE_shaderRoundingModeRTEFloat16, TUFF_FEATURE_roundingModeIndependence},
};

tuff_feature tuff_float_mode_feature(tuff_float_mode mode, unsigned width)
{
    return float_modes[mode].for_16_bits + width / 32;
}

tuff_feature tuff_float_mode_independence(tuff_float_mode mode)
{
    return float_modes[mode].independence;
}

unsigned tuff_target_float_widths(const tuff_target *target, tuff_float_mode mode)
{
    unsigned widths = 0;
    for (unsigned width = 16; width <= 64; width *= 2)
        widths |= tuff_target_has(target, tuff_float_mode_feature(mode, width)) ? width : 0;
    unsigned possible = (target->shaderFloat16 ? 16 : 0) | 32 | (target->shaderFloat64 ? 64 : 0);
    bool is_granted =
        tuff_target_has(target, float_modes[mode].independence) || (possible & ~widths) == 0;
    return is_granted ? widths : 0;
}

bool tuff_target_fills_subgroups(const tuff_target *target, uint32_t lanes, int64_t x_size)
{
    bool can_ask = target->computeFullSubgroups || target->spirv_version >= TUFF_VERSION(1, 6);
    return target->subgroupBasic && can_ask && lanes != 0 && x_size > 0 && x_size % lanes == 0;
}

uint32_t tuff_target_full_subgroup(const tuff_target *target, int64_t x_size)
{
    uint32_t lanes = target->subgroupSize;
    return tuff_target_fills_subgroups(target, lanes, x_size) ? lanes : 0;
}
