/* The rules on waiting for a CPU, and on a rank's distance from its adapter. */
#include "hpccompare/base/memory.h"
#include "trials.h"

enum {
    LARGEST = 4 << 20
};

static void add_loop(struct launch_evidence *launch, int64_t bytes, double median_us,
                     double mean_us, double waited)
{
    *ARRAY_ADD(launch->loops, launch->loop_count) = (struct timed_loop){
        .bytes = bytes, .median_us = median_us, .mean_us = mean_us, .waited_share = waited};
    launch->ranks[1].queued_share = waited;
}

START_TEST(waiting_in_every_message_is_in_the_figure)
{
    add_loop(job(500, NULL, "a/1 b/2"), 0, 500, 1500, 0.98);
    assert_outcome("suspect cpu-contention");
    assert_contains(first_message(), "On b, a rank waited for a CPU 98% of the time.");
    assert_contains(first_message(), "% of the latency is that waiting");

    struct launch_evidence *cut = job(500, NULL, "a/1 b/2");
    add_loop(cut, 0, 500, 1500, 0.98);
    cut->ranks[1].queued_share = 0;
    assert_outcome("suspect cpu-contention");
    assert_contains(first_message(), "A rank waited for a CPU. About");
}
END_TEST

START_TEST(a_median_survives_a_few_long_waits)
{
    add_loop(job(10, NULL, "a/1 b/2"), 0, 10, 60, 0.75);
    assert_outcome("verified (cpu-contention)");
}
END_TEST

START_TEST(the_bandwidth_can_hold_what_the_latency_escaped)
{
    struct launch_evidence *launch = job(10, NULL, "a/1 b/2");
    add_loop(launch, 0, 10, 60, 0.75);
    add_loop(launch, 64, 3000, 3000, 0.75); /* No figure comes from this size. */
    assert_outcome("verified (cpu-contention)");

    launch = job(10, NULL, "a/1 b/2");
    add_loop(launch, 0, 10, 60, 0.75);
    add_loop(launch, LARGEST, 1400, 1400, 0.75);
    assert_outcome("suspect cpu-contention");
    assert_contains(first_message(), "75% of the time behind the bandwidth");
}
END_TEST

START_TEST(waiting_while_a_slow_link_works_costs_nothing)
{
    struct launch_evidence *launch = job(10, NULL, "a/1 b/2");
    add_loop(launch, LARGEST, 349000, 349200, 0.62);
    launch->loops->min_us = 348000;
    assert_outcome("verified (cpu-contention)");

    launch = job(10, NULL, "a/1 b/2");
    add_loop(launch, LARGEST, 5000, 5000, 0.62); /* Here the CPU sets the pace. */
    launch->loops->min_us = 4900;
    assert_outcome("suspect cpu-contention");
}
END_TEST

START_TEST(an_idle_machine_and_one_bad_launch_raise_nothing)
{
    add_loop(job(10, NULL, "a/1 b/2"), 0, 10, 10, 0.08);
    add_loop(add_launch(results.items, "a/1 b/2"), 0, 900, 900, 0.99);
    add_loop(add_launch(results.items, "a/1 b/2"), 0, 10, 10, 0.01);
    assert_outcome("verified");

    add_loop(job(10, NULL, "a/1 b/2"), 0, 10, 6, 0.02); /* Nearly half were much faster. */
    assert_outcome("verified");
}
END_TEST

START_TEST(a_mean_holds_every_wait_and_steal_is_named)
{
    job(10, NULL, "a/1 b/2")->ranks[0].stolen_share = 0.5;
    results.items->key.tool = TOOL_IMB;
    assert_outcome("suspect cpu-contention");
    assert_contains(first_message(), "On a, a rank waited for a CPU 50% of the time, mostly as");
    assert_contains(results.items->findings.items->remedy, "dedicated cores");
}
END_TEST

static void add_port(struct rank_evidence *rank, const char *name, int numa_node, int64_t bytes)
{
    rank->lists_adapters = true;
    *ARRAY_ADD(rank->adapters, rank->adapter_count) = (struct adapter_traffic){
        .name = xstrdup(name),
        .protocol = PROTOCOL_RDMA,
        .network = NETWORK_INFINIBAND,
        .readable = true,
        .sent_bytes = bytes,
        .received_bytes = bytes,
        .numa = {numa_node >= 0, numa_node},
    };
}

/* mlx5_0 carries the payload, and mlx5_1 carries it too or is idle. */
static const char *outcome_of_places(int rank_node, int first_node, int second_node, bool two_rails)
{
    struct launch_evidence *launch = job(2, NULL, "a/1 b/2");
    for (size_t i = 0; i < launch->rank_count; i++) {
        launch->ranks[i].numa = (struct numa_place){rank_node >= 0, rank_node};
        add_port(&launch->ranks[i], "mlx5_0", first_node, PAYLOAD_BYTES / (two_rails ? 2 : 1));
        add_port(&launch->ranks[i], "mlx5_1", second_node, two_rails ? PAYLOAD_BYTES / 2 : 0);
    }
    return outcome();
}

START_TEST(only_the_adapters_that_carried_it_can_be_far)
{
    ck_assert_str_eq(outcome_of_places(0, 1, 0, false), "verified (far-from-adapter)");
    assert_contains(first_message(), "NUMA node 0, and its adapter mlx5_0 is on NUMA node 1");
    ck_assert_str_eq(outcome_of_places(1, 1, 0, false), "verified");
    ck_assert_str_eq(outcome_of_places(0, 1, 0, true), "verified");
    ck_assert_str_eq(outcome_of_places(-1, 1, 1, false), "verified");
    ck_assert_str_eq(outcome_of_places(0, -1, 1, false), "verified");
}
END_TEST

Suite *test_suite(void)
{
    return UNIT_SUITE(
        "cpus", waiting_in_every_message_is_in_the_figure, a_median_survives_a_few_long_waits,
        waiting_while_a_slow_link_works_costs_nothing,
        the_bandwidth_can_hold_what_the_latency_escaped,
        an_idle_machine_and_one_bad_launch_raise_nothing,
        a_mean_holds_every_wait_and_steal_is_named, only_the_adapters_that_carried_it_can_be_far);
}
