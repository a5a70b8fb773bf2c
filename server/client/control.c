#include "server/client/control.h"

#include "server/client/invocation.h"
#include "server/client/print.h"
#include "server/client/readiness.h"

#include <stdlib.h>

static const ClientOption plain_options[] = {JSON_OPTION, {0}};

#define GRACE_OPTION                                                                       \
    {                                                                                      \
        "grace", 't', "TIME", "How long shutdown hooks may run (the server's stop_grace)", \
            .parameter = "grace"                                                           \
    }
#define LATEST_OPTION                                                                   \
    {                                                                                   \
        "latest", .help = "Take the id of an earlier run to mean its program's latest", \
                  .parameter = "latest"                                                 \
    }

static const ClientOption restart_options[] = {
    GRACE_OPTION, LATEST_OPTION, WAIT_READY_OPTION, JSON_OPTION, {0}};
static const ClientOption unload_options[] = {GRACE_OPTION, LATEST_OPTION, JSON_OPTION, {0}};

/* ---- gc ---- */

static void print_collection(const Invocation *invocation, json_t *collection)
{
    (void)invocation;
    static const ShownField fields[] = {
        {"Heap before", "heap_before_bytes", AS_SIZE},
        {"Heap after", "heap_after_bytes", AS_SIZE},
        {"Pause", "pause_ns", AS_DURATION},
        {"Classes unloaded", "classes_unloaded", AS_COUNT},
        {0},
    };
    print_record(fields, collection);
}

static int run_gc(const Invocation *invocation)
{
    return for_each_isolate(invocation, "POST", "gc", print_collection);
}

int command_gc(int argc, char **argv)
{
    static const ClientCommand command = {
        "ISOLATE...",
        1,
        INT_MAX,
        .description = "Runs a full collection in each isolate. No other isolate is paused.",
        .options = plain_options,
        .examples = "  atoll gc shop\n",
        .run = run_gc,
    };
    return invoke(&command, argc, argv);
}

/* ---- hibernate ---- */

static int run_hibernate(const Invocation *invocation)
{
    return for_each_isolate(invocation, "POST", "hibernate", print_isolate_id);
}

int command_hibernate(int argc, char **argv)
{
    static const ClientCommand command = {
        "ISOLATE...",
        1,
        INT_MAX,
        .description = "Moves each isolate's memory to disk now, and prints its id. It goes on "
                       "running, and wakes\nwhen it has work to do.",
        .options = plain_options,
        .examples = "  atoll hibernate shop\n",
        .run = run_hibernate,
    };
    return invoke(&command, argc, argv);
}

/* ---- restart and unload ---- */

static int run_restart(const Invocation *invocation)
{
    int status = EXIT_SUCCESS;
    for (int i = 0; i < invocation->operand_count; i++) {
        Resource resource = {invocation->operands[i], .part = "restart"};
        if (readiness_call(invocation, "POST", resource, NULL) != EXIT_SUCCESS)
            status = EXIT_FAILURE;
    }
    return status;
}

int command_restart(int argc, char **argv)
{
    static const ClientCommand command = {
        "ISOLATE...",
        1,
        INT_MAX,
        .description = "Replaces each isolate with a new one of the same name and spec, and prints "
                       "the new id.",
        .options = restart_options,
        .examples = "  atoll restart shop\n"
                    "  atoll restart --grace 30s shop billing\n",
        .run = run_restart,
    };
    return invoke(&command, argc, argv);
}

static int run_unload(const Invocation *invocation)
{
    return for_each_isolate(invocation, "DELETE", NULL, print_isolate_id);
}

int command_unload(int argc, char **argv)
{
    static const ClientCommand command = {
        "ISOLATE...",
        1,
        INT_MAX,
        .description = "Stops each isolate, frees its name, removes its own folder and prints its "
                       "id. Its\nlogs and timings stay readable by that id.",
        .options = unload_options,
        .examples = "  atoll unload shop\n"
                    "  atoll unload --grace 0 17 18\n",
        .run = run_unload,
    };
    return invoke(&command, argc, argv);
}
