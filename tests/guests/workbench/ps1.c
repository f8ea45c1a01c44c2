/* The subjects on a PS1, in a loop that has no need of the kernel. */
#include "tests/guests/workbench/subjects.h"

void _start(void) {
    for (;;) {
        fight();
        for (volatile int i = 0; i < 10000;) i++;
    }
}
