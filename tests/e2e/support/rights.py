"""Other accounts and private namespaces. A test that may not have them is skipped."""

import os
import subprocess

import pytest

NOBODY = 65534


def need_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


def as_user(uid=NOBODY):
    """A command to run under. The fixture `public` has a tacho that such a user can reach."""
    need_root()
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def unshare(*flags, script=None):
    """A command to run under, in new namespaces that the shell's script has set up."""
    command = ["unshare", *flags]
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        pytest.skip(f"needs the right to {' '.join(command)}")
    return [*command, "sh", "-ec", f'{script}\nexec "$@"', "sh"] if script else command
