/* Keeps sequences of COP2 instructions, and translates each for the states of the pipeline that it meets. */
#include "cpu/translate/vu/macros.h"

#include <xxhash.h>

#include "cpu/translate/vu/writer.h"

enum { BUCKETS = 1024, VERSION_LIMIT = 8, HOT_RUNS = 16 };

struct macro_version {
    struct vu_entry entry;
    const void *code;
    u32 stall;
    struct macro_version *next;
};

struct macro_sequence {
    struct macro_version *versions;
    struct macro_sequence *next_in_bucket;
    unsigned count, version_count, plain_runs;
    struct macro_step steps[];
};

struct macro_translator {
    vu_block_runner *run;
    struct vu_writer writer;
    struct macro_sequence *buckets[BUCKETS];
};

struct macro_translator *macro_translator_create(struct assembler *as, struct vu *vu, struct vu *model) {
    struct macro_translator *translator = assembler_allocate(as, sizeof *translator);
    translator->writer = (struct vu_writer){as, vu, model};
    translator->run = vu_write_runner(&translator->writer);
    return translator->run ? translator : NULL;
}

struct macro_sequence *macro_sequence_for(struct macro_translator *translator, const struct macro_step *steps,
                                          unsigned count) {
    size_t size = count * sizeof *steps;
    struct macro_sequence **bucket = &translator->buckets[XXH3_64bits(steps, size) % BUCKETS], *sequence;
    for (sequence = *bucket; sequence; sequence = sequence->next_in_bucket)
        if (sequence->count == count && memcmp(sequence->steps, steps, size) == 0) return sequence;

    if (!assembler_has_room(translator->writer.as)) return NULL;
    sequence = assembler_allocate(translator->writer.as, sizeof *sequence + size);
    *sequence = (struct macro_sequence){.next_in_bucket = *bucket, .count = count};
    memcpy(sequence->steps, steps, size);
    return *bucket = sequence;
}

/* The R5900 waits for each step to issue, so its stalls put off the rest. */
static void translate(struct vu_writer *writer, struct macro_sequence *sequence, struct vu_entry entry) {
    u32 stall = 0;
    vu_begin_code(writer, entry);
    for (const struct macro_step *step = sequence->steps; step < sequence->steps + sequence->count; step++) {
        struct vu_pair pair;
        u64 unstalled = writer->start_time + step->cycle;
        vu_decode_macro(writer->vu, &vu_instructions[step->opcode], step->word, &pair);
        vu_idle_until(writer->model, unstalled + stall);
        vu_emit_pair(writer, &pair);
        stall = (u32)(writer->model->time - 1 - unstalled);
    }
    vu_emit_exit(writer, 0, EXIT_TO_PC);

    const void *code = assembler_finish(writer->as);
    sequence->version_count++;
    if (!code) return;
    struct macro_version *version = assembler_allocate(writer->as, sizeof *version);
    *version = (struct macro_version){entry, code, stall, sequence->versions};
    sequence->versions = version;
}

static __attribute__((noinline)) u32 run_plainly(struct vu *vu, const struct macro_sequence *sequence,
                                                 u64 now) {
    u32 stall = 0;
    for (const struct macro_step *step = sequence->steps; step < sequence->steps + sequence->count; step++)
        stall += vu_macro_execute(vu, step->opcode, step->word, now + step->cycle + stall);
    return stall;
}

static bool is_worth_translating(const struct vu_writer *writer, struct macro_sequence *sequence,
                                 struct vu_entry entry) {
    const struct settings *settings = &writer->vu->host->settings;
    if (++sequence->plain_runs < HOT_RUNS && !settings->translates_all) return false;
    sequence->plain_runs = 0;
    /* Under TIMING_FAST each stall is taken off the unit's time instead. */
    return settings->timing == TIMING_FAITHFUL && sequence->version_count < VERSION_LIMIT &&
           entry.q_wait <= LONGEST_WAIT && entry.p_wait <= LONGEST_WAIT && assembler_has_room(writer->as);
}

u32 macro_sequence_try(struct macro_translator *translator, struct macro_sequence *sequence, u64 now) {
    struct vu *vu = translator->writer.vu;
    if (vu_macro_may_wait_long(vu, now)) return VU_MACRO_REFUSED;
    if (vu->time > now + vu->lead) return run_plainly(vu, sequence, now);
    vu_idle_until(vu, now + vu->lead);

    struct vu_entry entry = vu_current_entry(vu);
    entry.pc = 0;
    const struct macro_version *version = sequence->versions;
    while (version && !vu_same_entry(version->entry, entry)) version = version->next;
    if (!version && is_worth_translating(&translator->writer, sequence, entry)) {
        translate(&translator->writer, sequence, entry);
        return macro_sequence_try(translator, sequence, now);
    }
    if (!version) return run_plainly(vu, sequence, now);

    vu->hazards = translator->run(vu, vu->time, vu->time, version->code)->hazards;
    if (vu->unsettled_divisor) vu_settle_quotient(vu);
    return version->stall;
}
