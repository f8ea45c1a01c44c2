/* UNPACK's formats, masks, modes and write cycles. */
#include "src/ps2/vif/unpack.h"

enum { CODE_UNSIGNED = 14, CODE_ADDS_TOPS = 15, CODE_MASKED = 28 };

/* A format is the number of elements less one, in two bits, then their width: 32, 16, 8 or 5 bits. */
enum { FORMAT_V4_5 = 15 };

enum unpack_mode { MODE_NORMAL, MODE_OFFSET, MODE_DIFFERENCE, MODE_SET_ROW };
enum mask_choice { MASK_DATA, MASK_ROW, MASK_COLUMN, MASK_PROTECT };

static unsigned format_of(u32 code) {
    return bits(code, 24, 4);
}

ALWAYS_INLINE unsigned element_size(unsigned format) {
    return 4 >> format % 4;
}

ALWAYS_INLINE unsigned vector_size(unsigned format) {
    return format == FORMAT_V4_5 ? 2 : (format / 4 + 1) * element_size(format);
}

bool unpack_code_is_valid(u32 code) {
    return vector_size(format_of(code)) != 0;
}

void unpack_begin(struct unpack *unpack, u32 code, u32 tops) {
    *unpack = (struct unpack){
        .code = code,
        .remaining = bits(code, 16, 8) ?: LONGEST_UNPACK,
        .address = bits(code, 0, 10) + (bit(code, CODE_ADDS_TOPS) ? tops : 0),
    };
}

/* The compiler keeps this in one of the host's vector registers. */
typedef u32 u32x4 __attribute__((vector_size(16)));

/* Sign-extended. */
ALWAYS_INLINE u32 element(const u8 *data, unsigned size) {
    return size == 4 ? load_u32(data) : (u32)(size == 2 ? (s16)load_u16(data) : (s8)*data);
}

ALWAYS_INLINE u32x4 four_elements(const u8 *data, unsigned size) {
    union {
        u32x4 words;
        s16 halves __attribute__((vector_size(8)));
        s8 bytes __attribute__((vector_size(4)));
    } packed;
    memcpy(&packed, data, 4 * size);
    if (size == 1) packed.halves = __builtin_convertvector(packed.bytes, __typeof__(packed.halves));
    return size == 4 ? packed.words : __builtin_convertvector(packed.halves, u32x4);
}

/* Measured: two elements are repeated, and the fourth after three is whatever follows them in the same
 * quadword of the stream. `next` points at that, or is NULL. */
ALWAYS_INLINE u32x4 expand(unsigned format, bool is_unsigned, const u8 *data, const u8 *next) {
    if (format == FORMAT_V4_5) {
        u32 colour = load_u16(data);
        return (u32x4){bits(colour, 0, 5) << 3, bits(colour, 5, 5) << 3, bits(colour, 10, 5) << 3,
                       bits(colour, 15, 1) << 7};
    }
    unsigned size = element_size(format), count = format / 4 + 1;
    u32 kept = is_unsigned ? UINT32_MAX >> (32 - 8 * size) : UINT32_MAX;
    if (count == 4) return four_elements(data, size) & kept;
    u32 x = element(data, size), y = element(data + 1 % count * size, size);
    if (count < 3) return (u32x4){x, y, x, y} & kept;
    return (u32x4){x, y, element(data + 2 * size, size), next ? element(next, size) : 0} & kept;
}

/* All ones in the lanes for which a line of the mask, which has two bits for each, makes this choice. */
ALWAYS_INLINE u32x4 lanes_with(u32 line, enum mask_choice choice) {
    const u32x4 lowest_bits = {1, 1 << 2, 1 << 4, 1 << 6};
    return (u32x4)((line & lowest_bits * 3) == lowest_bits * (u32)choice);
}

/* A filling write has no `vector`. That its unmasked lanes take the row is a guess. */
ALWAYS_INLINE void write_masked(const struct unpack *unpack, struct unpack_registers *registers, quadword *to,
                                const u32x4 *vector) {
    unsigned line = MIN(unpack->position, 3u);
    u32 mask = bit(unpack->code, CODE_MASKED) ? registers->mask >> 8 * line : 0;
    enum unpack_mode mode = format_of(unpack->code) == FORMAT_V4_5 || !vector ? MODE_NORMAL : registers->mode;
    u32x4 row, old, is_data = lanes_with(mask, MASK_DATA);
    memcpy(&row, registers->row, sizeof row);
    memcpy(&old, to, sizeof old);

    u32x4 data = vector ? *vector : row;
    if (mode == MODE_OFFSET || mode == MODE_DIFFERENCE) data += row;
    if (mode == MODE_DIFFERENCE || mode == MODE_SET_ROW) {
        row = (data & is_data) | (row & ~is_data);
        memcpy(registers->row, &row, sizeof row);
    }
    u32x4 written = (data & is_data) | (row & lanes_with(mask, MASK_ROW)) |
                    (registers->column[line] & lanes_with(mask, MASK_COLUMN)) |
                    (old & lanes_with(mask, MASK_PROTECT));
    memcpy(to, &written, sizeof written);
}

/* Vector `index` of whole ones at `data`, which has `size` bytes. */
ALWAYS_INLINE u32x4 read_vector(unsigned format, bool is_unsigned, const u8 *data, size_t size,
                                size_t index) {
    const u8 *source = data + index * vector_size(format), *next = source + vector_size(format);
    bool is_followed = (size_t)(data + size - next) % sizeof(quadword) >= element_size(format);
    return expand(format, is_unsigned, source, is_followed ? next : NULL);
}

/* The usual UNPACK has no mask or mode, and writes at even steps. Returns that step, or else 0. */
static u32 even_step(const struct unpack *unpack, const struct unpack_registers *registers) {
    const u32 read_length = bits(registers->cycle, 0, 8), write_length = bits(registers->cycle, 8, 8);
    if (bit(unpack->code, CODE_MASKED) || registers->mode != MODE_NORMAL || unpack->position >= write_length)
        return 0;
    return write_length == 1 ? read_length : read_length == write_length;
}

/* Unpacks as many whole vectors as there are. Returns the bytes used. */
ALWAYS_INLINE size_t unpack_evenly(unsigned format, struct unpack *unpack, u32 cycle, u32 step,
                                   struct unpack_memory memory, const u8 *data, size_t size) {
    const bool is_unsigned = bit(unpack->code, CODE_UNSIGNED);
    const u32 count = (u32)MIN(unpack->remaining, size / vector_size(format));
    u32 address = unpack->address;
    for (u32 i = 0; i < count; i++, address += step) {
        u32x4 vector = read_vector(format, is_unsigned, data, size, i);
        memcpy(&memory.quadwords[address & memory.address_mask], &vector, sizeof vector);
    }
    unpack->remaining -= count;
    unpack->address = address;
    unpack->position = (unpack->position + count) % bits(cycle, 8, 8);
    return count * vector_size(format);
}

/* Unpacks as many whole vectors as there are, up to the next filling write. Returns the bytes used. */
ALWAYS_INLINE size_t unpack_whole(unsigned format, struct unpack *unpack, struct unpack_registers *registers,
                                  struct unpack_memory memory, const u8 *data, size_t size) {
    const u32 cycle = registers->cycle, read_length = bits(cycle, 0, 8), step = even_step(unpack, registers);
    if (step) return unpack_evenly(format, unpack, cycle, step, memory, data, size);
    const bool is_unsigned = bit(unpack->code, CODE_UNSIGNED);
    const bool plain = !bit(unpack->code, CODE_MASKED) && registers->mode == MODE_NORMAL;
    /* A copy, which the compiler knows that the writes cannot reach. */
    struct unpack at = {unpack->code, unpack->remaining, unpack->address, unpack->position};
    size_t count = 0;
    for (; at.remaining && at.position < read_length && count < size / vector_size(format); at.remaining--) {
        u32x4 vector = read_vector(format, is_unsigned, data, size, count++);
        quadword *to = &memory.quadwords[at.address & memory.address_mask];
        if (plain) memcpy(to, &vector, sizeof vector);
        else write_masked(&at, registers, to, &vector);
        unpack_advance(&at, cycle);
    }
    unpack->remaining = at.remaining;
    unpack->address = at.address;
    unpack->position = at.position;
    return count * vector_size(format);
}

/* Returns the bytes used. */
ALWAYS_INLINE size_t unpack_format(unsigned format, struct unpack *unpack, struct unpack_registers *registers,
                                   struct unpack_memory memory, const u8 *data, size_t size) {
    size_t used = 0;
    for (;; unpack->remaining--) {
        if (!unpack->partial.size)
            used += unpack_whole(format, unpack, registers, memory, data + used, size - used);
        if (!unpack->remaining) return used;

        /* What is left is a filling write, or a vector that is split between two pieces of data. */
        quadword *to = &memory.quadwords[unpack->address & memory.address_mask];
        bool is_filling = unpack->position >= bits(registers->cycle, 0, 8);
        u32x4 vector = {0};
        if (!is_filling) {
            used += partial_fill(&unpack->partial, vector_size(format), data + used, size - used);
            if (unpack->partial.size < vector_size(format)) return used;
            unpack->partial.size = 0;
            bool followed = (size - used) % sizeof(quadword) >= element_size(format);
            vector = expand(format, bit(unpack->code, CODE_UNSIGNED), unpack->partial.bytes,
                            followed ? data + used : NULL);
        }
        write_masked(unpack, registers, to, is_filling ? NULL : &vector);
        unpack_advance(unpack, registers->cycle);
    }
}

size_t unpack_continue(struct unpack *unpack, struct unpack_registers *registers, struct unpack_memory memory,
                       const u32 *words, size_t count) {
    const u8 *data = (const u8 *)words;
    size_t size = count * sizeof *words, used = 0;
#define FORMAT(n) \
    case n: used = unpack_format(n, unpack, registers, memory, data, size); break;
    /* clang-format off */
    switch (format_of(unpack->code)) {
        FORMAT(0)  FORMAT(1)  FORMAT(2)
        FORMAT(4)  FORMAT(5)  FORMAT(6)
        FORMAT(8)  FORMAT(9)  FORMAT(10)
        FORMAT(12) FORMAT(13) FORMAT(14) FORMAT(FORMAT_V4_5)
    default: unpack->remaining = 0;
    }
    /* clang-format on */
    return align_up(used, sizeof *words) / sizeof *words;
}

void unpack_state(struct unpack *unpack, struct unpack_registers *registers, struct state *state) {
    STATE_FIELD(state, "cycle", registers->cycle);
    STATE_INDEX(state, "mode", registers->mode, MODE_SET_ROW + 1);
    STATE_FIELD(state, "mask", registers->mask);
    STATE_FIELD(state, "row", registers->row);
    STATE_FIELD(state, "column", registers->column);
    STATE_FIELD(state, "code", unpack->code);
    STATE_INDEX(state, "remaining", unpack->remaining, LONGEST_UNPACK + 1);
    STATE_FIELD(state, "address", unpack->address);
    STATE_INDEX(state, "position", unpack->position, LONGEST_UNPACK);
    partial_state(&unpack->partial, state);
}
