#include "server/client/heap.h"

#include "admin/support/data_dir.h"
#include "server/client/draft.h"
#include "server/client/exchange.h"
#include "server/client/invocation.h"
#include "server/client/print.h"

#include <stdlib.h>

enum { DEFAULT_LIMIT = 20, SHOWN_RETAINERS = 10 };

/* "static field a.B.cache -> java.util.HashMap", or NULL if out of memory. */
static json_t *path_text(const json_t *retainer)
{
    const json_t *steps = json_object_get(retainer, "path");
    json_t *text = json_incref(json_object_get(retainer, "name"));
    for (size_t i = json_array_size(steps); json_is_string(text) && i-- > 0;) {
        const char *step = json_string_value(json_array_get(steps, i));
        json_t *longer = json_sprintf("%s -> %s", step ? step : "?", json_string_value(text));
        json_decref(text);
        text = longer;
    }
    return text;
}

static void print_retainers(json_t *retainers)
{
    static const ShownField fields[] = {
        {"RETAINED", "retained_bytes", AS_SIZE},
        {"OBJECT", "object", AS_TEXT},
        {0},
    };
    while (json_array_size(retainers) > SHOWN_RETAINERS)
        json_array_remove(retainers, SHOWN_RETAINERS);
    for (size_t i = 0; i < json_array_size(retainers); i++) {
        json_t *retainer = json_array_get(retainers, i);
        json_object_set_new(retainer, "object", path_text(retainer));
    }
    if (json_array_size(retainers) > 0) {
        print_table(fields, retainers);
        putchar('\n');
    }
}

static void print_heap(const Invocation *invocation, json_t *heap)
{
    static const ShownField classes[] = {
        {"SIZE", "size_bytes", AS_SIZE},      {"RETAINED", "retained_bytes", AS_SIZE},
        {"INSTANCES", "instances", AS_COUNT}, {"LOADER", "loader", AS_TEXT},
        {"CLASS", "name", AS_TEXT},           {0},
    };
    print_retainers(json_object_get(heap, "retainers"));
    const json_t *items = json_object_get(heap, "items");
    print_table(classes, items);

    /* Notes go to standard error, so that a pipe gets nothing but the tables. */
    json_int_t total = json_integer_value(json_object_get(heap, "total"));
    const char *refusal = json_string_value(json_object_get(heap, "retained_error"));
    fflush(stdout);
    if (refusal)
        client_fail(&invocation->client, "%s", refusal);
    if (!option_value(invocation, "limit") && total > (json_int_t)json_array_size(items))
        fprintf(stderr, "%zu of %lld classes; --all lists the rest\n", json_array_size(items),
                total);
}

static bool copy_dump(FILE *dump, const DraftFile *draft)
{
    char buffer[1 << 16];
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, dump)) > 0;)
        if (!file_write(draft->fd, buffer, size))
            return draft_fail(draft);
    return !ferror(dump) || client_fail(draft->client, EXCHANGE_CUT_OFF);
}

/* The file is made first, so that a bad path pauses nothing. */
static int save_dump(const Invocation *invocation, const char *path)
{
    const Client *client = &invocation->client;
    const char *isolate = invocation->operands[0];
    if (option_value(invocation, "json") || option_value(invocation, "limit") ||
        option_value(invocation, "all")) {
        client_fail(client, "--dump does not go with --json, --limit or --all");
        return EXIT_USAGE;
    }
    DraftFile draft;
    if (!draft_open(&draft, client, path))
        return EXIT_FAILURE;
    Resource resource = {isolate, "heap", .query = "format=hprof"};
    FILE *dump = client_stream(client, "GET", resource, NULL);
    bool is_saved = draft_close(&draft, dump && copy_dump(dump, &draft));
    if (dump)
        fclose(dump);
    if (is_saved)
        printf("dumped the heap of %s to %s\n", isolate, path);
    return is_saved ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_heap(const Invocation *invocation)
{
    if (option_value(invocation, "dump"))
        return save_dump(invocation, option_value(invocation, "dump"));
    int64_t limit = option_value(invocation, "all") ? INT64_MAX : DEFAULT_LIMIT;
    if (!option_number(invocation, "limit", UNIT_COUNT, &limit))
        return EXIT_USAGE;
    Resource resource = {invocation->operands[0], "heap", .query = invocation->query};
    return show_answer(invocation, client_list(&invocation->client, resource, limit), print_heap);
}

int command_heap(int argc, char **argv)
{
    static const ClientOption options[] = {
        {"limit", 'n', "N", .help = "How many classes to list (20)"},
        {"all", 'a', .help = "List them all"},
        {"dump", 0, "FILE", .help = "Save an HPROF heap dump instead, which only you can read"},
        JSON_OPTION,
        {0},
    };
    static const ClientCommand command = {
        "ISOLATE",
        1,
        1,
        .description =
            "Collects an isolate's garbage. Then shows the objects that keep the most "
            "alive, each with\nthe references that hold it, and what fills the heap by class.",
        .options = options,
        .examples = "  atoll heap shop\n"
                    "  atoll heap --dump shop.hprof shop\n",
        .run = run_heap,
    };
    return invoke(&command, argc, argv);
}
