"""Real file systems of other kinds, mounted on a host."""

from pathlib import Path

from .host import Host
from .process import wait_until

# For each kind: the commands that it needs, and a script that mounts it at $at, with its data in $store.
# The servers stay in the foreground, so that they end with the host.
_IMAGE: str = "truncate --size=64M $store"
KINDS: dict[str, tuple[list[str], str]] = {
    "exfat": (
        ["mkfs.exfat", "mount.exfat-fuse"],
        # Detached while open, the loop device goes when the server does.
        f"{_IMAGE}; mkfs.exfat $store; loop=$(losetup --find --show $store); exec 3<$loop; losetup -d $loop;"
        "exec mount.exfat-fuse -d $loop $at >/dev/null 2>&1",
    ),
    "fat": (
        ["mkfs.vfat", "fusefat"],
        f"{_IMAGE}; mkfs.vfat -F 32 $store; exec fusefat -f -s -o rw+ $store $at >/dev/null 2>&1",
    ),
    "ntfs": (["mkntfs", "ntfs-3g"], f"{_IMAGE}; mkntfs -qFf $store; exec ntfs-3g -o no_detach $store $at"),
    # This one also lists every name in lower case.
    "ntfs-folding": (
        ["mkntfs", "lowntfs-3g"],
        f"{_IMAGE}; mkntfs -qFf $store; exec lowntfs-3g -o no_detach,ignore_case,windows_names $store $at",
    ),
    "bindfs": (["bindfs"], "mkdir -p $store; exec bindfs -f $store $at"),
    "fuse-overlayfs": (
        ["fuse-overlayfs"],
        "mkdir -p $store/lower $store/upper $store/work;"
        "exec fuse-overlayfs -f -o lowerdir=$store/lower,upperdir=$store/upper,workdir=$store/work $at",
    ),
    "rclone": (["rclone"], "mkdir -p $store; exec rclone mount $store $at"),
    # The SFTP server is run directly, in place of ssh.
    "sshfs": (
        ["sshfs", "/usr/lib/openssh/sftp-server"],
        "mkdir -p $store; printf '#!/bin/sh\\nexec /usr/lib/openssh/sftp-server\\n' >$at.ssh;"
        "chmod +x $at.ssh; exec sshfs -f -o ssh_command=$at.ssh localhost:$store $at",
    ),
}


def mount_disk(host: Host, kind: str, folder: Path, store: Path | None = None) -> Path:
    """Mounts a new file system or a view of `store` at `folder`, and returns the way to it from outside."""
    folder.mkdir(parents=True, exist_ok=True)
    places = {"at": str(folder), "store": str(store or host.home / f"{folder.name}.store")}
    server = host.start("sh", "-ec", KINDS[kind][1], env=places)

    def is_mounted() -> bool:
        assert server.status is None, f"cannot mount {kind}: {server}"
        return f" {folder} " in Path(f"/proc/{host.pid}/mounts").read_text()

    wait_until(is_mounted, f"{kind} to be mounted", 30)
    return Path(f"/proc/{host.pid}/root{folder}")
