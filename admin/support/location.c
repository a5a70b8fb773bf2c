#include "admin/support/location.h"

#include <event2/http.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

Path location_join(const char *first, const char *separator, const char *second)
{
    Path path;
    if (snprintf(path.text, sizeof path.text, "%s%s%s", first, separator, second) < 0)
        path = (Path){"/"};
    return path;
}

bool location_may_open(const char *real, const char *data_dir)
{
    bool is_servers = data_dir && !strncmp(real, data_dir, strlen(data_dir)) &&
                      strrchr(real, '/') == real + strlen(data_dir);
    struct stat status;
    return !is_servers && stat(real, &status) == 0 && S_ISREG(status.st_mode);
}

void location_tidy(Path *path)
{
    char *start = path->text;
    char *end = start;
    for (const char *part = start; *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        if (length == 2 && !strncmp(part, "..", length)) {
            end = end > start ? memrchr(start, '/', (size_t)(end - start)) : start;
        } else if (length != 1 || *part != '.') {
            *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
        }
        part += length;
    }
    end[end == start] = '\0';
}

static bool skip(const char **text, const char *prefix)
{
    bool is_there = !strncasecmp(*text, prefix, strlen(prefix));
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* Spring Boot writes jar:file:/app.jar!/inner.jar!/ or, from 3.2 on,
 * jar:nested:/app.jar/!inner.jar!/. */
static void unwrap_jar_url(char *path, bool is_nested)
{
    size_t length = strlen(path);
    if (length >= strlen(INSIDE_JAR) && !strcmp(path + length - strlen(INSIDE_JAR), INSIDE_JAR))
        path[length - strlen(INSIDE_JAR)] = '\0';
    char *mark = is_nested ? strstr(path, "/!") : NULL;
    if (mark) {
        mark[0] = '!';
        mark[1] = '/';
    }
}

bool location_resolve(const char *reference, const char *base, Path *path)
{
    bool is_jar = skip(&reference, "jar:");
    bool is_nested = is_jar && skip(&reference, "nested:");
    if (!is_nested && !skip(&reference, "file:") && reference[strcspn(reference, ":/")] == ':')
        return false;
    if (skip(&reference, "//") && !skip(&reference, "localhost") && *reference != '/')
        return false;
    if (*reference != '/' && !base)
        return false;

    char *decoded = evhttp_uridecode(reference, false, NULL);
    if (!decoded)
        return false;
    if (is_jar)
        unwrap_jar_url(decoded, is_nested);
    int length = *reference == '/'
                     ? snprintf(path->text, sizeof path->text, "%s", decoded)
                     : snprintf(path->text, sizeof path->text, "%s/../%s", base, decoded);
    free(decoded);
    location_tidy(path);
    return length < (int)sizeof path->text;
}
