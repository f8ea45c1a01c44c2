/* Boots from a disc, loads modules from it, and uses the drive and the card. */
#include "tests/guests/iop/system.h"

#define MODLOAD(X) \
    X(LoadStartModule, 7) \
    X(StopModule, 20) \
    X(UnloadModule, 21) \
    X(SearchModuleByName, 22)
#define IOMAN(X) \
    X(open, 4) \
    X(close, 5) \
    X(read, 6) \
    X(write, 7) \
    X(lseek, 8) \
    X(mkdir, 11)
#define CDVDMAN(X) \
    X(sceCdRead, 6) \
    X(sceCdSearchFile, 10) \
    X(sceCdSync, 11) \
    X(sceCdCallback, 37) \
    X(sceCdStInit, 56) \
    X(sceCdStRead, 57) \
    X(sceCdStStart, 59)
LIBRARY(modload, MODLOAD);
LIBRARY(ioman, IOMAN);
LIBRARY(cdvdman, CDVDMAN);

static u32 buffer[4 * 512];
static volatile int reason;

static void on_drive(int why) {
    reason = why;
}

static void use_modules(void) {
    int result, library = LoadStartModule("cdrom0:\\LIBRARY.IRX;1", 8, "one\0two", &result);
    EXPECT(result, 2);
    EXPECT(SearchModuleByName("iop_library"), library);
    EXPECT(LoadStartModule("cdrom0:\\CLIENT.IRX;1", 2, "!", &result) > 0, 1);
    EXPECT(result >> 2, 5);
    EXPECT(SearchModuleByName("iop_client"), -202);
    EXPECT(UnloadModule(library), -210);
    EXPECT(StopModule(library, 0, 0, &result), library);
    EXPECT(UnloadModule(library), library);
    /* This one is the library under a standard name: it must not run. */
    EXPECT(LoadStartModule("cdrom0:\\PADMAN.IRX;1", 0, 0, &result) > 0, 1);
}

/* Each word of DATA.BIN is its own index. */
static void use_drive(void) {
    u32 file[8];
    EXPECT(sceCdSearchFile(file, "\\DATA.BIN;1"), 1);
    sceCdCallback(on_drive);
    EXPECT(sceCdRead(file[0] + 1, 2, buffer, WORDS(0)), 1);
    EXPECT(sceCdRead(file[0], 1, buffer, WORDS(0)), 0);
    EXPECT(sceCdSync(1), 1);
    EXPECT(sceCdSync(0), 0);
    EXPECT(buffer[1023] + (u32)reason, 1535 + 1);

    sceCdStInit(16, 2, 0);
    sceCdStStart(file[0], WORDS(0));
    for (int i = 0; i < 2; i++) EXPECT(sceCdStRead(4, buffer, 1, 0), 4);
    EXPECT(buffer[0], 2048);
}

static void save_to_card(void) {
    int from = open("cdrom0:/data.bin", 1);
    EXPECT(lseek(from, 400, 0), 400);
    EXPECT(read(from, buffer, 3000), 3000);
    mkdir("mc0:/SAVES");
    int to = open("mc0:/SAVES/FIRST", 0x602);
    EXPECT(write(to, buffer, 3000), 3000);
    EXPECT(close(to), 0);
}

int _start(void) {
    use_modules();
    use_drive();
    save_to_card();
    printf("done\n");
    return 1;
}
