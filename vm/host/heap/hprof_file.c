#include "host/heap/hprof_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "os/clock.h"

enum { TAG_SEGMENT = 0x1c, TAG_HEAP_END = 0x2c, RECORD_HEAD_BYTES = 9 };

void hprof_flush(HprofFile *file)
{
    if (!file->error && view_must_stop(&file->onlooker))
        file->error = ECANCELED;
    if (!file->error && __builtin_sub_overflow(file->room, file->used, &file->room))
        file->error = ENOSPC;
    errno = ENOMEM; /* zlib's only other error. */
    if (!file->error && file->used && gzwrite(file->stream, file->buffer, file->used) <= 0)
        file->error = errno;
    file->used = 0;
}

void hprof_bytes(HprofFile *file, const void *data, size_t size)
{
    for (size_t done = 0; done < size && !file->error;) {
        if (file->used == HPROF_BUFFER_BYTES)
            hprof_flush(file);
        size_t part = MIN(size - done, HPROF_BUFFER_BYTES - file->used);
        memcpy(file->buffer + file->used, (const char *)data + done, part);
        file->used += part;
        done += part;
    }
}

void hprof_record(HprofFile *file, uint8_t tag, size_t size)
{
    hprof_number(file, tag, 1);
    hprof_u4(file, 0); /* Microseconds since the header's time. */
    hprof_u4(file, (uint32_t)size);
}

static void end_segment(HprofFile *file)
{
    if (!file->segment)
        return;
    uint32_t size = htobe32((uint32_t)(file->used - file->segment));
    memcpy(file->buffer + file->segment - sizeof size, &size, sizeof size);
    file->segment = 0;
}

/* A segment's size comes first, so it can grow only while it is in the buffer. An item that is
 * larger than that gets a segment of its own. */
void hprof_item(HprofFile *file, uint8_t tag, size_t size)
{
    size++;
    if (!file->segment || file->used + size > HPROF_BUFFER_BYTES) {
        end_segment(file);
        hprof_flush(file);
        hprof_record(file, TAG_SEGMENT, size);
        file->segment = RECORD_HEAD_BYTES + size <= HPROF_BUFFER_BYTES ? file->used : 0;
    }
    hprof_number(file, tag, 1);
}

void hprof_open(HprofFile *file, Onlooker onlooker, int fd, uint64_t max_bytes, int gzip_level)
{
    static const char format[] = "JAVA PROFILE 1.0.2";
    const char mode[] = {'w', (char)(gzip_level ? '0' + gzip_level : 'T'), '\0'};
    *file =
        (HprofFile){onlooker, max_bytes, .buffer = malloc(HPROF_BUFFER_BYTES + sizeof(uint64_t))};
    int copy = file->buffer ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    file->stream = copy < 0 ? NULL : gzdopen(copy, mode);
    if (!file->stream) {
        file->error = errno;
        if (copy >= 0)
            close(copy);
        return;
    }
    hprof_bytes(file, format, sizeof format);
    hprof_u4(file, HPROF_ID_BYTES);
    hprof_number(file, (uint64_t)(clock_read(CLOCK_REALTIME) / NS_PER_MS), sizeof(uint64_t));
}

int hprof_close(HprofFile *file)
{
    if (file->stream) {
        end_segment(file);
        hprof_record(file, TAG_HEAP_END, 0);
        hprof_flush(file);
        if (gzclose(file->stream) != Z_OK && !file->error)
            file->error = errno;
    }
    free(file->buffer);
    return file->error;
}
