/* Why: what changed with a lasting change, and why a result or a provider is not ranked. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/json.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/report/phrases.h"

/* Both hold a name a line. NULL if the other has them all. */
static char *hosts_only_in(const char *lines, const char *other_lines)
{
    struct strlist hosts = strlist_split(lines, "\n"), others = strlist_split(other_lines, "\n");
    struct strlist own = {0};
    for (size_t i = 0; i < hosts.count; i++)
        if (!strlist_has(&others, hosts.items[i]))
            strlist_add(&own, hosts.items[i]);
    char *words = own.count ? strlist_in_words(&own, 4) : NULL;
    strlist_release(&own);
    strlist_release(&others);
    strlist_release(&hosts);
    return words;
}

static void add_differing_keys(struct strlist *keys, const cJSON *one, const cJSON *other)
{
    for (const cJSON *item = cJSON_IsObject(one) ? one->child : NULL; item; item = item->next)
        if (!cJSON_Compare(item, cJSON_GetObjectItemCaseSensitive(other, item->string), true))
            strlist_add_unique(keys, item->string);
}

/* Names only: values such as "env" may be private, and reports are passed on. */
static char *provider_file_change(const char *before, const char *after)
{
    cJSON *old = cJSON_Parse(before), *new = cJSON_Parse(after);
    struct strlist keys = {0};
    add_differing_keys(&keys, old, new);
    add_differing_keys(&keys, new, old);
    char *list = strlist_in_words(&keys, 6);
    char *text = xasprintf("provider file: %s", text_or(list, "edited"));
    free(list);
    strlist_release(&keys);
    cJSON_Delete(old);
    cJSON_Delete(new);
    return text;
}

static char *describe_setting(const struct setting_change *change)
{
    static const char *const titles[SETTING_COUNT] = {
        [SETTING_MPI] = "MPI",
        [SETTING_KERNEL] = "kernel",
        [SETTING_CPU] = "CPU model",
        [SETTING_GPU] = "GPU model",
        [SETTING_INSTANCE] = "instance type",
        [SETTING_FABRIC] = "fabric",
        [SETTING_NODE_KERNELS] = "the probe's kernels",
        [SETTING_RANKS] = "cores in use",
    };
    if (change->setting == SETTING_DESTINATION)
        return provider_file_change(change->before, change->after);
    if (change->setting == SETTING_SUITE_HASH)
        return xstrdup("the suite's definition");
    if (change->setting != SETTING_HOSTS)
        return xasprintf("%s: %s to %s", titles[change->setting], change->before, change->after);
    char *before = hosts_only_in(change->before, change->after);
    char *after = hosts_only_in(change->after, change->before);
    char *text = NULL;
    if (before && after)
        text = xasprintf("nodes: %s to %s", before, after);
    else
        text = xasprintf("nodes: %s %s", before ? "without" : "with", text_or(before, after));
    free(before);
    free(after);
    return text;
}

struct strlist phrase_also_changed(const struct change *change)
{
    struct strlist list = {0};
    for (size_t i = 0; i < change->also_changed_count; i++)
        strlist_take(&list, describe_setting(&change->also_changed[i]));
    return list;
}

static char *subject_of(const struct ranked_row *row)
{
    return series_is_ranked(&row->key) ? xstrdup(row->label) : phrase_series(&row->newest);
}

char *phrase_change(const struct change *change)
{
    const struct ranked_row *row = change->row;
    char *subject = subject_of(row);
    struct strlist settings = phrase_also_changed(change);
    char *others = strlist_join(&settings, "; ");
    char *sentence =
        xasprintf("%s: %s %s %s on %s, from %s to %s %s. %s%s.", subject, change->metric->title,
                  change->after > change->before ? "rose" : "fell",
                  format_percent(fabs(change->after / change->before - 1)).text,
                  date_format_day(change->date).text, format_number(change->before).text,
                  format_number(change->after).text, result_unit(&row->newest, change->metric),
                  *others ? "Also changed then: " : "Nothing else on record changed then", others);
    free(others);
    free(subject);
    strlist_release(&settings);
    return sentence;
}

char *phrase_collapse(const struct change *collapse)
{
    const struct ranked_row *row = collapse->row;
    char *subject = subject_of(row);
    char *sentence = xasprintf(
        "%s: %s collapsed on %s, from the usual %s to %s %s.", subject, collapse->metric->title,
        date_format_day(collapse->date).text, format_number(collapse->before).text,
        format_number(collapse->after).text, result_unit(&row->newest, collapse->metric));
    free(subject);
    return sentence;
}

/* A collapse also ends by becoming the usual, or when the runs before it are left out. */
char *phrase_collapse_end(const struct ranked_row *row, const struct metric *metric,
                          int64_t began_in)
{
    const struct collapse_end end = row_collapse_end(row, metric, began_in);
    char *subject = subject_of(row);
    struct text text;
    FILE *out = text_open(&text);
    fprintf(out, "%s: %s ", subject, metric->title);
    if (!end.has_recovered && !isnan(end.usual))
        fprintf(out, "has not recovered in %zu run%s, but ", end.runs, text_plural(end.runs));
    fprintf(out, "no longer counts as collapsed. It is now %s %s, and ",
            format_number(end.now).text, result_unit(&row->newest, metric));
    if (isnan(end.usual))
        fprintf(out, "the runs before run %" PRId64 " are left out.", began_in);
    else
        fprintf(out, "was usually %s before run %" PRId64 ".", format_number(end.usual).text,
                began_in);
    free(subject);
    return text_close(&text);
}

char *phrase_group_ids(const struct datum_group *group)
{
    struct strlist ids = {0};
    for (size_t i = 0; i < group->count; i++)
        strlist_add(&ids, result_id_at(group->data[i].run, group->data[i].position).text);
    char *list = strlist_in_words(&ids, 3);
    char *words = xasprintf("result%s %s", text_plural(ids.count), list);
    free(list);
    strlist_release(&ids);
    return words;
}

char *phrase_groups(const struct pooled_figure *figure)
{
    struct strlist groups = {0};
    for (size_t i = 0; i < figure->group_count; i++) {
        const struct datum_group *group = &figure->groups[i];
        char *ids = phrase_group_ids(group);
        strlist_take(&groups,
                     xasprintf("%s %s (%s)", format_number(group->value).text, figure->unit, ids));
        free(ids);
    }
    char *text = strlist_in_words(&groups, 4);
    strlist_release(&groups);
    return text;
}

char *phrase_neighbour(const struct ranked_row *row)
{
    const struct neighbour *neighbour = &row->misplaced_neighbour;
    return xasprintf("result %s, from the same %s, seems to have run on one node",
                     result_id_at(neighbour->run, neighbour->position).text,
                     neighbour->same_file ? "file" : "folder");
}

char *phrase_other_set_up(const struct ranked_row *row)
{
    struct strlist parts = {0};
    for (enum set_up_trait trait = 0; trait < SET_UP_TRAITS; trait++) {
        if (!set_ups_differ_in(&row->set_up, &row->other_set_up, trait))
            continue;
        if (trait == SET_UP_DESTINATION) /* Reports are passed on. */
            strlist_add(&parts, "another destination");
        else
            strlist_take(&parts,
                         xasprintf("%s %s, not %s", set_up_titles[trait],
                                   row->other_set_up.traits[trait], row->set_up.traits[trait]));
    }
    char *text = strlist_join(&parts, "; ");
    strlist_release(&parts);
    return text;
}

char *phrase_exclusion(const struct exclusion *exclusion)
{
    const struct result *result = &exclusion->newest;
    const struct finding *gravest = findings_gravest(&result->findings);
    if (result->mark == MARK_EXCLUDE)
        return xasprintf("Excluded by hand: %s", result->mark_reason);
    return xstrdup(gravest ? gravest->message : verdict_names[result->verdict]);
}

/* NULL if none of its results is left out. */
static char *why_left_out(const struct comparison *comparison, const char *provider,
                          bool only_ranked)
{
    struct strlist reasons = {0};
    size_t count = 0;
    for (size_t i = 0; i < comparison->excluded_count; i++) {
        const struct result *result = &comparison->excluded[i].newest;
        if (!text_equal(result->key.provider, provider) ||
            (only_ranked && !series_is_ranked(&result->key)))
            continue;
        count += comparison->excluded[i].ids.count;
        if (result->mark == MARK_EXCLUDE)
            strlist_add_unique(&reasons, "by hand");
        for (size_t j = 0; j < result->findings.count && result->mark != MARK_EXCLUDE; j++)
            if (result->findings.items[j].severity > SEVERITY_NOTE)
                strlist_add_unique(&reasons, rule_names[result->findings.items[j].rule]);
    }
    const char *kind = only_ranked ? "inter-node " : "";
    char *list = strlist_join(&reasons, ", "), *why = NULL;
    if (count == 1)
        why = xasprintf("its only %sresult is left out (%s)", kind, list);
    else if (count > 1)
        why = xasprintf("all %zu of its %sresults are left out (%s)", count, kind, list);
    free(list);
    strlist_release(&reasons);
    return why;
}

static char *why_by_results(const struct comparison *comparison, const char *provider)
{
    char *why = why_left_out(comparison, provider, true);
    if (why)
        return why;
    if (table_has_provider(&comparison->same_node, provider))
        return xstrdup("its ping-pong results are all from within one node");
    for (size_t i = 0; i < comparison->other_count; i++)
        if (table_has_provider(&comparison->others[i], provider))
            return xstrdup(
                "it has other results, and none of ping-pong between two nodes' host memory");
    return why_left_out(comparison, provider, false);
}

const char *phrase_unranked_title(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->unranked_count; i++)
        for (size_t k = 0; k < comparison->other_count; k++)
            if (table_has_provider(&comparison->others[k], comparison->unranked[i].provider))
                return "Unranked by the ping-pong";
    return "Unranked";
}

char *phrase_unranked(const struct comparison *comparison, const struct unranked *unranked)
{
    const struct run *run = &unranked->newest_run;
    if (!run->id)
        return xstrdup(comparison->since || comparison->until
                           ? "none of its runs is dated within that period"
                           : "this version can read none of its runs");
    if (unranked->has_unreadable)
        return xstrdup("it has results that only a newer hpccompare can read");
    char *why = why_by_results(comparison, unranked->provider);
    if (why)
        return why;
    if (unranked->repeats)
        return xasprintf("its results repeat those of %s, and count there", unranked->repeats);
    return xasprintf("it has no results; run %" PRId64 " is %s%s%s", run->id,
                     run_state_names[run->state], text_empty(run->detail) ? "" : ": ",
                     text_or(run->detail, ""));
}
