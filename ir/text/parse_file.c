/* Reads a whole file: what kind of file it is, its aliases, its ops and its resources. */
#include "ir/text/parser.h"

#define SIGNATURE(bytes) (bytes), sizeof(bytes) - 1

enum { USUAL_LEXEMES = 128 }; /* in a small kernel */

/* Files that are mistaken for MLIR text, by their first bytes. */
static const struct {
    const char *bytes;
    size_t size;
    const char *kind;
} other_files[] = {
    {SIGNATURE("\x03\x02\x23\x07"), "a SPIR-V binary"},
    {SIGNATURE("BC\xC0\xDE"), "LLVM bitcode"},
    {SIGNATURE("\x1F\x8B"), "compressed with gzip"},
    {SIGNATURE("\x93NUMPY"), "a NumPy array"},
    {SIGNATURE("#version "), "GLSL"},
};

static void check_file_kind(tuff_parser *p)
{
    const char *text = p->start;
    size_t size = (size_t)(p->end - text);
    if (size > INT32_MAX)
        tuff_unsupported_at(p, text, "the file is larger than 2 GB");
    for (size_t i = 0; i < TUFF_COUNT(other_files); i++)
        if (size >= other_files[i].size &&
            memcmp(text, other_files[i].bytes, other_files[i].size) == 0 &&
            (*text != '#' || tuff_char_is(text[other_files[i].size], TUFF_CHAR_DIGIT)))
            tuff_unsupported_at(p, text, "this file is %s; tuff reads MLIR as text or bytecode",
                                other_files[i].kind);
}

static const tuff_attr *parse_blob(tuff_parser *p)
{
    const char *at = p->token.text;
    size_t size;
    const char *bytes = tuff_parse_hex_string(p, &size);
    uint32_t alignment = 0;
    for (size_t i = 0; i < 4 && size >= 4; i++)
        alignment |= (uint32_t)(uint8_t)bytes[i] << 8 * i;
    if (!tuff_is_power_of_two(alignment))
        tuff_error_at(p, at, "a resource starts with its alignment, a power of two in four bytes");
    return tuff_adopt_attr(p->ctx, &(tuff_attr){TUFF_ATTR_STRING, .text = bytes, .count = size});
}

/* {name: value, ...}, as a dictionary. */
static const tuff_attr *parse_entries(tuff_parser *p,
                                      const tuff_attr *(*parse_value)(tuff_parser *p))
{
    const char *at = p->token.text;
    tuff_attr_list entries = {0};
    tuff_expect(p, "{");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, "}"); i++) {
        TUFF_PUSH(p->arena, &entries, tuff_parse_key(p));
        tuff_expect(p, ":");
        TUFF_PUSH(p->arena, &entries, parse_value(p));
    }
    return tuff_make_dictionary(p, entries, at);
}

static const tuff_attr *parse_blobs(tuff_parser *p)
{
    return parse_entries(p, parse_blob);
}

static const tuff_attr *parse_settings(tuff_parser *p)
{
    return parse_entries(p, tuff_parse_attr);
}

/* Each section is {owner: {name: value}}. No dialect that tuff knows has resources, but builtin. */
static void parse_metadata(tuff_parser *p)
{
    for (uint32_t i = 0; tuff_list_goes_on(p, i, "#-}"); i++) {
        const char *at = p->token.text;
        bool is_dialects = tuff_accept(p, "dialect_resources");
        if (!is_dialects && !tuff_accept(p, "external_resources"))
            tuff_expected(p, "'dialect_resources' or 'external_resources'");
        tuff_expect(p, ":");
        const tuff_attr *owners = parse_entries(p, is_dialects ? parse_blobs : parse_settings);
        const tuff_attr *found = is_dialects ? tuff_dictionary_get(owners, "builtin") : owners;
        const tuff_attr **kept =
            is_dialects ? &p->module->resources : &p->module->external_resources;
        if (found && found->count > 0 && *kept)
            tuff_error_at(p, at, "a file has one section of resources");
        if (found && found->count > 0)
            *kept = found;
    }
}

/* A file that is not a single module is the body of one. */
static tuff_op *root_of(tuff_parser *p, tuff_block *top)
{
    tuff_op *only = top->first;
    if (only && only == top->last && only->code == TUFF_BUILTIN_MODULE) {
        only->block = NULL;
        return only;
    }
    tuff_op *root = tuff_new_op(p->module, tuff_location_at(p, p->start),
                                &(tuff_draft){.code = TUFF_BUILTIN_MODULE});
    tuff_place_block(top, &root->regions[0], NULL);
    return root;
}

static bool parse_top_level(tuff_parser *p, tuff_block *top)
{
    if (p->token.kind == TUFF_TOKEN_END)
        return false;
    if (tuff_accept(p, "{-#"))
        parse_metadata(p);
    else if (p->token.kind == TUFF_TOKEN_NAME && strchr("#!", *p->token.text))
        tuff_parse_alias_definition(p);
    else
        tuff_parse_op(p, top);
    return true;
}

static void parse_file(tuff_parser *p, void *root)
{
    tuff_block *top = tuff_new_block(p->module, NULL, TUFF_NO_TYPES);
    tuff_index_lines(p->module);
    p->frame = tuff_new_frame(p);
    tuff_table_reserve(&p->lasting, &p->lexemes, USUAL_LEXEMES);
    tuff_scope scope = tuff_open_scope(p, true);
    tuff_parse_each(p, top, parse_top_level);
    tuff_close_scope(p, scope);
    tuff_resolve_late_locations(p);
    *(tuff_op **)root = root_of(p, top);
}

/* Its ops have no place in the file, so the module keeps no source. */
static void read_bytecode(tuff_parser *p, void *root)
{
    tuff_source source = p->module->source;
    p->module->source = (tuff_source){source.name};
    tuff_block *top = tuff_new_block(p->module, NULL, TUFF_NO_TYPES);
    tuff_read_bytecode(p, source, top);
    *(tuff_op **)root = root_of(p, top);
}

typedef struct job {
    tuff_parser parser;
    void (*read)(tuff_parser *p, void *result);
    void *result;
} job;

static void run_job(void *data)
{
    job *j = data;
    check_file_kind(&j->parser);
    tuff_lex_from(&j->parser, j->parser.start);
    j->read(&j->parser, j->result);
    if (j->parser.token.kind != TUFF_TOKEN_END)
        tuff_expected(&j->parser, "nothing more");
}

/* A guard of its own lets the parser release its tables, however it ends. */
static void parse_text(tuff_module *module, const char *text, size_t size,
                       void (*read)(tuff_parser *p, void *result), void *result)
{
    tuff_arena_heap *heap = &module->ctx->heap;
    job j = {{.start = text,
              .end = text + size,
              .ctx = module->ctx,
              .module = module,
              .arena = &module->scratch,
              .lasting = {.heap = heap}},
             read,
             result};
    tuff_status status = tuff_guard(heap, run_job, &j);
    tuff_arena_release(&j.parser.lasting);
    if (status != TUFF_OK)
        tuff_escape(heap, status);
}

void tuff_parse(tuff_module *module)
{
    /* Ops take more room than their text, and so do the attributes that lowering them makes. */
    module->arena.expected_bytes = module->ctx->arena.expected_bytes = module->source.size;
    if (strncmp(module->source.text, TUFF_BYTECODE_MAGIC, strlen(TUFF_BYTECODE_MAGIC)) == 0)
        parse_text(module, "", 0, read_bytecode, &module->root);
    else
        parse_text(module, module->source.text, module->source.size, parse_file, &module->root);
    if (module->status == TUFF_OK)
        return;
    tuff_verify(module, module->root); /* for the errors in what could be read */
    tuff_stop(module, module->status);
}

void tuff_read_type(tuff_parser *p, void *type)
{
    *(const tuff_type **)type = tuff_parse_type(p);
}

const tuff_type *tuff_type_from_text(tuff_module *module, const char *text)
{
    const tuff_type *type = NULL;
    parse_text(module, text, strlen(text), tuff_read_type, &type);
    return type;
}

void tuff_read_attr(tuff_parser *p, void *attr)
{
    *(const tuff_attr **)attr = tuff_parse_attr(p);
}

const tuff_attr *tuff_attr_from_text(tuff_module *module, const char *text)
{
    const tuff_attr *attr = NULL;
    parse_text(module, text, strlen(text), tuff_read_attr, &attr);
    return attr;
}
