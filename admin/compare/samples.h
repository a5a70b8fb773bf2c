/* samples.h: what the profile of a run's start adds to a comparison: its methods, and the times in
 * which its threads were stalled, by a collection or for want of a processor, or waited for the
 * disk. */
#ifndef ADMIN_COMPARE_SAMPLES_H
#define ADMIN_COMPARE_SAMPLES_H

#include "admin/compare/comparison.h"
#include "admin/profile/account.h"

typedef struct {
    const Profile *profile;
    const ClassSpans *spans;
    const StartAccount *account;
} SampledStart;

/* For a run whose classes have been added. False if out of memory. */
bool comparison_add_samples(Comparison *comparison, RunSide side, SampledStart start);

#endif
