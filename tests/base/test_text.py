"""Bytes to text."""

import pytest

from hopseal.topologies import TopologyError, decode_text


@pytest.mark.parametrize(
    "text",
    [
        'sink = "Zoë"\n',
        "Zoë 1 2\n",
        "# °C\n21.5\n",
        "name\tx\ty\n" + "".join(f"Ü1{n}\t{n}.5\t3\n" for n in range(12)),
        "a,b\n" * 60_000 + "é,b\n",
    ],
    ids=lambda text: ascii(text[-9:]),
)
def test_text_in_any_usual_encoding(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
        assert decode_text(text.replace("\n", "\r\n").encode(encoding), "f") == text, encoding


@pytest.mark.parametrize("data", [b"a\0,1,2\nb,3,4\n", b"Zo\x81 1 2\n", b"\xff\xfea\0b"])
def test_damaged_text_is_refused(data):
    with pytest.raises(TopologyError, match="not a text file, or a damaged one"):
        decode_text(data, "f")
