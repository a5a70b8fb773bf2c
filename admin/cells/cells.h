/* cells.h: the processes that host isolates apart from the server's own. guest.h is the way to
 * those isolates; this is about the processes as a whole.
 *
 * One thread, the watcher, hears the cells and clears up after them. Any thread that shares the
 * server's descriptors may call these. Only those that say so wait. */
#ifndef ADMIN_CELLS_CELLS_H
#define ADMIN_CELLS_CELLS_H

#include "admin/support/data_dir.h"
#include "admin/support/machine.h"
#include "cell/forms.h"

typedef struct CellHandle CellHandle;
typedef struct Cells Cells;

/* Where an isolate is to run. */
typedef struct {
    const char *cell;    /* NULL for the server's own process. */
    const AtollJdk *jdk; /* Must outlast the cells. One name stands for a cell for each JDK. */
    bool is_annex; /* The cell stands in for the server's process, whose JDK is another. It is kept
                      for a while after its last isolate. */
} Lodging;

/* commons_fd is from commons_found. notify is as in AtollOptions. */
Cells *cells_open(const DataDir *dir, int commons_fd, void (*notify)(void *), AtollError *error);

/* Every guest must have been released. Ends the cells that are still leaving. Waits. */
void cells_close(Cells *cells);

/* Call before any cell starts, and when the limits change. */
void cells_limit(Cells *cells, CellLimits limits);

/* Call four times a second. */
void cells_tick(Cells *cells, AtollMemory memory);

uint32_t cells_count(const Cells *cells);

/* Brings what is known of every cell and its isolates up to date. Waits, for a moment at most. */
void cells_sync(Cells *cells);

/* Of the server's process and all its cells, past ones included. */
CellFigures cells_figures(Cells *cells);

/* Of the server's process and its cells. Waits. */
Footprint cells_footprint(Cells *cells);

/* For guest.c: that cell, which is started if there is none; or with sole, one for
 * that isolate alone. Returns with the lock held, unless it fails. Waits for the disk. */
CellHandle *cells_enter(Cells *cells, Lodging lodging, const AtollSpec *sole, AtollError *error);

#endif
