/* Calls the kernel as games do, and prints what it answers. */
#include "tests/guests/ps1/system.h"

#define WORD(address) (*(u32 *volatile *)(address))

KERNEL(a, 0x0d, strtol);
KERNEL(a, 0x10, atoi);
KERNEL(a, 0x14, longjmp);
KERNEL(a, 0x15, strcat);
KERNEL(a, 0x17, strcmp);
KERNEL(a, 0x19, strcpy);
KERNEL(a, 0x1b, strlen);
KERNEL(a, 0x1f, strrchr);
KERNEL(a, 0x23, strtok);
KERNEL(a, 0x2a, memcpy);
KERNEL(a, 0x2b, memset);
KERNEL(a, 0x2f, rand);
KERNEL(a, 0x30, srand);
KERNEL(a, 0x31, qsort);
KERNEL(a, 0x33, malloc);
KERNEL(a, 0x34, free);
KERNEL(a, 0x35, lsearch);
KERNEL(a, 0x36, bsearch);
KERNEL(a, 0x38, realloc);
KERNEL(a, 0x39, InitHeap);
KERNEL(a, 0x42, Load);
KERNEL(a, 0x43, Exec);
KERNEL(a, 0xab, _card_info);
KERNEL(a, 0xac, _card_load);
KERNEL(b, 0x02, init_timer);
KERNEL(b, 0x04, enable_timer_irq);
KERNEL(b, 0x05, disable_timer_irq);
KERNEL(b, 0x07, DeliverEvent);
KERNEL(b, 0x08, OpenEvent);
KERNEL(b, 0x09, CloseEvent);
KERNEL(b, 0x0a, WaitEvent);
KERNEL(b, 0x0b, TestEvent);
KERNEL(b, 0x0c, EnableEvent);
KERNEL(b, 0x0e, OpenTh);
KERNEL(b, 0x10, ChangeTh);
KERNEL(b, 0x12, InitPAD);
KERNEL(b, 0x13, StartPAD);
KERNEL(b, 0x40, cd);

KERNEL(b, 0x43, nextfile);
KERNEL(b, 0x44, rename);
KERNEL(b, 0x45, erase);
KERNEL(b, 0x46, undelete);
KERNEL(b, 0x4f, _card_read);
KERNEL(b, 0x54, _get_errno);
KERNEL(b, 0x56, GetC0Table);
KERNEL(b, 0x5d, _card_wait);
KERNEL(c, 0x02, SysEnqIntRP);
KERNEL(c, 0x03, SysDeqIntRP);

static u32 buffer[1024], stack[256];
static volatile int calls;

static int compare(const int *left, const int *right) {
    return *left - *right;
}

static void library(void) {
    char *text = (char *)buffer, *end;
    printf("format: %5d|%5-d|%04x|%c|%.2s|%u%%\n", -12, 34, 0xbe, 'z', "abc", 100);
    strcat(strcpy(text, "one,"), "two,,three");
    printf("strings: %d %s %d\n", strlen(text), strrchr(text, ','), strcmp("a", "c"));
    printf("tokens:");
    for (int token = strtok(text, ","); token; token = strtok(0, ",")) printf(" %s", token);
    int number = strtol(" -0x1fz", &end, 10);
    printf("\nnumbers: %d %s %d\n", number, end, atoi("017"));
    srand(1);
    number = rand();
    printf("random: %d %d\n", number, rand());

    static int values[] = {9, -4, 7, 7, 0, 31, 2, -8, 5, 1, 12};
    qsort(values, 11, 4, compare);
    printf("sorted:");
    for (int i = 0; i < 11; i++) printf(" %d", values[i]);
    printf("\nfound: %d %d %d\n", (int *)bsearch(&(int){9}, values, 11, 4, compare) - values,
           (int *)lsearch(&(int){7}, values, 11, 4, compare) - values,
           bsearch(&(int){3}, values, 11, 4, compare));
    number = setjmp(buffer);
    printf("jump: %d\n", number);
    if (!number) longjmp(buffer, 5);
}

static void heap(void) {
    InitHeap(0x80100000, 256);
    int first = malloc(100), second = malloc(99), none = malloc(100);
    free(first);
    free(second);
    int joined = malloc(180);
    strcpy(joined, "kept");
    printf("heap: %x %x %x %x %s\n", first, second, none, joined, realloc(joined, 40));
}

static int count_call(void) {
    calls++;
    return 0;
}

static int open_event(u32 class, u32 spec, int (*function)(void)) {
    int event = OpenEvent(class, spec, function ? 0x1000 : 0x2000, function);
    EnableEvent(event);
    return event;
}

static void events(void) {
    int marked = open_event(0xf3000001, 1, 0), called = open_event(0xf3000001, 1, count_call),
        before = TestEvent(marked);
    DeliverEvent(0xf3000001, 1);
    int after = TestEvent(marked);
    printf("events: %x %d %d %d %d\n", marked, before, after, TestEvent(marked), calls);
    CloseEvent(marked);
    CloseEvent(called);

    calls = 0;
    int timer = open_event(0xf2000002, 2, count_call), vblank = open_event(0xf2000003, 2, 0);
    enable_timer_irq(3);
    ExitCriticalSection();
    WaitEvent(vblank);
    init_timer(2, 50000, 0x1001);
    enable_timer_irq(2);
    WaitEvent(vblank);
    disable_timer_irq(2);
    printf("timer interrupts in a frame: %d\n", calls);
    CloseEvent(timer);

    /* The newer element is in front, so this takes the older from the middle of its chain. */
    static u32 elements[2][4] = {{0, 0, (u32)count_call}, {0, 0, (u32)count_call}};
    int was_enabled = EnterCriticalSection();
    printf("critical section: %d %d\n", was_enabled, EnterCriticalSection());
    SysEnqIntRP(1, elements[0]);
    SysEnqIntRP(1, elements[1]);
    SysDeqIntRP(1, elements[0]);
    calls = 0;
    ExitCriticalSection();
    WaitEvent(vblank);
    SysDeqIntRP(1, elements[1]);
    printf("chain: %d\n", calls);
    CloseEvent(vblank);
}

static void thread_body(void) {
    for (int turn = 1;; turn++) {
        printf(" thread%d", turn);
        ChangeTh(0xff000000);
    }
}

static void threads(void) {
    int thread = OpenTh(thread_body, &stack[240], 0);
    printf("threads: %x", thread);
    for (int i = 0; i < 2; i++) printf(" main%d", ChangeTh(thread));
    printf("\n");
}

static void step_over_fault(void) {
    u32 *thread = (u32 *)*WORD(0x108);
    printf("exception: %d\n", thread[0x98 / 4] >> 2 & 31);
    thread[0x88 / 4] += 4;
}

/* The patch that nearly every game makes to the exception handler, and one to the A table. */
static void patches(void) {
    static const u32 prologue[] = {
        0,          0,          0x241a0100, 0x8f5a0008, 0,          0x8f5a0000, 0,
        0x235a0008, 0xaf410004, 0xaf420008, 0xaf43000c, 0xaf5f007c, 0x40026800, 0,
    };
    EnterCriticalSection();
    memcpy(((u32 *)GetC0Table())[6], prologue, sizeof prologue);
    ExitCriticalSection();
    WORD(0x200 + 4 * 0x40) = (u32 *)step_over_fault;
    __asm__ volatile("break" ::: "memory");
}

static void list(const char *pattern) {
    u32 entry[10];
    printf("%s", pattern);
    for (int found = firstfile(pattern, entry); found; found = nextfile(entry))
        printf(" %s=%d", entry, entry[6]);
    printf("\n");
}

static void disc(void) {
    list("cdrom:\\DATA\\*");
    cd("cdrom:\\DATA");
    int file = open("cdrom:STREAM.DAT;1", READ);
    lseek(file, 2048 * 3, 0);
    int count = read(file, buffer, 4096), uneven = read(file, buffer, 100);
    printf("read: %d %d %08x %d %x\n", file, count, buffer[513], uneven, _get_errno());
    close(file);
    file = open("cdrom:NOTHING;1", READ);
    printf("absent: %d %d\n", file, _get_errno());
    int loaded = Load("cdrom:CHILD.EXE;1", buffer);
    printf("child: %d %d", loaded, Exec(buffer, &calls, 77));
    printf(" %d\n", calls);
}

static int (*original_first_file)();

static int spy_on_first_file(int file, int name, int entry) {
    printf(" (spied)");
    return original_first_file(file, name, entry);
}

static void patch_card_device(void) {
    for (u32 *device = WORD(0x150); device < WORD(0x150) + (u32)WORD(0x154) / 4; device += 20) {
        if (!device[0] || strcmp(device[0], "bu") != 0) continue;
        original_first_file = (int (*)())device[13];
        device[13] = (u32)spy_on_first_file;
    }
}

static int card_events[3];

static int await_card(void) {
    for (int i = 0;; i = (i + 1) % 3)
        if (TestEvent(card_events[i])) return "DTN"[i];
}

static void cards(void) {
    static const u32 done_time_out_new[] = {4, 0x100, 0x2000};
    for (int i = 0; i < 3; i++) card_events[i] = open_event(0xf4000001, done_time_out_new[i], 0);
    InitCARD(1);
    StartCARD();
    _card_info(0);
    printf("cards: %d", TestEvent(card_events[2]));
    printf(" %c", await_card());
    _bu_init();
    _card_load(0);
    printf(" %c", await_card());
    _card_info(0x10);
    printf(" %c", await_card());
    _card_read(0, 0, buffer);
    printf(" %d %.2s\n", _card_wait(0), buffer);

    close(open("bu00:FIRST", CREATE | BLOCKS));
    close(open("bu00:SECOND", CREATE | BLOCKS));
    erase("bu00:FIRST");
    int file = open("bu00:SPLIT", CREATE | 2 * BLOCKS | WRITE | ASYNCHRONOUS);
    lseek(file, 8192 - 128, 0);
    printf("write: %d", write(file, memset(buffer, 'w', 256), 256));
    printf(" %c\n", await_card());
    close(file);
    file = open("bu00:SPLIT", CREATE | BLOCKS);
    printf("refused: %d %x", file, _get_errno());
    file = open("bu00:HUGE", CREATE | 13 * BLOCKS);
    printf(" %d %x\n", file, _get_errno());
    erase("bu00:SECOND");
    undelete("bu00:SECOND");
    rename("bu00:SECOND", "bu00:SAVED");
    patch_card_device();
    list("bu00:S*");
}

static void pads(void) {
    static volatile u8 reports[2][34];
    InitPAD(reports[0], 34, reports[1], 34);
    StartPAD();
    while (!reports[0][1]) continue;
    printf("pad: %02x %02x %02x %02x\n", reports[0][0], reports[0][1], reports[0][2], reports[0][3]);
}

int _start(void) {
    library();
    heap();
    events();
    threads();
    patches();
    disc();
    cards();
    pads();
    write(1, "done\n", 5);
    return 0;
}
