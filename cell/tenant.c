#include "cell/tenant.h"

#include "base/output_ring.h"
#include "base/shared_memory.h"
#include "base/vector.h"
#include "cell/forms.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_WITHHELD_END_SECONDS = 10 };

static bool tell(const Tenant *tenant, MessageKind kind, Wire *wire)
{
    return line_send((MessageHead){.kind = kind, .isolate = tenant->number}, wire);
}

static void tell_unless_empty(const Tenant *tenant, MessageKind kind, Wire *wire)
{
    if (wire->out.size)
        tell(tenant, kind, wire);
}

static void tell_status(uint32_t number, AtollStatus *status)
{
    Wire wire = {0};
    form_status(&wire, status);
    if (!line_send((MessageHead){.kind = NEWS_STATUS, .isolate = number}, &wire))
        line_give_up("out of memory");
}

/* ---- Starting and freeing ---- */

void tenant_free(Tenant *tenant)
{
    if (tenant->ring)
        munmap(tenant->ring, sizeof *tenant->ring);
    if (tenant->input_fd >= 0)
        close(tenant->input_fd);
    free(tenant->known_templates);
    free(tenant->profiles);
    free(tenant);
}

/* False with errno set. */
static bool furnish(Tenant *tenant, Order *order, CellStart *start)
{
    *tenant = (Tenant){.number = order->head.isolate, .holds = 1, .input_fd = -1};
    form_start(&order->wire, start);
    bool has_input = start->spec.stdin_fd || start->spec.caller.pid;
    if (has_input) {
        tenant->input_fd = order->fds[1];
        order->fds[1] = -1;
    }
    if (start->spec.snapshot.fd)
        start->spec.snapshot.fd = order->fds[has_input ? 2 : 1];
    errno = wire_has_failed(&order->wire) ? ENOMEM : EMFILE;
    if (errno == ENOMEM || order->fds[0] < 0 || (has_input && tenant->input_fd < 0) ||
        start->spec.snapshot.fd < 0)
        return false;
    size_t known_bytes = start->known_template_count * sizeof *start->known_templates;
    if (known_bytes && (tenant->known_templates = malloc(known_bytes))) {
        memcpy(tenant->known_templates, start->known_templates, known_bytes);
        tenant->known_template_count = start->known_template_count;
    }
    tenant->ring = shared_memory_map(order->fds[0], sizeof *tenant->ring);
    start->spec.output_ring = tenant->ring;
    if (start->spec.caller.pid)
        start->spec.caller.line = tenant->input_fd;
    else
        start->spec.stdin_fd = tenant->input_fd < 0 ? 0 : tenant->input_fd;
    start->spec.output_pipes[0] = CELL_STDOUT_END_FD;
    start->spec.output_pipes[1] = CELL_STDERR_END_FD;
    return tenant->ring && tenant_keep_profile(tenant, ATOLL_PROFILE_OF_START);
}

Tenant *tenant_start(Order *order)
{
    AtollError error;
    CellStart start = {0};
    Tenant *tenant = malloc(sizeof *tenant);
    if (!tenant || !furnish(tenant, order, &start))
        snprintf(error.message, sizeof error.message, "its cell cannot take it: %m");
    else if ((tenant->isolate = atoll_isolate_start(&start.spec, tenant, &error)))
        return tenant;
    if (tenant)
        tenant_free(tenant);
    AtollStatus status = {.state = ATOLL_FAILED, .main_at_ns = ATOLL_NEVER};
    memcpy(status.reason, error.message, sizeof status.reason);
    tell_status(order->head.isolate, &status);
    return NULL;
}

void tenant_terminate(Tenant *tenant, int64_t grace_ns)
{
    tenant->is_terminated = true;
    atoll_isolate_stop(tenant->isolate, grace_ns);
}

/* ---- Records ---- */

static void write_record(void *wire, const AtollClassRecord *record)
{
    form_record(wire, (AtollClassRecord *)record);
}

typedef struct {
    Wire records;
    Wire stacks;
} Drained;

static void drain_record(void *drained, const AtollClassRecord *record)
{
    write_record(&((Drained *)drained)->records, record);
}

static void drain_stacks(void *drained, uint64_t position, const char *data, size_t size)
{
    (void)position;
    out_bytes_add(&((Drained *)drained)->stacks.out, data, size);
}

void tenant_send_records(Tenant *tenant)
{
    Drained drained = {0};
    tenant->has_records =
        atoll_isolate_drain_records(tenant->isolate, drain_record, drain_stacks, &drained);
    tell_unless_empty(tenant, NEWS_STACKS, &drained.stacks);
    tell_unless_empty(tenant, NEWS_RECORDS, &drained.records);
}

void tenant_send_open_records(const Tenant *tenant)
{
    Wire wire = {0};
    atoll_isolate_open_records(tenant->isolate, write_record, &wire);
    tell_unless_empty(tenant, NEWS_OPEN_RECORDS, &wire);
}

static void send_template(const Tenant *tenant, uint64_t id)
{
    for (size_t i = 0; i < tenant->known_template_count; i++) {
        if (tenant->known_templates[i] == id)
            return;
    }
    Wire wire = {0};
    atoll_isolate_template_classes(tenant->isolate, write_record, &wire);
    tell(tenant, NEWS_TEMPLATE, &wire);
}

/* ---- Profiles ---- */

bool tenant_keep_profile(Tenant *tenant, AtollProfileId id)
{
    bool is_kept =
        VECTOR_RESERVE(tenant->profiles, tenant->profile_capacity, tenant->profile_count + 1);
    if (is_kept)
        tenant->profiles[tenant->profile_count++] = id;
    else if (tenant->isolate)
        atoll_profile_end(tenant->isolate, id);
    return is_kept;
}

static uint32_t find_profile(const Tenant *tenant, AtollProfileId id)
{
    uint32_t i = 0;
    while (i < tenant->profile_count && tenant->profiles[i] != id)
        i++;
    return i;
}

void tenant_end_profile(Tenant *tenant, AtollProfileId id)
{
    uint32_t i = find_profile(tenant, id);
    if (i == tenant->profile_count)
        return;
    tenant->profiles[i] = tenant->profiles[--tenant->profile_count];
    atoll_profile_end(tenant->isolate, id);
}

static void send_last_profile(const Tenant *tenant, AtollProfileId id)
{
    CellPiece piece = {.tag = id};
    char *log = atoll_profile_read(tenant->isolate, id, 0, &piece.size);
    if (!log)
        return;
    Wire wire = {0};
    piece.data = log;
    form_piece(&wire, &piece);
    tell(tenant, NEWS_LAST_PROFILE, &wire);
    free(log);
}

/* ---- Reports ---- */

static void write_output(void *wire, AtollStream stream, const char *data, size_t size)
{
    form_piece(wire, &(CellPiece){stream, data, size});
}

static void write_listener(void *wire, const AtollListener *listener)
{
    form_listener(wire, (AtollListener *)listener);
}

static void send_remains(Tenant *tenant)
{
    Wire output = {0};
    atoll_isolate_drain_output(tenant->isolate, write_output, &output);
    tell_unless_empty(tenant, NEWS_LAST_OUTPUT, &output);
    tenant_send_records(tenant);
    for (uint32_t i = 0; i < tenant->profile_count; i++) {
        if (find_profile(tenant, tenant->profiles[i]) == i)
            send_last_profile(tenant, tenant->profiles[i]);
    }
}

/* The server can ask nothing of an isolate that has ended, and a sole cell ends with it. The time
 * is looked at again with each ping. */
static bool withholds_end(Tenant *tenant, const AtollStatus *status)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!status->snapshot.has_unsaved && !tenant->saves)
        return false;
    if (!tenant->end_withheld_at)
        tenant->end_withheld_at = now.tv_sec;
    return now.tv_sec - tenant->end_withheld_at < LONGEST_WITHHELD_END_SECONDS;
}

void tenant_report(Tenant *tenant, bool is_quiet)
{
    AtollStatus status;
    atoll_isolate_status(tenant->isolate, &status);
    if (status.template_id && !tenant->told.template_id)
        send_template(tenant, status.template_id);
    Wire listeners = {0};
    if (atoll_isolate_drain_listeners(tenant->isolate, write_listener, &listeners))
        tell(tenant, NEWS_LISTENERS, &listeners);

    tenant->has_ended = status.state != ATOLL_STARTING && status.state != ATOLL_RUNNING;
    if (tenant->has_ended && withholds_end(tenant, &status)) {
        tenant->has_ended = false;
        status.state = ATOLL_RUNNING;
    }
    if (tenant->has_ended)
        send_remains(tenant);
    if (status.state == ATOLL_STOPPED && tenant->is_terminated && !*status.reason)
        strcpy(status.reason, "its cell was told to end, by a signal");
    const char *bytes = (const char *)&status; /* If padding differs, that only costs a message. */
    if (!is_quiet || memcmp(bytes, (const char *)&tenant->told, sizeof status) != 0)
        tell_status(tenant->number, &status);
    memcpy(&tenant->told, &status, sizeof status);
}
