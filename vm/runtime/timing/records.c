#include "runtime/timing/records.h"

#include <string.h>
#include <sys/param.h>

#include "base/vector.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/thread.h"
#include "runtime/timing/record_stub.h"
#include "runtime/timing/stack_table.h"

enum {
    BLOCK_BYTES = 8 * 1024 - 16,
    /* Bounds on undrained records, for a host that has fallen behind. An isolate may hold
     * MAX_WAITING_BYTES, but only ASSURED_WAITING_BYTES once all together hold
     * MAX_WAITING_BYTES_OF_ALL. */
    MAX_WAITING_BYTES = 64 << 20,
    MAX_WAITING_BYTES_OF_ALL = 128 << 20,
    ASSURED_WAITING_BYTES = 1 << 20,
    MAX_STACK_LOG_BYTES = 16 << 20, /* Later records have no stacks. */
};

static _Atomic size_t waiting_bytes_of_all;

#define OPTIONAL_TEXTS(X) \
    X(loader_parent)      \
    X(module)             \
    X(source)             \
    X(error)              \
    X(thread)             \
    X(loaded_by)          \
    X(link_thread)        \
    X(init_thread)        \
    X(triggered_by)       \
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
    OutBytes stacks;
} Waiting;

typedef struct {
    uint32_t slot;
    uint32_t thread; /* Its serial. */
    Moment start;
} OpenInitializer;

struct Records {
    Isolate *isolate;
    pthread_mutex_t lock;
    Waiting waiting;
    RecordStub *slots; /* The first is never used. */
    uint32_t slot_count;
    uint32_t slot_capacity;
    uint32_t first_free;
    bool is_quiet; /* The last drain found nothing. */
    uint64_t drained_stack_bytes;
    OpenInitializer *open; /* In the order in which they began. */
    uint32_t open_count;
    uint32_t open_capacity;

    pthread_mutex_t stacks_lock; /* Its holder may wait for a page. Taken before `lock`. */
    StackTable stacks;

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

static void free_waiting(Waiting *waiting)
{
    out_bytes_free(&waiting->stacks);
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
        pthread_mutex_init(&records->stacks_lock, NULL);
        records->isolate = isolate;
        records->slot_count = 1;
    }
    return records;
}

void records_destroy(Records *records)
{
    if (!records)
        return;
    free_waiting(&records->waiting);
    for (uint32_t slot = 1; slot < records->slot_count; slot++)
        record_stub_free(&records->slots[slot]);
    free(records->slots);
    free(records->open);
    stack_table_free(&records->stacks);
    pthread_mutex_destroy(&records->stacks_lock);
    pthread_mutex_destroy(&records->lock);
    free(records);
}

AtollClassRecord records_blank(void)
{
    AtollClassRecord r = {0};
    r.size_bytes = r.start_ns = r.loaded_by_id = r.load_ns = r.load_self_ns = ATOLL_NEVER;
    r.link_start_ns = r.link_ns = r.verify_ns = r.prepare_ns = r.resolve_ns = ATOLL_NEVER;
    r.init_start_ns = r.init_ns = r.init_self_ns = r.init_cpu_ns = ATOLL_NEVER;
    r.transform_ns = r.init_wait_ns = r.triggered_by_id = ATOLL_NEVER;
    r.thread_id = r.link_thread_id = r.init_thread_id = r.load_stack = r.init_stack = ATOLL_NEVER;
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
    record->fields = *fields;
    record->next = NULL;
    record->slot = slot;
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
    const char *name = records_text(records, record->name);
    const char *loader = records_text(records, record->loader);
    if (!name || !loader) {
        records->dropped++;
        return;
    }
    Record *copy = enqueue(records, slot, record);
    if (!copy)
        return;
    copy->fields.name = name;
    copy->fields.loader = loader;
#define COPY(member) copy->fields.member = records_text(records, record->member);
    OPTIONAL_TEXTS(COPY)
#undef COPY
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

/* Sets the id and self_ns of record, and perhaps more of what a stub remembers. */
static void recall(const Records *records, uint32_t slot, AtollClassRecord *record)
{
    const RecordStub *stub = &records->slots[slot];
    record->id = peek_waiting(stub) ? stub->waiting->fields.id : ATOLL_NEVER;
    record->self_ns = peek_waiting(stub) ? stub->waiting->fields.self_ns : 0;
    if (!record_stub_is_empty(stub))
        record_stub_restore(stub, record);
}

int64_t records_id(Records *records, uint32_t slot)
{
    AtollClassRecord fields;
    lock_acquire(&records->lock);
    recall(records, slot, &fields);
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

/* Under stacks_lock. Past the limit, or after a loss, the table fails and so numbers no more. */
static void hand_over_stacks(Records *records)
{
    OutBytes *news = &records->stacks.log;
    if (!news->size || news->has_failed)
        return;
    lock_acquire(&records->lock);
    OutBytes *waiting = &records->waiting.stacks;
    out_bytes_add(waiting, news->data, news->size);
    out_bytes_free(news);
    news->has_failed =
        waiting->has_failed || records->drained_stack_bytes + waiting->size > MAX_STACK_LOG_BYTES;
    records_commit(records);
}

int64_t records_stack(Records *records, FrameIterator innermost)
{
    lock_acquire(&records->stacks_lock);
    uint32_t stack = stack_table_add(&records->stacks, innermost);
    hand_over_stacks(records);
    lock_release(&records->stacks_lock);
    return stack ? (int64_t)stack : ATOLL_NEVER;
}

void records_settle_stacks(Records *records)
{
    lock_acquire(&records->stacks_lock);
    stack_table_settle(&records->stacks);
    hand_over_stacks(records);
    lock_release(&records->stacks_lock);
}

void records_open_initializer(Records *records, uint32_t slot, const Thread *t, Moment start)
{
    lock_acquire(&records->lock);
    if (VECTOR_RESERVE(records->open, records->open_capacity, records->open_count + 1))
        records->open[records->open_count++] = (OpenInitializer){slot, t->serial, start};
    lock_release(&records->lock);
}

void records_close_initializer(Records *records, uint32_t slot)
{
    lock_acquire(&records->lock);
    uint32_t after = records->open_count;
    while (after && records->open[after - 1].slot != slot)
        after--;
    if (after) {
        OpenInitializer *open = &records->open[after - 1];
        memmove(open, open + 1, (records->open_count-- - after) * sizeof *open);
    }
    lock_release(&records->lock);
}

/* The self time of each ends, for now, where the next one inside it began. */
static void visit_open_of(const Records *records, const Thread *t, AtollRecordVisitor *visit,
                          void *context)
{
    int64_t now = clock_now();
    Moment inner = {.at = now, .counted = t->timeline.counted};
    for (uint32_t i = records->open_count; i-- > 0;) {
        const OpenInitializer *open = &records->open[i];
        if (open->thread != t->serial)
            continue;
        AtollClassRecord change = records_blank();
        recall(records, open->slot, &change);
        change.init_start_ns = open->start.at - records->isolate->started_at;
        change.init_ns = now - open->start.at;
        change.init_self_ns =
            MAX(inner.at - open->start.at - (inner.counted - open->start.counted), 0);
        change.self_ns += change.init_self_ns;
        inner = open->start;
        if (change.id != ATOLL_NEVER)
            visit(context, &change);
    }
}

void records_visit_open(Records *records, AtollRecordVisitor *visit, void *context)
{
    Isolate *isolate = records->isolate;
    lock_acquire(&isolate->threads.lock);
    lock_acquire(&records->lock);
    EACH_THREAD (thread, isolate)
        visit_open_of(records, thread, visit, context);
    lock_release(&records->lock);
    lock_release(&isolate->threads.lock);
}

/* The visits happen outside the lock, so that the host holds up no Java thread. */
bool records_drain(Records *records, AtollRecordVisitor *visit, AtollStacksVisitor *visit_stacks,
                   void *context)
{
    lock_acquire(&records->lock);
    Waiting waiting = records->waiting;
    uint64_t position = records->drained_stack_bytes;
    records->drained_stack_bytes += waiting.stacks.size;
    records->waiting = (Waiting){0};
    records->is_quiet = !waiting.first;
    for (const Record *record = waiting.first; record; record = record->next)
        if (record->slot)
            records->slots[record->slot] = record_stub_of(&record->fields);
    lock_release(&records->lock);

    for (const Record *record = waiting.first; record; record = record->next)
        visit(context, &record->fields);
    if (waiting.stacks.size)
        visit_stacks(context, position, waiting.stacks.data, waiting.stacks.size);
    free_waiting(&waiting);
    return waiting.first != NULL;
}

uint64_t records_dropped(Records *records)
{
    return records->dropped;
}
