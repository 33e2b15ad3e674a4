/* All that tuff asks of the operating system beyond standard C. Each has a file system_NAME.c. */
#ifndef TUFF_SUPPORT_SYSTEM_H
#define TUFF_SUPPORT_SYSTEM_H

#include "support/common.h"

/* Nanoseconds on a clock that never goes back. */
uint64_t tuff_system_clock(void);

/* As malloc, but in huge pages where it can be: a page fault costs more than filling the page. */
enum { TUFF_HUGE_PAGE_BYTES = 2 << 20 };
void *tuff_system_allocate(size_t size);

/* For programs: the standard streams pass bytes unchanged, and a write to a closed pipe, or past a
 * size limit, fails and does not kill. */
void tuff_system_prepare_streams(void);

/* Has this thread read and write numbers as the C locale does, until it leaves with the result. */
void *tuff_system_enter_c_locale(void);
void tuff_system_leave_c_locale(void *previous);

/* Loads the library in a file, for good. If that fails, it returns NULL and sets `reason`. */
void *tuff_system_load_library(const char *path, const char **reason);
void *tuff_system_find_symbol(void *library, const char *name);

typedef union tuff_mutex {
    char storage[64];
    max_align_t alignment;
} tuff_mutex;

void tuff_mutex_init(tuff_mutex *mutex);
void tuff_mutex_release(tuff_mutex *mutex);
void tuff_mutex_lock(tuff_mutex *mutex);
void tuff_mutex_unlock(tuff_mutex *mutex);

/* Calls `work` for each number below `count`, on as many threads as there are processors. */
void tuff_system_run_in_parallel(void (*work)(void *data, size_t number), void *data, size_t count);

/* Where the last part of a path starts. */
const char *tuff_system_file_name(const char *path);

/* Functions that return a bool leave the reason for a failure in errno. */

/* Makes the directory and its parents. It is fine if they exist. */
bool tuff_system_make_directory(const char *path);

/* Other processes see the old file or all of the new one, never a part. The file keeps its
 * permissions, a link is followed, and a device, a pipe or a file that the process was handed
 * open, such as its standard output, is simply written to. */
bool tuff_system_replace_file(const char *path, const void *data, size_t size);

/* What two paths have in common if they name one regular file, or will once it is made. */
typedef struct tuff_file_identity {
    uint64_t device, number; /* of the file, or else of its directory, with: */
    const char *name;        /* the end of the path; "" if the file exists */
} tuff_file_identity;

/* NULL is standard input. False for a device, a pipe, or a place where no file can be. */
bool tuff_system_identify_file(const char *path, tuff_file_identity *identity);

/* Has the signals that ask a process to end call `handler`, or for NULL end it again. One that is
 * ignored stays so. */
void tuff_system_catch_interrupts(void (*handler)(int number));

typedef union tuff_crash_handlers {
    char storage[1024];
    max_align_t alignment;
} tuff_crash_handlers;

/* Has a fault or an abort call `handler`. NULL brings back the handlers that this displaced. */
void tuff_system_catch_crashes(void (*handler)(int number), tuff_crash_handlers *displaced);

/* Replacing a file in two steps, so that several files can all be written before any is replaced.
 */
typedef struct tuff_staged_file {
    char *path, *temporary; /* NULL for a device or a pipe, which has been written to */
} tuff_staged_file;

/* Safe in a signal's handler: the first even while the file is being staged. */
void tuff_system_unlink_staged(const tuff_staged_file *file);
bool tuff_system_place_staged(const tuff_staged_file *file);

bool tuff_system_stage_file(tuff_staged_file *file, const char *path, const void *data,
                            size_t size);
/* One of these must follow a stage that succeeded. */
bool tuff_system_commit_file(tuff_staged_file *file);
void tuff_system_discard_file(tuff_staged_file *file);

/* A regular file's bytes, which cannot be written. Zero is safe to unmap. */
typedef struct tuff_mapped_file {
    const void *bytes;
    size_t size;
} tuff_mapped_file;

bool tuff_system_map_file(tuff_mapped_file *file, const char *path);
void tuff_system_unmap_file(tuff_mapped_file *file);

/* Sets a file's time of change to now. */
void tuff_system_touch(const char *path);

typedef struct tuff_file_info {
    const char *name;
    uint64_t size;
    int64_t changed; /* in nanoseconds */
} tuff_file_info;

/* Visits each regular file directly in the directory. */
bool tuff_system_list_files(const char *directory,
                            void (*visit)(void *user, const tuff_file_info *file), void *user);

/* Where this user's programs keep their caches. False if there is no such place. */
bool tuff_system_cache_directory(char *path, size_t capacity);

#endif
