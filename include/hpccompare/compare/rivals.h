/* How a ranked table's rows stand against its leader, and against each other in another metric. */
#ifndef HPCCOMPARE_COMPARE_RIVALS_H
#define HPCCOMPARE_COMPARE_RIVALS_H

#include "hpccompare/compare/comparison.h"

/* Whether the row has the metric, in the leader's currency if that matters. */
bool row_competes(const struct ranked_row *row, const struct ranked_row *leader,
                  const struct metric *metric);
/* The larger figure over the smaller, less one. */
double row_lead_over(const struct ranked_row *best, const struct ranked_row *other,
                     const struct metric *metric);
/* How many of a row's far-apart groups are better than the table's first row. */
size_t table_groups_ahead(const struct ranked_table *table, const struct ranked_row *row);

/* The rows behind a leader that compete with it. */
struct rivals {
    struct row_list close;   /* too close to call */
    struct row_list erratic; /* well behind, by runs that scatter too much to prove it */
    struct row_list untested;
    const struct ranked_row *next;        /* the best of the rest, or NULL */
    const struct ranked_row *best_tested; /* if the leader has too few runs; or NULL */
};

struct rivals table_rivals(const struct ranked_table *table, const struct ranked_row *leader);
void rivals_release(struct rivals *rivals);

/* Both are NULL unless two rows compete. */
struct podium {
    const struct ranked_row *first;
    const struct ranked_row *second;
};

/* The best two in any metric, among the rows that compete with like. */
struct podium table_podium(const struct ranked_table *table, const struct metric *metric,
                           const struct ranked_row *like);

#endif
