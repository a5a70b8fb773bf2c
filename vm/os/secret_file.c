#include "os/secret_file.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/pathname.h"

/* ---- Finding it ---- */

/* Joins the first length bytes of folder and name with a slash. NULL if out of memory. */
static char *join(const char *folder, size_t length, const char *name)
{
    char *path = NULL;
    length -= length > 0 && folder[length - 1] == '/';
    return asprintf(&path, "%.*s/%s", (int)length, folder, name) < 0 ? NULL : path;
}

/* The location of the entry that the first length bytes of path name. NULL with errno set. */
static char *locate_entry(const char *path, size_t length)
{
    char *entry = strndup(path, length);
    if (!entry)
        return NULL;
    char *slash = strrchr(entry, '/');
    *slash = '\0';
    char *folder = realpath(*entry ? entry : "/", NULL);
    char *location = folder ? join(folder, strlen(folder), slash + 1) : NULL;
    free(folder);
    free(entry);
    return location;
}

static int trace(SecretFile *file, const char *path, bool is_name);

/* Records location if it is a symbolic link or a name of the file, and follows a link. Takes
 * ownership of location. */
static int add_step(SecretFile *file, char *location, bool is_name)
{
    char target[PATH_MAX];
    ssize_t length = readlink(location, target, sizeof target - 1);
    bool is_step = length >= 0 || is_name;
    if (!is_step || file->step_count == SECRET_FILE_MAX_STEPS) {
        free(location);
        return is_step ? ELOOP : 0;
    }
    file->steps[file->step_count].location = location;
    file->steps[file->step_count++].is_name = is_name;
    if (length < 0)
        return 0;

    target[length] = '\0';
    size_t folder_length = *target == '/' ? 0 : (size_t)(strrchr(location, '/') - location);
    char *next = join(location, folder_length, target + (*target == '/'));
    int error = next ? trace(file, next, is_name) : ENOMEM;
    free(next);
    return error;
}

/* Records the steps along path, as far as its folders exist. */
static int trace(SecretFile *file, const char *path, bool is_name)
{
    int error = 0;
    for (const char *end = path; *end && !error;) {
        end = strchrnul(end + 1, '/');
        char *location = locate_entry(path, (size_t)(end - path));
        if (!location)
            return errno == ENOMEM ? ENOMEM : 0;
        error = add_step(file, location, is_name && !*end);
    }
    return error;
}

/* /dev/stdin and the like lead elsewhere for each thread that has descriptors of its own. */
static char *lasting_path(const char *path)
{
    if (pathname_after(path, "/proc") || pathname_after(path, "/dev/fd") ||
        pathname_after(path, "/dev/stdin"))
        return realpath(path, NULL);
    if (*path == '/')
        return strdup(path);
    char *folder = getcwd(NULL, 0);
    char *absolute = folder ? join(folder, strlen(folder), path) : NULL;
    free(folder);
    return absolute;
}

int secret_file_find(SecretFile *file, const char *path)
{
    *file = (SecretFile){0};
    struct stat status;
    if (!path || !*path || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return 0;
    file->path = lasting_path(path);
    if (!file->path)
        return errno == ENOENT ? 0 : errno; /* ENOENT: an open file that has no name. */
    return trace(file, file->path, true);
}

void secret_file_free(SecretFile *file)
{
    for (size_t i = 0; i < file->step_count; i++)
        free(file->steps[i].location);
    free(file->path);
    *file = (SecretFile){0};
}

/* ---- Recognising it ---- */

static bool starts_as_backup(const char *suffix)
{
    static const char *const marks[] = {"~",     "#",    ".bak", ".dpkg-", ".new", ".old",
                                        ".orig", ".rej", ".sav", ".sw",    ".tmp", ".~"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        if (strncmp(suffix, marks[i], strlen(marks[i])) == 0)
            return true;
    }
    return false;
}

/* For a.conf: a.conf~, .a.conf.swp, #a.conf#, a.conf.2024-01-01 and a.bak, but not a.jar. */
static bool is_named_after(const char *name, const char *original)
{
    name += strspn(name, ".#");
    original += strspn(original, ".#");
    const char *extension = strrchr(original, '.');
    size_t stem = extension ? (size_t)(extension - original) : strlen(original);
    size_t whole = strlen(original);
    if (strncmp(name, original, whole) == 0 &&
        (!name[whole] || (extension && !isalpha((unsigned char)name[whole]))))
        return true;
    return strncmp(name, original, stem) == 0 && starts_as_backup(name + stem);
}

bool secret_file_is_at(const SecretFile *file, const char *location)
{
    for (size_t i = 0; i < file->step_count; i++) {
        const char *step = file->steps[i].location;
        size_t folder = (size_t)(strrchr(step, '/') - step) + 1;
        if (file->steps[i].is_name && strncmp(location, step, folder) == 0 &&
            !strchr(location + folder, '/') && is_named_after(location + folder, step + folder))
            return true;
    }
    return false;
}

bool secret_file_is_behind(const SecretFile *file, const char *location)
{
    for (size_t i = 0; i < file->step_count; i++) {
        if (pathname_after(file->steps[i].location, location))
            return true;
    }
    return false;
}

bool secret_file_has_status(const SecretFile *file, const struct stat *status)
{
    struct stat own;
    return file->path && S_ISREG(status->st_mode) && stat(file->path, &own) == 0 &&
           own.st_dev == status->st_dev && own.st_ino == status->st_ino;
}
