/* head.h: a request's line and headers (RFC 9112, sections 2 to 6). Any thread may call.
 *
 * Anything that a proxy in front of the server might interpret differently is refused, not
 * repaired. */
#ifndef ADMIN_HTTP_HEAD_H
#define ADMIN_HTTP_HEAD_H

#include "admin/http/refusal.h"

#include <stddef.h>
#include <stdint.h>

/* The length of the head at the start of text, or 0 if more must come. The first `searched` bytes
 * are known not to hold the head's end. A first line that is not HTTP counts as a whole head. */
size_t head_length(const char *text, size_t size, size_t searched);

/* The strings point into the text that was parsed. An absent header is NULL. */
typedef struct {
    const char *method;
    /* Unreserved characters are decoded; other escapes stay. "*" in `OPTIONS *`. */
    const char *path;
    const char *query;
    bool is_version_1_0;
    bool keeps_connection;

    bool is_chunked;
    int64_t content_length; /* INT64_MAX for any that is too large to count. */

    const char *authorization;
    const char *content_encoding;
    const char *content_range;
    const char *expect;
    const char *host;
    const char *if_match;
    const char *if_none_match;
} Head;

/* Parses text, a whole head, in place. On failure, head may have a method but has no path. */
bool head_parse(Head *head, char *text, size_t length, Refusal *refusal);

/* Whether a well-formed head asks only for what this server does. */
bool head_check(const Head *head, Refusal *refusal);

static inline bool head_announces_body(const Head *head)
{
    return head->is_chunked || head->content_length > 0;
}

/* Whether a line, without its end, has the form of a header or trailer. */
bool is_field_line(const char *line, size_t length);

#endif
