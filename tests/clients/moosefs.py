"""A MooseFS volume of the tests' own. It needs root.

MooseFS refuses a loopback address, so its programs run in a network namespace with another address and no
way out. Each mount is a client with its own caches and locks, as on a machine of its own.
"""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from servers import running, wait_until

# Reserved for documentation, and known only inside the namespace.
ADDRESS = "192.0.2.1"


@dataclass
class Volume:
    folder: Path
    inside: list[str]

    @contextmanager
    def mount(self, name, *options):
        path = self.folder / name
        path.mkdir()
        command = ["mfsmount", "-f", "-H", ADDRESS, "-o", ",".join(["mfsnice=0", *options]), path]
        with self.start(path.name, command):
            wait_until("the volume is mounted", path.is_mount)
            try:
                wait_until("the volume has room", lambda: os.statvfs(path).f_bavail)
                yield path
            finally:
                subprocess.run(["umount", "--lazy", path], check=True)

    @contextmanager
    def start(self, name, command):
        log_file = self.folder / f"{name}.log"
        with log_file.open("w") as log, running([*self.inside, *command], stdout=log, stderr=log):
            yield

    def configure(self, name, **settings):
        data = self.folder / name
        data.mkdir()
        settings |= {"WORKING_USER": "root", "WORKING_GROUP": "root", "DATA_PATH": data, "NICE_LEVEL": 0}
        config = self.folder / f"{name}.cfg"
        config.write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
        return [name, "-f", "-c", config]


@contextmanager
def volume(folder):
    with ExitStack() as stack:
        setup = (
            f"ip link set lo up && ip address add {ADDRESS}/32 dev lo && echo ready && exec sleep infinity"
        )
        keeper = stack.enter_context(running(["unshare", "--net", "sh", "-c", setup], stdout=subprocess.PIPE))
        assert keeper.stdout.readline() == b"ready\n"
        made = Volume(folder, ["nsenter", "--target", str(keeper.pid), "--net"])

        (folder / "exports").write_text("* / rw,alldirs,admin,maproot=0:0\n")
        master = made.configure("mfsmaster", EXPORTS_FILENAME=folder / "exports")
        shutil.copy("/var/lib/mfs/metadata.mfs.empty", folder / "mfsmaster/metadata.mfs")
        stack.enter_context(made.start("mfsmaster", master))
        wait_until(
            "the master runs", lambda: "initialized properly" in (folder / "mfsmaster.log").read_text()
        )

        (folder / "chunks").mkdir()
        (folder / "disks").write_text(f"{folder / 'chunks'}\n")
        chunkserver = made.configure(
            "mfschunkserver", MASTER_HOST=ADDRESS, HDD_CONF_FILENAME=folder / "disks"
        )
        stack.enter_context(made.start("mfschunkserver", chunkserver))
        yield made
