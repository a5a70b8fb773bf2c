#include "server/client/profile.h"

#include "server/client/invocation.h"
#include "server/client/print.h"
#include "server/client/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ROWS = 20, PERCENT = 100 };

/* The members of the API's frames and samples. */
enum { FRAME_CALLER, FRAME_METHOD };
enum { SAMPLE_WALL = 2, SAMPLE_CPU, SAMPLE_ACTIVITY, SAMPLE_FRAME };

static json_int_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void add_share(json_t *row, json_int_t total_ns)
{
    double share = (double)integer_at(row, "ns") / (double)(total_ns ? total_ns : 1);
    json_object_set_new(row, "share", json_sprintf("%.1f%%", PERCENT * share));
}

/* ---- The causes of a start ---- */

static void print_causes(const Invocation *invocation, json_t *start)
{
    (void)invocation;
    static const ShownField fields[] = {
        {"TIME", "ns", AS_DURATION},
        {"SHARE", "share", AS_TEXT},
        {"THREAD", "thread", AS_TEXT},
        {"CAUSE", "text", AS_TEXT},
        {0},
    };
    const json_t *causes = json_object_get(start, "causes");
    const char *summary = json_string_value(json_object_get(start, "summary"));
    for (size_t i = 0; i < json_array_size(causes); i++)
        add_share(json_array_get(causes, i), integer_at(start, "total_ns"));
    text_write(stdout, summary ? summary : "");
    fputs("\n\n", stdout);
    print_table(fields, causes);
}

/* ---- The methods of a profile ---- */

static const json_t *item_at(const json_t *profile, const char *list, const json_t *indexes,
                             size_t member)
{
    json_int_t index = json_integer_value(json_array_get(indexes, member));
    return indexes && index >= 0 ? json_array_get(json_object_get(profile, list), (size_t)index)
                                 : NULL;
}

static json_t *method_name(const json_t *method)
{
    return method ? json_sprintf("%s.%s", json_string_value(json_object_get(method, "class")),
                                 json_string_value(json_object_get(method, "method")))
                  : json_null();
}

/* A row is for an activity, the method that it is in, and the nearest that is not the JDK's. */
static json_t *row_for(const json_t *profile, const json_t *sample)
{
    const json_t *frame = item_at(profile, "frames", sample, SAMPLE_FRAME);
    const json_t *innermost = item_at(profile, "methods", frame, FRAME_METHOD);
    const json_t *own = innermost;
    while (own && json_is_true(json_object_get(own, "jdk"))) {
        frame = item_at(profile, "frames", frame, FRAME_CALLER);
        own = item_at(profile, "methods", frame, FRAME_METHOD);
    }
    return json_pack("{sO? so so}", "activity",
                     item_at(profile, "activities", sample, SAMPLE_ACTIVITY), "method",
                     method_name(innermost), "for", method_name(own == innermost ? NULL : own));
}

static int compare_rows(const void *a, const void *b)
{
    json_int_t first = integer_at(*(json_t *const *)a, "ns");
    json_int_t second = integer_at(*(json_t *const *)b, "ns");
    return (first < second) - (first > second);
}

static json_t *largest_rows(json_t *by_key, json_int_t total_ns)
{
    json_t **rows = calloc(json_object_size(by_key) + 1, sizeof(json_t *));
    json_t *largest = json_array();
    size_t count = 0;
    for (void *at = json_object_iter(by_key); rows && at; at = json_object_iter_next(by_key, at))
        rows[count++] = json_object_iter_value(at);
    if (rows)
        qsort(rows, count, sizeof(json_t *), compare_rows);
    for (size_t i = 0; i < count && i < MOST_ROWS; i++) {
        add_share(rows[i], total_ns);
        json_array_append(largest, rows[i]);
    }
    free(rows);
    return largest;
}

static void print_methods(const Invocation *invocation, json_t *profile)
{
    static const ShownField fields[] = {
        {"TIME", "ns", AS_DURATION},       {"SHARE", "share", AS_TEXT},
        {"ACTIVITY", "activity", AS_TEXT}, {"METHOD", "method", AS_TEXT},
        {"CALLED FOR", "for", AS_TEXT},    {0},
    };
    const char *mode = option_value(invocation, "mode");
    size_t member = mode && !strcmp(mode, "cpu") ? SAMPLE_CPU : SAMPLE_WALL;
    const json_t *samples = json_object_get(profile, "samples");
    json_t *by_key = json_object();
    json_int_t total_ns = 0;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        json_int_t ns = json_integer_value(json_array_get(json_array_get(samples, i), member));
        json_t *row = ns ? row_for(profile, json_array_get(samples, i)) : NULL;
        char *key = json_dumps(row, 0);
        json_object_set_new(row, "ns",
                            json_integer(ns + integer_at(json_object_get(by_key, key), "ns")));
        json_object_set_new(by_key, key, row);
        total_ns += ns;
        free(key);
    }
    json_t *rows = largest_rows(by_key, total_ns);
    if (json_array_size(rows))
        print_table(fields, rows);
    else
        fputs("It used no processor time.\n", stderr);
    json_decref(rows);
    json_decref(by_key);
}

/* ---- The command ---- */

static int copy_profile(const Invocation *invocation, Resource resource)
{
    if (!strcmp(option_value(invocation, "format"), "pprof") && isatty(STDOUT_FILENO)) {
        client_fail(&invocation->client, "pprof is not text; send it to a file with > FILE");
        return EXIT_USAGE;
    }
    return client_copy(&invocation->client, resource, stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_profile(const Invocation *invocation)
{
    const Client *client = &invocation->client;
    Resource resource = {invocation->operands[0], "profile", .query = invocation->query};
    if (option_value(invocation, "format"))
        return copy_profile(invocation, resource);
    if (!option_value(invocation, "seconds") && !option_value(invocation, "mode")) {
        resource.part = "startup";
        return show_answer(invocation, client_call(client, "GET", resource, NULL), print_causes);
    }
    char *query;
    if (asprintf(&query, "%s&format=json", invocation->query) < 0) {
        client_fail(client, "out of memory");
        return EXIT_FAILURE;
    }
    resource.query = query;
    int status = show_answer(invocation, client_call(client, "GET", resource, NULL), print_methods);
    free(query);
    return status;
}

int command_profile(int argc, char **argv)
{
    static const ClientOption options[] = {
        {"seconds", 's', "N", "Sample the next N seconds, not its start", .parameter = "seconds"},
        {"mode", 0, "MODE", "Count wall time or cpu time (wall)", .parameter = "mode"},
        {"format", 0, "FORMAT", "Print every stack, as collapsed or pprof", .parameter = "format"},
        JSON_OPTION,
        {0},
    };
    static const ClientCommand command = {
        "ISOLATE",
        1,
        1,
        .description =
            "Says what the time of an isolate's start went to, largest cause first. With\n"
            "--seconds or --mode, lists the methods in which its threads spent most time.",
        .options = options,
        .examples = "  atoll profile shop\n"
                    "  atoll profile --seconds 10 --mode cpu shop\n"
                    "  atoll profile --format pprof shop > start.pb.gz\n",
        .run = run_profile,
    };
    return invoke(&command, argc, argv);
}
