/* places.h: where a call block has the registers of x86-64; see call_block.h. */
#ifndef VM_JDK_FOREIGN_X86_64_PLACES_H
#define VM_JDK_FOREIGN_X86_64_PLACES_H

#include <stdint.h>

enum {
    PLACE_RDI,
    PLACE_RSI,
    PLACE_RDX,
    PLACE_RCX,
    PLACE_R8,
    PLACE_R9,
    PLACE_RAX,
    PLACE_XMM0,
    PLACE_TARGET = PLACE_XMM0 + 8,
    PLACE_RETURN_BUFFER,
    PLACE_CALL_STATE,
    /* An upcall's block lies just below its caller's arguments, so these two come between. */
    PLACE_MXCSR,
    PLACE_RETURN_ADDRESS,
    PLACE_STACK,
};

enum { MAX_RESULT_PLACES = 2, MAX_RESULT_BYTES = 32 };

typedef struct {
    uint8_t code[16];
    void *context;
    void (*entry)(void);
} UpcallStub;

#endif
