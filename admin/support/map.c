#include "admin/support/map.h"

#include "base/hash.h"

#include <string.h>

static uint32_t hash_node(const HashLink *link)
{
    return hash_text(HASH_START, CONTAINER_OF(link, const MapNode, link)->key);
}

MapNode *map_find(const Map *map, const char *key)
{
    for (HashLink *link = hash_table_chain(&map->table, hash_text(HASH_START, key)); link;
         link = link->next) {
        MapNode *node = CONTAINER_OF(link, MapNode, link);
        if (strcmp(node->key, key) == 0)
            return node;
    }
    return NULL;
}

void map_add(Map *map, MapNode *node, const char *key)
{
    hash_table_make_room(&map->table, hash_node);
    node->key = key;
    hash_table_add(&map->table, &node->link, hash_text(HASH_START, key));
}

void map_remove(Map *map, MapNode *node)
{
    if (node->key)
        hash_table_remove(&map->table, &node->link, hash_text(HASH_START, node->key));
    node->key = NULL;
}

void map_free(Map *map)
{
    hash_table_free(&map->table);
}
