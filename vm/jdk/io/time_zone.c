/* time_zone.c: the default time zone, from the isolate's TZ or else from /etc/localtime. */
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "jdk/io/directory.h"
#include "jdk/io/tracking.h"

#define MACHINE_ZONE "/etc/localtime"
#define ZONE_FOLDER "/usr/share/zoneinfo"

typedef struct {
    const char *data;
    size_t size;
} Rules;

static const char *find_rules(Thread *t, const char *path, Rules rules);

static const char *find_rules_under(Thread *t, const char *folder, Rules rules)
{
    static const char *const no_zones[] = {"ROC", "posixrules", "localtime"};
    Directory *directory = directory_open(t, folder);
    if (!directory)
        return NULL;
    const char *found = NULL;
    for (const char *name;
         !found && !exception_pending(t) && (name = directory_next(t, directory));) {
        bool is_zone = name[0] != '.';
        for (size_t i = 0; i < COUNT_OF(no_zones); i++)
            is_zone &= strcmp(name, no_zones[i]) != 0;
        const char *path = is_zone ? scratch_printf(t, "%s/%s", folder, name) : NULL;
        found = path ? find_rules(t, path, rules) : NULL;
    }
    directory_close(t, directory);
    return found;
}

/* The path of a file, at or under this one, that holds the same rules. */
static const char *find_rules(Thread *t, const char *path, Rules rules)
{
    struct stat status;
    if (SYSTEM_CALL(t, stat(path, &status)) < 0)
        return NULL;
    if (S_ISDIR(status.st_mode))
        return find_rules_under(t, path, rules);
    size_t size = 0;
    const char *data =
        (size_t)status.st_size == rules.size ? read_whole_file(t, path, &size) : NULL;
    return data && size == rules.size && memcmp(data, rules.data, size) == 0 ? path : NULL;
}

/* MACHINE_ZONE is a link to the zone's file or, as often in a container, a copy of it. */
static const char *machine_zone(Thread *t)
{
    char link[PATH_MAX] = "";
    tracking_note(t, AT_FDCWD, MACHINE_ZONE, NOTED_READ);
    const char *name =
        readlink(MACHINE_ZONE, link, sizeof link - 1) > 0 ? strstr(link, "zoneinfo/") : NULL;
    if (name)
        return scratch_printf(t, "%s", name + strlen("zoneinfo/"));

    static const char *const places[] = {ZONE_FOLDER "/UTC", ZONE_FOLDER "/GMT", ZONE_FOLDER};
    Rules rules;
    rules.data = read_whole_file(t, MACHINE_ZONE, &rules.size);
    for (size_t i = 0; rules.data && i < COUNT_OF(places); i++) {
        const char *path = find_rules(t, places[i], rules);
        if (path)
            return path + strlen(ZONE_FOLDER "/");
    }
    return NULL;
}

static Object *zone_id(Thread *t, UNUSED Handle java_home)
{
    const char *name = options_env(t->isolate->options, "TZ");
    if (!name || !*name)
        name = machine_zone(t);
    if (!name || exception_pending(t))
        return NULL;
    name += *name == ':';
    if (strncmp(name, "posix/", strlen("posix/")) == 0)
        name += strlen("posix/");
    return string_new(t, name);
}

/* Minutes east of Greenwich in standard time, for a TZ such as KST-9 or <+0530>-5:30. */
static long posix_offset(const char *zone)
{
    const char *end = *zone == '<' ? strchr(zone, '>') : NULL;
    if (end)
        zone = end + 1;
    while (isalpha((unsigned char)*zone))
        zone++;
    bool is_east = *zone == '-';
    zone += *zone == '-' || *zone == '+';
    if (!isdigit((unsigned char)*zone))
        return 0;
    char *rest;
    long minutes = strtol(zone, &rest, 10) % 25 * 60;
    if (*rest == ':')
        minutes += strtol(rest + 1, NULL, 10) % 60;
    return is_east ? minutes : -minutes;
}

/* For a zone that Java has no name for. The C library knows only the process's zone, so a hosted
 * isolate's TZ is parsed here. */
static Object *zone_offset_id(Thread *t)
{
    const char *zone = options_env(t->isolate->options, "TZ");
    long minutes = 0;
    struct tm local;
    if (zone && isolate_is_hosted(t->isolate))
        minutes = posix_offset(zone);
    else if (localtime_r(&(time_t){time(NULL)}, &local))
        minutes = local.tm_gmtoff / 60;

    const char *id = minutes ? scratch_printf(t, "GMT%c%02ld:%02ld", minutes < 0 ? '-' : '+',
                                              labs(minutes) / 60, labs(minutes) % 60)
                             : "GMT";
    return id ? string_new(t, id) : NULL;
}

static const Native natives[] = {
    NATIVE("getSystemTimeZoneID(L)L", zone_id),
    NATIVE("getSystemGMTOffsetID()L", zone_offset_id),
};

const NativeClass time_zone_natives[] = {
    NATIVE_CLASS("java/util/TimeZone", natives),
    {0},
};
