/* Each mistake gets an error that names its cause, and the server and its isolates carry on. */
#include "tests/api/support/client.h"

#include <sys/stat.h>

typedef struct {
    const char *input;
    int status;
    const char *detail;
} Mistake;

#define EACH(mistake, list)                                                                     \
    for (const Mistake *(mistake) = (list); (mistake) < (list) + sizeof(list) / sizeof *(list); \
         (mistake)++)

SERVER_TEST(bad_input, bodies)
{
    static const Mistake bodies[] = {
        {"", 400, "empty"},
        {"{\"jar\": ", 400, "malformed JSON at line 1"},
        {"{\"jar\": \"a\",\n}", 400, "line 2"},
        {"{\"jar\": \"a\", \"jar\": \"b\"}", 400, "duplicate"},
        {"{\"jar\": \"\xff\"}", 400, "0xff"},
        {"[]", 400, "object"},
        {"{}", 422, "exactly one of"},
        {"{\"jar\": \"/missing.jar\"}", 422, "No such file or directory: /missing.jar"},
        {"{\"jar\": \"app.jar\"}", 422, "relative"},
        {"{\"jar\": \"/tmp\"}", 422, "Is a directory"},
    };
    static const Mistake fields[] = {
        {"'mainclass': 'x'", 422, "mainclass: unknown field"},
        {"'limits': {'heap': 1}", 422, "limits.heap: unknown field"},
        {"'jar': '/a.jar'", 422, "exactly one of"},
        {"'args': 'one'", 422, "args: must be an array of strings"},
        {"'args': [1]", 422, "args: must be an array of strings"},
        {"'args': ['a\\u0000b']", 422, "args: must not hold a NUL"},
        {"'env': {'A': 1}", 422, "env: must be an object"},
        {"'env': {'A=B': ''}", 422, "env.A=B"},
        {"'limits': {'threads': 0}", 422, "limits.threads: must be a whole number"},
        {"'limits': {'heap_bytes': '256m'}", 422, "limits.heap_bytes"},
        {"'limits': {'heap_bytes': 1}", 422, "heap"},
        {"'allow': {'exec': 'yes'}", 422, "allow.exec: must be true or false"},
        {"'restart': 'sometimes'", 422, "never, on-failure or always"},
        {"'name': '123'", 422, "look like an id"},
        {"'name': 'a/b'", 422, "slash"},
        {"'name': ''", 422, "name: must be 1 to"},
        {"'cwd': 'here'", 422, "absolute"},
        {"'vm_options': ['-javaagent:/missing.jar=a']", 422, "directory: /missing.jar"},
        {"'vm_options': ['-javaagent:agent.jar']", 422, "-javaagent: agent.jar is a relative"},
        {"'cwd': '/missing'", 422, "cwd: No such file"},
        {"'classpath': ['/missing.jar']", 422, "classpath: No such file"},
        {"'vm_options': ['-Xbogus']", 422, "-Xbogus"},
    };
    server_start();
    EACH(mistake, bodies)
    expect_problem(call("POST", "/v1/isolates", mistake->input), mistake->status, mistake->detail);
    EACH(mistake, fields)
    expect_problem(call("POST", "/v1/isolates", spec("Hello", mistake->input)), mistake->status,
                   mistake->detail);
    expect_like(get("/v1/isolates?state=all"), "{'total': 0}");
    expect_status(call("POST", "/v1/isolates", text("\xEF\xBB\xBF%s\r\n", spec("Hello", ""))), 201);
}

SERVER_TEST(bad_input, paths_and_queries)
{
    static const Mistake paths[] = {
        {"/v1/nothing", 404, "no route"},
        {"/v1/isolates/2", 404, "id 2"},
        {"/v1/isolates/99999999999999999999999", 404, "id 9"},
        {"/v1/isolates/nobody/logs", 404, "nobody"},
        {"/v1/isolates/%ff", 400, "UTF-8"},
        {"/v1/isolates/a%00", 400, "UTF-8"},
        {"/v1/isolates?name=a%00b", 400, "NUL"},
        {"/v1/isolates?limit=0", 400, "limit"},
        {"/v1/isolates?limit=10001", 400, "10000"},
        {"/v1/isolates?cursor=x", 400, "cursor"},
        {"/v1/isolates?state=asleep", 400, "asleep"},
        {"/v1/isolates/1/wait?timeout=-1", 400, "timeout"},
        {"/v1/isolates/1/logs?stream=stdin", 400, "stdout"},
        {"/v1/isolates/1/logs?tail=few", 400, "tail"},
        {"/v1/isolates/1/classes?sort=1;--", 400, "no field"},
        {"/v1/isolates/1/classes?format=xml", 400, "json|csv"},
        {"/v1/isolates/1/classes/Nothing", 404, "Nothing"},
        {"/v1/isolates/1/threads", 409, "not running"},
        {"/v1/isolates/1/heap", 409, "not running"},
        {"/v1/stats/classes?since=yesterday", 400, "since"},
        {"/v1/stats/classes?field=name", 400, "field"},
        {"/v1/stats/compare?a=1", 400, "b:"},
        {"/v1/stats/compare?a=1&b=2", 404, "id 2"},
    };
    server_start();
    run("Hello", "");
    EACH(mistake, paths)
    expect_problem(call("GET", mistake->input, NULL), mistake->status, mistake->detail);
    expect_problem(call("POST", "/v1/isolates/1/gc", NULL), 409, "not running");
    expect_like(get("/v1/isolates/1/classes?q=%%27%%20OR%%201--"), "{'total': 0}");

    Reply reply = call("DELETE", "/v1/isolates", NULL);
    expect_status(reply, 405);
    expect_like(reply.headers, "{'Allow': 'GET, HEAD, POST, OPTIONS'}");
    expect_part(raw_read(raw_open("not http\r\n"), NULL), "400");
}

static void expect_failure(const char *main_class, const char *entry, const char *reason)
{
    const json_t *isolate = run(main_class, text("'classpath': ['%s']", scratch_path(entry)));
    expect_like(isolate, "{'state': 'failed', 'exit_code': 1, 'startup_ns': null}");
    expect_part(text_at(isolate, "reason"), reason);
    expect_part(logs_of(isolate), reason);
}

SERVER_TEST(bad_input, classes_and_jars)
{
    enum { MAJOR_VERSION_AT = 7, JAVA_26 = 70 };
    server_start();
    const json_t *neighbour = load_ready("Sleeper", "");
    expect_failure("Hello", "", "Could not find or load main class Hello");

    size_t size;
    char *bytes = (char *)read_file(APPS "/Hello.class", &size);
    write_bytes("Hello.class", bytes, size / 2);
    expect_failure("Hello", "", "ClassFormatError: Truncated class file");
    write_bytes("Other.class", bytes, size);
    expect_failure("Other", "", "wrong name");
    bytes[MAJOR_VERSION_AT] = JAVA_26;
    write_bytes("Hello.class", bytes, size);
    expect_problem(
        call("POST", "/v1/isolates", spec("Hello", text("'classpath': ['%s']", scratch_path("")))),
        422, "class Hello needs Java 26");
    bytes[0] = 0;
    write_bytes("Hello.class", bytes, size);
    expect_failure("Hello", "", "Incompatible magic value");
    expect_like(get("/v1/isolates/6/classes/Hello"), "{'state': 'failed', 'init_ns': null}");
    expect_part(text_at(get("/v1/isolates/6/classes/Hello"), "error"), "ClassFormatError");

    bytes = (char *)read_file(APPS ".jar", &size);
    write_bytes("cut.jar", bytes, size / 2);
    const char *cut = scratch_path("cut.jar");
    expect_problem(call("POST", "/v1/isolates", text("{\"jar\": \"%s\"}", cut)), 422,
                   text("Invalid or corrupt jarfile: %s", cut));
    expect_problem(call("POST", "/v1/isolates", spec("Hello", text("'classpath': ['%s']", cut))),
                   422, "classpath: Invalid or corrupt jarfile");
    expect_text(server_refusal_with((const char *[]){"run", "-jar", "cut.jar", NULL}),
                "Error: Invalid or corrupt jarfile cut.jar\n");

    expect_part(text_at(run("Triggers$Plain", ""), "reason"), "Main method not found");
    expect_like(view(neighbour, ""), "{'state': 'running'}");
}

SERVER_TEST(bad_input, a_missing_or_unsupported_jdk)
{
    expect_part(server_refusal("--jdk", "/missing"), "/missing");
    cr_assert(mkdir("jdk", 0700) == 0 && mkdir("jdk/lib", 0700) == 0);
    write_file("jdk/lib/modules", repeat("not an image ", 100));
    write_file("jdk/release", "JAVA_VERSION=\"22.0.1\"\n");
    expect_part(server_refusal("--jdk", "jdk"), "22.0.1");
    write_file("jdk/release", "JAVA_VERSION=\"17.0.1\"\n");
    expect_part(server_refusal("--jdk", "jdk"), "lib/modules");
}

SERVER_TEST(bad_input, a_port_or_data_directory_in_use)
{
    server_start();
    const char *address = text("127.0.0.1:%d", server.port);
    expect_part(server_refusal("--listen", address, "--data-dir", "other"),
                text("cannot listen on %s: Address already in use", address));
    expect_part(server_refusal(), "in use by another server");
    expect_part(server_refusal("--listen", "7070", "--data-dir", "other"), "expected HOST:PORT");
    expect_like(run("Hello", ""), "{'exit_code': 0}");
}

SERVER_TEST(bad_input, an_unusable_data_directory)
{
    write_file("file", "");
    expect_part(server_refusal("--data-dir", "file/data"), "file/data: Not a directory");
    expect_part(server_refusal("--data-dir", "/proc"), "cannot write to the data directory /proc");

    cr_assert(mkdir("data", 0700) == 0);
    write_file("data/atoll.db", repeat("not a database ", 100));
    expect_part(server_refusal(), "atoll.db: file is not a database");
    unlink("data/atoll.db");
    database_value("CREATE TABLE mine (x)");
    expect_part(server_refusal(), "belongs to another program");
    expect_text(database_value("SELECT group_concat(name) FROM sqlite_schema"), "mine");

    unlink("data/atoll.db");
    server_start();
    server_end(SIGTERM);
    database_value("PRAGMA user_version = 1000");
    expect_part(server_refusal(), "schema version is 1000");
}
