#include "base/container.h"
#include "base/hash_table.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { ITEMS = 1000, HASHES = 300 };

typedef struct {
    uint32_t number;
    HashLink link;
} Numbered;

static uint32_t number_of(const HashLink *link)
{
    return CONTAINER_OF(link, const Numbered, link)->number;
}

/* Several numbers have each hash, and several hashes have each chain. */
static uint32_t hash_number(uint32_t number)
{
    return number % HASHES * 8;
}

static uint32_t hash_item(const HashLink *link)
{
    return hash_number(number_of(link));
}

static void add_numbers(HashTable *table, uint32_t from, uint32_t to, bool grows)
{
    for (uint32_t number = from; number < to; number++) {
        Numbered *item = malloc(sizeof *item);
        cr_assert(item && (!grows || hash_table_make_room(table, hash_item)));
        item->number = number;
        hash_table_add(table, &item->link, hash_number(number));
    }
}

static HashLink *find(const HashTable *table, uint32_t number)
{
    HashLink *link = hash_table_chain(table, hash_number(number));
    while (link && number_of(link) != number)
        link = link->next;
    return link;
}

static bool free_multiples(HashLink *link, void *divisor)
{
    if (number_of(link) % *(uint32_t *)divisor != 0)
        return false;
    free(CONTAINER_OF(link, Numbered, link));
    return true;
}

static void expect_all_but_multiples(const HashTable *table, uint32_t divisor)
{
    size_t count = 0;
    for (uint32_t number = 0; number < ITEMS; number++) {
        cr_assert_eq(find(table, number) != NULL, number % divisor != 0, "%u", number);
        count += number % divisor != 0;
    }
    cr_assert_eq(table->count, count);
}

static void empty_and_free(HashTable *table)
{
    hash_table_sweep(table, free_multiples, &(uint32_t){1});
    expect_all_but_multiples(table, 1);
    hash_table_free(table);
}

Test(hash_table, a_zeroed_or_freed_table_is_empty)
{
    HashTable table = {0};
    empty_and_free(&table);
    add_numbers(&table, 0, ITEMS, true);
    empty_and_free(&table);
    cr_assert(!table.capacity && !hash_table_chain(&table, 0));
}

Test(hash_table, it_grows_to_between_one_and_two_chains_for_each_item)
{
    HashTable table = {0};
    add_numbers(&table, 0, 64, true);
    for (uint32_t number = 64; number < ITEMS; number++) {
        add_numbers(&table, number, number + 1, true);
        cr_assert(table.count <= table.capacity && table.capacity < 2 * table.count);
    }
    empty_and_free(&table);
}

/* The first items are added as if there had been no memory to grow. */
Test(hash_table, items_with_one_hash_keep_their_order_as_it_grows)
{
    HashTable table = {0};
    add_numbers(&table, 0, ITEMS / 2, false);
    add_numbers(&table, ITEMS / 2, ITEMS, true);
    for (uint32_t first = 0; first < HASHES; first++) {
        uint32_t expected = first;
        for (HashLink *link = hash_table_chain(&table, hash_number(first)); link;
             link = link->next) {
            if (hash_item(link) == hash_number(first)) {
                cr_assert_eq(number_of(link), expected);
                expected += HASHES;
            }
        }
        cr_assert_geq(expected, ITEMS);
    }
    empty_and_free(&table);
}

Test(hash_table, removing_an_item_leaves_the_others)
{
    for (int grows = 0; grows <= 1; grows++) {
        HashTable table = {0};
        add_numbers(&table, 0, ITEMS, grows);
        for (uint32_t number = 0; number < ITEMS; number += 7) {
            HashLink *link = find(&table, number);
            hash_table_remove(&table, link, hash_number(number));
            free(CONTAINER_OF(link, Numbered, link));
        }
        expect_all_but_multiples(&table, 7);
        empty_and_free(&table);
    }
}

Test(hash_table, a_sweep_removes_what_it_is_told_to)
{
    for (int grows = 0; grows <= 1; grows++) {
        HashTable table = {0};
        add_numbers(&table, 0, ITEMS, grows);
        hash_table_sweep(&table, free_multiples, &(uint32_t){7});
        expect_all_but_multiples(&table, 7);
        empty_and_free(&table);
    }
}
