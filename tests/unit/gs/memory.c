/* Where pixels lie in memory, from the documented page, block and column diagrams, and transfers. */
#include "src/base/random.h"
#include "tests/unit/gs/rig.h"

static const u8 wide_blocks[32] = {0, 1, 4,  5,  16, 17, 20, 21, 2,  3,  6,  7,  18, 19, 22, 23,
                                   8, 9, 12, 13, 24, 25, 28, 29, 10, 11, 14, 15, 26, 27, 30, 31};
static const u8 wide_z_blocks[32] = {24, 25, 28, 29, 8, 9, 12, 13, 26, 27, 30, 31, 10, 11, 14, 15,
                                     16, 17, 20, 21, 0, 1, 4,  5,  18, 19, 22, 23, 2,  3,  6,  7};
static const u8 tall_blocks[32] = {0,  2,  8,  10, 1,  3,  9,  11, 4,  6,  12, 14, 5,  7,  13, 15,
                                   16, 18, 24, 26, 17, 19, 25, 27, 20, 22, 28, 30, 21, 23, 29, 31};
static const u8 tall_z_blocks[32] = {24, 26, 16, 18, 25, 27, 17, 19, 28, 30, 20, 22, 29, 31, 21, 23,
                                     8,  10, 0,  2,  9,  11, 1,  3,  12, 14, 4,  6,  13, 15, 5,  7};
static const u8 s_blocks[32] = {0, 2, 16, 18, 1, 3, 17, 19, 8,  10, 24, 26, 9,  11, 25, 27,
                                4, 6, 20, 22, 5, 7, 21, 23, 12, 14, 28, 30, 13, 15, 29, 31};
static const u8 s_z_blocks[32] = {24, 26, 8,  10, 25, 27, 9,  11, 16, 18, 0, 2, 17, 19, 1, 3,
                                  28, 30, 12, 14, 29, 31, 13, 15, 20, 22, 4, 6, 21, 23, 5, 7};
static const u8 column_words[2][8] = {{0, 1, 4, 5, 8, 9, 12, 13}, {2, 3, 6, 7, 10, 11, 14, 15}};

static const struct format {
    u32 psm, depth, first_bit;
    u32 block_width, block_height, blocks_across;
    const u8 *blocks;
} formats[] = {
    {PSMCT32, 32, 0, 8, 8, 8, wide_blocks},  {PSMCT24, 24, 0, 8, 8, 8, wide_blocks},
    {PSMT8H, 8, 24, 8, 8, 8, wide_blocks},   {PSMT4HL, 4, 24, 8, 8, 8, wide_blocks},
    {PSMT4HH, 4, 28, 8, 8, 8, wide_blocks},  {PSMZ32, 32, 0, 8, 8, 8, wide_z_blocks},
    {PSMZ24, 24, 0, 8, 8, 8, wide_z_blocks}, {PSMCT16, 16, 0, 16, 8, 4, tall_blocks},
    {PSMCT16S, 16, 0, 16, 8, 4, s_blocks},   {PSMZ16, 16, 0, 16, 8, 4, tall_z_blocks},
    {PSMZ16S, 16, 0, 16, 8, 4, s_z_blocks},  {PSMT8, 8, 0, 16, 16, 8, wide_blocks},
    {PSMT4, 4, 0, 32, 16, 4, tall_blocks},
};

static u32 bit_address(const struct format *format, u32 base, u32 buffer_width, u32 x, u32 y) {
    u32 page_width = format->block_width * format->blocks_across,
        page_height = format->block_height * 32 / format->blocks_across;
    u32 page = y / page_height * (buffer_width / page_width) + x / page_width;
    u32 block = format->blocks[y % page_height / format->block_height * format->blocks_across +
                               x % page_width / format->block_width];
    u32 column_height = format->block_height / 4, column = y % format->block_height / column_height;
    u32 run = x % format->block_width / 8, lower_rows = y % column_height / 2;
    bool rotated = column_height == 4 && lower_rows != column % 2;
    u32 word = column_words[y % 2][(x + 4 * rotated) % 8];
    u32 in_word = format->first_bit + (column_height == 4 ? 2 * run + lower_rows : run) * format->depth;
    return ((((base + page * 32 + block) % 16384 * 4 + column) * 16) + word) * 32 + in_word;
}

static u32 bits_at(const u8 *bytes, u32 address, u32 count) {
    u32 value = 0;
    for (u32 i = 0; i < count; i++) value |= (u32)bit(bytes[(address + i) / 8], (address + i) % 8) << i;
    return value;
}

enum { LEFT = 101, TOP = 117, WIDTH = 58, HEIGHT = 32, LAST_PAGE_BLOCK = 16384 - 32 + 5 };
static const struct gs_rect area = {LEFT, TOP, LEFT + WIDTH, TOP + HEIGHT};

TEST_LOOP(uploads_land_where_the_diagrams_say_and_download_again, COUNT_OF(formats)) {
    const struct format *format = &formats[_i];
    struct rig *rig = rig_create(RIG_PLAIN);
    u8 data[WIDTH * HEIGHT * 4], back[sizeof data];
    u64 seed = 1;
    size_t size = WIDTH * HEIGHT * format->depth / 8;
    for (size_t i = 0; i < size; i++) data[i] = (u8)random_next(&seed);

    /* A quadword at a time, so that 24-bit pixels are split. */
    rig_start_transfer(rig, 0, LAST_PAGE_BLOCK, 4, format->psm, area);
    for (size_t sent = 0; sent < size; sent += 16) rig_send_image(rig, data + sent, 16);
    u8 *memory = rig_memory(rig);
    for (u32 i = 0; i < WIDTH * HEIGHT; i++)
        EXPECT_EQ(bits_at(memory,
                          bit_address(format, LAST_PAGE_BLOCK, 256, LEFT + i % WIDTH, TOP + i / WIDTH),
                          format->depth),
                  bits_at(data, i * format->depth, format->depth));

    rig_start_transfer(rig, 1, LAST_PAGE_BLOCK, 4, format->psm, area);
    EXPECT_EQ(gs_download_remaining(rig->gs), size / 16);
    EXPECT_EQ(gs_download(rig->gs, back, 1), 1);
    EXPECT_EQ(gs_download(rig->gs, back + 16, SIZE_MAX), size / 16 - 1);
    EXPECT(memcmp(back, data, size) == 0);
    rig_destroy(rig);
}

TEST(formats_that_share_a_word_leave_each_other_alone) {
    struct rig *rig = rig_create(RIG_PLAIN);
    const struct gs_rect dot = {3, 5, 4, 6};
    rig_upload(rig, 0, RIG_WIDTH, PSMT8H, dot, &(u8){0x12}, 1);
    rig_upload(rig, 0, RIG_WIDTH, PSMCT24, dot, &(u32){0xff345678}, 4);
    EXPECT_EQ(rig_pixel(rig, 3, 5), 0x12345678);
    rig_upload(rig, 0, RIG_WIDTH, PSMT4HL, dot, &(u8){0xfa}, 1);
    EXPECT_EQ(rig_pixel(rig, 3, 5), 0x1a345678);
    EXPECT_EQ(rig_read(rig, 0, RIG_WIDTH, PSMT4HH, 3, 5), 1);
    EXPECT_EQ(rig_read(rig, 0, RIG_WIDTH, PSMCT16, 11, 5), 0x1a34);
    rig_destroy(rig);
}

TEST(a_transfer_wraps_at_2048_and_ignores_surplus_data) {
    struct rig *rig = rig_create(RIG_PLAIN);
    rig_upload(rig, 0, 32, PSMCT32, (struct gs_rect){2047, 0, 2049, 1}, (u32[]){1, 2, 3, 4}, 16);
    EXPECT_EQ(rig_read(rig, 0, 32, PSMCT32, 2047, 0), 1);
    EXPECT_EQ(rig_read(rig, 0, 32, PSMCT32, 0, 0), 2);
    EXPECT_EQ(rig_read(rig, 0, 32, PSMCT32, 2047, 1), 0);
    rig_destroy(rig);
}

static void copy(struct rig *rig, u32 source_psm, u64 position, u32 width, u32 height) {
    rig_write(rig, GS_BITBLTBUF,
              FIELD(BITBLTBUF_BW(0), RIG_WIDTH) | FIELD(BITBLTBUF_BW(1), RIG_WIDTH) |
                  FIELD(BITBLTBUF_PSM(0), source_psm));
    rig_write(rig, GS_TRXPOS, position);
    rig_write(rig, GS_TRXREG, FIELD(TRXREG_RRW, width) | FIELD(TRXREG_RRH, height));
    rig_write(rig, GS_TRXDIR, 2);
}

/* Console capture: 32 pixels wide and one row down, every fourth row is a repeat, unless DIR starts at the
 * bottom. */
TEST_LOOP(an_overlapping_copy_goes_through_128_pixels, 2) {
    struct rig *rig = rig_create(RIG_PLAIN);
    for (s32 y = 0; y < 16; y++) rig_sprite(rig, 0, (u32)y, (struct gs_rect){0, y, 32, y + 1}, 0);
    copy(rig, PSMCT32, FIELD(TRXPOS_Y(1), 1) | FIELD(TRXPOS_DIRY, _i), 32, 16);
    for (s32 y = 0; y < 16; y++) EXPECT_EQ(rig_pixel(rig, 7, y + 1), !_i && y && y % 4 == 0 ? y - 1 : y);
    rig_destroy(rig);
}

TEST(a_copy_between_depths_moves_the_common_bits) {
    struct rig *rig = rig_create(RIG_PLAIN);
    rig_upload(rig, 0, RIG_WIDTH, PSMCT32, (struct gs_rect){0, 0, 2, 1}, (u32[]){0x11112222, 0x33334444}, 8);
    copy(rig, PSMCT16, FIELD(TRXPOS_X(1), 1), 1, 1);
    EXPECT_EQ(rig_pixel(rig, 1, 0), 0x33332222);
    rig_destroy(rig);
}

TEST(a_copy_from_the_right_shifts_a_long_row_cleanly) {
    struct rig *rig = rig_create(RIG_PLAIN);
    u32 row[200];
    for (u32 x = 0; x < COUNT_OF(row); x++) row[x] = x;
    rig_upload(rig, 0, RIG_WIDTH, PSMCT32, (struct gs_rect){0, 0, COUNT_OF(row), 1}, row, sizeof row);
    copy(rig, PSMCT32, FIELD(TRXPOS_X(1), 3) | FIELD(TRXPOS_DIRX, 1), COUNT_OF(row), 1);
    for (s32 x = 0; x < (s32)COUNT_OF(row); x++) EXPECT_EQ(rig_pixel(rig, x + 3, 0), x);
    rig_destroy(rig);
}
