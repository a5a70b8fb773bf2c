#include "config/settings.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(field, type, placeholder) \
#field, type, UNIT_COUNT, offsetof(Settings, field), placeholder
#define NUMBER(key, field, unit, placeholder) \
    key, SETTING_NUMBER, unit, offsetof(Settings, tunables.field), placeholder
#define COUNT(field) NUMBER(#field, field, UNIT_COUNT, "N")
#define SIZE(field) NUMBER(#field, field, UNIT_SIZE, "SIZE")
#define DURATION(field) NUMBER(#field, field##_ns, UNIT_DURATION, "TIME")

const Setting setting_table[] = {
    {TEXT(listen, SETTING_TEXT, "ADDRESS"), "127.0.0.1:7070", NULL,
     "HOST:PORT or unix:PATH; port 0 picks a free one"},
    {TEXT(data_dir, SETTING_PATH, "DIR"), NULL, NULL,
     "Database, tokens and artifacts (~/.local/state/atoll)"},
    {TEXT(jdk, SETTING_JDKS, "DIR[:DIR...]"), NULL, NULL,
     "JDKs, the default first (JAVA_HOME, and those in /usr/lib/jvm)"},
    {TEXT(log_output, SETTING_OUTPUT, "FILE"), NULL, NULL,
     "Also write all isolates' output there, or to stdout, as JSON lines"},
    {TEXT(advertise_host, SETTING_HOST, "HOST"), NULL, NULL,
     "This machine, in discovery (the address at which it is asked)"},
    {COUNT(max_isolates), "20000", "1", "Most isolates alive at once"},
    {SIZE(max_memory_bytes), "0", "0", "Memory for the server and all isolates; 0 for 80% of all"},
    {SIZE(hibernation_bytes), NULL, "0",
     "Disk for idle isolates; 0 for none (half of what is free, up to 64g)"},
    {SIZE(max_snapshot_bytes), NULL, "0",
     "Disk for snapshots (a quarter of what is free, up to 16g)"},
    {DURATION(stop_grace), "5s", "0", "Time for shutdown hooks"},
    {DURATION(trial_time), "2s", "0", "Time that a new version must last once it is ready"},
    {DURATION(drain_time), "30s", "0", "Time for a replaced version to finish its requests"},
    {COUNT(max_starting), "0", "0", "Supervised programs that start at once; 0 for one a core"},
    {SIZE(class_cache_bytes), "256m", "0", "Unused application classes kept for later runs"},
    {SIZE(max_body_bytes), "4m", "1k", "Largest spec"},
    {SIZE(max_artifact_bytes), "256m", "1k", "Largest uploaded jar"},
    {SIZE(max_header_bytes), "32k", "1k", "Largest request line with headers"},
    {DURATION(idle_timeout), "30s", "100ms", "Time before a stalled client is dropped"},
    {SIZE(log_bytes), "1m", "1k", "Output kept for each isolate"},
    {COUNT(max_class_records), "200000", "0", "Class records kept for each isolate"},
    {SIZE(max_pending_bytes), "64m", "1k", "History held in memory until it can be written"},
    {DURATION(retention_age), "30d", "0", "Age at which a run is removed; 0 for never"},
    {SIZE(retention_bytes), "4g", "0", "Size of the history; 0 for no limit"},
};

const size_t setting_count = sizeof setting_table / sizeof *setting_table;

bool config_fail(ConfigError *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    return false;
}

void settings_set_defaults(Settings *settings)
{
    *settings = (Settings){
        .tunables = {.hibernation_bytes = SETTING_UNSET, .max_snapshot_bytes = SETTING_UNSET}};
    ConfigError unused;
    for (size_t i = 0; i < setting_count; i++) {
        if (setting_table[i].initial)
            setting_assign(&setting_table[i], settings, setting_table[i].initial, &unused);
    }
    const char *state_home = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state_home && *state_home)
        snprintf(settings->data_dir, sizeof settings->data_dir, "%s/atoll", state_home);
    else if (home && *home)
        snprintf(settings->data_dir, sizeof settings->data_dir, "%s/.local/state/atoll", home);
}

bool setting_key_matches(const char *key, const char *text, size_t length)
{
    if (strlen(key) != length)
        return false;
    for (size_t i = 0; i < length; i++) {
        int c = text[i] == '-' || text[i] == ' ' ? '_' : tolower((unsigned char)text[i]);
        if (c != key[i])
            return false;
    }
    return true;
}

const Setting *setting_find(const char *text, size_t length)
{
    for (size_t i = 0; i < setting_count; i++) {
        if (setting_key_matches(setting_table[i].key, text, length))
            return &setting_table[i];
    }
    return NULL;
}

bool setting_means_stdout(const char *value)
{
    return !strcasecmp(value, "stdout") || !strcmp(value, "-") || !strcmp(value, "/dev/stdout");
}

/* So that no file is made for a word such as stderr, off, or stdout misspelt. */
static bool looks_like_path(const char *value)
{
    const char *dot = strrchr(value, '.');
    return strchr(value, '/') || (dot && dot[1]);
}

bool setting_is_path(const Setting *setting, const char *value)
{
    return setting->type == SETTING_PATH ||
           (setting->type == SETTING_OUTPUT && !setting_means_stdout(value) &&
            looks_like_path(value));
}

bool setting_is_host(const char *text)
{
    struct in6_addr address;
    const char *end = text;
    while (isalnum((unsigned char)*end) || (*end && strchr("-._", *end)))
        end++;
    bool has_empty_label = *text == '.' || strstr(text, "..");
    return (!*end && !has_empty_label && end - text < NI_MAXHOST) ||
           inet_pton(AF_INET6, text, &address) == 1;
}

bool setting_assign(const Setting *setting, Settings *settings, const char *value,
                    ConfigError *error)
{
    char *field = (char *)settings + setting->offset;
    if (setting->type != SETTING_NUMBER) {
        size_t length = strlen(value);
        if (length == 0 || length >= PATH_MAX)
            return config_fail(error, "the value is %s", length ? "too long" : "empty");
        if (setting->type == SETTING_HOST && !setting_is_host(value))
            return config_fail(error, "expected a host's name or address alone, not '%s'", value);
        if (setting->type == SETTING_OUTPUT && !setting_means_stdout(value) &&
            !looks_like_path(value))
            return config_fail(error, "expected stdout or a file such as ./out, not '%s'", value);
        memcpy(field, value, length + 1);
        return true;
    }
    int64_t number;
    int64_t minimum;
    if (!unit_parse(setting->unit, value, &number))
        return config_fail(error, "expected %s, not '%s'", unit_description(setting->unit), value);
    if (unit_parse(setting->unit, setting->minimum, &minimum) && number < minimum)
        return config_fail(error, "'%s' is below the minimum, %s", value, setting->minimum);
    memcpy(field, &number, sizeof number);
    return true;
}

void settings_print_flags(FILE *out)
{
    for (size_t i = 0; i < setting_count; i++) {
        const Setting *setting = &setting_table[i];
        char flag[64];
        snprintf(flag, sizeof flag, "--%s %s", setting->key, setting->placeholder);
        for (char *c = flag; (c = strchr(c, '_'));)
            *c = '-';
        fprintf(out, "  %-27s%s", flag, setting->help);
        if (setting->initial)
            fprintf(out, " (%s)", setting->initial);
        fputc('\n', out);
    }
}
