/* The two read circuits and their merge. The picture is the area that the circuits cover, at the finer
 * of their magnifications, with every line of both fields: a buffer that holds one field has its lines
 * doubled. */
#include "gs/ps2/chip.h"

enum { BLANK_WIDTH = 640, BLANK_HEIGHT = 448, BLANK_HEIGHT_PAL = 512, PICTURE_SIZE_LIMIT = 2048 };

/* One axis of a circuit or of the picture, in video clocks or lines. */
struct extent {
    u32 start, length;
    u32 pixel_size;
};

struct circuit {
    bool enabled;
    u8 psm; /* as the guest gave it */
    struct gs_buffer buffer;
    u32 source_x, source_y;
    struct extent x, y;
};

struct display {
    struct circuit circuits[2];
    struct extent x, y;
    u32 width, height;
    u32 background;
    bool has_fixed_alpha;
    u32 alpha;
};

static u64 display_register(const u64 *registers, enum gs_privileged offset) {
    return registers[offset / GS_REGISTER_SPACING];
}

static struct circuit decode_circuit(const u64 *registers, unsigned index) {
    u64 source = display_register(registers, index ? GS_DISPFB2 : GS_DISPFB1);
    u64 area = display_register(registers, index ? GS_DISPLAY2 : GS_DISPLAY1);
    u64 smode2 = display_register(registers, GS_SMODE2);
    u32 doubling = bits(smode2, SMODE2_INT) && bits(smode2, SMODE2_FFMD) ? 2 : 1;
    return (struct circuit){
        .enabled = bits(display_register(registers, GS_PMODE), PMODE_EN(index)) && bits(area, DISPLAY_DW),
        .psm = (u8)bits(source, DISPFB_PSM),
        .buffer = gs_buffer(bits(source, DISPFB_FBP) * GS_PAGE_BLOCKS, bits(source, DISPFB_FBW),
                            bits(source, DISPFB_PSM)),
        .source_x = bits(source, DISPFB_DBX),
        .source_y = bits(source, DISPFB_DBY),
        .x = {bits(area, DISPLAY_DX), bits(area, DISPLAY_DW) + 1, bits(area, DISPLAY_MAGH) + 1},
        .y = {bits(area, DISPLAY_DY), bits(area, DISPLAY_DH) + 1, (bits(area, DISPLAY_MAGV) + 1) * doubling},
    };
}

static struct extent extent_union(struct extent a, struct extent b) {
    u32 start = MIN(a.start, b.start), end = MAX(a.start + a.length, b.start + b.length);
    return (struct extent){start, end - start, MIN(a.pixel_size, b.pixel_size)};
}

static u32 extent_pixels(struct extent extent) {
    return MIN((extent.length + extent.pixel_size - 1) / extent.pixel_size, PICTURE_SIZE_LIMIT);
}

static struct display decode_display(const u64 *registers) {
    u64 pmode = display_register(registers, GS_PMODE);
    struct display display = {
        .circuits = {decode_circuit(registers, 0), decode_circuit(registers, 1)},
        .background = (u32)display_register(registers, GS_BGCOLOR),
        .has_fixed_alpha = bits(pmode, PMODE_MMOD),
        .alpha = bits(pmode, PMODE_ALP),
    };
    struct circuit *front = &display.circuits[0], *back = &display.circuits[1];
    if (bits(pmode, PMODE_SLBG)) back->enabled = false;
    if (front->enabled || back->enabled) {
        display.x = extent_union((front->enabled ? front : back)->x, (back->enabled ? back : front)->x);
        display.y = extent_union((front->enabled ? front : back)->y, (back->enabled ? back : front)->y);
        display.y.pixel_size = 1;
    } else {
        bool is_pal = bits(display_register(registers, GS_SMODE1), SMODE1_CMOD) == GS_MODE_PAL;
        display.x = (struct extent){0, BLANK_WIDTH, 1};
        display.y = (struct extent){0, is_pal ? BLANK_HEIGHT_PAL : BLANK_HEIGHT, 1};
    }
    display.width = extent_pixels(display.x);
    display.height = extent_pixels(display.y);
    return display;
}

/* Which of a circuit's pixels lies at the picture's pixel `position`. False if none does. */
static bool source_pixel(struct extent circuit, struct extent picture, u32 position, u32 *pixel) {
    u32 distance = picture.start + position * picture.pixel_size - circuit.start;
    *pixel = distance / circuit.pixel_size;
    return distance < circuit.length;
}

/* Goes in fours, which the compiler does at once. A line has room for a whole last group. */
ALWAYS_INLINE void widen_pixels(unsigned depth, u32 *pixels, u32 count) {
    for (u32 *group = pixels; group < pixels + count; group += 4)
        for (unsigned i = 0; i < 4; i++) group[i] = gs_frame_colour(depth, group[i]);
}

/* Reads a circuit's part of one line as RGBA, and returns which part that is. */
static struct span read_line(const struct gs *gs, const struct display *display,
                             const struct circuit *circuit, u32 y, u32 *colours) {
    u32 row, column;
    if (!circuit->enabled || !source_pixel(circuit->y, display->y, y, &row)) return (struct span){0, 0};
    u32 step = display->x.pixel_size, lead = circuit->x.start - display->x.start;
    u32 left = MIN((lead + step - 1) / step, display->width);
    u32 right = MIN((lead + circuit->x.length + step - 1) / step, display->width);
    gs_read_row(gs_words(gs), &circuit->buffer, circuit->source_x, circuit->source_y + row, right - left,
                colours + left);
    if (circuit->buffer.depth == 24 && !display->has_fixed_alpha)
        widen_pixels(24, colours + left, right - left);
    if (circuit->buffer.depth == 16) widen_pixels(16, colours + left, right - left);
    /* Stretched in place, from the right. */
    for (u32 x = right; circuit->x.pixel_size != step && x-- > left;)
        if (source_pixel(circuit->x, display->x, x, &column)) colours[x] = colours[left + column];
    return (struct span){(s32)left, (s32)right};
}

/* Four pixels, or two channels of each. */
typedef u32 pixel_group __attribute__((vector_size(16)));
typedef u16 channel_group __attribute__((vector_size(16)));

/* (front * alpha + back * (255 - alpha)) / 255, to the nearest. */
static channel_group mix_channels(channel_group front, channel_group back, channel_group alpha) {
    channel_group sum = front * alpha + back * (255 - alpha) + 128;
    return (sum + (sum >> 8)) >> 8;
}

static pixel_group mix_pixels(const struct display *display, pixel_group front, pixel_group back) {
    /* A pixel's own alpha is opaque from 0x80 up. */
    pixel_group alpha = (front >> 24 << 1 | -(front >> 31)) & 0xff;
    if (display->has_fixed_alpha) alpha = (pixel_group){0} + display->alpha;
    channel_group weights = (channel_group)(alpha | alpha << 16), a = (channel_group)front,
                  b = (channel_group)back;
    return (pixel_group)(mix_channels(a & 0xff, b & 0xff, weights) | mix_channels(a >> 8, b >> 8, weights)
                                                                         << 8);
}

/* Both lines have room for a whole last group, which `front` loses. */
static void merge_line(const struct display *display, struct span span, u32 *front, u32 *back) {
    for (s32 x = span.left; x < span.right; x += 4) {
        pixel_group upper, lower;
        memcpy(&upper, front + x, sizeof upper);
        memcpy(&lower, back + x, sizeof lower);
        upper = mix_pixels(display, upper, lower);
        memcpy(front + x, &upper, sizeof upper);
    }
}

/* Two pixels at a time, with stores that run on into the next pixel. */
static void pack_rgb(const u32 *colours, s32 left, s32 right, u8 *line) {
    typedef u64 pixel_pairs __attribute__((vector_size(16)));
    s32 x = left;
#pragma GCC unroll 4
    for (; x + 4 < right; x += 4) {
        pixel_pairs pairs;
        memcpy(&pairs, colours + x, sizeof pairs);
        pairs = (pairs & 0xffffff) | pairs >> 32 << 24;
        store_u64(line + 3 * x, pairs[0]);
        store_u64(line + 3 * x + 6, pairs[1]);
    }
    for (; x < right; x++) memcpy(line + 3 * x, colours + x, 3);
}

static void fill(u32 *colours, s32 left, s32 right, u32 colour) {
    for (s32 x = left; x < right; x++) colours[x] = colour;
}

struct line_buffers {
    u32 front[PICTURE_SIZE_LIMIT + 4], back[PICTURE_SIZE_LIMIT + 4];
};

static void show_line(const struct gs *gs, const struct display *display, u32 y, struct line_buffers *lines,
                      u8 *rgb) {
    s32 width = (s32)display->width;
    struct span front = read_line(gs, display, &display->circuits[0], y, lines->front);
    bool opaque = display->has_fixed_alpha && display->alpha == 255;
    if (!opaque || front.right - front.left < width) {
        struct span back = read_line(gs, display, &display->circuits[1], y, lines->back);
        fill(lines->back, 0, back.left, display->background);
        fill(lines->back, back.right, width, display->background);
        merge_line(display, front, lines->front, lines->back);
    }
    pack_rgb(lines->back, 0, front.left, rgb);
    pack_rgb(lines->front, front.left, front.right, rgb);
    pack_rgb(lines->back, front.right, width, rgb);
}

static void finish_drawing(struct gs *gs, const struct display *display) {
    for (const struct circuit *circuit = display->circuits; circuit < display->circuits + 2; circuit++) {
        s32 x = (s32)circuit->source_x, y = (s32)circuit->source_y;
        struct gs_rect source = {x, y, x + (s32)display->width, y + (s32)extent_pixels(circuit->y)};
        if (circuit->enabled) renderer_before_read(gs->renderer, &circuit->buffer, source);
    }
}

/* The middle of the left edge's travel, so that a picture whose lines sway does not move as a whole. */
static u32 steady_left_edge(const struct gs *gs) {
    u32 least = UINT32_MAX, most = 0;
    for (u32 i = 0; i < gs->display_change_count; i++) {
        struct display display = decode_display(gs->display_changes[i].registers);
        if (!display.circuits[0].enabled && !display.circuits[1].enabled) continue;
        least = MIN(least, display.x.start);
        most = MAX(most, display.x.start);
    }
    return least <= most ? (least + most) / 2 : 0;
}

/* Other registers' circuits and colours, inside the picture that `frame` describes. */
static struct display reframe(const struct display *frame, const u64 *registers) {
    struct display display = decode_display(registers);
    display.x = frame->x;
    display.y = frame->y;
    display.width = frame->width;
    display.height = frame->height;
    for (struct circuit *circuit = display.circuits; circuit < display.circuits + 2; circuit++) {
        circuit->x.pixel_size = MAX(circuit->x.pixel_size, frame->x.pixel_size);
        if (circuit->x.start >= frame->x.start) continue;
        u32 hidden = MIN(frame->x.start - circuit->x.start, circuit->x.length);
        circuit->source_x += hidden / circuit->x.pixel_size;
        circuit->x.length -= hidden;
        circuit->x.start = frame->x.start;
    }
    return display;
}

static const u64 *registers_at_line(const struct gs *gs, u32 line, u32 *change) {
    while (*change < gs->display_change_count && gs->display_changes[*change].line < line) ++*change;
    return *change < gs->display_change_count ? gs->display_changes[*change].registers
                                              : gs->display_registers;
}

/* The picture as a whole. */
static struct display decode_frame(const struct gs *gs) {
    struct display frame = decode_display(gs->display_registers);
    if (gs_changes_by_line(gs)) frame.x.start = steady_left_edge(gs);
    return frame;
}

/* `change` starts at 0, and moves on as `y` does. */
static struct display decode_line(const struct gs *gs, const struct display *frame, u32 y, u32 *change) {
    return gs_changes_by_line(gs)
               ? reframe(frame, registers_at_line(gs, (frame->y.start + y) >> gs_interlaced(gs), change))
               : *frame;
}

bool gs_show(struct gs *gs, struct picture *picture) {
    struct display frame = decode_frame(gs);
    if (!picture_resize(picture, frame.width, frame.height)) return false;
    if (gs_changes_by_line(gs)) renderer_finish(gs->renderer);
    else finish_drawing(gs, &frame);
    struct line_buffers lines = {0};
    size_t row_size = (size_t)frame.width * 3;
    bool is_blank = !frame.circuits[0].enabled && !frame.circuits[1].enabled && !gs_changes_by_line(gs);
    for (u32 y = 0, change = 0; y < frame.height; y++) {
        u8 *rgb = picture->rgb.items + y * row_size;
        if (is_blank && y > 0) {
            memcpy(rgb, picture->rgb.items, row_size);
            continue;
        }
        struct display display = decode_line(gs, &frame, y, &change);
        show_line(gs, &display, y, &lines, rgb);
    }
    return true;
}

static void check_circuits(struct gs *gs, const u64 *registers) {
    struct display display = decode_display(registers);
    for (const struct circuit *circuit = display.circuits; circuit < display.circuits + 2; circuit++)
        if (circuit->enabled) gs_check_shown_format(gs, circuit->psm);
}

void gs_check_display(struct gs *gs) {
    if (gs_changes_by_line(gs))
        for (u32 i = 0; i < gs->display_change_count; i++)
            check_circuits(gs, gs->display_changes[i].registers);
    check_circuits(gs, gs->display_registers);
}

struct picture_placement gs_picture_placement(const struct gs *gs) {
    struct display frame = decode_frame(gs);
    return (struct picture_placement){frame.x.start, frame.x.pixel_size, frame.y.start};
}

/* Returns the bits of a pixel, or 0 if the circuit shows none of those that are still NOT_SHOWN. */
static unsigned locate_in_circuit(const struct display *display, const struct circuit *circuit,
                                  struct row_samples samples, u32 *offsets) {
    u32 column, row, depth = 0;
    if (!circuit->enabled || !source_pixel(circuit->y, display->y, samples.y, &row)) return 0;
    for (u32 i = 0, x = samples.x; i < samples.count && x < display->width; i++, x += samples.step) {
        if (offsets[i] != NOT_SHOWN || !source_pixel(circuit->x, display->x, x, &column)) continue;
        offsets[i] =
            gs_byte_offset(gs_locate(&circuit->buffer, (circuit->source_x + column) % GS_COORDINATE_LIMIT,
                                     (circuit->source_y + row) % GS_COORDINATE_LIMIT));
        depth = circuit->buffer.depth;
    }
    return depth;
}

unsigned gs_locate_shown(void *chip, struct row_samples samples, u32 *offsets) {
    struct display frame = decode_frame(chip);
    fill(offsets, 0, (s32)samples.count, NOT_SHOWN);
    if (samples.y >= frame.height) return 0;
    struct display display = decode_line(chip, &frame, samples.y, &(u32){0});
    if (display.has_fixed_alpha && display.alpha == 0) display.circuits[0].enabled = false;
    unsigned front = locate_in_circuit(&display, &display.circuits[0], samples, offsets);
    unsigned back = locate_in_circuit(&display, &display.circuits[1], samples, offsets);
    return front ? front : back;
}
