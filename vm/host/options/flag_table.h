/* flag_table.h: every -XX: flag of OpenJDK 17, 21 and 25, in families that Atoll treats alike. */
#ifndef VM_HOST_OPTIONS_FLAG_TABLE_H
#define VM_HOST_OPTIONS_FLAG_TABLE_H

#include "host/options/flags.h"

struct FlagFamily {
    /* Separated by spaces, each with its default: +NAME or -NAME for a switch, NAME=NUMBER, with a
     * decimal point if it is not an integer, and NAME:TEXT. */
    const char *flags;
    /* Called once for each of the flags that has been given. NULL if they only tune HotSpot. */
    bool (*apply)(OptionParser *p, const FlagSetting *setting);
    size_t offset; /* What these three mean is up to apply. */
    int64_t number;
    const char *reason;
    int since;     /* The first release that has them; 0 for all. See also flag_history.h. */
    bool is_list;  /* A later value is added to an earlier one, on a line of its own. */
    bool is_fixed; /* The default stays in force. */
    /* Java code may change it, so it is read through jdk/management/flags.h. An integer may then be
     * from 0 to `number`. */
    bool is_writable;
    /* Computes the value to report, where that depends on more than the flag; or NULL. */
    int64_t (*in_force)(const Options *options);
};

/* Ends with an entry whose flags is NULL. */
extern const FlagFamily flag_families[];

#endif
