#include "runtime/known.h"

#include "os/kept.h"

KEPT Known known;
