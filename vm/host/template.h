/* template.h: heaps in which the class library has booted, for isolates to start from.
 *
 * Options that the boot bakes in select a template. Templates are built on demand, never change,
 * and stay cached for as long as they are in use or the cache has room. */
#ifndef VM_HOST_TEMPLATE_H
#define VM_HOST_TEMPLATE_H

#include "gc/reservation.h"
#include "runtime/isolate.h"

struct Template {
    uint64_t id;       /* Unique in the process. */
    uint64_t key_hash; /* The same in every process with this JDK, and never 0. */
    uint64_t lineage;  /* Random. It stays with the image, also in a cache file or a snapshot. */
    HeapImage image;
    ClassList classes;
    Ref roots[ROOT_COUNT];
    InternTable strings;
    LoaderCounts loader_counts;
    const AtollClassRecord *records; /* Identifies each class that has a class file. */
    uint32_t record_count;
    Space *space; /* Holds the records, and the tables of the image and the strings. */

    /* The rest is private to the cache in template.c. */
    Template *next; /* The list starts with the most recently used. */
    pthread_mutex_t build_lock;
    char *key; /* Its options, as an argz vector. */
    size_t key_size;
    uint32_t users;
    bool is_lasting;
    bool is_shell;
};

/* The template for these options, which the caller must release. NULL if it cannot be built. The
 * calling thread must still share the host's descriptor table. Waits if it has to be built. */
const Template *template_acquire(const Options *options, AtollError *error);
void template_retain(const Template *template);
void template_release(const Template *template);

/* For a cache file. The first builds the process's first template, with all that it has but its
 * heap in the method area. The second notes that template in KEPT variables, and the third makes it
 * the first of a later process, with a descriptor of its own. They fail when out of memory. */
const Template *template_acquire_lasting(const char *key, size_t key_size);
bool template_save(const Template *template);
bool template_restore(const char *key, size_t key_size, FilePages heap);

/* For snapshots, each of which has its template's image. Isolates of one lineage share compiled
 * code, and so must have the same template. The first finds it, or is NULL. The second makes a
 * *shell* of one, with no image and no records, and becomes a user of its classes; that is NULL
 * when out of memory. The caller must release either. */
const Template *template_of_lineage(uint64_t lineage);
const Template *template_make_shell(uint64_t lineage, const ClassList *classes,
                                    const InternTable *strings);

/* Drops an idle template, but not the one last used. False if there is none. */
bool template_shed(void);

/* Adds the number of templates and the size of their images. */
void template_count(AtollInfo *info);

/* The size of the image that is the pages of a cache file, if there is one. */
size_t template_borrowed_bytes(void);

#endif
