/* Prints the resources at the end of a file. */
#include "ir/text/printer.h"

typedef struct lister {
    tuff_printer *p;
    uint64_t longest;
    const char *section, *owner; /* that are open; NULL if none is */
} lister;

static void open_owner(lister *l, const char *section, const char *owner)
{
    if (section != l->section)
        tuff_print(l->p, l->section ? "\n    }\n  },\n  %s: {" : "\n{-#\n  %s: {", section);
    else
        tuff_spell(l->p, owner == l->owner ? "," : "\n    },");
    if (section != l->section || owner != l->owner) {
        tuff_spell(l->p, "\n    ");
        tuff_spell_key(l->p, owner, strlen(owner));
        tuff_spell(l->p, ": {");
    }
    l->section = section;
    l->owner = owner;
}

static void spell_entries(lister *l, const char *section, const char *owner,
                          const tuff_attr *entries, bool are_blobs)
{
    for (size_t i = 0; entries && i < entries->count; i += 2) {
        const tuff_attr *value = entries->items[i + 1];
        if ((are_blobs ? strlen("0x") + 2 * value->count : value->count) + strlen("\"\"") >
            l->longest)
            continue;
        open_owner(l, section, owner);
        tuff_spell(l->p, "\n      ");
        tuff_spell_key(l->p, entries->items[i]->text, entries->items[i]->count);
        tuff_spell(l->p, ": ");
        if (are_blobs)
            tuff_spell_hex_string(l->p, value->text, value->count);
        else
            tuff_spell_attr(l->p, value);
    }
}

void tuff_spell_resources(tuff_printer *p, uint64_t longest)
{
    lister l = {p, longest};
    spell_entries(&l, "dialect_resources", "builtin", p->module->resources, true);
    const tuff_attr *owners = p->module->external_resources;
    for (size_t i = 0; owners && i < owners->count; i += 2)
        spell_entries(&l, "external_resources", owners->items[i]->text, owners->items[i + 1],
                      false);
    if (l.section)
        tuff_spell(p, "\n    }\n  }\n#-}\n");
}
