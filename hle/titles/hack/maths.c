/* The generator that fields and dungeons are made from, and the C library's square root. */
#include "hle/titles/hack/facts.h"
#include "hle/titles/hack/hack.h"

static void draw(tw_cpu *cpu, void *user) {
    uint32_t limit = tw_argument(cpu, 0);
    /* The original divides by it unguarded, and what comes of that depends on its compiler. */
    if (limit == 0) {
        tw_defer(cpu);
        return;
    }
    tw_address seed = tw_address_of(cpu, "seed"), count = tw_address_of(cpu, "randcnt");
    uint32_t next = (tw_load32(cpu, seed) * 109 + 1021) % 0xfffffffe;
    tw_store32(cpu, count, tw_load32(cpu, count) + 1);
    tw_store32(cpu, seed, next);
    tw_return(cpu, next % limit);
}

static bool can_draw(tw_cpu *cpu, void *user, tw_error *error) {
    return need_symbols(cpu, (const char *[]){"seed", "randcnt", NULL}, error);
}

const tw_replacement fieldrand = {
    .where = "fieldrand",
    .native = draw,
    .returns = TW_RETURNS_INTEGER,
    .cycles = 90,
    .check = can_draw,
    .generator = generate_fieldrand,
};

static void take_root(tw_cpu *cpu, void *user) {
    tw_return_float(cpu, software_sqrt(tw_float_argument(cpu, 0)));
}

static void generate_any_float(tw_cpu *cpu, tw_inputs *inputs, void *user) {
    TW_PASS(inputs, (tw_float){(uint32_t)tw_draw_integer(inputs, 0, UINT32_MAX)});
}

const tw_replacement library_sqrt = {
    .where = "sqrtf",
    .native = take_root,
    .returns = TW_RETURNS_FLOAT,
    .cycles = 150,
    .generator = generate_any_float,
};
