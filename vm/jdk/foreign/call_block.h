/* call_block.h: the arguments and results of one call to or from C, as an array of 64-bit words.
 *
 * The class library decides in which register or stack slot each value travels, and says so with a
 * VMStorage. Each of those has a *place* in the block. So one routine in assembly makes every
 * downcall, another receives every upcall, and no code is generated for a signature. */
#ifndef VM_JDK_FOREIGN_CALL_BLOCK_H
#define VM_JDK_FOREIGN_CALL_BLOCK_H

#include <stddef.h>
#include <stdint.h>

#include "os/arch.h"

/* The processor's folder defines these:
 *
 *   PLACE_TARGET          the address of the function
 *   PLACE_RETURN_BUFFER   the address for a result that takes several registers
 *   PLACE_CALL_STATE      the address for errno
 *   PLACE_STACK           the first argument on the stack; the others follow
 *   MAX_RESULT_PLACES     how many registers a result can take
 *   MAX_RESULT_BYTES      how large a return buffer can be
 *   UpcallStub            machine code that jumps to its `entry`, and passes its `context` */
#include ARCH_HEADER(places.h)

/* A method has at most 255 parameters (JVMS 4.3.3). */
enum { MAX_MOVES = 255, PLACE_COUNT = PLACE_STACK + MAX_MOVES, NO_PLACE = UINT16_MAX };

/* The place of a VMStorage with these members; NO_PLACE if no call on this processor uses it. */
uint16_t call_block_place(int type, int32_t index);

/* How many bytes a return buffer has for the register at this place. */
size_t call_block_result_bytes(uint16_t place);

/* How many arguments a direct call with these places has; see DirectCall in runtime/intrinsic.h. 0
 * if it cannot be one. */
unsigned call_block_direct_count(const uint16_t *places, unsigned count);

/* Calls the block's target, and leaves the results in the block. */
void call_block_invoke(uint64_t *block, size_t stack_words);

/* The entry of a stub that is in use. It calls upcall_receive with the stub's context, and returns
 * the results that are then in the block. */
void call_block_receive(void);
void upcall_receive(const void *context, uint64_t *block);

/* Writes a stub's code, which is the same for all. */
void call_block_write_stub(UpcallStub *stub);

#endif
