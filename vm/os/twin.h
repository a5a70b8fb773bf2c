/* twin.h: memory that is mapped twice, so that the view in everyday use need not be writable.
 *
 * Both views are reserved whole and never move. Memory is put behind them as it is needed, from the
 * start on. No file backs it, so `ulimit -f` does not bound it. A function that fails sets
 * errno. */
#ifndef VM_OS_TWIN_H
#define VM_OS_TWIN_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *view;
    char *writable;
    size_t capacity;
    int protection; /* Of the view. */
    _Atomic size_t size;
    pthread_mutex_t lock;
} Twin;

/* The capacity is less than what is wanted where address space is short. */
bool twin_open(Twin *twin, size_t wanted, int protection);

/* Makes at least the first size bytes usable. Any thread may call. */
bool twin_reach(Twin *twin, size_t size);

#endif
