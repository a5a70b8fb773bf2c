/* places.h: where a call block has the registers of x86-64; see call_block.h. */
#ifndef VM_JDK_FOREIGN_X86_64_PLACES_H
#define VM_JDK_FOREIGN_X86_64_PLACES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

static inline bool place_is_real(uint16_t place)
{
    return place >= PLACE_XMM0 && place < PLACE_TARGET;
}

static inline double real_of_bits(uint64_t bits)
{
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* A function ignores the registers that it has no use for. A variadic one is told in rax at most
 * how many of them hold a floating-point value, and the C compiler does that here. */
static inline uint64_t call_in_registers(const uint64_t *arguments, const uint8_t *sources,
                                         bool passes_reals, uint16_t result_place)
{
    typedef struct {
        uint64_t rax;
        double xmm0;
    } Returned;
#define WORD(place) arguments[sources[place]]
#define REAL(number) real_of_bits(WORD(PLACE_XMM0 + (number)))
#define WORDS                                                                           \
    WORD(PLACE_RDI), WORD(PLACE_RSI), WORD(PLACE_RDX), WORD(PLACE_RCX), WORD(PLACE_R8), \
        WORD(PLACE_R9)
    Returned (*function)(uint64_t, ...) = (Returned(*)(uint64_t, ...))WORD(PLACE_TARGET);
    Returned returned = passes_reals ? function(WORDS, REAL(0), REAL(1), REAL(2), REAL(3), REAL(4),
                                                REAL(5), REAL(6), REAL(7))
                                     : function(WORDS);
#undef WORDS
#undef REAL
#undef WORD
    if (result_place == PLACE_XMM0)
        memcpy(&returned.rax, &returned.xmm0, sizeof returned.rax);
    return returned.rax;
}

#endif
