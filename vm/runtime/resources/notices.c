#include "runtime/resources/notices.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "runtime/isolate.h"
#include "runtime/resources/stdio.h"

enum { LINE_BYTES = 512, DETAIL_BYTES = 300, VALUE_BYTES = 32 };

#define AS_ROW(constant, name, meaning) [MET_##constant] = {name, meaning},
static const struct {
    const char *name;
    const char *meaning;
} settings[MET_COUNT] = {SETTINGS_TO_MEET(AS_ROW)};

/* Leaves text empty for a setting that has no number in the isolate. */
static void describe_value(const Options *options, SettingMet setting, char text[VALUE_BYTES])
{
    const AtollLimits *limits = &options->spec.limits;
    const uint64_t sizes[MET_COUNT] = {
        [MET_HEAP] = limits->heap_bytes,      [MET_NATIVE] = limits->native_bytes,
        [MET_DIRECT] = options->direct_bytes, [MET_METASPACE] = limits->metaspace_bytes,
        [MET_STACKS] = limits->stack_bytes,
    };
    const uint32_t counts[MET_COUNT] = {
        [MET_THREADS] = limits->threads,
        [MET_OPEN_FILES] = limits->open_files,
        [MET_CPU] = limits->cpu_percent,
        [MET_WALL] = limits->wall_seconds,
    };
    if (sizes[setting])
        snprintf(text, VALUE_BYTES, " (%g MiB)", (double)sizes[setting] / (1 << 20));
    else if (counts[setting])
        snprintf(text, VALUE_BYTES, " (%u)", counts[setting]);
}

void notice_met(Isolate *isolate, SettingMet setting, const char *detail)
{
    uint32_t bit = 1U << setting;
    if (!isolate_is_hosted(isolate) || (isolate->resources.settings_met & bit) ||
        (atomic_fetch_or(&isolate->resources.settings_met, bit) & bit))
        return;
    int error = errno;
    char value[VALUE_BYTES] = "";
    describe_value(isolate->options, setting, value);
    int shown = detail ? (int)strnlen(detail, DETAIL_BYTES) : 0;
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "atoll: the program has met %s%s: %s%s%.*s\n",
             settings[setting].name, value, settings[setting].meaning, shown ? ": " : "", shown,
             shown ? detail : "");
    stdio_announce(isolate, line);
    errno = error;
}

void notice_list(const Isolate *isolate, char *text, size_t capacity)
{
    uint32_t met = isolate->resources.settings_met;
    size_t length = 0;
    *text = '\0';
    for (unsigned i = 0; i < MET_COUNT && length < capacity; i++) {
        if (met & 1U << i)
            length += (size_t)snprintf(text + length, capacity - length, "%s%s", length ? "," : "",
                                       settings[i].name);
    }
}
