/* echoes.h: hiding the lines in which the VM repeats a spec's secrets, as `java` does.
 *
 * These echoes are lines such as `Picked up JAVA_TOOL_OPTIONS` and the properties of
 * -XshowSettings. They are recognised by their text, which is worked out from the spec, so any
 * stored log can be filtered, starting from any position. What a program prints in its own words is
 * left alone. One thread at a time may use each filter. */
#ifndef ADMIN_SUPERVISOR_ECHOES_H
#define ADMIN_SUPERVISOR_ECHOES_H

#include "vm/atoll.h"

#include <event2/buffer.h>
#include <jansson.h>
#include <stdbool.h>

#define REDACTED "[redacted]"

/* Passes on one of a run's streams, which may come in pieces of any size. */
typedef struct EchoFilter EchoFilter;

/* NULL if out of memory. The functions below return false for the same reason. */
EchoFilter *echo_filter_new(const json_t *spec, AtollStream stream);
void echo_filter_free(EchoFilter *filter);

/* Holds back the start of a line for as long as the line may turn out to be an echo. */
bool echo_filter_write(EchoFilter *filter, const char *data, size_t size, struct evbuffer *out);

/* The stream ends or has a gap here. Flushes what is held back, and treats whatever follows as the
 * middle of a line. */
bool echo_filter_break(EchoFilter *filter, struct evbuffer *out);

/* The words of vm_options and of the variables that hold options, as a new array. */
json_t *spec_option_words(const json_t *spec);

#endif
