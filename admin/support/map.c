#include "admin/support/map.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static MapNode **bucket_of(Map *map, const char *key)
{
    if (!map->buckets)
        return &map->only_bucket;
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * UINT64_C(0x100000001b3);
    return &map->buckets[hash & (map->capacity - 1)];
}

static void link_node(Map *map, MapNode *node)
{
    MapNode **bucket = bucket_of(map, node->key);
    node->next = *bucket;
    *bucket = node;
}

static void move_chain(Map *map, MapNode *node)
{
    for (MapNode *next; node; node = next) {
        next = node->next;
        link_node(map, node);
    }
}

static void grow(Map *map)
{
    Map larger = {.capacity = map->capacity ? map->capacity * 2 : 64, .count = map->count};
    larger.buckets = calloc(larger.capacity, sizeof(MapNode *));
    if (!larger.buckets)
        return;
    move_chain(&larger, map->only_bucket);
    for (size_t i = 0; i < map->capacity; i++)
        move_chain(&larger, map->buckets[i]);
    free(map->buckets);
    *map = larger;
}

MapNode *map_find(Map *map, const char *key)
{
    MapNode *node = *bucket_of(map, key);
    while (node && strcmp(node->key, key) != 0)
        node = node->next;
    return node;
}

void map_add(Map *map, MapNode *node, const char *key)
{
    if (map->count >= map->capacity)
        grow(map);
    node->key = key;
    link_node(map, node);
    map->count++;
}

void map_remove(Map *map, MapNode *node)
{
    if (!node->key)
        return;
    MapNode **link = bucket_of(map, node->key);
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    node->key = NULL;
    map->count--;
}

void map_free(Map *map)
{
    free(map->buckets);
    *map = (Map){0};
}
