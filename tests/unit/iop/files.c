/* FILEIO in both protocols, and the confinement of host:. Requests are laid out as the open SDK's are. */
#include <elf.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hle/iop/files/drivers.h"
#include "src/base/files/file.h"
#include "tests/unit/iop/rig.h"

enum { OPEN, CLOSE, READ, WRITE, SEEK, REMOVE = 6, MKDIR, RMDIR, DOPEN, DCLOSE, DREAD, GETSTAT };
enum { SEEK_64 = 22, INIT = 255 };

static const char *path_in(const char *folder, const char *name) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return unit_temporary_path(path);
}

static void put(const char *folder, const char *name, const char *text) {
    EXPECT(file_write(path_in(folder, name), text, strlen(text), NULL));
}

/* host: is FOLDER/inside, which has a neighbour that must stay out of reach. */
static struct rig *start_in(const char *folder) {
    struct rig *rig = iop_rig_create();
    EXPECT(folder_make(path_in(folder, "inside/Sub"), NULL) && folder_make(path_in(folder, "inside2"), NULL));
    put(folder, "inside/Sub/Text.txt", "0123456789");
    put(folder, "inside2/secret", "secret");
    rig->media.host_folder = path_in(folder, "inside");
    iop_rig_boot(rig);
    return rig;
}

static s32 open_file(struct rig *rig, const char *path, u32 flags) {
    return CALL_TEXT(rig, FILEIO, OPEN, path, flags);
}

static s32 by_path(struct rig *rig, u32 function, const char *path) {
    return iop_rig_call_with_text(rig, FILEIO, function, NULL, 0, path);
}

TEST(output_joins_the_unaligned_start_to_the_rest) {
    struct rig *rig = iop_rig_start();
    memcpy(iop_rig_ee(rig, RIG_DATA), "world\n", 6);
    EXPECT_EQ(CALL_TEXT(rig, FILEIO, WRITE, "hi ", 1, RIG_DATA - 3, 9, 3), 9);
    ck_assert_str_eq(iop_rig_text(&rig->printed), "hi world\n");
    EXPECT_EQ(rig->iop->core->instructions, 0);
    iop_rig_destroy(rig);
}

TEST(host_files_are_read_in_any_case_across_a_reload) {
    struct rig *rig = start_in("read");
    u32 file = (u32)open_file(rig, "host0:\\SUB\\text.TXT", OPEN_READ);
    EXPECT_EQ(file, 2);
    EXPECT_EQ(CALL(rig, FILEIO, SEEK, file, -4u, SEEK_END), 6);
    iop_rig_reload(rig);
    memset(iop_rig_ee(rig, RIG_DETAILS), 0xff, 48);
    EXPECT_EQ(CALL(rig, FILEIO, READ, file, RIG_DATA + 1, 100, RIG_DETAILS), 4);
    ck_assert_str_eq((char *)iop_rig_ee(rig, RIG_DATA + 1), "6789");
    EXPECT_EQ(iop_rig_word(rig, RIG_DETAILS) | iop_rig_word(rig, RIG_DETAILS + 4), 0);
    EXPECT_EQ(CALL_TEXT(rig, FILEIO, WRITE, "x", file, 0, 1, 1), IO_BAD_DESCRIPTOR);
    EXPECT_EQ(CALL(rig, FILEIO, CLOSE, file), 0);
    EXPECT_EQ(CALL(rig, FILEIO, CLOSE, file), IO_BAD_DESCRIPTOR);
    iop_rig_destroy(rig);
}

TEST(host_files_are_made_listed_and_removed) {
    struct rig *rig = start_in("write");
    EXPECT_EQ(by_path(rig, MKDIR, "host:new"), 0);
    u32 file = (u32)open_file(rig, "host:new/a.bin", OPEN_WRITE | OPEN_CREATE);
    EXPECT_EQ(CALL_TEXT(rig, FILEIO, WRITE, "abc", file, 0, 3, 3), 3);
    EXPECT_EQ(open_file(rig, "host:new/a.bin", OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE), IO_EXISTS);
    u32 folder = (u32)by_path(rig, DOPEN, "host:new");
    EXPECT(CALL(rig, FILEIO, DREAD, folder, RIG_DATA) > 0);
    EXPECT_EQ(iop_rig_word(rig, RIG_DATA + 8), 3);
    ck_assert_str_eq((char *)iop_rig_ee(rig, RIG_DATA + 40), "a.bin");
    EXPECT_EQ(CALL(rig, FILEIO, DREAD, folder, RIG_DATA), 0);
    EXPECT_EQ(by_path(rig, RMDIR, "host:new"), IO_NOT_EMPTY);
    EXPECT_EQ(by_path(rig, REMOVE, "host:new/a.bin"), 0);
    EXPECT_EQ(by_path(rig, RMDIR, "host:new"), 0);
    EXPECT_EQ(by_path(rig, RMDIR, "host:"), IO_DENIED);
    iop_rig_destroy(rig);
}

TEST(other_spellings_follow_a_folder_as_it_changes) {
    struct rig *rig = start_in("spell");
    EXPECT_EQ(by_path(rig, MKDIR, "host:Bee"), 0);
    EXPECT_EQ(by_path(rig, MKDIR, "host:ant"), 0);
    EXPECT_EQ(by_path(rig, MKDIR, "host:BEE"), IO_EXISTS);
    EXPECT_EQ(by_path(rig, RMDIR, "host:bee"), 0);
    EXPECT_EQ(by_path(rig, RMDIR, "host:bEE"), IO_NO_ENTRY);
    EXPECT_EQ(by_path(rig, RMDIR, "host:ANT"), 0);
    iop_rig_destroy(rig);
}

TEST(host_cannot_be_left) {
    static const char *const paths[] = {
        "host:../inside2/secret",  "host:Sub/../../inside2/secret",
        "host:..\\inside2\\new",   "host:/../inside2/secret",
        "host:file_link",          "host:FILE_LINK",
        "host:folder_link/secret", "host:folder_link/new",
        "host:dangling",           "host:pipe",
    };
    struct rig *rig = start_in("escape");
    EXPECT(symlink("../inside2/secret", path_in("escape", "inside/file_link")) == 0);
    EXPECT(symlink("../inside2", path_in("escape", "inside/folder_link")) == 0);
    EXPECT(symlink("../inside2/new", path_in("escape", "inside/dangling")) == 0);
    EXPECT(symlink("Sub/Text.txt", path_in("escape", "inside/near_link")) == 0);
    EXPECT(mkfifo(path_in("escape", "inside/pipe"), 0600) == 0);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        EXPECT_EQ(open_file(rig, paths[i], OPEN_READ), IO_DENIED);
        EXPECT_EQ(open_file(rig, paths[i], OPEN_WRITE | OPEN_CREATE | OPEN_TRUNCATE), IO_DENIED);
        EXPECT_EQ(by_path(rig, REMOVE, paths[i]), IO_DENIED);
        EXPECT_EQ(by_path(rig, MKDIR, paths[i]), IO_DENIED);
    }
    struct stat secret;
    EXPECT(stat(path_in("escape", "inside2/secret"), &secret) == 0 && secret.st_size == 6);
    EXPECT(access(path_in("escape", "inside2/new"), F_OK) != 0);
    EXPECT(open_file(rig, "host:near_link", OPEN_READ) > 0);
    EXPECT(open_file(rig, "host:Sub/../Sub/Text.txt", OPEN_READ) > 0);
    iop_rig_destroy(rig);
}

TEST(removing_a_link_leaves_what_it_leads_to) {
    struct rig *rig = start_in("unlink");
    struct stat info;
    EXPECT(symlink("Sub/Text.txt", path_in("unlink", "inside/link")) == 0);
    EXPECT_EQ(by_path(rig, REMOVE, "host:LINK"), 0);
    EXPECT(lstat(path_in("unlink", "inside/link"), &info) != 0);
    EXPECT(access(path_in("unlink", "inside/Sub/Text.txt"), F_OK) == 0);
    iop_rig_destroy(rig);
}

TEST(a_state_cannot_hold_open_what_a_guest_could_not_open) {
    static const char *const paths[] = {"pipe", "Sub", "../inside2/secret"};
    struct rig *rig = start_in("forged");
    EXPECT(mkfifo(path_in("forged", "inside/pipe"), 0600) == 0);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        rig->iop->files->open[2] = (struct file){DEVICE_HOST, .flags = OPEN_READ | OPEN_WRITE, .size = 6};
        strcpy(rig->iop->files->open[2].path, paths[i]);
        iop_rig_reload(rig);
        EXPECT_EQ(CALL(rig, FILEIO, READ, 2, RIG_DATA, 6, 0), IO_DENIED);
        EXPECT_EQ(CALL_TEXT(rig, FILEIO, WRITE, "x", 2, 0, 1, 1), IO_DENIED);
    }
    iop_rig_destroy(rig);
}

TEST(an_open_that_fails_destroys_nothing) {
    struct rig *rig = start_in("keep");
    struct stat info;
    /* Its first 255 characters after the colon name the file that must stay. */
    char path[300] = "host:";
    memset(path + 5, '/', 255 - strlen("Sub/Text.txt"));
    strcat(path, "Sub/Text.txt.bak");
    EXPECT_EQ(open_file(rig, path, OPEN_WRITE | OPEN_CREATE | OPEN_TRUNCATE), IO_INVALID);
    for (int i = 2; i < FILE_CAPACITY; i++) EXPECT_EQ(open_file(rig, "host:Sub/Text.txt", OPEN_READ), i);
    EXPECT_EQ(open_file(rig, "host:Sub/Text.txt", OPEN_WRITE | OPEN_TRUNCATE), IO_TOO_MANY);
    EXPECT(stat(path_in("keep", "inside/Sub/Text.txt"), &info) == 0 && info.st_size == 10);
    iop_rig_destroy(rig);
}

TEST(the_terminal_opens_as_fopen_asks) {
    struct rig *rig = iop_rig_start();
    u32 file = (u32)open_file(rig, "tty0:", OPEN_WRITE | OPEN_CREATE | OPEN_TRUNCATE);
    EXPECT_EQ(CALL_TEXT(rig, FILEIO, WRITE, "abc", file, 0, 3, 3), 3);
    ck_assert_str_eq(iop_rig_text(&rig->printed), "abc");
    iop_rig_destroy(rig);
}

TEST(a_program_whose_segments_outweigh_memory_is_refused) {
    enum { LOAD_PROGRAM = 1, SEGMENTS = 33, ENTRY = RIG_DATA + 8 };
    struct rig *rig = start_in("segments");
    Elf32_Ehdr *header = calloc(1, MIB);
    Elf32_Phdr *segments = (Elf32_Phdr *)(header + 1);
    *header = (Elf32_Ehdr){
        "\177ELF\1\1\1", ET_EXEC, EM_MIPS, EV_CURRENT, ENTRY, sizeof *header, .e_ehsize = sizeof *header,
        sizeof *segments};
    for (int i = 0; i < SEGMENTS; i++) segments[i] = (Elf32_Phdr){PT_LOAD, 0, RIG_DATA, RIG_DATA, MIB, MIB};
    for (header->e_phnum = SEGMENTS - 1; header->e_phnum <= SEGMENTS; header->e_phnum++) {
        EXPECT(file_write(path_in("segments", "inside/A.ELF"), header, MIB, NULL));
        EXPECT_EQ(CALL_TEXT(rig, LOADFILE, LOAD_PROGRAM, "host:A.ELF", 0, 0),
                  header->e_phnum < SEGMENTS ? ENTRY : 0);
    }
    EXPECT_EQ((s32)iop_rig_word(rig, RIG_REPLY + 12), KE_ILLEGAL_OBJECT);
    free(header);
    iop_rig_destroy(rig);
}

TEST(a_dry_run_writes_nothing) {
    struct rig *rig = start_in("dry");
    rig->host.is_dry_run = true;
    u32 file = (u32)open_file(rig, "host:new", OPEN_WRITE | OPEN_CREATE);
    EXPECT_EQ(CALL_TEXT(rig, FILEIO, WRITE, "abc", file, 0, 3, 3), 3);
    EXPECT_EQ(by_path(rig, REMOVE, "host:Sub/Text.txt"), 0);
    EXPECT(access(path_in("dry", "inside/new"), F_OK) != 0);
    EXPECT(access(path_in("dry", "inside/Sub/Text.txt"), F_OK) == 0);
    iop_rig_destroy(rig);
}

static unsigned warning_count;

static void count_warning(void *context, const char *message) {
    warning_count++;
}

TEST(a_dry_run_leaves_its_warning_to_the_real_one) {
    struct rig *rig = iop_rig_start();
    rig->host.listener.warned = count_warning;
    for (unsigned is_real = 0; is_real < 2; is_real++) {
        rig->host.is_dry_run = !is_real;
        EXPECT_EQ(open_file(rig, "host:a", OPEN_READ), IO_NO_DEVICE);
        EXPECT_EQ(warning_count, is_real);
    }
    iop_rig_destroy(rig);
}

TEST(what_a_bare_console_lacks_is_not_missing) {
    struct rig *rig = iop_rig_start();
    EXPECT_EQ(open_file(rig, "host:a", OPEN_READ), IO_NO_DEVICE);
    EXPECT_EQ(open_file(rig, "hdd0:a", OPEN_READ), IO_NO_DEVICE);
    EXPECT_EQ(open_file(rig, "rom0:PSXVER", OPEN_READ), IO_NO_ENTRY);
    EXPECT(open_file(rig, "rom0:FONTM", OPEN_READ) >= 0);
    ck_assert_str_eq(iop_rig_text(&rig->missing), "");
    iop_rig_destroy(rig);
}

TEST(a_bad_address_halts_the_machine) {
    struct rig *rig = start_in("address");
    u32 file = (u32)open_file(rig, "host:Sub/Text.txt", OPEN_READ);
    iop_rig_begin_call(rig, FILEIO, READ, WORDS(file, 32 * MIB - 2, 10, 0));
    EXPECT_EQ(rig->host.halt.reason, HALT_CRASHED);
    EXPECT_CONTAINS(rig->host.halt.message, "outside EE RAM");
    iop_rig_destroy(rig);
}

static s32 await_completion(struct rig *rig, u32 function) {
    u32 before = rig->commands[COMMAND_FILE_DONE];
    for (int step = 0; step < 1000 && rig->commands[COMMAND_FILE_DONE] == before; step++)
        iop_rig_run(rig, MILLISECOND);
    EXPECT_EQ(rig->commands[COMMAND_FILE_DONE], before + 1);
    EXPECT(memcmp(iop_rig_ee(rig, RIG_DETAILS), (u32[]){7, function, 0x500, 4}, 16) == 0);
    return (s32)iop_rig_word(rig, RIG_DETAILS + 16);
}

TEST(the_retail_protocol_answers_by_a_command) {
    struct rig *rig = iop_rig_create();
    iop_rig_insert_disc(rig, true);
    iop_rig_boot(rig);
    iop_rig_reboot(rig, "rom0:UDNL cdrom0:\\IOPRP243.IMG;1");
    EXPECT_EQ(CALL(rig, FILEIO, INIT, RIG_DETAILS), load_u32("2430"));
    EXPECT_EQ(CALL_TEXT(rig, FILEIO, OPEN, "cdrom0:\\DATA.BIN;1", 7, 0x500, 4, OPEN_READ, 0), 1);
    u32 file = (u32)await_completion(rig, OPEN);

    EXPECT_EQ(CALL(rig, FILEIO, READ, 7, 0x500, 4, file, RIG_DATA, 1 * MIB), 1);
    EXPECT(rig->elapsed < MILLISECOND);
    iop_rig_reload(rig);
    EXPECT_EQ(await_completion(rig, READ), RIG_FILE_SIZE);
    EXPECT_EQ(iop_rig_word(rig, RIG_DATA + 3 * DISC_DATA_SIZE), RIG_FILE_SECTOR + 3);

    /* A DVD's file can be longer than 2 GiB. */
    rig->iop->files->open[file].size = 0xa0000000;
    CALL(rig, FILEIO, SEEK_64, 7, 0x500, 4, file, 0x90000000, 0, SEEK_SET);
    EXPECT_EQ((u32)await_completion(rig, SEEK_64), 0x90000000);
    EXPECT_EQ(iop_rig_word(rig, RIG_DETAILS + 20), 0);
    CALL(rig, FILEIO, SEEK_64, 7, 0x500, 4, file, 0, 0, SEEK_END + 1);
    EXPECT_EQ(await_completion(rig, SEEK_64), IO_INVALID);
    EXPECT_EQ(iop_rig_word(rig, RIG_DETAILS + 20), UINT32_MAX);

    EXPECT_EQ(CALL_TEXT(rig, FILEIO, GETSTAT, "cdrom0:\\DATA.BIN;1", 7, 0x500, 4, 0x600), 1);
    EXPECT_EQ(await_completion(rig, GETSTAT), 0);
    EXPECT_EQ(iop_rig_word(rig, RIG_DETAILS + 20), 0x600);
    EXPECT_EQ(iop_rig_word(rig, RIG_DETAILS + 32), RIG_FILE_SIZE);
    iop_rig_destroy(rig);
}

TEST(an_image_is_known_by_its_stamp_before_its_name) {
    struct rig *rig = start_in("stamp");
    put("stamp", "inside/IOPRP.IMG", "RESET...PsIIfileio  2710...");
    iop_rig_reboot(rig, "rom0:UDNL host:IOPRP.IMG");
    EXPECT_EQ(CALL(rig, LOADFILE, INIT, 0), load_u32("2710"));
    iop_rig_reboot(rig, "");
    EXPECT_EQ(CALL(rig, LOADFILE, INIT, 0), load_u32("...."));
    iop_rig_destroy(rig);
}

/* Each of the driver's functions returns its third argument, so a read or a write moves all that it may. */
TEST(a_guests_driver_serves_the_ee) {
    enum { CODE = 0x100000, TABLE = CODE + 16, RECORD = TABLE + 80, NAME = RECORD + 32, SIZE = 40000 };
    struct rig *rig = iop_rig_start();
    IOP_STORE_WORDS(rig->iop, CODE, 0x03e00008 /* jr ra */, 0x00c01025 /* move v0, a2 */);
    for (u32 i = 0; i <= DRIVER_SET_STATUS; i++) iop_store(rig->iop, TABLE + 4 * i, CODE);
    IOP_STORE_WORDS(rig->iop, RECORD, NAME, 0, 0, 0, TABLE);
    iop_copy_in(rig->iop, NAME, "own", 4);
    EXPECT(iop_drivers_list(rig->iop, RECORD));

    u32 file = (u32)open_file(rig, "own1:x", OPEN_READ | OPEN_WRITE);
    EXPECT_EQ(file, 2);
    EXPECT_EQ(CALL(rig, FILEIO, SEEK, file, 5, SEEK_END), SEEK_END);
    iop_rig_reload(rig);
    EXPECT_EQ(CALL_TEXT(rig, FILEIO, WRITE, "abc", file, RIG_DATA - 3, SIZE, 3), SIZE);
    EXPECT_EQ(CALL(rig, FILEIO, READ, file, RIG_DATA, SIZE, 0), SIZE);
    /* What was read is the fresh stack of the thread that asked. */
    EXPECT(*iop_rig_ee(rig, RIG_DATA + SIZE - 1) == 0xff && *iop_rig_ee(rig, RIG_DATA + SIZE) == 0);
    ck_assert_str_eq(iop_rig_text(&rig->missing), "");
    EXPECT_EQ(CALL(rig, FILEIO, SEEK_64, file, 0, 0, SEEK_SET), IO_UNSUPPORTED);
    EXPECT_EQ(CALL(rig, FILEIO, CLOSE, file), 0);
    EXPECT_EQ(CALL(rig, FILEIO, CLOSE, file), IO_BAD_DESCRIPTOR);
    EXPECT_EQ(rig->iop->threads->count, 0);
    iop_rig_destroy(rig);
}
