/* Giving a restored program the files that the captured one had made for itself. */
#include "host/snapshot/files.h"

#include "runtime/library_snapshots.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* The name keeps its end, which other programs may go by. */
static bool give_new_name(Aliases *aliases, const char *path, uint64_t nonce)
{
    char buffer[PATH_MAX];
    char fresh[PATH_MAX];
    const char *actual = aliases_actual(aliases, path, buffer);
    const char *name = basename(actual);
    return snprintf(fresh, sizeof fresh, "%.*s%" PRIx64 "-%s", (int)(name - actual), actual, nonce,
                    name) < PATH_MAX &&
           aliases_add(aliases, path, fresh);
}

bool files_make_aliases(Isolate *isolate, const FileList *list)
{
    const AtollSpec *spec = &isolate->options->spec;
    Aliases *aliases = &isolate->snapshot.aliases;
    uint64_t nonce = 0;
    bool ok = getrandom(&nonce, sizeof nonce, 0) == sizeof nonce &&
              (!*list->own_dir || !spec->files.own_dir ||
               aliases_add(aliases, list->own_dir, spec->files.own_dir)) &&
              (!*list->artifact_dir || !spec->snapshot.artifact_dir ||
               aliases_add(aliases, list->artifact_dir, spec->snapshot.artifact_dir));
    for (uint32_t i = 0; ok && i < list->count; i++)
        if (list->files[i].facts.traits & FILE_HAS_ALIAS)
            ok = give_new_name(aliases, list->files[i].path, nonce);
    return ok;
}

static bool fill(int fd, const FileFacts *facts, const char *contents)
{
    for (uint64_t done = 0; done < facts->size;) {
        ssize_t count = write(fd, contents + facts->contents + done, facts->size - done);
        if (count < 0)
            return false;
        done += (uint64_t)count;
    }
    int64_t time = facts->state.modified_ns;
    struct timespec times[] = {{0, UTIME_OMIT}, {time / NS_PER_SECOND, time % NS_PER_SECOND}};
    return fchmod(fd, facts->state.mode & ALLPERMS) == 0 && futimens(fd, times) == 0;
}

/* Says in *is_there whether anything has been made. */
static bool make(Thread *t, const ListedFile *file, const char *contents, bool *is_there)
{
    const FileFacts *facts = &file->facts;
    if (facts->state.link)
        return *is_there = library_make_link(t, contents + facts->contents, file->path) == 0;
    if (S_ISDIR(facts->state.mode))
        return *is_there = library_make_folder(t, file->path,
                                               (facts->state.mode & ALLPERMS) | S_IRWXU) == 0;
    int fd = library_open_file(t, file->path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    *is_there = fd >= 0;
    bool is_filled = fd >= 0 && fill(fd, facts, contents);
    int error = errno;
    if (fd >= 0)
        close(fd);
    errno = error;
    return is_filled;
}

bool files_replay(Thread *t, const FileList *list, bool *is_due, const char *contents,
                  Obstacle *obstacle)
{
    bool ok = true;
    for (uint32_t i = 0; i < list->count; i++) {
        is_due[i] &= ok;
        if (is_due[i] && !make(t, &list->files[i], contents, &is_due[i]))
            ok = obstruct(obstacle, "%s cannot be made again: %s", list->files[i].path,
                          strerror(errno));
    }
    return ok;
}

void files_undo(Thread *t, const FileList *list, const bool *is_due)
{
    for (uint32_t i = list->count; i-- > 0;)
        if (is_due[i])
            library_remove_file(t, list->files[i].path);
}
