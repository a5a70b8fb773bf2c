#include "isolate/records.h"

#include <pthread.h>

#include "isolate/texts.h"
#include "os/vector.h"

/* Records of unloaded classes that may wait for a host that has fallen behind. */
enum { MAX_RETIRED = 100000 };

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

typedef struct Record Record;
struct Record {
    AtollClassRecord fields;
    Record *next_changed;
    Record *previous_changed;
    bool is_retired;
};

typedef struct {
    Record *record;
    uint32_t next_free;
} RecordSlot;

struct Records {
    pthread_mutex_t lock;
    Texts texts;
    RecordSlot *slots; /* The first is never used. */
    uint32_t slot_count;
    uint32_t slot_capacity;
    uint32_t first_free;
    uint32_t retired;
    Record changed; /* The head of a ring, oldest first. */
    _Atomic int64_t last_id;
    _Atomic uint64_t dropped;
    bool is_drained;
};

Records *records_new(bool is_drained)
{
    Records *records = calloc(1, sizeof *records);
    if (records) {
        pthread_mutex_init(&records->lock, NULL);
        records->changed.next_changed = records->changed.previous_changed = &records->changed;
        records->slot_count = 1;
        records->is_drained = is_drained;
    }
    return records;
}

static void mark_changed(Records *records, Record *record)
{
    if (record->next_changed)
        return;
    record->next_changed = &records->changed;
    record->previous_changed = records->changed.previous_changed;
    record->previous_changed->next_changed = record;
    records->changed.previous_changed = record;
}

static void unmark(Record *record)
{
    record->previous_changed->next_changed = record->next_changed;
    record->next_changed->previous_changed = record->previous_changed;
    record->next_changed = NULL;
}

static void free_record(Records *records, Record *record)
{
#define DROP(member) texts_drop(&records->texts, record->fields.member);
    RECORD_TEXTS(DROP)
#undef DROP
    free(record);
}

void records_destroy(Records *records)
{
    if (!records)
        return;
    for (Record *each = records->changed.next_changed, *next = NULL; each != &records->changed;
         each = next) {
        next = each->next_changed;
        if (each->is_retired)
            free(each);
    }
    for (uint32_t i = 1; i < records->slot_count; i++)
        free(records->slots[i].record);
    free(records->slots);
    texts_destroy(&records->texts);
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

uint32_t records_add(Records *records, const AtollClassRecord *record)
{
    Record *copy = malloc(sizeof *copy);
    pthread_mutex_lock(&records->lock);
    uint32_t slot = copy ? take_slot(records) : 0;
    if (slot) {
        *copy = (Record){.fields = *record};
#define HOLD(member) copy->fields.member = texts_hold(&records->texts, record->member);
        RECORD_TEXTS(HOLD)
#undef HOLD
        records->slots[slot].record = copy;
        mark_changed(records, copy);
    } else {
        free(copy);
        records->dropped++;
    }
    pthread_mutex_unlock(&records->lock);
    return slot;
}

AtollClassRecord *records_edit(Records *records, uint32_t slot)
{
    pthread_mutex_lock(&records->lock);
    mark_changed(records, records->slots[slot].record);
    return &records->slots[slot].record->fields;
}

void records_set_text(Records *records, const char **member, const char *text)
{
    texts_drop(&records->texts, *member);
    *member = texts_hold(&records->texts, text);
}

void records_commit(Records *records)
{
    pthread_mutex_unlock(&records->lock);
}

int64_t records_id(Records *records, uint32_t slot)
{
    pthread_mutex_lock(&records->lock);
    int64_t id = records->slots[slot].record->fields.id;
    pthread_mutex_unlock(&records->lock);
    return id;
}

void records_retire(Records *records, uint32_t slot)
{
    records_edit(records, slot)->state = "unloaded";
    Record *record = records->slots[slot].record;
    records->slots[slot] = (RecordSlot){NULL, records->first_free};
    records->first_free = slot;
    if (records->is_drained && records->retired < MAX_RETIRED) {
        record->is_retired = true;
        records->retired++;
    } else {
        records->dropped += records->is_drained;
        unmark(record);
        free_record(records, record);
    }
    records_commit(records);
}

void records_drain(Records *records, AtollRecordVisitor *visit, void *context)
{
    pthread_mutex_lock(&records->lock);
    for (Record *record = records->changed.next_changed, *next = NULL; record != &records->changed;
         record = next) {
        next = record->next_changed;
        unmark(record);
        if (record->fields.name && record->fields.loader)
            visit(context, &record->fields);
        else
            records->dropped++;
        if (record->is_retired)
            free_record(records, record);
    }
    records->retired = 0;
    pthread_mutex_unlock(&records->lock);
}

uint64_t records_dropped(Records *records)
{
    return records->dropped;
}
