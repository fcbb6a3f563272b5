/* What nodes and jobs cost, and whether a cap allows a job. Nothing here does I/O. */
#ifndef HPCCOMPARE_COST_COST_H
#define HPCCOMPARE_COST_COST_H

#include "hpccompare/base/error.h"
#include "hpccompare/model/money.h"
#include "hpccompare/model/run.h"

/* What so many nodes are billed for a job of that length, with the price's overhead and steps. */
double billed_node_hours(const struct price *price, int nodes, double seconds);

/* The price's currency is copied, here and below. */
void run_set_price(struct run *run, const struct price *price);
struct price run_price(const struct run *run);

bool currency_equal(const char *a, const char *b); /* "usd" is "USD"; either may be NULL */
/* What a unit of the currency is worth in rates->currency; NaN if they do not say. rates may be
 * NULL. */
double exchange_worth(const struct exchange_rates *rates, const char *currency);

/* Each sets a run's node-hours and cost. */
void bill_node_hours(struct run *run, double node_hours);
void bill_run(struct run *run, const struct price *price, int64_t seconds);
void bill_worst_case(struct run *run, const struct price *price); /* it uses all its walltime */
void bill_nothing(struct run *run);                               /* it never got nodes */

/* Whether the scheduler reports more node time than the caps were asked about. */
bool bill_has_grown(const struct run *run);
/* How a job differs from its request, if that may change its bill; else NULL. The caller frees it.
 */
char *bill_describe_change(const struct run *run);

/* Today's price of a provider's nodes, in one queue and with one constraint. */
struct listed_price {
    char *provider;
    char *queue;
    char *constraint;
    int gpus_per_node;
    struct price price;
};

/* The prices in the providers' files today. Starts as {0}. */
struct price_list {
    struct listed_price *items;
    size_t count;
};

/* Copies the texts. A price that is unset is left out. */
void price_list_add(struct price_list *list, const char *provider, const char *queue,
                    const char *constraint, int gpus_per_node, const struct price *price);
/* That of the run's nodes, or NULL. list may be NULL. */
const struct price *price_list_find(const struct price_list *list, const struct run *run);
void price_list_release(struct price_list *list);

/* What one sweep or submit command may still spend. */
struct budget {
    const struct caps *caps;
    struct spending reserved;
};

/* When the period of the monthly cap began, or 0 if there is no such cap. */
int64_t caps_month_start(const struct caps *caps, int64_t now);
/* Adds a planned run's worst case to *wanted, unless the caps cannot tell what that is. resizer is
 * NULL, or a word of its request that hides its size. */
int caps_count_run(const struct caps *caps, const struct run *run, const char *resizer,
                   struct spending *wanted, struct error *err);
/* For a run that the budget has counted already. */
int caps_check_month(const struct caps *caps, struct spending this_month, struct spending wanted,
                     struct error *err);
/* Reserves what is wanted, unless it would pass a cap. Every refusal is ERROR_USAGE. */
int budget_reserve(struct budget *budget, struct spending this_month, struct spending wanted,
                   struct error *err);

#endif
