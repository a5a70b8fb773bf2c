/* writer.h: the one thread that writes to the database.
 *
 * Private to admin/store/. */
#ifndef ADMIN_STORE_WRITER_H
#define ADMIN_STORE_WRITER_H

#include "admin/store/state.h"

/* The thread's function, with the Store as its argument. It returns once closing is set and it has
 * written what it can. */
void *writer_run(void *argument);

#endif
