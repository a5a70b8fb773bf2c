/* What is kept of runs: across restarts, as statistics, in views, and until retention. */
#include "tests/api/support/client.h"

SERVER_TEST(history, records_survive_a_restart)
{
    server_start();
    const json_t *ended = run("SlowStart", "'name': 'slow'");
    const json_t *alive = load_ready("Sleeper", "");
    const json_t *classes = view(ended, "/classes?limit=10000");
    const json_t *inherited = view(ended, "/classes?origin=template&limit=10000");
    server_end(SIGTERM);

    server_start();
    cr_assert(json_equal(get("/v1/isolates/slow"), ended));
    cr_assert(json_equal(view(ended, "/classes?limit=10000"), classes));
    cr_assert(json_equal(view(ended, "/classes?origin=template&limit=10000"), inherited));
    expect_like(view(alive, ""), "{'state': 'unloaded'}");
    expect_like(view(alive, "/classes/Sleeper"), "{'state': 'initialized'}");
    expect_like(run("Hello", ""), "{'id': '3'}");
}

SERVER_TEST(history, statistics_span_runs)
{
    enum { RUNS = 3 };
    server_start();
    run("SlowStart", "");
    int64_t sum = 0;
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (int i = 0; i < RUNS; i++) {
        const json_t *isolate = run("SlowStart", "'name': 'slow'");
        int64_t ns = number_at(view(unload(isolate), "/classes/SlowStart$Cache"), "self_ns");
        sum += ns;
        least = ns < least ? ns : least;
        most = ns > most ? ns : most;
    }
    expect_like(get("/v1/stats/classes?name=slow&q=slowstart$cache"),
                text("{'runs': 3, 'items': [{'name': 'SlowStart$Cache', 'count': 3,"
                     " 'median_ns': %ld, 'p95_ns': %ld, 'max_ns': %ld}]}",
                     sum - least - most, most, most));

    const json_t *source = at(get("/v1/stats/classes?by=source&q=file:&since=1d"), "items.0");
    expect_like(source, "{'name': 'file:" APPS "/', 'count': 4}");
    cr_assert(number_at(source, "median_ns") >= 170 * MS);
    cr_assert(find_like(at(get("/v1/stats/classes?by=package"), "items"), "{'name': ''}"));
    expect_like(get("/v1/stats/classes?since=2001-01-01T09:00:00+09:00"), "{'runs': 4}");
    expect_like(get("/v1/stats/classes?since=2999-01-01T00:00:00Z"), "{'runs': 0, 'items': []}");
}

SERVER_TEST(history, two_runs_are_compared)
{
    server_start();
    run("Script", "'args': ['use:Hello', 'use:Triggers'], 'name': 'a'");
    run("Script", "'args': ['use:Sleeper', 'use:Triggers'], 'name': 'b'");
    const json_t *changes = get("/v1/stats/compare?a=a&b=2&min_delta_ns=0");
    cr_assert(find_like(at(changes, "added"), "{'name': 'Sleeper', 'a_ns': null}"));
    cr_assert(find_like(at(changes, "dropped"), "{'name': 'Hello', 'b_ns': null}"));
    int64_t delta = number_at(get("/v1/isolates/b/classes/Script"), "self_ns") -
                    number_at(get("/v1/isolates/a/classes/Script"), "self_ns");
    cr_assert(!delta || find_like(at(changes, delta > 0 ? "slower" : "faster"),
                                  text("{'name': 'Script', 'delta_ns': %ld}", delta)));

    /* A lambda's class has another suffix in each process. */
    run("HelloStreams", "'name': 'c'");
    server_end(SIGTERM);
    server_start();
    run("ManyClasses", "'args': ['10']");
    run("HelloStreams", "'name': 'd'");
    cr_assert(!strstr(get_text("/v1/stats/compare?a=c&b=d"), "HelloStreams$$Lambda$1/"));
    expect_like(get("/v1/stats/classes?q=HelloStreams$$Lambda&sort=count&limit=1"),
                "{'items': [{'count': 2}]}");
}

SERVER_TEST(history, the_schema_is_documented_and_its_queries_run)
{
    server_start();
    run("SlowStart", "'name': 'shop'");
    server_end(SIGTERM);
    expect_text(database_value("SELECT program FROM runs WHERE name = 'shop'"), "SlowStart");
    expect_text(database_value("SELECT classes FROM source_times WHERE source LIKE 'file:%%'"),
                "4");

    const char *page = read_file(SOURCE_DIR "/docs/history.md", NULL);
    const json_t *names = parse(database_value(
        "SELECT json_group_array(name) FROM (SELECT name FROM pragma_table_list"
        " WHERE name NOT LIKE 'sqlite%%' UNION SELECT c.name FROM sqlite_schema s,"
        " pragma_table_info(s.name) c WHERE s.name NOT IN ('isolate_counts', 'id_reservation'))"));
    for (size_t i = 0; i < json_array_size(names); i++)
        cr_assert(strstr(page, text("`%s`", json_string_value(json_array_get(names, i)))),
                  "%s is not documented", show(json_array_get(names, i)));

    int queries = 0;
    for (const char *sql = page; (sql = strstr(sql, "```sql\n")); queries++) {
        sql += strlen("```sql\n");
        cr_assert(*database_value("%.*s", (int)strcspn(sql, "`"), sql), "no rows: %.80s", sql);
    }
    cr_assert(queries > 0);
}

static bool is_forgotten(const json_t *isolate)
{
    return call("GET", path_of(isolate, ""), NULL).status == 404;
}

SERVER_TEST(history, old_runs_go_unless_they_are_current)
{
    server_start("--retention-age", "100ms");
    const json_t *named = run("Hello", "'name': 'kept'");
    const json_t *alive = load_ready("Sleeper", "");
    const json_t *old = run("Script", "'args': ['touch:left', 'out:words']");
    eventually(is_forgotten(old));
    eventually(access("data/work/3", F_OK) != 0);
    expect_text(database_value("SELECT (SELECT count(*) FROM classes WHERE owner_id = 3)"
                               " + (SELECT count(*) FROM logs WHERE isolate_id = 3)"),
                "0");
    expect_like(get("/v1/isolates?state=all"), "{'total': 2}");
    expect_text(logs_of(named), "Hello, world\n");
    cr_assert(!is_forgotten(alive));
}

SERVER_TEST(history, the_oldest_runs_go_when_it_is_too_large)
{
    server_start("--retention-bytes", "1m");
    const json_t *first = run("ManyClasses", "'args': ['1000']");
    const json_t *last = first;
    for (int i = 0; i < 8; i++)
        last = run("ManyClasses", "'args': ['1000']");
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    eventually(is_forgotten(first));
    eventually(*database_value("SELECT 1 FROM pragma_page_count, pragma_page_size"
                               " WHERE page_count * page_size <= 1 << 20"));
    expect_like(view(last, "/classes?q=Numbered"), "{'total': 1000}");
}
