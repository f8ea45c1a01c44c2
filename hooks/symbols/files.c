/* Symbol files, as other tools write them (docs/formats.md). */
#include <csv.h>
#include <ctype.h>
#include <strings.h>

#include "hooks/hooks.h"
#include "hooks/workbench.h"
#include "src/base/file.h"
#include "src/base/text.h"
#include "src/media/elf.h"

enum { SYMBOL_FILE_LIMIT = 256 * MIB, CSV_COLUMNS = 16, CSV_CELL_SIZE = 600 };

enum column { COLUMN_NAME, COLUMN_START, COLUMN_END, COLUMN_SIZE, COLUMN_KINDS };

struct entry {
    char *name;
    const char *overlay; /* in the text, or NULL */
    tw_address address;
    u32 size;
    bool is_function;
};

struct csv_row {
    char cells[CSV_COLUMNS][CSV_CELL_SIZE];
    unsigned count;
};

struct reader {
    struct text text;
    ARRAY(struct entry) entries;
    char separator; /* of a CSV, once its header has been read */
    int columns[COLUMN_KINDS];
    tw_error *error;
};

static bool add_entry(struct reader *reader, const char *name, struct entry entry) {
    if (!*name) return text_fail(&reader->text, reader->error, "a symbol has no name");
    entry.name = strdup(name);
    if (entry.name && array_push(&reader->entries, entry)) return true;
    free(entry.name);
    return fail_memory(reader->error);
}

static bool read_address(struct reader *reader, const char *text, u32 *address) {
    return parse_hex(text, address) ||
           text_fail(&reader->text, reader->error, "'%s' is not a 32-bit hexadecimal number", text);
}

static bool read_size(struct reader *reader, const char *text, u32 *size) {
    s64 value;
    if (!parse_integer(text, &value) || value < 0 || value > UINT32_MAX)
        return text_fail(&reader->text, reader->error, "'%s' is not a size", text);
    *size = (u32)value;
    return true;
}

/* name = 0xADDRESS; // type:func size:0x10 segment:name */
static bool read_splat_line(struct reader *reader, char *line) {
    char *attributes = strstr(line, "//"), *value = strchr(line, '='), *unread;
    if (attributes) *attributes++ = '\0';
    *value++ = '\0';
    char *end = strchr(value, ';');
    if (end && *trim(end + 1)) return text_fail(&reader->text, reader->error, "text follows the ';'");
    if (end) *end = '\0';
    struct entry entry = {.is_function = strncmp(line, "D_", 2) != 0};
    if (!read_address(reader, trim(value), &entry.address)) return false;
    for (char *word = attributes ? strtok_r(attributes, " \t/", &unread) : NULL; word;
         word = strtok_r(NULL, " \t", &unread)) {
        if (strncasecmp(word, "type:", 5) == 0) entry.is_function = strcasecmp(word + 5, "func") == 0;
        if (strncasecmp(word, "segment:", 8) == 0) entry.overlay = word + 8;
        if (strncasecmp(word, "size:", 5) == 0 && !read_size(reader, word + 5, &entry.size)) return false;
    }
    return add_entry(reader, trim(line), entry);
}

/* ADDRESS name[,SIZE], or ADDRESS .byt:SIZE and its kin, which say that the name before is data. */
static bool read_sym_line(struct reader *reader, char *line) {
    char *name = line + strcspn(line, " \t");
    if (!*name)
        return text_fail(&reader->text, reader->error,
                         "expected 'ADDRESS name', 'name = ADDRESS;' or a 'Name,Start,End,Size' header");
    *name++ = '\0';
    name = trim(name);
    struct entry entry = {.is_function = true};
    if (!read_address(reader, line, &entry.address)) return false;
    if (name[0] == '.' && strlen(name) > 5 && name[4] == ':') {
        struct entry *last =
            reader->entries.count ? &reader->entries.items[reader->entries.count - 1] : &entry;
        if (last->address != entry.address) last = &entry;
        last->is_function = false;
        return read_address(reader, name + 5, &last->size);
    }
    char *size = strrchr(name, ',');
    if (!size && !strstr(name, "::")) size = strrchr(name, ':');
    if (size && parse_hex(trim(size + 1), &entry.size)) *size = '\0';
    bool is_placeholder = entry.address == 0 && strcmp(name, "0") == 0;
    return is_placeholder || add_entry(reader, trim(name), entry);
}

static bool is_syms_line(const char *line) {
    char kind[8];
    return sscanf(line, "%*s %*s %*s %7s", kind) == 1 &&
           (!strcasecmp(kind, "FUNC") || !strcasecmp(kind, "OBJECT"));
}

/* section ADDRESS size FUNC|OBJECT name [how it was matched] */
static bool read_syms_line(struct reader *reader, char *line) {
    char *fields[5], *unread;
    for (size_t i = 0; i < COUNT_OF(fields); i++) fields[i] = strtok_r(i ? NULL : line, " \t\f\v", &unread);
    struct entry entry = {.overlay = fields[0], .is_function = strcasecmp(fields[3], "FUNC") == 0};
    return read_address(reader, fields[1], &entry.address) && read_size(reader, fields[2], &entry.size) &&
           add_entry(reader, fields[4] ? fields[4] : "", entry);
}

static void take_cell(void *cell, size_t length, void *context) {
    struct csv_row *row = context;
    if (row->count < CSV_COLUMNS)
        snprintf(row->cells[row->count++], CSV_CELL_SIZE, "%.*s", (int)length, cell ? (char *)cell : "");
}

static void split_row(const char *line, char separator, struct csv_row *row) {
    struct csv_parser parser;
    row->count = 0;
    if (csv_init(&parser, 0) != 0) return;
    csv_set_delim(&parser, (u8)separator);
    csv_parse(&parser, line, strlen(line), take_cell, NULL, row);
    csv_fini(&parser, take_cell, NULL, row);
    csv_free(&parser);
}

static bool read_csv_header(struct reader *reader, const char *line) {
    static const struct {
        const char *heading;
        enum column column;
    } headings[] = {{"name", COLUMN_NAME},         {"start", COLUMN_START}, {"location", COLUMN_START},
                    {"address", COLUMN_START},     {"end", COLUMN_END},     {"size", COLUMN_SIZE},
                    {"function size", COLUMN_SIZE}};
    char separator = line[strcspn(line, ",;\t|")];
    if (!separator || !strcasestr(line, "name")) return false;
    struct csv_row row;
    split_row(line, separator, &row);
    memset(reader->columns, -1, sizeof reader->columns);
    for (unsigned cell = 0; cell < row.count; cell++)
        for (size_t i = 0; i < COUNT_OF(headings); i++)
            if (strcasecmp(trim(row.cells[cell]), headings[i].heading) == 0)
                reader->columns[headings[i].column] = (int)cell;
    if (reader->columns[COLUMN_NAME] < 0 || reader->columns[COLUMN_START] < 0) return false;
    reader->separator = separator;
    return true;
}

static bool read_csv_line(struct reader *reader, const char *line) {
    struct csv_row row;
    const char *cells[COLUMN_KINDS];
    split_row(line, reader->separator, &row);
    for (int i = 0; i < COLUMN_KINDS; i++)
        cells[i] = (unsigned)reader->columns[i] < row.count ? trim(row.cells[reader->columns[i]]) : "";
    if (!*cells[COLUMN_NAME] && !*cells[COLUMN_START]) return true;
    struct entry entry = {.is_function = true};
    u32 end;
    if (!read_address(reader, cells[COLUMN_START], &entry.address)) return false;
    if (*cells[COLUMN_END]) {
        if (!read_address(reader, cells[COLUMN_END], &end)) return false;
        if (end < entry.address) return text_fail(&reader->text, reader->error, "it ends before it starts");
        entry.size = end - entry.address;
    } else if (*cells[COLUMN_SIZE] && !read_size(reader, cells[COLUMN_SIZE], &entry.size)) {
        return false;
    }
    return add_entry(reader, cells[COLUMN_NAME], entry);
}

static bool is_ignored(const char *line) {
    return strchr("#;", line[0]) || strncmp(line, "//", 2) == 0 || strncmp(line, "/*", 2) == 0 ||
           strncasecmp(line, "sep=", 4) == 0 || !line[strspn(line, ",;\" \t")];
}

static bool is_splat_line(const char *line) {
    size_t name_length = strcspn(line, " \t=");
    return line[name_length + strspn(line + name_length, " \t")] == '=' &&
           !memmem(line, name_length, "//", 2);
}

static bool read_line(struct reader *reader, char *line) {
    if (reader->separator) return read_csv_line(reader, line);
    if (is_ignored(line) || (!reader->entries.count && read_csv_header(reader, line))) return true;
    if (is_splat_line(line)) return read_splat_line(reader, line);
    return is_syms_line(line) ? read_syms_line(reader, line) : read_sym_line(reader, line);
}

static bool add_entries(tw_cpu *cpu, struct reader *reader) {
    if (!reader->entries.count) return fail(reader->error, "%s holds no symbols", reader->text.name);
    ARRAY_EACH(entry, &reader->entries) {
        struct symbol_definition definition = {entry->name, entry->address, entry->size, entry->is_function};
        if (entry->overlay && strcasecmp(entry->overlay, "main") != 0 &&
            !(definition.overlay = overlay_named(&cpu->symbols, entry->overlay, reader->error)))
            return false;
        if (definition.overlay && definition.overlay->is_module)
            definition.address += definition.overlay->address;
        if (!symbols_add(&cpu->symbols, &definition, reader->error)) return false;
    }
    return true;
}

static bool add_text(tw_cpu *cpu, const char *name, const u8 *bytes, size_t size, tw_error *error) {
    struct reader reader = {.error = error};
    bool good = text_from_bytes(&reader.text, name, bytes, size, error);
    for (char *line; good && (line = text_next_line(&reader.text));) good = read_line(&reader, line);
    good = good && add_entries(cpu, &reader);
    ARRAY_EACH(entry, &reader.entries) free(entry->name);
    array_free(&reader.entries);
    text_close(&reader.text);
    return good;
}

bool symbols_add_file(tw_cpu *cpu, const char *name, const u8 *bytes, size_t size, tw_error *error) {
    if (size < 4 || memcmp(bytes, "\177ELF", 4) != 0) return add_text(cpu, name, bytes, size, error);
    struct elf_file elf = {0};
    bool added = elf_parse(&elf, name, bytes, size, error) && symbols_add_elf(cpu, &elf, NULL, error);
    elf_free(&elf);
    return added;
}

bool tw_load_symbols(tw_cpu *cpu, const char *path, tw_error *error) {
    byte_array bytes = {0};
    bool loaded = file_read(path, SYMBOL_FILE_LIMIT, &bytes, error) &&
                  symbols_add_file(cpu, path, bytes.items, bytes.count, error);
    array_free(&bytes);
    if (loaded) hooks_follow_symbols(cpu);
    return loaded;
}
