/* A safetensors file is the length of its header, that header in JSON, and then the tensors' bytes.
 * A .npz file is a zip archive of .npy files. */
#include "support/weights.h"

#include "support/inflate.h"
#include "support/json.h"
#include "support/packing.h"
#include "support/spelling.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef struct file {
    tuff_weights *weights;
    const char *path;
    const unsigned char *bytes;
    uint64_t size;
} file;

static const char *refuse(const file *f, const char *why)
{
    return tuff_format(f->weights->arena, "cannot use the weights in '%s': %s", f->path, why);
}

static uint64_t little_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

static bool has_name(const void *tensor, const void *name)
{
    return strcmp(((const tuff_stored_tensor *)tensor)->name, name) == 0;
}

static tuff_stored_tensor *find(const tuff_weights *weights, const char *name)
{
    return tuff_table_find(&weights->by_name, tuff_hash(name, strlen(name), 0), has_name, name);
}

static void add(const file *f, tuff_stored_tensor sketch)
{
    tuff_weights *weights = f->weights;
    tuff_stored_tensor *tensor = find(weights, sketch.name);
    if (tensor) {
        tensor->problem = tuff_format(weights->arena, "it is in '%s' too", f->path);
        return;
    }
    tensor = tuff_duplicate(weights->arena, &sketch, sizeof sketch);
    tensor->path = f->path;
    TUFF_PUSH(weights->arena, &weights->tensors, tensor);
    tuff_table_add(weights->arena, &weights->by_name,
                   tuff_hash(sketch.name, strlen(sketch.name), 0), tensor);
}

static const char *check_length(const file *f, uint64_t start, uint64_t length)
{
    if (start <= f->size && length <= f->size - start)
        return NULL;
    return tuff_format(f->weights->arena,
                       "it is truncated: its %" PRIu64 " bytes start at %" PRIu64
                       ", and the file has %" PRIu64,
                       length, start, f->size);
}

/* safetensors */

static const char *read_dtype(tuff_arena *arena, const char *name, tuff_array *array)
{
    static const struct {
        const char *name;
        char kind;
        uint8_t size;
        const char *minifloat;
    } dtypes[] = {{"BOOL", 'b', 1},
                  {"I8", 'i', 1},
                  {"I16", 'i', 2},
                  {"I32", 'i', 4},
                  {"I64", 'i', 8},
                  {"U8", 'u', 1},
                  {"U16", 'u', 2},
                  {"U32", 'u', 4},
                  {"U64", 'u', 8},
                  {"F16", 'f', 2},
                  {"F32", 'f', 4},
                  {"F64", 'f', 8},
                  {"C64", 'c', 8},
                  {"BF16", 'V', 2},
                  {"F8_E4M3", 'V', 1, "f8E4M3FN"},
                  {"F8_E5M2", 'V', 1, "f8E5M2"},
                  {"F8_E8M0", 'V', 1, "f8E8M0FNU"},
                  {"F4", 'V', 1, "f4E2M1FN"}};
    for (size_t i = 0; i < TUFF_COUNT(dtypes); i++) {
        if (strcmp(dtypes[i].name, name) == 0) {
            array->kind = dtypes[i].kind;
            array->item_size = dtypes[i].size;
            array->minifloat = dtypes[i].minifloat;
            array->is_packed = strcmp(name, "F4") == 0;
            return NULL;
        }
    }
    return tuff_format(arena, "its dtype is %.32s, which is not supported", name);
}

/* Returns their number, of which only the first `capacity` are kept. */
static uint32_t read_sizes(tuff_json *json, int64_t *sizes, uint32_t capacity)
{
    uint32_t count = 0;
    while (tuff_json_element(json, &count)) {
        int64_t size = tuff_json_size(json);
        if (count <= capacity)
            sizes[count - 1] = size;
    }
    return count;
}

static const char *read_tensor(const file *f, tuff_json *json, uint64_t start, tuff_array *array)
{
    const char *dtype = NULL;
    int64_t offsets[2] = {0};
    uint32_t offset_count = 0, members = 0;
    array->rank = UINT32_MAX;
    for (const char *key; (key = tuff_json_member(json, &members));) {
        if (strcmp(key, "dtype") == 0)
            dtype = tuff_json_string(json);
        else if (strcmp(key, "shape") == 0)
            array->rank = read_sizes(json, array->sizes, TUFF_MAX_RANK);
        else if (strcmp(key, "data_offsets") == 0)
            offset_count = read_sizes(json, offsets, 2);
        else
            tuff_json_skip(json);
    }
    if (!dtype || array->rank > TUFF_MAX_RANK || offset_count != 2 || offsets[1] < offsets[0])
        return "its dtype, shape or data_offsets is missing or malformed";
    uint64_t length = (uint64_t)(offsets[1] - offsets[0]);
    const char *problem = read_dtype(json->arena, dtype, array);
    if (!problem && length != tuff_array_bytes(array))
        problem = tuff_format(json->arena, "it has %" PRIu64 " bytes, which do not make shape %s",
                              length, tuff_show_sizes(json->arena, array->rank, array->sizes));
    if (!problem)
        problem = check_length(f, start + (uint64_t)offsets[0], length);
    if (!problem)
        array->data = f->bytes + start + offsets[0];
    return problem;
}

static void add_notes(tuff_weights *weights, tuff_json *json)
{
    uint32_t members = 0;
    for (const char *key; (key = tuff_json_member(json, &members));) {
        if (tuff_json_peek(json) != '"') {
            tuff_json_skip(json);
            continue;
        }
        tuff_weight_note note = {key, tuff_json_string(json)};
        TUFF_PUSH(weights->arena, &weights->notes, note);
    }
}

/* safetensors' save_model stores tied weights once, and notes that name under each other one. */
static tuff_stored_tensor *find_tied(const tuff_weights *weights, const char *name)
{
    tuff_stored_tensor *tensor = find(weights, name);
    for (uint32_t i = 0; i < weights->notes.count && !tensor; i++)
        if (strcmp(weights->notes.items[i].key, name) == 0)
            tensor = find(weights, weights->notes.items[i].text);
    return tensor;
}

static const char *add_safetensors(const file *f)
{
    uint64_t length = little_endian(f->bytes, sizeof length);
    if (length > f->size - sizeof length)
        return refuse(f, "it is truncated, inside its header");
    const char *header = (const char *)f->bytes + sizeof length;
    tuff_json json = {f->weights->arena, header, header + length};
    uint32_t members = 0;
    for (const char *name; (name = tuff_json_member(&json, &members));) {
        tuff_stored_tensor tensor = {name};
        if (strcmp(name, "__metadata__") == 0) {
            if (tuff_json_peek(&json) == '{')
                add_notes(f->weights, &json);
            else
                tuff_json_skip(&json);
            continue;
        }
        tensor.problem = read_tensor(f, &json, sizeof length + length, &tensor.array);
        add(f, tensor);
    }
    return json.is_malformed ? refuse(f, "its header is malformed") : NULL;
}

/* .npz. Each member's own header is read, and not the directory at the end, so that the member in
 * which a truncated file ends can be named. */

enum { ZIP_FLAGS = 6, ZIP_METHOD = 8, ZIP_SIZE = 18, ZIP_FULL_SIZE = 22, ZIP_NAME_LENGTH = 26 };
enum { ZIP_EXTRA_LENGTH = 28, ZIP_HEADER = 30, ZIP_SIZES_FOLLOW = 8, ZIP_DEFLATED = 8, ZIP_64 = 1 };

static bool has_mark(const file *f, uint64_t at, const char *mark)
{
    return at <= f->size && strlen(mark) <= f->size - at &&
           memcmp(f->bytes + at, mark, strlen(mark)) == 0;
}

static void read_member_sizes(const unsigned char *header, const unsigned char *extra,
                              const unsigned char *end, tuff_stored_tensor *tensor)
{
    tensor->member_size = little_endian(header + ZIP_SIZE, 4);
    tensor->inflated_size = little_endian(header + ZIP_FULL_SIZE, 4);
    for (int64_t at = 0; end - extra - at >= 20;
         at += 4 + (int64_t)little_endian(extra + at + 2, 2)) {
        if (little_endian(extra + at, 2) == ZIP_64) {
            tensor->inflated_size = little_endian(extra + at + 4, 8);
            tensor->member_size = little_endian(extra + at + 12, 8);
        }
    }
}

static const char *add_zip(const file *f)
{
    uint64_t at = 0;
    while (has_mark(f, at, "PK\3\4") && f->size - at >= ZIP_HEADER) {
        const unsigned char *header = f->bytes + at, *name = header + ZIP_HEADER;
        size_t length = little_endian(header + ZIP_NAME_LENGTH, 2);
        at += ZIP_HEADER + length + little_endian(header + ZIP_EXTRA_LENGTH, 2);
        if (at > f->size)
            break;
        if (length < 4 || memcmp(name + length - 4, ".npy", 4) != 0)
            return refuse(f,
                          "it is a zip archive, but not of .npy files; save a PyTorch checkpoint "
                          "with safetensors.torch.save_file");
        uint64_t method = little_endian(header + ZIP_METHOD, 2);
        if ((header[ZIP_FLAGS] & ZIP_SIZES_FOLLOW) || (method != 0 && method != ZIP_DEFLATED))
            return refuse(f,
                          "it was written to a pipe, or compressed in a way that NumPy does not");
        tuff_stored_tensor tensor = {tuff_duplicate(f->weights->arena, name, length - 4),
                                     .member = f->bytes + at, .is_deflated = method != 0};
        read_member_sizes(header, name + length, tensor.member, &tensor);
        tensor.problem = check_length(f, at, tensor.member_size);
        if (tensor.problem)
            return refuse(
                f, tuff_format(f->weights->arena, "in '%s', %s", tensor.name, tensor.problem));
        add(f, tensor);
        at += tensor.member_size;
    }
    bool has_ended = has_mark(f, at, "PK\1\2") || has_mark(f, at, "PK\5\6");
    return has_ended ? NULL : refuse(f, "it is truncated or damaged, between two tensors");
}

static const char *read_member(tuff_arena *arena, tuff_stored_tensor *tensor)
{
    const unsigned char *bytes = tensor->member;
    uint64_t size = tensor->member_size;
    tensor->member = NULL;
    if (tensor->is_deflated) {
        bool is_possible = tensor->inflated_size / TUFF_INFLATE_MOST_GROWTH <= size;
        unsigned char *whole =
            is_possible ? tuff_alloc_raw(arena, tensor->inflated_size + 1, 1) : NULL;
        if (!whole || !tuff_inflate(whole, tensor->inflated_size, bytes, size))
            return "its compressed bytes are damaged";
        bytes = whole;
        size = tensor->inflated_size;
    }
    return tuff_npy_read(arena, (const char *)bytes, size, &tensor->array);
}

/* Files. */

/* A shard lies beside its index. */
static const char *add_index(const file *f, uint64_t start)
{
    tuff_json json = {f->weights->arena, (const char *)f->bytes + start,
                      (const char *)f->bytes + f->size};
    const char *problem = NULL;
    int folder = (int)(tuff_system_file_name(f->path) - f->path);
    uint32_t members = 0, shards = 0;
    for (const char *key; !problem && (key = tuff_json_member(&json, &members));) {
        if (strcmp(key, "weight_map") != 0) {
            tuff_json_skip(&json);
            continue;
        }
        while (!problem && tuff_json_member(&json, &shards)) {
            const char *shard = tuff_json_string(&json);
            if (tuff_system_file_name(shard) != shard)
                return refuse(f, "it names a shard in another folder");
            if (!json.is_malformed)
                problem = tuff_weights_add_file(
                    f->weights, tuff_format(json.arena, "%.*s%s", folder, f->path, shard));
        }
    }
    if (!problem && (json.is_malformed || shards == 0))
        return refuse(f, json.is_malformed ? "its JSON is malformed" : "it has no weight_map");
    return problem;
}

const char *tuff_weights_add_bytes(tuff_weights *weights, const char *path, const void *bytes,
                                   size_t size)
{
    const file f = {weights, path, bytes, size};
    if (has_mark(&f, sizeof(uint64_t), "{") && f.bytes[sizeof(uint64_t) - 1] == 0)
        return add_safetensors(&f);
    if (has_mark(&f, 0, "PK"))
        return add_zip(&f);
    uint64_t start = has_mark(&f, 0, "\xEF\xBB\xBF") ? 3 : 0;
    while (start < size && f.bytes[start] && strchr(" \t\r\n", f.bytes[start]))
        start++;
    if (has_mark(&f, start, "{"))
        return add_index(&f, start);
    return refuse(&f,
                  size == 0 ? "it is empty"
                  : has_mark(&f, 0, "version https://git-lfs")
                      ? "it is a Git LFS pointer; run git lfs pull"
                      : "it is not a safetensors file, an index of them in UTF-8, or a .npz file");
}

const char *tuff_weights_add_file(tuff_weights *weights, const char *path)
{
    for (uint32_t i = 0; i < weights->files.count; i++)
        if (strcmp(weights->files.items[i].path, path) == 0)
            return NULL;
    tuff_weight_file added = {tuff_format(weights->arena, "%s", path)};
    TUFF_PUSH(weights->arena, &weights->files, added);
    if (!tuff_system_map_file(&added.contents, path))
        return tuff_format(weights->arena, "cannot read '%s': %s", path, strerror(errno));
    weights->files.items[weights->files.count - 1] = added;
    return tuff_weights_add_bytes(weights, added.path, added.contents.bytes, added.contents.size);
}

void tuff_weights_add_array(tuff_weights *weights, const char *name, const void *bytes,
                            uint64_t size)
{
    add(&(file){weights, "memory"},
        (tuff_stored_tensor){name, .member = bytes, .member_size = size, .is_lone = true});
}

static const char *explain_absence(const tuff_weights *weights, const char *name)
{
    tuff_spelling spelling = {name, strlen(name)};
    for (uint32_t i = 0; i < weights->tensors.count; i++)
        tuff_spelling_offer(&spelling, weights->tensors.items[i]->name);
    const char *hint = "";
    if (spelling.best)
        hint = tuff_format(weights->arena, "; the nearest is '%s'", spelling.best);
    else if (weights->tensors.count > 0) /* which shows a prefix, or NumPy's arr_0 */
        hint =
            tuff_format(weights->arena, "; their first is '%s'", weights->tensors.items[0]->name);
    return tuff_format(weights->arena, "the weights have no tensor '%s'%s", name, hint);
}

/* A complex<f32> is held as an i64. Bytes may hold rows of 2-bit or 4-bit elements packed, as their
 * shape then shows. NumPy itself has no bf16. */
static tuff_array as_elements_of(const tuff_stored_tensor *tensor, const tuff_type *type)
{
    tuff_array array = tensor->array;
    if (tensor->is_lone && array.kind == 'u' && tuff_array_of(type->element).kind == 'V' &&
        array.item_size == 2)
        array.kind = 'V';
    if (array.kind == 'c' && array.item_size == sizeof(int64_t))
        array.kind = 'i';
    if (array.rank == 0 || array.rank != type->rank || array.minifloat ||
        !tuff_is_packable(type->element))
        return array;
    int64_t wanted = type->sizes[type->rank - 1], per_byte = 8 / type->element->width;
    if (wanted % per_byte == 0 && array.sizes[array.rank - 1] == wanted / per_byte)
        array.sizes[array.rank - 1] = wanted;
    return array;
}

bool tuff_weights_have(const tuff_weights *weights, const char *name)
{
    return find_tied(weights, name) != NULL;
}

const char *tuff_weights_find(tuff_weights *weights, const char *name, const tuff_type *type,
                              const void **elements, uint64_t *size)
{
    tuff_stored_tensor *tensor = find_tied(weights, name);
    if (!tensor)
        return explain_absence(weights, name);
    if (tensor->member && !tensor->problem)
        tensor->problem = read_member(weights->arena, tensor);
    tuff_array array = as_elements_of(tensor, type);
    const char *problem =
        tensor->problem ? tensor->problem : tuff_array_mismatch(weights->arena, &array, type, "it");
    if (problem)
        return tuff_format(weights->arena, "cannot use the tensor '%s' in '%s': %s", name,
                           tensor->path, problem);
    *elements = tensor->array.data;
    *size = tuff_array_bytes(&tensor->array);
    return NULL;
}

void tuff_weights_release(tuff_weights *weights)
{
    for (uint32_t i = 0; i < weights->files.count; i++)
        tuff_system_unmap_file(&weights->files.items[i].contents);
}
