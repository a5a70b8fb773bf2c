/* spool.h: a stream that buffers what its reader is not ready for.
 *
 * The server does not wait long for a client that follows a log without being attached. So the
 * client must keep reading even while a pager or a slow pipe holds up its own output. */
#ifndef SERVER_CLIENT_SPOOL_H
#define SERVER_CLIENT_SPOOL_H

#include <stdio.h>

/* What is written to the result goes on to out, from another thread. A write blocks only while 256
 * MiB are waiting. Closing the stream waits for the rest, and fails with errno set if a write to
 * out failed. NULL, with errno set, if the stream cannot be made. */
FILE *spool_open(FILE *out);

#endif
