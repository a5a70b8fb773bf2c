#include "server/client/logs.h"

#include "server/client/invocation.h"

#include <event2/http.h>
#include <stdlib.h>
#include <string.h>

static bool is_id(const char *isolate)
{
    return *isolate && !isolate[strspn(isolate, "0123456789")];
}

/* name is NULL unless all runs of one name are wanted. NULL if out of memory. */
static char *write_query(const Invocation *invocation, const char *name, bool spans_restarts)
{
    char *encoded = evhttp_encode_uri(name ? name : "");
    char *query = NULL;
    if (encoded &&
        asprintf(&query, "format=%s%s%s%s%s%s", option_value(invocation, "json") ? "json" : "text",
                 spans_restarts ? "&restarts=true" : "", name ? "&name=" : "", encoded,
                 *invocation->query ? "&" : "", invocation->query) < 0)
        query = NULL;
    free(encoded);
    return query;
}

static int run_logs(const Invocation *invocation)
{
    const Client *client = &invocation->client;
    const char *isolate = invocation->operand_count > 0 ? invocation->operands[0] : NULL;
    const char *name = option_value(invocation, "all") ? isolate : NULL;
    if (name && (!*name || is_id(name))) {
        client_fail(client, "--all takes a name, not '%s'", name);
        return EXIT_USAGE;
    }
    Resource resource = {.path = "/v1/logs"};
    if (isolate && !name)
        resource = (Resource){isolate, .part = "logs"};
    bool spans_restarts = resource.isolate && !is_id(isolate) && option_value(invocation, "follow");
    char *query = write_query(invocation, name, spans_restarts);
    resource.query = query;
    bool ok = query ? client_copy(client, resource, stdout) : client_fail(client, "out of memory");
    free(query);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_logs(int argc, char **argv)
{
    static const ClientOption options[] = {
        {"follow", 'f', .help = "Go on until it ends; given a name, across its restarts",
         .parameter = "follow"},
        {"tail", 'n', "N", "Start N lines from the end", .parameter = "tail"},
        {"since", 0, "TIME", "Start at an RFC 3339 time, or a duration ago such as 10m",
         .parameter = "since"},
        {"all", 'a', .help = "Print every run that has had this name"},
        {"times", 't', .help = "Put the time before each line", .parameter = "times"},
        {"stream", 0, "NAME", "Print only stdout, or only stderr", .parameter = "stream"},
        {"json", .help = "Print a JSON object for each line"},
        {0},
    };
    static const ClientCommand command = {
        "[ISOLATE]",
        0,
        1,
        .description =
            "Prints what an isolate has written to its standard output and error. "
            "Without one, prints\nthe lines of all isolates, each after its name and id.",
        .options = options,
        .examples = "  atoll logs -f shop\n"
                    "  atoll logs --stream stderr -n 20 shop\n"
                    "  atoll logs --all --times --since 1h shop\n"
                    "  atoll logs -f -n 0\n",
        .run = run_logs,
    };
    return invoke(&command, argc, argv);
}
