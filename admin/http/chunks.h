/* chunks.h: adds up the sizes that a chunked body announces, before evhttp reads them.
 *
 * evhttp would answer a body that grows too large with a page of its own. */
#ifndef ADMIN_HTTP_CHUNKS_H
#define ADMIN_HTTP_CHUNKS_H

#include <event2/buffer.h>
#include <stdint.h>

typedef struct {
    int64_t allowed;
    /* Where the next line of framing starts, counted from the end of the input. evhttp takes only
     * whole lines, so one that has not been measured is still there. */
    int64_t line_at;
} Chunks;

typedef enum { CHUNKS_MORE, CHUNKS_ENDED, CHUNKS_TOO_LARGE } ChunksVerdict;

/* Call when added bytes have joined the input. A body is too large from line_at on. */
ChunksVerdict chunks_measure(Chunks *chunks, struct evbuffer *input, size_t added);

#endif
