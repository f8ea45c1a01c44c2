/* The MDEC against the textbook transform in doubles. */
#include "src/ps1/mdec/mdec.h"

#include <math.h>

#include "src/base/zigzag.h"
#include "tests/unit/decoders/rig.h"

enum { DATA = 0, STATUS = 4, END_OF_BLOCK = 0xfe00, LUMINANCE_STEP = 4, COLOUR_STEP = 8, SCALE = 4 };
enum depth { BITS_4, BITS_8, BITS_24, BITS_15 };
enum { SIGNED = 1 << 26, TOP_BIT = 1 << 25, BLOCK_CODES = 8, WORDS = 6 * BLOCK_CODES / 2 };

#define DECODE(depth, words) (1u << 29 | (u32)(depth) << 27 | (words))
#define OUTPUT_EMPTY 0x80000000u

struct video {
    struct decoder_rig rig;
    struct mdec *mdec;
    u32 words[WORDS];
    double samples[6][64];
};

static double basis(unsigned frequency, unsigned x) {
    return frequency ? cos((2 * x + 1) * frequency * M_PI / 16) : M_SQRT1_2;
}

/* Six random blocks. In monochrome the first takes the luminance step. */
static void make_blocks(struct video *video, u64 seed, bool colour) {
    u16 codes[6][BLOCK_CODES];
    memset(video->samples, 0, sizeof video->samples);
    for (unsigned block = 0; block < 6; block++) {
        unsigned place = 0, step = colour && block < 2 ? COLOUR_STEP : LUMINANCE_STEP;
        for (unsigned i = 0; i < BLOCK_CODES - 1; i++) {
            unsigned run = i ? random_below(&seed, 9) : SCALE;
            int level = (int)random_below(&seed, 61) - 30;
            codes[block][i] = (u16)(run << 10 | (level & 0x3ff));
            place += i ? run + 1 : 0;
            double value = level * (int)step * (i ? SCALE / 8.0 : 1);
            for (unsigned n = 0; n < 64; n++)
                video->samples[block][n] +=
                    value / 4 * basis(zigzag_scan[place] % 8, n % 8) * basis(zigzag_scan[place] / 8, n / 8);
        }
        codes[block][BLOCK_CODES - 1] = END_OF_BLOCK;
    }
    memcpy(video->words, codes, sizeof codes);
}

static void open_video(struct video *video, enum timing_mode timing) {
    rig_open(&video->rig, timing);
    struct mdec *mdec = video->mdec =
        mdec_create(&video->rig.host, &video->rig.clock, (struct mdec_ports){&video->rig, rig_ready}, NULL);
    mdec_write(mdec, STATUS, 0x80000000);
    EXPECT_EQ(mdec_read(mdec, STATUS), 0x80040000);
    mdec_write(mdec, STATUS, 0x60000000);
    mdec_write(mdec, DATA, 0x40000001);
    for (unsigned i = 0; i < 32; i++)
        mdec_write(mdec, DATA, 0x01010101u * (i < 16 ? LUMINANCE_STEP : COLOUR_STEP));
    s16 matrix[64];
    for (unsigned i = 0; i < 64; i++) matrix[i] = (s16)floor(32768 * basis(i / 8, i % 8));
    mdec_write(mdec, DATA, 0x60000000);
    for (unsigned i = 0; i < 32; i++) mdec_write(mdec, DATA, load_u32(matrix + 2 * i));
    make_blocks(video, 0, true);
}

static void close_video(struct video *video) {
    mdec_destroy(video->mdec);
}

#define VIDEO(name, timing) \
    __attribute__((cleanup(close_video))) struct video name; \
    open_video(&name, timing)

static void send(struct video *video, u32 command) {
    mdec_write(video->mdec, DATA, command);
    EXPECT_EQ(mdec_dma_write(video->mdec, video->words, (u16)command), (u16)command);
}

static double expected_channel(const struct video *video, unsigned pixel, unsigned channel) {
    static const double from_cr[] = {1.402, -0.7143, 0}, from_cb[] = {0, -0.3437, 1.772};
    unsigned x = pixel % 16, y = pixel / 16, chroma = y / 2 * 8 + x / 2;
    double value = video->samples[2 + y / 8 * 2 + x / 8][y % 8 * 8 + x % 8] +
                   from_cr[channel] * video->samples[0][chroma] +
                   from_cb[channel] * video->samples[1][chroma];
    return CLAMP(value + 128, 0, 255);
}

TEST_LOOP(colour_macroblocks_decode, 8) {
    VIDEO(video, TIMING_FAST);
    u32 deep[192], shallow[128], flipped = _i % 2 ? 0x80 : 0;
    make_blocks(&video, (u64)_i, true);
    send(&video, DECODE(BITS_24, WORDS) | (flipped ? SIGNED : 0));
    EXPECT_EQ(mdec_dma_read(video.mdec, deep, 1000), COUNT_OF(deep));
    send(&video, DECODE(BITS_15, WORDS) | TOP_BIT);
    EXPECT_EQ(mdec_dma_read(video.mdec, shallow, 1000), COUNT_OF(shallow));
    for (unsigned i = 0; i < 256 * 3; i++) {
        u32 value = ((u8 *)deep)[i] ^ flipped, packed = bits(shallow[i / 6], i / 3 % 2 * 16, 16);
        ck_assert_double_eq_tol(value, expected_channel(&video, i / 3, i % 3), 4);
        EXPECT_EQ(bits(packed, i % 3 * 5, 5), MIN((value + 4) / 8, 31u));
        EXPECT(bit(packed, 15));
    }
}

TEST(monochrome_blocks_decode) {
    VIDEO(video, TIMING_FAST);
    u32 bytes[16], nibbles[8];
    make_blocks(&video, 1, false);
    send(&video, DECODE(BITS_8, BLOCK_CODES / 2));
    EXPECT_EQ(mdec_dma_read(video.mdec, bytes, 1000), COUNT_OF(bytes));
    send(&video, DECODE(BITS_4, BLOCK_CODES / 2));
    EXPECT_EQ(mdec_dma_read(video.mdec, nibbles, 1000), COUNT_OF(nibbles));
    for (unsigned i = 0; i < 64; i++) {
        ck_assert_double_eq_tol(((u8 *)bytes)[i], video.samples[0][i] + 128, 1.5);
        EXPECT_EQ(bits(nibbles[i / 8], i % 8 * 4, 4), (((u8 *)bytes)[i] + 8) / 16);
    }
}

TEST(the_data_register_gives_a_block_at_a_time) {
    VIDEO(video, TIMING_FAST);
    u32 rows[16][8];
    send(&video, DECODE(BITS_15, WORDS));
    mdec_dma_read(video.mdec, (u32 *)rows, 128);
    send(&video, DECODE(BITS_15, WORDS));
    for (unsigned i = 0; i < 128; i++) {
        EXPECT_EQ(mdec_read(video.mdec, STATUS), 0x3e00ffff | i / 32 << 16);
        EXPECT_EQ(mdec_read(video.mdec, DATA), rows[i / 64 * 8 + i / 4 % 8][i / 32 % 2 * 4 + i % 4]);
    }
    EXPECT_EQ(mdec_read(video.mdec, STATUS), 0x9604ffff);
}

TEST(a_macroblock_takes_time_and_holds_the_input_back) {
    VIDEO(video, TIMING_FAITHFUL);
    u32 pixels[128];
    pass_time(&video.rig.clock, 1);
    video.rig.readies = 0;
    mdec_write(video.mdec, DATA, DECODE(BITS_15, 3 * WORDS));
    size_t taken = 0;
    for (unsigned i = 0; i < 3; i++) taken += mdec_dma_write(video.mdec, video.words, WORDS);
    EXPECT_EQ(taken, WORDS + 32);
    pass_time(&video.rig.clock, 6 * 448 - 1);
    EXPECT(mdec_read(video.mdec, STATUS) & OUTPUT_EMPTY && video.rig.readies == 0);
    pass_time(&video.rig.clock, 1);
    EXPECT_EQ(video.rig.readies, 1);
    EXPECT_EQ(mdec_dma_read(video.mdec, pixels, 1000), COUNT_OF(pixels));
    EXPECT_EQ(mdec_dma_write(video.mdec, video.words + 8, 16), 16);
}

TEST(an_early_read_waits_for_its_pixels) {
    VIDEO(video, TIMING_FAITHFUL);
    make_blocks(&video, 1, false);
    send(&video, DECODE(BITS_8, BLOCK_CODES / 2));
    ck_assert_double_eq_tol((u8)mdec_read(video.mdec, DATA), video.samples[0][0] + 128, 1.5);
    EXPECT_EQ(video.rig.clock.now, 448);
}

TEST(a_state_keeps_half_a_macroblock) {
    VIDEO(first, TIMING_FAST);
    VIDEO(second, TIMING_FAST);
    u32 pixels[2][128];
    mdec_write(first.mdec, DATA, DECODE(BITS_15, WORDS));
    mdec_dma_write(first.mdec, first.words, 13);
    COPY_STATE(mdec_state, first.mdec, second.mdec);
    for (unsigned i = 0; i < 2; i++) {
        struct mdec *mdec = i ? second.mdec : first.mdec;
        mdec_dma_write(mdec, first.words + 13, WORDS - 13);
        EXPECT_EQ(mdec_dma_read(mdec, pixels[i], 128), 128);
    }
    EXPECT(!memcmp(pixels[0], pixels[1], sizeof pixels[0]));
}

TEST(any_input_is_safe) {
    VIDEO(video, TIMING_FAST);
    u32 pixels[192];
    u64 seed = 1, given = 0;
    for (unsigned i = 0; i < 50000; i++) {
        mdec_write(video.mdec, i % 500 ? DATA : STATUS, (u32)random_next(&seed) | (i % 500 ? 0 : 0xe0000000));
        given += mdec_dma_read(video.mdec, pixels, COUNT_OF(pixels));
    }
    EXPECT(given > 0);
}

TEST(a_damaged_state_is_refused_or_safe) {
    VIDEO(video, TIMING_FAST);
    u32 pixels[192];
    send(&video, DECODE(BITS_24, WORDS));
    WITH_DAMAGED_STATES(mdec_state, video.mdec, SIZE_MAX, mdec_read(video.mdec, DATA),
                        mdec_read(video.mdec, STATUS), mdec_dma_write(video.mdec, video.words, WORDS),
                        mdec_dma_read(video.mdec, pixels, COUNT_OF(pixels)));
}
