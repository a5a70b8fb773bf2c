/* type.h: verification types (JVMS 4.10.1.2). Private to verify/.
 *
 * A type is one word: a kind, a count of array dimensions and a payload. An array has the kind and
 * payload of its element. Classes are numbered as they are met, and loaded only when a comparison
 * needs more than their names. A function that fails records why in the Verifier, and gives
 * TYPE_TOP, false or NULL. */
#ifndef VM_VERIFY_TYPE_H
#define VM_VERIFY_TYPE_H

#include "verify/verify.h"

typedef struct Verifier Verifier;
typedef uint32_t Type;

/* The kinds. Those named TYPE_ have no payload, and so are complete types too. */
enum {
    TYPE_TOP,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_LONG,
    TYPE_LONG_HIGH, /* The second slot of a long. */
    TYPE_DOUBLE,
    TYPE_DOUBLE_HIGH,
    TYPE_NULL,
    TYPE_UNINITIALIZED_THIS,
    KIND_UNINITIALIZED,  /* The payload is the offset of its `new`. */
    KIND_RETURN_ADDRESS, /* The payload is the offset of its subroutine. */
    KIND_CLASS,          /* The payload is an index into Verifier.classes. */
    KIND_BOOLEAN,        /* These four occur only in arrays. */
    KIND_BYTE,
    KIND_CHAR,
    KIND_SHORT,
};

enum {
    TYPE_DIMENSION = 1 << 4, /* Add this to make an array of a type. */
    TYPE_PAYLOAD = 1 << 12,
    TYPE_MAX_DIMENSIONS = 255,
    TYPE_MAX_CLASSES = 1 << 20,
};

/* The classes that are numbered first. */
enum {
    TYPE_OBJECT = KIND_CLASS,
    TYPE_THROWABLE = KIND_CLASS + TYPE_PAYLOAD,
    TYPE_CLONEABLE = KIND_CLASS + 2 * TYPE_PAYLOAD,
    TYPE_SERIALIZABLE = KIND_CLASS + 3 * TYPE_PAYLOAD,
};

static inline Type type_make(unsigned kind, unsigned payload)
{
    return kind + payload * TYPE_PAYLOAD;
}

static inline unsigned type_kind(Type type)
{
    return type % TYPE_DIMENSION;
}

static inline unsigned type_dimensions(Type type)
{
    return type % TYPE_PAYLOAD / TYPE_DIMENSION;
}

static inline unsigned type_payload(Type type)
{
    return type / TYPE_PAYLOAD;
}

/* Null, or an object that has been initialised. */
static inline bool type_is_reference(Type type)
{
    return type == TYPE_NULL || type_kind(type) == KIND_CLASS || type_dimensions(type);
}

static inline bool type_is_uninitialized(Type type)
{
    return type == TYPE_UNINITIALIZED_THIS || type_kind(type) == KIND_UNINITIALIZED;
}

/* Whether it takes two slots, of which the second holds type + 1. */
static inline bool type_is_wide(Type type)
{
    return type == TYPE_LONG || type == TYPE_DOUBLE;
}

static inline bool type_is_high(Type type)
{
    return type == TYPE_LONG_HIGH || type == TYPE_DOUBLE_HIGH;
}

/* A class that has been given a number. */
typedef struct {
    const char *name;
    ClassRef loaded; /* NULL until it is needed. */
} TypeClass;

/* A method descriptor as types: the parameters' slots, without the receiver, and the result. */
typedef struct {
    Type result; /* TYPE_TOP for void. */
    unsigned slots;
    Type parameters[];
} MethodType;

/* Numbers the classes from TYPE_OBJECT to TYPE_SERIALIZABLE, the class being verified, and its
 * superclass. */
bool types_start(Verifier *v);

/* For a primitive descriptor: type_of_element gives the type of an array element, and
 * type_of_primitive that of a value, where boolean, byte, char and short are int. */
Type type_of_element(char descriptor);
Type type_of_primitive(char descriptor);

Type type_of_name(Verifier *v, const char *name);

/* Numbers a loaded class without going by its name, since the loader of the class being verified
 * may give another class for that name, or none. */
Type type_of_loaded(Verifier *v, ClassRef cls);

/* The type that a Class entry names, and the types in a field's or a method's descriptor. */
Type type_of_class_entry(Verifier *v, unsigned index);
Type type_of_field_entry(Verifier *v, unsigned index);
const MethodType *type_of_method_entry(Verifier *v, unsigned index);
const MethodType *type_of_method(Verifier *v, const char *descriptor);

/* Loads the class of a type that is not an array. */
ClassRef type_load(Verifier *v, Type type);

typedef struct {
    char text[320];
} TypeText;

TypeText type_describe(const Verifier *v, Type type);

/* subtype.c: each may load classes. */

bool type_is_assignable(Verifier *v, Type from, Type to);

/* Whether a protected member of another package may be used through this receiver. */
bool type_may_use_protected(Verifier *v, Type receiver);

/* Whether a type names a superclass of the class being verified. */
bool type_is_superclass(Verifier *v, Type type);

/* What a slot holds where two paths meet (JVMS 4.10.2.2). */
Type type_merge(Verifier *v, Type a, Type b);

#endif
