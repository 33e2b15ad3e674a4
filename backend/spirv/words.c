/* Instructions as words, in one list for each section of the module. */
#include "backend/spirv/emitter.h"

#include <string.h>

enum { MAX_INSTRUCTION_WORDS = 0xffff, FIRST_SECTION_WORDS = 128 };

static TUFF_RARE void make_room(tuff_emitter *e, tuff_words *words, uint32_t count)
{
    if (!words->items) {
        words->capacity = FIRST_SECTION_WORDS;
        words->items = tuff_alloc_raw(e->arena, FIRST_SECTION_WORDS, sizeof(uint32_t));
    }
    while (words->capacity - words->count < count)
        words->items = tuff_grow(e->arena, words->items, &words->capacity, sizeof(uint32_t));
}

/* Returns where the next `count` words go. */
static inline uint32_t *extend(tuff_emitter *e, tuff_words *words, uint32_t count)
{
    if (words->capacity - words->count < count)
        make_room(e, words, count);
    words->count += count;
    return words->items + words->count - count;
}

static uint32_t first_word(tuff_emitter *e, uint32_t code, uint32_t count)
{
    if (count > MAX_INSTRUCTION_WORDS)
        tuff_unsupported(e->module, e->op, "needs a SPIR-V instruction of %u words; the most is %d",
                         count, MAX_INSTRUCTION_WORDS);
    return count << SpvWordCountShift | code;
}

/* Returns where the instruction's `count` operands go. */
static inline uint32_t *begin(tuff_emitter *e, tuff_section section, SpvOp code, uint32_t count)
{
    uint32_t first = first_word(e, code, 1 + count);
    uint32_t *words = extend(e, &e->sections[section], 1 + count);
    words[0] = first;
    return words + 1;
}

/* Too few for memcpy to be worth its call. */
static inline void copy_words(uint32_t *to, const uint32_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

void tuff_put(tuff_emitter *e, tuff_section section, SpvOp code, const uint32_t *operands,
              uint32_t count)
{
    copy_words(begin(e, section, code, count), operands, count);
}

uint32_t tuff_put_value(tuff_emitter *e, SpvOp code, uint32_t type, const uint32_t *operands,
                        uint32_t count)
{
    uint32_t id = tuff_new_id(e);
    uint32_t *words = begin(e, TUFF_SECTION_CODE, code, 2 + count);
    words[0] = type;
    words[1] = id;
    copy_words(words + 2, operands, count);
    return id;
}

typedef struct declaration {
    SpvOp code;
    uint32_t type, id, count;
    const uint32_t *operands; /* a kept one has them behind it */
} declaration;

static bool same_declaration(const void *item, const void *key)
{
    const declaration *a = item, *b = key;
    return a->code == b->code && a->type == b->type && a->count == b->count &&
           (a->count == 0 || memcmp(a->operands, b->operands, a->count * sizeof(uint32_t)) == 0);
}

uint32_t tuff_put_unique(tuff_emitter *e, SpvOp code, uint32_t type, const uint32_t *operands,
                         uint32_t count)
{
    const declaration wanted = {code, type, 0, count, operands};
    uint64_t hash = tuff_mix(type, code);
    for (uint32_t i = 0; i < count; i++)
        hash = tuff_mix(hash, operands[i]);
    declaration *known = tuff_table_find(&e->unique, hash, same_declaration, &wanted);
    if (!known) {
        known = tuff_alloc_raw(e->arena, 1, sizeof *known + count * sizeof *operands);
        uint32_t *kept = (uint32_t *)(known + 1);
        copy_words(kept, operands, count);
        *known = (declaration){code, type, tuff_new_id(e), count, kept};
        tuff_table_add(e->arena, &e->unique, hash, known);
        uint32_t *words = begin(e, TUFF_SECTION_DECLARATIONS, code, (type != 0) + 1 + count);
        if (type != 0)
            *words++ = type;
        *words++ = known->id;
        copy_words(words, operands, count);
    }
    return known->id;
}

tuff_open_instruction tuff_open(tuff_emitter *e, tuff_section section, SpvOp code)
{
    tuff_open_instruction instruction = {&e->sections[section], e->sections[section].count};
    tuff_add_word(e, instruction, code);
    return instruction;
}

void tuff_add_word(tuff_emitter *e, tuff_open_instruction instruction, uint32_t word)
{
    TUFF_PUSH(e->arena, instruction.words, word);
}

void tuff_add_string(tuff_emitter *e, tuff_open_instruction instruction, const char *text)
{
    size_t size = strlen(text);
    uint32_t count = (uint32_t)(size / 4 + 1);
    uint32_t *words = memset(extend(e, instruction.words, count), 0, count * sizeof(uint32_t));
    const uint8_t *bytes = memcpy(words, text, size);
    for (uint32_t i = 0; i < count; i++, bytes += 4) /* the first byte is the lowest, on any host */
        words[i] = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

void tuff_close(tuff_emitter *e, tuff_open_instruction instruction)
{
    uint32_t *first = &instruction.words->items[instruction.start];
    *first = first_word(e, *first, instruction.words->count - instruction.start);
}

void tuff_put_string(tuff_emitter *e, tuff_section section, SpvOp code, uint32_t id,
                     const char *text)
{
    tuff_open_instruction instruction = tuff_open(e, section, code);
    if (id != 0)
        tuff_add_word(e, instruction, id);
    tuff_add_string(e, instruction, text);
    tuff_close(e, instruction);
}

void tuff_decorate(tuff_emitter *e, uint32_t id, SpvDecoration decoration)
{
    tuff_put(e, TUFF_SECTION_DECORATIONS, SpvOpDecorate, TUFF_WORDS(id, decoration));
}

void tuff_decorate_with(tuff_emitter *e, uint32_t id, SpvDecoration decoration, uint32_t value)
{
    tuff_put(e, TUFF_SECTION_DECORATIONS, SpvOpDecorate, TUFF_WORDS(id, decoration, value));
}

uint32_t tuff_remember(tuff_emitter *e, const void *key, uint32_t id)
{
    tuff_map_put(e->arena, &e->known, key, (void *)(uintptr_t)id);
    return id;
}
