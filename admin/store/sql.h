/* sql.h: short forms of sqlite's calls. On failure, sqlite3_errmsg has the cause. */
#ifndef ADMIN_STORE_SQL_H
#define ADMIN_STORE_SQL_H

#include "vm/atoll.h"

#include <sqlite3.h>

/* SQL for a class's name without the suffix of a hidden class, which differs from run to run. */
#define STABLE_NAME "substr(name, 1, instr(name || '/', '/') - 1)"

/* SQL for the jar, folder or module that a class came from. A generated class has as its source no
 * URL or path, but what it was made for, such as shop.Main or shop/Main:3. */
#define CLASS_PLACE "iif(source GLOB '/*' OR source GLOB '*:[^0-9]*', source, '(generated)')"

/* All three take sqlite3_mprintf's formats. Text from outside goes in only as %Q. */

/* Runs statements that return nothing of interest. */
bool sql_run(sqlite3 *db, const char *format, ...);

/* Returns a statement for the caller to step and finalize, or NULL. */
sqlite3_stmt *sql_prepare(sqlite3 *db, const char *format, ...);

/* Reads the first column of the first row; 0 if that is NULL or there is no row. */
bool sql_integer(sqlite3 *db, int64_t *result, const char *format, ...);

static inline const char *sql_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

/* An integer column, with ATOLL_NEVER for NULL. */
static inline int64_t sql_optional(sqlite3_stmt *statement, int column)
{
    bool null = sqlite3_column_type(statement, column) == SQLITE_NULL;
    return null ? ATOLL_NEVER : sqlite3_column_int64(statement, column);
}

/* Steps, and says whether there is a row. statement may be NULL. */
static inline bool sql_next(sqlite3_stmt *statement)
{
    return statement && sqlite3_step(statement) == SQLITE_ROW;
}

/* Finalizes, and says whether preparing and every step succeeded. */
static inline bool sql_finish(sqlite3_stmt *statement)
{
    return statement && sqlite3_finalize(statement) == SQLITE_OK;
}

#endif
