/* zip.h: the records of a zip file, as in PKWARE's APPNOTE.TXT, section 4.3.
 *
 * The caller does the reading. As in java.util.zip, a launch script may come before the archive,
 * and padding after it. */
#ifndef BASE_ZIP_H
#define BASE_ZIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* What can follow the directory. Nearly always there is no comment. */
    ZIP_USUAL_TAIL_BYTES = 98,
    ZIP_MAX_TAIL_BYTES = ZIP_USUAL_TAIL_BYTES + UINT16_MAX,
    /* The fixed parts of a directory's entry, and of the local header before an entry's data. */
    ZIP_ENTRY_BYTES = 46,
    ZIP_LOCAL_BYTES = 30,
};

enum { ZIP_STORED = 0, ZIP_DEFLATED = 8 };

typedef struct {
    uint64_t start; /* In the file. */
    uint64_t size;  /* At most INT32_MAX. */
    uint64_t base;  /* What the archive's offsets count from. */
} ZipDirectory;

/* tail holds the file from tail_start to its end. False if it has no end record. */
bool zip_find_directory(const char *tail, size_t size, uint64_t tail_start,
                        ZipDirectory *directory);

/* Whether these bytes are a row of entries, and nothing else. Only then may they be read. */
bool zip_entries_fill(const char *entries, size_t size);

/* How far it is to the next entry. */
size_t zip_entry_length(const char *entry);

/* The name is not terminated. */
const char *zip_entry_name(const char *entry, size_t *length);

typedef struct {
    uint64_t size;
    uint64_t packed_size;
    uint64_t offset; /* Of the local header, from the directory's base. */
    uint32_t crc;
    uint16_t method;
} ZipContent;

ZipContent zip_entry_content(const char *entry);

/* Given ZIP_LOCAL_BYTES, how far it is to the entry's data. 0 if they are not a local header. */
size_t zip_local_length(const char *local);

#endif
