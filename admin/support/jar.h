/* jar.h: tells a jar from a file that is cut off or is something else. Any thread may call. */
#ifndef ADMIN_SUPPORT_JAR_H
#define ADMIN_SUPPORT_JAR_H

#include <stdbool.h>
#include <stddef.h>

bool jar_is_whole(const char *data, size_t size);

/* Returns 0, ENOEXEC if the file is not a whole jar, or why it cannot be read. Waits for the disk.
 */
int jar_check_file(const char *path);

#endif
