/* SOUND.IRX: plays short tunes on one looped waveform. */
#include "iop/sound.h"

#include "iop/imports.h"
#include "lib/types.h"

IMPORTS(thbase, 0x101,
        IMPORT(CreateThread, 4) IMPORT(StartThread, 6) IMPORT(GetThreadId, 20) IMPORT(DelayThread, 33));
IMPORTS(sifcmd, 0x101,
        IMPORT(sceSifInitRpc, 14) IMPORT(sceSifRegisterRpc, 17) IMPORT(sceSifSetRpcQueue, 19)
            IMPORT(sceSifRpcLoop, 22));
IMPORTS(libsd, 0x104,
        IMPORT(sceSdInit, 4) IMPORT(sceSdSetParam, 5) IMPORT(sceSdSetSwitch, 7) IMPORT(sceSdSetAddr, 9)
            IMPORT(sceSdVoiceTrans, 17) IMPORT(sceSdVoiceTransStatus, 19));

typedef struct {
    u32 attr, option;
    void (*entry)(void);
    u32 stack_size, priority;
} ThreadParam;

int CreateThread(const ThreadParam *thread), StartThread(int thread, void *argument), GetThreadId(void);
int DelayThread(int microseconds);
void sceSifInitRpc(int mode), sceSifSetRpcQueue(void *queue, int thread), sceSifRpcLoop(void *queue);
void sceSifRegisterRpc(void *server, u32 id, void *(*serve)(u32, void *, int), void *buffer, void *cancel,
                       void *cancel_buffer, void *queue);
void sceSdInit(int hot), sceSdSetParam(u16 entry, u16 value);
void sceSdSetSwitch(u16 entry, u32 voices), sceSdSetAddr(u16 entry, u32 address);
int sceSdVoiceTrans(s16 channel, u16 mode, const void *from, u32 to, u32 size);
int sceSdVoiceTransStatus(s16 channel, s16 wait);

enum { CORE = 1, VOICES = 24, WAVE_ADDRESS = 0x5010, NOTE_MICROSECONDS = 55000 };
enum { VOLUME_LEFT = 0x000, VOLUME_RIGHT = 0x100, PITCH = 0x200, ADSR1 = 0x300, ADSR2 = 0x400 };
enum { MASTER_LEFT = 0x980, MASTER_RIGHT = 0xa80, KEY_ON = 0x1500, MIX_LEFT = 0x1800, MIX_RIGHT = 0x1a00 };
enum { START_ADDRESS = 0x2040, THREAD_IN_C = 0x02000000 };
/* The quickest attack, then an exponential fall while the key is held. */
enum { PLUCK_ADSR1 = 0x00ff, PLUCK_ADSR2 = 0xcc00 };

/* One period of a triangle in a looping ADPCM block of 28 samples, padded to a DMA block. */
static const u8 wave[64] ALIGNED(16) = {0x00, 0x07, 0x10, 0x32, 0x54, 0x76, 0x56, 0x34,
                                        0x12, 0xf0, 0xde, 0xbc, 0x9a, 0xba, 0xdc, 0xfe};

/* Semitones above the A at 220 Hz, ending in 0. */
static const u8 tunes[SOUND_COUNT][6] = {
    [SOUND_TITLE] = {12, 19, 24, 28, 31},
    [SOUND_DOOR] = {3, 7, 10},
    [SOUND_GEM] = {26, 31},
    [SOUND_POP] = {14, 7},
    [SOUND_CIRCLE] = {19, 22, 26, 31},
    [SOUND_WARP] = {7, 14, 19, 26, 31},
};

static void play_note(int semitones) {
    static u32 next_voice;
    u32 voice = next_voice++ % VOICES, entry = CORE | voice << 1;
    u32 pitch = 220 * 28 * 4096 / 48000 << 8;
    while (semitones--) pitch += pitch * 3897 >> 16;
    sceSdSetParam(entry | VOLUME_LEFT, 0x1400);
    sceSdSetParam(entry | VOLUME_RIGHT, 0x1400);
    sceSdSetParam(entry | PITCH, pitch >> 8);
    sceSdSetParam(entry | ADSR1, PLUCK_ADSR1);
    sceSdSetParam(entry | ADSR2, PLUCK_ADSR2);
    sceSdSetAddr(entry | START_ADDRESS, WAVE_ADDRESS);
    sceSdSetSwitch(CORE | KEY_ON, 1 << voice);
}

static void *serve(u32 sound, void *buffer, int size) {
    for (const u8 *note = tunes[sound % SOUND_COUNT]; *note; note++) {
        play_note(*note);
        DelayThread(NOTE_MICROSECONDS);
    }
    return buffer;
}

static void run_server(void) {
    static u32 queue[6], server[17], buffer[4];
    sceSdInit(0);
    sceSdSetParam(CORE | MASTER_LEFT, 0x3fff);
    sceSdSetParam(CORE | MASTER_RIGHT, 0x3fff);
    sceSdSetSwitch(CORE | MIX_LEFT, (1 << VOICES) - 1);
    sceSdSetSwitch(CORE | MIX_RIGHT, (1 << VOICES) - 1);
    sceSdVoiceTrans(CORE, 0, wave, WAVE_ADDRESS, sizeof wave);
    sceSdVoiceTransStatus(CORE, 1);

    sceSifInitRpc(0);
    sceSifSetRpcQueue(queue, GetThreadId());
    sceSifRegisterRpc(server, SOUND_SERVER, serve, buffer, NULL, NULL, queue);
    sceSifRpcLoop(queue);
}

/* Returns 0 to stay resident. */
int _start(void) {
    static const ThreadParam thread = {THREAD_IN_C, 0, run_server, 0x800, 40};
    return StartThread(CreateThread(&thread), NULL) < 0;
}
