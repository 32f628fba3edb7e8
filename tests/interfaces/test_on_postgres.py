"""The tests whose SQL differs most between the two databases, once more on PostgreSQL."""

import pytest

from tests import servers
from tests.interfaces import test_citizens, test_erasure, test_open311, test_reports, test_rpc, test_webhooks
from tests.serving import serving

key, channel, call = test_open311.key, test_rpc.channel, test_rpc.call

test_private_link = test_citizens.test_a_private_link_follows_a_report_to_its_repair
test_erasure_of_a_shared_photo = test_erasure.test_a_photo_stays_while_another_report_uses_it
test_georeport = test_open311.test_the_georeport_client_reads_everything
test_pages_of_requests = test_open311.test_imported_rows_are_found_by_date_and_page
test_comment = test_open311.test_a_comment_is_kept_once_and_closes_nothing
test_race = test_reports.test_tries_that_race_store_one_report
test_text = test_reports.test_text_is_kept_as_text
test_position = test_reports.test_an_operator_gives_a_report_its_position
test_bad_call = test_rpc.test_a_bad_call_names_its_cause
test_stream = test_rpc.test_a_stream_goes_on_from_its_cursor
test_webhook = test_webhooks.test_a_new_defect_arrives_as_a_signed_cloudevent


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    try:
        with (
            servers.Postgres() as postgres,
            serving(tmp_path_factory.mktemp("data"), database_url=postgres.new_database()) as running,
        ):
            yield running
    except servers.MissingProgramError as error:
        pytest.skip(str(error))
