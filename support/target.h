/* What a device supports, as one declared value. The compiler reads it and never asks a driver.
 * Nothing here jumps, and only reading a file allocates. */
#ifndef TUFF_SUPPORT_TARGET_H
#define TUFF_SUPPORT_TARGET_H

#include "support/common.h"

#define TUFF_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)
#define TUFF_VERSION_MINOR(version) ((unsigned)((version) >> 8 & 0xff))

enum {
    TUFF_LAST_VULKAN_MINOR = 4,
    TUFF_MAX_MATRIX_SHAPES = 48,
    TUFF_TARGET_TEXT_MAX = 8192 /* holds any target, as a line or as a file */
};

typedef enum tuff_feature {
    TUFF_FEATURE_none, /* every target has it */
#define TUFF_FEATURE(name, ...) TUFF_FEATURE_##name,
#include "support/target.def"
    TUFF_FEATURE_COUNT
} tuff_feature;

/* The drivers whose faults are known. */
typedef enum tuff_known_driver {
    TUFF_DRIVER_NVIDIA = 1,
    TUFF_DRIVER_MESA_22 = 2, /* lavapipe, until a release that is known to be better */
    TUFF_DRIVER_MESA = 4,    /* lavapipe from 26.2 */
    TUFF_DRIVER_SWIFTSHADER = 8,
    TUFF_DRIVER_OTHER = 16
} tuff_known_driver;

typedef enum tuff_fault_handling {
    TUFF_FAULT_CHEAP = 1,
    TUFF_FAULT_COSTLY,
    TUFF_FAULT_AT_LOAD
} tuff_fault_handling;

/* A row of support/faults.def. */
typedef struct tuff_driver_fault {
    unsigned drivers;
    tuff_fault_handling handling;
    const char *symptom;
} tuff_driver_fault;

typedef enum tuff_matrix_type {
    TUFF_MATRIX_F16,
    TUFF_MATRIX_F32,
    TUFF_MATRIX_F64,
    TUFF_MATRIX_S8,
    TUFF_MATRIX_S16,
    TUFF_MATRIX_S32,
    TUFF_MATRIX_U8,
    TUFF_MATRIX_U16,
    TUFF_MATRIX_U32,
    TUFF_MATRIX_BF16,
    TUFF_MATRIX_TYPE_COUNT
} tuff_matrix_type;

typedef struct tuff_matrix_component {
    const char *name;
    tuff_scalar scalar;
    bool is_unsigned;
    tuff_feature feature; /* without which a kernel cannot have the type */
} tuff_matrix_component;

extern const tuff_matrix_component tuff_matrix_components[TUFF_MATRIX_TYPE_COUNT];

/* A product that a subgroup can compute, without saturation: a (m x k) * b (k x n) + c. */
typedef struct tuff_matrix_shape {
    uint32_t m, n, k;
    tuff_matrix_type a, b, c, result;
} tuff_matrix_shape;

/* Each feature is a bool and each limit a uint32_t, under its Vulkan name. */
typedef struct tuff_target {
    uint32_t vulkan_version, spirv_version; /* made by TUFF_VERSION, as in a SPIR-V header */
#define TUFF_LIMIT(name, ...) uint32_t name;
#define TUFF_AXES(name, ...) uint32_t name[3];
#include "support/target.def"
    union {
        struct {
#define TUFF_FEATURE(name, ...) bool name;
#include "support/target.def"
        };
        bool features[TUFF_FEATURE_COUNT - 1]; /* the same, in the order of tuff_feature */
    };
    uint32_t matrix_shape_count; /* 0 without cooperativeMatrix */
    tuff_matrix_shape matrix_shapes[TUFF_MAX_MATRIX_SHAPES];
} tuff_target;

/* Only what Vulkan 1.`minor` guarantees. */
void tuff_target_init_preset(tuff_target *target, unsigned minor);

/* What today's desktop GPUs and current lavapipe have in common. */
void tuff_target_init_default(tuff_target *target);

/* Where a #spirv.target_env starts: the default's limits, the first Vulkan that takes this version
 * of SPIR-V, and no feature that would have to be declared. */
void tuff_target_init_spirv(tuff_target *target, uint32_t spirv_version);

/* The last version of SPIR-V that every device of a Vulkan version takes. */
uint32_t tuff_spirv_version_of(uint32_t vulkan_version);

const char *tuff_feature_name(tuff_feature feature);
tuff_feature tuff_feature_named(const char *name, size_t length); /* or TUFF_FEATURE_none */

static inline bool *tuff_feature_field(tuff_target *target, tuff_feature feature)
{
    return &target->features[feature - 1];
}

static inline bool tuff_target_has(const tuff_target *target, tuff_feature feature)
{
    return feature == TUFF_FEATURE_none || target->features[feature - 1];
}

/* NULL unless the feature is a driver's fault. */
const tuff_driver_fault *tuff_fault_of(tuff_feature feature);
/* Turns on the costly faults that `device` has, so that the device will not refuse the code. */
void tuff_target_add_costly_faults(tuff_target *target, const tuff_target *device);

/* Turning a feature on turns on what it needs; turning it off turns off what needs it. */
void tuff_target_set(tuff_target *target, tuff_feature feature, bool on);

/* Turns off each feature that the target's versions, or the lack of another feature, rule out.
 * Call it after changing fields; the functions that make a target do so themselves. */
void tuff_target_settle(tuff_target *target);

bool tuff_target_has_matrix_shape(const tuff_target *target, tuff_matrix_shape shape);

/* False if the list is full. */
bool tuff_target_add_matrix_shape(tuff_target *target, tuff_matrix_shape shape);

/* Whether a kernel can reach a buffer by its address, with no descriptor. */
static inline bool tuff_target_has_addresses(const tuff_target *target)
{
    return target->bufferDeviceAddress && target->shaderInt64;
}

/* The smallest and the largest subgroup that a kernel may find itself in. */
uint32_t tuff_target_least_subgroup(const tuff_target *target);
uint32_t tuff_target_most_subgroup(const tuff_target *target);

typedef enum tuff_float_mode {
    TUFF_PRESERVE_SPECIALS, /* signed zeros, infinities and NaNs */
    TUFF_PRESERVE_SUBNORMALS,
    TUFF_ROUND_TO_EVEN,
    TUFF_FLOAT_MODE_COUNT
} tuff_float_mode;

/* The feature that gives a mode to floats of 16, 32 or 64 bits. */
tuff_feature tuff_float_mode_feature(tuff_float_mode mode, unsigned width);
/* The feature without which all of a kernel's widths have the mode, or none does. */
tuff_feature tuff_float_mode_independence(tuff_float_mode mode);
/* The widths, as a sum, that get the mode in any kernel. */
unsigned tuff_target_float_widths(const tuff_target *target, tuff_float_mode mode);

/* Whether every subgroup is sure to be full, where they have at most `lanes` lanes. */
bool tuff_target_fills_subgroups(const tuff_target *target, uint32_t lanes, int64_t x_size);
/* The size of the subgroups of a workgroup that is `x_size` wide, if the target pins it and all are
 * sure to be full; else 0. The runtime holds the device to both. */
uint32_t tuff_target_full_subgroup(const tuff_target *target, int64_t x_size);

/* Reads `vulkan1.2`, `android2022`, `default`, `native` or `@FILE`, followed by changes such as
 * `,+shaderInt64,-subgroupBallot,maxPushConstantsSize=256`; or the whole text of a target file.
 * `native` is a device's target, or NULL where there is none. A failure leaves `*target` alone and
 * writes a message to `error`. */
tuff_status tuff_target_parse(tuff_target *target, const char *text, const tuff_target *native,
                              char *error, size_t error_capacity);

/* Both write text that tuff_target_parse reads back, as snprintf does. The line names a preset and
 * what differs from it. The file lists everything, under a comment that gives `title`. */
size_t tuff_target_format(const tuff_target *target, char *text, size_t capacity);
size_t tuff_target_format_file(const tuff_target *target, const char *title, char *text,
                               size_t capacity);

#endif
