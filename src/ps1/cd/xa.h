/* XA-ADPCM, the compressed sound that a disc interleaves with its data. */
#pragma once

#include "src/base/state.h"

enum { XA_HISTORY = 32, XA_MOST_FRAMES = 18 * 8 * 28 * 2 * 7 / 6 };

/* All zeros is a decoder at the start of a stream. */
struct xa_decoder {
    s16 previous[2][2];         /* each channel's last two samples, newest first */
    s16 history[2][XA_HISTORY]; /* the resampler's input, at 37.8 kHz, oldest first */
};

/* The frames at 44.1 kHz that a sector with this coding byte gives. */
unsigned xa_frame_count(u8 coding);
/* Decodes the 18 sound groups of a sector to interleaved stereo. */
void xa_decode(struct xa_decoder *decoder, u8 coding, const u8 *groups, s16 *frames);
void xa_state(struct xa_decoder *decoder, struct state *state);
