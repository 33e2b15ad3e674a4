/* Stages output files, and settles them when the run ends. */
#include "tools/outputs.h"

#include "tools/options.h"

#include <errno.h>
#include <string.h>

static int report_failure(const tuff_outputs *outputs, const char *path)
{
    return tuff_tool_error(outputs->tool, "cannot write '%s': %s", path, strerror(errno));
}

bool tuff_add_output(tuff_outputs *outputs, const char *path, const tuff_text *contents)
{
    /* It is listed first, since that may jump. */
    TUFF_PUSH(outputs->arena, &outputs->files, (tuff_pending_output){path});
    tuff_staged_file *staged = &outputs->files.items[outputs->files.count - 1].staged;
    if (tuff_system_stage_file(staged, path, contents->bytes, contents->size))
        return true;
    report_failure(outputs, path);
    return false;
}

int tuff_finish_outputs(tuff_outputs *outputs, int exit_status)
{
    for (uint32_t i = 0; i < outputs->files.count; i++) {
        tuff_pending_output *file = &outputs->files.items[i];
        if (exit_status != TUFF_EXIT_SUCCESS)
            tuff_system_discard_file(&file->staged);
        else if (!tuff_system_commit_file(&file->staged))
            exit_status = report_failure(outputs, file->path);
    }
    outputs->files.count = 0;
    return exit_status;
}
