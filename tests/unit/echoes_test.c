#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "admin/supervisor/echoes.h"

/* Each Z is a part of a secret. */
static const char spec_text[] =
    "{\"env\": {\"JAVA_TOOL_OPTIONS\": \"-XshowSettings\\n'-DZ Z=ZZ'\\nZZZ\"},"
    " \"vm_options\": [\"-Dsome.path=ZZ:ZZZZ\"], \"args\": [\"Z\", \"Z\\nZ\\u00e9Z\"],"
    " \"properties\": {\"key\": \"ZZZZZ\"}}";

static const char printed[] = "Picked up JAVA_TOOL_OPTIONS: -XshowSettings\n'-DZ Z=ZZ'\nZZZ\n"
                              "Property settings:\n"
                              "    java.version = 17\n"
                              "    key = ZZZZZ\n"
                              "    key.other = shown\n"
                              "    some.path = ZZ\n        ZZZZ\n"
                              "    sun.java.command = Main Z Z\nZ?Z\n"
                              "\nPicked up nothing\n    key";

static const char shown[] = "Picked up JAVA_TOOL_OPTIONS: [redacted]\n[redacted]\n[redacted]\n"
                            "Property settings:\n"
                            "    java.version = 17\n"
                            "    key = [redacted]\n"
                            "    key.other = shown\n"
                            "    some.path = [redacted]\n[redacted]\n"
                            "    sun.java.command = [redacted]\n[redacted]\n"
                            "\nPicked up nothing\n    key";

/* What is left of printed from start until end, when it comes in pieces of that size. */
static const char *filtered(size_t start, size_t end, size_t piece)
{
    static char result[2 * sizeof shown];
    json_t *spec = json_loads(spec_text, 0, NULL);
    EchoFilter *filter = echo_filter_new(spec, ATOLL_STDERR);
    struct evbuffer *out = evbuffer_new();
    bool ok = start == 0 || echo_filter_break(filter, out);
    for (size_t at = start; at < end; at += piece)
        ok &= echo_filter_write(filter, printed + at, piece < end - at ? piece : end - at, out);
    cr_assert(ok && echo_filter_break(filter, out));
    result[evbuffer_remove(out, result, sizeof result - 1)] = '\0';
    evbuffer_free(out);
    echo_filter_free(filter);
    json_decref(spec);
    return result;
}

Test(echoes, are_hidden_however_the_stream_is_divided)
{
    for (size_t piece = 1; piece <= strlen(printed); piece++)
        cr_assert_str_eq(filtered(0, strlen(printed), piece), shown);
}

Test(echoes, are_hidden_wherever_the_stream_is_cut)
{
    for (size_t cut = 0; cut <= strlen(printed); cut++) {
        cr_assert(!strchr(filtered(cut, strlen(printed), 7), 'Z'), "from %zu", cut);
        cr_assert(!strchr(filtered(0, cut, 7), 'Z'), "until %zu", cut);
    }
    size_t line = (size_t)(strstr(printed, "    java.version") - printed);
    cr_assert_str_eq(filtered(line, strlen(printed), 7), strstr(shown, "    java.version"));
}
