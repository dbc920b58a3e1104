#include "base/hash.h"
#include "os/windows/win32.h"
#include "sources/windows/native/object.h"

#include <wchar.h>
#include <winioctl.h>

enum {
    FREE_SHARE,
    FREE_MB,
    /* The rest come from the volume's driver. */
    QUEUE_NOW,
    BUSY,
    QUEUE,
    READ_BUSY,
    READ_QUEUE,
    WRITE_BUSY,
    WRITE_QUEUE,
    TRANSFER_TIME,
    READ_TIME,
    WRITE_TIME,
    TRANSFERS,
    READS,
    WRITES,
    BYTES,
    READ_BYTES,
    WRITE_BYTES,
    TRANSFER_SIZE,
    READ_SIZE,
    WRITE_SIZE,
    IDLE,
    SPLITS,
};

static const struct counter_def counters[] = {
    [FREE_SHARE] = {"% Free Space", COUNTER_FRACTION_32, "The share of the volume that is free.",
                    .alias.index = 408},
    [FREE_MB] = {"Free Megabytes", COUNTER_VALUE_32, "Free space.", UNIT_MEGABYTES,
                 .alias.index = 410},
    [QUEUE_NOW] = {"Current Disk Queue Length", COUNTER_VALUE_32, "Requests under way now.",
                   .alias.index = 198},
    [BUSY] = {"% Disk Time", COUNTER_BUSY_PRECISE, "Time of all requests; it can pass 100.",
              .total = TOTAL_MEAN, .alias.index = 200},
    [QUEUE] = {"Avg. Disk Queue Length", COUNTER_QUEUE, "Requests under way, on average.",
               .alias.index = 1400},
    [READ_BUSY] = {"% Disk Read Time", COUNTER_BUSY_PRECISE, "Time of all reads.",
                   .total = TOTAL_MEAN, .alias.index = 202},
    [READ_QUEUE] = {"Avg. Disk Read Queue Length", COUNTER_QUEUE, "Reads under way, on average.",
                    .alias.index = 1402},
    [WRITE_BUSY] = {"% Disk Write Time", COUNTER_BUSY_PRECISE, "Time of all writes.",
                    .total = TOTAL_MEAN, .alias.index = 204},
    [WRITE_QUEUE] = {"Avg. Disk Write Queue Length", COUNTER_QUEUE, "Writes under way, on average.",
                     .alias.index = 1404},
    [TRANSFER_TIME] = {"Avg. Disk sec/Transfer", COUNTER_AVERAGE_TIME, "Time of a read or write.",
                       .alias.index = 206},
    [READ_TIME] = {"Avg. Disk sec/Read", COUNTER_AVERAGE_TIME, "Time of a read.",
                   .alias.index = 208},
    [WRITE_TIME] = {"Avg. Disk sec/Write", COUNTER_AVERAGE_TIME, "Time of a write.",
                    .alias.index = 210},
    [TRANSFERS] = {"Disk Transfers/sec", COUNTER_RATE_32, "Reads and writes.", .alias.index = 212},
    [READS] = {"Disk Reads/sec", COUNTER_RATE_32, "Reads.", .alias.index = 214},
    [WRITES] = {"Disk Writes/sec", COUNTER_RATE_32, "Writes.", .alias.index = 216},
    [BYTES] = {"Disk Bytes/sec", COUNTER_RATE, "Read and written.", UNIT_BYTES, .alias.index = 218},
    [READ_BYTES] = {"Disk Read Bytes/sec", COUNTER_RATE, "Read.", UNIT_BYTES, .alias.index = 220},
    [WRITE_BYTES] = {"Disk Write Bytes/sec", COUNTER_RATE, "Written.", UNIT_BYTES,
                     .alias.index = 222},
    [TRANSFER_SIZE] = {"Avg. Disk Bytes/Transfer", COUNTER_AVERAGE, "Size of a read or write.",
                       UNIT_BYTES, .alias.index = 224},
    [READ_SIZE] = {"Avg. Disk Bytes/Read", COUNTER_AVERAGE, "Size of a read.", UNIT_BYTES,
                   .alias.index = 226},
    [WRITE_SIZE] = {"Avg. Disk Bytes/Write", COUNTER_AVERAGE, "Size of a write.", UNIT_BYTES,
                    .alias.index = 228},
    [IDLE] = {"% Idle Time", COUNTER_BUSY_PRECISE, "Time with no request under way.",
              .total = TOTAL_MEAN, .alias.index = 1482},
    [SPLITS] = {"Split IO/Sec", COUNTER_RATE_32, "Requests that had to be split.",
                .alias.index = 1484},
};

struct volume {
    wchar_t root[MAX_PATH];      /* \\?\Volume{GUID}\ */
    wchar_t device[MAX_PATH];    /* the same without the last backslash */
    wchar_t mount[4 * MAX_PATH]; /* the first place where it is mounted, or empty */
};

/* Only these are sure to answer: another drive may be empty. Shares are not volumes at all. */
static bool find_if_fixed(struct volume *volume)
{
    size_t length = wcslen(volume->root);
    DWORD mount_length;

    if (length == 0)
        return false;
    wmemcpy(volume->device, volume->root, length);
    volume->device[length - 1] = L'\0';
    if (!GetVolumePathNamesForVolumeNameW(volume->root, volume->mount, COUNT_OF(volume->mount),
                                          &mount_length))
        volume->mount[0] = L'\0';
    return GetDriveTypeW(volume->mount[0] ? volume->mount : volume->root) == DRIVE_FIXED;
}

/* "C:", the folder that it is mounted on, or else "HarddiskVolume1". */
static struct text name_of(const struct volume *volume, struct buffer *memory)
{
    wchar_t target[MAX_PATH];

    buffer_truncate(memory, 0);
    win32_add_wide_string(memory, volume->mount);
    if (memory->size == 0 && QueryDosDeviceW(volume->device + wcslen(L"\\\\?\\"), target, MAX_PATH))
        win32_add_wide_string(memory, target);

    struct text name = buffer_text(memory);
    text_strip_suffix(&name, "\\");
    text_strip_prefix(&name, "\\Device\\");
    return name;
}

static DWORD read_space(struct frame *frame, size_t row, const struct volume *volume)
{
    ULARGE_INTEGER size;
    ULARGE_INTEGER unused;

    if (!GetDiskFreeSpaceExW(volume->root, NULL, &size, &unused))
        return GetLastError();
    /* Under a disk quota the size is the account's, while the free space is still the volume's. */
    if (unused.QuadPart <= size.QuadPart)
        frame_set_pair(frame, row, FREE_SHARE, unused.QuadPart >> 20, size.QuadPart >> 20);
    frame_set(frame, row, FREE_MB, unused.QuadPart >> 20);
    return ERROR_SUCCESS;
}

static void set_traffic(struct frame *frame, size_t row, const DISK_PERFORMANCE *disk)
{
    uint64_t read_time = (uint64_t)disk->ReadTime.QuadPart;
    uint64_t write_time = (uint64_t)disk->WriteTime.QuadPart;
    uint64_t read_bytes = (uint64_t)disk->BytesRead.QuadPart;
    uint64_t write_bytes = (uint64_t)disk->BytesWritten.QuadPart;
    uint32_t transfers = disk->ReadCount + disk->WriteCount;

    frame_set(frame, row, QUEUE_NOW, disk->QueueDepth);
    frame_set(frame, row, BUSY, read_time + write_time);
    frame_set(frame, row, QUEUE, read_time + write_time);
    frame_set(frame, row, READ_BUSY, read_time);
    frame_set(frame, row, READ_QUEUE, read_time);
    frame_set(frame, row, WRITE_BUSY, write_time);
    frame_set(frame, row, WRITE_QUEUE, write_time);
    frame_set_pair(frame, row, TRANSFER_TIME, read_time + write_time, transfers);
    frame_set_pair(frame, row, READ_TIME, read_time, disk->ReadCount);
    frame_set_pair(frame, row, WRITE_TIME, write_time, disk->WriteCount);
    frame_set(frame, row, TRANSFERS, transfers);
    frame_set(frame, row, READS, disk->ReadCount);
    frame_set(frame, row, WRITES, disk->WriteCount);
    frame_set(frame, row, BYTES, read_bytes + write_bytes);
    frame_set(frame, row, READ_BYTES, read_bytes);
    frame_set(frame, row, WRITE_BYTES, write_bytes);
    frame_set_pair(frame, row, TRANSFER_SIZE, read_bytes + write_bytes, transfers);
    frame_set_pair(frame, row, READ_SIZE, read_bytes, disk->ReadCount);
    frame_set_pair(frame, row, WRITE_SIZE, write_bytes, disk->WriteCount);
    frame_set(frame, row, IDLE, (uint64_t)disk->IdleTime.QuadPart);
    frame_set(frame, row, SPLITS, disk->SplitCount);
}

/* A handle with no access needs no rights. It is not kept, or the disk could not be removed. */
static DWORD read_traffic(struct frame *frame, size_t row, const struct volume *volume)
{
    HANDLE device = CreateFileW(volume->device, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                OPEN_EXISTING, 0, NULL);
    DISK_PERFORMANCE disk;
    DWORD size;
    DWORD code = ERROR_SUCCESS;

    if (device == INVALID_HANDLE_VALUE)
        return GetLastError();
    if (DeviceIoControl(device, IOCTL_DISK_PERFORMANCE, NULL, 0, &disk, sizeof disk, &size, NULL))
        set_traffic(frame, row, &disk);
    else
        code = GetLastError();
    CloseHandle(device);
    return code;
}

static void add_volume(const struct native_read *read, const struct volume *volume)
{
    struct text guid = {(const char *)volume->root, wcslen(volume->root) * sizeof(wchar_t)};
    struct instance_key key = {.name = name_of(volume, read->name), .identity = hash_text(guid)};
    struct error err;

    if (key.name.size == 0)
        return;

    size_t row = frame_add_row(read->frame, key);
    /* Other failures are no fault: the volume is locked, or has no file system. */
    if (reading_wants_any(read->reading, read->frame, FREE_SHARE, FREE_MB) &&
        read_space(read->frame, row, volume) == ERROR_ACCESS_DENIED) {
        error_format(&err, "this account may not list the volume's root folder");
        reading_problem(read->reading, &err, "free space of %.*s", TEXT_ARGS(key.name));
    }

    DWORD code = ERROR_SUCCESS;
    if (reading_wants_any(read->reading, read->frame, QUEUE_NOW, SPLITS))
        code = read_traffic(read->frame, row, volume);
    if (code != ERROR_SUCCESS) {
        error_format_win32(&err, code, "its driver counts no reads and writes (try `diskperf -y`)");
        reading_problem(read->reading, &err, "LogicalDisk(%.*s)", TEXT_ARGS(key.name));
    }
    total_take(read->total, read->frame, row, false);
}

static bool read_volumes(const struct native_read *read, struct error *err)
{
    struct volume volume;
    HANDLE search = FindFirstVolumeW(volume.root, MAX_PATH);
    DWORD former_mode;

    if (search == INVALID_HANDLE_VALUE)
        return error_win32(err, GetLastError(), "cannot list the volumes");
    /* Or Windows may put up a dialog that asks for a disk. */
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &former_mode);
    total_begin(read->total);
    do {
        if (find_if_fixed(&volume))
            add_volume(read, &volume);
    } while (FindNextVolumeW(search, volume.root, MAX_PATH));
    total_end(read->total, read->frame, TEXT_OF("_Total"));
    SetThreadErrorMode(former_mode, NULL);
    FindVolumeClose(search);
    return true;
}

const struct native_object native_logical_disk = {
    {"LogicalDisk",
     "Each volume of a fixed disk.",
     true,
     counters,
     COUNT_OF(counters),
     {.index = 236}},
    read_volumes,
};
