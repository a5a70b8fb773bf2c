#include "admin/http/chunks.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MAX_LINE_BYTES = 1024 };

ChunksVerdict chunks_measure(Chunks *chunks, struct evbuffer *input, size_t added)
{
    for (chunks->line_at -= (int64_t)added; chunks->line_at < 0;) {
        struct evbuffer_ptr start;
        evbuffer_ptr_set(input, &start, evbuffer_get_length(input) - (size_t)-chunks->line_at,
                         EVBUFFER_PTR_SET);
        size_t end_bytes;
        struct evbuffer_ptr end = evbuffer_search_eol(input, &start, &end_bytes, EVBUFFER_EOL_CRLF);
        if (end.pos < 0)
            return chunks->line_at < -MAX_LINE_BYTES ? CHUNKS_TOO_LARGE : CHUNKS_MORE;

        int64_t length = end.pos - start.pos;
        char digits[32] = "";
        evbuffer_copyout_from(input, &start, digits, MIN((size_t)length, sizeof digits - 1));
        int64_t size = strtoll(digits, NULL, 16);
        if (length > 0 && size <= 0)
            return CHUNKS_ENDED; /* Or malformed, which is for evhttp to say. */
        if (size > chunks->allowed)
            return CHUNKS_TOO_LARGE;
        chunks->allowed -= size;
        chunks->line_at += length + (int64_t)end_bytes + size;
    }
    return CHUNKS_MORE;
}
