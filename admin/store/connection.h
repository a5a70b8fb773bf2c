/* connection.h: opens and closes the writer's connection together with the readers'. Opening works
 * even if no write can succeed.
 *
 * Private to admin/store/. */
#ifndef ADMIN_STORE_CONNECTION_H
#define ADMIN_STORE_CONNECTION_H

#include "admin/store/state.h"

/* Call connections_close whether or not connections_open succeeded. */
bool connections_open(Store *store, AtollError *error);
void connections_close(Store *store);

/* Reopens exclusive connections (see database.h), to let other processes in again, once the disk
 * has room and no reader is in use. */
void connections_renew(Store *store);

#endif
