/* Loaded by loader.c, once the library is there. */
#include "tests/guests/iop/system.h"

#define ADDER(X) \
    X(add, 4) \
    X(absent, 9)
LIBRARY(adder, ADDER);

int _start(int count) {
    add(40);
    printf("sum %d\n", add(2));
    if (count > 1) absent();
    return 1 | 5 << 2;
}
