/* Decoded programs, kept by the hash of code memory: a game uploads the same few again every frame. */
#include <xxhash.h>

#include "cpu/vu/unit.h"

static struct vu_program *find_or_oldest(struct vu *vu, u64 hash) {
    struct vu_program *oldest = &vu->programs[0];
    for (struct vu_program *program = vu->programs; program < vu->programs + VU_PROGRAM_CAPACITY; program++) {
        if (program->pairs && program->hash == hash) return program;
        if (program->last_used < oldest->last_used) oldest = program;
    }
    return oldest;
}

struct vu_pair *vu_current_program(struct vu *vu) {
    if (vu->pairs) return vu->pairs;

    u64 hash = XXH3_64bits(vu->code, vu_memory_size(vu));
    struct vu_program *program = find_or_oldest(vu, hash);
    if (!program->pairs) program->pairs = calloc(vu->last_pair + 1, sizeof *program->pairs);
    else if (program->hash != hash) memset(program->pairs, 0, (vu->last_pair + 1) * sizeof *program->pairs);

    if (!program->pairs)
        host_halt(vu->host, HALT_CRASHED, NULL, "out of memory for a VU%u program", vu->index);
    program->hash = hash;
    program->last_used = ++vu->program_uses;
    return vu->pairs = program->pairs;
}
