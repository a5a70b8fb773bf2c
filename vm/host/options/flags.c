#include "host/options/flags.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/options/flag_history.h"
#include "host/options/flag_table.h"

typedef struct {
    const FlagFamily *family;
    const char *rest;
} Cursor;

static Cursor first_flag(void)
{
    return (Cursor){flag_families, flag_families->flags};
}

static void copy_text(char to[static FLAG_TEXT_BYTES], const char *from, size_t length)
{
    *(char *)mempcpy(to, from, length) = '\0';
}

static bool next_flag(Cursor *cursor, Flag *flag)
{
    if (!*cursor->rest && !(cursor->rest = (++cursor->family)->flags))
        return false;
    const char *entry = cursor->rest;
    size_t length = strcspn(entry, " ");
    cursor->rest += length + (entry[length] != '\0');
    flag->family = cursor->family;
    if (*entry == '+' || *entry == '-') {
        flag->type = FLAG_SWITCH;
        copy_text(flag->name, entry + 1, length - 1);
        stpcpy(flag->standard, *entry == '+' ? "true" : "false");
        return true;
    }
    size_t name = strcspn(entry, "=:");
    copy_text(flag->name, entry, name);
    copy_text(flag->standard, entry + name + 1, length - name - 1);
    flag->type = entry[name] == ':'            ? FLAG_TEXT
                 : strchr(flag->standard, '.') ? FLAG_REAL
                                               : FLAG_INTEGER;
    return true;
}

static bool is_in_release(const Flag *flag, int release)
{
    return release == ATOLL_ANY_RELEASE ||
           (flag->family->since <= release &&
            !flag_is_dropped(flag->name, strlen(flag->name), release));
}

static bool find_flag(const char *name, size_t length, int release, Flag *flag)
{
    for (Cursor cursor = first_flag(); next_flag(&cursor, flag);)
        if (strncmp(flag->name, name, length) == 0 && !flag->name[length])
            return is_in_release(flag, release);
    return false;
}

/* The flag's index in options->flags, or flag_count if it has not been given. */
static size_t index_given(const Options *options, const Flag *flag)
{
    size_t i = 0;
    while (i < options->flag_count && strcmp(options->flags[i].flag.name, flag->name) != 0)
        i++;
    return i;
}

/* ---- Reading ---- */

static bool read_integer(const OptionParser *p, const char *value, FlagSetting *setting)
{
    uint64_t size = 0;
    if (!option_read_size(p, value + (*value == '-'), &size))
        return false;
    setting->number = *value == '-' ? -(int64_t)size : (int64_t)size;
    return (setting->text = option_format(p, "%" PRId64, setting->number));
}

static bool read_real(const OptionParser *p, const char *value, FlagSetting *setting)
{
    char *end = NULL;
    setting->real = strtod(value, &end);
    if (end == value || *end || !isfinite(setting->real))
        return option_fail(p, "%s: expected a number", p->word);
    bool is_whole = fabs(setting->real) < INT32_MAX && setting->real == (int)setting->real;
    return (setting->text = option_format(p, is_whole ? "%.1f" : "%.15g", setting->real));
}

/* sign is 0 if there is none, and rest is what follows the name. */
static bool read_value(const OptionParser *p, char sign, const char *rest, FlagSetting *setting)
{
    const Flag *flag = &setting->flag;
    if (flag->type == FLAG_SWITCH) {
        setting->number = sign == '+';
        setting->text = setting->number ? "true" : "false";
        return (sign && !*rest) ||
               option_fail(p, "%s: expected -XX:+%s or -XX:-%s", p->word, flag->name, flag->name);
    }
    setting->text = rest + (*rest != '\0');
    if (flag->type == FLAG_TEXT && !sign && *rest)
        return true;
    if (sign || !*rest)
        return option_fail(p, "%s: expected -XX:%s=VALUE", p->word, flag->name);
    return (flag->type == FLAG_REAL ? read_real : read_integer)(p, setting->text, setting);
}

bool flags_give(OptionParser *p, const char *setting)
{
    char sign = *setting == '+' || *setting == '-' ? *setting++ : '\0';
    size_t length = strcspn(setting, "=");
    FlagSetting given = {.word = p->word};
    int release = p->options->spec.release;
    bool is_known = find_flag(setting, length, release, &given.flag);
    if (!is_known && flag_is_obsolete(setting, length, release))
        return option_warn(p, "it is ignored, since this release of Java no longer has it");
    if (!is_known)
        return p->ignores_unknown || option_fail(p, "Unrecognized VM option '%s'", setting);
    if (!read_value(p, sign, setting + length, &given))
        return false;

    size_t index = index_given(p->options, &given.flag);
    if (index == p->options->flag_count)
        p->options->flag_count++;
    else if (given.flag.family->is_list)
        given.text = option_format(p, "%s\n%s", p->flags[index].text, given.text);
    p->flags[index] = given;
    return given.text != NULL;
}

bool flags_settle(OptionParser *p)
{
    for (size_t i = 0; i < p->options->flag_count; i++) {
        const FlagSetting *setting = &p->flags[i];
        p->word = setting->word;
        if (setting->flag.family->apply && !setting->flag.family->apply(p, setting))
            return false;
    }
    return true;
}

/* ---- Reporting ---- */

void flags_visit(const Options *options, FlagVisitor *visit, void *context)
{
    Flag flag;
    for (Cursor cursor = first_flag(); next_flag(&cursor, &flag);) {
        if (!is_in_release(&flag, options->spec.release))
            continue;
        size_t index = index_given(options, &flag);
        bool is_given = index < options->flag_count && !flag.family->is_fixed;
        const char *value = is_given ? options->flags[index].text : flag.standard;
        char number[FLAG_TEXT_BYTES];
        if (flag.family->in_force) {
            (void)snprintf(number, sizeof number, "%" PRId64, flag.family->in_force(options));
            value = number;
        }
        if (!visit(context, &flag, value, is_given ? FLAG_BY_OPTION : FLAG_BY_DEFAULT))
            return;
    }
}

/* The columns are HotSpot's, since scripts parse them. */
void flag_format_row(char text[static FLAG_LINE_BYTES], const Flag *flag, const char *value,
                     FlagOrigin origin)
{
    static const char *const types[] = {[FLAG_SWITCH] = "bool",
                                        [FLAG_INTEGER] = "intx",
                                        [FLAG_REAL] = "double",
                                        [FLAG_TEXT] = "ccstr"};
    static const char *const origins[] = {[FLAG_BY_DEFAULT] = "default",
                                          [FLAG_BY_OPTION] = "command line",
                                          [FLAG_BY_MANAGEMENT] = "management"};
    (void)snprintf(text, FLAG_LINE_BYTES, "%9s %-40s = %-30s %20s {%s}\n", types[flag->type],
                   flag->name, value, flag->family->is_writable ? "{manageable}" : "{product}",
                   origins[origin]);
}

void flag_format_option(char text[static FLAG_LINE_BYTES], const Flag *flag, const char *value,
                        FlagOrigin origin)
{
    *text = '\0';
    if (origin != FLAG_BY_DEFAULT && flag->type == FLAG_SWITCH)
        (void)snprintf(text, FLAG_LINE_BYTES, "-XX:%c%s ", strcmp(value, "true") == 0 ? '+' : '-',
                       flag->name);
    else if (origin != FLAG_BY_DEFAULT || strcmp(flag->name, "MaxHeapSize") == 0)
        (void)snprintf(text, FLAG_LINE_BYTES, "-XX:%s=%s ", flag->name, value);
}
