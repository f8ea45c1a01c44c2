#include "src/api/scenario/table.h"

#include <csv.h>
#include <ctype.h>

static const char DELIMITERS[] = ",;\t|";
static const char MARKDOWN_FENCE[] = "```";

struct reader {
    const char *const *names;
    size_t count;
    size_t *positions; /* of each name among a row's fields */
    const char **cells;

    char delimiter; /* 0 until the header is found */
    size_t header_width;
    ARRAY(char *) fields;
    bool is_out_of_memory;
};

static void add_field(void *text, size_t length, void *context) {
    struct reader *reader = context;
    char *field = strndup(text ? text : "", length);
    if (field && array_push(&reader->fields, field)) return;
    free(field);
    reader->is_out_of_memory = true;
}

static void drop_fields(struct reader *reader) {
    ARRAY_EACH(field, &reader->fields) free(*field);
    reader->fields.count = 0;
}

static int is_padding(unsigned char character) {
    return character == ' ';
}

static void split(struct reader *reader, const char *line, char delimiter) {
    struct csv_parser parser;
    drop_fields(reader);
    csv_init(&parser, 0);
    csv_set_delim(&parser, (u8)delimiter);
    csv_set_space_func(&parser, is_padding);
    reader->is_out_of_memory |=
        csv_parse(&parser, line, strlen(line), add_field, NULL, reader) != strlen(line);
    csv_fini(&parser, add_field, NULL, reader);
    csv_free(&parser);
}

static bool is_heading(const char *field, const char *name) {
    if (strcasecmp(field + (*field == '\''), name) == 0) return true;
    size_t length = strlen(name);
    for (size_t i = 0; i <= length; i++)
        if (tolower((u8)(field[i] == ' ' ? '_' : field[i])) != tolower((u8)(name[i] == ' ' ? '_' : name[i])))
            return false;
    return true;
}

/* The first name that the fields lack, or NULL. */
static const char *find_names(struct reader *reader, size_t *found) {
    const char *lacking = NULL;
    *found = 0;
    for (size_t i = 0; i < reader->count; i++) {
        size_t at = 0;
        while (at < reader->fields.count && !is_heading(trim(reader->fields.items[at]), reader->names[i]))
            at++;
        reader->positions[i] = at;
        if (at < reader->fields.count) ++*found;
        else if (!lacking) lacking = reader->names[i];
    }
    return lacking;
}

/* Not `text_next_line`, whose trimming would lose an empty first cell between tabs. */
static char *next_line(struct text *text) {
    text->line += text->unread != NULL;
    return strsep(&text->unread, "\n");
}

static bool find_header(struct reader *reader, struct text *text, tw_error *error) {
    const char *nearest_lacks = reader->names[0];
    size_t most_found = 0, found;
    unsigned nearest_line = 1;
    for (const char *line; (line = next_line(text));) {
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
            split(reader, line, *delimiter);
            const char *lacking = find_names(reader, &found);
            reader->delimiter = *delimiter;
            reader->header_width = reader->fields.count;
            if (!lacking) return true;
            if (found <= most_found) continue;
            most_found = found;
            nearest_lacks = lacking;
            nearest_line = text->line;
        }
    }
    return fail(error, "%s:%u: the header has no column '%s'", text->name, nearest_line, nearest_lacks);
}

/* One more than the index of the last field with anything in it. */
static size_t used_width(const struct reader *reader) {
    size_t width = reader->fields.count;
    while (width && !*trim(reader->fields.items[width - 1])) width--;
    return width;
}

static bool read_rows(struct reader *reader, struct text *text, table_visitor *visit, void *context,
                      tw_error *error) {
    for (const char *line; (line = next_line(text));) {
        split(reader, line, reader->delimiter);
        size_t width = used_width(reader);
        if (reader->is_out_of_memory) return fail_memory(error);
        if (width == 0 || *line == '#' || strncmp(line, MARKDOWN_FENCE, strlen(MARKDOWN_FENCE)) == 0)
            continue;
        if (width > reader->header_width)
            return text_fail(text, error, "the row has %zu cells, and the header %zu", width,
                             reader->header_width);
        for (size_t i = 0; i < reader->count; i++)
            reader->cells[i] =
                reader->positions[i] < width ? trim(reader->fields.items[reader->positions[i]]) : "";
        if (!visit(context, &(struct table_row){text->line, reader->cells, reader->delimiter != ','}, error))
            return fail_within(error, "%s:%u", text->name, text->line);
    }
    return true;
}

bool table_read(struct text *text, const char *const *names, size_t count, table_visitor *visit,
                void *context, tw_error *error) {
    struct reader reader = {names, count, calloc(count, sizeof(size_t)), calloc(count, sizeof(char *))};
    bool read = ((reader.positions && reader.cells) || fail_memory(error)) &&
                find_header(&reader, text, error) && read_rows(&reader, text, visit, context, error);
    drop_fields(&reader);
    array_free(&reader.fields);
    free(reader.positions);
    free(reader.cells);
    return read;
}
