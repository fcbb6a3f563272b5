/* An order is a run and its script, made ready before anything leaves this machine. */
#ifndef HPCCOMPARE_RUN_ORDER_H
#define HPCCOMPARE_RUN_ORDER_H

#include <stddef.h>

#include "hpccompare/cost/cost.h"
#include "hpccompare/model/run.h"
#include "hpccompare/provider/config.h"
#include "hpccompare/provider/provider.h"
#include "hpccompare/store/store.h"

/* Where a job differs from what its provider seems to ask for. */
struct order_warning {
    char *text;
    const char *fix; /* NULL if the text says it all */
};

struct order {
    struct run run; /* planned, with its worst-case cost */
    char *script;
    char *resizer; /* a word of its request that makes its worst case unknown, or NULL */
    struct order_warning *warnings;
    size_t warning_count;
    int fewest_nodes; /* this and the next two are the run's, unless a template asks for more */
    int most_nodes;
    int64_t longest_s;
    int cores;         /* held in all; 0 if it takes whole nodes of unknown size */
    bool has_programs; /* its suite has a Command step */
};

struct orders {
    struct order *items;
    size_t count;
};

/* Counts the orders' worst case against the caps. A refusal is ERROR_USAGE, and counts nothing. */
int orders_reserve(struct store *store, const struct orders *orders, struct budget *budget,
                   struct error *err);

/* For a stored run that is about to be sent: the caps, or the spending, may have changed since.
 * Returns 1 if it may go, and the budget then counts it unless it is reserved there already; 0,
 * with the cause in err, if only this command's other jobs stand in its way; or -1. A refusal is
 * ERROR_USAGE. */
int order_check_again(struct store *store, const struct run *run, const struct provider *provider,
                      struct budget *budget, bool is_reserved, struct error *err);

/* Appends one order; suite may be NULL for the default. Every failure is ERROR_USAGE. */
int orders_add(struct orders *orders, const char *config_dir, const struct provider *provider,
               const char *suite, struct error *err);
/* The same, with the script of a bundle. It is never stored. */
int orders_add_bundle(struct orders *orders, const char *config_dir,
                      const struct provider *provider, const char *suite, struct error *err);
/* Makes a batch of the last count orders: each is sent that long after the one before has ended. */
void orders_space(struct orders *orders, size_t count, int64_t spacing_s);
/* Stores all of them or, as when they could pass a cap, none; and fills in their run ids. */
int orders_store(struct store *store, struct orders *orders, struct budget *budget,
                 struct error *err);
/* Gives a stored run's provider the queue that the run's template named, if any: that is where the
 * job must be looked for. */
int order_recall_queue(struct store *store, const struct run *run, struct provider *provider,
                       struct error *err);

void orders_release(struct orders *orders);

#endif
