/* hprof_file.h: the framing of an HPROF file, version 1.0.2 with identifiers of 8 bytes.
 *
 * A file is a series of records. The heap is in *items*, which are gathered into records called
 * segments. Numbers are big-endian. After the first error all writing is ignored. */
#ifndef VM_HOST_HEAP_HPROF_FILE_H
#define VM_HOST_HEAP_HPROF_FILE_H

#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "host/heap/view.h"

enum { HPROF_ID_BYTES = 8, HPROF_BUFFER_BYTES = 256 * 1024 };

typedef struct {
    Onlooker onlooker;
    uint64_t room; /* How many more bytes may be written, before compression. */
    gzFile stream;
    uint8_t *buffer;
    size_t used;
    size_t segment; /* Where the body of a segment that may still grow starts; or 0. */
    int error;      /* An errno value. ECANCELED stands for view_must_stop. */
} HprofFile;

/* Writes the file's header. fd stays the caller's, and a gzip_level of 0 means no compression.
 * Always call hprof_close, which ends the heap and returns the first error. */
void hprof_open(HprofFile *file, Onlooker onlooker, int fd, uint64_t max_bytes, int gzip_level);
int hprof_close(HprofFile *file);

/* Each begins a record or an item, whose body must then be exactly that size. No record may follow
 * an item, and an item's size must be below UINT32_MAX. */
void hprof_record(HprofFile *file, uint8_t tag, size_t size);
void hprof_item(HprofFile *file, uint8_t tag, size_t size);

void hprof_flush(HprofFile *file);
void hprof_bytes(HprofFile *file, const void *data, size_t size);

/* The low `size` bytes of value. */
static inline void hprof_number(HprofFile *file, uint64_t value, size_t size)
{
    if (UNLIKELY(file->used + size > HPROF_BUFFER_BYTES))
        hprof_flush(file);
    /* The buffer has room for a whole word past its end. */
    uint64_t word = htobe64(value << 8 * (sizeof word - size));
    memcpy(file->buffer + file->used, &word, sizeof word);
    file->used += size;
}

static inline void hprof_u4(HprofFile *file, uint32_t value)
{
    hprof_number(file, value, sizeof value);
}

static inline void hprof_id(HprofFile *file, uint64_t id)
{
    hprof_number(file, id, HPROF_ID_BYTES);
}

#endif
