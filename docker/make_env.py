"""Write docker/.env, with a new random value for each secret that compose.yaml needs."""

import base64
import os
import re
import secrets
from pathlib import Path

HERE = Path(__file__).parent


def main() -> None:
    names = sorted(set(re.findall(r"\$\{(\w+):\?", (HERE / "compose.yaml").read_text())))
    # Hexadecimal needs no escaping in a URL, but Fernet has a format of its own.
    values = {name: secrets.token_hex(32) for name in names}
    values["FERNET_KEY"] = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    try:
        descriptor = os.open(HERE / ".env", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise SystemExit("docker/.env exists, and the databases may know its secrets.") from None
    with os.fdopen(descriptor, "w") as file:
        file.writelines(f"{name}={value}\n" for name, value in values.items())


if __name__ == "__main__":
    main()
