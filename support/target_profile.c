/* A profile names a version of Vulkan, other profiles and blocks of capabilities. A block holds
 * Vulkan's own structs, whose members have the names that a target uses. So all of it is searched
 * for those names, whichever struct of whichever version they are in. */
#include "support/target_profile.h"

#include <stdio.h>
#include <string.h>

enum { MOST_DEPTH = 8, MOST_PROFILES = 32 /* that one may require, all told */ };

const char tuff_target_names[] =
#define TUFF_PROFILE(name, ...) ", " name
#include "support/profiles.def"
#undef TUFF_PROFILE
    ;

const char *tuff_named_target(const char *name)
{
    static const struct {
        const char *names[3], *text;
    } rows[] = {
#define TUFF_PROFILE(name, official, former, text) {{name, official, former}, text},
#include "support/profiles.def"
#undef TUFF_PROFILE
    };
    for (size_t i = 0; i < TUFF_COUNT(rows); i++)
        for (size_t k = 0; k < TUFF_COUNT(rows[i].names); k++)
            if (rows[i].names[k] && strcmp(rows[i].names[k], name) == 0)
                return rows[i].text;
    return NULL;
}

typedef struct reader {
    tuff_target *target;
    tuff_json file;
    const char *problem;
    uint32_t profiles_read;
    /* A device's own profile gives its subgroup sizes. In any other they only bound some size. */
    bool is_device, can_pin_subgroups;
    tuff_target sizes;
} reader;

/* Moves to the value of an object's member. */
static bool find(tuff_json *json, const char *name)
{
    uint32_t count = 0;
    for (const char *member; (member = tuff_json_member(json, &count)); tuff_json_skip(json))
        if (strcmp(member, name) == 0)
            return true;
    return false;
}

/* It leaves other features alone: the one that this needs may come later in the file. */
static void set_feature(tuff_target *target, tuff_feature feature, bool on)
{
    if (feature != TUFF_FEATURE_none && !tuff_fault_of(feature))
        *tuff_feature_field(target, feature) = on;
}

static void raise_limit(uint32_t *limit, int64_t least)
{
    *limit = (uint32_t)tuff_min(tuff_max(*limit, least), UINT32_MAX);
}

static uint32_t *limit_named(reader *r, const char *name, uint32_t *axes)
{
    tuff_target *target = strstr(name, "ubgroupSize") ? &r->sizes : r->target;
    if (strcmp(name, "shaderSMCount") == 0 || strcmp(name, "activeComputeUnitCount") == 0)
        name = "shaderCoreCount";
#define TUFF_LIMIT(limit, ...)     \
    if (strcmp(name, #limit) == 0) \
        return *axes = 1, &target->limit;
#define TUFF_AXES(limit, ...)      \
    if (strcmp(name, #limit) == 0) \
        return *axes = 3, target->limit;
#include "support/target.def"
    return NULL;
}

/* One of Vulkan's enumerants, as the value of that member. */
static void read_word(reader *r, const char *member, const char *word)
{
    static const char *const operations[] = {"BASIC",     "VOTE",    "ARITHMETIC",
                                             "BALLOT",    "SHUFFLE", "SHUFFLE_RELATIVE",
                                             "CLUSTERED", "QUAD"};
    for (size_t i = 0; i < TUFF_COUNT(operations); i++) {
        char bit[64];
        (void)snprintf(bit, sizeof bit, "VK_SUBGROUP_FEATURE_%s_BIT", operations[i]);
        if (strcmp(word, bit) == 0)
            set_feature(r->target, TUFF_FEATURE_subgroupBasic + i, true);
    }
    if (strstr(word, "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL"))
        set_feature(r->target, tuff_feature_named(member, strlen(member)), true);
    r->can_pin_subgroups |= strcmp(member, "requiredSubgroupSizeStages") == 0 &&
                            strcmp(word, "VK_SHADER_STAGE_COMPUTE_BIT") == 0;
    r->is_device |= strcmp(member, "deviceName") == 0;
}

static void read_extension(tuff_target *target, const char *name)
{
    if (strcmp(name, "VK_KHR_storage_buffer_storage_class") == 0)
        target->storageBufferStorageClass = true;
    if (strcmp(name, "VK_KHR_spirv_1_4") == 0 && target->vulkan_version == TUFF_VERSION(1, 1))
        target->spirv_version = TUFF_VERSION(1, 4);
}

static void read_value(reader *r, tuff_json *json, const char *name, uint32_t depth)
{
    uint32_t count = 0, axes = 0, *limit = limit_named(r, name, &axes);
    char first = tuff_json_peek(json);
    bool can_enter = depth < MOST_DEPTH && strcmp(name, "formats") != 0;
    read_extension(r->target, name);
    if (limit && axes == 1) {
        raise_limit(limit, tuff_json_size(json));
    } else if (limit) {
        while (tuff_json_element(json, &count))
            raise_limit(&limit[(count - 1) % axes], tuff_json_size(json));
    } else if (first == '{' && can_enter) {
        for (const char *member; (member = tuff_json_member(json, &count));)
            read_value(r, json, member, depth + 1);
    } else if (first == '[' && can_enter) {
        while (tuff_json_element(json, &count))
            read_value(r, json, name, depth + 1);
    } else if (first == '"') {
        read_word(r, name, tuff_json_string(json));
    } else {
        if (first == 't' || first == 'f')
            set_feature(r->target, tuff_feature_named(name, strlen(name)), first == 't');
        tuff_json_skip(json);
    }
}

static void fail(reader *r, const char *before, const char *name, const char *after)
{
    if (!r->problem)
        r->problem = tuff_format(r->file.arena, "%s '%.100s'%s", before, name, after);
}

static void read_capabilities(reader *r, const char *name)
{
    tuff_json block = r->file;
    if (!find(&block, "capabilities") || !find(&block, name)) {
        fail(r, "it names the capabilities", name, ", and does not have them");
        return;
    }
    read_value(r, &block, name, 0);
    if (block.is_malformed)
        fail(r, "the capabilities", name, " hold a limit that is no whole number, or are not JSON");
}

static void add_named_target(reader *r, const char *name)
{
    tuff_target other;
    char error[1];
    if (!tuff_named_target(name) ||
        tuff_target_parse(&other, tuff_named_target(name), NULL, error, sizeof error) != TUFF_OK) {
        fail(r, "it requires the profile", name, ", which is neither in it nor built in");
        return;
    }
    raise_limit(&r->target->spirv_version, other.spirv_version);
#define TUFF_FEATURE(feature, ...) r->target->feature |= other.feature;
#define TUFF_LIMIT(limit, ...) raise_limit(&r->target->limit, other.limit);
#define TUFF_AXES(limit, ...)            \
    for (int axis = 0; axis < 3; axis++) \
        raise_limit(&r->target->limit[axis], other.limit[axis]);
#include "support/target.def"
}

static bool find_profile(const reader *r, const char *name, tuff_json *profile)
{
    *profile = r->file;
    return find(profile, "profiles") && find(profile, name);
}

/* A list among the capabilities is a choice, of which nothing is certain. */
static void add_profile(reader *r, const char *name)
{
    tuff_json profile;
    if (!find_profile(r, name, &profile)) {
        add_named_target(r, name);
        return;
    }
    if (++r->profiles_read > MOST_PROFILES) {
        fail(r, "the profile", name, " requires itself, or too many others");
        return;
    }
    tuff_json required = profile, blocks = profile;
    bool has_required = find(&required, "profiles"), has_blocks = find(&blocks, "capabilities");
    for (uint32_t count = 0; has_required && !r->problem && tuff_json_element(&required, &count);)
        add_profile(r, tuff_json_string(&required));
    for (uint32_t count = 0; has_blocks && tuff_json_element(&blocks, &count);) {
        if (tuff_json_peek(&blocks) == '[')
            tuff_json_skip(&blocks);
        else
            read_capabilities(r, tuff_json_string(&blocks));
    }
    if (!has_blocks || blocks.is_malformed || required.is_malformed)
        fail(r, "the profile", name, " needs a list of capabilities");
}

static void settle_subgroups(const reader *r)
{
    uint32_t usual = r->sizes.subgroupSize;
    uint32_t least = r->sizes.minSubgroupSize ? r->sizes.minSubgroupSize : usual;
    uint32_t most = r->sizes.maxSubgroupSize ? r->sizes.maxSubgroupSize : usual;
    if (!r->is_device || !tuff_is_power_of_two(least) || !tuff_is_power_of_two(most) ||
        !tuff_is_power_of_two(usual) || least > usual || usual > most || most > 128)
        return;
    r->target->minSubgroupSize = least;
    r->target->maxSubgroupSize = most;
    if (least == most || (r->can_pin_subgroups && r->target->subgroupSizeControl))
        r->target->subgroupSize = usual;
}

/* The file's only profile, or else NULL. Lists them all in `names`. */
static const char *only_profile(tuff_json json, tuff_text *names)
{
    const char *last = NULL;
    uint32_t count = 0;
    if (!find(&json, "profiles"))
        return NULL;
    for (const char *name; (name = tuff_json_member(&json, &count)); tuff_json_skip(&json))
        tuff_appendf(names, count == 1 ? "%s" : ", %s", last = name);
    return count == 1 ? last : NULL;
}

const char *tuff_read_profile(tuff_target *target, tuff_json json, const char *name)
{
    reader r = {target, json};
    tuff_text names = {.arena = json.arena};
    const char *only = only_profile(json, &names);
    tuff_json_skip(&json);
    if (json.is_malformed)
        return "it is not JSON, or is cut short";
    if (!names.bytes)
        return "it has no Vulkan profile";
    name = name ? name : only;
    tuff_json version;
    if (!name || !find_profile(&r, name, &version))
        return tuff_format(json.arena, "add ,profile=NAME with one of: %s", names.bytes);
    const char *text = find(&version, "api-version") ? tuff_json_string(&version) : "";
    if (strncmp(text, "1.", 2) != 0 || text[2] < '0' || text[2] > '9')
        return tuff_format(json.arena, "the profile '%s' needs an api-version such as 1.1.0", name);
    tuff_target_init_preset(target, (unsigned)tuff_min(text[2] - '0', TUFF_LAST_VULKAN_MINOR));
    add_profile(&r, name);
    tuff_target_settle(target);
    settle_subgroups(&r);
    return r.problem;
}
