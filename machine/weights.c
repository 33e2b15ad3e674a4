/* Fills extern globals by their names. */
#include "machine/weights.h"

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
        problem = tuff_facts_of(code, global->type)->layout != TUFF_NO_LAYOUT
                      ? "an extern global cannot have a layout"
                      : tuff_weights_find(weights, global->name, global->type, &global->contents,
                                          &global->contents_size);
        global->is_extern = false;
    }
    return problem;
}
