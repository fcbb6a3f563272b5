/* Refuses rows that no header fits, and words the options that read them. */
#include "hint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "hpccompare/base/memory.h"
#include "hpccompare/base/text.h"
#include "naming.h"

enum {
    LATENCY_BOUND_BYTES = 4096 /* up to it times stay level, and bandwidths grow with the size */
};

/* Only for the example in a message: a person confirms it. */
static bool looks_like_bandwidth(const struct block *block, size_t sizes, size_t figure)
{
    for (size_t i = 1; i < block->rows; i++) {
        const double *from = block->values[i - 1], *to = block->values[i];
        if (!(from[sizes] > 0 && to[sizes] > from[sizes]))
            continue;
        bool grows = to[figure] / from[figure] > sqrt(to[sizes] / from[sizes]);
        return grows == (to[sizes] <= LATENCY_BOUND_BYTES);
    }
    return false;
}

/* Too few sizes to double: the first column of whole numbers that is no index. */
static size_t likely_sizes(const struct block *block)
{
    size_t sizes = block_find_sizes(block);
    if (sizes < block->width)
        return sizes;
    sizes = 0;
    bool found = false;
    for (size_t column = 0; column < block->width; column++) {
        if (block_doublings(block, column) < 0 || (found && !block_rises(block, column)))
            continue;
        sizes = column;
        found = true;
        if (column > 0 || !block_counts_rows(block, 0))
            break;
    }
    return sizes;
}

/* The unit in the column's name, else the one in its cells. */
static struct column_unit unit_of_column(const struct block *block, const struct fields *names,
                                         size_t column)
{
    for (size_t i = 0; i < names->count; i++)
        if (names->cells[i] == column && names->items[i].size > 1 &&
            unit_of_name(names->items[i]).dimension)
            return unit_of_name(names->items[i]);
    return column < block->width ? block->units[column] : (struct column_unit){0};
}

static const char *list_name(struct column_unit unit)
{
    static const char *const names[][2] = {
        {"size_kb", "kb"},   {"size_mb", "mb"},     {"time_ns", "ns"},   {"time_us", "us"},
        {"time_ms", "ms"},   {"time_s", "s"},       {"kb_s", "kbs"},     {"kib_s", "kibs"},
        {"mb_s", "mbs"},     {"mib_s", "mibs"},     {"gb_s", "gbs"},     {"gib_s", "gibs"},
        {"kbit_s", "kbits"}, {"kibit_s", "kibits"}, {"mbit_s", "mbits"}, {"mibit_s", "mibits"},
        {"gbit_s", "gbits"}, {"gibit_s", "gibits"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct column_unit named = unit_of_key(names[i][1]);
        if (named.dimension == unit.dimension && named.scale == unit.scale)
            return names[i][0];
    }
    return "bytes";
}

/* The options that read the block's first figure. title may be empty. */
static char *suggest_options(const struct block *block, const struct fields *names,
                             const struct foreign_benchmark *title)
{
    size_t sizes = block_named_sizes(names);
    if (sizes >= block->width || block_doublings(block, sizes) < 0)
        sizes = likely_sizes(block);
    size_t figure = block_find_figure(block, sizes);
    struct column_unit unit = unit_of_column(block, names, figure),
                       size_unit = unit_of_column(block, names, sizes);
    if (unit.dimension <= DIMENSION_SIZE) {
        bool grows = title->tool == TOOL_OSU ? naming_figure(title) == ROLE_BANDWIDTH
                                             : looks_like_bandwidth(block, sizes, figure);
        bool tiny = figure < block->width && block->values[0][figure] < 1e-3; /* under 1 ns as µs */
        const char *time = tiny ? "s" : "us";
        unit = unit_of_key(grows ? "mbs" : time);
    }
    bool bandwidth = unit.dimension == DIMENSION_BANDWIDTH;

    struct text text;
    FILE *out = text_open(&text);
    for (size_t column = 0; column < block->width; column++) {
        const char *name = "skip";
        if (column == figure)
            name = list_name(unit);
        else if (column == sizes)
            name = size_unit.dimension == DIMENSION_SIZE ? list_name(size_unit) : "bytes";
        fprintf(out, "%s%s", column ? "," : "--columns ", name);
    }
    if (!*title->name)
        fputs(bandwidth ? " --benchmark osu_bw" : " --benchmark osu_latency", out);
    return text_close(&text);
}

/* Finds the line of a number, and the last one before it that is no ruling. */
static void find_lines(struct cursor cursor, size_t number, struct line *above, struct line *line)
{
    *above->text = *line->text = '\0';
    while (cursor_next(&cursor, line) && line->number < number)
        if (!block_is_ruling(line->text))
            memcpy(above->text, line->text, line->size + 1);
}

/* A name of two words hides an index: "size time host name" above "3 8 15.3 a". */
static void shift_past_index(const struct block *block, struct fields *names)
{
    size_t named = block_named_sizes(names);
    if (named + 2 >= block->width || block_has_round_sizes(block, named) ||
        block_doublings(block, named) >= 2 || !block_has_round_sizes(block, named + 1))
        return;
    for (size_t i = 0; i < names->count; i++)
        names->cells[i]++;
}

int hint_refuse(struct cursor start, struct cursor rows, const struct foreign_benchmark *title,
                const char *list, struct error *err)
{
    struct block block;
    struct line above, first;
    struct fields names;
    struct header listed;
    block_read(rows, &block);
    find_lines(start, block.line, &above, &first);
    block_split_names(above.text, first.text, &names);
    if (header_read(above.text, &listed) && listed.open_ended)
        shift_past_index(&block, &names);
    struct foreign_benchmark named = *title;
    naming_from_row(first.text, &named);

    char cause[96] = "no header fits these rows, so they could be times or bandwidths";
    if (*list && header_from_list(list, &listed) && listed.count != block.width)
        snprintf(cause, sizeof cause, "--columns names %zu columns, but these rows have %zu",
                 listed.count, block.width);
    else if (*list)
        snprintf(cause, sizeof cause, "--columns names a figure where these rows have none");
    else if (header_read(above.text, &listed) && (listed.open_ended || !listed.unknown_words))
        snprintf(cause, sizeof cause, "these rows may have more cells than their header has names");
    char *options = suggest_options(&block, &names, &named);
    error_set(err, ERROR_USAGE, "line %zu: %s; name the columns, such as %s", block.line, cause,
              options);
    free(options);
    return -1;
}
