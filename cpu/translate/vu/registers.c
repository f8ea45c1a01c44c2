/* Keeps copies of a vector unit's newest results in the host's registers. Reading one back from memory would
 * add as much to a chain of arithmetic as the arithmetic does. */
#include "cpu/translate/vu/writer.h"

#define COPY(number) xmm(FIRST_FREE_VECTOR + (number))

enum { NO_COPY = -1 };

static int find_copy(const struct vu_writer *writer, unsigned index) {
    for (int i = 0; index && i < FREE_VECTOR_COUNT; i++)
        if (writer->copies.indices[i] == index) return i;
    return NO_COPY;
}

void vu_forget_copies(struct vu_writer *writer) {
    writer->copies = (struct vu_copies){0};
}

void vu_emit_reload(struct vu_writer *writer) {
    struct assembler *as = writer->as;
    for (unsigned i = 0; i < FREE_VECTOR_COUNT; i++)
        if (writer->copies.indices[i]) X86(VMOVUPS, COPY(i), vu_vector(writer->copies.indices[i]));
}

struct operand vu_whole_vector(const struct vu_writer *writer, unsigned index) {
    int copy = find_copy(writer, index);
    return copy == NO_COPY ? vu_vector(index) : COPY(copy);
}

struct operand vu_source(struct vu_writer *writer, struct operand spare, unsigned index,
                         enum vu_swizzle swizzle) {
    struct assembler *as = writer->as;
    const u32 *lanes = vu_swizzles[swizzle].u32;
    struct operand from = vu_whole_vector(writer, index);
    bool is_copy = from.kind == OPERAND_REGISTER;
    if (swizzle == SWIZZLE_NONE && is_copy) return from;
    if (swizzle == SWIZZLE_NONE) X86(VMOVUPS, spare, from);
    else if (swizzle < SWIZZLE_NONE && !is_copy) X86(VBROADCASTSS, spare, part(from, 4 * swizzle, 4));
    else X86(VPSHUFD, spare, from, immediate(lanes[0] | lanes[1] << 2 | lanes[2] << 4 | lanes[3] << 6));
    return spare;
}

void vu_emit_load(struct vu_writer *writer, struct operand to, unsigned index, enum vu_swizzle swizzle) {
    struct assembler *as = writer->as;
    struct operand source = vu_source(writer, to, index, swizzle);
    if (source.base != to.base) X86(VMOVAPS, to, source);
}

/* The register's own copy, or else the one that was written longest ago. */
static struct operand claim_copy(struct vu_writer *writer, unsigned index) {
    struct vu_copies *copies = &writer->copies;
    int copy = find_copy(writer, index);
    if (copy == NO_COPY) {
        copy = 0;
        for (int i = 1; i < FREE_VECTOR_COUNT; i++)
            if (copies->last_written[i] < copies->last_written[copy]) copy = i;
    }
    copies->indices[copy] = (u8)index;
    copies->last_written[copy] = ++copies->writes;
    return COPY(copy);
}

void vu_emit_result(struct vu_writer *writer, unsigned index, unsigned lanes, struct operand value) {
    struct assembler *as = writer->as;
    if (index == VF_SINK) return;
    struct operand old = vu_whole_vector(writer, index), copy = claim_copy(writer, index);
    if (lanes == ALL_LANES) {
        X86(VMOVUPS, copy, value);
    } else {
        if (value.kind != OPERAND_REGISTER) X86(VMOVUPS, RESULT, value);
        X86(VBLENDPS, copy, value.kind == OPERAND_REGISTER ? value : RESULT, old,
            immediate(lanes ^ ALL_LANES));
    }
    X86(VMOVUPS, vu_vector(index), copy);
}
