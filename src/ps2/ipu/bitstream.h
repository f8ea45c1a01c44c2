/* The IPU's input: its FIFO, and the two quadwords that it is reading. */
#pragma once

#include "src/base/types.h"

enum { IPU_FIFO_SIZE = 8, BITSTREAM_HELD = 2, BITSTREAM_CAPACITY = IPU_FIFO_SIZE + BITSTREAM_HELD };
enum { QUADWORD_BITS = 128 };

struct bitstream {
    quadword quadwords[BITSTREAM_CAPACITY];
    u32 count;
    u32 position; /* in bits, within the first quadword */
};

/* Decoding goes in steps of at most 32 bits, and waits before any for which it does not have them. */
static inline bool bitstream_is_ready(const struct bitstream *stream) {
    return stream->position + 32 <= stream->count * QUADWORD_BITS;
}

static inline u32 bitstream_peek(const struct bitstream *stream) {
    u64 bytes = load_u64((const u8 *)stream->quadwords + stream->position / 8);
    return (u32)(__builtin_bswap64(bytes) << stream->position % 8 >> 32);
}

static inline void bitstream_skip(struct bitstream *stream, unsigned count) {
    stream->position += count;
    if (stream->position < QUADWORD_BITS) return;
    stream->position -= QUADWORD_BITS;
    memmove(stream->quadwords, stream->quadwords + 1, sizeof stream->quadwords - sizeof(quadword));
    stream->count--;
}

/* 0 to 32 bits. */
static inline u32 bitstream_take(struct bitstream *stream, unsigned count) {
    u32 value = (u32)((u64)bitstream_peek(stream) << count >> 32);
    bitstream_skip(stream, count);
    return value;
}
