#include "admin/store/sql.h"
#include "admin/support/error.h"

#include <stddef.h>

bool sql_run(sqlite3 *db, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *sql = sqlite3_vmprintf(format, args);
    va_end(args);
    bool ok = sql && sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_free(sql);
    return ok;
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *format, va_list args)
{
    char *sql = sqlite3_vmprintf(format, args);
    sqlite3_stmt *statement = NULL;
    if (sql)
        sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    return statement;
}

sqlite3_stmt *sql_prepare(sqlite3 *db, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    sqlite3_stmt *statement = prepare(db, format, args);
    va_end(args);
    return statement;
}

bool sql_integer(sqlite3 *db, int64_t *result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    sqlite3_stmt *statement = prepare(db, format, args);
    va_end(args);
    *result = sql_next(statement) ? sqlite3_column_int64(statement, 0) : 0;
    return sql_finish(statement);
}
