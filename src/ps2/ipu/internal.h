/* What the IPU's registers and FIFOs (ipu.c) share with its commands (commands.c). */
#pragma once

#include "src/ps2/ipu/colour.h"
#include "src/ps2/ipu/ipu.h"

enum ipu_command {
    COMMAND_BCLR,
    COMMAND_IDEC,
    COMMAND_BDEC,
    COMMAND_VDEC,
    COMMAND_FDEC,
    COMMAND_SETIQ,
    COMMAND_SETVQ,
    COMMAND_CSC,
    COMMAND_PACK,
    COMMAND_SETTH,
};

/* A command is a sequence of these, and can wait in any of them. */
enum ipu_phase {
    PHASE_IDLE,
    PHASE_SKIP,
    PHASE_VARIABLE_CODE,
    PHASE_TYPE,
    PHASE_PATTERN,
    PHASE_BLOCKS,
    PHASE_INCREMENT,
    PHASE_RAW_DATA,
    PHASE_OUTPUT,
    PHASE_PADDING,
    PHASE_START_CODE,
    PHASE_LOOK_AHEAD,
    PHASE_COUNT,
};

enum { CTRL_ERROR = 1 << 14, CTRL_START_CODE = 1 << 15 };
enum { RGB32_SIZE = MACROBLOCK_PIXELS * 4, OUTPUT_CAPACITY = RGB32_SIZE / sizeof(quadword) + IPU_FIFO_SIZE };

struct ipu {
    struct host *host;
    struct scheduler *clock;
    struct ipu_ports ports;
    event_id event;

    u32 ctrl, command, result;
    u8 phase;      /* enum ipu_phase */
    u32 remaining; /* bits to skip, and then macroblocks to convert */
    struct bitstream input;
    struct macroblock macroblock;
    u8 raw[RGB32_SIZE];
    u32 raw_size;
    u16 palette[PALETTE_SIZE];
    struct alpha_thresholds thresholds;

    quadword output[OUTPUT_CAPACITY];
    u32 output_count;
    u32 output_unfinished; /* how many of those only appear at `output_time` */
    u64 output_time;
    bool feed_refused, drain_refused;

    struct vlc_table tables[VLC_TABLE_COUNT];
};

static inline enum ipu_command ipu_current_command(const struct ipu *ipu) {
    return ipu->command >> 28;
}

void ipu_begin_command(struct ipu *ipu, u32 command);
/* Works until the command ends or has to wait. */
void ipu_work(struct ipu *ipu);
