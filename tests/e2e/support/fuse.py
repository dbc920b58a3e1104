"""A FUSE filesystem with nothing but a size, which can be made slow or silent.

Run it in a mount namespace of its own, with the folders to mount on. It takes a request before it
hangs, which is the worst case: whoever asked cannot even be killed. A file beside a folder rules
that mount: FOLDER.hang holds its answers back, and FOLDER.slow delays each by 0.3 s.
"""

import ctypes
import errno
import os
import struct
import sys
import threading
import time

SIZE_MB, FREE_MB, INODES, FREE_INODES = 1000, 250, 80, 60
STATFS, INIT = 17, 26
ANSWERS = {
    INIT: struct.pack("<IIIIHHI", 7, 22, 0, 0, 0, 0, 4096),
    STATFS: struct.pack("<5Q4I24x", SIZE_MB * 256, (FREE_MB + 50) * 256, FREE_MB * 256, INODES,
                        FREE_INODES, 4096, 255, 4096, 0),
}


def serve(device, folder):
    while True:
        _, opcode, unique = struct.unpack_from("<IIQ", os.read(device, 1 << 17))
        if opcode == STATFS:
            os.write(1, f"asked {folder}\n".encode())
            while os.path.exists(folder + ".hang"):
                time.sleep(0.02)
            if os.path.exists(folder + ".slow"):
                time.sleep(0.3)
        body = ANSWERS.get(opcode, b"")
        header = struct.pack("<IiQ", 16 + len(body), 0 if body else -errno.ENOSYS, unique)
        try:
            os.write(device, header + body)
        except OSError:
            pass  # the request wanted no answer, or was withdrawn


def main():
    libc = ctypes.CDLL(None, use_errno=True)
    for folder in sys.argv[1:]:
        device = os.open("/dev/fuse", os.O_RDWR)
        options = f"fd={device},rootmode=40000,user_id=0,group_id=0".encode()
        if libc.mount(b"test", folder.encode(), b"fuse.test", 0, options) != 0:
            raise OSError(ctypes.get_errno(), f"cannot mount {folder}")
        threading.Thread(target=serve, args=(device, folder)).start()
    print("mounted", flush=True)


if __name__ == "__main__":
    main()
