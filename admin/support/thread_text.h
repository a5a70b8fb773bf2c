/* thread_text.h: an isolate's threads as text, in the form of java's thread dumps. */
#ifndef ADMIN_SUPPORT_THREAD_TEXT_H
#define ADMIN_SUPPORT_THREAD_TEXT_H

#include "vm/atoll.h"

/* An AtollThreadVisitor whose context is a FILE. */
void thread_text_print(void *out, const AtollThread *thread);

#endif
