#include "src/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>

#include "src/base/file.h"

/* NULL when the bytes are not text in that encoding, with the line where that shows. */
static char *convert(const char *encoding, const u8 *data, size_t size, unsigned *bad_line) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return NULL;
    size_t room = size * 3;
    char *converted = malloc(room + 1), *to = converted, *from = (char *)data;
    bool valid = converted && (size == 0 || iconv(converter, &from, &size, &to, &room) != (size_t)-1);
    iconv_close(converter);
    if (!converted) return NULL;
    *to = '\0';
    if (valid && converted + strlen(converted) == to) return converted;
    *bad_line = 1;
    for (const char *at = converted; *at; at++) *bad_line += *at == '\n';
    free(converted);
    return NULL;
}

static char *decode(const u8 *data, size_t size, unsigned *bad_line) {
    if (size >= 2 && (load_u16(data) == 0xfeff || (data[0] && !data[1])))
        return convert("UTF-16LE", data, size, bad_line);
    if (size >= 2 && (load_u16(data) == 0xfffe || (!data[0] && data[1])))
        return convert("UTF-16BE", data, size, bad_line);
    /* Some Shift JIS passes for Windows-1252. Its kana and kanji are then garbled, but nothing else. */
    static const char *const encodings[] = {"UTF-8", "WINDOWS-1252", "CP932"};
    char *decoded = NULL;
    for (size_t i = 0; i < COUNT_OF(encodings) && !decoded; i++)
        decoded = convert(encodings[i], data, size, bad_line);
    return decoded;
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

static bool check_line_lengths(const struct text *text, tw_error *error) {
    unsigned line = 1;
    for (const char *start = text->contents, *end; *start; start = end + (*end != '\0'), line++) {
        end = strchrnul(start, '\n');
        if ((size_t)(end - start) > TEXT_LINE_LIMIT)
            return fail(error, "%s:%u: the line is longer than the limit of %zu KiB", text->name, line,
                        TEXT_LINE_LIMIT / KIB);
    }
    return true;
}

static bool fill(struct text *text, const u8 *data, size_t size, tw_error *error) {
    unsigned bad_line = 1;
    if (size > TEXT_SIZE_LIMIT) return fail_too_large(error, text->name, TEXT_SIZE_LIMIT);
    text->unread = text->contents = decode(data, size, &bad_line);
    if (!text->contents)
        return fail(error, "%s is not a text file (UTF-8, UTF-16, Windows-1252 or Shift JIS): see line %u",
                    text->name, bad_line);
    normalise(text->contents);
    return check_line_lengths(text, error);
}

bool text_from_bytes(struct text *text, const char *name, const void *data, size_t size, tw_error *error) {
    *text = (struct text){.name = strdup(name)};
    if (text->name ? fill(text, data, size, error) : fail_memory(error)) return true;
    text_close(text);
    return false;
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

char *text_next_row(struct text *text) {
    text->line += text->unread != NULL;
    return strsep(&text->unread, "\n");
}

char *text_next_line(struct text *text) {
    for (char *line; (line = text_next_row(text));)
        if (*(line = trim(line))) return line;
    return NULL;
}

bool text_fail_within(const struct text *text, tw_error *error) {
    return fail_within(error, "%s:%u", text->name, text->line);
}

char *trim(char *string) {
    while (isspace((u8)*string)) string++;
    size_t length = strlen(string);
    while (length && isspace((u8)string[length - 1])) string[--length] = '\0';
    return string;
}

void replace_all(char *string, char from, char to) {
    while ((string = strchr(string, from))) *string++ = to;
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

bool parse_address(const char *string, u32 *address) {
    s64 value;
    if (strlen(string) == 8 && isdigit((u8)string[0]) && parse_hex(string, address)) return true;
    if (!parse_integer(string, &value) || value < 0 || value > UINT32_MAX) return false;
    *address = (u32)value;
    return true;
}
