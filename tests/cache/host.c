/* host write|read FOLDER CLASSES JAR CLASS [OPTION...]: runs one hosted isolate, as the server or a
 * cell would. Prints its output, and then its template and its classes' records on standard error.
 */
#include "vm/atoll.h"
#include "vm/os/kept.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* With ATOLL_TEST_STRAY set, this breaks the rule for what a cache file may hold. */
KEPT static const void *volatile strays[3];

static void print_output(__attribute__((unused)) void *context,
                         __attribute__((unused)) AtollStream stream, const char *data, size_t size)
{
    fwrite(data, 1, size, stdout);
}

static void print_record(__attribute__((unused)) void *context, const AtollClassRecord *record)
{
    if (record->name)
        fprintf(stderr, "%s %s %s %s\n", record->origin, record->name, record->loader,
                record->module ? record->module : "-");
}

static void skip_stacks(__attribute__((unused)) void *context,
                        __attribute__((unused)) uint64_t position,
                        __attribute__((unused)) const char *data,
                        __attribute__((unused)) size_t size)
{
}

int main(int argc, char **argv)
{
    enum { MODE = 1, FOLDER, CLASSES, JAR, CLASS, OPTIONS };
    if (argc < OPTIONS)
        return 2;
    if (getenv("ATOLL_TEST_STRAY")) {
        strays[0] = argv;
        strays[1] = stdout;
        strays[2] = "in the executable";
    }
    AtollOptions options = {.cache_dir = argv[FOLDER],
                            .reads_cache_only = strcmp(argv[MODE], "read") == 0};
    AtollSpec spec = {.main_class = argv[CLASS],
                      .classpath = {(const char *const *)&argv[CLASSES], 2},
                      .vm_options = {(const char *const *)&argv[OPTIONS], (size_t)argc - OPTIONS},
                      .cwd = "/"};
    AtollError error;
    AtollIsolate *isolate =
        atoll_init(&options, &error) ? atoll_isolate_start(&spec, NULL, &error) : NULL;
    if (!isolate) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    atoll_isolate_join(isolate);
    AtollStatus status;
    atoll_isolate_status(isolate, &status);
    fprintf(stderr, "id %" PRIu64 " %s\n", status.template_id, status.reason);
    atoll_isolate_drain_output(isolate, print_output, NULL);
    atoll_isolate_template_classes(isolate, print_record, NULL);
    while (atoll_isolate_drain_records(isolate, print_record, skip_stacks, NULL))
        continue;
    atoll_isolate_release(isolate);
    return status.has_exit_code ? status.exit_code : 2;
}
