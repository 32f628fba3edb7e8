from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_core.times import TimeError, day_comes_first, parse_time

CHICAGO = ZoneInfo("America/Chicago")


@pytest.mark.parametrize(
    "text",
    [
        "2019-03-25T14:30:00",
        "2019/3/25 14:30",
        "2019:03:25 14:30:00",
        "20190325143000",
        "2019-03-25T19:30:00Z",
        "2019-03-25 20:30+01:00",
        "2019-03-25 19:30:00 UTC",
        "2019-03-25 21:30 UTC+2",
        "2019-03-25 14:30 CDT",
        "2019-03-25 13:30 CST",
        "25/03/2019 14:30",
        "25.03.19 14:30",
        "3/25/2019 2:30 PM",
        "03/25/2019 07:30:00 PM +0000",
        "03/26/2019 12:30 AM +0500",
        "03/25/2019 12:30 pm -0700",
        "14:30 25-03-2019",
        "25-Mar-19 14:30",
        "March 25, 2019 2:30pm",
        "Mon Mar 25 2019 14:30:00 GMT-0500 (Central Daylight Time)",
        "43549.6041667",
        "1553542200",
        "1553542200000",
    ],
)
def test_ways_to_write_one_moment(text):
    assert parse_time(text, CHICAGO).isoformat() == "2019-03-25T19:30:00+00:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a date"),
        ("yesterday", "not a date"),
        ("14:30", "not a date"),
        ("030419", "not a date"),
        ("2019-02-30", "not a date"),
        ("0000:00:00 00:00:00", "not a date"),
        ("9999-12-31 23:59", "not a date"),
        ("March 2019", "lacks"),
        ("25 March", "lacks"),
        ("1970-01-01", "between the years"),
        ("03/04/2019", "day or the month"),
        ("03 04 2019", "day or the month"),
        ("10:00 03.04.19", "day or the month"),
        ("2019-03-25 14:30 IST", "zone IST"),
    ],
)
def test_nothing_is_guessed(text, cause):
    with pytest.raises(TimeError, match=cause):
        parse_time(text, CHICAGO)


@pytest.mark.parametrize(
    ("column", "day_first"),
    [
        ([], None),
        (["03/04/2019", "2019-03-25 10.25.00", "99/01/2019"], None),
        (["03/04/2019", "25/04/2019"], True),
        (["03/04/2019", "4/25/19 10:00"], False),
        (["25/04/2019", "04/25/2019"], None),
    ],
)
def test_a_column_settles_the_order(column, day_first):
    assert day_comes_first(column) is day_first


@given(st.dates(datetime(1990, 1, 1, tzinfo=UTC).date(), datetime(2099, 1, 1, tzinfo=UTC).date()), st.booleans())
def test_a_settled_order_reads_every_date(date, day_first):
    assert parse_time(date.strftime("%d/%m/%Y" if day_first else "%m/%d/%Y"), UTC, day_first).date() == date


@given(st.lists(st.sampled_from([*"/-.:+ TZ", "2019", "03", "25", "99", "0", "Mar", "PM", "UTC", "e9"])).map("".join))
def test_any_text_gives_utc_or_a_reason(text):
    try:
        assert parse_time(text, CHICAGO).tzinfo is UTC
    except TimeError as error:
        assert str(error)
