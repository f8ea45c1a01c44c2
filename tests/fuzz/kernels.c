/* Any call to the EE's kernel or the PS1's, and any directory on a PS1 card. */
#include "src/media/card.h"
#include "tests/fuzz/code.h"

enum ps1_table { TABLE_A = 0xa0, TABLE_B = 0xb0, TABLE_SPACING = 0x10, TABLE_COUNT = 3 };

static void emit_ps1_call(code *program, u32 table, u32 number) {
    emit_constant(program, REG_T1, number);
    emit_constant(program, REG_T2, table);
    emit(program, REG_T2 << 21 | REG_RA << 11 | OP_JALR);
    emit(program, NOP);
}

static void call_kernel(enum guest_kind kind, const u8 *data, size_t size) {
    code program = {0};
    emit_constant(&program, REG_SP, DATA_ADDRESS + DATA_LIMIT);
    for (size_t i = 0; i < step_count(size, CALL_WORDS); i++) {
        const u8 *step = data + i * CALL_WORDS * sizeof(u32);
        emit_arguments(&program, step);
        if (kind == GUEST_PS2) {
            emit_constant(&program, REG_V1, (u32)(s8)step[0]);
            emit(&program, OP_SYSCALL);
        } else {
            emit_ps1_call(&program, TABLE_A + TABLE_SPACING * (step[1] % TABLE_COUNT), step[0]);
        }
        emit_keep_result(&program, i);
    }
    run_frame(open_code(kind, &program, data, size), size);
}

FUZZ_TARGET(ps2_kernel, seed_noise) {
    call_kernel(GUEST_PS2, data, size);
}

FUZZ_TARGET(ps1_kernel, seed_noise) {
    call_kernel(GUEST_PS1, data, size);
}

enum { FRAME_SIZE = 128, DIRECTORY_SIZE = 36 * FRAME_SIZE /* with the list of bad sectors */ };

static void seed_ps1_card(corpus *seeds) {
    struct frame {
        u32 use, size;
        u16 next;
        char name[FRAME_SIZE - 10];
    } frames[DIRECTORY_SIZE / FRAME_SIZE] = {
        {'M' | 'C' << 8}, {0x51, 2 * 8 * KIB, 1, "A"}, {0x53, 0, UINT16_MAX}};
    for (size_t i = 3; i < COUNT_OF(frames); i++)
        frames[i] = (struct frame){i < 16 ? 0xa0 : UINT32_MAX, 0, UINT16_MAX};
    add_seed(seeds, frames, sizeof frames);
}

/* The checksums are put right, or they would stop nearly every mutation. */
static const char *scratch_card(const u8 *directory, size_t size) {
    static u8 card[CARD_PS1_SIZE];
    memset(card, 0, DIRECTORY_SIZE);
    if (size) memcpy(card, directory, MIN(size, DIRECTORY_SIZE));
    for (u8 *frame = card; frame < card + DIRECTORY_SIZE; frame += FRAME_SIZE) {
        frame[FRAME_SIZE - 1] = 0;
        for (unsigned i = 0; i < FRAME_SIZE - 1; i++) frame[FRAME_SIZE - 1] ^= frame[i];
    }
    return scratch_file("a.mcd", card, sizeof card);
}

FUZZ_TARGET(ps1_card, seed_ps1_card) {
    static const char names[][8] = {"bu00:A", "bu00:B", "bu00:*"};
    enum { OLD = DATA_ADDRESS, NEW = OLD + sizeof *names, ANY = NEW + sizeof *names, BUFFER = OLD + KIB };
    enum { FIRST_FILE = 2, READ_WRITE = 3, CREATE_TWO_BLOCKS = 0x20200, FRAMES = 20 };
    static const u32 calls[][5] = {
        {TABLE_B, 0x4a /* InitCARD */},
        {TABLE_B, 0x4b /* StartCARD */},
        {TABLE_A, 0x70 /* _bu_init */},
        {TABLE_B, 0x42 /* firstfile */, ANY, BUFFER},
        {TABLE_B, 0x43 /* nextfile */, BUFFER},
        {TABLE_A, 0x00 /* open */, OLD, READ_WRITE},
        {TABLE_A, 0x01 /* lseek */, FIRST_FILE, 8 * KIB - FRAME_SIZE},
        {TABLE_A, 0x02 /* read */, FIRST_FILE, BUFFER, 2 * FRAME_SIZE},
        {TABLE_A, 0x03 /* write */, FIRST_FILE, BUFFER, FRAME_SIZE},
        {TABLE_A, 0x00 /* open */, NEW, CREATE_TWO_BLOCKS},
        {TABLE_B, 0x45 /* erase */, OLD},
        {TABLE_B, 0x46 /* undelete */, OLD},
        {TABLE_B, 0x44 /* rename */, OLD, NEW},
    };
    code program = {0};
    emit_constant(&program, REG_SP, DATA_ADDRESS + DATA_LIMIT);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        for (unsigned a = 0; a < 3; a++) emit_constant(&program, REG_A0 + a, calls[i][2 + a]);
        emit_ps1_call(&program, calls[i][0], calls[i][1]);
    }
    tw_options options = {.timing = TW_TIMING_FAST, .cards = {scratch_card(data, size)}};
    tw_machine *machine = open_guest_with(options, GUEST_PS1, program.items, program.count * sizeof(u32));
    place_data(tw_main_cpu(machine), names, sizeof names);
    tw_run(machine, FRAMES);
    tw_close(machine);
    array_free(&program);
}
