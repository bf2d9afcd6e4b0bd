"""Run Airflow on this machine until Ctrl-C.

Usage: python -m stack HOME JOBS PORT
"""

import shlex
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from stack.local_airflow import USER, LocalAirflow
from stack.service import HOST


def main(home: Path, jobs: Path, port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise SystemExit(f"Cannot use port {port}: {error.strerror}. Set PORT.") from None
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), LocalAirflow(home, jobs, port) as airflow:
        lines = (f"export {k}={shlex.quote(v)}\n" for k, v in airflow.environment.items())
        (home / "env").write_text("".join(lines))
        print(f"Airflow:   {airflow.url}\nUser:      {USER}\nPassword:  {airflow.password}")
        print(f"Jobs:      {jobs}\nLogs:      {home}")
        print(f"For its command line: . {home / 'env'}\nCtrl-C stops it.", flush=True)
        while True:
            time.sleep(1)
            airflow.check()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
