/* Checks an op against its row: the counts and types of its groups, and its attributes. */
#include "ir/constraint.h"
#include "ir/verify.h"
#include "support/packing.h"

#include <inttypes.h>
#include <string.h>

typedef struct layout {
    tuff_module *module;
    const tuff_op *op;
    tuff_span spans[TUFF_RESULT(TUFF_MAX_RESULT_GROUPS)];
} layout;

static const char *noun_of(uint32_t group)
{
    return group < TUFF_MAX_GROUPS ? "operand" : "result";
}

static const tuff_type *type_at(const tuff_op *op, uint32_t group, uint32_t i)
{
    return group < TUFF_MAX_GROUPS ? tuff_operand(op, i)->type : op->results[i]->type;
}

/* Shares `total` values among the groups from `first` on, of which one may vary. Returns the end of
 * the groups. */
static uint32_t lay_out(layout *l, uint32_t first, uint32_t limit, uint32_t total,
                        const uint32_t *sizes)
{
    const tuff_group_shape *groups = tuff_group_shape_of(l->op->info->shape, first);
    uint32_t count = 0, single = 0, next = 0;
    for (; count < limit && groups[count].constraint != TUFF_NO_MORE; count++)
        single += groups[count].arity == TUFF_ONE;
    if (total < single || (total > single && single == count))
        tuff_invalid(l->module, l->op, "needs %s%u %s%s, but has %u",
                     single < count ? "at least " : "", single, noun_of(first),
                     single == 1 ? "" : "s", total);
    uint32_t spare = total - single;
    for (uint32_t g = 0; g < count; g++) {
        uint32_t size = sizes ? sizes[g] : groups[g].arity == TUFF_ONE ? 1 : spare;
        if (groups[g].arity != TUFF_ONE)
            spare = 0;
        if (size != 1 && groups[g].arity != TUFF_VARIADIC &&
            (size != 0 || groups[g].arity == TUFF_ONE))
            tuff_invalid(l->module, l->op, "has %u %ss in group #%u, which takes one", size,
                         noun_of(first), g);
        l->spans[first + g] = (tuff_span){next, size};
        next += size;
    }
    if (next != total)
        tuff_invalid(l->module, l->op, "has %u operands, but its groups hold %u", total, next);
    return first + count;
}

static _Noreturn void reject_type(const layout *l, uint32_t group, uint32_t i, const char *wanted)
{
    tuff_invalid(l->module, l->op, "%s #%u must be %s, but is '%s'", noun_of(group), i, wanted,
                 tuff_show_type(l->module, type_at(l->op, group, i)));
}

/* A group that varies, and is derived from another that does, matches it value for value. */
static void check_derived(const layout *l, uint32_t group, const tuff_group_shape *shape)
{
    tuff_span span = l->spans[group], source = l->spans[shape->of];
    bool in_pairs = shape->arity == TUFF_VARIADIC &&
                    tuff_group_shape_of(l->op->info->shape, shape->of)->arity == TUFF_VARIADIC;
    if (in_pairs && span.count != source.count)
        tuff_invalid(l->module, l->op, "has %u %ss for %u %ss", span.count, noun_of(group),
                     source.count, noun_of(shape->of));
    for (uint32_t i = 0; i < span.count && source.count > 0; i++) {
        const tuff_type *from = type_at(l->op, shape->of, source.first + (in_pairs ? i : 0));
        const tuff_type *type = shape->constraint == TUFF_SAME_AS
                                    ? from
                                    : tuff_implied_type(l->module->ctx, shape->constraint, from);
        if (type_at(l->op, group, span.first + i) != type)
            reject_type(l, group, span.first + i,
                        tuff_format(&l->module->scratch, "'%s'", tuff_show_type(l->module, type)));
    }
}

/* Where arith and math take a vector, they also take a tensor. */
static bool admits(const tuff_op *op, const tuff_type *type, tuff_constraint constraint)
{
    bool is_elementwise =
        tuff_is_tensor(type) && constraint >= TUFF_BOOL_LIKE && constraint <= TUFF_NUMBER_LIKE &&
        (tuff_is_in_dialect(op->code, "arith") || tuff_is_in_dialect(op->code, "math"));
    return tuff_meets(is_elementwise ? type->element : type, constraint);
}

static void check_groups(const layout *l, uint32_t first, uint32_t end)
{
    for (uint32_t group = first; group < end; group++) {
        const tuff_group_shape *shape = tuff_group_shape_of(l->op->info->shape, group);
        tuff_span span = l->spans[group];
        if (tuff_is_derived(shape->constraint)) {
            check_derived(l, group, shape);
            continue;
        }
        for (uint32_t i = span.first; i < span.first + span.count; i++)
            if (!admits(l->op, type_at(l->op, group, i), shape->constraint))
                reject_type(l, group, i, tuff_describe_constraint(shape->constraint));
    }
}

static bool is_case(const tuff_enum *enumeration, uint64_t value)
{
    uint64_t flags = 0;
    for (const tuff_enum_case *each = enumeration->cases; each->name; each++) {
        if (each->value == value)
            return true;
        flags |= each->value;
    }
    return enumeration->is_flags && (value & ~flags) == 0;
}

static bool fits_slot(tuff_context *ctx, const tuff_slot_shape *slot, const tuff_attr *value)
{
    if (slot->kind == TUFF_ANY_ATTR)
        return true;
    if (value->kind != slot->kind)
        return false;
    if (slot->kind == TUFF_ATTR_ENUM)
        return value->enumeration == slot->enumeration && is_case(slot->enumeration, value->bits);
    if (slot->kind != TUFF_ATTR_INTEGER && slot->kind != TUFF_ATTR_DENSE_ARRAY)
        return true;
    return value->type == tuff_scalar_type(ctx, slot->scalar) &&
           (!slot->enumeration || is_case(slot->enumeration, value->bits));
}

static const char *describe_slot(tuff_module *module, const tuff_slot_shape *slot)
{
    static const char *const kinds[TUFF_ATTR_OPAQUE + 1] = {
        [TUFF_ATTR_UNIT] = "a unit",
        [TUFF_ATTR_INTEGER] = "an integer",
        [TUFF_ATTR_FLOAT] = "a float",
        [TUFF_ATTR_STRING] = "a string",
        [TUFF_ATTR_TYPE] = "a type",
        [TUFF_ATTR_ARRAY] = "an array",
        [TUFF_ATTR_DICTIONARY] = "a dictionary",
        [TUFF_ATTR_SYMBOL] = "a symbol",
        [TUFF_ATTR_DENSE_ARRAY] = "a dense array",
        [TUFF_ATTR_DENSE] = "dense elements",
        [TUFF_ATTR_AFFINE_MAP] = "an affine map",
        [TUFF_ATTR_INTEGER_SET] = "an integer set",
        [TUFF_ATTR_ENUM] = "a case of its enumeration",
    };
    if (slot->kind != TUFF_ATTR_INTEGER && slot->kind != TUFF_ATTR_DENSE_ARRAY)
        return kinds[slot->kind] ? kinds[slot->kind] : "of another kind";
    const char *type = tuff_show_type(module, tuff_scalar_type(module->ctx, slot->scalar));
    return tuff_format(&module->scratch, "%s of type %s", kinds[slot->kind], type);
}

/* A resource may be missing, as it is when it was elided, until something needs its bytes. */
static void check_resource(tuff_module *module, const tuff_op *op, const tuff_attr *resource)
{
    const tuff_attr *blob = tuff_dictionary_get(module->resources, resource->text);
    int64_t size = tuff_element_count(resource->type) * tuff_storage_bytes(resource->type->element);
    if (blob && blob->count - sizeof(uint32_t) != (uint64_t)size &&
        !tuff_is_packed_size(resource->type, blob->count - sizeof(uint32_t)))
        tuff_invalid(module, op, "needs %" PRId64 " bytes of the resource '%s', which has %zu",
                     size, resource->text, blob->count - sizeof(uint32_t));
}

static void check_slots(tuff_module *module, const tuff_op *op)
{
    const tuff_slot_shape *slots = op->info->shape->attrs;
    for (uint32_t i = 0; i < op->slot_count; i++) {
        const tuff_attr *value = op->slots[i];
        const char *name = tuff_key_names[slots[i].key];
        if (!value && slots[i].presence == TUFF_REQUIRED)
            tuff_invalid(module, op, "needs the attribute '%s'", name);
        if (value && !fits_slot(module->ctx, &slots[i], value))
            tuff_invalid(module, op, "attribute '%s' must be %s, but is %.120s", name,
                         describe_slot(module, &slots[i]), tuff_show_attr(module, value));
        if (value && value->kind == TUFF_ATTR_RESOURCE)
            check_resource(module, op, value);
    }
}

static void check_count(tuff_module *module, const tuff_op *op, const char *noun, uint32_t count,
                        uint32_t least, bool may_be_more)
{
    if (count < least || (count > least && !may_be_more))
        tuff_invalid(module, op, "needs %s%u %s%s, but has %u", may_be_more ? "at least " : "",
                     least, noun, least == 1 ? "" : "s", count);
}

static void check_attr_array(tuff_module *module, const tuff_op *op, tuff_key key, uint32_t count)
{
    const tuff_attr *array = tuff_get(op, key);
    bool fits = !array || array->count == count;
    for (uint32_t i = 0; array && fits && i < count; i++)
        fits = array->items[i]->kind == TUFF_ATTR_DICTIONARY;
    if (!fits)
        tuff_invalid(module, op, "attribute '%s' must hold %u dictionaries", tuff_key_names[key],
                     count);
}

/* Its entry block may have further arguments, which its own rules speak for. */
static void check_function(tuff_module *module, const tuff_op *op)
{
    const tuff_type *type = tuff_get(op, TUFF_KEY_FUNCTION_TYPE)->type;
    if (type->kind != TUFF_TYPE_FUNCTION)
        tuff_invalid(module, op, "needs a function type, not '%s'", tuff_show_type(module, type));
    check_attr_array(module, op, TUFF_KEY_ARG_ATTRS, type->input_count);
    check_attr_array(module, op, TUFF_KEY_RES_ATTRS, type->count - type->input_count);
    const tuff_block *entry = tuff_body(op, 0);
    for (uint32_t i = 0; entry && i < type->input_count; i++)
        if (i >= entry->argument_count || entry->arguments[i]->type != type->members[i])
            tuff_invalid(module, op, "needs '%s' as argument #%u of its entry block",
                         tuff_show_type(module, type->members[i]), i);
}

static void check_symbol(tuff_module *module, const tuff_op *op)
{
    const tuff_attr *name = tuff_get(op, TUFF_KEY_SYM_NAME);
    const tuff_attr *visibility = tuff_get(op, TUFF_KEY_SYM_VISIBILITY);
    const tuff_op *table = tuff_parent(op);
    if (visibility && strcmp(visibility->text, "public") != 0 &&
        strcmp(visibility->text, "private") != 0 && strcmp(visibility->text, "nested") != 0)
        tuff_invalid(module, op, "must be \"public\", \"private\" or \"nested\"");
    if (name && (name->count == 0 || strlen(name->text) != name->count))
        tuff_invalid(module, op, "cannot have a name that is empty or holds a NUL");
    if (!name || !table || table->code == TUFF_FOREIGN)
        return;
    if (!tuff_is(table, TUFF_SYMBOL_TABLE))
        tuff_invalid(module, op, "must be directly inside a module");
    const tuff_op *found = tuff_find_symbol(table, name);
    if (found == op)
        return;
    if (!found)
        tuff_invalid(module, op, "is missing from its module's table of symbols");
    tuff_report_at(module, TUFF_SEVERITY_ERROR, found->location, "redefinition of symbol '@%s'",
                   name->text);
    tuff_report_at(module, TUFF_SEVERITY_NOTE, op->location, "first defined here");
    tuff_stop(module, TUFF_INVALID);
}

/* Of a group that is known to have one value, at its own place. NULL if there is no such place. */
static const tuff_type *sole_type(const tuff_op *op, uint32_t group)
{
    if (group < TUFF_MAX_GROUPS)
        return group < op->operand_count ? tuff_operand(op, group)->type : NULL;
    group -= TUFF_MAX_GROUPS;
    return group < op->result_count ? op->results[group]->type : NULL;
}

/* Whether each group has one value of the right type, but for a last that takes any number of one
 * kind. Most ops are so plain, and need no layout. A copy for operands and one for results save a
 * tenth of the verifier's instructions. */
static TUFF_SPECIALIZED bool has_plain_groups(tuff_context *ctx, const tuff_op *op, uint32_t first,
                                              uint32_t count, uint32_t limit)
{
    const tuff_group_shape *group = tuff_group_shape_of(op->info->shape, first);
    const tuff_group_shape *last = group + limit - 1;
    uint32_t i = 0;
    for (; group->arity == TUFF_ONE && group->constraint != TUFF_NO_MORE; group++, i++) {
        if (i == count || group == last)
            return false;
        const tuff_type *type = type_at(op, first, i);
        if (!tuff_is_derived(group->constraint)) {
            if (!tuff_meets(type, group->constraint))
                return false;
            continue;
        }
        const tuff_type *source = sole_type(op, group->of);
        if (!source || tuff_group_shape_of(op->info->shape, group->of)->arity != TUFF_ONE ||
            type != (group->constraint == TUFF_SAME_AS
                         ? source
                         : tuff_implied_type(ctx, group->constraint, source)))
            return false;
    }
    if (group->constraint == TUFF_NO_MORE)
        return i == count;
    if (group == last || group->arity != TUFF_VARIADIC || group[1].constraint != TUFF_NO_MORE ||
        tuff_is_derived(group->constraint))
        return false;
    while (i < count && tuff_meets(type_at(op, first, i), group->constraint))
        i++;
    return i == count;
}

static TUFF_RARE void check_all_groups(tuff_module *module, const tuff_op *op)
{
    const tuff_shape *shape = op->info->shape;
    layout l; /* only the spans of the op's own groups are set */
    l.module = module;
    l.op = op;
    const uint32_t *sizes = shape->segmented ? op->rare->group_sizes : NULL;
    uint32_t operands_end = lay_out(&l, 0, TUFF_MAX_GROUPS, op->operand_count, sizes);
    uint32_t results_end =
        lay_out(&l, TUFF_RESULT(0), TUFF_MAX_RESULT_GROUPS, op->result_count, NULL);
    check_groups(&l, 0, operands_end);
    check_groups(&l, TUFF_RESULT(0), results_end);
}

void tuff_verify_shape(tuff_module *module, const tuff_op *op)
{
    const tuff_shape *shape = op->info->shape;
    if (shape->segmented ||
        !has_plain_groups(module->ctx, op, 0, op->operand_count, TUFF_MAX_GROUPS) ||
        !has_plain_groups(module->ctx, op, TUFF_RESULT(0), op->result_count,
                          TUFF_MAX_RESULT_GROUPS))
        check_all_groups(module, op);
    check_slots(module, op);
    check_count(module, op, "region", op->region_count, shape->regions, shape->more_regions);
    check_count(module, op, "successor", op->successor_count, shape->successors,
                shape->more_successors);
    if (tuff_is(op, TUFF_FUNCTION))
        check_function(module, op);
    if (tuff_is(op, TUFF_SYMBOL))
        check_symbol(module, op);
}
