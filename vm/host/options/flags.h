/* flags.h: HotSpot's -XX: options, as an isolate is given them and as it reports them. */
#ifndef VM_HOST_OPTIONS_FLAGS_H
#define VM_HOST_OPTIONS_FLAGS_H

#include "host/options/parser.h"

typedef enum { FLAG_SWITCH, FLAG_INTEGER, FLAG_REAL, FLAG_TEXT } FlagType;

enum { FLAG_TEXT_BYTES = 64 };

typedef struct FlagFamily FlagFamily;

typedef struct {
    char name[FLAG_TEXT_BYTES];
    char standard[FLAG_TEXT_BYTES]; /* Its default, as HotSpot would print it. */
    FlagType type;
    const FlagFamily *family;
} Flag;

struct FlagSetting {
    Flag flag;
    const char *word; /* The option that gave it. */
    const char *text; /* Its value, as HotSpot would print it. */
    int64_t number;   /* For a switch, 1 or 0. */
    double real;
};

/* Notes +NAME, -NAME or NAME=VALUE, which replaces what was given for that flag before. */
bool flags_give(OptionParser *p, const char *setting);

/* Acts on all that has been given. */
bool flags_settle(OptionParser *p);

typedef enum { FLAG_BY_DEFAULT, FLAG_BY_OPTION, FLAG_BY_MANAGEMENT } FlagOrigin;

/* Shows each flag with the value that the isolate has started with, until visit returns false. */
typedef bool FlagVisitor(void *context, const Flag *flag, const char *value, FlagOrigin origin);
void flags_visit(const Options *options, FlagVisitor *visit, void *context);

/* A line of -XX:+PrintFlagsFinal; and the flag's part of -XX:+PrintCommandLineFlags, which may be
 * empty. */
enum { FLAG_LINE_BYTES = 2048 };
void flag_format_row(char text[static FLAG_LINE_BYTES], const Flag *flag, const char *value,
                     FlagOrigin origin);
void flag_format_option(char text[static FLAG_LINE_BYTES], const Flag *flag, const char *value,
                        FlagOrigin origin);

#endif
