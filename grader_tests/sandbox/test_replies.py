"""Whatever a kernel sends, the warden refuses it or makes valid outputs of it."""

import json
from contextlib import suppress

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sandbox.helpers import check, endings, run

from course.instructor.config.limits import Limits
from course.instructor.sandbox.warden.processes import Stop
from course.instructor.sandbox.warden.replies import Transcript, read_reply

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)

texts = st.text(st.sampled_from("a\n\0é😀\ud800\udfff"), max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)
kinds = st.sampled_from(
    ["stream", "error", "display_data", "execute_result", "update_display_data"]
)
types = st.sampled_from(["text/plain", "image/png", "application/json", "application/x+json", ""])
events = st.fixed_dictionaries(
    {
        "output_type": kinds,
        "name": st.sampled_from(["stdout", "stderr", "other"]),
        "data": st.dictionaries(types, values, max_size=3),
        "metadata": st.dictionaries(texts, values, max_size=1),
        "traceback": st.lists(values, max_size=2),
        "display_id": st.sampled_from([None, "a", []]),
        **dict.fromkeys(["text", "ename", "evalue"], texts | st.none()),
    }
)


def assert_valid(outputs):
    json.dumps(outputs, allow_nan=False, ensure_ascii=False).encode()
    for output in outputs:
        nbformat.validate(output, "output", version=4, version_minor=5)


@seeded
@given(st.lists(events | values, max_size=3))
def test_any_events_become_valid_outputs(sent):
    assert_valid(Transcript(Limits()).outputs(json.dumps(sent).encode(), {}, 1))


@seeded
@given(st.lists(st.binary() | values.map(lambda v: json.dumps(v).encode()), min_size=1))
def test_bytes_without_the_token_are_refused(lines):
    with pytest.raises(Stop):
        read_reply(b"\n".join(lines) + b"\n", "token")


@seeded
@given(values, values, values, values, st.binary() | values.map(lambda v: json.dumps(v).encode()))
def test_a_reply_with_the_token_is_still_checked(error, message, value, finding, body):
    findings = dict.fromkeys(["denied", "suspicion", "spoiled"], finding)
    ending = json.dumps(
        {"token": "t", "error": error, "message": message, "value": value} | findings
    )
    transcript = Transcript(Limits())
    assert_valid(transcript.outputs(body, {}, 1))
    json.dumps(transcript.observed(body), ensure_ascii=False).encode()
    with suppress(Stop):
        reply = read_reply(b"\n".join([ending.encode(), b"null", b"[]", b""]), "t")
        assert isinstance(reply.error, str | None)
        assert isinstance(reply.value, bool | float | None)
        assert (reply.denied + reply.suspicion).isprintable()
        assert all(map(str.isidentifier, reply.spoiled))


@pytest.mark.parametrize(
    "body",
    [b"[" * 100_000, b"[" * 500 + b"]" * 500, b"9" * 10_000, b"[" + b"[]," * 3_000_000 + b"[]]"],
    ids=["unclosed", "deep", "long number", "swelling"],
)
def test_json_that_would_hurt_its_reader_is_dropped(body):
    assert Transcript(Limits()).observed(body) is None


@pytest.mark.parametrize("noise", ["random.Random(1).randbytes(10**5)", "b'x' * 10**8"])
def test_noise_on_the_channel_stops_only_that_cell(box, noise):
    scribble = f"""
        import gc, random, socket
        for channel in [each for each in gc.get_objects() if isinstance(each, socket.socket)]:
            channel.sendall({noise})
    """
    result = run(box, "x = 1", scribble, check("assert x == 1"))
    assert endings(result) == ["finished", "stopped", "finished"]


def test_awkward_values_from_a_real_cell_are_stored_safely(box):
    show = "print('\\ud800'); display({'application/json': [float('nan')]}, raw=True)"
    (cell,) = run(box, f"{show}; raise ValueError('\\udfff')").cells
    assert [each["output_type"] for each in cell.outputs] == ["stream", "display_data", "error"]
    assert_valid(cell.outputs)
