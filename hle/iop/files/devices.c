/* The devices that are only read or only written: the terminal, the disc and the ROM. */
#include <stdio.h>

#include "hle/iop/machine.h"
#include "src/media/iso9660.h"

static s32 tty_status(struct iop *iop, const struct file *file, struct file_status *status) {
    return 0;
}

static s32 tty_read(struct iop *iop, const struct file *file, u8 *data, u32 size) {
    return 0;
}

static s32 tty_write(struct iop *iop, const struct file *file, const u8 *data, u32 size) {
    host_print(iop->host, (const char *)data, size);
    return (s32)size;
}

static s32 tty_create(struct iop *iop, const struct file *file) {
    return 0;
}

const struct file_device iop_tty_device = {"tty", tty_status, tty_read, .write = tty_write, tty_create};

static void describe_entry(const struct iso_entry *entry, struct file_status *status) {
    const u8 *date = entry->date;
    *status = (struct file_status){
        .is_folder = entry->is_folder,
        .size = entry->size,
        .sector = entry->sector,
        .date = {0, date[5], date[4], date[3], date[2], date[1], (u16)(1900 + date[0])},
    };
    snprintf(status->name, sizeof status->name, entry->is_folder ? "%s" : "%s;1", entry->name);
}

static s32 disc_status(struct iop *iop, const struct file *file, struct file_status *status) {
    struct iso_entry entry;
    if (!iop->media.disc || !iso_find(iop->media.disc, file->path, &entry, NULL)) return IO_NO_ENTRY;
    describe_entry(&entry, status);
    return 0;
}

static s32 disc_read(struct iop *iop, const struct file *file, u8 *data, u32 size) {
    struct iso_entry entry = {.sector = file->sector, .size = file->size};
    u32 first = file->position / DISC_DATA_SIZE, last = (file->position + size - 1) / DISC_DATA_SIZE;
    if (!iop->media.disc || !iso_read(iop->media.disc, &entry, file->position, size, data, NULL))
        return IO_FAILED;
    iop_take_until(iop, iop_drive_pass_over(iop, file->sector + first, last - first + 1));
    return (s32)size;
}

static s32 disc_list(struct iop *iop, const struct file *folder, struct file_status *status) {
    struct disc *disc = iop->media.disc;
    struct iso_entry entry;
    iso_listing listing = {0};
    bool listed =
        disc && iso_find(disc, folder->path, &entry, NULL) && iso_list(disc, &entry, &listing, NULL);
    bool found = listed && folder->position < listing.count;
    if (found) describe_entry(&listing.items[folder->position], status);
    array_free(&listing);
    return listed ? found : IO_FAILED;
}

const struct file_device iop_disc_device = {"cdrom", disc_status, disc_read, disc_list};

/* The version, region, kind of console and date. Programs read it to choose NTSC or PAL. */
static const char rom_version[16] = "0160AC20010427\n";

/* A standard module is there to be found, but it is empty. */
static s32 rom_status(struct iop *iop, const struct file *file, struct file_status *status) {
    const char *name = iop_files_base_name(file->path);
    if (strcmp(name, "ROMVER") == 0) status->size = sizeof rom_version;
    if (status->size || iop_standard_module_in_file(name)) return 0;
    host_missing(iop->host, "the BIOS file rom%u:%s", file->unit, name);
    return IO_NO_ENTRY;
}

static s32 rom_read(struct iop *iop, const struct file *file, u8 *data, u32 size) {
    char version[sizeof rom_version];
    memcpy(version, rom_version, sizeof version);
    if (iop->media.is_pal) version[4] = 'E';
    if (!range_fits(file->position, size, sizeof version)) return IO_FAILED;
    memcpy(data, version + file->position, size);
    return (s32)size;
}

const struct file_device iop_rom_device = {"rom", rom_status, rom_read};
