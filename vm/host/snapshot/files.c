#include "host/snapshot/files.h"

#include "base/hash.h"
#include "host/confinement.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static ListedFile *read_files(InBytes *in, uint32_t *count)
{
    *count = (uint32_t)in_bytes_number(in);
    ListedFile *files = calloc(*count + 1UL, sizeof *files);
    for (uint32_t i = 0; files && i < *count; i++) {
        in_bytes_copy(in, &files[i].facts, sizeof files[i].facts);
        files[i].path = in_bytes_text(in);
    }
    return files;
}

bool file_list_read(FileList *list, InBytes in)
{
    uint32_t opening_count = 0;
    list->own_dir = in_bytes_text(&in);
    list->artifact_dir = in_bytes_text(&in);
    list->files = read_files(&in, &list->count);
    list->openings = list->files ? read_files(&in, &opening_count) : NULL;
    return list->openings != NULL;
}

void file_list_free(FileList *list)
{
    free(list->files);
    free(list->openings);
}

/* A slash comes before any other character. */
int file_list_order(const char *a, const char *b)
{
    for (; *a && *a == *b; a++, b++)
        continue;
    int left = *a == '/' ? 1 : *a ? (uint8_t)*a + 1 : 0;
    int right = *b == '/' ? 1 : *b ? (uint8_t)*b + 1 : 0;
    return left - right;
}

bool files_look_alike(uint32_t uses, bool is_made, const FileState *a, const FileState *b)
{
    bool has_seen_inside =
        is_made || (uses & (NOTED_STATUS | NOTED_READ | NOTED_APPEND | NOTED_WRITE));
    if (S_ISREG(a->mode) && has_seen_inside)
        return file_state_equals(a, b);
    return a->link == b->link &&
           (a->copy || b->copy ? (a->mode & S_IFMT) == (b->mode & S_IFMT) : a->mode == b->mode);
}

/* The program chooses where a path leads, so this reads only what the program may. */
static int open_as_program(const Isolate *isolate, const char *path, int flags)
{
    char actual[PATH_MAX];
    char location[PATH_MAX];
    if (!realpath(aliases_actual(&isolate->snapshot.aliases, path, actual), location) ||
        !confinement_allows(isolate, location, USE_READ) || confinement_finds_secrets(location))
        return -1;
    struct open_how how = {.flags = (uint64_t)(O_RDONLY | O_NONBLOCK | O_CLOEXEC | flags),
                           .resolve = RESOLVE_NO_SYMLINKS};
    return (int)syscall(SYS_openat2, AT_FDCWD, location, &how, sizeof how);
}

uint64_t files_digest(const Isolate *isolate, const char *path, OutBytes *copy)
{
    return places_digest(open_as_program(isolate, path, 0), copy);
}

static int compare_with_file(const void *path, const void *file)
{
    return file_list_order(path, ((const ListedFile *)file)->path);
}

uint64_t files_digest_names(const Isolate *isolate, const char *path, const FileList *list)
{
    int fd = open_as_program(isolate, path, O_DIRECTORY);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder) {
        if (fd >= 0)
            close(fd);
        return 0;
    }
    uint64_t digest = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));) {
        char child[PATH_MAX + NAME_MAX + 2];
        snprintf(child, sizeof child, "%s/%s", path[1] ? path : "", entry->d_name);
        const ListedFile *file =
            bsearch(child, list->files, list->count, sizeof *list->files, compare_with_file);
        if (!file || !(file->facts.traits & (FILE_MADE | FILE_IS_LOG | FILE_TEMPORARY)))
            digest += hash_long(0, entry->d_name, strlen(entry->d_name)) << 1;
    }
    closedir(folder);
    return digest | 1;
}

uint64_t files_hash_real_path(const Isolate *isolate, const char *path)
{
    char actual[PATH_MAX];
    char real[PATH_MAX];
    if (!realpath(aliases_actual(&isolate->snapshot.aliases, path, actual), real))
        return 0;
    const char *named = aliases_named(&isolate->snapshot.aliases, real, actual);
    return strcmp(named, path) == 0 ? 0 : hash_long(0, named, strlen(named)) | 1;
}
