/* Counts visits to the R5900's decoded blocks, and translates those that are hot, in groups. */
#include "cpu/translate/r5900/writer.h"
#include "cpu/translate/translate.h"
#include "cpu/vu/vu.h"
#include "src/base/os/os.h"

enum {
    DATA_SIZE = 8 * MIB,
    CODE_SIZE = 96 * MIB,
    /* Translating a block costs about as much as interpreting it this often. */
    HOT_VISITS = 200,
    /* A block that has run this often is translated along with a hot one in its page. */
    WARM_VISITS = 2,
    /* With this many blocks, a program no longer fits the host's TLB. */
    LARGE_PROGRAM_BLOCKS = 2048,
};

static bool write_routines(struct mips_writer *writer) {
    return mips_prepare_calls(writer) && mips_prepare_handler_calls(writer) && mips_prepare_floats(writer) &&
           mips_prepare_misses(writer) && mips_prepare_fetches(writer) && mips_prepare_cop2(writer) &&
           mips_prepare_exits(writer);
}

/* False if nothing can be translated now. */
static bool prepare(struct mips_writer *writer) {
    struct address_space *space = &writer->cpu->space;
    if (!writer->as && !(writer->as = assembler_create(DATA_SIZE, CODE_SIZE))) return false;
    if (!space->open_lines && !pages_list_lines(space, OPEN_LINES_REACH)) return false;
    if (assembler_has_room(writer->as)) return writer->targets || write_routines(writer);
    mips_change_map(writer->cpu); /* which drops all code, once none is running */
    return false;
}

static void use_large_pages(struct mips_writer *writer) {
    const struct ram *ram = writer->cpu->space.regions[REGION_RAM].ram;
    os_move_to_large_pages(ram->bytes, ram->size);
    code_use_large_pages(&writer->cpu->code);
    assembler_use_large_pages(writer->as);
}

struct group_member *mips_find_member(struct mips_writer *writer, const struct block *block) {
    struct block_group *group = &writer->group;
    for (unsigned i = 0; i < group->member_count; i++)
        if (group->members[i].block == block) return &group->members[i];
    return NULL;
}

static struct group_member *add_member(struct mips_writer *writer, struct block *block) {
    struct assembler *as = writer->as;
    struct block_group *group = &writer->group;
    struct group_member *member = &group->members[group->member_count++];
    *member = (struct group_member){block, new_label(as), new_label(as), new_label(as),
                                    &group->entries[group->op_count]};
    memset(member->entries, 0, block->op_count * sizeof *member->entries);
    group->op_count += block->op_count;
    return member;
}

static bool may_join(struct mips_writer *writer, const struct block *block) {
    const struct block_group *group = &writer->group;
    bool is_alike = block->start.pc / RAM_PAGE_SIZE == group->hot->start.pc / RAM_PAGE_SIZE &&
                    block->start.mode == group->hot->start.mode;
    if (!is_alike || block->translation) return false;
    bool is_warm = block == group->hot || block->ops[ENTERING_OP].immediate >= WARM_VISITS;
    bool fits =
        group->member_count < GROUP_BLOCK_LIMIT && group->op_count + block->op_count <= GROUP_OP_LIMIT;
    return is_warm && fits && !mips_find_member(writer, block);
}

struct group_member *mips_admit(struct mips_writer *writer, struct block *block) {
    return may_join(writer, block) ? add_member(writer, block) : NULL;
}

/* Taking them in order of address starts each function at its entry. NULL when none is left. */
static struct block *first_left_out(struct mips_writer *writer, const struct code_page *page) {
    struct block *first = NULL;
    for (struct block *block = page->blocks; block; block = block->next_in_page)
        if ((!first || block->start.pc <= first->start.pc) && may_join(writer, block)) first = block;
    return first;
}

static void install_member(struct mips_writer *writer, const struct group_member *member) {
    struct block *block = member->block;
    block->translation = label_address(writer->as, member->way_in);
    block->is_live = writer->group.is_live;
    for (size_t i = ENTERING_OP; i < block->op_count; i++)
        if (member->entries[i].kind != OPERAND_NONE)
            block->ops[i].run = (op_handler *)label_address(writer->as, member->entries[i]);
    if (++writer->installed.blocks % LARGE_PROGRAM_BLOCKS == 0) use_large_pages(writer);
}

/* False if it fails. */
static __attribute__((noinline)) bool translate_group(struct mips_writer *writer, struct block *hot) {
    struct block_group *group = &writer->group;
    if (!prepare(writer)) return false;
    group->hot = hot;
    group->member_count = group->op_count = group->meeting_count = 0;
    memset(group->meetings_at, 0, sizeof group->meetings_at);
    group->is_live = assembler_allocate(writer->as, sizeof *group->is_live);
    *group->is_live = UINT32_MAX;
    for (struct block *block; (block = first_left_out(writer, hot->page));)
        mips_emit_member(writer, add_member(writer, block));
    if (!assembler_finish(writer->as)) {
        writer->installed.failures++;
        return false;
    }
    for (unsigned i = 0; i < group->member_count; i++) install_member(writer, &group->members[i]);
    return true;
}

static HANDLER(skip) {
    GO_ON();
}

/* The op counts in its `immediate`. */
static HANDLER(count_visit) {
    struct op *counter = (struct op *)op;
    if (++counter->immediate < HOT_VISITS && !cpu->core.host->settings.translates_all) GO_ON();
    counter->run = skip; /* in case it cannot be translated */
    /* A crowded page takes more than one group. */
    const struct block *hot = op->block;
    while (!hot->translation && translate_group(mips_writer_of(cpu), op->block)) {
    }
    GO_TO(op);
}

static void flush(struct mips *cpu) {
    struct mips_writer *writer = mips_writer_of(cpu);
    if (writer->as) assembler_clear(writer->as);
    writer->targets = NULL;
}

static void destroy(struct mips *cpu) {
    assembler_destroy(mips_writer_of(cpu)->as);
    vu_destroy(mips_writer_of(cpu)->model_unit);
    free(mips_writer_of(cpu));
}

void translate_r5900(struct core *core) {
    struct mips_writer *writer =
        assembler_is_wanted(&core->host->settings) ? calloc(1, sizeof *writer) : NULL;
    if (!writer) return;
    writer->installed = (struct mips_translator){count_visit, flush, destroy};
    writer->cpu = mips_of(core);
    writer->cpu->translator = &writer->installed;
}
