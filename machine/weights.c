/* Fills extern globals by their names. */
#include "machine/weights.h"

#include "support/packing.h"

#include <inttypes.h>

const char *tuff_fill_extern(tuff_arena *arena, tuff_global *global, const void *elements,
                             uint64_t size)
{
    const tuff_type *type = global->declared ? global->declared : global->type;
    uint64_t count = (uint64_t)tuff_element_count(type), wanted = tuff_global_bytes(global);
    uint64_t given = size;
    if (size != wanted && tuff_is_packed_size(type, size)) {
        elements = tuff_unpack_bits(arena, type, elements);
        size = count;
    }
    if (size == count && global->declared && tuff_is_packable(type->element)) {
        elements = tuff_pack_bits(arena, type, elements);
        size = tuff_packed_bytes(type);
    }
    if (size != wanted)
        return tuff_format(arena, "the tensor '%s' takes %" PRIu64 " bytes, but was given %" PRIu64,
                           global->name, wanted, given);
    global->contents = elements;
    global->contents_size = size;
    global->is_extern = false;
    return NULL;
}

const char *tuff_fill_externs(const tuff_code *code, tuff_weights *weights,
                              const char *const *paths, size_t path_count, const tuff_site **site)
{
    const char *problem = NULL;
    *site = NULL;
    for (size_t i = 0; i < path_count && !problem; i++)
        problem = paths[i] ? tuff_weights_add_file(weights, paths[i]) : "a file's path is NULL";
    for (uint32_t i = 0; i < code->globals.count && !problem; i++) {
        tuff_global *global = code->globals.items[i];
        if (!global->is_extern)
            continue;
        *site = global->site;
        const tuff_type *type = global->declared ? global->declared : global->type;
        const void *elements = NULL;
        uint64_t size = 0;
        problem = tuff_facts_of(code, global->type)->layout != TUFF_NO_LAYOUT
                      ? "an extern global cannot have a layout"
                      : tuff_weights_find(weights, global->name, type, &elements, &size);
        if (!problem)
            problem = tuff_fill_extern(weights->arena, global, elements, size);
    }
    return problem;
}
