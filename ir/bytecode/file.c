/* Reads a file of MLIR bytecode: its sections, and the tables that its ops refer to. */
#include "ir/bytecode/reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_NAME = 256 }; /* of a dialect or an op */
enum { MLIR_RELEASE = 22 };

/* Their sizes come first, from the last to the first. Each ends with a NUL. */
static void read_strings(tuff_bytecode *file, tuff_byte_range *in)
{
    uint32_t count = file->strings.count = tuff_take_count(in);
    file->strings.items = TUFF_NEW(&file->p->lasting, tuff_byte_range, count);
    while (count-- > 0) {
        uint64_t size = tuff_take_number(in);
        if (size == 0 || size > tuff_bytes_left(in))
            tuff_damaged(in, "a string has an impossible size");
        in->end -= size;
        file->strings.items[count] = (tuff_byte_range){file, in->end, in->end + size};
    }
}

static const char *take_dialect(tuff_byte_range *in)
{
    uint64_t index = tuff_take_number(in);
    return in->file->dialects.items[tuff_checked_index(in, index, in->file->dialects.count)];
}

/* A string's index, which from that version on has a flag. */
static const char *take_name(tuff_byte_range *in, uint64_t version, bool *flag)
{
    uint64_t index =
        in->file->version >= version ? tuff_take_flagged(in, flag) : tuff_take_number(in);
    const tuff_attr *name = tuff_string_at(in, index);
    if (name->count > LONGEST_NAME)
        tuff_damaged(in, "a name is too long");
    return name->text;
}

static void read_dialects(tuff_bytecode *file, tuff_byte_range *in)
{
    tuff_arena *arena = &file->p->lasting;
    for (uint32_t count = tuff_take_count(in); count > 0; count--) {
        bool has_version = false;
        TUFF_PUSH(arena, &file->dialects, take_name(in, TUFF_WITH_DIALECT_VERSIONS, &has_version));
        if (has_version)
            tuff_take_section(in, &(tuff_bytecode_section){0});
    }
    if (file->version >= TUFF_WITH_OPTIONAL_LOCATIONS)
        tuff_take_number(in); /* of the names that follow */
    while (tuff_bytes_left(in) > 0) {
        const char *dialect = take_dialect(in);
        for (uint32_t count = tuff_take_count(in); count > 0; count--) {
            tuff_bytecode_op_name op = {0};
            const char *name = take_name(in, TUFF_WITH_PROPERTIES, &op.was_registered);
            op.name = tuff_format(arena, "%s.%s", dialect, name);
            TUFF_PUSH(arena, &file->op_names, op);
        }
    }
}

static void find_entries(tuff_bytecode *file, tuff_byte_range *sizes, tuff_byte_range *data)
{
    file->attr_count = tuff_take_count(sizes);
    uint64_t total = file->attr_count + (uint64_t)tuff_take_count(sizes);
    while (tuff_bytes_left(sizes) > 0) {
        tuff_bytecode_entry entry = {.dialect = take_dialect(sizes)};
        for (uint32_t count = tuff_take_count(sizes); count > 0; count--) {
            bool is_encoded;
            entry.bytes = tuff_take_bytes(data, tuff_take_flagged(sizes, &is_encoded));
            entry.is_text = !is_encoded;
            TUFF_PUSH(&file->p->lasting, &file->entries, entry);
        }
    }
    if (file->entries.count != total)
        tuff_damaged(sizes, "attributes or types are missing");
}

/* Resources. */

enum { RESOURCE_BLOB, RESOURCE_BOOL, RESOURCE_STRING };

/* As text has it: the alignment in four bytes, and then the data. For another tool, in hex. */
static const tuff_attr *take_resource_blob(tuff_byte_range *in, bool is_external)
{
    tuff_parser *p = in->file->p;
    uint64_t alignment = tuff_take_number(in), size = tuff_take_number(in);
    if (!tuff_is_power_of_two(alignment) || alignment > UINT32_MAX || size > tuff_bytes_left(in))
        tuff_damaged(in, "a resource has an impossible size or alignment");
    size_t count = sizeof(uint32_t) + size;
    char *bytes = tuff_alloc_raw(is_external ? p->arena : &p->ctx->arena, count + 1, 1);
    for (size_t i = 0; i < sizeof(uint32_t); i++)
        bytes[i] = (char)(alignment >> 8 * i);
    memcpy(bytes + sizeof(uint32_t), in->end - size, size);
    bytes[count] = '\0';
    if (!is_external)
        return tuff_adopt_attr(p->ctx,
                               &(tuff_attr){TUFF_ATTR_STRING, .text = bytes, .count = count});
    tuff_text hex = {.arena = p->arena};
    tuff_append(&hex, "0x");
    for (size_t i = 0; i < count; i++)
        tuff_appendf(&hex, "%02X", (uint8_t)bytes[i]);
    return tuff_bytes_attr(p->ctx, hex.bytes, hex.size);
}

/* As a dictionary. One with no data was elided, or was never defined. */
static const tuff_attr *take_resources(tuff_byte_range *sizes, tuff_byte_range *data,
                                       bool is_external)
{
    tuff_bytecode *file = sizes->file;
    tuff_attr_list entries = {0};
    for (uint32_t count = tuff_take_count(sizes); count > 0; count--) {
        const tuff_attr *name =
            tuff_checked_name(sizes, tuff_string_at(sizes, tuff_take_number(sizes)));
        tuff_byte_range in = tuff_take_bytes(data, tuff_take_number(sizes));
        uint32_t kind = tuff_checked_index(sizes, tuff_take_byte(sizes),
                                           1 + (is_external ? RESOURCE_STRING : RESOURCE_BLOB));
        if (!is_external)
            TUFF_PUSH(&file->p->lasting, &file->resource_names, name);
        if (tuff_bytes_left(&in) == 0)
            continue;
        const tuff_attr *value = kind == RESOURCE_BLOB ? take_resource_blob(&in, is_external)
                                 : kind == RESOURCE_BOOL
                                     ? tuff_bool_attr(file->p->ctx, tuff_take_byte(&in))
                                     : tuff_string_at(&in, tuff_take_number(&in));
        TUFF_PUSH(file->p->arena, &entries, name);
        TUFF_PUSH(file->p->arena, &entries, value);
    }
    return tuff_make_dictionary(file->p, entries, file->p->start);
}

static void read_resources(tuff_bytecode *file, tuff_byte_range *sizes, tuff_byte_range *data)
{
    tuff_parser *p = file->p;
    tuff_attr_list owners = {0};
    for (uint32_t count = tuff_take_count(sizes); count > 0; count--) {
        TUFF_PUSH(p->arena, &owners,
                  tuff_checked_name(sizes, tuff_string_at(sizes, tuff_take_number(sizes))));
        TUFF_PUSH(p->arena, &owners, take_resources(sizes, data, true));
    }
    if (owners.count > 0)
        p->module->external_resources = tuff_make_dictionary(p, owners, p->start);
    while (tuff_bytes_left(sizes) > 0) {
        bool is_builtin = strcmp(take_dialect(sizes), "builtin") == 0;
        const tuff_attr *blobs = take_resources(sizes, data, false);
        if (is_builtin && blobs->count > 0)
            p->module->resources = blobs;
    }
}

/* Earlier releases have other properties, and other numbers for the kinds of an atomic op, which
 * would be misread in silence. */
static void check_producer(tuff_byte_range *in)
{
    const char *name = in->at;
    while (tuff_take_byte(in) != '\0')
        continue;
    long release = strncmp(name, "MLIR", 4) == 0 ? strtol(name + 4, NULL, 10) : 0;
    if (release > 0 && release < MLIR_RELEASE)
        tuff_fail_at(in->file->p->module, TUFF_UNSUPPORTED, in->file->place,
                     "this bytecode is from MLIR %ld, which encodes ops otherwise than MLIR %d; "
                     "give tuff the text, in custom form",
                     release, MLIR_RELEASE);
}

static void find_sections(tuff_bytecode *file, tuff_byte_range sections[TUFF_SECTION_COUNT])
{
    tuff_byte_range in = {file, file->start + strlen(TUFF_BYTECODE_MAGIC), file->end};
    file->version = tuff_take_number(&in);
    if (file->version > TUFF_LATEST_BYTECODE)
        tuff_fail_at(file->p->module, TUFF_UNSUPPORTED, file->place,
                     "this bytecode is of version %" PRIu64 ", and tuff reads up to version %d",
                     file->version, TUFF_LATEST_BYTECODE);
    check_producer(&in);
    while (tuff_bytes_left(&in) > 0) {
        tuff_bytecode_section section;
        tuff_byte_range found = tuff_take_section(&in, &section);
        if (sections[section].file)
            tuff_damaged(&found, "a section comes twice");
        sections[section] = found;
    }
    for (tuff_bytecode_section section = 0; section < TUFF_SECTION_COUNT; section++) {
        bool is_needed = section <= TUFF_SECTION_OPS || (section == TUFF_SECTION_PROPERTIES &&
                                                         file->version >= TUFF_WITH_PROPERTIES);
        if (!sections[section].file && is_needed)
            tuff_damaged(&in, "the file ends too soon");
        if (!sections[section].file)
            sections[section] = in;
    }
}

void tuff_read_bytecode(tuff_parser *p, tuff_source source, tuff_block *top)
{
    const tuff_attr *zero = tuff_int_attr(p->ctx, TUFF_I64, 0);
    const tuff_attr *place[] = {tuff_string_attr(p->ctx, source.name), zero, zero};
    tuff_bytecode file = {p, source.text, source.text + source.size};
    file.place.origin = tuff_location_attr(p->ctx, TUFF_LOCATION_FILE, place, TUFF_COUNT(place));
    p->elsewhere = file.place;

    tuff_byte_range sections[TUFF_SECTION_COUNT] = {0},
                    *properties = &sections[TUFF_SECTION_PROPERTIES];
    find_sections(&file, sections);
    read_strings(&file, &sections[TUFF_SECTION_STRINGS]);
    read_dialects(&file, &sections[TUFF_SECTION_DIALECTS]);
    find_entries(&file, &sections[TUFF_SECTION_ENTRY_SIZES], &sections[TUFF_SECTION_ENTRIES]);
    if (tuff_bytes_left(&sections[TUFF_SECTION_RESOURCE_SIZES]) > 0)
        read_resources(&file, &sections[TUFF_SECTION_RESOURCE_SIZES],
                       &sections[TUFF_SECTION_RESOURCES]);
    for (uint32_t count = tuff_bytes_left(properties) > 0 ? tuff_take_count(properties) : 0;
         count > 0; count--)
        TUFF_PUSH(&p->lasting, &file.properties, tuff_take_blob(properties));
    tuff_take_ops(&sections[TUFF_SECTION_OPS], top);
}
