/* descriptors.h: the open descriptors of a snapshot. A restored program has each under its old
 * number.
 *
 * descriptors_survey.c asks the kernel what they are, so no native keeps a record for this.
 * descriptors_rebuild.c makes their like. Both need one of the isolate's own threads. */
#ifndef VM_HOST_SNAPSHOT_DESCRIPTORS_H
#define VM_HOST_SNAPSHOT_DESCRIPTORS_H

#include "base/socket_address.h"
#include "host/snapshot/files.h"
#include "os/socket_swap.h"

typedef enum {
    DESCRIPTOR_INPUT,  /* The standard input that the spec gives. */
    DESCRIPTOR_OUTPUT, /* A copy of the standard stream `partner`. */
    DESCRIPTOR_FILE,   /* Its items are its locks. */
    DESCRIPTOR_PIPE,
    DESCRIPTOR_EVENT,
    DESCRIPTOR_EPOLL,   /* Its items are what it waits for. */
    DESCRIPTOR_WATCHER, /* Its items are its watches. */
    DESCRIPTOR_SOCKET,  /* A listener, a datagram socket, or one that is not in use yet. */
    DESCRIPTOR_LOOP,    /* One end of a connection to itself. */
    DESCRIPTOR_CLOSED,  /* A connection to somebody else. */
} DescriptorKind;

/* A lock's type, start and length; a descriptor's number, events and data; or a watch's number,
 * mask and opening. */
typedef struct {
    int32_t number;
    uint64_t first;
    uint64_t second;
} DescriptorItem;

typedef struct {
    int family;
    int type;
    int backlog; /* Negative unless it listens. */
    bool is_bound;
    bool is_fixed; /* The program has chosen its port. */
    bool is_connected;
    bool is_shut;  /* One end of a loop, which has sent its last. */
    Address local; /* As the program sees it. */
    Address peer;
    SocketOptions options;
} SavedSocket;

/* After it come its items, and the bytes that wait to be read from it. */
typedef struct {
    int fd;
    DescriptorKind kind;
    int flags;
    int partner;       /* The other end of a pipe or loop; or -1. */
    uint64_t position; /* For an event, its count; while a pipe is surveyed, its inode. */
    uint32_t opening;
    uint32_t item_count;
    uint32_t unread;
    SavedSocket socket;
} SavedDescriptor;

/* The next record of PART_DESCRIPTORS. `items` and `unread` lie in the part, and are not aligned.
 */
typedef struct {
    SavedDescriptor saved;
    const char *items;
    const char *unread;
} DescriptorRecord;

static inline DescriptorRecord descriptor_record_read(InBytes *in)
{
    DescriptorRecord record;
    in_bytes_copy(in, &record.saved, sizeof record.saved);
    record.items = in_bytes_take(in, record.saved.item_count * sizeof(DescriptorItem));
    record.unread = in_bytes_take(in, record.saved.unread);
    return record;
}

bool descriptors_survey(SnapshotDraft *draft);

/* If the first fails, none is left open. It binds the listeners, and the second has them listen;
 * that returns 0 or an errno value. checked_at is when files_check began, by the wall clock. */
bool descriptors_rebuild(Thread *t, InBytes part, const FileList *files, int64_t checked_at,
                         Obstacle *obstacle);
int descriptors_listen(Thread *t, InBytes part);

#endif
