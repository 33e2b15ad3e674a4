/* Parses a command line from a table of options, and prints the help from the same table. */
#include "tools/options.h"

#include "support/spelling.h"
#include "support/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 34 };

static void print_error(const char *tool, const char *format, va_list arguments)
{
    fprintf(stderr, "%s: error: ", tool);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

int tuff_tool_error(const char *tool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(tool, format, arguments);
    va_end(arguments);
    return TUFF_EXIT_FAILURE;
}

int tuff_usage_error(const char *tool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(tool, format, arguments);
    va_end(arguments);
    fprintf(stderr, "See '%s --help'.\n", tool);
    return TUFF_EXIT_USAGE;
}

int tuff_read_target_option(const char *tool, const char *text, const tuff_target *native,
                            tuff_target *target)
{
    char problem[1024];
    if (tuff_target_parse(target, text, native, problem, sizeof problem) == TUFF_OK)
        return TUFF_EXIT_SUCCESS;
    return (*text == '@' ? tuff_tool_error : tuff_usage_error)(tool, "%s", problem);
}

int tuff_tool_finish(const char *tool, int exit_status)
{
    if (fflush(stdout) != 0)
        return tuff_tool_error(tool, "cannot write to standard output: %s", strerror(errno));
    if (ferror(stdout))
        return tuff_tool_error(tool, "cannot write to standard output");
    return exit_status;
}

static bool is_short(const char *name)
{
    return strlen(name) == 1 || strcmp(name, "O0") == 0;
}

static const char *dashes_for(const char *name)
{
    return is_short(name) ? "-" : "--";
}

static void print_option(const tuff_option *option)
{
    int width = printf("  %s%s", dashes_for(option->name), option->name);
    if (option->value_name)
        width += printf("%c%s", is_short(option->name) ? ' ' : '=', option->value_name);
    for (const char *line = option->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", (int)tuff_max(HELP_COLUMN - width, 2), "", length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_help(const tuff_command *command)
{
    printf("Usage: %s %s\n", command->name, command->synopsis);
    for (size_t i = 0; i < command->option_count; i++) {
        const tuff_option *option = &command->options[i];
        if (!option->name)
            printf("\n%s\n", option->help);
        else if (option->help)
            print_option(option);
    }
    putchar('\n');
    print_option(&(tuff_option){.name = "help", .help = "Print this text"});
    print_option(&(tuff_option){.name = "version", .help = "Print tuff's version"});
    printf("\nExit status: 0 for success, 1 for an error in the input or the run, 2 for wrong "
           "usage.\n");
}

/* Finds the option that `argument` names, or reports that there is none. */
static const tuff_option *find_option(const tuff_command *command, const char *argument,
                                      const char *name)
{
    tuff_spelling spelling = {.typed = name, .length = strcspn(name, "=")};
    for (size_t i = 0; i < command->option_count; i++) {
        const char *known = command->options[i].name;
        if (known && strncmp(known, name, spelling.length) == 0 && !known[spelling.length])
            return &command->options[i];
    }
    tuff_spelling_offer(&spelling, "help");
    tuff_spelling_offer(&spelling, "version");
    for (size_t i = 0; i < command->option_count; i++)
        if (command->options[i].name)
            tuff_spelling_offer(&spelling, command->options[i].name);

    int length = (int)strcspn(argument, "=");
    if (spelling.best)
        tuff_usage_error(command->name, "unknown option '%.*s'; did you mean '%s%s'?", length,
                         argument, dashes_for(spelling.best), spelling.best);
    else
        tuff_usage_error(command->name, "unknown option '%.*s'", length, argument);
    return NULL;
}

static bool set_flag(const tuff_command *command, const tuff_option *option, const char *value)
{
    *option->flag = !value || strcmp(value, "true") == 0 || strcmp(value, "1") == 0;
    if (*option->flag || strcmp(value, "false") == 0 || strcmp(value, "0") == 0)
        return true;
    tuff_usage_error(command->name, "%s%s is true or false, not '%s'", dashes_for(option->name),
                     option->name, value);
    return false;
}

static bool check_choice(const tuff_command *command, const tuff_option *option, const char *value)
{
    char list[128];
    tuff_writer w = {list, sizeof list};
    for (const char *const *choice = option->choices; *choice; choice++) {
        if (strcmp(value, *choice) == 0)
            return true;
        tuff_writer_add(&w, "%s%s", w.length == 0 ? "" : choice[1] ? ", " : " or ", *choice);
    }
    tuff_usage_error(command->name, "--%s is %s, not '%s'", option->name, list, value);
    return false;
}

/* `*next` is the argument after this one, and moves on if that is the option's value. */
static bool take_option(const tuff_command *command, const char *argument, const char *name,
                        char *const **next, char *const *end)
{
    const tuff_option *option = find_option(command, argument, name);
    if (!option)
        return false;
    const char *value = strchr(name, '=');
    if (value)
        value++;
    else if (option->value_name && *next < end)
        value = *(*next)++;

    if (option->value_name && (!value || !*value)) {
        tuff_usage_error(command->name, "%s%s needs a value: %s", dashes_for(option->name),
                         option->name, option->value_name);
        return false;
    }
    if (value && option->choices && !check_choice(command, option, value))
        return false;
    if (option->is_given)
        *option->is_given = true;
    if (option->flag)
        return set_flag(command, option, value);
    if (option->take)
        return option->take(command->user, option, value);
    *option->value = value;
    return true;
}

static bool answer_query(const tuff_command *command, const char *name)
{
    if (strcmp(name, "help") == 0 || strcmp(name, "h") == 0)
        print_help(command);
    else if (strcmp(name, "version") == 0)
        printf("%s %s\n", command->name, TUFF_RELEASE);
    else
        return false;
    return true;
}

bool tuff_command_parse(const tuff_command *command, int argc, char *const *argv, int *exit_status)
{
    *exit_status = TUFF_EXIT_USAGE;
    const char *input = NULL;
    bool options_ended = false;
    for (char *const *next = argv + 1, *const *end = argv + argc; next < end;) {
        const char *argument = *next++;
        if (options_ended || argument[0] != '-' || argument[1] == '\0') {
            if (input) {
                tuff_usage_error(command->name, "more than one input: '%s' and '%s'", input,
                                 argument);
                return false;
            }
            *command->input = input = argument;
            continue;
        }
        const char *name = argument + (argument[1] == '-' ? 2 : 1);
        if (*name == '\0') {
            options_ended = true;
        } else if (answer_query(command, name)) {
            *exit_status = TUFF_EXIT_SUCCESS;
            return false;
        } else if (!take_option(command, argument, name, &next, end)) {
            return false;
        }
    }
    *exit_status = TUFF_EXIT_SUCCESS;
    return true;
}
