/* protocol.h: what the server and a cell say to each other.
 *
 * A cell is a process that hosts isolates for the server. It runs the same executable, so the two
 * always agree on the forms (forms.h). Messages go over a stream socket, each a head and a body.
 * Output goes through a ring for each isolate (base/output_ring.h).
 *
 * The cell reports what the VM notifies it of, so that the server has a copy to read without
 * waiting. Figures that change quietly come with the answer to a ping or an errand. */
#ifndef CELL_PROTOCOL_H
#define CELL_PROTOCOL_H

#include <stdint.h>

/* The descriptors with which a cell starts, besides the first three. */
enum {
    CELL_LINE_FD = 3,
    CELL_REPORT_FD, /* A file that says why the cell has ended, if it can. */
    CELL_COMMONS_FD,
    CELL_STDOUT_END_FD, /* These two only in a sole cell: the other ends of descriptors 1 and 2. */
    CELL_STDERR_END_FD,
    CELL_FD_COUNT,
};

/* Where in that file, far beyond the text, a cell that crashes leaves AtollSpec.fingerprint of the
 * isolate that is to blame. */
enum { CELL_CULPRIT_OFFSET = 1 << 20 };

/* The status of a sole cell whose isolate has ended, if native code has left processes behind. */
enum { CELL_EXIT_WITH_CHILDREN = 2 };

typedef enum {
    /* To the cell. */
    ORDER_SETUP,  /* CellSetup; the first message. */
    ORDER_START,  /* CellStart, with the descriptors of the ring and perhaps of the input or the
                     line, and of a snapshot. */
    ORDER_STOP,   /* The grace period. */
    ORDER_RESUME, /* The ring has room. */
    ORDER_PING,   /* CellPing. */
    ORDER_END_PROFILE, /* Its id. */
    ORDER_PORTS,       /* A PortOrder. */
    ORDER_SIGNAL,      /* Its number. */
    ORDER_GIVE_WAY,    /* Whether it is to. */
    ORDER_CAPTURE,
    ORDER_ABANDON, /* The errand with this number. */

    /* To the cell, which answers with NEWS_REPLY. Each has a CellErrand, and is the function of
     * vm/atoll.h with that name. */
    ERRAND_COLLECT,
    ERRAND_HIBERNATE,
    ERRAND_THREADS,
    ERRAND_PRINT_THREADS,
    ERRAND_LOADERS,
    ERRAND_HEAP,
    ERRAND_DUMP_HEAP,     /* With the file's descriptor. */
    ERRAND_SAVE_SNAPSHOT, /* Likewise. */
    ERRAND_NAME_STACKS,
    ERRAND_BEGIN_PROFILE,
    ERRAND_READ_PROFILE,

    /* To the server. */
    NEWS_STATUS,       /* One that says that the isolate has ended is the last news of it. */
    NEWS_LISTENERS,    /* As one drain has visited them. */
    NEWS_RECORDS,      /* Likewise. */
    NEWS_STACKS,       /* The next bytes of that log. */
    NEWS_OPEN_RECORDS, /* Current until the next NEWS_RECORDS. */
    NEWS_TEMPLATE,     /* The records of its classes. */
    NEWS_LAST_OUTPUT,  /* CellPieces that never fitted in the ring. */
    NEWS_LAST_PROFILE, /* A CellPiece for a profile that was open at the end. */
    NEWS_FIGURES,      /* CellFigures, before a pong and after an end. */
    NEWS_PONG,         /* AtollMemory.unasked_bytes, or 0 if the ping was about one isolate. */
    NEWS_REPLY,        /* Empty if the function has failed; otherwise a byte, and its results. */
} MessageKind;

enum { MESSAGE_MOST_FDS = 3, MESSAGE_MOST_BYTES = 256 << 20 };

/* The isolate of a message that is about them all. */
#define EVERY_ISOLATE UINT32_MAX

typedef struct {
    uint32_t size; /* Of the body. */
    uint32_t kind;
    uint32_t isolate; /* A small number that the server has chosen, and uses again. */
    uint32_t number;  /* Of the ping or errand, which its answer repeats. */
} MessageHead;

#endif
