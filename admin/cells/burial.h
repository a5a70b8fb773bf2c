/* burial.h: clears up after a cell's process. */
#ifndef ADMIN_CELLS_BURIAL_H
#define ADMIN_CELLS_BURIAL_H

#include "admin/cells/state.h"

/* Call once the process has ended or been killed, and all that it said has been heard. Kills what
 * it has left running, reaps it, and ends its isolates. The caller holds no lock. May free the
 * cell. */
void burial_perform(CellHandle *cell);

/* Drops a reference. The caller holds the lock. */
void burial_release(CellHandle *cell);

#endif
