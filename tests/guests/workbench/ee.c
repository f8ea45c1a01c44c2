/* The subjects on the EE, with floats, two threads that sleep, an interrupt and a DMA transfer. */
#include "tests/guests/ee/system.h"
#include "tests/guests/workbench/subjects.h"

enum { VBLANK_START = 2, FROM_SCRATCHPAD = 0x1000d000, DMA_CONTROL = 0x1000e000 };

volatile u32 vblanks;
int semaphores[2], spare_semaphore;
u32 rounds[2], busy_total;
u32 landing[4] __attribute__((aligned(16)));
static char stack[0x4000] __attribute__((aligned(16)));

SUBJECT float mix(float a, int halvings, float b) {
    while (halvings--) a *= 0.5f;
    return a + b;
}

SUBJECT void scale(float *values, float factor) {
    for (int i = 0; i < 3; i++) values[i] *= factor;
}

__asm__(".set push; .set noreorder; .text; .globl swap_halves; .type swap_halves, @function\n"
        "swap_halves: pcpyud $2, $4, $4; pcpyld $2, $4, $2; jr $31; nop\n"
        ".size swap_halves, . - swap_halves; .set pop");

SUBJECT void wait_for_frame(int thread) {
    call(WAIT_SEMA, semaphores[thread]);
}

SUBJECT u32 take_turn(int thread) {
    wait_for_frame(thread);
    return ++rounds[thread];
}

SUBJECT int signal_spare(void) {
    return call(SIGNAL_SEMA, spare_semaphore);
}

SUBJECT void wait_by_polling(void) {
    for (u32 seen = vblanks; seen == vblanks;) continue;
}

/* Longer than a frame, so an interrupt always comes in mid-call and changes what it has read. */
SUBJECT u32 outlast_a_frame(void) {
    u32 before = vblanks;
    for (volatile int i = 0; i < 1200000;) i++;
    return busy_total = vblanks - before;
}

SUBJECT void copy_by_dma(void) {
    REGISTER(0x70000000) = 0xfeed;
    REGISTER(DMA_CONTROL) = 1;
    REGISTER(FROM_SCRATCHPAD + 0x10) = (u32)landing;
    REGISTER(FROM_SCRATCHPAD + 0x20) = 1;
    REGISTER(FROM_SCRATCHPAD + 0x80) = 0;
    REGISTER(FROM_SCRATCHPAD) = 0x100;
    while (REGISTER(FROM_SCRATCHPAD) & 0x100) continue;
}

static int on_vblank(void) {
    vblanks++;
    call(I_SIGNAL_SEMA, semaphores[0]);
    call(I_SIGNAL_SEMA, semaphores[1]);
    return 0;
}

static void second_thread(void) {
    for (;;) take_turn(1);
}

static int new_semaphore(void) {
    int parameters[6] = {0, 1000};
    return call(CREATE_SEMA, parameters);
}

void run(void) {
    semaphores[0] = new_semaphore();
    semaphores[1] = new_semaphore();
    spare_semaphore = new_semaphore();
    call(ADD_INTC_HANDLER, VBLANK_START, on_vblank);
    call(ENABLE_INTC, VBLANK_START);
    u32 thread[12] = {0, (u32)second_thread, (u32)stack, sizeof stack, 0, 10};
    call(START_THREAD, call(CREATE_THREAD, thread));
    for (;;) {
        u32 round = take_turn(0);
        fight();
        signal_spare();
        if (round == 3) wait_by_polling();
        if (round == 5) busy_total += outlast_a_frame();
    }
}

__asm__(".set push; .set noreorder; .text; .globl _start\n"
        "_start: li $5, -1; li $6, 0x8000; li $7, 0; li $3, 0x3c; syscall; jal run; move $29, $2\n"
        ".set pop");
