#include "config/units.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

typedef struct {
    Unit unit;
    int64_t value;
    const char *spellings[6];
} UnitWord;

static const UnitWord words[] = {
    {UNIT_COUNT, 1, {""}},
    {UNIT_SIZE, 1, {"", "b", "bytes"}},
    {UNIT_SIZE, INT64_C(1) << 10, {"k", "kb", "ki", "kib"}},
    {UNIT_SIZE, INT64_C(1) << 20, {"m", "mb", "mi", "mib"}},
    {UNIT_SIZE, INT64_C(1) << 30, {"g", "gb", "gi", "gib"}},
    {UNIT_SIZE, INT64_C(1) << 40, {"t", "tb", "ti", "tib"}},
    {UNIT_DURATION, NS_PER_MS, {"ms"}},
    {UNIT_DURATION, NS_PER_SECOND, {"", "s", "sec", "second", "seconds"}},
    {UNIT_DURATION, NS_PER_SECOND * 60, {"m", "min", "minute", "minutes"}},
    {UNIT_DURATION, NS_PER_SECOND * 3600, {"h", "hour", "hours"}},
    {UNIT_DURATION, NS_PER_SECOND * 3600 * 24, {"d", "day", "days"}},
    {UNIT_DURATION, NS_PER_SECOND * 3600 * 24 * 7, {"w", "week", "weeks"}},
    {UNIT_BOOLEAN, 1, {"true", "yes", "on", "1"}},
    {UNIT_BOOLEAN, 0, {"false", "no", "off", "0"}},
};

static bool find_word(Unit unit, const char *text, int64_t *value)
{
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        for (const char *const *spelling = words[i].spellings; *spelling; spelling++) {
            if (words[i].unit == unit && !strcasecmp(*spelling, text)) {
                *value = words[i].value;
                return true;
            }
        }
    }
    return false;
}

bool unit_parse(Unit unit, const char *text, int64_t *value)
{
    if (unit == UNIT_BOOLEAN)
        return find_word(unit, text, value);

    const char *end = text + strspn(text, DIGITS);
    if (end == text)
        return false;
    bool fraction = *end == '.';
    if (fraction)
        end += 1 + strspn(end + 1, DIGITS);
    int64_t scale;
    if (!find_word(unit, end + strspn(end, " "), &scale) || (fraction && scale == 1))
        return false;
    long double scaled = strtold(text, NULL) * scale + 0.5L;
    if (scaled >= (long double)(INT64_MAX / 2))
        return false;
    *value = (int64_t)scaled;
    return true;
}

const char *unit_description(Unit unit)
{
    static const char *const descriptions[] = {
        [UNIT_COUNT] = "a whole number such as 1000",
        [UNIT_SIZE] = "a size such as 65536, 512k, 256m or 2g",
        [UNIT_DURATION] = "a duration such as 500ms, 30s, 5m, 12h or 7d",
        [UNIT_BOOLEAN] = "true or false",
    };
    return descriptions[unit];
}
