/* body.h: takes a request's body out of its framing (RFC 9112, sections 6 and 7). Chunks'
 * extensions and trailers are checked for their form, and dropped. Any thread may call. */
#ifndef ADMIN_HTTP_BODY_H
#define ADMIN_HTTP_BODY_H

#include "admin/http/head.h"

#include <event2/buffer.h>

typedef enum { BODY_DATA, BODY_CHUNK_SIZE, BODY_CHUNK_END, BODY_TRAILERS, BODY_WHOLE } BodyStage;

typedef struct {
    BodyStage stage;
    bool is_chunked;
    int64_t due;  /* Bytes of data that have been announced and have not come. */
    int64_t room; /* How much more data the limit allows, beyond what has been announced. */
    /* Bytes allowed for one chunk's size and extensions, or for all the trailers. */
    int64_t field_room;
} Body;

/* These return false, with a refusal, if the body is malformed or is longer than limit (status
 * 413). */

bool body_begin(Body *body, const Head *head, int64_t limit, int64_t field_limit, Refusal *refusal);

/* Moves what has come of the body from input to data. */
bool body_read(Body *body, struct evbuffer *input, struct evbuffer *data, Refusal *refusal);

#endif
