/* survey.h: reading the whole of a heap, in one pause. */
#ifndef VM_GC_SURVEY_H
#define VM_GC_SURVEY_H

#include "gc/heap.h"

/* For a thread that has called safepoint_begin. Runs a full collection if asked to, then calls
 * body, and ends the pause. Only such a body may use the functions below. */
typedef void SurveyBody(Thread *t, void *context);
void survey_and_resume(Thread *t, bool collects, SurveyBody *body, void *context);

/* Visits every object once. Without a collection that includes the dead, whose references are
 * sound too. After one, the objects come in the order of their addresses. */
void survey_objects(const Thread *t, LiveVisitor *visit, void *context);

/* Visits the references that C code holds for a thread, in its handles and the like. */
void survey_handles(Thread *thread, void (*visit)(void *context, Ref *slot), void *context);

#endif
