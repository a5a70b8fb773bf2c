#include "admin/routes/stdin.h"

#include "admin/routes/query.h"

typedef struct {
    Input *input; /* NULL once the bytes are no longer on their way. */
    bool ends;
} Sending;

static void stop_sending(ApiCall *call)
{
    const Sending *sending = call->state;
    if (sending->input)
        input_cancel(sending->input);
}

static void on_sent(void *argument, bool is_whole)
{
    ApiCall *call = argument;
    Sending *sending = call->state;
    if (is_whole && sending->ends)
        input_end(sending->input);
    sending->input = NULL;
    if (is_whole)
        reply_json(call, 200, json_pack("{sb}", "open", !sending->ends));
    else
        reply_problem(call, 409, "the input of isolate %s ended before it had taken everything",
                      call->run->id_text);
    call_unpark(call);
}

void route_stdin(ApiCall *call)
{
    Sending *sending = call_state(call, sizeof *sending, NULL);
    if (!sending || !query_flag(call, "end", &sending->ends))
        return;
    Input *input = call->run->input;
    if (!input || input->sink < 0) {
        reply_problem(call, 409,
                      "the input of isolate %s has ended, or it was not loaded with input=true",
                      call->run->id_text);
    } else if (input->data) {
        reply_problem(call, 409, "isolate %s has yet to take the input of another request",
                      call->run->id_text);
    } else {
        sending->input = input;
        call_park(call, stop_sending);
        call_notice_hangup(call);
        input_send(input, call->input, on_sent, call);
    }
}
