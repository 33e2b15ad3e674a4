/* The operating system's services, on POSIX. */
#define _XOPEN_SOURCE 700
#define _DEFAULT_SOURCE /* for madvise */
#ifdef __APPLE__
#define _DARWIN_C_SOURCE
#define st_mtim st_mtimespec
#endif

#include "support/system.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PATH_CAPACITY = 4096, NANOSECONDS = 1000000000 };

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(tuff_mutex), "a tuff_mutex holds a POSIX one");

void *tuff_system_allocate(size_t size)
{
#ifdef MADV_HUGEPAGE
    void *memory;
    size_t whole_pages = tuff_round_up(size, TUFF_HUGE_PAGE_BYTES);
    if (size >= TUFF_HUGE_PAGE_BYTES / 2 && whole_pages >= size &&
        posix_memalign(&memory, TUFF_HUGE_PAGE_BYTES, whole_pages) == 0) {
        (void)madvise(memory, whole_pages, MADV_HUGEPAGE);
        return memory;
    }
#endif
    return malloc(size);
}

uint64_t tuff_system_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

void tuff_system_prepare_streams(void)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

void *tuff_system_enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void tuff_system_leave_c_locale(void *previous)
{
    freelocale(uselocale(previous));
}

void *tuff_system_load_library(const char *path, const char **reason)
{
    char here[PATH_CAPACITY]; /* with no slash, dlopen would search the system's directories */
    (void)snprintf(here, sizeof here, "./%s", path);
    void *library = dlopen(strchr(path, '/') ? path : here, RTLD_NOW);
    if (!library)
        *reason = dlerror();
    return library;
}

void *tuff_system_find_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

void tuff_mutex_init(tuff_mutex *mutex)
{
    pthread_mutex_init((pthread_mutex_t *)mutex, NULL);
}

void tuff_mutex_release(tuff_mutex *mutex)
{
    pthread_mutex_destroy((pthread_mutex_t *)mutex);
}

void tuff_mutex_lock(tuff_mutex *mutex)
{
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

void tuff_mutex_unlock(tuff_mutex *mutex)
{
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

typedef struct parallel_work {
    void (*work)(void *data, size_t number);
    void *data;
    size_t count;
    atomic_size_t next;
} parallel_work;

static void *take_work(void *data)
{
    parallel_work *all = data;
    for (size_t number; (number = atomic_fetch_add(&all->next, 1)) < all->count;)
        all->work(all->data, number);
    return NULL;
}

void tuff_system_run_in_parallel(void (*work)(void *data, size_t number), void *data, size_t count)
{
    enum { MOST_THREADS = 32 };
    parallel_work all = {work, data, count};
    pthread_t helpers[MOST_THREADS];
    int64_t wanted =
        tuff_min(tuff_min(sysconf(_SC_NPROCESSORS_ONLN), MOST_THREADS), (int64_t)count);
    int64_t started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, take_work, &all) == 0)
        started++;
    take_work(&all);
    while (started-- > 0)
        pthread_join(helpers[started], NULL);
}

const char *tuff_system_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool join(char *path, size_t capacity, const char *head, const char *tail)
{
    if ((size_t)snprintf(path, capacity, "%s%s", head, tail) < capacity)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

bool tuff_system_make_directory(const char *path)
{
    char partial[PATH_CAPACITY];
    if (!join(partial, sizeof partial, path, "/"))
        return false;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    struct stat status;
    return *path && stat(partial, &status) == 0; /* the last slash makes a plain file fail */
}

static bool write_and_close(int file, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t written = write(file, data, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            break;
        data += written;
        size -= (size_t)written;
    }
    return close(file) == 0 && size == 0;
}

/* Unlike mkstemp, this gives the file the permissions that any new file gets. Its name is cut where
 * the suffix could make it too long. */
static int create_beside(const char *path, char *temporary, size_t capacity)
{
    enum { LONGEST_STEM = 200 };
    const char *name = tuff_system_file_name(path);
    int kept = (int)(name - path + tuff_min((int64_t)strlen(name), LONGEST_STEM));
    for (unsigned attempt = 0;; attempt++) {
        (void)snprintf(temporary, capacity, "%.*s.%ld-%u.tmp", kept, path, (long)getpid(), attempt);
        int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
}

/* The descriptor of the process that has this regular file open for it to write, or -1. */
static int handed_descriptor(const char *path, const struct stat *file)
{
    const char *folder = strstr(path, "/fd/");
    bool names_one = folder && (strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0);
    const int candidates[] = {names_one ? (int)strtol(folder + 4, NULL, 10) : -1, STDOUT_FILENO,
                              STDERR_FILENO};
    for (size_t i = 0; i < TUFF_COUNT(candidates); i++) {
        struct stat open;
        if (fstat(candidates[i], &open) == 0 && open.st_dev == file->st_dev &&
            open.st_ino == file->st_ino)
            return candidates[i];
    }
    return -1;
}

bool tuff_system_identify_file(const char *path, tuff_file_identity *identity)
{
    struct stat status;
    const char *name = "";
    if ((path ? stat(path, &status) : fstat(STDIN_FILENO, &status)) == 0) {
        if (!S_ISREG(status.st_mode))
            return false;
    } else {
        char directory[PATH_CAPACITY];
        if (!path || !join(directory, sizeof directory, path[0] == '/' ? "" : "./", path))
            return false;
        *strrchr(directory, '/') = '\0';
        name = tuff_system_file_name(path);
        if (stat(directory[0] ? directory : "/", &status) != 0)
            return false;
    }
    *identity = (tuff_file_identity){status.st_dev, status.st_ino, name};
    return true;
}

void tuff_system_catch_interrupts(void (*handler)(int number))
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = handler ? handler : SIG_DFL, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < TUFF_COUNT(numbers); i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

void tuff_system_catch_crashes(void (*handler)(int number), tuff_crash_handlers *displaced)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_handler = handler}, *old = (struct sigaction *)displaced;
    _Static_assert(TUFF_COUNT(numbers) * sizeof action <= sizeof *displaced, "they all fit");
    for (size_t i = 0; i < TUFF_COUNT(numbers); i++)
        sigaction(numbers[i], handler ? &action : &old[i], handler ? &old[i] : NULL);
}

void tuff_system_unlink_staged(const tuff_staged_file *file)
{
    if (file->temporary)
        unlink(file->temporary);
}

bool tuff_system_stage_file(tuff_staged_file *file, const char *path, const void *data, size_t size)
{
    enum { SUFFIX_CAPACITY = 48 };
    *file = (tuff_staged_file){0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int handed = exists ? handed_descriptor(path, &old) : -1;
    if (handed >= 0 || (exists && !S_ISREG(old.st_mode))) {
        int special = handed >= 0 ? dup(handed) : open(path, O_WRONLY | O_CLOEXEC);
        return special >= 0 && write_and_close(special, data, size);
    }
    if (!exists && errno == ENAMETOOLONG)
        return false;
    char resolved[PATH_CAPACITY];
    if (exists && realpath(path, resolved))
        path = resolved;
    size_t path_size = strlen(path) + 1;
    file->path = calloc(2 * path_size + SUFFIX_CAPACITY, 1);
    if (!file->path)
        return false;
    file->temporary = (char *)memcpy(file->path, path, path_size) + path_size;
    int written = create_beside(path, file->temporary, path_size + SUFFIX_CAPACITY);
    if (written >= 0 && exists)
        fchmod(written, old.st_mode & 0777);
    if (written >= 0 && write_and_close(written, data, size))
        return true;
    tuff_system_discard_file(file);
    return false;
}

bool tuff_system_place_staged(const tuff_staged_file *file)
{
    return rename(file->temporary, file->path) == 0;
}

bool tuff_system_map_file(tuff_mapped_file *file, const char *path)
{
    *file = (tuff_mapped_file){0};
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode)) { /* opening a pipe would take its writer from the next reader */
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return false;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = (size_t)status.st_size;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    int reason = errno;
    close(descriptor);
    errno = reason;
    if (bytes != MAP_FAILED)
        *file = (tuff_mapped_file){bytes, size};
    return bytes != MAP_FAILED;
}

void tuff_system_unmap_file(tuff_mapped_file *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
    *file = (tuff_mapped_file){0};
}

void tuff_system_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool tuff_system_list_files(const char *directory,
                            void (*visit)(void *user, const tuff_file_info *file), void *user)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return false;
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat status;
        if (fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        int64_t changed = (int64_t)status.st_mtim.tv_sec * NANOSECONDS + status.st_mtim.tv_nsec;
        visit(user, &(tuff_file_info){entry->d_name, (uint64_t)status.st_size, changed});
    }
    closedir(listing);
    return true;
}

bool tuff_system_cache_directory(char *path, size_t capacity)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    if (cache && cache[0] == '/') /* the XDG specification ignores a relative path */
        return join(path, capacity, cache, "");
    const char *home = getenv("HOME");
    errno = ENOENT;
    return home && home[0] == '/' && join(path, capacity, home, "/.cache");
}
