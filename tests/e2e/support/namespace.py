"""A private mount namespace, so that nothing else on the machine meets a test's mounts."""

import os
import subprocess
import sys

import pytest

from support import fuse
from support.rights import unshare


class Namespace:
    def __init__(self, spawn, folder):
        self.spawn = spawn
        self.folder = folder
        holder = spawn([*unshare("--mount", script="echo ready"), "sleep", 3600])
        holder.wait_for_line("ready")
        self.root = f"/proc/{holder.pid}/root"
        # Without --root, a test that runs in a chroot would leave it.
        self.enter = ["nsenter", "--mount", "--root", "--wdns=/", "--target", str(holder.pid)]

    def run(self, *command):
        subprocess.run([*self.enter, *command], check=True)

    def point(self, name):
        (self.folder / name).mkdir()
        return str(self.folder / name)

    def mount_fuse(self, *points):
        if not os.access("/dev/fuse", os.W_OK):
            pytest.skip("needs /dev/fuse")
        daemon = self.spawn([*self.enter, sys.executable, fuse.__file__, *points])
        daemon.wait_for_line("mounted")
        return daemon

    def mount_disk(self, point):
        if not os.access("/dev/loop-control", os.W_OK):
            pytest.skip("needs loop devices")
        image = self.folder / "disk.img"
        subprocess.run(["mkfs.ext4", "-q", "-E", "lazy_itable_init=0,lazy_journal_init=0", image,
                        "64M"], check=True)
        self.run("mount", "-o", "loop", image, point)
