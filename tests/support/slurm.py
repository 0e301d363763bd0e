"""A private Slurm cluster of one node, which claims 64 processors and 8 GPUs."""

import getpass
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from product import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def write_configuration(home):
    user = getpass.getuser()
    (home / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost={socket.gethostname().split(".")[0]}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node NodeAddr=127.0.0.1 CPUs=64 RealMemory=128000 Gres=gpu:8
PartitionName=all Nodes=node Default=YES DefMemPerCPU=1000
""")
    for gpu in range(8):
        (home / f"gpu{gpu}").touch()
    (home / "gres.conf").write_text(f"Name=gpu File={home}/gpu[0-7]\n")
    (home / "munge.key").touch(0o600)
    (home / "munge.key").write_bytes(os.urandom(128))


@contextmanager
def cluster(home):
    """Yields the environment in which Slurm's commands address this cluster."""
    write_configuration(home)
    own = {key: text for key, text in os.environ.items() if not key.startswith(("SLURM", "SBATCH"))}
    environment = own | {"SLURM_CONF": str(home / "slurm.conf")}
    with ExitStack() as daemons:

        def start(*words):
            log = daemons.enter_context((home / f"{words[0]}.log").open("w"))
            daemon = subprocess.Popen(words, env=environment, stdout=log, stderr=log)
            daemons.enter_context(daemon)
            daemons.callback(daemon.terminate)

        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files)
        wait_for((home / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "node")
        state = ["sinfo", "--noheader", "--format=%T"]
        wait_for(
            lambda: subprocess.run(state, env=environment, capture_output=True).stdout == b"idle\n"
        )
        yield environment
