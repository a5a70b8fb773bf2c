/* container.h: from a member of a structure back to the structure. */
#ifndef BASE_CONTAINER_H
#define BASE_CONTAINER_H

#include <stddef.h>

/* The structure of which pointer is that member. */
#define CONTAINER_OF(pointer, Type, member) \
    ((Type *)(void *)((char *)(pointer)-offsetof(Type, member)))

#endif
