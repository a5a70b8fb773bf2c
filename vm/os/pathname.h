/* pathname.h: comparing paths as text. */
#ifndef VM_OS_PATHNAME_H
#define VM_OS_PATHNAME_H

#include <stdbool.h>
#include <string.h>

/* If path is folder or lies under it, returns the rest of path, which is empty or starts with a
 * slash. Otherwise returns NULL. */
static inline const char *pathname_after(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    bool matches = strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
    return matches ? path + length : NULL;
}

/* As pathname_after, but also skips a subfolder whose name is a number: for "/proc/1/stat" and
 * "/proc", returns "/stat". */
static inline const char *pathname_after_number(const char *path, const char *folder)
{
    const char *rest = pathname_after(path, folder);
    size_t digits = rest && *rest ? strspn(rest + 1, "0123456789") : 0;
    return digits ? pathname_after(rest + 1 + digits, "") : NULL;
}

#endif
