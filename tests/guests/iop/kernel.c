/* The parts of the kernel that no console log covers. */
#include "tests/guests/iop/system.h"

#define THSEMAP(X) \
    X(CreateSema, 4) \
    X(SignalSema, 6) \
    X(WaitSema, 8) \
    X(PollSema, 9)
#define THEVENT(X) \
    X(CreateEventFlag, 4) \
    X(SetEventFlag, 6) \
    X(WaitEventFlag, 10)
#define THFPOOL(X) \
    X(CreateFpl, 4) \
    X(AllocateFpl, 6) \
    X(pAllocateFpl, 7) \
    X(FreeFpl, 9)
#define HEAPLIB(X) \
    X(CreateHeap, 4) \
    X(DeleteHeap, 5) \
    X(AllocHeapMemory, 6) \
    X(FreeHeapMemory, 7)
#define SYSMEM(X) X(QueryTotalFreeMemSize, 8)
#define INTRMAN(X) \
    X(CpuSuspendIntr, 17) \
    X(CpuResumeIntr, 18) \
    X(QueryIntrContext, 23)
#define VBLANK(X) \
    X(WaitVblankStart, 4) \
    X(WaitVblankEnd, 5) \
    X(RegisterVblankHandler, 8) \
    X(ReleaseVblankHandler, 9)
#define TIMRMAN(X) \
    X(AllocHardTimer, 4) \
    X(FreeHardTimer, 6) \
    X(GetTimerCounter, 10) \
    X(SetTimerHandler, 20) \
    X(SetupHardTimer, 22) \
    X(StartHardTimer, 23)
#define SYSCLIB(X) \
    X(setjmp, 4) \
    X(longjmp, 5) \
    X(prnt, 18) \
    X(sprintf, 19) \
    X(strcmp, 22) \
    X(strncpy, 30) \
    X(strstr, 34) \
    X(strtol, 36)
#define IOMAN(X) \
    X(open, 4) \
    X(close, 5) \
    X(read, 6) \
    X(AddDrv, 20) \
    X(DelDrv, 21)
LIBRARY(ioman, IOMAN);
LIBRARY(thsemap, THSEMAP);
LIBRARY(thevent, THEVENT);
LIBRARY(thfpool, THFPOOL);
LIBRARY(heaplib, HEAPLIB);
LIBRARY(sysmem, SYSMEM);
LIBRARY(intrman, INTRMAN);
LIBRARY(vblank, VBLANK);
LIBRARY(timrman, TIMRMAN);
LIBRARY(sysclib, SYSCLIB);

enum { MILLISECOND = 36864, SLACK = 2500, FIELD = 615014, MAIN = 50, URGENT = 40 };

static char trace[32];
static volatile int traced, ticks;
static int object;

static int note(int letter) {
    trace[traced++] = (char)letter;
    return 0;
}

static void expect_trace(const char *expected) {
    note(0);
    if (strcmp(trace, expected) != 0) printf("traced %s, not %s\n", trace, expected);
    traced = 0;
}

static void take_turns(int letter) {
    note(letter);
    RotateThreadReadyQueue(0);
    note(letter);
}

static void use_arguments(int size, const char *text) {
    note(text[size - 1]);
}

static void wait_on_semaphore(int letter) {
    WaitSema(object);
    note(letter);
}

static void wait_on_flag(int bits) {
    WaitEventFlag(object, bits, 0, 0);
    note('0' + bits);
}

static void test_scheduling(void) {
    spawn(take_turns, MAIN + 1, 'a');
    spawn(take_turns, MAIN + 1, 'b');
    StartThreadArgs(CreateThread(WORDS(0, 0, (u32)use_arguments, 0x800, URGENT)), 3, "xyz");
    DelayThread(1000);
    expect_trace("zabab");

    for (u32 by_priority = 0; by_priority < 2; by_priority++) {
        object = CreateSema(WORDS(by_priority, 0, 0, 1));
        spawn(wait_on_semaphore, URGENT, 'a');
        spawn(wait_on_semaphore, URGENT - 1, 'b');
        for (int i = 0; i < 3; i++) EXPECT(SignalSema(object), 0);
        EXPECT(SignalSema(object), -420);
        EXPECT(PollSema(object), 0);
        EXPECT(PollSema(object), -419);
        expect_trace(by_priority ? "ba" : "ab");
    }

    object = CreateEventFlag(WORDS(2, 0, 0));
    spawn(wait_on_flag, URGENT, 3);
    spawn(wait_on_flag, URGENT, 1);
    SetEventFlag(object, 1);
    SetEventFlag(object, 2);
    expect_trace("13");
}

static void wait_for_block(u32 *block) {
    *block = (u32)AllocateFpl(object);
}

static void test_memory(void) {
    volatile u32 handed_over = 0;
    object = CreateFpl(WORDS(0, 0, 10, 2));
    int first = pAllocateFpl(object);
    EXPECT(pAllocateFpl(object), first + 12);
    EXPECT(pAllocateFpl(object), -400);
    spawn(wait_for_block, URGENT, (u32)&handed_over);
    FreeFpl(object, first);
    EXPECT(handed_over, first);

    int before = QueryTotalFreeMemSize(), heap = CreateHeap(1000, 1), piece = AllocHeapMemory(heap, 900);
    EXPECT(AllocHeapMemory(heap, 5000) != 0, 1);
    EXPECT(FreeHeapMemory(heap, piece), 0);
    EXPECT(AllocHeapMemory(heap, 1000), piece);
    DeleteHeap(heap);
    EXPECT(QueryTotalFreeMemSize(), before);
}

static u32 tick_three_times(int thread) {
    EXPECT(QueryIntrContext(), 1);
    EXPECT(DelayThread(1), -100);
    if (++ticks < 3) return MILLISECOND;
    iWakeupThread(thread);
    return 0;
}

static int time_sleep(int start) {
    SleepThread();
    ticks = 0;
    return GetSystemTimeLow() - start;
}

static void test_time(void) {
    int start = GetSystemTimeLow(), state;
    DelayThread(5000);
    EXPECT_IN(GetSystemTimeLow() - start, 5 * MILLISECOND, 5 * MILLISECOND + SLACK);

    start = GetSystemTimeLow();
    SetAlarm(WORDS(MILLISECOND, 0), tick_three_times, GetThreadId());
    EXPECT_IN(time_sleep(start), 3 * MILLISECOND, 3 * MILLISECOND + SLACK);

    int timer = AllocHardTimer(1, 32, 1);
    SetTimerHandler(timer, MILLISECOND, tick_three_times, GetThreadId());
    SetupHardTimer(timer, 1, 0, 1);
    start = GetSystemTimeLow();
    StartHardTimer(timer);
    EXPECT_IN(time_sleep(start), 3 * MILLISECOND, 3 * MILLISECOND + SLACK);
    EXPECT(FreeHardTimer(timer), 0);

    /* An alarm waits for interrupts, and then breaks into running code. */
    SetAlarm(WORDS(MILLISECOND, 0), note, 'a');
    SetAlarm(WORDS(MILLISECOND, 0), note, 'b');
    EXPECT(CancelAlarm(note, 'b'), 0);
    CpuSuspendIntr(&state);
    for (start = GetSystemTimeLow(); GetSystemTimeLow() - start < 2 * MILLISECOND;) continue;
    note('-');
    CpuResumeIntr(state);
    while (traced < 2) continue;
    expect_trace("-a");
}

static int note_always(int letter) {
    return !note(letter);
}

static void test_vertical_blank(void) {
    int lines = AllocHardTimer(4, 32, 1);
    SetupHardTimer(lines, 4, 0, 1);
    WaitVblankStart();
    int start = GetSystemTimeLow();
    StartHardTimer(lines);
    RegisterVblankHandler(0, 9, note_always, 'b');
    RegisterVblankHandler(0, 1, note, 'a');
    RegisterVblankHandler(1, 1, note, 'e');
    WaitVblankStart();
    WaitVblankStart();
    EXPECT_IN(GetSystemTimeLow() - start, 2 * FIELD - SLACK, 2 * FIELD + 2 * SLACK);
    EXPECT_IN(GetTimerCounter(lines), 524, 527);
    EXPECT(ReleaseVblankHandler(0, note_always), 0);
    WaitVblankStart();
    expect_trace("eabb");
}

static void note_character(int context, int character) {
    note(character > 0xff ? context : character);
}

static void test_library(void) {
    static u32 place[12];
    char text[32], *end;
    if (!setjmp(place)) longjmp(place, note('j') + 1);
    EXPECT(prnt(note_character, '|', "%d%s", WORDS(12, (u32) "x")), 3);
    expect_trace("j|12x|");
    EXPECT(sprintf(text, "%-3d|%*x|%.2s%c%%", 1, 3, 0xab, "xyz", '!'), 12);
    EXPECT(strcmp(text, "1  | ab|xy!%"), 0);
    EXPECT(strstr(text, "ab"), text + 5);
    strncpy(text, "-0x1fg", 8);
    EXPECT(strtol(text, &end, 0), -31);
    EXPECT(*end + text[7], 'g');
}

static int driver_other(void) {
    return note('.');
}

static int driver_open(u32 *file, const char *path) {
    file[3] = (u32)*path + file[1];
    return *path ? 0 : -2;
}

static int driver_read(u32 *file) {
    return (int)file[3];
}

static void test_driver(void) {
    static void *const functions[] = {driver_other, driver_other, 0, driver_open, driver_other, driver_read};
    static const void *const driver[] = {"own", 0, 0, 0, functions};
    EXPECT(AddDrv(driver), 0);
    EXPECT(open("own:", 1), -2);
    EXPECT(open("own2:a", 1), 2);
    EXPECT(read(2, 0, 0), 'c');
    EXPECT(close(2), 0);
    EXPECT(read(2, 0, 0), -9);
    EXPECT(DelDrv("own"), 0);
    expect_trace("...");
}

int _start(void) {
    ChangeThreadPriority(0, MAIN);
    test_scheduling();
    test_memory();
    test_time();
    test_vertical_blank();
    test_library();
    test_driver();
    printf("done\n");
    return 1;
}
