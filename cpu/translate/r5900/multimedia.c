/* The MMI instructions that the host has too, as host code. cpu/r5900/multimedia.c says what they mean. */
#include "cpu/translate/r5900/writer.h"

#define S xmm(0)
#define T xmm(1)
#define D xmm(2)

static void emit_sources(struct mips_writer *writer) {
    mips_emit_quadword_source(writer, S, writer->op->rs);
    mips_emit_quadword_source(writer, T, writer->op->rt);
}

static bool emit_binary(struct mips_writer *writer) {
    static const struct {
        const char *mnemonic;
        ZydisMnemonic host;
        bool takes_t_first;
    } rows[] = {
        {"paddb", ZYDIS_MNEMONIC_VPADDB},
        {"paddh", ZYDIS_MNEMONIC_VPADDW},
        {"paddw", ZYDIS_MNEMONIC_VPADDD},
        {"psubb", ZYDIS_MNEMONIC_VPSUBB},
        {"psubh", ZYDIS_MNEMONIC_VPSUBW},
        {"psubw", ZYDIS_MNEMONIC_VPSUBD},
        {"paddsb", ZYDIS_MNEMONIC_VPADDSB},
        {"paddsh", ZYDIS_MNEMONIC_VPADDSW},
        {"psubsb", ZYDIS_MNEMONIC_VPSUBSB},
        {"psubsh", ZYDIS_MNEMONIC_VPSUBSW},
        {"paddub", ZYDIS_MNEMONIC_VPADDUSB},
        {"padduh", ZYDIS_MNEMONIC_VPADDUSW},
        {"psubub", ZYDIS_MNEMONIC_VPSUBUSB},
        {"psubuh", ZYDIS_MNEMONIC_VPSUBUSW},
        {"pcgtb", ZYDIS_MNEMONIC_VPCMPGTB},
        {"pcgth", ZYDIS_MNEMONIC_VPCMPGTW},
        {"pcgtw", ZYDIS_MNEMONIC_VPCMPGTD},
        {"pceqb", ZYDIS_MNEMONIC_VPCMPEQB},
        {"pceqh", ZYDIS_MNEMONIC_VPCMPEQW},
        {"pceqw", ZYDIS_MNEMONIC_VPCMPEQD},
        {"pmaxh", ZYDIS_MNEMONIC_VPMAXSW},
        {"pmaxw", ZYDIS_MNEMONIC_VPMAXSD},
        {"pminh", ZYDIS_MNEMONIC_VPMINSW},
        {"pminw", ZYDIS_MNEMONIC_VPMINSD},
        {"pand", ZYDIS_MNEMONIC_VPAND},
        {"por", ZYDIS_MNEMONIC_VPOR},
        {"pnor", ZYDIS_MNEMONIC_VPOR},
        {"pxor", ZYDIS_MNEMONIC_VPXOR},
        {"pextlb", ZYDIS_MNEMONIC_VPUNPCKLBW, true},
        {"pextlh", ZYDIS_MNEMONIC_VPUNPCKLWD, true},
        {"pextlw", ZYDIS_MNEMONIC_VPUNPCKLDQ, true},
        {"pextub", ZYDIS_MNEMONIC_VPUNPCKHBW, true},
        {"pextuh", ZYDIS_MNEMONIC_VPUNPCKHWD, true},
        {"pextuw", ZYDIS_MNEMONIC_VPUNPCKHDQ, true},
        {"pcpyld", ZYDIS_MNEMONIC_VPUNPCKLQDQ, true},
        {"pcpyud", ZYDIS_MNEMONIC_VPUNPCKHQDQ},
    };
    struct assembler *as = writer->as;
    __auto_type row = ROW_FOR(writer, rows);
    if (!row) return false;
    emit_sources(writer);
    ASSEMBLE(row->host, D, row->takes_t_first ? T : S, row->takes_t_first ? S : T);
    if (mips_op_is(writer, "pnor")) X86(VPXOR, D, D, splat(as, UINT32_MAX));
    return true;
}

static bool emit_shift(struct mips_writer *writer) {
    static const struct {
        const char *mnemonic;
        ZydisMnemonic host;
        int lane_bits;
    } rows[] = {
        {"psllh", ZYDIS_MNEMONIC_VPSLLW, 16}, {"psrlh", ZYDIS_MNEMONIC_VPSRLW, 16},
        {"psrah", ZYDIS_MNEMONIC_VPSRAW, 16}, {"psllw", ZYDIS_MNEMONIC_VPSLLD, 32},
        {"psrlw", ZYDIS_MNEMONIC_VPSRLD, 32}, {"psraw", ZYDIS_MNEMONIC_VPSRAD, 32},
    };
    struct assembler *as = writer->as;
    __auto_type row = ROW_FOR(writer, rows);
    if (!row) return false;
    mips_emit_quadword_source(writer, T, writer->op->rt);
    ASSEMBLE(row->host, D, T, immediate(writer->op->immediate & (row->lane_bits - 1)));
    return true;
}

static bool emit_shuffle(struct mips_writer *writer) {
    enum { NO_BYTE = 0x80 };
    /* Where each lane of the result comes from. The lanes of rt are numbered first, and then those of rs. */
    static const struct {
        const char *mnemonic;
        unsigned lane_size;
        u8 from[sizeof(quadword)];
    } rows[] = {
        {"ppacb", 1, {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30}},
        {"ppach", 2, {0, 2, 4, 6, 8, 10, 12, 14}},
        {"ppacw", 4, {0, 2, 4, 6}},
        {"pinth", 2, {0, 12, 1, 13, 2, 14, 3, 15}},
        {"pinteh", 2, {0, 8, 2, 10, 4, 12, 6, 14}},
        {"pexeh", 2, {2, 1, 0, 3, 6, 5, 4, 7}},
        {"pexch", 2, {0, 2, 1, 3, 4, 6, 5, 7}},
        {"prevh", 2, {3, 2, 1, 0, 7, 6, 5, 4}},
        {"pcpyh", 2, {0, 0, 0, 0, 4, 4, 4, 4}},
        {"pexew", 4, {2, 1, 0, 3}},
        {"pexcw", 4, {0, 2, 1, 3}},
        {"prot3w", 4, {1, 2, 0, 3}},
    };
    struct assembler *as = writer->as;
    __auto_type row = ROW_FOR(writer, rows);
    if (!row) return false;

    quadword from_t, from_s;
    for (unsigned i = 0; i < sizeof(quadword); i++) {
        unsigned byte = row->from[i / row->lane_size] * row->lane_size + i % row->lane_size;
        from_t.u8[i] = (u8)(byte < sizeof(quadword) ? byte : NO_BYTE);
        from_s.u8[i] = (u8)(byte < sizeof(quadword) ? NO_BYTE : byte - sizeof(quadword));
    }
    emit_sources(writer);
    X86(VPSHUFB, T, T, constant(as, from_t));
    X86(VPSHUFB, S, S, constant(as, from_s));
    X86(VPOR, D, S, T);
    return true;
}

bool mips_emit_multimedia(struct mips_writer *writer) {
    if (!emit_binary(writer) && !emit_shift(writer) && !emit_shuffle(writer)) return false;
    mips_emit_quadword_result(writer, D);
    return true;
}
