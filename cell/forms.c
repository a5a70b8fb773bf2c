/* Most structures go as they lie in memory, followed by what their pointers lead to. So a new
 * number needs nothing here, but a new pointer, flag or array of characters does. */
#include "cell/forms.h"

#define MEND_CHARS(wire, chars) wire_mend_chars(wire, chars, sizeof(chars))

static void form_string(Wire *wire, void *text)
{
    wire_name(wire, text);
}

static void form_strings(Wire *wire, AtollStrings *strings)
{
    WIRE_ARRAY(wire, strings->items, strings->count, form_string);
}

/* ---- To the cell ---- */

void form_setup(Wire *wire, CellSetup *setup)
{
    WIRE(wire, *setup);
    wire_text(wire, &setup->jdk_dir);
    wire_text(wire, &setup->secret_file);
    wire_text(wire, &setup->paging_dir);
    wire_text(wire, &setup->cache_dir);
}

static void form_pair(Wire *wire, void *item)
{
    AtollPair *pair = item;
    wire_name(wire, &pair->key);
    wire_name(wire, &pair->value);
}

static void form_id(Wire *wire, void *id)
{
    wire_plain(wire, id, sizeof(uint64_t));
}

void form_spec(Wire *wire, AtollSpec *spec)
{
    WIRE(wire, *spec);
    wire_text(wire, &spec->label);
    wire_text(wire, &spec->main_class);
    wire_text(wire, &spec->jar);
    wire_text(wire, &spec->module);
    wire_text(wire, &spec->source_file);
    form_strings(wire, &spec->classpath);
    form_strings(wire, &spec->args);
    form_strings(wire, &spec->vm_options);
    WIRE_ARRAY(wire, spec->properties.items, spec->properties.count, form_pair);
    WIRE_ARRAY(wire, spec->env.items, spec->env.count, form_pair);
    wire_text(wire, &spec->cwd);
    wire_text(wire, &spec->java_home);
    wire_text(wire, &spec->caller.terminal);
    wire_bytes(wire, &spec->stdin_data, &spec->stdin_size);
    wire_text(wire, &spec->files.host_dir);
    wire_text(wire, &spec->files.own_dir);
    form_strings(wire, &spec->files.lent);
    WIRE_ARRAY(wire, spec->files.copies.items, spec->files.copies.count, form_pair);
    form_strings(wire, &spec->files.read);
    form_strings(wire, &spec->files.write);
    wire_text(wire, &spec->snapshot.artifact_dir);
}

void form_start(Wire *wire, CellStart *start)
{
    form_spec(wire, &start->spec);
    WIRE_ARRAY(wire, start->known_templates, start->known_template_count, form_id);
}

/* ---- To the server ---- */

void form_figures(Wire *wire, CellFigures *figures)
{
    WIRE(wire, *figures);
    MEND_CHARS(wire, figures->paging.last_failure);
}

void form_piece(Wire *wire, CellPiece *piece)
{
    WIRE(wire, piece->tag);
    wire_bytes(wire, &piece->data, &piece->size);
}

void form_hibernation(Wire *wire, CellHibernation *hibernation)
{
    WIRE(wire, *hibernation);
    MEND_CHARS(wire, hibernation->error.message);
}

void form_status(Wire *wire, AtollStatus *status)
{
    WIRE(wire, *status);
    MEND_CHARS(wire, status->reason);
    MEND_CHARS(wire, status->limits_met);
    MEND_CHARS(wire, status->java_version);
    wire_mend_flag(wire, &status->has_exit_code);
    wire_mend_flag(wire, &status->is_hibernated);
    wire_mend_flag(wire, &status->wants_input);
    wire_mend_flag(wire, &status->has_freed_process);
    wire_mend_flag(wire, &status->snapshot.is_restored);
    wire_mend_flag(wire, &status->snapshot.was_ready);
    wire_mend_flag(wire, &status->snapshot.has_unsaved);
    MEND_CHARS(wire, status->snapshot.refusal);
    MEND_CHARS(wire, status->snapshot.failure);
}

void form_listener(Wire *wire, AtollListener *listener)
{
    WIRE(wire, *listener);
    MEND_CHARS(wire, listener->address);
    wire_mend_flag(wire, &listener->is_open);
    wire_mend_flag(wire, &listener->is_for_agent);
}

void form_record(Wire *wire, AtollClassRecord *record)
{
    const char **texts[] = {
        &record->name,         &record->loader,       &record->loader_parent, &record->module,
        &record->source,       &record->origin,       &record->state,         &record->error,
        &record->thread,       &record->loaded_by,    &record->link_thread,   &record->init_thread,
        &record->init_trigger, &record->triggered_by, &record->trigger_site,
    };
    WIRE(wire, *record);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        wire_text(wire, texts[i]);
}

static void form_frame(Wire *wire, void *item)
{
    AtollFrame *frame = item;
    WIRE(wire, *frame);
    wire_mend_flag(wire, &frame->native);
    wire_text(wire, &frame->class_name);
    wire_text(wire, &frame->method);
    wire_text(wire, &frame->file);
}

void form_thread(Wire *wire, AtollThread *thread)
{
    WIRE(wire, *thread);
    wire_mend_flag(wire, &thread->daemon);
    wire_mend_flag(wire, &thread->is_virtual);
    wire_text(wire, &thread->name);
    wire_text(wire, &thread->state);
    WIRE_ARRAY(wire, thread->frames, thread->frame_count, form_frame);
    form_strings(wire, &thread->monitors);
    form_strings(wire, &thread->initializing);
    wire_text(wire, &thread->wait_kind);
    wire_text(wire, &thread->wait_object);
}

void form_loader(Wire *wire, AtollLoader *loader)
{
    WIRE(wire, *loader);
    wire_text(wire, &loader->label);
    wire_text(wire, &loader->parent);
    wire_text(wire, &loader->class_name);
}

static void form_heap_entry(Wire *wire, void *item)
{
    AtollHeapEntry *entry = item;
    WIRE(wire, *entry);
    wire_text(wire, &entry->class_name);
    wire_text(wire, &entry->loader);
}

static void form_retainer(Wire *wire, void *item)
{
    static const AtollHeapEntry unknown;
    AtollRetainer *retainer = item;
    size_t types = 1;
    WIRE(wire, *retainer);
    WIRE_ARRAY(wire, retainer->type, types, form_heap_entry);
    if (!types)
        retainer->type = &unknown;
    form_strings(wire, &retainer->path);
}

void form_heap(Wire *wire, AtollHeap *heap)
{
    WIRE(wire, *heap);
    WIRE_ARRAY(wire, heap->classes, heap->class_count, form_heap_entry);
    WIRE_ARRAY(wire, heap->retainers, heap->retainer_count, form_retainer);
    wire_text(wire, &heap->refusal);
}
