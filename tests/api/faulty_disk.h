/* faulty_disk.h: how a test steers faulty_disk.c, a library that it preloads into the server. */
#ifndef TESTS_API_FAULTY_DISK_H
#define TESTS_API_FAULTY_DISK_H

#include <stdbool.h>
#include <stdint.h>

/* The name of a file that both processes map, and of the variable that has its path. */
#define FAULTY_DISK_FILE "DISK_FAULTS"

/* Writes and syncs of the database are numbered from 0, and those in a range fail with error. */
typedef struct {
    _Atomic int64_t next;
    _Atomic int64_t first_failure;
    _Atomic int64_t last_failure;
    _Atomic int error;

    _Atomic int64_t free_bytes; /* Unless 0, what statvfs says. */
    _Atomic bool holds_dumps;   /* The first write of a heap dump waits while this is set. */
    _Atomic int dumps;          /* How many have come to that write. */

    /* A snapshot's file is synced, and then its label. These syncs are numbered from 1. */
    _Atomic int snapshot_syncs;
    _Atomic int failing_snapshot_sync;
    _Atomic int held_snapshot_sync;
} DiskFaults;

#endif
