/* output.h: what an isolate has written since its output last went to the store.
 *
 * Only the newest bytes are held, so a program that writes without pause costs the database no
 * more than the log's limit at each flush. A zeroed buffer is empty. Event loop only. */
#ifndef ADMIN_SUPERVISOR_OUTPUT_H
#define ADMIN_SUPERVISOR_OUTPUT_H

#include "admin/store/store.h"

typedef struct OutputChunk OutputChunk;

typedef struct {
    OutputChunk *first;
    OutputChunk *last;
    int64_t chunk_count;
    int64_t written; /* Bytes ever appended. */
} Output;

void output_append(Output *output, AtollStream stream, const char *data, size_t size,
                   int64_t limit_bytes);

/* Empties the buffer into the store's queue. */
void output_flush(Output *output, Store *store, int64_t isolate_id);

const char *stream_name(AtollStream stream);

#endif
