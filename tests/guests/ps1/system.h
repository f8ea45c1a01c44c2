/* The PS1's ports and kernel, for our own test programs. */
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef signed char s8;

#define PORT8(offset) (*(volatile u8 *)(0x1f801000 + (offset)))
#define PORT16(offset) (*(volatile u16 *)(0x1f801000 + (offset)))
#define PORT32(offset) (*(volatile u32 *)(0x1f801000 + (offset)))
#define I_STAT PORT32(0x70)
#define I_MASK PORT32(0x74)
#define DMA_ADDRESS(channel) PORT32(0x80 + 16 * (channel))
#define DMA_BLOCKS(channel) PORT32(0x84 + 16 * (channel))
#define DMA_CONTROL(channel) PORT32(0x88 + 16 * (channel))
#define DMA_PRIORITIES PORT32(0xf0)
#define GP0 PORT32(0x810)
#define GP1 PORT32(0x814)

enum { IRQ_VBLANK = 1, IRQ_CD = 4, IRQ_PAD = 128 };
enum { DMA_GPU = 2, DMA_CD = 3, DMA_OTC = 6, DMA_BUSY = 1 << 24 };
enum { READ = 1, WRITE = 2, CREATE = 0x200, ASYNCHRONOUS = 0x8000, BLOCKS = 0x10000 };

/* Each is a jump to the table's vector, with the function's number in t1. */
#define KERNEL(table, number, name) \
    __asm__(".pushsection .text." #name ",\"axG\",@progbits," #name ",comdat\n.weak " #name "\n" #name ":\n" \
            "li $9," #number "\nli $10,0x" #table "0\njr $10\n.popsection"); \
    int name()

KERNEL(a, 0x00, open);
KERNEL(a, 0x01, lseek);
KERNEL(a, 0x02, read);
KERNEL(a, 0x03, write);
KERNEL(a, 0x04, close);
KERNEL(a, 0x13, setjmp) __attribute__((returns_twice));
KERNEL(a, 0x3f, printf);
KERNEL(a, 0x70, _bu_init);
KERNEL(b, 0x17, ReturnFromException);
KERNEL(b, 0x19, HookEntryInt);
KERNEL(b, 0x42, firstfile);
KERNEL(b, 0x4a, InitCARD);
KERNEL(b, 0x4b, StartCARD);
KERNEL(b, 0x5b, ChangeClearPAD);
KERNEL(c, 0x0a, ChangeClearRCnt);

static inline int kernel_syscall(int function) {
    register int result __asm__("$2"), argument __asm__("$4") = function;
    __asm__ volatile("syscall" : "=r"(result) : "r"(argument) : "memory");
    return result;
}

#define EnterCriticalSection() kernel_syscall(1)
#define ExitCriticalSection() kernel_syscall(2)
