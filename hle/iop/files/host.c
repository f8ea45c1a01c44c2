/* host: is the folder that the user chose, and nothing else. Guests come from Windows, so either slash
 * and any letter case will do. Nothing that differs between hosts (dates, the order of entries) shows. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hle/iop/machine.h"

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

static int is_listed(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_bytes(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

/* Copies the name of the entry that matches `wanted` in any case, or with NULL of entry `index`. */
static bool find_entry(const char *folder, const char *wanted, u32 index, char name[FILE_PATH_SIZE]) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_listed, by_bytes);
    bool found = false;
    for (int i = 0; i < count; i++) {
        if (!found && (wanted ? strcasecmp(entries[i]->d_name, wanted) == 0 : (u32)i == index)) {
            iop_files_copy_path(name, entries[i]->d_name);
            found = true;
        }
        free(entries[i]);
    }
    if (count >= 0) free(entries);
    return found;
}

static bool is_inside(const char *root, const char *path) {
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(root, path, length) == 0 && (!path[length] || path[length] == '/');
}

/* Moves `path` on by one name, following any link. A name that is not there is only appended. */
static s32 descend(const char *root, char path[PATH_MAX], const char *name) {
    char next[PATH_MAX + FILE_PATH_SIZE], spelling[FILE_PATH_SIZE];
    struct stat info;
    snprintf(next, sizeof next, "%s/%s", path, name);
    if (lstat(next, &info) != 0) {
        if (errno != ENOENT) return last_error();
        if (!find_entry(path, name, 0, spelling)) {
            if (strlen(next) >= PATH_MAX) return IO_INVALID;
            strcpy(path, next);
            return IO_NO_ENTRY;
        }
        snprintf(next, sizeof next, "%s/%s", path, spelling);
    }
    return realpath(next, path) && is_inside(root, path) ? 0 : IO_DENIED;
}

/* With `may_be_new`, the last name need not exist. */
static s32 resolve(struct iop *iop, const struct file *file, bool may_be_new, char path[PATH_MAX]) {
    char root[PATH_MAX], names[FILE_PATH_SIZE], *rest;
    if (!iop->media.host_folder || !realpath(iop->media.host_folder, root)) return IO_NO_DEVICE;
    strcpy(path, root);
    iop_files_copy_path(names, file->path);
    for (char *name = strtok_r(names, "/\\", &rest), *next; name; name = next) {
        s32 result = descend(root, path, name);
        next = strtok_r(NULL, "/\\", &rest);
        if (result < 0 && !(result == IO_NO_ENTRY && may_be_new && !next)) return result;
    }
    return 0;
}

static s32 host_status(struct iop *iop, const struct file *file, struct file_status *status) {
    char path[PATH_MAX];
    struct stat info;
    s32 result = resolve(iop, file, false, path);
    if (result < 0) return result;
    if (stat(path, &info) != 0) return last_error();
    status->is_folder = S_ISDIR(info.st_mode);
    /* A pipe or a device could block the machine for ever. */
    if (!status->is_folder && !S_ISREG(info.st_mode)) return IO_DENIED;
    status->size = status->is_folder ? 0 : (u32)MIN(info.st_size, INT32_MAX);
    status->date = iop_drive_date_at(0);
    return 0;
}

static s32 open_on_host(struct iop *iop, const struct file *file, int flags) {
    char path[PATH_MAX];
    s32 result = resolve(iop, file, flags & O_CREAT, path);
    if (result < 0) return result;
    int descriptor = open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    return descriptor < 0 ? last_error() : descriptor;
}

static s32 close_on_host(s32 descriptor, ssize_t count) {
    s32 result = count < 0 ? last_error() : (s32)count;
    close(descriptor);
    return result;
}

static s32 host_read(struct iop *iop, const struct file *file, u8 *data, u32 size) {
    s32 descriptor = open_on_host(iop, file, O_RDONLY);
    return descriptor < 0 ? descriptor
                          : close_on_host(descriptor, pread(descriptor, data, size, file->position));
}

static s32 host_write(struct iop *iop, const struct file *file, const u8 *data, u32 size) {
    if (iop->host->rehearsing) return (s32)size;
    s32 descriptor = open_on_host(iop, file, O_WRONLY);
    return descriptor < 0 ? descriptor
                          : close_on_host(descriptor, pwrite(descriptor, data, size, file->position));
}

/* An entry that may not be reached is listed as an empty file. */
static s32 host_list(struct iop *iop, const struct file *folder, struct file_status *status) {
    char path[PATH_MAX];
    struct file entry = {DEVICE_HOST};
    s32 result = resolve(iop, folder, false, path);
    if (result < 0 || !find_entry(path, NULL, folder->position, status->name)) return result;
    if (snprintf(entry.path, sizeof entry.path, "%s/%s", folder->path, status->name) < FILE_PATH_SIZE)
        host_status(iop, &entry, status);
    return 1;
}

static s32 host_create(struct iop *iop, const struct file *file) {
    char path[PATH_MAX];
    s32 result = resolve(iop, file, true, path);
    if (result < 0 || iop->host->rehearsing) return result;
    if (file->is_folder) return mkdir(path, 0777) == 0 ? 0 : last_error();
    s32 descriptor = open_on_host(iop, file, O_WRONLY | O_CREAT | O_TRUNC);
    return descriptor < 0 ? descriptor : close_on_host(descriptor, 0);
}

static s32 host_remove(struct iop *iop, const struct file *file) {
    char path[PATH_MAX], root[PATH_MAX];
    s32 result = resolve(iop, file, false, path);
    if (result < 0) return result;
    if (!realpath(iop->media.host_folder, root) || strcmp(root, path) == 0) return IO_DENIED;
    return iop->host->rehearsing || remove(path) == 0 ? 0 : last_error();
}

const struct file_device iop_host_device = {"host",     host_status, host_read,  host_list,
                                            host_write, host_create, host_remove};
