#include "runtime/timing/phases.h"

#include <stdio.h>
#include <string.h>

#include "classes/registry.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/strings.h"
#include "runtime/timing/records.h"
#include "runtime/timing/sampler.h"

#define AS_TEXT(name, text) text,
static const char *const trigger_names[] = {INIT_TRIGGERS(AS_TEXT)};
#undef AS_TEXT

static const char *thread_name(const Thread *t, char *buffer)
{
    if (!t->object || !library_thread_name(t))
        return NULL;
    describe_thread_into(t, buffer, PHASES_TEXT_BYTES);
    return buffer;
}

static const char *class_name(const Class *cls, char *buffer)
{
    describe_class_into(cls, buffer, PHASES_TEXT_BYTES);
    return buffer;
}

static uint32_t slot_of(const Thread *t, const Class *cls)
{
    const ClassState *state = class_state_peek(t, class_identity(cls));
    return state ? state->record : 0;
}

static int64_t record_id_of(const Thread *t, const Class *cls)
{
    uint32_t slot = slot_of(t, cls);
    return slot ? records_id(t->isolate->records, slot) : ATOLL_NEVER;
}

/* The template's classes have no records, so a chain of causes passes over them to a caller. */
static int64_t cause_id_of(const Thread *t, const Class *cls)
{
    int64_t id = record_id_of(t, cls);
    for (FrameIterator it = frames_of(t); id == ATOLL_NEVER && frames_next(&it);)
        if (slot_of(t, it.method->holder) && !method_is_relay(it.method))
            id = record_id_of(t, it.method->holder);
    return id;
}

/* The innermost frame that is not only passing a request on; failing that, the innermost. */
static FrameIterator find_requester(const Thread *t, const Frame *stop)
{
    FrameIterator first = {0};
    for (FrameIterator it = frames_of(t); frames_next(&it) && (!stop || it.frame != stop);) {
        if (!method_is_relay(it.method))
            return it;
        if (!first.method)
            first = it;
    }
    return stop ? (FrameIterator){0} : first;
}

static AtollClassRecord identify(Thread *t, const Class *cls, Object *loader, IdentityTexts *texts)
{
    AtollClassRecord record = records_blank();
    record.name = class_name(cls, texts->name);
    record.loader = registry_label(t, loader, texts->loader, sizeof texts->loader);
    if (loader)
        record.loader_parent = registry_label(t, library_loader_parent(t, loader), texts->parent,
                                              sizeof texts->parent);
    return record;
}

AtollClassRecord phases_identify(Thread *t, const Class *cls, IdentityTexts *texts)
{
    AtollClassRecord record = identify(t, cls, class_loader(t, cls), texts);
    const Object *module = class_module(t, cls);
    const Object *name = module ? library_module_name(t, module) : NULL;
    if (name) {
        string_copy_utf8(t, name, texts->module, sizeof texts->module);
        record.module = texts->module;
    }
    if (cls->module) {
        stpcpy(stpcpy(texts->source, "jrt:/"), cls->module);
        record.source = texts->source;
    }
    record.size_bytes = cls->file->size;
    record.state = "loaded";
    return record;
}

/* A class that the template loaded gets its record when this isolate first works on it. */
static AtollClassRecord *edit(Thread *t, const Class *cls)
{
    Records *records = t->isolate->records;
    if (!slot_of(t, cls)) {
        IdentityTexts texts;
        AtollClassRecord record = phases_identify(t, cls, &texts);
        record.id = records_next_id(records);
        record.origin = "shared";
        class_state_peek(t, cls)->record = records_add(records, &record);
    }
    return slot_of(t, cls) ? records_edit(records, slot_of(t, cls)) : NULL;
}

static void add_time(int64_t *total, int64_t more)
{
    *total = (*total == ATOLL_NEVER ? 0 : *total) + more;
}

void phases_define_begin(Thread *t, Phase *phase, const char *name)
{
    if (!t->isolate->records)
        return;
    timeline_open(t, phase, NULL, timeline_answer_request(t, name));
    phase->name = name;
    phase->record_id = records_next_id(t->isolate->records);
}

/* One instruction may cause many loads, of supertypes or for the verifier. They share the stack of
 * the phase that it began. */
static int64_t stack_of(Thread *t, FrameIterator requester)
{
    Phase *caused = NULL;
    for (Phase *phase = t->timeline.phase;
         phase && phase->frame <= requester.frame && !(caused && caused->stack);
         phase = phase->outer)
        caused = phase;
    if (!caused || method_is_relay(requester.method))
        return records_stack(t->isolate->records, requester);
    if (!caused->stack)
        caused->stack = records_stack(t->isolate->records, requester);
    return caused->stack;
}

/* Attributes a load to the Java code that asked for it, if any has been called since the enclosing
 * phase began. Otherwise attributes it to that phase's class. */
static void find_load_cause(Thread *t, AtollClassRecord *record, char *buffer)
{
    const Phase *outer = t->timeline.phase;
    FrameIterator requester = find_requester(t, outer ? outer->frame : NULL);
    const Class *cls = requester.method ? requester.method->holder : outer ? outer->cls : NULL;
    record->load_stack = stack_of(t, requester.method ? requester : find_requester(t, NULL));
    if (cls) {
        record->loaded_by = class_name(cls, buffer);
        record->loaded_by_id = cause_id_of(t, cls);
    } else if (outer && outer->name) {
        record->loaded_by = class_name(&(Class){.name = outer->name}, buffer);
        record->loaded_by_id = outer->record_id;
    }
}

enum { ERROR_TEXT_BYTES = 2 * PHASES_TEXT_BYTES };

static const char *describe_error(const Thread *t, char *buffer)
{
    char *end = buffer + strlen(class_name(object_class(t->exception), buffer));
    const Object *message = library_throwable_message(t, t->exception);
    if (message)
        string_copy_utf8(t, message, stpcpy(end, ": "), PHASES_TEXT_BYTES - 2);
    return buffer;
}

void phases_define_end(Thread *t, Phase *phase, const Class *cls, const DefineAttempt *attempt)
{
    Records *records = t->isolate->records;
    sampler_poll(t, ACTIVITY_CLASS);
    if (!records)
        return;
    PhaseLap lap = timeline_close(t, phase);
    if (!cls && (!attempt->name || !exception_pending(t) || exception_is_death(t)))
        return;
    IdentityTexts texts;
    char thread[PHASES_TEXT_BYTES];
    char cause[PHASES_TEXT_BYTES];
    char error[ERROR_TEXT_BYTES];
    AtollClassRecord record =
        cls ? phases_identify(t, cls, &texts)
            : identify(t, &(Class){.name = attempt->name}, handle_get(attempt->loader), &texts);
    record.id = phase->record_id;
    record.origin = attempt->was_parsed || !cls ? "parsed" : "shared";
    record.source = record.source ? record.source : attempt->source;
    record.start_ns = phase->start.at - t->isolate->started_at;
    record.thread = thread_name(t, thread);
    record.thread_id = t->serial;
    record.load_ns = lap.total;
    record.load_self_ns = record.self_ns = lap.self;
    find_load_cause(t, &record, cause);
    if (cls) {
        class_state_peek(t, cls)->record = records_add(records, &record);
    } else {
        record.state = "failed";
        record.error = describe_error(t, error);
        records_add_final(records, &record);
    }
}

void phases_transformed(Thread *t, const Class *cls, int64_t spent_ns)
{
    AtollClassRecord *record = t->isolate->records ? edit(t, cls) : NULL;
    if (!record)
        return;
    add_time(&record->transform_ns, spent_ns);
    records_commit(t->isolate->records);
}

void phases_begin(Thread *t, Phase *phase, const Class *cls)
{
    if (t->isolate->records)
        timeline_open(t, phase, cls, timeline_now(t));
}

static void end_link_step(Thread *t, Phase *phase, bool is_verification)
{
    Records *records = t->isolate->records;
    sampler_poll(t, ACTIVITY_CLASS);
    if (!records)
        return;
    PhaseLap lap = timeline_close(t, phase);
    char text[PHASES_TEXT_BYTES];
    const char *thread = thread_name(t, text);
    AtollClassRecord *record = edit(t, phase->cls);
    if (!record)
        return;
    if (record->link_ns == ATOLL_NEVER) {
        record->link_start_ns = phase->start.at - t->isolate->started_at;
        record->link_thread = records_text(records, thread);
        record->link_thread_id = t->serial;
    }
    add_time(&record->link_ns, lap.total);
    add_time(is_verification ? &record->verify_ns : &record->prepare_ns, lap.self);
    record->self_ns += lap.self;
    if (!is_verification && !strcmp(record->state, "loaded") && !exception_pending(t))
        record->state = "linked";
    records_commit(records);
}

void phases_verify_end(Thread *t, Phase *phase)
{
    end_link_step(t, phase, true);
}

void phases_prepare_end(Thread *t, Phase *phase)
{
    end_link_step(t, phase, false);
}

/* A template's class may have no record, and then the time stays with its caller. */
void phases_resolve_begin(Thread *t, Phase *phase, const Class *cls)
{
    if (t->isolate->records)
        timeline_open(t, phase, cls, slot_of(t, cls) ? timeline_now(t) : (Moment){0});
}

void phases_resolve_end(Thread *t, Phase *phase)
{
    Records *records = t->isolate->records;
    sampler_poll(t, ACTIVITY_CLASS);
    uint32_t slot = records && phase->start.at ? slot_of(t, phase->cls) : 0;
    if (slot) {
        PhaseLap lap = timeline_close(t, phase);
        AtollClassRecord *record = records_edit(records, slot);
        if (!record)
            return;
        add_time(&record->resolve_ns, lap.self);
        record->self_ns += lap.self;
        records_commit(records);
    } else if (records) {
        t->timeline.phase = phase->outer;
    }
}

static const char *describe_site(const FrameIterator *site, char *buffer)
{
    const Method *method = site->method;
    const ClassFile *file = method->holder->file;
    int bci = frames_bci(site);
    int line = method_line_number(method, bci);
    size_t used = strlen(class_name(method->holder, buffer));
    const char *source = file->source_file ? file->source_file : "Unknown Source";
    snprintf(buffer + used, PHASES_TEXT_BYTES - used, line < 0 ? ".%s(%s)" : ".%s(%s:%d)",
             method_name(method), source, line);
    return buffer;
}

void phases_init_claimed(Thread *t, const Class *cls, InitTrigger trigger, const Class *subclass)
{
    Records *records = t->isolate->records;
    if (!records)
        return;
    FrameIterator site = frames_of(t);
    if (trigger > TRIGGER_INVOKESTATIC || !frames_next(&site))
        site = find_requester(t, NULL);
    const Class *cause = subclass ? subclass : site.method ? site.method->holder : NULL;
    int64_t cause_id = cause ? cause_id_of(t, cause) : ATOLL_NEVER;
    /* These may wait for the disk, so they come before the lock that the host takes too. */
    char texts[3][PHASES_TEXT_BYTES];
    const char *thread = thread_name(t, texts[0]);
    const char *cause_name = cause ? class_name(cause, texts[1]) : NULL;
    const char *site_name = site.method ? describe_site(&site, texts[2]) : NULL;
    int64_t stack = records_stack(records, site);

    AtollClassRecord *record = edit(t, cls);
    if (!record)
        return;
    record->state = "initializing";
    record->init_trigger = trigger_names[trigger];
    record->triggered_by_id = cause_id;
    add_time(&record->init_wait_ns, 0);
    record->init_thread = records_text(records, thread);
    record->init_thread_id = t->serial;
    record->init_stack = stack;
    record->triggered_by = records_text(records, cause_name);
    record->trigger_site = records_text(records, site_name);
    records_commit(records);
}

void phases_init_begin(Thread *t, Phase *phase, const Class *cls)
{
    t->timeline.initializers++;
    if (!t->isolate->records)
        return;
    timeline_open(t, phase, cls, timeline_now(t));
    if (cls->initializer && slot_of(t, cls))
        records_open_initializer(t->isolate->records, slot_of(t, cls), t, phase->start);
}

void phases_init_end(Thread *t, Phase *phase)
{
    Records *records = t->isolate->records;
    PhaseLap lap = records ? timeline_close(t, phase) : (PhaseLap){0};
    t->timeline.initializers--;
    if (records && phase->cls->initializer)
        records_close_initializer(records, slot_of(t, phase->cls));
    AtollClassRecord *record = records ? edit(t, phase->cls) : NULL;
    if (!record)
        return;
    if (!phase->cls->initializer)
        lap = (PhaseLap){0};
    record->init_start_ns = phase->start.at - t->isolate->started_at;
    record->init_ns = lap.total;
    record->init_self_ns = lap.self;
    record->self_ns += lap.self;
    record->init_cpu_ns = lap.self_cpu;
    records_commit(records);
}

void phases_wait_end(Thread *t, Phase *phase)
{
    if (!t->isolate->records)
        return;
    PhaseLap lap = timeline_close(t, phase);
    AtollClassRecord *record = edit(t, phase->cls);
    if (record) {
        add_time(&record->init_wait_ns, lap.total);
        records_commit(t->isolate->records);
    }
}

void phases_conclude(Thread *t, const Class *cls)
{
    Records *records = t->isolate->records;
    if (!records || exception_is_death(t))
        return;
    char text[ERROR_TEXT_BYTES];
    const char *error = exception_pending(t) ? describe_error(t, text) : NULL;
    AtollClassRecord *record = edit(t, cls);
    if (!record)
        return;
    record->state = exception_pending(t) ? "failed" : "initialized";
    if (error)
        record->error = records_text(records, error);
    records_commit(records);
}
