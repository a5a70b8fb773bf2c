/* zip.c: java.util.zip, on zlib.
 *
 * zlib works on arrays in place, so no collection can run meanwhile. So long jobs are done in
 * slices, between which the isolate can be paused or killed and the arrays can move. */
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "classes/inflation.h"
#include "jdk/io/system.h"
#include "runtime/resources/mappings.h"

enum {
    DEFLATE_SLICE = 128 * 1024,
    FAST_SLICE = 1024 * 1024,
    MEMORY_LEVEL = 8,
    INFLATER_BYTES = 48 * 1024, /* What zlib will allocate, rounded up. */
    DEFLATER_BYTES = 272 * 1024,
};

/* Bytes of an array or, if there is none, of native memory. */
typedef struct {
    Handle array;
    int64_t start;
    uint32_t size;
    uint32_t used;
} Span;

static Span array_span(Handle array, int32_t offset, int32_t size)
{
    return (Span){.array = array, .start = offset, .size = size};
}

static Span native_span(int64_t address, int32_t size)
{
    return (Span){.start = address, .size = size};
}

/* Valid until the next collection. */
static Bytef *span_next(const Span *span)
{
    Bytef *start = span->array.slot ? ARRAY_DATA(handle_get(span->array), Bytef) + span->start
                                    : (Bytef *)span->start;
    return start ? start + span->used : NULL;
}

static uint32_t span_left(const Span *span)
{
    return span->size - span->used;
}

/* ---- Checksums ---- */

typedef uLong Checksum(uLong sum, const Bytef *data, uInt size);

typedef struct {
    Checksum *checksum;
    uLong sum;
    const Bytef *data;
    uInt size;
} Summing;

static void add_to_sum(void *context)
{
    Summing *summing = context;
    summing->sum = summing->checksum(summing->sum, summing->data, summing->size);
}

static int32_t checksum_span(Thread *t, Checksum *checksum, uint32_t sum, Span data)
{
    while (span_left(&data) > 0 && thread_poll(t)) {
        Summing slice = {checksum, sum, span_next(&data), MIN(span_left(&data), FAST_SLICE)};
        if (!mappings_attempt(t, add_to_sum, &slice))
            break;
        sum = slice.sum;
        data.used += slice.size;
    }
    return (int32_t)sum;
}

#define CHECKSUM_NATIVES(checksum)                                                               \
    static int32_t checksum##_of_byte(UNUSED Thread *t, int32_t sum, int32_t byte)               \
    {                                                                                            \
        return (int32_t)checksum((uint32_t)sum, &(Bytef){(Bytef)byte}, 1);                       \
    }                                                                                            \
    static int32_t checksum##_of_array(Thread *t, int32_t sum, Handle array, int32_t offset,     \
                                       int32_t size)                                             \
    {                                                                                            \
        return checksum_span(t, checksum, sum, array_span(array, offset, size));                 \
    }                                                                                            \
    static int32_t checksum##_of_buffer(Thread *t, int32_t sum, int64_t address, int32_t offset, \
                                        int32_t size)                                            \
    {                                                                                            \
        return checksum_span(t, checksum, sum, native_span(address + offset, size));             \
    }

CHECKSUM_NATIVES(crc32)
CHECKSUM_NATIVES(adler32)

static const Native crc_natives[] = {
    NATIVE("update(II)I", crc32_of_byte),
    NATIVE("updateBytes0(ILII)I", crc32_of_array),
    NATIVE("updateByteBuffer0(IJII)I", crc32_of_buffer),
};

static const Native adler_natives[] = {
    NATIVE("update(II)I", adler32_of_byte),
    NATIVE("updateBytes(ILII)I", adler32_of_array),
    NATIVE("updateByteBuffer(IJII)I", adler32_of_buffer),
};

/* ---- Streams. All their memory is on the ledger, so one that is left open does not leak. ---- */

typedef struct {
    z_stream z;
    int level;
    /* The rest is for inflating. The class library keeps an idle inflater for each jar that it has
     * read. So in a server, a raw one has no state in zlib until it needs it, or after a reset. */
    bool is_lazy;
    bool is_begun; /* zlib has been given input or a dictionary. */
    /* Unless it is zero, the whole output has come from the cache of classes/inflation.h, and zlib
     * sees nothing. If it did not fit, it waits in `kept`, of which `given` bytes have gone. */
    Inflation recalled;
    uint8_t *kept;
    uint32_t given;
} Stream;

static voidpf stream_alloc(voidpf ledger, uInt count, uInt size)
{
    return ledger_malloc(ledger, (size_t)count * size);
}

static void stream_free(voidpf ledger, voidpf memory)
{
    ledger_free(ledger, memory);
}

static Stream *stream_new(Thread *t, size_t expected_bytes)
{
    native_memory_make_room(t, expected_bytes);
    Ledger *ledger = t->isolate->resources.ledger;
    Stream *stream = ledger_malloc(ledger, sizeof *stream);
    if (stream)
        *stream = (Stream){.z = {.zalloc = stream_alloc, .zfree = stream_free, .opaque = ledger}};
    return stream;
}

static void throw_zlib(Thread *t, const char *class_name, const char *message)
{
    if (message)
        exception_throw(t, class_name, "%s", message);
    else
        exception_throw_plain(t, class_name);
}

/* Checks the status of any zlib call but those that inflate or deflate data. */
static bool check_setup(Thread *t, int status)
{
    if (status != Z_OK && status != Z_ERRNO)
        exception_throw_plain(t, status == Z_MEM_ERROR ? JDK_OUT_OF_MEMORY_ERROR
                                                       : JDK_ILLEGAL_ARGUMENT_EXCEPTION);
    return status == Z_OK;
}

static int64_t stream_started(Thread *t, Stream *stream, int status)
{
    if (check_setup(t, status))
        return (int64_t)stream;
    ledger_free(t->isolate->resources.ledger, stream);
    return 0;
}

static void stream_aim(Stream *stream, const Span *in, uInt in_size, const Span *out, uInt out_size)
{
    stream->z.next_in = span_next(in);
    stream->z.avail_in = MIN(span_left(in), in_size);
    stream->z.next_out = span_next(out);
    stream->z.avail_out = MIN(span_left(out), out_size);
}

static void stream_advance(const Stream *stream, Span *in, Span *out)
{
    in->used += stream->z.next_in - span_next(in);
    out->used += stream->z.next_out - span_next(out);
}

/* A call of zlib that reads or writes the program's buffers. */
typedef struct {
    enum { INFLATE, INFLATE_DICTIONARY, DEFLATE, DEFLATE_DICTIONARY, DEFLATE_PARAMS } kind;
    z_stream *z;
    int argument; /* How to flush, the dictionary's size, or the parameters. */
    const Bytef *dictionary;
    int status;
} Step;

static void call_zlib(void *context)
{
    Step *step = context;
    switch (step->kind) {
    case INFLATE:
        step->status = inflate(step->z, step->argument);
        break;
    case INFLATE_DICTIONARY:
        step->status = inflateSetDictionary(step->z, step->dictionary, step->argument);
        break;
    case DEFLATE:
        step->status = deflate(step->z, step->argument);
        break;
    case DEFLATE_DICTIONARY:
        step->status = deflateSetDictionary(step->z, step->dictionary, step->argument);
        break;
    case DEFLATE_PARAMS:
        step->status = deflateParams(step->z, step->argument >> 3, step->argument >> 1 & 3);
        break;
    }
}

/* Returns zlib's status, or Z_ERRNO with an exception pending. A fault in a mapped file leaves the
 * stream's state half changed, so it is reset. */
static int stream_step(Thread *t, Step step)
{
    if (mappings_attempt(t, call_zlib, &step))
        return step.status;
    if (step.kind < DEFLATE)
        inflateReset(step.z);
    else
        deflateReset(step.z);
    return Z_ERRNO;
}

/* Packs the result of inflating or deflating as the class library expects. last_bit means "needs a
 * dictionary" for inflating; for deflating, see deflate_spans. */
static int64_t progress(const Span *in, const Span *out, bool finished, bool last_bit)
{
    return (int64_t)(in->used | (uint64_t)out->used << 31 | (uint64_t)finished << 62 |
                     (uint64_t)last_bit << 63);
}

static int32_t stream_adler(UNUSED Thread *t, Stream *stream)
{
    return (int32_t)stream->z.adler;
}

/* ---- Inflater ---- */

static int64_t inflater_init(Thread *t, bool is_raw)
{
    bool is_lazy = is_raw && isolate_is_hosted(t->isolate);
    Stream *stream = stream_new(t, is_lazy ? sizeof *stream : INFLATER_BYTES);
    if (stream && is_lazy) {
        stream->is_lazy = true;
        return (int64_t)stream;
    }
    int status = stream ? inflateInit2(&stream->z, is_raw ? -MAX_WBITS : MAX_WBITS) : Z_MEM_ERROR;
    return stream_started(t, stream, status);
}

/* Gives a lazy stream its state. May collect. False means an exception is pending. */
static bool inflater_prepare(Thread *t, Stream *stream)
{
    if (stream->z.state)
        return true;
    native_memory_make_room(t, INFLATER_BYTES);
    return !exception_pending(t) && check_setup(t, inflateInit2(&stream->z, -MAX_WBITS));
}

static void inflater_take_dictionary(Thread *t, Stream *stream, Span data)
{
    if (!inflater_prepare(t, stream))
        return;
    stream->is_begun = true;
    Step step = {INFLATE_DICTIONARY, &stream->z, (int)data.size, .dictionary = span_next(&data)};
    check_setup(t, stream_step(t, step));
}

static void inflater_dictionary_buffer(Thread *t, Stream *stream, int64_t address, int32_t size)
{
    inflater_take_dictionary(t, stream, native_span(address, size));
}

static void inflater_dictionary(Thread *t, Stream *stream, Handle array, int32_t offset,
                                int32_t size)
{
    inflater_take_dictionary(t, stream, array_span(array, offset, size));
}

static void drop_kept(Thread *t, Stream *stream)
{
    if (stream->kept)
        ledger_free(t->isolate->resources.ledger, stream->kept);
    stream->kept = NULL;
}

static void recall(Thread *t, Stream *stream, Span *in, Span *out)
{
    Bytes input = {span_next(in), in->size};
    Inflation found = inflation_recall(t->isolate, input, span_next(out), out->size);
    if (found.produced <= out->size) {
        stream->recalled = found;
        in->used = found.consumed;
        out->used = found.produced;
    } else if ((stream->kept = ledger_malloc(t->isolate->resources.ledger, found.produced))) {
        stream->recalled = inflation_recall(t->isolate, input, stream->kept, found.produced);
        stream->given = 0;
        if (!stream->recalled.produced)
            drop_kept(t, stream);
    }
}

typedef struct {
    void *to;
    const void *from;
    size_t size;
} Handout;

static void hand_out(void *context)
{
    const Handout *piece = context;
    memcpy(piece->to, piece->from, piece->size);
}

/* The input counts as used only with the last piece, so that the reader is not asked for more. */
static void give_kept(Thread *t, Stream *stream, Span *in, Span *out)
{
    uint32_t size = MIN(stream->recalled.produced - stream->given, out->size);
    Handout piece = {span_next(out), stream->kept + stream->given, size};
    if (!piece.to || !mappings_attempt(t, hand_out, &piece))
        return;
    out->used = size;
    stream->given += size;
    if (stream->given < stream->recalled.produced)
        return;
    in->used = MIN(stream->recalled.consumed, in->size);
    drop_kept(t, stream);
}

static int64_t inflate_spans(Thread *t, Handle self, Stream *stream, Span in, Span out)
{
    if (stream->is_lazy && !stream->is_begun && !in.size) /* Streams often ask before they read. */
        return progress(&in, &out, false, false);
    bool may_fault = t->isolate->resources.mappings && !(in.array.slot && out.array.slot);
    bool may_be_whole = stream->is_lazy && !stream->is_begun && !may_fault;
    stream->is_begun = true;
    if (may_be_whole)
        recall(t, stream, &in, &out);
    if (stream->kept)
        give_kept(t, stream, &in, &out);
    if (stream->recalled.produced)
        return progress(&in, &out, !stream->kept, false);
    if (!inflater_prepare(t, stream))
        return 0;

    int status;
    bool slice_ran_out;
    do {
        stream_aim(stream, &in, FAST_SLICE, &out, FAST_SLICE);
        status = stream_step(t, (Step){INFLATE, &stream->z, .argument = Z_SYNC_FLUSH});
        stream_advance(stream, &in, &out);
        slice_ran_out =
            (!stream->z.avail_in && span_left(&in)) || (!stream->z.avail_out && span_left(&out));
    } while (status == Z_OK && slice_ran_out && thread_poll(t));

    if (status == Z_STREAM_END && may_be_whole) {
        inflation_remember(t->isolate, (Bytes){span_next(&in) - in.used, in.size},
                           span_next(&out) - out.used, (Inflation){in.used, out.used});
    } else if (status == Z_OK && may_be_whole && span_left(&in)) {
        inflation_remember_whole(t->isolate, (Bytes){span_next(&in) - in.used, in.size},
                                 (Bytes){span_next(&out) - out.used, out.used});
    } else if (status == Z_DATA_ERROR) {
        Object *inflater = handle_get(self);
        JDK_FIELD(inflater, uint32_t, "inputConsumed") = in.used;
        JDK_FIELD(inflater, uint32_t, "outputConsumed") = out.used;
        throw_zlib(t, "java/util/zip/DataFormatException", stream->z.msg);
    } else if (status == Z_MEM_ERROR) {
        exception_throw_plain(t, JDK_OUT_OF_MEMORY_ERROR);
    } else if (status == Z_STREAM_ERROR) {
        throw_zlib(t, JDK_INTERNAL_ERROR, stream->z.msg);
    }
    return progress(&in, &out, status == Z_STREAM_END, status == Z_NEED_DICT);
}

static int64_t inflate_array_to_array(Thread *t, Handle self, Stream *stream, Handle in,
                                      int32_t in_offset, int32_t in_size, Handle out,
                                      int32_t out_offset, int32_t out_size)
{
    return inflate_spans(t, self, stream, array_span(in, in_offset, in_size),
                         array_span(out, out_offset, out_size));
}

static int64_t inflate_array_to_buffer(Thread *t, Handle self, Stream *stream, Handle in,
                                       int32_t in_offset, int32_t in_size, int64_t out,
                                       int32_t out_size)
{
    return inflate_spans(t, self, stream, array_span(in, in_offset, in_size),
                         native_span(out, out_size));
}

static int64_t inflate_buffer_to_array(Thread *t, Handle self, Stream *stream, int64_t in,
                                       int32_t in_size, Handle out, int32_t out_offset,
                                       int32_t out_size)
{
    return inflate_spans(t, self, stream, native_span(in, in_size),
                         array_span(out, out_offset, out_size));
}

static int64_t inflate_buffer_to_buffer(Thread *t, Handle self, Stream *stream, int64_t in,
                                        int32_t in_size, int64_t out, int32_t out_size)
{
    return inflate_spans(t, self, stream, native_span(in, in_size), native_span(out, out_size));
}

static void inflater_reset(Thread *t, Stream *stream)
{
    stream->is_begun = false;
    stream->recalled = (Inflation){0};
    drop_kept(t, stream);
    if (stream->is_lazy)
        inflateEnd(&stream->z);
    else
        check_setup(t, inflateReset(&stream->z));
}

static void inflater_end(Thread *t, Stream *stream)
{
    inflateEnd(&stream->z);
    drop_kept(t, stream);
    ledger_free(t->isolate->resources.ledger, stream);
}

static const Native inflater_natives[] = {
    NATIVE("init(Z)J", inflater_init),
    NATIVE("setDictionary(JLII)V", inflater_dictionary),
    NATIVE("setDictionaryBuffer(JJI)V", inflater_dictionary_buffer),
    NATIVE("inflateBytesBytes(JLIILII)J", inflate_array_to_array),
    NATIVE("inflateBytesBuffer(JLIIJI)J", inflate_array_to_buffer),
    NATIVE("inflateBufferBytes(JJILII)J", inflate_buffer_to_array),
    NATIVE("inflateBufferBuffer(JJIJI)J", inflate_buffer_to_buffer),
    NATIVE("getAdler(J)I", stream_adler),
    NATIVE("reset(J)V", inflater_reset),
    NATIVE("end(J)V", inflater_end),
    NATIVE_NOTHING("initIDs()V"),
};

/* ---- Deflater ---- */

static int64_t deflater_init(Thread *t, int32_t level, int32_t strategy, bool is_raw)
{
    Stream *stream = stream_new(t, DEFLATER_BYTES);
    if (!stream)
        return stream_started(t, NULL, Z_MEM_ERROR);
    stream->level = level;
    return stream_started(t, stream,
                          deflateInit2(&stream->z, level, Z_DEFLATED,
                                       is_raw ? -MAX_WBITS : MAX_WBITS, MEMORY_LEVEL, strategy));
}

static void deflater_dictionary_buffer(Thread *t, Stream *stream, const Bytef *data, int32_t size)
{
    int status = stream_step(t, (Step){DEFLATE_DICTIONARY, &stream->z, size, .dictionary = data});
    if (status != Z_OK && status != Z_ERRNO)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION,
                        "unknown error in checkSetDictionaryResult");
}

static void deflater_dictionary(Thread *t, Stream *stream, Handle array, int32_t offset,
                                int32_t size)
{
    deflater_dictionary_buffer(t, stream, ARRAY_DATA(handle_get(array), Bytef) + offset, size);
}

/* If the lowest bit of params is set, the rest are a new strategy and level, to be set in place
 * of a flush. The result's last bit then says that there was no room to do so. */
static int64_t deflate_spans(Thread *t, Stream *stream, Span in, Span out, int flush, int params)
{
    /* At level 0 zlib only copies, and it ends a block where its input ends. Slices would change
     * the output, so there are none. */
    uInt slice = stream->level == Z_NO_COMPRESSION ? INT32_MAX : DEFLATE_SLICE;
    bool sets_params = params & 1;
    int status = Z_OK;
    while (!sets_params && span_left(&in) > slice && span_left(&out) > 0 && status == Z_OK) {
        stream_aim(stream, &in, slice, &out, INT32_MAX);
        status = stream_step(t, (Step){DEFLATE, &stream->z, .argument = Z_NO_FLUSH});
        stream_advance(stream, &in, &out);
        if (status == Z_ERRNO || !thread_poll(t))
            return 0;
    }

    stream_aim(stream, &in, INT32_MAX, &out, INT32_MAX);
    status = stream_step(t, (Step){sets_params ? DEFLATE_PARAMS : DEFLATE, &stream->z,
                                   .argument = sets_params ? params : flush});
    stream_advance(stream, &in, &out);
    if (sets_params && status == Z_OK)
        stream->level = params >> 3;
    if (status == Z_STREAM_ERROR)
        throw_zlib(t, JDK_INTERNAL_ERROR, stream->z.msg);
    return progress(&in, &out, status == Z_STREAM_END, sets_params && status == Z_BUF_ERROR);
}

static int64_t deflate_array_to_array(Thread *t, UNUSED Handle self, Stream *stream, Handle in,
                                      int32_t in_offset, int32_t in_size, Handle out,
                                      int32_t out_offset, int32_t out_size, int32_t flush,
                                      int32_t params)
{
    return deflate_spans(t, stream, array_span(in, in_offset, in_size),
                         array_span(out, out_offset, out_size), flush, params);
}

static int64_t deflate_array_to_buffer(Thread *t, UNUSED Handle self, Stream *stream, Handle in,
                                       int32_t in_offset, int32_t in_size, int64_t out,
                                       int32_t out_size, int32_t flush, int32_t params)
{
    return deflate_spans(t, stream, array_span(in, in_offset, in_size), native_span(out, out_size),
                         flush, params);
}

static int64_t deflate_buffer_to_array(Thread *t, UNUSED Handle self, Stream *stream, int64_t in,
                                       int32_t in_size, Handle out, int32_t out_offset,
                                       int32_t out_size, int32_t flush, int32_t params)
{
    return deflate_spans(t, stream, native_span(in, in_size), array_span(out, out_offset, out_size),
                         flush, params);
}

static int64_t deflate_buffer_to_buffer(Thread *t, UNUSED Handle self, Stream *stream, int64_t in,
                                        int32_t in_size, int64_t out, int32_t out_size,
                                        int32_t flush, int32_t params)
{
    return deflate_spans(t, stream, native_span(in, in_size), native_span(out, out_size), flush,
                         params);
}

static void deflater_reset(Thread *t, Stream *stream)
{
    check_setup(t, deflateReset(&stream->z));
}

static void deflater_end(Thread *t, Stream *stream)
{
    deflateEnd(&stream->z);
    ledger_free(t->isolate->resources.ledger, stream);
}

static const Native deflater_natives[] = {
    NATIVE("init(IIZ)J", deflater_init),
    NATIVE("setDictionary(JLII)V", deflater_dictionary),
    NATIVE("setDictionaryBuffer(JJI)V", deflater_dictionary_buffer),
    NATIVE("deflateBytesBytes(JLIILIIII)J", deflate_array_to_array),
    NATIVE("deflateBytesBuffer(JLIIJIII)J", deflate_array_to_buffer),
    NATIVE("deflateBufferBytes(JJILIIII)J", deflate_buffer_to_array),
    NATIVE("deflateBufferBuffer(JJIJIII)J", deflate_buffer_to_buffer),
    NATIVE("getAdler(J)I", stream_adler),
    NATIVE("reset(J)V", deflater_reset),
    NATIVE("end(J)V", deflater_end),
};

const NativeClass zip_natives[] = {
    NATIVE_CLASS("java/util/zip/CRC32", crc_natives),
    NATIVE_CLASS("java/util/zip/Adler32", adler_natives),
    NATIVE_CLASS("java/util/zip/Inflater", inflater_natives),
    NATIVE_CLASS("java/util/zip/Deflater", deflater_natives),
    {0},
};
