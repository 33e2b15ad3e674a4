/* What SPIR-V's capabilities and extensions ask of a target. The emitter, the reader of
 * #spirv.target_env and the runtime's check of a module all use this one table. */
#ifndef TUFF_SUPPORT_CAPABILITY_H
#define TUFF_SUPPORT_CAPABILITY_H

#include "support/target.h"

#include <spirv/unified1/spirv.h>

typedef struct tuff_capability {
    SpvCapability code;
    const char *name;
    tuff_feature feature;
    const char *extension; /* NULL if it never needs one */
    uint32_t core_version; /* of SPIR-V: from here on it needs no extension */
} tuff_capability;

/* NULL for a capability that tuff does not know. Several features may each allow one capability;
 * the row is then one that `target` has, if it has any. So a module may declare the capability
 * exactly when tuff_target_has(target, row->feature), and that is the feature to name if not. */
const tuff_capability *tuff_capability_find(const tuff_target *target, SpvCapability code);

/* The OpExtension that goes with the capability in this version of SPIR-V, or NULL. */
const char *tuff_capability_extension(const tuff_capability *capability, uint32_t spirv_version);

/* What an OpExtension asks for beyond its capabilities; for most that is TUFF_FEATURE_none. */
tuff_feature tuff_extension_feature(const char *extension);

/* Turns on what a capability or an extension in a #spirv.target_env stands for. False for a name
 * that tuff has no use for. Call tuff_target_settle after the last. */
bool tuff_target_declare(tuff_target *target, const char *name, size_t length);

/* Turns off the features that this build's SPIR-V headers are too old to spell. */
void tuff_target_limit_to_build(tuff_target *target);

#endif
