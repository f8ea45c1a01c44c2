/* The variable-length codes of ISO/IEC 13818-2, annex B. */
#include "src/ps2/ipu/vlc.h"

#define RUN(zeros, level) ((zeros) << VLC_RUN_SHIFT | (level))

/* B-1 */
static const struct vlc_code address_increments[] = {
    {0x01, 1, 1},
    {0x03, 3, 2},
    {0x02, 3, 3},
    {0x03, 4, 4},
    {0x02, 4, 5},
    {0x03, 5, 6},
    {0x02, 5, 7},
    {0x07, 7, 8},
    {0x06, 7, 9},
    {0x0b, 8, 10},
    {0x0a, 8, 11},
    {0x09, 8, 12},
    {0x08, 8, 13},
    {0x07, 8, 14},
    {0x06, 8, 15},
    {0x17, 10, 16},
    {0x16, 10, 17},
    {0x15, 10, 18},
    {0x14, 10, 19},
    {0x13, 10, 20},
    {0x12, 10, 21},
    {0x23, 11, 22},
    {0x22, 11, 23},
    {0x21, 11, 24},
    {0x20, 11, 25},
    {0x1f, 11, 26},
    {0x1e, 11, 27},
    {0x1d, 11, 28},
    {0x1c, 11, 29},
    {0x1b, 11, 30},
    {0x1a, 11, 31},
    {0x19, 11, 32},
    {0x18, 11, 33},
    {0x0f, 11, VLC_STUFFING},
    {0x08, 11, VLC_ADDRESS_ESCAPE},
};

/* B-2 */
static const struct vlc_code i_types[] = {
    {0x01, 1, MB_INTRA},
    {0x01, 2, MB_INTRA | MB_QUANTISED},
};

/* B-3 */
static const struct vlc_code p_types[] = {
    {0x01, 1, MB_CODED | MB_FORWARD},
    {0x01, 2, MB_CODED},
    {0x01, 3, MB_FORWARD},
    {0x03, 5, MB_INTRA},
    {0x02, 5, MB_CODED | MB_FORWARD | MB_QUANTISED},
    {0x01, 5, MB_CODED | MB_QUANTISED},
    {0x01, 6, MB_INTRA | MB_QUANTISED},
};

/* B-4 */
static const struct vlc_code b_types[] = {
    {0x03, 2, MB_CODED | MB_BACKWARD | MB_FORWARD},
    {0x02, 2, MB_BACKWARD | MB_FORWARD},
    {0x03, 3, MB_CODED | MB_BACKWARD},
    {0x02, 3, MB_BACKWARD},
    {0x03, 4, MB_CODED | MB_FORWARD},
    {0x02, 4, MB_FORWARD},
    {0x03, 5, MB_INTRA},
    {0x02, 5, MB_CODED | MB_BACKWARD | MB_FORWARD | MB_QUANTISED},
    {0x03, 6, MB_CODED | MB_FORWARD | MB_QUANTISED},
    {0x02, 6, MB_CODED | MB_BACKWARD | MB_QUANTISED},
    {0x01, 6, MB_INTRA | MB_QUANTISED},
};

/* For the DC-only pictures of MPEG-1 */
static const struct vlc_code d_types[] = {
    {0x01, 1, MB_INTRA},
};

/* B-9 */
static const struct vlc_code patterns[] = {
    {0x07, 3, 0x3c}, {0x0d, 4, 0x04}, {0x0c, 4, 0x08}, {0x0b, 4, 0x10}, {0x0a, 4, 0x20}, {0x13, 5, 0x0c},
    {0x12, 5, 0x30}, {0x11, 5, 0x14}, {0x10, 5, 0x28}, {0x0f, 5, 0x1c}, {0x0e, 5, 0x2c}, {0x0d, 5, 0x34},
    {0x0c, 5, 0x38}, {0x0b, 5, 0x01}, {0x0a, 5, 0x3d}, {0x09, 5, 0x02}, {0x08, 5, 0x3e}, {0x0f, 6, 0x18},
    {0x0e, 6, 0x24}, {0x0d, 6, 0x03}, {0x0c, 6, 0x3f}, {0x17, 7, 0x05}, {0x16, 7, 0x09}, {0x15, 7, 0x11},
    {0x14, 7, 0x21}, {0x13, 7, 0x06}, {0x12, 7, 0x0a}, {0x11, 7, 0x12}, {0x10, 7, 0x22}, {0x1f, 8, 0x07},
    {0x1e, 8, 0x0b}, {0x1d, 8, 0x13}, {0x1c, 8, 0x23}, {0x1b, 8, 0x0d}, {0x1a, 8, 0x31}, {0x19, 8, 0x15},
    {0x18, 8, 0x29}, {0x17, 8, 0x0e}, {0x16, 8, 0x32}, {0x15, 8, 0x16}, {0x14, 8, 0x2a}, {0x13, 8, 0x0f},
    {0x12, 8, 0x33}, {0x11, 8, 0x17}, {0x10, 8, 0x2b}, {0x0f, 8, 0x19}, {0x0e, 8, 0x25}, {0x0d, 8, 0x1a},
    {0x0c, 8, 0x26}, {0x0b, 8, 0x1d}, {0x0a, 8, 0x2d}, {0x09, 8, 0x35}, {0x08, 8, 0x39}, {0x07, 8, 0x1e},
    {0x06, 8, 0x2e}, {0x05, 8, 0x36}, {0x04, 8, 0x3a}, {0x07, 9, 0x1f}, {0x06, 9, 0x2f}, {0x05, 9, 0x37},
    {0x04, 9, 0x3b}, {0x03, 9, 0x1b}, {0x02, 9, 0x27}, {0x01, 9, 0x00},
};

/* B-10 */
static const struct vlc_code motion_codes[] = {
    {0x01, 1, 0},   {0x03, 3, -1},   {0x02, 3, 1},   {0x03, 4, -2},   {0x02, 4, 2},   {0x03, 5, -3},
    {0x02, 5, 3},   {0x07, 7, -4},   {0x06, 7, 4},   {0x0b, 8, -5},   {0x0a, 8, 5},   {0x09, 8, -6},
    {0x08, 8, 6},   {0x07, 8, -7},   {0x06, 8, 7},   {0x17, 10, -8},  {0x16, 10, 8},  {0x15, 10, -9},
    {0x14, 10, 9},  {0x13, 10, -10}, {0x12, 10, 10}, {0x23, 11, -11}, {0x22, 11, 11}, {0x21, 11, -12},
    {0x20, 11, 12}, {0x1f, 11, -13}, {0x1e, 11, 13}, {0x1d, 11, -14}, {0x1c, 11, 14}, {0x1b, 11, -15},
    {0x1a, 11, 15}, {0x19, 11, -16}, {0x18, 11, 16},
};

/* B-11 */
static const struct vlc_code dual_prime_vectors[] = {
    {0x00, 1, 0},
    {0x03, 2, -1},
    {0x02, 2, 1},
};

/* B-12 */
static const struct vlc_code luminance_sizes[] = {
    {0x01, 2, 2}, {0x00, 2, 1}, {0x06, 3, 4}, {0x05, 3, 3}, {0x04, 3, 0},   {0x0e, 4, 5},
    {0x1e, 5, 6}, {0x3e, 6, 7}, {0x7e, 7, 8}, {0xfe, 8, 9}, {0x1ff, 9, 11}, {0x1fe, 9, 10},
};

/* B-13 */
static const struct vlc_code chrominance_sizes[] = {
    {0x02, 2, 2}, {0x01, 2, 1}, {0x00, 2, 0}, {0x06, 3, 3},  {0x0e, 4, 4},    {0x1e, 5, 5},
    {0x3e, 6, 6}, {0x7e, 7, 7}, {0xfe, 8, 8}, {0x1fe, 9, 9}, {0x3ff, 10, 11}, {0x3fe, 10, 10},
};

/* B-14, without the sign bit and the codes that B-15 shares */
static const struct vlc_code coefficients[] = {
    {0x03, 2, RUN(0, 1)},   {0x02, 2, VLC_END_OF_BLOCK}, {0x03, 3, RUN(1, 1)},   {0x05, 4, RUN(2, 1)},
    {0x04, 4, RUN(0, 2)},   {0x07, 5, RUN(3, 1)},        {0x06, 5, RUN(4, 1)},   {0x05, 5, RUN(0, 3)},
    {0x07, 6, RUN(5, 1)},   {0x06, 6, RUN(1, 2)},        {0x05, 6, RUN(6, 1)},   {0x04, 6, RUN(7, 1)},
    {0x01, 6, VLC_ESCAPE},  {0x07, 7, RUN(8, 1)},        {0x06, 7, RUN(0, 4)},   {0x05, 7, RUN(9, 1)},
    {0x04, 7, RUN(2, 2)},   {0x27, 8, RUN(10, 1)},       {0x26, 8, RUN(0, 5)},   {0x25, 8, RUN(1, 3)},
    {0x24, 8, RUN(3, 2)},   {0x23, 8, RUN(11, 1)},       {0x22, 8, RUN(12, 1)},  {0x21, 8, RUN(0, 6)},
    {0x20, 8, RUN(13, 1)},  {0x0f, 10, RUN(4, 2)},       {0x0e, 10, RUN(14, 1)}, {0x0d, 10, RUN(15, 1)},
    {0x0c, 10, RUN(1, 4)},  {0x0b, 10, RUN(2, 3)},       {0x0a, 10, RUN(0, 7)},  {0x09, 10, RUN(5, 2)},
    {0x08, 10, RUN(16, 1)},
};

/* B-15, likewise */
static const struct vlc_code intra_coefficients[] = {
    {0x02, 2, RUN(0, 1)},        {0x06, 3, RUN(0, 2)},   {0x02, 3, RUN(1, 1)},  {0x07, 4, RUN(0, 3)},
    {0x06, 4, VLC_END_OF_BLOCK}, {0x1d, 5, RUN(0, 5)},   {0x1c, 5, RUN(0, 4)},  {0x07, 5, RUN(3, 1)},
    {0x06, 5, RUN(1, 2)},        {0x05, 5, RUN(2, 1)},   {0x07, 6, RUN(5, 1)},  {0x06, 6, RUN(4, 1)},
    {0x05, 6, RUN(0, 6)},        {0x04, 6, RUN(0, 7)},   {0x01, 6, VLC_ESCAPE}, {0x7c, 7, RUN(0, 9)},
    {0x7b, 7, RUN(0, 8)},        {0x7a, 7, RUN(10, 1)},  {0x79, 7, RUN(1, 3)},  {0x78, 7, RUN(9, 1)},
    {0x07, 7, RUN(2, 2)},        {0x06, 7, RUN(6, 1)},   {0x05, 7, RUN(8, 1)},  {0x04, 7, RUN(7, 1)},
    {0xff, 8, RUN(0, 15)},       {0xfe, 8, RUN(0, 14)},  {0xfd, 8, RUN(4, 2)},  {0xfc, 8, RUN(2, 3)},
    {0xfb, 8, RUN(0, 13)},       {0xfa, 8, RUN(0, 12)},  {0x27, 8, RUN(1, 4)},  {0x26, 8, RUN(3, 2)},
    {0x25, 8, RUN(12, 1)},       {0x24, 8, RUN(13, 1)},  {0x23, 8, RUN(0, 10)}, {0x22, 8, RUN(0, 11)},
    {0x21, 8, RUN(11, 1)},       {0x20, 8, RUN(1, 5)},   {0x07, 9, RUN(15, 1)}, {0x05, 9, RUN(14, 1)},
    {0x04, 9, RUN(5, 2)},        {0x0d, 10, RUN(16, 1)}, {0x0c, 10, RUN(2, 4)},
};

/* The codes of 12 bits and more that both use */
static const struct vlc_code long_coefficients[] = {
    {0x1f, 12, RUN(17, 1)}, {0x1e, 12, RUN(6, 2)},  {0x1d, 12, RUN(0, 8)},  {0x1c, 12, RUN(3, 3)},
    {0x1b, 12, RUN(1, 5)},  {0x1a, 12, RUN(18, 1)}, {0x19, 12, RUN(19, 1)}, {0x18, 12, RUN(0, 9)},
    {0x17, 12, RUN(20, 1)}, {0x16, 12, RUN(21, 1)}, {0x15, 12, RUN(7, 2)},  {0x14, 12, RUN(2, 4)},
    {0x13, 12, RUN(0, 10)}, {0x12, 12, RUN(4, 3)},  {0x11, 12, RUN(8, 2)},  {0x10, 12, RUN(0, 11)},
    {0x1f, 13, RUN(22, 1)}, {0x1e, 13, RUN(23, 1)}, {0x1d, 13, RUN(24, 1)}, {0x1c, 13, RUN(25, 1)},
    {0x1b, 13, RUN(26, 1)}, {0x1a, 13, RUN(0, 12)}, {0x19, 13, RUN(0, 13)}, {0x18, 13, RUN(0, 14)},
    {0x17, 13, RUN(0, 15)}, {0x16, 13, RUN(1, 6)},  {0x15, 13, RUN(1, 7)},  {0x14, 13, RUN(2, 5)},
    {0x13, 13, RUN(3, 4)},  {0x12, 13, RUN(5, 3)},  {0x11, 13, RUN(9, 2)},  {0x10, 13, RUN(10, 2)},
    {0x1f, 14, RUN(0, 16)}, {0x1e, 14, RUN(0, 17)}, {0x1d, 14, RUN(0, 18)}, {0x1c, 14, RUN(0, 19)},
    {0x1b, 14, RUN(0, 20)}, {0x1a, 14, RUN(0, 21)}, {0x19, 14, RUN(0, 22)}, {0x18, 14, RUN(0, 23)},
    {0x17, 14, RUN(0, 24)}, {0x16, 14, RUN(0, 25)}, {0x15, 14, RUN(0, 26)}, {0x14, 14, RUN(0, 27)},
    {0x13, 14, RUN(0, 28)}, {0x12, 14, RUN(0, 29)}, {0x11, 14, RUN(0, 30)}, {0x10, 14, RUN(0, 31)},
    {0x1f, 15, RUN(1, 8)},  {0x1e, 15, RUN(1, 9)},  {0x1d, 15, RUN(1, 10)}, {0x1c, 15, RUN(1, 11)},
    {0x1b, 15, RUN(1, 12)}, {0x1a, 15, RUN(1, 13)}, {0x19, 15, RUN(1, 14)}, {0x18, 15, RUN(0, 32)},
    {0x17, 15, RUN(0, 33)}, {0x16, 15, RUN(0, 34)}, {0x15, 15, RUN(0, 35)}, {0x14, 15, RUN(0, 36)},
    {0x13, 15, RUN(0, 37)}, {0x12, 15, RUN(0, 38)}, {0x11, 15, RUN(0, 39)}, {0x10, 15, RUN(0, 40)},
    {0x1f, 16, RUN(27, 1)}, {0x1e, 16, RUN(28, 1)}, {0x1d, 16, RUN(29, 1)}, {0x1c, 16, RUN(30, 1)},
    {0x1b, 16, RUN(31, 1)}, {0x1a, 16, RUN(11, 2)}, {0x19, 16, RUN(12, 2)}, {0x18, 16, RUN(13, 2)},
    {0x17, 16, RUN(14, 2)}, {0x16, 16, RUN(15, 2)}, {0x15, 16, RUN(16, 2)}, {0x14, 16, RUN(6, 3)},
    {0x13, 16, RUN(1, 15)}, {0x12, 16, RUN(1, 16)}, {0x11, 16, RUN(1, 17)}, {0x10, 16, RUN(1, 18)},
};

static void enter(struct vlc_table *table, const struct vlc_code *codes, size_t count) {
    for (const struct vlc_code *code = codes; code < codes + count; code++) {
        u32 spare = VLC_LONGEST - code->length, first = (u32)code->bits << spare;
        for (u32 i = vlc_index(first); i <= vlc_index(first | ((1u << spare) - 1)); i++)
            table->entries[i] = (struct vlc_entry){code->value, code->length};
    }
}

void vlc_build(struct vlc_table tables[VLC_TABLE_COUNT]) {
#define ENTER(table, codes) enter(&tables[table], codes, COUNT_OF(codes))
    ENTER(VLC_ADDRESS_INCREMENTS, address_increments);
    ENTER(VLC_I_TYPES, i_types);
    ENTER(VLC_P_TYPES, p_types);
    ENTER(VLC_B_TYPES, b_types);
    ENTER(VLC_D_TYPES, d_types);
    ENTER(VLC_PATTERNS, patterns);
    ENTER(VLC_MOTION_CODES, motion_codes);
    ENTER(VLC_DUAL_PRIME_VECTORS, dual_prime_vectors);
    ENTER(VLC_LUMINANCE_SIZES, luminance_sizes);
    ENTER(VLC_CHROMINANCE_SIZES, chrominance_sizes);
    ENTER(VLC_COEFFICIENTS, coefficients);
    ENTER(VLC_INTRA_COEFFICIENTS, intra_coefficients);
    ENTER(VLC_COEFFICIENTS, long_coefficients);
    ENTER(VLC_INTRA_COEFFICIENTS, long_coefficients);
}
