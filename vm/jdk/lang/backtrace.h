/* backtrace.h: recorded frames, and the StackTraceElements that they become. */
#ifndef VM_JDK_LANG_BACKTRACE_H
#define VM_JDK_LANG_BACKTRACE_H

#include "runtime/frames.h"
#include "runtime/handle.h"

#define STACK_TRACE_ELEMENT_CLASS "java/lang/StackTraceElement"

/* The most frames that a stack trace has. */
int32_t backtrace_max_depth(const Thread *t);

/* A frame, in a form that may be kept in the heap. */
typedef struct {
    uint32_t class_id : 31;
    uint32_t follows_hidden : 1; /* The frame that this one called is hidden, and was left out. */
    uint16_t method_index;
    uint16_t bci;
} TraceSite;

/* The long[] of a throwable's TraceSites, or NULL. Never collects. */
Object *backtrace_sites(const Thread *t, const Object *throwable);

TraceSite site_of(const FrameIterator *it);
const Method *site_method(TraceSite site);

/* The object that keeps a frame's class loaded, or NULL if it never unloads. Never collects. */
Object *site_keeper(const Thread *t, const Method *method);

/* Fills in a StackTraceElement. May collect; false means an exception is pending. */
bool backtrace_describe(Thread *t, Handle element, const Method *method, unsigned bci);

#endif
