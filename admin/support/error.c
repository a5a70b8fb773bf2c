#include "admin/support/error.h"

#include "admin/support/clock.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

bool error_set(AtollError *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    return false;
}

void log_line(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    for (char *c = message; *c; c++)
        *c = iscntrl((unsigned char)*c) ? ' ' : *c;
    fprintf(stderr, "%s %s\n", timestamp_ago(0).text, message);
}
