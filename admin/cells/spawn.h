/* spawn.h: starts the process of a cell. */
#ifndef ADMIN_CELLS_SPAWN_H
#define ADMIN_CELLS_SPAWN_H

#include "admin/support/data_dir.h"

#include <sys/types.h>

/* The server's ends of what a cell starts with (cell/protocol.h). -1 for none. */
typedef struct {
    pid_t pid; /* It leads a session of its own. */
    int exit;  /* Becomes readable when the process has ended. */
    int line;
    int report;
    int output[2];
    bool has_paging_dir;
    bool needs_own_temp; /* It cannot use /tmp; see fence.h. */
} CellProcess;

/* What one start has learnt for the next. All zero at first. */
typedef struct {
    _Atomic bool mounts_are_refused;
    _Atomic bool has_warned;
} SpawnMemory;

typedef struct {
    const DataDir *dir;
    const char *name;
    const AtollSpec *sole; /* The isolate whose process it is to be; or NULL. */
    /* Or the first to borrow it. Its caller can read the data directory, so there is no fence. */
    const AtollSpec *borrower;
    int commons_fd;
    SpawnMemory *memory;
} SpawnOrder;

/* The kernel kills the cell if the calling thread ends. Waits for the disk. */
bool spawn_cell(CellProcess *process, const SpawnOrder *order, AtollError *error);

/* Whether the C library reads this variable only once. A cell that is borrowed is started with
 * those, and gets the others from each isolate. */
bool spawn_fixes_variable(const char *name);

/* Closes the descriptors. */
void spawn_close(CellProcess *process);

#endif
