/* functions.h: the server's own SQL functions, for its readers.
 *
 * decoded(URL) undoes percent-encoding, so that a path can be searched for as people write it. */
#ifndef ADMIN_STORE_FUNCTIONS_H
#define ADMIN_STORE_FUNCTIONS_H

#include <sqlite3.h>
#include <stdbool.h>

bool functions_register(sqlite3 *db);

#endif
