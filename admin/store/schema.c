#include "admin/store/schema.h"

#include "admin/store/sql.h"
#include "admin/support/error.h"
#include "base/embed.h"

enum { APPLICATION_ID = 0x41746f6c }; /* "Atol" */

EMBED(schema_1, ADMIN_DIR "/store/schema_1.sql");
EMBED(schema_2, ADMIN_DIR "/store/schema_2.sql");
EMBED(schema_3, ADMIN_DIR "/store/schema_3.sql");
EMBED(schema_4, ADMIN_DIR "/store/schema_4.sql");

/* Step N takes version N to N + 1. A released step never changes. Columns are in the order of
 * table.c, so a later step adds new ones at the end. */
static const char *const migrations[] = {schema_1, schema_2, schema_3, schema_4};

enum { SCHEMA_VERSION = sizeof migrations / sizeof *migrations };

bool schema_migrate(sqlite3 *db, AtollError *error)
{
    int64_t version;
    int64_t application;
    int64_t objects;
    if (!sql_integer(db, &version, "PRAGMA user_version") ||
        !sql_integer(db, &application, "PRAGMA application_id") ||
        !sql_integer(db, &objects, "SELECT count(*) FROM sqlite_schema"))
        return error_set(error, "%s", sqlite3_errmsg(db));
    if (version < 0 || (objects > 0 && application != APPLICATION_ID))
        return error_set(error, "it belongs to another program");
    if (version > SCHEMA_VERSION)
        return error_set(error,
                         "its schema version is %d, and this Atoll reads up to %d; upgrade Atoll",
                         (int)version, SCHEMA_VERSION);

    /* auto_vacuum can be chosen only before the first table, and lets retention shrink the file. */
    bool ok = (objects > 0 || sql_run(db, "PRAGMA auto_vacuum = INCREMENTAL")) &&
              sql_run(db, "PRAGMA journal_mode = WAL");
    for (; ok && version < SCHEMA_VERSION; version++)
        ok = sql_run(
            db, "BEGIN IMMEDIATE; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
            migrations[version], APPLICATION_ID, (int)version + 1);
    return ok || error_set(error, "%s", sqlite3_errmsg(db));
}
