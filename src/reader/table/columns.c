/* Looks ahead at rows: for an index, for the fit of --columns, and for a table at all. */
#include "columns.h"

#include <math.h>
#include <string.h>

#include "bare.h"
#include "block.h"

enum {
    SEARCHED_LINES = 100000 /* so that a huge log without a table is still answered quickly */
};

struct cursor columns_skip_rulings(struct cursor cursor)
{
    struct line line;
    struct cursor next = cursor;
    while (cursor_next(&next, &line) && block_is_ruling(line.text))
        cursor = next;
    return cursor;
}

/* Whether the rows are whole numbers followed by the header's columns. */
static bool fits_shifted(const struct block *block, const struct header *header)
{
    for (size_t i = 0; i < header->count; i++) {
        size_t cell = (header->cell_count ? header->cells[i] : i) + 1;
        if (header->roles[i] < ROLE_UNUSED &&
            (cell >= block->width || isnan(block->values[0][cell])))
            return false;
    }
    return block_doublings(block, 0) >= 0 &&
           block_doublings(block, header_cell_of(header, ROLE_BYTES) + 1) >= 0;
}

enum index columns_find_index(struct cursor rows, const struct header *header)
{
    struct cursor first = rows;
    struct line line;
    struct fields fields;
    if (!header_has(header, ROLE_BYTES) || !cursor_next(&first, &line))
        return INDEX_NONE;
    block_split_row(line.text, &fields);
    if (fields.count <= header->count && !block_is_ruling(line.text))
        return INDEX_NONE;
    struct block block;
    block_read(rows, &block);
    if (block.rows == 0 || !fits_shifted(&block, header))
        return INDEX_NONE;
    size_t named = header_cell_of(header, ROLE_BYTES), shifted = named + 1;
    if (block_doublings(&block, named) >= 2 && block_has_round_sizes(&block, named))
        return INDEX_NONE;
    size_t names = header->cell_count ? header->cell_count : header->count + header->unknown_words;
    if (block.width <= names) {
        if (block_find_sizes(&block) == shifted && block_rises(&block, 0))
            return INDEX_PRESENT;
        /* Several unknown words may be one name, which leaves a cell over. */
        bool spare = header->unknown_words > 1 && block.width > header->count + 1;
        return spare && block_has_round_sizes(&block, shifted) ? INDEX_UNCLEAR : INDEX_NONE;
    }
    bool quoted = *line.text == '"' && fields.items[1].text[-1] != '"'; /* R's row names */
    if (quoted || block_has_round_sizes(&block, shifted) || block_doublings(&block, shifted) >= 2 ||
        (block_counts_rows(&block, 0) && block_rises(&block, shifted)))
        return INDEX_PRESENT;
    return INDEX_UNCLEAR;
}

bool columns_may_replace(const struct header *listed, const struct header *header)
{
    if (header_has(listed, ROLE_TIME) && header_has(listed, ROLE_BANDWIDTH))
        return true;
    for (size_t i = 0; i < listed->count; i++) {
        enum role role = listed->roles[i];
        if (role != ROLE_TEXT &&
            (listed->scales[role] != header->scales[role] || header_cell_of(header, role) != i))
            return false;
    }
    return true;
}

bool columns_fit_list(struct cursor rows, size_t count, const char *list, struct header *header)
{
    struct line line;
    if (!*list || !header_from_list(list, header))
        return false;
    for (size_t row = 0; row < count; row++) {
        struct fields fields;
        double values[MAX_FIELDS];
        struct column_unit units[MAX_FIELDS];
        if (!cursor_next(&rows, &line))
            return false;
        block_split_row(line.text, &fields);
        if (block_read_cells(&fields, values, units) < (row ? 1U : 2U) ||
            fields.cell_count < header->count || fields.cells[fields.count - 1] >= header->count)
            return false;
        for (size_t i = 0; i < header->count && row == 0; i++)
            if (header->roles[i] != ROLE_TEXT && isnan(values[i]))
                return false;
        header->commas_separate |= bare_commas_separate(line.text);
    }
    return true;
}

/* If a header names the sizes, few rows are enough. Otherwise a log's numbers must not pass. */
static bool is_table(const struct block *block, size_t named)
{
    if (named < block->width) {
        size_t figure = block_find_figure(block, named);
        if (block_doublings(block, named) < 0 || figure == block->width)
            return false;
        if (!block_has_fractions(block, figure))
            return block_doublings(block, named) >= 2;
        bool falls = block->values[0][named] > block->values[block->rows - 1][named];
        return block_rises(block, named) || (falls && block_has_round_sizes(block, named));
    }
    size_t sizes = block_find_sizes(block);
    return sizes < block->width && block_rises(block, sizes) &&
           block_has_fractions(block, block_find_figure(block, sizes));
}

bool columns_find_rows(struct cursor *cursor)
{
    struct line line, above = {.size = 0};
    for (struct cursor next = *cursor; cursor_next(&next, &line) && line.number <= SEARCHED_LINES;
         *cursor = next) {
        if (block_is_ruling(line.text))
            continue;
        struct block block;
        block_read(*cursor, &block);
        struct header header;
        if (block.rows == 1 && header_read(above.text, &header))
            block.rows = 0; /* the wreck of a first row, under a header that is understood */
        if (block.rows > 0) {
            struct fields names;
            block_split_names(above.text, line.text, &names);
            if (is_table(&block, block_named_sizes(&names)))
                return true;
        }
        memcpy(above.text, line.text, line.size + 1);
    }
    return false;
}
