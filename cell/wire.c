#include "cell/wire.h"

#include <stdlib.h>
#include <string.h>

struct WireArray {
    WireArray *next;
    max_align_t items[];
};

Wire wire_reading(const char *body, size_t size)
{
    return (Wire){.is_reading = true, .next = body, .left = size};
}

void wire_free(Wire *wire)
{
    out_bytes_free(&wire->out);
    for (WireArray *array; (array = wire->arrays);) {
        wire->arrays = array->next;
        free(array);
    }
}

static void give_up(Wire *wire)
{
    wire->is_broken = true;
    wire->left = 0;
}

/* The next bytes of the body, or NULL. */
static const char *take(Wire *wire, size_t size)
{
    if (size > wire->left) {
        give_up(wire);
        return NULL;
    }
    const char *taken = wire->next;
    wire->next += size;
    wire->left -= size;
    return taken;
}

void wire_plain(Wire *wire, void *value, size_t size)
{
    if (!wire->is_reading) {
        out_bytes_add(&wire->out, value, size);
        return;
    }
    const char *taken = take(wire, size);
    if (taken)
        memcpy(value, taken, size);
    else
        memset(value, 0, size);
}

static void wire_count(Wire *wire, size_t *count)
{
    uint32_t narrow = (uint32_t)*count;
    WIRE(wire, narrow);
    if (wire->is_reading)
        *count = narrow;
    else if (narrow != *count)
        give_up(wire);
}

void wire_bytes(Wire *wire, const char **data, size_t *size)
{
    wire_count(wire, size);
    if (wire->is_reading) {
        *data = *size ? take(wire, *size) : NULL;
        *size = *data ? *size : 0;
    } else if (*size) {
        out_bytes_add(&wire->out, *data, *size);
    }
}

void wire_text(Wire *wire, const char **text)
{
    size_t size = !wire->is_reading && *text ? strlen(*text) + 1 : 0;
    wire_bytes(wire, text, &size);
    if (size && (*text)[size - 1]) {
        give_up(wire);
        *text = NULL;
    }
}

void wire_name(Wire *wire, const char **text)
{
    wire_text(wire, text);
    if (wire->is_reading && !*text)
        *text = "";
}

/* Every item takes at least a byte, so a false count cannot ask for much. */
static void *new_array(Wire *wire, size_t *count, size_t item_size)
{
    WireArray *array = *count <= wire->left ? calloc(1, sizeof *array + *count * item_size) : NULL;
    if (!array) {
        give_up(wire);
        *count = 0;
        return NULL;
    }
    array->next = wire->arrays;
    wire->arrays = array;
    return array->items;
}

void wire_array(Wire *wire, void *items, size_t *count, size_t item_size, WireForm *form)
{
    char *first;
    wire_count(wire, count);
    if (wire->is_reading) {
        first = *count ? new_array(wire, count, item_size) : NULL;
        memcpy(items, (void *)&first, sizeof first);
    } else {
        memcpy((void *)&first, items, sizeof first);
    }
    for (size_t i = 0; i < *count; i++)
        form(wire, first + i * item_size);
}

void wire_mend_flag(const Wire *wire, bool *flag)
{
    if (wire->is_reading)
        *flag = *(const unsigned char *)flag != 0;
}

void wire_mend_chars(const Wire *wire, char *chars, size_t capacity)
{
    if (wire->is_reading)
        chars[capacity - 1] = '\0';
}
