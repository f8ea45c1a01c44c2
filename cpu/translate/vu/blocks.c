/* Finds, keeps and runs a vector unit's translated blocks.
 *
 * A block remembers the few words that it was made from, and is good whenever code memory holds them. So
 * it outlives uploads of other microprograms, elsewhere or in its own place. */
#include "cpu/translate/translate.h"
#include "cpu/translate/vu/writer.h"

enum {
    DATA_SIZE = 4 * MIB,
    CODE_SIZE = 16 * MIB,
    BUCKET_BITS = 12,
    /* Translating a block costs about as much as interpreting it this often. */
    HOT_VISITS = 100,
};

/* A block that can be resumed, if nobody has changed any of this in the meantime. */
struct paused_state {
    u64 time, q_ready, p_ready, code_version;
    unsigned sticky;
};

struct translator {
    struct vu_translator installed;
    struct vu_writer writer;
    vu_block_runner *run_blocks; /* NULL until the first translation */
    struct vu_exit *last_exit;   /* waits to be resumed, or to be linked to the next block */
    struct paused_state paused;
    struct vu_block *buckets[1 << BUCKET_BITS];
    u8 visits[VU1_MEMORY_SIZE / sizeof(u64)];
};

static bool is_in_memory(const struct vu *vu, struct vu_block *block) {
    if (block->code_version == vu->code_version) return true;
    for (u32 i = 0; i < block->word_count; i++)
        if (block->words[i] != vu->code[(block->entry.pc - 1 + i) & vu->last_pair]) return false;
    block->code_version = vu->code_version;
    return true;
}

/* Starts again from nothing. False if there can be no translation. */
static bool make_room(struct translator *translator) {
    struct vu_writer *writer = &translator->writer;
    if (!writer->as) writer->as = assembler_create(DATA_SIZE, CODE_SIZE);
    if (!writer->model) writer->model = vu_create(writer->vu->host, writer->vu->index, NULL);
    if (!writer->as || !writer->model) return false;
    assembler_clear(writer->as);
    memset(translator->buckets, 0, sizeof translator->buckets);
    translator->last_exit = NULL;
    translator->run_blocks = vu_write_runner(writer);
    return translator->run_blocks != NULL;
}

/* The block for where the unit is, or NULL until the place is hot. */
static const struct vu_block *current_block(struct translator *translator, struct vu *vu) {
    struct vu_entry entry = vu_current_entry(vu);
    const u64 golden_ratio = 0x9e3779b97f4a7c15; /* Fibonacci hashing */
    u64 hash = (vu->code[vu->pc] + entry.hazards + entry.pc) * golden_ratio;
    struct vu_block **bucket = &translator->buckets[hash >> (64 - BUCKET_BITS)];
    for (struct vu_block *block = *bucket; block; block = block->next_in_bucket)
        if (vu_same_entry(block->entry, entry) && is_in_memory(vu, block)) return block;

    if (++translator->visits[vu->pc] < HOT_VISITS && !vu->host->settings.translates_all) return NULL;
    translator->visits[vu->pc] = 0;
    if (entry.q_wait > LONGEST_WAIT || entry.p_wait > LONGEST_WAIT) return NULL;
    bool has_room = translator->run_blocks && assembler_has_room(translator->writer.as);
    if (!has_room && !make_room(translator)) return NULL;

    struct vu_block *block = vu_write_block(&translator->writer, entry);
    block->next_in_bucket = *bucket;
    return *bucket = block;
}

static bool can_resume(const struct paused_state *paused, const struct vu_exit *exit, const struct vu *vu) {
    return vu->time == paused->time && vu->pc == exit->pc && vu->hazards == exit->hazards &&
           vu->q_ready == paused->q_ready && vu->p_ready == paused->p_ready &&
           vu->code_version == paused->code_version && vu_sticky_zero_and_sign(vu) == paused->sticky;
}

/* The code to run next, or NULL. It may be within a block, which then began before the unit's time. */
static const void *next_code(struct translator *translator, struct vu *vu, u64 *block_time) {
    const struct vu_exit *exit = translator->last_exit;
    if (exit && exit->kind == EXIT_PAUSE && can_resume(&translator->paused, exit, vu)) {
        *block_time = vu->time - exit->cycles;
        return exit->code;
    }
    const struct vu_block *block = current_block(translator, vu);
    struct vu_exit *linked = translator->last_exit; /* which translating may have dropped */
    translator->last_exit = NULL;
    if (!block || !block->code) return NULL;
    if (linked && linked->kind == EXIT_TO_PC) linked->code = block->code;
    *block_time = vu->time;
    return block->code;
}

/* Returns whether the run's time is up. */
static bool take_exit(struct translator *translator, struct vu *vu, struct vu_exit *exit, u64 until) {
    vu->hazards = exit->hazards;
    vu->pc = exit->kind == EXIT_COMPUTED ? vu->next_pc : exit->pc;
    vu->next_pc = (vu->pc + 1) & vu->last_pair;
    if (exit->kind != EXIT_PAUSE) {
        translator->last_exit = vu->time < until ? exit : NULL;
        return vu->time >= until;
    }
    vu->time += exit->cycles;
    translator->last_exit = exit;
    translator->paused = (struct paused_state){vu->time, vu->q_ready, vu->p_ready, vu->code_version,
                                               vu_sticky_zero_and_sign(vu)};
    return true;
}

static void run(struct vu *vu, u64 until) {
    struct translator *translator = CONTAINER_OF(vu->translator, struct translator, installed);
    u64 block_time;
    const void *code = vu->time < until ? next_code(translator, vu, &block_time) : NULL;
    if (!code) return;

    unsigned host_mode = _mm_getcsr();
    _mm_setcsr(TRUNCATING_MODE);
    while (code && !take_exit(translator, vu, translator->run_blocks(vu, block_time, until, code), until))
        code = next_code(translator, vu, &block_time);
    _mm_setcsr(host_mode);
    vu_settle_quotient(vu);
}

static void destroy(struct vu *vu) {
    struct translator *translator = CONTAINER_OF(vu->translator, struct translator, installed);
    assembler_destroy(translator->writer.as);
    vu_destroy(translator->writer.model);
    free(translator);
}

void translate_vu(struct vu *vu) {
    struct translator *translator =
        assembler_is_wanted(&vu->host->settings) ? calloc(1, sizeof *translator) : NULL;
    if (!translator) return;
    translator->installed = (struct vu_translator){run, destroy};
    translator->writer.vu = vu;
    vu->translator = &translator->installed;
}
