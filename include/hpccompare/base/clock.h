/* Dates are seconds since 1970 in UTC, with 0 for unknown. Deadlines use the monotonic clock. */
#ifndef HPCCOMPARE_BASE_CLOCK_H
#define HPCCOMPARE_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "hpccompare/base/error.h"

enum {
    SECONDS_PER_MINUTE = 60,
    SECONDS_PER_HOUR = 3600,
    SECONDS_PER_DAY = 86400
};

/* Returned by value, so that date_format(when).text can be an argument. */
struct time_text {
    char text[40];
};

int64_t monotonic_ms(void);
int64_t date_now(void);
/* In the future, by more than a date without its zone can be off. */
bool date_is_ahead(int64_t date);
struct time_text date_format(int64_t date);     /* 2026-03-01T02:00:09Z */
struct time_text date_format_day(int64_t date); /* 2026-03-01 */
/* ISO 8601: a day, optionally with a time and a zone. Without a zone it is UTC. */
int date_parse(const char *text, int64_t *date, struct error *err);

struct time_text duration_format(int64_t seconds);       /* 45s, 3m20s, 2h05m, 2d12h, 3d */
struct time_text duration_format_clock(int64_t seconds); /* 00:04:00 */
/* 90 (seconds), 90s, 15m, 1h30m, 7d, 2w or HH:MM:SS. */
int duration_parse(const char *text, int64_t *seconds, struct error *err);

#endif
