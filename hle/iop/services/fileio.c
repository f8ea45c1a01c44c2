/* FILEIO, the EE's way to files. In the ROM's protocol, which homebrew speaks, the RPC's answer is the
 * result. In the retail one the answer only says that the request is queued, and a command follows. */
#include "hle/iop/machine.h"

enum file_function {
    FILE_OPEN,
    FILE_CLOSE,
    FILE_READ,
    FILE_WRITE,
    FILE_SEEK,
    FILE_REMOVE = 6,
    FILE_MAKE_FOLDER,
    FILE_REMOVE_FOLDER,
    FILE_OPEN_FOLDER,
    FILE_CLOSE_FOLDER,
    FILE_READ_FOLDER,
    FILE_STATUS,
    FILE_SYNC = 19,
    FILE_SEEK_64 = 22,
    FILE_DEVICE_CONTROL = 23,
    FILE_INIT = 255,
};

enum {
    QUEUED_HEADER_WORDS = 3, /* the EE's semaphore, and the address and size of its result */
    RELEASE_WITHOUT_FRINGES = 2100,
    FRINGE_LIMIT = 64,
    /* The EE's handler must have read one completion before the next overwrites it. */
    COMPLETION_GAP = 4000,
    CONTROL_COMMAND = 0x800 / 4,
    CONTROL_OUTPUT = CONTROL_COMMAND + 2,
    CONTROL_DISC_ERROR = 0x4320,
    CONTROL_DISC_READY = 0x4325,
};

struct operation {
    const u32 *arg;
    bool is_queued;
    /* A status or an entry, and where on the EE it belongs. */
    u32 record_address, record_size;
    u8 record[GUEST_ENTRY_LIMIT];
};

static const char *path_at(const struct operation *operation, unsigned word) {
    return (const char *)(operation->arg + word);
}

/* The console sends a read's unaligned ends apart, for the EE to copy. Here there are none. */
static s32 read_to_ee(struct iop *iop, const struct operation *operation) {
    const u32 *arg = operation->arg;
    if (!operation->is_queued && iop->release < RELEASE_WITHOUT_FRINGES && arg[3])
        iop_copy_to_ee(iop, arg[3], (u32[4]){0}, sizeof(u32[4]));
    s32 size = iop_files_readable(iop, arg[0], arg[2]);
    return size <= 0 ? size : iop_files_read(iop, arg[0], iop_edit_ee(iop, arg[1], (u32)size), (u32)size);
}

/* The bytes before the first aligned address come inside the request. */
static s32 write_from_ee(struct iop *iop, const u32 *arg) {
    u32 fringe = MIN(MIN(arg[3], arg[2]), FRINGE_LIMIT), rest = arg[2] - fringe;
    s32 first = iop_files_write(iop, arg[0], (const u8 *)(arg + 4), fringe);
    if (first != (s32)fringe || !rest) return first;
    s32 second = iop_files_write(iop, arg[0], iop_view_ee(iop, arg[1] + fringe, rest), rest);
    return second < 0 ? second : first + second;
}

static s32 get_status(struct iop *iop, struct operation *operation) {
    struct guest_status status;
    s32 result = iop_files_status_for_guest(iop, path_at(operation, 1), &status);
    operation->record_address = operation->arg[0];
    operation->record_size = sizeof status;
    memcpy(operation->record, &status, sizeof status);
    return result;
}

static s32 control_device(struct iop *iop, const u32 *arg) {
    u32 command = arg[CONTROL_COMMAND],
        answer = command == CONTROL_DISC_READY ? iop_drive_readiness(iop) : iop->drive.error;
    if (command != CONTROL_DISC_ERROR && command != CONTROL_DISC_READY) {
        host_missing(iop->host, "device control 0x%x on %.32s", command, (const char *)arg);
        return IO_INVALID;
    }
    if (arg[CONTROL_OUTPUT]) iop_copy_to_ee(iop, arg[CONTROL_OUTPUT], &answer, sizeof answer);
    return 0;
}

static s32 perform(struct iop *iop, struct request *request, struct operation *operation) {
    const u32 *arg = operation->arg;
    unsigned mode_words = operation->is_queued;
    switch (request->function) {
    case FILE_OPEN: return iop_files_open(iop, path_at(operation, 1 + mode_words), arg[0]);
    case FILE_CLOSE:
    case FILE_CLOSE_FOLDER: return iop_files_close(iop, arg[0]);
    case FILE_READ: return read_to_ee(iop, operation);
    case FILE_WRITE: return write_from_ee(iop, arg);
    case FILE_SEEK: return iop_files_seek(iop, arg[0], (s32)arg[1], arg[2]);
    case FILE_SEEK_64: return iop_files_seek(iop, arg[0], (s64)load_u64(arg + 1), arg[3]);
    case FILE_REMOVE: return iop_files_remove(iop, path_at(operation, 0), false);
    case FILE_MAKE_FOLDER: return iop_files_make_folder(iop, path_at(operation, mode_words));
    case FILE_REMOVE_FOLDER: return iop_files_remove(iop, path_at(operation, 0), true);
    case FILE_OPEN_FOLDER: return iop_files_open_folder(iop, path_at(operation, 0));
    case FILE_READ_FOLDER:
        operation->record_address = arg[1];
        return iop_files_list_for_guest(iop, arg[0], operation->record, &operation->record_size);
    case FILE_STATUS: return get_status(iop, operation);
    case FILE_SYNC: return 0;
    case FILE_DEVICE_CONTROL: return control_device(iop, arg);
    default: iop_services_refuse(iop, request); return IO_INVALID;
    }
}

void iop_fileio_complete(struct iop *iop) {
    struct iop_services *services = &iop->services;
    struct file_completion *first = services->completions;
    iop_sif_send_data(iop, services->completion_buffer, first->bytes, sizeof first->bytes, false);
    iop_sif_send_command(iop, COMMAND_SYSTEM | COMMAND_FILE_DONE, &(struct command_header){0},
                         sizeof(struct command_header));
    memmove(first, first + 1, --services->completion_count * sizeof *first);
}

static void queue_completion(struct iop *iop, const struct request *request,
                             const struct operation *operation, s32 result) {
    struct iop_services *services = &iop->services;
    if (services->completion_count == COMPLETION_CAPACITY) iop_fileio_complete(iop);
    struct file_completion *completion = &services->completions[services->completion_count++];
    u64 earliest = completion == services->completions ? iop_now(iop) : completion[-1].due;
    u32 high = request->function == FILE_SEEK_64 && result < 0 ? UINT32_MAX : operation->record_address;
    const u32 header[] = {request->words[0], request->function, request->words[1],
                          request->words[2], (u32)result,       high};
    *completion = (struct file_completion){.due = MAX(iop->busy_until, earliest + COMPLETION_GAP)};
    memcpy(completion->bytes, header, sizeof header);
    memcpy(completion->bytes + sizeof header, operation->record, operation->record_size);
}

void iop_serve_files(struct iop *iop, struct request *request) {
    if (request->function == FILE_INIT) {
        if (!iop->release || iop->release >= RELEASE_QUEUED_FILES)
            iop->services.completion_buffer = request->words[0];
        request->reply[0] = iop_services_release_stamp(iop);
        request->reply[1] = load_u32("....");
        return;
    }
    bool is_queued = iop->services.completion_buffer;
    struct operation operation = {request->words + (is_queued ? QUEUED_HEADER_WORDS : 0), is_queued};
    u64 accepted = iop->busy_until;
    s32 result = perform(iop, request, &operation);
    if (is_queued) {
        queue_completion(iop, request, &operation, result);
        iop->busy_until = accepted;
    } else if (result >= 0 && operation.record_size) {
        iop_copy_to_ee(iop, operation.record_address, operation.record, operation.record_size);
    }
    request->reply[0] = is_queued ? 1 : (u32)result;
}

/* Early homebrew was started by the Naplink loader, and prints through the server that it left behind. */
void iop_serve_naplink(struct iop *iop, struct request *request) {
    const u32 print_function = 1;
    if (request->function == print_function) host_print(iop->host, request->text, strlen(request->text));
    else iop_services_refuse(iop, request);
}
