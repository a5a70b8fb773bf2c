/* space.h: memory for the immutable half of classes.
 *
 * The bootstrap method area is one append-only space that is mapped twice. Every pointer into it
 * uses the read-only view, and WRITABLE gives the other view to whoever is filling in or publishing
 * something. What lies there must keep to os/kept.h. A private space is a list of blocks that are
 * freed together.
 * All functions are thread-safe. */
#ifndef VM_OS_SPACE_H
#define VM_OS_SPACE_H

#include <stdbool.h>
#include <stddef.h>

#include "os/kept.h"

typedef struct Shelf Shelf;
typedef struct Space Space;

/* The first reserves the bootstrap method area. Then either the second makes it empty, or the third
 * fills it with what an earlier process has saved. They set errno on failure. */
bool space_reserve_method_area(void);
bool space_start_method_area(void);
bool space_borrow_method_area(FilePages saved);

Space *space_method_area(void);
size_t space_method_area_capacity(void);
MemorySpan space_method_area_extent(void);

/* How much of it is still the pages of a file. */
size_t space_method_area_borrowed(void);

/* The first takes its memory from malloc, and the second from a shelf, which may be NULL; see
 * shelf.h. NULL when out of memory. */
Space *space_new_private(void);
Space *space_new_on(Shelf *shelf);

/* Counts as a private space, but takes its memory from the method area and never gives it back. */
Space *space_new_lasting(void);

void space_free(Space *space);
Shelf *space_shelf(const Space *space);

/* Zeroed and aligned to 8 bytes; NULL when out of memory. */
const void *space_alloc(Space *space, size_t size);
const void *space_copy(Space *space, const void *data, size_t size);

/* The same, for what is seldom read once a class has been loaded and its running methods have been
 * linked. Such memory may be on disk while the program is awake. */
const void *space_alloc_cold(Space *space, size_t size);
const void *space_copy_cold(Space *space, const void *data, size_t size);

size_t space_used(const Space *space);

/* The address through which memory from any space may be written. Never store it. The first is for
 * all of an allocation that the caller has just made. The second is good for size bytes of any. */
void *space_writable(const void *address);
void *space_writable_part(const void *address, size_t size);

/* For an element of an older array, use WRITABLE(&array[i]). */
#define WRITABLE(pointer) \
    ((__typeof__(((void)0, *(pointer))) *)space_writable_part(pointer, sizeof *(pointer)))

#endif
