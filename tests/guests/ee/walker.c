/* A subject for the command line's tests. On frame N it has taken N steps, and the screen's red is N. */
#include "tests/guests/ee/system.h"

#define OPAQUE __attribute__((noipa))
#define GS_REGISTER(offset) (*(volatile unsigned long long *)(0x12000000 + (offset)))
#define INTC_STAT REGISTER(0x1000f000)

enum { PMODE = 0x00, DISPLAY1 = 0x80, BGCOLOR = 0xe0, VBLANK_START = 4, UNKNOWN_SYSCALL = 0xf1 };
enum fate { GOES_ON, CRASHES, EXITS, NEEDS_MORE };

struct body {
    int steps;
    float x;
    short heading;
} hero, *player = &hero, *nobody;

unsigned char stride = 1;

OPAQUE int add(int a, int b) {
    return a + b;
}

OPAQUE float scale(float value, int times) {
    return value * times;
}

OPAQUE long long twice(long long value) {
    return value + value;
}

OPAQUE const char *skip(const char *text, int count) {
    return text + count;
}

OPAQUE void double_each(int *values, int count) {
    while (count--) *values++ *= 2;
}

OPAQUE void spin(void) {
    for (;;) continue;
}

/* Tests stub this to choose what happens on the third frame. */
OPAQUE enum fate fate(void) {
    return GOES_ON;
}

OPAQUE void stumble(void) {
    REGISTER(0x0bad0000) = 1;
}

OPAQUE void walk(struct body *body) {
    body->steps = add(body->steps, stride);
    body->x += 0.25f;
    body->heading -= 100;
}

static void show_background(void) {
    enum { FIRST_CIRCUIT = 1, FIXED_ALPHA = 0x20, OVER_BACKGROUND = 0x80 };
    call(SET_GS_CRT, 0, 2, 1);
    GS_REGISTER(PMODE) = FIRST_CIRCUIT | FIXED_ALPHA | OVER_BACKGROUND;
    GS_REGISTER(DISPLAY1) = 652 | 26 << 12 | 9 << 23 | 2559ull << 32 | 223ull << 44;
}

void _start(void) {
    __asm__ volatile("li $29, 0x1000000");
    show_background();
    say("hello");
    for (int frame = 1;; frame++) {
        walk(player);
        GS_REGISTER(BGCOLOR) = hero.steps & 0xff;
        if (frame == 3 && fate() == CRASHES) stumble();
        if (frame == 3 && fate() == EXITS) call(EXIT, 7);
        if (frame == 3 && fate() == NEEDS_MORE) call(UNKNOWN_SYSCALL);
        if (frame == 5) say("five steps");
        INTC_STAT = VBLANK_START;
        while (!(INTC_STAT & VBLANK_START)) continue;
    }
}
