/* echoes.h: hiding the lines in which the VM repeats a spec's secrets, as `java` does.
 *
 * Such are `Picked up JAVA_TOOL_OPTIONS` and the properties of -XshowSettings. They are recognised
 * by their text, which follows from the spec, so any stored log can be shown from any place in it.
 * What a program prints in its own words is left alone. One thread at a time may use each value. */
#ifndef ADMIN_SUPERVISOR_ECHOES_H
#define ADMIN_SUPERVISOR_ECHOES_H

#include <event2/buffer.h>
#include <jansson.h>
#include <stdbool.h>

#define REDACTED "[redacted]"

/* Passes on a run's standard error, which may come in pieces of any size. */
typedef struct EchoFilter EchoFilter;

/* NULL if out of memory, as is false below. */
EchoFilter *echo_filter_new(const json_t *spec);
void echo_filter_free(EchoFilter *filter);

/* Holds back the start of a line for as long as it may be that of an echo. */
bool echo_filter_write(EchoFilter *filter, const char *data, size_t size, struct evbuffer *out);

/* The stream ends or has a gap here. Gives up what is held back, and takes what may follow for the
 * middle of a line. */
bool echo_filter_break(EchoFilter *filter, struct evbuffer *out);

/* The words of vm_options and of the variables that hold options, as a new array. */
json_t *spec_option_words(const json_t *spec);

#endif
