/* reports.h: what the VM itself says about an isolate's options, on the isolate's streams.
 *
 * These may collect, and fail with an exception pending. */
#ifndef VM_JDK_CORE_REPORTS_H
#define VM_JDK_CORE_REPORTS_H

#include "runtime/types.h"

/* Writes where HotSpot writes its own messages. */
void report_text(Thread *t, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A line on standard error, which never counts as the reason why the program failed. */
void report_warning(Thread *t, const char *text);

/* Prints the warnings about the options, and the output of -XX:+PrintFlagsFinal and similar
 * flags. */
void report_options(Thread *t);

#endif
