/* epitaph.h: says in words how a cell's process has ended. Any thread may call. */
#ifndef ADMIN_CELLS_EPITAPH_H
#define ADMIN_CELLS_EPITAPH_H

#include <signal.h>

/* report is what the cell has written to CELL_REPORT_FD, and verdict why the server has ended it;
 * either may be empty. The first line of the result names the cause. Further lines have the
 * isolate, the thread, and the top of its stacks. For free; NULL if out of memory. */
char *epitaph_compose(const siginfo_t *end, const char *report, const char *verdict);

#endif
