/* The state of one pass over a text, and the life of its tables from header to result. */
#ifndef HPCCOMPARE_READER_TABLE_SCAN_H
#define HPCCOMPARE_READER_TABLE_SCAN_H

#include "table.h"

/* How far the last mention of an OSU program can name a table. */
enum mention {
    MENTION_IN_TEXT, /* "Running osu_bw", which may be about the launch that follows */
    MENTION_LAUNCHED,
    MENTION_OVERTAKEN /* something else was launched since, so the rows could be either's */
};

struct scan {
    const struct read_options *options;
    struct cursor start;
    struct cursor cursor;
    struct cursor line_start;
    struct preamble preamble;
    struct rank_map map;
    struct launch_log launches;

    struct foreign_benchmark heading;   /* a person's title, until a table takes it */
    bool after_heading;                 /* the last line was one */
    struct foreign_benchmark mentioned; /* by the last command line, or NetPIPE's notice */
    enum mention mention;
    /* The last command for an OSU program, until a title says what it measured. */
    struct foreign_benchmark commanded;
    enum buffer commanded_buffer;
    bool command_goes_on; /* its line ended in a backslash */

    bool table_open;
    struct table table;
    struct banner banner; /* the open table's, as the preamble moves on before it is closed */
    struct result result; /* the open table's, from its first row */
    struct foreign_benchmark row_name; /* in a cell of that row, if any */
    struct header last_header;
    bool columns_unused; /* the open table's header outranks --columns */
    bool odd_header;     /* a header was not understood, so the title does not settle the columns */
    bool unread_header;  /* the rows that follow are those of a tool that is not read */
    bool title_used;     /* a table has had the title, so the next header is another launch's */
    enum role matrix;    /* the figure of the matrix whose windows come next, else ROLE_BYTES */
    size_t bare_width;   /* of the last line, if it was numbers that no table took */

    struct results results;
    size_t kept_bytes;
    struct result failure; /* what is reported if there is no table */
    bool had_rows;         /* even if all were dropped as damaged */
    int wrong_counts;
    struct cursor ambiguous; /* at the first rows of sizes that no header fits; else zeroed */
    struct foreign_benchmark ambiguous_title;
};

/* Replaces *result by one without points that holds what the preamble says. */
void scan_describe(const struct preamble *preamble, struct result *result);
void scan_begin_launch(struct scan *scan);
/* Closes the table before, if there is one. */
int scan_open_table(struct scan *scan, const struct header *header, struct error *err);
/* Gives 1 if the line was a row, else 0 or -1. */
int scan_offer_row(struct scan *scan, const struct line *line, struct error *err);
int scan_close_table(struct scan *scan, struct error *err);

#endif
