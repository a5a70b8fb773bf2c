#include "admin/supervisor/class_pack.h"

#include "admin/support/data_dir.h"
#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILES = 20000 };

typedef bool ClassStep(void *context, const char *name, const char *path,
                       const struct stat *status);

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* The name of a package has no dot, which rules out .git and the like. */
static bool each_class(const char *folder, const char *skipped, ClassStep *step, void *context)
{
    FTS *tree =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, by_name);
    size_t root = strlen(folder);
    bool ok = tree != NULL;
    int count = 0;
    for (FTSENT *entry; ok && (entry = fts_read(tree));) {
        ok = ++count <= MAX_FILES;
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            (strchr(entry->fts_name, '.') || !strcmp(entry->fts_path, skipped)))
            fts_set(tree, entry, FTS_SKIP);
        else if (ok && entry->fts_info == FTS_F && ends_with(entry->fts_name, ".class"))
            ok = step(context, entry->fts_path + root + (entry->fts_path[root] == '/'),
                      entry->fts_path, entry->fts_statp);
    }
    if (tree)
        fts_close(tree);
    return ok;
}

static bool add_to_hash(void *context, const char *name, const char *path,
                        const struct stat *status)
{
    (void)path;
    uint64_t *hash = context;
    uint64_t facts[] = {*hash,
                        hash_words(name, strlen(name)),
                        status->st_ino,
                        (uint64_t)status->st_size,
                        (uint64_t)status->st_ctim.tv_sec,
                        (uint64_t)status->st_ctim.tv_nsec};
    *hash = hash_words((const char *)facts, sizeof facts) | 1;
    return true;
}

bool class_pack_hash(const char *folder, const char *skipped, uint64_t *hash)
{
    *hash = 0;
    return each_class(folder, skipped, add_to_hash, hash) && *hash;
}

static bool add_to_pack(void *context, const char *name, const char *path,
                        const struct stat *status)
{
    int out = *(const int *)context;
    int64_t size = status->st_size;
    int in = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool ok = in >= 0 && file_write(out, name, strlen(name) + 1) &&
              file_write(out, &size, sizeof size) && sendfile(out, in, NULL, (size_t)size) == size;
    if (in >= 0)
        close(in);
    return ok;
}

bool class_pack_write(const char *folder, const char *skipped, int out)
{
    return each_class(folder, skipped, add_to_pack, &out);
}

static bool unpack_one(FILE *pack, int root, char *name)
{
    for (char *slash = name; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdirat(root, name, 0700);
    }
    int64_t size;
    int out = fread(&size, sizeof size, 1, pack) == 1
                  ? openat(root, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                  : -1;
    off_t at = ftello(pack);
    bool ok = out >= 0 && sendfile(out, fileno(pack), &at, (size_t)size) == size &&
              fseeko(pack, at, SEEK_SET) == 0;
    if (out >= 0)
        close(out);
    return ok;
}

bool class_pack_unpack(const char *pack, const char *folder)
{
    FILE *in = fopen(pack, "re");
    int root = in && mkdir(folder, 0700) == 0 ? open(folder, O_DIRECTORY | O_CLOEXEC) : -1;
    char *name = NULL;
    size_t capacity = 0;
    bool ok = root >= 0;
    while (ok && getdelim(&name, &capacity, '\0', in) > 0)
        ok = unpack_one(in, root, name);
    ok = ok && feof(in);
    free(name);
    if (root >= 0)
        close(root);
    if (in)
        fclose(in);
    return ok;
}
