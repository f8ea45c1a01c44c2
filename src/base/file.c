#include "src/base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool fail_too_large(tw_error *error, const char *path, size_t limit) {
    return fail(error, "%s is larger than the limit of %zu KiB", path, limit / KIB);
}

static bool read_stream(FILE *stream, const char *path, size_t limit, byte_array *contents, tw_error *error) {
    struct stat status;
    bool too_large =
        fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) && (u64)status.st_size > limit;
    while (!too_large && !feof(stream)) {
        if (!array_reserve(contents, 64 * (size_t)KIB)) return fail_memory(error);
        contents->count +=
            fread(contents->items + contents->count, 1, contents->capacity - contents->count, stream);
        if (ferror(stream)) return fail_errno(error, "cannot read %s", path);
        too_large = contents->count > limit;
    }
    return !too_large || fail_too_large(error, path, limit);
}

bool file_read(const char *path, size_t limit, byte_array *contents, tw_error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) return fail_errno(error, "cannot open %s", path);
    bool whole = read_stream(stream, path, limit, contents, error);
    fclose(stream);
    if (!whole) array_free(contents);
    return whole;
}

bool file_write(const char *path, const void *data, size_t size, tw_error *error) {
    struct pending_file file;
    if (!pending_file_open(&file, path, error)) return false;
    if (size) fwrite(data, 1, size, file.stream);
    return pending_file_commit(&file, error);
}

bool files_are_one(const char *path, const char *other_path) {
    struct stat status, other;
    return stat(path, &status) == 0 && stat(other_path, &other) == 0 && status.st_dev == other.st_dev &&
           status.st_ino == other.st_ino;
}

bool folder_make(const char *path, tw_error *error) {
    char *partial = strdup(path);
    if (!partial) return fail_memory(error);
    for (char *slash = strchr(partial, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0777);
        *slash = '/';
    }
    free(partial);
    if (mkdir(path, 0777) == 0) return true;
    if (errno != EEXIST) return fail_errno(error, "cannot make the folder %s", path);
    struct stat status;
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) || fail(error, "%s is not a folder", path);
}

static FILE *open_temporary(struct pending_file *file) {
    for (unsigned attempt = 0; attempt < 100; attempt++) {
        char *name;
        if (asprintf(&name, "%s.%d-%u.partial", file->path, (int)getpid(), attempt) < 0) return NULL;
        FILE *stream = fopen(name, "wbxe");
        if (stream) {
            file->temporary_path = name;
            return stream;
        }
        free(name);
        if (errno != EEXIST) break;
    }
    return NULL;
}

bool pending_file_open(struct pending_file *file, const char *path, tw_error *error) {
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    bool special = exists && !S_ISREG(existing.st_mode);
    /* A rename would pass over the protection. */
    if (exists && !special && !(existing.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) {
        *file = (struct pending_file){0};
        errno = EACCES;
        return fail_errno(error, "cannot write %s", path);
    }
    /* Resolved, so that a symbolic link stays one and its target is what gets replaced. */
    *file = (struct pending_file){.path = exists && !special ? realpath(path, NULL) : strdup(path)};
    if (file->path) file->stream = special ? fopen(path, "wbe") : open_temporary(file);
    if (!file->stream) {
        fail_errno(error, "cannot write %s", path);
        pending_file_abandon(file);
        return false;
    }
    if (exists && !special) fchmod(fileno(file->stream), existing.st_mode & 0777);
    return true;
}

bool pending_file_commit(struct pending_file *file, tw_error *error) {
    bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    /* Only a replacement has anything to lose in a power cut, so only it waits for the disk. */
    if (written && file->temporary_path && access(file->path, F_OK) == 0)
        written = fsync(fileno(file->stream)) == 0;
    if (written && file->temporary_path) written = rename(file->temporary_path, file->path) == 0;
    if (written) {
        free(file->temporary_path);
        file->temporary_path = NULL;
    } else {
        fail_errno(error, "cannot write %s", file->path);
    }
    pending_file_abandon(file);
    return written;
}

void pending_file_abandon(struct pending_file *file) {
    if (file->stream) fclose(file->stream);
    if (file->temporary_path) unlink(file->temporary_path);
    free(file->temporary_path);
    free(file->path);
    *file = (struct pending_file){0};
}
