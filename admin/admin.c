#include "admin/admin.h"

#include "admin/http/http.h"
#include "admin/http/listener.h"
#include "admin/java/commands.h"
#include "admin/routes/events.h"
#include "admin/routes/router.h"
#include "admin/supervisor/declared.h"
#include "admin/supervisor/disposal.h"
#include "admin/supervisor/output.h"
#include "admin/supervisor/quarantine.h"
#include "admin/supervisor/stages.h"
#include "admin/supervisor/supervisor.h"
#include "admin/supervisor/thread_dumps.h"
#include "admin/support/error.h"
#include "base/commons.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Once the isolates' grace period is over, the server exits without the remaining ones if none has
 * ended for this long. */
#define KILL_ALLOWANCE_NS (10 * NS_PER_SECOND)

/* How long the loop keeps running at shutdown, so that the last answers are sent. */
#define FAREWELL_NS (20 * NS_PER_MS)

struct Admin {
    Settings settings;
    DataDir dir;
    Listener listener;
    Supervisor supervisor;
    Api api;
    Http *http;
    JavaCommands commands;
    ThreadDumps dumps;
    struct event *give_up; /* A timer that is set while the server shuts down. */
    int64_t alive_when_set;
};

/* These are the VM's, and so last as long as the process. */
static DataDir vm_dir;
static AtollJdks jdks;
static int commons_fd;

static void give_up_after(Admin *admin, int64_t ns)
{
    admin->alive_when_set = supervisor_alive(&admin->supervisor);
    struct timeval delay = timeval_from_ns(ns);
    evtimer_add(admin->give_up, &delay);
}

/* Keeps waiting as long as isolates keep ending: on a busy machine, thousands of them can take
 * longer than any fixed allowance. */
static void on_give_up(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    (void)events;
    Admin *admin = context;
    if (supervisor_alive(&admin->supervisor) < admin->alive_when_set)
        give_up_after(admin, KILL_ALLOWANCE_NS);
    else
        event_base_loopexit(admin->supervisor.base, NULL);
}

static void leave_if_empty(Admin *admin)
{
    if (admin->supervisor.closing && supervisor_alive(&admin->supervisor) == 0) {
        api_close(&admin->api);
        struct timeval delay = timeval_from_ns(FAREWELL_NS);
        event_base_loopexit(admin->supervisor.base, &delay);
    }
}

static void on_state_changed(void *context, const Run *run)
{
    Admin *admin = context;
    api_announce(&admin->api, "isolate", run);
    leave_if_empty(admin);
}

static void on_hibernation_changed(void *context, const Run *run)
{
    const Admin *admin = context;
    api_announce(&admin->api, "hibernation", run);
}

static void on_became_ready(void *context, const Run *run)
{
    const Admin *admin = context;
    api_announce(&admin->api, "ready", run);
}

static void on_run_forgotten(void *context, int64_t id)
{
    Admin *admin = context;
    disposal_forget(&admin->supervisor, id);
}

static bool open_store(Admin *admin, AtollError *error)
{
    Supervisor *supervisor = &admin->supervisor;
    supervisor->workers = workers_start(supervisor->base);
    if (!supervisor->workers) {
        AtollBound threads = atoll_bounds().threads;
        return error_set(error, "cannot start the worker threads; %s is %lld", threads.name,
                         (long long)threads.value);
    }
    StoreOptions options = {&admin->dir, supervisor->workers, admin->settings.tunables,
                            on_run_forgotten, admin};
    supervisor->store = store_open(&options, error);
    return supervisor->store != NULL;
}

static bool open_cells(Admin *admin, AtollError *error)
{
    admin->supervisor.cells = cells_open(&admin->dir, commons_fd, supervisor_notify, error);
    return admin->supervisor.cells != NULL;
}

static bool open_http(Admin *admin, AtollError *error)
{
    HttpOptions options = {&admin->settings.tunables, &admin->api, api_body_limit, api_handle};
    admin->http = http_start(admin->supervisor.base, admin->listener.fd, &options);
    if (!admin->http)
        return error_set(error, "out of memory");

    commands_open(&admin->commands, &admin->supervisor, &admin->api.tokens, admin->listener.url);
    if (!data_dir_publish_url(&admin->dir, admin->listener.url))
        log_line("cannot write server.url in %s: %s; clients need ATOLL_URL and ATOLL_TOKEN",
                 admin->dir.root.text, strerror(errno));
    return true;
}

/* Existing tokens are taken as proof that there has been a database, so they are created after it.
 * The supervisor comes last, so that no program starts before all is in place. */
static bool open_parts(Admin *admin, AtollError *error)
{
    return data_dir_open(&admin->dir, admin->settings.data_dir, error) &&
           open_store(admin, error) &&
           listener_open(&admin->listener, admin->settings.listen, error) &&
           tokens_load(&admin->api.tokens, &admin->dir, error) && atoll_warm_up(error) &&
           shipper_start(&admin->api.shipper, &admin->supervisor, admin->settings.log_output,
                         error) &&
           open_cells(admin, error) && open_http(admin, error) &&
           supervisor_start(&admin->supervisor, error);
}

static void free_admin(Admin *admin)
{
    Supervisor *supervisor = &admin->supervisor;
    event_free(admin->give_up);
    if (admin->http) {
        data_dir_withdraw_url(&admin->dir);
        http_free(admin->http);
    }
    listener_close(&admin->listener);
    atomic_store(&supervisor->is_leaving, true);
    if (supervisor->workers)
        workers_drain(supervisor->workers);
    shipper_stop(admin->api.shipper);
    commands_close(&admin->commands);
    if (supervisor->cells)
        cells_close(supervisor->cells);
    if (supervisor->store)
        store_close(supervisor->store);
    if (supervisor->workers)
        workers_stop(supervisor->workers);
    supervisor_free(supervisor);
    data_dir_close(&admin->dir);
    free(admin);
}

static Admin *new_admin(struct event_base *base, const Settings *settings)
{
    Admin *admin = malloc(sizeof *admin);
    if (!admin)
        return NULL;
    *admin = (Admin){
        .settings = *settings,
        .dir.lock_fd = -1,
        .listener.fd = -1,
        .supervisor =
            {
                .base = base,
                .dir = &admin->dir,
                .jdks = &jdks,
                .menu = menu_of(&jdks),
                .tunables = &admin->settings.tunables,
                .context = admin,
                .state_changed = on_state_changed,
                .hibernation_changed = on_hibernation_changed,
                .became_ready = on_became_ready,
            },
        .api = {.supervisor = &admin->supervisor,
                .advertise_host = admin->settings.advertise_host,
                .started_epoch_ns = clock_epoch_ns()},
        .give_up = evtimer_new(base, on_give_up, admin),
    };
    if (!admin->give_up) {
        free(admin);
        return NULL;
    }
    return admin;
}

/* A server started without its config file must not unload the declared programs, which would
 * remove their folders. */
static void apply_programs(Admin *admin, const Config *config, json_t *specs)
{
    if (config->path)
        declared_apply(&admin->supervisor, specs);
}

static void blame(uint64_t fingerprint)
{
    quarantine_impose(&vm_dir, fingerprint);
}

/* A JDK that has no release file tells its release only once the VM has read it. */
static void identify_default(void)
{
    AtollJdk *jdk = jdks.items;
    snprintf(jdk->version, sizeof jdk->version, "%s", atoll_info().java_version);
    jdk->release = (int)strtol(jdk->version, NULL, 10);
    for (size_t i = 1; i < jdks.count; i++) {
        if (jdks.items[i].release == jdk->release)
            jdks.items[i] = jdks.items[--jdks.count];
    }
}

static bool start_vm(const Config *config, AtollError *error)
{
    const char *list = config->settings.jdk;
    static Path cache_dir; /* The VM may keep the pointer. */
    AtollJdkSearch search = {.first = *list ? NULL : getenv("JAVA_HOME"), .list = list};
    if (!atoll_find_jdks(search, &jdks, error) ||
        !data_dir_create(&vm_dir.root, config->settings.data_dir, error))
        return false;
    cache_dir = data_dir_path(&vm_dir, CACHE_FOLDER);
    commons_fd = commons_found();
    if (commons_fd < 0)
        return error_set(error, "cannot make the memory that cells share: %s", strerror(errno));
    AtollOptions options = {.jdk_dir = jdks.items->dir,
                            .secret_file = config->path,
                            .paging_dir = vm_dir.root.text,
                            .cache_dir = cache_dir.text,
                            .blame = blame,
                            .class_cache_bytes =
                                (uint64_t)config->settings.tunables.class_cache_bytes,
                            .trim_malloc = machine_trim_malloc,
                            .notify = supervisor_notify};
    if (!atoll_init(&options, error))
        return false;
    identify_default();
    return true;
}

Admin *admin_open(struct event_base *base, const Config *config, ConfigError *error)
{
    AtollError cause = {"out of memory"};
    if (!start_vm(config, &cause)) {
        config_fail(error, "%s", cause.message);
        return NULL;
    }
    JdkMenu menu = menu_of(&jdks);
    json_t *specs = declared_specs(config, &menu, error);
    if (!specs)
        return NULL;
    Admin *admin = new_admin(base, &config->settings);
    if (admin && open_parts(admin, &cause)) {
        apply_programs(admin, config, specs);
    } else {
        config_fail(error, "%s", cause.message);
        if (admin)
            free_admin(admin);
        admin = NULL;
    }
    json_decref(specs);
    return admin;
}

const char *admin_url(const Admin *admin)
{
    return admin->listener.url;
}

Workers *admin_workers(const Admin *admin)
{
    return admin->supervisor.workers;
}

bool admin_reconfigure(Admin *admin, const Config *config, ConfigError *error)
{
    if (admin->supervisor.closing)
        return config_fail(error, "the server is shutting down");
    shipper_renew(admin->api.shipper);
    json_t *specs = declared_specs(config, &admin->supervisor.menu, error);
    if (!specs)
        return false;
    for (const Setting *setting = setting_table; setting < setting_table + setting_count;
         setting++) {
        if (setting->type != SETTING_NUMBER &&
            strcmp((const char *)&admin->settings + setting->offset,
                   (const char *)&config->settings + setting->offset) != 0)
            log_line("the new value of %s takes effect when the server is restarted", setting->key);
    }
    admin->settings.tunables = config->settings.tunables;
    store_configure(admin->supervisor.store, &admin->settings.tunables);
    supervisor_reconfigure(&admin->supervisor);
    apply_programs(admin, config, specs);
    json_decref(specs);
    return true;
}

void admin_dump_threads(Admin *admin)
{
    thread_dumps_request(&admin->dumps, &admin->supervisor);
}

void admin_shut_down(Admin *admin)
{
    Supervisor *supervisor = &admin->supervisor;
    int64_t grace_ns = supervisor->closing ? 0 : admin->settings.tunables.stop_grace_ns;
    log_line("shutting down: unloading %lld isolates", (long long)supervisor_alive(supervisor));
    supervisor_close(supervisor, grace_ns);
    give_up_after(admin, grace_ns + KILL_ALLOWANCE_NS);
    leave_if_empty(admin);
}

bool admin_close(Admin *admin)
{
    Supervisor *supervisor = &admin->supervisor;
    if (supervisor_alive(supervisor) == 0) {
        free_admin(admin);
        return true;
    }
    /* The remaining isolates' threads, and workers that wait for them, may still use anything, so
     * nothing is freed. */
    log_line("%lld isolates would not end", (long long)supervisor_alive(supervisor));
    stages_collect_all(supervisor);
    outflow_finish(supervisor);
    store_finish(supervisor->store);
    shipper_stop(admin->api.shipper);
    return false;
}
