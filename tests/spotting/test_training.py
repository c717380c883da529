import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.full

# In a process of its own, since PyTorch and faiss each bring an OpenMP.
A_FEW_STEPS = """
import sys, numpy, torch
from pathlib import Path
from logospot_ops.spotting.default import network
from training.examples import examples
from training.fitting import Network, fit
from training.limits import fit_limits

torch.set_num_threads(1)
made = [example for seed in range(70) for example in examples(str(seed))]
trained = fit(made, epochs=3, seed=0)
trained.save(sys.argv[1])
of = lambda answer: [pair for pair, its, _ in made if its == answer]
fit_limits(Path(sys.argv[1]), of(1), of(0), [])
loaded = Network()
loaded.load(Path(sys.argv[1]), torch.from_numpy(network.planes_of(made[0][0]))[None])
weights = [layer.astype("f4") for layer in numpy.load(sys.argv[1]).values()]
planes = [torch.from_numpy(network.planes_of(pair))[None] for pair, _, _ in made[:100]]
network.WEIGHTS = Path(sys.argv[1])
numpy.savez(
    sys.argv[2],
    answers=[answer for _, answer, _ in made[:100]],
    torch=[trained(one)[0][0].detach().numpy() for one in planes],
    loaded=[loaded.eval()(one)[0][0].detach().numpy() for one in planes],
    passed=[numpy.mean([network.score_of(pair) > 0.701 for pair in of(answer)]) for answer in (0, 1)],
    numpy=[network.log_odds(pair, weights) for pair, _, _ in made[:100]],
    repeated=all((one[0] == other[0]).all() for one, other in zip(examples("0"), made)),
)
"""


def test_a_few_steps_learn_something_and_numpy_runs_the_result_alike(tmp_path):
    weights, results = tmp_path / "weights.npz", tmp_path / "results.npz"
    subprocess.run(
        [sys.executable, "-c", A_FEW_STEPS, weights, results], check=True, cwd=Path(__file__).parents[2]
    )
    with np.load(results) as found:
        assert found["repeated"]
        assert found["numpy"] == pytest.approx(found["torch"], abs=0.05)
        assert found["loaded"] == pytest.approx(found["torch"], abs=0.05)
        assert (found["passed"] <= (0, 0.05)).all()
        other, _, same = (found["numpy"][found["answers"] == answer, 0].mean() for answer in range(3))
    assert same > other + 0.5
    assert weights.stat().st_size < 1e6
