/* Which benchmark a table is of, when no program's title says so. */
#ifndef HPCCOMPARE_READER_TABLE_NAMING_H
#define HPCCOMPARE_READER_TABLE_NAMING_H

#include "catalogue.h"
#include "header.h"

/* What its name says that it measures: a time, a bandwidth or a message rate. */
enum role naming_figure(const struct foreign_benchmark *benchmark);
/* Whether the benchmark could have these columns. */
bool naming_fits(const struct foreign_benchmark *benchmark, const struct header *header);
/* False, with *benchmark unchanged, unless a cell of the row is a benchmark's name. */
bool naming_from_row(const char *text, struct foreign_benchmark *benchmark);
/* The name that is assumed for these columns, or NULL. */
const char *naming_usual(const struct header *header);
/* A name that fits, for a message. */
const char *naming_example(const struct header *header);

#endif
