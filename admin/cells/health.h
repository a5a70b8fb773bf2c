/* health.h: pings cells, and ends those that are stopped, hung, greedy or will not leave.
 *
 * Time is counted in ticks, so a server that has itself been frozen holds nothing against them. The
 * caller holds the lock. */
#ifndef ADMIN_CELLS_HEALTH_H
#define ADMIN_CELLS_HEALTH_H

#include "admin/cells/state.h"

/* Call four times a second. While memory is short, cells are asked at every tick, since each ping
 * has the cell free what it can. */
void health_tick(Cells *cells, AtollMemory memory);

/* For how long it has owed an answer to a ping; 0 if it owes none. */
int64_t health_silence_ns(const CellHandle *cell);

/* Each ping has the current limits. */
void health_ping(CellHandle *cell);

/* Asks for news of one isolate, or of EVERY_ISOLATE, and waits a moment for it. cell is NULL for
 * them all. A cell that is already late is not waited for. */
void health_sync(Cells *cells, CellHandle *cell, uint32_t isolate);

/* Ends the cell, with its stack in its report if it can still write one. The text follows "its
 * cell". Only the first call counts. */
__attribute__((format(printf, 2, 3))) void health_condemn(CellHandle *cell, const char *format,
                                                          ...);

#endif
