/* A comparison in words, and its formats. Strings are raw text that each format must escape. */
#ifndef HPCCOMPARE_REPORT_REPORT_H
#define HPCCOMPARE_REPORT_REPORT_H

#include <stdio.h>

#include "hpccompare/compare/comparison.h"

/* The paths are those that the user named by options, which the commands that a report advises must
 * name too; NULL otherwise. They are absolute, and borrowed. */
struct report_options {
    bool full; /* the text format leaves nothing out */
    const char *db_path;
    const char *config_dir;
    const struct strlist *providers; /* those that 'submit' takes here; borrowed */
    bool is_passed_on;               /* so it must not tell where things are on this machine */
};

/* One thing to do next. */
struct advice {
    char *text;    /* a format puts a colon between this and the command */
    char *command; /* to run; may be NULL */
};

struct advice_list {
    struct advice *items;
    size_t count;
};

struct report {
    const struct comparison *comparison; /* borrowed */
    struct report_options options;
    struct strlist summary;    /* which provider, how sure, what it costs: a sentence or two each */
    struct advice_list advice; /* such as how to firm up provisional rows */
    struct strlist notes;      /* how to read the figures, and what limits the comparison */
    struct row_list told_splits; /* rows whose far-apart groups the summary has given */
};

struct report report_new(const struct comparison *comparison, struct report_options options);
void report_release(struct report *report);

struct report_format {
    const char *name;
    const char *extension; /* without the dot */
    bool is_passed_on;     /* a page that people mail, or put on a wiki */
    int (*write)(FILE *out, const struct report *report, struct error *err);
};
extern const char *const report_format_names[];
const struct report_format *report_format_find(const char *name);        /* NULL if there is none */
bool report_path_has_extension(const char *path, const char *extension); /* in either case */
/* The format that a file's name suggests, or NULL. */
const struct report_format *report_format_for_path(const char *path);
/* Replaces the file atomically. */
int report_save(const struct report *report, const struct report_format *format, const char *path,
                struct error *err);

int report_write_text(FILE *out, const struct report *report, struct error *err);
int report_write_html(FILE *out, const struct report *report, struct error *err);
int report_write_markdown(FILE *out, const struct report *report, struct error *err);
int report_write_csv(FILE *out, const struct report *report, struct error *err);
int report_write_csv_points(FILE *out, const struct report *report, struct error *err);
int report_write_json(FILE *out, const struct report *report, struct error *err);
int report_write_prometheus(FILE *out, const struct report *report, struct error *err);

#endif
