#include "server/java/wishes.h"

#include "base/text.h"
#include "server/arguments/command.h"
#include "server/arguments/words.h"
#include "server/client/load.h"
#include "server/client/load_spec.h"

#include <stdlib.h>

enum { MOST_OPTIONS = 64 };

static const ClientOption own_options[] = {
    {"shared", .help = "Run it in the server's process, with an isolate's limits and permissions"},
    {"require-server", .help = "Fail, and say why, if the server cannot run it"},
    {"wait-server", 0, "TIME", .help = "Wait this long for a server to start, and then fail"},
    {"name", 0, "NAME", .help = "A name to use in place of the id, until it ends"},
    {"replace", .help = "Stop the command that has that name"},
};

/* Those of `atoll load` that a command has no use for, since it has its client's streams,
 * surroundings and life; and those that are above, since they mean less for it; and --jdk, which
 * stands among java's options. */
static const char *const unsuited[] = {"wait",      "wait-ready", "rm",  "restart", "update",
                                       "ready-log", "stdin",      "cwd", "env",     "json",
                                       "name",      "replace",    "jdk"};

/* invoke gives its command no context. */
static Wishes *wishes_being_read;

static bool take_fields(Wishes *wishes, const Invocation *invocation)
{
    Invocation with_program = *invocation;
    with_program.operands = (char *[]){"Main", NULL};
    with_program.operand_count = 1;
    json_t *spec = load_spec(&with_program);
    if (!spec)
        return false;
    json_object_del(spec, "main_class");
    json_object_del(spec, "classpath");
    wishes->fields = json_dumps(spec, JSON_COMPACT);
    json_decref(spec);
    return wishes->fields || client_fail(&invocation->client, "out of memory");
}

static int take_options(const Invocation *invocation)
{
    Wishes *wishes = wishes_being_read;
    const char *data_dir = option_value(invocation, "data-dir");
    for (size_t i = 0; i < invocation->given_count; i++)
        wishes->needs_server |= strcmp(invocation->given[i].option->name, "data-dir") != 0;
    wishes->is_shared = option_value(invocation, "shared") || option_value(invocation, "cell");
    wishes->replaces = option_value(invocation, "replace") != NULL;
    bool ok =
        (!data_dir || (wishes->data_dir = strdup(data_dir)) ||
         client_fail(&invocation->client, "out of memory")) &&
        (!wishes->is_shared || !option_value(invocation, "allow-jni") ||
         client_fail(&invocation->client, "--allow-jni needs a process that is not shared")) &&
        option_number(invocation, "wait-server", UNIT_DURATION, &wishes->patience_ns) &&
        (!wishes->needs_server || take_fields(wishes, invocation));
    return ok ? EXIT_SUCCESS : EXIT_USAGE;
}

static bool is_suited(const ClientOption *option)
{
    for (size_t i = 0; i < sizeof unsuited / sizeof *unsuited; i++) {
        if (!strcmp(option->name, unsuited[i]))
            return false;
    }
    return true;
}

static ClientCommand describe(ClientOption options[MOST_OPTIONS])
{
    memcpy(options, own_options, sizeof own_options);
    size_t count = sizeof own_options / sizeof *own_options;
    for (const ClientOption *each = load_options; each->name && count + 1 < MOST_OPTIONS; each++) {
        if (is_suited(each))
            options[count++] = *each;
    }
    options[count] = (ClientOption){0};
    return (ClientCommand){
        "[JAVA OPTIONS] (CLASS | -jar FILE | -m MODULE) [ARGUMENTS]",
        .description =
            "Runs a program in the server, with this command's streams, directory, environment,\n"
            "signals and exit status. With no server it is 'atoll run', whose help lists java's\n"
            "options. Those below come first, or in " WISHES_VARIABLE ". With any but --data-dir,\n"
            "the program runs in the server or not at all.",
        .options = options,
        .examples = "  atoll java -cp build/apps.jar Hello\n"
                    "  atoll java --shared --name shop -Xmx512m -jar shop.jar 8081\n",
        .run = take_options,
        .needs_no_server = true,
    };
}

/* --help is java's. */
static int add_leading(Words *words, const ClientCommand *command, int argc, char **argv)
{
    int taken = 0;
    while (taken < argc && starts_with(argv[taken], "--") && strcmp(argv[taken], "--help") != 0) {
        const ClientOption *option = command_option(command, argv[taken]);
        if (!option)
            break;
        bool needs_value = option->placeholder && !strchr(argv[taken], '=');
        words_add(words, argv[taken++]);
        if (needs_value && taken < argc)
            words_add(words, argv[taken++]);
    }
    return taken;
}

int wishes_read(Wishes *wishes, int argc, char **argv)
{
    *wishes = (Wishes){0};
    wishes_being_read = wishes;
    ClientOption options[MOST_OPTIONS];
    ClientCommand command = describe(options);
    const Client *client = &(Client){.command = "java"};
    const char *variable = getenv(WISHES_VARIABLE);
    Words words = {0};
    words_add(&words, client->command);
    bool ok = !variable || words_add_quoted(&words, variable) ||
              client_fail(client, WISHES_VARIABLE " has an unmatched quote");
    int taken = add_leading(&words, &command, argc, argv);
    ok = ok && (!words.out_of_memory || client_fail(client, "out of memory")) &&
         (words.count == 1 || invoke(&command, (int)words.count, words.items) == EXIT_SUCCESS);
    words_free(&words);
    wishes_being_read = NULL;
    if (!ok)
        wishes_free(wishes);
    return ok ? taken : -1;
}

void wishes_free(Wishes *wishes)
{
    free(wishes->data_dir);
    free(wishes->fields);
}

void wishes_print_help(void)
{
    ClientOption options[MOST_OPTIONS];
    ClientCommand command = describe(options);
    invoke(&command, 2, (char *[]){"java", "--help", NULL});
}
