/* The operating system's services, on Windows. Paths are in the code page that fopen uses. */
#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

_Static_assert(sizeof(SRWLOCK) <= sizeof(tuff_mutex), "a tuff_mutex holds a slim lock");

/* Sets errno from the call that has just failed, and returns false. */
static bool fail(void)
{
    static const struct {
        DWORD error;
        int number;
    } reasons[] = {{ERROR_FILE_NOT_FOUND, ENOENT}, {ERROR_PATH_NOT_FOUND, ENOENT},
                   {ERROR_ACCESS_DENIED, EACCES},  {ERROR_SHARING_VIOLATION, EBUSY},
                   {ERROR_DISK_FULL, ENOSPC},      {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                   {ERROR_INVALID_NAME, EINVAL},   {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
                   {ERROR_ALREADY_EXISTS, EEXIST}};
    DWORD error = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < TUFF_COUNT(reasons); i++)
        if (reasons[i].error == error)
            errno = reasons[i].number;
    return false;
}

static uint64_t from_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static HANDLE open_file(const char *path, DWORD access, DWORD creation, DWORD flags)
{
    return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       creation, flags, NULL);
}

/* The absolute path, with backslashes alone. Returns where its last part starts, or NULL. */
static char *make_absolute(char full[MAX_PATH], const char *path)
{
    DWORD size = GetFullPathNameA(path, MAX_PATH, full, NULL);
    if (size > 0 && size < MAX_PATH)
        return strrchr(full, '\\') + 1;
    errno = size ? ENAMETOOLONG : ENOENT;
    return NULL;
}

void *tuff_system_allocate(size_t size)
{
    return malloc(size);
}

uint64_t tuff_system_clock(void)
{
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)((double)ticks.QuadPart * (1e9 / (double)rate.QuadPart));
}

void tuff_system_prepare_streams(void)
{
    (void)_setmode(_fileno(stdin), _O_BINARY);
    (void)_setmode(_fileno(stdout), _O_BINARY);
    (void)_setmode(_fileno(stderr), _O_BINARY);
}

typedef struct saved_locale {
    int mode;
    char name[];
} saved_locale;

void *tuff_system_enter_c_locale(void)
{
    const char *name = setlocale(LC_NUMERIC, NULL);
    size_t size = strlen(name) + 1;
    saved_locale *saved = strcmp(name, "C") == 0 ? NULL : malloc(sizeof *saved + size);
    if (saved) {
        memcpy(saved->name, name, size);
        saved->mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
        (void)setlocale(LC_NUMERIC, "C");
    }
    return saved;
}

void tuff_system_leave_c_locale(void *previous)
{
    saved_locale *saved = previous;
    if (!saved)
        return;
    (void)setlocale(LC_NUMERIC, saved->name);
    (void)_configthreadlocale(saved->mode);
    free(saved);
}

void *tuff_system_load_library(const char *path, const char **reason)
{
    char full[MAX_PATH];
    HMODULE library = make_absolute(full, path) ? LoadLibraryA(full) : NULL;
    if (!library)
        *reason = "it is missing, or is no library";
    return library;
}

void *tuff_system_find_symbol(void *library, const char *name)
{
    FARPROC function = GetProcAddress(library, name);
    void *symbol;
    memcpy(&symbol, &function, sizeof symbol);
    return symbol;
}

void tuff_mutex_init(tuff_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)mutex);
}

void tuff_mutex_release(tuff_mutex *mutex)
{
    (void)mutex;
}

void tuff_mutex_lock(tuff_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void tuff_mutex_unlock(tuff_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

typedef struct pooled_work {
    void (*work)(void *data, size_t number);
    void *data;
    atomic_size_t taken;
} pooled_work;

static void CALLBACK take_one(TP_CALLBACK_INSTANCE *instance, void *data, TP_WORK *job)
{
    (void)instance, (void)job;
    pooled_work *all = data;
    all->work(all->data, atomic_fetch_add(&all->taken, 1));
}

void tuff_system_run_in_parallel(void (*work)(void *data, size_t number), void *data, size_t count)
{
    pooled_work all = {work, data};
    TP_WORK *job = CreateThreadpoolWork(take_one, &all, NULL);
    for (size_t i = 0; i < count; i++)
        job ? SubmitThreadpoolWork(job) : work(data, i);
    if (job) {
        WaitForThreadpoolWorkCallbacks(job, FALSE);
        CloseThreadpoolWork(job);
    }
}

const char *tuff_system_file_name(const char *path)
{
    for (const char *end; (end = strpbrk(path, "/\\:"));)
        path = end + 1;
    return path;
}

static bool is_directory(const char *path)
{
    DWORD attributes = GetFileAttributesA(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool tuff_system_make_directory(const char *path)
{
    char full[MAX_PATH];
    if (!make_absolute(full, path))
        return false;
    for (char *end = strchr(full, '\\'); end; end = strchr(end + 1, '\\')) {
        *end = '\0';
        CreateDirectoryA(full, NULL); /* a drive or a server's name cannot be made, nor need be */
        *end = '\\';
    }
    return is_directory(full) || CreateDirectoryA(full, NULL) || fail();
}

static bool identify(HANDLE file, tuff_file_identity *identity)
{
    BY_HANDLE_FILE_INFORMATION info;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &info))
        return false;
    identity->device = info.dwVolumeSerialNumber;
    identity->number = from_halves(info.nFileIndexHigh, info.nFileIndexLow);
    return true;
}

bool tuff_system_identify_file(const char *path, tuff_file_identity *identity)
{
    identity->name = "";
    if (!path)
        return identify(GetStdHandle(STD_INPUT_HANDLE), identity);
    HANDLE file = open_file(path, 0, OPEN_EXISTING, 0);
    char directory[MAX_PATH], *name;
    if (file == INVALID_HANDLE_VALUE && (name = make_absolute(directory, path))) {
        identity->name = tuff_system_file_name(path);
        *name = '\0';
        file = open_file(directory, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    }
    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool is_known = identify(file, identity);
    CloseHandle(file);
    return is_known;
}

void tuff_system_catch_interrupts(void (*handler)(int number))
{
    if (signal(SIGINT, handler ? handler : SIG_DFL) == SIG_IGN)
        (void)signal(SIGINT, SIG_IGN);
}

void tuff_system_catch_crashes(void (*handler)(int number), tuff_crash_handlers *displaced)
{
    static const int faults[] = {SIGSEGV, SIGILL, SIGFPE, SIGABRT};
    void (**previous)(int) = (void (**)(int))displaced;
    for (size_t i = 0; i < TUFF_COUNT(faults); i++)
        previous[i] = signal(faults[i], handler ? handler : previous[i]);
}

void tuff_system_unlink_staged(const tuff_staged_file *file)
{
    if (file->temporary)
        DeleteFileA(file->temporary);
}

static bool write_all_and_close(HANDLE file, const char *data, size_t size)
{
    bool is_written = true;
    for (DWORD written = 0; is_written && size > 0; data += written, size -= written)
        is_written = WriteFile(file, data, (DWORD)tuff_min((int64_t)size, 1 << 30), &written, NULL);
    if (!is_written)
        fail();
    CloseHandle(file);
    return is_written;
}

bool tuff_system_stage_file(tuff_staged_file *file, const char *path, const void *data, size_t size)
{
    *file = (tuff_staged_file){0};
    char full[MAX_PATH], directory[MAX_PATH];
    const char *name = make_absolute(full, path);
    if (!name)
        return false;
    HANDLE written;
    if (strncmp(full, "\\\\.\\", 4) == 0) { /* NUL, a pipe, or another device */
        written = open_file(full, GENERIC_WRITE, OPEN_EXISTING, 0);
    } else {
        (void)snprintf(directory, sizeof directory, "%.*s", (int)(name - full), full);
        if (!(file->path = calloc(2, MAX_PATH)))
            return false;
        file->temporary = (char *)memcpy(file->path, full, MAX_PATH) + MAX_PATH;
        written = GetTempFileNameA(directory, "tuf", 0, file->temporary)
                      ? open_file(file->temporary, GENERIC_WRITE, OPEN_EXISTING, 0)
                      : INVALID_HANDLE_VALUE;
    }
    if (written == INVALID_HANDLE_VALUE ? fail() : write_all_and_close(written, data, size))
        return true;
    tuff_system_discard_file(file);
    return false;
}

bool tuff_system_place_staged(const tuff_staged_file *file)
{
    return MoveFileExA(file->temporary, file->path, MOVEFILE_REPLACE_EXISTING) || fail();
}

bool tuff_system_map_file(tuff_mapped_file *file, const char *path)
{
    *file = (tuff_mapped_file){0};
    if (is_directory(path)) {
        errno = EISDIR;
        return false;
    }
    HANDLE opened = open_file(path, GENERIC_READ, OPEN_EXISTING, 0), mapping = NULL;
    if (opened == INVALID_HANDLE_VALUE)
        return fail();
    LARGE_INTEGER size = {0};
    bool is_mapped = GetFileSizeEx(opened, &size);
    if (is_mapped && size.QuadPart > 0)
        is_mapped = (mapping = CreateFileMappingA(opened, NULL, PAGE_READONLY, 0, 0, NULL)) &&
                    (file->bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0));
    if (is_mapped)
        file->size = (size_t)size.QuadPart;
    else
        fail();
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(opened);
    return is_mapped;
}

void tuff_system_unmap_file(tuff_mapped_file *file)
{
    if (file->bytes)
        UnmapViewOfFile(file->bytes);
    file->bytes = NULL;
    file->size = 0;
}

void tuff_system_touch(const char *path)
{
    HANDLE file = open_file(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

bool tuff_system_list_files(const char *directory,
                            void (*visit)(void *user, const tuff_file_info *file), void *user)
{
    const int64_t ticks_to_1970 = INT64_C(116444736000000000); /* from 1601, at 100 ns each */
    char pattern[MAX_PATH + 2];
    (void)snprintf(pattern, sizeof pattern, "%s\\*", directory);
    WIN32_FIND_DATAA entry;
    HANDLE listing = FindFirstFileA(pattern, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return fail();
    do {
        FILETIME time = entry.ftLastWriteTime;
        int64_t ticks = (int64_t)from_halves(time.dwHighDateTime, time.dwLowDateTime);
        tuff_file_info file = {entry.cFileName,
                               from_halves(entry.nFileSizeHigh, entry.nFileSizeLow),
                               (ticks - ticks_to_1970) * 100};
        if (!(entry.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT)))
            visit(user, &file);
    } while (FindNextFileA(listing, &entry));
    FindClose(listing);
    return true;
}

bool tuff_system_cache_directory(char *path, size_t capacity)
{
    const char *folder = getenv("LOCALAPPDATA");
    errno = ENOENT;
    return folder && (size_t)snprintf(path, capacity, "%s", folder) < capacity;
}
