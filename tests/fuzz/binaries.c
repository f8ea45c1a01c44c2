/* The binary formats. Their seeds come from the stand-in title. */
#include <glob.h>

#include "src/api/container.h"
#include "src/api/machine.h"
#include "src/base/file.h"
#include "tests/fuzz/fuzz.h"

enum { BOOT_FRAMES = 3 };

/* Opens it as `twinstep inspect` does. */
static void inspect(const u8 *data, size_t size) {
    tw_machine *machine = tw_open_memory("input", data, size, NULL, NULL);
    if (!machine) return;
    tw_free_text(tw_inspect(machine, TW_INSPECT_SYMBOLS, NULL));
    tw_free_text(tw_listing(tw_program_cpu(machine), tw_entry_point(machine), 0, true, NULL));
    if (machine->program.is_irx) tw_run(machine, 1); /* to relocate and link it */
    tw_close(machine);
}

static void seed_programs(corpus *seeds) {
    tw_machine *demo = open_demo(0);
    byte_array module = {0};
    must(iso_load(demo->program.disc, "MODULES/SOUND.IRX", SIZE_MAX, &module, NULL) &&
             array_push(seeds, module) && array_push(seeds, make_program(GUEST_PS1, NULL, 0)),
         NULL);
    add_seed(seeds, demo->program.executable.items, demo->program.executable.count);
    tw_close(demo);
}

FUZZ_TARGET(program, seed_programs) {
    inspect(data, size);
}

/* The input starts at the volume descriptor, as the sectors before it are never read. */
enum { UNUSED_SECTORS = 16 };

static void seed_disc(corpus *seeds) {
    tw_machine *demo = open_demo(0);
    struct disc *disc = demo->program.disc;
    u32 count = disc->sector_count - UNUSED_SECTORS;
    u8 *image = calloc(count, DISC_DATA_SIZE);
    must(image && disc_read_data(disc, UNUSED_SECTORS, count, image, NULL), NULL);
    add_seed(seeds, image, (size_t)count * DISC_DATA_SIZE);
    free(image);
    tw_close(demo);
}

FUZZ_TARGET(disc, seed_disc) {
    static const u8 unused[UNUSED_SECTORS * DISC_DATA_SIZE];
    byte_array image = {0};
    must(bytes_append(&image, unused, sizeof unused) && bytes_append(&image, data, size), NULL);
    inspect(image.items, image.count);
    array_free(&image);
}

/* A file's checksum would stop nearly every mutation, so these start from what is inside it. */
static void seed_devices(corpus *seeds, tw_machine *machine) {
    byte_array bytes = {0};
    struct state state = state_for_saving(&bytes, NULL);
    machine->console->ops->state(machine->console, &state);
    must(state_finish(&state) && array_push(seeds, bytes), NULL);
    tw_close(machine);
}

static void load_devices_and_run(tw_machine *machine, const u8 *data, size_t size) {
    struct state state = state_for_loading(data, size, NULL);
    machine->console->ops->state(machine->console, &state);
    if (state_finish(&state)) tw_run(machine, 1);
    tw_close(machine);
}

static void seed_ps2_state(corpus *seeds) {
    seed_devices(seeds, open_demo(BOOT_FRAMES));
}

FUZZ_TARGET(ps2_state, seed_ps2_state) {
    load_devices_and_run(open_demo(0), data, size);
}

static void seed_ps1_state(corpus *seeds) {
    seed_devices(seeds, open_guest(GUEST_PS1, NULL, 0, NULL, 0));
}

FUZZ_TARGET(ps1_state, seed_ps1_state) {
    load_devices_and_run(open_guest(GUEST_PS1, NULL, 0, NULL, 0), data, size);
}

static const struct container_format capture_format = {"twinstep call", "capture", 1, SIZE_MAX};

static void seed_captures(corpus *seeds) {
    tw_machine *demo = open_demo(0);
    tw_error error;
    tw_random_outcome outcome;
    tw_function *function = tw_find_function(demo, "CheckRange", &error);
    must(function && tw_prepare_titles(demo, &error) &&
             tw_capture_calls(demo, scratch_path("calls"), false, 1, &error) &&
             tw_compare_randomly(function, &(tw_random_test){.cases = 1}, &outcome, &error),
         &error);
    glob_t found;
    byte_array file = {0}, body = {0};
    must(glob(scratch_path("calls/*"), 0, NULL, &found) == 0 &&
             file_read(found.gl_pathv[0], SIZE_MAX, &file, NULL) &&
             container_unpack(&capture_format, "", file.items, file.count, &body, NULL) &&
             array_push(seeds, body),
         NULL);
    globfree(&found);
    array_free(&file);
    tw_close(demo);
}

FUZZ_TARGET(capture, seed_captures) {
    const char *path = scratch_path("a.twcall");
    remove(path);
    must(container_write(&capture_format, path, &(byte_array){(u8 *)data, size}, NULL), NULL);
    tw_machine *machine = tw_open(path, NULL, NULL);
    bool matched;
    if (machine) tw_replay(machine, &matched, NULL);
    tw_close(machine);
}

static void seed_gs_dump(corpus *seeds) {
    tw_machine *demo = open_demo(BOOT_FRAMES);
    tw_error error;
    tw_graphics *graphics = tw_machine_graphics(demo, &error);
    must(graphics && tw_record_gs_dump(graphics, scratch_path("seed.gs"), &error) &&
             tw_run(demo, 1) == TW_STOP_FRAMES && tw_finish_recording(graphics, &error),
         &error);
    add_seed_file(seeds, scratch_path("seed.gs"));
    tw_close(demo);
}

FUZZ_TARGET(gs_dump, seed_gs_dump) {
    tw_gs_dump *dump = tw_gs_dump_open(scratch_file("a.gs", data, size), NULL, NULL);
    bool ended;
    if (!dump) return;
    tw_gs_dump_run(dump, &ended, NULL);
    tw_gs_dump_close(dump);
}
