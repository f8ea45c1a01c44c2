/* Keeps decoded blocks, finds them by position, and drops those whose bytes are written. */
#include <sys/mman.h>
#include <xxhash.h>

#include "cpu/mips/engine.h"
#include "src/base/os/os.h"

/* About 40 MB when full. Pages that are never touched cost nothing. */
enum {
    OP_CAPACITY = 1 << 21,
    BLOCK_CAPACITY = 1 << 17,
    PIPELINE_CAPACITY = 1 << 16,
    PIPELINE_BUCKETS = 2 * PIPELINE_CAPACITY,
    WORDS_PER_LINE = LINE_SIZE / 4,
};

struct arena {
    struct op ops[OP_CAPACITY];
    struct op_record records[OP_CAPACITY];
    struct block blocks[BLOCK_CAPACITY];
    struct pipeline pipelines[PIPELINE_CAPACITY];
    struct block *buckets[BLOCK_BUCKETS];
    u32 pipeline_buckets[PIPELINE_BUCKETS];
};

static const u32 absent_tag = 0;
const struct op code_no_block = {.immediate = 1, .tag = &absent_tag};

bool code_init(struct code_cache *code, tw_error *error) {
    struct arena *arena =
        mmap(NULL, sizeof *arena, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED) return fail_memory(error);
    code->ops = arena->ops;
    code->records = arena->records;
    code->blocks = arena->blocks;
    code->pipelines = arena->pipelines;
    code->buckets = arena->buckets;
    code->pipeline_buckets = arena->pipeline_buckets;
    code->pipeline_count = 1;
    return true;
}

void code_free(struct code_cache *code) {
    if (code->ops) munmap(code->ops, sizeof(struct arena));
}

void code_use_large_pages(struct code_cache *code) {
    os_move_to_large_pages(code->ops, code->op_count * sizeof *code->ops);
    os_move_to_large_pages(code->records, code->op_count * sizeof *code->records);
}

static u32 pipeline_bucket(const struct pipeline *pipeline) {
    return XXH3_64bits(pipeline, sizeof *pipeline) % PIPELINE_BUCKETS;
}

u32 code_intern_pipeline(struct code_cache *code, const struct pipeline *pipeline) {
    if (memcmp(pipeline, &code->pipelines[0], sizeof *pipeline) == 0) return 0;
    u32 bucket = pipeline_bucket(pipeline);
    for (u32 known; (known = code->pipeline_buckets[bucket]); bucket = (bucket + 1) % PIPELINE_BUCKETS)
        if (memcmp(pipeline, &code->pipelines[known], sizeof *pipeline) == 0) return known;
    code->pipelines[code->pipeline_count] = *pipeline;
    return code->pipeline_buckets[bucket] = code->pipeline_count++;
}

static struct block **bucket_of(const struct code_cache *code, const struct position *start) {
    return &code->buckets[((start->pc >> 2) + start->pipeline * 0x9e37u) % BLOCK_BUCKETS];
}

static bool starts_at(const struct block *block, const struct position *start) {
    return block->start.pc == start->pc && block->start.next == start->next &&
           block->start.pipeline == start->pipeline && block->start.slot == start->slot &&
           block->start.mode == start->mode;
}

struct block *code_find(const struct code_cache *code, const struct position *start) {
    struct block *block = *bucket_of(code, start);
    while (block && !starts_at(block, start)) block = block->next_in_bucket;
    return block;
}

const struct op_record *code_leave(struct code_cache *code, const struct op *op) {
    code->left_at = (u32)(op - code->ops);
    const struct op_record *record = &code->records[code->left_at];
    const struct block *likely = &code->blocks[record->successor];
    __builtin_prefetch(&likely->start);
    __builtin_prefetch(&likely->can_repeat);
    return record;
}

const struct block *code_take_shortcut(struct code_cache *code, const struct position *start) {
    const struct block *block = code->shortcut;
    code->shortcut = NULL;
    return block && starts_at(block, start) ? block : NULL;
}

const struct block *code_find_next(struct code_cache *code, const struct position *start) {
    u32 *successor = &code->records[code->left_at].successor;
    const struct block *block = &code->blocks[*successor];
    if (*successor < code->block_count && starts_at(block, start) && block->ops[HEAD_OP].run) return block;
    block = code_find(code, start);
    if (block) *successor = (u32)(block - code->blocks);
    return block;
}

static void mark_words(struct code_page *page, const struct block *block) {
    for (unsigned word = block->first_word; word < block->first_word + block->word_count; word++) {
        page->lines |= 1ull << (word / WORDS_PER_LINE);
        page->words[word / WORDS_PER_LINE] |= (u16)(1u << (word % WORDS_PER_LINE));
    }
}

struct block *code_add(struct mips *cpu, const struct block *block, struct region *region, u32 page) {
    struct block *added = &cpu->code.blocks[cpu->code.block_count++];
    struct block **bucket = bucket_of(&cpu->code, &block->start);
    struct code_page *code_page = &region->code_pages[page];
    *added = *block;
    added->page = code_page;
    added->next_in_bucket = *bucket;
    added->next_in_page = code_page->blocks;
    *bucket = code_page->blocks = added;
    mark_words(code_page, added);
    ram_guard(region->ram, page, GUARD_CODE);
    pages_close(&cpu->space, region, page, code_page->lines, LINE_WRITABLE);
    return added;
}

/* The ops stay where they are until a flush, so exits that still link to them find a head that fails. */
static void retire_block(struct mips *cpu, struct block *block) {
    struct block **link = bucket_of(&cpu->code, &block->start);
    while (*link != block) link = &(*link)->next_in_bucket;
    *link = block->next_in_bucket;
    block->ops[HEAD_OP] = code_no_block;
    cpu->code.shortcut = NULL;
    cpu->must_leave = true;
}

static bool holds_code(const struct code_page *page, unsigned first_word, unsigned end_word) {
    if (end_word - first_word > WORDS_PER_LINE) return page->lines != 0;
    for (unsigned word = first_word; word < end_word; word++)
        if (bit(page->words[word / WORDS_PER_LINE], word % WORDS_PER_LINE)) return true;
    return false;
}

static bool overlaps(const struct block *block, unsigned first_word, unsigned end_word) {
    return block->first_word < end_word && first_word < block->first_word + block->word_count;
}

/* Blocks that were translated together go together, since they share their code. */
static void drop_words(struct mips *cpu, struct region *region, u32 page, unsigned first, unsigned end) {
    struct code_page *code_page = &region->code_pages[page];
    if (!holds_code(code_page, first, end)) return;
    for (struct block *block = code_page->blocks; block; block = block->next_in_page)
        if (block->translation && overlaps(block, first, end)) *block->is_live = 0;
    struct block *block = code_page->blocks;
    *code_page = (struct code_page){0};
    for (struct block *next; block; block = next) {
        next = block->next_in_page;
        if (overlaps(block, first, end) || (block->translation && !*block->is_live)) {
            retire_block(cpu, block);
        } else {
            block->next_in_page = code_page->blocks;
            code_page->blocks = block;
            mark_words(code_page, block);
        }
    }
    if (!code_page->blocks) ram_unguard(region->ram, page, GUARD_CODE);
}

void code_drop(struct mips *cpu, struct region *region, u32 offset, u32 size) {
    u32 end = (u32)MIN((u64)offset + size, region->ram->size);
    while (offset < end) {
        u32 page = offset >> RAM_PAGE_BITS, base = page << RAM_PAGE_BITS;
        u32 stop = MIN(end, base + RAM_PAGE_SIZE);
        if (region->ram->guards[page] & GUARD_CODE)
            drop_words(cpu, region, page, (offset - base) / 4, (stop - base + 3) / 4);
        offset = stop;
    }
}

static void forget_pipelines(struct code_cache *code) {
    /* Newest first, so that each one's probe sequence is still whole. */
    while (code->pipeline_count > 1) {
        u32 last = --code->pipeline_count, bucket = pipeline_bucket(&code->pipelines[last]);
        while (code->pipeline_buckets[bucket] != last) bucket = (bucket + 1) % PIPELINE_BUCKETS;
        code->pipeline_buckets[bucket] = 0;
    }
}

void code_flush(struct mips *cpu) {
    struct code_cache *code = &cpu->code;
    struct pipeline in_use = code->pipelines[cpu->position.pipeline];
    for (unsigned i = 0; i < cpu->space.region_count; i++)
        code_drop(cpu, &cpu->space.regions[i], 0, cpu->space.regions[i].ram->size);
    memset(code->jumps, 0, sizeof code->jumps);
    code->op_count = code->block_count = 0;
    if (cpu->translator) cpu->translator->flush(cpu);
    forget_pipelines(code);
    cpu->position.pipeline = code_intern_pipeline(code, &in_use);
    mips_disturb(cpu);
}

void code_make_room(struct mips *cpu) {
    const struct code_cache *code = &cpu->code;
    if (code->op_count + BLOCK_OP_LIMIT > OP_CAPACITY || code->block_count == BLOCK_CAPACITY ||
        code->pipeline_count + BLOCK_OP_LIMIT > PIPELINE_CAPACITY)
        code_flush(cpu);
}
