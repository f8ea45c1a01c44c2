/* Voices: ADPCM, pitch, noise and volumes. */
#include "src/chips/spu/internal.h"
#include "src/chips/spu/interpolation.h"

enum { PITCH_BITS = 12, FASTEST_PITCH = 0x4000, KEPT_SAMPLES = INTERPOLATION_TAPS - 1 };
enum block_flag { BLOCK_ENDS = 1, BLOCK_REPEATS = 2, BLOCK_STARTS_LOOP = 4 };

/* Measured: the SPU2 starts a voice two samples after its key on, and ignores its keys meanwhile (The Legend
 * of Spyro). On the PS1 a key on outranks a key off in the same sample (Dino Crisis 2). */
enum { PS1_STARTING_SAMPLES = 1, PS2_STARTING_SAMPLES = 2 };

void spu_key_on(const struct spu *spu, struct spu_core *core, u32 voices) {
    core->ended &= ~voices;
    core->awake |= voices;
    for (; voices; voices &= voices - 1) {
        struct spu_voice *voice = &core->voices[__builtin_ctz(voices)];
        if (!voice->starting)
            voice->starting = spu->kind == SPU_PS2 ? PS2_STARTING_SAMPLES : PS1_STARTING_SAMPLES;
        voice->address = voice->start;
        voice->position = voice->decoded = voice->past_first_block = voice->loop_pinned = 0;
        memset(voice->samples, 0, sizeof voice->samples);
        spu_adsr_enter(&voice->adsr, ADSR_ATTACK);
    }
}

void spu_key_off(struct spu_core *core, u32 voices) {
    for (; voices; voices &= voices - 1) {
        struct spu_voice *voice = &core->voices[__builtin_ctz(voices)];
        bool is_held = voice->adsr.phase != ADSR_OFF && voice->adsr.phase != ADSR_RELEASE;
        if (is_held && !voice->starting) spu_adsr_enter(&voice->adsr, ADSR_RELEASE);
    }
}

/* An address that software sets outranks the marks in later blocks (Chaos Legion, Alien Resurrection). On the
 * PS1 one set during a sounding voice's first block does not (Valkyrie Profile). */
void spu_set_loop(const struct spu *spu, struct spu_voice *voice, u32 address) {
    voice->loop = address;
    voice->loop_pinned = spu->kind == SPU_PS2 || voice->past_first_block || voice->adsr.phase == ADSR_OFF;
}

static void decode_block(struct spu *spu, struct spu_voice *voice) {
    static const s32 filters[8][2] = {{0, 0}, {60, 0}, {115, -52}, {98, -55}, {122, -60}};
    enum { LARGEST_SHIFT = 12, RESERVED_SHIFT = 9 };

    u16 header = (u16)spu_load(spu, voice->address);
    unsigned shift = bits(header, 0, 4) > LARGEST_SHIFT ? RESERVED_SHIFT : bits(header, 0, 4);
    const s32 *filter = filters[bits(header, 4, 3)]; /* the three reserved ones predict nothing */
    voice->block_flags = header >> 8;
    /* A mark in the very first block outranks an address that was set before the block was read. */
    bool is_first = !voice->past_first_block && voice->adsr.phase != ADSR_OFF;
    if (voice->block_flags & BLOCK_STARTS_LOOP && (!voice->loop_pinned || is_first)) {
        voice->loop = voice->address;
        voice->loop_pinned = false;
    }

    memcpy(voice->samples, voice->samples + BLOCK_SAMPLES, KEPT_SAMPLES * sizeof *voice->samples);
    s16 *sample = voice->samples + KEPT_SAMPLES;
    for (unsigned i = 1; i < BLOCK_HALFWORDS; i++) {
        u16 nibbles = (u16)spu_load(spu, voice->address + i);
        for (unsigned n = 0; n < 4; n++, nibbles >>= 4, sample++) {
            s32 predicted = (sample[-1] * filter[0] + sample[-2] * filter[1] + 32) >> 6;
            *sample = (s16)spu_saturate(((s16)(nibbles << 12) >> shift) + predicted);
        }
    }
    voice->decoded = true;
}

static void leave_block(struct spu *spu, struct spu_core *core, unsigned index) {
    struct spu_voice *voice = &core->voices[index];
    voice->decoded = false;
    voice->past_first_block = true;
    voice->address = (voice->address + BLOCK_HALFWORDS) & spu->address_mask;
    if (!(voice->block_flags & BLOCK_ENDS)) return;

    core->ended |= 1u << index;
    voice->address = voice->loop;
    if (!(voice->block_flags & BLOCK_REPEATS) && !bit(core->noisy, index))
        spu_adsr_enter(&voice->adsr, ADSR_OFF);
}

static s32 interpolate(const struct spu_voice *voice) {
    const s16 *window = interpolation_window;
    const s16 *samples = &voice->samples[MIN(voice->position >> PITCH_BITS, BLOCK_SAMPLES - 1u)];
    unsigned phase = bits(voice->position, 4, 8);
    return (window[0xff - phase] * samples[0] >> 15) + (window[0x1ff - phase] * samples[1] >> 15) +
           (window[0x100 + phase] * samples[2] >> 15) + (window[phase] * samples[3] >> 15);
}

static u32 pitch_step(const struct spu_core *core, unsigned index) {
    u16 step = core->voices[index].pitch;
    if (index && bit(core->modulated, index))
        step = (u16)((s16)step * (core->voices[index - 1].output + 0x8000) >> 15);
    return MIN(step, (u16)FASTEST_PITCH);
}

static void step_voice(struct spu *spu, struct spu_core *core, unsigned index) {
    struct spu_voice *voice = &core->voices[index];
    if (voice->starting) {
        voice->starting--;
        voice->output = 0;
        if (spu->kind == SPU_PS2) return;
    }
    if (!voice->decoded) decode_block(spu, voice);
    s32 sample = bit(core->noisy, index) ? (s16)core->noise : interpolate(voice);
    voice->output = (s16)spu_scale(sample, voice->adsr.level.value);
    spu_adsr_step(&voice->adsr);

    voice->position += pitch_step(core, index);
    if (voice->position < BLOCK_SAMPLES << PITCH_BITS) return;
    voice->position -= BLOCK_SAMPLES << PITCH_BITS;
    leave_block(spu, core, index);
}

static void step_noise(struct spu_core *core) {
    u32 period = 0x20000 >> bits(core->control, CONTROL_NOISE_SHIFT + 2, 4);
    core->noise_timer -= 4 + bits(core->control, CONTROL_NOISE_SHIFT, 2);
    if ((s32)core->noise_timer >= 0) return;
    /* A shift register, fed back from bits 15, 12, 11 and 10. */
    core->noise = (u16)(core->noise << 1 | !__builtin_parity(core->noise & 0x9c00));
    core->noise_timer += period;
    if ((s32)core->noise_timer < 0) core->noise_timer += period;
}

/* A silent voice goes on reading. Drivers wait for its end flag; after that only an interrupt could tell. */
static bool has_finished(const struct spu_core *core, unsigned index) {
    const struct spu_voice *voice = &core->voices[index];
    return voice->adsr.phase == ADSR_OFF && (bit(core->ended, index) || !voice->pitch);
}

bool spu_mix_voices(struct spu *spu, struct spu_core *core, s32 mix[BUSES][SIDES]) {
    bool run_silent = spu_any_armed(spu), sounding = false;
    if (core->noisy) step_noise(core);
    if (run_silent) core->awake = ALL_VOICES;

    /* Both sides of both buses at once. */
    typedef s32 mix_lanes __attribute__((vector_size(BUSES * SIDES * sizeof(s32))));
    mix_lanes sums, sent;
    memcpy(&sums, mix, sizeof sums);
    memcpy(&sent, core->sent, sizeof sent);
    for (u32 left = core->awake & ALL_VOICES; left; left &= left - 1) {
        unsigned index = (unsigned)__builtin_ctz(left);
        struct spu_voice *voice = &core->voices[index];
        if (has_finished(core, index) && !run_silent) {
            voice->output = voice->starting = 0;
            core->awake &= ~(1u << index);
            continue;
        }
        sounding = true;
        step_voice(spu, core, index);
        s32 left_sample = spu_apply_volume(&voice->volume[LEFT], voice->output);
        s32 right_sample = spu_apply_volume(&voice->volume[RIGHT], voice->output);
        sums += (mix_lanes){left_sample, right_sample, left_sample, right_sample} &
                ((sent & (s32)(1u << index)) != 0);
    }
    memcpy(mix, &sums, sizeof sums);
    return sounding;
}
