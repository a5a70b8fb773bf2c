/* twin.h: memory that is mapped twice, so that the view in everyday use need not be writable.
 *
 * Both views are reserved whole and never move. Memory is put behind them as it is needed, from the
 * start on. No file backs it, so `ulimit -f` does not bound it. The start may be *borrowed* from a
 * file instead, and so shared with other processes; a page of that is copied before it is first
 * written. A function that fails sets errno. */
#ifndef VM_OS_TWIN_H
#define VM_OS_TWIN_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "os/kept.h"

typedef struct {
    const char *view;
    char *writable;
    size_t capacity;
    int protection; /* Of the view. */
    _Atomic size_t size;
    pthread_mutex_t lock;

    size_t borrowed;
    char *copies;            /* A third view, of the memory that takes the borrowed pages' place. */
    _Atomic bool *is_copied; /* For each borrowed page. */
    _Atomic size_t copied;   /* In bytes. */
    _Atomic bool is_unlocked; /* The borrowed part of the view has had to be made writable. */
} Twin;

/* The capacity is less than what is wanted where address space is short. The view is at `place` if
 * that is free and not NULL. */
bool twin_open(Twin *twin, size_t wanted, int protection, const void *place);

/* Starts a twin that is still empty with a file's pages. */
bool twin_borrow(Twin *twin, FilePages pages);

/* Makes at least the first size bytes usable. Any thread may call. */
bool twin_reach(Twin *twin, size_t size);

/* Where to write the size bytes at a borrowed offset. Never fails. Any thread may call. */
void *twin_own(Twin *twin, size_t offset, size_t size);

#endif
