"""The stack's traffic from the simulator, against what its gateway and its adversaries counted."""

import json
import random
import subprocess
from collections import Counter

import pytest

from tests.dissector import captures
from tests.dissector.captures import Frame
from tests.dissector.tshark import command, data_rows, dissect, environment, tshark, verdicts
from tests.support.needs import hopseal, program, shared

VERIFIED = ("verified", "verified")
HELLO, REPLY, CONFIRM, POLL, STATUS, HINT = 0xA1, 0xA2, 0xA3, 0xA5, 0xA6, 0xA7
NETWORKS = {
    "native": ({}, VERIFIED),
    "native-eax": ({"suite": "aes128-eax"}, VERIFIED),
    "native-chaskey": ({"suite": "aes128-ctr-chaskey"}, VERIFIED),
    "link": ({"profile": "link"}, ("verified", "")),
    "link-eax": ({"profile": "link", "suite": "aes128-eax"}, ("verified", "")),
    "ieee": ({"profile": "ieee"}, VERIFIED),
    "shared": ({"profile": "shared"}, ("", "verified")),
    "plain": ({"profile": "plain"}, ("", "")),
    "field": ({"profile": "field"}, VERIFIED),
}
PROFILES = [name for name in NETWORKS if "-" not in name]


def readings(rows):
    return {(row.origin, row.sequence, row.payload) for row in rows if row.payload}


def first_data(run):
    return next(index for index, frame in enumerate(run.frames) if frame.is_data)


@pytest.mark.parametrize("network", NETWORKS)
def test_every_frame_is_verified_and_every_stored_reading_decrypted(collect, network):
    settings, expected = NETWORKS[network]
    run = collect(**settings)
    assert verdicts(data_rows(run.rows)) == {expected}
    commands = [row for row in run.rows if row.type == "0x0003" and row.command != hex(HINT)]
    assert verdicts(commands) == {(expected[0], "")}
    assert len(run.stored) > 50
    assert run.stored <= readings(run.rows)


def test_another_suite_shows_its_structure(collect):
    run = collect(suite="aes128-gcm")
    data = data_rows(run.rows)
    assert verdicts(data) == {("unsupported suite", "unsupported suite")}
    assert not readings(data)
    assert {reading[:2] for reading in run.stored} <= {(row.origin, row.sequence) for row in data}
    assert {row.link for row in run.rows if row.command == hex(CONFIRM)} == {"verified"}


@pytest.mark.parametrize(("attack", "status"), [("replay", "replay"), ("tamper", "bad tag")])
def test_each_frame_of_an_attack_is_flagged_and_no_other(collect, attack, status):
    run = collect(attack=attack)
    statuses = Counter(row.link for row in run.rows if row.link not in ("", "verified"))
    assert statuses == {status: run.summary["attack"]["injected"]}
    assert run.stored <= readings(run.rows)


def test_hops_link_both_ways(native):
    rows = dissect(
        native.capture,
        native.keys,
        "-2",
        next_hop="hopseal.next_hop",
        hops="hopseal.hops",
        source="wpan.src16",
        destination="wpan.dst16",
    )
    relayed = [row for row in data_rows(rows) if row.hops != "0"]
    assert len(relayed) > 100
    for row in relayed:
        before = rows[int(row.previous_hop) - 1]
        after = rows[int(before.next_hop) - 1]
        assert before.destination == row.source == after.source
        assert readings([before]) == readings([row]) == readings([after])


@pytest.mark.parametrize("network", ["native", "native-eax", "link", "ieee", "shared", "field"])
def test_a_flipped_bit_gives_bad_tag(collect, pcap, network):
    run = collect(**NETWORKS[network][0])
    index = first_data(run)
    frame = run.frames[index]
    # The sequence number, and all that follows the addresses and the security level.
    covered = [2, *range(16 if network == "ieee" else 9, len(frame.data))]
    if network == "shared":
        covered = [9, *range(13, len(frame.data))]
    bits = range(8 * len(frame.data))
    altered = [frame.flipped(bit) for bit in bits]
    rows = dissect(pcap([*run.frames[:index], *altered, frame]), run.keys)[index:]
    statuses = [row.mesh if network == "shared" else row.link for row in rows]
    assert {statuses[bit] for bit in bits if bit // 8 in covered} == {"bad tag"}
    assert statuses.pop() == "verified"
    assert network == "shared" or "verified" not in statuses


def test_a_flipped_bit_in_a_command_gives_bad_tag(native, pcap):
    samples = {frame.command: frame for frame in native.frames if frame.command not in (None, HINT)}
    altered = [f.flipped(bit) for f in samples.values() for bit in range(72, 8 * len(f.data))]
    assert {HELLO, REPLY, CONFIRM, POLL, STATUS} <= samples.keys()
    assert {row.link for row in dissect(pcap(altered), native.keys)} == {"bad tag"}


def test_a_frame_damaged_on_air_is_still_checked(native, tmp_path):
    index = first_data(native)
    whole = [captures.with_fcs(frame.data) for frame in native.frames[: index + 1]]
    whole[-1] = Frame(0, whole[-1]).flipped(200).data
    records = [(native.frames[i].time, data, len(data)) for i, data in enumerate(whole)]
    path = captures.write_records(tmp_path / "air.pcap", captures.WITH_FCS, records)
    assert dissect(path, native.keys)[-1].link == "bad tag"


@pytest.mark.parametrize("profile", ["native", "link", "ieee", "shared", "field"])
def test_wrong_keys_verify_nothing(collect, tmp_path, profile):
    run = collect(**NETWORKS[profile][0])
    wrong = tmp_path / "keys.json"
    wrong.write_text(json.dumps(json.loads(run.keys.read_text()) | {"master": "5a" * 16}))
    rows = dissect(run.capture, wrong)
    words = {word for verdict in verdicts(rows) for word in verdict}
    assert "bad tag" in words
    assert words <= {"", "bad tag", "no session"}
    assert not readings(rows)


@pytest.mark.parametrize("profile", PROFILES)
def test_without_keys_the_structure_shows(collect, profile):
    settings, with_keys = NETWORKS[profile]
    run = collect(**settings)
    rows = dissect(run.capture)
    assert [row.command for row in rows] == [row.command for row in run.rows]
    link, mesh = (word and "no key" for word in with_keys)
    encrypted = profile in ("link", "ieee")
    assert verdicts(data_rows(rows)) == {(link, "" if encrypted else mesh)}
    assert [row.origin for row in rows] == ["" if encrypted else row.origin for row in run.rows]


@pytest.mark.parametrize("profile", ["native", "link", "ieee", "shared", "field"])
def test_an_export_opens_its_nodes_traffic_alone(collect, tmp_path, profile):
    settings, expected = NETWORKS[profile]
    run = collect(**settings)
    node = json.loads(run.keys.read_text())["nodes"][6]
    exported = tmp_path / "some.json"
    hopseal("keys", "export", node["name"], "--keys", run.keys, "--out", exported)
    ends = {"source": "wpan.src16", "destination": "wpan.dst16"}
    rows = dissect(run.capture, exported, **ends, ordered="hopseal.order.destination")
    for row in data_rows(rows):
        link, mesh = expected
        if profile in ("native", "link", "field") and f"{node['address']:#06x}" not in (
            row.source,
            row.destination,
        ):
            link = "no key"
        if (
            profile in ("native", "ieee", "field")
            and int(row.origin or row.ordered) != node["address"]
        ):
            mesh = "no key"
        assert (row.link, row.mesh) == (link, mesh)


@pytest.mark.parametrize("profile", PROFILES)
def test_no_truncation_gives_a_lua_error(collect, tmp_path, profile):
    run = collect(**NETWORKS[profile][0])
    samples = {(f.command, len(f.data), f.data[0]): f for f in run.frames}.values()
    records = [(frame.time, frame.data, len(frame.data)) for frame in run.frames[: first_data(run)]]
    start = len(records)
    for frame in samples:
        for size in range(1, len(frame.data)):
            # Cut on air, and cut by the capture's snapshot length.
            records += [(200, frame.data[:size], size), (200, frame.data[:size], len(frame.data))]
    path = captures.write_records(tmp_path / "air.pcap", captures.WITHOUT_FCS, records)
    rows = dissect(path, run.keys)[start:]
    assert not any("verified" in verdict for verdict in verdicts(rows))
    assert verdicts(rows[1::2]) == {("", "")}
    assert any("lacks the end" in row.expert for row in rows[1::2])
    assert len(dissect(path, None, "-2")) == len(records)


def test_no_random_damage_gives_a_lua_error(collect, pcap):
    generator = random.Random(5)
    for run in (collect(), collect(profile="plain"), collect(profile="field")):
        frames = []
        for frame in run.frames:
            for _ in range(generator.randrange(6)):
                frame = frame.flipped(generator.randrange(8 * len(frame.data)))
            frames.append(
                Frame(frame.time, frame.data + generator.randbytes(generator.choice([0, 0, 1, 70])))
            )
        assert len(dissect(pcap(frames), run.keys)) == len(frames)


@pytest.mark.parametrize("link_type", captures.WRAPPERS)
def test_every_encapsulation_gives_the_same_in_one_pass_and_two(native, pcap, link_type):
    path = pcap(native.frames[:700], link_type)
    assert dissect(path, native.keys) == native.rows[:700]
    assert dissect(path, native.keys, "-2") == native.rows[:700]


def test_pcapng_with_mixed_encapsulations_gives_the_same(native, tmp_path):
    """The first pass of `-2` guesses these frames' ends wrongly."""
    first = captures.write(tmp_path / "a.pcap", native.frames[:500])
    second = captures.write(tmp_path / "b.pcap", native.frames[500:], captures.WITHOUT_FCS)
    merged = tmp_path / "air.pcapng"
    subprocess.run([program("mergecap", "tshark"), "-a", "-w", merged, first, second], check=True)
    assert dissect(merged, native.keys) == native.rows
    assert dissect(merged, native.keys, "-2") == native.rows


@pytest.mark.parametrize("with_keys", [True, False])
def test_expert_info_is_the_same_when_no_field_of_ours_is_asked_for(collect, tmp_path, with_keys):
    run = collect(profile="field")
    records = [(frame.time, frame.data, len(frame.data)) for frame in run.frames]
    frame = run.frames[first_data(run)]
    for data in (frame.data, frame.flipped(200).data, frame.data[:20]):
        records += [(200, data, len(data)), (200, data, len(data) + 1)]
    records.insert(first_data(run), records[first_data(run)])
    path = captures.write_records(tmp_path / "air.pcap", captures.WITHOUT_FCS, records)
    keys = run.keys if with_keys else None
    alone = tshark(path, keys, "-Tfields", "-e_ws.expert.message").stdout
    assert alone.splitlines() == [row.expert for row in dissect(path, keys)]
    notes = ["Bad tag", "Replay"] if with_keys else ["No key"]
    assert all(note in alone for note in [*notes, "Retransmission", "too short", "lacks the end"])


def test_a_display_filter_finds_the_same_frames(native):
    output = tshark(
        native.capture, native.keys, "-Y", "hopseal.payload && hopseal.origin == 3"
    ).stdout
    expected = [number for number, row in enumerate(native.rows, 1) if row.origin == "3"]
    assert expected
    assert [int(line.split()[0]) for line in output.splitlines()] == expected


def test_frames_that_a_read_filter_drops_still_count(native):
    rows = dissect(native.capture, native.keys, "-2", "-R", "wpan.frame_type == 1")
    assert [row.info for row in rows] == [row.info for row in data_rows(native.rows)]


def test_a_live_pipe_shows_each_frame_as_it_comes(native, pcap, tmp_path):
    index = first_data(native)
    words = command("-", native.keys, "-l", "-Y", "hopseal.payload")
    words[words.index("-r")] = "-i"
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(tmp_path)
    ) as process:
        process.stdin.write(pcap(native.frames[: index + 1]).read_bytes())
        process.stdin.flush()
        assert process.stdout.readline().decode().strip().endswith(native.rows[index].info)


@pytest.mark.parametrize("network", ["native", "ieee", "shared", "field"])
def test_several_sniffers_hear_one_frame(collect, pcap, network):
    settings, expected = NETWORKS[network]
    run = collect(**settings)
    generator = random.Random(1)
    heard = [
        frame.at(frame.time + skew)
        for skew in (0, 0.0004, 0.02)
        for frame in run.frames
        if not frame.is_data or generator.random() < 0.8
    ]
    heard.sort()
    rows = dissect(pcap(heard, captures.ETHERNET), run.keys)
    assert verdicts(data_rows(rows)) == {expected}
    originals = [row for row in rows if row.type == "0x0001" and not row.retransmission_of]
    assert len(originals) == len({frame.data for frame in heard if frame.is_data})


@pytest.mark.parametrize("missed", [(), (REPLY,), (CONFIRM, STATUS, POLL), (HELLO, REPLY, CONFIRM)])
def test_lost_frames_do_not_stop_it(native, pcap, missed):
    generator = random.Random(2)
    kept = [
        frame
        for frame in native.frames
        if frame.command not in missed and (not frame.is_data or generator.random() < 0.5)
    ]
    assert verdicts(data_rows(dissect(pcap(kept), native.keys))) == {VERIFIED}


def test_a_start_in_mid_session_recovers_at_the_next_poll(native, pcap):
    frames = native.frames[len(native.frames) // 2 :]
    named, seen = set(), Counter()
    for frame, row in zip(frames, dissect(pcap(frames), native.keys), strict=True):
        pair = frozenset((frame.route[:2], frame.route[2:]))
        if frame.command in (REPLY, CONFIRM, POLL, STATUS):
            named.add(pair)
        elif frame.is_data:
            assert row.link == ("verified" if pair in named else "no session")
            assert ("start was not captured" in row.expert) == (pair not in named)
            assert row.mesh == "verified"
            seen[row.link] += 1
    assert min(seen["verified"], seen["no session"]) > 10


def test_a_session_that_a_missed_handshake_replaced_is_no_bad_tag(native, pcap):
    start = native.frames[first_data(native)].time
    naming = (REPLY, CONFIRM, POLL, STATUS)
    kept = [frame for frame in native.frames if frame.time < start or frame.command not in naming]
    statuses = {row.link for row in data_rows(dissect(pcap(kept), native.keys))}
    assert statuses == {"verified", "no session"}


@pytest.mark.parametrize("network", ["native", "link", "ieee", "shared"])
def test_a_replay_is_told_from_a_retransmission(collect, pcap, network):
    settings, expected = NETWORKS[network]
    run = collect(**settings)
    numbers = [number for number, frame in enumerate(run.frames, 1) if frame.is_data]
    frames = run.frames[: numbers[-1]]
    old, last = frames[numbers[0] - 1], frames[-1]
    added = [last.at(last.time + 0.01), old.at(last.time + 0.02), old, last.at(last.time + 60)]
    retry, *replays = dissect(pcap(frames + added), run.keys)[-4:]
    assert verdicts([retry]) == {expected}
    assert frames[int(retry.retransmission_of) - 1].data == last.data
    assert "Retransmission" in retry.expert
    assert verdicts(replays) == {tuple(word and "replay" for word in expected)}
    assert [frames[int(row.replay_of) - 1].data for row in replays] == [
        old.data,
        old.data,
        last.data,
    ]
    assert all("Replay" in row.expert and not row.retransmission_of for row in replays)


def test_a_replayed_handshake_resets_nothing(native, pcap):
    middle = len(native.frames) // 2
    time = native.frames[middle].time
    old = [f.at(time) for f in native.frames[:200] if f.command in (HELLO, REPLY, CONFIRM, STATUS)]
    rows = dissect(pcap(native.frames[:middle] + old + native.frames[middle:]), native.keys)
    assert {row.link for row in rows[middle : middle + len(old)]} == {"replay"}
    assert verdicts(data_rows(rows)) == {VERIFIED}


@pytest.mark.parametrize("name", ["rpl-collect.pcap", "zigbee-join.pcap"])
def test_other_stacks_dissect_exactly_as_before(native, name):
    path = shared(f"data/{name}")
    for options in (["-P", "-V", "-x"], ["-2"]):
        alone = tshark(path, None, *options, plugin=False).stdout
        assert alone
        assert tshark(path, native.keys, *options).stdout == alone
