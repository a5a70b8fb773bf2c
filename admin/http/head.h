/* head.h: reads just enough of a request's line and headers to decide about its body.
 *
 * evhttp still parses the request. This only has to be at least as suspicious as evhttp is. */
#ifndef ADMIN_HTTP_HEAD_H
#define ADMIN_HTTP_HEAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The length of the head at the start of text, or 0 if more must come. The first searched bytes
 * are known not to hold all of it. A first line that is not HTTP counts as a whole head. */
size_t head_length(const char *text, size_t size, size_t searched);

typedef struct {
    char line[64]; /* The start of the request line. */
    char authorization[320];
    bool streams_body;      /* It has a Transfer-Encoding. */
    bool is_chunked;        /* The first of those is chunked. */
    int64_t content_length; /* The largest that it states. */
} Head;

Head head_read(const char *text, size_t length);

/* Renames the headers that announce a body, so that evhttp waits for none. */
void head_disown_body(char *text, size_t length);

#endif
