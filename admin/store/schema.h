/* schema.h: the database's layout and its versions. docs/history.md describes it for users. */
#ifndef ADMIN_STORE_SCHEMA_H
#define ADMIN_STORE_SCHEMA_H

#include "vm/atoll.h"

#include <sqlite3.h>

/* Brings a new or older database to the current version. Refuses a newer or foreign one. */
bool schema_migrate(sqlite3 *db, AtollError *error);

#endif
