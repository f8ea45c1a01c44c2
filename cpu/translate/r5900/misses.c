/* The guest's data cache misses, as translated code meets them. They are common, and nothing outside the CPU
 * can see them, so they are charged on the spot instead of leaving the block for a handler. */
#include "cpu/translate/r5900/writer.h"

/* It fits one of the host's registers. */
union request {
    u64 packed;
    struct {
        u32 address;
        u8 size;
        bool is_write;
    };
};

/* Whether `mips_read` or `mips_write` would do nothing for an access to this entry but time it. */
static bool is_plain(struct mips *cpu, const struct page *page, bool is_write) {
    if (!page->mapping.is_valid || page->mapping.region != REGION_RAM) return false;
    if (is_write && !page->mapping.is_writable) return false;
    const struct region *region = &cpu->space.regions[REGION_RAM];
    u32 index = page->mapping.frame;
    return cpu->is_faithful && page_showing(&cpu->space, region, index) == page &&
           !region->ram->observe_all &&
           !(region->ram->guards[index] & (GUARDS_READ | (is_write ? GUARDS_WRITE : 0)));
}

static struct call_outcome miss_data(struct mips *cpu, u32 cycles, u64 counters, u64 argument) {
    const union request request = {argument};
    struct page *page = (struct page *)page_for(cpu->pages, request.address);
    if (!page_allows(page, UINT64_MAX, request.address, request.size) ||
        !is_plain(cpu, page, request.is_write))
        return (struct call_outcome){NULL, counters};

    u64 now = cpu->core.clock->now = mips_time_at(cpu, cycles, counters);
    u64 lines = r5900_time_access(cpu, page, request.address, request.size, request.is_write);
    pages_open(&cpu->space, page, lines, request.is_write ? LINE_WRITABLE : LINE_READABLE);
    bool is_cached = lines != 0;
    if (is_cached && is_plain(cpu, page, true)) pages_note_plain(&cpu->space, page);
    return (struct call_outcome){page_bytes(page, request.address),
                                 counters + (cpu->core.clock->now - now) * ONE_CYCLE};
}

#define PAGE(member) MEMBER(RCX, struct page, member)

/* As `page_allows` does, for the address in EAX. It leaves the entry in RCX. */
static void emit_page_check(struct assembler *as, unsigned size, bool is_write, struct operand refused) {
    enum { ENTRY_BITS = 5 };
    _Static_assert(sizeof(struct page) == 1 << ENTRY_BITS, "an entry is found by a shift");
    X86(RORX, r32(RCX), r32(RAX), immediate(RAM_PAGE_BITS - ENTRY_BITS));
    X86(AND, r32(RCX), immediate((PAGE_ENTRIES - 1) << ENTRY_BITS));
    X86(ADD, r64(RCX), EE(mips.pages));
    X86(MOV, r32(RSI), r32(RAX));
    X86(AND, r32(RSI), immediate(-(s32)RAM_PAGE_SIZE | (s32)(size - 1)));
    X86(CMP, r32(RSI), PAGE(address));
    X86(JNZ, refused);

    /* The shift looks only at the low six bits of its amount, which are the line's number. */
    X86(RORX, r32(RSI), r32(RAX), immediate(LINE_BITS));
    X86(SHRX, r64(RSI), is_write ? PAGE(writable) : PAGE(readable), r64(RSI));
    X86(TEST, r8(RSI), immediate(1));
    X86(JZ, refused);
}

/* For a store to a plain line that has been read, and so is in the cache. It returns as the next does. */
static void emit_dirtying_line(struct assembler *as) {
    struct operand line = indexed(memory(1, OPEN_LINES, 0), RCX, 1), absent = new_label(as);
    struct operand tag = indexed(EE(caches.data_tags[0][0]), RCX, sizeof(u32));
    X86(TEST, line, immediate(LINE_READABLE));
    X86(JZ, absent);
    X86(OR, line, immediate(LINE_WRITABLE));
    X86(AND, r32(RCX), immediate(DATA_SETS - 1));
    X86(ADD, r32(RCX), r32(RCX));
    X86(MOV, r32(RSI), tag);
    X86(SUB, r32(RSI), immediate(TAG_VALID)); /* so that an empty way is not taken for address 0 */
    X86(XOR, r32(RSI), r32(RAX));
    X86(CMP, r32(RSI), immediate(LINE_SIZE)); /* the carry is set if it is in the first way */
    X86(SBB, r32(RCX), immediate(-1));
    X86(OR, tag, immediate(TAG_DIRTY));
    X86(RET, {OPERAND_NONE});
    place_label(as, absent);
}

/* The commonest miss. It returns with RAX as it was, and the zero flag clear. */
static void emit_opening_line(struct assembler *as, bool is_write) {
    X86(PREFETCHT0, indexed(memory(1, RAX, 0), MAIN_RAM, 1));
    mips_emit_saving(as);
    X86(MOV, r32(RCX), r32(RSI));
    X86(MOV, r32(RSI), r32(RAX));
    X86(MOV, r32(R8), immediate(is_write));
    mips_emit_call_and_restore(as, (uintptr_t)r5900_open_line, COUNTERS);
    X86(TEST, r64(CPU), r64(CPU));
    X86(RET, {OPERAND_NONE});
}

/* RAM at another address is never among the open lines, but the page table has it. */
static const void *write_data_miss(struct mips_writer *writer, unsigned size, bool is_write) {
    struct assembler *as = writer->as;
    struct operand cycles = xmm(0), refused = new_label(as), not_plain = new_label(as), found = new_label(as);
    X86(TEST, indexed(memory(1, OPEN_LINES, 0), RCX, 1), immediate(LINE_IS_PLAIN));
    X86(JZ, not_plain);
    if (is_write) emit_dirtying_line(as);
    emit_opening_line(as, is_write);

    place_label(as, not_plain);
    X86(VMOVD, cycles, r32(RSI));
    emit_page_check(as, size, is_write, refused);
    X86(ADD, r64(RAX), PAGE(host_offset));
    X86(JMP, found);

    place_label(as, refused);
    X86(VMOVD, r32(RSI), cycles);
    union request request = {0};
    request.size = (u8)size;
    request.is_write = is_write;
    X86(MOV, r64(RCX), immediate((s64)request.packed));
    X86(OR, r64(RAX), r64(RCX));
    mips_emit_routine(as, miss_data);
    place_label(as, found);
    X86(MOV, r64(RCX), r64(RAX));
    X86(SUB, r64(RAX), r64(MAIN_RAM));
    X86(TEST, r64(RCX), r64(RCX));
    X86(RET, {OPERAND_NONE});
    return assembler_finish(as);
}

bool mips_prepare_misses(struct mips_writer *writer) {
    for (unsigned is_write = 0; is_write < 2; is_write++)
        for (unsigned i = 0; i < ACCESS_SIZES; i++)
            if (!(writer->routines.data_misses[is_write][i] = write_data_miss(writer, 1u << i, is_write)))
                return false;
    return true;
}

struct operand mips_emit_data_miss(struct mips_writer *writer, unsigned size, bool is_write,
                                   struct operand done) {
    struct assembler *as = writer->as;
    struct operand fallback = mips_fallback(writer), miss = begin_side_path(as);
    mips_emit_call(writer, writer->routines.data_misses[is_write][__builtin_ctz(size)]);
    X86(JNZ, done);
    X86(JMP, fallback);
    end_rare_path(as);
    return miss;
}
