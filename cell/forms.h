/* forms.h: the bodies of messages, and the structures of vm/atoll.h, on the wire (wire.h). */
#ifndef CELL_FORMS_H
#define CELL_FORMS_H

#include "cell/wire.h"
#include "vm/atoll.h"

/* The server's own. The first two hold for all its processes together. */
typedef struct {
    uint64_t memory_bytes;
    uint64_t paging_bytes;
    uint64_t class_cache_bytes;
    int64_t stop_grace_ns;
} CellLimits;

typedef struct {
    const char *jdk_dir; /* These four are as in AtollOptions. */
    const char *secret_file;
    const char *paging_dir;
    const char *cache_dir;
    CellLimits limits;
    uint32_t seat;
    bool is_sole; /* It runs one isolate with native code, and ends with it unless that frees the
                     process. */
} CellSetup;

typedef struct {
    AtollSpec spec; /* Without its descriptors and ring. */
    const uint64_t *known_templates;
    size_t known_template_count;
} CellStart;

typedef struct {
    CellLimits limits;
    bool wants_records;
} CellPing;

/* info has no texts. */
typedef struct {
    AtollPaging paging;
    AtollInfo info;
    int64_t cpu_ns;
} CellFigures;

typedef struct {
    int64_t patience_ns;
    uint64_t argument; /* A profile's id, finds_retainers or max_bytes. */
} CellErrand;

typedef struct {
    uint32_t tag; /* A stream, or a profile's id. */
    const char *data;
    size_t size;
} CellPiece;

typedef struct {
    AtollHibernation outcome;
    AtollError error;
} CellHibernation;

void form_setup(Wire *wire, CellSetup *setup);
void form_spec(Wire *wire, AtollSpec *spec);
void form_start(Wire *wire, CellStart *start);
void form_figures(Wire *wire, CellFigures *figures);
void form_piece(Wire *wire, CellPiece *piece);
void form_hibernation(Wire *wire, CellHibernation *hibernation);

void form_status(Wire *wire, AtollStatus *status);
void form_listener(Wire *wire, AtollListener *listener);
void form_record(Wire *wire, AtollClassRecord *record);
void form_thread(Wire *wire, AtollThread *thread);
void form_loader(Wire *wire, AtollLoader *loader);
void form_heap(Wire *wire, AtollHeap *heap);

#endif
