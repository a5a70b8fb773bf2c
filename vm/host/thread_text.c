#include "host/thread_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>

#include "classfile/manners.h"
#include "os/clock.h"

/* A program chooses its threads' names, so control characters are blanked: it must not be able to
 * forge lines in a log. */
__attribute__((format(printf, 3, 4))) static void print_line(FILE *out, const char *indent,
                                                             const char *format, ...)
{
    char line[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    for (char *c = line; *c; c++)
        *c = iscntrl((unsigned char)*c) ? ' ' : *c;
    fprintf(out, "%s%s\n", indent, line);
}

static const struct {
    const char *activity;
    const char *detail; /* Follows the state. */
    const char *verb;   /* Goes before the object. */
} waits[] = {
    [WAIT_NONE] = {"runnable", "", NULL},
    [WAIT_MONITOR] = {"waiting for monitor entry", " (on object monitor)", "waiting to lock"},
    [WAIT_NOTIFY] = {"in Object.wait()", " (on object monitor)", "waiting on"},
    [WAIT_CLASS] = {"waiting on condition", "", NULL},
    [WAIT_PARK] = {"waiting on condition", " (parking)", "parking to wait for "},
    [WAIT_SLEEP] = {"waiting on condition", " (sleeping)", NULL},
};

static void print_lock(FILE *out, const char *verb, const DumpedLock *lock)
{
    print_line(out, "\t", "- %s%s<0x%016" PRIx32 "> (a %s)", verb, *verb ? " " : "", lock->hash,
               lock->type);
}

static void print_frame(FILE *out, const AtollFrame *frame, const char *module)
{
    const char *file = frame->native ? "Native Method"
                       : frame->file ? frame->file
                                     : "Unknown Source";
    char line[16] = "";
    if (!frame->native && frame->file && frame->line >= 0)
        snprintf(line, sizeof line, ":%d", frame->line);
    print_line(out, "\t", "at %s.%s(%s%s%s%s)", frame->class_name, frame->method, module,
               *module ? "/" : "", file, line);
}

static void print_stack(FILE *out, const DumpedThread *thread)
{
    const DumpedLock *lock = thread->monitors;
    for (size_t depth = 0; depth < thread->report.frame_count; depth++) {
        print_frame(out, &thread->report.frames[depth], thread->modules[depth]);
        if (depth == 0 && thread->wanted)
            print_lock(out, waits[thread->wait].verb, thread->wanted);
        else if (depth == 0 && thread->report.wait_object)
            print_line(out, "\t", "- waiting on the Class initialization monitor for %s",
                       thread->report.wait_object);
        for (; lock && lock->depth <= depth; lock = lock->next)
            print_lock(out, "locked", lock);
    }
    for (; lock; lock = lock->next)
        print_lock(out, "locked", lock);
}

static void print_thread(FILE *out, const DumpedThread *thread, bool lists_synchronizers)
{
    const AtollThread *report = &thread->report;
    char bracket[sizeof " [4294967295]"] = "";
    char os_id[sizeof "0xffffffff"];
    if (java_manners[DUMPS_DECIMAL_IDS])
        snprintf(bracket, sizeof bracket, " [%u]", (unsigned)thread->os_id);
    snprintf(os_id, sizeof os_id, *bracket ? "%u" : "0x%x", (unsigned)thread->os_id);
    if (report->is_virtual)
        print_line(out, "\n", "\"%s\" #%" PRId64 " virtual %s", report->name, report->id,
                   waits[thread->wait].activity);
    else
        print_line(out, "\n",
                   "\"%s\" #%" PRId64 "%s%s prio=%d os_prio=0 cpu=%.2fms tid=0x%016" PRIx32
                   " nid=%s %s  [0x%016x]",
                   report->name, report->id, bracket, report->daemon ? " daemon" : "",
                   thread->priority, (double)thread->cpu_ns / NS_PER_MS, thread->serial, os_id,
                   waits[thread->wait].activity, 0U);
    if (report->carrier_id != ATOLL_NEVER)
        print_line(out, "   ", "Mounted on #%" PRId64, report->carrier_id);
    print_line(out, "   ", "java.lang.Thread.State: %s%s", report->state,
               waits[thread->wait].detail);
    print_stack(out, thread);
    if (report->left_out)
        print_line(out, "\n", "%" PRIu64 " more virtual threads are left out.", report->left_out);
    if (!lists_synchronizers)
        return;
    fprintf(out, "\n   Locked ownable synchronizers:\n%s",
            thread->synchronizers ? "" : "\t- None\n");
    for (const DumpedLock *lock = thread->synchronizers; lock; lock = lock->next)
        print_lock(out, "", lock);
}

static void print_wait(FILE *out, const DumpedThread *thread)
{
    const DumpedLock *lock = thread->wanted;
    print_line(out, "", "\"%s\":", thread->report.name);
    if (!lock)
        print_line(out, "  ", "waiting for the initialization of %s,", thread->report.wait_object);
    else if (thread->wait == WAIT_PARK)
        print_line(out, "  ", "waiting for ownable synchronizer 0x%016" PRIx32 ", (a %s),",
                   lock->hash, lock->type);
    else
        print_line(out, "  ",
                   "waiting to lock monitor 0x%016" PRIx32 " (object 0x%016" PRIx32 ", a %s),",
                   lock->hash, lock->hash, lock->type);
    print_line(out, "  ", "which is held by \"%s\"", thread->awaited->report.name);
    fputc('\n', out);
}

static void print_deadlock(FILE *out, const DumpedThread *first)
{
    const DumpedThread *thread = first;
    fputs("\nFound one Java-level deadlock:\n=============================\n", out);
    do
        print_wait(out, thread);
    while ((thread = thread->awaited) != first);
    fputs("Java stack information for the threads listed above:\n"
          "===================================================\n",
          out);
    do {
        print_line(out, "", "\"%s\":", thread->report.name);
        print_stack(out, thread);
    } while ((thread = thread->awaited) != first);
}

void thread_text_print(FILE *out, const ThreadDump *dump)
{
    const DumpedThread *end = dump->threads + dump->count;
    for (const DumpedThread *thread = dump->threads; thread < end; thread++)
        print_thread(out, thread, dump->lists_synchronizers);
    int deadlocks = 0;
    for (const DumpedThread *thread = dump->threads; thread < end; thread++) {
        const DumpedThread *first = thread;
        for (const DumpedThread *other = thread->awaited;
             thread->report.deadlock && other != thread; other = other->awaited)
            first = other < first ? other : first;
        if (thread->report.deadlock && first == thread) {
            print_deadlock(out, thread);
            deadlocks++;
        }
    }
    if (deadlocks)
        fprintf(out, "\nFound %d deadlock%s.\n", deadlocks, deadlocks > 1 ? "s" : "");
    fputc('\n', out);
}

bool atoll_isolate_print_threads(AtollIsolate *isolate, int64_t patience_ns, FILE *out)
{
    ThreadDump dump = {0};
    bool is_taken = thread_dump_visit(isolate, patience_ns, &dump);
    if (is_taken)
        thread_text_print(out, &dump);
    space_free(dump.space);
    return is_taken;
}
