/* Watches the passes run: prints the IR around them, and times them. */
#include "ir/syntax.h"
#include "support/system.h"
#include "tools/opt/driver.h"

#include <stdio.h>
#include <string.h>

void tuff_tick(tuff_driver *driver, const char *name)
{
    if (!driver->settings.timing)
        return;
    uint32_t i = 0;
    while (i < driver->timers.count && strcmp(driver->timers.items[i].name, name) != 0)
        i++;
    if (i == driver->timers.count)
        TUFF_PUSH(&driver->arena, &driver->timers, ((tuff_timer){name, 0}));
    uint64_t now = tuff_system_clock();
    driver->timers.items[i].nanoseconds += now - driver->last_tick;
    driver->last_tick = now;
}

static void print_timer(tuff_timer timer, uint64_t total)
{
    fprintf(stderr, "  %10.6f (%5.1f%%)  %s\n", 1e-9 * (double)timer.nanoseconds,
            100.0 * (double)timer.nanoseconds / (double)(total ? total : 1), timer.name);
}

void tuff_print_timers(const tuff_driver *driver)
{
    static const char rule[] =
        "===-------------------------------------------------------------------------===";
    uint64_t total = 0;
    for (uint32_t i = 0; i < driver->timers.count; i++)
        total += driver->timers.items[i].nanoseconds;
    fprintf(stderr, "%s\n%54s\n%s\n", rule, "... Execution time report ...", rule);
    fprintf(stderr, "  Total Execution Time: %.6f seconds\n\n", 1e-9 * (double)total);
    fprintf(stderr, "  -----Wall Time-----  ----Name----\n");
    for (uint32_t i = 0; i < driver->timers.count; i++)
        print_timer(driver->timers.items[i], total);
    print_timer((tuff_timer){"Total", total}, total);
}

unsigned tuff_print_flags_of(const tuff_opt_settings *settings)
{
    return (settings->generic_form ? TUFF_PRINT_GENERIC : 0) |
           (settings->locations ? TUFF_PRINT_LOCATIONS : 0);
}

static void dump(tuff_driver *driver, const char *when, const tuff_pass *pass, const tuff_op *op)
{
    tuff_module *module = driver->module;
    tuff_arena_mark mark = tuff_arena_save(&driver->arena);
    tuff_text text = {.arena = &driver->arena};
    tuff_appendf(&text, "// -----// IR Dump %s %s //----- //\n", when, pass->name);
    tuff_print_op(module, driver->settings.print_whole_module ? module->root : op,
                  tuff_print_flags_of(&driver->settings), &text);
    fprintf(stderr, "%s\n", text.bytes);
    tuff_arena_restore(&driver->arena, mark);
    tuff_tick(driver, "Printing the IR");
}

static void before_pass(void *user, const tuff_pass *pass, const tuff_op *op)
{
    tuff_driver *driver = user;
    tuff_tick(driver, "Between passes");
    if (driver->settings.print_before_all ||
        tuff_lists_name(driver->settings.print_before, pass->name, strlen(pass->name)))
        dump(driver, "Before", pass, op);
}

static void after_pass(void *user, const tuff_pass *pass, const tuff_op *op)
{
    tuff_driver *driver = user;
    tuff_tick(driver, pass->name);
    if (driver->settings.print_after_all ||
        tuff_lists_name(driver->settings.print_after, pass->name, strlen(pass->name)))
        dump(driver, "After", pass, op);
}

tuff_pass_hooks tuff_observer(tuff_driver *driver)
{
    const tuff_opt_settings *s = &driver->settings;
    bool watches =
        s->timing || s->print_before_all || s->print_after_all || s->print_before || s->print_after;
    return (tuff_pass_hooks){.verify_each = s->verify_each,
                             .before = watches ? before_pass : NULL,
                             .after = watches ? after_pass : NULL,
                             .user = driver};
}
