"""Windows as the tests see it: the real one, or wine from Linux's Python."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

IS_WINE = sys.platform != "win32"
LAUNCHER = ["wine"] if IS_WINE else []
READ, WRITE = 0x8000_0000, 0x4000_0000
SHARE_NONE, SHARE_READ, SHARE_ALL = 0, 1, 7


def spelt(path):
    """The path as a Windows program takes it."""
    return "Z:" + str(path).replace("/", "\\") if IS_WINE else str(path)


def exact(path):
    """A path that Python takes as it is, however long it is and whatever it ends in."""
    return Path(path) if IS_WINE else Path("\\\\?\\" + str(path))


def output(*command, cwd=None):
    done = subprocess.run([*LAUNCHER, *command], cwd=cwd, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def folder_in(variable):
    """The folder that an environment variable names for Windows programs."""
    path = output("cmd", "/c", "echo", f"%{variable}%")
    if IS_WINE:
        return path, Path(os.environ["WINEPREFIX"], "drive_c", *path.split("\\")[1:])
    return path, Path(path)


def on_a_share(path):
    """The UNC path of a folder."""
    if not IS_WINE:
        return "\\\\localhost\\" + str(path).replace(":", "$", 1)
    share = Path(os.environ["WINEPREFIX"], "dosdevices/unc/server/share")
    if not share.is_symlink():
        share.parent.mkdir(parents=True, exist_ok=True)
        share.symlink_to("/")
    return "\\\\server\\share" + str(path).replace("/", "\\")


def short_name(path):
    for line in output("cmd", "/c", "dir", "/x", "/a", cwd=path.parent).splitlines():
        *_, short, long = ["", "", *line.split()]
        if long == path.name and "~" in short:
            return short
    raise AssertionError(f"{path} has no 8.3 name. Turn them on with: fsutil 8dot3name set 0")


def attributes(path):
    """The letters that `attrib` shows, but for the one that any write sets."""
    return set(output("attrib", path.name, cwd=path.parent).rsplit(maxsplit=1)[0]) - set("A ")


def access_list(path):
    return output("icacls", path.name, cwd=path.parent).replace(path.name, "")


def trustees(path):
    lines = access_list(path).splitlines()
    return {line.strip().split(":(")[0].lower() for line in lines if ":(" in line}


@contextmanager
def opened(path, access, share):
    """Has a file open as another program would. On real Windows it gives the handle."""
    if IS_WINE:
        command = ["wine", os.environ["HOLD_EXE"], spelt(path), str(access), str(share)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            assert holder.stdout.readline().strip() == b"held"
            yield None
        return
    import _winapi

    handle = _winapi.CreateFile(
        str(path), access, share, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL
    )
    try:
        yield handle
    finally:
        _winapi.CloseHandle(handle)


@contextmanager
def placeholder(path):
    """Makes a file a placeholder of the Cloud Files API, as OneDrive does. Its content stays on the disk."""
    import ctypes
    from ctypes import byref, c_char_p, c_uint32, c_uint64, c_ushort, c_void_p, c_wchar_p, sizeof

    class Registration(ctypes.Structure):
        _fields_ = (
            *[("size", c_uint32), ("name", c_wchar_p), ("version", c_wchar_p)],
            *[("root", c_char_p), ("root_length", c_uint32), ("file", c_char_p), ("file_length", c_uint32)],
            ("provider", c_uint32 * 4),
        )

    class Policies(ctypes.Structure):
        _fields_ = (
            *[("size", c_uint32), ("hydration", c_ushort * 2), ("population", c_ushort * 2)],
            ("others", c_uint32 * 3),
        )

    full_hydration, always_populated, in_sync = (2, 0), (3, 0), 1
    cloud = ctypes.OleDLL("cldapi")
    registration = Registration(sizeof(Registration), "Rootbound's tests", "1")
    policies = Policies(sizeof(Policies), full_hydration, always_populated)
    cloud.CfRegisterSyncRoot(str(path.parent), byref(registration), byref(policies), 0)
    try:
        with opened(path, READ | WRITE, SHARE_NONE) as handle:
            cloud.CfConvertToPlaceholder(c_void_p(handle), b"id", 2, in_sync, byref(c_uint64()), None)
        yield
    finally:
        cloud.CfUnregisterSyncRoot(str(path.parent))
