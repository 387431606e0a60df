"""The parts of multiprocessing that normally need a Unix socket."""

import pytest
from sandbox.helpers import needs_confinement, run, text

pytestmark = needs_confinement

SET_UP = """
    import multiprocessing as mp, subprocess, sys
    from concurrent.futures import ProcessPoolExecutor
    from operator import setitem
    def double(x): return 2 * x
"""
POOL = "with mp.Pool(2) as pool: print(pool.map(double, [1, 2]))"
MANAGER = """
    with mp.Manager() as manager, mp.get_context({!r}).Pool(2) as pool:
        found = manager.list([0, 0])
        pool.starmap(setitem, [(found, 0, 2), (found, 1, 4)])
        assert manager.dict(big='x' * 10**6)['big'] == 'x' * 10**6
        print(found)
"""
USES = {
    "default": POOL,
    "forkserver as the default": f"mp.set_start_method('forkserver')\n{POOL}",
    "forkserver": POOL.replace("mp.", "mp.get_context('forkserver')."),
    "executor": "with ProcessPoolExecutor(2, mp.get_context('forkserver')) as pool:\n"
    "    print(list(pool.map(double, [1, 2])))",
    "script": "code = 'import multiprocessing as m; print(m.Pool(2).map(abs, [2, 4]))'\n"
    "print(subprocess.check_output([sys.executable, '-c', code], text=True))",
    "manager": MANAGER.format("fork"),
    "manager and spawn": MANAGER.format("spawn"),
}


@pytest.mark.parametrize("name", USES)
def test_it_works(box, name):
    assert text(run(box, SET_UP, USES[name]).cells[1]) == "[2, 4]"


def test_a_manager_that_has_ended_gives_an_error_and_no_hang(box):
    use = "manager = mp.Manager(); found = manager.list(); manager.shutdown(); found.append(1)"
    assert run(box, SET_UP, use).cells[1].ending == "raised"
