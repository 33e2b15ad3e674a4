/* --shared-libs: calls the C functions that a program declares, as code from upstream's LLVM
 * lowering would. */
#include "tools/run/run.h"

#include <string.h>

/* These ABIs fill the integer and the float registers independently, and put further integers on
 * the stack in eight bytes each. So one prototype can call any function of such arguments. */
#if defined(__x86_64__) || (defined(__aarch64__) && !defined(__APPLE__))
enum { CAN_CALL = true };
#else
enum { CAN_CALL = false };
#endif

enum { MOST_WORDS = 32, MOST_FLOATS = 8, DESCRIPTOR_HEAD = 3 };

#define EIGHT(type) type, type, type, type, type, type, type, type
#define EIGHT_OF(from) \
    (from)[0], (from)[1], (from)[2], (from)[3], (from)[4], (from)[5], (from)[6], (from)[7]
#define PARAMETERS EIGHT(double), EIGHT(int64_t), EIGHT(int64_t), EIGHT(int64_t), EIGHT(int64_t)
#define ARGUMENTS(a)                                                                              \
    EIGHT_OF((a).floats), EIGHT_OF((a).words), EIGHT_OF((a).words + 8), EIGHT_OF((a).words + 16), \
        EIGHT_OF((a).words + 24)

typedef struct native_function {
    union {
        void *symbol;
        int64_t (*giving_word)(PARAMETERS);
        double (*giving_float)(PARAMETERS);
    };
    const tuff_site *call;
    bool has_c_interface; /* a memref is a pointer to its descriptor, and not its fields */
} native_function;

typedef struct native_arguments {
    int64_t words[MOST_WORDS];
    double floats[MOST_FLOATS];
    size_t word_count, float_count;
} native_arguments;

typedef struct native_memref {
    int64_t ranked[DESCRIPTOR_HEAD + 2 * TUFF_MAX_RANK]; /* pointers, offset, sizes and strides */
    int64_t unranked[2];                                 /* the rank, and a pointer to those */
} native_memref;

static size_t field_count(const tuff_type *memref)
{
    return tuff_is_ranked(memref) ? DESCRIPTOR_HEAD + 2 * (size_t)memref->rank : 2;
}

static const int64_t *describe(native_memref *to, const tuff_type *type, const tuff_memref *from)
{
    to->ranked[0] = to->ranked[1] = (int64_t)((uintptr_t)from->host + from->byte_offset);
    to->ranked[2] = from->offset;
    for (uint32_t axis = 0; axis < from->rank; axis++) {
        to->ranked[DESCRIPTOR_HEAD + axis] = from->sizes[axis];
        to->ranked[DESCRIPTOR_HEAD + from->rank + axis] = from->strides[axis];
    }
    to->unranked[0] = from->rank;
    to->unranked[1] = (intptr_t)to->ranked;
    return tuff_is_ranked(type) ? to->ranked : to->unranked;
}

static tuff_status call_native(void *user, const tuff_argument *arguments, size_t count,
                               tuff_argument *results, size_t result_count)
{
    const native_function *f = user;
    native_arguments a = {0};
    native_memref memrefs[MOST_WORDS + MOST_FLOATS];
    for (size_t i = 0; i < count; i++) {
        const tuff_type *type = f->call->inputs[i].type;
        const uint64_t *bits = &arguments[i].as.scalar.bits;
        if (type->kind == TUFF_TYPE_FLOAT) {
            memcpy(&a.floats[a.float_count++], bits, sizeof *bits);
        } else if (tuff_is_scalar(type)) {
            a.words[a.word_count++] =
                type->width == 1 ? (int64_t)*bits : tuff_sign_extend(*bits, type->width);
        } else if (f->has_c_interface) {
            a.words[a.word_count++] =
                (intptr_t)describe(&memrefs[i], type, &arguments[i].as.memref);
        } else {
            memcpy(a.words + a.word_count, describe(&memrefs[i], type, &arguments[i].as.memref),
                   field_count(type) * sizeof *a.words);
            a.word_count += field_count(type);
        }
    }
    const tuff_type *result = result_count > 0 ? f->call->outputs[0].type : NULL;
    int64_t bits;
    if (result && result->kind == TUFF_TYPE_FLOAT)
        memcpy(&bits, &(double){f->giving_float(ARGUMENTS(a))}, sizeof bits);
    else
        bits = f->giving_word(ARGUMENTS(a));
    tuff_argument_type described;
    if (result && tuff_describe_type(result, &described))
        results[0] = tuff_argument_int(described.scalar, bits);
    return TUFF_OK;
}

/* NULL if it can be called. */
static const char *find_obstacle(const native_function *f)
{
    const tuff_site *call = f->call;
    size_t words = 0, floats = 0;
    for (uint32_t i = 0; i < call->input_count; i++) {
        const tuff_type *type = call->inputs[i].type;
        if (type->kind == TUFF_TYPE_FLOAT)
            floats++;
        else if (tuff_is_scalar(type) || tuff_is_memref(type))
            words += tuff_is_scalar(type) || f->has_c_interface ? 1 : field_count(type);
        else
            return "take only numbers and memrefs";
    }
    if (call->output_count > 1 ||
        (call->output_count == 1 && !tuff_is_scalar(call->outputs[0].type)))
        return "give one number at most";
    if (words > MOST_WORDS || floats > MOST_FLOATS)
        return "take at most 8 floats, and 32 integers or fields of memrefs";
    return CAN_CALL ? NULL : "be called only on x86-64 and AArch64";
}

tuff_callback tuff_find_native(void *user, tuff_here call, const char *name, tuff_arena *arena)
{
    const tuff_session *session = user;
    for (uint32_t i = 0; i < session->libraries.count; i++) {
        void *library = session->libraries.items[i];
        void *wrapped =
            tuff_system_find_symbol(library, tuff_format(arena, "_mlir_ciface_%s", name));
        native_function f = {{wrapped ? wrapped : tuff_system_find_symbol(library, name)},
                             call.site,
                             wrapped != NULL};
        if (!f.symbol)
            continue;
        const char *obstacle = find_obstacle(&f);
        if (obstacle)
            tuff_fail(call, TUFF_UNSUPPORTED, "'%s' is in a shared library, so it can %s", name,
                      obstacle);
        return (tuff_callback){name, call_native, tuff_duplicate(arena, &f, sizeof f)};
    }
    return (tuff_callback){0};
}

/* The helper functions stand for upstream's runtimes, and for tuff's copy of its Vulkan one. */
static bool is_built_in(const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return strstr(name, "libmlir_") == name || strstr(name, "libtuff_mlir_runtime") == name;
}

void tuff_load_libraries(tuff_session *session)
{
    tuff_arena *arena = &session->ctx.arena;
    const tuff_strings *lists = &session->settings.libraries;
    for (size_t i = 0; i < lists->count; i++) {
        for (const char *rest = lists->items[i]; *rest; rest += *rest == ',') {
            size_t length = strcspn(rest, ",");
            const char *path = tuff_format(arena, "%.*s", (int)length, rest);
            rest += length;
            if (length == 0 || is_built_in(path))
                continue;
            tuff_note_input(&session->outputs, path);
            const char *reason;
            void *library = tuff_system_load_library(path, &reason);
            if (!library)
                tuff_refuse_entry(session, "cannot load the library '%s': %s", path, reason);
            TUFF_PUSH(arena, &session->libraries, library);
        }
    }
}
