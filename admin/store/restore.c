#include "admin/store/restore.h"

#include "admin/store/sql.h"
#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "admin/support/removal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT DRAFT_PREFIX "restored"

enum { OPEN_FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

typedef struct {
    int64_t id;
    const char *area;
    int64_t depth;
    const char *name;
    bool is_left;
    mode_t mode;
    int64_t modified_ns;
    int64_t size;
    const char *target;
} BackupEntry;

typedef struct {
    const DataDir *dir;
    sqlite3_stmt *chunks;
    int folder;       /* Where the next entry goes. */
    bool is_skipping; /* The current top-level entry already exists in the data directory. */
} BackupUnpacker;

static BackupEntry read_entry(sqlite3_stmt *row)
{
    return (BackupEntry){
        .id = sqlite3_column_int64(row, 0),
        .area = sql_text(row, 1),
        .depth = sqlite3_column_int64(row, 2),
        .name = sql_text(row, 3),
        .is_left = sqlite3_column_int(row, 4),
        .mode = (mode_t)sqlite3_column_int(row, 5),
        .modified_ns = sqlite3_column_int64(row, 6),
        .size = sqlite3_column_int64(row, 7),
        .target = sql_text(row, 8),
    };
}

/* All that follow set errno when they fail. */

static bool change_folder(BackupUnpacker *unpacker, const char *path)
{
    int folder = openat(unpacker->folder, path, OPEN_FOLDER);
    if (folder < 0)
        return false;
    close(unpacker->folder);
    unpacker->folder = folder;
    return true;
}

static bool write_data(sqlite3_stmt *chunks, const BackupEntry *entry, int fd)
{
    bool ok = true;
    sqlite3_bind_int64(chunks, 1, entry->id);
    while (ok && sql_next(chunks)) {
        const void *data = sqlite3_column_blob(chunks, 1);
        ok = lseek(fd, sqlite3_column_int64(chunks, 0), SEEK_SET) >= 0 &&
             file_write(fd, data, (size_t)sqlite3_column_bytes(chunks, 1));
    }
    int cause = ok ? EIO : errno;
    ok &= sqlite3_reset(chunks) == SQLITE_OK;
    errno = cause;
    return ok && ftruncate(fd, entry->size) == 0;
}

static bool make_file(const BackupUnpacker *unpacker, const BackupEntry *entry, const char *name)
{
    int fd =
        openat(unpacker->folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool ok = write_data(unpacker->chunks, entry, fd);
    return close(fd) == 0 && ok;
}

static bool set_attributes(int folder, const BackupEntry *entry, const char *name)
{
    struct timespec time = {entry->modified_ns / NS_PER_SECOND, entry->modified_ns % NS_PER_SECOND};
    return utimensat(folder, name, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) == 0 &&
           (S_ISLNK(entry->mode) || fchmodat(folder, name, entry->mode & ACCESSPERMS, 0) == 0);
}

static bool begin_top_entry(BackupUnpacker *unpacker, const BackupEntry *entry)
{
    if (!change_folder(unpacker, data_dir_path(unpacker->dir, "%s", entry->area).text))
        return false;
    remove_tree(data_dir_path(unpacker->dir, "%s/" DRAFT, entry->area).text);
    unpacker->is_skipping =
        faccessat(unpacker->folder, entry->name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    return true;
}

static bool unpack_entry(BackupUnpacker *unpacker, const BackupEntry *entry)
{
    bool is_top = entry->depth == 0;
    if (is_top && !entry->is_left && !begin_top_entry(unpacker, entry))
        return false;
    if (unpacker->is_skipping)
        return true;

    /* A backup lists a name twice if a program removed and recreated it during the walk. */
    const char *name = is_top ? DRAFT : entry->name;
    if (S_ISDIR(entry->mode) && !entry->is_left) {
        unlinkat(unpacker->folder, name, 0);
        return (mkdirat(unpacker->folder, name, 0700) == 0 || errno == EEXIST) &&
               change_folder(unpacker, name);
    }
    if (!entry->is_left && faccessat(unpacker->folder, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return true;
    bool ok = entry->is_left  ? change_folder(unpacker, "..")
              : entry->target ? symlinkat(entry->target, unpacker->folder, name) == 0
                              : make_file(unpacker, entry, name);
    return ok && set_attributes(unpacker->folder, entry, name) &&
           (!is_top || renameat(unpacker->folder, name, unpacker->folder, entry->name) == 0);
}

static bool unpack_entries(BackupUnpacker *unpacker, sqlite3 *db, AtollError *error)
{
    sqlite3_stmt *rows = sql_prepare(db, "SELECT * FROM backup_entries ORDER BY id");
    bool ok = true;
    while (ok && sql_next(rows)) {
        BackupEntry entry = read_entry(rows);
        ok = unpack_entry(unpacker, &entry) ||
             error_set(error, "cannot restore %s in %s: %s", entry.name,
                       data_dir_path(unpacker->dir, "%s", entry.area).text, strerror(errno));
    }
    if (!sql_finish(rows))
        return error_set(error, "%s", sqlite3_errmsg(db));
    return ok && (syncfs(unpacker->folder) == 0 ||
                  error_set(error, "cannot restore its files: %s", strerror(errno)));
}

bool restore_backup(sqlite3 *db, const DataDir *dir, AtollError *error)
{
    int64_t is_backup;
    if (!sql_integer(db, &is_backup, "SELECT 1 FROM sqlite_schema WHERE name = 'backup_entries'"))
        return error_set(error, "%s", sqlite3_errmsg(db));
    if (!is_backup)
        return true;

    BackupUnpacker unpacker = {.dir = dir, .folder = open(dir->root.text, OPEN_FOLDER)};
    if (unpacker.folder < 0)
        return error_set(error, "%s", strerror(errno));
    unpacker.chunks = sql_prepare(db, "SELECT position, data FROM backup_data WHERE entry_id = ?");
    bool ok = unpacker.chunks ? unpack_entries(&unpacker, db, error)
                              : error_set(error, "%s", sqlite3_errmsg(db));
    sqlite3_finalize(unpacker.chunks);
    close(unpacker.folder);
    if (!ok)
        return false;
    /* With secure_delete, wiping the dropped pages would first copy them all to the journal. */
    if (!sql_run(db, "PRAGMA secure_delete = OFF; BEGIN; DROP TABLE backup_data;"
                     "DROP TABLE backup_entries; COMMIT; PRAGMA incremental_vacuum"))
        return error_set(error, "%s", sqlite3_errmsg(db));
    log_line("restored %s from a backup", dir->root.text);
    return true;
}
