/* jar.h: tells a jar from a file that is cut off, damaged or something else.
 *
 * Any thread may call. */
#ifndef ADMIN_SUPPORT_JAR_H
#define ADMIN_SUPPORT_JAR_H

#include "vm/atoll.h"

/* Checks the directory, and each entry against its checksum. */
bool jar_check(const char *data, size_t size, AtollError *error);

/* Checks only the central directory. Returns 0, ENOEXEC if the directory is not whole, or the errno
 * for why the file cannot be read. Waits for the disk. */
int jar_check_file(const char *path);

#endif
