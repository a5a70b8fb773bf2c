#include "admin/support/manifest.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t line_length(const char *line)
{
    return strcspn(line, "\r\n");
}

/* A line ends with CR, LF or both. */
static const char *next_line(const char *line)
{
    line += line_length(line);
    line += *line == '\r';
    return line + (*line == '\n');
}

/* An empty line ends the main section. Of two attributes with one name, Java takes the last. */
static const char *find_value(const char *manifest, const char *name)
{
    size_t length = strlen(name);
    const char *value = NULL;
    for (const char *line = manifest; line_length(line) > 0; line = next_line(line)) {
        if (!strncasecmp(line, name, length) && line[length] == ':' && line[length + 1] == ' ')
            value = line + length + 1;
    }
    return value;
}

char *manifest_attribute(const char *manifest, const char *name)
{
    const char *part = find_value(manifest, name);
    char *value = part ? malloc(strlen(part)) : NULL;
    if (!value)
        return NULL;
    char *end = value;
    for (; *part == ' '; part = next_line(part))
        end = mempcpy(end, part + 1, line_length(part + 1));
    *end = '\0';
    return value;
}
