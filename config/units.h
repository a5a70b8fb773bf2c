/* units.h: numbers as people write them in settings: 256m, 1.5 GiB, 30s, 7 days, yes.
 *
 * Letter case never matters. A parser stores its result only if all of the text is valid. */
#ifndef CONFIG_UNITS_H
#define CONFIG_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

typedef enum {
    UNIT_COUNT,    /* Digits alone. */
    UNIT_SIZE,     /* In bytes. As in java, k, m, g and t are powers of 1024, however spelled. */
    UNIT_DURATION, /* In nanoseconds. A bare number counts seconds. */
    UNIT_BOOLEAN,  /* 1 or 0. */
} Unit;

bool unit_parse(Unit unit, const char *text, int64_t *value);

/* Completes the sentence "expected ...". */
const char *unit_description(Unit unit);

#endif
