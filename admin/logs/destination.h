/* destination.h: the standard output or the file that log_output names.
 *
 * Everything here may wait for the disk or a reader. One thread at a time may use it. */
#ifndef ADMIN_LOGS_DESTINATION_H
#define ADMIN_LOGS_DESTINATION_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char path[PATH_MAX]; /* Empty for the standard output. */
    int fd;
    bool is_regular;
    size_t sent; /* Of the first line that is yet to be written in full. */
} Destination;

/* These two set errno if they fail. */
bool destination_open(Destination *destination, const char *setting);

/* Opens the path anew if it no longer leads to the open file, as after a rotation. */
bool destination_renew(Destination *destination);

/* Writes some of the lines in text, and sets *done to the size of those that are now complete. Pass
 * the rest in the next call. False, with errno set, if nothing could be written. */
bool destination_write(Destination *destination, const char *text, size_t size, size_t *done);

void destination_close(Destination *destination);

#endif
