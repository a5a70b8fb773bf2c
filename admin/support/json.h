/* json.h: Jansson values from text and numbers that the VM, the disk or a client gave us. */
#ifndef ADMIN_SUPPORT_JSON_H
#define ADMIN_SUPPORT_JSON_H

#include <event2/buffer.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A string in which bytes that are not UTF-8 became U+FFFD, or null if text is NULL. */
json_t *json_text(const char *text);

/* An integer, or null if number is ATOLL_NEVER. */
json_t *json_optional(int64_t number);

/* Appends value, which may be NULL, on one line and drops the caller's reference. */
bool json_write(struct evbuffer *out, json_t *value);

/* Likewise for an object, but without its closing brace. */
bool json_write_start(struct evbuffer *out, json_t *object);

/* Likewise for an object, but as the rest of one that out has begun: its members and a brace. */
bool json_write_members(struct evbuffer *out, json_t *object);

#endif
