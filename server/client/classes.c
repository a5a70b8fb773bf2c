#include "server/client/classes.h"

#include "server/client/invocation.h"
#include "server/client/print.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_LIMIT = 20 };

static void print_classes(const Invocation *invocation, json_t *list)
{
    static const ShownField fields[] = {
        {"SELF", "self_ns", AS_DURATION},
        {"LOAD", "load_ns", AS_DURATION},
        {"VERIFY", "verify_ns", AS_DURATION},
        {"PREPARE", "prepare_ns", AS_DURATION},
        {"RESOLVE", "resolve_ns", AS_DURATION},
        {"INIT", "init_ns", AS_DURATION},
        {"INIT SELF", "init_self_ns", AS_DURATION},
        {"ORIGIN", "origin", AS_TEXT},
        {"LOADER", "loader", AS_TEXT},
        {"CLASS", "name", AS_TEXT},
        {0},
    };
    const json_t *items = json_object_get(list, "items");
    print_table(fields, items);

    /* Notes go to standard error, so that a pipe gets nothing but the table. */
    json_int_t total = json_integer_value(json_object_get(list, "total"));
    json_int_t dropped = json_integer_value(json_object_get(list, "dropped"));
    fflush(stdout);
    if (!option_value(invocation, "limit") && total > (json_int_t)json_array_size(items))
        fprintf(stderr, "%zu of %lld class records; --all lists the rest\n", json_array_size(items),
                total);
    if (dropped > 0)
        fprintf(stderr, "%lld records were lost before they could be stored\n", dropped);
}

static void print_class(const Invocation *invocation, json_t *record)
{
    (void)invocation;
    static const ShownField fields[] = {
        {"Class", "name", AS_TEXT},
        {"State", "state", AS_TEXT},
        {"Error", "error", AS_TEXT},
        {"Loader", "loader", AS_TEXT},
        {"Module", "module", AS_TEXT},
        {"Source", "source", AS_TEXT},
        {"Size", "size_bytes", AS_SIZE},
        {"Origin", "origin", AS_TEXT},
        {"Loaded at", "start_ns", AS_DURATION},
        {"Loaded for", "loaded_by", AS_TEXT},
        {"Thread", "thread", AS_TEXT},
        {"Load", "load_ns", AS_DURATION},
        {"Load, self", "load_self_ns", AS_DURATION},
        {"In agents", "transform_ns", AS_DURATION},
        {"Verify", "verify_ns", AS_DURATION},
        {"Prepare", "prepare_ns", AS_DURATION},
        {"Resolve", "resolve_ns", AS_DURATION},
        {"Init", "init_ns", AS_DURATION},
        {"Init, self", "init_self_ns", AS_DURATION},
        {"Init, on CPU", "init_cpu_ns", AS_DURATION},
        {"Others waited", "init_wait_ns", AS_DURATION},
        {0},
    };
    static const ShownField chain[] = {
        {"CHAIN", "name", AS_TEXT},
        {"PHASE", "phase", AS_TEXT},
        {"TRIGGER", "init_trigger", AS_TEXT},
        {"AT", "trigger_site", AS_TEXT},
        {0},
    };
    print_record(fields, record);
    putchar('\n');
    print_table(chain, json_object_get(record, "chain"));
}

static int list_classes(const Invocation *invocation, Resource resource)
{
    bool csv = option_value(invocation, "csv") != NULL;
    int64_t limit = csv || option_value(invocation, "all") ? INT64_MAX : DEFAULT_LIMIT;
    if (!option_number(invocation, "limit", UNIT_COUNT, &limit))
        return EXIT_USAGE;
    char csv_limit[32] = "";
    if (csv && limit < INT64_MAX)
        snprintf(csv_limit, sizeof csv_limit, "&limit=%" PRId64, limit);

    char *query;
    if (asprintf(&query, "%s%s%s", invocation->query, csv ? "&format=csv" : "", csv_limit) < 0) {
        client_fail(&invocation->client, "out of memory");
        return EXIT_FAILURE;
    }
    resource.query = query;
    int status;
    if (csv)
        status = client_copy(&invocation->client, resource, stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
    else
        status = show_answer(invocation, client_list(&invocation->client, resource, limit),
                             print_classes);
    free(query);
    return status;
}

static int run_classes(const Invocation *invocation)
{
    Resource resource = {invocation->operands[0], "classes", .query = invocation->query};
    if (invocation->operand_count == 1)
        return list_classes(invocation, resource);
    resource.item = invocation->operands[1];
    return show_answer(invocation, client_call(&invocation->client, "GET", resource, NULL),
                       print_class);
}

int command_classes(int argc, char **argv)
{
    static const ClientOption options[] = {
        {"sort", 0, "FIELD", "A field of the class record, largest first (self_ns)",
         .parameter = "sort", .initial = "self_ns"},
        {"search", 's', "TEXT", "Only names that hold this text", .parameter = "q"},
        {"loader", 0, "LABEL", "Only this loader's: bootstrap, platform, app, ...",
         .parameter = "loader"},
        {"origin", 0, "ORIGIN", "Only parsed, shared or template classes", .parameter = "origin"},
        {"limit", 'n', "N", .help = "How many to list (20)"},
        {"all", 'a', .help = "List them all"},
        {"csv", .help = "Print every field of every class as CSV"},
        JSON_OPTION,
        {0},
    };
    static const ClientCommand command = {
        "ISOLATE [CLASS]",
        1,
        2,
        .description =
            "Lists the classes that cost an isolate the most time, or shows one class with the\n"
            "chain of triggers that led to it. Self time leaves out other classes' phases.",
        .options = options,
        .examples = "  atoll classes shop\n"
                    "  atoll classes --sort init_self_ns --loader app -n 5 shop\n"
                    "  atoll classes shop 'shop.Main$Settings'\n",
        .run = run_classes,
    };
    return invoke(&command, argc, argv);
}
