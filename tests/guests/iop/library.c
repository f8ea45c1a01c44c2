/* A module that exports a function, and can be stopped. */
#include "tests/guests/iop/system.h"

#define LOADCORE(X) \
    X(RegisterLibraryEntries, 6) \
    X(ReleaseLibraryEntries, 7)
LIBRARY(loadcore, LOADCORE);

static int total;

static int add(int amount) {
    return total += amount;
}

static struct {
    u32 magic, next, version;
    char name[8];
    int (*functions[6])(int);
} exports = {0x41c00000, 0, 0x101, "adder", {add, add, add, add, add}};

int _start(int count, char **arguments) {
    enum { NOT_RESIDENT = 1, REMOVABLE };
    if (count < 0) return ReleaseLibraryEntries(&exports) ? REMOVABLE : NOT_RESIDENT;
    for (int i = 0; i < count; i++) printf("argument %s\n", arguments[i]);
    return RegisterLibraryEntries(&exports) ? NOT_RESIDENT : REMOVABLE;
}
