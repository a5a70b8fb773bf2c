/* A database that is locked, or whose disk is full or failing. */
#include "tests/api/faulty_disk.h"
#include "tests/api/support/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>

static DiskFaults *use_faulty_disk(void)
{
    return server_preload(FAULTY_DISK, FAULTY_DISK_FILE, &(DiskFaults){.last_failure = -1},
                          sizeof(DiskFaults));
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
        cr_assert(is_loaded == (reply.status == 201));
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

SERVER_TEST(outage, a_replacement_that_cannot_be_stored_changes_nothing)
{
    DiskFaults *faults = use_faulty_disk();
    faults->error = EIO;
    server_start();
    const json_t *holder = load_ready("Sleeper", "'name': 'shop', 'restart': 'always'");
    int refusals = 0;
    for (int64_t n = 0;; n++) {
        faults->last_failure = INT64_MAX;
        faults->first_failure = faults->next + n;
        Reply reply = call("PUT", "/v1/isolates/shop?grace=0", spec("Hello", ""));
        faults->last_failure = -1;
        if (reply.status == 200)
            break;
        expect_problem(reply, 503, "disk I/O error");
        refusals++;
        expect_like(
            get("/v1/isolates/shop"),
            text("{'id': '%s', 'state': 'running', 'supervised': true}", text_at(holder, "id")));
        expect_like(expect_status(call("POST", "/v1/server/sync", NULL), 200), "{'written': true}");
        expect_text(
            database_value("SELECT group_concat(id) FROM isolates WHERE current AND supervised"),
            text_at(holder, "id"));
    }
    cr_assert(refusals > 0);
    server_end(SIGKILL);
    server_start();
    expect_like(get("/v1/isolates/shop"), "{'spec': {'main_class': 'Hello'}}");
}

/* ---- What an operator can do on a full disk ---- */

static void load_services(void)
{
    server_start();
    upload_version("lib.jar", "one");
    load_ready("Keeper", "'name': 'shop', 'restart': 'always', 'args': ['version', 'sleep'],"
                         " 'classpath': ['" PROGRAMS "', 'artifact:lib.jar']");
    load_ready("Sleeper", "'name': 'first', 'restart': 'always'");
    load_ready("Sleeper", "'name': 'second', 'restart': 'always'");
    run("Hello", "'name': 'job'");
}

static void expect_gone(const char *name)
{
    expect_status(call("GET", text("/v1/isolates/%s", name), NULL), 404);
    cr_assert(!exists(text("data/work/%s", name)));
}

/* Returns its id, which must be higher than any before. */
static long expect_shop(long last_id)
{
    expect_text(first_line("shop"), "one");
    const json_t *shop = get("/v1/isolates/shop");
    expect_like(shop, "{'supervised': true}");
    long id = strtol(text_at(shop, "id"), NULL, 10);
    cr_assert(id > last_id);
    return id;
}

/* fill takes whatever room there is. */
static void work_on_full_disk(void (*fill)(void))
{
    server_end(SIGTERM);
    fill();
    server_start();
    long id = expect_shop(0);
    eventually(!strcmp(text_at(get("/healthz"), "status"), "degraded"));
    expect_status(call("PUT", "/v1/isolates/first", spec("Sleeper", "'restart': 'always'")), 200);
    expect_problem(call("PUT", "/v1/isolates/shop", spec("Hello", "")), 503, "must be stored");
    expect_problem(call("PUT", "/v1/isolates/job", spec("Sleeper", "")), 503, "must be stored");
    expect_status(call("DELETE", "/v1/isolates/first?grace=0", NULL), 200);
    expect_status(call("DELETE", "/v1/isolates/job", NULL), 200);

    server_end(SIGKILL);
    fill();
    server_start();
    id = expect_shop(id);
    eventually(entry_count("data/work") == 2);
    expect_gone("first");
    expect_gone("job");
    atoll_output((const char *[]){"unload", "--grace", "0", "second", NULL});
    expect_status(call("DELETE", "/v1/artifacts/lib.jar", NULL), 200);

    server_end(SIGTERM);
    fill();
    server_start();
    expect_shop(id);
    expect_gone("second");
    expect_like(get("/v1/isolates?state=starting,running"), "{'total': 1}");
}

static void expect_recovery(void)
{
    eventually(!strcmp(text_at(get("/healthz"), "status"), "ok"));
    /* The pass that ends the outage may come before the start's own changes are handed over. */
    eventually(
        !strcmp(database_value("SELECT group_concat(name) FROM isolates WHERE current"), "shop"));
    expect_text(database_value("PRAGMA integrity_check"), "ok");
    server_end(SIGKILL);
    server_start();
    expect_gone("first");
    cr_assert(!exists("data/unloaded-2"));
}

static DiskFaults *full_disk;

static void fail_all_writes(void)
{
    full_disk->error = ENOSPC;
    full_disk->last_failure = INT64_MAX;
}

SERVER_TEST(outage, a_server_starts_and_unloads_with_no_write_to_the_database)
{
    full_disk = use_faulty_disk();
    load_services();
    work_on_full_disk(fail_all_writes);
    full_disk->last_failure = -1;
    expect_recovery();
}

static void fill_file_system(void)
{
    static const char block[4096];
    int fd = open("data/filler", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    while (write(fd, block, sizeof block) > 0)
        continue;
    cr_assert(errno == ENOSPC);
    close(fd);
}

SERVER_TEST(outage, a_server_starts_and_unloads_on_a_full_file_system)
{
    cr_assert(mkdir("data", 0700) == 0);
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("none", "data", "tmpfs", 0, "size=8m") != 0)
        cr_skip_test("needs root, to mount a small file system");
    load_services();
    work_on_full_disk(fill_file_system);
    cr_assert(unlink("data/filler") == 0);
    expect_recovery();
    server_finish();
    cr_assert(umount("data") == 0);
}
