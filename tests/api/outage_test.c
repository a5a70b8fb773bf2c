/* A database that is locked, or whose disk is full or failing. */
#include "tests/api/faulty_disk.h"
#include "tests/api/support/client.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/mman.h>

static DiskFaults *use_faulty_disk(void)
{
    write_bytes(FAULTY_DISK_FILE, &(DiskFaults){.last_failure = -1}, sizeof(DiskFaults));
    int fd = open(FAULTY_DISK_FILE, O_RDWR | O_CLOEXEC);
    DiskFaults *faults = mmap(NULL, sizeof *faults, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    cr_assert(faults != MAP_FAILED);
    close(fd);
    setenv("LD_PRELOAD", FAULTY_DISK, true);
    return faults;
}

typedef struct {
    json_t *service;
    json_t *early;
    json_t *late;
} Runs;

static Runs before_outage(void)
{
    server_start("--max-pending-bytes", "256k");
    Runs runs = {.service = load_ready("Script", text("'restart': 'always', 'args': ['out:up',"
                                                      " 'await:%s', 'out:on', 'sleep']",
                                                      scratch_path("go")))};
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    return runs;
}

static void during_outage(Runs *runs, const char *cause)
{
    runs->early = run("Hello", "");
    eventually(!strcmp(text_at(get("/healthz"), "status"), "degraded"));
    expect_part(text_at(get("/healthz"), "detail"), cause);
    eventually(strstr(server_log(), cause));
    expect_like(view(runs->early, "/classes/Hello"), "{'state': 'initialized'}");
    write_file("go", "");
    eventually(strstr(logs_of(runs->service), "on"));

    expect_problem(call("POST", "/v1/isolates", spec("Sleeper", "'restart': 'always'")), 503,
                   cause);
    run("ManyClasses", "'args': ['1000']");
    runs->late = run("Hello", "");
    expect_like(runs->late, "{'exit_code': 0}");
    const json_t *records = view(runs->late, "/classes");
    cr_assert(number_at(records, "total") == 0 && number_at(records, "dropped") > 0);
    cr_assert(number_at(get("/healthz"), "dropped_records") >= number_at(records, "dropped"));
}

static void after_outage(const Runs *runs)
{
    eventually(!strcmp(text_at(get("/healthz"), "status"), "ok"));
    eventually(strstr(server_log(), "being written again"));
    expect_like(view(runs->service, ""), "{'state': 'running'}");
    expect_like(get("/v1/isolates?state=running"), "{'total': 1}");
    /* The pass that ends the outage may come before the last run's rows are handed over. */
    eventually(*database_value("SELECT 1 FROM runs WHERE id = %s AND state = 'exited'",
                               text_at(runs->late, "id")));
    expect_text(database_value("SELECT count(*) FROM class_times WHERE class = 'Hello'"), "1");
    expect_text(database_value("PRAGMA integrity_check"), "ok");
}

SERVER_TEST(outage, the_database_is_locked)
{
    Runs runs = before_outage();
    sqlite3 *db;
    sqlite3_open("data/atoll.db", &db);
    eventually(sqlite3_exec(db, "BEGIN EXCLUSIVE", NULL, NULL, NULL) == SQLITE_OK);
    during_outage(&runs, "database is locked");
    sqlite3_close(db);
    after_outage(&runs);
}

SERVER_TEST(outage, the_disk_is_full)
{
    DiskFaults *faults = use_faulty_disk();
    Runs runs = before_outage();
    faults->error = ENOSPC;
    faults->last_failure = INT64_MAX;
    during_outage(&runs, "disk is full");
    faults->last_failure = -1;
    after_outage(&runs);
}

static void expect_success_or_cause(Reply reply, int status)
{
    if (reply.status != status)
        expect_problem(reply, 503, "disk I/O error");
}

SERVER_TEST(outage, each_write_of_a_load_and_an_unload_fails_in_turn)
{
    DiskFaults *faults = use_faulty_disk();
    faults->error = EIO;
    server_start();
    const char *body = spec("Sleeper", "'restart': 'always'");
    run("Hello", "");
    unload(load("Sleeper", "'restart': 'always'"));

    int64_t n = 0;
    int refusals = 0;
    for (bool met_fault = true; met_fault; n++) {
        faults->last_failure = faults->first_failure = faults->next + n;
        Reply reply = call("PUT", "/v1/isolates/shop", body);
        expect_success_or_cause(reply, 201);
        refusals += reply.status != 201;
        bool is_loaded = call("GET", "/v1/isolates/shop", NULL).status == 200;
        if (reply.status == 201)
            cr_assert(*database_value("SELECT 1 FROM isolates WHERE supervised AND id = %s",
                                      text_at(reply.json, "id")));
        else if (is_loaded)
            expect_part(text_at(reply.json, "detail"), "has started");
        expect_status(call("DELETE", "/v1/isolates/shop?grace=0", NULL), is_loaded ? 200 : 404);
        met_fault = faults->next > faults->last_failure;
    }
    cr_assert(refusals > 0 && n > refusals);
    faults->last_failure = -1;
    int64_t created = number_at(get("/v1/server"), "isolates.created");
    server_finish();
    expect_text(database_value("PRAGMA integrity_check"), "ok");
    expect_text(database_value("SELECT count(*) FROM isolates WHERE NOT current"),
                text("%ld", created));
}
