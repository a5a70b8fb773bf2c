#include "host/snapshot/parts.h"

#include <stdarg.h>
#include <stdio.h>

#define FORMAT_INTO(obstacle, format)                                           \
    do {                                                                        \
        va_list arguments;                                                      \
        va_start(arguments, format);                                            \
        vsnprintf((obstacle)->text, sizeof(obstacle)->text, format, arguments); \
        va_end(arguments);                                                      \
    } while (0)

bool obstruct(Obstacle *obstacle, const char *format, ...)
{
    FORMAT_INTO(obstacle, format);
    obstacle->is_passing = false;
    return false;
}

bool obstruct_for_now(Obstacle *obstacle, const char *format, ...)
{
    FORMAT_INTO(obstacle, format);
    obstacle->is_passing = true;
    return false;
}

void snapshot_empty(Snapshot *snapshot)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        out_bytes_free(&snapshot->parts[i]);
}
