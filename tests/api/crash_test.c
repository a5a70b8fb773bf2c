/* kill -9 at random moments under load: 100 of them with --full, and otherwise a few. */
#include "tests/api/support/client.h"

#include <pthread.h>
#include <stdlib.h>

enum { NAMES = 6 };

/* What the answers have promised. A request that got none may or may not have taken effect. */
typedef struct {
    enum { ABSENT, PRESENT, UNKNOWN } presence[NAMES];
    long version[NAMES];
    long highest_id;
    json_t *runs;       /* The short runs since the last kill, each with when it was answered. */
    size_t synced_runs; /* How many of them came before the last durable answer. */
    unsigned short random[3];
    int64_t worst_loss_ns;
} Promises;

typedef struct {
    int64_t after_ns;
    int64_t at_ns;
} Kill;

static void *kill_server(void *argument)
{
    Kill *moment = argument;
    sleep_ns(moment->after_ns);
    moment->at_ns = now_ns();
    kill(server.pid, SIGKILL);
    return NULL;
}

static bool was_answered(Promises *promises, Reply reply)
{
    if (!reply.status)
        return false;
    cr_assert(reply.status == 200 || reply.status == 201, "%s", reply.body);
    long id = strtol(text_at(reply.json, "id"), NULL, 10);
    cr_assert(reply.status == 200 || id > promises->highest_id, "the id %ld was used before", id);
    promises->highest_id = id > promises->highest_id ? id : promises->highest_id;
    return true;
}

static bool run_short(Promises *promises)
{
    Reply reply = call("POST", "/v1/isolates?wait=150", spec("Hello", ""));
    if (!was_answered(promises, reply))
        return false;
    json_object_set_new(reply.json, "answered_ns", json_integer(now_ns()));
    json_array_append(promises->runs, reply.json);
    return true;
}

static bool change_service(Promises *promises)
{
    long which = nrand48(promises->random) % NAMES;
    const char *path = text("/v1/isolates/service-%ld?grace=0", which);
    bool removes = promises->presence[which] == PRESENT && nrand48(promises->random) % 3 == 0;
    const char *fields = text("'restart': 'always', 'stdin': '%ld'", ++promises->version[which]);
    bool stays = !removes && promises->presence[which] == PRESENT;
    promises->presence[which] = UNKNOWN;
    Reply reply = removes ? call("DELETE", path, NULL) : call("PUT", path, spec("Sleeper", fields));
    if (!was_answered(promises, reply)) {
        promises->presence[which] = stays ? PRESENT : UNKNOWN;
        promises->version[which] -= stays;
        return false;
    }
    promises->presence[which] = removes ? ABSENT : PRESENT;
    promises->synced_runs = json_array_size(promises->runs);
    return true;
}

/* Each change of a service flushes everything, so in half of the rounds there is none. */
static int64_t load_until_killed(Promises *promises, bool changes_services)
{
    int64_t longest_ms = changes_services ? 300 : 1500;
    Kill moment = {.after_ns = nrand48(promises->random) % (longest_ms * 1000) * 1000};
    pthread_t killer;
    cr_assert(pthread_create(&killer, NULL, kill_server, &moment) == 0);
    while (run_short(promises) && (!changes_services || change_service(promises)))
        sleep_ns(changes_services ? 0 : 10 * MS);
    pthread_join(killer, NULL);
    server_end(SIGKILL);
    return moment.at_ns;
}

static void check_services(Promises *promises)
{
    int64_t present = 0;
    for (int i = 0; i < NAMES; i++) {
        const char *path = text("/v1/isolates/service-%d", i);
        Reply reply = call("GET", path, NULL);
        if (promises->presence[i] == UNKNOWN && reply.status == 200)
            expect_status(call("DELETE", text("%s?grace=0", path), NULL), 200);
        if (promises->presence[i] == ABSENT && reply.status == 200)
            cr_assert_fail("it came back: %s", reply.body);
        if (promises->presence[i] != PRESENT) {
            promises->presence[i] = ABSENT;
            continue;
        }
        long version = strtol(text_at(expect_status(reply, 200), "spec.stdin"), NULL, 10);
        cr_assert(version >= promises->version[i], "%s", reply.body);
        promises->version[i] = version;
        eventually(!strcmp(text_at(get("%s", path), "state"), "running"));
        present++;
    }
    cr_assert_eq(number_at(get("/v1/isolates?state=starting,running"), "total"), present);
}

static void check_timings(Promises *promises, int64_t killed_ns)
{
    for (size_t i = 0; i < json_array_size(promises->runs); i++) {
        const json_t *run = json_array_get(promises->runs, i);
        if (call("GET", path_of(run, "/classes/Hello"), NULL).status == 200)
            continue;
        cr_assert(i >= promises->synced_runs, "lost although synced: %s", show(run));
        int64_t loss_ns = killed_ns - number_at(run, "answered_ns");
        if (loss_ns > promises->worst_loss_ns)
            promises->worst_loss_ns = loss_ns;
    }
    json_array_clear(promises->runs);
    promises->synced_runs = 0;
}

SERVER_TEST(crash, what_was_acknowledged_survives)
{
    int rounds = is_full_run() ? 100 : 6;
    Promises promises = {.runs = keep(json_array()), .random = {(unsigned short)getpid()}};
    server_start();
    for (int round = 0; round < rounds; round++) {
        int64_t killed_ns = load_until_killed(&promises, round % 2 == 0);
        server_start();
        expect_text(database_value("PRAGMA integrity_check"), "ok");
        check_services(&promises);
        check_timings(&promises, killed_ns);
    }
    printf("%d kills; the oldest timings lost were %ld ms old\n", rounds,
           promises.worst_loss_ns / MS);
    /* This needs a machine on which the writer gets its turn. */
    cr_assert(!is_full_run() || promises.worst_loss_ns <= 1000 * MS);
}
