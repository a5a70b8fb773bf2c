/* log_option.h: -Xlog[:WHAT[:OUTPUT[:DECORATORS[:SETTINGS]]]], and the options that stand for it.
 *
 * Of HotSpot's logs Atoll writes two: a line for each collection, and on standard output a line for
 * each class that is loaded. An option that asks only for other logs gets a warning. */
#ifndef VM_HOST_OPTIONS_LOG_OPTION_H
#define VM_HOST_OPTIONS_LOG_OPTION_H

#include "host/options/parser.h"

/* clang-format off */
/*    constant          name            short name */
#define LOG_DECORATORS(X)                     \
    X(TIME,             "time",         "t")   \
    X(UTC_TIME,         "utctime",      "utc") \
    X(UPTIME,           "uptime",       "u")   \
    X(TIME_MILLIS,      "timemillis",   "tm")  \
    X(UPTIME_MILLIS,    "uptimemillis", "um")  \
    X(TIME_NANOS,       "timenanos",    "tn")  \
    X(UPTIME_NANOS,     "uptimenanos",  "un")  \
    X(HOST_NAME,        "hostname",     "hn")  \
    X(PID,              "pid",          "p")   \
    X(TID,              "tid",          "ti")  \
    X(LEVEL,            "level",        "l")   \
    X(TAGS,             "tags",         "tg")
/* clang-format on */

#define AS_ENUM(constant, ...) DECORATOR_##constant,
typedef enum { LOG_DECORATORS(AS_ENUM) DECORATOR_COUNT } Decorator;
#undef AS_ENUM

struct GcLog {
    const char *file; /* With its %p and %t; NULL for a standard stream. */
    int stream;
    uint32_t decorators; /* A bit for each. */
    uint64_t file_bytes; /* The size at which the file is rotated; 0 for never. */
    uint64_t file_count; /* How many rotated files are kept. */
};

/* text is what follows "-Xlog:". */
bool log_option_read(OptionParser *p, const char *text);

#endif
