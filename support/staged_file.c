/* The end of a staged file's life, which is the same on every system. */
#include "support/system.h"

#include <errno.h>
#include <stdlib.h>

static void forget(tuff_staged_file *file)
{
    char *path = file->path;
    *file = (tuff_staged_file){0};
    free(path);
}

bool tuff_system_commit_file(tuff_staged_file *file)
{
    if (file->path && !tuff_system_place_staged(file)) {
        tuff_system_discard_file(file);
        return false;
    }
    forget(file);
    return true;
}

void tuff_system_discard_file(tuff_staged_file *file)
{
    int reason = errno;
    tuff_system_unlink_staged(file);
    forget(file);
    errno = reason;
}

bool tuff_system_replace_file(const char *path, const void *data, size_t size)
{
    tuff_staged_file file;
    return tuff_system_stage_file(&file, path, data, size) && tuff_system_commit_file(&file);
}
