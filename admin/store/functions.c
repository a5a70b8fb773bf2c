#include "admin/store/functions.h"

#include <event2/http.h>
#include <stdlib.h>

static void decoded(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *url = (const char *)sqlite3_value_text(arguments[0]);
    char *text = url ? evhttp_uridecode(url, 0, NULL) : NULL;
    if (text)
        sqlite3_result_text(context, text, -1, free);
    else if (url)
        sqlite3_result_error_nomem(context);
}

bool functions_register(sqlite3 *db)
{
    return sqlite3_create_function(db, "decoded", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                   decoded, NULL, NULL) == SQLITE_OK;
}
