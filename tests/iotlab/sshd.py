"""A real sshd on loopback, standing in for a site's front end."""

import getpass
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import program
from tests.support.waiting import wait_for


@contextmanager
def front_end(folder, user, lab):
    """Leaves the user on a laptop: the front end's files are in another home."""
    folder.mkdir()
    lab.front_end_home = folder
    for key in ("host_key", "user_key"):
        subprocess.run(
            [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host_key\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/user_key.pub\nStrictModes no\nUsePAM no\n"
        f"AuthenticationMethods publickey\nPermitOpen 127.0.0.1:*\nSetEnv HOME={folder}\n"
    )
    (folder / "known_hosts").write_text(f"front-end {(folder / 'host_key.pub').read_text()}")
    user.ssh_config.write_text(
        f"HostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user_key\nIdentitiesOnly yes\n"
        f"HostKeyAlias front-end\nUserKnownHostsFile {folder}/known_hosts\n"
    )
    # The first user named wins, and this machine has no account for the testbed's.
    wrapper = user.ssh_wrapper.read_text()
    user.ssh_wrapper.write_text(wrapper.replace(' "$@"', f' -l {getpass.getuser()} "$@"'))
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # sshd insists on it when it runs as root

    log = folder / "sshd.log"
    command = [program("sshd", "openssh-server"), "-D", "-f", folder / "sshd_config", "-E", log]
    with subprocess.Popen(command) as server:
        try:
            wait_for(lambda: log.exists() and "listening" in log.read_text())
            yield log
        finally:
            server.terminate()
