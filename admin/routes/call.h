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

typedef enum { UNTIL_LAUNCHED = STAGE_ALIVE, UNTIL_ENDED = STAGE_ENDED } Until;

/* What If-Match and If-None-Match ask of a change. Nothing has an entity tag to match. */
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
    char *name;    /* The path's {name}, decoded. */
    struct evkeyvalq query;
    struct evbuffer *input;
    Precondition condition;

    Run *run;   /* Holds a reference. */
    RunRow row; /* The run's numbers at the last call_work, for the worker. */
    CallStep *handler;
    void *state; /* The route's own; see call_state. */
    void (*clean_up)(void *state);
    Feed *feed; /* If it answers with output; see delivery.h. */

    int status; /* 0 until it is answered. */
    const char *content_type;
    struct evbuffer *body;

    /* The rest is call.c's. */
    Connection *connection; /* NULL once the client has gone. */
    atomic_bool abandoned;
    int holds;
    bool streaming;
    StoreSync sync; /* Its task also serves call_work. */
    CallStep *work;
    CallStep *then;
    CallStep *unpark; /* Set while it is parked. */
    struct event *timer;
    Watcher watcher;
    Until until;
    LIST_ENTRY(ApiCall) link;
};

/* Returns a call with one hold, or NULL if out of memory. Takes what is in input. */
ApiCall *call_open(Api *api, Connection *connection, struct evbuffer *input);
void call_release(ApiCall *call);

/* Allocates the route's zeroed state. clean_up, if any, gets it on the loop before it is freed. */
void *call_state(ApiCall *call, size_t size, void (*clean_up)(void *state));

/* Makes run the call's, with a reference of its own. */
void call_set_run(ApiCall *call, Run *run);

void call_header(ApiCall *call, const char *name, const char *value);

/* Runs work on a worker, and then, unless that is NULL, the next step on the loop. */
void call_work(ApiCall *call, Lane lane, CallStep *work, CallStep *then);

/* Goes on when the queued rows are safely on disk, or could not be written: see call->sync.ok. */
void call_sync(ApiCall *call, CallStep *then);

/* Goes on when the call's run has got that far, or the time is up. */
void call_wait(ApiCall *call, Until until, int64_t timeout_ns, CallStep *then);

/* Keeps the call open until call_unpark. undo runs then, and also if the client hangs up. */
void call_park(ApiCall *call, CallStep *undo);
void call_unpark(ApiCall *call);

/* Makes a client that hangs up cancel the call's waiting and reading. */
void call_notice_hangup(ApiCall *call);

/* Sends the headers, if that has not been done, and what is in call->body. A client that has
 * fallen too far behind is dropped, and one that sent HEAD is done with. Either unparks the call
 * and may free it. */
void call_stream(ApiCall *call, const char *content_type);

/* Answers with call->body. */
void reply_body(ApiCall *call, int status, const char *content_type);

/* Answers with value, and drops the caller's reference. NULL means that memory ran out. */
void reply_json(ApiCall *call, int status, json_t *value);

/* Answers with a problem (RFC 9457) in place of any earlier answer, and returns false. */
__attribute__((format(printf, 3, 4))) bool reply_problem(ApiCall *call, int status,
                                                         const char *format, ...);

/* Whether a change may be made to a thing that is there, or is not. If not, answers 412. */
bool call_meets_condition(ApiCall *call, bool is_present);

/* Begins a read on a worker. If that fails, answers and returns NULL. */
StoreReader *call_read(ApiCall *call, const ReadScope *scopes, size_t scope_count);

/* Ends the read. Unless ok, and unless there is an answer, answers with the database's error. */
void call_end_read(ApiCall *call, StoreReader *reader, bool ok);

#endif
