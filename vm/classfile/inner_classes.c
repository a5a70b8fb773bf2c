/* The InnerClasses attribute (JVMS 4.7.6).
 *
 * A table that describes one class in two ways, or nests a class inside itself, is no error, but
 * reflection would loop on it. As in HotSpot, the class is then taken to have no such table. */
#include <stdlib.h>
#include <string.h>

#include "classfile/parser.h"

typedef struct {
    const char *name;
    uint16_t inner;
    uint16_t outer;
    uint16_t simple_name;
    uint16_t flags;
    unsigned position;
    unsigned walk; /* Which of has_cycle's walks first came here, counting from 1. */
} Nesting;

static bool parse_nesting(Parser *p, Nesting *entry)
{
    entry->inner =
        parser_index(p, CONSTANT_CLASS, "inner_class_info_index %u has bad constant type");
    entry->outer = parser_u16(p);
    entry->simple_name = parser_u16(p);
    if (p->failed)
        return false;
    entry->name = constant_text(&p->file, entry->inner);
    if (entry->outer && !parser_has(p, entry->outer, CONSTANT_CLASS))
        return parser_reject(p, "outer_class_info_index %u has bad constant type", entry->outer);
    if (entry->outer && *constant_text(&p->file, entry->outer) == '[')
        return parser_reject(p, "Outer class is an array class");
    if (entry->simple_name && !parser_has(p, entry->simple_name, CONSTANT_UTF8))
        return parser_reject(p, "inner_name_index %u has bad constant type", entry->simple_name);
    if (entry->inner == entry->outer)
        return parser_reject(p, "Class is both outer and inner class");
    return parse_class_flags(p, true, &entry->flags);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const Nesting *)left)->name, ((const Nesting *)right)->name);
}

static int compare_nestings(const void *left, const void *right)
{
    const Nesting *a = left;
    const Nesting *b = right;
    if (a->inner == b->inner)
        return a->position < b->position ? -1 : 1;
    int order = compare_names(a, b);
    return order ? order : a->inner - b->inner;
}

/* Of the entries whose inner class is listed again, the earliest in the file; NULL if there is
 * none. Its repeat comes right after it in `sorted`. */
static const Nesting *first_repeated(const Nesting *sorted, size_t count)
{
    const Nesting *first = NULL;
    for (size_t i = 0; i + 1 < count; i++)
        if (sorted[i].inner == sorted[i + 1].inner &&
            (!first || sorted[i].position < first->position))
            first = &sorted[i];
    return first;
}

static bool has_cycle(const ClassFile *file, Nesting *sorted, unsigned count)
{
    for (unsigned walk = 1; walk <= count; walk++) {
        Nesting *entry = &sorted[walk - 1];
        while (entry && !entry->walk) {
            entry->walk = walk;
            Nesting outer = {.name = entry->outer ? constant_text(file, entry->outer) : ""};
            entry = bsearch(&outer, sorted, count, sizeof *sorted, compare_names);
        }
        if (entry && entry->walk == walk)
            return true;
    }
    return false;
}

static void check_nestings(Parser *p, Nesting *entries, unsigned count)
{
    qsort(entries, count, sizeof *entries, compare_nestings);
    const Nesting *twin = first_repeated(entries, count);
    if (twin && p->file.major >= 49 && twin[0].outer == twin[1].outer &&
        twin[0].simple_name == twin[1].simple_name && twin[0].flags == twin[1].flags)
        parser_reject(p, "Duplicate entry in InnerClasses attribute");
    p->file.inner_classes_ambiguous = twin || has_cycle(&p->file, entries, count);
}

bool parse_inner_classes(Parser *p)
{
    unsigned count = parser_u16(p);
    const uint8_t *start = parser_take(p, (size_t)count * 8);
    if (!start || count == 0)
        return !p->failed;
    Nesting *entries = calloc(count, sizeof *entries);
    if (!entries)
        return parser_out_of_memory(p);

    p->at = start;
    for (unsigned i = 0; i < count && parse_nesting(p, &entries[i]); i++)
        entries[i].position = i;
    if (!p->failed)
        check_nestings(p, entries, count);
    free(entries);
    return !p->failed;
}
