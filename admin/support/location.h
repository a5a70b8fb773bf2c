/* location.h: from the URLs by which Java names code to paths.
 *
 * A file inside a jar is written as /app.jar!/lib/inner.jar. Any thread may call. */
#ifndef ADMIN_SUPPORT_LOCATION_H
#define ADMIN_SUPPORT_LOCATION_H

#include "admin/support/data_dir.h"

#define INSIDE_JAR "!/"

#define BOOT_LAUNCHERS "org.springframework.boot.loader."

/* The three texts in a row, cut off if they are too long. */
Path location_join(const char *first, const char *separator, const char *second);

/* Whether the file at that real path may be opened for what a program's code names. To open a
 * device might act on it, and to close one of the server's own files would release the server's
 * locks on it. data_dir may be NULL. Only this waits for the disk. */
bool location_may_open(const char *real, const char *data_dir);

/* Drops empty parts, dots and a slash at the end from an absolute path. As in a URL, ".." takes
 * away the part before it, even if that is a link. */
void location_tidy(Path *path);

/* The tidy path that reference leads to, which is a URL or is relative to the file base. False if
 * that is no local file. base may be NULL. */
bool location_resolve(const char *reference, const char *base, Path *path);

#endif
