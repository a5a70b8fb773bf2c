/* tether.h: holds a healthy cell's process still, or lets it go. The caller holds the lock. */
#ifndef ADMIN_CELLS_TETHER_H
#define ADMIN_CELLS_TETHER_H

#include "admin/cells/state.h"

/* Stops a sole cell's process, or lets it go on. Its silence meanwhile is not held against it. */
void tether_pause(CellHandle *cell, bool is_paused);

/* Has a cell that has no isolates end in good order. */
void tether_dismiss(CellHandle *cell);

#endif
