/* Alerts for a provider's requirements that a run fails or leaves unproven. */
#include <stdlib.h>

#include "alerts.h"
#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/report/gate.h"
#include "hpccompare/scheduler/scheduler.h"

enum {
    MOST_HOSTS_KEPT = 256
};

static struct alert alert_of_check(const struct run *run, const struct gate_check *check)
{
    struct alert alert = {
        .kind = EVENT_REQUIREMENT, .run = run->id, .is_unproven = check->status != GATE_FAIL};
    for (size_t i = 0; i < check->culprits.count && alert.hosts.count < MOST_HOSTS_KEPT; i++)
        culprit_add_hosts(&check->culprits.items[i], check->result, &alert.hosts);
    if (check->culprits.count == 0 && check->status == GATE_FAIL)
        alert.hosts = gate_check_where(check);
    return alert;
}

/* A run that failed has an event of its own, and leaves everything unproven. */
static void review_check(struct ledger *ledger, const struct run *run, const struct gate *gate,
                         const struct gate_site *site, const struct gate_check *check)
{
    const char *variant = site->key.variant, *text = check->requirement->text;
    const struct alert *open = ledger_find(ledger, run, EVENT_REQUIREMENT, variant, text);
    bool fails = check->status == GATE_FAIL;
    bool is_news = fails ? !open || open->is_unproven
                         : check->status == GATE_UNPROVEN && !open && run->state == RUN_COLLECTED;
    char *words = phrase_check(gate, site, check);
    if (open && check->status == GATE_PASS && open->run < run->id) {
        char *absent = alert_describe_absent(open, check->result);
        ledger_clear(ledger, open, run->id, xasprintf("%s is now met.%s %s", text, absent, words));
        free(absent);
    }
    if (is_news) {
        char *message = xasprintf("%s %s. %s", text, fails ? "is not met" : "is unproven", words);
        if (open)
            ledger->is_closed[open - ledger->open.items] = true;
        ledger_raise(ledger, alert_of_check(run, check), variant, text, message);
        ledger_announce(ledger, EVENT_REQUIREMENT, run, variant, text, message);
    }
    free(words);
}

static void clear_dropped(struct ledger *ledger, const struct run *run,
                          const struct gate_site *site)
{
    for (size_t i = 0; i < ledger->open.count; i++) {
        const struct alert *alert = &ledger->open.items[i];
        bool is_dropped = alert->kind == EVENT_REQUIREMENT &&
                          ledger_answers_for(ledger, run, alert) &&
                          text_equal(alert->variant, site->key.variant);
        for (size_t k = 0; k < site->requirements.count && is_dropped; k++)
            is_dropped = !text_equal(site->requirements.items[k].text, alert->subject);
        if (is_dropped)
            ledger_clear(ledger, alert, run->id,
                         xasprintf("%s is no longer required.", alert->subject));
    }
}

/* A requirement that no suite measures, as with a misspelt benchmark, would never be enforced. */
static int review_unasked(struct ledger *ledger, const struct run *run,
                          const struct gate_site *site, struct error *err)
{
    struct runs runs = {0};
    struct results results = {0};
    if (site->unasked.count == 0 || run->state != RUN_COLLECTED)
        return 0;
    int rc = gate_load_newest(ledger->sweep->store, run->provider, &runs, &results, err);
    struct gate all = gate_open(&runs, &results);
    struct gate_site *own = NULL;
    for (size_t i = 0; i < all.site_count; i++)
        if (series_key_same_set_up(&all.sites[i].key, &site->key))
            own = &all.sites[i];
    for (size_t i = 0; own && i < site->unasked.count && rc == 0; i++)
        rc = requirements_add(&own->requirements, site->unasked.items[i], err);
    all.skips_unmeasured = true;
    if (rc == 0)
        rc = gate_judge(&all, ledger->sweep->store, err);
    for (size_t i = 0; own && i < own->unasked.count; i++) {
        const char *text = own->unasked.items[i];
        events_take(
            &ledger->events,
            (struct event){xasprintf("%s:unmeasured:%s", run->provider, text), EVENT_REQUIREMENT,
                           xstrdup(run->provider), run->id,
                           xasprintf("%s is required, but no run has measured it. Mend its name, "
                                     "or sweep a suite that does.",
                                     text),
                           date_now()});
    }
    gate_release(&all);
    results_release(&results);
    runs_release(&runs);
    return rc < 0 && err->kind != ERROR_USAGE ? -1 : 0; /* A provider may have no results yet. */
}

int requirements_review(struct ledger *ledger, struct run *run, const struct results *results,
                        struct error *err)
{
    struct sweep *sweep = ledger->sweep;
    const struct runs runs = {run, 1};
    struct gate gate = gate_open_for_jobs(&runs, results);
    struct error broken;
    int rc = 0;
    for (size_t i = 0; i < gate.site_count && rc == 0; i++)
        rc = provider_add_requirements(scheduler_kinds, sweep->options->config_dir,
                                       &gate.sites[i].key, &gate.sites[i].requirements, &broken);
    if (rc < 0) {
        ledger_announce(ledger, EVENT_FAILURE, run, DEFAULT_VARIANT, "require",
                        xasprintf("no requirement was checked: %s", broken.text));
        gate_release(&gate);
        return 0;
    }
    rc = gate_judge(&gate, sweep->store, err);
    for (size_t i = 0; i < gate.site_count && rc == 0; i++) {
        const struct gate_site *site = &gate.sites[i];
        for (size_t k = 0; k < site->check_count; k++)
            review_check(ledger, run, &gate, site, &site->checks[k]);
        rc = review_unasked(ledger, run, site, err);
        clear_dropped(ledger, run, site);
    }
    gate_release(&gate);
    return rc;
}
