import os

from skillhone.cli.check import parallel


def test_plugins_with_hooks_are_shared_out_although_they_have_few_files():
    paths = sorted(
        os.path.join(os.sep, "r", f"p{number}", name)
        for number in range(12)
        for name in ("hooks.json", "plugin.json")
    )
    batches = parallel._batches(paths, 2)
    assert parallel._work(paths) >= 2 * parallel._PATHS_WORTH_A_PROCESS
    assert sorted(path for batch in batches for path in batch) == paths
    assert [len(batch) for batch in batches] == [2] * 12
