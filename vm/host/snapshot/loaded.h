/* loaded.h: a snapshot in the process that restores it: its classes, and its heap with their ids.
 *
 * All copies map that heap, and so share the pages that they do not write. The most recently used
 * stay loaded for a while. One that has been dropped has no heap to give any more, but lasts while
 * isolates use its other parts. Any thread that shares the host's descriptors may call these. They
 * wait for the disk. */
#ifndef VM_HOST_SNAPSHOT_LOADED_H
#define VM_HOST_SNAPSHOT_LOADED_H

#include "classes/constraints.h"
#include "gc/reservation.h"
#include "host/snapshot/archive.h"
#include "host/snapshot/files.h"
#include "host/snapshot/state.h"

#include <sys/stat.h>

struct LoadedSnapshot {
    /* These are set once it is open. */
    Snapshot kept;
    StateTables state;
    FileList files;

    /* And these once it is whole. */
    NumberedClasses numbered;
    ClassList classes; /* Those that have a state, from the template's on. */
    const Template *template;
    HeapImage image;
    SavedConstraints constraints;
    ProfileSeeds *seeds;
    ShelfUse *shelves;
    uint32_t shelf_count;

    /* The rest is private to loaded.c. */
    LoadedSnapshot *next; /* The list starts with the most recently used. */
    struct stat identity;
    uint64_t checksum;
    pthread_mutex_t load_lock;
    uint32_t users;
    uint32_t mappers; /* Those among them that may yet map its heap. */
    _Atomic int64_t used_at;
    bool is_listed;
    _Atomic bool is_open;
    _Atomic bool is_whole;
    Obstacle failure; /* Under load_lock. */
};

/* Reads the small parts, unless they are there. The caller must call loaded_end_mapping and then
 * loaded_release, unless the result is NULL. */
LoadedSnapshot *loaded_open(const Archive *archive, Obstacle *obstacle);
bool loaded_complete(LoadedSnapshot *loaded, const Archive *archive, Obstacle *obstacle);
void loaded_end_mapping(LoadedSnapshot *loaded);
void loaded_release(LoadedSnapshot *loaded);

/* Its heap, divided among the isolates that were restored from it. */
size_t loaded_bytes_for_each_user(const LoadedSnapshot *loaded);

/* The first says that an isolate still maps its heap. The second drops one that has been of no use
 * for long, and is false if there is none. */
void loaded_note_use(LoadedSnapshot *loaded);
bool loaded_expire(void);

/* Drops the one that was used longest ago. False if there is none. */
bool loaded_shed(void);

#endif
