/* Opens and names tables, gives them their rows, and keeps their results. */
#include "scan.h"

#include "../formats.h"
#include "hpccompare/base/memory.h"
#include "naming.h"

static char *copy_unless_empty(const char *text)
{
    return *text ? xstrdup(text) : NULL;
}

void scan_describe(const struct preamble *preamble, struct result *result)
{
    const struct title *title = &preamble->title;
    const struct foreign_benchmark *benchmark = &title->benchmark;
    result_release(result);
    *result = result_blank();
    result->key.tool = benchmark->tool ? benchmark->tool : preamble->banner.tool;
    result->key.benchmark = copy_unless_empty(benchmark->name);
    result->key.mode = copy_unless_empty(title->mode);
    result->tool_version = copy_unless_empty(preamble->banner.version);
    result->date = preamble->banner.date;
    result->key.buffer = preamble->banner.buffer;
    int64_t processes = (int64_t)title->processes * (title->groups ? title->groups : 1);
    processes = benchmark->pattern == PATTERN_TWO ? 2 : processes;
    result->key.processes = result->clues.processes = processes <= INT32_MAX ? (int)processes : 0;
    bool many = benchmark->pattern == PATTERN_HALVES && processes > 2;
    result->key.quantity = many ? QUANTITY_MULTI_PAIR : benchmark->quantity;
    result->clues.idle_ranks = title->idle_ranks;
    result->clues.singleton = processes == 1 && title->idle_ranks == 0;
}

/* Moves a result to the list, or to the failure if it has no points. */
static int scan_keep(struct scan *scan, struct result *result, struct error *err)
{
    if (result->point_count == 0) {
        if (!scan->failure.clues.singleton) {
            struct result earlier = scan->failure;
            scan->failure = *result;
            *result = earlier;
        }
        result_release(result);
        return 0;
    }
    scan->kept_bytes += sizeof *result + result->point_count * sizeof *result->points;
    if (result->evidence.launch_count > 0)
        scan->kept_bytes += result->evidence.launches->rank_count * sizeof(struct rank_evidence);
    *results_add(&scan->results) = *result;
    *result = (struct result){0};
    if (scan->kept_bytes > MAX_KEPT_BYTES)
        return error_set(err, ERROR_INPUT, "its first %zu tables take over %d MiB; split the file",
                         scan->results.count, MAX_KEPT_BYTES >> 20);
    return 0;
}

int scan_close_table(struct scan *scan, struct error *err)
{
    if (!scan->table_open)
        return 0;
    scan->table_open = false;
    int rc =
        table_to_points(&scan->table, &scan->banner, scan->options->decimal, &scan->result, err);
    table_release(&scan->table);
    return rc < 0 ? -1 : scan_keep(scan, &scan->result, err);
}

void scan_begin_launch(struct scan *scan)
{
    rank_map_begin_launch(&scan->map);
    launch_log_begin(&scan->launches);
}

int scan_open_table(struct scan *scan, const struct header *header, struct error *err)
{
    if (scan_close_table(scan, err) < 0)
        return -1;
    if (scan->title_used) {
        scan_begin_launch(scan);
        scan->preamble.banner.date = 0;
        if (!header_same(header, &scan->last_header) || naming_fits(&scan->heading, header))
            scan->preamble = (struct preamble){0};
        scan->title_used = false;
    }
    scan->table_open = true;
    scan->unread_header = false;
    scan->banner = scan->preamble.banner;
    table_open(&scan->table, header, scan->cursor.number);
    scan_describe(&scan->preamble, &scan->result);
    scan->result.key.tool = scan->result.key.tool ? scan->result.key.tool : header->tool;
    return 0;
}

/* The nearest word counts: a cell of the first row, a heading, --benchmark, a command line. */
static int name_untitled(struct scan *scan, const struct line *row, struct error *err)
{
    const struct header *header = &scan->table.header;
    struct foreign_benchmark said = scan->heading;
    naming_from_row(row->text, &said);
    const char *name = naming_fits(&said, header) ? said.name : scan->options->benchmark;
    bool assumed = !*name;
    if (assumed && *said.name)
        return error_set(err, ERROR_USAGE,
                         "line %zu: the table is called %s, which prints other columns; name it "
                         "with --benchmark, such as --benchmark %s",
                         scan->table.line, said.name, naming_example(header));
    bool is_mentioned = naming_fits(&scan->mentioned, header);
    if (assumed && is_mentioned && scan->mention == MENTION_OVERTAKEN)
        return error_set(err, ERROR_USAGE,
                         "line %zu: the table has no title, and could be that of %s or of a later "
                         "launch; name it with --benchmark, such as --benchmark %s",
                         scan->table.line, scan->mentioned.name, scan->mentioned.name);
    if (assumed)
        name = is_mentioned ? scan->mentioned.name : naming_usual(header);
    struct foreign_benchmark *benchmark = &scan->preamble.title.benchmark;
    if (!name || !catalogue_find(name, benchmark))
        return error_set(err, ERROR_USAGE,
                         "line %zu: the table has no title, and several benchmarks print these "
                         "columns; name it with --benchmark, such as --benchmark %s",
                         scan->table.line, naming_example(header));
    scan_describe(&scan->preamble, &scan->result);
    scan->result.clues.name_assumed = assumed;
    return 0;
}

/* By the first row everything has been said: OSU prints details even below its header. */
static int begin_rows(struct scan *scan, const struct line *row, struct error *err)
{
    bool titled = *scan->preamble.title.benchmark.name;
    if (titled)
        scan_describe(&scan->preamble, &scan->result);
    else if (name_untitled(scan, row, err) < 0)
        return -1;
    if (text_equal(scan->commanded.name, scan->result.key.benchmark))
        scan->result.key.buffer = scan->commanded_buffer;
    if (header_has(&scan->table.header, ROLE_TRANSMITTED))
        scan->result.key.quantity = QUANTITY_OTHER;
    if (scan->launches.pending.starter) /* An untitled table's launch begins with its rows. */
        launch_log_begin(&scan->launches);
    size_t ranks = (size_t)scan->options->ranks;
    const struct rank_map bare = {.size = ranks, .count = ranks, .is_bare = true};
    const struct rank_map *map = ranks ? &bare : &scan->map;
    preamble_evidence(&scan->preamble, map, &scan->launches.current, &scan->result.evidence);
    scan->result.clues.map_ignored = map->count > 0 && !scan->result.evidence.launch_count;
    scan->result.clues.columns_unused = scan->columns_unused;
    if (!titled)
        scan->preamble.title.benchmark = (struct foreign_benchmark){0};
    scan->mentioned = scan->heading = scan->row_name = (struct foreign_benchmark){0};
    scan->last_header = scan->table.header;
    scan->title_used = scan->had_rows = true;
    return 0;
}

/* A spreadsheet may name the benchmark in each row. */
static int check_row_name(struct scan *scan, const struct line *row, struct error *err)
{
    struct foreign_benchmark named;
    if (!header_has(&scan->table.header, ROLE_TEXT) || !naming_from_row(row->text, &named))
        return 0;
    if (*scan->row_name.name && !text_equal(named.name, scan->row_name.name))
        return error_set(err, ERROR_USAGE,
                         "line %zu is of %s, and those above of %s, so the table mixes several "
                         "series; put each series under a header line of its own",
                         row->number, named.name, scan->row_name.name);
    scan->row_name = named;
    return 0;
}

int scan_offer_row(struct scan *scan, const struct line *line, struct error *err)
{
    if (!scan->table_open)
        return 0;
    size_t before = scan->table.count;
    enum offer offer = table_offer(&scan->table, line);
    if (offer == OFFER_RESTART) {
        struct header header = scan->table.header;
        if (scan_open_table(scan, &header, err) < 0)
            return -1;
        before = 0;
        offer = table_offer(&scan->table, line);
    }
    if (scan->table.count > MAX_TABLE_ROWS)
        return error_set(err, ERROR_INPUT, "line %zu: the table has over %d rows", scan->table.line,
                         MAX_TABLE_ROWS);
    if (before == 0 && scan->table.count > 0 && begin_rows(scan, line, err) < 0)
        return -1;
    if (offer != OFFER_TAKEN)
        return offer == OFFER_IGNORED;
    if (check_row_name(scan, line, err) < 0)
        return -1;
    scan->map.claimed = scan->map.count > 0; /* A map before a row cannot be a later launch's. */
    launch_log_to_clues(&scan->launches, &scan->result.clues);
    return 1;
}
