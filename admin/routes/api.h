/* api.h: what all calls of the HTTP API share. Event loop only. */
#ifndef ADMIN_ROUTES_API_H
#define ADMIN_ROUTES_API_H

#include "admin/http/auth.h"
#include "admin/logs/shipper.h"
#include "admin/supervisor/state.h"

typedef struct ApiCall ApiCall;

typedef struct {
    Supervisor *supervisor; /* Also leads to the loop, workers, store and settings. */
    Shipper *shipper;       /* NULL unless log_output is set. */
    const char *advertise_host;
    Tokens tokens;
    int64_t started_epoch_ns;
    LIST_HEAD(, ApiCall) subscribers;  /* To /v1/events. */
    LIST_HEAD(, ApiCall) line_readers; /* See line_delivery.h. */
    int wide_readers;                  /* Those of them that read /v1/logs. */
    int open_dumps;                    /* Heap dumps that are awaited, or being written or sent. */
    Footprint footprint;
    int64_t footprint_expiry_ns;
    uint64_t responses[6]; /* By the status's first digit. */
} Api;

#endif
