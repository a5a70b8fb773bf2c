#include "host/template.h"

#include <argz.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/hash.h"
#include "classes/metaspace.h"
#include "classes/sharing.h"
#include "classes/unload.h"
#include "classfile/symbols.h"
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

KEPT static Template saved;

static bool keep_text(Template *template, const char **text)
{
    return !*text || (*text = space_copy(template->space, *text, strlen(*text) + 1));
}

static bool identify_classes(Thread *t, Template *template)
{
    const ClassList *classes = &t->isolate->classes.list;
    template->records = space_alloc(template->space, classes->count * sizeof *template->records);
    AtollClassRecord *records = space_writable(template->records);
    bool ok = records != NULL;
    for (uint32_t i = 0; ok && i < classes->count; i++) {
        const Class *cls = class_table[classes->ids[i]];
        if (!cls->file)
            continue;
        IdentityTexts texts;
        AtollClassRecord *record = &records[template->record_count++];
        ClassStatus status = class_state_peek(t, cls)->status;
        *record = phases_identify(t, cls, &texts);
        record->id = template->record_count;
        record->origin = symbols_literal("template");
        record->state = symbols_literal(status == STATUS_INITIALIZED ? "initialized"
                                        : status == STATUS_LINKED    ? "linked"
                                                                     : "loaded");
        ok = keep_text(template, &record->name) && keep_text(template, &record->loader) &&
             keep_text(template, &record->loader_parent) && keep_text(template, &record->module) &&
             keep_text(template, &record->source);
    }
    return ok;
}

static bool copy_strings(Template *template, const InternTable *strings)
{
    const void *entries =
        space_copy(template->space, strings->entries, strings->capacity * sizeof *strings->entries);
    template->strings =
        (InternTable){.entries = (InternEntry *)entries, .capacity = strings->capacity};
    return entries != NULL;
}

static void mark_built(Template *template)
{
    lock_acquire(&cache.lock);
    template->id = template->image.id = ++cache.last_id;
    lock_release(&cache.lock);
}

/* The body of a template's only thread, whose classes the template then takes. */
static void boot(Thread *t, intptr_t argument)
{
    Template *template = (Template *)argument;
    Isolate *isolate = t->isolate;
    isolate->classes.are_lasting = template->is_lasting;
    if (!lifecycle_open_heap(t, NULL))
        return;
    if (!library_boot(t)) {
        HANDLE_SCOPE(t);
        isolate_fail(isolate, "the class library did not boot: %s",
                     library_describe_throwable(t, handle_new(t, exception_catch(t))));
        return;
    }
    template->space = metaspace_new_space(isolate);
    if (!template->space ||
        getrandom(&template->lineage, sizeof template->lineage, GRND_INSECURE) < 0 ||
        !identify_classes(t, template) || !heap_save_image(t, &template->image, template->space) ||
        !copy_strings(template, &isolate->strings)) {
        isolate_fail(isolate, "cannot save the template: %s", allowance_cause(errno).text);
        return;
    }
    memcpy(template->roots, isolate->roots, sizeof template->roots);
    template->loader_counts = isolate->classes.loader_counts;
    template->classes = isolate->classes.list;
    isolate->classes.list = (ClassList){0};
    mark_built(template);
    isolate_halt(t, 0);
}

static void clear(Template *template)
{
    if (template->image.fd >= 0)
        close(template->image.fd);
    unload_all(&template->classes);
    space_free(template->space);
    template->image.fd = -1;
    template->space = NULL;
    template->record_count = 0;
    template->is_lasting = false;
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
    while (*link &&
           ((*link)->is_shell || (*link)->key_size != size || memcmp((*link)->key, key, size) != 0))
        link = &(*link)->next;
    Template *template = *link;
    if (template) {
        *link = template->next;
    } else if ((template = malloc(sizeof *template))) {
        *template = (Template){
            .key_hash = (hash_words(key, size) ^ hash_text(HASH_START, library_full_version())) | 1,
            .image.fd = -1,
            .key = key,
            .key_size = size};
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

static const Template *complete(Template *template, AtollError *error)
{
    lock_acquire(&template->build_lock);
    bool is_built = template->id || build(template, error);
    lock_release(&template->build_lock);
    if (!is_built)
        template_release(template);
    return is_built ? template : NULL;
}

const Template *template_acquire(const Options *options, AtollError *error)
{
    char *key = NULL;
    size_t size = 0;
    Template *template = library_template_key(options, &key, &size) ? find_or_add(key, size) : NULL;
    if (template)
        return complete(template, error);
    snprintf(error->message, sizeof error->message, "out of memory");
    return NULL;
}

void template_retain(const Template *template)
{
    lock_acquire(&cache.lock);
    ((Template *)template)->users++;
    lock_release(&cache.lock);
}

static void *copy_of(const void *data, size_t size)
{
    void *copy = malloc(size);
    return copy ? memcpy(copy, data, size) : NULL;
}

static Template *add_first(const char *key, size_t size)
{
    assert(!cache.first);
    char *copy = copy_of(key, size);
    return copy ? find_or_add(copy, size) : NULL;
}

const Template *template_acquire_lasting(const char *key, size_t key_size)
{
    Template *template = add_first(key, key_size);
    if (!template)
        return NULL;
    template->is_lasting = true;
    return complete(template, &(AtollError){0});
}

/* All but the members that are private to the cache. */
enum { CONTENTS_BYTES = offsetof(Template, next) };

bool template_save(const Template *template)
{
    memcpy(&saved, template, CONTENTS_BYTES);
    saved.classes.ids = (uint32_t *)space_copy(template->space, template->classes.ids,
                                               template->classes.count * sizeof(uint32_t));
    return saved.classes.ids != NULL;
}

bool template_restore(const char *key, size_t key_size, FilePages heap)
{
    Template *template = add_first(key, key_size);
    if (!template)
        return false;
    memcpy(template, &saved, CONTENTS_BYTES);
    template->classes.ids = copy_of(saved.classes.ids, saved.classes.count * sizeof(uint32_t));
    template->image.fd = fcntl(heap.fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    template->image.offset = heap.offset;
    template->users = 0;
    mark_built(template);
    return template->classes.ids && template->image.fd >= 0;
}

const Template *template_of_lineage(uint64_t lineage)
{
    lock_acquire(&cache.lock);
    Template *template = cache.first;
    while (template && !(template->id && template->lineage == lineage))
        template = template->next;
    if (template)
        template->users++;
    lock_release(&cache.lock);
    return template;
}

const Template *template_make_shell(uint64_t lineage, const ClassList *classes,
                                    const InternTable *strings)
{
    Template *shell = malloc(sizeof *shell);
    if (!shell)
        return NULL;
    *shell = (Template){.lineage = lineage,
                        .image.fd = -1,
                        .space = space_new_private(),
                        .users = 1,
                        .is_shell = true};
    if (!shell->space || !copy_strings(shell, strings) ||
        !(shell->classes.ids = copy_of(classes->ids, classes->count * sizeof(uint32_t)))) {
        clear(shell);
        free(shell);
        return NULL;
    }
    for (; shell->classes.count < classes->count; shell->classes.count++) {
        const Class *cls = class_table[classes->ids[shell->classes.count]];
        if (cls->owner_id == cls->id)
            sharing_retain(cls);
    }
    lock_acquire(&cache.lock);
    shell->id = ++cache.last_id;
    shell->next = cache.first;
    cache.first = shell;
    lock_release(&cache.lock);
    return shell;
}

/* Releases cache.lock, which the caller holds. Frees at most one idle template: one that could not
 * be built, or one beyond the `kept` most recently used. False if there was none. */
static bool unlock_and_evict(unsigned kept)
{
    Template *evicted = NULL;
    unsigned idle = 0;
    for (Template **link = &cache.first; *link; link = &(*link)->next) {
        if (!(*link)->users && (!(*link)->id || (*link)->is_shell || ++idle > kept)) {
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
        info->templates += each->id && !each->is_shell;
        info->template_bytes += each->id ? each->image.size : 0;
    }
    lock_release(&cache.lock);
}

size_t template_borrowed_bytes(void)
{
    size_t bytes = 0;
    lock_acquire(&cache.lock);
    for (const Template *each = cache.first; each; each = each->next)
        bytes += each->id && each->image.offset ? each->image.size : 0;
    lock_release(&cache.lock);
    return bytes;
}
