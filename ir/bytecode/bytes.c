/* The numbers, strings and sections that bytecode is made of. */
#include "ir/bytecode/reader.h"

void tuff_damaged(const tuff_byte_range *in, const char *what)
{
    tuff_fail_at(in->file->p->module, TUFF_INVALID, in->file->place,
                 "this bytecode is damaged near byte %zu: %s", (size_t)(in->at - in->file->start),
                 what);
}

tuff_byte_range tuff_take_bytes(tuff_byte_range *in, uint64_t size)
{
    if (size > tuff_bytes_left(in))
        tuff_damaged(in,
                     in->end == in->file->end ? "the file ends too soon" : "a part ends too soon");
    in->at += size;
    return (tuff_byte_range){in->file, in->at - size, in->at};
}

uint8_t tuff_take_byte(tuff_byte_range *in)
{
    return (uint8_t)*tuff_take_bytes(in, 1).at;
}

/* The first byte has a zero in its low bits for each byte that follows. */
uint64_t tuff_take_number(tuff_byte_range *in)
{
    uint8_t first = tuff_take_byte(in);
    unsigned more = first ? tuff_trailing_zeros(first) : sizeof(uint64_t);
    uint64_t rest = 0;
    for (unsigned i = 0; i < more; i++)
        rest |= (uint64_t)tuff_take_byte(in) << 8 * i;
    return first ? (rest << 8 | first) >> (more + 1) : rest;
}

uint64_t tuff_take_flagged(tuff_byte_range *in, bool *flag)
{
    uint64_t number = tuff_take_number(in);
    *flag = number & 1;
    return number >> 1;
}

int64_t tuff_take_signed(tuff_byte_range *in)
{
    bool is_negative;
    uint64_t number = tuff_take_flagged(in, &is_negative);
    return (int64_t)(is_negative ? ~number : number);
}

uint32_t tuff_checked_count(const tuff_byte_range *in, uint64_t count)
{
    if (count > tuff_bytes_left(in) || count > INT32_MAX)
        tuff_damaged(in, "a count is too large");
    return (uint32_t)count;
}

uint32_t tuff_take_count(tuff_byte_range *in)
{
    uint64_t count = tuff_take_number(in);
    return tuff_checked_count(in, count);
}

uint32_t tuff_checked_index(const tuff_byte_range *in, uint64_t index, uint32_t count)
{
    if (index >= count)
        tuff_damaged(in, "an index is out of range");
    return (uint32_t)index;
}

tuff_byte_range tuff_take_blob(tuff_byte_range *in)
{
    uint64_t size = tuff_take_number(in);
    return tuff_take_bytes(in, size);
}

tuff_byte_range tuff_take_section(tuff_byte_range *in, tuff_bytecode_section *section)
{
    enum { IS_ALIGNED = 0x80 };
    uint8_t first = tuff_take_byte(in);
    uint64_t size = tuff_take_number(in), alignment = first & IS_ALIGNED ? tuff_take_number(in) : 1;
    *section =
        (tuff_bytecode_section)tuff_checked_index(in, first & ~IS_ALIGNED, TUFF_SECTION_COUNT);
    if (!tuff_is_power_of_two(alignment))
        tuff_damaged(in, "an alignment is no power of two");
    tuff_take_bytes(in, (0 - (uint64_t)(in->at - in->file->start)) & (alignment - 1));
    return tuff_take_bytes(in, size);
}

const tuff_attr *tuff_string_at(const tuff_byte_range *in, uint64_t index)
{
    const tuff_bytecode *file = in->file;
    const tuff_byte_range *string =
        &file->strings.items[tuff_checked_index(in, index, file->strings.count)];
    return tuff_bytes_attr(file->p->ctx, string->at, tuff_bytes_left(string) - 1);
}

const tuff_attr *tuff_checked_name(const tuff_byte_range *in, const tuff_attr *string)
{
    if (string->count == 0 || strlen(string->text) != string->count)
        tuff_damaged(in, "a name is empty or holds a NUL");
    return string;
}

void tuff_expect_end(const tuff_byte_range *in)
{
    if (in->at != in->end)
        tuff_damaged(in, "a part has bytes to spare");
}
