#include "host/snapshot/state.h"

#include "classes/sharing.h"
#include "gc/reservation.h"
#include "gc/settling.h"
#include "host/template.h"
#include "os/lock.h"
#include "os/pages.h"
#include "runtime/class_state.h"

#include <stdlib.h>
#include <sys/param.h>

static_assert(sizeof(SavedState) % sizeof(uint64_t) == 0, "the tables are aligned");

static void save_classes(SnapshotDraft *draft, const ClassList *list, bool as_states)
{
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t id = list->ids[i];
        uint32_t value = as_states ? *class_state_slot(draft->thread->heap_base, id)
                                   : manifest_peek(&draft->manifest, id);
        out_bytes_add(draft_part(draft, PART_STATE), &value, sizeof value);
    }
}

void state_save(SnapshotDraft *draft)
{
    const Isolate *isolate = draft->thread->isolate;
    const Template *template = isolate->template;
    HeapContents contents = heap_contents(isolate->heap);
    SavedState saved = {
        .lineage = template->lineage,
        .image_size = contents.image_size,
        .old_size = draft_part(draft, PART_HEAP)->size - align_up(contents.image_size, PAGE_BYTES),
        .heap_middle = draft->heap_middle,
        .card_count = (uint32_t)contents.card_count,
        .class_count = draft->manifest.count,
        .template_classes = template->classes.count,
        .own_classes = isolate->classes.list.count,
        .template_strings = template->strings.capacity,
        .own_strings = isolate->strings.capacity,
        .used_strings = isolate->strings.used,
        .next_serial = isolate->threads.next_serial,
        .pid = isolate->resources.pid.number,
        .restores = isolate->snapshot.restores,
        .lobby_lines = isolate->library.lobby_lines,
        .metaspace_bytes = isolate->classes.metaspace_bytes,
        .live_classes = template->record_count + isolate->classes.inherited +
                        (int64_t)(isolate->classes.loaded - isolate->classes.unloaded),
        .nano_time = isolate_nano_time(isolate),
        .wall_ns = clock_read(CLOCK_REALTIME),
        .loader_counts = isolate->classes.loader_counts,
        .has_virtual_threads = isolate->library.has_virtual_threads,
        .has_virtual_waiters = isolate->monitors.has_virtual,
        .times_contention = isolate->library.times_contention,
        .was_ready = isolate->snapshot.is_ready,
        .was_client = draft->is_client,
    };
    memcpy(saved.roots, isolate->roots, sizeof saved.roots);
    memcpy(saved.signal_handlers, isolate->library.signal_handlers, sizeof saved.signal_handlers);
    OutBytes *out = draft_part(draft, PART_STATE);
    out_bytes_add(out, &saved, sizeof saved);
    out_bytes_add(out, contents.cards, contents.card_count);
    for (int as_states = false; as_states <= true; as_states++) {
        save_classes(draft, &template->classes, as_states);
        save_classes(draft, &isolate->classes.list, as_states);
    }
    out_bytes_add(out, template->strings.entries, saved.template_strings * sizeof(InternEntry));
    out_bytes_add(out, isolate->strings.entries, saved.own_strings * sizeof(InternEntry));
}

StateTables state_read(InBytes part)
{
    StateTables tables;
    const SavedState *saved = &tables.saved;
    in_bytes_copy(&part, &tables.saved, sizeof tables.saved);
    size_t classes = (size_t)saved->template_classes + saved->own_classes;
    tables.cards = (const uint8_t *)in_bytes_take(&part, saved->card_count);
    tables.numbers = (const uint32_t *)in_bytes_take(&part, classes * sizeof(uint32_t));
    tables.states = (const Ref *)in_bytes_take(&part, classes * sizeof(Ref));
    tables.template_strings =
        (const InternEntry *)in_bytes_take(&part, saved->template_strings * sizeof(InternEntry));
    tables.own_strings =
        (const InternEntry *)in_bytes_take(&part, saved->own_strings * sizeof(InternEntry));
    return tables;
}

static bool restore_classes(Isolate *isolate, const uint32_t *ids, uint32_t count)
{
    ClassList *list = &isolate->classes.list;
    if (!(list->ids = malloc((count + 1UL) * sizeof *ids)))
        return false;
    for (list->capacity = count + 1; list->count < count; list->count++) {
        const Class *cls = class_table[list->ids[list->count] = ids[list->count]];
        if (cls->owner_id == cls->id)
            sharing_retain(cls);
    }
    return true;
}

/* The machine may have started again since, so the program's clock goes on by the wall's. */
bool state_restore(Isolate *isolate, const StateTables *tables, const ClassList *classes)
{
    const SavedState *saved = &tables->saved;
    isolate->snapshot.clock_offset =
        saved->nano_time + MAX(0, clock_read(CLOCK_REALTIME) - saved->wall_ns) - clock_now();
    memcpy(isolate->roots, saved->roots, sizeof saved->roots);
    memcpy(isolate->library.signal_handlers, saved->signal_handlers, sizeof saved->signal_handlers);
    pid_inherit(&isolate->resources.pid, saved->pid);
    isolate->snapshot.restores = saved->restores + 1;
    isolate->classes.inherited = saved->live_classes - isolate->template->record_count;
    isolate->classes.loader_counts = saved->loader_counts;
    isolate->classes.metaspace_bytes = saved->metaspace_bytes;
    isolate->library.lobby_lines = saved->lobby_lines;
    isolate->library.has_virtual_threads = saved->has_virtual_threads;
    isolate->library.times_contention = saved->times_contention;
    isolate->monitors.has_virtual = saved->has_virtual_waiters;
    lock_acquire(&isolate->threads.lock);
    isolate->threads.next_serial = saved->next_serial;
    lock_release(&isolate->threads.lock);
    heap_note_restored(isolate->heap);
    return restore_classes(isolate, classes->ids + saved->template_classes, saved->own_classes) &&
           intern_table_restore(isolate, tables->own_strings, saved->own_strings,
                                saved->used_strings);
}
