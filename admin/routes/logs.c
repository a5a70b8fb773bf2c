#include "admin/routes/logs.h"

#include "admin/routes/delivery.h"
#include "admin/routes/line_delivery.h"
#include "admin/routes/query.h"

#include <string.h>
#include <sys/param.h>

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_FRAMES };

/* The parameters that both routes have, except format and since. */
static bool read_request(ApiCall *call, LineRequest *request)
{
    const char *tail = query_text(call, "tail");
    request->tail = ALL_LINES;
    return query_choice(call, "stream", "both|stdout|stderr", &request->selection.stream) &&
           query_flag(call, "follow", &request->follows) &&
           query_flag(call, "times", &request->form.has_times) &&
           (!tail || !strcmp(tail, "all") ||
            query_number(call, "tail", UNIT_COUNT, &request->tail));
}

static void send_bytes(ApiCall *call, const LineRequest *request, bool has_frames)
{
    FeedOptions options = {request->selection.stream, request->tail, request->follows,
                           .is_resumable = has_frames, .resumes = query_text(call, "from") != NULL};
    if (query_number(call, "from", UNIT_COUNT, &options.from) && delivery_open(call, options))
        delivery_send(call);
}

/* The run and those after it, and any before it that it has yet to replace. */
static void select_program(const ApiCall *call, LogSelection *selection)
{
    selection->first_id = call->run->row.first_id;
    selection->lowest_id = call->run->row.id;
    for (const Run *run = TAILQ_FIRST(&call->supervisor->runs); run; run = TAILQ_NEXT(run, link)) {
        if (run->row.first_id == selection->first_id && run->stage != STAGE_ENDED)
            selection->lowest_id = MIN(selection->lowest_id, run->row.id);
    }
}

void route_logs(ApiCall *call)
{
    LineRequest request = {0};
    int format = FORMAT_TEXT;
    bool spans_restarts = false;
    if (!read_request(call, &request) ||
        !query_choice(call, "format", "text|json|frames", &format) ||
        !query_flag(call, "restarts", &spans_restarts))
        return;
    request.form.is_json = format == FORMAT_JSON;
    bool needs_lines = !form_is_bare(request.form) || spans_restarts || query_text(call, "since");
    if (format != FORMAT_FRAMES && query_text(call, "from")) {
        reply_problem(call, 400, "from: it needs format=frames, which gives the positions");
    } else if (!needs_lines) {
        send_bytes(call, &request, format == FORMAT_FRAMES);
    } else if (format == FORMAT_FRAMES) {
        reply_problem(call, 400, "format: frames cannot go with times, since or restarts");
    } else {
        if (spans_restarts)
            select_program(call, &request.selection);
        else
            request.selection.id = call->run->row.id;
        line_delivery_send(call, request);
    }
}

void route_all_logs(ApiCall *call)
{
    LineRequest request = {.selection.name = query_text(call, "name"), .form.has_names = true};
    int format = FORMAT_JSON;
    if (!read_request(call, &request) || !query_choice(call, "format", "text|json", &format))
        return;
    request.form.is_json = format == FORMAT_JSON;
    line_delivery_send(call, request);
}
