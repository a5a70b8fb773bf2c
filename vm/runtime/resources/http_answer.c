#include "runtime/resources/http_answer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define LAST_CHUNK "\n0\r\n\r\n"

enum { STATUS_AT = sizeof "HTTP/1.1 " - 1, STATUS_END = STATUS_AT + 3, MOST_HEAD_BYTES = 16 << 10 };

/* 0 unless data begins an answer. */
static int status_of(const char *data, size_t size)
{
    if (size < STATUS_END || memcmp(data, "HTTP/1.", strlen("HTTP/1.")) != 0)
        return 0;
    const char *digits = data + STATUS_AT;
    return (digits[0] - '0') * 100 + (digits[1] - '0') * 10 + (digits[2] - '0');
}

size_t http_answer_status_line(const char *head, size_t size)
{
    const char *end = memchr(head, '\n', size);
    return end && status_of(head, size) >= 200 && head[STATUS_AT - 2] == '1'
               ? (size_t)(end - head) + 1
               : 0;
}

static bool is_header(const char *line, const char *end, const char *name)
{
    return (size_t)(end - line) > strlen(name) && !strncasecmp(line, name, strlen(name));
}

static int64_t read_length(const char *digits, const char *end)
{
    int64_t length = 0;
    for (; digits < end && length <= INT32_MAX; digits++)
        length = *digits >= '0' && *digits <= '9' ? length * 10 + (*digits - '0') : length;
    return length;
}

/* The rest before any of the answer is written, and so with its head. */
static int64_t read_head(const char *data, size_t size, int status)
{
    enum { SWITCHING = 101, NO_CONTENT = 204, NOT_MODIFIED = 304 };
    if (status < 200)
        return status == SWITCHING ? ANSWER_UNKNOWN : ANSWER_OPEN;
    const char *limit = data + MIN(size, (size_t)MOST_HEAD_BYTES);
    int64_t body = ANSWER_OPEN;
    for (const char *line = data, *end; (end = memchr(line, '\n', (size_t)(limit - line)));
         line = end + 1) {
        if (end - line <= 1) {
            body = status == NO_CONTENT || status == NOT_MODIFIED ? 0 : body;
            return body < 0 ? body : body + (end + 1 - data);
        }
        if (is_header(line, end, "transfer-encoding:"))
            body = ANSWER_CHUNKED;
        else if (body != ANSWER_CHUNKED && is_header(line, end, "content-length:"))
            body = read_length(line, end);
    }
    return ANSWER_UNKNOWN;
}

/* A write that holds only the last chunk begins a line too. */
static bool ends_chunks(const struct iovec *parts, size_t written)
{
    char tail[sizeof LAST_CHUNK - 1] = {[sizeof LAST_CHUNK - 2] = '\n'};
    for (size_t at = 0; at < written; at += parts++->iov_len) {
        size_t size = MIN(parts->iov_len, written - at);
        size_t kept = MIN(size, sizeof tail);
        memmove(tail, tail + kept, sizeof tail - kept);
        memcpy(tail + sizeof tail - kept, (const char *)parts->iov_base + size - kept, kept);
    }
    return !memcmp(tail, LAST_CHUNK, sizeof tail);
}

int32_t http_answer_advance(int32_t rest, bool may_begin, const struct iovec *parts, size_t written)
{
    bool has_head = parts && (may_begin || rest == ANSWER_COMPLETE || rest == ANSWER_OPEN);
    int status = has_head ? status_of(parts->iov_base, parts->iov_len) : 0;
    int64_t left = status ? read_head(parts->iov_base, parts->iov_len, status) : rest;
    if (left == ANSWER_CHUNKED)
        return parts && ends_chunks(parts, written) ? ANSWER_COMPLETE : ANSWER_CHUNKED;
    if (left < 0)
        return (int32_t)left;
    left -= (int64_t)written;
    return left < 0 ? ANSWER_UNKNOWN : left > INT32_MAX ? ANSWER_OPEN : (int32_t)left;
}
