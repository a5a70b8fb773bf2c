#include "admin/logs/layout.h"

#include "admin/support/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ESCAPE = sizeof "\\u0000" - 1 };

char *layout_tag(LineForm form, int64_t id, const char *name, json_t *labels)
{
    char *tag = NULL;
    if (form.is_json) {
        json_t *members =
            json_pack("{so so so}", "id", id ? json_sprintf("%" PRId64, id) : json_null(), "name",
                      json_text(name), "labels", labels ? json_incref(labels) : json_object());
        tag = json_dumps(members, JSON_COMPACT | JSON_EMBED);
        json_decref(members);
        return tag;
    }
    if (!form.has_names || !id)
        return strdup("");
    return asprintf(&tag, "%s[%" PRId64 "]: ", name ? name : "", id) < 0 ? NULL : tag;
}

static const char *time_text(LineLayout *layout, int64_t time_ns)
{
    if (time_ns / NS_PER_MS != layout->stamp_ms || !*layout->stamp.text) {
        layout->stamp_ms = time_ns / NS_PER_MS;
        layout->stamp = timestamp_at(time_ns);
    }
    return layout->stamp.text;
}

/* Many readers of JSON refuse a NUL, so it is replaced as are the bytes that are not UTF-8. */
static bool write_string(struct evbuffer *out, Slice bytes)
{
    char text[LINE_MOST_BYTES + 1];
    for (size_t i = 0; i < bytes.size; i++)
        text[i] = bytes.data[i] ? bytes.data[i] : '\xFF';
    text[bytes.size] = '\0';

    json_t *string = json_text(text);
    struct evbuffer_iovec space;
    ev_ssize_t most = (ev_ssize_t)(LONGEST_ESCAPE * bytes.size + sizeof "\"\"");
    bool ok = string && evbuffer_reserve_space(out, most, &space, 1) == 1 &&
              (space.iov_len = json_dumpb(string, space.iov_base, most, JSON_ENCODE_ANY)) > 0 &&
              evbuffer_commit_space(out, &space, 1) == 0;
    json_decref(string);
    return ok;
}

static bool add_text(struct evbuffer *out, const char *text)
{
    return evbuffer_add(out, text, strlen(text)) == 0;
}

static bool write_json(LineLayout *layout, const OutputLine *line)
{
    struct evbuffer *out = layout->out;
    return evbuffer_add_printf(out, "{\"time\":\"%s\",%s,\"stream\":\"%s\",\"text\":",
                               time_text(layout, line->time_ns), line->tag, line->stream) >= 0 &&
           write_string(out, line->text) &&
           (!line->dropped_bytes ||
            evbuffer_add_printf(out, ",\"dropped_bytes\":%" PRId64, line->dropped_bytes) >= 0) &&
           add_text(out, line->is_partial ? ",\"partial\":true}\n" : "}\n");
}

static bool write_text(LineLayout *layout, const OutputLine *line)
{
    struct evbuffer *out = layout->out;
    bool interrupts = layout->open_id && (layout->open_id != line->id || line->dropped_bytes);
    layout->open_id = line->is_partial && form_is_bare(layout->form) ? line->id : 0;
    return (!interrupts || add_text(out, "\n")) &&
           (!layout->form.has_times ||
            evbuffer_add_printf(out, "%s ", time_text(layout, line->time_ns)) >= 0) &&
           add_text(out, line->tag) &&
           (line->text.size == 0 || evbuffer_add(out, line->text.data, line->text.size) == 0) &&
           (layout->open_id || add_text(out, "\n"));
}

bool layout_write(LineLayout *layout, const OutputLine *line)
{
    return layout->form.is_json ? write_json(layout, line) : write_text(layout, line);
}
