#include "jit/code/domain_pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "host/template.h"
#include "jit/code/code_cache.h"
#include "jit/code/reclaim.h"
#include "os/lock.h"
#include "os/rescue.h"
#include "runtime/variants.h"

#define CLASS_DATA_BYTES (MAX_CLASSES * sizeof(ClassData *))
#define WHOLE_SHELF_BYTES ((size_t)1 << 30)
#define IDLE_BYTES ((size_t)128 << 20)
enum { IDLE_DOMAINS = 16, RUN_COUNTS = 256, OFTEN = 32 };

/* How many runs of a program have found no domain. Programs whose hashes collide reset each other's
 * count. */
typedef struct {
    uint32_t program;
    uint32_t misses;
} RunCount;

static struct {
    pthread_mutex_t lock;
    Domain *first; /* From the most recently joined on. */
    RunCount run_counts[RUN_COUNTS];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint32_t hash_strings(uint32_t hash, AtollStrings strings)
{
    for (size_t i = 0; i < strings.count; i++)
        hash = hash_step(hash_text(hash, strings.items[i] ? strings.items[i] : ""), 0);
    return hash;
}

static Domain key_of(const Isolate *isolate)
{
    const Options *options = isolate->options;
    const AtollSpec *spec = &options->spec;
    const char *launched[] = {spec->main_class, spec->jar, spec->module, spec->source_file};
    uint32_t hash = hash_step(HASH_START, options->compile);
    hash = hash_strings(hash, (AtollStrings){launched, sizeof launched / sizeof *launched});
    return (Domain){.template_id = isolate->template->id,
                    .program = hash_strings(hash, spec->classpath),
                    .stresses_traps = options->stress_deoptimization,
                    .is_private = isolate_has_diverged(isolate),
                    .checks_addresses = isolate->resources.native_memory.capacity != 0};
}

static bool fits(const Domain *domain, const Domain *key)
{
    return !domain->is_private && !key->is_private && domain->template_id == key->template_id &&
           domain->program == key->program && domain->stresses_traps == key->stresses_traps &&
           domain->checks_addresses == key->checks_addresses && !domain_is_full(domain);
}

static Domain *create(const Domain *key, const Isolate *isolate)
{
    Domain *domain = malloc(sizeof *domain);
    if (!domain)
        return NULL;
    *domain = *key;
    pthread_mutex_init(&domain->lock, NULL);
    if (sparse_map(&domain->class_data_range, CLASS_DATA_BYTES)) {
        domain->class_data = (ClassData * _Atomic *)domain->class_data_range.start;
        domain->shelf = shelf_new(isolate->options->stress_hibernation);
        return domain;
    }
    free(domain);
    return NULL;
}

static void empty(void *context)
{
    Domain *domain = context;
    for (Compiled *code = domain->codes, *next = NULL; code; code = next) {
        next = code->next;
        domain_free_code(domain, code);
    }
    for (ClassData *data = domain->classes, *next = NULL; data; data = next) {
        next = data->next;
        domain_free_class(domain, data);
    }
}

/* What a damaged domain still holds, and the classes that it pins, are never freed. */
static void destroy(Domain *domain)
{
    shelf_wake(domain->shelf);
    rescue_attempt(empty, domain);
    shelf_release(domain->shelf);
    sparse_unmap(&domain->class_data_range);
    free(domain);
}

/* Many short runs are worth compiling for, as one long run is. */
static bool has_run_often(const Domain *key)
{
    RunCount *runs = &pool.run_counts[key->program % RUN_COUNTS];
    if (runs->program != key->program)
        *runs = (RunCount){.program = key->program};
    return ++runs->misses % OFTEN == 0;
}

static Domain *take(const Domain *key, const Isolate *isolate, bool may_create)
{
    bool is_new_run = !isolate->tiering.has_sought_domain;
    Domain **place = &pool.first;
    while (*place && !fits(*place, key))
        place = &(*place)->next;
    Domain *domain = *place;
    if (domain)
        *place = domain->next;
    else if (!(may_create || (is_new_run && has_run_often(key))) ||
             !(domain = create(key, isolate)))
        return NULL;
    domain->next = pool.first;
    pool.first = domain;
    domain->users++;
    return domain;
}

/* Drops the idle domains past the usual number and size or, with needs_room, all of them. */
static bool unlock_and_trim(bool needs_room)
{
    Domain *unwanted = NULL;
    size_t count = 0;
    size_t bytes = 0;
    for (Domain **place = &pool.first, *each = NULL; (each = *place);) {
        if (!each->users && (needs_room || each->is_private || domain_is_full(each) ||
                             ++count > IDLE_DOMAINS || (bytes += each->bytes) > IDLE_BYTES)) {
            *place = each->next;
            each->next = unwanted;
            unwanted = each;
        } else {
            place = &each->next;
        }
    }
    lock_release(&pool.lock);
    bool has_dropped = unwanted != NULL;
    for (Domain *next = NULL; unwanted; unwanted = next) {
        next = unwanted->next;
        destroy(unwanted);
    }
    return has_dropped;
}

static void release(Domain *released)
{
    lock_acquire(&pool.lock);
    bool needs_room = code_cache_is_crowded();
    if (--released->users == 0 || needs_room)
        unlock_and_trim(needs_room);
    else
        lock_release(&pool.lock);
}

/* A domain's lock may be held while the disk is read, so it is not taken under the pool's. */
Domain *domain_pool_join(Isolate *isolate, bool may_create)
{
    Domain key = key_of(isolate);
    lock_acquire(&pool.lock);
    Domain *taken = isolate->tiering.domain ? NULL : take(&key, isolate, may_create);
    isolate->tiering.has_sought_domain = true;
    lock_release(&pool.lock);
    if (!taken)
        return isolate->tiering.domain;

    Domain *none = NULL;
    lock_acquire(&taken->lock);
    bool has_joined = atomic_compare_exchange_strong(&isolate->tiering.domain, &none, taken);
    taken->isolates += has_joined;
    lock_release(&taken->lock);
    if (has_joined)
        shelves_use(isolate, taken->shelf, WHOLE_SHELF_BYTES);
    else
        release(taken);
    return isolate->tiering.domain;
}

bool compiled_shed(void)
{
    lock_acquire(&pool.lock);
    return unlock_and_trim(true);
}

Domain *domain_pool_create_private(const Isolate *isolate)
{
    Domain key = key_of(isolate);
    key.is_private = true;
    lock_acquire(&pool.lock);
    Domain *domain = take(&key, isolate, true);
    lock_release(&pool.lock);
    return domain;
}

/* The isolate stays a user of its former domain, which the hibernator may be about to look at. */
void domain_pool_move(Isolate *isolate, Domain *own)
{
    own->isolates = 1;
    shelves_use(isolate, own->shelf, WHOLE_SHELF_BYTES);
    isolate->tiering.former = atomic_exchange(&isolate->tiering.domain, own);
    isolate->tiering.has_former_frames = true;
}

static void stop_counting(Domain *domain, const Isolate *isolate)
{
    lock_acquire(&domain->lock);
    domain->isolates--;
    if (isolate->life.is_lost && !isolate->rest.heap.is_lost)
        domain->is_damaged = true;
    reclaim_domain(domain, NULL, 0);
    lock_release(&domain->lock);
}

void domain_pool_leave_former(Isolate *isolate)
{
    isolate->tiering.has_former_frames = false;
    stop_counting(isolate->tiering.former, isolate);
}

void domain_pool_leave(Isolate *isolate)
{
    Domain *domain = isolate->tiering.domain;
    isolate->tiering.domain = NULL;
    stop_counting(domain, isolate);
    release(domain);
    if (isolate->tiering.has_former_frames)
        domain_pool_leave_former(isolate);
    if (isolate->tiering.former)
        release(isolate->tiering.former);
}

void domain_pool_begin_compiling(Domain *domain)
{
    lock_acquire(&pool.lock);
    domain->users++;
    lock_release(&pool.lock);
    lock_acquire(&domain->lock);
    domain->compilers++;
    lock_release(&domain->lock);
}

void domain_pool_end_compiling(Domain *domain)
{
    lock_acquire(&domain->lock);
    domain->compilers--;
    if (domain->is_reclaim_due)
        reclaim_domain(domain, NULL, 0);
    lock_release(&domain->lock);
    release(domain);
}
