/* Class records. Times are checked by lower bounds and by how they add up, which no load on the
 * machine can upset. */
#include "tests/api/support/client.h"

static json_t *record(const json_t *isolate, const char *name)
{
    return view(isolate, text("/classes/%s", name));
}

/* Where a piece of a program's source is, as a stack trace would say it. */
static const char *place(const char *folder, const char *file, const char *code)
{
    const char *source = read_file(text(SOURCE_DIR "/tests/%s/%s", folder, file), NULL);
    const char *end = strstr(source, code);
    int line = 1;
    for (; source < end; source++)
        line += *source == '\n';
    return text("(%s:%d)", file, line);
}

#define expect_at_least(value, path, least) \
    cr_assert(number_at(value, path) >= (least), "%s in %s", path, show(value))

SERVER_TEST(classes, nested_initialisers_have_total_and_self_times)
{
    server_start();
    const json_t *isolate = run("SlowStart", "");
    const json_t *a = record(isolate, "SlowStart$Settings");
    const json_t *b = record(isolate, "SlowStart$Database");
    expect_at_least(a, "init_self_ns", 50 * MS);
    expect_at_least(b, "init_self_ns", 100 * MS);
    expect_at_least(a, "init_ns",
                    number_at(a, "init_self_ns") + number_at(b, "init_ns") +
                        number_at(b, "load_ns") + number_at(b, "link_ns"));
    expect_at_least(b, "init_self_ns", number_at(b, "init_cpu_ns") + 90 * MS);
    expect_at_least(b, "start_ns", number_at(a, "init_start_ns") + 50 * MS);

    size_t size;
    read_file(APPS "/SlowStart$Database.class", &size);
    expect_like(b, text("{'loader': 'app', 'module': null, 'source': 'file:" APPS "/',"
                        " 'size_bytes': %zu, 'origin': 'parsed', 'state': 'initialized',"
                        " 'error': null, 'thread': 'main', 'loaded_by': 'SlowStart$Settings',"
                        " 'init_wait_ns': 0, 'triggered_by': 'SlowStart$Settings',"
                        " 'trigger_site': 'SlowStart$Settings.<clinit>%s', 'chain': ["
                        " {'name': 'SlowStart$Database', 'init_trigger': 'getstatic'},"
                        " {'name': 'SlowStart$Settings', 'triggered_by': 'SlowStart'},"
                        " {'name': 'SlowStart', 'init_trigger': 'main', 'triggered_by': null}]}",
                        size, place("apps", "SlowStart.java", "Database.URL")));
    cr_assert_eq(number_at(b, "self_ns"), number_at(b, "load_self_ns") + number_at(b, "verify_ns") +
                                              number_at(b, "prepare_ns") +
                                              number_at(b, "resolve_ns") +
                                              number_at(b, "init_self_ns"));
    expect_like(record(run("SlowStart", ""), "SlowStart$Database"),
                runs_in_cells() ? "{'origin': 'parsed'}" : "{'origin': 'shared'}");
}

SERVER_TEST(classes, each_trigger_is_named)
{
    static const struct {
        const char *name, *trigger, *cause, *code;
    } cases[] = {
        {"ByNew", "new", "Triggers", "new ByNew"},
        {"ByGet", "getstatic", "Triggers", "ByGet.value"},
        {"ByPut", "putstatic", "Triggers", "ByPut.value"},
        {"ByCall", "invokestatic", "Triggers", "ByCall.call"},
        {"ByReflection", "reflection", "Triggers", "Class.forName"},
        {"ByHandle", "method_handle", "Triggers", "invokeExact"},
        {"Parent", "subclass", "Triggers$Child", "new Child"},
        {"Defaulted", "default_method", "Triggers$Child", "new Child"},
    };
    server_start();
    const json_t *isolate = run("Triggers", "");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_like(record(isolate, text("Triggers$%s", cases[i].name)),
                    text("{'init_trigger': '%s', 'triggered_by': '%s', 'trigger_site': "
                         "'Triggers.main%s'}",
                         cases[i].trigger, cases[i].cause,
                         place("api/programs", "Triggers.java", cases[i].code)));

    expect_like(record(isolate, "Triggers$ByNew"), "{'init_ns': 0, 'init_self_ns': 0}");
    expect_like(record(isolate, "Triggers$OnThread"),
                "{'thread': 'helper', 'init_thread': 'helper'}");
    expect_like(record(isolate, "Triggers$Plain"),
                "{'state': 'linked', 'init_ns': null, 'init_trigger': null, 'chain': ["
                " {'phase': 'load'}, {'name': 'Triggers$Child'}, {'name': 'Triggers'}]}");
    expect_like(record(isolate, "Triggers$OnlyLoaded"),
                "{'state': 'loaded', 'loaded_by': 'Triggers', 'verify_ns': null,"
                " 'prepare_ns': null, 'resolve_ns': null, 'init_ns': null}");
    const json_t *broken = record(isolate, "Triggers$Broken");
    expect_like(broken, "{'state': 'failed'}");
    expect_part(text_at(broken, "error"), "NumberFormatException: For input string: \"many\"");
    expect_like(record(isolate, "java.lang.String"),
                "{'origin': 'template', 'loader': 'bootstrap', 'module': 'java.base',"
                " 'source': 'jrt:/java.base', 'load_ns': null}");
}

SERVER_TEST(classes, a_slow_loader_is_charged_to_the_load)
{
    server_start();
    const json_t *isolate = run("Loaders", "");
    const json_t *by_loader = record(isolate, "Loaders$Extra");
    const json_t *by_vm =
        record(isolate, text("Loaders$Plugin?loader=%s", encode(text_at(by_loader, "loader"))));
    expect_at_least(by_vm, "load_self_ns", 300 * MS);
    expect_at_least(by_loader, "load_self_ns", 300 * MS);
    expect_at_least(by_vm, "load_ns",
                    number_at(by_vm, "load_self_ns") +
                        number_at(record(isolate, "Loaders$Helper"), "load_ns"));
    expect_like(by_vm, "{'loaded_by': 'Loaders$Caller'}");

    const json_t *caller = record(isolate, "Loaders$Caller");
    expect_at_least(caller, "init_ns",
                    number_at(caller, "init_self_ns") + number_at(by_vm, "load_ns") +
                        number_at(by_loader, "load_ns"));
    expect_problem(call("GET", path_of(isolate, "/classes/Loaders$Plugin"), NULL), 409,
                   text_at(by_loader, "loader"));
}

SERVER_TEST(classes, waiting_for_an_initialiser_is_counted)
{
    server_start();
    const json_t *slow = record(run("Contended", ""), "Contended$Slow");
    expect_like(slow, "{'init_thread': 'main'}");
    expect_at_least(slow, "init_wait_ns", 100 * MS);
}

SERVER_TEST(classes, a_read_sees_each_phase_that_has_finished)
{
    server_start();
    const json_t *isolate = load_ready(
        "Script", text("'args': ['out:up', 'await:%s', 'use:Hello', 'out:used', 'sleep']",
                       scratch_path("go")));
    eventually(*database_value("SELECT 1 FROM class_times WHERE class = 'Script'"));
    const json_t *before = record(isolate, "Script");
    write_file("go", "");
    eventually(strstr(logs_of(isolate), "used"));
    expect_like(record(isolate, "Hello"), "{'state': 'initialized'}");

    const json_t *after = record(isolate, "Script");
    expect_at_least(after, "resolve_ns", number_at(before, "resolve_ns"));
    cr_assert_eq(number_at(after, "load_ns"), number_at(before, "load_ns"));
}

SERVER_TEST(classes, lists_sort_filter_and_page)
{
    server_start();
    const json_t *isolate = run("ManyClasses", "'args': ['250']");
    expect_like(view(isolate, "/classes?q=numbered0001&limit=1"), "{'total': 100, 'dropped': 0}");
    expect_like(view(isolate, "/classes?loader=app"), "{'items': [{'name': 'ManyClasses'}]}");
    cr_assert(number_at(view(isolate, "/classes?origin=template"), "total") > 400);
    expect_like(view(isolate, "/classes?q=java.lang.Object&origin=parsed"), "{'total': 0}");

    int64_t seen = 0;
    int64_t last = INT64_MAX;
    const json_t *page = NULL;
    for (const char *cursor = ""; cursor; cursor = json_string_value(at(page, "next"))) {
        page = view(isolate, text("/classes?sort=self_ns&cursor=%s", cursor));
        for (size_t i = 0; i < size_at(page, "items"); i++, seen++) {
            int64_t self_ns = number_at(page, text("items.%zu.self_ns", i));
            cr_assert(self_ns >= 0 && self_ns <= last);
            last = self_ns;
        }
    }
    cr_assert(seen > 250 && seen == number_at(page, "total"));
}

SERVER_TEST(classes, records_past_the_limit_are_counted)
{
    server_start("--max-class-records", "20");
    const json_t *isolate = run("ManyClasses", "'args': ['100']");
    const json_t *list = view(isolate, "/classes");
    expect_like(list, "{'total': 20}");
    expect_at_least(list, "dropped", 81);
    cr_assert_eq(number_at(list, "dropped"), number_at(isolate, "records_dropped"));
}

SERVER_TEST(classes, the_list_counts_what_a_running_isolate_has_lost)
{
    server_start("--max-class-records", "1");
    const json_t *isolate = load_ready("Script", "'args': ['use:Hello', 'out:up', 'sleep']");
    expect_at_least(view(isolate, "/classes"), "dropped", 1);
    expect_at_least(json_array_get(json_object_get(get("/v1/isolates"), "items"), 0),
                    "records_dropped", 1);
}

SERVER_TEST(classes, csv_is_safe_in_a_spreadsheet)
{
    server_start();
    const json_t *isolate = run("Loaders", "");
    const char *csv = get_text("%s", path_of(isolate, "/classes?format=csv"));
    expect_part(csv, "id,name,self_ns,loader,");
    expect_part(csv, ",\"'=dropped, \"\"한글\"\"");
    int64_t rows = -1;
    for (const char *end = csv; (end = strstr(end, "\r\n")); end++)
        rows++;
    cr_assert_eq(rows, number_at(view(isolate, "/classes"), "total"));
}

static int64_t nanoseconds(const json_t *event, const char *field)
{
    return (int64_t)(json_number_value(at(event, field)) * 1000 + 0.25);
}

/* A viewer drops spans of one thread that overlap without one being inside the other. */
SERVER_TEST(classes, the_spans_of_a_trace_nest)
{
    server_start();
    static const char *const programs[] = {"Loaders", "Triggers", "HelloStreams"};
    for (size_t p = 0; p < sizeof programs / sizeof *programs; p++) {
        const json_t *events = at(view(run(programs[p], ""), "/trace"), "traceEvents");
        cr_assert(find_like(events, "{'name': 'thread_name', 'args': {'name': 'main'}}"));
        cr_assert(find_like(events, text("{'cat': 'load', 'name': '%s'}", programs[p])));
        for (size_t i = 0; i < json_array_size(events); i++) {
            const json_t *a = json_array_get(events, i);
            if (!json_object_get(a, "dur"))
                continue;
            int64_t start = nanoseconds(a, "ts");
            int64_t end = start + nanoseconds(a, "dur");
            for (size_t k = 0; k < json_array_size(events); k++) {
                const json_t *b = json_array_get(events, k);
                if (json_object_get(b, "dur") && json_equal(at(a, "tid"), at(b, "tid")) &&
                    nanoseconds(b, "ts") > start && nanoseconds(b, "ts") < end &&
                    nanoseconds(b, "ts") + nanoseconds(b, "dur") > end)
                    cr_assert_fail("%s crosses the end of %s", show(b), show(a));
            }
        }
    }
}

SERVER_TEST(classes, the_class_path_shows_what_was_never_used)
{
    server_start();
    const json_t *isolate =
        run("SlowStart", "'classpath': ['" PROGRAMS "', '" APPS ".jar', '/missing']");
    expect_like(view(isolate, "/classpath"),
                "{'items': [{'classes': 0}, {'classes': 4}, {'exists': false}]}");
}

SERVER_TEST(classes, verbose_class_names_each_source)
{
    const char *output =
        atoll_output((const char *[]){"run", "-verbose:class", "-cp", APPS, "Hello", NULL});
    expect_part(output, "[class,load] java.lang.Object source: ");
    const char *loaded = strstr(output, "[class,load] Hello source: file:" APPS "/\n");
    cr_assert(loaded && strstr(loaded, "\nHello, world\n"), "%s", output);
}

/* The classes in a run's loaders that did not come with the template. */
static int64_t loaded_by_loaders(const json_t *isolate)
{
    const json_t *loaders = at(view(isolate, "/loaders"), "items");
    int64_t own = 0;
    int64_t inherited = 0;
    for (size_t i = 0; i < json_array_size(loaders); i++) {
        own += number_at(json_array_get(loaders, i), "classes");
        inherited += number_at(json_array_get(loaders, i), "template_classes");
    }
    cr_assert_eq(inherited, number_at(view(isolate, "/classes?origin=template"), "total"));
    return own - inherited;
}

SERVER_TEST(classes, a_run_has_one_count_of_classes)
{
    server_start();
    const json_t *isolate = load_ready("Miscounted", "");
    int64_t loaded = loaded_by_loaders(isolate);
    cr_assert_eq(number_at(view(isolate, ""), "classes_loaded"), loaded);
    const json_t *records = view(isolate, "/classes?limit=1000");
    cr_assert(find_like(at(records, "items"), "{'size_bytes': null}") &&
              find_like(at(records, "items"), "{'load_ns': null}"));

    eventually(!strcmp(database_value("SELECT count(*) FROM classes"), show(at(records, "total"))));
    server_end(SIGKILL);
    server_start();
    cr_assert_eq(number_at(view(isolate, ""), "classes_loaded"), loaded);
    cr_assert_eq(loaded_by_loaders(isolate), loaded);
    const char *id = text_at(isolate, "id");
    cr_assert_eq(number_at(get("/v1/stats/compare?a=%s&b=%s", id, id), "a.classes"), loaded);
    expect_text(database_value("SELECT sum(classes) = %lld FROM source_times", (long long)loaded),
                "1");
}

SERVER_TEST(classes, a_list_has_whole_records_and_the_total_on_every_page)
{
    server_start();
    const json_t *isolate = run("Miscounted", "'args': ['a \\\"가\\\" \\\\ \\n']");
    for (int is_stored = 0; is_stored < 2; is_stored++) {
        const json_t *all = view(isolate, "/classes?limit=1000");
        const json_t *broken = find_like(at(all, "items"), "{'name': 'Broken'}");
        expect_text(text_at(broken, "thread"), "a \"가\" \\ \n");
        cr_assert(is_like(view(isolate, "/classes/Broken"), broken));

        const char *total = text("{'total': %zu}", size_at(all, "items"));
        expect_like(all, total);
        expect_like(view(isolate, "/classes?sort=self_ns&limit=2&cursor=3"), total);
        expect_like(view(isolate, "/classes?sort=name&cursor=100000"), total);
        expect_like(view(isolate, "/classes?sort=init_ns&limit=1&q=Miscounted$"), "{'total': 1}");
        const char *one = text("/classes?id=%s", show(at(broken, "id")));
        expect_like(view(isolate, one), "{'total': 1, 'items': [{'name': 'Broken'}]}");
        expect_like(view(isolate, text("%s&limit=1", one)), "{'total': 1, 'next': null}");
        server_end(SIGTERM);
        server_start();
    }
}
