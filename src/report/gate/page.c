/* A gate as one page for the vendor: each check, its evidence, and the means to repeat it. */
#include <inttypes.h>
#include <math.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "../html/html.h"
#include "hpccompare/base/clock.h"
#include "hpccompare/base/embedded.h"
#include "hpccompare/base/gzip.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/shell.h"
#include "hpccompare/base/template.h"
#include "words.h"

enum {
    MOST_CULPRITS_LISTED = 500
};

static void put_culprits(FILE *out, const struct gate_check *check)
{
    const struct culprits *culprits = &check->culprits;
    struct grid grid = {0};
    for (size_t i = 0; i < culprits->count && i < MOST_CULPRITS_LISTED; i++) {
        const struct culprit *culprit = &culprits->items[i];
        grid_add_line(&grid, NULL);
        grid_put(&grid, (struct column){"At fault", .kind = COLUMN_NAME},
                 cell_take(phrase_culprit(check->result, culprit)));
        grid_put(&grid, (struct column){"What", .kind = COLUMN_TEXT},
                 cell_text(culprit->other_host < 0 ? "the node" : "the link"));
        grid_put(&grid, (struct column){.title = "Worst figure"},
                 cell_take(check_amount(check, culprit->worst)));
    }
    html_grid(out, NULL, grid);
    if (culprits->count > MOST_CULPRITS_LISTED)
        markup(out, "<p class=\"intro\">The worst %d of %zu.</p>", MOST_CULPRITS_LISTED,
               culprits->count);
}

/* A node at fault stands for its pairs. Without one, the links at fault are those pairs already. */
static void put_failed_pairs(FILE *out, const struct gate_check *check)
{
    if (check->failed_pair_count == 0 || check->culprits.count == 0 ||
        check->culprits.items->other_host >= 0)
        return;
    struct grid grid = {0};
    for (size_t i = 0; i < check->failed_pair_count; i++) {
        const struct pair *pair = check->failed_pairs[i];
        const struct culprit link = {pair->host_a, pair->host_b,
                                     pair_figure(pair, check->requirement->metric)};
        grid_add_line(&grid, NULL);
        grid_put(&grid, (struct column){"Failing pair", .kind = COLUMN_NAME},
                 cell_take(phrase_culprit(check->result, &link)));
        grid_put(&grid, (struct column){.title = "Measured alone"},
                 cell_take(check_amount(check, link.worst)));
    }
    html_grid(out, NULL, grid);
    if (check->missed > check->failed_pair_count)
        markup(out, "<p class=\"intro\">The worst %zu of %zu failing pairs.</p>",
               check->failed_pair_count, check->missed);
}

static void put_site(FILE *out, const struct gate *gate, const struct gate_site *site)
{
    char *name = gate_site_name(site);
    markup(out, "<section><h2>%s</h2>\n", name);
    html_grid(out, NULL, grid_of_checks(site));
    for (size_t i = 0; i < site->check_count; i++) {
        const struct gate_check *check = &site->checks[i];
        if (!check_needs_words(check))
            continue;
        char *words = phrase_check(gate, site, check);
        markup(out, "<div class=\"card\"><h3><code>%s</code><small>%s</small></h3><p>%s</p>",
               check->requirement->text, gate_status_names[check->status], words);
        put_culprits(out, check);
        put_failed_pairs(out, check);
        fputs("</div>\n", out);
        free(words);
    }
    fputs("</section>\n", out);
    free(name);
}

static bool decides_a_check(const struct gate *gate, const struct result *result)
{
    for (size_t i = 0; i < gate->site_count; i++)
        for (size_t k = 0; k < gate->sites[i].check_count; k++)
            if (gate->sites[i].checks[k].result == result)
                return true;
    return false;
}

static void put_evidence(FILE *out, const struct result *result)
{
    const struct node_facts *facts = hosts_facts(&result->hosts);
    struct strlist hosts = hosts_names(&result->hosts);
    char *verdict = phrase_verdict(result), *names = strlist_join(&hosts, ", ");
    const char *const rows[][2] = {{"Verdict", verdict},
                                   {"Nodes", names},
                                   {"CPU", facts->cpu_model},
                                   {"GPU", result_gpu_model(result)},
                                   {"MPI", result->mpi_library},
                                   {"Command", result->program.command},
                                   {"Marked by hand", result->mark_reason}};
    markup(out, "<h3>Result %s<small>%s</small></h3><dl class=\"facts\">", result_id(result).text,
           result->key.benchmark);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!text_empty(rows[i][1]))
            markup(out, "<dt>%s<dd>%s", rows[i][0], rows[i][1]);
    fputs("</dl>", out);
    html_list(out, "proof", &result->proof);
    html_findings(out, &result->findings, NULL);
    free(names);
    free(verdict);
    strlist_release(&hosts);
}

static char *attachment_name(const struct run *run)
{
    return xasprintf("run-%" PRId64 ".out.gz", run->id);
}

static void put_attachment(FILE *out, const struct run *run, const struct bytes *output)
{
    char *line = gate_run_line(run), *name = attachment_name(run);
    markup(out, "<li>%s", line);
    if (output->data) {
        struct bytes packed = gzip_pack(output, GZIP_QUICK);
        unsigned char *base64 = xcalloc(packed.size / 3 + 2, 4);
        EVP_EncodeBlock(base64, (const unsigned char *)packed.data, (int)packed.size);
        markup(out, "<br><a download=\"%s\" ", name);
        fprintf(out, "href=\"data:application/gzip;base64,%s\">", (const char *)base64);
        markup(out, "Save its raw output, %s</a><small>SHA-256, unpacked: %s</small>", name,
               hash_sha256(output->data, output->size).hex);
        free(base64);
        bytes_release(&packed);
    }
    free(name);
    free(line);
}

/* Whoever gets the page lacks the baseline run, so the limit that it gave takes its place. */
static char *portable_requirement(const struct gate_check *check)
{
    const struct requirement *requirement = check->requirement;
    const struct metric *metric = requirement->metric;
    if (requirement->yardstick != YARDSTICK_RUN)
        return xstrdup(requirement->text);
    if (!check->result || isnan(check->limit))
        return NULL;
    char *size =
        requirement->size_bytes < 0 ? xstrdup("") : xasprintf("@%" PRId64, requirement->size_bytes);
    char *text =
        xasprintf("%s.%s%s%s%s%.9g %s", text_or(check->result->key.benchmark, ""), metric->name,
                  size, metric->higher_is_better ? ">" : "<", requirement->is_strict ? "" : "=",
                  check->limit, result_unit(check->result, metric));
    free(size);
    return text;
}

static void add_option(struct strlist *words, const char *name, char *value)
{
    if (value) {
        strlist_take(words, xasprintf("--%s", name));
        strlist_take(words, value);
    }
}

/* What a person has said of the run, which its output does not. */
static void add_declaration(struct strlist *words, const struct run *run)
{
    struct strlist settings = strlist_split(run->read_options, " ");
    add_option(words, "fabric", xstrdup(run->fabric));
    if (run->link_gbit > 0)
        add_option(words, "link-gbit", xasprintf("%g", run->link_gbit));
    if (run->placement == PLACEMENT_INTRA)
        add_option(words, "placement", xstrdup(placement_names[run->placement]));
    if (run->kind == RUN_IMPORT && run->nodes && !run->suite)
        add_option(words, "nodes", xasprintf("%d", run->nodes));
    for (size_t i = 0; i < settings.count; i++)
        strlist_take(words, xasprintf("--%s", settings.items[i]));
    strlist_release(&settings);
}

/* Repeats the site's checks that this run decides. */
static void put_command(FILE *out, const struct gate *gate, const struct gate_site *site,
                        const struct run *run)
{
    struct strlist required = {0}, words = {0};
    for (size_t i = 0; i < site->check_count; i++) {
        char *text = site->checks[i].run == run ? portable_requirement(&site->checks[i]) : NULL;
        if (text)
            strlist_take(&required, text);
    }
    strlist_take(&words, attachment_name(run));
    add_declaration(&words, run);
    if (run->suite)
        add_option(&words, "variant", xstrdup(site->key.variant));
    if (gate->allows_plausible)
        strlist_add(&words, "--allow-plausible");
    for (size_t i = 0; i < required.count; i++)
        add_option(&words, "require", xstrdup(required.items[i]));
    struct text command;
    shell_words(text_open(&command), &words);
    text_close(&command);
    if (required.count > 0)
        markup(out, "<pre>hpccompare check%s</pre>", command.data);
    free(command.data);
    strlist_release(&words);
    strlist_release(&required);
}

static void put_body(FILE *out, const struct gate_report *report)
{
    const struct gate *gate = report->gate;
    char *headline = gate_headline(gate);
    markup(
        out,
        "<div class=\"answer\"><p><strong>%s</strong>The worst pair or node decides each. A "
        "result that is suspect, missing or incomplete proves nothing, so it cannot pass.</div>\n",
        headline);
    free(headline);
    for (size_t i = 0; i < gate->site_count; i++)
        if (gate->sites[i].check_count > 0)
            put_site(out, gate, &gate->sites[i]);
    fputs("<section><h2>Check it yourself</h2><p class=\"intro\">The raw output is inside this "
          "page. The command reads it anew, and needs no cluster and no database.</p><ul>",
          out);
    for (size_t i = 0; i < gate->runs->count; i++) {
        put_attachment(out, &gate->runs->items[i], &report->outputs[i]);
        for (size_t k = 0; report->outputs[i].data && k < gate->site_count; k++)
            put_command(out, gate, &gate->sites[k], &gate->runs->items[i]);
    }
    fputs("</ul></section>\n<section><h2>Evidence</h2>", out);
    for (size_t i = 0; i < gate->results->count; i++)
        if (decides_a_check(gate, &gate->results->items[i]))
            put_evidence(out, &gate->results->items[i]);
    fputs("</section>\n", out);
}

int gate_write_html(FILE *out, const struct gate_report *report, struct error *err)
{
    const struct time_text day = date_format_day(report->generated_at);
    struct text body;
    put_body(text_open(&body), report);
    const struct template_value values[] = {
        {"style", embedded_find("reports/report.css")->data},
        {"version", HPCCOMPARE_VERSION},
        {"day", day.text},
        {"body", text_close(&body)},
    };
    int rc = template_expand(out, embedded_find("reports/gate.html")->data, values,
                             COUNT_OF(values), err);
    free(body.data);
    return rc;
}
