"""`roadtriage run` and `roadtriage demo`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roadtriage_cli.layer_options import add_layer_options, layer_files
from roadtriage_cli.survey_commands import add_video_options, video_options
from roadtriage_cli.table_options import add_table_options, table_options
from roadtriage_cli.threads import one_thread_for_each_library
from roadtriage_core.damage import Asset

if TYPE_CHECKING:
    from roadtriage_cli.settings import Settings


def add_commands(subparsers: Any) -> None:
    run = subparsers.add_parser("run", help="rank the damage in photos, videos, folders and CSV tables")
    run.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a photo, a video, a folder, or a 311 table")
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    run.add_argument("--min-confidence", type=float, metavar="X", help="drop weaker detections (0 to 1)")
    run.add_argument("--asset", choices=[asset.value for asset in Asset], default="road", help="what the photos show")
    run.add_argument("--include-closed", action="store_true", help="rank closed and completed rows too")
    run.add_argument("--clustering", choices=["hdbscan", "kmeans"], help="how to group defects (default: hdbscan)")
    run.add_argument("--timezone", metavar="ZONE", help="the zone of times that name none (default: UTC)")
    add_layer_options(run)
    add_table_options(run)
    add_video_options(run)
    run.set_defaults(command=_run)

    demo = subparsers.add_parser("demo", help="draw a few dozen road pictures and rank them")
    demo.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="the folder for the results")
    demo.set_defaults(command=_demo)


def _run(options: argparse.Namespace) -> None:
    settings = _settings(
        min_confidence=options.min_confidence, clustering=options.clustering, timezone=options.timezone
    )
    from roadtriage_cli.batch import Job, run_job

    videos = video_options(options, settings.timezone)
    asset, tables = Asset(options.asset), table_options(options)
    job = Job(options.inputs, options.out, asset, options.include_closed, None, videos, tables, layer_files(options))
    run_job(job, settings)


def _demo(options: argparse.Namespace) -> None:
    settings = _settings().model_copy(update={"service_area": None})
    from tempfile import TemporaryDirectory

    from roadtriage_cli.batch import Job, run_job
    from roadtriage_ingest.demo import NOTICE, draw_reports

    print(NOTICE)
    with TemporaryDirectory() as folder:
        run_job(Job([draw_reports(Path(folder))], options.out, notice=NOTICE), settings)


def _settings(**overrides: object) -> "Settings":
    one_thread_for_each_library()
    from roadtriage_cli.settings import load_settings

    return load_settings(**overrides)
