#include "host/template.h"

#include <argz.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classes/unload.h"
#include "host/lifecycle.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/library.h"
#include "runtime/timing/phases.h"

enum { MAX_IDLE_TEMPLATES = 8, BUILD_HEAP_BYTES = 64 << 20 };

static struct {
    pthread_mutex_t lock;
    Template *first;
    _Atomic uint64_t last_id;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool keep_text(Template *template, const char **text)
{
    return !*text || (*text = space_copy(template->texts, *text, strlen(*text) + 1));
}

static bool identify_classes(Thread *t, Template *template)
{
    const ClassList *classes = &t->isolate->classes.list;
    template->texts = space_new_private();
    template->records = calloc(classes->count, sizeof *template->records);
    bool ok = template->texts && template->records;
    for (uint32_t i = 0; ok && i < classes->count; i++) {
        const Class *cls = class_table[classes->ids[i]];
        if (!cls->file)
            continue;
        IdentityTexts texts;
        AtollClassRecord *record = &template->records[template->record_count++];
        ClassStatus status = class_state_peek(t, cls)->status;
        *record = phases_identify(t, cls, &texts);
        record->id = template->record_count;
        record->origin = "template";
        record->state = status == STATUS_INITIALIZED ? "initialized"
                        : status == STATUS_LINKED    ? "linked"
                                                     : "loaded";
        ok = keep_text(template, &record->name) && keep_text(template, &record->loader) &&
             keep_text(template, &record->loader_parent) && keep_text(template, &record->module) &&
             keep_text(template, &record->source);
    }
    return ok;
}

/* The body of a template's only thread, whose classes and strings the template then takes. */
static void boot(Thread *t, intptr_t argument)
{
    Template *template = (Template *)argument;
    Isolate *isolate = t->isolate;
    if (!lifecycle_open_heap(t, NULL))
        return;
    if (!library_boot(t)) {
        HANDLE_SCOPE(t);
        isolate_fail(isolate, "the class library did not boot: %s",
                     library_describe_throwable(t, handle_new(t, exception_catch(t))));
        return;
    }
    if (!identify_classes(t, template) || !heap_save_image(t, &template->image)) {
        isolate_fail(isolate, "cannot save the template: %s", allowance_cause(errno).text);
        return;
    }
    memcpy(template->roots, isolate->roots, sizeof template->roots);
    template->loader_counts = isolate->classes.loader_counts;
    template->classes = isolate->classes.list;
    template->strings = isolate->strings;
    isolate->classes.list = (ClassList){0};
    isolate->strings.entries = NULL;
    lock_acquire(&cache.lock);
    template->id = ++cache.last_id;
    lock_release(&cache.lock);
    isolate_halt(t, 0);
}

static void clear(Template *template)
{
    heap_image_destroy(&template->image);
    unload_all(&template->classes);
    intern_table_destroy(&template->strings);
    space_free(template->texts);
    free(template->records);
    template->texts = NULL;
    template->records = NULL;
    template->record_count = 0;
}

static bool build(Template *template, AtollError *error)
{
    size_t count = argz_count(template->key, template->key_size);
    char **options = calloc(count + 1, sizeof *options);
    if (!options) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return false;
    }
    argz_extract(template->key, template->key_size, options);
    AtollSpec spec = {.main_class = "",
                      .vm_options = {(const char *const *)options, count},
                      .cwd = "/",
                      .limits.heap_bytes = BUILD_HEAP_BYTES};
    Isolate *builder = lifecycle_new(&spec, ISOLATE_TEMPLATE, error);
    free(options);
    if (!builder || !lifecycle_start(builder, boot, (intptr_t) template, error))
        return false;
    atoll_isolate_join(builder);
    if (!template->id) {
        snprintf(error->message, sizeof error->message, "%s", builder->life.status.reason);
        clear(template);
    }
    atoll_isolate_release(builder);
    return template->id != 0;
}

/* Takes over the key. */
static Template *find_or_add(char *key, size_t size)
{
    lock_acquire(&cache.lock);
    Template **link = &cache.first;
    while (*link && ((*link)->key_size != size || memcmp((*link)->key, key, size) != 0))
        link = &(*link)->next;
    Template *template = *link;
    if (template) {
        *link = template->next;
    } else if ((template = malloc(sizeof *template))) {
        *template = (Template){.image.fd = -1, .key = key, .key_size = size};
        pthread_mutex_init(&template->build_lock, NULL);
        key = NULL;
    }
    if (template) {
        template->next = cache.first;
        cache.first = template;
        template->users++;
    }
    lock_release(&cache.lock);
    free(key);
    return template;
}

const Template *template_acquire(const Options *options, AtollError *error)
{
    char *key = NULL;
    size_t size = 0;
    Template *template = library_template_key(options, &key, &size) ? find_or_add(key, size) : NULL;
    if (!template) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return NULL;
    }
    lock_acquire(&template->build_lock);
    bool is_built = template->id || build(template, error);
    lock_release(&template->build_lock);
    if (!is_built)
        template_release(template);
    return is_built ? template : NULL;
}

/* Releases cache.lock, which the caller holds. Frees at most one idle template: one that could not
 * be built, or one beyond the `kept` most recently used. False if there was none. */
static bool unlock_and_evict(unsigned kept)
{
    Template *evicted = NULL;
    unsigned idle = 0;
    for (Template **link = &cache.first; *link; link = &(*link)->next) {
        if (!(*link)->users && (!(*link)->id || ++idle > kept)) {
            evicted = *link;
            *link = evicted->next;
            break;
        }
    }
    lock_release(&cache.lock);
    if (!evicted)
        return false;
    clear(evicted);
    free(evicted->key);
    free(evicted);
    return true;
}

void template_release(const Template *template)
{
    lock_acquire(&cache.lock);
    ((Template *)template)->users--;
    unlock_and_evict(MAX_IDLE_TEMPLATES);
}

bool template_shed(void)
{
    lock_acquire(&cache.lock);
    return unlock_and_evict(1);
}

void template_count(AtollInfo *info)
{
    lock_acquire(&cache.lock);
    for (const Template *each = cache.first; each; each = each->next) {
        info->templates += each->id != 0;
        info->template_bytes += each->id ? each->image.size : 0;
    }
    lock_release(&cache.lock);
}
