/* map.h: a hash table whose keys are strings, of structures that embed its nodes.
 *
 * A zeroed map is empty. It owns neither keys nor nodes, and adding cannot fail: without memory
 * to grow, the table only gets slower. It does no locking. */
#ifndef ADMIN_SUPPORT_MAP_H
#define ADMIN_SUPPORT_MAP_H

#include "base/container.h"
#include "base/hash_table.h"

typedef struct {
    HashLink link;
    const char *key;
} MapNode;

typedef struct {
    HashTable table;
} Map;

MapNode *map_find(const Map *map, const char *key);

/* key must be new to the map, and live until the node is removed. */
void map_add(Map *map, MapNode *node, const char *key);

/* Does nothing if node is not in the map. */
void map_remove(Map *map, MapNode *node);

void map_free(Map *map);

#endif
