/* A row while it is being built, and the steps of comparison_build() that share it. */
#ifndef HPCCOMPARE_COMPARE_DRAFT_H
#define HPCCOMPARE_COMPARE_DRAFT_H

#include "hpccompare/compare/comparison.h"

struct build {
    struct store *store;
    const struct comparison_options *options;
    struct comparison *comparison;
    struct error *err;
};

/* The results of one run that count, as one: the run is the unit of sampling. */
struct sample {
    const struct brief *first;
    const struct brief *const *briefs;
    size_t count;
    double *figures; /* pooled, in the order of metrics[] */
};

/* A row in the making. */
struct draft {
    const struct series *series;
    struct sample *samples; /* oldest first */
    size_t sample_count;
    double *sample_figures;
    const struct brief **sample_briefs;
    struct ranked_row row;
    char *suite_hash;
    struct price price; /* of its newest run */
    double *times_s;    /* of a program, in each of the row's runs */
    struct change *changes;
    size_t change_count;
    size_t steady_from; /* the first sample since the last change */
};

struct drafts {
    struct draft *items;
    size_t count;
};

/* row.c */
/* A figure that is worked out from others, unless it is unknown. */
void row_add_derived(struct ranked_row *row, const struct metric *metric, struct estimate estimate,
                     struct moments logs);
bool row_is_newer(const struct ranked_row *a, const struct ranked_row *b);
bool rows_share_workload(const struct ranked_row *a, const struct ranked_row *b);
/* The same provider, queue, constraint, variant and set-up. */
bool rows_share_site(const struct ranked_row *a, const struct ranked_row *b);
void row_release(struct ranked_row *row);

/* set_up.c */
struct set_up set_up_of(const struct background *background, const struct series_key *key);
void set_up_complete(struct set_up *set_up, const struct set_up *from); /* with what it lacks */
void set_up_release(struct set_up *set_up);

/* A series' results, divided among rows: imports by their set-up, and all jobs in the first. */
struct partition {
    size_t *parts;        /* for each result */
    struct strlist names; /* of each part; "" if it needs none */
};

int partition_series(const struct build *build, const struct series *series,
                     struct partition *partition); /* release it after a failure too */
void partition_release(struct partition *partition);

/* estimator.c. A run's data stand together; both reorder them and pass over unknown values. like is
 * a figure of the same results that has groups, or NULL. */
struct pooled_figure pool_data(const struct metric *metric, struct datum *data, size_t count,
                               const struct pooled_figure *like);
double pool_value(const struct metric *metric, struct datum *data, size_t count,
                  const struct pooled_figure *like);
void pooled_figure_release(struct pooled_figure *figure);

/* basis.c */
int row_load_basis(const struct build *build, struct ranked_row *row);
int drafts_find_neighbours(const struct build *build, struct drafts *drafts);

/* pooling.c */
void draft_take_samples(struct draft *draft, const struct partition *partition, size_t part);
int draft_fill_row(const struct build *build, struct draft *draft);
void draft_drop_samples(struct draft *draft);
void draft_release(struct draft *draft);

/* money.c: prices, and for a user's program its real job and what that costs. */
void drafts_add_money(const struct build *build, struct drafts *drafts);

/* workloads.c, once the tables are filled. */
void workloads_fill(struct comparison *comparison);
void workload_release(struct workload *workload);

/* scorecard.c, likewise. */
void scorecard_fill(struct comparison *comparison);
void scorecard_release(struct scorecard *card);

/* changes.c */
int draft_find_changes(const struct build *build, struct draft *draft);
char *change_id(const struct series_key *key, int64_t run, const struct metric *metric);
void change_release(struct change *change);

/* succession.c: retires the rows of a provider's earlier cores or kernels, and finds the changes
 * that came with the new ones. */
int drafts_follow_nodes(const struct build *build, const struct history *history,
                        struct drafts *drafts);

/* curve.c */
int load_curve(const struct build *build, const struct origin *origins, size_t count,
               const struct pooled_figure *split, struct curve *curve);
struct fabric_bounds fabric_bounds_of(const struct result *result);

/* labels.c */
void tables_label_rows(const struct ranked_table *tables, size_t count); /* shown as one */
/* Its provider and variant, with the queue and constraint if they tell it from other rows. */
char *site_label(struct row_list rows, const struct ranked_row *row);

/* tables.c: moves the drafts' rows and changes into the comparison, ranked and labelled. */
int tables_fill(const struct build *build, struct drafts *drafts);
/* Figures of money compare only within a currency. */
bool rows_share_unit(const struct ranked_row *a, const struct ranked_row *b,
                     const struct metric *metric);
struct contender contender_of(const struct ranked_row *row, const struct metric *metric);
/* How well a same-node series serves as the control of another; 0 if not at all. */
int control_fit(const struct series_key *control, const struct series_key *key);
const struct ranked_row *control_for(const struct comparison *comparison,
                                     const struct series_key *key, const struct set_up *set_up);

/* losses.c: the tables and the exclusions must be in their final order. */
void losses_find(struct comparison *comparison);

/* left_out.c */
int exclusions_add(const struct build *build, const struct series *series);
void exclusions_sort(struct comparison *comparison);
int providers_account(const struct build *build, const struct history_filter *filter,
                      const struct strlist *known);

#endif
