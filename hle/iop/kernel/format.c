/* printf's conversions. The IOP has no floating point, and none of its integers is wider than 32 bits. */
#include <ctype.h>

#include "hle/iop/machine.h"

enum { WIDTH_LIMIT = 4096, FLAG_LIMIT = 5 };

struct arguments {
    struct iop *iop;
    u32 list;
    unsigned index;
};

static u32 next_argument(struct arguments *arguments) {
    unsigned index = arguments->index++;
    return arguments->list ? iop_load(arguments->iop, arguments->list + 4 * index)
                           : iop_argument(arguments->iop, index);
}

static int read_number(const char **format, struct arguments *arguments) {
    s32 value = 0;
    if (**format == '*') {
        (*format)++;
        value = (s32)next_argument(arguments);
    } else {
        for (; isdigit((u8)(**format)); (*format)++) value = MIN(value, WIDTH_LIMIT) * 10 + **format - '0';
    }
    return CLAMP(value, -WIDTH_LIMIT, WIDTH_LIMIT);
}

/* `format` is past the percent sign. The host's printf does the work, from a checked specification. */
static const char *convert(byte_array *text, const char *format, struct arguments *arguments) {
    char specification[FLAG_LIMIT + sizeof "%*.*d"] = "%";
    size_t length = 1;
    for (; *format && strchr("-+ #0", *format); format++)
        if (!strchr(specification, *format)) specification[length++] = *format;
    int width = read_number(&format, arguments), precision = -1;
    if (*format == '.') {
        format++;
        precision = read_number(&format, arguments);
    }
    format += strspn(format, "hlL");
    char conversion = *format;
    if (!conversion) return format;
    if (strchr(specification, '-') && width > 0) width = -width;

    if (strchr("diuoxXp", conversion)) {
        memcpy(specification + length, (char[]){'*', '.', '*', conversion == 'p' ? 'x' : conversion}, 4);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        bytes_printf(text, specification, width, precision, next_argument(arguments));
#pragma GCC diagnostic pop
    } else if (conversion == 's') {
        u32 string = next_argument(arguments);
        bytes_printf(text, "%*.*s", width, precision, string ? iop_string(arguments->iop, string) : "(null)");
    } else if (conversion == 'c') {
        bytes_printf(text, "%*c", width, (u8)next_argument(arguments));
    } else {
        bytes_append(text, &conversion, 1);
    }
    return format + 1;
}

void iop_format(struct iop *iop, byte_array *text, u32 address, u32 list, unsigned first) {
    struct arguments arguments = {iop, list, list ? 0 : first};
    const char *format = iop_string(iop, address);
    while (*format && text->count < IOP_RAM_SIZE) {
        size_t plain = strcspn(format, "%");
        bytes_append(text, format, plain);
        format += plain;
        if (*format) format = convert(text, format + 1, &arguments);
    }
}
