import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.full

# In a process of its own, since PyTorch and faiss each bring an OpenMP.
A_FEW_STEPS = """
import sys, numpy, torch
from logospot_ops.spotting.default import network
from training.examples import examples
from training.fitting import fit

torch.set_num_threads(1)
made = [example for seed in range(70) for example in examples(str(seed))]
trained = fit(made, epochs=3, seed=0)
trained.save(sys.argv[1])
weights = [layer.astype("f4") for layer in numpy.load(sys.argv[1]).values()]
planes = (torch.from_numpy(network.planes_of(pair))[None] for pair, _, _ in made[:100])
numpy.savez(
    sys.argv[2],
    answers=[answer for _, answer, _ in made[:100]],
    torch=[trained(one)[0][0].detach().numpy() for one in planes],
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
        other, _, same = (found["numpy"][found["answers"] == answer, 0].mean() for answer in range(3))
    assert same > other + 0.5
    assert weights.stat().st_size < 1e6
