#include "server/client/show.h"

#include "server/client/invocation.h"
#include "server/client/print.h"
#include "server/client/text.h"

#include <stdlib.h>

/* ---- ps ---- */

static bool differ_in_java(const json_t *items)
{
    const json_t *seen = NULL;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *version = json_object_get(json_array_get(items, i), "java_version");
        if (seen && json_is_string(version) && !json_equal(seen, version))
            return true;
        seen = json_is_string(version) ? version : seen;
    }
    return false;
}

static void print_isolates(const Invocation *invocation, json_t *list)
{
    ShownField fields[] = {
        {"ID", "id", AS_TEXT},
        {"NAME", "name", AS_TEXT},
        {"STATE", "status", AS_TEXT},
        {"CREATED", "created_at", AS_AGE},
        {"START-UP", "startup_ns", AS_DURATION},
        {"TO READY", "ready_ns", AS_DURATION},
        {"HEAP", "heap_used_bytes", AS_SIZE},
        {"CPU", "cpu_ns", AS_DURATION},
        {"THREADS", "threads", AS_COUNT},
        {"CLASSES", "classes_loaded", AS_COUNT},
        {"RESTARTS", "restarts", AS_COUNT},
        {"RESIDENT", "resident_bytes", AS_SIZE},
        {"HIBERNATED", "hibernated", AS_TEXT},
        {"PROGRAM", "program", AS_TEXT},
        {0}, /* For JAVA, if they differ in that. */
        {0}, /* For PROBLEM, if an isolate has one. */
        {0},
    };
    ShownField *problem = &fields[sizeof fields / sizeof *fields - 3];
    const json_t *items = json_object_get(list, "items");
    if (differ_in_java(items))
        *problem++ = (ShownField){"JAVA", "java_version", AS_TEXT};
    bool names = option_value(invocation, "names") != NULL;
    bool quiet = names || option_value(invocation, "quiet");
    size_t index;
    json_t *isolate;
    json_array_foreach(items, index, isolate)
    {
        const char *name = names ? json_string_value(json_object_get(isolate, "name")) : NULL;
        if (name) {
            text_write(stdout, name);
            putchar('\n');
        } else if (quiet)
            print_isolate_id(invocation, isolate);
        else
            describe_isolate(isolate);
        if (json_object_get(isolate, "problem"))
            *problem = (ShownField){"PROBLEM", "problem", AS_TEXT};
    }
    if (!quiet)
        print_table(fields, items);
}

static int run_ps(const Invocation *invocation)
{
    int64_t limit = INT64_MAX;
    if (!option_number(invocation, "limit", UNIT_COUNT, &limit))
        return EXIT_USAGE;
    Resource resource = {.query = invocation->query};
    if (!option_value(invocation, "state"))
        resource.query = option_value(invocation, "all") ? "state=all" : "current=true";
    return show_answer(invocation, client_list(&invocation->client, resource, limit),
                       print_isolates);
}

int command_ps(int argc, char **argv)
{
    static const ClientOption options[] = {
        {"all", 'a', .help = "Also list every earlier run in the history"},
        {"state", 0, "STATES", "List those that are starting, running, exited, failed or unloaded",
         .parameter = "state"},
        {"limit", 'n', "N", .help = "List only the newest N"},
        {"quiet", 'q', .help = "Print only ids"},
        {"names", .help = "Print only names, and the ids of those that have none"},
        JSON_OPTION,
        {0},
    };
    static const ClientCommand command = {
        .operands = "",
        .description = "Lists the isolates that are alive or hold a name, newest first.",
        .options = options,
        .examples = "  atoll ps\n"
                    "  atoll ps --state exited,failed -n 10\n"
                    "  atoll unload $(atoll ps -q)\n",
        .run = run_ps,
    };
    return invoke(&command, argc, argv);
}

/* ---- inspect ---- */

static void print_isolate(const Invocation *invocation, json_t *isolate)
{
    (void)invocation;
    static const ShownField fields[] = {
        {"Id", "id", AS_TEXT},
        {"Name", "name", AS_TEXT},
        {"State", "status", AS_TEXT},
        {"Reason", "reason", AS_TEXT},
        {"Last error", "last_error", AS_TEXT},
        {"Limits met", "limits_met", AS_TEXT},
        {"Java", "java_version", AS_TEXT},
        {"Cell", "cell", AS_TEXT},
        {"Process", "pid", AS_COUNT},
        {"Created", "created_at", AS_TEXT},
        {"Ended", "ended_at", AS_TEXT},
        {"Start-up", "startup_ns", AS_DURATION},
        {"Time to ready", "ready_ns", AS_DURATION},
        {"Ready", "ready", AS_TEXT},
        {"Why not", "ready_note", AS_TEXT},
        {"Restored", "restored", AS_TEXT},
        {"Restored from", "restored_from", AS_TEXT},
        {"Snapshot", "snapshot_id", AS_TEXT},
        {"Snapshot note", "snapshot_note", AS_TEXT},
        {"Listens on", "listeners", AS_TEXT},
        {"CPU time", "cpu_ns", AS_DURATION},
        {"Heap used", "heap_used_bytes", AS_SIZE},
        {"Heap limit", "heap_max_bytes", AS_SIZE},
        {"Resident", "resident_bytes", AS_SIZE},
        {"Hibernated", "hibernated", AS_TEXT},
        {"Hibernations", "hibernations", AS_COUNT},
        {"Wakes", "wakes", AS_COUNT},
        {"Idle time (s)", "spec.idle_seconds", AS_COUNT},
        {"Ready port", "spec.ready.port", AS_COUNT},
        {"Ready path", "spec.ready.path", AS_TEXT},
        {"Ready text", "spec.ready.log", AS_TEXT},
        {"JDK asked for", "spec.jdk", AS_COUNT},
        {"Update", "spec.update", AS_TEXT},
        {"Priority", "spec.priority", AS_COUNT},
        {"Labels", "spec.labels", AS_TEXT},
        {"Threads", "threads", AS_COUNT},
        {"Classes loaded", "classes_loaded", AS_COUNT},
        {"Restart policy", "spec.restart", AS_TEXT},
        {"Restarts", "restarts", AS_COUNT},
        {"Program", "program", AS_TEXT},
        {"Arguments", "spec.args", AS_TEXT},
        {"Class path", "spec.classpath", AS_TEXT},
        {"VM options", "spec.vm_options", AS_TEXT},
        {"Properties", "spec.properties", AS_TEXT},
        {"Environment", "spec.env", AS_TEXT},
        {"Directory", "spec.cwd", AS_TEXT},
        {"Native limit", "spec.limits.native_bytes", AS_SIZE},
        {"Metaspace limit", "spec.limits.metaspace_bytes", AS_SIZE},
        {"Stack limit", "spec.limits.stack_bytes", AS_SIZE},
        {"Thread limit", "spec.limits.threads", AS_COUNT},
        {"File limit", "spec.limits.open_files", AS_COUNT},
        {"CPU limit (%)", "spec.limits.cpu_percent", AS_COUNT},
        {"Time limit (s)", "spec.limits.wall_seconds", AS_COUNT},
        {"May exec", "spec.allow.exec", AS_TEXT},
        {"May use JNI", "spec.allow.jni", AS_TEXT},
        {"Confined", "confined", AS_TEXT},
        {"May read", "spec.allow.read", AS_TEXT},
        {"May write", "spec.allow.write", AS_TEXT},
        {0},
    };
    describe_isolate(isolate);
    print_record(fields, isolate);
}

static int run_inspect(const Invocation *invocation)
{
    return for_each_isolate(invocation, "GET", NULL, print_isolate);
}

int command_inspect(int argc, char **argv)
{
    static const ClientOption options[] = {JSON_OPTION, {0}};
    static const ClientCommand command = {
        "ISOLATE...",
        1,
        INT_MAX,
        .description = "Shows the state, figures and spec of each isolate, given its id or name.",
        .options = options,
        .examples = "  atoll inspect shop\n"
                    "  atoll inspect --json shop | jq .heap_used_bytes\n",
        .run = run_inspect,
    };
    return invoke(&command, argc, argv);
}
