/* Reads and writes .npy files: a magic string, a version, a Python dictionary, then the elements.
 */
#include "support/npy.h"

#include "support/floats.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = sizeof MAGIC - 1, HEADER_ALIGNMENT = 64 };

/* Types. */

tuff_array tuff_array_of(const tuff_type *scalar)
{
    tuff_array array = {'i', (uint32_t)tuff_storage_bytes(scalar)};
    if (scalar->kind == TUFF_TYPE_FLOAT)
        array.kind = scalar->variant == TUFF_BRAIN_FLOAT || scalar->width < 16 ? 'V' : 'f';
    else if (scalar->kind == TUFF_TYPE_COMPLEX || tuff_is_double_pair(scalar))
        array.kind = 'c';
    else if (tuff_is_bool(scalar))
        array.kind = 'b';
    else if (scalar->width < 8 && scalar->variant != TUFF_UNSIGNED)
        array.kind = 'V';
    else if (scalar->variant == TUFF_UNSIGNED)
        array.kind = 'u';
    return array;
}

static bool holds(const tuff_array *array, const tuff_type *scalar)
{
    tuff_array wanted = tuff_array_of(scalar);
    bool is_signless = wanted.kind == 'i' && scalar->variant == TUFF_SIGNLESS;
    /* NumPy has none of these. The packages that add them save raw bytes, or else an 'f1'. */
    bool is_raw = tuff_is_minifloat(scalar) ? strchr("uf", array->kind) != NULL
                                            : scalar->width > 1 && scalar->width < 8 &&
                                                  !array->minifloat && strchr("iuV", array->kind);
    return array->item_size == wanted.item_size &&
           (array->kind == wanted.kind || (is_signless && array->kind == 'u') || is_raw);
}

const char *tuff_show_dtype(tuff_arena *arena, const tuff_array *array)
{
    static const char kinds[] = "iufc";
    static const char *const names[] = {"int", "uint", "float", "complex"};
    const char *kind = strchr(kinds, array->kind);
    if (kind)
        return tuff_format(arena, "%s%u", names[kind - kinds], 8 * array->item_size);
    if (array->kind == 'V' && array->item_size == 2)
        return "bfloat16 (V2)";
    return array->kind == 'b' ? "bool" : tuff_format(arena, "%c%u", array->kind, array->item_size);
}

const char *tuff_show_sizes(tuff_arena *arena, uint32_t rank, const int64_t *sizes)
{
    tuff_text text = {.arena = arena};
    tuff_append(&text, "(");
    for (uint32_t axis = 0; axis < rank; axis++) {
        tuff_append(&text, axis ? ", " : "");
        if (sizes[axis] == TUFF_DYNAMIC)
            tuff_append(&text, "?");
        else
            tuff_append_int(&text, sizes[axis]);
    }
    tuff_append(&text, rank == 1 ? ",)" : ")");
    return text.bytes;
}

const char *tuff_array_mismatch(tuff_arena *arena, const tuff_array *array, const tuff_type *type,
                                const char *subject)
{
    bool is_number = tuff_is_scalar(type) || type->kind == TUFF_TYPE_COMPLEX;
    const tuff_type *scalar = is_number ? type : type->element;
    if (!tuff_is_scalar(scalar) && tuff_array_of(scalar).kind != 'c')
        return "no array holds elements of that type";
    tuff_array wanted = tuff_array_of(scalar);
    if (array->minifloat && tuff_is_minifloat(scalar)) {
        const char *name = tuff_narrow_float_of(scalar->variant)->name;
        if (strcmp(name, array->minifloat) != 0)
            return tuff_format(arena, "expected %s, but %s has %s", name, subject,
                               array->minifloat);
    }
    if (!holds(array, scalar))
        return tuff_format(arena, "expected dtype %s, but %s has %s",
                           tuff_show_dtype(arena, &wanted), subject, tuff_show_dtype(arena, array));
    bool agrees = type->kind == TUFF_TYPE_UNRANKED_MEMREF || array->rank == type->rank;
    for (uint32_t axis = 0; agrees && axis < type->rank; axis++)
        agrees = type->sizes[axis] == TUFF_DYNAMIC || type->sizes[axis] == array->sizes[axis];
    if (agrees)
        return NULL;
    return tuff_format(arena, "expected shape %s, but %s has %s",
                       tuff_show_sizes(arena, type->rank, type->sizes), subject,
                       tuff_show_sizes(arena, array->rank, array->sizes));
}

/* The header. */

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* What follows `'key':`, or "" if the header lacks it. */
static const char *find_value(const char *header, const char *key)
{
    for (const char *at = header; (at = strstr(at, key)); at++) {
        const char *end = at + strlen(key);
        if (at > header && strchr("'\"", at[-1]) && *end == at[-1] && *skip_space(end + 1) == ':')
            return skip_space(skip_space(end + 1) + 1);
    }
    return "";
}

/* The kind and size that one of numpy.dtype's other spellings stands for, or else `name`. */
static const char *usual_spelling(const char *name)
{
    static const char *const spellings[][2] = {
        {"b1", " ? bool bool_ "},
        {"i1", " b int8 byte "},
        {"u1", " B uint8 ubyte "},
        {"i2", " h int16 short "},
        {"u2", " H uint16 ushort "},
        {"i4", " i int32 intc "},
        {"u4", " I uint32 uintc "},
        {"i8", " l q n p int64 int int_ intp long longlong "},
        {"u8", " L Q N P uint64 uint uintp ulong ulonglong "},
        {"f2", " e float16 half "},
        {"f4", " f float32 single "},
        {"f8", " d float64 float float_ double "},
        {"c8", " F complex64 csingle "},
        {"c16", " D complex128 complex cdouble "},
        {"V2", " bfloat16 "},
    };
    size_t length = strlen(name);
    for (size_t i = 0; length > 0 && i < TUFF_COUNT(spellings); i++)
        for (const char *at = spellings[i][1] + 1; (at = strstr(at, name)); at++)
            if (at[-1] == ' ' && at[length] == ' ')
                return spellings[i][0];
    return name;
}

static const char *read_dtype(tuff_arena *arena, const char *at, tuff_array *array,
                              bool *is_swapped)
{
    if (*at == '[')
        return "its dtype is structured, and must be a plain number";
    if (*at != '\'' && *at != '"')
        return "its header has no dtype";
    const char *text = tuff_duplicate(arena, at + 1, strcspn(at + 1, "'\""));
    *is_swapped = *text == '>';
    at = usual_spelling(text + (*text && strchr("<>|=", *text)));
    char *end = NULL;
    unsigned long size = isalpha((unsigned char)*at) ? strtoul(at + 1, &end, 10) : 0;
    if (size == 0 || size > 32 || *end || !strchr("biufcV", *at))
        return tuff_format(arena, "its dtype is '%.32s', and must be a plain number", text);
    array->kind = *at;
    array->item_size = (uint32_t)size;
    return NULL;
}

/* Python 2 wrote an L after a long integer. */
static const char *read_shape(const char *at, tuff_array *array)
{
    if (*at != '(')
        return "its header has no shape";
    for (at = skip_space(at + 1); *at != ')'; at = skip_space(at + (*at == ','))) {
        char *end;
        if (!isdigit((unsigned char)*at))
            return "its shape is malformed";
        if (array->rank == TUFF_MAX_RANK)
            return "it has more dimensions than a memref can";
        array->sizes[array->rank++] = strtoll(at, &end, 10);
        at = skip_space(end + (*end == 'L'));
    }
    return NULL;
}

/* The elements. */

uint64_t tuff_array_bytes(const tuff_array *array)
{
    uint64_t size = array->item_size;
    for (uint32_t axis = 0; axis < array->rank; axis++) {
        uint64_t length = (uint64_t)array->sizes[axis];
        if (length == 0)
            return 0;
        size = size > UINT64_MAX / length ? UINT64_MAX : size * length;
    }
    return array->is_packed && size != UINT64_MAX ? (size + 1) / 2 : size;
}

/* Where the element at a row-major position lies in Fortran's order. */
static size_t column_major_position(const tuff_array *array, size_t position)
{
    size_t result = 0;
    for (uint32_t axis = array->rank; axis-- > 0;) {
        size_t length = (size_t)array->sizes[axis];
        result = result * length + position % length;
        position /= length;
    }
    return result;
}

static const unsigned char *normalized(tuff_arena *arena, const tuff_array *array, const char *data,
                                       bool is_fortran, bool is_swapped)
{
    size_t size = array->item_size, count = tuff_array_bytes(array) / size;
    if (!is_fortran && !is_swapped)
        return (const unsigned char *)data;
    unsigned char *to = tuff_alloc(arena, count + 1, size);
    for (size_t i = 0; i < count; i++) {
        const char *from = data + (is_fortran ? column_major_position(array, i) : i) * size;
        for (size_t byte = 0; byte < size; byte++)
            to[i * size + byte] = (unsigned char)from[is_swapped ? size - 1 - byte : byte];
    }
    return to;
}

const char *tuff_npy_read(tuff_arena *arena, const char *file, size_t size, tuff_array *array)
{
    *array = (tuff_array){0};
    if (size >= 2 && memcmp(file, "PK", 2) == 0)
        return "it is a zip or .npz archive; save each array with numpy.save";
    if (size < MAGIC_SIZE + 2 || memcmp(file, MAGIC, MAGIC_SIZE) != 0)
        return "it is not a .npy file";
    unsigned version = (unsigned char)file[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return tuff_format(arena, "it has format version %u, and 1 to 3 are known", version);

    size_t start = MAGIC_SIZE + 2 + (version == 1 ? 2 : 4), header_size = 0;
    for (size_t i = start; i-- > MAGIC_SIZE + 2 && start <= size;)
        header_size = header_size << 8 | (unsigned char)file[i];
    if (start > size || header_size > size - start)
        return "it ends inside its header";
    const char *header = tuff_duplicate(arena, file + start, header_size);
    bool is_swapped = false;
    const char *problem = read_dtype(arena, find_value(header, "descr"), array, &is_swapped);
    if (!problem)
        problem = read_shape(find_value(header, "shape"), array);
    if (problem)
        return problem;
    const char *order = find_value(header, "fortran_order");
    bool is_fortran = strncmp(order, "True", strlen("True")) == 0;
    if (!is_fortran && strncmp(order, "False", strlen("False")) != 0)
        return "its header has no fortran_order";

    start += header_size;
    if (tuff_array_bytes(array) > size - start)
        return tuff_format(arena, "it is cut short: %s of shape %s needs more than its %zu bytes",
                           tuff_show_dtype(arena, array),
                           tuff_show_sizes(arena, array->rank, array->sizes), size - start);
    array->data = normalized(arena, array, file + start, is_fortran, is_swapped);
    return NULL;
}

void tuff_npy_write(tuff_text *file, const tuff_array *array)
{
    const char *header =
        tuff_format(file->arena, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': %s, }",
                    array->item_size == 1 ? '|' : '<', array->kind, array->item_size,
                    tuff_show_sizes(file->arena, array->rank, array->sizes));
    size_t start = MAGIC_SIZE + 4;
    size_t length = tuff_round_up(start + strlen(header) + 1, HEADER_ALIGNMENT) - start;
    const unsigned char version_and_length[] = {1, 0, length & 0xff, length >> 8};
    tuff_append(file, MAGIC);
    tuff_append_bytes(file, version_and_length, sizeof version_and_length);
    tuff_appendf(file, "%-*s\n", (int)length - 1, header);
    tuff_append_bytes(file, array->data, tuff_array_bytes(array));
}
