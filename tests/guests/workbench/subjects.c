/* Functions for the workbench's tests to call, hook and replace. They are built for the EE and the R3000. */
#include "tests/guests/workbench/subjects.h"

struct actor hero = {.position = {10, 20, 30}, .health = 100};
volatile u32 hits;
u32 events[8], event_count, counters[16];

SUBJECT int add(int a, int b) {
    return a + b;
}

SUBJECT int weigh_ten(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

SUBJECT long long add_wide(int a, long long b) {
    return a + b;
}

SUBJECT int shout(char *text) {
    int length = 0;
    for (; text[length]; length++) text[length] &= ~0x20;
    return length;
}

SUBJECT void log_event(u32 kind) {
    events[event_count++ % 8] = kind;
}

/* These leave no mark in memory, so only the order of calls can tell on a replacement. */
SUBJECT void play_sound(u32 sound) {
    __asm__ volatile("");
}

SUBJECT void shake_camera(u32 strength) {
    __asm__ volatile("");
}

SUBJECT int hurt(struct actor *actor, int damage) {
    actor->health -= damage;
    actor->position[1] += 2;
    actor->stunned = damage > 5;
    hits++;
    play_sound(7);
    shake_camera(damage);
    log_event(3);
    return actor->health;
}

SUBJECT int fight(void) {
    return hurt(&hero, 1) + hurt(&hero, 6);
}

SUBJECT void count(u32 index) {
    counters[index]++;
}

SUBJECT int clamp(int value) {
    return value > 1000 ? 1000 : value;
}

SUBJECT u32 factorial(u32 n) {
    return n ? n * factorial(n - 1) : 1;
}

SUBJECT int spin(void) {
    for (;;) hits++;
}

SUBJECT int spin_deep(void) {
    return spin() + 1;
}

SUBJECT int follow(const int *pointer) {
    return *pointer;
}

SUBJECT int read_stale_stack(void) {
    volatile int never_written[4];
    __asm__("" : : "r"(never_written) : "memory");
    return never_written[1] & 0;
}

SUBJECT u32 read_timer(void) {
    return *(volatile u32 *)TIMER_COUNT;
}

SUBJECT void set_timer_target(u32 target) {
    *(volatile u32 *)TIMER_TARGET = target;
}
