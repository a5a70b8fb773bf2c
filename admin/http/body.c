#include "admin/http/body.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TOO_LARGE "the body is too large"
#define HEX_DIGITS "0123456789abcdefABCDEF"

static bool announce(Body *body, int64_t size, Refusal *refusal)
{
    if (size > body->room)
        return refuse(refusal, 413, TOO_LARGE);
    body->room -= size;
    body->due = size;
    body->stage = size > 0 ? BODY_DATA : body->is_chunked ? BODY_TRAILERS : BODY_WHOLE;
    return true;
}

bool body_begin(Body *body, const Head *head, int64_t limit, int64_t field_limit, Refusal *refusal)
{
    *body = (Body){BODY_CHUNK_SIZE, head->is_chunked, .room = limit, .field_room = field_limit};
    if (head->is_chunked)
        return limit > 0 || refuse(refusal, 413, TOO_LARGE);
    return announce(body, head->content_length, refusal);
}

static bool read_chunk_size(Body *body, const char *line, size_t length, Refusal *refusal)
{
    size_t digits = strspn(line, HEX_DIGITS);
    const char *rest = line + digits + strspn(line + digits, " \t");
    if (digits == 0 || (*rest && *rest != ';') || strcspn(line, "\r") < length)
        return refuse(refusal, 400, "a chunk does not start with its size in hexadecimal");
    return announce(body, strtoll(line, NULL, 16), refusal);
}

/* line has had its CRLF replaced by a NUL. It may hold other NULs, so length is its real length. */
static bool read_line(Body *body, const char *line, size_t length, Refusal *refusal)
{
    if (body->stage == BODY_CHUNK_SIZE)
        return read_chunk_size(body, line, length, refusal);
    if (body->stage == BODY_CHUNK_END) {
        body->stage = BODY_CHUNK_SIZE;
        return length == 0 || refuse(refusal, 400, "a chunk is longer than its size says");
    }
    body->field_room -= (int64_t)length;
    if (length == 0)
        body->stage = BODY_WHOLE;
    return length == 0 || is_field_line(line, length) ||
           refuse(refusal, 400, "a trailer is not NAME: VALUE on one line of text");
}

/* length counts the newline. */
static bool take_line(Body *body, struct evbuffer *input, size_t length, Refusal *refusal)
{
    char *line = (char *)evbuffer_pullup(input, (ev_ssize_t)length);
    if (!line)
        return refuse(refusal, 503, "the server is out of memory");
    if (length < strlen("\r\n") || line[length - 2] != '\r')
        return refuse(refusal, 400, "a line of a chunked body does not end with CRLF");
    line[length - 2] = '\0';
    bool ok = read_line(body, line, length - 2, refusal);
    evbuffer_drain(input, length);
    return ok;
}

static bool take_data(Body *body, struct evbuffer *input, struct evbuffer *data, Refusal *refusal)
{
    size_t size = MIN(evbuffer_get_length(input), (size_t)body->due);
    /* A copy, since a move would keep a whole block of input alive for each small chunk. */
    const void *bytes = evbuffer_pullup(input, (ev_ssize_t)size);
    if (!bytes || evbuffer_add(data, bytes, size) != 0)
        return refuse(refusal, 503, "the server is out of memory");
    evbuffer_drain(input, size);
    body->due -= (int64_t)size;
    if (body->due == 0)
        body->stage = body->is_chunked ? BODY_CHUNK_END : BODY_WHOLE;
    return true;
}

bool body_read(Body *body, struct evbuffer *input, struct evbuffer *data, Refusal *refusal)
{
    while (body->stage != BODY_WHOLE && evbuffer_get_length(input) > 0) {
        if (body->stage == BODY_DATA) {
            if (!take_data(body, input, data, refusal))
                return false;
            continue;
        }
        ev_ssize_t newline = evbuffer_search_eol(input, NULL, NULL, EVBUFFER_EOL_LF).pos;
        if ((newline < 0 ? (ev_ssize_t)evbuffer_get_length(input) : newline) > body->field_room)
            return refuse(
                refusal, 431,
                "a chunk's extensions, or the trailers, are larger than max_header_bytes");
        if (newline < 0)
            break;
        if (!take_line(body, input, (size_t)newline + 1, refusal))
            return false;
    }
    return true;
}
