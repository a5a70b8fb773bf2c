/* jar.h: tells a jar from a file that is cut off, damaged or something else, and reads from it.
 *
 * What has been found in a file is remembered until that changes. Any thread may call. */
#ifndef ADMIN_SUPPORT_JAR_H
#define ADMIN_SUPPORT_JAR_H

#include "vm/atoll.h"

/* Checks the directory, and each entry against its checksum. */
bool jar_check(const char *data, size_t size, AtollError *error);

/* Checks only the central directory. Returns 0, ENOEXEC if the directory is not whole, or the errno
 * for why the file cannot be read. Of a directory over 32 MiB only the end is checked. Waits for
 * the disk. */
int jar_check_file(const char *path);

typedef struct JarFile JarFile;

/* NULL if jar_check_file would fail. The bytes that this and jar_read read are taken from
 * *allowance. That becomes negative if it runs out, or the directory is over 32 MiB, and nothing
 * more is then read. data_dir may be NULL. Waits for the disk. */
JarFile *jar_open(const char *path, const char *data_dir, int64_t *allowance);

/* jar may be NULL. */
void jar_close(JarFile *jar);

/* Visits each name that begins and ends so, unless it is too long for a path. Waits for the disk.
 */
void jar_list(JarFile *jar, const char *prefix, const char *suffix,
              void (*visit)(void *context, const char *name), void *context);

/* At most the first max_bytes of the entry of that name in any letter case, and then a NUL, to be
 * freed. NULL if there is none, or it cannot be read. Waits for the disk. */
char *jar_read(JarFile *jar, const char *name, size_t max_bytes, size_t *size_read);

#endif
