/* A database that is lost or damaged, or that a reader holds on to. */
#include "tests/api/support/keeper.h"

#include <sqlite3.h>
#include <sys/stat.h>

static void expect_advice(const char *cause)
{
    const char *refusal = server_refusal();
    expect_part(refusal, cause);
    expect_part(refusal, "atoll backup");
    expect_part(refusal, "move atoll.db and atoll.lock away");
}

SERVER_TEST(database, a_lost_one_stops_the_start_and_harms_nothing_else)
{
    server_start();
    const char *token = server.admin_token;
    run("Keeper", "'name': 'shop', 'args': ['note:a']");
    server_end(SIGTERM);

    size_t size;
    read_file("data/atoll.db", &size);
    cr_assert(truncate("data/atoll.db", (off_t)size / 2) == 0);
    expect_advice("atoll.db: database disk image is malformed");
    cr_assert(truncate("data/atoll.db", 0) == 0);
    expect_advice("atoll.db: it is empty");
    cr_assert(truncate("data/atoll.db", (off_t)size) == 0);
    expect_advice("atoll.db: file is not a database");
    cr_assert(unlink("data/atoll.db") == 0);
    expect_advice("atoll.db: it is missing");
    database_value("VACUUM");
    expect_advice("atoll.db: it is empty");

    cr_assert(unlink("data/atoll.db") == 0 && unlink("data/atoll.lock") == 0);
    server_start();
    expect_text(server.admin_token, token);
    run("Keeper", "'name': 'shop', 'args': ['note:b']");
    expect_diary("shop", "a.b.");
}

static int64_t wal_mebibytes(void)
{
    struct stat status;
    cr_assert(stat("data/atoll.db-wal", &status) == 0);
    return status.st_size >> 20;
}

SERVER_TEST(database, a_reader_cannot_grow_the_wal_without_bound)
{
    server_start("--log-bytes", "8m");
    sqlite3 *db;
    sqlite3_open_v2("data/atoll.db", &db, SQLITE_OPEN_READONLY, NULL);
    eventually(sqlite3_exec(db, "BEGIN; SELECT * FROM runs", NULL, NULL, NULL) == SQLITE_OK);
    const json_t *flood = load("Script", "'args': ['flood:100000']");
    eventually(!strcmp(text_at(get("/healthz"), "status"), "degraded") || wal_mebibytes() > 100);
    cr_assert(wal_mebibytes() <= 100);
    expect_part(text_at(get("/healthz"), "detail"), "a reader keeps a transaction open");
    expect_part(server_log(), "its WAL has grown");
    expect_like(get("/v1/server"), "{'store': {'dropped_log_chunks': 0}}");

    int64_t at_limit = wal_mebibytes();
    const json_t *service = load_ready("Sleeper", "'restart': 'always'");
    cr_assert(*database_value("SELECT 1 FROM runs WHERE id = %s", text_at(service, "id")));
    unload(flood);
    cr_assert(wal_mebibytes() <= at_limit + 1);

    sqlite3_close(db);
    eventually(!strcmp(text_at(get("/healthz"), "status"), "ok") && wal_mebibytes() <= 16);
    eventually(*database_value("SELECT 1 FROM logs WHERE isolate_id = %s", text_at(service, "id")));
}
