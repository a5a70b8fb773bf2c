/* burial.h: clears up after a cell's process. */
#ifndef ADMIN_CELLS_BURIAL_H
#define ADMIN_CELLS_BURIAL_H

#include "admin/cells/state.h"

/* Call once all that the cell said has been heard. Kills what it has left running, reaps it, and
 * ends its isolates. False, with nothing done, unless the process can be reaped. The caller holds
 * no lock. May free the cell. */
bool burial_perform(CellHandle *cell);

/* Drops a reference. The caller holds the lock. */
void burial_release(CellHandle *cell);

#endif
