/* parser.h: what the files that read java's options have in common; see runtime/options.h.
 *
 * A function that returns false or NULL has set the error. Memory comes from the options' space. */
#ifndef VM_HOST_OPTIONS_PARSER_H
#define VM_HOST_OPTIONS_PARSER_H

#include "host/options/sizing.h"
#include "runtime/options.h"

/* Options that may be repeated, each time setting the next of a numbered series of properties. */
typedef enum { ADD_MODULES, ADD_OPENS, ADD_EXPORTS, ADD_READS, PATCH, NATIVE, SERIES_COUNT } Series;

typedef struct {
    Options *options;
    AtollError *error;
    const char *word; /* The option being read, as it was given. */
    /* These have room for an entry from every option. */
    const char **arguments;
    const char **warnings;
    const char **agents;
    AtollPair *properties;
    AssertionRule *rules;
    FlagSetting *flags;
    GcLog *gc_logs;
    unsigned series_lengths[SERIES_COUNT];
    SizeOptions sizes;
    bool ignores_unknown; /* -XX:+IgnoreUnrecognizedVMOptions */
    bool is_before_own;   /* The word comes from OPTIONS_FIRST_VARIABLE. */
} OptionParser;

#define NO_ARCHIVES "Atoll shares classes without an archive"
#define NO_RECORDER "Atoll has no flight recorder"

#define OPTION_PRINTF __attribute__((format(printf, 2, 3)))

OPTION_PRINTF bool option_fail(const OptionParser *p, const char *format, ...);

/* Zeroed, with a byte to spare. */
void *option_allocate(const OptionParser *p, size_t size);
OPTION_PRINTF char *option_format(const OptionParser *p, const char *format, ...);

/* False if key or value is NULL, so the result of option_format can be passed unchecked. */
bool option_add_property(OptionParser *p, const char *key, const char *value);

/* Records a warning about the option being read. It is printed on the program's standard error when
 * the program starts. */
bool option_warn(OptionParser *p, const char *text);

/* A number, perhaps with a unit from k to t. A size above INT64_MAX reads as INT64_MAX. */
bool option_read_size(const OptionParser *p, const char *text, uint64_t *size);

#endif
