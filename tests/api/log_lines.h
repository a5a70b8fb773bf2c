/* log_lines.h: reading JSON lines, for the tests of /v1/logs and of log_output. */
#ifndef TESTS_API_LOG_LINES_H
#define TESTS_API_LOG_LINES_H

#include "tests/api/support/contract.h"

/* An array of the whole lines in body, each of which is held to the OpenAPI document. */
static inline json_t *parse_lines(const char *body)
{
    const json_t *schema = at(contract_document(), "components.schemas.LogLine");
    json_t *lines = keep(json_array());
    for (const char *end; (end = strchr(body, '\n')); body = end + 1) {
        json_t *line = json_loadb(body, (size_t)(end - body), JSON_REJECT_DUPLICATES, NULL);
        const char *fault = line ? contract_fault(schema, line, "the line") : "it is not JSON";
        if (fault)
            cr_assert_fail("%.*s: %s", (int)(end - body), body, fault);
        json_array_append_new(lines, line);
    }
    return lines;
}

/* As raw_read, but for up to 64 MiB, and it may read past the marker. */
static inline const char *read_through(int fd, const char *marker)
{
    enum { ROOM = 64 << 20 };
    char *all = calloc(1, ROOM);
    size_t size = 0;
    size_t overlap = marker ? strlen(marker) : 0;
    for (const char *recent = all; !marker || !strstr(recent, marker);) {
        ssize_t count = read(fd, all + size, ROOM - 1 - size);
        cr_assert(count > 0 || (count == 0 && !marker), "no %s", marker ? marker : "end");
        if (count <= 0)
            break;
        recent = all + (size > overlap ? size - overlap : 0);
        size += (size_t)count;
    }
    const char *kept = keep_bytes(all, size);
    free(all);
    return kept;
}

/* One member of each line, with a bar after each. */
static inline const char *each_of(const json_t *lines, const char *member)
{
    const char *joined = "";
    for (size_t i = 0; i < json_array_size(lines); i++)
        joined = text("%s%s|", joined, text_at(json_array_get(lines, i), member));
    return joined;
}

/* How many bytes of an isolate's output the lines hold, or say that they lack. */
static inline int64_t bytes_accounted(const json_t *lines, const json_t *isolate)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        const json_t *dropped = json_object_get(line, "dropped_bytes");
        if (json_equal(json_object_get(line, "id"), json_object_get(isolate, "id")))
            bytes += dropped ? json_integer_value(dropped)
                             : (int64_t)json_string_length(json_object_get(line, "text")) +
                                   !json_object_get(line, "partial");
    }
    return bytes;
}

#endif
