/* libjvm.h: what native code finds in the place of HotSpot's libjvm.so, which is never loaded.
 *
 * The stand-in has every function that the JDK's libjvm.so exports, so that any library links. The
 * invocation functions work, and so do the few others that have a meaning outside HotSpot. A call
 * of one of the rest ends the isolate, with the function's name as the reason. */
#ifndef VM_JDK_JNI_LIBJVM_H
#define VM_JDK_JNI_LIBJVM_H

/* Puts the stand-in in the process, unless it is there. One thread at a time may call this. Returns
 * NULL, or why it could not, as alias_library_load does. */
const char *libjvm_load(void);

#endif
