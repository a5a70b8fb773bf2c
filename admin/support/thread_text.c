#include "admin/support/thread_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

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

static void print_frame(FILE *out, const AtollFrame *frame)
{
    const char *file = frame->native ? "Native Method"
                       : frame->file ? frame->file
                                     : "Unknown Source";
    char line[16] = "";
    if (!frame->native && frame->file && frame->line >= 0)
        snprintf(line, sizeof line, ":%d", frame->line);
    print_line(out, "\t", "at %s.%s(%s%s)", frame->class_name, frame->method, file, line);
}

void thread_text_print(void *out, const AtollThread *thread)
{
    print_line(out, "\n", "\"%s\" #%" PRId64 "%s%s", thread->name, thread->id,
               thread->daemon ? " daemon" : "", thread->deadlock ? " deadlocked" : "");
    print_line(out, "   ", "java.lang.Thread.State: %s", thread->state);
    for (size_t i = 0; i < thread->frame_count; i++)
        print_frame(out, &thread->frames[i]);
    if (thread->wait_object)
        print_line(out, "\t", "- waiting for %s", thread->wait_object);
    if (thread->wait_owner_id != ATOLL_NEVER)
        print_line(out, "\t", "  held by #%" PRId64, thread->wait_owner_id);
    for (size_t i = 0; i < thread->monitors.count; i++)
        print_line(out, "\t", "- locked %s", thread->monitors.items[i]);
}
