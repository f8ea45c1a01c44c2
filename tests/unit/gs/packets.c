/* GIF packets, events, drawing time and saved states. */
#include "tests/unit/gs/rig.h"

enum { PACKED, REGLIST };

static u64 tag(u32 format, u32 loops, u32 registers, bool ends) {
    return FIELD(GIF_TAG_FLG, format) | FIELD(GIF_TAG_NLOOP, loops) | FIELD(GIF_TAG_NREG, registers) |
           FIELD(GIF_TAG_EOP, ends);
}

static u64 pair(u32 low, u32 high) {
    return low | (u64)high << 32;
}

static u64 csr(const struct rig *rig) {
    return gs_read_privileged(rig->gs, GS_CSR);
}

static void keep_record(void *context, const struct draw_record *record) {
    *(struct draw_record *)context = *record;
}

TEST(packed_data_is_unpacked_and_logged_with_its_origin) {
    struct rig *rig = rig_create(RIG_TUNED);
    struct draw_record record = {0};
    gs_draw_log(rig->gs)->context = &record;
    gs_draw_log(rig->gs)->drawn = keep_record;
    gs_set_origin(rig->gs, GIF_PATH1, 0x100200);
    const u64 packet[] = {tag(PACKED, 1, 5, true) | FIELD(GIF_TAG_PRE, 1) | FIELD(GIF_TAG_PRIM, GS_POINT),
                          0x44f12,
                          pair(0x3f000000, 0x3e800000),
                          0x40000000, /* S 0.5, T 0.25, Q 2 */
                          pair(0x111, 0x222),
                          pair(0x333, 0x444), /* only the low bytes count */
                          UINT64_MAX,
                          UINT64_MAX, /* NOP */
                          pair(32, 48),
                          pair(0xf1234560, 0x7770), /* Z and F are four bits up */
                          pair(64, 48),
                          pair(0, 0x8000), /* ADC */
                          tag(PACKED, 0, 0, true),
                          0};
    EXPECT_EQ(gs_feed(rig->gs, GIF_PATH1, packet, 7), 6);
    EXPECT(rig_pixel(rig, 2, 3) == 0x44332211 && rig_depth(rig, 2, 3) == 0x123456 &&
           rig_pixel(rig, 4, 3) == 0);
    EXPECT(strcmp(record.kind, "point") == 0 && record.path == 1 && record.pc == 0x100200);
    EXPECT(record.vertices[0].fog == 0x77 && record.vertices[0].q == 2 && record.vertices[0].u == 0.25f);
    rig_destroy(rig);
}

TEST(paths_keep_their_places_and_an_odd_register_list_is_padded) {
    struct rig *rig = rig_create(RIG_TUNED);
    const u64 list[] = {tag(REGLIST, 1, 3, false), 0x510, GS_POINT, 0xabc, FIELD(XYZ_X, 16), FIELD(XYZ_X, 32),
                        tag(REGLIST, 0, 0, true),  0};
    EXPECT_EQ(gs_feed(rig->gs, GIF_PATH2, list, 2), 2);
    rig_write(rig, GS_FOGCOL, 0);
    EXPECT(gs_packet_open(rig->gs, GIF_PATH2) && !gs_packet_open(rig->gs, GIF_PATH3));
    EXPECT_EQ(gs_feed(rig->gs, GIF_PATH2, list + 4, 1), 1);
    EXPECT(gs_packet_open(rig->gs, GIF_PATH2));
    EXPECT_EQ(gs_feed(rig->gs, GIF_PATH2, list + 6, 1), 1);
    EXPECT(!gs_packet_open(rig->gs, GIF_PATH2) && rig_pixel(rig, 1, 0) == 0xabc && rig_pixel(rig, 2, 0) == 0);
    rig_destroy(rig);
}

TEST(a_second_signal_stalls_until_the_first_is_acknowledged) {
    struct rig *rig = rig_create(RIG_TUNED);
    gs_write_privileged(rig->gs, GS_IMR, 0);
    gs_write_privileged(rig->gs, GS_SIGLBLID, 0x3333333333333333);
    const u64 packet[] = {tag(PACKED, 3, 1, true), 0xe,       pair(0x00, 0xf0),     GS_SIGNAL,
                          pair(0xff, 0x0f),        GS_SIGNAL, pair(0xabcd, 0xff00), GS_LABEL};
    EXPECT_EQ(gs_feed(rig->gs, GIF_PATH3, packet, 4), 3);
    EXPECT(gs_stalled(rig->gs) && rig->interrupts == 1 && gs_feed(rig->gs, GIF_PATH3, packet + 6, 1) == 0);
    EXPECT_EQ(gs_read_privileged(rig->gs, GS_SIGLBLID), 0x3333333333333303);
    gs_write_privileged(rig->gs, GS_CSR, CSR_SIGNAL);
    EXPECT(rig->resumptions == 1 && rig->interrupts == 2 && csr(rig) & CSR_SIGNAL);
    EXPECT_EQ(gs_feed(rig->gs, GIF_PATH3, packet + 6, 1), 1);
    EXPECT_EQ(gs_read_privileged(rig->gs, GS_SIGLBLID), 0x3333ab333333330f);
    rig_destroy(rig);
}

TEST(masked_events_interrupt_when_unmasked_and_fields_alternate) {
    struct rig *rig = rig_create(RIG_TUNED);
    u64 field = csr(rig) & CSR_FIELD;
    gs_vertical_blank(rig->gs);
    EXPECT(csr(rig) & CSR_VSINT && rig->interrupts == 0 && (csr(rig) & CSR_FIELD) != field);
    gs_write_privileged(rig->gs, GS_IMR, 0x7700);
    EXPECT_EQ(rig->interrupts, 1);
    gs_write_privileged(rig->gs, GS_CSR, CSR_VSINT);
    gs_write_privileged(rig->gs, GS_SMODE2, 0); /* changes how memory is read, not the signal */
    EXPECT(!(csr(rig) & CSR_VSINT));
    gs_vertical_blank(rig->gs);
    EXPECT(rig->interrupts == 2 && (csr(rig) & CSR_FIELD) == field);
    rig_destroy(rig);
}

/* 2,359 million pixels a second, or half that with a texture, is 8 or 4 for each EE cycle. */
TEST_LOOP(finish_comes_when_the_fill_rate_says, 2) {
    struct rig *rig = rig_create(RIG_TUNED);
    rig_sprite(rig, FIELD(PRIM_TME, _i), 0, (struct gs_rect){0, 0, 256, 1000}, 0);
    rig_write(rig, GS_FINISH, 0);
    EXPECT(!(csr(rig) & CSR_FINISH));
    EXPECT_EQ(rig->clock.now = rig->clock.deadline, 256 * 256 / (_i ? 4 : 8));
    scheduler_dispatch(&rig->clock);
    EXPECT(csr(rig) & CSR_FINISH);
    rig_destroy(rig);
}

/* 75 million a second, or half that with a texture: 4 or 8 EE cycles each. */
TEST_LOOP(small_triangles_take_their_set_up_time, 2) {
    struct rig *rig = rig_create(RIG_TUNED);
    rig_write(rig, GS_PRIM, GS_TRIANGLE_STRIP | FIELD(PRIM_TME, _i));
    for (unsigned i = 0; i < 102; i++) rig_vertex(rig, i, i % 2, 0);
    EXPECT_EQ(gs_busy_until(rig->gs), _i ? 800 : 400);
    rig_destroy(rig);
}

TEST(fast_timing_finishes_at_once) {
    struct rig *rig = rig_bare((struct settings){.timing = TIMING_FAST});
    rig_scribble(rig, 1, 20);
    rig_write(rig, GS_FINISH, 0);
    EXPECT(csr(rig) & CSR_FINISH && gs_busy_until(rig->gs) == 0);
    rig_destroy(rig);
}

static byte_array saved_state(struct rig *rig) {
    byte_array bytes = {0};
    struct state state = state_for_saving(&bytes, NULL);
    gs_state(rig->gs, &state);
    EXPECT(state_finish(&state));
    return bytes;
}

TEST(a_loaded_state_goes_on_as_the_original_does) {
    struct rig *original = rig_create(RIG_TUNED), *copy = rig_create(RIG_TUNED);
    rig_scribble(original, 5, 80);
    rig_scribble(copy, 6, 80); /* fills its texture cache with what the load must drop */
    byte_array before = saved_state(original);
    struct state state = state_for_loading(before.items, before.count, NULL);
    gs_state(copy->gs, &state);
    EXPECT(state_finish(&state));
    memcpy(ram_write(gs_draw_log(copy->gs)->memory, 0, GS_MEMORY_SIZE, ACTOR_TOOL), rig_memory(original),
           GS_MEMORY_SIZE);

    rig_scribble(original, 6, 80);
    rig_scribble(copy, 6, 80);
    byte_array after[] = {saved_state(original), saved_state(copy)};
    EXPECT(after[0].count == after[1].count && memcmp(after[0].items, after[1].items, after[0].count) == 0);
    EXPECT(memcmp(rig_memory(original), rig_memory(copy), GS_MEMORY_SIZE) == 0);
    array_free(&before);
    array_free(&after[0]);
    array_free(&after[1]);
    rig_destroy(original);
    rig_destroy(copy);
}

TEST_LOOP(every_page_that_changes_is_announced, RIG_PIPELINES) {
    static const u8 zeros[RAM_PAGE_SIZE];
    struct rig *rig = rig_create(_i);
    struct ram *memory = gs_draw_log(rig->gs)->memory;
    for (u32 page = 0; page < ram_page_count(memory); page++) ram_guard(memory, page, GUARD_UNCHANGED);
    rig_scribble(rig, 7, 150);
    const u8 *bytes = rig_memory(rig);
    for (u32 page = 0; page < ram_page_count(memory); page++)
        EXPECT(!(memory->guards[page] & GUARD_UNCHANGED) ||
               memcmp(bytes + page * RAM_PAGE_SIZE, zeros, RAM_PAGE_SIZE) == 0);
    rig_destroy(rig);
}

TEST_LOOP(so_is_one_that_gains_a_guard_between_two_shapes, RIG_PIPELINES) {
    struct rig *rig = rig_create(_i);
    struct ram *memory = gs_draw_log(rig->gs)->memory;
    rig_sprite(rig, 0, 0x11223344, (struct gs_rect){0, 0, 4, 4}, 0);
    ram_guard(memory, 0, GUARD_UNCHANGED);
    rig_sprite(rig, 0, 0x55667788, (struct gs_rect){0, 0, 4, 4}, 0);
    EXPECT_EQ(memory->guards[0] & GUARD_UNCHANGED, 0);
    rig_destroy(rig);
}

TEST(address_0x11_is_rgbaq_too) {
    struct rig *rig = rig_create(RIG_PLAIN);
    rig_write(rig, GS_PRIM, GS_POINT);
    rig_write(rig, 0x11, 0x11223344);
    rig_vertex(rig, 1, 1, 0);
    EXPECT_EQ(rig_pixel(rig, 1, 1), 0x11223344);
    rig_destroy(rig);
}
