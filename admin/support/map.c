#include "admin/support/map.h"

#include <string.h>

/* FNV-1a */
static uint32_t hash_key(const char *key)
{
    uint32_t hash = UINT32_C(2166136261);
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * UINT32_C(16777619);
    return hash;
}

static uint32_t hash_node(const HashLink *link)
{
    return hash_key(CONTAINER_OF(link, const MapNode, link)->key);
}

MapNode *map_find(const Map *map, const char *key)
{
    for (HashLink *link = hash_table_chain(&map->table, hash_key(key)); link; link = link->next) {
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
    hash_table_add(&map->table, &node->link, hash_key(key));
}

void map_remove(Map *map, MapNode *node)
{
    if (node->key)
        hash_table_remove(&map->table, &node->link, hash_key(node->key));
    node->key = NULL;
}

void map_free(Map *map)
{
    hash_table_free(&map->table);
}
