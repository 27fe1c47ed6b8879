"""Random tables, written in random ways, are read back as they were made."""

import numpy as np
import pytest

from enet_path.cli.readers import Conventions, Table, cells, delimited, layout, opening

WORDS = ["north", "São Paulo", 'say "hi" now', "a, b; c", 'x" ,"y', "two\nlines", "œ€", "a|b\tc"]
# For each decimal mark, what may separate thousands.
THOUSANDS = {".": ["", ",", "'", "\u00a0"], ",": ["", ".", " "]}


def random_table(rng):
    n, p = rng.integers(2, 60), rng.integers(1, 6)
    makers = [
        lambda: round(rng.normal() * 10 ** rng.integers(0, 7), 2),
        lambda: str(rng.choice(WORDS)),
        lambda: bool(rng.integers(2)),
    ]
    table = {}
    for j in range(p):
        make = makers[rng.integers(3)]
        table[f"c{j}"] = [make(), *(None if rng.random() < 0.1 else make() for _ in range(n - 1))]
    return table | {"y": [k + 0.25 for k in range(n)]}


def written(table, rng):
    def pick(choices):
        return choices[rng.integers(len(choices))]

    delimiter, mark, end = pick(",;\t|"), pick(".,"), pick(["\n", "\r\n", "\r"])
    thousands, padding, always_quote = pick(THOUSANDS[mark]), pick(["", "", " "]), rng.integers(2)
    ragged, blanks = rng.random(2) < 0.2
    has_breaks = any("two\nlines" in column for column in table.values())

    def spell(value):
        text = pick(["", "NA", "NaN"]) if value is None else str(value)
        if isinstance(value, float):
            text = f"{value:,.2f}".translate({ord(","): thousands, ord("."): mark})
        if always_quote or any(c in text for c in f'{delimiter}"\n'):
            text = '"{}"'.format(text.replace('"', '""'))
        # Spaces after a quoted cell can be told from its content only within one line.
        return text if has_breaks else padding + text + padding

    lines = pick([[], ["Results"], ["", "Exported today", ""]])
    for row in [list(table), *zip(*table.values(), strict=True)]:
        lines.append(delimiter.join(map(spell, row)) + delimiter * int(ragged and rng.integers(2)))
        lines += [pick(["", delimiter * (len(table) - 1)])] * int(blanks and rng.integers(2))
    encoding = pick(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
    return (end.join(lines) + pick(["", end])).encode(encoding)


@pytest.mark.parametrize("seed", range(4))
def test_tables_come_back(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(cells, "BATCH_CELLS", 50)  # So that batches and blocks have several parts.
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 300)
    monkeypatch.setattr(layout, "BATCH_CELLS", 300)
    rng, file = np.random.default_rng(seed), tmp_path / "a.csv"
    for _ in range(30):
        expected = random_table(rng)
        file.write_bytes(written(expected, rng))
        table = Table(file, ["y"], Conventions())
        assert {n: c.to_pylist() for n, c in table.take(table.names).items()} == expected


def test_the_two_parsers_agree_on_noise():
    rng, n_regular = np.random.default_rng(0), 0
    pieces = [
        "a",
        "1",
        " ",
        '"',
        '""',
        '"a"',
        '"a,\n"',
        ",",
        "\n",
        "\r\n",
        "\r",
        "a,1\n",
        "\nb,2\n",
    ]
    for _ in range(3000):
        data = ("x,y\n1,2\n" + "".join(rng.choice(pieces, rng.integers(6)))).encode()
        place = layout.Layout(["x", "y"], 1, [layout.Row(2, ["1", "2"])])
        if (quick := delimited._read_regular(data, ",", place)) is not None:
            careful = layout.gather(list(delimited._rows(data, ","))[1:], 2, pad=False)
            trimmed = [[cell.as_py().strip() for cell in column] for column in quick + careful]
            assert trimmed[:2] == trimmed[2:], data
            n_regular += 1
    assert n_regular > 500


def test_utf_8_is_never_taken_for_another_encoding():
    rng = np.random.default_rng(0)
    for _ in range(300):
        codes = rng.integers(1, rng.choice([0x100, 0x800, 0xD800]), size=rng.integers(1, 30))
        text = "".join(map(chr, codes))
        assert opening.decode(text.encode(), None) == text
