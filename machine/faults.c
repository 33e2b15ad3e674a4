/* Reporting at a site, and halting the machine. */
#include "machine/machine.h"

#include <stdio.h>

enum { MESSAGE_BYTES = 2048 };

static void report(const tuff_machine *machine, tuff_severity severity, tuff_position at,
                   const char *message)
{
    machine->host.report(machine->host.user,
                         &(tuff_diagnostic){severity, message, at.file, at.line, at.column});
}

static void tell(const tuff_thread *t, const tuff_site *site, tuff_severity severity,
                 const char *format, va_list arguments)
{
    const tuff_thread_observer *observer = severity == TUFF_SEVERITY_ERROR ? t->observer : NULL;
    char message[MESSAGE_BYTES];
    size_t size = (size_t)vsnprintf(message, sizeof message, format, arguments);
    if (observer && size < sizeof message)
        (void)snprintf(message + size, sizeof message - size, ", in %s", observer->show_thread(t));
    report(t->machine, severity, site ? site->position : (tuff_position){0}, message);
    if (site && site->origin.file && severity != TUFF_SEVERITY_NOTE)
        report(t->machine, TUFF_SEVERITY_NOTE, site->origin, "the op was generated from here");
    if (observer && observer->explain_fault)
        observer->explain_fault(t);
}

void tuff_diagnose(const tuff_thread *t, const tuff_site *site, tuff_severity severity,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(t, site, severity, format, arguments);
    va_end(arguments);
}

void tuff_halt(const tuff_thread *t, tuff_status status)
{
    tuff_escape(t->machine->arena.heap, status);
}

void tuff_fault(const tuff_thread *t, const tuff_site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(t, site, TUFF_SEVERITY_ERROR, format, arguments);
    va_end(arguments);
    tuff_halt(t, TUFF_PROGRAM_FAULT);
}

void tuff_fail(tuff_here here, tuff_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(here.thread, here.site, TUFF_SEVERITY_ERROR, format, arguments);
    va_end(arguments);
    tuff_halt(here.thread, status);
}

void tuff_refuse_op(tuff_here here, const char *reason)
{
    tuff_fail(here, TUFF_UNSUPPORTED, "'%s' op %s", here.site->name, reason);
}

void tuff_poll(tuff_thread *t)
{
    enum { STEPS_BETWEEN_POLLS = 4096 };
    const tuff_machine_host *host = &t->machine->host;
    t->machine->steps_to_poll = STEPS_BETWEEN_POLLS;
    if (host->is_interrupted && host->is_interrupted(host->user))
        tuff_fail((tuff_here){t}, TUFF_INTERRUPTED, "the call was interrupted");
}
