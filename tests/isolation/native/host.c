#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void ignore_news(__attribute__((unused)) void *context)
{
}

void host_init(uint64_t class_cache_bytes, const char *paging_dir)
{
    AtollError error;
    AtollOptions options = {
        .notify = ignore_news, .paging_dir = paging_dir, .class_cache_bytes = class_cache_bytes};
    if (!atoll_init(&options, &error)) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    atoll_limit_paging(UINT64_MAX);
}

AtollSpec host_spec(const char *main_class, const char *const *argument)
{
    static const char *const classpath[] = {TENANTS_JAR};
    return (AtollSpec){.main_class = main_class,
                       .classpath = {classpath, 1},
                       .args = {argument, argument != NULL},
                       .cwd = "/",
                       .limits = {.heap_bytes = 16 << 20, .native_bytes = 16 << 20}};
}

static void keep_output(void *context, __attribute__((unused)) AtollStream stream, const char *data,
                        size_t size)
{
    Tenant *tenant = context;
    size_t length = strlen(tenant->output);
    snprintf(tenant->output + length, sizeof tenant->output - length, "%.*s", (int)size, data);
}

static void ignore_record(__attribute__((unused)) void *context,
                          __attribute__((unused)) const AtollClassRecord *record)
{
}

static void ignore_stacks(__attribute__((unused)) void *context,
                          __attribute__((unused)) uint64_t position,
                          __attribute__((unused)) const char *data,
                          __attribute__((unused)) size_t size)
{
}

bool host_poll(Tenant *tenant)
{
    atoll_isolate_status(tenant->isolate, &tenant->status);
    atoll_isolate_drain_output(tenant->isolate, keep_output, tenant);
    atoll_isolate_drain_records(tenant->isolate, ignore_record, ignore_stacks, NULL);
    atoll_isolate_open_records(tenant->isolate, ignore_record, NULL);
    return tenant->status.state == ATOLL_STARTING || tenant->status.state == ATOLL_RUNNING;
}

void host_unload(Tenant *tenant, int64_t grace_ns)
{
    atoll_isolate_stop(tenant->isolate, grace_ns);
    atoll_isolate_join(tenant->isolate);
    host_poll(tenant);
    atoll_isolate_release(tenant->isolate);
}
