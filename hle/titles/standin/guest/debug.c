/* A small DWARF 1 `.debug` section, in CodeWarrior's dialect, since GCC writes only later versions. It
 * describes the lights, `game`, the figure, and the parameters of the four CheckRange functions. */
#include "draw/figure.h"
#include "engine/light.h"
#include "engine/world_man.h"

#define TAG_PARAMETER "0x05"
#define TAG_FUNCTION "0x06"
#define TAG_VARIABLE "0x07"
#define TAG_MEMBER "0x0d"
#define TAG_UNIT "0x11"
#define TAG_CLASS "0x02"

/* Attributes. */
#define NAME(text) ".2byte 0x0038\n.asciz \"" text "\"\n"
#define MANGLED_NAME(text) ".2byte 0x2008\n.asciz \"" text "\"\n"
#define SIBLING(label) ".2byte 0x0012\n.4byte " label "\n"
#define BYTE_SIZE(size) ".2byte 0x00b6\n.4byte " size "\n"
#define CODE(symbol) ".2byte 0x0111\n.4byte " symbol "\n"
#define IN_REGISTER(number) ".2byte 0x0023, 5\n.byte 1\n.4byte " number "\n"
#define AT_ADDRESS(symbol) ".2byte 0x0023, 5\n.byte 3\n.4byte " symbol "\n"
#define AT_MEMBER(offset) ".2byte 0x0023, 6\n.byte 4\n.4byte " offset "\n.byte 7\n"

/* Types, which are attributes too. */
#define BASIC(code) ".2byte 0x0055, " code "\n"
#define S8 BASIC("0x02")
#define U8 BASIC("0x03")
#define S32 BASIC("0x07")
#define FLOAT BASIC("0x0e")
#define FLOAT_POINTER ".2byte 0x0063, 3\n.byte 1\n.2byte 0x0e\n"
#define CLASS(type) ".2byte 0x0072\n.4byte .L" #type "\n"
#define POINTER(type) ".2byte 0x0083, 5\n.byte 1\n.4byte .L" #type "\n"

/* Label 2 is the end of an entry, and label 3 the end of its children. */
#define ENTRY(tag, sibling, attributes) \
    "1: .4byte 2f - 1b\n.2byte " tag "\n" SIBLING(sibling) attributes "2:\n"
#define EMIT(text, ...) __asm__ volatile(".pushsection .debug\n" text ".popsection" : : __VA_ARGS__)

#define BEGIN_CLASS(type) \
    EMIT(".L" #type ":" ENTRY(TAG_CLASS, "3f", NAME(#type) BYTE_SIZE("%0")), "i"(sizeof(type)))
#define MEMBER(type, member, kind) \
    EMIT(ENTRY(TAG_MEMBER, "2f", NAME(#member) kind AT_MEMBER("%0")), "i"(offsetof(type, member)))
#define END_CHILDREN ".4byte 4\n3:\n"
#define END_CLASS() EMIT(END_CHILDREN)
#define VARIABLE(name, kind) EMIT(ENTRY(TAG_VARIABLE, "2f", NAME(#name) kind AT_ADDRESS(#name)))
#define PARAMETER(name, kind, number) ENTRY(TAG_PARAMETER, "2f", NAME(name) kind IN_REGISTER(number))

#define CHECK_RANGE(type, symbol) \
    EMIT(ENTRY(TAG_FUNCTION, "3f", NAME("CheckRange") MANGLED_NAME(symbol) S32 CODE(symbol)) \
             PARAMETER("this", POINTER(type), "4") PARAMETER("pos", FLOAT_POINTER, "5") \
                 PARAMETER("dir", FLOAT_POINTER, "6") PARAMETER("color", FLOAT_POINTER, "7") END_CHILDREN)

/* Inherited members are listed again in each class. */
#define BEGIN_LIGHT(type) \
    BEGIN_CLASS(type); \
    MEMBER(type, axisX, CLASS(Vector)); \
    MEMBER(type, axisY, CLASS(Vector)); \
    MEMBER(type, axisZ, CLASS(Vector)); \
    MEMBER(type, pos, CLASS(Vector)); \
    MEMBER(type, matCalcSW, U8); \
    MEMBER(type, priority, S8); \
    MEMBER(type, color, CLASS(Vector)); \
    MEMBER(type, intensity, FLOAT)

#define BEGIN_RANGED_LIGHT(type) \
    BEGIN_LIGHT(type); \
    MEMBER(type, start, FLOAT); \
    MEMBER(type, end, FLOAT)

static inline __attribute__((always_inline)) void describe_lights(void) {
    BEGIN_LIGHT(ccDistantLight);
    MEMBER(ccDistantLight, direction, CLASS(Vector));
    END_CLASS();

    BEGIN_RANGED_LIGHT(ccDirectLight);
    MEMBER(ccDirectLight, r0, FLOAT);
    MEMBER(ccDirectLight, r1, FLOAT);
    MEMBER(ccDirectLight, r1Squared, FLOAT);
    END_CLASS();

    BEGIN_RANGED_LIGHT(ccSpotLight);
    MEMBER(ccSpotLight, tan0, FLOAT);
    MEMBER(ccSpotLight, tan1, FLOAT);
    END_CLASS();

    BEGIN_RANGED_LIGHT(ccOmniLight);
    MEMBER(ccOmniLight, endSquared, FLOAT);
    END_CLASS();

    VARIABLE(light, CLASS(ccDirectLight));
    CHECK_RANGE(ccDistantLight, "CheckRange__14ccDistantLightFPfPfPf");
    CHECK_RANGE(ccDirectLight, "CheckRange__13ccDirectLightFPfPfPf");
    CHECK_RANGE(ccSpotLight, "CheckRange__11ccSpotLightFPfPfPf");
    CHECK_RANGE(ccOmniLight, "CheckRange__11ccOmniLightFPfPfPf");
}

static inline __attribute__((always_inline)) void describe_game(void) {
    BEGIN_CLASS(ccGame);
    MEMBER(ccGame, area, S32);
    MEMBER(ccGame, town, S32);
    MEMBER(ccGame, field, S32);
    MEMBER(ccGame, dungeon, S32);
    MEMBER(ccGame, floor, S32);
    MEMBER(ccGame, room, S32);
    END_CLASS();
    VARIABLE(game, POINTER(ccGame));

    BEGIN_CLASS(Figure);
    MEMBER(Figure, position, CLASS(Vector));
    MEMBER(Figure, heading, FLOAT);
    END_CLASS();
    VARIABLE(figure, CLASS(Figure));
}

/* Never called: only in a function can assembly take `sizeof` and `offsetof` as operands. */
__attribute__((used)) static void describe(void) {
    EMIT(ENTRY(TAG_UNIT, "4f", NAME("standin.c")));
    BEGIN_CLASS(Vector);
    MEMBER(Vector, x, FLOAT);
    MEMBER(Vector, y, FLOAT);
    MEMBER(Vector, z, FLOAT);
    MEMBER(Vector, w, FLOAT);
    END_CLASS();
    describe_lights();
    describe_game();
    EMIT(".4byte 4\n4:\n");
}
