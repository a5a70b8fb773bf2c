/* download.h: sends a file as the answer to a call, as fast as the client reads.
 *
 * Little of it is in memory at a time, and only workers touch the disk. Event loop only. */
#ifndef ADMIN_ROUTES_DOWNLOAD_H
#define ADMIN_ROUTES_DOWNLOAD_H

#include "admin/routes/call.h"

#define DOWNLOAD_TYPE "application/octet-stream"

/* Answers with the whole of a regular file, and closes it. Replaces the route's state. */
void download_send(ApiCall *call, int fd);

#endif
