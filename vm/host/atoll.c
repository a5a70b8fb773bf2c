/* The host's interface, apart from an isolate's life (host/lifecycle.c) and its inspection. */
#include "atoll.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/landlock.h"
#include "classes/array_class.h"
#include "classes/cache.h"
#include "classes/image.h"
#include "classes/method_area.h"
#include "host/cache/boot_cache.h"
#include "host/confinement.h"
#include "host/faults.h"
#include "host/hibernator.h"
#include "host/lifecycle.h"
#include "host/options/parse.h"
#include "host/relief.h"
#include "host/snapshot/restore.h"
#include "host/start.h"
#include "host/stuck.h"
#include "host/template.h"
#include "interp/compiled.h"
#include "interp/interpreter.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "os/sparse.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/library_agents.h"
#include "runtime/refusal.h"
#include "runtime/resources/rations.h"
#include "runtime/resources/shortage.h"
#include "runtime/resources/stdio.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/scheduler.h"
#include "runtime/timing/records.h"
#include "runtime/timing/sampler.h"

static void interrupt_only(__attribute__((unused)) int number)
{
}

static bool refuse(AtollError *error, const char *what, const char *why)
{
    return REFUSE(error, "%s: %s", what, why);
}

static bool open_library(const char *jdk_dir, AtollError *error)
{
    AtollJdks jdks;
    AtollJdkSearch search = {jdk_dir ? jdk_dir : getenv("JAVA_HOME"), .is_for_default = true};
    return atoll_find_jdks(search, &jdks, error) && library_open(jdks.items, error);
}

static bool fill_method_area(const BootCache *cache, AtollError *error)
{
    if (cache->is_taken ? !boot_cache_load(cache) : !method_area_start() || !interpreter_init())
        return refuse(error, "cannot map the method area", allowance_cause(errno).text);
    if (cache->is_taken)
        return true;
    if (!library_check(error))
        return false;
    const char *missing = library_find_known();
    if (missing)
        return refuse(error, "this JDK is not supported, as its class library lacks", missing);
    return array_class_init() ||
           refuse(error, "cannot make the array classes", allowance_cause(ENOMEM).text);
}

static bool start_services(const AtollOptions *options, AtollError *error)
{
    cache_set_capacity(options->class_cache_bytes);
    relief_init(options->trim_malloc);

    stuck_init();
    rations_init(atoll_bounds());
    int failure = confinement_init(options->secret_file);
    if (failure)
        return refuse(error, options->secret_file, allowance_cause(failure).text);
    failure = faults_init(options);
    if (!failure)
        failure = lifecycle_init(options->notify);
    if (failure)
        return refuse(error, "cannot start a thread", allowance_cause(failure).text);
    failure = hibernator_start(options->paging_dir);
    if (failure)
        return refuse(error, "cannot prepare for hibernation", allowance_cause(failure).text);
    failure = compiled_init();
    if (failure == EPERM || failure == EACCES)
        return refuse(error, "cannot start the compiler",
                      "the system forbids making memory executable, as systemd's "
                      "MemoryDenyWriteExecute= does");
    return !failure || refuse(error, "cannot start the compiler", allowance_cause(failure).text);
}

static const AtollSpec default_spec = {.main_class = "", .cwd = "/"};

bool atoll_init(const AtollOptions *options, AtollError *error)
{
    struct sigaction action = {.sa_handler = interrupt_only, .sa_flags = SA_RESTART | SA_ONSTACK};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
    sparse_advise_globals();
    if (!open_library(options->jdk_dir, error))
        return false;
    if (!method_area_reserve())
        return refuse(error, "cannot map the method area", allowance_cause(errno).text);
    BootCache cache;
    boot_cache_open(&cache, options, options->first_spec ? options->first_spec : &default_spec);
    bool is_ready = fill_method_area(&cache, error) && start_services(options, error);
    if (is_ready)
        boot_cache_save(&cache);
    boot_cache_close(&cache);
    return is_ready;
}

void atoll_resize_class_cache(uint64_t bytes)
{
    cache_set_capacity(bytes);
    shortage_ask();
}

bool atoll_warm_up(AtollError *error)
{
    const Options *options = options_parse(&default_spec, ISOLATE_HOSTED, error);
    if (!options)
        return false;
    const Template *template = template_acquire(options, error);
    options_free(options);
    if (template)
        template_release(template);
    image_give_back_pages();
    return template != NULL;
}

AtollInfo atoll_info(void)
{
    AtollInfo info = {
        .jdk_dir = image_jdk_dir(),
        .java_version = library_version(),
        .java_full_version = library_full_version(),
        .secret_file = confinement_secret_path(),
        .method_area_classes = method_area_class_count(),
        .method_area_used_bytes = method_area_used_bytes(),
        .method_area_reserved_bytes = space_method_area_capacity(),
    };
    template_count(&info);
    cache_count(&info);
    compiled_count(&info);
    return info;
}

static IsolateKind kind_of(const AtollSpec *spec)
{
    return spec->foreground ? ISOLATE_FOREGROUND : ISOLATE_HOSTED;
}

bool atoll_spec_check(const AtollSpec *spec, AtollError *error)
{
    if (spec->files.is_confined && !landlock_is_available())
        return refuse(error, "allow.read and allow.write cannot be enforced",
                      "this kernel does not offer Landlock");
    const Options *options = options_parse(spec, kind_of(spec), error);
    if (options)
        options_free(options);
    return options != NULL;
}

AtollLimits atoll_spec_defaults(const AtollSpec *spec)
{
    AtollError unused;
    const Options *options = options_parse(spec, kind_of(spec), &unused);
    if (!options)
        return (AtollLimits){0};
    AtollLimits defaults = options->default_limits;
    options_free(options);
    return defaults;
}

static bool copy_property(const Options *options, const char *key, char **copy)
{
    const char *value = options_property(options, key);
    return !value || (*copy = strdup(value));
}

bool atoll_spec_code_paths(const AtollSpec *spec, AtollCodePaths *paths)
{
    AtollError unused;
    *paths = (AtollCodePaths){0};
    const Options *options = options_parse(spec, kind_of(spec), &unused);
    if (!options)
        return false;
    bool is_copied = copy_property(options, "java.class.path", &paths->class_path) &&
                     copy_property(options, "jdk.module.path", &paths->module_path);
    const char *source = options_property(options, SOURCE_PROPERTY);
    paths->source_release = source ? atoll_release_named(source) : 0;
    paths->enables_preview = options->enable_preview;
    paths->may_rewrite =
        options->agents.count || options_property(options, "java.system.class.loader");
    options_free(options);
    return is_copied;
}

/* The host's handlers must not run among an isolate's descriptors, nor on a C stack whose unused
 * part is given back without notice. Threads that the caller starts inherit the mask. */
static void block_foreign_signals(void)
{
    sigset_t blocked;
    sigfillset(&blocked);
    faults_exempt(&blocked);
    sigdelset(&blocked, BLOCKING_SIGNAL);
    sigdelset(&blocked, SIGPIPE);
    sigdelset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

/* The body of an isolate's first thread. */
static void run_program(Thread *t, __attribute__((unused)) intptr_t unused)
{
    Isolate *isolate = t->isolate;
    pthread_setname_np(pthread_self(), "main"); /* For reports that must not read the heap. */
    if (!options_allow_foreign_code(isolate->options))
        block_foreign_signals();
    RestoreOutcome outcome = isolate->snapshot.fd ? restore_run(t) : RESTORE_REFUSED;
    if (outcome == RESTORE_WITHDRAWN ||
        (outcome == RESTORE_REFUSED && start_open_heap(t) && start_enter(t)))
        library_run_program(t);
}

AtollIsolate *atoll_isolate_start(const AtollSpec *spec, void *context, AtollError *error)
{
    Isolate *isolate = lifecycle_new(spec, kind_of(spec), error);
    if (!isolate)
        return NULL;
    isolate->life.host_context = context;
    return lifecycle_start(isolate, run_program, 0, error) ? isolate : NULL;
}

/* While the isolate boots it has no handlers yet, and the signal ends it. */
void atoll_isolate_signal(AtollIsolate *isolate, int number)
{
    if (threads_are_open(isolate))
        threads_request(isolate, (ThreadPlan){library_take_signal, number, .is_daemon = true});
    else if (number != SIGQUIT)
        isolate_end_with(isolate, 128 + number);
}

void atoll_isolate_drain_output(AtollIsolate *isolate, AtollOutputVisitor *visit, void *context)
{
    stdio_drain(isolate->resources.stdio, visit, context);
}

void atoll_isolate_resume_output(AtollIsolate *isolate)
{
    stdio_resume(isolate);
}

bool atoll_isolate_drain_listeners(AtollIsolate *isolate, AtollListenerVisitor *visit,
                                   void *context)
{
    return listeners_drain(&isolate->resources.listeners, visit, context);
}

bool atoll_isolate_drain_records(AtollIsolate *isolate, AtollRecordVisitor *visit,
                                 AtollStacksVisitor *visit_stacks, void *context)
{
    return isolate->records && records_drain(isolate->records, visit, visit_stacks, context);
}

void atoll_isolate_name_stacks(AtollIsolate *isolate)
{
    if (isolate->records)
        records_settle_stacks(isolate->records);
}

void atoll_isolate_open_records(AtollIsolate *isolate, AtollRecordVisitor *visit, void *context)
{
    if (isolate->records)
        records_visit_open(isolate->records, visit, context);
}

void atoll_isolate_template_classes(AtollIsolate *isolate, AtollRecordVisitor *visit, void *context)
{
    lock_acquire(&isolate->life.lock);
    const Template *template = isolate->template;
    lock_release(&isolate->life.lock);
    for (uint32_t i = 0; template && i < template->record_count; i++)
        visit(context, &template->records[i]);
}

void atoll_isolate_give_way(AtollIsolate *isolate, bool gives_way)
{
    if (!threads_use_if_open(isolate))
        return;
    if (isolate->resources.cpu_share)
        scheduler_give_way(isolate->resources.cpu_share, gives_way);
    threads_drop_user(isolate);
}

bool atoll_isolate_listen_for_tools(AtollIsolate *isolate)
{
    return !isolate->options->refuses_tools && !isolate->library.listens_for_tools &&
           threads_request(isolate, (ThreadPlan){library_listen_for_tools, .is_daemon = true}) == 0;
}
