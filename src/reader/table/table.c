/* Decides which lines are rows of the open table, and keeps their numbers. */
#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "hpccompare/base/memory.h"
#include "message.h"
#include "units.h"

enum {
    MAX_STEP_AFTER_GAP = 16,
    MAX_STEP = 1024,
    SEARCHED_LINES = 100, /* for an error, between two rows */
    NEARBY_LINES = 5      /* an error further below the last row belongs to something else */
};

void table_open(struct table *table, const struct header *header, size_t line)
{
    *table = (struct table){.header = *header, .line = line};
}

void table_release(struct table *table)
{
    free(table->rows);
    *table = (struct table){0};
}

static void quote(char to[static CLUE_QUOTE_SIZE], const char *text)
{
    if (*to)
        return;
    char *repaired = xstrndup(text, CLUE_QUOTE_SIZE - 1);
    for (char *c = repaired; *c; c++) /* The cut may fall inside a character. */
        *c = (char)(*c >= ' ' && *c <= '~' ? *c : ' ');
    snprintf(to, CLUE_QUOTE_SIZE, "%s", repaired);
    free(repaired);
}

static size_t count_words(const char *text)
{
    struct fields fields;
    fields_split(text, SEPARATOR_BLANKS, &fields);
    return fields.count;
}

/* Two short rows must not pass for one wrapped row, so the halves may not be alike. */
static bool read_wrapped_row(const struct table *table, const char *text, struct row *row)
{
    size_t first = count_words(table->first_half);
    if (first == 0 || (first != table->header.wrapped_at && first <= count_words(text)))
        return false;
    char joined[2 * MAX_LINE];
    bool delimited = false;
    snprintf(joined, sizeof joined, "%s %s", table->first_half, text);
    return row_read(&table->header, joined, row, &delimited);
}

static bool same_decimals(const struct row *a, const struct row *b)
{
    for (enum notation each = 0; each < NOTATION_COUNT; each++)
        if (a->valid[each] && b->valid[each] && a->decimals[each] == b->decimals[each])
            return true;
    return false;
}

/* The last row may itself be cut, so it is not the only measure. */
static bool printed_alike(const struct table *table, const struct row *row)
{
    const struct row *last = &table->rows[table->count - 1];
    if (table->delimited || row->ends_in_unit || same_decimals(row, last))
        return true;
    if (table->count > 1)
        return same_decimals(row, last - 1);
    return row->decimals[NOTATION_POINT] > last->decimals[NOTATION_POINT];
}

/* Numbers that fit the header may still be a log's, or the tail of a row that a message split. */
static enum offer check_sequence(const struct table *table, const struct row *row, bool gap)
{
    if (table->count == 0)
        return table->split_size ? OFFER_REFUSED : OFFER_TAKEN;
    const struct row *last = &table->rows[table->count - 1];
    bool grouped = header_has(&table->header, ROLE_GROUP);
    if (row->bytes < 0)
        return grouped && !gap ? OFFER_TAKEN : OFFER_REFUSED;
    if (row->bytes == table->rows[0].bytes && row->bytes != last->bytes)
        return gap ? OFFER_REFUSED : OFFER_RESTART;
    bool round_size = row->bytes > 0 && row->bytes == ldexp(1, ilogb(row->bytes));
    bool leaps = table->count >= 3 && !round_size && last->bytes > 0 &&
                 row->bytes > last->bytes * (gap ? MAX_STEP_AFTER_GAP : MAX_STEP);
    if (leaps || (gap && (row->bytes <= last->bytes || !printed_alike(table, row))))
        return OFFER_REFUSED;
    return OFFER_TAKEN;
}

/* Strays (refused lines that start with a number) prove no loss: a stack trace has them too. */
static int rows_lost_before(const struct table *table, const struct row *row)
{
    if (table->unread > 0 && (size_t)table->unread == table->foreign_lines)
        return table->unread;
    double last = table->count > 0 ? table->rows[table->count - 1].bytes : 0;
    last = fmax(last, table->last_failed_bytes);
    int skipped =
        table->strays > 0 && last > 0 && row->bytes > last ? ilogb(row->bytes / last) - 1 : 0;
    return (int)fmax(skipped, fmax(table->wrecks, table->unread));
}

static void add_row(struct table *table, const struct row *row)
{
    table->lost_rows += rows_lost_before(table, row);
    if (table->count > 0 || table->fatal)
        quote(table->interruption, table->error);
    *ARRAY_ADD(table->rows, table->count) = *row;
    table->sum_bytes += row->bytes;
    table->foreign_lines = table->strays = 0;
    table->wrecks = table->unread = 0;
    table->first_half[0] = table->error[0] = '\0';
    table->fatal = table->stopped = table->limited = table->split_size = false;
}

/* IMB prints "time-out.;", "out-of-mem.;" or "int-overflow;" in place of a size's figures. */
static bool read_failed_row(struct table *table, const char *text)
{
    if (!strstr(text, "time-out") && !strstr(text, "out-of-mem") && !strstr(text, "int-overflow"))
        return false;
    int bytes = leading_count(text + strspn(text, "|;,\" \t"));
    if (bytes < 0)
        return false;
    table->lost_rows++;
    table->last_failed_bytes = bytes;
    return true;
}

static bool has_label(const char *text, const char *const *labels)
{
    text += strspn(text, " \t\"|*");
    for (; *labels; labels++)
        if (strncasecmp(text, *labels, strlen(*labels)) == 0 && !is_letter(text[strlen(*labels)]))
            return true;
    return false;
}

/* A spreadsheet's line of sums or averages. The label alone could name a series, so the size must
 * be that sum or average too. */
static bool is_summary(const struct table *table, const char *text, const struct row *row)
{
    static const char *const sums[] = {"total", "grand total", "sum", NULL};
    static const char *const means[] = {"average", "avg", "mean", NULL};
    const bool is_sum = has_label(text, sums);
    if (table->count < 2 || (!is_sum && !has_label(text, means)))
        return false;
    const double size = is_sum ? table->sum_bytes : table->sum_bytes / (double)table->count;
    if (!(fabs(row->bytes - size) < 1))
        return false;
    for (size_t i = 0; i < table->count; i++)
        if (table->rows[i].bytes == row->bytes)
            return false;
    return true;
}

enum offer table_offer(struct table *table, const struct line *line)
{
    struct row row = {.line = line->number, .ended = line->ended};
    bool delimited = false, whole = row_read(&table->header, line->text, &row, &delimited);
    if (whole && is_summary(table, line->text, &row))
        return OFFER_IGNORED;
    bool wrapped = !whole && read_wrapped_row(table, line->text, &row);
    if (!whole && !wrapped) {
        if (read_failed_row(table, line->text))
            return OFFER_TAKEN;
        if (!row_read_remarked(&table->header, line->text, &row, &delimited))
            return OFFER_REFUSED;
        row.exposed = row.ended = true;
    }
    enum offer offer = check_sequence(table, &row, table->foreign_lines > (wrapped ? 1U : 0U));
    /* A log's line may start with numbers too, unless the header has announced the text. */
    if (offer == OFFER_TAKEN && row.exposed && !table->header.open_ended)
        offer = check_sequence(table, &row, true);
    if (offer != OFFER_TAKEN)
        return offer;
    if (wrapped) { /* Its first half was no stray after all. */
        table->strays--;
        table->wrecks = table->unread = 0;
    }
    table->delimited |= delimited;
    add_row(table, &row);
    return OFFER_TAKEN;
}

bool table_disowns(const struct table *table, const char *text)
{
    struct row row = {0};
    bool delimited = false;
    if (!row_read(&table->header, text, &row, &delimited))
        return table->count == 0 || table->strays == 0;
    return table->count > 0 && table->strays == 0 && row.bytes <= fmax(1, table->rows[0].bytes);
}

static void note_error(struct table *table, const char *text)
{
    struct message message = message_read(text);
    bool nearby = table->foreign_lines <= NEARBY_LINES;
    if (nearby && message.ending)
        table->stopped = true;
    /* Mentions of signals nearby do not mean that rows are missing. */
    if (nearby && message.limit) {
        table->stopped = table->limited = true;
        table->fatal = false;
    }
    if (message.crash && nearby && !table->limited)
        table->fatal = true;
    if (message.crash || (message.error && !message.warning))
        quote(table->error, text);
}

static bool is_wreck(const struct table *table, const char *text)
{
    struct fields fields;
    fields_split(text, separator_of(text, table->header.commas_separate), &fields);
    if (table->foreign_lines > table->strays || fields.count == 0 ||
        fields.count > table->header.count + 1)
        return false;
    double bytes = span_value(fields.items[0]);
    double last = table->count > 0 ? table->rows[table->count - 1].bytes : -1;
    return bytes == floor(bytes) && bytes > last && (last < 1 || bytes <= 2 * last);
}

/* Whether a refused line is plainly meant as a row: it has the header's cells, or a later size. */
static bool has_row_shape(const struct table *table, const char *text)
{
    const struct header *header = &table->header;
    enum separator separator = separator_of(text, header->commas_separate);
    struct fields fields;
    fields_split(text, separator, &fields);
    bool has_cells = separator != SEPARATOR_BLANKS && (table->count == 0 || table->delimited);
    if (has_cells && fields.cell_count == header->cell_count)
        return strpbrk(text, "0123456789") != NULL;
    struct row row = {0};
    bool delimited = false;
    if (row_read_remarked(header, text, &row, &delimited)) /* but out of order */
        return true;
    size_t place = header_has(header, ROLE_BYTES) ? header_cell_of(header, ROLE_BYTES) : MAX_FIELDS;
    if (table->count == 0 || fields.count < place + 2 || !is_digit(*fields.items[place].text))
        return false;
    if (separator == SEPARATOR_BLANKS)
        fields_join_units(&fields, false);
    struct number size;
    struct column_unit unit;
    struct span cell = fields.items[place];
    if (!amount_read(cell, &size, &unit)) /* such as "1.5K" */
        return fields.count == header->count && strchr("KMGB", cell.text[cell.size - 1]);
    double bytes = size.value[NOTATION_POINT], last = table->rows[table->count - 1].bytes;
    return fields.count >= header->count && bytes > last && bytes <= fmax(1, last) * MAX_STEP &&
           (fields.count == header->count || is_digit(*fields.items[place + 1].text));
}

static void note_stray(struct table *table, const struct line *line)
{
    const char *after_size = line->text + strspn(line->text, "0123456789");
    table->strays++;
    table->split_size = table->strays == 1 && strspn(after_size, " \t.,;|\"") == 0;
    memcpy(table->first_half, line->text, line->size + 1);
    bool wreck = is_wreck(table, line->text);
    table->wrecks += wreck;
    table->stopped |= table->foreign_lines == 1 && (wreck || !line->ended);
}

void table_skip(struct table *table, const struct line *line)
{
    if (table->count > 0)
        table->rows[table->count - 1].exposed = true;
    if ((size_t)table->unread == table->foreign_lines && has_row_shape(table, line->text))
        table->unread++;
    table->foreign_lines++;
    table->first_half[0] = '\0';
    if (is_digit(line->text[strspn(line->text, "|;,\" \t")]))
        note_stray(table, line);
    if (table->foreign_lines <= (*table->error ? NEARBY_LINES : SEARCHED_LINES))
        note_error(table, line->text);
}
