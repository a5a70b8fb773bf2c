#include "runtime/known.h"

Known known;
