#include "host/faults.h"

#include "host/crash.h"
#include "interp/compiled.h"
#include "os/signal_stack.h"
#include "runtime/resources/mappings.h"
#include "runtime/threads/loss.h"

static const struct {
    int number;
    bool recurs; /* If the processor raised it, it comes again when the handler returns. */
} signals[] = {
    {SIGSEGV, true},  {SIGBUS, true},   {SIGILL, true},  {SIGFPE, true},
    {SIGABRT, false}, {SIGTRAP, false}, {SIGSYS, false},
};

static struct sigaction earlier_actions[COUNT_OF(signals)];

bool faults_excuse(int number, const siginfo_t *info, void *context)
{
    if (info->si_code <= 0 || (number != SIGSEGV && number != SIGBUS))
        return false;
    Thread *current = carrier_current();
    PagedFault fault = paged_judge_fault(info->si_addr, number == SIGBUS);
    if (fault == PAGED_LOST)
        loss_escape(current);
    return fault == PAGED_RETRY || (current && mappings_excuse(current, (uintptr_t)info->si_addr) &&
                                    compiled_skip_access(context));
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    if (faults_excuse(number, info, context))
        return;
    crash_report(carrier_current(), info, context);

    size_t index = 0;
    while (signals[index].number != number)
        index++;
    sigaction(number, &earlier_actions[index], NULL);
    if (info->si_code <= 0 || !signals[index].recurs)
        raise(number);
}

/* The handler may exit by longjmp and may itself fault, so SA_NODEFER keeps the signal
 * unblocked. */
int faults_init(const AtollOptions *options)
{
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    static char host_stack[SIGNAL_STACK_BYTES];
    signal_stack_offer(host_stack);
    int error = crash_init(options);
    for (size_t i = 0; !error && i < COUNT_OF(signals); i++) {
        sigaction(signals[i].number, &action, &earlier_actions[i]);
        if (earlier_actions[i].sa_handler == SIG_IGN)
            earlier_actions[i].sa_handler = SIG_DFL;
    }
    return error;
}

bool faults_are_handled(void)
{
    struct sigaction action;
    return sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_sigaction == on_fault &&
           (action.sa_flags & SA_SIGINFO);
}

void faults_exempt(sigset_t *blocked)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigdelset(blocked, signals[i].number);
}
