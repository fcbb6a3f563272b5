/* Guesses the columns of rows that have no header. */
#include "bare.h"

#include <math.h>
#include <string.h>

#include "hpccompare/base/memory.h"
#include "naming.h"

enum {
    SAMPLE_ROWS = 16,
    SAMPLE_WIDTH = 8,
    FEWEST_ROWS = 3
};

struct first_rows {
    double values[SAMPLE_ROWS][SAMPLE_WIDTH];
    size_t rows;
    size_t width;
};

/* Layouts that prove themselves, as bandwidth times time gives the size. */
static const struct layout {
    const char *columns;
    size_t width;
    size_t time;
    size_t bandwidth;
    double bytes_per_product;
    enum bare_kind kind;
} layouts[] = {
    {"bytes,mibit_s,time_s", 3, 2, 1, 131072, BARE_NETPIPE},
    {"bytes,gbit_s,skip,skip,time_us", 5, 4, 1, 125, BARE_NETPIPE},
    {"bytes,repetitions,t_us,mb_s", 4, 2, 3, 1.024, BARE_TABLE}, /* between IMB's two megabytes */
};

bool bare_commas_separate(const char *text)
{
    for (const char *blank = strpbrk(text, " \t"); blank; blank = strpbrk(blank + 1, " \t"))
        if (blank > text && is_digit(blank[-1]) && is_digit(blank[strspn(blank, " \t")]))
            return false;
    return strchr(text, ',') != NULL;
}

static size_t read_numbers(const char *text, double values[static SAMPLE_WIDTH])
{
    size_t size = strspn(text, "0123456789.,;|\"eE+- \t");
    char unremarked[MAX_LINE];
    if (text[size]) {
        if (size == 0 || !strchr(" \t", text[size - 1]) || !starts_with_mark(text + size))
            return 0;
        snprintf(unremarked, sizeof unremarked, "%.*s", (int)size, text);
        text = unremarked;
    }
    struct fields fields;
    fields_split(text, separator_of(text, bare_commas_separate(text)), &fields);
    for (size_t i = 0; i < fields.count; i++) {
        struct number number;
        if (!number_read(fields.items[i], &number))
            return 0;
        if (i < SAMPLE_WIDTH)
            values[i] = number.value[isnan(number.value[NOTATION_POINT])];
    }
    return text == unremarked && fields.count < 2 ? 0 : fields.count;
}

size_t bare_width(const char *text)
{
    double values[SAMPLE_WIDTH];
    return read_numbers(text, values);
}

static void take_sample(struct cursor cursor, struct first_rows *sample, bool *commas)
{
    struct line line;
    while (sample->rows < SAMPLE_ROWS && cursor_next(&cursor, &line)) {
        size_t width = read_numbers(line.text, sample->values[sample->rows]);
        if (sample->rows == 0) {
            sample->width = width;
            *commas = bare_commas_separate(line.text);
        }
        if (width < 2 || width != sample->width)
            return;
        sample->rows++;
    }
}

/* The size that a row's figures imply, over the size that it gives. */
static double size_ratio(const double *row, const struct layout *layout)
{
    return row[layout->time] * row[layout->bandwidth] * layout->bytes_per_product / row[0];
}

static bool fits(const struct first_rows *sample, const struct layout *layout)
{
    size_t agreeing = 0;
    for (size_t i = 0; sample->width == layout->width && i < sample->rows; i++)
        agreeing += fabs(size_ratio(sample->values[i], layout) - 1) < 0.035;
    return agreeing >= FEWEST_ROWS && 2 * agreeing >= sample->rows;
}

static bool sizes_double(const struct first_rows *sample)
{
    size_t steps = 0;
    for (size_t i = 1; i < sample->rows; i++)
        steps += sample->values[i][0] > 0 && sample->values[i][0] == 2 * sample->values[i - 1][0];
    return steps + 1 >= FEWEST_ROWS && 2 * steps >= sample->rows;
}

/* The columns that a benchmark prints by default, if their number is this. */
static const char *usual_columns(const struct foreign_benchmark *benchmark, size_t width)
{
    static const char *const two_columns[] = {[ROLE_TIME] = "bytes,time_us",
                                              [ROLE_BANDWIDTH] = "bytes,mb_s",
                                              [ROLE_RATE] = "bytes,messages_s"};
    if (benchmark->tool == TOOL_OSU) {
        enum role figure = naming_figure(benchmark);
        if (width == 3 && figure == ROLE_BANDWIDTH && benchmark->pattern == PATTERN_HALVES)
            return "bytes,mb_s,messages_s";
        return width == 2 ? two_columns[figure] : NULL;
    }
    if (benchmark->tool != TOOL_IMB)
        return NULL;
    if (benchmark->quantity == QUANTITY_PINGPONG && width == 4)
        return "bytes,repetitions,t_us,mb_s";
    if (benchmark->quantity == QUANTITY_COLLECTIVE && width == 5)
        return "bytes,repetitions,t_min_us,t_max_us,t_avg_us";
    return NULL;
}

static enum bare_kind guess_columns(const struct first_rows *sample, const char *columns,
                                    const struct foreign_benchmark *benchmark,
                                    struct header *header)
{
    if (*columns && header_from_list(columns, header) && header->count == sample->width)
        return BARE_TABLE;
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (fits(sample, &layouts[i]) && header_from_list(layouts[i].columns, header))
            return size_ratio(sample->values[0], &layouts[i]) > 2 ? BARE_FROM_NEXT
                                                                  : layouts[i].kind;
    if (!sizes_double(sample))
        return BARE_NOTHING;
    const char *usual = usual_columns(benchmark, sample->width);
    return usual && header_from_list(usual, header) ? BARE_TABLE : BARE_AMBIGUOUS;
}

enum bare_kind bare_guess(struct cursor cursor, const char *columns,
                          const struct foreign_benchmark *benchmark, struct header *header)
{
    struct first_rows sample = {.rows = 0};
    bool commas = false;
    take_sample(cursor, &sample, &commas);
    enum bare_kind kind =
        sample.rows > 0 ? guess_columns(&sample, columns, benchmark, header) : BARE_NOTHING;
    header->commas_separate = commas;
    return kind;
}

/* "1024 bytes   6522 times -->   2034.51 Mbps in   3.84 usec" */
bool bare_from_netpipe(struct line *line, struct header *header)
{
    if (!strstr(line->text, "-->"))
        return false;
    struct line copy = *line;
    struct fields fields;
    fields_split(copy.text, SEPARATOR_BLANKS, &fields);
    const struct span *word = fields.items;
    if (fields.count != 10 || !span_is(word[1], "bytes") || !span_is(word[6], "Mbps") ||
        !span_is(word[9], "usec"))
        return false;
    line->size = (size_t)snprintf(line->text, sizeof line->text, "%.*s %.*s %.*s %.*s",
                                  (int)word[0].size, word[0].text, (int)word[2].size, word[2].text,
                                  (int)word[5].size, word[5].text, (int)word[8].size, word[8].text);
    return header_from_list("bytes,repetitions,mibit_s,time_us", header);
}
