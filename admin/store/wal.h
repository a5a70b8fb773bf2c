/* wal.h: bounds sqlite's write-ahead log, which cannot start over while a reader uses an old
 * snapshot. A reader in another process cannot be made to release its snapshot.
 *
 * Private to admin/store/. */
#ifndef ADMIN_STORE_WAL_H
#define ADMIN_STORE_WAL_H

#include "admin/store/state.h"

/* Empties the write-ahead log if it has grown, and returns its new state. For the writer. */
WalState wal_tend(Store *store);

#endif
