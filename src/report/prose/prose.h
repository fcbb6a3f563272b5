/* The parts of report_new(). */
#ifndef HPCCOMPARE_REPORT_PROSE_PROSE_H
#define HPCCOMPARE_REPORT_PROSE_PROSE_H

#include "hpccompare/report/phrases.h"
#include "hpccompare/report/report.h"

void summary_write(struct report *report);
void advice_write(struct report *report);
void notes_write(struct report *report);

/* phrases.c */
/* The first six in words, between the two texts; nothing if there are none. It releases them. */
void put_names(FILE *out, const char *before, struct strlist *names, const char *after);
void add_unless_empty(struct report *report, struct text *text); /* to the summary; closes it */

/* answer.c */
void add_answer(struct report *report); /* The ranking has rows. */

/* losses.c */
void add_losses(struct report *report);

/* scorecard.c */
void add_scorecard_answer(struct report *report);

/* workloads.c */
size_t add_failed_programs(struct report *report, bool of_suite);
void add_workload_answers(struct report *report);
void add_workload_notes(struct report *report);

/* caveats.c */
/* Each sentence of these starts with a blank. The caveats are about a row's figure of a metric. */
void put_caveats(FILE *out, const struct comparison *comparison, const struct ranked_row *leader,
                 const struct metric *metric);
/* Says so of each row whose runs are all from one hour, or from the same nodes. */
void put_moments(FILE *out, struct row_list rows);
/* Says so if the runs of that table, or of its leader, are too old to show the present. */
void put_ages(FILE *out, const struct comparison *comparison, const struct ranked_table *table,
              const struct ranked_row *leader);
/* Says so if the streaming tables put another provider ahead of the best in ping-pong bandwidth. */
void put_disagreement(FILE *out, const struct comparison *comparison,
                      const struct ranked_row *best);

#endif
