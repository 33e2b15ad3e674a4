/* Interning attributes, and reading them. */
#include "ir/context.h"

#include <string.h>

enum { USUAL_ATTRS = 128 }; /* of a small kernel, by the end of the pipeline */

static bool has_items(const tuff_attr *attr)
{
    return attr->kind == TUFF_ATTR_ARRAY || attr->kind == TUFF_ATTR_DICTIONARY ||
           attr->kind == TUFF_ATTR_SYMBOL || attr->kind == TUFF_ATTR_AFFINE_EXPR ||
           attr->kind == TUFF_ATTR_AFFINE_MAP || attr->kind == TUFF_ATTR_INTEGER_SET ||
           attr->kind == TUFF_ATTR_LOCATION || attr->kind == TUFF_ATTR_TARGET_ENV;
}

static inline size_t payload_bytes(const tuff_attr *attr)
{
    if (attr->kind == TUFF_ATTR_DENSE_ARRAY || attr->kind == TUFF_ATTR_STRIDED)
        return attr->count * sizeof *attr->ints;
    return has_items(attr) ? attr->count * sizeof(const tuff_attr *) : attr->count;
}

static inline bool same_fields(const void *item, const void *key)
{
    const tuff_attr *a = item, *b = key;
    return a->kind == b->kind && a->variant == b->variant && a->bits == b->bits &&
           a->type == b->type && a->enumeration == b->enumeration && a->count == b->count;
}

typedef struct sought {
    const tuff_attr *sketch;
    size_t size; /* of its payload */
} sought;

static inline bool same_attr(const void *item, const void *key)
{
    const tuff_attr *a = item;
    const sought *b = key;
    return same_fields(a, b->sketch) && tuff_same_bytes(a->text, b->sketch->text, b->size);
}

static size_t element_bytes(const tuff_attr *dense)
{
    return (size_t)tuff_storage_bytes(dense->type->element);
}

static inline uint64_t hash_fields(const tuff_attr *attr)
{
    uint64_t family = (uintptr_t)attr->type + (uintptr_t)attr->enumeration + attr->kind;
    return tuff_mix(tuff_mix(attr->variant, family), attr->bits);
}

/* Its payload lies right behind it, so that comparing both takes one trip to memory. */
static tuff_attr *copy_attr(tuff_context *ctx, const tuff_attr *sketch, size_t size)
{
    tuff_attr *attr = tuff_alloc_raw(&ctx->arena, 1, sizeof *attr + size + 1);
    char *payload = (char *)(attr + 1);
    if (size != 0)
        memcpy(payload, sketch->text, size);
    payload[size] = '\0';
    *attr = *sketch;
    attr->text = payload;
    attr->id = ctx->attr_count++;
    attr->depth = 0;
    if (has_items(attr))
        for (size_t i = 0; i < attr->count; i++)
            attr->depth = (uint32_t)tuff_max(attr->depth, sketch->items[i]->depth + 1);
    attr->name_sizes = 0;
    for (size_t i = 0; attr->kind == TUFF_ATTR_DICTIONARY && i < attr->count; i += 2)
        attr->name_sizes |= UINT64_C(1) << sketch->items[i]->count % 64;
    return attr;
}

static tuff_attr *add_attr(tuff_context *ctx, const tuff_attr *sketch, size_t size, uint64_t hash)
{
    if (ctx->attrs.count == 0)
        tuff_table_reserve(&ctx->arena, &ctx->attrs, USUAL_ATTRS);
    tuff_attr *attr = copy_attr(ctx, sketch, size);
    tuff_table_add(&ctx->arena, &ctx->attrs, hash, attr);
    return attr;
}

static TUFF_RARE const tuff_attr *add_fields(tuff_context *ctx, tuff_attr_kind kind,
                                             const tuff_type *type, const tuff_enum *enumeration,
                                             uint64_t bits)
{
    const tuff_attr sketch = {kind, .bits = bits, .type = type, .enumeration = enumeration};
    return add_attr(ctx, &sketch, 0, hash_fields(&sketch));
}

/* For the commonest attributes, which have no payload. Their sketch can stay in registers. */
static inline const tuff_attr *intern_fields(tuff_context *ctx, tuff_attr_kind kind,
                                             const tuff_type *type, const tuff_enum *enumeration,
                                             uint64_t bits)
{
    const tuff_attr sketch = {kind, .bits = bits, .type = type, .enumeration = enumeration};
    const tuff_attr *known =
        tuff_table_find(&ctx->attrs, hash_fields(&sketch), same_fields, &sketch);
    return known ? known : add_fields(ctx, kind, type, enumeration, bits);
}

static const tuff_attr *intern(tuff_context *ctx, const tuff_attr *sketch)
{
    size_t size = payload_bytes(sketch);
    uint64_t hash = hash_fields(sketch);
    hash = size == 0 ? hash : tuff_hash(sketch->text, size, hash);
    const tuff_attr *known = tuff_table_find(&ctx->attrs, hash, same_attr, &(sought){sketch, size});
    return known ? known : add_attr(ctx, sketch, size, hash);
}

static bool repeats_one_element(const tuff_attr *sketch)
{
    size_t size = sketch->kind == TUFF_ATTR_DENSE ? element_bytes(sketch) : SIZE_MAX;
    return sketch->count > size &&
           memcmp(sketch->text, sketch->text + size, sketch->count - size) == 0;
}

const tuff_attr *tuff_intern_attr(tuff_context *ctx, const tuff_attr *sketch)
{
    if (!repeats_one_element(sketch))
        return intern(ctx, sketch);
    tuff_attr splat = *sketch;
    splat.count = element_bytes(sketch);
    return intern(ctx, &splat);
}

const tuff_attr *tuff_adopt_attr(tuff_context *ctx, const tuff_attr *sketch)
{
    if (sketch->count == 0 || repeats_one_element(sketch))
        return tuff_intern_attr(ctx, sketch);
    uint64_t hash = tuff_hash(sketch->text, sketch->count, hash_fields(sketch));
    const tuff_attr *known =
        tuff_table_find(&ctx->attrs, hash, same_attr, &(sought){sketch, sketch->count});
    if (known)
        return known;
    tuff_attr *attr = add_attr(ctx, sketch, 0, hash);
    attr->text = sketch->text;
    return attr;
}

const tuff_attr *tuff_unit_attr(tuff_context *ctx)
{
    if (!ctx->unit)
        ctx->unit = intern(ctx, &(tuff_attr){TUFF_ATTR_UNIT});
    return ctx->unit;
}

const tuff_attr *tuff_bool_attr(tuff_context *ctx, bool value)
{
    return tuff_int_attr(ctx, TUFF_I1, value);
}

static TUFF_RARE const tuff_attr *find_scalar(tuff_context *ctx, const tuff_type *type,
                                              uint64_t bits, const tuff_attr **recent)
{
    tuff_attr_kind kind = type->kind == TUFF_TYPE_FLOAT ? TUFF_ATTR_FLOAT : TUFF_ATTR_INTEGER;
    return *recent = intern_fields(ctx, kind, type, NULL, bits);
}

const tuff_attr *tuff_scalar_attr(tuff_context *ctx, const tuff_type *type, uint64_t bits)
{
    bits = tuff_truncate(bits, type->width);
    const tuff_attr **recent = &ctx->recent_scalars[tuff_mix(type->id << 8, bits) % TUFF_RECENT];
    if (*recent && (*recent)->bits == bits && (*recent)->type == type)
        return *recent;
    return find_scalar(ctx, type, bits, recent);
}

const tuff_attr *tuff_int_attr(tuff_context *ctx, tuff_scalar scalar, int64_t value)
{
    return tuff_scalar_attr(ctx, tuff_scalar_type(ctx, scalar), (uint64_t)value);
}

const tuff_attr *tuff_string_attr(tuff_context *ctx, const char *string)
{
    const tuff_attr **recent = &ctx->recent_strings[tuff_mix(0, (uintptr_t)string) % TUFF_RECENT];
    if (!*recent || strcmp((*recent)->text, string) != 0)
        *recent = tuff_bytes_attr(ctx, string, strlen(string));
    return *recent;
}

const tuff_attr *tuff_bytes_attr(tuff_context *ctx, const void *bytes, size_t size)
{
    return intern(ctx, &(tuff_attr){TUFF_ATTR_STRING, .count = size, .text = bytes});
}

const tuff_attr *tuff_attr_for_type(tuff_context *ctx, const tuff_type *type)
{
    return intern_fields(ctx, TUFF_ATTR_TYPE, type, NULL, 0);
}

const tuff_attr *tuff_array_attr(tuff_context *ctx, const tuff_attr *const *items, size_t count)
{
    return intern(ctx, &(tuff_attr){TUFF_ATTR_ARRAY, .count = count, .items = items});
}

const tuff_attr *tuff_symbol_attr(tuff_context *ctx, const tuff_attr *table, const tuff_attr *name)
{
    const tuff_attr *path[] = {table, name};
    size_t first = table ? 0 : 1;
    return intern(ctx, &(tuff_attr){TUFF_ATTR_SYMBOL, .count = 2 - first, .items = path + first});
}

const tuff_attr *tuff_ints_attr(tuff_context *ctx, tuff_scalar scalar, const int64_t *ints,
                                size_t count)
{
    const tuff_type *type = tuff_scalar_type(ctx, scalar);
    return intern(ctx,
                  &(tuff_attr){TUFF_ATTR_DENSE_ARRAY, .type = type, .count = count, .ints = ints});
}

const tuff_attr *tuff_strided_attr(tuff_context *ctx, int64_t offset, const int64_t *strides,
                                   uint32_t rank)
{
    int64_t ints[1 + TUFF_MAX_RANK] = {offset};
    for (uint32_t i = 0; i < rank; i++)
        ints[1 + i] = strides[i];
    return intern(ctx, &(tuff_attr){TUFF_ATTR_STRIDED, .count = 1 + rank, .ints = ints});
}

const tuff_attr *tuff_location_attr(tuff_context *ctx, tuff_location_kind kind,
                                    const tuff_attr *const *items, size_t count)
{
    return intern(ctx, &(tuff_attr){TUFF_ATTR_LOCATION, kind, .items = items, .count = count});
}

const tuff_attr *tuff_enum_attr(tuff_context *ctx, const tuff_enum *enumeration, uint32_t value)
{
    return intern_fields(ctx, TUFF_ATTR_ENUM, NULL, enumeration, value);
}

const tuff_attr *tuff_dense_attr(tuff_context *ctx, const tuff_type *type, const uint64_t *elements,
                                 size_t count)
{
    tuff_attr sketch = {TUFF_ATTR_DENSE, .type = type};
    size_t size = element_bytes(&sketch);
    unsigned char few[256];
    unsigned char *bytes =
        count * size <= sizeof few ? few : tuff_alloc_raw(&ctx->arena, count, size);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = tuff_truncate(elements[i], type->element->width);
        for (size_t k = 0; k < size; k++)
            bytes[i * size + k] = (unsigned char)(bits >> 8 * k);
    }
    sketch.count = count * size;
    sketch.text = (const char *)bytes;
    return tuff_intern_attr(ctx, &sketch);
}

int64_t tuff_int_of(const tuff_attr *integer)
{
    if (integer->type->variant == TUFF_UNSIGNED)
        return (int64_t)integer->bits;
    return tuff_sign_extend(integer->bits, integer->type->width);
}

uint64_t tuff_element_of(const tuff_attr *constant, size_t index)
{
    if (constant->kind != TUFF_ATTR_DENSE)
        return constant->bits;
    size_t size = element_bytes(constant);
    const char *bytes = constant->text + (constant->count == size ? 0 : index * size);
    uint64_t bits = 0;
    for (size_t k = 0; k < size; k++)
        bits |= (uint64_t)(unsigned char)bytes[k] << 8 * k;
    return bits;
}

bool tuff_is_splat(const tuff_attr *dense)
{
    return dense->kind == TUFF_ATTR_DENSE && dense->count == element_bytes(dense);
}

const char *tuff_enum_name(const tuff_enum *enumeration, uint32_t value)
{
    const tuff_enum_case *each = enumeration->cases;
    while (each->name && each->value != value)
        each++;
    return each->name;
}

/* Where the name is among the items of a dictionary, or where it would go. */
static size_t place_of_name(const tuff_attr *const *items, size_t count, const char *name,
                            bool *found)
{
    size_t low = 0, high = count / 2;
    *found = false;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = tuff_compare_names(items[2 * middle]->text, name);
        if (order == 0) {
            *found = true;
            return 2 * middle;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return 2 * low;
}

static TUFF_RARE const tuff_attr *find_among_many(const tuff_attr *dictionary, const char *name)
{
    bool found;
    size_t at = place_of_name(dictionary->items, dictionary->count, name, &found);
    return found ? dictionary->items[at + 1] : NULL;
}

const tuff_attr *tuff_dictionary_search(const tuff_attr *dictionary, const char *name, size_t size)
{
    enum { FEW_ITEMS = 32 }; /* among which most names differ in size, which spares reading them */
    const tuff_attr *const *items = dictionary->items;
    if (dictionary->count > FEW_ITEMS)
        return find_among_many(dictionary, name);
    for (size_t i = 0; i < dictionary->count; i += 2)
        if (items[i]->count == size && tuff_same_bytes(items[i]->text, name, size))
            return items[i + 1];
    return NULL;
}

/* Returns the new count of the items, which have room for two more. */
static size_t put_entry(tuff_context *ctx, const tuff_attr **items, size_t count, tuff_entry entry)
{
    bool found;
    size_t at = place_of_name(items, count, entry.name, &found);
    if (found && !entry.value) {
        for (size_t i = at + 2; i < count; i++)
            items[i - 2] = items[i];
        return count - 2;
    }
    if (!found && entry.value) {
        for (size_t i = count; i-- > at;)
            items[i + 2] = items[i];
        items[at] = tuff_string_attr(ctx, entry.name);
        count += 2;
    }
    if (entry.value)
        items[at + 1] = entry.value;
    return count;
}

const tuff_attr *tuff_dictionary_with_all(tuff_context *ctx, const tuff_attr *dictionary,
                                          const tuff_entry *entries, size_t entry_count)
{
    size_t count = dictionary ? dictionary->count : 0, most = count + 2 * entry_count;
    const tuff_attr *few[48];
    const tuff_attr **items =
        most <= TUFF_COUNT(few) ? few : TUFF_NEW(&ctx->arena, const tuff_attr *, most);
    for (size_t i = 0; i < count; i++)
        items[i] = dictionary->items[i];
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].value || tuff_dictionary_get(dictionary, entries[i].name))
            count = put_entry(ctx, items, count, entries[i]);
    if (count == 0)
        return NULL;
    return intern(ctx, &(tuff_attr){TUFF_ATTR_DICTIONARY, .count = count, .items = items});
}

const tuff_attr *tuff_dictionary_with(tuff_context *ctx, const tuff_attr *dictionary,
                                      const char *name, const tuff_attr *value)
{
    return tuff_dictionary_with_all(ctx, dictionary, &(tuff_entry){name, value}, 1);
}
