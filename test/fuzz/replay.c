/* Drives a fuzz target where there is no libFuzzer: fuzz-NAME [-runs=N] FILE_OR_FOLDER...
 * It runs each file, and then N mutations of it that are the same every time. The input at hand
 * is kept in fuzz-NAME.input, so a fault leaves it behind. */
#include "support/system.h"
#include "test/fuzz/fuzz.h"
#include "tools/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM_TO_GROW = 4096, MOST_EDITS = 3 };

typedef struct replay {
    const char *folder;
    char witness[4096];
    unsigned long runs, count;
} replay;

static void run(replay *r, const uint8_t *data, size_t size)
{
    remove(r->witness); /* some file systems flush a file that is truncated */
    FILE *witness = fopen(r->witness, "wb");
    if (witness) {
        fwrite(data, 1, size, witness);
        fclose(witness);
    }
    LLVMFuzzerTestOneInput(data, size);
    r->count++;
}

static void run_file(replay *r, const char *path)
{
    tuff_input input;
    if (!tuff_input_read(&input, "fuzz", path))
        exit(1);
    run(r, (const uint8_t *)input.bytes, input.size);
    size_t capacity = input.size + ROOM_TO_GROW;
    uint8_t *data = malloc(capacity);
    uint64_t state = input.size;
    for (unsigned long i = 0; data && i < r->runs; i++) {
        size_t size = input.size;
        memcpy(data, input.bytes, size);
        for (size_t edits = 1 + fuzz_random(&state, MOST_EDITS); edits > 0; edits--)
            size = fuzz_mutate(data, size, capacity, &state);
        run(r, data, size);
    }
    free(data);
    tuff_input_release(&input);
}

static void run_member(void *user, const tuff_file_info *file)
{
    replay *r = user;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", r->folder, file->name);
    const char *suffix = strrchr(file->name, '.');
    if (!suffix || strcmp(suffix, ".out") != 0)
        run_file(r, path);
}

int main(int argc, char **argv)
{
    replay r = {0};
    snprintf(r.witness, sizeof r.witness, "%s.input", argv[0]);
    for (int i = 1; i < argc; i++) {
        r.folder = argv[i];
        if (strncmp(argv[i], "-runs=", 6) == 0)
            r.runs = strtoul(argv[i] + 6, NULL, 10);
        else if (!tuff_system_list_files(argv[i], run_member, &r))
            run_file(&r, argv[i]);
    }
    remove(r.witness);
    printf("%lu inputs showed no fault\n", r.count);
    return r.count > 0 ? 0 : 1;
}
