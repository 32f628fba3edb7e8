"""How the numeric libraries share the cores."""

import os


def one_thread_for_each_library() -> None:
    """The workers fill the cores already. Call it before numpy is imported."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
