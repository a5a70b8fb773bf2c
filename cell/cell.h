/* cell.h: a process that hosts isolates for the server that has started it (protocol.h). */
#ifndef CELL_CELL_H
#define CELL_CELL_H

/* The word after the executable's name, with which the server starts a cell. */
#define CELL_COMMAND "cell"

/* Returns only if no server has started this process. trim_malloc is as in AtollOptions. */
void cell_serve(void (*trim_malloc)(void));

#endif
