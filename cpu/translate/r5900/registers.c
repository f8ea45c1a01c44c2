/* Keeps copies of the guest registers that a block used last in the host's. */
#include "cpu/translate/r5900/writer.h"

void mips_forget_copies(struct mips_writer *writer) {
    writer->copies = (struct copies){0};
    memset(writer->copies.slots, NO_COPY, sizeof writer->copies.slots);
}

void mips_forget_copy(struct mips_writer *writer, unsigned slot) {
    struct copies *copies = &writer->copies;
    for (unsigned i = 0; i < COPY_COUNT; i++)
        if (copies->slots[i] == slot) copies->slots[i] = NO_COPY, copies->last_used[i] = 0;
}

void mips_emit_reload(struct mips_writer *writer) {
    struct assembler *as = writer->as;
    const u8 *slots = writer->copies.slots;
    for (unsigned i = 0; i < COPY_COUNT; i++)
        if (slots[i] != NO_COPY) X86(MOV, r64(FIRST_COPY + i), mips_register(slots[i]));
}

void mips_emit_matching_copies(struct mips_writer *writer, const struct copies *expected,
                               struct operand mismatch) {
    struct assembler *as = writer->as;
    const struct copies *held = &writer->copies;
    for (unsigned i = 0; i < COPY_COUNT; i++) {
        bool is_same = held->slots[i] == expected->slots[i];
        if (expected->slots[i] == NO_COPY || (is_same && held->is_word[i] == expected->is_word[i])) continue;
        X86(MOV, r64(FIRST_COPY + i), mips_register(expected->slots[i]));
        if (!expected->is_word[i]) continue;
        X86(MOVSXD, r64(RAX), r32(FIRST_COPY + i));
        X86(CMP, r64(RAX), r64(FIRST_COPY + i));
        X86(JNZ, mismatch);
    }
}

static enum host_register use(struct copies *copies, unsigned index) {
    copies->last_used[index] = ++copies->uses;
    return FIRST_COPY + index;
}

enum host_register mips_spare(struct mips_writer *writer) {
    struct copies *copies = &writer->copies;
    unsigned oldest = 0;
    for (unsigned i = 1; i < COPY_COUNT; i++)
        if (copies->last_used[i] < copies->last_used[oldest]) oldest = i;
    copies->slots[oldest] = NO_COPY;
    copies->is_word[oldest] = false;
    return use(copies, oldest);
}

enum host_register mips_spare_for_result(struct mips_writer *writer) {
    mips_forget_copy(writer, writer->op->rd);
    return mips_spare(writer);
}

enum host_register mips_word_source(struct mips_writer *writer, unsigned slot) {
    struct assembler *as = writer->as;
    for (unsigned i = 0; i < COPY_COUNT; i++)
        if (writer->copies.slots[i] == slot) return use(&writer->copies, i);

    enum host_register copy = mips_spare(writer);
    X86(MOV, r64(copy), mips_register(slot));
    writer->copies.slots[copy - FIRST_COPY] = (u8)slot;
    return copy;
}

enum host_register mips_source(struct mips_writer *writer, unsigned slot) {
    struct assembler *as = writer->as;
    enum host_register copy = mips_word_source(writer, slot);
    if (writer->copies.is_word[copy - FIRST_COPY]) X86(MOVSXD, r64(copy), r32(copy));
    writer->copies.is_word[copy - FIRST_COPY] = false;
    return copy;
}

static void keep_result(struct mips_writer *writer, enum host_register spare, bool is_word) {
    mips_forget_copy(writer, writer->op->rd);
    writer->copies.slots[spare - FIRST_COPY] = writer->op->rd;
    writer->copies.is_word[spare - FIRST_COPY] = is_word;
    use(&writer->copies, spare - FIRST_COPY);
}

void mips_emit_result(struct mips_writer *writer, enum host_register spare) {
    struct assembler *as = writer->as;
    keep_result(writer, spare, false);
    if (!writer->is_overwritten_next) X86(MOV, mips_register(writer->op->rd), r64(spare));
}

void mips_emit_low_word_result(struct mips_writer *writer, enum host_register spare) {
    struct assembler *as = writer->as;
    keep_result(writer, spare, true);
    if (writer->is_overwritten_next) return;
    X86(MOVSXD, r64(RAX), r32(spare));
    X86(MOV, mips_register(writer->op->rd), r64(RAX));
}

void mips_emit_word_result(struct mips_writer *writer, struct operand word) {
    struct assembler *as = writer->as;
    enum host_register result = mips_spare_for_result(writer);
    X86(MOVSXD, r64(result), word);
    mips_emit_result(writer, result);
}

void mips_emit_quadword_source(struct mips_writer *writer, struct operand vector, unsigned slot) {
    struct assembler *as = writer->as;
    X86(VMOVQ, vector, mips_register(slot));
    X86(VMOVHPS, vector, vector, mips_upper_half(slot));
}

void mips_emit_quadword_result(struct mips_writer *writer, struct operand vector) {
    struct assembler *as = writer->as;
    mips_forget_copy(writer, writer->op->rd);
    X86(VMOVQ, mips_register(writer->op->rd), vector);
    X86(VMOVHPS, mips_upper_half(writer->op->rd), vector);
}
