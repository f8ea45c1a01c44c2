/* The guest's readers for .lit, .txa, .mpr and .opr. */
#include "engine.h"

/* Each `take` skips blanks, and moves the cursor on only if what it wants comes next. */
typedef const char *Cursor;

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool take_here(Cursor *at, const char *word) {
    int length = 0;
    for (; word[length]; length++)
        if ((*at)[length] != word[length]) return false;
    *at += length;
    return true;
}

static bool take(Cursor *at, const char *word) {
    while (**at == ' ' || **at == '\t') ++*at;
    return take_here(at, word);
}

bool contains(const char *text, const char *part) {
    while (!take_here(&text, part))
        if (!*text++) return false;
    return true;
}

bool equal(const char *a, const char *b) {
    return take_here(&a, b) && !*a;
}

static bool take_keyword(Cursor *at, const char *keyword) {
    Cursor rest = *at;
    if (!take_here(&rest, keyword) || !take(&rest, "=")) return false;
    *at = rest;
    return true;
}

static bool take_number(Cursor *at, float *value) {
    bool negative = take(at, "-"), in_fraction = false;
    uint32_t digits = 0, scale = 1;
    if (!is_digit(**at)) return false;
    for (; is_digit(**at) || (**at == '.' && !in_fraction); ++*at) {
        if (**at == '.') in_fraction = true;
        else digits = digits * 10 + (**at - '0'), scale *= in_fraction ? 10 : 1;
    }
    *value = (float)(int32_t)(negative ? -digits : digits) / (float)(int32_t)scale;
    return true;
}

/* Ends the name in the line itself. */
static const char *take_name(Cursor *at) {
    if (!take(at, "\"")) return 0;
    char *end = (char *)*at;
    while (*end && *end != '"') end++;
    if (!*end) return 0;
    *end = 0;
    return *at;
}

static bool next_line(const char **text, char line[LONGEST_LINE + 1]) {
    int length = 0;
    if (!**text) return false;
    for (; **text && **text != '\n'; ++*text)
        if (length < LONGEST_LINE) line[length++] = **text;
    line[length] = 0;
    if (**text) ++*text;
    return true;
}

bool lit_load(LightParams *params, const uint8_t *file, int size) {
    if (size != LIT_SIZE) return false;
    for (int i = 0; i < LIT_HEADER_SIZE; i++)
        if (file[i] != (uint8_t) "LITP\0\0\0"[i]) return false;
    for (unsigned i = 0; i < sizeof *params; i++) ((uint8_t *)params)[i] = file[LIT_HEADER_SIZE + i];
    return true;
}

void txa_load(Model *model, const char *text) {
    for (model->txa_count = 0; *text && model->txa_count < MOST_TXA_FRAMES;) {
        if (!is_digit(*text++)) continue;
        uint32_t index = text[-1] - '0';
        while (is_digit(*text)) index = index * 10 + (*text++ - '0');
        model->txa[model->txa_count++] = index;
    }
}

static void read_key(Cursor at, Track *track, int values) {
    Key key = {0};
    float frame;
    if (!take(&at, "(") || !take_number(&at, &frame)) return;
    for (int i = 0; i < values; i++)
        if (!take(&at, ",") || !take_number(&at, &key.values[i])) return;
    if (!take(&at, ")") || track->count == MOST_KEYS) return;
    key.frame = frame;
    int place = track->count++;
    for (; place > 0 && track->keys[place - 1].frame > key.frame; place--)
        track->keys[place] = track->keys[place - 1];
    track->keys[place] = key;
}

static void read_property(Cursor at, Track *tracks, bool has_textures) {
    if (take_keyword(&at, "MulAlpha")) read_key(at, &tracks[ALPHA], 1);
    else if (take_keyword(&at, "MulDiffuse")) read_key(at, &tracks[DIFFUSE], 3);
    else if (take_keyword(&at, "AddAmbient")) read_key(at, &tracks[AMBIENT], 3);
    else if (has_textures && take_keyword(&at, "TextureAnime")) read_key(at, &tracks[TEXTURE], 1);
}

void mpr_load(Model *model, const char *text) {
    char line[LONGEST_LINE + 1];
    Mesh *selected = 0;
    model->has_mpr = true;
    while (next_line(&text, line)) {
        Cursor at = line;
        if (take_keyword(&at, "Mesh")) {
            const char *name = take_name(&at);
            if (name) selected = 0;
            for (int i = 0; name && !selected && i < model->mesh_count; i++)
                if (equal(model->meshes[i].name, name)) selected = &model->meshes[i];
        } else if (take_here(&at, "Object")) {
            read_property(at, model->tracks, false);
        } else if (selected && take_here(&at, "Mesh")) {
            read_property(at, selected->tracks, true);
        }
    }
}

void opr_load(Model *model, const char *text) {
    char line[LONGEST_LINE + 1];
    uint32_t selected = ~0u;
    while (next_line(&text, line)) {
        Cursor at = line;
        bool whole = take_keyword(&at, "Mesh");
        if (whole || take_keyword(&at, "MeshPart")) {
            const char *name = take_name(&at);
            if (name) selected = 0;
            for (int i = 0; name && i < model->mesh_count; i++)
                selected |= (whole ? equal : contains)(model->meshes[i].name, name) << i;
        } else if (take_keyword(&at, "HeightDetection") && take(&at, "true")) {
            for (int i = 0; i < model->mesh_count; i++)
                model->meshes[i].height_detection |= selected >> i & 1;
        }
    }
}
