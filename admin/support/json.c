#include "admin/support/json.h"

#include "vm/atoll.h"

#include <inttypes.h>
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

void json_gather(json_t **array, json_t *item)
{
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

json_t *json_optional(int64_t number)
{
    return number == ATOLL_NEVER ? json_null() : json_integer(number);
}

static void stage_for(JsonStaging *staging, struct evbuffer *out)
{
    staging->out = out;
    staging->has_failed = false;
    staging->size = 0;
}

static bool flush(JsonStaging *staging)
{
    staging->has_failed |= evbuffer_add(staging->out, staging->bytes, staging->size) != 0;
    staging->size = 0;
    return !staging->has_failed;
}

static int append(const char *data, size_t size, void *argument)
{
    JsonStaging *staging = argument;
    if (size > sizeof staging->bytes - staging->size) {
        staging->has_failed = !flush(staging) || evbuffer_add(staging->out, data, size) != 0;
    } else {
        memcpy(staging->bytes + staging->size, data, size);
        staging->size += size;
    }
    return staging->has_failed;
}

/* Drops the caller's reference to value. */
static void append_value(JsonStaging *staging, json_t *value, size_t flags)
{
    if (!value || json_dump_callback(value, append, staging, JSON_COMPACT | flags) != 0)
        staging->has_failed = true;
    json_decref(value);
}

static bool write_with(struct evbuffer *out, json_t *value, size_t flags)
{
    JsonStaging staging;
    stage_for(&staging, out);
    append_value(&staging, value, flags);
    return !staging.has_failed && flush(&staging);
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

/* ---- Member by member ---- */

static inline void append_text(JsonStaging *staging, const char *text)
{
    append(text, strlen(text), staging);
}

static void append_key(JsonMembers *members, const char *key)
{
    append_text(&members->staging, members->has_members ? ",\"" : "\"");
    append_text(&members->staging, key);
    append_text(&members->staging, "\":");
    members->has_members = true;
}

static bool needs_no_escapes(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

void json_members_begin(JsonMembers *members, struct evbuffer *out)
{
    stage_for(&members->staging, out);
    members->has_members = false;
    append_text(&members->staging, "{");
}

void json_members_text(JsonMembers *members, const char *key, const char *text)
{
    append_key(members, key);
    if (text && needs_no_escapes(text)) {
        append_text(&members->staging, "\"");
        append_text(&members->staging, text);
        append_text(&members->staging, "\"");
    } else {
        append_value(&members->staging, json_text(text), JSON_ENCODE_ANY);
    }
}

void json_members_optional(JsonMembers *members, const char *key, int64_t number)
{
    char digits[24] = "null";
    if (number != ATOLL_NEVER)
        snprintf(digits, sizeof digits, "%" PRId64, number);
    append_key(members, key);
    append_text(&members->staging, digits);
}

bool json_members_end(JsonMembers *members)
{
    append_text(&members->staging, "}");
    return flush(&members->staging);
}
