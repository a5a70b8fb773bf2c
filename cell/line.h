/* line.h: the cell's end of its socket. For the courier's thread only.
 *
 * A cell is of no use without its server, so these end the process if the line is broken. */
#ifndef CELL_LINE_H
#define CELL_LINE_H

#include "cell/protocol.h"
#include "cell/wire.h"

typedef struct {
    MessageHead head;
    char *body;
    Wire wire;                 /* Reads the body. */
    int fds[MESSAGE_MOST_FDS]; /* -1 for none. Whoever takes one sets that. */
} Order;

/* Waits for the next message. */
Order line_receive(void);
void order_free(Order *order);

/* Sends what has been written to wire, and frees it. False if memory ran out meanwhile, or it is
 * too large: then nothing is sent. The head's size is filled in here. */
bool line_send(MessageHead head, Wire *wire);

/* Tells the server why the cell cannot go on, and ends it. */
__attribute__((format(printf, 1, 2))) _Noreturn void line_give_up(const char *format, ...);

/* The same for a cell in which native code has closed or replaced those descriptors. */
_Noreturn void line_lament(void);

#endif
