/* The entry point, and a stub for each system call. */
#include "system/kernel.h"

#define FUNCTION(name, code) \
    __asm__(".pushsection .text\n.set push\n.set noreorder\n.balign 4\n.globl " #name "\n.type " #name \
            ", @function\n" #name ":\n" code "\n.size " #name ", . - " #name "\n.set pop\n.popsection")
#define SYSTEM_CALL(name, number) FUNCTION(name, "li $3, " #number "\n syscall\n jr $ra\n nop")

SYSTEM_CALL(SetGsCrt, 0x02);
SYSTEM_CALL(Exit, 0x04);
SYSTEM_CALL(AddIntcHandler, 0x10);
SYSTEM_CALL(AddDmacHandler, 0x12);
SYSTEM_CALL(EnableIntc, 0x14);
SYSTEM_CALL(EnableDmac, 0x16);
SYSTEM_CALL(CreateThread, 0x20);
SYSTEM_CALL(StartThread, 0x22);
SYSTEM_CALL(ChangeThreadPriority, 0x29);
SYSTEM_CALL(GetThreadId, 0x2f);
SYSTEM_CALL(SetupThread, 0x3c);
SYSTEM_CALL(CreateSema, 0x40);
SYSTEM_CALL(SignalSema, 0x42);
SYSTEM_CALL(iSignalSema, -0x43);
SYSTEM_CALL(WaitSema, 0x44);
SYSTEM_CALL(PollSema, 0x45);
SYSTEM_CALL(FlushCache, 0x64);
SYSTEM_CALL(SifSetDma, 0x77);
SYSTEM_CALL(SifSetDChain, 0x78);
SYSTEM_CALL(iSifSetDChain, -0x78);
SYSTEM_CALL(SifGetReg, 0x7a);

u32 program_arguments[1 + 16 + 64];

/* SetupThread takes $gp, the stack (-1 for the top of memory), its size, the argument block and a return
 * address. The executable's bss is in its file, so there is none to clear. */
FUNCTION(_start, "move $4, $0\n li $5, -1\n li $6, 0x8000\n la $7, program_arguments\n la $8, Exit\n"
                 "jal SetupThread\n nop\n jal main\n move $sp, $2\n j Exit\n move $4, $2");
