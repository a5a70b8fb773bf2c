/* stack_log.h: the form in which the VM hands over call stacks, and the history stores them.
 *
 * A log is a series of entries. Each is a tag and then the members listed below: numbers as in
 * out_bytes.h, and texts in UTF-8 that end with a zero. Classes, methods and frames are each
 * numbered from 1 in the order of their entries, and an entry names only earlier ones; 0 is none. A
 * stack is known by its innermost frame. The same class, method or frame may be entered more than
 * once. Times are in nanoseconds since the isolate began.
 *
 * Logs outlive a release, so tags and constants keep their values. */
#ifndef BASE_STACK_LOG_H
#define BASE_STACK_LOG_H

typedef enum {
    /* Flags, the binary name, and the source file or "". */
    STACK_LOG_CLASS = 1,
    /* The class, flags, and the name. */
    STACK_LOG_METHOD,
    /* How many frames ago its caller was entered, or 0 for none; the method; the line plus one, or
     * 0. */
    STACK_LOG_FRAME,
    /* Its id, that of the thread that started it or 0, and its name. A later entry renames it. */
    STACK_LOG_THREAD,
    /* A stretch of one thread's time: the thread, start, length, processor time, Activity, flags
     * and stack. Then the thread that ended the wait or 0, and how long before the end it did so.
     */
    STACK_LOG_SAMPLE,
    /* The last entry of a profile: the time, and that between samples by then; and flags. */
    STACK_LOG_END,
} StackLogTag;

enum {
    STACK_LOG_IS_JDK = 1 << 0,   /* Of a class. */
    STACK_LOG_IS_RELAY = 1 << 0, /* Of a method that only passes a request for a class on. */
    /* Of a sample: the wait was not over. It goes on in the thread's next sample or, if there is
     * none, until the end. */
    STACK_LOG_IS_OPEN = 1 << 0,
    /* Of a sample: at its end, the thread takes over the work of the one that it names as having
     * ended it. So a virtual thread leaves a carrier, and comes back to one. */
    STACK_LOG_TAKES_OVER = 1 << 1,
    STACK_LOG_IS_CUT = 1 << 0, /* Of the end: sampling stopped then, as the log was full. */
};

/* What a thread is doing. */
#define ACTIVITIES(X)                                                              \
    X(ACTIVITY_RUNNING, "running")                                                 \
    X(ACTIVITY_CLASS, "class") /* The VM parses, verifies or links for it. */      \
    X(ACTIVITY_SLEEPING, "sleeping")                                               \
    X(ACTIVITY_WAITING, "waiting") /* For another thread to get something done. */ \
    X(ACTIVITY_IO, "io")                                                           \
    X(ACTIVITY_LOCK, "lock")                                                       \
    X(ACTIVITY_GC, "gc")     /* It collects, or is held by a pause. */             \
    X(ACTIVITY_TURN, "turn") /* It waits for a turn on a processor; see scheduler.h. */

#define AS_ENUM(name, text) name,
typedef enum { ACTIVITIES(AS_ENUM) ACTIVITY_COUNT } Activity;
#undef AS_ENUM

#endif
