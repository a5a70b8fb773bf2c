#include "jit/code/domain_pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "host/template.h"
#include "jit/code/code_cache.h"
#include "jit/code/reclaim.h"
#include "runtime/isolate.h"

#define CLASS_DATA_BYTES (MAX_CLASSES * sizeof(ClassData *))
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
                    .checks_addresses = isolate_is_hosted(isolate)};
}

static bool fits(const Domain *domain, const Domain *key)
{
    return domain->template_id == key->template_id && domain->program == key->program &&
           domain->stresses_traps == key->stresses_traps &&
           domain->checks_addresses == key->checks_addresses && !domain_is_full(domain);
}

static Domain *create(const Domain *key)
{
    Domain *domain = malloc(sizeof *domain);
    if (!domain)
        return NULL;
    *domain = *key;
    pthread_mutex_init(&domain->lock, NULL);
    if (sparse_map(&domain->class_data_range, CLASS_DATA_BYTES)) {
        domain->class_data = (ClassData * _Atomic *)domain->class_data_range.start;
        return domain;
    }
    free(domain);
    return NULL;
}

static void destroy(Domain *domain)
{
    for (Compiled *code = domain->codes, *next = NULL; code; code = next) {
        next = code->next;
        domain_free_code(domain, code);
    }
    for (ClassData *data = domain->classes, *next = NULL; data; data = next) {
        next = data->next;
        domain_free_class(domain, data);
    }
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

static Domain *take(const Domain *key, bool may_create, bool is_new_run)
{
    Domain **place = &pool.first;
    while (*place && !fits(*place, key))
        place = &(*place)->next;
    Domain *domain = *place;
    if (domain)
        *place = domain->next;
    else if (!(may_create || (is_new_run && has_run_often(key))) || !(domain = create(key)))
        return NULL;
    domain->next = pool.first;
    pool.first = domain;
    domain->users++;
    return domain;
}

Domain *domain_pool_join(Isolate *isolate, bool may_create)
{
    Domain key = key_of(isolate);
    pthread_mutex_lock(&pool.lock);
    Domain *domain = isolate->tiering.domain;
    if (!domain && (domain = take(&key, may_create, !isolate->tiering.has_sought_domain))) {
        pthread_mutex_lock(&domain->lock);
        domain->isolates++;
        pthread_mutex_unlock(&domain->lock);
        isolate->tiering.domain = domain;
    }
    isolate->tiering.has_sought_domain = true;
    pthread_mutex_unlock(&pool.lock);
    return domain;
}

/* Drops the idle domains past the usual number and size or, with needs_room, all of them. */
static bool unlock_and_trim(bool needs_room)
{
    Domain *unwanted = NULL;
    size_t count = 0;
    size_t bytes = 0;
    for (Domain **place = &pool.first, *each = NULL; (each = *place);) {
        if (!each->users && (needs_room || domain_is_full(each) || ++count > IDLE_DOMAINS ||
                             (bytes += each->bytes) > IDLE_BYTES)) {
            *place = each->next;
            each->next = unwanted;
            unwanted = each;
        } else {
            place = &each->next;
        }
    }
    pthread_mutex_unlock(&pool.lock);
    bool has_dropped = unwanted != NULL;
    for (Domain *next = NULL; unwanted; unwanted = next) {
        next = unwanted->next;
        destroy(unwanted);
    }
    return has_dropped;
}

static void release(Domain *released)
{
    pthread_mutex_lock(&pool.lock);
    bool needs_room = code_cache_is_crowded();
    if (--released->users == 0 || needs_room)
        unlock_and_trim(needs_room);
    else
        pthread_mutex_unlock(&pool.lock);
}

bool compiled_shed(void)
{
    pthread_mutex_lock(&pool.lock);
    return unlock_and_trim(true);
}

void domain_pool_leave(Isolate *isolate)
{
    Domain *domain = isolate->tiering.domain;
    isolate->tiering.domain = NULL;
    pthread_mutex_lock(&domain->lock);
    domain->isolates--;
    reclaim_domain(domain, NULL);
    pthread_mutex_unlock(&domain->lock);
    release(domain);
}

void domain_pool_begin_compiling(Domain *domain)
{
    pthread_mutex_lock(&pool.lock);
    domain->users++;
    pthread_mutex_unlock(&pool.lock);
    pthread_mutex_lock(&domain->lock);
    domain->compilers++;
    pthread_mutex_unlock(&domain->lock);
}

void domain_pool_end_compiling(Domain *domain)
{
    pthread_mutex_lock(&domain->lock);
    domain->compilers--;
    if (domain->is_reclaim_due)
        reclaim_domain(domain, NULL);
    pthread_mutex_unlock(&domain->lock);
    release(domain);
}
