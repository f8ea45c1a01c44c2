/* How either console's graphics chip tells a tool what it draws. None of this is guest state. */
#pragma once

#include "src/base/ram.h"

enum { DRAW_VERTEX_CAPACITY = 4, DRAW_FIELD_CAPACITY = 80 };

struct draw_vertex {
    float x, y; /* in pixels of the buffer drawn to, after any offset */
    u32 z;
    u8 rgba[4];
    u8 fog;
    float u, v; /* in texels, after any division by Q */
    float q;
};

/* A piece of drawing state, named as in the hardware's documentation. */
struct draw_field {
    const char *name;
    s64 value;
};

/* One primitive or transfer. Names are string literals. */
struct draw_record {
    const char *kind; /* "point", "line", "triangle", "quad", "sprite", "fill", "upload" or "copy" */
    unsigned path;    /* the GIF path, 1 to 3; 0 on the PS1 */
    u32 pc;           /* the guest instruction that started the DMA or wrote the command */
    bool textured;
    bool wrote_probe; /* it stored to the pixel that holds the byte at `probe`, changed or not */
    unsigned vertex_count, field_count;
    struct draw_vertex vertices[DRAW_VERTEX_CAPACITY];
    struct draw_field fields[DRAW_FIELD_CAPACITY];
};

struct draw_log {
    /* Set by the chip. */
    struct ram *memory;
    void *chip;
    /* The offset in `memory` of the pixel that the picture shows at (x, y). False if it shows none. */
    bool (*locate)(void *chip, u32 x, u32 y, u32 *offset);

    /* Set by a tool. While `drawn` is NULL the chip builds no records. It is called once the draw
     * has reached memory. */
    void *context;
    void (*drawn)(void *context, const struct draw_record *record);
    bool probing;
    u32 probe; /* an offset that `locate` gave */
};

static inline void draw_record_add(struct draw_record *record, const char *name, s64 value) {
    if (record->field_count < DRAW_FIELD_CAPACITY)
        record->fields[record->field_count++] = (struct draw_field){name, value};
}
