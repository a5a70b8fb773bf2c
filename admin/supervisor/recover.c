/* Picks up where the previous server on this data directory ended, cleanly or not. */
#include "admin/supervisor/registry.h"

#include "admin/store/reader.h"
#include "admin/store/sql.h"
#include "admin/support/error.h"

#include <dirent.h>
#include <unistd.h>

/* A folder that holds files stays for as long as its run is in the history. */
static void sweep_work_dirs(const DataDir *dir, sqlite3 *db)
{
    DIR *folders = opendir(data_dir_path(dir, "work").text);
    if (!folders)
        return;
    for (const struct dirent *entry; (entry = readdir(folders));) {
        Path path = data_dir_path(dir, "work/%s", entry->d_name);
        int64_t known;
        if (looks_like_id(entry->d_name) && rmdir(path.text) != 0 &&
            sql_integer(db, &known, "SELECT 1 FROM main.isolates WHERE id = %Q", entry->d_name) &&
            !known)
            remove_tree(path.text);
    }
    closedir(folders);
}

/* The config file starts its own programs, as it now describes them. */
static bool recover_isolate(Supervisor *supervisor, const IsolateRow *row)
{
    Isolate *isolate = isolate_new(row);
    if (!isolate)
        return false;
    bool keep = row->name ? !supervisor_find(supervisor, row->name) : row->supervised;
    if (keep && !row->declared) {
        registry_add(supervisor, isolate);
    } else {
        registry_retire(supervisor, isolate);
        registry_save(supervisor, isolate);
        isolate_release(isolate);
    }
    return true;
}

static bool read_isolates(Supervisor *supervisor, sqlite3 *db, AtollError *error)
{
    sqlite3_stmt *rows =
        sql_prepare(db, "SELECT * FROM main.isolates WHERE current = 1 ORDER BY id");
    bool ok = true;
    while (ok && sql_next(rows)) {
        IsolateRow row;
        table_read_row(TABLE_ISOLATES, rows, &row);
        ok = recover_isolate(supervisor, &row) || error_set(error, "out of memory");
    }
    return sql_finish(rows) ? ok
                            : error_set(error, "cannot read the history: %s", sqlite3_errmsg(db));
}

bool recover_isolates(Supervisor *supervisor, AtollError *error)
{
    Reader *reader = reader_begin(supervisor->store, NULL, 0, NULL);
    if (!reader)
        return error_set(error, "out of memory");
    sweep_work_dirs(supervisor->dir, reader_db(reader));
    bool ok = read_isolates(supervisor, reader_db(reader), error);
    reader_end(reader);

    /* Restarts join the end of the list, and are the only isolates that have not ended. */
    Isolate *isolate = TAILQ_FIRST(&supervisor->isolates);
    for (Isolate *next; ok && isolate && isolate->stage == STAGE_ENDED; isolate = next) {
        next = TAILQ_NEXT(isolate, link);
        if (isolate->row.supervised)
            restart_now(isolate);
    }
    return ok;
}
