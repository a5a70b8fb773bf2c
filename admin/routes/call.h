/* call.h: one request, from its arrival to its answer.
 *
 * A route is a chain of steps. A step either answers, or asks for one thing to be done and names
 * the step that follows: work on a worker, a wait for a run, a write to the disk. The answer
 * is sent, and the call freed, once no step is running or due. So a step may return at any point,
 * and after an answer the steps that would follow are skipped.
 *
 * The call_ functions are for the event loop. A step on a worker may use the reply_ functions and
 * read the call. */
#ifndef ADMIN_ROUTES_CALL_H
#define ADMIN_ROUTES_CALL_H

#include "admin/http/answer.h"
#include "admin/routes/api.h"
#include "admin/routes/feed.h"
#include "admin/store/reader.h"
#include "admin/support/json.h"

#include <event2/keyvalq_struct.h>

typedef void CallStep(ApiCall *call);

/* Each is met by a run that has ended, at the latest. */
typedef enum {
    UNTIL_LAUNCHED,
    UNTIL_JUDGED, /* It is launched, and not on trial. */
    UNTIL_READY,  /* It is judged, and is ready or past the timeout of its rule. */
    UNTIL_ENDED,
} Until;

/* What If-Match and If-None-Match ask of a change. No resource has an entity tag, so only presence
 * or absence can be tested. */
typedef struct {
    bool not_if_present;
    bool not_if_absent;
} Precondition;

#define FOREVER INT64_C(-1)

struct ApiCall {
    Api *api;
    Supervisor *supervisor;
    Tunables tunables;
    TokenRole role;
    int64_t arrived_ns;
    char *subject; /* The path's {isolate}, decoded. */
    char *name;    /* The path's {name} or {id}, decoded. */
    struct evkeyvalq query;
    struct evbuffer *input;
    Precondition condition;
    bool is_reading;   /* Its method is GET or HEAD. */
    bool means_latest; /* The subject stands for its program's latest run, as a name does. */

    Run *run;   /* Holds a reference. */
    RunRow row; /* A copy of the run's row as of the last call_work, for the worker to read. */
    CallStep *handler;
    void *state; /* The route's own; see call_state. */
    void (*clean_up)(void *state);
    Feed *feed; /* If the call answers with an isolate's output; see delivery.h. */

    int status; /* 0 until it is answered. */
    const char *content_type;
    struct evbuffer *body;

    /* The rest is private to call.c. */
    Connection *connection; /* NULL once the client has gone. */
    atomic_bool abandoned;
    int holds;
    int *places_taken; /* See call_take_place. */
    bool streaming;
    StoreSync sync; /* Its task also serves call_work and call_make_room. */
    CallStep *work;
    CallStep *then;
    CallStep *unpark; /* Set while the call is parked. */
    struct event *timer;
    int64_t waiting_since_ns;
    int64_t timeout_ns;
    Watcher watcher;
    Until until;
    LIST_ENTRY(ApiCall) link;
};

/* Returns a call with one hold, or NULL if out of memory. A hold keeps the call from being answered
 * and freed until call_release. Moves the contents out of input. */
ApiCall *call_open(Api *api, Connection *connection, struct evbuffer *input);
void call_release(ApiCall *call);

/* Allocates the route's zeroed state, in place of any earlier one. clean_up, if not NULL, is called
 * with the state on the loop before the state is freed. */
void *call_state(ApiCall *call, size_t size, void (*clean_up)(void *state));

/* Sets call->run, and takes a new reference to the run. */
void call_set_run(ApiCall *call, Run *run);

/* Counts the call in *taken until it is freed, unless `most` are counted there already. */
bool call_take_place(ApiCall *call, int *taken, int most);

/* False for HEAD. */
bool call_wants_body(const ApiCall *call);

void call_header(ApiCall *call, const char *name, const char *value);

/* Runs the step `work` on a worker, and afterwards the step `then`, unless NULL, on the loop. */
void call_work(ApiCall *call, Lane lane, CallStep *work, CallStep *then);

/* Runs `then` once the queued rows are safely on disk, or could not be written: see
 * call->sync.ok. */
void call_sync(ApiCall *call, CallStep *then);

/* Runs `then` once the VM has freed what memory it can. */
void call_make_room(ApiCall *call, CallStep *then);

/* Runs `then` once the call's run has come as far as `until`, or the time is up. */
void call_wait(ApiCall *call, Until until, int64_t timeout_ns, CallStep *then);

/* Keeps the call open until call_unpark, which runs undo. A client that hangs up unparks the call
 * too. */
void call_park(ApiCall *call, CallStep *undo);
void call_unpark(ApiCall *call);

/* Makes a client that hangs up cancel the call's waiting and reading. */
void call_notice_hangup(ApiCall *call);

/* Sends the headers, if that has not been done, and what is in call->body. If the client has fallen
 * too far behind it is dropped, and if it sent HEAD the answer is complete. Both cases unpark the
 * call and may free it. */
void call_stream(ApiCall *call, const char *content_type);

/* Answers with call->body. */
void reply_body(ApiCall *call, int status, const char *content_type);

/* Answers with value, and drops the caller's reference. NULL means that memory ran out. */
void reply_json(ApiCall *call, int status, json_t *value);

/* Answers with a problem (RFC 9457) in place of any earlier answer, and returns false. */
__attribute__((format(printf, 3, 4))) bool reply_problem(ApiCall *call, int status,
                                                         const char *format, ...);

/* Whether the call's precondition allows a change, given whether the resource exists. If not,
 * answers 412. */
bool call_meets_condition(ApiCall *call, bool is_present);

/* Begins a read on a worker. If that fails, answers and returns NULL. */
StoreReader *call_read(ApiCall *call, const ReadScope *scopes, size_t scope_count);

/* Ends the read. If ok is false and no error has been answered yet, answers with the database's
 * error. */
void call_end_read(ApiCall *call, StoreReader *reader, bool ok);

#endif
