#include "src/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdarg.h>

#include "src/base/file.h"

/* NULL when the bytes are not text in that encoding. */
static char *convert(const char *encoding, const u8 *data, size_t size) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return NULL;
    size_t room = size * 3;
    char *converted = malloc(room + 1), *to = converted, *from = (char *)data;
    bool valid = converted && (size == 0 || iconv(converter, &from, &size, &to, &room) != (size_t)-1) &&
                 !memchr(converted, 0, (size_t)(to - converted));
    iconv_close(converter);
    if (!valid) {
        free(converted);
        return NULL;
    }
    *to = '\0';
    return converted;
}

static char *decode(const u8 *data, size_t size) {
    if (size >= 2 && (load_u16(data) == 0xfeff || (data[0] && !data[1])))
        return convert("UTF-16LE", data, size);
    if (size >= 2 && (load_u16(data) == 0xfffe || (!data[0] && data[1])))
        return convert("UTF-16BE", data, size);
    char *decoded = convert("UTF-8", data, size);
    return decoded ? decoded : convert("WINDOWS-1252", data, size);
}

static void normalise(char *contents) {
    static const char byte_order_mark[] = "\xef\xbb\xbf", no_break_space[] = "\xc2\xa0",
                      minus_sign[] = "\xe2\x88\x92";
    char *to = contents;
    for (const char *from = contents; *from;) {
        if (strncmp(from, byte_order_mark, 3) == 0) {
            from += 3;
        } else if (strncmp(from, no_break_space, 2) == 0) {
            *to++ = ' ';
            from += 2;
        } else if (strncmp(from, minus_sign, 3) == 0) {
            *to++ = '-';
            from += 3;
        } else if (*from == '\r') {
            *to++ = '\n';
            from += from[1] == '\n' ? 2 : 1;
        } else if (*from == '\x1a' && !from[1]) { /* the DOS end-of-file mark */
            from++;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

bool text_from_bytes(struct text *text, const char *name, const void *data, size_t size, tw_error *error) {
    *text = (struct text){.name = strdup(name), .contents = decode(data, size)};
    if (!text->name || !text->contents) {
        text_close(text);
        return fail(error, "%s is not a text file (UTF-8, UTF-16 or Windows-1252)", name);
    }
    normalise(text->contents);
    text->unread = text->contents;
    return true;
}

bool text_open(struct text *text, const char *path, tw_error *error) {
    byte_array bytes = {0};
    *text = (struct text){0};
    bool opened = file_read(path, TEXT_SIZE_LIMIT, &bytes, error) &&
                  text_from_bytes(text, path, bytes.items, bytes.count, error);
    array_free(&bytes);
    return opened;
}

void text_close(struct text *text) {
    free(text->name);
    free(text->contents);
    *text = (struct text){0};
}

char *text_next_line(struct text *text) {
    while (text->unread) {
        char *line = trim(strsep(&text->unread, "\n"));
        text->line++;
        if (*line) return line;
    }
    return NULL;
}

bool text_fail(const struct text *text, tw_error *error, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(error, "%s:%u: %s", text->name, text->line, cause);
}

char *trim(char *string) {
    while (isspace((u8)*string)) string++;
    size_t length = strlen(string);
    while (length && isspace((u8)string[length - 1])) string[--length] = '\0';
    return string;
}

static bool has_hex_prefix(const char *string) {
    return string[0] == '0' && tolower((u8)string[1]) == 'x';
}

static bool parse_digits(const char *digits, int base, u64 *value) {
    if (!isxdigit((u8)*digits)) return false;
    char *end;
    errno = 0;
    *value = strtoull(digits, &end, base);
    return errno == 0 && *end == '\0';
}

bool parse_integer(const char *string, s64 *value) {
    bool negative = *string == '-';
    if (negative || *string == '+') string++;
    u64 magnitude;
    if (!parse_digits(string, has_hex_prefix(string) ? 16 : 10, &magnitude)) return false;
    if (negative && magnitude > 1ull << 63) return false;
    *value = (s64)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool parse_hex(const char *string, u32 *value) {
    u64 wide;
    if (!parse_digits(string, 16, &wide) || wide > UINT32_MAX) return false;
    *value = (u32)wide;
    return true;
}
