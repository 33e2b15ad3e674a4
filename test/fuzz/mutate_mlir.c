/* Mutations of MLIR that often leave it valid, so that they reach the passes and the emitter. */
#include "ir/text/words.h"
#include "test/fuzz/fuzz.h"

#include <string.h>

typedef struct text {
    uint8_t *data;
    size_t size, capacity;
    uint64_t *random;
} text;

typedef struct piece {
    size_t at, size;
} piece;

static const char *const scalars[] = {"i1",   "i8",  "i16", "i32",   "i64", "f16",
                                      "bf16", "f32", "f64", "index", "i7",  "ui8"};
static const char *const numbers[] = {
    "0",  "1",  "2",     "3",          "4",          "5", "8",   "31",   "32",
    "64", "-1", "65536", "2147483647", "4294967296", "?", "0.0", "-2.5", "9223372036854775807"};

#define PICK(t, choices) ((choices)[fuzz_random((t)->random, TUFF_COUNT(choices))])

static bool is_in(const text *t, size_t at, unsigned classes)
{
    return at < t->size && tuff_char_is((char)t->data[at], classes);
}

static size_t run_from(const text *t, size_t at, unsigned classes)
{
    size_t end = at;
    while (is_in(t, end, classes))
        end++;
    return end - at;
}

/* Each of these gives the length of such a piece at `at`, or 0. */
typedef size_t matcher(const text *t, size_t at);

static size_t a_value(const text *t, size_t at)
{
    return t->data[at] == '%' || t->data[at] == '^' ? 1 + run_from(t, at + 1, TUFF_CHAR_NAME) : 0;
}

static size_t a_word(const text *t, size_t at)
{
    bool starts = is_in(t, at, TUFF_CHAR_LETTER) && (at == 0 || strchr(" <(\"", t->data[at - 1]));
    return starts ? run_from(t, at, TUFF_CHAR_WORD) : 0;
}

static size_t an_op_name(const text *t, size_t at)
{
    return memchr(t->data + at, '.', a_word(t, at)) ? a_word(t, at) : 0;
}

static size_t a_number(const text *t, size_t at)
{
    return at > 0 && strchr(" <([x-", t->data[at - 1]) ? run_from(t, at, TUFF_CHAR_DIGIT) : 0;
}

static size_t a_scalar(const text *t, size_t at)
{
    for (size_t i = 0; at > 0 && strchr(" <(x", t->data[at - 1]) && i < TUFF_COUNT(scalars); i++) {
        size_t size = strlen(scalars[i]);
        if (size <= t->size - at && memcmp(t->data + at, scalars[i], size) == 0 &&
            !is_in(t, at + size, TUFF_CHAR_WORD))
            return size;
    }
    return 0;
}

static size_t a_shaped_type(const text *t, size_t at)
{
    if (a_word(t, at) != 6 || at + 6 == t->size || t->data[at + 6] != '<')
        return 0;
    int open = 0;
    for (size_t end = at + 6; end < t->size; end++)
        if ((open += (t->data[end] == '<') - (t->data[end] == '>')) == 0)
            return end + 1 - at;
    return 0;
}

/* A line, with all the lines up to where its braces close. */
static size_t a_statement(const text *t, size_t at)
{
    int open = 0;
    for (size_t end = at; (at == 0 || t->data[at - 1] == '\n') && end < t->size; end++) {
        open += (t->data[end] == '{') - (t->data[end] == '}');
        if (open < 0)
            break;
        if (open == 0 && t->data[end] == '\n')
            return end + 1 - at;
    }
    return 0;
}

/* The first such piece from `at` on, going round the end; an empty one if there is none. */
static piece find(const text *t, matcher *match, size_t at)
{
    for (size_t i = 0; i < t->size; i++) {
        size_t here = (at + i) % t->size, size = match(t, here);
        if (size > 0)
            return (piece){here, size};
    }
    return (piece){0};
}

static piece find_any(const text *t, matcher *match)
{
    return find(t, match, fuzz_random(t->random, t->size));
}

static piece find_near(const text *t, matcher *match, piece other)
{
    return find(t, match, other.at - fuzz_random(t->random, (size_t)tuff_min(other.at, 600)));
}

static void replace(text *t, piece old, const void *bytes, size_t size)
{
    t->size = fuzz_apply((fuzz_edit){old.at, old.size, bytes, size}, t->data, t->size, t->capacity);
}

/* A type or a size must change everywhere for the module to stay valid. */
static void replace_all(text *t, matcher *match, piece old, const char *with)
{
    char wanted[256];
    if (old.size == 0 || old.size > sizeof wanted)
        return;
    memcpy(wanted, t->data + old.at, old.size);
    for (size_t at = 0; at + old.size <= t->size; at++) {
        if (memcmp(t->data + at, wanted, old.size) == 0 && match(t, at) == old.size) {
            replace(t, (piece){at, old.size}, with, strlen(with));
            at += strlen(with) - 1;
        }
    }
}

static void swap_for_neighbour(text *t, matcher *match)
{
    piece old = find_any(t, match), other = find_near(t, match, old);
    replace(t, old, t->data + other.at, other.size);
}

/* For an op that is written in the same way. */
static void swap_op(text *t)
{
    piece old = find_any(t, an_op_name);
    size_t first = fuzz_random(t->random, TUFF_OPCODE_COUNT - 1);
    const tuff_shape *shape = NULL;
    for (size_t i = TUFF_FOREIGN + 1; i < TUFF_OPCODE_COUNT; i++)
        if (strlen(tuff_rows[i]->name) == old.size &&
            memcmp(tuff_rows[i]->name, t->data + old.at, old.size) == 0)
            shape = tuff_rows[i]->shape;
    for (size_t i = 0; i < TUFF_OPCODE_COUNT - 1; i++) {
        const tuff_op_info *row = tuff_rows[1 + (first + i) % (TUFF_OPCODE_COUNT - 1)];
        if (!shape || row->shape == shape) {
            replace(t, old, row->name, strlen(row->name));
            return;
        }
    }
}

static void reshape_type(text *t)
{
    static const char *const endings[] = {", #gpu.address_space<workgroup>>",
                                          ", #gpu.address_space<private>>",
                                          ", strided<[?], offset: ?>>", ", strided<[9, 2]>>"};
    char type[320];
    piece old = find_any(t, a_shaped_type);
    if (old.size == 0 || old.size > 200)
        return;
    text copy = {memcpy(type, t->data + old.at, old.size), old.size, sizeof type - 1, t->random};
    size_t choice = fuzz_random(t->random, 5);
    const char *with = choice == 0   ? PICK(t, endings)
                       : choice == 1 ? PICK(t, scalars)
                                     : PICK(t, numbers);
    piece part =
        choice == 0 ? (piece){old.size - 1, 1} : find_any(&copy, choice == 1 ? a_scalar : a_number);
    replace(&copy, part, with, strlen(with));
    type[copy.size] = '\0';
    if (type[0] != '\0')
        replace_all(t, a_shaped_type, old, type);
}

static void move_statement(text *t)
{
    piece moved = find_any(t, a_statement);
    size_t to = find_near(t, a_statement, moved).at, size_before = t->size;
    replace(t, (piece){to, 0}, t->data + moved.at, moved.size);
    if (to <= moved.at && t->size > size_before && fuzz_random(t->random, 2))
        replace(t, (piece){moved.at + moved.size, moved.size}, "", 0);
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *random)
{
    text t = {data, size, capacity, random};
    const char *number = PICK(&t, numbers);
    switch (fuzz_random(random, 12)) {
    case 0:
    case 1:
        swap_for_neighbour(&t, a_value);
        break;
    case 2:
        swap_for_neighbour(&t, a_word);
        break;
    case 3:
    case 4:
        swap_op(&t);
        break;
    case 5:
        replace(&t, find_any(&t, a_number), number, strlen(number));
        break;
    case 6:
        replace_all(&t, a_number, find_any(&t, a_number), number);
        break;
    case 7: {
        piece old = find_any(&t, a_scalar);
        replace_all(&t, a_scalar, old, PICK(&t, scalars));
        break;
    }
    case 8:
    case 9:
        reshape_type(&t);
        break;
    case 10:
        replace(&t, find_any(&t, a_statement), "", 0);
        break;
    default:
        move_statement(&t);
    }
    return t.size;
}
