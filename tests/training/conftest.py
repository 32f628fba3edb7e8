import pytest
import torch


@pytest.fixture(autouse=True, scope="package")
def _one_thread():
    """These networks are tiny, so more threads would only wait for each other."""
    torch.set_num_threads(1)
