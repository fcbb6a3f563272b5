#include <math.h>
#include <stdlib.h>

#include "hpccompare/analysis/stream_log.h"
#include "hpccompare/base/memory.h"
#include "noise.h"
#include "trials.h"

/* The only result: a verified one of the probe, without figures. */
static struct result *start(const char *benchmark, enum quantity quantity, const char *ranks)
{
    job(1, NULL, ranks);
    struct result *result = results.items;
    text_replace(&result->key.benchmark, benchmark);
    result->key.quantity = quantity;
    result->point_count = result->figures.count = 0;
    result->evidence.launches->payload_bytes = 0;
    return result;
}

static void add_seconds(struct result *result, int count, int flows, double mb_s)
{
    while (count-- > 0) {
        struct point *point = result_add_point(result, -1);
        point->at_s = (double)result->point_count;
        point->processes = flows;
        point->mb_s = mb_s;
    }
}

static struct result *stream(double one_flow_mb_s, double two_flows_mb_s)
{
    struct result *result = start("Sustained", QUANTITY_SUSTAINED, "a/1 b/2");
    add_seconds(result, 1, 1, one_flow_mb_s);
    add_seconds(result, 1, 2, two_flows_mb_s);
    return result;
}

START_TEST(a_fall_is_dated_within_its_second)
{
    struct result *result = stream(990, 1000);
    add_seconds(result, 40, 2, 1000);
    add_seconds(result, 1, 2, 325);
    add_seconds(result, 79, 2, 100);
    assert_outcome("verified (burst-limit)");
    assert_contains(first_message(), "from 1000.0 to 100.0 MB/s after 42.2 s");
    ck_assert_double_eq(result_figure(result, &metric_sustained), 100);
    ck_assert_double_eq(result_figure(result, &metric_single_flow), 990);

    result = stream(1000, 400); /* The credit went during the first seconds. */
    add_seconds(result, 120, 1, 100);
    assert_outcome("verified (burst-limit)");
    assert_contains(first_message(), "from 1000.0 to 100.0 MB/s within 2.0 s");
}
END_TEST

START_TEST(what_does_not_last_is_no_fall)
{
    struct result *result = stream(990, 1000);
    add_seconds(result, 40, 2, 1000);
    add_seconds(result, 60, 2, 100);
    add_seconds(result, 20, 2, 1000);
    assert_outcome("verified (noisy)");

    result = stream(990, 1000);
    add_seconds(result, 118, 2, 1000);
    add_seconds(result, 2, 2, 0);
    assert_outcome("verified (noisy)");
    ck_assert_double_eq(result_figure(result, &metric_sustained), 1000);

    result = stream(990, 1000);
    assert_outcome("verified");
    ck_assert_double_nan(result_figure(result, &metric_sustained));
}
END_TEST

/* A stream of up to three levels, each as seconds and MB/s. */
static struct result *levels(int first_s, double first, int second_s, double second, int third_s,
                             double third)
{
    struct result *result = stream(990, 1000);
    add_seconds(result, first_s, 2, first);
    add_seconds(result, second_s, 2, second);
    add_seconds(result, third_s, 2, third);
    return result;
}

static void assert_rates(double burst, double sustained)
{
    ck_assert_double_eq(result_figure(results.items, &metric_burst), burst);
    ck_assert_double_eq(result_figure(results.items, &metric_sustained), sustained);
}

static const char *last_proof(void)
{
    return results.items->proof.items[results.items->proof.count - 1];
}

START_TEST(the_rates_are_those_of_the_start_and_the_end)
{
    levels(20, 1000, 70, 200, 30, 100);
    assert_outcome("verified (burst-limit)");
    assert_rates(1000, 100);
    assert_contains(first_message(), "not in one step. It had lost a quarter after 22 s");
    levels(4, 1000, 110, 600, 6, 100);
    assert_outcome("verified (burst-limit)");
    assert_rates(1000, 100);

    struct result *result = stream(990, 1000);
    for (int second = 0; second < 120; second++)
        add_seconds(result, 1, 2, 1000 - 4 * second);
    assert_outcome("verified (burst-limit)");
    assert_rates(982, 540);
    assert_contains(first_message(), "not in one step");
}
END_TEST

START_TEST(an_early_or_interrupted_fall_is_a_limit)
{
    levels(1, 1000, 119, 550, 0, 0);
    assert_outcome("verified (burst-limit)");
    assert_rates(1000, 550);

    struct result *result = levels(30, 1000, 0, 0, 0, 0);
    for (int second = 0; second < 90; second++)
        add_seconds(result, 1, 2, second % 8 == 7 ? 400 : 100);
    assert_outcome("verified (burst-limit)");
    assert_rates(1000, 100);
}
END_TEST

START_TEST(only_a_narrow_band_held)
{
    levels(60, 1000, 60, 960, 0, 0);
    assert_outcome("verified");
    assert_contains(last_proof(), "held for 120 s, between 960.0 and 1000.0 MB/s");
    levels(60, 1000, 60, 760, 0, 0);
    assert_outcome("verified");
    assert_contains(last_proof(), "ranged from 760.0 to 1000.0 MB/s");
    levels(30, 1000, 70, 550, 20, 1000);
    assert_outcome("verified");
    assert_contains(last_proof(), "ranged from 550.0 to 1000.0 MB/s");
    levels(116, 1000, 4, 550, 0, 0);
    assert_outcome("verified (noisy)");
    assert_contains(first_message(), "In the last 4 s it was down by a quarter or more");
}
END_TEST

START_TEST(a_stream_that_was_cut_short_has_no_sustained_rate)
{
    levels(10, 1000, 0, 0, 0, 0)->clues.missing_rows = 110;
    assert_outcome("verified (truncated)");
    ck_assert_double_nan(result_figure(results.items, &metric_sustained));
    levels(118, 1000, 0, 0, 0, 0)->clues.missing_rows = 2;
    assert_outcome("verified (truncated)");
    assert_rates(1000, 1000);
}
END_TEST

static void name_hosts(struct result *result, double link_gbit)
{
    hosts_add(&result->hosts, "a");
    hosts_add(&result->hosts, "b");
    result->link_gbit = link_gbit;
}

START_TEST(a_long_stream_is_held_against_its_link)
{
    name_hosts(levels(20, 1000, 0, 0, 0, 0), 5);
    assert_outcome("suspect above-line-rate");
    name_hosts(levels(20, 1000, 0, 0, 0, 0), 10);
    assert_outcome("verified");
    name_hosts(levels(20, 1000, 0, 0, 0, 0), 25);
    assert_outcome("verified (below-line-rate)");
    name_hosts(levels(20, 1000, 20, 600, 0, 0), 5); /* a shaper's burst */
    assert_outcome("verified (above-line-rate) (burst-limit)");
}
END_TEST

static void on_all_cores(const char *benchmark, enum quantity quantity, double link_gbit)
{
    struct result *result = start(benchmark, quantity, "a/1 b/2 a/1 b/2");
    result->key.processes = 4;
    name_hosts(result, link_gbit);
    *result_add_point(result, -1) =
        (struct point){.bytes = 1 << 20, .time_us = 1048.576, .mb_s = 1000};
}

START_TEST(so_are_all_cores_together)
{
    on_all_cores("Bisection", QUANTITY_BISECTION, 5);
    assert_outcome("suspect above-line-rate");
    on_all_cores("Stream", QUANTITY_STREAM, 5);
    assert_outcome("suspect above-line-rate");
    on_all_cores("Stream", QUANTITY_STREAM, 25);
    assert_outcome("verified (below-line-rate)");
}
END_TEST

START_TEST(noise_alone_shows_no_fall)
{
    struct noise noise = {1};
    for (int trial = 0; trial < 500; trial++) {
        struct result *result = stream(990, 1000 * exp(0.15 * noise_normal(&noise)));
        for (int second = 0; second < 120; second++)
            add_seconds(result, 1, 1, 1000 * exp(0.15 * noise_normal(&noise)));
        ck_assert_double_eq(stream_log_analyse(result).fall_s, 0);
    }
}
END_TEST

START_TEST(a_flow_is_capped_only_if_its_cores_had_time)
{
    add_seconds(stream(625, 1250), 10, 2, 1250);
    results.items->evidence.launches->flow_busy_share = 0.2;
    assert_outcome("verified (flow-cap)");
    assert_contains(first_message(), "625.0 MB/s (5 Gbit/s)");
    add_seconds(stream(625, 1250), 10, 2, 1250);
    results.items->evidence.launches->flow_busy_share = 0.9;
    assert_outcome("verified");
    add_seconds(stream(625, 1250), 10, 2, 1250);
    results.items->evidence.launches->flow_busy_share = NAN;
    assert_outcome("verified");
}
END_TEST

static void judge_hosts(const struct metric *metric, const char *values)
{
    struct result *result = start("Node", QUANTITY_NODE, "a/1 b/2 c/3 d/4");
    struct strlist list = strlist_split(values, " ");
    for (size_t i = 0; i < list.count; i++)
        figures_add(&result->figures, metric,
                    hosts_add(&result->hosts, (char[]){(char)('a' + i), 0}),
                    estimate_of_value(strtod(list.items[i], NULL)));
    strlist_release(&list);
}

START_TEST(a_node_far_behind_the_middle_one_is_named)
{
    judge_hosts(&metric_memory, "400 390 300 410");
    assert_outcome("verified (slow-node)");
    ck_assert_str_eq(first_message(),
                     "Node c is off in memory bandwidth: 300 MB/s, where the better of the "
                     "middle two has 400.");
    judge_hosts(&metric_noise, "1.01 1.4");
    assert_outcome("verified (slow-node)");
    assert_contains(first_message(),
                    "Node b is off in system noise: 1.40 ×, where the other has 1.01.");
    judge_hosts(&metric_gflops, "400 360 800 410"); /* One that is ahead makes nobody slow. */
    assert_outcome("verified");
}
END_TEST

static void judge_cores(int physical_cores, int cpus)
{
    judge_hosts(&metric_gflops, "400 400");
    results.items->evidence.launches->ranks->physical_cores = physical_cores;
    results.items->evidence.launches->ranks->facts.cores = cpus;
}

START_TEST(part_of_a_node_is_told_from_hardware_threads)
{
    judge_cores(64, 128);
    assert_outcome("verified (partial-node)");
    assert_contains(first_message(), "Only 1 rank ran on a, which has 64 cores");
    judge_cores(1, 8);
    assert_outcome("verified");
    judge_cores(0, 2);
    assert_outcome("verified");
    judge_cores(0, 128);
    assert_outcome("verified (partial-node)");
}
END_TEST

START_TEST(a_wrong_result_is_invalid)
{
    judge_hosts(&metric_gflops, "400 400");
    results.items->evidence.launches->miscalculated = true;
    assert_outcome("invalid wrong-result");
}
END_TEST

Suite *test_suite(void)
{
    return UNIT_SUITE("survey", a_fall_is_dated_within_its_second, what_does_not_last_is_no_fall,
                      the_rates_are_those_of_the_start_and_the_end,
                      an_early_or_interrupted_fall_is_a_limit, only_a_narrow_band_held,
                      a_stream_that_was_cut_short_has_no_sustained_rate,
                      a_long_stream_is_held_against_its_link, so_are_all_cores_together,
                      noise_alone_shows_no_fall, a_flow_is_capped_only_if_its_cores_had_time,
                      a_node_far_behind_the_middle_one_is_named,
                      part_of_a_node_is_told_from_hardware_threads, a_wrong_result_is_invalid);
}
