/* Numbers and phrases for people, so that every format says the same. */
#ifndef HPCCOMPARE_REPORT_PHRASES_H
#define HPCCOMPARE_REPORT_PHRASES_H

#include "hpccompare/compare/comparison.h"
#include "hpccompare/compare/gate.h"

#define BELOW_LINE_RATE "below line rate" /* stands beside a verdict */

/* Returned by value, and "-" when unknown. */
struct number_text {
    char text[48];
};

struct number_text format_number(double value);               /* 0.274, 12.1, 2,210 */
struct number_text format_percent(double fraction);           /* 3.1%, 24% */
struct number_text format_bytes(double bytes);                /* 0 B, 64 KiB, 4 MiB */
struct number_text format_money(double amount);               /* 0.034, 3.89, 1,204 */
struct number_text format_duration(double seconds);           /* 2.31 s, 3.33 min, 20.0 h */
struct number_text format_age(int64_t date, int64_t now);     /* 5 h, 3 d, 8 y */
struct number_text format_rank(const struct ranked_row *row); /* 1, =2 (tied), ? (provisional), - */
struct number_text format_figure(const struct metric *metric, double value); /* without its unit */
struct number_text format_mark_id(const struct run_mark *mark); /* 7.1, or 7 for a whole run */

/* Whether the interval spans a factor of 100 or more, so that its ends tell people nothing. */
bool estimate_is_vague(const struct estimate *estimate);

/* Everything from here on belongs to the caller. */
char *phrase_interval(const struct estimate *estimate); /* "1.80-2.20"; NULL if there is none */
char *
phrase_verdict(const struct result *result); /* "verified, over InfiniBand mlx5_0, 200 Gbit/s" */
char *phrase_scorecard_terms(const struct scorecard *card);
char *phrase_series(const struct result *result); /* "lab (imb, Allreduce, 8 processes)" */
char *phrase_table_title(const struct comparison *comparison, const struct ranked_table *table);
char *phrase_family_title(const struct comparison *comparison, const struct ranked_table *tables,
                          size_t count);
char *
phrase_workload_title(const struct workload *workload); /* "melt", or with what tells it apart */
/* What one result of it is: "1,000 times the trial" or "50 ns". NULL if that is the trial itself.
 */
char *phrase_result_size(const struct workload *workload);
/* A sentence each: the providers' cheapest sizes, and the commands that they ran. */
struct strlist phrase_workload_remarks(const struct comparison *comparison,
                                       const struct workload *workload);
char *phrase_headline(const struct ranked_row *row); /* its main figures */
/* "latency", or "latency at 4 KiB" if the table is compared at a size. */
char *phrase_metric(const struct ranked_table *table, const struct metric *metric);
char *phrase_group_values(const struct pooled_figure *figure); /* "1.00 or 32.0" */
char *phrase_group_ids(const struct datum_group *group);       /* "results 7.1 and 8.1" */
/* "1.00 µs (result 1.1) and 32.0 µs ..." */
char *phrase_groups(const struct pooled_figure *figure);
char *phrase_neighbour(const struct ranked_row *row); /* "result 3.2 of the same file ran on ..." */
char *phrase_other_set_up(const struct ranked_row *row); /* "fabric tcp, not ib-edr" */
char *phrase_node(const struct ranked_row *row); /* CPU, cores and memory; NULL if unknown */
struct strlist phrase_evidence(const struct ranked_row *row);    /* why its verdict holds */
struct strlist phrase_also_changed(const struct change *change); /* "kernel: 5.14 to 6.1" */
char *phrase_without_folders(const char *text); /* "/home/me/a.txt" becomes "…/a.txt" */
char *phrase_culprit(const struct result *result, const struct culprit *culprit); /* "n1 and n3" */
char *phrase_change(const struct change *change);
char *phrase_loss(const struct loss *loss);
char *phrase_collapse(const struct change *collapse);
char *phrase_collapse_end(const struct ranked_row *row, const struct metric *metric,
                          int64_t began_in);
char *phrase_exclusion(const struct exclusion *exclusion); /* its main reason, in a sentence */
const char *phrase_unranked_title(const struct comparison *comparison);
char *phrase_unranked(const struct comparison *comparison, const struct unranked *unranked);

#endif
