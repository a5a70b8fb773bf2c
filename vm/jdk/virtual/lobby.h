/* lobby.h: where unmounted virtual threads queue for locks.
 *
 * There may be millions, so the queues lie in the heap, where they cost a young collection nothing.
 * A thread has a *ticket*, which stands in one of its object's lines or in none. Unless noted,
 * these functions need the lock of the monitor table, and never collect. */
#ifndef VM_JDK_VIRTUAL_LOBBY_H
#define VM_JDK_VIRTUAL_LOBBY_H

#include "runtime/handle.h"

typedef enum {
    LINE_WAITING, /* In Object.wait. */
    LINE_ENTERING,
    LINE_PARKED, /* For a lock of the library. It is there only so that deadlocks are found. */
} Line;

/* Called without the lock. Also makes room for the ticket. NULL means an exception is pending. */
Object *lobby_new_ticket(Thread *t, Handle thread, Handle object);

Object *ticket_thread(const Thread *t, const Object *ticket);
Object *ticket_object(const Thread *t, const Object *ticket);
/* The line in which it stands, or last stood. */
Line ticket_line(const Thread *t, const Object *ticket);

/* Puts the ticket at the end of that line. It must stand in none. */
void lobby_join(Thread *t, Object *ticket, Line line);
/* Does nothing if it stands in no line. */
void lobby_leave(Thread *t, Object *ticket);

/* NULL if the line is empty. */
Object *lobby_first(Thread *t, Object *object, Line line);

#endif
