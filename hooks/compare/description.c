/*     list  = item {"," item}
 *     item  = [place "="] value
 *     value = type ["(" number [".." number] ")"] | number | place | "{" field {"," field} "}"
 *     field = ["@" offset] value ["*" count]
 *
 * The text is read afresh for each case, drawing values as it goes. */
#include "hooks/compare/description.h"

#include <ctype.h>
#include <strings.h>
#include <twinstep/floats.h>
#include <twinstep/symbols.h>

#include "src/base/array.h"

enum {
    DEEPEST_BLOCK = 8,
    LARGEST_BLOCK = MIB,
    MOST_VALUES = 1 << 20,
    WORD_CAPACITY = 256,
    DEFAULT_FLOAT_LIMIT = 1000
};

static const struct type {
    const char *name;
    unsigned size;
    s64 low, high;
} types[] =
    {
        {"float", 4, -DEFAULT_FLOAT_LIMIT, DEFAULT_FLOAT_LIMIT},
        {"int", 4, INT32_MIN, INT32_MAX},
        {"s8", 1, INT8_MIN, INT8_MAX},
        {"u8", 1, 0, UINT8_MAX},
        {"s16", 2, INT16_MIN, INT16_MAX},
        {"u16", 2, 0, UINT16_MAX},
        {"s32", 4, INT32_MIN, INT32_MAX},
        {"u32", 4, 0, UINT32_MAX},
        {"s64", 8, INT64_MIN, INT64_MAX},
},
  *const float_type = &types[0];

struct parser {
    tw_cpu *cpu;
    tw_inputs *inputs;
    const char *at;
    unsigned depth, value_count;
    tw_error *error;
};

struct value {
    u64 bits;
    unsigned size;
    bool is_float;
};

struct number {
    bool is_float;
    s64 integer;
    double real;
};

static bool expected(const struct parser *parser, const char *what) {
    return *parser->at ? fail(parser->error, "expected %s at '%.20s'", what, parser->at)
                       : fail(parser->error, "expected %s at the end", what);
}

static bool accept(struct parser *parser, const char *token) {
    while (isspace((u8)*parser->at)) parser->at++;
    if (strncmp(parser->at, token, strlen(token)) != 0) return false;
    parser->at += strlen(token);
    return true;
}

static bool accept_number(struct parser *parser, struct number *number) {
    accept(parser, "");
    const char *digits = parser->at + (*parser->at == '-' || *parser->at == '+');
    if (!isdigit((u8)*digits)) return false;
    char *end;
    number->integer = strtoll(parser->at, &end, tolower((u8)digits[1]) == 'x' ? 16 : 10);
    number->real = (double)number->integer;
    number->is_float = (end[0] == '.' && isdigit((u8)end[1])) || tolower((u8)end[0]) == 'e';
    if (number->is_float) number->real = strtod(parser->at, &end);
    parser->at = end;
    return true;
}

static bool accept_word(struct parser *parser, char word[WORD_CAPACITY]) {
    accept(parser, "");
    size_t length = MIN(strcspn(parser->at, " \t\r\n,={}()*"), WORD_CAPACITY - 1);
    memcpy(word, parser->at, length);
    word[length] = '\0';
    parser->at += length;
    return length;
}

static bool parse_drawn(struct parser *parser, const struct type *type, struct value *value) {
    struct number low = {false, type->low, (double)type->low}, high = {false, type->high, (double)type->high};
    if (accept(parser, "(")) {
        if (!accept_number(parser, &low)) return expected(parser, "a number");
        high = low;
        if (accept(parser, "..") && !accept_number(parser, &high)) return expected(parser, "a number");
        if (!accept(parser, ")")) return expected(parser, "'..' or ')'");
    }
    if (low.real > high.real) return fail(parser->error, "the range %g..%g is empty", low.real, high.real);
    if (type != float_type && (low.is_float || high.is_float))
        return fail(parser->error, "%s takes whole numbers", type->name);
    *value = (struct value){.size = type->size, .is_float = type == float_type};
    value->bits = value->is_float ? tw_draw_float(parser->inputs, low.real, high.real).bits
                                  : (u64)tw_draw_integer(parser->inputs, low.integer, high.integer);
    return true;
}

static bool parse_value(struct parser *parser, struct value *value);

static bool put_in_block(struct parser *parser, byte_array *block, u64 *offset, const struct value *value) {
    *offset = align_up(*offset, value->size);
    if (!range_fits(*offset, value->size, LARGEST_BLOCK))
        return fail(parser->error, "a block is larger than 1 MiB");
    while (block->count < *offset + value->size)
        if (!array_push(block, 0)) return fail_memory(parser->error);
    memcpy(block->items + *offset, &value->bits, value->size);
    *offset += value->size;
    return true;
}

static bool parse_field(struct parser *parser, byte_array *block, u64 *offset) {
    struct number number;
    struct value value;
    if (accept(parser, "@")) {
        if (!accept_number(parser, &number)) return expected(parser, "an offset");
        *offset = (u32)number.integer;
    }
    const char *start = parser->at;
    if (!parse_value(parser, &value) || !put_in_block(parser, block, offset, &value)) return false;
    if (!accept(parser, "*")) return true;
    if (!accept_number(parser, &number) || number.integer < 1) return expected(parser, "a count");
    const char *end = parser->at;
    for (s64 i = 1; i < number.integer; i++) {
        parser->at = start;
        if (!parse_value(parser, &value) || !put_in_block(parser, block, offset, &value)) return false;
    }
    parser->at = end;
    return true;
}

static bool parse_block(struct parser *parser, struct value *pointer) {
    if (++parser->depth > DEEPEST_BLOCK)
        return fail(parser->error, "blocks are nested more than %d deep", DEEPEST_BLOCK);
    byte_array block = {0};
    u64 offset = 0;
    bool parsed;
    do parsed = parse_field(parser, &block, &offset);
    while (parsed && accept(parser, ","));
    parsed = parsed && (accept(parser, "}") || expected(parser, "',' or '}'"));
    tw_address address = parsed ? tw_alloc(parser->cpu, (u32)block.count, parser->error) : 0;
    parsed = address && tw_write(parser->cpu, address, block.items, block.count, parser->error);
    array_free(&block);
    parser->depth--;
    *pointer = (struct value){address, 4};
    return parsed;
}

static bool parse_value(struct parser *parser, struct value *value) {
    *value = (struct value){0, 4};
    if (++parser->value_count > MOST_VALUES)
        return fail(parser->error, "it makes more than %d values", MOST_VALUES);
    if (accept(parser, "{")) return parse_block(parser, value);
    struct number number;
    if (accept_number(parser, &number)) {
        value->is_float = number.is_float;
        value->bits = number.is_float ? tw_float_from_host((float)number.real).bits : (u64)number.integer;
        return true;
    }
    char word[WORD_CAPACITY];
    if (!accept_word(parser, word)) return expected(parser, "a type, a number, a name or '{'");
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcasecmp(word, types[i].name) == 0) return parse_drawn(parser, &types[i], value);
    tw_address address = 0;
    bool found = tw_resolve(parser->cpu, word, &address, parser->error);
    value->bits = address;
    return found;
}

static bool parse_item(struct parser *parser) {
    const char *start = parser->at;
    char place[WORD_CAPACITY];
    bool is_assignment = accept_word(parser, place) && accept(parser, "=");
    if (!is_assignment) parser->at = start;
    struct value value;
    tw_address address;
    if (!parse_value(parser, &value)) return false;
    if (is_assignment)
        return tw_resolve(parser->cpu, place, &address, parser->error) &&
               tw_write(parser->cpu, address, &value.bits, value.size, parser->error);
    tw_value_kind kind = value.is_float ? TW_FLOAT : value.size == 8 ? TW_INTEGER64 : TW_INTEGER;
    tw_pass(parser->inputs, &(tw_value){kind, {.u64 = {value.bits}}});
    return true;
}

bool description_generate(tw_cpu *cpu, const char *description, tw_inputs *inputs, tw_error *error) {
    struct parser parser = {cpu, inputs, description, .error = error};
    bool parsed = accept(&parser, "");
    while (parsed && *parser.at)
        parsed = parse_item(&parser) && (accept(&parser, ",") || !*parser.at || expected(&parser, "','")) &&
                 accept(&parser, "");
    return parsed || fail_within(error, "in the arguments' description");
}
