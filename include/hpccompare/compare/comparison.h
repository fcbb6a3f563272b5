/* The history, pooled and ranked: figures without prose. Times are µs, MB is 10^6 bytes, and NULL,
 * NaN and date 0 mean unknown. A comparison owns everything in it but the const pointers. */
#ifndef HPCCOMPARE_COMPARE_COMPARISON_H
#define HPCCOMPARE_COMPARE_COMPARISON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "hpccompare/analysis/ranking.h"
#include "hpccompare/analysis/stats.h"
#include "hpccompare/cost/cost.h"
#include "hpccompare/model/alert.h"
#include "hpccompare/model/result.h"
#include "hpccompare/model/run.h"
#include "hpccompare/store/history.h"

enum {
    WINDOW_RUNS = 30, /* a row rests on this many, unless a period is asked for */
    NO_SIZE = -1
};

/* Zeroed, it asks for the whole history, ranked by latency. */
struct comparison_options {
    const struct strlist *providers; /* NULL or empty for all */
    int64_t since;
    int64_t until;                   /* inclusive */
    const struct metric *by;         /* NULL for latency */
    const char *baseline;            /* a provider, or a row's label */
    const struct price_list *prices; /* may be NULL */
    struct message_size size;
    const char *suite;                  /* whose tables come first; may be NULL */
    const struct exchange_rates *rates; /* may be NULL; they must outlast the comparison */
    int64_t deadline_s;                 /* for a program's real job; 0 for none */
    double scale;                       /* for the programs of the suite, or all; 0 for their own */
};

/* One result's value of a metric. */
struct datum {
    int64_t run;
    int position;
    double value;
};

struct datum_group {
    double value;       /* their geometric mean */
    struct datum *data; /* by run and position */
    size_t count;
};

/* A row's figure of one metric. For a measured one, it is the geometric mean over runs with its 95%
 * interval; one run gives no interval. Where the results fall into far-apart groups, it has those
 * and no estimate. */
struct pooled_figure {
    const struct metric *metric;
    const char *unit; /* the metric's, or the program's own */
    struct estimate estimate;
    struct moments logs;        /* what it is tested on */
    double *history;            /* a value for each of the row's dated runs; NULL for details */
    struct datum_group *groups; /* the lowest first */
    size_t group_count;
};

/* Pooled as a row's figures are, so a size whose runs lie far apart has no value. The band is the
 * 10th to 90th percentile of the runs; for one run it is the range of its launches, if known. */
struct curve_point {
    int64_t bytes; /* -1 if the table has no sizes; 0 is common, so mind log axes */
    int processes; /* 0 unless it varies, as in a relay or a collective */
    struct estimate time_us;
    struct estimate mb_s;
    double p99_us;
    double messages_s;
    double serial_us; /* relay; time_us is the pipelined time */
    double speedup;   /* relay: serial over pipelined */
};

struct curve {
    struct curve_point *points; /* by processes, then by size */
    size_t count;
};

/* What the declared fabric can do. With none declared, name is NULL and the floor is the general
 * one. A same-node row has neither figure. */
struct fabric_bounds {
    char *name;
    double floor_us;
    double ceiling_mb_s;
};

/* One dated run of a row's series that counts, or once counted. */
struct dated_run {
    int64_t date;
    int64_t run;
};

enum set_up_trait {
    SET_UP_FABRIC,
    SET_UP_WIRE,
    SET_UP_MPI, /* the implementation, whatever its version */
    SET_UP_INSTANCE,
    SET_UP_CPU,
    SET_UP_GPU,
    SET_UP_CORES,
    SET_UP_DESTINATION, /* where the provider's file led; it may be private */
    SET_UP_CLUSTER,     /* as its scheduler calls it */
    SET_UP_TRAITS
};
extern const char *const set_up_titles[SET_UP_TRAITS];

/* What results must share to be averaged, besides their series key. What is unknown (NULL)
 * differs from nothing. */
struct set_up {
    char *traits[SET_UP_TRAITS];
};

bool set_ups_differ(const struct set_up *a, const struct set_up *b);
bool set_ups_differ_in(const struct set_up *a, const struct set_up *b, enum set_up_trait trait);

/* A result behind a row. */
struct origin {
    int64_t result; /* its id in the database */
    int64_t run;
    int position;
    int64_t date;
    char *source; /* of an import */
};

/* A result that claimed two nodes and ran on one, beside one of a row's; run is 0 if none is. */
struct neighbour {
    int64_t run;
    int position;
    bool same_file; /* or else only the same folder */
};

/* Why a row is of the past. If both reasons hold, it is superseded. */
enum retirement {
    ROW_CURRENT,
    ROW_OUTDATED,  /* its program has a newer definition; it is still ranked within its own */
    ROW_SUPERSEDED /* its provider has since run another command, other ranks or kernels: no rank */
};

/* What a row of a user's program means for the real job. In any other row it is zeroed. */
struct real_job {
    double scale; /* that of the program's newest result, on whichever provider */
    struct estimate time_s;
    double node_hours;     /* as billed */
    double efficiency;     /* parallel, against its provider's smallest size; NaN with only one */
    bool is_late;          /* it misses the deadline: no rank by cost */
    bool is_cheapest_size; /* of those of its provider that are not late */
    bool is_unbeaten;      /* no row in its currency is both faster and cheaper */
};

/* A series, or those of its imports that share a set-up, summed up over the newest runs. */
struct ranked_row {
    struct series_key key; /* its newest result's */
    char *label;           /* the provider, and what tells it from the other rows of its table */
    struct set_up set_up;
    char *set_up_name;          /* what tells it from other rows with its key: "ib-edr"; or NULL */
    enum retirement retirement; /* whether newer runs have taken its place */
    int other_set_up_runs;      /* would count but for their set-up */
    struct set_up other_set_up; /* that of the newest of them */
    int64_t size_bytes;         /* to which its figures belong, or NO_SIZE */

    int rank; /* never lower than that of the row above; 0 if it has no figure of the metric */
    /* Under three runs: nothing is tested against it, and its rank is just its place. Show "?". */
    bool provisional;
    int tier;  /* tested rows share one if they are too close to call; 0 if it is not tested */
    bool tied; /* another row is in its tier */
    bool behind_first; /* it is significantly worse than the first tested row */
    bool is_reference;
    double ratio; /* its figure of the table's metric over the best row's, or the baseline's */

    enum verdict verdict; /* the worst among its runs; above plausible only by a person's mark */
    int accepted;         /* results that count only by a mark */
    int runs;
    int newer_left_out;   /* results since its newest run that do not count */
    int undated_left_out; /* runs that only a date could place among those that it uses */
    int node_pairs;       /* distinct; 0 if the outputs name no hosts */
    int64_t first_date;
    int64_t last_date;
    int64_t ordered_at;   /* when its newest run was asked for; a queue may have held it back */
    struct origin *basis; /* the results that it rests on, the newest run's first */
    size_t basis_count;
    struct neighbour misplaced_neighbour; /* looked for unless it is verified */

    /* Of each metric that it has, derived ones included. Steadiness is the latency's relative
     * standard deviation from run to run. */
    struct pooled_figure *figures;
    size_t figure_count;
    double launch_spread; /* the median of the runs' spreads between launches */
    double half_peak_bytes;
    double queue_wait_s; /* the median, of jobs */
    char *currency;
    char *listed_currency; /* of its price, if an exchange rate has changed that; else NULL */
    double exchange_worth; /* of one unit of that */
    struct real_job job;
    double cost_per_run; /* the mean over its runs in that currency; each covers all its rows */

    struct findings findings;              /* the newest of each rule that fired in its runs */
    const struct origin **finding_origins; /* for each of them */
    struct result newest; /* whole: hosts, their figures and pairs are not pooled */
    struct curve curve;
    struct fabric_bounds fabric;
    const struct ranked_row *control; /* the same-node row of the same set-up, or NULL */
    bool is_control;                  /* it was measured beside a ping-pong between nodes */

    struct dated_run *history; /* oldest first; the figures use those from first_date on */
    size_t history_count;
};

/* Rows that may be compared, best first. */
struct ranked_table {
    char *suite_hash;  /* of the definition that its rows share; NULL for ping-pong */
    bool has_namesake; /* another table differs from it only in that definition */
    enum quantity quantity;
    enum buffer buffer;
    enum placement placement;
    const struct metric *metric;
    struct ranked_row *rows;
    size_t count;
};

struct row_list {
    const struct ranked_row **items;
    size_t count;
};

void row_list_add(struct row_list *list, const struct ranked_row *row);

/* Which of a program's rows is best in one metric, whatever its number of nodes. */
struct contest {
    const struct ranked_row *best; /* NULL if no row has the metric */
    struct row_list close;         /* tested against it, and not shown to be worse */
    struct row_list equal;         /* they cost exactly as much, and are no faster */
    bool is_untested;              /* it, or another row, has too few runs */
    size_t entrants;
};

/* Two rows of one size whose order by the program is the reverse of that by latency. */
struct reversal {
    const struct ranked_row *faster; /* NULL if there are no such rows */
    const struct ranked_row *slower;
    double faster_latency_us;
    double slower_latency_us;
};

/* One definition of a user's program, on all providers and numbers of nodes. */
struct workload {
    const struct ranked_table *tables; /* one for each number of nodes, rising */
    size_t table_count;
    const struct ranked_row *newest;
    bool is_outdated;           /* a newer definition has its name and suite */
    const struct metric *speed; /* its rate if it has one, else its time */
    struct row_list rows;       /* those that are not superseded */
    struct row_list *lines;     /* the same for each provider's set-up, by rising nodes */
    size_t line_count;
    bool commands_differ;
    struct contest fastest;
    struct contest *cheapest; /* for each currency, among the rows that are not late */
    size_t currency_count;
    struct reversal reversal;
};

/* The columns of the scorecard. */
enum measure {
    MEASURE_LATENCY,
    MEASURE_BANDWIDTH,
    MEASURE_ALLREDUCE, /* of small messages, on all cores */
    MEASURE_MEMORY,
    MEASURE_GFLOPS,
    MEASURE_NOISE,
    MEASURE_COUNT
};

struct measure_row {
    const char *id; /* in JSON */
    const struct metric *metric;
};
extern const struct measure_row score_measures[MEASURE_COUNT];

enum basis {
    BASIS_FIGURE,
    BASIS_MONEY, /* a rate over the price of a node-hour, or a time times it; within a currency */
    BASIS_COUNT
};

struct standing {
    struct estimate estimate;
    int rank; /* as for a row; 0 if there is no figure */
    bool provisional;
    bool tied;
    bool leads;     /* clearly: by 5% and the test or, with too few runs, by 20% */
    bool is_proven; /* it leads, and that was tested against every rival */
    int rivals;
};

struct score {
    const struct ranked_row *row; /* NULL if there is no figure */
    struct standing standings[BASIS_COUNT];
    double ratio; /* to the baseline's figure */
};

/* One provider, queue, constraint and variant. */
struct score_line {
    char *label;
    const struct ranked_row *newest; /* of its rows */
    const struct ranked_row *priced; /* the newest with a price, or else the newest */
    int cores;                       /* in use on each node; 0 if unknown */
    bool is_partial;                 /* those are only part of a node's */
    bool ran_plain;                  /* in place of the tuned kernels */
    struct score scores[MEASURE_COUNT];
};

enum {
    SMALL_MESSAGE_BYTES = 64 /* at most */
};

/* It has no lines unless whole nodes or a loaded network were measured. */
struct scorecard {
    struct score_line *lines;
    size_t count;
    const struct ranked_table *nodes; /* that its memory, arithmetic and noise are from, or NULL */
    int allreduce_nodes;
    int64_t allreduce_bytes; /* or NO_SIZE */
    int64_t size_bytes;      /* of latency and bandwidth, if one was asked for; else NO_SIZE */
    const struct score_line *baseline; /* may be NULL, as may the next */
    const struct score_line *closest;  /* to it, in memory bandwidth and arithmetic */
};

/* Whether its memory bandwidth and arithmetic show what a whole node of it can do. */
bool score_line_shows_node(const struct score_line *line);

/* The best that one layer has shown on a provider. */
struct layer_figure {
    const struct result *result; /* the newest behind it; NULL if there is none */
    double value;
};

enum blame {
    BLAME_NONE,
    BLAME_UPPER, /* it gets far less than the layer below it */
    BLAME_LINK,  /* both are far below the declared rate */
};

/* Two layers of one provider's network that show where speed is lost. */
struct loss {
    const struct metric *metric;  /* latency or bandwidth */
    struct layer_figure base;     /* verbs, or else TCP */
    struct layer_figure upper;    /* MPI or NCCL */
    struct layer_figure like_tcp; /* TCP, if the upper layer is about as slow */
    enum blame blame;
};

struct setting_change {
    enum setting setting;
    char *before;
    char *after;
};

/* A lasting change. Newer runs never move or withdraw it, so its id can be remembered. */
struct change {
    char *id;
    const struct ranked_row *row; /* its key.placement_claimed tells a control's from a link's */
    const struct metric *metric;
    int64_t date; /* of the first run on the new level */
    int64_t run;
    int64_t found_date; /* of the run that made it certain */
    double before;
    double after;
    bool regression;
    struct setting_change *also_changed;
    size_t also_changed_count;
};

/* Results of one series that are left out for the same reasons. */
struct exclusion {
    struct result newest; /* with its key, verdict, findings, proof and mark */
    struct strlist ids;   /* "3.1", oldest first */
    int64_t first_date;

    struct curve curve;               /* of the newest */
    struct fabric_bounds fabric;      /* as for a row */
    const struct ranked_row *control; /* may be NULL */
};

/* A provider that has runs, and no row in the ranking. */
struct unranked {
    char *provider;
    struct run newest_run; /* its id is 0 if there is none in the period */
    bool has_unreadable;   /* some of its results hold a word that this version does not know */
    char *repeats;         /* another provider, whose measurements its own repeat; or NULL */
};

struct comparison {
    int64_t generated_at;
    int64_t since;
    int64_t until;
    const struct metric *by;
    int64_t size_bytes; /* that curves are compared at, or NO_SIZE */
    char *baseline;
    char *suite;
    int64_t deadline_s;
    const struct exchange_rates *rates; /* NULL unless one of them was used */
    bool is_filtered;                   /* only some providers were asked for */
    bool empty;                         /* no run matches */
    bool database_is_empty;             /* nor would any other options find one */
    struct strlist notices;             /* of results that this version cannot read */

    struct ranked_table ranking;   /* inter-node ping-pong between host buffers */
    struct ranked_table same_node; /* controls, and all that a one-node provider has */
    struct ranked_table *others;   /* every other quantity: all-pairs, relay, stream, ... */
    size_t other_count;
    struct workload *workloads; /* their tables are among the others; the one to lead with first */
    size_t workload_count;
    struct scorecard scorecard;
    struct loss *losses;
    size_t loss_count;

    struct change *changes; /* newest first */
    size_t change_count;
    struct exclusion *excluded; /* inter-node ping-pong first, then newest first */
    size_t excluded_count;
    struct unranked *unranked;
    size_t unranked_count;
    struct run_marks marks;
    struct accounts spending; /* those with billed runs */
    struct runs pending;
    struct alerts alerts; /* that are open now */
};

/* An unknown provider or baseline is ERROR_USAGE. The comparison must not move once built; release
 * it even after a failure. */
int comparison_build(struct store *store, const struct comparison_options *options,
                     struct comparison *comparison, struct error *err);
/* Reads the alerts anew, after a sweep has raised and cleared some by this very comparison. */
int comparison_load_alerts(struct store *store, const struct comparison_options *options,
                           struct comparison *comparison, struct error *err);
void comparison_release(struct comparison *comparison);

/* All tables in order: the ranking, same-node, then the others; NULL past the last. */
const struct ranked_table *comparison_table_at(const struct comparison *comparison, size_t index);
/* The ranking, or the same-node table if nothing crossed a network. */
const struct ranked_table *comparison_lead_table(const struct comparison *comparison);
/* Whether users' programs would come first, even if none has a result. */
bool comparison_asks_for_programs(const struct comparison *comparison);
/* Whether users' programs come before the ping-pong: they were asked for, or are all there is. */
bool comparison_programs_lead(const struct comparison *comparison);
/* Whether the scorecard does: a suite of suites was asked for, or there is no ranking. */
bool comparison_scorecard_leads(const struct comparison *comparison);
/* Whether it is one of the others, and of the suite that was asked for or, without one, ranked by a
 * metric that was asked for and that no ping-pong has. */
bool comparison_suite_has(const struct comparison *comparison, const struct ranked_table *table);
/* How many tables, from this one of the others on, hold one collective or program at rising sizes.
 * People are shown them as one. */
size_t comparison_family_size(const struct comparison *comparison,
                              const struct ranked_table *first);
/* The table's key in JSON, which like tables share: "ranking", "same_node", "stream", ... */
const char *comparison_section(const struct comparison *comparison,
                               const struct ranked_table *table);
/* The newest of the changes with the same row and metric, which may be like itself. */
const struct change *comparison_newest_change(const struct comparison *comparison,
                                              const struct change *like);
/* Whether the row's newest change has taken it most of the way back. */
bool comparison_change_is_undone(const struct comparison *comparison, const struct change *change);

/* Whether it compares providers in its own right, so that they need no ping-pong. It has rows. */
bool table_stands_alone(const struct ranked_table *table);
bool table_has_provider(const struct ranked_table *table, const char *provider);
/* Those with a row that counts; with NULL, all rows do. */
int table_count_providers(const struct ranked_table *table,
                          bool (*counts)(const struct ranked_row *));
const struct ranked_row *table_first_priced(const struct ranked_table *table); /* or NULL */
/* Whether a ranking by the metric would leave its best row alone in first place. */
bool table_lead_is_significant(const struct ranked_table *table, const struct ranked_row *best,
                               const struct metric *metric);

const struct pooled_figure *row_pooled(const struct ranked_row *row,
                                       const struct metric *metric); /* or NULL */
struct estimate row_estimate(const struct ranked_row *row, const struct metric *metric);
double row_figure(const struct ranked_row *row, const struct metric *metric);
const struct metric *row_speed_metric(const struct ranked_row *row); /* a program's rate or time */
/* How many times as long as another row's a program takes. */
double row_slowdown(const struct ranked_row *row, const struct ranked_row *other);
bool row_is_retired(const struct ranked_row *row); /* so no alarm may go by it */
bool row_has_cost_in(const struct ranked_row *row, const char *currency);
bool row_is_split(const struct ranked_row *row, const struct metric *metric); /* into groups */
bool row_is_of_one_hour(const struct ranked_row *row);                        /* all its runs are */
const struct pooled_figure *row_split_headline(const struct ranked_row *row); /* or NULL */
/* Whether the group's runs came in a row, with others before and after them. */
bool row_group_was_a_spell(const struct ranked_row *row, const struct datum_group *group);
int64_t comparison_date(const struct comparison *comparison); /* from which ages are counted */
/* Its newest run is so old that a reader must be told. */
bool row_is_stale(const struct comparison *comparison, const struct ranked_row *row);
/* How many of its newest runs in a row are far worse than its figure, and their mean. */
size_t row_recent_turn(const struct ranked_row *row, const struct metric *metric, double *mean);
/* Whether its newest runs have lost most of what was usual, which one night can show. The caller
 * frees the collapse's id. */
bool row_find_collapse(const struct ranked_row *row, const struct metric *metric,
                       struct change *collapse);

struct collapse_end {
    double now;
    double usual; /* before it; NaN if those runs are left out */
    size_t runs;  /* since it began */
    bool has_recovered;
};

/* Of one that is no longer found. The row has a history of the metric. */
struct collapse_end row_collapse_end(const struct ranked_row *row, const struct metric *metric,
                                     int64_t began_in);
bool row_history_has(const struct ranked_row *row, int64_t run);

enum {
    TREND_STEPS = 12
};

/* The row's latest runs in up to TREND_STEPS stretches, oldest first: the median logarithm of
 * each. Returns their number, which is 0 under three runs. */
size_t row_trend(const struct ranked_row *row, const struct metric *metric,
                 double logs[TREND_STEPS]);

#endif
