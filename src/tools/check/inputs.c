/* Chooses what to change in a call. A change that no caller could make would only find false differences, so
 * constants stay as they are, a pointer can only become null, and an argument keeps its width. */
#include "src/tools/check/inputs.h"

#include "hooks/replace/function.h"
#include "hooks/symbols/table.h"
#include "src/base/random.h"

enum {
    POINTER_REACH = 4 * KIB, /* from a pointer to what is reached through it */
    TABLE_REACH = 256,
    EE_FLOAT_ARGUMENTS = REG_F0 + 12,
    FLOAT_EXPONENT_SHIFT = 23,
};

/* A number can look like an address, so it counts as a pointer only if the call went where it points. */
static bool is_pointer(struct comparison *comparison, u32 value) {
    flat_address flat = value >= POINTER_REACH ? flat_of_address(comparison->memory, value) : NOWHERE;
    for (u32 offset = 0; flat != NOWHERE && offset < POINTER_REACH; offset += LINE_SIZE)
        if (journal_find(&comparison->journal, flat + offset)) return true;
    return false;
}

/* An object has its own copy of each literal and jump table, which would not change with the program's. */
static bool is_constant(const struct object_function *linked, tw_address address) {
    struct linker *linker = &linked->set->linker;
    const struct symbol *symbol = symbol_at(linker->cpu, address);
    if (is_read_only(linker, address) || (symbol && symbol->shown.is_function && symbol->shown.size))
        return true;
    return (!symbol || symbol->shown.is_function) &&
           original_evidence(linker, &linked->piece->original, address - TABLE_REACH + 1, TABLE_REACH);
}

static void add_input(struct comparison *comparison, struct input_list *inputs, struct input input) {
    input.is_pointer = input.size == 4 && is_pointer(comparison, input.value);
    if (inputs->count < INPUT_LIMIT) inputs->items[inputs->count++] = input;
}

static void add_registers(struct comparison *comparison, unsigned first, unsigned count,
                          struct input_list *inputs) {
    for (unsigned reg = first; reg < first + count; reg++)
        if (set_lanes(&comparison->trace.read_first, reg))
            add_input(comparison, inputs,
                      (struct input){INPUT_REGISTER, reg, 4, comparison->entry_registers[reg].u32[0]});
}

static void add_line(struct comparison *comparison, const struct object_function *linked,
                     const struct journal_line *line, struct input_list *inputs) {
    for (u32 byte = 0, size; byte < LINE_SIZE && inputs->count < INPUT_LIMIT; byte += size) {
        for (size = 4; size > 1 && (byte % size || bits(line->inputs, byte, size) != (1u << size) - 1);)
            size /= 2;
        if (!bit(line->inputs, byte) || is_in_frames(comparison, SIDE_ORIGINAL, line->start + byte)) continue;
        struct input input = {INPUT_MEMORY, flat_to_address(comparison->memory, line->start + byte), size};
        memcpy(&input.value, line->before + byte, size);
        if (input.place && !is_constant(linked, input.place)) add_input(comparison, inputs, input);
    }
}

void inputs_find(struct comparison *comparison, const struct object_function *linked,
                 struct input_list *inputs) {
    inputs->count = 0;
    add_registers(comparison, REG_A0, is_ee(comparison->cpu) ? 8 : 4, inputs);
    if (inputs->count && inputs->items[0].place == REG_A0 && returns_through_pointer(comparison, linked))
        memmove(inputs->items, inputs->items + 1, --inputs->count * sizeof *inputs->items);
    for (u32 i = 0; i < inputs->count; i++)
        inputs->items[i].range = argument_range(comparison, linked, inputs->items[i].place);
    if (is_ee(comparison->cpu)) add_registers(comparison, EE_FLOAT_ARGUMENTS, 8, inputs);
    inputs->register_count = inputs->count;
    ARRAY_EACH(line, &comparison->journal.lines)
        if (line->inputs) add_line(comparison, linked, line, inputs);
}

/* `upper_halves` has what the last LUI put in each register. */
static void note_constant(u32 word, u32 upper_halves[32], constant_list *constants) {
    enum { ADDIU = 9, SLTI, SLTIU, ANDI, ORI, XORI, LUI };
    u32 opcode = bits(word, 26, 6), base = bits(word, 21, 5), value = (u32)(s16)word;
    if (opcode < ADDIU || opcode > LUI || base == REG_SP || base == REG_GP) return;
    if (opcode == LUI) value = upper_halves[bits(word, 16, 5)] = word << 16;
    else if (opcode == ORI) value = upper_halves[base] | (u16)word;
    else if (opcode == ANDI || opcode == XORI) value = (u16)word;
    else if (opcode == ADDIU && base != REG_ZERO) value = -value; /* as a switch takes off its first case */
    ARRAY_EACH(known, constants)
        if (*known == value) return;
    (void)array_push(constants, value);
}

void constants_find(const struct object_function *linked, constant_list *constants) {
    const struct piece *piece = linked->piece;
    const tw_function_status *status = &linked->function->status;
    u32 upper_halves[32] = {0};
    for (u32 i = 0; i < status->instructions; i++)
        note_constant(cpu_peek32(status->cpu, status->address + 4 * i), upper_halves, constants);
    EACH_OFFSET_OF(at, piece)
    if (!relocation_at(piece->section, at))
        note_constant(section_word(piece->section, at), upper_halves, constants);
}

static u32 new_value(const struct input *input, const struct input_list *inputs,
                     const constant_list *constants, u64 *seed) {
    enum { CONSTANT_WAYS = 3, OTHER_INPUT = CONSTANT_WAYS, SMALL, STEP, FLIP, NEGATE, SCALE, WAY_COUNT };
    u32 way = random_below(seed, WAY_COUNT), nudge = random_below(seed, 3) - 1;
    bool is_float = input->kind == INPUT_REGISTER && input->place >= REG_F0;
    if (input->is_pointer) return 0;
    if (way < CONSTANT_WAYS && constants->count)
        return constants->items[random_below(seed, (u32)constants->count)] + nudge;
    const struct input *other = &inputs->items[random_below(seed, inputs->count)];
    switch (way) {
    case OTHER_INPUT: return other->is_pointer ? 0 : other->value + nudge;
    case STEP: return input->value + random_below(seed, 33) - 16;
    case FLIP: return input->value ^ 1u << random_below(seed, 8 * input->size);
    case NEGATE: return is_float ? input->value ^ 1u << 31 : -input->value;
    case SCALE:
        return is_float ? input->value + (nudge << FLOAT_EXPONENT_SHIFT)
               : nudge  ? input->value * 2
                        : (u32)((s32)input->value / 2);
    default: return random_below(seed, 10) - 1;
    }
}

/* A function's own inputs tend to come before those of its callees, so early ones are chosen more often. */
struct input input_mutate(const struct input_list *inputs, const constant_list *constants, u64 *seed) {
    bool takes_register = inputs->register_count && random_below(seed, 4) == 0;
    u32 among = takes_register ? inputs->register_count : 1 + random_below(seed, inputs->count * 2);
    struct input input = inputs->items[random_below(seed, MIN(among, inputs->count))];
    input.value = new_value(&input, inputs, constants, seed) & (u32)((1ull << 8 * input.size) - 1);
    if (!input.range.width) return input;
    u32 sign = (u32)input.range.is_signed << (input.range.width - 1);
    input.value = (bits(input.value, 0, input.range.width) ^ sign) - sign;
    return input;
}
