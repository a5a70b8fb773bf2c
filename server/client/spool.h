/* spool.h: a stream that takes what its reader is not ready for.
 *
 * The server does not wait long for a client that only reads. So that must keep reading even while
 * a pager or a slow pipe holds up its own output. */
#ifndef SERVER_CLIENT_SPOOL_H
#define SERVER_CLIENT_SPOOL_H

#include <stdio.h>

/* What is written to the result goes on to out, from another thread. A write blocks only while
 * 256 MiB wait. Closing it waits for the rest, and fails with errno set if out did. NULL, with
 * errno set, if it cannot be made. */
FILE *spool_open(FILE *out);

#endif
