/* The mechanism: seeks, and what becomes of each sector that passes the head. */
#include <stdlib.h>

#include "src/ps1/cd/controller.h"

enum {
    SECTOR_CYCLES = PS1_CLOCK_HZ / DISC_SECTORS_PER_SECOND,
    /* Finding a sector nearby, fitted to the console's log of ps1-tests' cdrom/timing. */
    NEARBY_SECTORS = 256,
    SETTLE_CYCLES = 330000,
    DOUBLE_SPEED_SETTLE_CYCLES = 640000,
    /* Estimates. A seek across the whole disc takes about 0.6 s. */
    SEEK_STEP_CYCLES = 560000,
    SPIN_UP_CYCLES = PS1_CLOCK_HZ,
    SPEED_CHANGE_CYCLES = PS1_CLOCK_HZ / 3,
};

enum subheader { SUBHEADER_FILE, SUBHEADER_CHANNEL, SUBHEADER_SUBMODE, SUBHEADER_CODING };

enum {
    SUBMODE_AUDIO = 0x04,
    SUBMODE_REAL_TIME = 0x40,
    AUDIO_FRAMES = DISC_RAW_SIZE / 4,
    LEAD_OUT_TRACK = 0xaa
};

u8 cd_status(const struct cd *cd) {
    static const u8 by_activity[CD_ACTIVITY_COUNT] = {
        [CD_PAUSED] = CD_STATUS_MOTOR,
        [CD_READING] = CD_STATUS_MOTOR | CD_STATUS_READING,
        [CD_PLAYING] = CD_STATUS_MOTOR | CD_STATUS_PLAYING,
    };
    return cd->drive.seeking ? CD_STATUS_MOTOR | CD_STATUS_SEEKING : by_activity[cd->drive.activity];
}

s32 cd_sector_at(const u8 time[3]) {
    return (s32)((from_bcd(time[0]) * 60 + from_bcd(time[1])) * DISC_SECTORS_PER_SECOND + from_bcd(time[2])) -
           DISC_LEAD_IN;
}

void cd_put_time(u8 time[3], u32 sectors) {
    time[0] = to_bcd(sectors / DISC_SECTORS_PER_SECOND / 60);
    time[1] = to_bcd(sectors / DISC_SECTORS_PER_SECOND % 60);
    time[2] = to_bcd(sectors % DISC_SECTORS_PER_SECOND);
}

static const struct disc_track *track_at(const struct cd *cd, s32 sector) {
    return cd->disc ? disc_track_at(cd->disc, (u32)MAX(sector, 0)) : NULL;
}

void cd_subchannel(const struct cd *cd, s32 sector, u8 q[8]) {
    const struct disc_track *track = track_at(cd, sector);
    s32 start = (s32)(track ? track->start : cd->disc->sector_count);
    q[0] = track ? to_bcd(track->number) : LEAD_OUT_TRACK;
    q[1] = sector >= start;
    cd_put_time(q + 2, (u32)abs(sector - start));
    cd_put_time(q + 5, (u32)(sector + DISC_LEAD_IN));
}

/* The two seconds before sector 0 are empty data sectors, which images leave out. */
const u8 *cd_raw_sector(struct cd *cd, s32 sector) {
    if (cd->has_cached_sector && cd->cached_sector == sector) return cd->cache;
    tw_error error;
    cd->cached_sector = sector;
    cd->has_cached_sector = true;
    if (sector < 0 || !track_at(cd, sector)) {
        memset(cd->cache, 0, sizeof cd->cache);
        cd_put_time(cd->cache + CD_HEADER, (u32)sector + DISC_LEAD_IN);
        cd->cache[CD_SECTOR_MODE] = 2;
    } else if (!disc_read_raw(cd->disc, (u32)sector, cd->cache, &error)) {
        host_halt(cd->host, HALT_CRASHED, NULL, "%s", error.message);
        cd->has_cached_sector = false; /* a restored machine must meet the failure again */
    }
    return cd->cache;
}

static u32 square_root(u32 value) {
    u32 root = 0;
    for (u32 digit = 1 << 15; digit; digit >>= 1)
        if ((root | digit) * (root | digit) <= value) root |= digit;
    return root;
}

static u64 seek_cycles(s32 from, s32 to, bool double_speed) {
    u64 settling = double_speed ? DOUBLE_SPEED_SETTLE_CYCLES : SETTLE_CYCLES;
    return settling + (u64)square_root((u32)abs(to - from) / NEARBY_SECTORS) * SEEK_STEP_CYCLES;
}

static bool is_double_speed(const struct cd *cd) {
    return cd->drive.mode & CD_MODE_DOUBLE_SPEED;
}

static u64 sector_cycles(const struct cd *cd) {
    return SECTOR_CYCLES >> is_double_speed(cd);
}

u64 cd_charge_read(struct cd *cd, u32 sector, u32 count) {
    s32 first = (s32)MIN(sector, cd->disc->sector_count), from = cd->drive.position;
    cd->drive.position = (s32)MIN((u64)first + count, cd->disc->sector_count);
    if (cd_is_instant(cd)) return 0;
    return seek_cycles(from, first, true) + (u64)count * SECTOR_CYCLES / 2;
}

u64 cd_spin_up(struct cd *cd) {
    struct cd_drive *drive = &cd->drive;
    if (drive->activity == CD_STOPPED) {
        drive->activity = CD_PAUSED;
        drive->steady_at = cd->clock->now + cd_delay(cd, SPIN_UP_CYCLES);
    }
    return MAX(drive->steady_at, cd->clock->now) - cd->clock->now;
}

void cd_set_mode(struct cd *cd, u8 mode) {
    if ((mode ^ cd->drive.mode) & CD_MODE_DOUBLE_SPEED)
        cd->drive.steady_at = MAX(cd->drive.steady_at, cd->clock->now + cd_delay(cd, SPEED_CHANGE_CYCLES));
    cd->drive.mode = mode;
}

void cd_halt(struct cd *cd, enum cd_activity activity) {
    /* Documented: after a pause, reading goes on from the last sector that was given. */
    if (cd->drive.activity == CD_READING && !cd->drive.seeking && cd->drive.has_header) cd->drive.position--;
    cd->drive.activity = activity;
    cd->drive.seeking = false;
    cd->waiting_data = (struct cd_reply){0};
    schedule_cancel(cd->clock, cd->drive_event);
}

void cd_seek(struct cd *cd, enum cd_activity activity) {
    struct cd_drive *drive = &cd->drive;
    bool moves = drive->has_target && drive->target != drive->position;
    drive->has_target = false;
    drive->scan_step = 0;
    if (activity == drive->activity && activity != CD_PAUSED && !moves) return;

    s32 from = drive->position, to = moves ? drive->target : from;
    u64 cycles = cd_spin_up(cd) + seek_cycles(from, to, is_double_speed(cd));
    cd_halt(cd, activity);
    drive->position = to;
    drive->seeking = true;
    drive->playing_track = 0;
    cd->audio.xa = (struct xa_decoder){0};
    schedule_after(cd->clock, cd->drive_event, cd_delay(cd, cycles));
}

static void play(struct cd *cd, s16 *samples, size_t frame_count) {
    const u8 *volumes = cd->audio.volumes;
    for (s16 *frame = samples; frame < samples + 2 * frame_count; frame += 2) {
        s32 left = (frame[0] * volumes[CD_LEFT_TO_LEFT] + frame[1] * volumes[CD_RIGHT_TO_LEFT]) >> 7;
        s32 right = (frame[0] * volumes[CD_LEFT_TO_RIGHT] + frame[1] * volumes[CD_RIGHT_TO_RIGHT]) >> 7;
        frame[0] = (s16)CLAMP(left, INT16_MIN, INT16_MAX);
        frame[1] = (s16)CLAMP(right, INT16_MIN, INT16_MAX);
    }
    if (!cd->audio.muted) cd->ports.play(cd->ports.context, samples, frame_count);
}

/* A sector that comes while the one before is still playing is lost, and some discs rely on that. */
static void play_xa(struct cd *cd, const u8 *raw, u64 now) {
    struct cd_audio *audio = &cd->audio;
    if (audio->xa_busy_until > now + SECTOR_CYCLES) return;
    u8 coding = raw[CD_SUBHEADER + SUBHEADER_CODING];
    s16 samples[2 * XA_MOST_FRAMES];
    xa_decode(&audio->xa, coding, raw + CD_MODE2_DATA, samples);
    audio->xa_busy_until =
        MAX(audio->xa_busy_until, now) + (u64)xa_frame_count(coding) * PS1_CYCLES_PER_SAMPLE;
    if (!audio->xa_muted) play(cd, samples, xa_frame_count(coding));
}

static void note_header(struct cd *cd, const struct disc_track *track, s32 sector) {
    cd->drive.has_header = track->kind != TRACK_AUDIO;
    memcpy(cd->drive.header, cd_raw_sector(cd, sector) + CD_HEADER, sizeof cd->drive.header);
}

static void fail_with(struct cd *cd, enum cd_error error) {
    cd_halt(cd, CD_PAUSED);
    cd_queue(cd, CD_REPLY(CD_ERROR,
                          cd_status(cd) | (error == CD_SEEK_FAILED ? CD_STATUS_SEEK_ERROR : CD_STATUS_ERROR),
                          error));
}

static void read_sector(struct cd *cd, const struct disc_track *track, u64 now) {
    struct cd_drive *drive = &cd->drive;
    if (track->kind == TRACK_AUDIO && !(drive->mode & CD_MODE_AUDIO_SECTORS)) {
        fail_with(cd, CD_BAD_COMMAND);
        return;
    }
    s32 sector = drive->position++;
    note_header(cd, track, sector);
    const u8 *raw = cd_raw_sector(cd, sector), *subheader = raw + CD_SUBHEADER;
    u8 submode = subheader[SUBHEADER_SUBMODE];
    bool is_sound = track->kind == TRACK_MODE2 && submode & SUBMODE_AUDIO && submode & SUBMODE_REAL_TIME;
    if (is_sound && drive->mode & (CD_MODE_XA | CD_MODE_FILTER)) {
        bool is_chosen = subheader[SUBHEADER_FILE] == drive->filter_file &&
                         subheader[SUBHEADER_CHANNEL] == drive->filter_channel;
        if (drive->mode & CD_MODE_XA && (is_chosen || !(drive->mode & CD_MODE_FILTER))) play_xa(cd, raw, now);
        return;
    }
    cd->waiting =
        (struct cd_buffer){sector, drive->mode & CD_MODE_WHOLE_SECTOR ? CD_WHOLE_SIZE : DISC_DATA_SIZE};
    cd_queue(cd, CD_REPLY(CD_DATA_READY, cd_status(cd)));
}

/* Every tenth sector, by turns with the time on the disc and the time in the track. */
static void report_position(struct cd *cd, s32 sector, const s16 *samples) {
    enum { IN_TRACK = 0x80 };
    u8 q[8];
    cd_subchannel(cd, sector, q);
    if (q[7] % 16) return;
    u8 in_track = q[7] & 16 ? IN_TRACK : 0;
    const u8 *time = in_track ? q + 2 : q + 5;
    s32 peak = 0;
    for (unsigned i = 0; i < AUDIO_FRAMES; i++) peak = MAX(peak, MIN(abs(samples[2 * i]), INT16_MAX));
    cd_queue(cd, CD_REPLY(CD_DATA_READY, cd_status(cd), q[0], q[1], time[0], time[1] | in_track, time[2],
                          (u8)peak, (u8)(peak >> 8)));
}

static void play_sector(struct cd *cd, const struct disc_track *track) {
    struct cd_drive *drive = &cd->drive;
    if (drive->mode & CD_MODE_AUTO_PAUSE && drive->playing_track && drive->playing_track != track->number) {
        cd_halt(cd, CD_PAUSED);
        cd_queue(cd, CD_REPLY(CD_DATA_END, cd_status(cd)));
        return;
    }
    s32 sector = drive->position;
    if (sector >= (s32)track->start) drive->playing_track = (u8)track->number;
    drive->has_header = false;
    drive->position = MAX(sector + 1 + drive->scan_step, 0);
    if (drive->position == 0) drive->scan_step = 0;

    s16 samples[2 * AUDIO_FRAMES] = {0};
    if (track->kind == TRACK_AUDIO) memcpy(samples, cd_raw_sector(cd, sector), sizeof samples);
    if (drive->mode & CD_MODE_REPORT) report_position(cd, sector, samples);
    play(cd, samples, AUDIO_FRAMES);
}

/* Sound has to keep its pace even when loads are instant. */
static bool may_hurry(const struct cd *cd) {
    return cd_is_instant(cd) && cd->drive.activity == CD_READING && !cd->drive.seeking &&
           !(cd->drive.mode & CD_MODE_XA);
}

static bool was_last_sector_taken(const struct cd *cd) {
    return cd->open.sector == cd->drive.position - 1 && cd->open_position >= DISC_DATA_SIZE;
}

void cd_hurry(struct cd *cd) {
    if (may_hurry(cd) && was_last_sector_taken(cd) && !cd->interrupt_flags)
        schedule_after(cd->clock, cd->hurry_event, CD_REPLY_GAP);
}

/* A driver stops the drive from its interrupt handler, and expects no further sector before it has. */
void cd_hurry_event(void *context, u64 due) {
    struct cd *cd = context;
    if (cd->has_command || cd->ports.is_handling_interrupt(cd->ports.context)) cd_hurry(cd);
    else if (may_hurry(cd) && cd->offered.sector == cd->drive.position - 1)
        schedule_after(cd->clock, cd->drive_event, 0);
}

static void end_seek(struct cd *cd, const struct disc_track *track) {
    cd->drive.seeking = cd->drive.has_header = false;
    if (!track) {
        fail_with(cd, CD_SEEK_FAILED);
    } else if (cd->drive.activity == CD_PAUSED) {
        note_header(cd, track, cd->drive.position);
        cd_queue(cd, CD_REPLY(CD_COMPLETE, cd_status(cd)));
    } else if (may_hurry(cd)) {
        schedule_after(cd->clock, cd->drive_event, CD_SHORTEST_DELAY);
    }
}

void cd_drive_event(void *context, u64 due) {
    struct cd *cd = context;
    const struct disc_track *track = track_at(cd, cd->drive.position);
    bool is_moving = cd->drive.activity == CD_READING || cd->drive.activity == CD_PLAYING;
    if (is_moving) schedule_at(cd->clock, cd->drive_event, MAX(due + sector_cycles(cd), cd->clock->now + 1));

    if (cd->drive.seeking) {
        end_seek(cd, track);
    } else if (!track) {
        cd_halt(cd, CD_STOPPED);
        cd_queue(cd, CD_REPLY(CD_DATA_END, cd_status(cd)));
    } else if (cd->drive.activity == CD_READING) {
        read_sector(cd, track, due);
    } else {
        play_sector(cd, track);
    }
}
