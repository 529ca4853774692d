import json

from tools import evaluate
from tools.synth import photos


def test_a_simulated_set_is_measured_and_a_wrong_truth_shows(tmp_path, capsys):
    photos.main(tmp_path, count=2)
    truths = json.loads((tmp_path / "truth.json").read_text())
    (first,), (second,) = truths.values()
    first["digits"] = [[(digit + 1) % 10 for digit in row] for row in first["digits"]]
    second["corners"] = [*second["corners"][1:], second["corners"][0]]
    (tmp_path / "truth.json").write_text(json.dumps(truths))
    evaluate.main([tmp_path], misses=True)
    printed = capsys.readouterr().out
    assert "001.jpg: not found" in printed
    assert "SILENT" in printed
    assert "found 50.00 cells 0.00 exact 0.00" in printed
    assert "silent 50.00" in printed
