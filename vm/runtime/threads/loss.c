#include "runtime/threads/loss.h"

#include <unistd.h>

#include "os/rescue.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/threads.h"

typedef struct {
    Thread *t;
    ThreadBody *body;
    intptr_t argument;
} BodyCall;

static void call(void *context)
{
    const BodyCall *body = context;
    body->body(body->t, body->argument);
}

/* A thread that was running must not become safe until its stack has been emptied, since its
 * compiled frames are gone. */
static void give_up(Thread *t)
{
    Isolate *isolate = t->isolate;
    t->carrier.is_past_loss = true;
    isolate->life.is_lost = true;
    isolate_fail(isolate, "its memory could not be read back from the disk");
    if (t->carrier.is_safe)
        blocking_end(t);
    t->stack.frame = t->stack.frames_end;
    t->stack.handle_top = t->stack.handles;
    t->stack.mount = NULL;
    monitor_forget_all(t);
    if (isolate->pause.holder == t)
        safepoint_end(t);
}

bool loss_attempt(Thread *t, ThreadBody *body, intptr_t argument)
{
    bool is_whole = rescue_attempt(call, &(BodyCall){t, body, argument});
    if (!is_whole)
        give_up(t);
    t->carrier.is_past_loss = true;
    return is_whole;
}

void loss_escape(Thread *t)
{
    rescue_escape();
    if (!t)
        return;
    give_up(t);
    threads_desert(t);
    for (;;)
        pause();
}

void loss_check(Thread *t)
{
    if (t->isolate->life.is_lost && !t->carrier.is_past_loss && !t->listing.is_visitor)
        loss_escape(t);
}
