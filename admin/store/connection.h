/* connection.h: the writer's connection, and the readers' with it. Opening needs no write to
 * succeed.
 *
 * Private to admin/store/. */
#ifndef ADMIN_STORE_CONNECTION_H
#define ADMIN_STORE_CONNECTION_H

#include "admin/store/state.h"

/* Close them whether or not they could be opened. */
bool connections_open(Store *store, AtollError *error);
void connections_close(Store *store);

/* Lets other processes in again, once the disk has room and no reader is in use. */
void connections_renew(Store *store);

#endif
