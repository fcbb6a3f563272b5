/* Doctor's checks in order: the connection, the scheduler and its queue, then the rehearsal. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/run/order.h"
#include "hpccompare/setup/discover.h"
#include "rehearsal.h"

static char *suggest_queues(const struct examination *exam, const struct queues *queues)
{
    struct strlist names = {0};
    for (size_t i = 0; i < queues->count; i++)
        if (queues->items[i].open && queue_holds(&queues->items[i], exam->fewest_nodes))
            strlist_add(&names, queues->items[i].name);
    char *joined = strlist_join(&names, ", ");
    char *fix = names.count
                    ? xasprintf("set 'queue' to an open one, which may cost more: %s", joined)
                    : xstrdup("no other queue is open and large enough; ask the site");
    free(joined);
    strlist_release(&names);
    return fix;
}

/* "a@server" is a, which PBS lists with its server. With no name, the default queue. */
static const struct queue *find_queue(const struct queues *queues, const char *name)
{
    size_t size = name ? strcspn(name, "@") : 0;
    for (size_t i = 0; i < queues->count; i++) {
        const struct queue *queue = &queues->items[i];
        if (name ? strcspn(queue->name, "@") == size && strncmp(queue->name, name, size) == 0
                 : queue->is_default)
            return queue;
    }
    return NULL;
}

static bool allows_walltime(const struct queue *queue, int64_t walltime_s)
{
    return queue->max_walltime_s < 0 || walltime_s <= queue->max_walltime_s;
}

/* A job for "a,b" runs in either. If none can take it, the first tells why. */
static const struct queue *choose_queue(const struct examination *exam, const struct queues *queues)
{
    struct strlist names = strlist_split(run_queue_used(exam->run), ",");
    const struct queue *chosen = find_queue(queues, names.count ? names.items[0] : NULL);
    for (size_t i = 0; i < names.count; i++) {
        const struct queue *queue = find_queue(queues, names.items[i]);
        if (queue && queue->open && queue_holds(queue, exam->fewest_nodes) &&
            allows_walltime(queue, exam->longest_s)) {
            chosen = queue;
            break;
        }
    }
    strlist_release(&names);
    return chosen;
}

static const char *suggest_less_walltime(const struct examination *exam)
{
    if (exam->longest_s > exam->run->walltime_s)
        return "lower the time that the template asks for";
    if (exam->run->walltime_s > exam->provider->walltime_s)
        return "lower the suite's 'launches' or 'limit_seconds', or set another 'queue'";
    return "lower 'walltime'";
}

static void check_limits(struct examination *exam, const struct queue *queue, const char *others)
{
    char *state = queue_describe(queue);
    if (!queue->open)
        checks_add(exam->checks, "queue", CHECK_FAILED, others, "'%s' is %s", queue->name, state);
    else if (!queue_holds(queue, exam->fewest_nodes))
        checks_add(exam->checks, "queue", CHECK_FAILED,
                   exam->fewest_nodes > exam->run->nodes
                       ? "lower the number of nodes that the template asks for"
                       : others,
                   "'%s' cannot give a job %d nodes: %s", queue->name, exam->fewest_nodes, state);
    else if (!allows_walltime(queue, exam->longest_s))
        checks_add(exam->checks, "queue", CHECK_FAILED, suggest_less_walltime(exam),
                   "'%s' allows a job %s, and this one asks for %s", queue->name,
                   duration_format(queue->max_walltime_s).text,
                   duration_format(exam->longest_s).text);
    else
        checks_add(exam->checks, "queue", CHECK_OK, NULL, "'%s' is %s", queue->name, state);
    free(state);
}

static bool is_pattern(const char *name)
{
    return name[0] == '@' || strpbrk(name, "*?[");
}

/* One unknown name in a list gets the whole job refused. The caller frees it. */
static char *find_unknown_queue(const char *list, const struct queues *queues)
{
    struct strlist names = strlist_split(list, ",");
    char *unknown = NULL;
    for (size_t i = 0; i < names.count && !unknown; i++)
        if (!is_pattern(names.items[i]) && !find_queue(queues, names.items[i]))
            unknown = xstrdup(names.items[i]);
    strlist_release(&names);
    return unknown;
}

static void check_queue(struct examination *exam, const struct queues *queues,
                        const struct strlist *survey)
{
    const char *name = run_queue_used(exam->run);
    const struct queue *queue = choose_queue(exam, queues);
    char *others = suggest_queues(exam, queues);
    char *unknown = find_unknown_queue(name, queues);
    if (unknown)
        checks_add(exam->checks, "queue", CHECK_FAILED, others, "the scheduler lists no queue '%s'",
                   unknown);
    else if (queue)
        check_limits(exam, queue, others);
    else if (name)
        checks_add(exam->checks, "queue", CHECK_WARNING, NULL,
                   "'%s' leaves the queue to the scheduler, so its limits are unchecked", name);
    else
        checks_add(exam->checks, "queue", CHECK_WARNING, others,
                   "none is named or known to be the default, so its limits are unchecked");
    free(unknown);
    free(others);
    const struct placement_question question = {exam->provider, exam->run->nodes, queue, survey};
    if (exam->site.scheduler->check_placement)
        exam->site.scheduler->check_placement(&question, exam->checks);
}

/* One dialect takes another's request without a word, and runs it on one CPU. */
static bool is_right_kind(struct examination *exam, const struct discovery *found)
{
    const struct scheduler *named = exam->site.scheduler;
    if (found->scheduler == named || found->scheduler == &scheduler_none)
        return true;
    char *fix = xasprintf("set 'scheduler' to \"%s\"", found->scheduler->kind.name);
    checks_add(exam->checks, "scheduler", named->kind.uses_hosts ? CHECK_WARNING : CHECK_FAILED,
               fix, "the provider says %s, but %s has %s (%s)", named->kind.name,
               text_or(found->host, "the host"), found->scheduler->kind.name, found->version);
    free(fix);
    return false;
}

static bool check_answer(struct examination *exam, const struct discovery *found,
                         struct queues *queues)
{
    struct site *site = &exam->site;
    struct error err;
    if (site->scheduler->list_queues(site, queues, &err) < 0) {
        checks_add_error(
            exam->checks, "scheduler", &err,
            text_or(site->scheduler->fix_if_silent,
                    "if its commands need a module or a PATH, add that to 'login_setup'"));
        return false;
    }
    checks_add(exam->checks, "scheduler", CHECK_OK, NULL, "%s answers (%s)",
               site->scheduler->kind.name,
               text_or(site->api_version, text_or(found->version, "version unknown")));
    return true;
}

static void check_found(struct examination *exam, const struct discovery *found)
{
    const struct scheduler_kind *kind = exam->provider->scheduler;
    struct queues queues = {0};
    bool right = kind->uses_rest || is_right_kind(exam, found);
    if (kind->uses_hosts) {
        if (right)
            checks_add(exam->checks, "scheduler", CHECK_OK, NULL, "none; jobs start at once");
    } else if (right && check_answer(exam, found, &queues)) {
        size_t failures = checks_count(exam->checks, CHECK_FAILED);
        check_queue(exam, &queues, &found->survey);
        exam->queue_is_usable = checks_count(exam->checks, CHECK_FAILED) == failures;
    } else {
        checks_add(exam->checks, "queue", CHECK_SKIPPED, NULL, "it needs the scheduler");
    }
    queues_release(&queues);
}

static void check_scheduler(struct examination *exam)
{
    struct discovery found = {0};
    struct error err;
    if (exam->site.scheduler->check_access)
        exam->site.scheduler->check_access(exam->provider, exam->checks);
    if (!exam->provider->scheduler->uses_rest && discover_scheduler(&exam->site, &found, &err) < 0)
        checks_add_error(exam->checks, "scheduler", &err, "try again, or raise 'timeout_seconds'");
    else
        check_found(exam, &found);
    discovery_release(&found);
}

static bool check_connection(struct examination *exam)
{
    static const char *const dependents[] = {"scheduler", "queue",   "request", "modules",
                                             "compiler",  "workdir", "output"};
    const struct provider *provider = exam->provider;
    struct error err;
    if (transport_connect(exam->site.shell, &err) == 0) {
        checks_add(exam->checks, "connection", CHECK_OK, NULL, "%s%s",
                   provider->ssh ? "ssh to " : "this machine", text_or(provider->ssh, ""));
        return true;
    }
    char *fix = err.kind == ERROR_NEEDS_LOGIN ? xasprintf("hpccompare login %s", provider->name)
                : err.kind == ERROR_FAILED || !provider->ssh
                    ? xstrdup("correct 'login_setup' or your login profile")
                    : xasprintf("make 'ssh %s' work by hand", provider->ssh);
    checks_add_error(exam->checks, "connection", &err, fix);
    free(fix);
    for (size_t i = 0; i < COUNT_OF(dependents); i++)
        checks_add(exam->checks, dependents[i], CHECK_SKIPPED, NULL, "it needs the connection");
    return false;
}

int doctor_examine(const char *config_dir, const struct provider *provider, const char *suite_name,
                   bool may_prompt, struct checks *checks, struct error *err)
{
    struct orders orders = {0};
    struct suite suite;
    if (orders_add(&orders, config_dir, provider, suite_name, err) < 0 ||
        suite_load(config_dir, orders.items->run.suite, &suite, err) < 0) {
        orders_release(&orders);
        return -1;
    }
    struct examination exam = {.provider = provider,
                               .suite = &suite,
                               .run = &orders.items->run,
                               .script = orders.items->script,
                               .fewest_nodes = orders.items->fewest_nodes,
                               .longest_s = orders.items->longest_s,
                               .checks = checks};
    for (size_t i = 0; i < orders.items->warning_count; i++)
        checks_add(checks, "settings", CHECK_WARNING, orders.items->warnings[i].fix, "%s",
                   orders.items->warnings[i].text);
    /* A site that needs a person is seen as a nightly job would see it. */
    site_open(&exam.site, provider, may_prompt && provider->login != LOGIN_INTERACTIVE);
    if (!exam.site.shell) {
        check_scheduler(&exam);
        rehearse_without_shell(&exam);
    } else if (check_connection(&exam)) {
        check_scheduler(&exam);
        rehearse_on_login_node(&exam);
    }
    site_close(&exam.site);
    suite_release(&suite);
    orders_release(&orders);
    return 0;
}
