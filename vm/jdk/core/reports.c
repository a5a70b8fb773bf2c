#include "jdk/core/reports.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/options/flags.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/resources/stdio.h"

/* Longer text is cut. The buffer is on the stack, since a report must be written even when memory
 * has run out. */
enum { REPORT_BYTES = 2048 };

void report_text(Thread *t, const char *format, ...)
{
    char text[REPORT_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    stdio_write(t, t->isolate->options->reports_to_stderr ? STDERR_FILENO : STDOUT_FILENO, text,
                strlen(text));
}

void report_warning(Thread *t, const char *text)
{
    const Options *options = t->isolate->options;
    if (options->hides_warnings)
        return;
    char line[REPORT_BYTES];
    snprintf(line, sizeof line, "Warning: %.*s\n", REPORT_BYTES / 2, text);
    if (options_have_launcher(options))
        stdio_write(t, STDERR_FILENO, line, strlen(line));
    else
        stdio_announce(t->isolate, line);
}

/* A flag's text may be a command that holds a secret, and more people can read a hosted isolate's
 * output than its spec. */
static const char *shown_value(const Thread *t, const Flag *flag, const char *value, bool is_given)
{
    bool is_private =
        is_given && flag->type == FLAG_TEXT && !options_have_launcher(t->isolate->options);
    return is_private ? "(hidden)" : value;
}

static bool print_if_given(void *t, const Flag *flag, const char *value, FlagOrigin origin)
{
    char text[FLAG_LINE_BYTES];
    flag_format_option(text, flag, shown_value(t, flag, value, origin == FLAG_BY_OPTION), origin);
    if (*text)
        report_text(t, "%s", text);
    return !exception_pending(t);
}

static bool print_row(void *t, const Flag *flag, const char *value, FlagOrigin origin)
{
    char text[FLAG_LINE_BYTES];
    flag_format_row(text, flag, shown_value(t, flag, value, origin == FLAG_BY_OPTION), origin);
    report_text(t, "%s", text);
    return !exception_pending(t);
}

static void print_arguments(Thread *t)
{
    const Options *options = t->isolate->options;
    for (size_t i = 0; i < options->flag_count && !exception_pending(t); i++) {
        const FlagSetting *setting = &options->flags[i];
        if (strncmp(setting->word, "-XX:", strlen("-XX:")) != 0)
            continue;
        if (setting->flag.type == FLAG_TEXT)
            report_text(t, "VM option '%s=%s'\n", setting->flag.name,
                        shown_value(t, &setting->flag, setting->text, true));
        else
            report_text(t, "VM option '%s'\n", setting->word + strlen("-XX:"));
    }
}

void report_options(Thread *t)
{
    const Options *options = t->isolate->options;
    for (size_t i = 0; i < options->warnings.count; i++)
        report_warning(t, options->warnings.items[i]);
    if (options->print_arguments)
        print_arguments(t);
    if (options->print_given_flags) {
        flags_visit(options, print_if_given, t);
        report_text(t, "\n");
    }
    if (options->print_all_flags) {
        report_text(t, "[Global flags]\n");
        flags_visit(options, print_row, t);
    }
}
