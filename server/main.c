/* The entry point: picks a subcommand. */
#include "admin/cells/primer.h"
#include "admin/support/machine.h"
#include "cell/cell.h"
#include "server/arguments/command.h"
#include "server/client/backup.h"
#include "server/client/classes.h"
#include "server/client/control.h"
#include "server/client/heap.h"
#include "server/client/load.h"
#include "server/client/logs.h"
#include "server/client/profile.h"
#include "server/client/show.h"
#include "server/client/threads.h"
#include "server/java/java.h"
#include "server/java/wishes.h"
#include "server/make_home.h"
#include "server/run.h"
#include "server/serve.h"

#include <stdio.h>
#include <string.h>

#ifndef ATOLL_SANITIZE
/* Read by jemalloc. Thousands of parked threads must cost little, so no thread has a cache, all
 * share a few arenas, and freed pages go back to the kernel within about a second. Huge pages are
 * off, since they would keep freed memory resident. */
const char *malloc_conf = "tcache:false,narenas:4,dirty_decay_ms:1000,muzzy_decay_ms:0,thp:never";
#endif

typedef struct {
    const char *name;
    CommandMain *run;
    const char *summary;
} Command;

static int command_java(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--help")) {
        wishes_print_help();
        return 0;
    }
    JavaHome home;
    home_of_atoll(&home);
    return java_main(&home, command_run, argc, argv);
}

static const Command commands[] = {
    {"serve", command_serve, "Run the server"},
    {"run", command_run, "Run one Java program in the foreground, as java would"},
    {"java", command_java, "The same, but in the server, on warm code"},
    {"home", command_home, "Make a JAVA_HOME whose java is that command"},
    {"load", command_load, "Start a program in the server"},
    {"ps", command_ps, "List isolates"},
    {"inspect", command_inspect, "Show an isolate's state, figures and spec"},
    {"logs", command_logs, "Print or follow the output of an isolate, or of all"},
    {"profile", command_profile, "Show where an isolate's time goes, as it starts or now"},
    {"classes", command_classes, "Show what an isolate's classes have cost it"},
    {"threads", command_threads, "Show an isolate's threads and deadlocks"},
    {"heap", command_heap, "Show what fills an isolate's heap"},
    {"gc", command_gc, "Collect an isolate's garbage"},
    {"hibernate", command_hibernate, "Move isolates' memory to disk until they are needed"},
    {"restart", command_restart, "Replace isolates with new ones"},
    {"unload", command_unload, "Stop isolates and free their names"},
    {"backup", command_backup, "Copy all that a server keeps to one file"},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

/* What a user of Docker may type first. */
static const struct {
    const char *typed;
    const char *meant;
} suggestions[] = {
    {"rm", "unload"},  {"stop", "unload"}, {"kill", "unload --grace 0"},
    {"start", "load"}, {"ls", "ps"},       {"list", "ps"},
};

static void complain_of_command(const char *name)
{
    const char *meant = "--help";
    for (size_t i = 0; i < sizeof suggestions / sizeof *suggestions; i++) {
        if (!strcmp(name, suggestions[i].typed))
            meant = suggestions[i].meant;
    }
    fprintf(stderr, "atoll: unknown command '%s'; try 'atoll %s'\n", name, meant);
}

static void print_usage(FILE *out)
{
    fputs("Usage: atoll COMMAND [ARGUMENTS]\n\n"
          "Atoll runs many Java programs as isolates in one process.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-11s%s\n", commands[i].name, commands[i].summary);
    fputs("\nRun 'atoll COMMAND --help' for its options.\n", out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (!strcmp(name, CELL_COMMAND))
        cell_serve(machine_trim_malloc);
    if (!strcmp(name, PRIMER_COMMAND) && argc == 4)
        return primer_main(argv[2], argv[3]);
    if (!strcmp(name, "help") && argc == 3) {
        name = argv[1] = argv[2];
        argv[2] = "--help";
    }
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_usage(stdout);
        return 0;
    }
    if (!strcmp(name, "--version") || !strcmp(name, "version")) {
        puts("atoll " ATOLL_VERSION);
        return 0;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (!strcmp(name, commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    }
    complain_of_command(name);
    return EXIT_USAGE;
}
