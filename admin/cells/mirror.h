/* mirror.h: keeps each Remote as its cell describes it, and ends it. The caller holds the lock. */
#ifndef ADMIN_CELLS_MIRROR_H
#define ADMIN_CELLS_MIRROR_H

#include "admin/cells/state.h"

/* Takes a message from the cell. False if it makes no sense. */
bool mirror_hear(CellHandle *cell, MessageHead head, const char *body);

/* Ends an isolate that its cell can say no more of. The outcome has its state, exit code and
 * reason. epitaph is copied, and may be NULL. */
void mirror_end(Remote *remote, const AtollStatus *outcome, const char *epitaph);

/* Fails the errands that are under way. */
void mirror_fail_errands(CellHandle *cell);

#endif
