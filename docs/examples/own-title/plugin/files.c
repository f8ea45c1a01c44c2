/* Native readers for .lit, .txa, .mpr and .opr. */
#include "plugin.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef char Line[LONGEST_LINE + 1];

void lit_load(tw_cpu *cpu, void *user) {
    char header[LIT_HEADER_SIZE] = "";
    tw_address file = tw_argument(cpu, 1);
    if (tw_argument(cpu, 2) == LIT_SIZE) tw_load(cpu, file, header, sizeof header);
    bool valid = memcmp(header, "LITP\0\0\0\0", sizeof header) == 0;
    if (valid)
        TW_SET(cpu, *POINTER(LightParams, 0), TW_GET(cpu, *TW_POINTER(LightParams, file + sizeof header)));
    tw_return(cpu, valid);
}

void txa_load(tw_cpu *cpu, void *user) {
    Model model = TW_GET(cpu, *POINTER(Model, 0));
    model.txa_count = 0;
    bool in_number = false;
    uint8_t character;
    for (tw_address at = tw_argument(cpu, 1); (character = tw_load8(cpu, at)); at++) {
        if (isdigit(character) && !in_number) {
            if (model.txa_count == MOST_TXA_FRAMES) break;
            model.txa[model.txa_count++] = 0;
        }
        in_number = isdigit(character);
        if (in_number)
            model.txa[model.txa_count - 1] = model.txa[model.txa_count - 1] * 10 + (character - '0');
    }
    TW_SET(cpu, *POINTER(Model, 0), model);
}

static bool read_line(tw_cpu *cpu, tw_address *at, Line line) {
    size_t length = 0;
    uint8_t character;
    if (!tw_load8(cpu, *at)) return false;
    while ((character = tw_load8(cpu, *at)) && (++*at, character != '\n'))
        if (length < LONGEST_LINE) line[length++] = (char)character;
    line[length] = 0;
    return true;
}

/* Splits `Keyword = value`. */
static bool split(const char *line, Line keyword, Line value) {
    return sscanf(line, "%199[A-Za-z] = %199[^\n]", keyword, value) == 2;
}

static bool unquote(char *value) {
    char *end = value[0] == '"' ? strchr(value + 1, '"') : NULL;
    if (!end) return false;
    *end = 0;
    memmove(value, value + 1, (size_t)(end - value));
    return true;
}

/* Not strtof: the guest divides its digits by a power of ten, and that rounds as the console does. */
static tw_float to_guest_float(tw_cpu *cpu, const char *text) {
    uint32_t digits = 0, scale = 1;
    const char *point = strchr(text, '.');
    for (const char *at = text; *at; at++) {
        if (!isdigit((uint8_t)*at)) continue;
        digits = digits * 10 + (uint32_t)(*at - '0');
        if (point && at > point) scale *= 10;
    }
    return tw_fdiv(cpu, tw_float_from_int((int32_t)(*text == '-' ? -digits : digits)),
                   tw_float_from_int((int32_t)scale));
}

static void add_key(tw_cpu *cpu, Track *track, const char *text, int values) {
    Line numbers[4];
    char close = 0;
    if (values == 1) sscanf(text, "( %199[-0-9.] , %199[-0-9.] %c", numbers[0], numbers[1], &close);
    else
        sscanf(text, "( %199[-0-9.] , %199[-0-9.] , %199[-0-9.] , %199[-0-9.] %c", numbers[0], numbers[1],
               numbers[2], numbers[3], &close);
    if (close != ')' || track->count == MOST_KEYS) return;

    Key key = {.frame = tw_float_to_int(to_guest_float(cpu, numbers[0]))};
    for (int i = 0; i < values; i++) key.values[i] = to_guest_float(cpu, numbers[1 + i]);
    int place = 0;
    while (place < track->count && track->keys[place].frame <= key.frame) place++;
    memmove(&track->keys[place + 1], &track->keys[place], (size_t)(track->count++ - place) * sizeof key);
    track->keys[place] = key;
}

void mpr_load(tw_cpu *cpu, void *user) {
    static const struct {
        const char *of_object, *of_mesh;
        int values;
    } statements[PROPERTIES] = {
        [ALPHA] = {"ObjectMulAlpha", "MeshMulAlpha", 1},
        [DIFFUSE] = {"ObjectMulDiffuse", "MeshMulDiffuse", 3},
        [AMBIENT] = {"ObjectAddAmbient", "MeshAddAmbient", 3},
        [TEXTURE] = {"", "MeshTextureAnime", 1},
    };
    Model model = TW_GET(cpu, *POINTER(Model, 0));
    Mesh *selected = NULL;
    Line line, keyword, value;
    model.has_mpr = true;
    for (tw_address at = tw_argument(cpu, 1); read_line(cpu, &at, line);) {
        if (!split(line, keyword, value)) continue;
        if (strcmp(keyword, "Mesh") == 0 && unquote(value)) {
            selected = NULL;
            for (int i = model.mesh_count - 1; i >= 0; i--)
                if (strcmp(model.meshes[i].name, value) == 0) selected = &model.meshes[i];
        }
        for (int i = 0; i < PROPERTIES; i++) {
            if (strcmp(keyword, statements[i].of_object) == 0)
                add_key(cpu, &model.tracks[i], value, statements[i].values);
            if (selected && strcmp(keyword, statements[i].of_mesh) == 0)
                add_key(cpu, &selected->tracks[i], value, statements[i].values);
        }
    }
    TW_SET(cpu, *POINTER(Model, 0), model);
}

void opr_load(tw_cpu *cpu, void *user) {
    Model model = TW_GET(cpu, *POINTER(Model, 0));
    bool left_out[MOST_MESHES] = {false};
    Line line, keyword, value;
    for (tw_address at = tw_argument(cpu, 1); read_line(cpu, &at, line);) {
        if (!split(line, keyword, value)) continue;
        bool is_name = unquote(value);
        for (int i = 0; i < model.mesh_count; i++) {
            Mesh *mesh = &model.meshes[i];
            if (is_name && strcmp(keyword, "Mesh") == 0) left_out[i] = strcmp(mesh->name, value) != 0;
            if (is_name && strcmp(keyword, "MeshPart") == 0) left_out[i] = !strstr(mesh->name, value);
            if (!is_name && strcmp(keyword, "HeightDetection") == 0 && strncmp(value, "true", 4) == 0)
                mesh->height_detection |= !left_out[i];
        }
    }
    TW_SET(cpu, *POINTER(Model, 0), model);
}
