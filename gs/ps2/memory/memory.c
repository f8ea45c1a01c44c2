/* Where each pixel format keeps its pixels in local memory, and access by rows. */
#include "gs/ps2/memory/memory.h"

enum { Z_BLOCK_FLIP = 24, RUN_LENGTH = 8 };

struct format {
    u8 layout, depth, shift, block_flip;
};

static const struct format formats[64] = {
    [PSMCT32] = {LAYOUT_32, 32},
    [PSMCT24] = {LAYOUT_32, 24},
    [PSMCT16] = {LAYOUT_16, 16},
    [PSMCT16S] = {LAYOUT_16S, 16},
    [PSMT8] = {LAYOUT_8, 8},
    [PSMT4] = {LAYOUT_4, 4},
    [PSMT8H] = {LAYOUT_32, 8, 24},
    [PSMT4HL] = {LAYOUT_32, 4, 24},
    [PSMT4HH] = {LAYOUT_32, 4, 28},
    [PSMZ32] = {LAYOUT_32, 32, 0, Z_BLOCK_FLIP},
    [PSMZ24] = {LAYOUT_32, 24, 0, Z_BLOCK_FLIP},
    [PSMZ16] = {LAYOUT_16, 16, 0, Z_BLOCK_FLIP},
    [PSMZ16S] = {LAYOUT_16S, 16, 0, Z_BLOCK_FLIP},
};

bool gs_is_format(u32 psm) {
    return psm < COUNT_OF(formats) && formats[psm].depth;
}

struct gs_buffer gs_buffer(u32 base, u32 width, u32 psm) {
    if (!gs_is_format(psm)) psm = PSMCT32;
    struct format format = formats[psm];
    return (struct gs_buffer){
        .base = (u16)(base % GS_BLOCK_COUNT),
        .pages_wide = (u8)(width * GS_WIDTH_UNIT >> gs_page_width_log2(format.layout)),
        .psm = (u8)psm,
        .layout = format.layout,
        .depth = format.depth,
        .shift = format.shift,
        .block_flip = format.block_flip,
    };
}

/* Half of a run: two pairs of words, with the other row's pair between them. */
typedef u32 half_run __attribute__((vector_size(16)));
/* Never used as numbers: with integers, GCC builds the vector on the stack and stalls reading it back. */
typedef double two_pairs __attribute__((vector_size(16)));

static half_run load_half_run(const u32 *words) {
    double first, second;
    memcpy(&first, words, sizeof first);
    memcpy(&second, words + 4, sizeof second);
    return (half_run)(two_pairs){first, second};
}

static void store_half_run(u32 *words, half_run value) {
    memcpy(words, &(double){((two_pairs)value)[0]}, sizeof(double));
    memcpy(words + 4, &(double){((two_pairs)value)[1]}, sizeof(double));
}

ALWAYS_INLINE void read_run(const u32 *memory, struct gs_buffer buffer, struct gs_place place, u32 *pixels) {
    for (u32 half = 0; half < 2; half++) {
        half_run run =
            load_half_run(memory + (place.word ^ half * 8)) >> place.shift & gs_pixel_mask(&buffer);
        memcpy(pixels + 4 * half, &run, sizeof run);
    }
}

ALWAYS_INLINE void write_run(u32 *memory, struct gs_buffer buffer, struct gs_place place, const u32 *pixels) {
    for (u32 half = 0; half < 2; half++) {
        u32 *words = memory + (place.word ^ half * 8);
        half_run run, old = load_half_run(words);
        memcpy(&run, pixels + 4 * half, sizeof run);
        store_half_run(words, old ^ ((old ^ run << place.shift) & gs_pixel_mask(&buffer) << place.shift));
    }
}

enum direction { READING, WRITING };

/* Moves the run at `x`, and those at the same place in each later page up to `end`. */
ALWAYS_INLINE void move_runs(enum direction direction, u32 *memory, struct gs_buffer buffer, u32 x, u32 y,
                             u32 end, u32 *pixels) {
    const u32 page_width = 1u << gs_page_width_log2(buffer.layout), word_count = GS_MEMORY_SIZE / sizeof(u32);
    struct gs_place place = gs_locate(&buffer, x, y);
    /* A row jumps about in memory too much for the host to foresee, and the rows below it usually follow. */
    u32 to_below = gs_locate(&buffer, x, y + 4).word - place.word;
    for (u32 done = 0; x + done < end; done += page_width) {
        __builtin_prefetch(memory + (place.word + to_below) % word_count);
        if (direction == READING) read_run(memory, buffer, place, pixels + done);
        else write_run(memory, buffer, place, pixels + done);
        place.word = (place.word + GS_PAGE_WORDS) % word_count;
    }
}

/* Returns how many pixels it moved: one, or all the whole runs before `x` wraps. */
ALWAYS_INLINE u32 move_some(enum direction direction, u32 *memory, struct gs_buffer buffer, u32 x, u32 y,
                            u32 count, u32 *pixels) {
    if (x % RUN_LENGTH == 0 && count >= RUN_LENGTH) {
        count = MIN(count - count % RUN_LENGTH, GS_COORDINATE_LIMIT - x);
        for (u32 done = 0; done < MIN(count, 1u << gs_page_width_log2(buffer.layout)); done += RUN_LENGTH)
            move_runs(direction, memory, buffer, x + done, y, x + count, pixels + done);
        return count;
    }
    struct gs_place place = gs_locate(&buffer, x, y);
    if (direction == READING) *pixels = gs_load(memory, &buffer, place);
    else gs_store(memory, place, *pixels, gs_pixel_mask(&buffer));
    return 1;
}

ALWAYS_INLINE void move_row_as(enum gs_layout layout, enum direction direction, u32 *memory,
                               struct gs_buffer buffer, u32 x, u32 y, u32 count, u32 *pixels) {
    buffer.layout = (u8)layout;
    for (u32 done = 0; done < count;)
        done += move_some(direction, memory, buffer, (x + done) % GS_COORDINATE_LIMIT,
                          y % GS_COORDINATE_LIMIT, count - done, pixels + done);
}

/* One loop for each layout, so that addressing folds to a few shifts. */
ALWAYS_INLINE void move_row(enum direction direction, u32 *memory, struct gs_buffer buffer, u32 x, u32 y,
                            u32 count, u32 *pixels) {
    switch (buffer.layout) {
    case LAYOUT_32: move_row_as(LAYOUT_32, direction, memory, buffer, x, y, count, pixels); break;
    case LAYOUT_16: move_row_as(LAYOUT_16, direction, memory, buffer, x, y, count, pixels); break;
    case LAYOUT_16S: move_row_as(LAYOUT_16S, direction, memory, buffer, x, y, count, pixels); break;
    case LAYOUT_8: move_row_as(LAYOUT_8, direction, memory, buffer, x, y, count, pixels); break;
    default: move_row_as(LAYOUT_4, direction, memory, buffer, x, y, count, pixels);
    }
}

void gs_read_row(const u32 *memory, const struct gs_buffer *buffer, u32 x, u32 y, u32 count, u32 *pixels) {
    move_row(READING, (u32 *)memory, *buffer, x, y, count, pixels);
}

void gs_write_row(u32 *memory, const struct gs_buffer *buffer, u32 x, u32 y, u32 count, const u32 *pixels) {
    move_row(WRITING, memory, *buffer, x, y, count, (u32 *)pixels);
}

static void add_page(struct page_set *set, u32 page) {
    page %= GS_PAGE_COUNT;
    set->bits[page / 64] |= 1ull << page % 64;
}

void page_set_add(struct page_set *set, const struct gs_buffer *buffer, struct gs_rect rect) {
    if (gs_rect_is_empty(rect)) return;
    if (rect.right > GS_COORDINATE_LIMIT) rect.left = 0, rect.right = GS_COORDINATE_LIMIT;
    if (rect.bottom > GS_COORDINATE_LIMIT) rect.top = 0, rect.bottom = GS_COORDINATE_LIMIT;
    struct gs_rect pages = gs_page_rect(buffer, rect);
    /* A base inside a page spills each of the buffer's pages into the next. */
    if (buffer->base % GS_PAGE_BLOCKS) pages.right++;
    for (s32 row = pages.top; row < pages.bottom; row++)
        for (s32 column = pages.left; column < pages.right; column++)
            add_page(set, gs_page_number(buffer, column, row));
}
