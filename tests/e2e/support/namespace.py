"""A private mount namespace, so that nothing else on the machine meets a test's mounts."""

import os
import subprocess
import sys
from pathlib import Path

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


class Disk:
    """A folder that tacho reaches through FUSE, and that hangs while its `daemon` is paused.
    `files` is the folder itself.

    Freezing a real filesystem would do too, but a test that is killed then leaves it frozen.
    """

    def __init__(self, namespace, name):
        if not os.access("/dev/fuse", os.W_OK):
            pytest.skip("needs /dev/fuse")
        self.point, self.files = namespace.point(name), Path(namespace.point(f"{name}.files"))
        self.daemon = namespace.spawn([*namespace.enter, "bindfs", "-f", self.files, self.point])
        mounts = Path(f"/proc/{self.daemon.pid}/mounts")
        self.daemon.wait_until(lambda: self.point in mounts.read_text(), "the mount")
