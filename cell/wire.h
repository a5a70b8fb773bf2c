/* wire.h: writes the body of a message, or reads it.
 *
 * Each function does whichever the wire is for, so one description of a structure serves both
 * ways, and writing never changes its argument. Reading trusts nothing: after any fault the wire
 * has failed, and gives only zeros, NULL and empty arrays. What has been read points into the body
 * or the wire, and is valid until either is freed. */
#ifndef CELL_WIRE_H
#define CELL_WIRE_H

#include "base/out_bytes.h"

typedef struct WireArray WireArray;

/* All zero is for writing, into out. */
typedef struct {
    OutBytes out;
    bool is_reading;
    bool is_broken;
    const char *next;
    size_t left;
    WireArray *arrays;
} Wire;

Wire wire_reading(const char *body, size_t size);
void wire_free(Wire *wire);

static inline bool wire_has_failed(const Wire *wire)
{
    return wire->is_broken || wire->out.has_failed;
}

/* Whether there is more to read. */
static inline bool wire_has_more(const Wire *wire)
{
    return wire->left > 0;
}

void wire_plain(Wire *wire, void *value, size_t size);

#define WIRE(wire, place) wire_plain(wire, &(place), sizeof(place))

/* The text may be NULL. */
void wire_text(Wire *wire, const char **text);

/* The same, but reading never gives NULL. */
void wire_name(Wire *wire, const char **text);

void wire_bytes(Wire *wire, const char **data, size_t *size);

/* items is the address of a pointer to them. */
typedef void WireForm(Wire *wire, void *item);
void wire_array(Wire *wire, void *items, size_t *count, size_t item_size, WireForm *form);

#define WIRE_ARRAY(wire, items, count, form) \
    wire_array(wire, (void *)&(items), &(count), sizeof(__typeof__(*(items))), form)

/* These two make valid what WIRE has read as a part of a structure. */
void wire_mend_flag(const Wire *wire, bool *flag);
void wire_mend_chars(const Wire *wire, char *chars, size_t capacity);

#endif
