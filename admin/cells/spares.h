/* spares.h: the cells that are lent to commands, one at a time, and are kept in between so that
 * their classes and compiled code stay warm. The caller holds the lock. */
#ifndef ADMIN_CELLS_SPARES_H
#define ADMIN_CELLS_SPARES_H

#include "admin/cells/state.h"

/* The idle cell that suits the spec best; NULL if it should get a new one. */
CellHandle *spares_find(Cells *cells, const AtollJdk *jdk, const AtollSpec *spec);

/* The cell, new or idle, is about to run this spec; and has run it, and is clean. */
void spares_lend(CellHandle *cell, const AtollSpec *spec);
void spares_take_back(CellHandle *cell);

/* Ends those that are too old, too many or too large; and likewise an annex that is vacant. */
void spares_tick(Cells *cells, AtollMemory memory);

#endif
