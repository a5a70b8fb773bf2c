#include "admin/supervisor/redact.h"

#include "admin/supervisor/echoes.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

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

/* The VM's objection to an option starts with it, or with as much of it as fits. Returns how much
 * of the message that is, if it has a secret, and adds what may be shown instead. */
static size_t redact_option(const json_t *words, const char *message, struct evbuffer *out)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *option = json_string_value(json_array_get(words, i));
        const char *secret = option ? secret_of(option) : NULL;
        size_t length = secret ? strnlen(message, strlen(option)) : 0;
        if (secret && length > (size_t)(secret - option) && !strncmp(message, option, length) &&
            (!message[length] || message[length] == ':')) {
            evbuffer_add_printf(out, "%.*s" REDACTED, (int)(secret - option), option);
            return length;
        }
    }
    return 0;
}

char *redact_message(const json_t *spec, const char *message)
{
    json_t *words = spec ? spec_option_words(spec) : NULL;
    EchoFilter *filter = words ? echo_filter_new(spec) : NULL;
    struct evbuffer *out = filter ? evbuffer_new() : NULL;
    char *result = NULL;
    if (out) {
        message += redact_option(words, message, out);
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
