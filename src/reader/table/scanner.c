/* The reader of IMB's, OSU's and NetPIPE's tables: one pass, which gives each line to the part that
 * it is for. The read_ functions give 1 if they took the line, else 0 or -1. */
#include <stdlib.h>
#include <string.h>

#include "../formats.h"
#include "bare.h"
#include "columns.h"
#include "hint.h"
#include "hpccompare/base/memory.h"
#include "message.h"
#include "scan.h"
#include "unread.h"

/* np.out looks the same in every mode. */
static struct foreign_benchmark netpipe_mode(const struct scan *scan)
{
    struct foreign_benchmark benchmark = scan->mentioned;
    if (benchmark.tool != TOOL_NETPIPE)
        catalogue_find(scan->options->benchmark, &benchmark);
    if (benchmark.tool != TOOL_NETPIPE)
        catalogue_find("NetPIPE", &benchmark);
    return benchmark;
}

/* Opens a table whose header is not in the text. */
static int scan_open_bare_table(struct scan *scan, const struct header *header, bool netpipe,
                                struct error *err)
{
    if (netpipe || scan->title_used)
        scan->preamble = (struct preamble){0};
    if (netpipe)
        scan->preamble.title.benchmark = netpipe_mode(scan);
    scan->last_header = *header;
    scan->columns_unused = false;
    return scan_open_table(scan, header, err);
}

/* The name that the next table has without --benchmark, or an empty one. */
static struct foreign_benchmark next_title(const struct scan *scan)
{
    if (!scan->title_used && *scan->preamble.title.benchmark.name)
        return scan->preamble.title.benchmark;
    return (struct foreign_benchmark){0};
}

/* The benchmark that the next table is said to be of, or an empty one. */
static struct foreign_benchmark next_name(const struct scan *scan)
{
    struct foreign_benchmark title = next_title(scan);
    return *title.name ? title : scan->heading;
}

static int read_bare_row(struct scan *scan, const struct line *line, size_t previous_width,
                         struct error *err)
{
    scan->bare_width = bare_width(line->text);
    if (scan->bare_width < 2 || scan->bare_width == previous_width ||
        (scan->unread_header && !*scan->options->columns) ||
        (scan->table_open && !table_disowns(&scan->table, line->text)))
        return 0;
    /* Under a header that they do not fit, only a person can say what the numbers are. */
    bool misfit = scan->odd_header || (scan->table_open && scan->table.count == 0);
    struct foreign_benchmark benchmark = {0};
    if (!misfit)
        benchmark = next_name(scan);
    if (!*benchmark.name && !misfit && !catalogue_find(scan->options->benchmark, &benchmark))
        benchmark = scan->mentioned;
    struct header header = {0};
    enum bare_kind kind = bare_guess(scan->line_start, scan->options->columns, &benchmark, &header);
    if (kind == BARE_AMBIGUOUS && !scan->ambiguous.next) {
        scan->ambiguous = scan->line_start;
        scan->ambiguous_title = next_name(scan);
    }
    if (kind == BARE_FROM_NEXT)
        scan->bare_width = 1;
    if (kind < BARE_TABLE)
        return 0;
    if (scan_open_bare_table(scan, &header, kind == BARE_NETPIPE, err) < 0)
        return -1;
    return scan_offer_row(scan, line, err);
}

/* Rows with text or empty cells, which only --columns can explain. Once there are rows, one line
 * alone that fits is more likely a log's. */
static int read_listed_row(struct scan *scan, const struct line *line, struct error *err)
{
    struct header header;
    if (!columns_fit_list(scan->line_start, scan->had_rows ? 2 : 1, scan->options->columns,
                          &header) ||
        (scan->table_open && !table_disowns(&scan->table, line->text)))
        return 0;
    if (scan_open_bare_table(scan, &header, false, err) < 0)
        return -1;
    return scan_offer_row(scan, line, err);
}

static int read_netpipe_row(struct scan *scan, struct line *line, struct error *err)
{
    struct header header;
    if (!bare_from_netpipe(line, &header))
        return 0;
    int taken = scan->result.key.tool == TOOL_NETPIPE ? scan_offer_row(scan, line, err) : 0;
    if (taken)
        return taken;
    return scan_open_bare_table(scan, &header, true, err) < 0 ? -1
                                                              : scan_offer_row(scan, line, err);
}

/* Fits a header that was understood to an index in its rows, and to --columns. */
static int fit_header(struct scan *scan, struct header *header, struct error *err)
{
    const char *list = scan->options->columns;
    enum index index = columns_find_index(scan->cursor, header);
    if (index == INDEX_PRESENT)
        header_add_index(header);
    struct header listed;
    if (*list && columns_fit_list(columns_skip_rulings(scan->cursor), 1, list, &listed) &&
        (index == INDEX_UNCLEAR || columns_may_replace(&listed, header))) {
        listed.tool = header->tool;
        listed.averaged = header->averaged;
        *header = listed;
        scan->columns_unused = false;
        return 0;
    }
    scan->columns_unused = *list;
    if (index != INDEX_UNCLEAR)
        return 0;
    struct foreign_benchmark name = next_name(scan);
    return hint_refuse(scan->start, scan->cursor, &name, list, err);
}

static int read_header(struct scan *scan, const struct line *line, struct error *err)
{
    struct header header;
    if (scan->table_open && scan->table.count == 0 && scan->table.foreign_lines == 0 &&
        header_continue(line->text, &scan->table.header))
        return 1;
    bool complete = header_read(line->text, &header);
    if (header_has(&header, ROLE_BYTES) && unread_tool_of(line->text)) {
        scan->unread_header = scan->odd_header = true;
        return scan_close_table(scan, err) < 0 ? -1 : 1;
    }
    if (!complete) {
        scan->odd_header |= header_has(&header, ROLE_BYTES);
        return 0;
    }
    if (fit_header(scan, &header, err) < 0)
        return -1;
    return scan_open_table(scan, &header, err) < 0 ? -1 : 1;
}

static int read_windows(struct scan *scan, const struct line *line, const char *flat,
                        struct error *err)
{
    if (scan->matrix == ROLE_BYTES || !is_digit(*flat))
        return 0;
    struct header header;
    header_for_matrix(scan->matrix, bare_width(flat), &header);
    header.commas_separate = strchr(line->text, ',') != NULL;
    snprintf(scan->preamble.title.mode, LABEL_SIZE, "%s",
             scan->matrix == ROLE_RATE ? "message rate, best window" : "best window");
    scan->matrix = ROLE_BYTES;
    return scan_open_table(scan, &header, err) < 0 ? -1 : 1;
}

static void note_failure(struct scan *scan, enum preamble_line kind)
{
    /* Only rank 0 complains, so a second complaint in a row comes from a second rank 0. */
    scan->wrong_counts = kind == PREAMBLE_WRONG_COUNT ? scan->wrong_counts + 1 : 0;
    bool alone = kind == PREAMBLE_ALONE || scan->wrong_counts > 1;
    if (scan->failure.clues.singleton || (!alone && scan->failure.key.benchmark))
        return;
    scan_describe(&scan->preamble, &scan->failure);
    scan->failure.key.tool = scan->failure.key.tool ? scan->failure.key.tool : TOOL_OSU;
    scan->failure.clues.singleton = alone;
}

static int follow_preamble(struct scan *scan, enum preamble_line kind, struct error *err)
{
    if (kind == PREAMBLE_LAUNCH || kind == PREAMBLE_DETAIL) /* The program's own word counts. */
        scan->commanded = (struct foreign_benchmark){0};
    if (kind == PREAMBLE_DETAIL || (kind == PREAMBLE_DATATYPE && !scan->title_used))
        return 0;
    struct header header = scan->table.header;
    bool reopen = kind == PREAMBLE_DATATYPE && scan->table_open;
    if (scan_close_table(scan, err) < 0)
        return -1;
    scan->title_used = scan->odd_header = scan->unread_header = false;
    scan->heading = (struct foreign_benchmark){0};
    scan->matrix = kind == PREAMBLE_BANDWIDTH_MATRIX ? ROLE_BANDWIDTH
                   : kind == PREAMBLE_RATE_MATRIX    ? ROLE_RATE
                                                     : ROLE_BYTES;
    if (kind == PREAMBLE_LAUNCH)
        scan_begin_launch(scan);
    if ((kind == PREAMBLE_END && scan->map.claimed) || kind >= PREAMBLE_ALONE)
        rank_map_clear(&scan->map);
    if (kind == PREAMBLE_LAUNCH || kind == PREAMBLE_TITLE || kind >= PREAMBLE_ALONE)
        note_failure(scan, kind);
    return reopen ? scan_open_table(scan, &header, err) : 0;
}

/* Several names in a row are a list, as in IMB's banner, and no table's title. */
static void read_heading(struct scan *scan, const char *text, const char *flat)
{
    bool listed = scan->after_heading;
    scan->after_heading = catalogue_from_heading(flat, text_starts(text, "##"), &scan->heading);
    if (listed && scan->after_heading)
        scan->heading = (struct foreign_benchmark){0};
}

static int read_preamble(struct scan *scan, const struct line *line, struct error *err)
{
    char flat[MAX_LINE];
    preamble_flatten(line->text, flat);
    int taken = read_windows(scan, line, flat, err);
    if (taken)
        return taken;
    enum preamble_line kind = preamble_read(&scan->preamble, flat);
    if (kind != PREAMBLE_NONE)
        return follow_preamble(scan, kind, err) < 0 ? -1 : 1;
    if (!flat[strspn(flat, "-=:+ ")]) /* A ruling line separates nothing. */
        return 1;
    read_heading(scan, line->text, flat);
    return 0;
}

/* Rows below a launch of another of OSU's programs belong to neither the table nor the title above
 * it, even if the launch's own title was filtered out. */
static int end_other_benchmark(struct scan *scan, const struct foreign_benchmark *started,
                               struct error *err)
{
    const char *current = text_or(scan->preamble.title.benchmark.name, scan->result.key.benchmark);
    if (!text_equal(started->name, scan->heading.name))
        scan->heading = (struct foreign_benchmark){0};
    if (!current || text_equal(started->name, current))
        return 0;
    scan->preamble = (struct preamble){0};
    return scan_close_table(scan, err);
}

/* Whether the word is where the command's output goes, as in "osu_bw | tee osu_bw". */
static bool is_destination(const char *command, const char *word)
{
    const char *sign = word;
    while (sign > command && !strchr("|>;&", *sign))
        sign--;
    const char *next = sign + 1 + strspn(sign + 1, " \t");
    if (*sign == '>')
        return word < next + strcspn(next, " \t");
    return *sign == '|' && text_starts(next, "tee ");
}

/* Returns where the line's last OSU program stands, or NULL. */
static const char *find_mention(const char *text, struct foreign_benchmark *mentioned)
{
    const char *last = NULL;
    if (text_starts(text, "+ tee ")) /* A trace gives each part of a pipeline its own line. */
        return NULL;
    for (const char *found = strstr(text, "osu_"); found; found = strstr(found + 1, "osu_")) {
        if (last && is_destination(last, found))
            continue;
        char name[BENCHMARK_NAME_SIZE];
        struct foreign_benchmark benchmark;
        snprintf(name, sizeof name, "%.*s", (int)strcspn(found, " \t"), found);
        if (catalogue_find(name, &benchmark)) {
            *mentioned = benchmark;
            last = found;
        }
    }
    return last;
}

/* Sets the buffers of the mentioned program if these words, which follow its name, tell them. */
static bool read_buffers(struct scan *scan, const char *command)
{
    if (!launch_read_buffer(command, &scan->mentioned, &scan->commanded_buffer))
        return false;
    scan->commanded = scan->mentioned;
    return true;
}

/* An error message that repeats the name of what was launched does not undo the launch. */
static void take_mention(struct scan *scan, const char *program, bool is_command, bool is_repeated)
{
    if (is_command || (is_repeated && scan->mention != MENTION_IN_TEXT))
        scan->mention = MENTION_LAUNCHED;
    else
        scan->mention = MENTION_IN_TEXT;
    if (read_buffers(scan, program))
        return;
    bool is_whole = is_command && !strchr(program, '$');
    scan->commanded = is_whole ? scan->mentioned : (struct foreign_benchmark){0};
    scan->commanded_buffer = BUFFER_HOST;
}

/* A command line proves no placement. It does show that an earlier map is another launch's. */
static int read_command_line(struct scan *scan, const char *text, struct error *err)
{
    const struct foreign_benchmark earlier = scan->mentioned;
    const char *program = find_mention(text, &scan->mentioned);
    const bool ends_launch = launch_log_read(&scan->launches, text);
    const bool continues = scan->command_goes_on;
    /* A shell that reports a crash repeats the command. */
    const bool is_command =
        continues || (ends_launch && scan->launches.pending.echoed && !message_read(text).crash);
    if (ends_launch)
        rank_map_clear(&scan->map);
    scan->command_goes_on = is_command && text_ends(text, "\\");
    if (program) {
        take_mention(scan, program, is_command, text_equal(earlier.name, scan->mentioned.name));
    } else if (scan->mention == MENTION_LAUNCHED && continues) {
        char *command = xasprintf("%s %s", scan->mentioned.name, text);
        read_buffers(scan, command);
        free(command);
    } else if (scan->mention == MENTION_LAUNCHED && launch_is_typed(text)) {
        scan->mention = MENTION_OVERTAKEN;
    }
    return program && is_command ? end_other_benchmark(scan, &scan->mentioned, err) : 0;
}

static int read_line(struct scan *scan, struct line *line, struct error *err)
{
    size_t previous_width = scan->bare_width;
    scan->bare_width = 0;
    int taken = scan_offer_row(scan, line, err);
    taken = taken ? taken : read_preamble(scan, line, err);
    taken = taken ? taken : read_bare_row(scan, line, previous_width, err);
    taken = taken ? taken : read_listed_row(scan, line, err);
    if (!taken && !scan->bare_width && (line->size >= strlen("MB/s") || scan->command_goes_on)) {
        taken = read_header(scan, line, err);
        taken = taken ? taken : read_netpipe_row(scan, line, err);

        if (!taken && !rank_map_read(&scan->map, line->text) &&
            !catalogue_from_netpipe(line->text, &scan->mentioned))
            taken = read_command_line(scan, line->text, err);
    }
    if (!taken && scan->table_open)
        table_skip(&scan->table, line);
    return taken < 0 ? -1 : 0;
}

/* A map after the last table and none before the first: the maps follow their tables, as when
 * standard error is appended to standard output, and each was given to the wrong one. */
static void drop_shifted_maps(struct scan *scan)
{
    struct results *results = &scan->results;
    if (scan->map.count == 0 || scan->map.claimed || results->count == 0 ||
        results->items[0].evidence.launch_count > 0)
        return;
    for (size_t i = 0; i < results->count; i++)
        evidence_release(&results->items[i].evidence);
}

/* With nothing read: -1 if there are rows that options can explain. */
static int explain_no_rows(struct scan *scan, struct error *err)
{
    struct cursor start = scan->start;
    const char *list = scan->options->columns;
    if (scan->ambiguous.next)
        return hint_refuse(scan->start, scan->ambiguous, &scan->ambiguous_title, list, err);
    if (!scan->failure.key.tool)
        scan->failure.clues.unread_tool = unread_tool_in(start);
    if (scan->failure.clues.unread_tool || scan->had_rows || !columns_find_rows(&start))
        return 0;
    struct foreign_benchmark title = next_name(scan);
    return hint_refuse(scan->start, start, &title, list, err);
}

/* The results of earlier readers stand in the order of their lines, but for a few single lines. */
static int read_lines(struct scan *scan, const struct results *earlier, struct error *err)
{
    struct line line;
    size_t next = 0;
    scan->start = scan->cursor;
    for (scan->line_start = scan->cursor; cursor_next(&scan->cursor, &line);
         scan->line_start = scan->cursor) {
        while (next < earlier->count && earlier->items[next].lines.last < (int)line.number)
            next++;
        bool taken = next < earlier->count && earlier->items[next].lines.first <= (int)line.number;
        if ((taken ? scan_close_table(scan, err) : read_line(scan, &line, err)) < 0)
            return -1;
    }
    if (scan_close_table(scan, err) < 0)
        return -1;
    drop_shifted_maps(scan);
    if (scan->results.count > 0)
        return 0;
    if (!results_have_data(earlier) && (earlier->count == 0 || scan->ambiguous.next) &&
        explain_no_rows(scan, err) < 0)
        return -1;
    if (earlier->count > 0 && !scan->failure.key.tool)
        return 0;
    scan->failure.lines = ALL_LINES;
    *results_add(&scan->results) = scan->failure;
    scan->failure = (struct result){0};
    return 0;
}

static int read_tables(const struct bytes *clean, const struct read_options *options,
                       struct reading *reading, struct error *err)
{
    struct scan scan = {.options = options,
                        .cursor = {clean->data, clean->data + clean->size, 0},
                        .failure = result_blank()};
    int rc = read_lines(&scan, &reading->results, err);
    results_move(&reading->results, &scan.results);
    result_release(&scan.result);
    result_release(&scan.failure);
    table_release(&scan.table);
    rank_map_release(&scan.map);
    return rc;
}

static bool recognise(const struct bytes *clean)
{
    (void)clean;
    return true;
}

const struct reader reader_tables = {
    .name = "IMB, OSU, NetPIPE", .recognise = recognise, .read = read_tables};
