/* space.h: memory for the immutable half of classes.
 *
 * The bootstrap method area is one append-only space that is mapped twice. Every pointer into it
 * uses the read-only view, and space_writable gives the other view to whoever is filling in or
 * publishing something. A private space is a list of blocks that are freed together.
 * All functions are thread-safe. */
#ifndef VM_OS_SPACE_H
#define VM_OS_SPACE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Shelf Shelf;
typedef struct Space Space;

/* Maps the bootstrap method area. Sets errno on failure. */
bool space_map_method_area(void);
Space *space_method_area(void);
size_t space_method_area_capacity(void);

/* The first takes its memory from malloc, and the second from a shelf, which may be NULL; see
 * shelf.h. NULL when out of memory. */
Space *space_new_private(void);
Space *space_new_on(Shelf *shelf);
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

/* The address through which memory from any space may be written. Never store it. */
void *space_writable(const void *address);

#define WRITABLE(pointer) ((__typeof__(((void)0, *(pointer))) *)space_writable(pointer))

#endif
