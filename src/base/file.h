/* Host files: bounded reads, and writes that either happen whole or not at all. */
#pragma once

#include <stdio.h>

#include "src/base/array.h"
#include "src/base/error.h"

/* Reads a whole file into an empty array, refusing one of more than `limit` bytes. */
bool file_read(const char *path, size_t limit, byte_array *contents, tw_error *error);
bool fail_too_large(tw_error *error, const char *path, size_t limit);
bool file_write(const char *path, const void *data, size_t size, tw_error *error);
/* False if either does not exist. */
bool files_are_one(const char *path, const char *other_path);
/* Makes a folder and any missing parents. */
bool folder_make(const char *path, tw_error *error);

/* A file that takes its name only once it is complete. Devices and pipes are written directly. */
struct pending_file {
    FILE *stream;
    char *path;
    char *temporary_path;
};

bool pending_file_open(struct pending_file *file, const char *path, tw_error *error);
/* Reports any write that failed since it was opened. Either way the file is closed. */
bool pending_file_commit(struct pending_file *file, tw_error *error);
/* Leaves whatever had that name untouched. Harmless on a closed or zeroed file. */
void pending_file_abandon(struct pending_file *file);
