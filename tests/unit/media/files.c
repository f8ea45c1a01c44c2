#include <unistd.h>

#include "src/media/card.h"
#include "src/media/image.h"
#include "src/media/wav.h"
#include "tests/unit/unit.h"

TEST(a_card_is_created_saved_and_read_back) {
    struct host host = {0};
    const char *path = unit_temporary_path("saved.mcr");
    struct card *card = card_open(&host, path, CARD_PS1, 0, NULL);
    EXPECT(card->is_new && *card_read(card, 0, 1) == 0xff && host.ram_count == 1);
    *card_write(card, 5, 1) = 42;
    host.rehearsing = true;
    EXPECT(card_flush(card, NULL) && access(path, F_OK) != 0);
    host.rehearsing = false;
    EXPECT(card_flush(card, NULL));
    card_close(card);
    card = card_open(&host, path, CARD_PS1, 1, NULL);
    EXPECT(!card->is_new && *card_read(card, 5, 1) == 42 && !card_read(card, CARD_PS1_SIZE, 1));
    card_close(card);
}

TEST(a_file_of_another_size_is_not_taken_for_a_card) {
    struct host host = {0};
    tw_error error;
    const char *path = unit_temporary_path("short.ps2");
    EXPECT(file_write(path, "Sony", 4, NULL));
    EXPECT(!card_open(&host, path, CARD_PS2, 0, &error));
    EXPECT_CONTAINS(error.message, "it has 4 bytes, and a .ps2 image has 8650752");
}

TEST(a_picture_survives_png_and_loses_only_its_alpha) {
    static const u8 rgba[] = {1, 2, 3, 0, 250, 251, 252, 128};
    struct picture picture = {0};
    const char *path = unit_temporary_path("two.png");
    EXPECT(image_save(path, 1, 2, IMAGE_RGBA, rgba, NULL) && picture_load(&picture, path, NULL));
    EXPECT(picture.width == 1 && picture.height == 2);
    EXPECT(memcmp(picture.rgb.items, "\1\2\3\xfa\xfb\xfc", 6) == 0);
    tw_error error;
    EXPECT(!picture_save(&picture, "/dev/full", &error));
    EXPECT_CONTAINS(error.message, "No space left");
    EXPECT(truncate(path, 45) == 0 && !picture_load(&picture, path, &error));
    EXPECT_CONTAINS(error.message, "two.png is not a whole PNG");
}

TEST(a_wav_header_counts_its_samples) {
    struct wav_writer wav;
    byte_array bytes = {0};
    const char *path = unit_temporary_path("sound.wav");
    EXPECT(wav_open(&wav, path, 48000, NULL));
    wav_append(&wav, (s16[]){1, -1, 2, -2}, 2);
    EXPECT(wav_finish(&wav, NULL) && file_read(path, KIB, &bytes, NULL));
    EXPECT_EQ(bytes.count, 52);
    EXPECT(load_u32(bytes.items + 4) == 44 && load_u32(bytes.items + 24) == 48000);
    EXPECT(load_u32(bytes.items + 40) == 8 && load_u16(bytes.items + 50) == 0xfffe);
    array_free(&bytes);
}
