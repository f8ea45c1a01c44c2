/* host: is the folder that the user chose, and nothing else. Guests come from Windows, so either slash
 * and any letter case will do. Nothing that differs between hosts (dates, the order of entries) shows. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hle/iop/common/calendar.h"
#include "hle/iop/common/context.h"
#include "hle/iop/files/files.h"
#include "hle/iop/files/host_folders.h"

static s32 last_error(void) {
    switch (errno) {
    case ENOENT: return IO_NO_ENTRY;
    case EEXIST: return IO_EXISTS;
    case ENOTDIR: return IO_NOT_A_FOLDER;
    case ENOTEMPTY: return IO_NOT_EMPTY;
    case ENOSPC: return IO_FULL;
    case EACCES:
    case EPERM:
    case EROFS:
    case ELOOP: return IO_DENIED;
    default: return IO_FAILED;
    }
}

static bool is_inside(const char *root, const char *path) {
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(root, path, length) == 0 && (!path[length] || path[length] == '/');
}

struct location {
    char root[PATH_MAX];
    char path[PATH_MAX];                   /* with every link followed */
    char entry[PATH_MAX + FILE_PATH_SIZE]; /* the same, but that the last name may be a link */
};

/* Moves on by one name. A name that is not there is only appended. */
static s32 descend(struct iop *iop, struct location *at, const char *name) {
    struct stat info;
    snprintf(at->entry, sizeof at->entry, "%s/%s", at->path, name);
    if (lstat(at->entry, &info) != 0) {
        if (errno != ENOENT) return last_error();
        const char *spelling = host_folder_spelling(&iop->host_folders, at->path, name);
        if (!spelling) {
            size_t size = strlen(at->entry) + 1;
            if (size > sizeof at->path) return IO_INVALID;
            memcpy(at->path, at->entry, size);
            return IO_NO_ENTRY;
        }
        snprintf(at->entry, sizeof at->entry, "%s/%s", at->path, spelling);
    }
    return realpath(at->entry, at->path) && is_inside(at->root, at->path) ? 0 : IO_DENIED;
}

static s32 refuse_without_folder(struct iop *iop) {
    if (iop->told_of_no_host_folder || iop->host->is_dry_run) return IO_NO_DEVICE;
    host_warn(iop->host,
              "the program looks for files on host:, which has no folder; --host-dir gives it one");
    iop->told_of_no_host_folder = true;
    return IO_NO_DEVICE;
}

/* With `may_be_new`, the last name need not exist. */
static s32 resolve(struct iop *iop, const struct file *file, bool may_be_new, struct location *at) {
    char names[FILE_PATH_SIZE], *rest;
    if (!iop->media.host_folder) return refuse_without_folder(iop);
    if (!realpath(iop->media.host_folder, at->root)) return IO_NO_DEVICE;
    memcpy(at->path, at->root, strlen(at->root) + 1);
    iop_files_copy_path(names, file->path);
    for (char *name = strtok_r(names, "/\\", &rest), *next; name; name = next) {
        s32 result = descend(iop, at, name);
        next = strtok_r(NULL, "/\\", &rest);
        if (result < 0 && !(result == IO_NO_ENTRY && may_be_new && !next)) return result;
    }
    return 0;
}

static s32 host_status(struct iop *iop, const struct file *file, struct file_status *status) {
    struct location at;
    struct stat info;
    s32 result = resolve(iop, file, false, &at);
    if (result < 0) return result;
    if (stat(at.path, &info) != 0) return last_error();
    status->is_folder = S_ISDIR(info.st_mode);
    /* A pipe or a device could block the machine for ever. */
    if (!status->is_folder && !S_ISREG(info.st_mode)) return IO_DENIED;
    status->size = status->is_folder ? 0 : (u32)MIN(info.st_size, INT32_MAX);
    status->date = iop_date_at(0);
    return 0;
}

/* The kind is checked on every access, since a loaded state may say that anything is open. */
static s32 open_on_host(struct iop *iop, const struct file *file, int flags) {
    struct location at;
    struct stat info;
    s32 result = resolve(iop, file, flags & O_CREAT, &at);
    if (result < 0) return result;
    if (stat(at.path, &info) == 0 && !S_ISREG(info.st_mode)) return IO_DENIED;
    int descriptor = open(at.path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    return descriptor < 0 ? last_error() : descriptor;
}

static s32 close_on_host(s32 descriptor, ssize_t count) {
    s32 result = count < 0 ? last_error() : (s32)count;
    close(descriptor);
    return result;
}

static s32 host_read(struct iop *iop, const struct file *file, u8 *data, u32 size) {
    s32 descriptor = open_on_host(iop, file, O_RDONLY);
    if (descriptor < 0) return descriptor;
    s32 count = close_on_host(descriptor, pread(descriptor, data, size, file->position));
    const struct host_listener *listener = &iop->host->listener;
    if (count > 0 && listener->read_file) listener->read_file(listener->context, data, (size_t)count);
    return count;
}

static s32 host_write(struct iop *iop, const struct file *file, const u8 *data, u32 size) {
    if (iop->host->is_dry_run) return (s32)size;
    s32 descriptor = open_on_host(iop, file, O_WRONLY);
    return descriptor < 0 ? descriptor
                          : close_on_host(descriptor, pwrite(descriptor, data, size, file->position));
}

/* An entry that may not be reached is listed as an empty file. */
static s32 host_list(struct iop *iop, const struct file *folder, struct file_status *status) {
    struct location at;
    struct file entry = {DEVICE_HOST};
    s32 result = resolve(iop, folder, false, &at);
    const char *name = result < 0 ? NULL : host_folder_entry(&iop->host_folders, at.path, folder->position);
    if (!name) return result;
    iop_files_copy_path(status->name, name);
    if (snprintf(entry.path, sizeof entry.path, "%s/%s", folder->path, status->name) < FILE_PATH_SIZE)
        host_status(iop, &entry, status);
    return 1;
}

/* The result of a call that makes or removes the entry at `path`. */
static s32 after_change(struct iop *iop, const char *path, s32 result) {
    host_folders_note_change(iop->host_folders, path);
    return result;
}

static s32 host_create(struct iop *iop, const struct file *file) {
    struct location at;
    s32 result = resolve(iop, file, true, &at);
    if (result < 0 || iop->host->is_dry_run) return result;
    if (file->is_folder) return after_change(iop, at.path, mkdir(at.path, 0777) == 0 ? 0 : last_error());
    s32 descriptor = open_on_host(iop, file, O_WRONLY | O_CREAT | O_TRUNC);
    return after_change(iop, at.path, descriptor < 0 ? descriptor : close_on_host(descriptor, 0));
}

/* A link is removed itself, and not what it leads to. */
static s32 host_remove(struct iop *iop, const struct file *file) {
    struct location at;
    s32 result = resolve(iop, file, false, &at);
    if (result < 0) return result;
    if (strcmp(at.root, at.path) == 0) return IO_DENIED;
    return iop->host->is_dry_run ? 0 : after_change(iop, at.entry, remove(at.entry) == 0 ? 0 : last_error());
}

static s32 host_rename(struct iop *iop, const struct file *file, const struct file *renamed) {
    struct location from, to;
    s32 result = resolve(iop, file, false, &from);
    if (result < 0 || (result = resolve(iop, renamed, true, &to)) < 0) return result;
    if (strcmp(from.root, from.path) == 0 || strcmp(to.root, to.path) == 0) return IO_DENIED;
    if (iop->host->is_dry_run) return 0;
    result = after_change(iop, from.entry, rename(from.entry, to.path) == 0 ? 0 : last_error());
    return after_change(iop, to.path, result);
}

const struct file_device iop_host_device = {"host",     host_status, host_read,   host_list,
                                            host_write, host_create, host_remove, host_rename};
