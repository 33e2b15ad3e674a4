/* Writes and reads a program's file. One set of functions does both, so the two cannot differ: each
 * takes the value to write, and returns that or else the value that it read.
 *
 * The checksum finds damage. Beyond that, reading checks only what loading relies on: like a shared
 * library, a file is code, and whoever made it is trusted once it runs. */
#include "machine/file.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#define MAGIC "\x89TUFF\r\n\x1A"
enum { VERSION = 1, DATA_ALIGNMENT = 64, DEEPEST_TYPE = 256 };

/* Like the devices that it shares memory with, the host is little-endian. */
typedef struct header {
    char magic[sizeof MAGIC - 1];
    uint64_t version, size;
    uint64_t checksum; /* of all that follows it */
    uint64_t data_start;
} header;

typedef struct blob {
    const void *bytes;
    uint64_t offset, size;
} blob;

/* Strings and types are spelt out where they first appear, and numbered from then on. */
typedef struct pool {
    TUFF_LIST(const void *) items;
    tuff_map numbers;
} pool;

typedef struct codec {
    tuff_arena *arena;
    tuff_text *out; /* NULL when reading */
    const unsigned char *next, *end, *data;
    uint64_t data_size;
    const char **problem;
    TUFF_LIST(blob) blobs;
    tuff_pair_map blob_numbers; /* by address and size */
    pool strings, types;
    tuff_table spellings;
    tuff_code *code;
    uint32_t type_depth;
} codec;

static _Noreturn void refuse(const codec *c, tuff_status status, const char *problem)
{
    *c->problem = problem;
    tuff_escape(c->arena->heap, status);
}

static void require(const codec *c, bool holds)
{
    if (!holds && c->out)
        tuff_escape(c->arena->heap, TUFF_INTERNAL);
    if (!holds)
        refuse(c, TUFF_INVALID, "it is damaged: its tables are malformed");
}

/* Numbers, in LEB128. */

static uint64_t number(codec *c, uint64_t value)
{
    if (c->out) {
        uint64_t rest = value;
        for (; rest >= 0x80; rest >>= 7)
            tuff_append_bytes(c->out, &(uint8_t){(uint8_t)(rest | 0x80)}, 1);
        tuff_append_bytes(c->out, &(uint8_t){(uint8_t)rest}, 1);
        return value;
    }
    value = 0;
    for (unsigned shift = 0;; shift += 7) {
        require(c, c->next < c->end && shift < 64);
        value |= (uint64_t)(*c->next & 0x7F) << shift;
        if (*c->next++ < 0x80)
            return value;
    }
}

/* The sign goes in the lowest bit. */
static int64_t signed_number(codec *c, int64_t value)
{
    uint64_t bits = number(c, (uint64_t)value << 1 ^ -(uint64_t)(value < 0));
    return (int64_t)(bits >> 1 ^ -(bits & 1));
}

static uint32_t below(codec *c, uint64_t value, uint64_t limit)
{
    value = number(c, value);
    require(c, value < limit);
    return (uint32_t)value;
}

static uint32_t word(codec *c, uint32_t value)
{
    return below(c, value, UINT64_C(1) << 32);
}

/* Of items that follow, each of which takes a byte at least. */
static uint32_t count_of(codec *c, size_t count)
{
    count = word(c, (uint32_t)count);
    require(c, c->out || count <= (size_t)(c->end - c->next));
    return (uint32_t)count;
}

/* Where items are to be written from, or read to. */
static void *room(const codec *c, const void *items, size_t count, size_t size)
{
    return c->out ? (void *)items : tuff_alloc(c->arena, count + 1, size);
}

#define START_LIST(c, list)                                         \
    ((list)->count = (list)->capacity = count_of(c, (list)->count), \
     (list)->items = room(c, (list)->items, (list)->count, sizeof *(list)->items))

static const int64_t *numbers(codec *c, const int64_t *values, size_t count)
{
    int64_t *items = room(c, values, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = signed_number(c, items[i]);
    return items;
}

/* Strings, data and types. */

/* 0 stands for NULL. True if the item is new, and so must follow. */
static bool is_new(codec *c, pool *p, const void **item)
{
    uintptr_t known = c->out && *item ? (uintptr_t)tuff_map_get(&p->numbers, *item) : 0;
    uint32_t next = p->items.count + 1, n = below(c, *item && !known ? next : known, next + 1);
    if (n != next)
        *item = n ? p->items.items[n - 1] : NULL;
    return n == next;
}

static void remember(codec *c, pool *p, const void *item)
{
    TUFF_PUSH(c->arena, &p->items, item);
    if (c->out)
        tuff_map_put(c->arena, &p->numbers, item, (void *)(uintptr_t)p->items.count);
}

static bool is_same_string(const void *a, const void *b)
{
    return strcmp(a, b) == 0;
}

/* The first string of these bytes. Whether equal ones share an address is up to the linker. */
static const char *first_spelt(codec *c, const char *text)
{
    uint64_t hash = tuff_hash(text, strlen(text), 0);
    const char *first = tuff_table_find(&c->spellings, hash, is_same_string, text);
    if (!first)
        tuff_table_add(c->arena, &c->spellings, hash, (void *)text);
    return first ? first : text;
}

static const char *optional_string(codec *c, const char *text)
{
    if (c->out && text)
        text = first_spelt(c, text);
    const void *item = text;
    if (!is_new(c, &c->strings, &item))
        return item;
    if (text) { /* so it is being written */
        tuff_append_bytes(c->out, text, strlen(text) + 1);
    } else {
        const unsigned char *end = memchr(c->next, '\0', (size_t)(c->end - c->next));
        require(c, end);
        text = (const char *)c->next;
        c->next = end + 1;
    }
    remember(c, &c->strings, text);
    return text;
}

static const char *string(codec *c, const char *text)
{
    text = optional_string(c, text);
    require(c, text);
    return text;
}

static uint64_t place_blob(codec *c, const void *bytes, uint64_t size)
{
    const void *key = (void *)(uintptr_t)size;
    uintptr_t known = (uintptr_t)tuff_map_get_pair(&c->blob_numbers, bytes, key);
    if (known)
        return c->blobs.items[known - 1].offset;
    blob added = {bytes, tuff_round_up(c->data_size, DATA_ALIGNMENT), size};
    TUFF_PUSH(c->arena, &c->blobs, added);
    tuff_map_put_pair(c->arena, &c->blob_numbers, bytes, key, (void *)(uintptr_t)c->blobs.count);
    c->data_size = added.offset + size;
    return added.offset;
}

/* Kernels and constants lie after the tables, where they are used without a copy. */
static const void *data(codec *c, const void *bytes, uint64_t *size)
{
    *size = number(c, *size);
    if (*size == 0)
        return NULL;
    uint64_t offset = number(c, c->out ? place_blob(c, bytes, *size) : 0);
    require(c, offset <= c->data_size && *size <= c->data_size - offset);
    return c->out ? bytes : c->data + offset;
}

static const tuff_type *type(codec *c, const tuff_type *given);

/* A file numbers the kinds by their place here. */
static const struct {
    tuff_type_kind kind;
    bool has_element;
} kinds[] = {
    {TUFF_TYPE_INTEGER},
    {TUFF_TYPE_INDEX},
    {TUFF_TYPE_FLOAT},
    {TUFF_TYPE_VECTOR, true},
    {TUFF_TYPE_MEMREF, true},
    {TUFF_TYPE_UNRANKED_MEMREF, true},
    {TUFF_TYPE_FUNCTION},
    {TUFF_TYPE_ASYNC_TOKEN},
    {TUFF_TYPE_MMA_MATRIX, true},
    {TUFF_TYPE_SPIRV_POINTER, true},
    {TUFF_TYPE_SPIRV_ARRAY, true},
    {TUFF_TYPE_SPIRV_RUNTIME_ARRAY, true},
    {TUFF_TYPE_SPIRV_STRUCT},
    {TUFF_TYPE_SPIRV_IMAGE, true},
    {TUFF_TYPE_SPIRV_SAMPLED_IMAGE, true},
    {TUFF_TYPE_SAMPLER},
    {TUFF_TYPE_OPAQUE}, /* and any other, of which the machine can hold no value */
};

static void type_fields(codec *c, tuff_type *t)
{
    uint32_t row = 0;
    while (row + 1 < TUFF_COUNT(kinds) && kinds[row].kind != t->kind)
        row++;
    row = below(c, row, TUFF_COUNT(kinds));
    t->kind = kinds[row].kind;
    t->width = word(c, t->width);
    t->variant = word(c, t->variant);
    t->length = word(c, t->length);
    t->image.format = (uint8_t)below(c, t->image.format, UINT8_MAX);
    t->rank = below(c, t->rank, TUFF_MAX_RANK + 1);
    t->sizes = numbers(c, t->sizes, t->rank);
    if (kinds[row].has_element)
        t->element = type(c, t->element);
    t->count = count_of(c, t->count);
    const tuff_type **members = room(c, t->members, t->count, sizeof *members);
    for (uint32_t i = 0; i < t->count; i++)
        members[i] = type(c, members[i]);
    t->members = members;
}

static void type_facts(codec *c, const tuff_type *t, tuff_type_facts *facts)
{
    facts->text = string(c, facts->text);
    facts->layout = below(c, facts->layout, TUFF_OTHER_MAP + 1);
    if (facts->layout == TUFF_NO_LAYOUT)
        return;
    facts->offset = signed_number(c, facts->offset);
    for (uint32_t axis = 0; axis < t->rank; axis++)
        facts->strides[axis] = signed_number(c, facts->strides[axis]);
}

static const tuff_type *type(codec *c, const tuff_type *given)
{
    const void *item = given;
    if (!is_new(c, &c->types, &item)) {
        require(c, item);
        return item;
    }
    require(c, ++c->type_depth < DEEPEST_TYPE);
    tuff_type *t = TUFF_NEW(c->arena, tuff_type, 1);
    tuff_type_facts *facts = TUFF_NEW(c->arena, tuff_type_facts, 1);
    if (given) {
        *t = *given;
        *facts = *tuff_facts_of(c->code, given);
    } else {
        tuff_map_put(c->arena, &c->code->facts, t, facts);
    }
    type_fields(c, t);
    type_facts(c, t, facts);
    c->type_depth--;
    remember(c, &c->types, given ? given : t);
    return given ? given : t;
}

/* Sites. */

static tuff_action *action(codec *c, tuff_action *act)
{
    const tuff_named_action *row = act ? tuff_find_action(NULL, act) : NULL;
    require(c, row || !act);
    const char *name = optional_string(c, row ? row->name : NULL);
    row = name ? tuff_find_action(name, NULL) : NULL;
    require(c, row || !name);
    return row ? row->act : NULL;
}

static tuff_eval_fn *evaluation(codec *c, tuff_eval_fn *eval)
{
    static const struct {
        const char *name;
        tuff_eval_fn *eval;
    } rows[] = {
#define TUFF_EVALUATION(name) {#name, tuff_eval_##name},
#define TUFF_INLINE_EVALUATION TUFF_EVALUATION
#include "support/evaluations.def"
    };
    const char *name = NULL;
    for (size_t i = 0; eval && !name && i < TUFF_COUNT(rows); i++)
        name = rows[i].eval == eval ? rows[i].name : NULL;
    name = optional_string(c, name);
    for (size_t i = 0; name && i < TUFF_COUNT(rows); i++)
        if (strcmp(rows[i].name, name) == 0)
            return rows[i].eval;
    require(c, !name && !eval);
    return NULL;
}

static void lane(codec *c, tuff_lane *l)
{
    uint8_t *const fields[] = {&l->operand, &l->result,     &l->operand_bits, &l->result_bits,
                               &l->first,   &l->first_bits, &l->mode};
    for (size_t i = 0; i < TUFF_COUNT(fields); i++)
        *fields[i] = (uint8_t)below(c, *fields[i], UINT8_MAX);
}

static void position(codec *c, tuff_position *p)
{
    p->file = optional_string(c, p->file);
    if (p->file) {
        p->line = word(c, p->line);
        p->column = word(c, p->column);
    }
}

static tuff_registers *registers(codec *c, tuff_registers *values, uint32_t *count)
{
    *count = count_of(c, *count);
    values = room(c, values, *count, sizeof *values);
    for (uint32_t i = 0; i < *count; i++) {
        values[i].first = (int32_t)signed_number(c, values[i].first);
        values[i].type = type(c, values[i].type);
    }
    return values;
}

static void site(codec *c, tuff_site *s)
{
    s->name = string(c, s->name);
    position(c, &s->position);
    position(c, &s->origin);
    s->act = action(c, s->act);
    s->inputs = registers(c, s->inputs, &s->input_count);
    s->outputs = registers(c, s->outputs, &s->output_count);
    s->eval = evaluation(c, s->eval);
    if (s->eval)
        lane(c, &s->lane);
    s->text = optional_string(c, s->text);
    s->int_count = count_of(c, s->int_count);
    s->ints = numbers(c, s->ints, s->int_count);
    s->option = word(c, s->option);
}

static tuff_site *site_reference(codec *c, const tuff_site *s)
{
    return c->code->sites.items[below(c, s ? s->number : 0, c->code->sites.count)];
}

static void site_references(codec *c, tuff_site_list *list, uint32_t option_limit)
{
    START_LIST(c, list);
    for (uint32_t i = 0; i < list->count; i++) {
        list->items[i] = site_reference(c, list->items[i]);
        require(c, list->items[i]->option < option_limit && !list->items[i]->act);
    }
}

/* Code. */

static void instruction(codec *c, uint32_t at)
{
    const tuff_code *code = c->code;
    tuff_instruction *i = &code->instructions.items[at];
    tuff_site **s = &code->site_of.items[at];
    uint32_t operation = below(c, (uint64_t)tuff_min(i->operation, TUFF_DO_EVAL), TUFF_DO_EVAL + 1);
    int32_t *const operands[] = {&i->result, &i->a, &i->b, &i->c};
    for (size_t k = 0; k < TUFF_COUNT(operands); k++)
        *operands[k] = (int32_t)signed_number(c, *operands[k]);
    if (operation == TUFF_DO_ENTER_LOOP || operation == TUFF_DO_REPEAT_LOOP)
        lane(c, &i->lane);
    bool is_access = operation >= TUFF_DO_LOAD_8 && operation <= TUFF_DO_STORE_64;
    if (is_access || operation == TUFF_DO_ENTER_LOOP || operation == TUFF_DO_CALL ||
        operation == TUFF_DO_ACT || operation == TUFF_DO_EVAL)
        *s = site_reference(c, *s);
    if (c->out)
        return;
    i->operation = (uint8_t)operation;
    if (operation == TUFF_DO_EVAL)
        i->lane = (*s)->lane;
    if (operation >= TUFF_DO_JUMP && operation <= TUFF_DO_REPEAT_LOOP)
        require(c, (uint32_t)i->c < code->instructions.count);
    if (is_access)
        require(c, (uint32_t)i->b <= TUFF_MAX_RANK && i->c >= 0 &&
                       (int64_t)i->c + i->b <= code->index_registers.count);
}

static void routine(codec *c, tuff_routine *r)
{
    r->name = string(c, r->name);
    r->entry = below(c, r->entry, c->code->instructions.count);
    r->parameter_size = word(c, r->parameter_size);
    r->frame_size = word(c, r->frame_size);
    r->constant_size = count_of(c, r->constant_size);
    r->constants = (const uint64_t *)numbers(c, (const int64_t *)r->constants, r->constant_size);
}

static void entry_point(codec *c, tuff_entry_point *entry)
{
    routine(c, &entry->start);
    entry->call = site_reference(c, entry->call);
    entry->is_initializer = below(c, entry->is_initializer, 2);
}

static void global(codec *c, tuff_global *g)
{
    g->name = string(c, g->name);
    g->type = type(c, g->type);
    require(c, g->type->kind == TUFF_TYPE_MEMREF);
    g->site = site_reference(c, g->site);
    g->is_constant = below(c, g->is_constant, 2);
    enum { DEFINED, EXTERN, EXTERN_AS_DECLARED, SOURCE_COUNT };
    uint32_t source =
        below(c, g->is_extern ? EXTERN + (g->declared != NULL) : DEFINED, SOURCE_COUNT);
    g->is_extern = source != DEFINED;
    if (source == EXTERN_AS_DECLARED) {
        g->declared = type(c, g->declared);
        require(c, g->declared->kind == TUFF_TYPE_MEMREF && tuff_element_count(g->declared) >= 0);
    }
    g->last_use = word(c, g->last_use);
    g->contents = data(c, g->contents, &g->contents_size);
}

/* The object that item `i` of a list of pointers leads to. */
#define ITEM(c, list, i) ((list).items[i] = room(c, (list).items[i], 0, sizeof *(list).items[i]))

static void instructions(codec *c, tuff_code *code)
{
    START_LIST(c, &code->sites);
    for (uint32_t i = 0; i < code->sites.count; i++) {
        site(c, ITEM(c, code->sites, i));
        code->sites.items[i]->number = i;
    }
    START_LIST(c, &code->index_registers);
    for (uint32_t i = 0; i < code->index_registers.count; i++)
        code->index_registers.items[i] = (int32_t)signed_number(c, code->index_registers.items[i]);
    START_LIST(c, &code->instructions);
    code->site_of.count = code->instructions.count;
    code->site_of.items = room(c, code->site_of.items, code->site_of.count, sizeof(tuff_site *));
    for (uint32_t i = 0; i < code->instructions.count; i++)
        instruction(c, i);
}

static void tables(codec *c, tuff_code *code)
{
    START_LIST(c, &code->routines);
    for (uint32_t i = 0; i < code->routines.count; i++)
        routine(c, ITEM(c, code->routines, i));
    START_LIST(c, &code->entry_points);
    for (uint32_t i = 0; i < code->entry_points.count; i++)
        entry_point(c, ITEM(c, code->entry_points, i));
    START_LIST(c, &code->globals);
    for (uint32_t i = 0; i < code->globals.count; i++) {
        global(c, ITEM(c, code->globals, i));
        code->globals.items[i]->number = i;
    }
    START_LIST(c, &code->kernels);
    for (uint32_t i = 0; i < code->kernels.count; i++) {
        tuff_kernel_code *kernel = &code->kernels.items[i];
        kernel->spirv = data(c, kernel->spirv, &kernel->size);
        kernel->entry = optional_string(c, kernel->entry);
    }
    site_references(c, &code->launches, code->kernels.count);
    site_references(c, &code->calls, code->sites.count);
    for (uint32_t i = 0; i < code->calls.count; i++)
        require(c, code->sites.items[code->calls.items[i]->option]->text);
    code->stores_memrefs = below(c, code->stores_memrefs, 2);
}

static void variants(codec *c, tuff_variant_list *list)
{
    START_LIST(c, list);
    require(c, list->count > 0);
    for (tuff_variant *v = list->items; v < list->items + list->count; v++) {
        v->target = string(c, v->target);
        c->code = v->code = room(c, v->code, 0, sizeof *v->code);
        c->types = (pool){0};
        instructions(c, v->code);
        tables(c, v->code);
        if (!c->out)
            tuff_finish_code(c->arena, v->code);
    }
}

/* The whole file. */

bool tuff_is_program_file(const void *bytes, size_t size)
{
    return size > 0 &&
           memcmp(bytes, MAGIC, (size_t)tuff_min((int64_t)size, strlen("\x89TUFF"))) == 0;
}

static uint64_t checksum_of(const void *bytes, size_t size)
{
    size_t start = offsetof(header, data_start);
    return XXH3_64bits((const char *)bytes + start, size - start);
}

void tuff_seal_program(void *bytes, size_t size)
{
    if (size < sizeof(header))
        return;
    const uint64_t fields[] = {size, checksum_of(bytes, size)};
    memcpy((char *)bytes + offsetof(header, size), fields, sizeof fields);
}

void tuff_write_program(tuff_arena *scratch, tuff_variant_list list, tuff_text *out)
{
    tuff_text text = {.arena = scratch};
    codec c = {scratch, &text};
    variants(&c, &list);
    header h = {.version = VERSION,
                .data_start = tuff_round_up(sizeof h + text.size, DATA_ALIGNMENT)};
    memcpy(h.magic, MAGIC, sizeof h.magic);
    size_t size = h.data_start + c.data_size;
    char *file = memset(tuff_reserve_text(out, size), 0, size + 1);
    memcpy(file, &h, sizeof h);
    memcpy(file + sizeof h, text.bytes, text.size);
    for (const blob *b = c.blobs.items; b < c.blobs.items + c.blobs.count; b++)
        memcpy(file + h.data_start + b->offset, b->bytes, b->size);
    tuff_seal_program(file, size);
    out->size += size;
}

tuff_variant_list tuff_read_program(tuff_arena *arena, const void *bytes, size_t size,
                                    const char **problem)
{
    codec c = {arena, .problem = problem};
    header h;
    if (!tuff_is_program_file(bytes, size))
        refuse(&c, TUFF_INVALID, "it is not a compiled program; tuff-opt --emit=program makes one");
    if (size < sizeof h)
        refuse(&c, TUFF_INVALID, "it is truncated, inside its header");
    memcpy(&h, bytes, sizeof h);
    if (memcmp(h.magic, MAGIC, sizeof h.magic) != 0 || h.version == 0)
        refuse(&c, TUFF_INVALID, "it is damaged, as if it had been copied as text");
    if (h.version > VERSION)
        refuse(&c, TUFF_UNSUPPORTED,
               tuff_format(arena,
                           "it has format version %" PRIu64
                           ", which is newer than the %d that this release reads",
                           h.version, VERSION));
    if (h.size != size)
        refuse(&c, TUFF_INVALID,
               tuff_format(arena, "it is %s: it has %zu bytes, and its header says %" PRIu64,
                           size < h.size ? "truncated" : "damaged", size, h.size));
    if (h.checksum != checksum_of(bytes, size))
        refuse(&c, TUFF_INVALID, "it is damaged: its checksum is wrong");
    require(&c, h.data_start >= sizeof h && h.data_start <= size);
    c.next = (const unsigned char *)bytes + sizeof h;
    c.end = c.data = (const unsigned char *)bytes + h.data_start;
    c.data_size = size - h.data_start;
    tuff_variant_list list = {0};
    variants(&c, &list);
    return list;
}
