/* fuzzer [RUNS [TARGET]]   mutates each target's seeds, the same way every time
 * fuzzer --list            prints the targets' names */
#include <stdio.h>
#include <unistd.h>

#include "src/base/random.h"
#include "tests/fuzz/fuzz.h"

enum { DEFAULT_RUNS = 25, MUTATION_LIMIT = 8, HANG_SECONDS = 120 };

/* Headers matter most, so half of the places are drawn from a prefix of random length. */
static size_t pick_place(u64 *random, size_t size) {
    size_t reach = random_below(random, 2) ? size : (size_t)16 << random_below(random, 12);
    return random_below(random, (u32)MIN(size, reach));
}

static void mutate(byte_array *input, u64 *random) {
    static const u32 edges[] = {0, 1, 0x7f, 0xffff, 0x10000, INT32_MAX, 0x80000000, 0xfffffff0, UINT32_MAX};
    if (input->count < sizeof(u32)) return;
    size_t at = pick_place(random, input->count - 3), from = pick_place(random, input->count);
    u8 *bytes = input->items;
    switch (random_below(random, 16)) {
    case 0: input->count = from; break;
    case 1 ... 4: store_u32(bytes + at / 4 * 4, edges[random_below(random, COUNT_OF(edges))]); break;
    case 5 ... 7:
        memmove(bytes + at, bytes + from,
                random_below(random, (u32)MIN(input->count - MAX(at, from), 32) + 1));
        break;
    case 8 ... 10: bytes[at] = bytes[from]; break;
    default: bytes[at] ^= 1u << random_below(random, 8); break;
    }
}

static void fuzz(const struct fuzz_target *target, unsigned long runs) {
    corpus seeds = {0};
    fprintf(stderr, "%s\n", target->name);
    target->seed(&seeds);
    for (u64 run = 0; run < runs; run++) {
        const byte_array *seed = &seeds.items[run % seeds.count];
        byte_array input = {0};
        u64 random = run;
        must(bytes_append(&input, seed->items, seed->count), NULL);
        for (u32 left = run < seeds.count ? 0 : 1 + random_below(&random, MUTATION_LIMIT); left; left--)
            mutate(&input, &random);
        /* Cut to size, so that a sanitizer sees a read past the end. */
        u8 *exact = realloc(input.items, MAX(input.count, 1));
        must(exact, NULL);
        alarm(HANG_SECONDS);
        target->run(exact, input.count);
        free(exact);
    }
    corpus_free(&seeds);
}

int main(int argc, char **argv) {
    bool lists = argc > 1 && strcmp(argv[1], "--list") == 0, found = lists;
    for (const struct fuzz_target *target = fuzz_targets(); target; target = target->next) {
        if (lists) puts(target->name);
        if (lists || (argc > 2 && strcmp(argv[2], target->name) != 0)) continue;
        fuzz(target, argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_RUNS);
        found = true;
    }
    if (!found) fprintf(stderr, "there is no such target\n");
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
