/* The kernels' functions, each as one character at its number:
 *
 *   0-5  it acts, with that many arguments in registers    f  the same, with a format that says how many
 *   p q  it polls, with no argument or with one            t  it tries, with one
 *   A-C  it computes, with one to three arguments          c  it computes, with none that is known
 *   s    it sends
 *   x    it never returns                                  ?  not known, as is any past the end
 *
 * The kernel reads further arguments from the stack, where they are compared as memory. */
#include "hooks/compare/world/kernel_calls.h"

#include <stdio.h>

#include "hle/iop/common/calls.h"
#include "hle/ps1/kernel.h"

/* clang-format off */
static const char ee_syscalls[] =
    "?13?xxxxx?21?222" /* 0x00 */
    "4242111131111131" /* 0x10 */
    "112xx1100221111p" /* 0x20 */
    "22011111111?52p?" /* 0x30 */
    "11111tt221113p31" /* 0x40 */
    "?????4554?311111" /* 0x50 */
    "111q1?1q1?101133" /* 0x60 */
    "p1?221qs02qx2?pp" /* 0x70 */
    "??03" /* 0x80 */;

static const char ps1_a_table[] =
    "233313x112AACCAA" /* 0x00 */
    "AABABBCBCBCABBBB" /* 0x10 */
    "BBB2BAACBCCCCCC0" /* 0x20 */
    "1cc11cc222x0111f" /* 0x30 */
    "x223004411210p0?" /* 0x40 */
    "?x??000?????????" /* 0x50 */
    "????????????????" /* 0x60 */
    "000?????1???1?3?" /* 0x70 */
    "?1??????????????" /* 0x80 */
    "????200000??3321" /* 0x90 */
    "xx00130????111?1" /* 0xa0 */
    "????1" /* 0xb0 */;
static const char ps1_b_table[] =
    "113q1112411t1131" /* 0x00 */
    "1?40020x01??????" /* 0x10 */
    "2???????????????" /* 0x20 */
    "??233313x1120111" /* 0x30 */
    "1121211110100133" /* 0x40 */
    "01?1010001?1q1" /* 0x50 */;
static const char ps1_c_table[] =
    "112200?02?2?12??" /* 0x00 */
    "??10??????1100" /* 0x10 */;

/* By ordinal, from the first that is a function. */
enum { FIRST_ORDINAL = 4 };
static const char *const iop_libraries[LIBRARY_COUNT] = {
    [LIBRARY_sysmem]   = "3100" "011?" "??f1",
    [LIBRARY_loadcore] = "0011" "2211" "1",
    [LIBRARY_intrman]  = "4112" "00??" "??41" "1111" "1??p" "1",
    [LIBRARY_thbase]   = "1123" "xx11" "0022" "1111" "p022" "0111" "1111" "1113" "3222" "3ppp",
    [LIBRARY_thevent]  = "1122" "2244" "?22",
    [LIBRARY_thsemap]  = "1111" "1t?2" "2",
    [LIBRARY_thmsgbx]  = "1122" "22?2" "2",
    [LIBRARY_thfpool]  = "1111" "12?2" "2",
    [LIBRARY_thvpool]  = "1122" "22?2" "2",
    [LIBRARY_timrman]  = "3412" "q2q2" "q???" "1q??" "4341" "1",
    [LIBRARY_vblank]   = "0000" "42",
    [LIBRARY_sysclib]  = "ABAA" "AcCC" "CCCC" "CBCB" "BBBB" "BBBA" "CCCB" "BBB2" "CBCc" "CCCc",
    [LIBRARY_stdio]    = "f011" "1?12" "2",
    [LIBRARY_ioman]    = "2133" "3311" "1112" "231?" "11",
    [LIBRARY_modload]  = "??14" "4?1",
    [LIBRARY_sifman]   = "000s" "q???" "????" "????" "?p1p" "1pp1" "?p",
    [LIBRARY_sifcmd]   = "00q2" "2231" "4413" "4412" "1114" "21",
    [LIBRARY_heaplib]  = "2122" "1",
    [LIBRARY_dmacman]  = "2q2q" "2q2q",
    [LIBRARY_cdvdman]  = "1041" "p121" "p120",
    [LIBRARY_libsd]    = "12q2" "q2q2" "q433" "4442" "2212" "2332",
};
/* clang-format on */

#define LIBRARY_NAME(name) #name,
static const char *const iop_library_names[LIBRARY_COUNT] = {"kernel", NATIVE_LIBRARIES(LIBRARY_NAME)};

enum { R3000_ARGUMENT_REGISTERS = 4 };

static char entry_of(const char *table, u32 number) {
    return table && number < strlen(table) ? table[number] : '?';
}

static int count_format_arguments(tw_cpu *cpu) {
    enum { LONGEST_FORMAT = 1024 };
    int count = 1;
    bool is_conversion = false;
    tw_address format = cpu_get(cpu, REG_A0);
    char next;
    for (u32 i = 0; i < LONGEST_FORMAT && cpu_peek(cpu, format + i, &next, 1) && next; i++) {
        bool goes_on = is_conversion && strchr("-+ #.*0123456789hl", next);
        count += is_conversion && (next == '*' || (!goes_on && next != '%'));
        is_conversion = is_conversion ? goes_on : next == '%';
    }
    return MIN(count, R3000_ARGUMENT_REGISTERS);
}

static struct kernel_call describe(tw_cpu *cpu, u32 target, char entry, tw_address resume) {
    struct kernel_call call = {{STEP_KERNEL_CALL, .target = target}, KERNEL_ACTS, 0, resume};
    switch (entry) {
    case '0' ... '5': call.argument_count = entry - '0'; break;
    case 'f': call.argument_count = count_format_arguments(cpu); break;
    case 'p': call.behaviour = KERNEL_POLLS; break;
    case 'q':
    case 't':
        call.behaviour = entry == 'q' ? KERNEL_POLLS : KERNEL_TRIES;
        call.argument_count = 1;
        call.step.detail = cpu_get(cpu, REG_A0);
        break;
    case 'A' ... 'C':
        call.behaviour = KERNEL_COMPUTES;
        call.argument_count = entry - 'A' + 1;
        break;
    case 'c': call.behaviour = KERNEL_COMPUTES; break;
    case 's':
        call.behaviour = KERNEL_SENDS;
        call.argument_count = 2;
        break;
    case 'x': call.behaviour = KERNEL_NEVER_RETURNS; break;
    default: call.argument_count = UNKNOWN_ARGUMENTS;
    }
    return call;
}

struct kernel_call kernel_syscall(tw_cpu *cpu) {
    enum { PS1_CHANGE_THREAD = 3, ADD_INTC_HANDLER = 0x10, ADD_DMAC_HANDLER = 0x12 };
    tw_address resume = cpu_get(cpu, REG_PC) + 4;
    if (cpu->id == CPU_IOP) return describe(cpu, KERNEL_SYSCALL | (u16)cpu_get(cpu, REG_V0), '?', resume);
    u32 number = cpu_get(cpu, is_ee(cpu) ? REG_V1 : REG_A0), target = KERNEL_SYSCALL | (u16)number;
    if (!is_ee(cpu)) return describe(cpu, target, number == PS1_CHANGE_THREAD ? '2' : '0', resume);
    /* Interrupt handlers use negative numbers. */
    struct kernel_call call =
        describe(cpu, target, entry_of(ee_syscalls, bit(number, 31) ? -number : number), resume);
    call.may_end_in_junk = number == ADD_INTC_HANDLER || number == ADD_DMAC_HANDLER;
    return call;
}

/* Routines that are in no table only carry on with one that is. */
struct kernel_call kernel_hypercall(tw_cpu *cpu, u32 number) {
    static const char *const ps1_tables[] = {ps1_a_table, ps1_b_table, ps1_c_table};
    u32 table = number >> ORDINAL_BITS, index = bits(number, 0, ORDINAL_BITS);
    if (is_ee(cpu))
        return describe(cpu, number, table ? entry_of(ee_syscalls, index) : 'x', cpu_get(cpu, REG_PC));
    char entry = 'c';
    if (cpu->id == CPU_MAIN && number < PS1_FIRST_INNER_ROUTINE) entry = entry_of(ps1_tables[table], index);
    if (cpu->id == CPU_IOP && (table != LIBRARY_CONTINUATIONS || index == CONTINUE_missing_import))
        entry = entry_of(table < LIBRARY_COUNT ? iop_libraries[table] : NULL, index - FIRST_ORDINAL);
    return describe(cpu, number, entry, cpu_get(cpu, REG_RA));
}

bool kernel_call_was_poll(tw_cpu *cpu, const struct kernel_call *call, u32 result) {
    bool has_failed = cpu->bench->console->kind == CONSOLE_PS1 ? result == 0 : (s32)result < 0;
    return call->behaviour == KERNEL_POLLS || (call->behaviour == KERNEL_TRIES && has_failed);
}

tw_name kernel_call_name(tw_cpu *cpu, u32 target) {
    tw_name name;
    u32 table = target >> ORDINAL_BITS, index = bits(target, 0, ORDINAL_BITS);
    if (target & KERNEL_SYSCALL) snprintf(name.text, sizeof name.text, "syscall %d", (s16)target);
    else if (is_ee(cpu)) snprintf(name.text, sizeof name.text, "syscall %u", index);
    else if (cpu->id == CPU_MAIN)
        snprintf(name.text, sizeof name.text, "kernel call %c(%02Xh)", 'A' + table % 3, index);
    else
        snprintf(name.text, sizeof name.text, "kernel call %s %u", iop_library_names[table % LIBRARY_COUNT],
                 index);
    return name;
}
