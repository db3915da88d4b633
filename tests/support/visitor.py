"""Usage: visitor.py ADDRESS STOP-FILE. Asks for a page until the file exists, and prints how each request ended."""

import http.client
import sys
import time
from contextlib import closing
from pathlib import Path


def main(address, stop):
    while not stop.exists():
        try:
            # A new connection each time, so that each request passes the load balancer. A lost SYN is sent again
            # after a second, so this also counts one that a client would have only found slow.
            with closing(http.client.HTTPConnection(address, timeout=0.95)) as connection:
                connection.connect()
                connection.sock.settimeout(10)
                connection.request("GET", "/")
                outcome = f"served by {connection.getresponse().read().decode().strip()}"
        except (OSError, http.client.HTTPException) as error:
            outcome = f"lost at {time.strftime('%T')}: {error!r}"
        print(outcome, flush=True)
        time.sleep(0.1)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
