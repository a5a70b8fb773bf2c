/* `atoll backup`, and restoring as docs/operations.md says. */
#include "tests/api/support/keeper.h"

#include <stdlib.h>
#include <sys/stat.h>

#define back_up(...) atoll_output((const char *[]){"backup", __VA_ARGS__, NULL})
#define backup_refusal(...) server_refusal_with((const char *[]){"backup", __VA_ARGS__, NULL})

static void copy_to(const char *from, const char *to)
{
    size_t size;
    const char *bytes = read_file(from, &size);
    write_bytes(to, bytes, size);
}

static void restore_elsewhere(const char *backup)
{
    cr_assert(mkdir("new", 0700) == 0);
    copy_to(backup, "new/atoll.db");
    setenv("ATOLL_DATA_DIR", scratch_path("new"), true);
    server_start();
}

static void expect_assortment(void)
{
    char target[8] = "";
    cr_assert(readlink("new/work/files/link", target, sizeof target - 1) > 0);
    expect_text(target, "/etc");
    cr_assert(entry_count("new/work/files/empty") == 0);
    expect_text(read_file("new/work/files/tool", NULL), repeat("0123456789", 100000));
    struct stat old = status_of("data/work/files/tool");
    struct stat new = status_of("new/work/files/tool");
    cr_assert(new.st_mode == old.st_mode &&
              !memcmp(&new.st_mtim, &old.st_mtim, sizeof new.st_mtim));
    new = status_of("new/work/files/sparse");
    cr_assert(new.st_size == 1 << 29 && new.st_blocks < 1 << 14);
    cr_assert(chdir("new/work/files") == 0);
    for (int depth = 0; depth <= 1000; depth++)
        cr_assert(chdir("nest") == 0);
    expect_text(read_file("egg", NULL), "deep");
    cr_assert(chdir(scratch_path("")) == 0);
}

SERVER_TEST(backup, that_of_a_busy_server_restores_everything)
{
    umask(0);
    server_start();
    Server old = server;
    upload_version("kept.jar", "kept");
    upload_version("gone.jar", "gone");
    load_ready("Keeper", "'name': 'shop', 'restart': 'always', 'args': ['note:a', 'sleep']");
    load_ready("Keeper", "'name': 'orphan', 'restart': 'always', 'args': ['version', 'sleep'],"
                         " 'classpath': ['" PROGRAMS "', 'artifact:gone.jar']");
    expect_status(call("DELETE", "/v1/artifacts/gone.jar", NULL), 200);
    run("Keeper", "'name': 'files', 'args': ['assort', 'nest:1000']");
    load("Script", "'args': ['flood:100000']");
    const json_t *artifacts = get("/v1/artifacts");
    const json_t *last = run("Hello", "");

    back_up("backup.db");
    cr_assert((status_of("backup.db").st_mode & ALLPERMS) == 0600);
    server_end(SIGKILL);
    restore_elsewhere("backup.db");

    expect_text(server.admin_token, old.admin_token);
    expect_text(server.viewer_token, old.viewer_token);
    expect_text(show(get("/v1/artifacts")), show(artifacts));
    expect_diary("shop", "a.a.");
    expect_text(first_line("orphan"), "gone");
    expect_text(logs_of(last), "Hello, world\n");
    expect_like(view(last, "/classes/Hello"), "{'state': 'initialized'}");
    expect_assortment();
    cr_assert((status_of("new/atoll.db").st_mode & ALLPERMS) == 0600);
    expect_text(database_value("PRAGMA integrity_check"), "ok");
    expect_text(database_value("SELECT name FROM sqlite_schema WHERE name LIKE 'backup%%'"), "");
}

SERVER_TEST(backup, that_of_a_stopped_server_can_replace_a_lost_database)
{
    server_start();
    load_ready("Keeper", "'name': 'shop', 'restart': 'always', 'args': ['note:a', 'sleep']");
    server_end(SIGTERM);
    write_file("backup.db", "an earlier one");
    back_up("--data-dir", "data", "backup.db");

    /* This server leaves a WAL, and files that are newer than the backup's. */
    server_start();
    expect_diary("shop", "a.a.");
    load_ready("Keeper", "'name': 'late', 'restart': 'always', 'args': ['note:b', 'sleep']");
    server_end(SIGKILL);
    copy_to("backup.db", "data/atoll.db");
    server_start();
    expect_text(database_value("PRAGMA integrity_check"), "ok");
    expect_diary("shop", "a.a.a.");
    run("Keeper", "'name': 'late', 'args': ['note:c']");
    expect_diary("late", "b.c.");
}

SERVER_TEST(backup, the_variables_of_a_client_lead_to_the_data_directory)
{
    server_start();
    const json_t *last = run("Hello", "");
    unsetenv("ATOLL_DATA_DIR");
    setenv("ATOLL_URL", text("http://127.0.0.1:%d", server.port), true);
    setenv("ATOLL_TOKEN", server.viewer_token, true);
    expect_part(backup_refusal("backup.db"), "token");
    setenv("ATOLL_TOKEN", server.admin_token, true);
    back_up("backup.db");
    server_end(SIGKILL);
    restore_elsewhere("backup.db");
    expect_text(logs_of(last), "Hello, world\n");
}

SERVER_TEST(backup, a_failure_leaves_the_last_one)
{
    cr_assert(mkdir("backups", 0700) == 0);
    write_file("backups/last", "the last one");
    expect_part(backup_refusal("backups/last"), "No such file");
    server_start();
    expect_part(backup_refusal("data/atoll.db"), "is the database itself");
    expect_part(backup_refusal("backups"), "not a regular file");
    expect_part(backup_refusal("nowhere/file"), "nowhere/file: No such file");
    server_end(SIGTERM);
    cr_assert(truncate("data/atoll.db", 8192) == 0);
    expect_part(backup_refusal("backups/last"), "malformed");
    cr_assert(truncate("data/atoll.db", 0) == 0);
    expect_part(backup_refusal("backups/last"), "empty");
    expect_text(read_file("backups/last", NULL), "the last one");
    cr_assert(entry_count("backups") == 1);
}
