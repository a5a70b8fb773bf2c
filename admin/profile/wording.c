#include "admin/profile/wording.h"

#include "admin/support/clock.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const doings[ACTIVITY_COUNT] = {
    [ACTIVITY_RUNNING] = "Running",
    [ACTIVITY_SLEEPING] = "Sleeping in",
    [ACTIVITY_WAITING] = "Waiting for another thread in",
    [ACTIVITY_IO] = "Waiting for I/O in",
    [ACTIVITY_LOCK] = "Waiting for a lock in",
    [ACTIVITY_GC] = "Collecting garbage",
    [ACTIVITY_TURN] = "Waiting for a turn on a processor",
};

enum { NAME_LETTERS = sizeof(MethodName) / 2, NOTABLE_PARTS = 5 };
#define NOTABLE_NS (10 * NS_PER_MS)

#define SAY(wording, ...) (snprintf((wording).text, sizeof(wording).text, __VA_ARGS__), (wording))

static Wording of_classes(const StartCause *cause)
{
    Wording classes;
    if (cause->span)
        snprintf(classes.text, sizeof(MethodName), "%s", cause->span->class_name);
    else if (!cause->count)
        snprintf(classes.text, sizeof(MethodName), "other classes");
    else
        snprintf(classes.text, sizeof(MethodName), "%" PRId64 " %s", cause->count,
                 cause->count == 1 ? "class" : "classes");
    int length = (int)sizeof(MethodName);
    bool loads = cause->kind == CAUSE_LOAD;
    Wording wording;
    if (cause->kind == CAUSE_INIT)
        return SAY(wording, "%s the initialiser%s of %.*s", doings[cause->activity],
                   cause->count == 1 ? "" : "s", length, classes.text);
    if (cause->activity == ACTIVITY_RUNNING)
        return SAY(wording, "%s %.*s", loads ? "Loading" : "Verifying and linking", length,
                   classes.text);
    return SAY(wording, "%s the %s of %.*s", doings[cause->activity], loads ? "loading" : "linking",
               length, classes.text);
}

Wording wording_of_cause(const Profile *profile, const StartCause *cause)
{
    Wording wording;
    switch (cause->kind) {
    case CAUSE_LAUNCH:
        return SAY(wording, cause->activity == ACTIVITY_WAITING
                                ? "Waiting for the run that it replaces to stop"
                                : "Waiting for Atoll to launch it");
    case CAUSE_RESTORE:
        return SAY(wording, "Restoring it from its snapshot");
    case CAUSE_UNKNOWN:
        return SAY(wording, "Running code that no sample caught");
    case CAUSE_METHOD:
        if (cause->activity == ACTIVITY_GC || cause->activity == ACTIVITY_TURN)
            return SAY(wording, "%s", doings[cause->activity]);
        if (cause->activity == ACTIVITY_WAITING && !cause->method && !cause->count)
            return SAY(wording, "Waiting for its other threads");
        if (cause->caller)
            return SAY(wording, "%s %.*s for %.*s", doings[cause->activity], NAME_LETTERS,
                       profile_method_name(profile, cause->method).text, NAME_LETTERS,
                       profile_method_name(profile, cause->caller).text);
        return SAY(wording, "%s %s%s", doings[cause->activity],
                   cause->method ? profile_method_name(profile, cause->method).text
                                 : "other methods",
                   cause->has_callees ? " and what it calls" : "");
    default:
        return of_classes(cause);
    }
}

typedef struct {
    char text[32];
} Duration;

static Duration duration(int64_t ns)
{
    Duration shown;
    bool is_long = ns >= NS_PER_SECOND;
    double value = (double)ns / (double)(is_long ? NS_PER_SECOND : NS_PER_MS);
    return SAY(shown, "%.*f %s", value < 10 ? 2 : value < 100, value, is_long ? "s" : "ms");
}

Wording wording_of_start(const Profile *profile, const StartAccount *account, StartEnd end)
{
#define AS_ENDING(name, text, ending) ending,
    static const char *const endings[] = {START_ENDS(AS_ENDING)};
#undef AS_ENDING
    Wording wording;
    if (!account->cause_count)
        return SAY(wording, "Nothing has happened yet.");
    const StartCause *largest = account->causes;
    char busy[128] = "";
    if (account->off_cpu_ns > profile->end_ns / NOTABLE_PARTS + NOTABLE_NS)
        snprintf(busy, sizeof busy,
                 " For %s of its running time it had no processor, as on a busy machine.",
                 duration(account->off_cpu_ns).text);
    return SAY(wording, "%.*s %s %s of the %s %s.%s%s", (int)sizeof(MethodName),
               wording_of_cause(profile, largest).text, end == START_GOES_ON ? "has taken" : "took",
               duration(largest->ns).text, duration(profile->end_ns).text, endings[end], busy,
               account->path.is_guessed ? " Which thread it was waiting on is a guess." : "");
}
