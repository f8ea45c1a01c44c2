/* Fuzz targets that register themselves. A target fails only by crashing, hanging or leaking.
 * seeded.c drives them briefly in `make check`, and libfuzzer.c for as long as `make fuzz` is told. */
#pragma once

#include <twinstep.h>

#include "src/base/array.h"

typedef ARRAY(byte_array) corpus;

struct fuzz_target {
    const char *name;
    void (*run)(const u8 *data, size_t size);
    void (*seed)(corpus *seeds); /* adds valid inputs to start from */
    struct fuzz_target *next;
};

void fuzz_register(struct fuzz_target *target);
/* The first of the list. */
const struct fuzz_target *fuzz_targets(void);

#define FUZZ_TARGET(name, seed) \
    static void fuzz_##name(const u8 *data, size_t size); \
    __attribute__((constructor)) static void register_##name(void) { \
        static struct fuzz_target target = {#name, fuzz_##name, seed}; \
        fuzz_register(&target); \
    } \
    static void fuzz_##name(const u8 *data, size_t size)

/* For a target with one text as its seed. */
#define FUZZ_TEXT(name, text) \
    static void seed_##name(corpus *seeds) { \
        add_seed(seeds, text, sizeof(text) - 1); \
    } \
    FUZZ_TARGET(name, seed_##name)

/* For the harness's own steps, which must not fail. */
void must(bool succeeded, const tw_error *error);

void add_seed(corpus *seeds, const void *data, size_t size);
void add_seed_file(corpus *seeds, const char *path);
void corpus_free(corpus *seeds);

/* A path in a folder that is removed at exit. Valid until the next call. */
const char *scratch_path(const char *name);
/* Writes the file, and gives its path. */
const char *scratch_file(const char *name, const void *data, size_t size);
void remove_tree(const char *path);

/* The stand-in title, a few frames in, with one drawing thread. */
tw_machine *open_demo(unsigned frames);

/* A machine whose program is `code` and then an endless loop, with `data` at DATA_ADDRESS. */
enum guest_kind { GUEST_PS2, GUEST_PS1, GUEST_IOP };
enum { DATA_ADDRESS = 0x180000, DATA_LIMIT = 0x40000 };
byte_array make_program(enum guest_kind kind, const void *code, size_t code_size);
tw_machine *open_guest(enum guest_kind kind, const void *code, size_t code_size, const void *data,
                       size_t data_size);
/* The same with no data, and with `options` in place of the defaults. */
tw_machine *open_guest_with(tw_options options, enum guest_kind kind, const void *code, size_t code_size);
void place_data(tw_cpu *cpu, const void *data, size_t size);
