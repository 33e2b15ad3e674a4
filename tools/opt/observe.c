/* Watches the passes run: prints the IR around them, times them, and counts what they leave. */
#include "support/system.h"
#include "tools/opt/driver.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static tuff_timer *timer_named(tuff_driver *driver, const char *name)
{
    uint32_t i = 0;
    while (i < driver->timers.count && strcmp(driver->timers.items[i].name, name) != 0)
        i++;
    if (i == driver->timers.count)
        TUFF_PUSH(&driver->arena, &driver->timers, ((tuff_timer){name}));
    return &driver->timers.items[i];
}

void tuff_tick(tuff_driver *driver, const char *name)
{
    if (!driver->settings.timing)
        return;
    uint64_t now = tuff_system_clock();
    timer_named(driver, name)->nanoseconds += now - driver->last_tick;
    driver->last_tick = now;
}

static void print_heading(const char *title)
{
    static const char rule[] =
        "===-------------------------------------------------------------------------===";
    fprintf(stderr, "%s\n%25s... %s ...\n%s\n", rule, "", title, rule);
}

static void print_timer(tuff_timer timer, uint64_t total)
{
    fprintf(stderr, "  %10.6f (%5.1f%%)  %s\n", 1e-9 * (double)timer.nanoseconds,
            100.0 * (double)timer.nanoseconds / (double)(total ? total : 1), timer.name);
}

void tuff_print_timers(const tuff_driver *driver)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < driver->timers.count; i++)
        total += driver->timers.items[i].nanoseconds;
    print_heading("Execution time report");
    fprintf(stderr, "  Total Execution Time: %.6f seconds\n\n", 1e-9 * (double)total);
    fprintf(stderr, "  -----Wall Time-----  ----Name----\n");
    for (uint32_t i = 0; i < driver->timers.count; i++)
        print_timer(driver->timers.items[i], total);
    print_timer((tuff_timer){"Total", total}, total);
}

void tuff_print_statistics(const tuff_driver *driver)
{
    print_heading("Pass statistics report");
    for (uint32_t i = 0; i < driver->timers.count; i++) {
        const tuff_timer *t = &driver->timers.items[i];
        if (t->runs > 0)
            fprintf(stderr,
                    "%s\n  (S) %" PRIu64 " num-runs - Modules or functions that it ran on\n"
                    "  (S) %" PRIu64 " num-ops-before - Ops in them before it\n"
                    "  (S) %" PRIu64 " num-ops-after - Ops in them after it\n",
                    t->name, t->runs, t->ops_before, t->ops_after);
    }
}

static uint64_t count_ops(const tuff_op *root)
{
    uint64_t count = 0;
    TUFF_EACH_NESTED_OP (op, root)
        count++;
    return count;
}

/* Dumps. */

void tuff_cannot_write(tuff_driver *driver, const char *path)
{
    tuff_fail_at(driver->module, TUFF_INVALID, (tuff_location){0}, "cannot write '%s': %s", path,
                 strerror(errno));
}

static void append_file_name(tuff_text *path, const char *name, const char *replaced)
{
    enum { LONGEST = 100 };
    for (size_t i = 0; name[i] && i < LONGEST; i++)
        tuff_append_bytes(path, strchr(replaced, name[i]) ? "_" : name + i, 1);
}

/* As upstream has it: a directory for each op from the root down, and a file whose name starts with
 * the number of the latest dump in each of them. */
static void append_directories(tuff_driver *driver, const tuff_op *op, bool is_dumped,
                               tuff_text *path, tuff_text *numbers)
{
    if (tuff_parent(op))
        append_directories(driver, tuff_parent(op), false, path, numbers);
    const tuff_attr *name = tuff_get(op, TUFF_KEY_SYM_NAME);
    tuff_append(path, "/");
    append_file_name(path, op->info->name, "./");
    tuff_append(path, "_");
    append_file_name(path, name ? name->text : "no-symbol-name", "/");
    const tuff_attr *key = tuff_string_attr(driver->ctx, path->bytes);
    uint32_t *count = tuff_map_get(&driver->dump_counts, key);
    if (!count)
        tuff_map_put(&driver->arena, &driver->dump_counts, key,
                     count = TUFF_NEW(&driver->arena, uint32_t, 1));
    *count += is_dumped;
    tuff_appendf(numbers, "%u_", *count > 0 ? *count - 1 : 0);
}

static void write_dump(tuff_driver *driver, const tuff_text *text)
{
    tuff_text path = {.arena = text->arena}, numbers = {.arena = text->arena};
    tuff_append(&path, driver->settings.dump_directory);
    append_directories(driver, driver->current.op, true, &path, &numbers);
    if (!tuff_system_make_directory(path.bytes))
        tuff_cannot_write(driver, path.bytes);
    const char *file = tuff_format(&driver->arena, "%s/%s%s.mlir", path.bytes, numbers.bytes,
                                   driver->current.pass->name);
    if (!tuff_write_output_now(&driver->outputs, file, text))
        tuff_stop(driver->module, TUFF_IO_ERROR);
}

static void dump(tuff_driver *driver, const char *when, bool has_failed)
{
    const tuff_opt_settings *s = &driver->settings;
    tuff_module *module = driver->module;
    tuff_arena_mark mark = tuff_arena_save(&module->scratch);
    tuff_text text = {.arena = &module->scratch};
    tuff_appendf(&text, "// -----// IR Dump %s %s%s //----- //\n", when, driver->current.pass->name,
                 has_failed ? " Failed" : "");
    tuff_print_options options = s->print;
    options.flags |= has_failed ? TUFF_PRINT_GENERIC : 0; /* which needs no valid op */
    tuff_print_op(module, s->print_whole_module ? module->root : driver->current.op, options,
                  &text);
    if (s->dump_directory)
        write_dump(driver, &text);
    else
        fprintf(stderr, "%s\n", text.bytes);
    tuff_arena_restore(&module->scratch, mark);
    tuff_tick(driver, "Printing the IR");
}

static void dump_failed(void *driver)
{
    dump(driver, "After", true);
}

void tuff_dump_failure(tuff_driver *driver)
{
    if (driver->settings.print_after_failure && driver->current.pass &&
        driver->module->status != TUFF_NO_MEMORY)
        tuff_guard(&driver->ctx->heap, dump_failed, driver);
}

static uint64_t fingerprint_of(tuff_module *module, const tuff_op *op)
{
    tuff_arena_mark mark = tuff_arena_save(&module->scratch);
    tuff_text text = {.arena = &module->scratch};
    const unsigned flags = TUFF_PRINT_GENERIC | TUFF_PRINT_LOCATIONS | TUFF_PRINT_LOCAL_SCOPE;
    tuff_print_op(module, op, (tuff_print_options){flags}, &text);
    uint64_t hash = tuff_hash(text.bytes, text.size, 0);
    tuff_arena_restore(&module->scratch, mark);
    return hash;
}

static bool prints_after(const tuff_opt_settings *s, const tuff_pass *pass)
{
    return s->print_after_all || tuff_lists_name(s->print_after, pass->name, strlen(pass->name));
}

static void before_pass(void *user, const tuff_pass *pass, const tuff_op *op)
{
    tuff_driver *driver = user;
    const tuff_opt_settings *s = &driver->settings;
    driver->current.pass = pass;
    driver->current.op = op;
    if (s->statistics)
        timer_named(driver, pass->name)->ops_before += count_ops(op);
    if (s->print_only_changes && prints_after(s, pass))
        driver->current.fingerprint = fingerprint_of(driver->module, op);
    tuff_tick(driver, "Between passes");
    if (s->print_before_all || tuff_lists_name(s->print_before, pass->name, strlen(pass->name)))
        dump(driver, "Before", false);
}

static void after_pass(void *user, const tuff_pass *pass, const tuff_op *op)
{
    tuff_driver *driver = user;
    const tuff_opt_settings *s = &driver->settings;
    tuff_tick(driver, pass->name);
    if (s->statistics) {
        timer_named(driver, pass->name)->runs++;
        timer_named(driver, pass->name)->ops_after += count_ops(op);
    }
    if (prints_after(s, pass) && (!s->print_only_changes || driver->current.fingerprint !=
                                                                fingerprint_of(driver->module, op)))
        dump(driver, "After", false);
    driver->current.pass = NULL;
}

tuff_pass_hooks tuff_observer(tuff_driver *driver)
{
    const tuff_opt_settings *s = &driver->settings;
    bool watches = s->timing || s->statistics || s->print_before_all || s->print_after_all ||
                   s->print_before || s->print_after || s->print_after_failure;
    return (tuff_pass_hooks){.verify_each = s->verify_each,
                             .before = watches ? before_pass : NULL,
                             .after = watches ? after_pass : NULL,
                             .user = driver};
}
