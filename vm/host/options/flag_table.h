/* flag_table.h: every -XX: flag of OpenJDK 17, in families that Atoll treats alike. */
#ifndef VM_HOST_OPTIONS_FLAG_TABLE_H
#define VM_HOST_OPTIONS_FLAG_TABLE_H

#include "host/options/flags.h"

struct FlagFamily {
    /* Separated by spaces, each with its default: +NAME or -NAME for a switch, NAME=NUMBER, with a
     * point if it is real, and NAME:TEXT. */
    const char *flags;
    /* Is called once for each that has been given. NULL if they only tune HotSpot. */
    bool (*apply)(OptionParser *p, const FlagSetting *setting);
    size_t offset; /* What these three mean is up to apply. */
    int64_t number;
    const char *reason;
    bool is_list;  /* A later value is added to an earlier one, on a line of its own. */
    bool is_fixed; /* The default stays in force. */
    int64_t (*in_force)(const Options *options); /* For a number that more than the flag decides. */
};

/* The last has no flags. */
extern const FlagFamily flag_families[];

#endif
