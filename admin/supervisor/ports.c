#include "admin/supervisor/ports.h"

#include "admin/supervisor/crashes.h"
#include "admin/supervisor/lineage.h"
#include "admin/supervisor/registry.h"

#include <event2/util.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EXPIRY_PERIOD_NS (250 * NS_PER_MS)

/* How long a run that is up may take to bind the other ports that it had before. */
#define LATE_BIND_NS (10 * NS_PER_SECOND)

/* Past this pause before a restart, to be refused serves a client better than to wait. */
#define LONGEST_HELD_PAUSE_NS NS_PER_SECOND

enum { NOT_MAPPED = -1 };

static Berths *berths_of(const Run *run)
{
    return &run->lineage->berths;
}

static int mapping_of(const Run *run, int port)
{
    char key[sizeof "-2147483648"];
    snprintf(key, sizeof key, "%d", port);
    const json_t *host_port = json_object_get(run->port_map, key);
    return host_port ? (int)json_integer_value(host_port) : NOT_MAPPED;
}

static int number_in(const json_t *item, const char *name)
{
    return (int)json_integer_value(json_object_get(item, name));
}

/* ---- Known ports ---- */

static json_t *known_ports(const Run *run)
{
    return run->row.known_ports ? json_loads(run->row.known_ports, 0, NULL) : NULL;
}

static bool has_berth_for(const Run *run, int port)
{
    EACH_BERTH (berth, berths_of(run)) {
        if (address_port(&berth->asked) == port)
            return true;
    }
    return false;
}

/* A port that may lie anywhere stays known while it is closed, so that it is bound there again. */
static void remember_ports(Run *run)
{
    json_t *list = berths_json(berths_of(run), true);
    json_t *known = known_ports(run);
    for (size_t i = 0; i < json_array_size(known); i++) {
        int port = number_in(json_array_get(known, i), "port");
        if (mapping_of(run, port) == 0 && !has_berth_for(run, port))
            json_array_append(list, json_array_get(known, i));
    }
    json_decref(known);
    char *text = json_array_size(list) ? json_dumps(list, JSON_COMPACT) : NULL;
    json_decref(list);
    char *before = run->row.known_ports;
    run->row.known_ports = text;
    if (!text != !before || (text && strcmp(text, before) != 0))
        registry_save(run->supervisor, run);
    free(before);
}

/* Where a port that may lie anywhere has lain so far; 0 if nowhere. */
static int former_host_port(const Run *run, int port)
{
    EACH_BERTH (berth, berths_of(run)) {
        if (address_port(&berth->asked) == port && berth->host_port != port)
            return berth->host_port;
    }
    json_t *known = known_ports(run);
    int host_port = 0;
    for (size_t i = 0; i < json_array_size(known); i++) {
        const json_t *item = json_array_get(known, i);
        if (number_in(item, "port") == port && number_in(item, "host_port") != port)
            host_port = number_in(item, "host_port");
    }
    json_decref(known);
    return host_port;
}

static int host_port_for(const Run *run, int port)
{
    int mapping = mapping_of(run, port);
    return mapping == NOT_MAPPED ? port : mapping ? mapping : former_host_port(run, port);
}

/* ---- Vacant berths ---- */

static bool has_vacancy(const Berths *berths)
{
    EACH_BERTH (berth, berths) {
        if (!berth->tenant)
            return true;
    }
    return false;
}

static void close_vacant(Berths *berths, bool only_loose)
{
    EACH_BERTH (berth, berths) {
        if (!berth->tenant && (berth->is_loose || !only_loose))
            berth_close(berth);
    }
}

/* How long the run has been as ready as it will get; negative if it may yet be more so, or its
 * ports are for the next run. */
static int64_t time_up_ns(const Run *run)
{
    bool may_listen = (run->expects_ready || run->row.known_ports) && !run->has_timed_out;
    int64_t since = run->row.ready_ns != ATOLL_NEVER ? run->row.ready_ns
                    : may_listen                     ? ATOLL_NEVER
                                                     : run->row.startup_ns;
    return since == ATOLL_NEVER || !run_is_undisturbed(run) || run->trial
               ? -1
               : clock_now_ns() - run->requested_ns - since;
}

static void on_expiry(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Lineage *lineage = argument;
    Run *run = lineage_current(lineage);
    int64_t up_ns = run ? time_up_ns(run) : -1;
    if (up_ns >= 0 && up_ns >= run->supervisor->tunables->trial_time_ns) {
        close_vacant(&lineage->berths, up_ns < LATE_BIND_NS);
        remember_ports(run);
    }
    if (!has_vacancy(&lineage->berths))
        event_del(lineage->expiry);
}

static void watch_vacancies(Lineage *lineage)
{
    struct timeval period = timeval_from_ns(EXPIRY_PERIOD_NS);
    if (!has_vacancy(&lineage->berths))
        return;
    if (!lineage->expiry)
        lineage->expiry =
            event_new(lineage->berths.harbour->base, -1, EV_PERSIST, on_expiry, lineage);
    if (!lineage->expiry || event_add(lineage->expiry, &period) != 0)
        close_vacant(&lineage->berths, false);
}

/* One that is held already cannot be bound again, and is passed over like any that is taken. */
static void hold_known_ports(const Run *run)
{
    json_t *known = known_ports(run);
    for (size_t i = 0; i < json_array_size(known); i++) {
        const json_t *item = json_array_get(known, i);
        int host_port = number_in(item, "host_port");
        Address asked;
        if (berths_read_address(item, &asked) &&
            host_port_for(run, address_port(&asked)) == host_port)
            berths_open(berths_of(run), &asked, host_port);
    }
    json_decref(known);
    watch_vacancies(run->lineage);
}

static void vacate_all(const Run *run)
{
    EACH_BERTH (berth, berths_of(run)) {
        if (berth->tenant == run->row.id)
            berth_vacate(berth);
    }
    watch_vacancies(run->lineage);
}

void ports_prepare(Supervisor *supervisor, Run *run, const json_t *spec, const Run *previous)
{
    const Deployments *all = supervisor->deployments;
    json_t *map = json_object_get(spec, "ports");
    run->port_map = json_object_size(map) ? json_deep_copy(map) : NULL;
    if (previous && previous->row.known_ports)
        run->row.known_ports = strdup(previous->row.known_ports);
    if (previous && previous->stage == STAGE_ENDED && run_is_kept_up(run) &&
        !crashes_are_a_loop(&run->row))
        hold_known_ports(run);
    EACH_BERTH (berth, berths_of(run))
        berth->is_loose |= previous && strcmp(previous->row.spec, run->row.spec) != 0;
    run->port_line = (PortLine){
        .number = all->desk.number,
        .run = run->row.id,
        .probe_port = all->probe_port,
        .has_claims = run->port_map || berths_of(run)->count,
    };
    evutil_secure_rng_get_bytes(&run->port_line.ticket, sizeof run->port_line.ticket);
    run->port_line.ticket |= 1;
}

int ports_find_neglected(const Run *run)
{
    const char *first = json_object_iter_key(json_object_iter(run->port_map));
    if (!first || !run->lineage)
        return 0;
    for (size_t i = 0; i < json_array_size(run->ports); i++) {
        if (mapping_of(run, number_in(json_array_get(run->ports, i), "port")) != NOT_MAPPED)
            return 0;
    }
    EACH_BERTH (berth, berths_of(run)) {
        int port = address_port(&berth->asked);
        if (mapping_of(run, port) != NOT_MAPPED)
            return port;
        if (berth->tenant != run->row.id && berth->host_port != port)
            return (int)strtol(first, NULL, 10);
    }
    return 0;
}

static bool lists(const Run *run, const char *field, int number)
{
    for (size_t i = 0; i < json_array_size(run->ports); i++) {
        if (number_in(json_array_get(run->ports, i), field) == number)
            return true;
    }
    return false;
}

bool ports_are_listed_stale(const Run *run)
{
    EACH_BERTH (berth, berths_of(run)) {
        if (berth->tenant == run->row.id && lists(run, "port", address_port(&berth->asked)) &&
            !lists(run, "host_port", berth->host_port))
            return true;
    }
    return false;
}

/* Whether some run of the program is about to want its ports. */
static bool is_awaited(const Lineage *lineage)
{
    const Run *run = lineage_current(lineage);
    if (!run || run->unloading)
        return false;
    return run->stage != STAGE_ENDED || run->row.rolled_back ||
           (run->row.supervised && !crashes_are_a_loop(&run->row) &&
            run->backoff_ns <= LONGEST_HELD_PAUSE_NS);
}

void ports_release(Run *run)
{
    vacate_all(run);
    if (!is_awaited(run->lineage))
        ports_give_up(run);
    else if (run->row.current && !run->row.rolled_back)
        hold_known_ports(run); /* Its shutdown hooks may have closed them. */
}

void ports_settle(Run *run)
{
    close_vacant(berths_of(run), true);
    remember_ports(run);
}

void ports_give_up(const Run *run)
{
    if (run->lineage)
        close_vacant(berths_of(run), false);
}

/* ---- Questions ---- */

/* A berth that another run still has is shared with it only if that has failed to withdraw. */
static void place(Run *run, PortVisit *visit)
{
    const Address *asked = &visit->question.address;
    int host_port = host_port_for(run, address_port(asked));
    visit->answer.host_port = (uint16_t)host_port;
    visit->answer.is_preference = mapping_of(run, address_port(asked)) == 0;
    Berth *best = NULL;
    EACH_BERTH (berth, berths_of(run)) {
        if (!berth_is_in_way(berth, asked, host_port))
            continue;
        if (berth->tenant == run->row.id)
            visit->answer.is_preference = false; /* It clashes with itself, as it would anywhere. */
        else if (run->unloading || (run->is_backstage && berth->tenant))
            visit->answer.is_private = true;
        else if (address_same_host(&berth->asked, asked))
            best = berth;
        else
            berth_close(berth);
    }
    if (visit->answer.is_private)
        return;
    if (best) {
        best->asked = *asked;
        berth_lend(best, run->row.id);
        visit->lent = best->fd;
    } else {
        harbour_clear_way(berths_of(run)->harbour, asked, host_port);
    }
}

static bool is_claimed(const Run *run, int port)
{
    EACH_BERTH (berth, berths_of(run)) {
        if (berth->host_port == port)
            return true;
    }
    return mapping_of(run, port) != NOT_MAPPED;
}

/* A start may close a port to test it, or because it has failed. Returns whether it stays open. */
static bool take_back(Run *run, uint64_t socket)
{
    Berth *berth = berths_find_socket(berths_of(run), socket);
    if (!berth || berth->tenant != run->row.id)
        return berth != NULL;
    bool is_starting = run->trial || run->row.ready_ns == ATOLL_NEVER;
    if (run_is_leaving(run) ? !is_awaited(run->lineage) : !(is_starting && berth->was_vacant)) {
        berth_close(berth);
        return false;
    }
    berth_vacate(berth);
    watch_vacancies(run->lineage);
    return true;
}

static void note_listener(Run *run, PortVisit *visit)
{
    if (berths_take(berths_of(run), visit->given, &visit->question.address, run->row.id))
        visit->given = -1;
    if (run->row.current)
        remember_ports(run);
}

/* The run's watchers act on a report, once the question has been answered. */
static void note_report(Run *run, const PortQuestion *report)
{
    if (report->topic == TELL_WITHDRAWN)
        vacate_all(run);
    run->port_report = (PortReport){report->topic, report->error, address_port(&report->address)};
    supervisor_notify(run);
}

bool ports_answer(void *supervisor, PortVisit *visit)
{
    const PortQuestion *question = &visit->question;
    char id[24];
    snprintf(id, sizeof id, "%" PRIu64, (uint64_t)question->run);
    Run *run = registry_find(supervisor, id);
    if (!run || run->stage == STAGE_ENDED || run->port_line.ticket != question->ticket)
        return false;
    switch (question->topic) {
    case ASK_BIND:
        place(run, visit);
        break;
    case ASK_CONNECT:
        visit->answer.is_claimed = is_claimed(run, address_port(&question->address));
        break;
    case TELL_LISTEN:
        note_listener(run, visit);
        break;
    case TELL_CLOSE:
        visit->answer.is_claimed = take_back(run, question->socket);
        break;
    default:
        note_report(run, question);
    }
    return true;
}
