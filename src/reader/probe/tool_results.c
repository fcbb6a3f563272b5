/* Another tool's results, with the evidence of the launch that printed them. */
#include <stdlib.h>

#include "../formats.h"
#include "hpccompare/base/memory.h"
#include "probe.h"

/* No more than was sent: OSU does not print its repetitions. */
static int64_t least_payload_bytes(const struct result *result)
{
    double bytes = 0;

    if (result->key.quantity != QUANTITY_PINGPONG && result->key.quantity != QUANTITY_STREAM)
        return 0;
    for (size_t i = 0; i < result->point_count; i++) {
        const struct point *point = &result->points[i];
        if (point->bytes > 0)
            bytes += (double)point->bytes * (double)(point->repetitions ? point->repetitions : 1);
    }
    return bytes > 0 && bytes < 1e15 ? (int64_t)bytes : 0;
}

static void attach_evidence(struct launch *launch, struct result *result)
{
    launch_finish(launch, result->key.quantity);
    launch->evidence.measured = result->point_count > 0;
    launch->evidence.payload_bytes = least_payload_bytes(result);
    /* Without the wrapper's records, a rank map in the text is the best there is. */
    if (launch->evidence.rank_count > 0) {
        evidence_release(&result->evidence);
        hosts_release(&result->hosts);
    }
    result->launches = 0;
    if (result->evidence.launch_count == 0) {
        result_add_hosts(result, &launch->evidence);
        result_adopt_launch(result, launch);
    }
}

static void take_claim(struct result *result, const struct launch *launch)
{
    const struct series_key *frame = &launch->key;

    text_replace(&result->key.variant, frame->variant);
    text_replace(&result->key.suite, frame->suite);
    text_replace(&result->suite_hash, launch->suite_hash);
    result->key.nodes = frame->nodes;
    result->key.placement_claimed = frame->placement_claimed;
}

/* A site's own benchmark: a result for each table, with the evidence that the wrapper gathered.
 * Unlike a step's tables, it takes over the whole launch, with its exit status and log, as no
 * pooled result is left to carry a failure. */
void read_site_launch(struct launch *launch, struct results *results)
{
    struct reading tables = {0};
    struct error err;

    bytes_append(&launch->text, "", 0);
    if (reader_tables.read(&launch->text, &(struct read_options){0}, &tables, &err) < 0) {
        launch->evidence.error = xstrdup(err.text);
        results_release(&tables.results);
        results_add(&tables.results);
    }
    for (size_t i = 0; i < tables.results.count; i++) {
        struct result *result = &tables.results.items[i];
        int line = launch->line + (i ? result->lines.first : 0);
        result->lines = (struct lines){line, line};
        take_claim(result, launch);
        if (!result->key.benchmark)
            result->key.benchmark = xstrdup(launch->key.benchmark);
        result->key.tool = launch->key.tool;
    }
    /* The job asks for one benchmark, so any further table is not what the wrapper watched. */
    attach_evidence(launch, tables.results.items);
    results_move(results, &tables.results);
}

/* NCCL numbers GPUs, and a process may drive several. NULL if the list is not the launch's. */
static int *list_drivers(const struct result *result, const struct launch *launch, size_t *count)
{
    const struct launch_evidence *gpus = result->evidence.launches;
    const int each = result->clues.gpus_per_process > 0 ? result->clues.gpus_per_process : 1;

    if (!gpus->rank_count || gpus->ranks[gpus->rank_count - 1].rank / each >= launch->claimed_ranks)
        return NULL;
    int *numbers = xcalloc(gpus->rank_count, sizeof *numbers);
    *count = 0;
    for (size_t i = 0; i < gpus->rank_count; i++)
        if (*count == 0 || numbers[*count - 1] != gpus->ranks[i].rank / each)
            numbers[(*count)++] = gpus->ranks[i].rank / each;
    return numbers;
}

/* The numbers of the ranks that a result timed, partners side by side. NULL if they are unknown. */
static int *list_timed_ranks(const struct result *result, const struct launch *launch,
                             size_t *count)
{
    const struct launch_evidence *listed = result->evidence.launches;
    bool is_listed = listed->rank_count > 0 && !listed->ranks->host;
    /* A node's own test counts threads, or the ranks of one copy. */
    int processes = result->key.quantity == QUANTITY_MEMORY ? 0 : result->key.processes;

    if (result->clues.map_ignored || launch->claimed_ranks <= 0)
        return NULL;
    if (result->key.tool == TOOL_NCCL) {
        int *drivers = list_drivers(result, launch, count);
        /* A group of a split can be any of the ranks. */
        if (drivers || (processes > 0 && processes < launch->claimed_ranks))
            return drivers;
        is_listed = false;
    }
    if (is_listed)
        *count = listed->rank_count;
    else if (processes > 0 && processes < launch->claimed_ranks)
        *count = (size_t)processes;
    else
        *count = (size_t)launch->claimed_ranks;
    int *numbers = xcalloc(*count, sizeof *numbers);
    for (size_t i = 0; i < *count; i++)
        numbers[i] = is_listed ? listed->ranks[i].rank : (int)i;
    return numbers;
}

/* The rank that read a host's counters need not be among those that were timed. */
static void lend_adapters(const struct launch_evidence *watched, struct launch_evidence *timed)
{
    for (size_t i = 0; i < watched->rank_count; i++) {
        const struct rank_evidence *reader = &watched->ranks[i];
        for (size_t k = 0; reader->lists_adapters && k < timed->rank_count; k++) {
            struct rank_evidence *rank = &timed->ranks[k];
            if (text_equal(rank->host, reader->host) &&
                text_equal(rank->boot_id, reader->boot_id)) {
                rank_evidence_copy_adapters(rank, reader);
                break;
            }
        }
    }
}

/* What the watchers saw of those ranks. One that left no record stays as an unknown one. */
static struct launch_evidence watch_timed_ranks(const struct result *result,
                                                const struct launch *launch)
{
    struct launch_evidence timed = {0};
    size_t count = 0;
    int *numbers = list_timed_ranks(result, launch, &count);

    for (size_t i = 0; numbers && i < count; i++) {
        const struct rank_evidence *watched = launch_rank(launch, numbers[i]);
        rank_evidence_copy(ARRAY_ADD(timed.ranks, timed.rank_count),
                           watched ? watched : &(struct rank_evidence){.rank = numbers[i]});
    }
    free(numbers);
    lend_adapters(&launch->evidence, &timed);
    return timed;
}

/* Where the tool itself names fewer hosts than it was started on, its word stands. */
static void lend_ranks(struct result *result, const struct launch *launch)
{
    struct launch_evidence *own = result->evidence.launches;
    struct launch_evidence timed = watch_timed_ranks(result, launch);
    int named = launch_count_hosts(own), watched = launch_count_hosts(&timed);
    bool is_part = timed.rank_count < (size_t)launch->claimed_ranks;

    if (named == 0 || named >= watched) {
        const struct launch_evidence listed = {.ranks = own->ranks, .rank_count = own->rank_count};
        own->ranks = timed.ranks;
        own->rank_count = timed.rank_count;
        timed = listed;
    }
    launch_evidence_release(&timed);
    /* A part that stayed on one node keeps its claim to two, and is judged by it. */
    if (watched > 0 && series_is_of_nodes(&result->key))
        result->key.nodes = watched;
    else if (watched > 0 && is_part && result->key.nodes > 1)
        result->key.nodes = watched > 2 ? watched : 2;
    result->clues.map_ignored = false;
    hosts_release(&result->hosts);
    result_add_hosts(result, own);
}

/* Two steps may run one benchmark with other settings, and must not be averaged. Only one step can
 * bear the benchmark's name, so that one needs no other mark. */
static bool needs_step_in_mode(const struct result *result, const struct launch *launch)
{
    if (text_equal(result->key.benchmark, launch->key.benchmark))
        return false;
    return launch->rivals == RIVALS_STEP ||
           (launch->rivals == RIVALS_SITE && result->key.quantity == QUANTITY_PINGPONG);
}

static void lend_launch(struct result *result, const struct launch *launch)
{
    struct evidence *evidence = &result->evidence;
    int line = launch->line + result->lines.first;

    result->lines = (struct lines){line, line};
    take_claim(result, launch);
    if (evidence->launch_count == 0)
        (void)ARRAY_ADD(evidence->launches, evidence->launch_count);
    lend_ranks(result, launch);
    if (result->key.tool == TOOL_STREAM && !result->key.processes)
        result->key.nodes = 0; /* Without MPI the figure is one copy's, however many nodes ran. */
    if (series_lacks_process_count(&result->key))
        result->key.processes = launch->claimed_ranks;
    if (needs_step_in_mode(result, launch))
        series_add_step_to_mode(&result->key, launch->key.benchmark);

    struct launch_evidence *own = evidence->launches;
    own->measured = result_has_data(result);
    own->payload_bytes = least_payload_bytes(result);
    own->altered_records = launch->evidence.altered_records;
    own->lost_records = launch->evidence.lost_records;
    own->program.step = xstrdup(launch->key.benchmark);
    own->program.foreign_mpi = xstrdup(launch->evidence.program.foreign_mpi);
    result->launches = 1;
    result->program.command = xstrdup(launch->program.command);
    result->program.definition = xstrdup(launch->program.definition);
    if (!result->mpi_library)
        result->mpi_library = xstrdup(launch->mpi_library);
}

static void add_failure(struct evidence *evidence, const struct launch_evidence *failed)
{
    struct launch_evidence *copy = ARRAY_ADD(evidence->launches, evidence->launch_count);

    copy->exit_status = failed->exit_status;
    copy->flooded = failed->flooded;
    copy->world_size = failed->world_size;
    copy->miscalculated = failed->miscalculated;
    copy->altered_records = failed->altered_records;
    /* One log is enough for a diagnosis. */
    copy->log = evidence->launch_count == 2 ? xstrdup(failed->log) : NULL;
    program_evidence_copy(&copy->program, &failed->program);
}

/* A launch that failed bears on the results of the others, as it does on a pooled one. */
static void add_siblings(struct evidence *evidence, struct launch *const *launches, size_t count)
{
    size_t sound = 0;

    for (size_t i = 0; i < count; i++) {
        if (launches[i]->skip)
            evidence->launches_without_time += launches[i]->skip == SKIP_TIME;
        else if (launches[i]->evidence.program.fault)
            add_failure(evidence, &launches[i]->evidence);
        else
            sound++;
    }
    evidence->other_launches = sound - 1;
}

/* Each launch keeps its own results, as in a file of several. A report counts their run once. */
bool take_step_tables(struct launch *const *launches, size_t count, struct results *results)
{
    bool has_tables = false;

    for (size_t i = 0; i < count; i++)
        has_tables |= launches[i]->tables.count > 0;
    if (!has_tables)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!launches[i]->skip && launches[i]->tables.count == 0)
            launch_void_program(launches[i], "it lacks the figures that other launches printed");
    for (size_t i = 0; i < count; i++) {
        struct results *tables = &launches[i]->tables;
        for (size_t k = 0; k < tables->count; k++) {
            lend_launch(&tables->items[k], launches[i]);
            add_siblings(&tables->items[k].evidence, launches, count);
        }
        results_move(results, tables);
    }
    return true;
}
