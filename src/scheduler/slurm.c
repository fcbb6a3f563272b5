/* Slurm through sbatch, squeue, scancel and sinfo. */
#include "slurm.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "hpccompare/base/clock.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/shell.h"

/* sbatch splits a directive at spaces, and honours quotes and backslashes. */
static void write_value(FILE *out, const char *value)
{
    bool plain = !strpbrk(value, " \t\"'\\#");
    fputs(plain ? "" : "\"", out);
    for (; *value; value++)
        fprintf(out, strchr("\"\\", *value) ? "\\%c" : "%c", *value);
    fputs(plain ? "" : "\"", out);
}

static void write_directive(FILE *out, const char *option, const char *value)
{
    if (!value)
        return;
    fprintf(out, "#SBATCH --%s=", option);
    write_value(out, value);
    fputc('\n', out);
}

static const struct scheduler_option gres_option = {NULL, "--gres", "--gres", false};

static bool asks_for_gpus(const struct strlist *words)
{
    static const char *const options[] = {"--gpus", "-G", NULL};
    struct strlist resources = strlist_split(scheduler_option_value(&gres_option, words), ",");
    bool asks = false;
    for (size_t i = 0; i < resources.count; i++)
        asks |= text_equal(resources.items[i], "gpu") || text_starts(resources.items[i], "gpu:");
    for (size_t i = 0; i < words->count; i++)
        asks |= text_starts_any(words->items[i], options);
    strlist_release(&resources);
    return asks;
}

/* Unlike --gpus-per-node, --gres works with every select plugin. Steps inherit it, and every task
 * of a step sees all of its node's GPUs, of which nccl-tests picks one by the local rank. */
char *slurm_gpu_request(const struct provider *provider)
{
    if (provider->gpus_per_node == 0 || asks_for_gpus(&provider->scheduler_args))
        return NULL;
    const char *others = scheduler_option_value(&gres_option, &provider->scheduler_args);
    return xasprintf("%s%sgpu:%d", text_or(others, ""), others ? "," : "", provider->gpus_per_node);
}

static int write_directives(FILE *out, const struct provider *provider,
                            const struct job_request *request, struct error *err)
{
    (void)err;
    write_directive(out, "job-name", request->name);
    fprintf(out, "#SBATCH --nodes=%d\n#SBATCH --ntasks-per-node=%d\n", request->nodes,
            request->ranks_per_node);
    write_directive(out, "time", duration_format_clock(request->walltime_s).text);
    write_directive(out, "partition", provider->queue);
    write_directive(out, "account", provider->account);
    write_directive(out, "constraint", provider->constraint);
    if (provider->exclusive)
        fputs("#SBATCH --exclusive\n", out);
    for (size_t i = 0; i < provider->scheduler_args.count; i++) {
        fputs(i == 0 ? "#SBATCH " : " ", out);
        write_value(out, provider->scheduler_args.items[i]);
    }
    fputs(provider->scheduler_args.count > 0 ? "\n" : "", out);
    char *gres = slurm_gpu_request(provider);
    write_directive(out, "gres", gres);
    free(gres);
    return 0;
}

/* The user's SBATCH_* variables would beat the directives, SQUEUE_* and SCANCEL_* would hide jobs,
 * and SLURM_* from an enclosing job would reach srun. Those that say how to reach Slurm stay. */
static void write_environment(FILE *out, const struct provider *provider)
{
    fputs("for hc_name in ${!SBATCH_@} ${!SQUEUE_@} ${!SCANCEL_@} ${!SINFO_@} ${!SLURM_@}; do\n"
          "    case $hc_name in\n"
          "    SLURM_CONF* | SLURM_JWT | SLURM_CLUSTERS | SLURM_MPI_TYPE) ;;\n"
          "    *) unset \"$hc_name\" ;;\n"
          "    esac\n"
          "done\n",
          out);
    const char *cluster =
        scheduler_option_value(&scheduler_slurm.kind.cluster, &provider->scheduler_args);
    if (cluster) {
        fputs("export SLURM_CLUSTERS=", out);
        shell_word(out, cluster);
        fputc('\n', out);
    }
}

/* What finding and collecting the job depend on is given here, where no template can change it. */
static void write_submit(FILE *out, const struct provider *provider,
                         const struct job_request *request)
{
    write_environment(out, provider);
    /* Slurm expands % anywhere in the log's path, unless it has a backslash, which it then eats. */
    fputs("case $PWD in *\\\\*) hc_here=${PWD//\\\\/\\\\\\\\} ;; *) hc_here=${PWD//%/%%} ;; esac\n"
          "sbatch --parsable --no-requeue --output=\"$hc_here/job.log\" --job-name=",
          out);
    shell_word(out, request->name);
    fputs(" job.sh\n", out);
}

static void write_validation(FILE *out, const struct provider *provider,
                             const struct job_request *request)
{
    (void)request;
    write_environment(out, provider);
    fputs("sbatch --test-only --no-requeue job.sh\n", out);
}

/* Site plugins print lines of their own, so only a whole line counts: ID or ID;CLUSTER. */
static char *find_job_id(const char *reply)
{
    struct strlist lines = strlist_split(reply, "\r\n");
    char *id = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        char *line = text_trim(lines.items[i]);
        if (text_starts(line, "Submitted batch job "))
            line += strlen("Submitted batch job ");
        size_t digits = strspn(line, "0123456789");
        if (digits > 0 && (!line[digits] || (line[digits] == ';' && !strchr(line, ' ')))) {
            line[digits] = '\0';
            text_replace(&id, line);
        }
    }
    strlist_release(&lines);
    return id;
}

static void read_answer(const struct reply *reply, struct submit_answer *answer)
{
    answer->job_id = reply->status == 0 ? find_job_id(reply->out.data) : NULL;
    if (answer->job_id) {
        answer->outcome = SUBMIT_ACCEPTED;
        return;
    }
    char *words = reply_summary(reply);
    slurm_classify_failure(words, answer);
    bool complained = (reply->status == 1 || reply->status == 255) && strstr(words, "sbatch: ");
    if (!reply_never_ran(reply) && !complained)
        answer->outcome = SUBMIT_UNCLEAR;
    free(words);
}

/* The number at that place among the separated parts of text, or -1. "2+" reads as 2. */
static int number_at(const char *text, const char *separators, size_t place)
{
    struct strlist parts = strlist_split(text, separators);
    char *end = NULL;
    long number = place < parts.count ? strtol(parts.items[place], &end, 10) : -1;
    bool valid = end && end != parts.items[place] && number >= 0 && number <= INT_MAX;
    strlist_release(&parts);
    return valid ? (int)number : -1;
}

/* MM:SS, HH:MM:SS or D-HH:MM:SS; anything else, such as "infinite", gives -1. */
static int64_t duration_s(const char *text)
{
    static const int64_t units[] = {1, SECONDS_PER_MINUTE, SECONDS_PER_HOUR, SECONDS_PER_DAY};
    size_t count = 0;
    while (count < COUNT_OF(units) && number_at(text, "-:", count) >= 0)
        count++;
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += number_at(text, "-:", i) * units[count - 1 - i];
    return count >= 2 ? total : -1;
}

/* The fields after the reason. Slurm's elapsed time stands still while a job is suspended. */
static void read_size(char *const *field, struct job_status *job)
{
    int nodes = number_at(field[1], "-", 0);
    int64_t limit_s = duration_s(field[2]), elapsed_s = duration_s(field[3]);
    text_replace(&job->queue, text_or(field[0], NULL));
    job->nodes = nodes > 0 ? nodes : 0;
    job->time_limit_s = limit_s > 0 ? limit_s : 0;
    job_status_set_elapsed(job, elapsed_s);
}

/* As sbatch reads it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. 0 or less is no limit. */
static int64_t requested_time_s(const char *text)
{
    static const int64_t units[] = {SECONDS_PER_DAY, SECONDS_PER_HOUR, SECONDS_PER_MINUTE, 1};
    size_t first = strchr(text, '-') ? 0 : number_at(text, ":", 2) >= 0 ? 1 : 2;
    int64_t total = 0;
    for (size_t i = 0; first + i < COUNT_OF(units) && number_at(text, "-:", i) >= 0; i++)
        total += number_at(text, "-:", i) * units[first + i];
    return *text == '-' ? 0 : total;
}

static struct job_size read_request(const struct strlist *words)
{
    static const struct scheduler_option nodes = {"-N", "--nodes", "--nodes", false},
                                         time = {"-t", "--time", "--time", false},
                                         array = {"-a", "--array", "--arr", false};
    const char *range = scheduler_option_value(&nodes, words);
    const char *limit = scheduler_option_value(&time, words);
    struct job_size size = {.walltime_s = limit ? requested_time_s(limit) : 0};
    for (size_t i = 0; number_at(range, "-,:", i) > size.nodes; i++)
        size.nodes = number_at(range, "-,:", i);
    size.fewest_nodes = size.nodes > 0 ? number_at(range, "-,:", 0) : 0;
    if (limit && size.walltime_s <= 0)
        size.unbounded = "--time";
    if (scheduler_option_value(&array, words))
        size.unbounded = "--array";
    return size;
}

void slurm_read_jobs(const char *listing, struct job_status *jobs, size_t count)
{
    struct strlist lines = strlist_split(listing, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        struct strlist fields = strlist_fields(lines.items[i], '|');
        char *const *field = fields.items;
        struct job_status *job =
            fields.count >= 4 ? job_status_find(jobs, count, field[1], field[0]) : NULL;
        if (job)
            slurm_set_status(job, field[0], field[2], field[3]);
        if (job && fields.count >= 8)
            read_size(field + fields.count - 4, job);
        strlist_release(&fields);
    }
    strlist_release(&lines);
}

static int query(struct site *site, struct job_status *jobs, size_t count, struct error *err)
{
    struct text script;
    FILE *out = text_open(&script);
    write_environment(out, site->provider);
    fputs("squeue -h -a -t all -u \"$(id -u)\" -o '", out);
    fputs(SLURM_JOB_FORMAT "' -n ", out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        shell_word(out, jobs[i].name);
    }
    struct reply reply = {0};
    if (site_ask(site, "ask Slurm about the jobs", &script, &reply, err) < 0)
        return -1;
    slurm_read_jobs(reply.out.data, jobs, count);
    reply_release(&reply);
    return 0;
}

static int cancel(struct site *site, const char *name, const char *job_id, struct error *err)
{
    (void)job_id; /* Ids come round again after a reset; the name is this run's alone. */
    struct text script;
    FILE *out = text_open(&script);
    write_environment(out, site->provider);
    fputs("scancel -u \"$(id -u)\" -n ", out);
    shell_word(out, name);
    struct reply reply = {0};
    int rc = site_ask(site, "cancel the job", &script, &reply, err);
    reply_release(&reply);
    return rc;
}

/* A partition with several kinds of node has a line for each. */
static void read_partition(char *const *field, struct queues *queues)
{
    bool is_default = text_ends(field[0], "*");
    field[0][strcspn(field[0], "*")] = '\0';
    struct queue *queue = NULL;
    for (size_t i = 0; i < queues->count; i++)
        if (text_equal(queues->items[i].name, field[0]))
            queue = &queues->items[i];
    if (!queue) {
        queue = queues_add(queues, field[0]);
        queue->nodes = queue->free_nodes = 0;
    }
    queue->is_default = is_default;
    queue->open = text_equal(field[1], "up");
    queue->max_walltime_s = duration_s(field[2]);
    int idle = number_at(field[3], "/", 1), total = number_at(field[3], "/", 3);
    if (idle >= 0 && total >= idle && total <= INT_MAX - queue->nodes) {
        queue->free_nodes += idle;
        queue->nodes += total;
    }
    int cores = number_at(field[4], "", 0);
    if (cores > 0 && (queue->cores_per_node < 0 || cores < queue->cores_per_node))
        queue->cores_per_node = cores;
    queue->max_nodes = number_at(field[5], "-", strchr(field[5], '-') ? 1 : 0);
}

void slurm_read_partitions(const char *listing, struct queues *queues)
{
    struct strlist lines = strlist_split(listing, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        struct strlist fields = strlist_fields(lines.items[i], '|');
        if (fields.count == 6)
            read_partition(fields.items, queues);
        strlist_release(&fields);
    }
    strlist_release(&lines);
}

static int list_queues(struct site *site, struct queues *queues, struct error *err)
{
    struct text script;
    FILE *out = text_open(&script);
    write_environment(out, site->provider);
    fputs("sinfo -h -o '" SLURM_PARTITION_FORMAT "'", out);
    struct reply reply = {0};
    if (site_ask(site, "list Slurm's partitions", &script, &reply, err) < 0)
        return -1;
    slurm_read_partitions(reply.out.data, queues);
    reply_release(&reply);
    return 0;
}

static const char survey_script[] =
    "if hc_has sbatch; then\n"
    "    sbatch --version 2>/dev/null | hc_tell slurm\n"
    "    ! hc_has qstat || ! scontrol ping >/dev/null 2>&1 || echo 'slurm-answers yes'\n"
    "fi\n";

static enum presence detect(const struct strlist *survey, char **version)
{
    *version = survey_last(survey, "slurm");
    if (!*version)
        return PRESENCE_NONE;
    return strlist_has(survey, "slurm-answers yes") ? PRESENCE_ANSWERS : PRESENCE_INSTALLED;
}

const struct scheduler scheduler_slurm = {
    .kind = {.name = "slurm",
             .grants_all_cores = true,
             .queue = {"-p", "--partition", "--part", false},
             .constraint = {"-C", "--constraint", "--cons", false},
             .cluster = {"-M", "--clusters", "--cluster", false}},
    .by_hand = {.command = "sbatch",
                .advice = "Options before the file's name win over the #SBATCH lines: add your "
                          "--account=NAME if one is needed.",
                .directives = "#SBATCH --no-requeue\n",
                .job_variable = "SLURM_JOB_NODELIST",
                .origin_variable = "SLURM_SUBMIT_DIR"},
    .write_directives = write_directives,
    .write_submit = write_submit,
    .read_answer = read_answer,
    .query = query,
    .cancel = cancel,
    .list_queues = list_queues,
    .resizes_job = slurm_resizes_job,
    .read_size = read_request,
    .asks_for_gpus = asks_for_gpus,
    .directive = "#SBATCH",
    .write_validation = write_validation,
    .survey = survey_script,
    .detect = detect,
};
