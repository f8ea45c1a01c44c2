/* The EE kernel's system calls. */
#pragma once

#include "lib/types.h"

enum { INTC_VBLANK_START = 2, DMAC_SIF0 = 5, WRITE_BACK_DATA = 0, INVALIDATE_CODE = 2 };

#define UNCACHED(pointer) ((__typeof__(&*(pointer)))((u32)(pointer) | 0x20000000))

typedef struct {
    s32 count, max_count, init_count, wait_threads;
    u32 attr, option;
} SemaParam;

typedef struct {
    s32 status;
    void (*entry)(void *);
    void *stack;
    s32 stack_size;
    void *gp;
    s32 initial_priority, current_priority;
    u32 attr, option;
} ThreadParam;

typedef struct {
    const void *from;
    u32 to;
    s32 size, attr;
} SifDmaTransfer;

void SetGsCrt(int interlaced, int mode, int frame_mode);
int AddIntcHandler(int cause, int (*handler)(int), int next);
int AddDmacHandler(int channel, int (*handler)(int), int next);
int EnableIntc(int cause);
int EnableDmac(int channel);
int CreateThread(const ThreadParam *thread);
int StartThread(int thread, void *argument);
int ChangeThreadPriority(int thread, int priority);
int GetThreadId(void);
int CreateSema(const SemaParam *semaphore);
int SignalSema(int semaphore);
int iSignalSema(int semaphore);
int WaitSema(int semaphore);
int PollSema(int semaphore);
void FlushCache(int operation);
int SifSetDma(const SifDmaTransfer *transfers, int count);
void SifSetDChain(void);
void iSifSetDChain(void);
u32 SifGetReg(u32 number);

static inline int semaphore_create(int most) {
    return CreateSema(&(SemaParam){.max_count = most});
}

/* An interrupt handler's last act. */
static inline int exit_handler(void) {
    __asm__ volatile("sync.l\n ei" ::: "memory");
    return 0;
}
