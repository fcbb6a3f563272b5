/* Lasting changes of level in a series of runs. */
#ifndef HPCCOMPARE_ANALYSIS_CHANGEPOINT_H
#define HPCCOMPARE_ANALYSIS_CHANGEPOINT_H

#include <stdbool.h>
#include <stddef.h>

struct changepoint {
    size_t first; /* the index of the first value on the new level */
    size_t found; /* the index of the value that made it certain */
    double before;
    double after;
};

struct changepoints {
    struct changepoint *items; /* oldest first; released with free() */
    size_t count;
};

/* The values are positive, oldest first. Each is judged against earlier ones only, so appending
 * values never moves or withdraws a step. */
struct changepoints changepoints_find(const double *values, size_t count);

/* Whether the newest costs have collapsed: at once, they are several times what was usual. A cost
 * is a time, or the inverse of a rate. after is the newest, and found is first. */
bool collapse_find(const double *costs, size_t count, struct changepoint *collapse);
/* What was usual before the cost at that index; NaN for the first. */
double collapse_base(const double *costs, size_t at);
bool collapse_is_over(double cost, double usual);

#endif
