/* map.h: a hash table from strings to the structures that embed its nodes.
 *
 * A zeroed map is empty. It owns neither keys nor nodes, and adding cannot fail: without memory
 * to grow, the table only gets slower. It does no locking. */
#ifndef ADMIN_SUPPORT_MAP_H
#define ADMIN_SUPPORT_MAP_H

#include <stddef.h>

/* The structure of which pointer is that member. */
#define CONTAINER_OF(pointer, Type, member) \
    ((Type *)(void *)((char *)(pointer)-offsetof(Type, member)))

typedef struct MapNode {
    struct MapNode *next;
    const char *key;
} MapNode;

typedef struct {
    MapNode **buckets;
    MapNode *only_bucket; /* Used while buckets is NULL. */
    size_t capacity;
    size_t count;
} Map;

MapNode *map_find(Map *map, const char *key);

/* key must be new to the map, and live until the node is removed. */
void map_add(Map *map, MapNode *node, const char *key);

/* Does nothing if node is not in the map. */
void map_remove(Map *map, MapNode *node);

void map_free(Map *map);

#endif
