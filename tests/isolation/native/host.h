/* host.h: a small host for the VM, which runs the programs in tenants.jar. */
#ifndef TESTS_ISOLATION_NATIVE_HOST_H
#define TESTS_ISOLATION_NATIVE_HOST_H

#include "vm/atoll.h"

typedef struct {
    AtollIsolate *isolate;
    AtollStatus status;
    char output[4096]; /* The start of both streams. */
} Tenant;

/* Exits if the VM cannot be set up. Without a folder, nothing hibernates. */
void host_init(uint64_t class_cache_bytes, const char *paging_dir);

/* A spec for a class and its one argument, which must outlive the spec. */
AtollSpec host_spec(const char *main_class, const char *const *argument);

/* Drains output and records, and reads the status. False once the isolate has ended. */
bool host_poll(Tenant *tenant);

/* Stops the isolate, waits for its end and releases it. */
void host_unload(Tenant *tenant, int64_t grace_ns);

#endif
