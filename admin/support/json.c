#include "admin/support/json.h"

#include "vm/atoll.h"

#include <stdlib.h>
#include <string.h>

static size_t valid_sequence_length(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return 1;
    size_t length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    json_t *probe = json_stringn(text, strnlen(text, length));
    json_decref(probe);
    return probe ? length : 0;
}

static json_t *repaired_string(const char *text)
{
    static const char replacement[] = "\uFFFD";
    char *repaired = reallocarray(NULL, strlen(text) + 1, sizeof replacement - 1);
    if (!repaired)
        return NULL;
    char *end = repaired;
    while (*text) {
        size_t length = valid_sequence_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
        text += length ? length : 1;
    }
    json_t *string = json_stringn(repaired, (size_t)(end - repaired));
    free(repaired);
    return string;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    return string ? string : repaired_string(text);
}

json_t *json_optional(int64_t number)
{
    return number == ATOLL_NEVER ? json_null() : json_integer(number);
}

/* Jansson hands over a few bytes at a time, which would each cost a call of evbuffer_add. */
typedef struct {
    struct evbuffer *out;
    size_t size;
    char bytes[2048];
} Staging;

static int flush(Staging *staging)
{
    size_t size = staging->size;
    staging->size = 0;
    return evbuffer_add(staging->out, staging->bytes, size);
}

static int append(const char *data, size_t size, void *argument)
{
    Staging *staging = argument;
    if (size > sizeof staging->bytes - staging->size)
        return flush(staging) || evbuffer_add(staging->out, data, size);
    memcpy(staging->bytes + staging->size, data, size);
    staging->size += size;
    return 0;
}

static bool write_with(struct evbuffer *out, json_t *value, size_t flags)
{
    Staging staging;
    staging.out = out;
    staging.size = 0;
    bool ok = value && json_dump_callback(value, append, &staging, JSON_COMPACT | flags) == 0;
    json_decref(value);
    return ok && flush(&staging) == 0;
}

bool json_write(struct evbuffer *out, json_t *value)
{
    return write_with(out, value, 0);
}

bool json_write_start(struct evbuffer *out, json_t *object)
{
    bool opened = evbuffer_add(out, "{", 1) == 0;
    return write_with(out, object, JSON_EMBED) && opened;
}

bool json_write_members(struct evbuffer *out, json_t *object)
{
    return write_with(out, object, JSON_EMBED) && evbuffer_add(out, "}", 1) == 0;
}
