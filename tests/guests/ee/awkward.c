/* Functions on which a careless comparison would pass a wrong replacement, or a tool would lose its way. */
#include "system.h"

#define SUBJECT __attribute__((noipa))

int total, rounds, semaphores[2];
float level;
void *escape[5];

SUBJECT int triple(int value) {
    return 3 * value;
}

SUBJECT float twice(float value) {
    return value + value;
}

SUBJECT void count(void) {
    rounds++;
}

SUBJECT unsigned long long widen(u32 low) {
    return 1ull << 32 | low;
}

SUBJECT int signal(int semaphore) {
    return call(SIGNAL_SEMA, semaphore);
}

SUBJECT void signal_first(void) {
    signal(semaphores[0]);
}

SUBJECT void disable_interrupts(void) {
    __asm__ volatile(".word 0x42000039 # di");
}

SUBJECT void leave(void) {
    __builtin_longjmp(escape, 1);
}

SUBJECT void leave_through(void) {
    leave();
}

SUBJECT void leave_often(int times) {
    for (volatile int i = 0; i < times; i++)
        if (!__builtin_setjmp(escape)) leave_through();
}

/* Its first instruction heads its loop. */
void count_down(int times);
__asm__(".set push; .set noreorder; .text; .globl count_down; .type count_down, @function\n"
        "count_down: bgtz $4, count_down; addiu $4, $4, -1; jr $31; nop\n"
        ".set pop");

void _start(void) {
    static const int empty[6] = {0, 100, 0};
    for (int i = 0; i < 2; i++) semaphores[i] = call(CREATE_SEMA, empty);
    for (int i = 1; i <= 3; i++) {
        total += triple(i);
        level += twice((float)i);
        count();
        total += (int)(widen((u32)i) >> 32);
        signal_first();
        count_down(5);
    }
    leave_often(300);
    __asm__ volatile(".word 0x42000038 # ei");
    disable_interrupts();
    call(EXIT, 7);
}
