/* precedence.h: how soon the kernel lets a thread run when it wakes, at an unchanged share of the
 * processor. These are the hints that need no privilege; a kernel may ignore them. */
#ifndef VM_OS_PRECEDENCE_H
#define VM_OS_PRECEDENCE_H

typedef enum {
    PRECEDENCE_INHERITED, /* Whatever the thread has from the one that started it. */
    PRECEDENCE_PROMPT,    /* For a thread that does little, and on which others depend. */
    PRECEDENCE_NORMAL,
    PRECEDENCE_PATIENT, /* It gives way to any thread that wakes. */
} Precedence;

/* For the calling thread. */
void precedence_set(Precedence precedence);

#endif
