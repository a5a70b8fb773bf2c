/* error.h: saying what went wrong, to a caller or to the operator. Any thread may call. */
#ifndef ADMIN_SUPPORT_ERROR_H
#define ADMIN_SUPPORT_ERROR_H

#include "vm/atoll.h"

/* Fills in error and returns false. */
__attribute__((format(printf, 2, 3))) bool error_set(AtollError *error, const char *format, ...);

/* Writes one line, with the time, to the server's log, which is standard error. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

#endif
