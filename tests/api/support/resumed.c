#include "tests/api/support/resumed.h"

#include <sys/stat.h>

const char *at_home(void)
{
    mkdir("home", 0700);
    return text("'cwd': '%s'", scratch_path("home"));
}

static json_t *ready(Reply reply)
{
    cr_assert(reply.status / 100 == 2, "%s", reply.body);
    cr_assert(json_is_true(at(reply.json, "ready")), "%s\n%s", reply.body, logs_of(reply.json));
    return reply.json;
}

json_t *open_desk(const char *name, const char *main_class, const char *fields)
{
    mkdir("tmp", 0700);
    return ready(call("PUT", text("/v1/isolates/%s?wait_ready=150&grace=0", name),
                      spec(main_class, text("'snapshot': true, 'ports': {'8080': 0, '8081': 0},"
                                            " 'ready': {'port': 8080},"
                                            " 'properties': {'java.io.tmpdir': '%s'}%s%s",
                                            scratch_path("tmp"), *fields ? ", " : "", fields))));
}

json_t *declare_copy(const json_t *isolate, const char *name)
{
    json_t *same = at(view(isolate, ""), "spec");
    json_object_del(same, "name");
    return expect_status(call("PUT", text("/v1/isolates/%s", name), show(same)), 201);
}

static json_t *restart_with(const json_t *isolate, const char *query)
{
    return ready(call(
        "POST", text("/v1/isolates/%s/restart?wait_ready=150%s", text_at(isolate, "name"), query),
        NULL));
}

json_t *kill_and_restart(const json_t *isolate)
{
    return restart_with(isolate, "&grace=0");
}

json_t *stop_and_restart(const json_t *isolate)
{
    return restart_with(isolate, "");
}

const char *ask(const json_t *isolate, const char *question)
{
    const json_t *port = find_like(at(isolate, "ports"), "{'port': 8080}");
    cr_assert(port, "%s", show(isolate));
    return fetch((int)number_at(port, "host_port"), text("/%s", question));
}

json_t *check_started(json_t *isolate, const char *note, int line)
{
    const char *found = show(at(isolate, "snapshot_note"));
    cr_assert(json_is_false(at(isolate, "restored")) && strstr(found, note) &&
                  json_is_string(at(isolate, "snapshot_id")),
              "line %d: the note is %s, and lacks '%s' or a snapshot", line, found, note);
    return isolate;
}

json_t *check_resumed(json_t *isolate, int line)
{
    cr_assert(json_is_true(at(isolate, "restored")), "line %d: it was not restored: %s", line,
              show(at(isolate, "snapshot_note")));
    return isolate;
}
