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

/* Takes item, which may be NULL. If it cannot be added, frees *array and leaves that NULL. */
void json_gather(json_t **array, json_t *item);

/* Appends value, which may be NULL, on one line and drops the caller's reference. */
bool json_write(struct evbuffer *out, json_t *value);

/* Likewise for an object, but without its closing brace. */
bool json_write_start(struct evbuffer *out, json_t *object);

/* Likewise for an object, but as the rest of one that out has begun: its members and a brace. */
bool json_write_members(struct evbuffer *out, json_t *object);

/* Gathers small pieces, which would each cost a call of evbuffer_add. */
typedef struct {
    struct evbuffer *out;
    bool has_failed;
    size_t size;
    char bytes[2048];
} JsonStaging;

/* For long lists of flat objects, these write one member by member, several times faster than
 * making a value of it. The values are as from json_text and json_optional. A key must need no
 * escapes. */
typedef struct {
    JsonStaging staging;
    bool has_members;
} JsonMembers;

void json_members_begin(JsonMembers *members, struct evbuffer *out);
void json_members_text(JsonMembers *members, const char *key, const char *text);
void json_members_optional(JsonMembers *members, const char *key, int64_t number);
bool json_members_end(JsonMembers *members);

#endif
