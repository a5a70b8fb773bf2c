/* trigger.h: why a class is initialised, as class records name it. */
#ifndef VM_RUNTIME_TIMING_TRIGGER_H
#define VM_RUNTIME_TIMING_TRIGGER_H

#define INIT_TRIGGERS(X)                        \
    X(TRIGGER_NEW, "new")                       \
    X(TRIGGER_GETSTATIC, "getstatic")           \
    X(TRIGGER_PUTSTATIC, "putstatic")           \
    X(TRIGGER_INVOKESTATIC, "invokestatic")     \
    X(TRIGGER_REFLECTION, "reflection")         \
    X(TRIGGER_METHOD_HANDLE, "method_handle")   \
    X(TRIGGER_SUBCLASS, "subclass")             \
    X(TRIGGER_DEFAULT_METHOD, "default_method") \
    X(TRIGGER_MAIN, "main")                     \
    X(TRIGGER_VM, "vm")

#define AS_ENUM(name, text) name,
typedef enum { INIT_TRIGGERS(AS_ENUM) } InitTrigger;
#undef AS_ENUM

#endif
