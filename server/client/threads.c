#include "server/client/threads.h"

#include "server/client/invocation.h"
#include "server/client/text.h"

/* Prints before, and then a text that the program chose. */
static void print_after(const char *before, const json_t *text)
{
    fputs(before, stdout);
    text_write(stdout, json_is_string(text) ? json_string_value(text) : "?");
}

static void print_each(const char *before, const json_t *texts)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        print_after(before, json_array_get(texts, i));
}

static void print_frame(const json_t *frame)
{
    const json_t *file = json_object_get(frame, "file");
    const json_t *line = json_object_get(frame, "line");
    print_after("\n\tat ", json_object_get(frame, "class"));
    print_after(".", json_object_get(frame, "method"));
    if (json_is_true(json_object_get(frame, "native"))) {
        fputs("(Native Method", stdout);
    } else if (!json_is_string(file)) {
        fputs("(Unknown Source", stdout);
    } else {
        print_after("(", file);
        if (json_is_integer(line))
            printf(":%lld", json_integer_value(line));
    }
    putchar(')');
}

static void print_thread(const json_t *thread)
{
    const json_t *awaited = json_object_get(thread, "waiting_for");
    const json_t *owner = json_object_get(awaited, "owner_id");
    const json_t *stack = json_object_get(thread, "stack");
    print_after("\"", json_object_get(thread, "name"));
    printf("\" #%lld%s", json_integer_value(json_object_get(thread, "id")),
           json_is_true(json_object_get(thread, "virtual"))  ? " virtual"
           : json_is_true(json_object_get(thread, "daemon")) ? " daemon"
                                                             : "");
    print_after(" ", json_object_get(thread, "state"));
    if (json_is_string(json_object_get(awaited, "object")))
        print_after("\n\twaits for ", json_object_get(awaited, "object"));
    if (json_is_integer(owner))
        printf(", held by #%lld", json_integer_value(owner));
    print_each("\n\tholds ", json_object_get(thread, "monitors"));
    print_each("\n\tinitialises ", json_object_get(thread, "initializing"));
    for (size_t i = 0; i < json_array_size(stack); i++)
        print_frame(json_array_get(stack, i));
    fputs("\n\n", stdout);
    json_int_t left_out = json_integer_value(json_object_get(thread, "left_out"));
    if (left_out)
        printf("%lld more virtual threads are left out.\n\n", left_out);
}

static void print_deadlock(const json_t *deadlock)
{
    const json_t *threads = json_object_get(deadlock, "threads");
    fputs("Deadlock:", stdout);
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const json_t *thread = json_array_get(threads, i);
        print_after("\n\t\"", json_object_get(thread, "name"));
        print_after("\" waits for ", json_object_get(thread, "waits_for"));
        print_after(", held by \"", json_object_get(thread, "held_by"));
        putchar('"');
    }
    fputs("\n\n", stdout);
}

static void print_threads(const Invocation *invocation, json_t *dump)
{
    (void)invocation;
    const json_t *deadlocks = json_object_get(dump, "deadlocks");
    const json_t *threads = json_object_get(dump, "items");
    for (size_t i = 0; i < json_array_size(deadlocks); i++)
        print_deadlock(json_array_get(deadlocks, i));
    for (size_t i = 0; i < json_array_size(threads); i++)
        print_thread(json_array_get(threads, i));
}

static int run_threads(const Invocation *invocation)
{
    Resource resource = {invocation->operands[0], "threads", .query = invocation->query};
    return show_answer(invocation, client_list(&invocation->client, resource, INT64_MAX),
                       print_threads);
}

int command_threads(int argc, char **argv)
{
    static const ClientOption options[] = {JSON_OPTION, {0}};
    static const ClientCommand command = {
        "ISOLATE",
        1,
        1,
        .description = "Shows an isolate's deadlocks, and then each thread with its locks and its "
                       "stack.",
        .options = options,
        .examples = "  atoll threads shop\n",
        .run = run_threads,
    };
    return invoke(&command, argc, argv);
}
