/* A plugin for walker.elf. */
#include <twinstep.h>

typedef union body {
    TW_AT(0, int32_t steps);
    TW_AT(4, tw_float x);
    TW_AT(8, int16_t heading);
} body;

static void add(tw_cpu *cpu, void *user) {
    tw_return(cpu, tw_argument(cpu, 0) + tw_argument(cpu, 1));
}

static void walk(tw_cpu *cpu, void *user) {
    body *self = TW_POINTER(body, tw_argument(cpu, 0));
    uint8_t stride = tw_load8(cpu, tw_address_of(cpu, "stride"));
    TW_SET(cpu, self->steps, TW_CALL(cpu, "add", TW_GET(cpu, self->steps), stride));
    TW_SET(cpu, self->x, tw_fadd(cpu, TW_GET(cpu, self->x), tw_float_from_host(0.25f)));
    TW_SET(cpu, self->heading, TW_GET(cpu, self->heading) - 100);
}

static const tw_replacement add_replacement = {.where = "add", .native = add, .returns = TW_RETURNS_INTEGER};
static const tw_replacement walk_replacement = {
    .where = "walk",
    .native = walk,
    .returns = TW_RETURNS_NOTHING,
    .callees = (const char *const[]){"add/ii", NULL},
    .cycles = 20,
};
static const tw_replacement *const replacements[] = {&add_replacement, &walk_replacement, NULL};

TW_PLUGIN(.name = "walker", .replacements = replacements);
