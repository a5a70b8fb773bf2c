#include "admin/supervisor/timings.h"

#include <stdlib.h>
#include <string.h>

struct StoredTemplate {
    StoredTemplate *next;
    uint64_t vm_id;
    int64_t id;
};

typedef struct {
    Isolate *isolate;
    Totals *totals; /* NULL for a template's classes, which cost the isolate nothing. */
    TableId table;
    Batch *batch;
} Drain;

/* A record comes again each time it changes, but each phase counts once. */
static bool first_sight(Isolate *isolate, int64_t class_id, ClassPhase phase)
{
    size_t bit = (size_t)class_id * PHASE_COUNT + phase;
    size_t byte = bit / CHAR_BIT;
    if (byte >= isolate->observed_size) {
        size_t size = byte + byte / 2 + 16;
        uint8_t *observed = realloc(isolate->observed, size);
        if (!observed)
            return false;
        memset(observed + isolate->observed_size, 0, size - isolate->observed_size);
        isolate->observed = observed;
        isolate->observed_size = size;
    }
    uint8_t mask = (uint8_t)(1U << bit % CHAR_BIT);
    bool first = !(isolate->observed[byte] & mask);
    isolate->observed[byte] |= mask;
    return first;
}

static void take_record(void *context, const AtollClassRecord *record)
{
    Drain *drain = context;
    Isolate *isolate = drain->isolate;
    const int64_t self_ns[PHASE_COUNT] = {
        [PHASE_LOAD] = record->load_self_ns,
        [PHASE_VERIFY] = record->verify_ns,
        [PHASE_PREPARE] = record->prepare_ns,
        [PHASE_INIT] = record->init_self_ns,
    };
    ClassRow row = {isolate->row.id, *record, record->resolve_ns > 0 ? record->resolve_ns : 0};
    for (ClassPhase phase = 0; phase < PHASE_COUNT; phase++) {
        if (self_ns[phase] == ATOLL_NEVER)
            continue;
        row.self_ns += self_ns[phase];
        if (drain->totals && first_sight(isolate, record->id, phase))
            histogram_observe(&drain->totals->phases[phase], self_ns[phase]);
    }
    if (!batch_add(&drain->batch, drain->table, &row))
        isolate->store_dropped++;
}

void timings_drain(Isolate *isolate, Store *store, Totals *totals)
{
    Drain drain = {isolate, totals, TABLE_CLASSES, NULL};
    atoll_isolate_drain_records(isolate->vm, take_record, &drain);
    if (!drain.batch)
        return;
    int64_t count = (int64_t)drain.batch->row_count;
    if (!store_add(store, drain.batch))
        isolate->store_dropped += count;
}

void timings_finish(Isolate *isolate)
{
    free(isolate->observed);
    isolate->observed = NULL;
    isolate->observed_size = 0;
}

void timings_note_template(Isolate *isolate, uint64_t vm_template_id, StoredTemplate **known,
                           Store *store)
{
    StoredTemplate *template = *known;
    while (template && template->vm_id != vm_template_id)
        template = template->next;
    if (!template) {
        template = malloc(sizeof *template);
        if (!template)
            return;
        *template = (StoredTemplate){*known, vm_template_id, isolate->row.id};
        *known = template;
        Drain drain = {isolate, NULL, TABLE_TEMPLATE_CLASSES, NULL};
        atoll_isolate_template_classes(isolate->vm, take_record, &drain);
        if (drain.batch)
            store_add(store, drain.batch);
    }
    isolate->row.template_id = template->id;
}

void timings_free_templates(StoredTemplate *known)
{
    for (StoredTemplate *next; known; known = next) {
        next = known->next;
        free(known);
    }
}
