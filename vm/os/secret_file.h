/* secret_file.h: recognising a file under all its names, and the copies that are kept beside it.
 *
 * The file may be replaced at any time, as editors do, so it is known by its path and not by its
 * inode. A location is absolute and has no links, dots or repeated slashes. Any thread may call. */
#ifndef VM_OS_SECRET_FILE_H
#define VM_OS_SECRET_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

enum { SECRET_FILE_MAX_STEPS = 41 }; /* The kernel follows 40 links. */

/* All zeros stands for no file. */
typedef struct {
    char *path; /* Absolute. */
    /* The locations of the links that the path passes, and of its end. */
    struct {
        char *location;
        bool is_name; /* It names the file itself, not a folder on the way. */
    } steps[SECRET_FILE_MAX_STEPS];
    size_t step_count;
} SecretFile;

/* Finds where path leads now. NULL, a pipe and a device all give no file. Returns 0 or an errno
 * value; free the file in either case. */
int secret_file_find(SecretFile *file, const char *path);
void secret_file_free(SecretFile *file);

/* Whether location is a name of the file, or looks like a backup or swap file beside such a
 * name. */
bool secret_file_is_at(const SecretFile *file, const char *location);

/* Whether the way to the file passes through location. */
bool secret_file_is_behind(const SecretFile *file, const char *location);

/* Whether status describes the inode that the file's path leads to at this moment. Reads the
 * disk. */
bool secret_file_has_status(const SecretFile *file, const struct stat *status);

#endif
