/* Prints every option that labels may pass on to Traefik as KEY=VALUE, with NAME for each name. */
#include "admin/discovery/traefik_options.h"

#include <stdio.h>
#include <string.h>

static const char *const samples[] = {
    [TRAEFIK_TEXT] = "a \"b\": \\c #{{ \U0001F600",
    [TRAEFIK_LIST] = "a, b",
    [TRAEFIK_FLAG] = "true",
    [TRAEFIK_SECTION] = "true",
    [TRAEFIK_NUMBER] = "-999999999999999",
    [TRAEFIK_DURATION] = "99999.5h30s",
    [TRAEFIK_PORT] = "8080",
    [TRAEFIK_SCHEME] = "h2c",
};

static void print_pattern(const char *pattern, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (pattern[i] == '*' || pattern[i] == ']')
            fputs(pattern[i] == '*' ? "NAME" : "1]", stdout);
        else
            putchar(pattern[i]);
    }
}

int main(void)
{
    for (size_t i = 0; i < traefik_option_count; i++) {
        const TraefikOptions *options = &traefik_options[i];
        for (const char *name = options->names; *name; name += strspn(name, " ")) {
            size_t length = strcspn(name, " ");
            fputs("traefik.", stdout);
            print_pattern(options->section, strlen(options->section));
            putchar('.');
            print_pattern(name, length);
            printf("=%s\n", samples[options->type]);
            name += length;
        }
    }
    return 0;
}
