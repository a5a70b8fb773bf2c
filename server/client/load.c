#include "server/client/load.h"

#include "server/arguments/java_command.h"
#include "server/client/attach.h"
#include "server/client/load_spec.h"
#include "server/client/print.h"
#include "server/client/readiness.h"
#include "server/client/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* What a shell reports for a process that was killed. */
enum { EXIT_KILLED = 128 + SIGKILL };

static int exit_status(const Client *client, const json_t *record)
{
    const char *reason = json_string_value(json_object_get(record, "reason"));
    const json_t *code = json_object_get(record, "exit_code");
    if (json_is_integer(code))
        return (int)json_integer_value(code);
    fprintf(stderr, "atoll %s: the isolate was killed%s", client->command, reason ? ": " : "");
    text_write_lines(stderr, reason ? reason : "", 0);
    fputc('\n', stderr);
    return EXIT_KILLED;
}

/* If input or output was lost, the exit status is a failure even though the program succeeded. */
static int load_and_wait(const Invocation *invocation, const json_t *spec, const char *replaces)
{
    const Client *client = &invocation->client;
    bool json = option_value(invocation, "json") != NULL;
    bool removes = option_value(invocation, "rm") != NULL;
    AttachOptions options = {replaces, .with_input = !option_value(invocation, "stdin"),
                             .with_output = !json, .is_disposable = removes};
    bool is_whole;
    json_t *record = attach(client, spec, options, &is_whole);
    if (!record)
        return EXIT_FAILURE;
    if (json)
        print_json(record);
    int status = exit_status(client, record);
    Resource isolate = {.isolate = json_string_value(json_object_get(record, "id")),
                        .query = "latest=true"};
    if (removes)
        json_decref(client_call(client, "DELETE", isolate, NULL));
    json_decref(record);
    return status == EXIT_SUCCESS && !is_whole ? EXIT_FAILURE : status;
}

static int load(const Invocation *invocation, const json_t *spec, const char *replaces)
{
    return readiness_call(invocation, replaces ? "PUT" : "POST", (Resource){.isolate = replaces},
                          spec);
}

static bool excludes(const Invocation *invocation, const char *option, const char *other)
{
    return !option_value(invocation, option) || !option_value(invocation, other) ||
           client_fail(&invocation->client, "give either --%s or --%s", option, other);
}

static bool needs(const Invocation *invocation, const char *option, const char *other)
{
    return !option_value(invocation, option) || option_value(invocation, other) ||
           client_fail(&invocation->client, "--%s needs --%s", option, other);
}

static int run_load(const Invocation *invocation)
{
    json_t *spec = needs(invocation, "rm", "wait") && needs(invocation, "replace", "name") &&
                           excludes(invocation, "wait", "wait-ready")
                       ? load_spec(invocation)
                       : NULL;
    if (!spec)
        return EXIT_USAGE;
    const char *replaces =
        option_value(invocation, "replace") ? option_value(invocation, "name") : NULL;
    int status = option_value(invocation, "wait") ? load_and_wait(invocation, spec, replaces)
                                                  : load(invocation, spec, replaces);
    json_decref(spec);
    return status;
}

const ClientOption load_options[] = {
    {"name", 0, "NAME", .help = "A name to use in place of the id, taken until it is unloaded"},
    {"replace", .help = "Replace the isolate of that name, unless its spec and code are the same"},
    WAIT_READY_OPTION,
    {"wait", .help = "Give it this command's input and output, and exit with its status"},
    {"rm", .help = "With --wait, unload it when it ends"},
    {"restart", 0, "POLICY", .help = "never, on-failure or always (never)"},
    {"cell", 0, "NAME", .help = "Run it in the process of that name, apart from the server's"},
    {"jdk", 0, "RELEASE", .help = "17, 21 or 25 (the default, or the oldest that can run it)"},
    {"idle-seconds", 0, "TIME", .help = "Hibernate it when idle for this long; 0 for never (30)"},
    {"snapshot", .help = "Capture it once it is ready, and start later runs from there"},
    {"ready-port", 0, "N", .help = "It is ready once it listens on this port (any port)"},
    {"ready-path", 0, "PATH", .help = "With --ready-port, once it answers a GET for this path"},
    {"ready-log", 0, "TEXT", .help = "It is ready once it has written this text"},
    {"ready-timeout-seconds", 0, "TIME", .help = "How long it may take to be ready (120)"},
    {"ready-interval-seconds", 0, "TIME",
     .help = "With --ready-path, check its health so often (5)"},
    {"ready-failures", 0, "N", .help = "It is unhealthy after so many failed checks in a row (3)"},
    {"ports", 0, "PORT[=HOST_PORT]",
     .help = "Let a port lie elsewhere, or anywhere; repeat for more"},
    {"update", 0, "ORDER",
     .help = "stop-first, or start-first to let the old version serve (stop-first)"},
    {"priority", 0, "N", .help = "When many start at once, higher goes first (0)"},
    {"labels", 0, "NAME=VALUE", .help = "A label for discovery and logs; repeat for more"},
    {"env", 'e', "NAME[=VALUE]", .help = "Set a variable, or pass this shell's; repeat for more"},
    {"cwd", 0, "DIR", .help = "The working directory (a folder of its own, kept with its name)"},
    {"stdin", 0, "FILE",
     .help = "Text for its standard input, kept in the spec; - for this command's"},
    {"heap-bytes", 0, "SIZE", .help = "Limit the heap, whatever -Xmx says"},
    {"native-bytes", 0, "SIZE", .help = "Limit direct buffers and other native memory"},
    {"metaspace-bytes", 0, "SIZE", .help = "Limit the memory for its classes"},
    {"stack-bytes", 0, "SIZE", .help = "Limit the stacks of all its threads together"},
    {"threads", 0, "N", .help = "Limit its threads"},
    {"open-files", 0, "N", .help = "Limit its descriptors"},
    {"cpu-percent", 0, "N", .help = "Limit its CPU use, where 100 is one core"},
    {"wall-seconds", 0, "TIME", .help = "Kill it after this long"},
    {"allow-exec", .help = "Let it start processes"},
    {"allow-jni", .help = "Let it load native libraries, in a process of its own"},
    {"confine", .help = "Keep it to its code, its own folders and the system's"},
    {"allow-read", 0, "PATH", .help = "Confine it, but let it read this; repeat for more"},
    {"allow-write", 0, "PATH", .help = "Confine it, but let it read and change this"},
    JSON_OPTION,
    {0},
};

static const ClientCommand command = {
    "(CLASS | -jar FILE | -m MODULE) [ARGUMENTS]",
    1,
    INT_MAX,
    .description =
        "Starts a program in the server and prints its id. Apart from the options below, "
        "the\narguments are those of java, which 'atoll run --help' lists.",
    .options = load_options,
    .examples = "  atoll load --wait -cp build/apps.jar Hello\n"
                "  atoll load --name shop --restart always -Xmx512m -jar shop.jar 8081\n",
    .run = run_load,
};

/* How many words, starting at index, belong to java before our own options may resume. Everything
 * after the program's name is the program's arguments, and an @argfile may name the program. */
static int java_words(int argc, char **argv, int index)
{
    const char *word = argv[index];
    bool last = *word != '-' || !strcmp(word, "-m") || !strcmp(word, "--module") ||
                !strncmp(word, "--module=", strlen("--module="));
    if (last)
        return argc - index;
    return java_option_takes_value(word) && index + 1 < argc ? 2 : 1;
}

/* Our options may be mixed in with java's. The words are reordered so that getopt gets ours first,
 * and then java's as operands. */
int command_load(int argc, char **argv)
{
    char **words = calloc(2 * (size_t)argc + 2, sizeof *words);
    if (!words)
        return EXIT_FAILURE;
    char **java = words + argc + 1;
    int count = 0;
    int java_count = 0;
    words[count++] = argv[0];
    for (int i = 1; i < argc;) {
        const ClientOption *option = command_option(&command, argv[i]);
        if (!option) {
            for (int left = java_words(argc, argv, i); left > 0; left--)
                java[java_count++] = argv[i++];
            continue;
        }
        bool needs_value = option->placeholder && !strchr(argv[i], '=');
        words[count++] = argv[i++];
        if (needs_value && i < argc)
            words[count++] = argv[i++];
        else if (needs_value)
            java_count = 0; /* Otherwise getopt would take the "--" for the missing value. */
    }
    if (java_count > 0)
        words[count++] = "--";
    memmove(words + count, java, (size_t)java_count * sizeof *words);
    int status = invoke(&command, count + java_count, words);
    free(words);
    return status;
}
