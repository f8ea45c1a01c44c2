/* The stand-in title: start-up, the title screen, then the dungeon.
 *
 * The game takes one step for each vertical blank and then sleeps, and it looks at a load only at fixed
 * counts of frames. So its pictures do not depend on how long any function takes. */
#include "demo/title.h"
#include "draw/draw.h"
#include "draw/figure.h"
#include "draw/packets.h"
#include "engine/draw_env.h"
#include "gcmn/play.h"
#include "system/services.h"

enum { BOOT_FRAMES = 24, TITLE_FRAMES = 20, LOAD_FRAMES = 16 };

/* The figure on a magic circle. It is in the executable, so that it can be drawn while an overlay loads. */
static void draw_stage(void) {
    figure.heading = PI + 0.9f * sine(frame_count * 0.05f);
    figure.stride += 0.22f;
    figure.pace = 1;
    aim_shared_lights(&figure.position, &figure.position);
    draw_begin(&AT(0, 0, 150), 0.3f, 800);
    figure_draw();
    draw_centred_text(48, 8, 0x60d0ff, "TWINSTEP");
    draw_centred_text(118, 2, 0xf0d8c8, "THE STAND IN TITLE");
}

static void draw_stage_glows(void) {
    draw_on_floor(TEXTURE_GLOW, &figure.position, 340, 0, 0xc05830, 1);
    draw_on_floor(TEXTURE_RUNES, &figure.position, 190, frame_count * 0.02f, 0xffc070, 0.9f);
    figure_draw_glows();
}

static void end_frame(void) {
    display_next_frame();
    frame_count++;
}

/* Shows the stage for `frames` at a time, until the loads are over. `extra` draws on it. */
static void show_stage(int frames, void (*extra)(float progress)) {
    do {
        for (int i = 0; i < frames; i++) {
            draw_stage();
            if (extra) extra((i + 0.5f) / frames);
            draw_stage_glows();
            end_frame();
        }
    } while (!services_idle());
}

int main(void) {
    engine_reset();
    ccDrawEnv_SetFog(cc3d, 1000, 3000, 0, 100, 0x200c08);
    ccDrawEnv_SetAmbient(cc3d, &AT(0.35f, 0.35f, 0.45f));
    figure.position = AT(0, 0, 0);
    services_start();
    overlay_request(OVERLAY_DEMO);
    draw_start();
    show_stage(BOOT_FRAMES, NULL);

    if (overlay_resident() == OVERLAY_DEMO) {
        sound_play(SOUND_TITLE);
        show_stage(TITLE_FRAMES, title_draw);
        overlay_request(OVERLAY_GCMN);
        show_stage(LOAD_FRAMES, NULL);
    }
    if (overlay_resident() != OVERLAY_GCMN) return 1;

    play_start();
    for (;;) {
        end_frame();
        play_frame(pad_read());
    }
}
