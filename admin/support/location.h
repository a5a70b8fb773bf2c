/* location.h: from the URLs by which Java names code to paths, without looking at the disk.
 *
 * A file inside a jar is written as /app.jar!/lib/inner.jar. Any thread may call. */
#ifndef ADMIN_SUPPORT_LOCATION_H
#define ADMIN_SUPPORT_LOCATION_H

#include "admin/support/data_dir.h"

#define INSIDE_JAR "!/"

/* Drops empty parts, dots and a slash at the end from an absolute path. As in a URL, ".." takes
 * away the part before it, even if that is a link. */
void location_tidy(Path *path);

/* The tidy path that reference leads to, which is a URL or is relative to the file base. False if
 * that is no local file. base may be NULL. */
bool location_resolve(const char *reference, const char *base, Path *path);

#endif
