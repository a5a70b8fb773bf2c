#include "admin/http/head.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define CONTENT_LENGTH "Content-Length:"
#define TRANSFER_ENCODING "Transfer-Encoding:"
#define AUTHORIZATION "Authorization:"
#define VERSION " HTTP/"

size_t head_length(const char *text, size_t size, size_t searched)
{
    const char *end = text + size;
    for (const char *at = text + searched; (at = memchr(at, '\n', (size_t)(end - at))); at++) {
        size_t before = (size_t)(at - text);
        const char *previous = memrchr(text, '\n', before);
        bool blank = previous && (at - previous == 1 || (at - previous == 2 && at[-1] == '\r'));
        if (blank || (!previous && !memmem(text, before, VERSION, strlen(VERSION))))
            return before + 1;
    }
    return 0;
}

/* Every line of a head ends with a newline. */
static size_t line_length(const char *line)
{
    return (size_t)((const char *)rawmemchr(line, '\n') - line) + 1;
}

static const char *header_value(const char *line, const char *name)
{
    return strncasecmp(line, name, strlen(name)) == 0 ? line + strlen(name) : NULL;
}

static void copy_trimmed(char *out, size_t capacity, const char *text)
{
    text += strspn(text, " ");
    size_t length = line_length(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    snprintf(out, capacity, "%.*s", (int)length, text);
}

Head head_read(const char *text, size_t length)
{
    Head head = {0};
    copy_trimmed(head.line, sizeof head.line, text);
    for (size_t at = line_length(text); at < length; at += line_length(text + at)) {
        const char *authorization = header_value(text + at, AUTHORIZATION);
        const char *content_length = header_value(text + at, CONTENT_LENGTH);
        if (authorization && !*head.authorization)
            copy_trimmed(head.authorization, sizeof head.authorization, authorization);
        if (content_length) {
            char digits[32];
            copy_trimmed(digits, sizeof digits, content_length);
            int64_t stated = strtoll(digits, NULL, 10);
            head.content_length = stated > head.content_length ? stated : head.content_length;
        }
        const char *encoding = header_value(text + at, TRANSFER_ENCODING);
        if (encoding && !head.streams_body) {
            char name[sizeof "chunked" + 1];
            copy_trimmed(name, sizeof name, encoding);
            head.streams_body = true;
            head.is_chunked = strcasecmp(name, "chunked") == 0;
        }
    }
    return head;
}

void head_disown_body(char *text, size_t length)
{
    for (size_t at = line_length(text); at < length; at += line_length(text + at)) {
        if (header_value(text + at, CONTENT_LENGTH) || header_value(text + at, TRANSFER_ENCODING))
            text[at] = 'X';
    }
}
