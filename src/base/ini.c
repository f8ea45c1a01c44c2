#include "src/base/ini.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>

enum { LONGEST_SECTION = 48 }; /* inih cuts longer names short */

struct reading {
    struct text *text;
    ini_section_visitor *start;
    ini_visitor *visit;
    void *context;
    char *key, *value; /* of the line that inih is on */
    tw_error *error;
    bool has_failed;
};

static char *without_comment(char *line) {
    for (char *mark = strpbrk(line, "#;\""); mark; mark = strpbrk(mark + 1, "#;\"")) {
        if (*mark == '"' && strchr(mark + 1, '"')) mark = strchr(mark + 1, '"');
        if (*mark == '"' || (mark != line && !isspace((u8)mark[-1]))) continue;
        *mark = '\0';
        break;
    }
    return trim(line);
}

static bool start_section(struct reading *reading, const char *line) {
    char name[LONGEST_SECTION + 1];
    snprintf(name, sizeof name, "%.*s", (int)strlen(line) - 2, line + 1);
    return !reading->start || reading->start(reading->context, trim(name), reading->error) ||
           fail_within(reading->error, "%s:%u", reading->text->name, reading->text->line);
}

/* inih is shown a short stand-in for each setting, whose real key and value are kept here. */
static char *give_line(char *buffer, int capacity, void *context) {
    struct reading *reading = context;
    char *line = reading->has_failed ? NULL : text_next_line(reading->text);
    if (!line) return NULL;
    line = without_comment(line);
    char *equals = strchr(line, '=');
    size_t length = strlen(line);
    if (*line == '[' && (line[length - 1] != ']' || length > LONGEST_SECTION + 2)) {
        reading->has_failed = !text_fail(reading->text, reading->error,
                                         "expected [section], of at most %d characters", LONGEST_SECTION);
    } else if (*line == '[') {
        reading->has_failed = !start_section(reading, line);
    } else if (*line) {
        reading->has_failed = (!equals || equals == line) &&
                              !text_fail(reading->text, reading->error, "expected 'name = value'");
        if (reading->has_failed) return NULL;
        *equals = '\0';
        reading->key = trim(line);
        reading->value = trim(equals + 1);
        line = "key=value";
    }
    snprintf(buffer, (size_t)capacity, "%s\n", line);
    return reading->has_failed ? NULL : buffer;
}

static int take_setting(void *context, const char *section, const char *key, const char *value) {
    struct reading *reading = context;
    char name[LONGEST_SECTION + 1];
    snprintf(name, sizeof name, "%s", section);
    if (!reading->visit(reading->context, trim(name), reading->key, reading->value, reading->error))
        reading->has_failed = !fail_within(reading->error, "%s:%u", reading->text->name, reading->text->line);
    return !reading->has_failed;
}

bool ini_read(struct text *text, ini_visitor *visit, void *context, tw_error *error) {
    return ini_read_sections(text, NULL, visit, context, error);
}

bool ini_read_sections(struct text *text, ini_section_visitor *start, ini_visitor *visit, void *context,
                       tw_error *error) {
    struct reading reading = {text, start, visit, context, .error = error};
    ini_parse_stream(give_line, &reading, take_setting, &reading);
    return !reading.has_failed;
}
