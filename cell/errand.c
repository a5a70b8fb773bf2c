#include "cell/errand.h"

#include <errno.h>
#include <stdlib.h>

static bool collect(Errand *errand, AtollIsolate *isolate)
{
    AtollCollection result = {0};
    bool is_done = atoll_isolate_collect(isolate, errand->request.patience_ns, &result);
    WIRE(&errand->reply, result);
    return is_done;
}

static bool hibernate(Errand *errand, AtollIsolate *isolate)
{
    CellHibernation result = {0};
    result.outcome = atoll_isolate_hibernate(isolate, errand->request.patience_ns, &result.error);
    form_hibernation(&errand->reply, &result);
    return true;
}

static void write_thread(void *wire, const AtollThread *thread)
{
    form_thread(wire, (AtollThread *)thread);
}

static bool list_threads(Errand *errand, AtollIsolate *isolate)
{
    return atoll_isolate_threads(isolate, errand->request.patience_ns, write_thread,
                                 &errand->reply);
}

static bool print_threads(Errand *errand, AtollIsolate *isolate)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return false;
    bool is_printed = atoll_isolate_print_threads(isolate, errand->request.patience_ns, out);
    is_printed &= fclose(out) == 0;
    out_bytes_add(&errand->reply.out, text, size);
    free(text);
    return is_printed;
}

static void write_loader(void *wire, const AtollLoader *loader)
{
    form_loader(wire, (AtollLoader *)loader);
}

static bool list_loaders(Errand *errand, AtollIsolate *isolate)
{
    return atoll_isolate_loaders(isolate, errand->request.patience_ns, write_loader,
                                 &errand->reply);
}

static void write_heap(void *wire, const AtollHeap *heap)
{
    form_heap(wire, (AtollHeap *)heap);
}

static bool study_heap(Errand *errand, AtollIsolate *isolate)
{
    return atoll_isolate_heap(isolate, errand->request.patience_ns, errand->request.argument,
                              &errand->is_abandoned, write_heap, &errand->reply);
}

static bool dump_heap(Errand *errand, AtollIsolate *isolate)
{
    int error = EMFILE;
    bool was_tried = errand->fd < 0 || atoll_isolate_dump_heap(isolate, errand->request.patience_ns,
                                                               errand->fd, errand->request.argument,
                                                               &errand->is_abandoned, &error);
    WIRE(&errand->reply, error);
    return was_tried;
}

static bool save_snapshot(Errand *errand, AtollIsolate *isolate)
{
    bool has_file = errand->fd >= 0;
    int error =
        atoll_isolate_save_snapshot(isolate, errand->fd, has_file ? errand->request.argument : 0);
    error = has_file ? error : EMFILE;
    WIRE(&errand->reply, error);
    return true;
}

static bool name_stacks(Errand *errand, AtollIsolate *isolate)
{
    (void)errand;
    atoll_isolate_name_stacks(isolate);
    return true;
}

static bool begin_profile(Errand *errand, AtollIsolate *isolate)
{
    errand->begun_profile = atoll_profile_begin(isolate);
    WIRE(&errand->reply, errand->begun_profile);
    return errand->begun_profile != 0;
}

static bool read_profile(Errand *errand, AtollIsolate *isolate)
{
    size_t size = 0;
    char *log = atoll_profile_read(isolate, (AtollProfileId)errand->request.argument,
                                   errand->request.patience_ns, &size);
    if (!log)
        return false;
    out_bytes_add(&errand->reply.out, log, size);
    free(log);
    return true;
}

void errand_run(Errand *errand)
{
    static bool (*const ways[])(Errand *, AtollIsolate *) = {
        [ERRAND_COLLECT] = collect,           [ERRAND_HIBERNATE] = hibernate,
        [ERRAND_THREADS] = list_threads,      [ERRAND_PRINT_THREADS] = print_threads,
        [ERRAND_LOADERS] = list_loaders,      [ERRAND_HEAP] = study_heap,
        [ERRAND_DUMP_HEAP] = dump_heap,       [ERRAND_SAVE_SNAPSHOT] = save_snapshot,
        [ERRAND_NAME_STACKS] = name_stacks,   [ERRAND_BEGIN_PROFILE] = begin_profile,
        [ERRAND_READ_PROFILE] = read_profile,
    };
    out_bytes_add(&errand->reply.out, "", 1);
    errand->has_succeeded = ways[errand->head.kind](errand, errand->tenant->isolate);
}
