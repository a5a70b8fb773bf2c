/* text.h: the tests on C strings that the C library lacks. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static inline bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

/* The next item of a list with colons between, as people type one: without the blanks around it,
 * and skipping those that are empty. Cuts the list up, as strsep does. NULL at its end. */
static inline char *list_next(char **rest)
{
    for (char *item; (item = strsep(rest, ":"));) {
        item += strspn(item, " \t");
        for (char *end = strchr(item, '\0'); end > item && strchr(" \t", end[-1]);)
            *--end = '\0';
        if (*item)
            return item;
    }
    return NULL;
}

#endif
