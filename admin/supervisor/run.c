#include "admin/supervisor/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool own_text(char **text)
{
    return !*text || (*text = strdup(*text));
}

Run *run_new(const RunRow *row)
{
    Run *run = malloc(sizeof *run);
    if (!run)
        return NULL;
    *run = (Run){.row = *row, .stage = STAGE_ENDED, .references = 1};
    snprintf(run->id_text, sizeof run->id_text, "%" PRId64, row->id);
    RunState state = state_from_name(row->state);
    run_set_state(run, state < STATE_COUNT ? state : STATE_FAILED);

    RunRow *copy = &run->row;
    char **texts[] = {&copy->name,         &copy->reason,       &copy->created_at,
                      &copy->ended_at,     &copy->spec,         &copy->last_error,
                      &copy->cell,         &copy->java_version, &copy->code,
                      &copy->fallback,     &copy->known_ports,  &copy->snapshot_id,
                      &copy->snapshot_note};
    bool ok = true;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ok &= own_text(texts[i]);
    if (ok)
        return run;
    run_release(run);
    return NULL;
}

Run *run_retain(Run *run)
{
    atomic_fetch_add(&run->references, 1);
    return run;
}

void run_release(Run *run)
{
    if (!run || atomic_fetch_sub(&run->references, 1) > 1)
        return;
    log_free(&run->output.log);
    json_decref(run->ports);
    free(run->row.name);
    free(run->row.reason);
    free(run->row.created_at);
    free(run->row.ended_at);
    free(run->row.spec);
    free(run->row.last_error);
    free(run->row.cell);
    free(run->row.java_version);
    free(run->row.code);
    free(run->row.fallback);
    free(run->row.known_ports);
    free(run->row.snapshot_id);
    free(run->row.snapshot_note);
    free(run->capture.key);
    free(run->capture.why_not_restored);
    free(run->capture.why_not_saved);
    free(run->condemnation);
    free(run->redacted_spec);
    free(run->papers.pinned_code);
    json_decref(run->port_map);
    free(run->last_words);
    free(run);
}

void run_pin(Run *run)
{
    run_retain(run)->pins++;
}

void run_unpin(Run *run)
{
    run->pins--;
    run_release_guest(run);
    run_release(run);
}

void run_release_guest(Run *run)
{
    if (run->stage == STAGE_ENDED && run->pins == 0 && run->guest) {
        guest_release(run->guest);
        run->guest = NULL;
    }
}

const char *run_label(const Run *run)
{
    return run->row.name ? run->row.name : run->id_text;
}

void run_set_state(Run *run, RunState state)
{
    run->state = state;
    run->row.state = state_names[state];
}

void run_row_set_figures(RunRow *row, const AtollStatus *status)
{
    row->heap_used_bytes = (int64_t)status->heap_used_bytes;
    if (status->heap_max_bytes)
        row->heap_max_bytes = (int64_t)status->heap_max_bytes;
    row->threads = status->threads;
    row->deadlocked_threads = status->deadlocked_threads;
    row->classes_loaded = (int64_t)status->classes_loaded;
    row->cpu_ns = (int64_t)status->cpu_ns;
    row->hibernated = status->is_hibernated;
    row->resident_bytes = (int64_t)status->resident_bytes;
    row->hibernations = (int64_t)status->hibernations;
    row->wakes = (int64_t)status->wakes;
}

void run_row_clear_holdings(RunRow *row)
{
    row->heap_used_bytes = 0;
    row->threads = 0;
    row->deadlocked_threads = 0;
    row->hibernated = false;
    row->resident_bytes = 0;
}

/* Rounds must not nest: an inner round could free the watcher that the outer one is to call
 * next. */
void run_tell_watchers(Run *run)
{
    run->has_changed = true;
    if (run->is_telling)
        return;
    run_retain(run)->is_telling = true;
    while (run->has_changed) {
        run->has_changed = false;
        for (Watcher *watcher = LIST_FIRST(&run->watchers), *next; watcher; watcher = next) {
            next = LIST_NEXT(watcher, link);
            watcher->changed(watcher);
        }
    }
    run->is_telling = false;
    run_release(run);
}
