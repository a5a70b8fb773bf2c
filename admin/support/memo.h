/* memo.h: remembers small answers that were slow to find, for the whole process.
 *
 * A question must hold all that its answer depends on. Any answer may be forgotten at any time.
 * Any thread may call. */
#ifndef ADMIN_SUPPORT_MEMO_H
#define ADMIN_SUPPORT_MEMO_H

#include "base/out_bytes.h"

/* Adds the answer to out. False if it is not known. */
bool memo_recall(const char *question, OutBytes *out);

/* Does nothing with a large answer. */
void memo_keep(const char *question, const void *answer, size_t size);

#endif
