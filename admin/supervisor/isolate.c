#include "admin/supervisor/isolate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool own_text(char **text)
{
    return !*text || (*text = strdup(*text));
}

Isolate *isolate_new(const IsolateRow *row)
{
    Isolate *isolate = malloc(sizeof *isolate);
    if (!isolate)
        return NULL;
    *isolate = (Isolate){.row = *row, .stage = STAGE_ENDED, .references = 1};
    snprintf(isolate->id_text, sizeof isolate->id_text, "%" PRId64, row->id);
    IsolateState state = state_from_name(row->state);
    isolate_set_state(isolate, state < STATE_COUNT ? state : STATE_FAILED);

    IsolateRow *copy = &isolate->row;
    char **texts[] = {&copy->name, &copy->reason, &copy->created_at, &copy->ended_at, &copy->spec};
    bool ok = true;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ok &= own_text(texts[i]);
    if (ok)
        return isolate;
    isolate_release(isolate);
    return NULL;
}

Isolate *isolate_retain(Isolate *isolate)
{
    atomic_fetch_add(&isolate->references, 1);
    return isolate;
}

void isolate_release(Isolate *isolate)
{
    if (!isolate || atomic_fetch_sub(&isolate->references, 1) > 1)
        return;
    log_free(&isolate->output.log);
    free(isolate->row.name);
    free(isolate->row.reason);
    free(isolate->row.created_at);
    free(isolate->row.ended_at);
    free(isolate->row.spec);
    free(isolate);
}

void isolate_pin(Isolate *isolate)
{
    isolate_retain(isolate)->pins++;
}

void isolate_unpin(Isolate *isolate)
{
    isolate->pins--;
    isolate_release_vm(isolate);
    isolate_release(isolate);
}

void isolate_release_vm(Isolate *isolate)
{
    if (isolate->stage == STAGE_ENDED && isolate->pins == 0 && isolate->vm) {
        atoll_isolate_release(isolate->vm);
        isolate->vm = NULL;
    }
}

void isolate_set_state(Isolate *isolate, IsolateState state)
{
    isolate->state = state;
    isolate->row.state = state_names[state];
}

void isolate_row_set_figures(IsolateRow *row, const AtollStatus *status)
{
    row->heap_used_bytes = (int64_t)status->heap_used_bytes;
    if (status->heap_max_bytes)
        row->heap_max_bytes = (int64_t)status->heap_max_bytes;
    row->threads = status->threads;
    row->classes_loaded = (int64_t)status->classes_loaded;
    row->cpu_ns = (int64_t)status->cpu_ns;
}

/* A round within a round could free the watcher that the outer one is to call next. */
void isolate_tell_watchers(Isolate *isolate)
{
    isolate->has_changed = true;
    if (isolate->is_telling)
        return;
    isolate_retain(isolate)->is_telling = true;
    while (isolate->has_changed) {
        isolate->has_changed = false;
        for (Watcher *watcher = LIST_FIRST(&isolate->watchers), *next; watcher; watcher = next) {
            next = LIST_NEXT(watcher, link);
            watcher->changed(watcher);
        }
    }
    isolate->is_telling = false;
    isolate_release(isolate);
}
