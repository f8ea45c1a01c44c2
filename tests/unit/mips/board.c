/* Makes a bare CPU for a test, and assembles code for it. */
#include "tests/unit/mips/board.h"

#include <ctype.h>

#include "cpu/translate/translate.h"
#include "cpu/vu/vu.h"

#define PHYSICAL_DEVICE (BOARD_DEVICE & 0x1fffffffu)

struct core_probe board_default_probe;

static u32 *reach_device(struct board *board, u32 address) {
    if (address - PHYSICAL_DEVICE >= sizeof board->device) return NULL;
    board->device_accesses++;
    if (address - PHYSICAL_DEVICE >= sizeof board->device / 2)
        board->device_times = board->device_times * 31 + board->clock.now;
    return &board->device[(address - PHYSICAL_DEVICE) / 4];
}

static bool read_device(void *context, u32 address, u32 size, quadword *value) {
    u32 *word = reach_device(context, address);
    if (word) value->u32[0] = *word;
    return word != NULL;
}

static bool write_device(void *context, u32 address, u32 size, const quadword *value) {
    u32 *word = reach_device(context, address);
    if (word) *word = value->u32[0];
    return word != NULL;
}

static void count_missing(void *context, const char *name) {
    ((struct board *)context)->missing++;
}

static void create_core(struct board *board) {
    if (board->kind == CORE_R5900) {
        board->vu0 = vu_create(&board->host, 0, NULL);
        board->r5900 = r5900_create(
            &(struct r5900_setup){&board->host, &board->clock, &board->ram, &board->scratchpad, board->vu0},
            NULL);
        board->core = r5900_core(board->r5900);
        r5900_mark_pollable(board->r5900, PHYSICAL_DEVICE, sizeof board->device / 2);
    } else {
        struct r3000_setup setup = {&board->host,       &board->clock, R3000_PLAYSTATION, &board->ram,
                                    &board->scratchpad, &board->rom,   &board->gte};
        board->r3000 = r3000_create(&setup, NULL);
        board->core = r3000_core(board->r3000);
        r3000_mark_pollable(board->r3000, PHYSICAL_DEVICE, sizeof board->device / 2);
        board_set(board, REG_COP0 + R3000_STATUS,
                  R3000_STATUS_CU2 | R3000_STATUS_HARDWARE_INTERRUPT | R3000_STATUS_IEC);
    }
    board->core->bus = (struct core_bus){board, read_device, write_device};
}

struct board *board_create(enum core_kind kind, struct settings settings) {
    struct board *board = calloc(1, sizeof *board);
    board->kind = kind;
    board->host.settings = settings;
    board->host.listener = (struct host_listener){board, .missed = count_missing};
    scheduler_init(&board->clock);
    EXPECT(ram_init(&board->ram, "RAM", 2 * MIB, NULL) && ram_init(&board->rom, "ROM", RAM_PAGE_SIZE, NULL));
    EXPECT(ram_init(&board->scratchpad, "scratchpad", kind == CORE_R5900 ? 16 * KIB : RAM_PAGE_SIZE, NULL));
    if (kind == CORE_R5900) r5900_arrange_memories(&board->ram, &board->scratchpad);
    create_core(board);
    if (kind == CORE_R5900) translate_r5900(board->core);
    board->core->probe = board_default_probe;
    for (u32 vector = R5900_VECTOR_TLB_REFILL; vector <= R5900_VECTOR_INTERRUPT; vector += 0x80) {
        board->here = vector;
        board_put_return(board);
    }
    board->here = BOARD_CODE;
    board_set(board, REG_PC, BOARD_CODE);
    return board;
}

void board_destroy(struct board *board) {
    r5900_destroy(board->r5900);
    r3000_destroy(board->r3000);
    if (board->vu0) vu_destroy(board->vu0);
    ram_free(&board->ram);
    ram_free(&board->scratchpad);
    ram_free(&board->rom);
    free(board);
}

static bool visit_rows(const struct instruction *rows, unsigned low, unsigned width, u32 word,
                       row_visitor *visit, void *context) {
    for (u32 i = 0; i < 1u << width; i++) {
        const struct instruction *row = &rows[i];
        if (row->choices
                ? visit_rows(row->choices, row->field_low, row->field_width, word | i << low, visit, context)
                : row->name && visit(context, row, word | i << low))
            return true;
    }
    return false;
}

bool board_each_row(enum core_kind kind, row_visitor *visit, void *context) {
    return visit_rows(mips_common_instructions, 26, 6, 0, visit, context) ||
           visit_rows(mips_model_of(kind)->instructions, 26, 6, 0, visit, context);
}

struct search {
    const char *name;
    const struct instruction *row;
    u32 word;
};

static bool match_name(void *context, const struct instruction *row, u32 word) {
    struct search *search = context;
    search->row = row;
    search->word = word;
    return strcmp(row->name, search->name) == 0;
}

static u32 encode_operand(char letter, u32 value) {
    if (strchr("s", letter)) return value << 21;
    if (strchr("tzvn", letter)) return value << 16;
    if (strchr("dycwk", letter)) return value << 11;
    if (strchr("xa", letter)) return value << 6;
    if (letter == 'p') return value << 1;
    if (letter == 'j') return bits(value, 2, 26);
    return strchr("q*", letter) ? value : (u16)value;
}

u32 board_encode(enum core_kind kind, const char *name, const s32 operands[3]) {
    struct search search = {name};
    if (!board_each_row(kind, match_name, &search)) ck_abort_msg("no instruction is named %s", name);
    for (const char *letter = search.row->operands; *letter && *letter != ';'; letter++) {
        if (*letter != ',') search.word |= encode_operand((char)tolower(*letter), (u32)*operands++);
        if (*letter == 'o') search.word |= encode_operand('s', (u32)*operands++);
    }
    return search.word;
}

u8 *board_memory(struct board *board, u32 address, u32 size) {
    struct ram_location at = board->core->ops->locate(board->core, address);
    EXPECT(at.ram);
    return ram_write(at.ram, at.offset, size, ACTOR_TOOL);
}

void board_put(struct board *board, u32 word) {
    store_u32(board_memory(board, board->here, 4), word);
    board->here += 4;
}

void board_put_constant(struct board *board, unsigned reg, u32 value) {
    PUT(board, "lui", reg, value >> 16);
    PUT(board, "ori", reg, reg, value & 0xffff);
}

void board_put_return(struct board *board) {
    board_put_constant(board, REG_K1, MIPS_HOST_RETURN);
    PUT(board, "jr", REG_K1);
    board_put(board, NOP);
}

u64 board_run(struct board *board, u32 address) {
    u64 start = board->clock.now;
    board_set(board, REG_PC, address);
    enum core_exit exit;
    while ((exit = board->core->ops->run(board->core)) == CORE_DEADLINE) scheduler_dispatch(&board->clock);
    EXPECT_EQ(exit, CORE_BREAKPOINT);
    EXPECT_EQ((u32)board_get(board, REG_PC), MIPS_HOST_RETURN);
    return board->clock.now - start;
}

void board_set_interrupt(struct board *board, bool asserted) {
    if (board->r5900) r5900_set_interrupt(board->r5900, R5900_INTERRUPT_INTC, asserted);
    else r3000_set_interrupt(board->r3000, asserted);
}

static bool walk(struct board *board, struct state state) {
    scheduler_state(&board->clock, &state);
    board->core->ops->state(board->core, &state);
    return state_finish(&state);
}

byte_array board_save(struct board *board) {
    byte_array saved = {0};
    EXPECT(walk(board, state_for_saving(&saved, NULL)));
    return saved;
}

bool board_load(struct board *board, const byte_array *saved) {
    return walk(board, state_for_loading(saved->items, saved->count, NULL));
}
