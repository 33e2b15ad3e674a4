/* Targets from Khronos's Vulkan Profiles, and those that have names of their own. */
#ifndef TUFF_SUPPORT_TARGET_PROFILE_H
#define TUFF_SUPPORT_TARGET_PROFILE_H

#include "support/json.h"
#include "support/target.h"

/* A row of support/profiles.def as a line of target text; NULL if none has that name. */
const char *tuff_named_target(const char *name);
/* Their short names, with commas between. */
extern const char tuff_target_names[];

/* What every device with the profile has. `name` may be NULL if the text holds only one. Returns
 * NULL, or what is wrong, in the reader's arena. */
const char *tuff_read_profile(tuff_target *target, tuff_json json, const char *name);

#endif
