#include "jit/code/reclaim.h"

#include "jit/code/machine_frame.h"
#include "os/rescue.h"
#include "runtime/isolate.h"

static void mark_running_code(const Isolate *isolate)
{
    EACH_THREAD (thread, isolate)
        for (FrameIterator it = frames_until(thread, NULL); frames_next(&it);)
            if (it.compiled)
                frame_code(it.compiled)->is_active = true;
}

static bool names_dead_class(const Compiled *code)
{
    for (uint32_t i = 0; i < code->class_count; i++)
        if (class_is_dead(code->classes[i]))
            return true;
    return false;
}

static void mark_needed(const Domain *domain, uint32_t class_id)
{
    ClassData *data = domain->class_data[class_id];
    if (data)
        data->is_needed = true;
}

/* A class's cached selections point at the MethodData of its supertypes, so those must stay too. */
static void mark_with_supertypes(const Domain *domain, const Class *cls)
{
    for (uint32_t i = 0; i < cls->all_interface_count; i++)
        mark_needed(domain, cls->all_interfaces[i].id);
    for (; cls; cls = cls->super)
        mark_needed(domain, cls->id);
}

/* Code that no collection has met since none_since has no frozen frame. */
static void reclaim_code(Domain *domain, bool knows_active, int64_t none_since)
{
    for (Compiled **place = &domain->codes, *code = NULL; (code = *place);) {
        bool is_stale = names_dead_class(code);
        if (is_stale)
            domain_withdraw(code);
        if (code->met_at < none_since)
            code->was_frozen = false;
        bool may_run = knows_active ? code->is_active || code->was_frozen
                                    : !class_is_dead(code->data->method->holder);
        code->is_active = false;
        if (code->is_replaced && !may_run) {
            *place = code->next;
            domain_free_code(domain, code);
            continue;
        }
        for (uint32_t i = 0; is_stale && i < code->class_count; i++)
            mark_with_supertypes(domain, code->classes[i]);
        place = &code->next;
    }
}

static bool has_requests(const ClassData *data)
{
    for (uint32_t i = 0; i < data->cls->method_count; i++)
        if (data->methods[i] && data->methods[i]->queued)
            return true;
    return false;
}

typedef struct {
    Domain *domain;
    const Isolate *paused;
    int64_t collected_at;
} Reclamation;

static void reclaim(void *context)
{
    const Reclamation *how = context;
    Domain *domain = how->domain;
    const Isolate *paused = how->paused;
    /* Other threads may unload classes meanwhile. Marking the live ones first means that none is
     * freed while code that was kept still names it. */
    for (const ClassData *data = domain->classes; data; data = data->next)
        if (data->cls->owner_id && (!class_is_dead(data->cls) || has_requests(data)))
            mark_with_supertypes(domain, data->cls);
    bool is_alone = paused && domain->isolates == 1;
    if (is_alone)
        mark_running_code(paused);
    reclaim_code(domain, is_alone || !domain->isolates,
                 !domain->isolates ? INT64_MAX
                 : is_alone        ? how->collected_at
                                   : 0);

    for (ClassData **place = &domain->classes, *data = NULL; (data = *place);) {
        if (data->is_needed || !data->cls->owner_id) {
            data->is_needed = false;
            place = &data->next;
        } else {
            *place = data->next;
            domain_free_class(domain, data);
        }
    }
}

void reclaim_domain(Domain *domain, const Isolate *paused, int64_t collected_at)
{
    domain->is_reclaim_due = domain->compilers > 0;
    if (!domain->is_reclaim_due && !domain->is_damaged &&
        !rescue_attempt(reclaim, &(Reclamation){domain, paused, collected_at}))
        domain->is_damaged = true;
}
