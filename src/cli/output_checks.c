/* Before a command starts: can it write its files, and would it write over something that it should not? */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/paths.h"

static bool is_same_file(const char *path, const char *other_path) {
    struct stat status, other;
    if (stat(path, &status) != 0) return strcmp(path, other_path) == 0;
    return S_ISREG(status.st_mode) && stat(other_path, &other) == 0 && other.st_dev == status.st_dev &&
           other.st_ino == status.st_ino;
}

static bool is_among(const char *path, struct text_list list) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] && is_same_file(path, list.items[i])) return true;
    return false;
}

/* A run may carry a state or a pad script forward in place. */
static bool continues(const struct option_row *output, const struct option_row *input) {
    return (strcmp(output->name, "save-state") == 0 && strcmp(input->name, "load-state") == 0) ||
           (strcmp(output->name, "record-pad") == 0 && strcmp(input->name, "pad") == 0);
}

static bool check_other_options(const struct option_table *table, size_t output, const char *path,
                                tw_error *error) {
    for (size_t i = 0; i < table->count; i++) {
        const struct option_row *row = table->rows[i];
        if (i == output || !takes_file(row) || continues(table->rows[output], row)) continue;
        struct text_list *list = table->values[i];
        if (is_among(path, row->kind == OPTION_LIST ? *list : (struct text_list){table->values[i], 1}))
            return tw_fail(error, "--%s and --%s both name %s", table->rows[output]->name, row->name, path);
    }
    return true;
}

static bool is_raw_disc(const char *path) {
    static const char sync_pattern[] = "\0\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    char start[sizeof sync_pattern] = "";
    FILE *stream = fopen(path, "rbe");
    if (!stream) return false;
    bool is_read = fread(start, sizeof start, 1, stream);
    fclose(stream);
    return is_read && memcmp(start, sync_pattern, sizeof start) == 0;
}

/* "Profile" and "trace" are the names of inputs too, so `--profile profile.ini` is an easy mistake. */
static bool looks_like_input(const struct option_row *row, const char *path) {
    static const char *const suffixes[] = {".ini", ".csv", ".iso", ".cue", ".elf",   ".exe", ".irx",
                                           ".ps2", ".mcr", ".mcd", ".p2s", ".pnach", ".so"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (ends_with(path, suffixes[i])) return !ends_with(row->value, suffixes[i]);
    return is_raw_disc(path);
}

static bool check_existing(const struct option_row *row, const char *path, const struct stat *status,
                           tw_error *error) {
    if (S_ISDIR(status->st_mode)) return tw_fail(error, "cannot write %s: it is a folder", path);
    if (!S_ISREG(status->st_mode)) return true;
    if (!(status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return tw_fail(error, "cannot write %s: it is read-only", path);
    return !looks_like_input(row, path) ||
           tw_fail(error, "--%s writes a file, and will not write over %s, which looks like an input",
                   row->name, path);
}

/* Whether a file is to go in a folder that an option such as --dump-frames will make, or in one above it. */
static bool folder_is_coming(const struct option_table *table, const char *path, size_t length) {
    for (size_t i = 0; i < table->count; i++) {
        bool is_folder = table->rows[i]->kind == OPTION_TEXT && strcmp(table->rows[i]->value, "DIR") == 0;
        const char *folder = is_folder ? *(const char **)table->values[i] : NULL;
        if (folder && strncmp(folder, path, length) == 0 && strchr("/", folder[length])) return true;
    }
    return false;
}

static bool check_folder(const struct option_table *table, const char *path, tw_error *error) {
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    if (slash && slash > path && folder_is_coming(table, path, (size_t)(slash - path))) return true;
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    return access(folder, W_OK) == 0 || tw_fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool check_outputs(const struct invocation *invocation, tw_error *error) {
    struct option_table table = option_table_of(invocation);
    for (size_t i = 0; i < table.count; i++) {
        const char *path = table.rows[i]->kind == OPTION_OUTPUT ? *(const char **)table.values[i] : NULL;
        if (!path) continue;
        struct stat status;
        bool exists = stat(path, &status) == 0;
        if (exists && is_among(path, invocation->operands))
            return tw_fail(error, "will not write over %s, which is the input", path);
        if (!check_other_options(&table, i, path, error) ||
            (exists && !check_existing(table.rows[i], path, &status, error)) ||
            ((!exists || S_ISREG(status.st_mode)) && !check_folder(&table, path, error)))
            return false;
    }
    return true;
}
