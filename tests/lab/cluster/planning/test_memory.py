import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning import memory as planner
from apriori_lab.cluster.planning.memory import Resources, plan_cluster
from apriori_lab.cluster.planning.sizes import GIB, parse_mib

TIB = 1024 * GIB
thorough = settings(max_examples=400, deadline=None, derandomize=True)


def nodes(least):
    memory = st.integers(least, 3 * least) | st.integers(least, 64 * GIB) | st.integers(least, TIB)
    return st.builds(Resources, memory | st.just(TIB), st.integers(1, 256))


masters, workers = nodes(planner.SMALLEST_MASTER), nodes(planner.SMALLEST_WORKER)


@st.composite
def clusters(draw):
    members = draw(
        st.lists(workers, min_size=2, max_size=30)
        | st.lists(nodes(2 * GIB), min_size=1, max_size=1)
    )
    master = draw(masters)
    engine = draw(st.none() | st.builds(Resources, st.just(40 * TIB), st.integers(1, 64)))
    return master, members, plan_cluster(master=master, workers=members, shared=engine)


@thorough
@given(clusters())
def test_no_node_is_promised_more_than_it_has(cluster):
    master, members, plan = cluster
    for worker, sizes in zip(members, plan.workers, strict=True):
        daemons = 2 * (sizes.daemon_heap + planner.WORKER_DAEMON_OVERHEAD)
        assert daemons + sizes.yarn_memory <= worker.memory
    daemons = 4 * (plan.master_daemon_heap + planner.MASTER_DAEMON_OVERHEAD)
    python_and_jvm = 512
    assert daemons + plan.driver_heap + python_and_jvm <= master.memory


@thorough
@given(clusters())
def test_every_process_fits_its_yarn_container_and_that_fits_every_worker(cluster):
    *_, plan = cluster
    assert plan.task_heap + planner.TASK_OVERHEAD + plan.task_python <= plan.task
    assert plan.executor_heap + planner.SPARK_OVERHEAD + plan.executor_python <= plan.task
    assert min(plan.task_python, plan.executor_python) >= 300
    assert 0 < plan.sort_buffer < plan.task_heap
    assert 128 <= plan.application_master_heap < plan.application_master
    assert plan.driver_heap >= 512
    for size in (plan.task, plan.application_master):
        assert size % plan.step == 0  # or YARN would round it up
        assert size <= min(worker.yarn_memory for worker in plan.workers) <= plan.largest_container


@thorough
@given(clusters())
def test_all_executors_fit_beside_an_application_master_wherever_it_lands(cluster):
    _, members, plan = cluster
    offers = [worker.yarn_memory for worker in plan.workers]
    assert plan.application_master_share * sum(offers) >= plan.application_master
    for taken in range(len(offers)):
        free = [offer - plan.application_master * (n == taken) for n, offer in enumerate(offers)]
        assert sum(memory // plan.task for memory in free) >= plan.executors >= 1
    assert plan.parallelism >= (4 if len(members) >= 4 else 2)
    assert 1 <= plan.replication <= len(members)


@thorough
@given(st.integers(2, 40), st.integers(1, 16), st.integers(4 * GIB, 64 * GIB))
def test_a_cluster_fits_docker_or_every_way_out_does(count, gibibytes, available):
    def attempt(NODES=count + 1, MEMORY=f"{gibibytes}g"):  # noqa: N803
        members = [Resources(parse_mib(MEMORY), 2)] * (int(NODES) - 1)
        plan_cluster(master=Resources(3 * GIB, 2), workers=members, shared=Resources(available, 2))

    if 3 * GIB + count * gibibytes * GIB + planner.ENGINE_RESERVE <= available:
        attempt()
        return
    with pytest.raises(InputError) as refusal:
        attempt()
    advice = str(refusal.value).splitlines()[1]
    if advice != "Give Docker more memory.":
        for way in advice.removeprefix("Use ").rstrip(".").split(", or "):
            attempt(**dict(setting.split("=") for setting in way.split()))


@pytest.mark.parametrize(
    ("master", "members", "cause"),
    [
        (3 * GIB, [1023, 2048], "worker of 1,023 MiB is too small"),
        (2 * GIB, [2048, 2048], "master of 2 GiB is too small"),
        (3 * GIB, [1024], "cannot hold an application master and a task"),
    ],
)
def test_nodes_that_are_too_small_are_refused(master, members, cause):
    with pytest.raises(InputError, match=cause):
        plan_cluster(master=Resources(master, 2), workers=[Resources(m, 2) for m in members])


def test_other_clusters_count_against_docker():
    shape = {"master": Resources(3 * GIB, 2), "workers": [Resources(2 * GIB, 2)] * 2}
    assert plan_cluster(**shape, shared=Resources(7680, 2)).executors == 2
    with pytest.raises(InputError, match="other clusters hold 7 GiB"):
        plan_cluster(**shape, shared=Resources(12 * GIB, 2, taken=7 * GIB))
