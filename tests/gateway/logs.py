"""A saved console log, and a gateway that reads such logs."""

from hopseal.gateway import Gateway
from tests.gateway.reference import temperature

START = 1413811381  # 2014-10-20T13:23:01Z
COUNT = 40
EXPECTED = [(START + i + 0.5, "ab"[i % 2], i // 2, temperature(2000 + i)) for i in range(COUNT)]


def ingest(keys, database, *contents):
    paths = [keys.with_name(f"{index}.log") for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    with Gateway(paths, keys, database) as running:
        return running.run()
