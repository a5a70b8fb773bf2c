#include "admin/supervisor/timings.h"

#include "admin/supervisor/artifacts.h"

#include <stdlib.h>

struct StoredTemplate {
    StoredTemplate *next;
    uint64_t vm_id;
    int64_t id;
};

typedef struct {
    Run *run;
    Totals *totals; /* NULL for a template's classes, and for times that are not final. */
    TableId table;
    int64_t max_id;
    Batch *batch;
    Batch *stacks;
} Drain;

static void take_record(void *context, const AtollClassRecord *record)
{
    Drain *drain = context;
    Run *run = drain->run;
    const int64_t self_ns[PHASE_COUNT] = {
        [PHASE_LOAD] = record->load_self_ns,
        [PHASE_VERIFY] = record->verify_ns,
        [PHASE_PREPARE] = record->prepare_ns,
        [PHASE_INIT] = record->init_self_ns,
    };
    for (ClassPhase phase = 0; drain->totals && phase < PHASE_COUNT; phase++) {
        if (self_ns[phase] != ATOLL_NEVER)
            histogram_observe(&drain->totals->phases[phase], self_ns[phase]);
    }
    Path source;
    ClassRow row = {run->row.id, *record};
    row.record.source = artifact_source(record->source, run->row.program_id, &source);
    if (record->id > drain->max_id)
        run->store_dropped += record->name != NULL;
    else if (!batch_add(&drain->batch, drain->table, &row))
        run->store_dropped++;
}

static void take_stacks(void *context, uint64_t position, const char *data, size_t size)
{
    Drain *drain = context;
    batch_add(&drain->stacks, TABLE_STACKS,
              &(StacksRow){drain->run->row.id, (int64_t)position, {data, size}});
}

void timings_note_open(Run *run, Store *store, int64_t max_records)
{
    Drain drain = {.run = run, .table = TABLE_CLASSES, .max_id = max_records};
    guest_open_records(run->guest, take_record, &drain);
    if (drain.batch)
        store_add(store, drain.batch);
}

bool timings_drain(Run *run, Store *store, Totals *totals, int64_t max_records)
{
    Drain drain = {.run = run, .totals = totals, .table = TABLE_CLASSES, .max_id = max_records};
    bool any = guest_drain_records(run->guest, take_record, take_stacks, &drain);
    if (drain.stacks)
        store_add(store, drain.stacks);
    int64_t count = drain.batch ? (int64_t)drain.batch->row_count : 0;
    if (drain.batch && !store_add(store, drain.batch))
        run->store_dropped += count;
    return any;
}

void timings_note_template(Run *run, uint64_t vm_template_id, StoredTemplate **known, Store *store)
{
    StoredTemplate *template = *known;
    while (template && template->vm_id != vm_template_id)
        template = template->next;
    if (!template) {
        template = malloc(sizeof *template);
        if (!template)
            return;
        *template = (StoredTemplate){*known, vm_template_id, run->row.id};
        *known = template;
        Drain drain = {.run = run, .table = TABLE_TEMPLATE_CLASSES, .max_id = INT64_MAX};
        guest_template_classes(run->guest, vm_template_id, take_record, &drain);
        if (drain.batch)
            store_add(store, drain.batch);
    }
    run->row.template_id = template->id;
}

void timings_free_templates(StoredTemplate *known)
{
    for (StoredTemplate *next; known; known = next) {
        next = known->next;
        free(known);
    }
}
