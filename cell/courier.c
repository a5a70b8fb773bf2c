#include "cell/courier.h"

#include "base/commons.h"
#include "base/vector.h"
#include "cell/errand.h"
#include "cell/figures.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Records wait this long, since one that is sent early is sent again as it changes. */
enum { RECORDS_WAIT_MS = 200, HURRY_WAIT_MS = 100, NS_IN_MS = 1000000, MS_IN_SECOND = 1000 };

/* What other threads leave for the courier. */
static struct {
    int bell;
    pthread_mutex_t lock;
    TAILQ_HEAD(, Tenant) notified;
    _Atomic bool is_hurried;
    sem_t hurried;
} mail = {.lock = PTHREAD_MUTEX_INITIALIZER, .notified = TAILQ_HEAD_INITIALIZER(mail.notified)};

static struct {
    bool is_sole;
    CellLimits limits;
    void (*trim_malloc)(void);
    int signals;
    Tenant **tenants; /* By number. NULL where there is none, or it has ended. */
    uint32_t tenant_count;
    uint32_t tenant_capacity;
    LIST_HEAD(, Errand) errands;
    int64_t records_due_ms; /* 0 if none are. */
} courier;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * MS_IN_SECOND + now.tv_nsec / NS_IN_MS;
}

/* A sole cell leaves signals to its isolate. Any other ends its isolates in good order, as the
 * server would. Both pass SIGQUIT on to the server, which logs the threads. */
bool courier_prepare(const CellSetup *setup, void (*trim_malloc)(void))
{
    sigset_t taken;
    sigemptyset(&taken);
    sigaddset(&taken, SIGQUIT);
    for (int number = 1; setup->is_sole && number < NSIG; number++)
        signal(number, SIG_DFL);
    if (!setup->is_sole) {
        sigaddset(&taken, SIGHUP);
        sigaddset(&taken, SIGINT);
        sigaddset(&taken, SIGTERM);
    }
    courier.signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    sigprocmask(SIG_SETMASK, &taken, NULL);

    courier.is_sole = setup->is_sole;
    courier.limits = setup->limits;
    courier.trim_malloc = trim_malloc;
    sem_init(&mail.hurried, 0, 0);
    mail.bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return mail.bell >= 0 && courier.signals >= 0;
}

/* ---- Tenants ---- */

static Tenant *find_tenant(uint32_t number)
{
    return number < courier.tenant_count ? courier.tenants[number] : NULL;
}

void courier_notify(void *context)
{
    Tenant *tenant = context;
    pthread_mutex_lock(&mail.lock);
    bool is_first = TAILQ_EMPTY(&mail.notified);
    if (!tenant->is_notified)
        TAILQ_INSERT_TAIL(&mail.notified, tenant, link);
    tenant->is_notified = true;
    pthread_mutex_unlock(&mail.lock);
    if (is_first)
        eventfd_write(mail.bell, 1);
}

/* Takes the tenant out of the mail, or if it is NULL the first that is there. */
static Tenant *take_notified(Tenant *tenant)
{
    pthread_mutex_lock(&mail.lock);
    tenant = tenant ? tenant : TAILQ_FIRST(&mail.notified);
    if (tenant && tenant->is_notified) {
        TAILQ_REMOVE(&mail.notified, tenant, link);
        tenant->is_notified = false;
    }
    pthread_mutex_unlock(&mail.lock);
    return tenant;
}

static void drop_hold(Tenant *tenant)
{
    if (--tenant->holds > 0)
        return;
    atoll_isolate_release(tenant->isolate);
    tenant_free(take_notified(tenant));
}

static void expect_records(void)
{
    if (!courier.records_due_ms)
        courier.records_due_ms = now_ms() + RECORDS_WAIT_MS;
}

static void send_records(Tenant *tenant)
{
    tenant_send_records(tenant);
    if (tenant->has_records)
        expect_records();
}

static void send_figures(void)
{
    Wire wire = {0};
    CellFigures figures = figures_of_process();
    form_figures(&wire, &figures);
    line_send((MessageHead){.kind = NEWS_FIGURES}, &wire);
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void report(Tenant *tenant, bool is_quiet)
{
    if (tenant->has_ended)
        return;
    tenant_report(tenant, is_quiet);
    if (!tenant->has_ended)
        return;
    send_figures();
    if (courier.is_sole && !tenant->told.has_freed_process)
        _exit(has_children() ? CELL_EXIT_WITH_CHILDREN : EXIT_SUCCESS);
    courier.tenants[tenant->number] = NULL;
    drop_hold(tenant);
}

static void start_tenant(Order *order)
{
    uint32_t number = order->head.isolate;
    if (!VECTOR_RESERVE(courier.tenants, courier.tenant_capacity, number + 1))
        line_give_up("out of memory");
    while (courier.tenant_count <= number)
        courier.tenants[courier.tenant_count++] = NULL;
    courier.tenants[number] = tenant_start(order);
    if (courier.is_sole && !courier.tenants[number])
        _exit(EXIT_SUCCESS);
}

/* ---- Errands ---- */

static void *run_errand(void *argument)
{
    Errand *errand = argument;
    errand_run(errand);
    errand->is_done = true;
    eventfd_write(mail.bell, 1);
    return NULL;
}

static void send_failure(MessageHead head)
{
    head.kind = NEWS_REPLY;
    line_send(head, &(Wire){0});
}

static void start_errand(Order *order, Tenant *tenant)
{
    Errand *errand = tenant ? malloc(sizeof *errand) : NULL;
    pthread_t thread;
    if (errand) {
        *errand = (Errand){.head = order->head, .fd = order->fds[0], .tenant = tenant};
        WIRE(&order->wire, errand->request);
    }
    if (!errand || atoll_thread_create(&thread, run_errand, errand) != 0) {
        free(errand);
        send_failure(order->head);
        return;
    }
    pthread_detach(thread);
    order->fds[0] = -1;
    tenant->holds++;
    tenant->saves += order->head.kind == ERRAND_SAVE_SNAPSHOT;
    LIST_INSERT_HEAD(&courier.errands, errand, link);
}

/* What the errand has changed is reported first, so the server knows of it with the reply. */
static void finish_errand(Errand *errand)
{
    Tenant *tenant = errand->tenant;
    if (errand->begun_profile)
        errand->has_succeeded = tenant_keep_profile(tenant, errand->begun_profile);
    if (errand->begun_profile && errand->has_succeeded && errand->is_abandoned) {
        tenant_end_profile(tenant, errand->begun_profile); /* The server will never ask for that. */
        errand->has_succeeded = false;
    }
    if (!tenant->has_ended)
        send_records(tenant);
    report(tenant, true);
    MessageHead head = errand->head;
    head.kind = NEWS_REPLY;
    if (!errand->has_succeeded || !line_send(head, &errand->reply))
        send_failure(head);
    if (errand->head.kind == ERRAND_SAVE_SNAPSHOT) { /* An end that has waited comes after it. */
        tenant->saves--;
        report(tenant, true);
    }
    wire_free(&errand->reply);
    if (errand->fd >= 0)
        close(errand->fd);
    LIST_REMOVE(errand, link);
    free(errand);
    drop_hold(tenant);
}

static void abandon(uint32_t number)
{
    for (Errand *errand = LIST_FIRST(&courier.errands); errand; errand = LIST_NEXT(errand, link)) {
        if (errand->head.number == number)
            errand->is_abandoned = true;
    }
}

/* ---- Orders ---- */

static void apply_limits(CellLimits limits)
{
    AtollError error;
    if (!atoll_limit_memory(limits.memory_bytes, &error))
        line_give_up("%s", error.message);
    atoll_limit_paging(limits.paging_bytes);
    if (limits.class_cache_bytes != courier.limits.class_cache_bytes)
        atoll_resize_class_cache(limits.class_cache_bytes);
    courier.limits = limits;
}

static void update(Tenant *tenant, bool wants_records, bool wants_open_records)
{
    if (!tenant)
        return;
    if (wants_records)
        send_records(tenant);
    if (wants_open_records)
        tenant_send_open_records(tenant);
    report(tenant, true);
}

static void answer_ping(Order *order)
{
    CellPing ping;
    WIRE(&order->wire, ping);
    apply_limits(ping.limits);
    bool is_for_all = order->head.isolate == EVERY_ISOLATE;
    update(find_tenant(order->head.isolate), ping.wants_records, ping.wants_records);
    for (uint32_t i = 0; is_for_all && i < courier.tenant_count; i++)
        update(courier.tenants[i], ping.wants_records, false);
    int64_t unasked_bytes = is_for_all ? atoll_memory().unasked_bytes : 0;
    Wire wire = {0};
    WIRE(&wire, unasked_bytes);
    send_figures();
    line_send((MessageHead){.kind = NEWS_PONG, .number = order->head.number}, &wire);
    if (is_for_all)
        courier.trim_malloc();
}

static void direct_tenant(Order *order, Tenant *tenant)
{
    int64_t argument = 0;
    if (order->head.kind == ORDER_RESUME) {
        atoll_isolate_resume_output(tenant->isolate);
        return;
    }
    WIRE(&order->wire, argument);
    if (order->head.kind == ORDER_STOP)
        atoll_isolate_stop(tenant->isolate, argument);
    else if (order->head.kind == ORDER_SIGNAL)
        atoll_isolate_signal(tenant->isolate, (int)argument);
    else if (order->head.kind == ORDER_GIVE_WAY)
        atoll_isolate_give_way(tenant->isolate, argument);
    else if (order->head.kind == ORDER_CAPTURE)
        atoll_isolate_capture(tenant->isolate);
    else if (order->head.kind == ORDER_PORTS)
        atoll_isolate_direct_ports(tenant->isolate, (PortOrder)argument);
    else
        tenant_end_profile(tenant, (AtollProfileId)argument);
}

static void take_order(void)
{
    Order order = line_receive();
    Tenant *tenant = find_tenant(order.head.isolate);
    switch (order.head.kind) {
    case ORDER_START:
        start_tenant(&order);
        break;
    case ORDER_PING:
        answer_ping(&order);
        break;
    case ORDER_ABANDON:
        abandon(order.head.number);
        break;
    case ORDER_STOP:
    case ORDER_RESUME:
    case ORDER_END_PROFILE:
    case ORDER_PORTS:
    case ORDER_GIVE_WAY:
    case ORDER_SIGNAL:
    case ORDER_CAPTURE:
        if (tenant)
            direct_tenant(&order, tenant);
        break;
    default:
        start_errand(&order, tenant);
    }
    order_free(&order);
}

/* ---- The loop ---- */

void courier_hurry(void)
{
    int64_t until_ms = now_ms() + HURRY_WAIT_MS;
    mail.is_hurried = true;
    tgkill(getpid(), getpid(), SIGQUIT); /* This thread's descriptors may not have the bell. */
    sem_clockwait(&mail.hurried, CLOCK_MONOTONIC,
                  &(struct timespec){until_ms / MS_IN_SECOND, until_ms % MS_IN_SECOND * NS_IN_MS});
}

static void read_mail(void)
{
    eventfd_t rings;
    eventfd_read(mail.bell, &rings);
    /* A tenant that keeps coming back must not keep the orders waiting. */
    uint32_t turns = courier.tenant_count;
    for (Tenant *tenant; turns > 0 && (tenant = take_notified(NULL)); turns--) {
        tenant->has_records = true;
        expect_records();
        report(tenant, false);
    }
    pthread_mutex_lock(&mail.lock);
    if (!TAILQ_EMPTY(&mail.notified))
        eventfd_write(mail.bell, 1);
    pthread_mutex_unlock(&mail.lock);

    for (Errand *errand = LIST_FIRST(&courier.errands), *next; errand; errand = next) {
        next = LIST_NEXT(errand, link);
        if (errand->is_done)
            finish_errand(errand);
    }
}

static void take_signal(void)
{
    struct signalfd_siginfo signal;
    if (read(courier.signals, &signal, sizeof signal) < 0)
        return;
    if (atomic_exchange(&mail.is_hurried, false)) {
        for (uint32_t i = 0; i < courier.tenant_count; i++)
            update(courier.tenants[i], true, false);
        sem_post(&mail.hurried);
        return;
    }
    if (signal.ssi_signo == SIGQUIT) {
        kill(commons_server(), SIGQUIT);
        return;
    }
    for (uint32_t i = 0; i < courier.tenant_count; i++) {
        if (courier.tenants[i])
            tenant_terminate(courier.tenants[i], courier.limits.stop_grace_ns);
    }
}

/* Returns how long the next wait may be, as for poll. */
static int send_due_records(void)
{
    if (courier.records_due_ms && courier.records_due_ms <= now_ms()) {
        courier.records_due_ms = 0;
        for (uint32_t i = 0; i < courier.tenant_count; i++) {
            if (courier.tenants[i] && courier.tenants[i]->has_records)
                send_records(courier.tenants[i]);
        }
    }
    int64_t left_ms = courier.records_due_ms - now_ms();
    return !courier.records_due_ms ? -1 : left_ms > 0 ? (int)left_ms : 0;
}

void courier_serve(void)
{
    apply_limits(courier.limits);
    for (;;) {
        struct pollfd sources[] = {
            {CELL_LINE_FD, POLLIN, 0}, {mail.bell, POLLIN, 0}, {courier.signals, POLLIN, 0}};
        poll(sources, sizeof sources / sizeof *sources, send_due_records());
        if ((sources[0].revents | sources[1].revents | sources[2].revents) & POLLNVAL)
            line_lament();
        if (sources[0].revents)
            take_order();
        if (sources[1].revents)
            read_mail();
        if (sources[2].revents)
            take_signal();
    }
}
