#include "admin/supervisor/folders.h"

#include "admin/supervisor/spec.h"
#include "admin/support/error.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Programs put their folder into class paths, URLs, shell commands and the addresses of sockets, so
 * the folder gets a short and plain name. Names that had to be changed get an FNV-1a hash, to keep
 * them distinct. */
static Path folder_of_name(const DataDir *dir, const char *name)
{
    char plain[65] = "";
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; name[i]; i++) {
        unsigned char c = (unsigned char)name[i];
        if (i < sizeof plain - 1)
            plain[i] = isascii(c) && (isalnum(c) || strchr("._-", c)) ? name[i] : '_';
        hash = (hash ^ c) * UINT64_C(0x100000001b3);
    }
    return strcmp(plain, name) == 0 ? data_dir_path(dir, "work/%s", name)
                                    : data_dir_path(dir, "work/%.32s@%016" PRIx64, plain, hash);
}

Path folder_path(const DataDir *dir, const char *name, int64_t id)
{
    return name ? folder_of_name(dir, name) : data_dir_path(dir, "work/%" PRId64, id);
}

bool folders_prepare(const DataDir *dir, const RunRow *row, const json_t *spec, AtollError *error)
{
    Path path = folder_path(dir, row->name, row->id);
    if (mkdir(path.text, 0700) != 0 && errno != EEXIST && spec_needs_folder(spec))
        return error_set(error, "cannot create its working directory %s: %s", path.text,
                         strerror(errno));
    return true;
}

bool folders_upgrade(const DataDir *dir, const RunRow *row, AtollError *error)
{
    Path from = folder_path(dir, NULL, row->id);
    Path to = folder_path(dir, row->name, row->id);
    return !row->name || rename(from.text, to.text) == 0 || errno == ENOENT || errno == ENOTEMPTY ||
           errno == EEXIST ||
           error_set(error, "cannot rename %s to %s: %s", from.text, to.text, strerror(errno));
}
