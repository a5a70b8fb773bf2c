#include "admin/store/schema.h"

#include "admin/store/sql.h"
#include "admin/support/error.h"

enum { APPLICATION_ID = 0x41746f6c }; /* "Atol" */

#define CLASS_COLUMNS_1                                                                   \
    "(owner_id INTEGER NOT NULL, id INTEGER NOT NULL, name TEXT, self_ns INTEGER,\n"      \
    "  loader TEXT, loader_parent TEXT, module TEXT, source TEXT, size_bytes INTEGER,\n"  \
    "  origin TEXT, state TEXT, error TEXT,\n"                                            \
    "  start_ns INTEGER, thread TEXT, loaded_by TEXT, loaded_by_id INTEGER,\n"            \
    "  load_ns INTEGER, load_self_ns INTEGER,\n"                                          \
    "  link_start_ns INTEGER, link_thread TEXT, link_ns INTEGER,\n"                       \
    "  verify_ns INTEGER, prepare_ns INTEGER, resolve_ns INTEGER,\n"                      \
    "  init_start_ns INTEGER, init_thread TEXT, init_ns INTEGER, init_self_ns INTEGER,\n" \
    "  init_cpu_ns INTEGER, init_wait_ns INTEGER, init_trigger TEXT,\n"                   \
    "  triggered_by TEXT, triggered_by_id INTEGER, trigger_site TEXT,\n"                  \
    "  PRIMARY KEY (owner_id, id)) WITHOUT ROWID;\n"

#define COUNT_1(row, step)                                                           \
    "INSERT INTO isolate_counts VALUES (" row ".state, " row ".current, " step ")\n" \
    "  ON CONFLICT DO UPDATE SET count = count + " step ";"

/* Step N takes version N to N + 1. A released step never changes. Columns are in the order of
 * table.c, so a later step adds new ones at the end. */
static const char *const migrations[] = {
    "CREATE TABLE id_reservation (first_unused INTEGER NOT NULL);\n"
    "INSERT INTO id_reservation VALUES (1);\n"

    "CREATE TABLE isolates (id INTEGER PRIMARY KEY, name TEXT, state TEXT NOT NULL,\n"
    "  exit_code INTEGER, reason TEXT, created_at TEXT NOT NULL, ended_at TEXT,\n"
    "  startup_ns INTEGER, heap_used_bytes INTEGER, heap_max_bytes INTEGER, threads INTEGER,\n"
    "  classes_loaded INTEGER, cpu_ns INTEGER, records_dropped INTEGER, restarts INTEGER,\n"
    "  current INTEGER NOT NULL, supervised INTEGER NOT NULL, declared INTEGER NOT NULL,\n"
    "  template_id INTEGER, spec TEXT NOT NULL);\n"
    "CREATE INDEX isolates_by_state ON isolates (state, current);\n"
    "CREATE INDEX isolates_by_name ON isolates (name) WHERE name IS NOT NULL;\n"
    "CREATE INDEX isolates_by_end ON isolates (current, ended_at);\n"

    "CREATE TABLE isolate_counts (state TEXT, current INTEGER, count INTEGER NOT NULL,\n"
    "  PRIMARY KEY (state, current)) WITHOUT ROWID;\n"
    "CREATE TRIGGER isolate_added AFTER INSERT ON isolates BEGIN " COUNT_1(
        "new",
        "1") " END;\n"
             "CREATE TRIGGER isolate_removed AFTER DELETE ON isolates BEGIN " COUNT_1(
                 "old",
                 "-1") " END;\n"
                       "CREATE TRIGGER isolate_changed AFTER UPDATE ON isolates BEGIN " COUNT_1(
                           "old", "-1")
                           COUNT_1(
                               "new",
                               "1") " END;\n"

                                    "CREATE TABLE classes " CLASS_COLUMNS_1

                                    "CREATE TABLE template_classes " CLASS_COLUMNS_1

                                    "CREATE TABLE logs (isolate_id INTEGER NOT NULL, position "
                                    "INTEGER NOT NULL,\n"
                                    "  stream TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY "
                                    "(isolate_id, position));\n"

                                    "CREATE VIEW runs AS SELECT id, name, state, exit_code, "
                                    "reason, created_at, ended_at,\n"
                                    "  startup_ns / 1e6 AS startup_ms, cpu_ns / 1e6 AS cpu_ms, "
                                    "classes_loaded,\n"
                                    "  coalesce(spec ->> 'main_class', spec ->> 'jar', spec ->> "
                                    "'module',\n"
                                    "    spec ->> 'source_file') AS program\n"
                                    "  FROM isolates;\n"
                                    "CREATE VIEW class_times AS SELECT i.id AS isolate_id, i.name "
                                    "AS isolate, c.name AS class,\n"
                                    "  c.loader, c.source, c.origin, c.self_ns / 1e6 AS self_ms,\n"
                                    "  c.load_self_ns / 1e6 AS load_ms, c.verify_ns / 1e6 AS "
                                    "verify_ms,\n"
                                    "  c.prepare_ns / 1e6 AS prepare_ms, c.resolve_ns / 1e6 AS "
                                    "resolve_ms,\n"
                                    "  c.init_self_ns / 1e6 AS init_ms, c.init_trigger, "
                                    "c.triggered_by, c.trigger_site\n"
                                    "  FROM classes c JOIN isolates i ON i.id = c.owner_id;\n"
                                    "CREATE VIEW source_times AS SELECT isolate_id, isolate, "
                                    "source, count(*) AS classes,\n"
                                    "  sum(self_ms) AS self_ms FROM class_times GROUP BY "
                                    "isolate_id, source;\n",
};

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
