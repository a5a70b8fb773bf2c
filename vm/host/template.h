/* template.h: heaps in which the class library has booted, for isolates to start from.
 *
 * Options that the boot bakes in select a template. Templates are built on demand, never change,
 * and stay cached for as long as they are in use or the cache has room. */
#ifndef VM_HOST_TEMPLATE_H
#define VM_HOST_TEMPLATE_H

#include "gc/reservation.h"
#include "runtime/isolate.h"

struct Template {
    uint64_t id;
    HeapImage image;
    ClassList classes;
    Ref roots[ROOT_COUNT];
    InternTable strings;
    LoaderCounts loader_counts;
    AtollClassRecord *records; /* Identifies each class that has a class file. */
    uint32_t record_count;
    Space *texts;

    /* The rest is private to the cache in template.c. */
    Template *next; /* The list starts with the most recently used. */
    pthread_mutex_t build_lock;
    char *key; /* Its options, as an argz vector. */
    size_t key_size;
    uint32_t users;
};

/* The template for these options, which the caller must release. NULL if it cannot be built. The
 * calling thread must still share the host's descriptor table. Waits if it has to be built. */
const Template *template_acquire(const Options *options, AtollError *error);
void template_release(const Template *template);

/* Drops an idle template, but not the one last used. False if there is none. */
bool template_shed(void);

/* Adds the number of templates and the size of their images. */
void template_count(AtollInfo *info);

#endif
