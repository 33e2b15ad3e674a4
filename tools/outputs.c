/* Stages output files, and settles them when the run ends. */
#include "tools/outputs.h"

#include "support/weights.h"
#include "tools/options.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static int report_failure(const tuff_outputs *outputs, const char *path)
{
    return tuff_tool_error(outputs->tool, "cannot write '%s': %s", path, strerror(errno));
}

static void note(tuff_outputs *outputs, const char *path, bool is_output)
{
    tuff_used_file file = {path ? path : "<stdin>", .is_output = is_output};
    if (tuff_system_identify_file(path, &file.identity))
        TUFF_PUSH(outputs->arena, &outputs->used, file);
}

void tuff_note_input(tuff_outputs *outputs, const char *path)
{
    note(outputs, path && strcmp(path, "-") != 0 ? path : NULL, false);
}

void tuff_note_weights(tuff_outputs *outputs, const char *path)
{
    tuff_weights weights = {outputs->arena};
    (void)tuff_weights_add_file(&weights, path); /* whoever uses them says what is wrong */
    tuff_weights_release(&weights);
    for (uint32_t i = 0; i < weights.files.count; i++)
        tuff_note_input(outputs, weights.files.items[i].path);
}

void tuff_note_target(tuff_outputs *outputs, const char *text)
{
    if (text && text[0] == '@')
        note(outputs, tuff_format(outputs->arena, "%.*s", (int)strcspn(text + 1, ","), text + 1),
             false);
}

/* An output that was noted before, by the same string, is no other output. */
static bool is_free(const tuff_outputs *outputs, const char *path)
{
    tuff_file_identity own;
    if (!tuff_system_identify_file(path, &own))
        return true;
    for (uint32_t i = 0; i < outputs->used.count; i++) {
        const tuff_used_file *other = &outputs->used.items[i];
        if (other->identity.number != own.number || other->identity.device != own.device ||
            other->path == path || strcmp(other->identity.name, own.name) != 0)
            continue;
        tuff_tool_error(outputs->tool, "the output '%s' would replace %s '%s'", path,
                        other->is_output ? "another output," : "the input", other->path);
        return false;
    }
    return true;
}

bool tuff_note_output(tuff_outputs *outputs, const char *path)
{
    if (!path)
        return true;
    bool may_write = is_free(outputs, path);
    note(outputs, path, true);
    return may_write;
}

bool tuff_write_output_now(tuff_outputs *outputs, const char *path, const tuff_text *contents)
{
    if (!is_free(outputs, path))
        return false;
    if (!tuff_system_replace_file(path, contents->bytes, contents->size)) {
        report_failure(outputs, path);
        return false;
    }
    note(outputs, path, true); /* it is a new file */
    return true;
}

/* A signal's handler takes no data. While files are being put in place, it only leaves a note. */
static const tuff_outputs *volatile staging;
static volatile sig_atomic_t interrupt;

static void on_interrupt(int number)
{
    const tuff_outputs *outputs = staging;
    interrupt = number;
    if (!outputs)
        return;
    for (uint32_t i = 0; i < outputs->files.count; i++)
        tuff_system_unlink_staged(&outputs->files.items[i].staged);
    tuff_system_catch_interrupts(NULL);
    (void)raise(number);
}

bool tuff_add_output(tuff_outputs *outputs, const char *path, const tuff_text *contents)
{
    if (!is_free(outputs, path))
        return false;
    /* Among a folder's outputs, only those that exist can be links to each other. */
    tuff_used_file file = {path, .is_output = true};
    if (tuff_system_identify_file(path, &file.identity) && !file.identity.name[0])
        TUFF_PUSH(outputs->arena, &outputs->used, file);
    if (outputs->files.count == 0) {
        staging = outputs;
        tuff_system_catch_interrupts(on_interrupt);
        (void)fflush(stdout); /* which may be this file; tuff_tool_finish checks it */
    }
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
    if (!staging)
        return exit_status;
    staging = NULL;
    for (uint32_t i = 0; i < outputs->files.count; i++) {
        tuff_pending_output *file = &outputs->files.items[i];
        if (exit_status != TUFF_EXIT_SUCCESS)
            tuff_system_discard_file(&file->staged);
        else if (!tuff_system_commit_file(&file->staged))
            exit_status = report_failure(outputs, file->path);
    }
    outputs->files.count = 0;
    tuff_system_catch_interrupts(NULL);
    if (interrupt)
        (void)raise(interrupt);
    return exit_status;
}
