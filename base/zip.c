#include "base/zip.h"

#include <string.h>
#include <sys/param.h>

#define LOCAL_SIGNATURE "PK\3\4"
#define ENTRY_SIGNATURE "PK\1\2"
#define END_SIGNATURE "PK\5\6"
#define END64_SIGNATURE "PK\6\6"
#define LOCATOR_SIGNATURE "PK\6\7"

/* Where the fields of each record are. */
enum { LOCAL_NAME_SIZE = 26, LOCAL_EXTRA_SIZE = 28 };
enum {
    ENTRY_METHOD = 10,
    ENTRY_CRC = 16,
    ENTRY_PACKED_SIZE = 20,
    ENTRY_SIZE = 24,
    ENTRY_NAME_SIZE = 28,
    ENTRY_EXTRA_SIZE = 30,
    ENTRY_COMMENT_SIZE = 32,
    ENTRY_OFFSET = 42,
};
enum { END_BYTES = 22, END_SIZE = 12, END_OFFSET = 16, END_COMMENT_SIZE = 20 };
enum { END64_BYTES = 56, END64_SIZE = 40, END64_OFFSET = 48, LOCATOR_BYTES = 20 };
_Static_assert(ZIP_USUAL_TAIL_BYTES == END64_BYTES + LOCATOR_BYTES + END_BYTES, "all three");

enum { EXTRA_ZIP64 = 1 };

static uint64_t number(const char *at, size_t width)
{
    uint64_t value = 0;
    while (width-- > 0)
        value = value << 8 | (unsigned char)at[width];
    return value;
}

static bool is_signed(const char *at, const char *signature)
{
    return memcmp(at, signature, strlen(signature)) == 0;
}

/* tail has an end record at end. */
static bool read_end(const char *tail, uint64_t tail_start, size_t end, ZipDirectory *directory)
{
    uint64_t size = number(tail + end + END_SIZE, 4);
    uint64_t offset = number(tail + end + END_OFFSET, 4);
    if (end >= END64_BYTES + LOCATOR_BYTES &&
        is_signed(tail + end - LOCATOR_BYTES, LOCATOR_SIGNATURE) &&
        is_signed(tail + end - LOCATOR_BYTES - END64_BYTES, END64_SIGNATURE)) {
        end -= LOCATOR_BYTES + END64_BYTES;
        size = number(tail + end + END64_SIZE, 8);
        offset = number(tail + end + END64_OFFSET, 8);
    }
    uint64_t limit = tail_start + end;
    *directory = (ZipDirectory){limit - size, size, limit - size - offset};
    return size <= MIN(limit, INT32_MAX) && offset <= limit - size;
}

bool zip_find_directory(const char *tail, size_t size, uint64_t tail_start, ZipDirectory *directory)
{
    for (size_t after = size; after >= END_BYTES; after--) {
        size_t end = after - END_BYTES;
        if (is_signed(tail + end, END_SIGNATURE) &&
            number(tail + end + END_COMMENT_SIZE, 2) <= size - after &&
            read_end(tail, tail_start, end, directory) && (directory->size > 0 || end == 0))
            return true;
    }
    return false;
}

size_t zip_entry_length(const char *entry)
{
    return ZIP_ENTRY_BYTES + number(entry + ENTRY_NAME_SIZE, 2) +
           number(entry + ENTRY_EXTRA_SIZE, 2) + number(entry + ENTRY_COMMENT_SIZE, 2);
}

bool zip_entries_fill(const char *entries, size_t size)
{
    size_t at = 0;
    while (at + ZIP_ENTRY_BYTES <= size && is_signed(entries + at, ENTRY_SIGNATURE))
        at += zip_entry_length(entries + at);
    return at == size;
}

const char *zip_entry_name(const char *entry, size_t *length)
{
    *length = number(entry + ENTRY_NAME_SIZE, 2);
    return entry + ZIP_ENTRY_BYTES;
}

/* A field that is all ones is continued in the zip64 block of the extra data. */
ZipContent zip_entry_content(const char *entry)
{
    ZipContent content = {.size = number(entry + ENTRY_SIZE, 4),
                          .packed_size = number(entry + ENTRY_PACKED_SIZE, 4),
                          .offset = number(entry + ENTRY_OFFSET, 4),
                          .crc = (uint32_t)number(entry + ENTRY_CRC, 4),
                          .method = (uint16_t)number(entry + ENTRY_METHOD, 2)};
    const char *extra = entry + ZIP_ENTRY_BYTES + number(entry + ENTRY_NAME_SIZE, 2);
    size_t size = number(entry + ENTRY_EXTRA_SIZE, 2);
    size_t at = 0;
    while (at + 4 <= size && number(extra + at, 2) != EXTRA_ZIP64)
        at += 4 + number(extra + at + 2, 2);
    at += 4;
    uint64_t *fields[] = {&content.size, &content.packed_size, &content.offset};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (*fields[i] == UINT32_MAX && at + 8 <= size) {
            *fields[i] = number(extra + at, 8);
            at += 8;
        }
    }
    return content;
}

size_t zip_local_length(const char *local)
{
    if (!is_signed(local, LOCAL_SIGNATURE))
        return 0;
    return ZIP_LOCAL_BYTES + number(local + LOCAL_NAME_SIZE, 2) +
           number(local + LOCAL_EXTRA_SIZE, 2);
}
