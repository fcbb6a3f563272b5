/* The rows under one header: which lines are rows, and what their numbers are. */
#ifndef HPCCOMPARE_READER_TABLE_TABLE_H
#define HPCCOMPARE_READER_TABLE_TABLE_H

#include "hpccompare/reader/reader.h"
#include "preamble.h"
#include "row.h"

struct table {
    struct header header;
    size_t line;
    struct row *rows;
    size_t count;
    double sum_bytes;          /* of the rows as they were offered */
    bool delimited;            /* by something other than blanks, so a spreadsheet wrote it */
    char first_half[MAX_LINE]; /* a short line that may be the start of a wrapped row */
    size_t foreign_lines;      /* since the header or the last row */
    size_t strays;             /* of those, the lines that start like a row */
    bool split_size; /* the last stray ended inside its size, so what follows is its tail */
    int wrecks;      /* of the strays, those that were the next row */
    int unread; /* of the foreign lines, those that directly follow and have the shape of rows */
    int lost_rows;
    double last_failed_bytes;
    bool stopped;                /* the text shows that the rows end early */
    bool limited;                /* by the scheduler's limits */
    char error[CLUE_QUOTE_SIZE]; /* among the foreign lines */
    bool fatal;                  /* that error ends a program */
    char interruption[CLUE_QUOTE_SIZE];
};

enum offer {
    OFFER_TAKEN,
    OFFER_REFUSED,
    OFFER_IGNORED, /* a spreadsheet's sum of the rows above */
    OFFER_RESTART  /* a row, but the first of another table */
};

void table_open(struct table *table, const struct header *header, size_t line);
enum offer table_offer(struct table *table, const struct line *line);
/* Whether a line that was refused may begin another table, and is no wreck of this one's rows. */
bool table_disowns(const struct table *table, const char *text);
/* Notes a line that is neither a row nor the start of something new. */
void table_skip(struct table *table, const struct line *line);
void table_release(struct table *table);

/* Fills the points and clues of a result whose key and quantity are set. A table whose numbers
 * have two meanings is ERROR_USAGE. */
int table_to_points(struct table *table, const struct banner *banner, enum decimal_mark mark,
                    struct result *result, struct error *err);

#endif
