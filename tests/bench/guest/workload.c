/* Integer work of the kinds a game does each frame: fixed-point motion over a linked list, a path search,
 * name lookups, a bytecode machine and a sort. It needs no library or kernel, so every emulator runs the
 * same binary. Any file that defines these two functions can take its place. */
#include <stdint.h>

uint32_t workload(uint32_t rounds);
uint32_t short_call(uint32_t a, uint32_t b);

enum {
    BODIES = 400,
    MAP_SIDE = 32,
    CELLS = MAP_SIDE * MAP_SIDE,
    LABELS = 48,
    LABEL_SIZE = 12,
    CODE_SIZE = 900
};
enum { FRACTION_BITS = 7, WORLD_MASK = (MAP_SIDE << FRACTION_BITS) - 1, UNREACHED = 255 };

#define FUNCTION static __attribute__((noinline))

struct body {
    struct body *next;
    int32_t x, y;
    int16_t speed_x, speed_y, cosine, sine;
    uint16_t bounces;
    uint8_t label;
    int32_t history[4];
};

static struct body bodies[BODIES];
static uint8_t walls[CELLS], distances[CELLS], code[CODE_SIZE];
static char labels[LABELS][LABEL_SIZE];
static uint16_t frontier[CELLS];
static uint32_t keys[BODIES], noise;

static uint32_t draw(uint32_t limit) {
    noise ^= noise << 13;
    noise ^= noise >> 17;
    noise ^= noise << 5;
    return (noise >> 8) % limit;
}

FUNCTION void populate(void) {
    noise = 2463534242u;
    for (int i = 0; i < CELLS; i++) walls[i] = draw(5) == 0;
    for (int i = 0; i < CODE_SIZE; i++) code[i] = (uint8_t)draw(256);
    for (int i = 0; i < LABELS; i++)
        for (int j = 0; j < LABEL_SIZE - 1; j++) labels[i][j] = (char)('k' + (j < 4 ? 0 : draw(3)));
    for (int i = 0; i < BODIES; i++) {
        struct body *body = &bodies[i * 171 % BODIES];
        body->next = i + 1 < BODIES ? &bodies[(i + 1) * 171 % BODIES] : 0;
        body->x = (int32_t)draw(WORLD_MASK);
        body->y = (int32_t)draw(WORLD_MASK);
        body->speed_x = (int16_t)(draw(201) - 100);
        body->speed_y = (int16_t)(draw(201) - 100);
        body->cosine = (int16_t)(4096 - draw(16));
        body->sine = (int16_t)(draw(701) - 350);
        body->bounces = 0;
        body->label = (uint8_t)draw(LABELS);
    }
}

static uint32_t cell_of(const struct body *body) {
    return (uint32_t)((body->y >> FRACTION_BITS) * MAP_SIDE + (body->x >> FRACTION_BITS));
}

FUNCTION void advance(struct body *body) {
    int32_t x = body->speed_x, y = body->speed_y;
    body->speed_x = (int16_t)((x * body->cosine - y * body->sine) >> 12);
    body->speed_y = (int16_t)((x * body->sine + y * body->cosine) >> 12);
    body->x = (body->x + x) & WORLD_MASK;
    body->y = (body->y + y) & WORLD_MASK;
    if (!walls[cell_of(body)]) return;
    body->history[body->bounces++ & 3] = body->x;
    body->speed_x = (int16_t)(17 - y);
    body->speed_y = (int16_t)x;
}

FUNCTION void search_from(uint32_t start) {
    static const int8_t steps[] = {1, -1, MAP_SIDE, -MAP_SIDE};
    uint32_t head = 0, tail = 0;
    for (int i = 0; i < CELLS; i++) distances[i] = UNREACHED;
    distances[frontier[tail++] = (uint16_t)start] = 0;
    while (head < tail) {
        uint32_t cell = frontier[head++];
        for (int i = 0; i < 4; i++) {
            uint32_t next = (cell + (uint32_t)steps[i]) % CELLS;
            if (walls[next] || distances[next] != UNREACHED) continue;
            distances[next] = (uint8_t)((distances[cell] + 1) & 127);
            frontier[tail++] = (uint16_t)next;
        }
    }
}

FUNCTION uint32_t look_up(const char *wanted) {
    uint32_t i = 0;
    for (; i < LABELS; i++) {
        uint32_t j = 0;
        while (wanted[j] && wanted[j] == labels[i][j]) j++;
        if (wanted[j] == labels[i][j]) break;
    }
    return i;
}

FUNCTION uint32_t interpret(uint32_t top) {
    uint32_t below = 1;
    for (uint32_t at = 0; at < CODE_SIZE; at++) {
        uint32_t argument = code[at] & 31, held = top;
        switch (code[at] >> 5) {
        case 0: top = below, below = held; break;
        case 1: top += below + argument; break;
        case 2: top ^= top >> 11; break;
        case 3: top = top * 33 + distances[top % CELLS]; break;
        case 4: at += top >> 31; break;
        case 5: below += top % (argument + 3); break;
        case 6: top -= keys[argument * 12]; break;
        default: top = top << 9 | top >> 23;
        }
    }
    return top ^ below;
}

static void sift(uint32_t root, uint32_t count) {
    uint32_t key = keys[root];
    for (uint32_t child; (child = 2 * root + 1) < count; root = child) {
        child += child + 1 < count && keys[child + 1] > keys[child];
        if (keys[child] <= key) break;
        keys[root] = keys[child];
    }
    keys[root] = key;
}

FUNCTION void sort_keys(void) {
    for (uint32_t i = BODIES / 2; i-- > 0;) sift(i, BODIES);
    for (uint32_t count = BODIES - 1; count > 0; count--) {
        uint32_t largest = keys[0];
        keys[0] = keys[count];
        keys[count] = largest;
        sift(0, count);
    }
}

uint32_t workload(uint32_t rounds) {
    uint32_t digest = 0;
    populate();
    for (uint32_t round = 0; round < rounds; round++) {
        uint32_t *key = keys;
        search_from(cell_of(&bodies[round % BODIES]));
        for (struct body *body = bodies; body; body = body->next) {
            advance(body);
            if (body->bounces % 16 == 7) digest += look_up(labels[body->label]);
            *key++ = (uint32_t)distances[cell_of(body)] << 16 | (uint32_t)body->y;
        }
        sort_keys();
        digest = interpret(digest + keys[BODIES / 3]);
    }
    return digest;
}

uint32_t short_call(uint32_t a, uint32_t b) {
    for (int i = 0; i < 16; i++) a = (a >> 1 ^ (a & 1 ? 0xedb88320u : b)) + (a << 4);
    return a;
}
