#include "tests/fuzz/fuzz.h"

#include <elf.h>
#include <ftw.h>
#include <limits.h>

#include "src/base/file.h"
#include "src/media/exe.h"

enum { CODE_ADDRESS = 0x100000, CODE_LIMIT = DATA_ADDRESS - CODE_ADDRESS - 8, BRANCH_TO_SELF = 0x1000ffff };

static struct fuzz_target *targets;
static char scratch_folder[PATH_MAX / 2];

void fuzz_register(struct fuzz_target *target) {
    target->next = targets;
    targets = target;
}

const struct fuzz_target *fuzz_targets(void) {
    return targets;
}

void must(bool succeeded, const tw_error *error) {
    if (succeeded) return;
    fprintf(stderr, "the harness failed: %s\n", error ? error->message : "no cause was given");
    abort();
}

void add_seed(corpus *seeds, const void *data, size_t size) {
    byte_array seed = {0};
    must(bytes_append(&seed, data, size) && array_push(seeds, seed), NULL);
}

void add_seed_file(corpus *seeds, const char *path) {
    byte_array seed = {0};
    tw_error error;
    must(file_read(path, SIZE_MAX, &seed, &error) && array_push(seeds, seed), &error);
}

void corpus_free(corpus *seeds) {
    ARRAY_EACH(seed, seeds) array_free(seed);
    array_free(seeds);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return remove(path);
}

static void remove_scratch_folder(void) {
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static char path[PATH_MAX];
    if (!*scratch_folder) {
        snprintf(scratch_folder, sizeof scratch_folder, "%s/twinstep-fuzz-XXXXXX",
                 getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        must(mkdtemp(scratch_folder), NULL);
        atexit(remove_scratch_folder);
    }
    snprintf(path, sizeof path, "%s/%s", scratch_folder, name);
    return path;
}

const char *scratch_file(const char *name, const void *data, size_t size) {
    const char *path = scratch_path(name);
    tw_error error;
    remove(path); /* replacing a file would wait for the disk */
    must(file_write(path, data, size, &error), &error);
    return path;
}

static const tw_options one_thread = {.size = sizeof(tw_options), .threads = 1};

tw_machine *open_demo(unsigned frames) {
    tw_error error;
    tw_machine *machine = tw_open_demo(&one_thread, &error);
    must(machine, &error);
    must(tw_run(machine, frames) == TW_STOP_FRAMES, NULL);
    return machine;
}

static bool add_elf_header(byte_array *file, u32 size) {
    const struct {
        Elf32_Ehdr file;
        Elf32_Phdr segment;
    } header = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
         .e_type = ET_EXEC,
         .e_machine = EM_MIPS,
         .e_version = EV_CURRENT,
         .e_entry = CODE_ADDRESS,
         .e_phoff = sizeof header.file,
         .e_ehsize = sizeof header.file,
         .e_phentsize = sizeof header.segment,
         .e_phnum = 1},
        {.p_type = PT_LOAD,
         .p_offset = sizeof header,
         .p_vaddr = CODE_ADDRESS,
         .p_filesz = size,
         .p_memsz = size},
    };
    return bytes_append(file, &header, sizeof header);
}

static bool add_exe_header(byte_array *file, u32 size) {
    const struct {
        char signature[16];
        u32 entry, gp, address, size;
        u8 rest[PSX_EXE_HEADER_SIZE - 32];
    } header = {"PS-X EXE", 0x80000000 | CODE_ADDRESS, 0, 0x80000000 | CODE_ADDRESS, size};
    return bytes_append(file, &header, sizeof header);
}

byte_array make_program(enum guest_kind kind, const void *code, size_t code_size) {
    static const u32 idle[] = {BRANCH_TO_SELF, 0};
    u32 size = (u32)MIN(code_size, CODE_LIMIT) / 4 * 4;
    byte_array file = {0};
    must((kind == GUEST_PS2 ? add_elf_header : add_exe_header)(&file, size + sizeof idle) &&
             (!size || bytes_append(&file, code, size)) && bytes_append(&file, idle, sizeof idle),
         NULL);
    return file;
}

tw_machine *open_guest(enum guest_kind kind, const void *code, size_t code_size, const void *data,
                       size_t data_size) {
    byte_array file = make_program(kind, code, code_size);
    tw_error error;
    tw_machine *machine = tw_open_memory("guest", file.items, file.count, &one_thread, &error);
    must(machine && tw_write(tw_main_cpu(machine), DATA_ADDRESS, data, MIN(data_size, DATA_LIMIT), &error),
         &error);
    array_free(&file);
    return machine;
}
