#include "runtime/timing/records.h"

#include <string.h>
#include <sys/param.h>

#include "os/lock.h"
#include "os/vector.h"
#include "runtime/isolate.h"
#include "runtime/timing/record_stub.h"

enum {
    BLOCK_BYTES = 8 * 1024 - 16,
    /* Bounds on undrained records, for a host that has fallen behind. An isolate may hold
     * MAX_WAITING_BYTES, but only ASSURED_WAITING_BYTES once all together hold
     * MAX_WAITING_BYTES_OF_ALL. */
    MAX_WAITING_BYTES = 64 << 20,
    MAX_WAITING_BYTES_OF_ALL = 128 << 20,
    ASSURED_WAITING_BYTES = 1 << 20,
};

static _Atomic size_t waiting_bytes_of_all;

#define RECORD_TEXTS(X) \
    X(name)             \
    X(loader)           \
    X(loader_parent)    \
    X(module)           \
    X(source)           \
    X(error)            \
    X(thread)           \
    X(loaded_by)        \
    X(link_thread)      \
    X(init_thread)      \
    X(triggered_by)     \
    X(trigger_site)

typedef WaitingRecord Record;
struct WaitingRecord {
    AtollClassRecord fields;
    Record *next;
    uint32_t slot; /* 0 if it will not change again. */
};

typedef struct Block Block;
struct Block {
    Block *next;
    uint64_t data[];
};

/* The records that wait for the host, oldest first, and the blocks that hold them and their text.
 */
typedef struct {
    Record *first;
    Record *last;
    Block *blocks;
    char *room;
    size_t room_bytes;
    size_t total_bytes;
} Waiting;

struct Records {
    Isolate *isolate;
    pthread_mutex_t lock;
    Waiting waiting;
    RecordStub *slots; /* The first is never used. */
    uint32_t slot_count;
    uint32_t slot_capacity;
    uint32_t first_free;
    bool is_quiet; /* The last drain found nothing. */
    _Atomic int64_t last_id;
    _Atomic uint64_t dropped;
};

static void *allocate(Waiting *waiting, size_t size)
{
    size = roundup(size, sizeof(uint64_t));
    if (size > waiting->room_bytes) {
        size_t capacity = MAX(size, BLOCK_BYTES);
        size_t most = waiting_bytes_of_all < MAX_WAITING_BYTES_OF_ALL ? MAX_WAITING_BYTES
                                                                      : ASSURED_WAITING_BYTES;
        Block *block = waiting->total_bytes < most ? malloc(sizeof *block + capacity) : NULL;
        if (!block)
            return NULL;
        block->next = waiting->blocks;
        waiting->blocks = block;
        waiting->room = (char *)block->data;
        waiting->room_bytes = capacity;
        waiting->total_bytes += capacity;
        waiting_bytes_of_all += capacity;
    }
    waiting->room_bytes -= size;
    return waiting->room + waiting->room_bytes;
}

static void free_blocks(const Waiting *waiting)
{
    waiting_bytes_of_all -= waiting->total_bytes;
    for (Block *block = waiting->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
}

Records *records_new(Isolate *isolate)
{
    Records *records = calloc(1, sizeof *records);
    if (records) {
        pthread_mutex_init(&records->lock, NULL);
        records->isolate = isolate;
        records->slot_count = 1;
    }
    return records;
}

void records_destroy(Records *records)
{
    if (!records)
        return;
    free_blocks(&records->waiting);
    for (uint32_t slot = 1; slot < records->slot_count; slot++)
        record_stub_free(&records->slots[slot]);
    free(records->slots);
    pthread_mutex_destroy(&records->lock);
    free(records);
}

AtollClassRecord records_blank(void)
{
    AtollClassRecord r = {0};
    r.size_bytes = r.start_ns = r.loaded_by_id = r.load_ns = r.load_self_ns = ATOLL_NEVER;
    r.link_start_ns = r.link_ns = r.verify_ns = r.prepare_ns = r.resolve_ns = ATOLL_NEVER;
    r.init_start_ns = r.init_ns = r.init_self_ns = r.init_cpu_ns = ATOLL_NEVER;
    r.init_wait_ns = r.triggered_by_id = ATOLL_NEVER;
    return r;
}

int64_t records_next_id(Records *records)
{
    return ++records->last_id;
}

static uint32_t take_slot(Records *records)
{
    uint32_t slot = records->first_free;
    if (slot)
        records->first_free = records->slots[slot].next_free;
    else if (VECTOR_RESERVE(records->slots, records->slot_capacity, records->slot_count + 1))
        slot = records->slot_count++;
    return slot;
}

/* A slot holds a stub, or else points at a record that waits. It has neither if memory ran out. */
static Record *peek_waiting(const RecordStub *slot)
{
    return record_stub_is_empty(slot) ? slot->waiting : NULL;
}

static Record *enqueue(Records *records, uint32_t slot, const AtollClassRecord *fields)
{
    Waiting *waiting = &records->waiting;
    Record *record = allocate(waiting, sizeof *record);
    if (!record) {
        records->dropped++;
        return NULL;
    }
    *record = (Record){.fields = *fields, .slot = slot};
    *(waiting->last ? &waiting->last->next : &waiting->first) = record;
    waiting->last = record;
    if (slot) {
        record_stub_free(&records->slots[slot]);
        records->slots[slot].waiting = record;
    }
    return record;
}

static void enqueue_whole(Records *records, uint32_t slot, const AtollClassRecord *record)
{
    AtollClassRecord copy = *record;
#define COPY(member) copy.member = records_text(records, record->member);
    RECORD_TEXTS(COPY)
#undef COPY
    if (copy.name && copy.loader)
        enqueue(records, slot, &copy);
    else
        records->dropped++;
}

uint32_t records_add(Records *records, const AtollClassRecord *record)
{
    lock_acquire(&records->lock);
    uint32_t slot = take_slot(records);
    if (slot)
        records->slots[slot] = (RecordStub){0};
    enqueue_whole(records, slot, record);
    if (slot && !peek_waiting(&records->slots[slot]))
        records->slots[slot] = record_stub_of(record);
    records_commit(records);
    return slot;
}

void records_add_final(Records *records, const AtollClassRecord *record)
{
    lock_acquire(&records->lock);
    enqueue_whole(records, 0, record);
    records_commit(records);
}

static Record *waiting_record(Records *records, uint32_t slot)
{
    const RecordStub *stub = &records->slots[slot];
    if (record_stub_is_empty(stub)) {
        records->dropped += !stub->waiting;
        return stub->waiting;
    }
    AtollClassRecord change = records_blank();
    record_stub_restore(stub, &change);
    return enqueue(records, slot, &change);
}

AtollClassRecord *records_edit(Records *records, uint32_t slot)
{
    lock_acquire(&records->lock);
    Record *record = waiting_record(records, slot);
    if (record)
        return &record->fields;
    lock_release(&records->lock);
    return NULL;
}

const char *records_text(Records *records, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    char *copy = text ? allocate(&records->waiting, size) : NULL;
    return copy ? memcpy(copy, text, size) : NULL;
}

void records_commit(Records *records)
{
    bool was_quiet = records->is_quiet;
    records->is_quiet = false;
    lock_release(&records->lock);
    if (was_quiet)
        reaper_notify(records->isolate);
}

int64_t records_id(Records *records, uint32_t slot)
{
    lock_acquire(&records->lock);
    const RecordStub *stub = &records->slots[slot];
    AtollClassRecord fields;
    fields.id = peek_waiting(stub) ? stub->waiting->fields.id : ATOLL_NEVER;
    if (!record_stub_is_empty(stub))
        record_stub_restore(stub, &fields);
    lock_release(&records->lock);
    return fields.id;
}

void records_retire(Records *records, uint32_t slot)
{
    lock_acquire(&records->lock);
    Record *record = waiting_record(records, slot);
    if (record) {
        record->fields.state = "unloaded";
        record->slot = 0;
    }
    record_stub_free(&records->slots[slot]);
    records->slots[slot].next_free = records->first_free;
    records->first_free = slot;
    records_commit(records);
}

/* The visits happen outside the lock, so that the host holds up no Java thread. */
bool records_drain(Records *records, AtollRecordVisitor *visit, void *context)
{
    lock_acquire(&records->lock);
    Waiting waiting = records->waiting;
    records->waiting = (Waiting){0};
    records->is_quiet = !waiting.first;
    for (const Record *record = waiting.first; record; record = record->next)
        if (record->slot)
            records->slots[record->slot] = record_stub_of(&record->fields);
    lock_release(&records->lock);

    for (const Record *record = waiting.first; record; record = record->next)
        visit(context, &record->fields);
    free_blocks(&waiting);
    return waiting.first != NULL;
}

uint64_t records_dropped(Records *records)
{
    return records->dropped;
}
