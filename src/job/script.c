/* The job script and its preparation: the provider's settings, then the fragments in shell/. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/embedded.h"
#include "hpccompare/base/file.h"
#include "hpccompare/base/hash.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/shell.h"
#include "hpccompare/base/template.h"
#include "hpccompare/job/job.h"
#include "hpccompare/suite/suite.h"
#include "settings.h"

/* What {{folder}} becomes in a bundle, so that its use shows however it is spelt. */
#define NO_FOLDER "<no folder yet>"
#define BUNDLE_ENTRY "\nhc_bundle_main \"$@\""

enum {
    MAX_TEMPLATE_BYTES = 1 << 20,
    SITE_BENCHMARK_LIMIT_S = 120,
    BUILD_TIME_FACTOR = 5,
    VARIANT_START_S = 15, /* for its modules and set-up lines */
    VARIANT_BUILD_S = 45,
    END_RESERVE_S = 6, /* The job's end gets these seconds, and a tenth of the walltime. */
    END_RESERVE_PARTS = 10,
    SITE_BENCHMARK_PARTS = 4, /* It gets a quarter of a variant's time. */
};

static bool builds_in_job(const struct provider *provider)
{
    return provider->build == BUILD_IN_JOB;
}

void job_write_fragment(FILE *out, const char *name)
{
    char *path = xasprintf("src/job/shell/%s.sh", name);
    const char *text = embedded_find(path)->data;
    fputs(strchr(text, '\n'), out); /* The first line is for shellcheck. */
    free(path);
}

void job_write_hosts(FILE *out, const struct provider *provider, int wanted)
{
    struct strlist names = {0}, slots = {0};
    for (size_t i = 0; i < provider->hosts.count; i++) {
        struct strlist fields = strlist_fields(provider->hosts.items[i], ':');
        strlist_add(&names, fields.items[0]);
        strlist_add(&slots, fields.count > 1 ? fields.items[1] : "");
        strlist_release(&fields);
    }
    fputs("hc_names=(", out);
    shell_words(out, &names);
    fputs(" )\nhc_slots=(", out);
    shell_words(out, &slots);
    fprintf(out, " )\nhc_wanted=%d\nhc_use_head_node=%s\n", wanted,
            provider->use_head_node ? "yes" : "");
    job_write_fragment(out, "hosts");
    strlist_release(&names);
    strlist_release(&slots);
}

int64_t job_build_limit_ms(const struct provider *provider)
{
    return (int64_t)provider->timeout_seconds * 1000 * BUILD_TIME_FACTOR;
}

static int64_t end_reserve_s(int64_t walltime_s)
{
    int64_t reserve_s = walltime_s / END_RESERVE_PARTS + END_RESERVE_S;
    return reserve_s < walltime_s / 2 ? reserve_s : walltime_s / 2;
}

int64_t job_walltime_s(const struct provider *provider, const struct launch_plan *plan)
{
    if (plan->reserved_s == 0 && !plan->uses_all_cores)
        return provider->walltime_s;
    double variant_s = (double)plan->longest_s + VARIANT_START_S;
    if (builds_in_job(provider))
        variant_s += VARIANT_BUILD_S;
    for (size_t i = 0; i < provider->variant_count; i++)
        if (provider->variants[i].site_tool != TOOL_UNKNOWN) {
            variant_s /= 1 - 1.0 / SITE_BENCHMARK_PARTS;
            break;
        }
    double job_s = (variant_s * (double)provider->variant_count + END_RESERVE_S) /
                   (1 - 1.0 / END_RESERVE_PARTS);
    int64_t needed_s = (int64_t)ceil(job_s / SECONDS_PER_MINUTE) * SECONDS_PER_MINUTE;
    return needed_s > provider->walltime_s ? needed_s : provider->walltime_s;
}

void job_write_programs(FILE *out, const struct provider *provider, const struct suite *suite)
{
    write_programs(out, provider, suite);
    job_write_fragment(out, "program");
}

/* hc_source_hash, and hc_write_sources, which leaves the probe's files in the current folder. */
static void write_sources(FILE *out)
{
    struct text text;
    FILE *lines = text_open(&text);
    for (const struct embedded_file *file = NULL; (file = embedded_next("src/probe", file));) {
        fputs("    printf %s ", lines);
        shell_word(lines, file->data);
        fprintf(lines, " >%s || return\n", embedded_name(file));
    }
    char *commands = text_close(&text);
    fprintf(out, "\nhc_source_hash=%s\nhc_write_sources() {\n%s}\n",
            hash_sha256(commands, text.size).hex, commands);
    free(commands);
}

/* Someone who measures the machine in front of them has no login node to keep clear of. */
static bool has_login_node(const struct provider *provider)
{
    return provider->ssh || !provider->scheduler->uses_hosts || provider->hosts.count > 0;
}

char *job_preparation(const struct provider *provider)
{
    struct text text;
    FILE *out = text_open(&text);
    job_write_fragment(out, "prepare");
    if (has_login_node(provider))
        fputs("hc_note_login_node\n", out);
    if (!builds_in_job(provider)) {
        write_variants(out, provider);
        write_sources(out);
        job_write_fragment(out, "build");
        fputs("hc_prepare\n", out);
    }
    return text_close(&text);
}

static char *folder_word(const struct job *job)
{
    struct text text;
    FILE *out = text_open(&text);
    shell_path(out, job->provider->workdir);
    fputc('/', out);
    shell_word(out, job->token);
    return text_close(&text);
}

/* Opens a line of the plan. */
static void write_part(FILE *out, const struct suite_part *part)
{
    fputs("    ", out);
    if (part->name)
        fprintf(out, "hc_part=%s hc_part_hash=%s ", part->name, part->hash.hex);
}

static void write_plan(FILE *out, const struct launch_plan *plan, const struct suite *suite)
{
    fputs("\n# benchmark, placement, nodes, ranks a node, time limit, the probe's arguments\n"
          "hc_plan() {\n",
          out);
    for (size_t i = 0; i < plan->count; i++) {
        const struct planned_launch *launch = &plan->launches[i];
        write_part(out, &launch->step->part);
        if (launch->step->command)
            fprintf(out, "hc_launch_program %td", launch->step - suite->steps);
        else
            fputs("hc_launch", out);
        fprintf(out, " %s %s %d ", launch->benchmark, placement_names[launch->placement],
                launch->nodes);
        if (launch->ranks_per_node == ALL_CORES)
            fputs("all", out);
        else
            fprintf(out, "%d", launch->ranks_per_node);
        fprintf(out, " %d", launch->time_limit_s);
        shell_words(out, &launch->arguments);
        fputc('\n', out);
    }
    fputs("}\n", out);
}

static const struct suite_step *find_pingpong(const struct launch_plan *plan,
                                              enum placement placement)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->launches[i].placement == placement &&
            text_equal(plan->launches[i].benchmark, "PingPong"))
            return plan->launches[i].step;
    return NULL;
}

/* A site's benchmark runs once wherever the suite has a ping-pong to compare it with. */
static void write_site_plan(FILE *out, const struct launch_plan *plan)
{
    fputs("\nhc_site_plan() {\n    :\n", out);
    for (enum placement placement = PLACEMENT_INTER; placement <= PLACEMENT_INTRA; placement++) {
        const struct suite_step *step = find_pingpong(plan, placement);
        if (!step)
            continue;
        write_part(out, &step->part);
        fprintf(out, "hc_launch PingPong %s %s %d\n", placement_names[placement],
                placement == PLACEMENT_INTER ? "2 1" : "1 2", SITE_BENCHMARK_LIMIT_S);
    }
    fputs("}\n", out);
}

static void write_settings(FILE *out, const struct job *job)
{
    if (!job->is_bundle) {
        char *folder = folder_word(job);
        fprintf(out, "hc_folder=%s\n", folder);
        free(folder);
        write_setting(out, "token", job->token);
    }
    fprintf(out, "hc_walltime_s=%" PRId64 "\nhc_budget_s=%" PRId64 "\n", job->walltime_s,
            job->plan->budget_s);
    fprintf(out, "hc_reserve_s=%" PRId64 "\nhc_site_parts=%d\n", end_reserve_s(job->walltime_s),
            SITE_BENCHMARK_PARTS);
    fprintf(out, "hc_core_limit=%d\n", provider_core_limit(job->provider));
    write_setting(out, "scheduler", job->provider->scheduler->name);
    write_setting(out, "suite", job->suite->name);
    write_setting(out, "suite_hash", job->suite->hash.hex);
    write_setting(out, "build_in_job", builds_in_job(job->provider) ? "yes" : NULL);
    bool owns_nodes = job->provider->exclusive && !job->provider->scheduler->uses_hosts;
    write_setting(out, "owns_nodes", owns_nodes ? "yes" : NULL);
}

/* With no scheduler, a bundle brings the supervisor that 'submit' would start. */
static void write_bundle_parts(FILE *out, const struct job *job)
{
    if (job->provider->scheduler->uses_hosts) {
        job_write_fragment(out, "prepare");
        job_write_hosts(out, job->provider, job->nodes);
        job_write_fragment(out, "supervisor");
    }
    job_write_fragment(out, "bundle");
}

static char *body(const struct job *job)
{
    static const char *const fragments[] = {"process",  "receipt", "build",
                                            "launcher", "variant", "main"};
    struct text text;
    FILE *out = text_open(&text);
    write_settings(out, job);
    write_variants(out, job->provider);
    write_plan(out, job->plan, job->suite);
    write_site_plan(out, job->plan);
    for (size_t i = 0; i < COUNT_OF(fragments); i++)
        job_write_fragment(out, fragments[i]);
    if (job->is_bundle)
        write_bundle_parts(out, job);
    if (job->plan->has_programs) {
        job_write_programs(out, job->provider, job->suite);
        write_inputs(out, job->suite);
    }
    if (builds_in_job(job->provider))
        write_sources(out);
    fputs(job->is_bundle ? BUNDLE_ENTRY : "\nhc_main", out);
    return text_close(&text);
}

static char *template_name(const struct provider *provider)
{
    if (provider->template_name)
        return xstrdup(provider->template_name);
    return xasprintf("%s.sh.in", provider->scheduler->name);
}

static int read_template(const char *config_dir, const char *name, struct bytes *template,
                         struct error *err)
{
    char *own_path = xasprintf("%s/templates/%s", text_or(config_dir, "."), name);
    char *built_in_path = xasprintf("providers/templates/%s", name);
    const struct embedded_file *built_in = embedded_find(built_in_path);
    int rc = 0;
    if (config_dir && file_exists(own_path))
        rc = file_read(own_path, MAX_TEMPLATE_BYTES, template, err);
    else if (built_in)
        *template = bytes_copy(built_in->data, built_in->size);
    else
        rc = error_set(err, ERROR_USAGE, "there is no file '%s'", own_path);
    free(own_path);
    free(built_in_path);
    return rc;
}

/* An editor's byte order mark or CRLF would break the script on the cluster, after the wait. */
static void normalise(char *text)
{
    const char *from = text_starts(text, "\xef\xbb\xbf") ? text + 3 : text;
    for (; *from; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *text++ = *from;
    *text = '\0';
}

static int expand(FILE *out, const char *template, const struct job *job, const char *body_text,
                  struct error *err)
{
    const struct provider *provider = job->provider;
    struct {
        const char *name;
        char *text;
    } owned[] = {
        {"directives", text_trim(xstrdup(text_or(job->directives, "")))},
        {"name", shell_quoted(job->token)},
        {"provider", shell_quoted(provider->name)},
        {"nodes", xasprintf("%d", job->nodes)},
        {"ranks_per_node", xasprintf("%d", job->plan->ranks_per_node)},
        {"gpus_per_node", xasprintf("%d", provider->gpus_per_node)},
        {"walltime", xstrdup(duration_format_clock(job->walltime_s).text)},
        {"walltime_seconds", xasprintf("%" PRId64, job->walltime_s)},
        {"queue", shell_quoted(text_or(provider->queue, ""))},
        {"account", shell_quoted(text_or(provider->account, ""))},
        {"constraint", shell_quoted(text_or(provider->constraint, ""))},
        {"parallel_environment", shell_quoted(text_or(provider->parallel_environment, ""))},
        {"folder", job->is_bundle ? xstrdup(NO_FOLDER) : folder_word(job)},
    };
    struct template_value values[COUNT_OF(owned) + 1] = {{"body", body_text}};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        values[i + 1] = (struct template_value){owned[i].name, owned[i].text};
    int rc = template_expand(out, template, values, COUNT_OF(values), err);
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i].text);
    return rc;
}

static int fill_template(char *template, const struct job *job, char **script, struct error *err)
{
    normalise(template);
    struct text text;
    char *body_text = body(job);
    int rc = expand(text_open(&text), template, job, body_text, err);
    *script = text_close(&text);
    if (rc == 0 && !text_starts(*script, "#!"))
        rc = error_set(err, ERROR_USAGE, "its first line must be '#!/bin/bash'");
    if (rc == 0 && !strstr(*script, body_text))
        rc = error_set(err, ERROR_USAGE, "it has no {{body}}, so the job would measure nothing");
    if (rc == 0 && job->is_bundle && strstr(*script, NO_FOLDER))
        rc = error_set(err, ERROR_USAGE,
                       "it uses {{folder}}, but a bundle's folder is made only when it runs");
    free(body_text);
    return rc;
}

int job_script(const struct job *job, char **script, struct error *err)
{
    char *name = template_name(job->provider);
    struct bytes template = {0};
    char nothing[] = "";
    *script = NULL;
    int rc = read_template(job->config_dir, name, &template, err);
    if (rc == 0)
        rc = fill_template(template.data ? template.data : nothing, job, script, err);
    if (rc < 0) {
        error_record_context(err, "cannot use template '%s'", name);
        err->kind = ERROR_USAGE;
        free(*script);
        *script = NULL;
    }
    bytes_release(&template);
    free(name);
    return rc;
}

bool job_is_bundle_script(const char *text)
{
    return strstr(text, BUNDLE_ENTRY) != NULL;
}
