/* figures.h: the figures of a process, and their sums over several. Any thread may call. */
#ifndef CELL_FIGURES_H
#define CELL_FIGURES_H

#include "cell/forms.h"

CellFigures figures_of_process(void);

/* What has happened, which still counts when the process has ended. */
void figures_add_counts(CellFigures *sum, const CellFigures *more);

/* What the process holds now. Its method area and templates are left out: they are mostly the
 * server's own pages, through the cache. */
void figures_add_holdings(CellFigures *sum, const CellFigures *more);

#endif
