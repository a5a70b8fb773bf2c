/* draft.h: writing a file that is private to its user, and that appears only once it is whole.
 *
 * A process has one draft at a time, which a signal that ends it removes. A function that fails
 * says why on standard error. */
#ifndef SERVER_CLIENT_DRAFT_H
#define SERVER_CLIENT_DRAFT_H

#include "server/client/client.h"

typedef struct {
    const Client *client;
    const char *destination;
    const char *path; /* Starts with a slash or a dot. */
    int fd;
} DraftFile;

/* The destination must be a regular file, or not exist. */
bool draft_open(DraftFile *draft, const Client *client, const char *destination);

/* Reports errno, and returns false. */
bool draft_fail(const DraftFile *draft);

/* Puts an open draft in the destination's place if is_whole, and otherwise removes it. */
bool draft_close(const DraftFile *draft, bool is_whole);

#endif
