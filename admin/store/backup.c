#include "admin/store/backup.h"

#include "admin/store/database.h"
#include "admin/store/sql.h"
#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "admin/support/mark.h"
#include "admin/support/walk.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 256 << 10 };

static const char file_tables[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE backup_entries ("
    "  id INTEGER PRIMARY KEY, area TEXT NOT NULL, depth INTEGER NOT NULL, name TEXT NOT NULL,"
    "  is_left INTEGER NOT NULL, mode INTEGER NOT NULL, modified_ns INTEGER NOT NULL,"
    "  size INTEGER NOT NULL, target TEXT);"
    "CREATE TABLE backup_data ("
    "  entry_id INTEGER NOT NULL, position INTEGER NOT NULL, data BLOB NOT NULL,"
    "  PRIMARY KEY (entry_id, position))";

typedef struct {
    const DataDir *dir;
    BackupOmission *omit;
    sqlite3 *db;
    sqlite3_stmt *add_entry;
    sqlite3_stmt *add_chunk;
    const char *area;
    char top[NAME_MAX + 1]; /* The top-level entry of the area that the walk is in. */
    char chunk[CHUNK_BYTES];
} BackupPacker;

/* ---- What goes in ---- */

typedef bool EntryFilter(const BackupPacker *packer, const WalkEntry *entry);

static bool is_token_or_mark(const BackupPacker *packer, const WalkEntry *entry)
{
    (void)packer;
    const char *extension = strrchr(entry->name, '.');
    return (extension && !strcmp(extension, ".token")) || mark_number(entry->name, MARK_UNLOADED);
}

/* Of the links that programs keep to their artifacts, only those whose upload has been deleted are
 * needed. The copies of code beside those, whose names start with a dot, are not, nor are those
 * that snapshots hold. */
static bool is_artifact(const BackupPacker *packer, const WalkEntry *entry)
{
    if (entry->depth == 0)
        return !starts_with(entry->name, DRAFT_PREFIX) &&
               !starts_with(entry->name, SNAPSHOT_CODE_PREFIX);
    return entry->name[0] != '.' &&
           access(data_dir_path(packer->dir, "artifacts/%s", entry->name).text, F_OK) != 0;
}

/* In a data directory of schema version 1, a named program's folder has the id of its run. */
static bool is_of_named_program(const BackupPacker *packer, const WalkEntry *entry)
{
    int64_t is_named;
    if (entry->depth > 0 || entry->name[strspn(entry->name, "0123456789")])
        return entry->depth > 0 || entry->name[0] != '.';
    return sql_integer(packer->db, &is_named,
                       "SELECT current AND name IS NOT NULL FROM isolates WHERE id = %Q",
                       entry->name) &&
           is_named;
}

static const struct {
    const char *name;
    EntryFilter *wants;
} areas[] = {{".", is_token_or_mark}, {"artifacts", is_artifact}, {"work", is_of_named_program}};

/* ---- Packing. These fail only if the backup cannot be written. ---- */

/* Skips an entry that cannot be read. A missing one is not reported, since running programs remove
 * files all the time. */
static bool do_without(const BackupPacker *packer, const WalkEntry *entry)
{
    int cause = errno;
    const char *between = entry->depth > 1 ? "/.../" : entry->depth > 0 ? "/" : "";
    Path path = data_dir_path(packer->dir, "%s/%s%s%s", packer->area, packer->top, between,
                              entry->depth > 0 ? entry->name : "");
    if (cause != ENOENT)
        packer->omit(path.text, cause);
    return true;
}

static bool insert(sqlite3_stmt *statement)
{
    sqlite3_step(statement);
    return sqlite3_reset(statement) == SQLITE_OK;
}

static bool add_entry(BackupPacker *packer, const WalkEntry *entry, const struct stat *status,
                      const char *target)
{
    sqlite3_stmt *row = packer->add_entry;
    int64_t seconds = MAX(0, MIN(status->st_mtim.tv_sec, INT64_MAX / NS_PER_SECOND - 1));
    sqlite3_bind_text(row, 1, packer->area, -1, SQLITE_STATIC);
    sqlite3_bind_int64(row, 2, (int64_t)entry->depth);
    sqlite3_bind_text(row, 3, entry->name, -1, SQLITE_STATIC);
    sqlite3_bind_int(row, 4, entry->is_left);
    sqlite3_bind_int64(row, 5, status->st_mode);
    sqlite3_bind_int64(row, 6, seconds * NS_PER_SECOND + status->st_mtim.tv_nsec);
    sqlite3_bind_int64(row, 7, status->st_size);
    sqlite3_bind_text(row, 8, target, -1, SQLITE_STATIC);
    return insert(row);
}

/* Stops at the size that the file had when it was opened, however fast it grows. */
static bool add_data(BackupPacker *packer, const WalkEntry *entry, int fd, off_t size)
{
    sqlite3_stmt *row = packer->add_chunk;
    sqlite3_bind_int64(row, 1, sqlite3_last_insert_rowid(packer->db));
    for (off_t position = 0; (position = lseek(fd, position, SEEK_DATA)) < size;) {
        if (position < 0)
            return errno == ENXIO || do_without(packer, entry);
        ssize_t count = read(fd, packer->chunk, (size_t)MIN(CHUNK_BYTES, size - position));
        if (count <= 0)
            return count == 0 || do_without(packer, entry);
        sqlite3_bind_int64(row, 2, position);
        sqlite3_bind_blob(row, 3, packer->chunk, (int)count, SQLITE_STATIC);
        if (!insert(row))
            return false;
        position += count;
    }
    return true;
}

static bool add_file(BackupPacker *packer, const WalkEntry *entry)
{
    int fd = openat(entry->folder, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return do_without(packer, entry);
    struct stat status;
    bool ok =
        fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        (add_entry(packer, entry, &status, NULL) && add_data(packer, entry, fd, status.st_size));
    close(fd);
    return ok;
}

static bool add_link(BackupPacker *packer, const WalkEntry *entry, const struct stat *status)
{
    char target[PATH_MAX] = "";
    if (readlinkat(entry->folder, entry->name, target, sizeof target - 1) < 0)
        return do_without(packer, entry);
    return add_entry(packer, entry, status, target);
}

/* Sockets and pipes mean nothing without their program. */
static bool add(BackupPacker *packer, TreeWalk *walk, const WalkEntry *entry)
{
    struct stat status;
    bool is_there = fstatat(entry->folder, entry->name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (entry->is_left) {
        if (!is_there || !S_ISDIR(status.st_mode))
            status = (struct stat){.st_mode = S_IFDIR | S_IRWXU};
        return add_entry(packer, entry, &status, NULL);
    }
    if (!is_there)
        return do_without(packer, entry);
    if (S_ISREG(status.st_mode))
        return add_file(packer, entry);
    if (S_ISLNK(status.st_mode))
        return add_link(packer, entry, &status);
    if (!S_ISDIR(status.st_mode))
        return true;
    return walk_enter(walk) ? add_entry(packer, entry, &status, NULL) : do_without(packer, entry);
}

static bool pack_area(BackupPacker *packer, EntryFilter *wants, AtollError *error)
{
    Path path = data_dir_path(packer->dir, "%s", packer->area);
    TreeWalk *walk = walk_begin(path.text);
    bool ok = true;
    for (WalkEntry entry; ok && walk && walk_next(walk, &entry);) {
        if (entry.depth == 0)
            snprintf(packer->top, sizeof packer->top, "%s", entry.name);
        if (entry.is_left || wants(packer, &entry))
            ok = add(packer, walk, &entry) || error_set(error, "%s", sqlite3_errmsg(packer->db));
    }
    if (ok && errno)
        ok = error_set(error, "cannot read %s: %s", path.text, strerror(errno));
    walk_end(walk);
    return ok;
}

static bool pack_files(BackupPacker *packer, const char *path, AtollError *error)
{
    if (!database_connect(path, &packer->db, false) || !sql_run(packer->db, file_tables))
        return error_set(error, "%s", sqlite3_errmsg(packer->db));
    sqlite3 *db = packer->db;
    packer->add_entry =
        sql_prepare(db, "INSERT INTO backup_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)");
    packer->add_chunk = sql_prepare(db, "INSERT INTO backup_data VALUES (?, ?, ?)");
    if (!packer->add_entry || !packer->add_chunk)
        return error_set(error, "%s", sqlite3_errmsg(db));
    for (size_t i = 0; i < sizeof areas / sizeof *areas; i++) {
        packer->area = areas[i].name;
        if (!pack_area(packer, areas[i].wants, error))
            return false;
    }
    return sql_run(db, "COMMIT") || error_set(error, "%s", sqlite3_errmsg(db));
}

/* VACUUM reads one snapshot. sqlite3's .backup starts over whenever the server writes. */
static bool copy_database(const DataDir *dir, const char *path, AtollError *error)
{
    static const char when_locked[] =
        "; a server that started on a full disk keeps it to itself until there is room";
    Path source = data_dir_path(dir, DATABASE_FILE);
    struct stat status;
    if (stat(source.text, &status) != 0 || status.st_size == 0)
        return error_set(error, "%s is missing or empty", source.text);
    sqlite3 *db;
    bool is_exclusive;
    bool ok = (database_connect_first(source.text, &db, &is_exclusive) ||
               error_set(error, "cannot open %s: %s%s", source.text, sqlite3_errmsg(db),
                         sqlite3_errcode(db) == SQLITE_BUSY ? when_locked : "")) &&
              (sql_run(db, "VACUUM INTO %Q", path) ||
               error_set(error, "cannot copy %s: %s", source.text, sqlite3_errmsg(db)));
    sqlite3_close(db);
    return ok;
}

bool backup_write(const DataDir *dir, const char *path, BackupOmission *omit, AtollError *error)
{
    BackupPacker *packer = calloc(1, sizeof *packer);
    if (!packer)
        return error_set(error, "out of memory");
    packer->dir = dir;
    packer->omit = omit;
    bool ok = copy_database(dir, path, error) && pack_files(packer, path, error);
    sqlite3_finalize(packer->add_entry);
    sqlite3_finalize(packer->add_chunk);
    sqlite3_close(packer->db);
    free(packer);
    return ok;
}
