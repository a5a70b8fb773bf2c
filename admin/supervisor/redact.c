#include "admin/supervisor/redact.h"

#include "admin/supervisor/echoes.h"
#include "admin/supervisor/spec.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool is_size(const char *text)
{
    const char *unit = text + strspn(text, "0123456789.");
    return !*unit || (unit > text && !unit[1] && strchr("kKmMgGtT", *unit));
}

/* Where an option's secret starts, or NULL. */
static const char *secret_of(const char *option)
{
    const char *equals = strchr(option, '=');
    if (!equals)
        return NULL;
    bool has_secret = starts_with(option, "-D") || starts_with(option, "-javaagent:") ||
                      starts_with(option, "-agent") || starts_with(option, "-Xrun") ||
                      (starts_with(option, "-XX:") && !is_size(equals + 1));
    return has_secret ? equals + 1 : NULL;
}

static int redact_values(json_t *values)
{
    int failures = 0;
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
        failures |= json_string_set(json_object_iter_value(at), REDACTED);
    for (size_t i = 0; i < json_array_size(values); i++)
        failures |= json_string_set(json_array_get(values, i), REDACTED);
    return failures;
}

bool redact_spec(json_t *spec)
{
    int failures = redact_values(json_object_get(spec, "env")) |
                   redact_values(json_object_get(spec, "properties")) |
                   redact_values(json_object_get(spec, "args"));
    json_t *input = json_object_get(spec, "stdin");
    if (json_string_length(input) > 0)
        failures |= json_string_set(input, REDACTED);

    json_t *ready = json_object_get(spec, "ready");
    const char *path = spec_text(ready, "path");
    if (path && strchr(path, '?'))
        failures |= json_object_set_new(
            ready, "path", json_sprintf("%.*s?" REDACTED, (int)strcspn(path, "?"), path));

    json_t *options = json_object_get(spec, "vm_options");
    for (size_t i = 0; i < json_array_size(options); i++) {
        const char *option = json_string_value(json_array_get(options, i));
        const char *secret = secret_of(option);
        if (secret)
            failures |= json_array_set_new(
                options, i, json_sprintf("%.*s" REDACTED, (int)(secret - option), option));
    }
    return !failures;
}

/* If the message starts by quoting the option, perhaps cut short, returns the length of the quoted
 * value; otherwise 0. Even an unknown option may have been meant to carry a secret. */
static size_t quoted_value(const char *option, const char *message)
{
    const char *equals = strchr(option, '=');
    if (!equals || (is_size(equals + 1) && !secret_of(option)))
        return 0;
    size_t name_length = (size_t)(equals + 1 - option);
    size_t length = strnlen(message, strlen(option));
    bool is_quoted = length > name_length && !strncmp(message, option, length) &&
                     (!message[length] || strchr(":'", message[length]));
    return is_quoted ? length - name_length : 0;
}

/* If the message is the VM's objection to an option, writes the message's start to out, with the
 * option's value redacted. Returns the rest of the message. */
static const char *redact_option(const json_t *words, const char *message, struct evbuffer *out)
{
    static const char unknown_flag[] = "Unrecognized VM option '";
    bool is_bare = starts_with(message, unknown_flag);
    const char *quote = message + (is_bare ? strlen(unknown_flag) : 0);
    size_t longest = 0;
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *option = json_string_value(json_array_get(words, i));
        if (option && is_bare && starts_with(option, "-XX:"))
            option += strlen("-XX:") + strspn(option + strlen("-XX:"), "+-");
        size_t length = option ? quoted_value(option, quote) : 0;
        longest = MAX(longest, length);
    }
    if (longest == 0)
        return message;
    const char *value = strchr(quote, '=') + 1;
    evbuffer_add_printf(out, "%.*s" REDACTED, (int)(value - message), message);
    return value + longest;
}

char *redact_message(const json_t *spec, const char *message)
{
    json_t *words = spec ? spec_option_words(spec) : NULL;
    EchoFilter *filter = words ? echo_filter_new(spec, ATOLL_STDERR) : NULL;
    struct evbuffer *out = filter ? evbuffer_new() : NULL;
    char *result = NULL;
    if (out) {
        message = redact_option(words, message, out);
        if (echo_filter_write(filter, message, strlen(message), out) &&
            echo_filter_break(filter, out) && evbuffer_add(out, "", 1) == 0 &&
            (result = malloc(evbuffer_get_length(out))))
            evbuffer_remove(out, result, evbuffer_get_length(out));
        evbuffer_free(out);
    }
    echo_filter_free(filter);
    json_decref(words);
    return result;
}
