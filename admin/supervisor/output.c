#include "admin/supervisor/output.h"

#include <stdlib.h>
#include <string.h>

/* A chunk becomes a row, and a new one starts whenever the stream changes. */
enum { CHUNK_BYTES = 8192, MAX_CHUNKS = 65536 };

struct OutputChunk {
    OutputChunk *next;
    AtollStream stream;
    int64_t position;
    size_t size;
    char *data;
};

const char *stream_name(AtollStream stream)
{
    return stream == ATOLL_STDOUT ? "stdout" : "stderr";
}

static void drop_first(Output *output)
{
    OutputChunk *chunk = output->first;
    output->first = chunk->next;
    if (!output->first)
        output->last = NULL;
    output->chunk_count--;
    free(chunk->data);
    free(chunk);
}

static OutputChunk *open_chunk(Output *output, AtollStream stream, int64_t position)
{
    OutputChunk *chunk = output->last;
    if (chunk && chunk->stream == stream && chunk->size < CHUNK_BYTES &&
        chunk->position + (int64_t)chunk->size == position)
        return chunk;
    chunk = malloc(sizeof *chunk);
    if (!chunk)
        return NULL;
    *chunk = (OutputChunk){.stream = stream, .position = position};
    *(output->last ? &output->last->next : &output->first) = chunk;
    output->last = chunk;
    output->chunk_count++;
    return chunk;
}

void output_append(Output *output, AtollStream stream, const char *data, size_t size,
                   int64_t limit_bytes)
{
    output->written += (int64_t)size;
    while (size > 0) {
        OutputChunk *chunk = open_chunk(output, stream, output->written - (int64_t)size);
        if (!chunk)
            break;
        size_t part = size < CHUNK_BYTES - chunk->size ? size : CHUNK_BYTES - chunk->size;
        char *grown = realloc(chunk->data, chunk->size + part);
        if (!grown)
            break;
        memcpy(grown + chunk->size, data, part);
        chunk->data = grown;
        chunk->size += part;
        data += part;
        size -= part;
    }
    while (output->first && output->first->next &&
           (output->written - output->first->next->position >= limit_bytes ||
            output->chunk_count > MAX_CHUNKS))
        drop_first(output);
}

void output_flush(Output *output, Store *store, int64_t isolate_id)
{
    Batch *batch = NULL;
    for (const OutputChunk *chunk; (chunk = output->first); drop_first(output)) {
        LogRow row = {
            isolate_id, chunk->position, stream_name(chunk->stream), {chunk->data, chunk->size}};
        if (chunk->size > 0)
            batch_add(&batch, TABLE_LOGS, &row);
    }
    if (batch)
        store_add(store, batch);
}
