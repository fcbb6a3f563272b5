/* Reads the clocks, and parses and prints dates and durations. */
#include "hpccompare/base/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

int64_t monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t date_now(void)
{
    return (int64_t)time(NULL);
}

bool date_is_ahead(int64_t date)
{
    return date > date_now() + SECONDS_PER_DAY;
}

struct time_text date_format(int64_t date)
{
    struct time_text out = {"unknown"};
    time_t when = (time_t)date;
    struct tm fields;
    if (gmtime_r(&when, &fields))
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return out;
}

struct time_text date_format_day(int64_t date)
{
    struct time_text out = date_format(date);
    out.text[strcspn(out.text, "T")] = '\0';
    return out;
}

/* Returns what follows the time of day, or NULL if that is malformed. */
static const char *parse_time_of_day(const char *text, struct tm *fields)
{
    text = strptime(text, "%H:%M", fields);
    if (text && *text == ':')
        text = strptime(text + 1, "%S", fields);
    if (text && *text == '.')
        text += 1 + strspn(text + 1, "0123456789");
    return text && *text ? strptime(text, "%z", fields) : text;
}

int date_parse(const char *text, int64_t *date, struct error *err)
{
    struct tm fields = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &fields);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = parse_time_of_day(rest + 1, &fields);
    int day = fields.tm_mday;
    long zone_s = fields.tm_gmtoff;
    int64_t when = (int64_t)timegm(&fields) - zone_s; /* timegm turns 30 February into March. */
    if (!rest || *rest || fields.tm_mday != day || when <= 0)
        return error_set(err, ERROR_USAGE,
                         "'%s' is not a date; write 2026-03-01 or 2026-03-01T02:00:00Z", text);
    *date = when;
    return 0;
}

struct time_text duration_format(int64_t seconds)
{
    struct time_text out;
    int64_t minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 48 && minutes % 60)
        snprintf(out.text, sizeof out.text, "%" PRId64 "d%02dh%02dm", hours / 24, (int)(hours % 24),
                 (int)(minutes % 60));
    else if (hours >= 48)
        snprintf(out.text, sizeof out.text, hours % 24 ? "%" PRId64 "d%02dh" : "%" PRId64 "d",
                 hours / 24, (int)(hours % 24));
    else if (hours > 0)
        snprintf(out.text, sizeof out.text, minutes % 60 ? "%dh%02dm" : "%dh", (int)hours,
                 (int)(minutes % 60));
    else if (minutes > 0)
        snprintf(out.text, sizeof out.text, seconds % 60 ? "%dm%02ds" : "%dm", (int)minutes,
                 (int)(seconds % 60));
    else
        snprintf(out.text, sizeof out.text, "%ds", seconds > 0 ? (int)seconds : 0);
    return out;
}

struct time_text duration_format_clock(int64_t seconds)
{
    struct time_text out;
    snprintf(out.text, sizeof out.text, "%02" PRId64 ":%02d:%02d", seconds / SECONDS_PER_HOUR,
             (int)(seconds / 60 % 60), (int)(seconds % 60));
    return out;
}

/* Takes up to nine digits, so that no sum or product of the numbers overflows. */
static bool take_number(const char **text, int64_t *number)
{
    size_t digits = 0;
    for (*number = 0; isdigit((unsigned char)**text) && digits < 9; (*text)++, digits++)
        *number = *number * 10 + (**text - '0');
    return digits > 0;
}

static bool parse_clock(const char *text, int64_t *seconds)
{
    *seconds = 0;
    for (int part = 0; part < 3; part++, text++) {
        int64_t number = 0;
        if (!take_number(&text, &number) || *text != (part < 2 ? ':' : '\0') ||
            (part > 0 && number > 59))
            return false;
        *seconds = *seconds * 60 + number;
    }
    return true;
}

static bool parse_units(const char *text, int64_t *seconds)
{
    static const char units[] = "wdhms";
    static const int64_t sizes[] = {7 * SECONDS_PER_DAY, SECONDS_PER_DAY, SECONDS_PER_HOUR, 60, 1};
    const char *allowed = units;
    *seconds = 0;
    do {
        int64_t number = 0;
        if (!take_number(&text, &number))
            return false;
        if (!*text) {
            *seconds = number;
            return allowed == units; /* A bare number is seconds; "1h30" is ambiguous. */
        }
        const char *unit = strchr(allowed, *text++);
        if (!unit)
            return false;
        *seconds += number * sizes[unit - units];
        allowed = unit + 1;
    } while (*text);
    return true;
}

int duration_parse(const char *text, int64_t *seconds, struct error *err)
{
    int64_t total = 0;
    if (!parse_clock(text, &total) && !parse_units(text, &total))
        return error_set(err, ERROR_USAGE,
                         "'%s' is not a duration; write 90s, 15m, 1h30m, 7d or HH:MM:SS", text);
    *seconds = total;
    return 0;
}
