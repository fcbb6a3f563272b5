/* Command steps on two nodes whose output a reader knows. */
#include <stdlib.h>

#include "hpccompare/base/memory.h"
#include "hpccompare/judge/judge.h"
#include "readings.h"
#include "tool_outputs.h"

#define OSU "# OSU MPI Latency Test v7.1\n# Size Latency (us)\n1 2.50\n2 2.50\n4 2.50\n"
#define NCCL_START "# Collective test starting: all_reduce_perf\n"
#define NCCL_HEADER "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
#define NCCL_ROW "268435456 67108864 float sum -1 13422 20.00 20.00 0 13422 20.00 20.00 0\n"
#define NCCL NCCL_START NCCL_HEADER NCCL_ROW
#define IMB_PINGPONG(latency)                                                                      \
    "# Benchmarking PingPong\n# #processes = 2\n#bytes #repetitions t[usec] Mbytes/sec\n"          \
    "0 1000 " latency " 0.00\n"
#define IMB_ALLREDUCE                                                                              \
    "# Benchmarking Allreduce\n# #processes = 2\n"                                                 \
    "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n4 1000 2.10 2.30 2.20\n"

enum {
    BUSY_BYTES = 1 << 30
};

/* One launch of a Command step. */
struct step {
    const char *name;
    const char *printed; /* NULL if it was skipped for want of time */
    int status;
    const char *command; /* NULL for its name */
    const char *rivals;
    bool is_intra;
    int ranks;           /* 0 for two */
    int bytes;           /* that each node's port counts each way; -1 for no counters */
    const char *started; /* more fields of that record */
};

static void put_launch(FILE *out, const struct step *step)
{
    const int ranks = step->ranks ? step->ranks : 2, nodes = step->is_intra ? 1 : 2;
    fprintf(out, "@hpccompare %s variant=default tool=command benchmark=%s placement=%s nodes=%d ",
            step->printed ? "launch" : "skipped", step->name, step->is_intra ? "intra" : "inter",
            nodes);
    if (!step->printed) {
        fputs("reason=time\n", out);
        return;
    }
    fprintf(out, "ranks=%d\n", ranks);
    put_record(out, "program definition=%s command=%s better=lower scale=1 rivals=%s", step->name,
               text_or(step->command, step->name), text_or(step->rivals, ""));
    put_record(out, "printed cut=0");
    fputs(step->printed, out);
    put_record(out, "found last_line=done");
    put_record(out, "started launcher=openmpi%s", text_or(step->started, ""));
    for (int i = 0; i < ranks; i++) {
        const int node = nodes * i / ranks;
        put_record(out, "rank rank=%d host=n%d boot_id=B%d", i, node, node);
        put_record(out, "life rank=%d seconds=3 paused_s=0", i);
        if (step->bytes >= 0 && i % (ranks / nodes) == 0)
            put_record(out,
                       "adapter rank=%d name=mlx5_0/1 kind=infiniband up=1 tx_before=0 "
                       "tx_after=%d rx_before=0 rx_after=%d",
                       i, step->bytes, step->bytes);
    }
    fprintf(out, "@hpccompare launch-end status=%d\n", step->status);
}

/* The steps end at one without a name. The text lasts until the next call. */
static const char *job_of(const struct step *steps)
{
    static char *last;
    struct text text;
    FILE *out = text_open(&text);
    fputs("@hpccompare job format=1 token=t suite=app allocation=n0,n1\n", out);
    for (; steps->name; steps++)
        put_launch(out, steps);
    fputs("@hpccompare job-end status=0\n", out);
    free(last);
    return last = text_close(&text);
}

#define JOB(...) job_of((const struct step[]){__VA_ARGS__, {0}})

static const char *job(const char *printed, int ranks, int bytes, const char *started)
{
    return JOB({"app", .printed = printed, .ranks = ranks, .bytes = bytes, .started = started});
}

START_TEST(a_table_needs_traffic_between_the_nodes)
{
    assert_summary(job(OSU, 2, BUSY_BYTES, ""), NULL, "osu_latency 2.5 verified");
    assert_summary(job(OSU, 2, 50000, ""), NULL, "osu_latency 2.5 verified");
    assert_summary(job(OSU, 2, 0, ""), NULL, "osu_latency 2.5 suspect no-wire-traffic");
    assert_summary(job(NCCL, 2, 50000, ""), NULL, "all_reduce 20000 suspect no-wire-traffic");
    assert_summary(job(OSU, 2, 50000, " mpi=MPICH foreign=1"), NULL,
                   "osu_latency 2.5 suspect singleton-launch");
}
END_TEST

START_TEST(a_good_status_hides_no_failed_run)
{
    assert_summary(
        job(OSU NCCL_START NCCL_HEADER "n0: Test NCCL failure common.cu:1\n", 2, BUSY_BYTES, ""),
        NULL, "osu_latency 2.5 verified; all_reduce invalid no-data");
    assert_summary(job("Connecting to host db1\n", 2, BUSY_BYTES, ""), NULL, "app 3 verified");
}
END_TEST

START_TEST(a_split_is_judged_by_the_ranks_of_its_group)
{
    const char *split =
        NCCL_START "# Rank 0 Group 0 Pid 5000 on n0 device 0 [0x01] GPU\n"
                   "# Rank 1 Group 1 Pid 5001 on n0 device 1 [0x02] GPU\n"
                   "# Rank 2 Group 0 Pid 5002 on n1 device 0 [0x01] GPU\n"
                   "# Rank 3 Group 1 Pid 5003 on n1 device 1 [0x02] GPU\n" NCCL_HEADER NCCL_ROW;
    const char *expected = "all_reduce (split from 4 ranks) 20000 verified";
    assert_summary(job(split, 4, BUSY_BYTES, ""), NULL, expected);
    assert_summary(job(with_replaced(split, "on n", "on job-worker-"), 4, BUSY_BYTES, ""), NULL,
                   expected);
}
END_TEST

START_TEST(copies_of_stream_have_no_node_count)
{
    const char *stream = "STREAM version $Revision: 5.10 $\n"
                         "Function    Best Rate MB/s  Avg time     Min time     Max time\n"
                         "Copy: 6400.0 0.11 0.10 0.12\nScale: 6400.0 0.11 0.10 0.12\n"
                         "Add: 9600.0 0.11 0.10 0.12\nTriad: 9600.0 0.11 0.10 0.12\n";
    const struct result *result = judged_text(job(stream, 2, 0, ""), NULL)->items;
    ck_assert_int_eq(result->key.tool, TOOL_STREAM);
    ck_assert_int_eq(result->key.nodes, 0);
    ck_assert_ptr_null(findings_get(&result->findings, RULE_NO_WIRE_TRAFFIC));
}
END_TEST

static const struct result *result_of(const char *text, size_t index)
{
    const struct results *results = read_bytes(text, strlen(text), NULL);
    ck_assert_uint_lt(index, results->count);
    return &results->items[index];
}

#define assert_mode(text, index, expected)                                                         \
    ck_assert_pstr_eq(result_of(text, index)->key.mode, expected)

START_TEST(a_step_is_named_in_the_mode_only_if_it_can_be_taken_for_another)
{
    assert_mode(JOB({"ring", .printed = NCCL}), 0, NULL);
    assert_mode(JOB({"ring", .printed = NCCL, .rivals = "step"}), 0, "step ring");
    assert_mode(JOB({"all_reduce", .printed = NCCL, .rivals = "step"}), 0, NULL);
    const char *text =
        JOB({"imb", .printed = IMB_PINGPONG("2.00") IMB_ALLREDUCE, .rivals = "site"});
    assert_mode(text, 0, "step imb");
    assert_mode(text, 1, NULL);
}
END_TEST

START_TEST(a_steps_name_leaves_its_test_a_plain_one)
{
    struct series_key key = {.quantity = QUANTITY_PINGPONG};
    series_add_step_to_mode(&key, "wire");
    ck_assert(series_has_plain_mode(&key));
    text_replace(&key.mode, "4 streams");
    series_add_step_to_mode(&key, "wire");
    ck_assert_str_eq(key.mode, "4 streams, step wire");
    ck_assert(!series_has_plain_mode(&key));
    series_key_release(&key);
}
END_TEST

START_TEST(launches_that_had_no_time_are_told)
{
    const char *text = JOB({"app", .printed = OSU}, {"app", .printed = OSU},
                           {"app", .printed = "", .status = 1}, {"app", .printed = NULL});
    const struct finding *finding =
        findings_get(&judged_text(text, NULL)->items->findings, RULE_TRUNCATED);
    ck_assert_ptr_nonnull(finding);
    ck_assert_str_eq(finding->message, "The time ran out before 1 of the 4 launches.");
    ck_assert_ptr_nonnull(strstr(finding->remedy, "'hpccompare suites NAME'"));
}
END_TEST

static bool breaks(const char *text, size_t index, enum rule rule)
{
    struct results *results = (struct results *)read_bytes(text, strlen(text), NULL);
    ck_assert_uint_lt(index, results->count);
    for (size_t i = 0; i < results->count; i++)
        text_replace(&results->items[i].fabric, "ib-hdr");
    judge_results(results);
    return findings_get(&results->items[index].findings, rule) != NULL;
}

START_TEST(a_pingpong_speaks_only_for_its_own_step)
{
    const struct step slow = {"tcp", .printed = IMB_PINGPONG("30.00") IMB_ALLREDUCE, .bytes = -1};
    const struct step other = {"ucx", .printed = IMB_ALLREDUCE, .command = "tcp", .bytes = -1};
    ck_assert(breaks(JOB(slow, other), 1, RULE_TCP_FALLBACK));
    ck_assert(!breaks(JOB(slow, other), 2, RULE_TCP_FALLBACK));
}
END_TEST

START_TEST(a_control_is_of_the_same_command)
{
    const struct step across = {"across", .printed = IMB_PINGPONG("2.00"), .command = "imb"};
    struct step within = {"within", .printed = IMB_PINGPONG("2.00"), .command = "imb",
                          .is_intra = true};
    ck_assert(breaks(JOB(across, within), 0, RULE_MATCHES_CONTROL));
    within.command = "other";
    ck_assert(!breaks(JOB(across, within), 0, RULE_MATCHES_CONTROL));
}
END_TEST

Suite *test_suite(void)
{
    return UNIT_SUITE(
        "tool steps", a_table_needs_traffic_between_the_nodes, a_good_status_hides_no_failed_run,
        a_split_is_judged_by_the_ranks_of_its_group, copies_of_stream_have_no_node_count,
        a_step_is_named_in_the_mode_only_if_it_can_be_taken_for_another,
        a_steps_name_leaves_its_test_a_plain_one, launches_that_had_no_time_are_told,
        a_pingpong_speaks_only_for_its_own_step, a_control_is_of_the_same_command);
}
