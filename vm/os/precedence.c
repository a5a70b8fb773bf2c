/* Since Linux 6.12 a thread may choose its time slice, and a thread with a shorter slice preempts a
 * thread with a longer slice. On older kernels, a batch thread at least never preempts another. */
#include "os/precedence.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/clock.h"

/* As sched_setattr(2) gives it; glibc 2.36 does not declare it. */
typedef struct {
    uint32_t size;
    uint32_t policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns;
    uint64_t deadline_ns;
    uint64_t period_ns;
} Attributes;

void precedence_set(Precedence precedence)
{
    static const int64_t slices[] = {
        [PRECEDENCE_PROMPT] = NS_PER_MS / 10,
        [PRECEDENCE_NORMAL] = 0,
        [PRECEDENCE_PATIENT] = 10 * NS_PER_MS,
    };
    Attributes attributes = {0};
    if (precedence == PRECEDENCE_INHERITED ||
        syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        (attributes.policy != SCHED_OTHER && attributes.policy != SCHED_BATCH))
        return;
    attributes.policy = precedence == PRECEDENCE_PATIENT ? SCHED_BATCH : SCHED_OTHER;
    attributes.runtime_ns = slices[precedence];
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
