/* frame_info.h: the objects in which a StackWalker gets its frames. */
#ifndef VM_JDK_LANG_FRAME_INFO_H
#define VM_JDK_LANG_FRAME_INFO_H

#include "runtime/frames.h"
#include "runtime/handle.h"

/* Describes a frame, or only its class, in an element of the walker's buffer. May collect and
 * throw. */
void frame_info_store(Thread *t, const FrameIterator *it, bool is_class_only, Handle frames,
                      int32_t index);

#endif
