/* What the viewer token, and whoever reads the server's log, must not see of a spec. */
#include "tests/api/support/client.h"

#define SECRETS                                                                                 \
    "'stdin': 'SECRET', 'properties': {'key': 'SECRET', 'pem': 'SECRET1\\nSECRET2'},"           \
    "'env': {'KEY': 'SECRET', 'LD_LIBRARY_PATH': '/SECRET1:/SECRET2',"                          \
    "  'JAVA_TOOL_OPTIONS': '-Dfirst=SECRET \\\"-Da b=SECRET SECRET\\\"\\n-Dnext.line=SECRET'," \
    "  '_JAVA_OPTIONS': '-XshowSettings:properties -Dlast=SECRET'},"                            \
    "'vm_options': ['-Dother=SECRET', '-Dsome.path=SECRET1:SECRET2', '-ea',"                    \
    "  '-XX:ErrorFile=SECRET', '-XX:MaxRAMPercentage=1.5']"

static const char *as_viewer(const char *path)
{
    Reply reply = send_request((Request){"GET", path, .token = server.viewer_token});
    cr_assert(reply.status == 200 && !strstr(reply.body, "ECRET"), "%s: %s", path, reply.body);
    return reply.body;
}

static int open_as_viewer(const char *path)
{
    return raw_open(
        text("GET %s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n", path, server.viewer_token));
}

static void look_everywhere(const json_t *isolate)
{
    const char *const parts[] = {"/logs",  "",           "/wait?timeout=0", "/classes?format=csv",
                                 "/trace", "/classpath", "/loaders"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        as_viewer(path_of(isolate, parts[i]));
    const char *const paths[] = {"/v1/isolates?state=all", "/v1/isolates?state=all&spec=false",
                                 "/metrics", "/v1/server"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        as_viewer(paths[i]);
}

SERVER_TEST(redaction, a_spec_shows_its_shape_but_not_its_secrets)
{
    server_start();
    const json_t *isolate = run("Hello", SECRETS ", 'args': ['--password', 'SECRET']");
    look_everywhere(isolate);
    expect_like(at(keep(json_loads(as_viewer(path_of(isolate, "")), 0, NULL)), "spec"),
                "{'main_class': 'Hello', 'env': {'KEY': '[redacted]'}, 'stdin': '[redacted]',"
                " 'args': ['[redacted]', '[redacted]'],"
                " 'vm_options': ['-Dother=[redacted]', '-Dsome.path=[redacted]', '-ea',"
                "                '-XX:ErrorFile=[redacted]', '-XX:MaxRAMPercentage=1.5']}");
    expect_like(view(isolate, ""), "{'spec': {'args': ['--password', 'SECRET']}}");
}

SERVER_TEST(redaction, a_log_hides_what_the_vm_repeats_wherever_it_is_read_from)
{
    server_start();
    const json_t *isolate = load("Script", SECRETS ", 'args': ['out:ready', 'sleep', 'SECRET']");
    int follower = open_as_viewer(path_of(isolate, "/logs?follow=true"));
    const char *followed = raw_read(follower, "\nready\n");
    close(follower);
    const char *shown = as_viewer(path_of(isolate, "/logs"));
    expect_text(strstr(followed, "\r\n\r\n") + strlen("\r\n\r\n"), shown);
    expect_part(shown, "Picked up JAVA_TOOL_OPTIONS: [redacted]\n");
    expect_part(shown, "\n    key = [redacted]\n");
    expect_part(shown, text("\n    java.specification.version = %d\n", default_release()));

    const char *whole = logs_of(isolate);
    expect_part(whole, "Picked up _JAVA_OPTIONS: -XshowSettings:properties -Dlast=SECRET\n");
    expect_part(whole, "\n    pem = SECRET1\nSECRET2\n");
    int lines = 0;
    for (const char *at = whole; (at = strchr(at, '\n')); at++)
        as_viewer(path_of(isolate, text("/logs?tail=%d", ++lines)));

    /* From the store, with its head cut off in the middle of a secret. */
    unload(isolate);
    server_end(SIGTERM);
    server_start("--log-bytes", text("%zu", strlen(strstr(whole, "-Dfirst=SECRET"))));
    expect_part(logs_of(isolate), "]\n-Dfirst=SECRET");
    expect_part(as_viewer(path_of(isolate, "/logs")), "\nready\n");
}

SERVER_TEST(redaction, a_reason_that_quotes_the_output_has_none)
{
    server_start();
    int events = open_as_viewer("/v1/events");
    raw_read(events, ": listening\n\n");
    const json_t *isolate = load("Absent", SECRETS ", 'restart': 'always'");
    const char *seen =
        text("%s%s", raw_read(events, "\"state\":\"failed\""), raw_read(events, "\n\n"));
    close(events);
    cr_assert(!strstr(seen, "ECRET"), "%s", seen);
    look_everywhere(isolate);
    expect_part(server_log(), "restarting it");
    cr_assert(!strstr(server_log(), "ECRET"), "%s", server_log());

    /* As an earlier release stored them: cut off anywhere, or an option that is now refused. */
    const char *const reasons[][2] = {
        {"Picked up JAVA_TOOL_OPTIONS: -Dfirst=SECRET", "JAVA_TOOL_OPTIONS: [redacted]"},
        {"-XX:ErrorFile=SECRET: not this", "-XX:ErrorFile=[redacted]: not this"},
    };
    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++) {
        const json_t *old = run("Absent", SECRETS);
        server_end(SIGTERM);
        database_value("UPDATE isolates SET reason = '%s' WHERE id = %s", reasons[i][0],
                       text_at(old, "id"));
        server_start();
        look_everywhere(old);
        expect_part(as_viewer(path_of(old, "")), reasons[i][1]);
        expect_text(text_at(view(old, ""), "reason"), reasons[i][0]);
    }
}

SERVER_TEST(redaction, a_notice_does_not_part_a_secret_from_its_label)
{
    server_start();
    const json_t *isolate = run("Hello", "'args': ['SECRET'], 'vm_options': ['-XshowSettings',"
                                         " '-Djava.system.class.loader=Interrupter']");
    const char *shown = as_viewer(path_of(isolate, "/logs"));
    expect_part(shown, "\n    sun.java.command = [redacted]\n");
    expect_part(shown, "\natoll: the program has met allow.exec");
}

SERVER_TEST(redaction, a_refused_option_of_the_config_file_is_named_without_its_value)
{
    const char *const cases[][2] = {
        {"vm_options = -agentlib:a=SECRET", "vm_options: -agentlib:a=[redacted]: "},
        {"vm_options = --password=SECRET", "--password=[redacted]: unrecognized option"},
        {"vm_options = -XX:Password=SECRET", "Unrecognized VM option 'Password=[redacted]'"},
        {"vm_options = -Dk=a -Xk=a:SECRET -Xk=a", "-Xk=[redacted]: unrecognized option"},
        {"env.JAVA_TOOL_OPTIONS = -ea -XX:OnError=SECRET", "-XX:OnError=[redacted]: "},
        {text("vm_options = -Xk=%s", repeat("SECRET", 1000)), "-Xk=[redacted]"},
        {"vm_options = -XX:MaxRAMPercentage=101", "-XX:MaxRAMPercentage=101: expected"},
    };
    write_file("atoll.conf", "");
    server_start("--config", "atoll.conf");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t before = strlen(server_log());
        write_file("atoll.conf", text("[program a]\nmain_class = A\n%s\n", cases[i][0]));
        kill(server.pid, SIGHUP);
        eventually(strstr(server_log() + before, "the configuration is unchanged"));
        expect_part(server_log() + before, cases[i][1]);
    }
    cr_assert(!strstr(server_log(), "ECRET"), "%s", server_log());
}
