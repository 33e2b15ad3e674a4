/* Names and source lines, for debuggers and profilers. */
#include "backend/spirv/emitter.h"

#include <ctype.h>
#include <string.h>

/* An instruction holds 65535 words; a longer source goes on in others. */
enum { SOURCE_PIECE_BYTES = 200000, MAX_NAME_BYTES = 1000 };

/* A copy of the text in each of thousands of kernels would grow with the square of the input. */
static bool has_room_for_source(tuff_module *module)
{
    enum { FEW_COPIES = 16, MOST_BYTES = 64 << 20 };
    if (module->spirv_holders == 0)
        TUFF_EACH_NESTED_OP (op, module->root)
            module->spirv_holders += op->code == TUFF_GPU_FUNC || op->code == TUFF_GPU_LAUNCH_FUNC;
    return module->spirv_holders <= FEW_COPIES ||
           module->source.size <= MOST_BYTES / module->spirv_holders;
}

/* Tools show the text that the module carries, since they may run on another machine. */
static void embed_source(tuff_emitter *e, uint32_t file)
{
    const tuff_source *source = &e->module->source;
    for (size_t at = 0, size; at < source->size; at += size) {
        size = (size_t)tuff_min(SOURCE_PIECE_BYTES, (int64_t)(source->size - at));
        while (size > 1 && (source->text[at + size] & 0xc0) == 0x80)
            size--; /* to the start of a character */
        tuff_open_instruction piece =
            tuff_open(e, TUFF_SECTION_STRINGS, at == 0 ? SpvOpSource : SpvOpSourceContinued);
        if (at == 0) {
            tuff_add_word(e, piece, SpvSourceLanguageUnknown);
            tuff_add_word(e, piece, 0);
            tuff_add_word(e, piece, file);
        }
        tuff_add_string(e, piece, tuff_duplicate(e->arena, source->text + at, size));
        tuff_close(e, piece);
    }
}

static TUFF_RARE void emit_line(tuff_emitter *e, const tuff_op *op)
{
    /* The front end's own source says more to its user than the MLIR does. */
    tuff_report place = {0};
    tuff_locate(e->module, (tuff_location){.origin = op->location.origin}, &place);
    if (!place.file)
        tuff_locate(e->module, op->location, &place);
    if (!place.file)
        return;
    uint32_t file = tuff_recall(e, place.file);
    if (file == 0) {
        file = tuff_remember(e, place.file, tuff_new_id(e));
        tuff_put_string(e, TUFF_SECTION_STRINGS, SpvOpString, file, place.file);
        if (place.source_line && e->module->source.lines_before == 0 &&
            has_room_for_source(e->module))
            embed_source(e, file);
    }
    tuff_put(e, TUFF_SECTION_CODE, SpvOpLine, TUFF_WORDS(file, place.line, place.column));
}

void tuff_emit_line(tuff_emitter *e, const tuff_op *op)
{
    if (e->module->flags.debug_info)
        emit_line(e, op);
}

void tuff_emit_name(tuff_emitter *e, uint32_t id, const char *name)
{
    if (e->module->flags.debug_info)
        tuff_put_string(e, TUFF_SECTION_NAMES, SpvOpName, id, name);
}

void tuff_emit_value_name(tuff_emitter *e, uint32_t id, const tuff_value *value)
{
    if (!e->module->flags.debug_info || value->name == 0)
        return;
    const char *name = e->module->source.text + value->name; /* past the % */
    size_t size = 0;
    while (size < MAX_NAME_BYTES && name[size] &&
           (isalnum((unsigned char)name[size]) || strchr("_$.-", name[size])))
        size++;
    tuff_emit_name(e, id, tuff_duplicate(e->arena, name, size));
}
