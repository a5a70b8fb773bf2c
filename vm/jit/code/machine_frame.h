/* machine_frame.h: reading the stack frames of compiled code.
 *
 * A frame has a fixed number of 64-bit words, and is named by the address of its FramePc: the word
 * that says where its code will go on. Each call that may look at the stack is a site. It is
 * followed by a marker, an instruction with no effect that holds the site's index and the distance
 * to the code's entry. A pointer to the Compiled lies just before the entry, so a walk of the stack
 * needs no look-up and no lock. */
#ifndef VM_JIT_CODE_MACHINE_FRAME_H
#define VM_JIT_CODE_MACHINE_FRAME_H

#include <assert.h>

#include "jit/code/compiled_method.h"
#include "os/arch.h"

/* The processor's folder defines these:
 *
 *   Register                 numbered from 0 to before REGISTER_COUNT; or NO_REGISTER
 *   argument_register        where a call passes each of its first REGISTER_ARGUMENTS arguments
 *   MAX_ARGUMENTS            the most that a compiled method can have
 *   CALLEE_REGISTER          where a call passes the callee's MethodData
 *   scratch_register         where a helper that runs in mid-code finds its two arguments
 *   CODE_ALIGNMENT           of a method's entry
 *   FramePc                  see above
 *   Exit                     what a stub saves for a helper: registers, then the calling frame
 *   SiteMarker               a site's index, and its distance in units of CODE_ALIGNMENT
 *   frame_marker             the marker at which a frame will go on
 *   frame_word               one of a frame's words
 *   frame_register           a saved register, for a frame that is in an Exit
 *   frame_above              the caller's frame, given how many words this one has
 *
 * And for code that a signal has stopped anywhere:
 *
 *   is_site_marker           whether an address is that of a marker
 *   frame_at_stack_pointer   the innermost frame
 *   frame_is_open            whether the frame has its words at that instruction */
#include ARCH_HEADER(convention.h)

enum { CODE_HEADER_BYTES = CODE_ALIGNMENT }; /* Before the entry. */

static inline uint64_t exit_argument(const Exit *exit, unsigned index)
{
    return index < REGISTER_ARGUMENTS ? exit->registers[argument_register(index)]
                                      : exit->words[index - REGISTER_ARGUMENTS];
}

static inline uint64_t exit_scratch(const Exit *exit, unsigned index)
{
    return exit->registers[scratch_register(index)];
}

static inline const MethodData *exit_callee(const Exit *exit)
{
    return (const MethodData *)exit->registers[CALLEE_REGISTER];
}

static inline Compiled *frame_code(const FramePc *frame)
{
    uintptr_t entry =
        ((uintptr_t)*frame / CODE_ALIGNMENT - frame_marker(frame).distance) * CODE_ALIGNMENT;
    Compiled *code = *(Compiled *const *)(entry - CODE_HEADER_BYTES);
    assert((uintptr_t)code->entry == entry);
    return code;
}

static inline CodeSite *frame_site(const FramePc *frame)
{
    return &frame_code(frame)->sites[frame_marker(frame).site];
}

static inline FramePc *frame_caller(const FramePc *frame)
{
    return frame_above(frame, frame_code(frame)->frame_words);
}

#endif
