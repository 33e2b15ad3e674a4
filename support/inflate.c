/* A Huffman code is canonical, so the number of codes of each length is all that decoding needs. */
#include "support/inflate.h"

enum { LONGEST_CODE = 15, END_OF_BLOCK = 256, LENGTH_SYMBOLS = 288, DISTANCE_SYMBOLS = 32 };

typedef struct inflation {
    unsigned char *to;
    size_t done, size;
    const unsigned char *from;
    uint64_t bit, bit_count;
    bool is_damaged;
} inflation;

typedef struct huffman_code {
    uint16_t counts[LONGEST_CODE + 1], symbols[LENGTH_SYMBOLS];
} huffman_code;

static uint32_t read_bits(inflation *s, uint32_t count)
{
    uint32_t value = 0;
    s->is_damaged |= count > s->bit_count - s->bit;
    for (uint32_t i = 0; i < count && !s->is_damaged; i++, s->bit++)
        value |= (uint32_t)(s->from[s->bit / 8] >> s->bit % 8 & 1) << i;
    return value;
}

static huffman_code make_code(const uint8_t *lengths, uint32_t count)
{
    huffman_code code = {0};
    uint32_t next = 0;
    for (uint32_t length = 1; length <= LONGEST_CODE; length++) {
        for (uint32_t symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] == length) {
                code.symbols[next++] = (uint16_t)symbol;
                code.counts[length]++;
            }
        }
    }
    return code;
}

static uint32_t read_symbol(inflation *s, const huffman_code *code)
{
    uint32_t rank = 0, shorter = 0; /* among the codes of this length; the codes before those */
    for (uint32_t length = 1; length <= LONGEST_CODE; length++) {
        rank = rank << 1 | read_bits(s, 1);
        if (rank < code->counts[length])
            return code->symbols[shorter + rank];
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    s->is_damaged = true;
    return 0;
}

static void put(inflation *s, uint32_t byte)
{
    s->is_damaged |= s->done == s->size;
    if (!s->is_damaged)
        s->to[s->done++] = (unsigned char)byte;
}

/* Lengths and distances come in ranges, which double after every `1 << step` symbols. */
static uint32_t read_range(inflation *s, uint32_t symbol, uint32_t step)
{
    if (symbol >> step == 0)
        return symbol;
    uint32_t extra = (symbol >> step) - 1, leading = 1U << step | (symbol & ((1U << step) - 1));
    return (leading << extra) + read_bits(s, extra);
}

static void read_symbols(inflation *s, const uint8_t *lengths, uint32_t first_distance,
                         uint32_t count)
{
    huffman_code literals = make_code(lengths, first_distance);
    huffman_code distances = make_code(lengths + first_distance, count - first_distance);
    for (uint32_t symbol; !s->is_damaged && (symbol = read_symbol(s, &literals)) != END_OF_BLOCK;) {
        if (symbol < END_OF_BLOCK) {
            put(s, symbol);
            continue;
        }
        uint32_t length = symbol == 285 ? 258 : 3 + read_range(s, symbol - 257, 2);
        uint32_t distance = 1 + read_range(s, read_symbol(s, &distances), 1);
        s->is_damaged |= distance > s->done;
        for (; length > 0 && !s->is_damaged; length--)
            put(s, s->to[s->done - distance]);
    }
}

static void read_stored_block(inflation *s)
{
    read_bits(s, -s->bit % 8);
    uint32_t length = read_bits(s, 16), complement = read_bits(s, 16);
    s->is_damaged |= (length ^ complement) != 0xFFFF;
    for (; length > 0 && !s->is_damaged; length--)
        put(s, read_bits(s, 8));
}

static void read_fixed_block(inflation *s)
{
    uint8_t lengths[LENGTH_SYMBOLS + DISTANCE_SYMBOLS];
    for (uint32_t i = 0; i < sizeof lengths; i++)
        lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < LENGTH_SYMBOLS ? 8 : 5;
    read_symbols(s, lengths, LENGTH_SYMBOLS, sizeof lengths);
}

static void read_dynamic_block(inflation *s)
{
    static const uint8_t order[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                    11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[LENGTH_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    uint32_t first_distance = 257 + read_bits(s, 5), count = first_distance + 1 + read_bits(s, 5);
    for (uint32_t i = 0, given = 4 + read_bits(s, 4); i < given; i++)
        lengths[order[i]] = (uint8_t)read_bits(s, 3);
    huffman_code code = make_code(lengths, sizeof order);
    for (uint32_t i = 0; i < count && !s->is_damaged;) {
        uint32_t symbol = read_symbol(s, &code), repeats = 1;
        if (symbol >= 16)
            repeats = symbol == 18 ? 11 + read_bits(s, 7) : 3 + read_bits(s, symbol - 14);
        s->is_damaged |= repeats > count - i || (symbol == 16 && i == 0);
        for (; repeats > 0 && !s->is_damaged; repeats--, i++)
            lengths[i] = (uint8_t)(symbol < 16 ? symbol : symbol == 16 ? lengths[i - 1] : 0);
    }
    if (!s->is_damaged)
        read_symbols(s, lengths, first_distance, count);
}

bool tuff_inflate(unsigned char *to, size_t size, const unsigned char *from, size_t from_size)
{
    static void (*const readers[])(inflation *) = {read_stored_block, read_fixed_block,
                                                   read_dynamic_block};
    inflation s = {.size = size, .from = from, .bit_count = 8 * (uint64_t)from_size};
    s.to = to;
    for (bool is_last = false; !is_last && !s.is_damaged;) {
        is_last = read_bits(&s, 1);
        uint32_t kind = read_bits(&s, 2);
        if (kind >= TUFF_COUNT(readers))
            return false;
        readers[kind](&s);
    }
    return !s.is_damaged && s.done == size;
}
