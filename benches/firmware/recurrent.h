/* The sizes of the recurrent workloads. */
#ifndef RECURRENT_H
#define RECURRENT_H

#include "span.h"

enum { STEPS = 100, FEATURES = 6, UNITS = 32, CLASSES = 10 };

#endif
