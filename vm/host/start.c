#include "host/start.h"

#include "host/confinement.h"
#include "host/lifecycle.h"
#include "host/template.h"
#include "os/allowance.h"
#include "runtime/isolate.h"
#include "runtime/resources/stdio.h"
#include "runtime/timing/sampler.h"

bool start_open_heap(Thread *t)
{
    AtollError error;
    const Template *template = template_acquire(t->isolate->options, &error);
    if (!template)
        isolate_fail(t->isolate, "%s", error.message);
    return template && lifecycle_open_heap(t, template);
}

bool start_enter(Thread *t)
{
    Isolate *isolate = t->isolate;
    int failure = stdio_enter(isolate);
    if (failure) {
        isolate_fail(isolate, "cannot %s: %s",
                     options_have_caller(isolate->options)
                         ? "take its caller's descriptors, directory and umask"
                         : "make a descriptor table",
                     allowance_cause(failure).text);
        return false;
    }
    failure = confinement_enter(isolate);
    sampler_take(t, ACTIVITY_RUNNING); /* What came before is none of the program's doing. */
    if (failure)
        isolate_fail(isolate, "cannot enforce allow.read and allow.write: %s",
                     allowance_cause(failure).text);
    return !failure;
}
