import numpy as np
import pytest

from graphkit.errors import InputError, ModelError
from graphkit.models.catalogue import model_class
from graphkit.models.contract import Run
from graphkit.models.trained import Trained
from tests.models.test_neural import NAMES, ODD, accuracy, examples

torch = pytest.importorskip("torch")

MODELS = [*NAMES, "tweet-gnn", "canardeep", "default"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("name", MODELS)
def test_the_gpu_agrees_with_the_cpu(name, tmp_path):
    train, validation, fresh = examples(100, 1), examples(20, 2), examples(90, 3).texts
    try:
        cpu = Trained.fit(name, train, validation, Run(device="cpu"))
    except ModelError as error:
        if name != "canardeep":
            raise
        pytest.skip(str(error))
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.max_memory_allocated()
    gpu = Trained.fit(name, train, validation, Run(device="cuda"))
    assert torch.cuda.max_memory_allocated() > before
    # Each device draws its own dropout, so the two models are alike, not the same.
    assert accuracy(gpu) > 0.9
    assert np.abs(gpu.predict(fresh) - cpu.predict(fresh)).mean() < 0.1
    gpu.save(tmp_path / "model")
    scores = Trained.load(tmp_path / "model").model.predict(ODD)
    assert scores == pytest.approx(gpu.model.predict(ODD), abs=0.01)
    if name != "default":
        gpu.model.network.to("cuda")
        assert gpu.model.predict(ODD) == pytest.approx(scores, abs=0.01)


@pytest.mark.parametrize("name", MODELS)
def test_a_missing_gpu_is_refused_before_training(name, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match=r"no GPU.*--device cpu"):
        model_class(name).check(name, examples(10, 0), Run(device="cuda"))


@pytest.mark.parametrize("command", [["train", "--model", "ridge", "--out", "model"], ["evaluate"]])
def test_a_missing_gpu_is_refused_before_reading(command, cli, write, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.chdir(tmp_path)
    status, _, err = cli(*command, write("empty.csv", ""), "--label", "threat", "--device", "cuda")
    assert (status, "no GPU" in err) == (2, True)


@pytest.mark.parametrize(
    ("device", "rows", "batch"), [("cpu", 10**6, 32), ("cuda", 1000, 32), ("cuda", 20_000, 100), ("cuda", 10**6, 512)]
)
def test_a_card_gets_larger_batches_of_a_large_table(device, rows, batch):
    from graphkit.models.descent import batch_on

    assert batch_on(torch.device(device), 32, rows) == batch
