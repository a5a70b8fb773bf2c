/* moves.h: where the values of one kind of call go, for downcalls and upcalls alike. */
#ifndef VM_JDK_FOREIGN_MOVES_H
#define VM_JDK_FOREIGN_MOVES_H

#include "jdk/foreign/call_block.h"
#include "jdk/native.h"

/* A result that has more than one place passes through a return buffer, with each at its offset. */
typedef struct {
    uint16_t count;
    uint16_t places[MAX_RESULT_PLACES];
    uint8_t offsets[MAX_RESULT_PLACES];
} ResultMoves;

/* NO_PLACE marks an offset into the array that the argument before it is. */
typedef struct {
    ResultMoves result;
    uint16_t stack_words;
    uint16_t count;
    uint16_t places[];
} CallMoves;

/* Prepares the process for native code, and returns zeroed memory of the isolate's ledger that has
 * header_bytes and then a CallMoves. That is filled in from two arrays of VMStorage. NULL means an
 * exception is pending, which names `what` if the isolate lacks allow.jni. */
void *moves_new(Thread *t, const char *what, size_t header_bytes, Handle arguments, Handle results);

#endif
