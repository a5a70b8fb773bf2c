#include "admin/store/database.h"

#include "admin/store/restore.h"
#include "admin/store/schema.h"
#include "admin/store/sql.h"
#include "admin/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_MS = 5000 };

/* In the file's header: https://www.sqlite.org/fileformat.html */
enum { WRITE_VERSION_OFFSET = 18, VERSION_WITHOUT_WAL = 1 };

static bool report_loss(const char *cause, AtollError *error)
{
    return error_set(error,
                     "%s. To restore a file from 'atoll backup', put it there as " DATABASE_FILE
                     ". To start with no history and no stored specs, move " DATABASE_FILE
                     " and atoll.lock away; tokens, artifacts and named programs' folders stay",
                     cause);
}

static bool is_damaged(sqlite3 *db)
{
    return sqlite3_errcode(db) == SQLITE_CORRUPT || sqlite3_errcode(db) == SQLITE_NOTADB;
}

bool database_fail(sqlite3 *db, AtollError *error)
{
    return is_damaged(db) ? report_loss(sqlite3_errmsg(db), error)
                          : error_set(error, "%s", sqlite3_errmsg(db));
}

bool database_connect(const char *path, sqlite3 **db, bool is_exclusive)
{
    int64_t unused;
    return sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                           is_exclusive ? "unix-excl" : NULL) == SQLITE_OK &&
           sqlite3_busy_timeout(*db, BUSY_MS) == SQLITE_OK &&
           sql_integer(*db, &unused, "SELECT 1 FROM sqlite_schema");
}

bool database_connect_first(const char *path, sqlite3 **db, bool *is_exclusive)
{
    *is_exclusive = false;
    if (database_connect(path, db, false))
        return true;
    if (sqlite3_errcode(*db) != SQLITE_IOERR)
        return false;
    sqlite3_close(*db);
    *is_exclusive = true;
    return database_connect(path, db, true);
}

/* Specs hold secrets, and sqlite would create the file readable by all. */
static bool create_file(const DataDir *dir, const char *path, AtollError *error)
{
    if (dir->was_used)
        return report_loss("it is missing, though a server has used this data directory", error);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(error, "%s", strerror(errno));
    close(fd);
    return true;
}

/* A backup has no write-ahead log. A log that lies beside a backup belongs to the database that the
 * backup replaced, and sqlite would apply it all the same, so it is removed. */
static bool check_file(const DataDir *dir, const char *path, AtollError *error)
{
    char header[WRITE_VERSION_OFFSET + 1] = "";
    int fd = open(path, O_RDWR | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, header, sizeof header);
    int cause = errno;
    if (fd >= 0)
        close(fd);
    if (size <= 0)
        return size == 0 ? report_loss("it is empty", error)
                         : error_set(error, "%s", strerror(cause));
    if (header[WRITE_VERSION_OFFSET] == VERSION_WITHOUT_WAL) {
        chmod(path, 0600);
        unlink(data_dir_path(dir, DATABASE_FILE "-wal").text);
    }
    return true;
}

static bool bring_up_to_date(sqlite3 *db, const DataDir *dir, AtollError *error)
{
    int64_t tables;
    if (!sql_integer(db, &tables, "SELECT count(*) FROM sqlite_schema"))
        return database_fail(db, error);
    if (tables == 0 && dir->was_used)
        return report_loss("it is empty", error);
    return (restore_backup(db, dir, error) && schema_migrate(db, error)) ||
           (is_damaged(db) && database_fail(db, error));
}

bool database_prepare(const DataDir *dir, AtollError *error)
{
    Path path = data_dir_path(dir, DATABASE_FILE);
    bool is_new = !data_dir_has(dir, DATABASE_FILE);
    if (!(is_new ? create_file(dir, path.text, error) : check_file(dir, path.text, error)))
        return false;
    sqlite3 *db;
    bool is_exclusive;
    bool ok = database_connect_first(path.text, &db, &is_exclusive)
                  ? bring_up_to_date(db, dir, error)
                  : database_fail(db, error);
    sqlite3_close(db);
    if (!ok && is_new)
        unlink(path.text);
    return ok;
}
