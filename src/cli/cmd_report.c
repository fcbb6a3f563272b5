/* hpccompare report: compares the providers, in any of the formats. */
#include <string.h>

#include "commands.h"
#include "hpccompare/base/clock.h"
#include "hpccompare/base/terminal.h"
#include "hpccompare/report/report.h"

enum {
    OPTION_SINCE = OPTION_FIRST,
    OPTION_UNTIL,
    OPTION_BY,
    OPTION_SIZE,
    OPTION_BASELINE,
    OPTION_SUITE,
    OPTION_DEADLINE,
    OPTION_SCALE,
    OPTION_FULL
};

struct request {
    struct comparison_options options;
    struct strlist providers;
    const char *path;
    bool full;
};

/* A date, or a span back from now, which ends in its unit. An ending day counts whole. */
static int64_t parse_moment(struct argp_state *state, const char *option, const char *text,
                            bool is_end)
{
    size_t length = strlen(text);
    if (length > 0 && strchr("smhdw", text[length - 1]) && strchr("0123456789", *text))
        return date_now() - cli_duration(state, option, text);
    int64_t date = cli_date(state, option, text);
    date += is_end && length <= strlen("2026-03-01") ? SECONDS_PER_DAY - 1 : 0;
    return date ? date : -1; /* 0 would mean no bound. */
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct request *request = state->input;
    struct comparison_options *options = &request->options;
    struct error err;
    switch (key) {
    case 'p':
        strlist_add_unique(&request->providers, text);
        return 0;
    case ARGP_KEY_ARG:
        if (request->providers.count == 0)
            argp_error(state, "name providers after --provider");
        strlist_add_unique(&request->providers, text);
        return 0;
    case OPTION_SINCE:
        options->since = parse_moment(state, "--since", text, false);
        return 0;
    case OPTION_UNTIL:
        options->until = parse_moment(state, "--until", text, true);
        return 0;
    case OPTION_BY:
        if (metric_parse(text, &options->by, &err) < 0)
            cli_refuse(state, &err);
        return 0;
    case OPTION_SIZE:
        options->size.is_set = true;
        if (size_parse(text, &options->size.bytes, &err) < 0)
            cli_refuse(state, error_record_context(&err, "--size"));
        return 0;
    case OPTION_BASELINE:
        options->baseline = text;
        return 0;
    case OPTION_SUITE:
        options->suite = text;
        return 0;
    case OPTION_DEADLINE:
        options->deadline_s = cli_duration(state, "--deadline", text);
        if (options->deadline_s <= 0 || !text[strspn(text, "0123456789")])
            argp_error(state, "--deadline must be above zero and have a unit, such as 8h");
        return 0;
    case OPTION_SCALE:
        if (!text_to_double(text, &options->scale) || options->scale < LEAST_SCALE ||
            options->scale > MOST_SCALE)
            argp_error(state, "--scale must be a number from %g to %g, such as 1000", LEAST_SCALE,
                       MOST_SCALE);
        return 0;
    case OPTION_FULL:
        request->full = true;
        return 0;
    case 'o':
        request->path = text_equal(text, "-") ? NULL : text;
        return 0;
    case ARGP_KEY_END:
        if (options->since && options->until && options->since > options->until)
            argp_error(state, "--since is later than --until");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"provider", 'p', "NAME", 0, "Only this provider; may be repeated", 0},
    {"since", OPTION_SINCE, "WHEN", 0,
     "Use every run from this date (2026-03-01) or span (30d) on, not the newest 30", 0},
    {"until", OPTION_UNTIL, "WHEN", 0, "Use no run after this date or span", 0},
    {"by", OPTION_BY, "METRIC", 0,
     "Rank by latency (the default), bandwidth, tail, steadiness, price or value (bandwidth for "
     "the money); or lead with your own programs, by their cost, time or rate; or with memory, "
     "flops, noise, congestion or sustained",
     0},
    {"size", OPTION_SIZE, "BYTES", 0,
     "Compare the figures at this message size (4096, 4KiB), not the best of each curve", 0},
    {"baseline", OPTION_BASELINE, "NAME", 0, "Give ratios to this provider or row, not to the best",
     0},
    {"suite", OPTION_SUITE, "SUITE", 0, "Lead with this suite's results", 0},
    {"deadline", OPTION_DEADLINE, "DURATION", 0,
     "Choose the cheapest among the sizes at which a program's real job takes no longer (8h)", 0},
    {"scale", OPTION_SCALE, "N", 0,
     "Take a program's real job for N times its trial, whatever the suite said", 0},
    {"full", OPTION_FULL, NULL, 0,
     "Add every column, the same-node controls and the cost of measuring to the text report, and "
     "cut no list short",
     0},
    {"output", 'o', "FILE", 0, "Replace this file; its extension sets the default format", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc =
        "Ranks the providers by their trustworthy results, and says how sure that is, what each "
        "costs and what has changed.\vExample:\n  hpccompare report --by bandwidth -o report.html\n"
        "  hpccompare report --by cost --deadline 8h",
};

static int write_report(struct cli *cli, const struct comparison *comparison,
                        const struct request *request, struct error *err)
{
    const char *path = request->path;
    const struct report_format *format = report_format_find(cli->format);
    if (!format && path)
        format = report_format_for_path(path);
    if (!format)
        format = report_format_find("text");
    struct report_options style = cli_report_options(cli);
    style.full = request->full;
    style.is_passed_on = format->is_passed_on;
    struct report report = report_new(comparison, style);
    int rc = path ? report_save(&report, format, path, err) : format->write(stdout, &report, err);
    report_release(&report);
    return rc;
}

static enum exit_status run_report(struct cli *cli, int argc, char **argv)
{
    struct request request = {.options.providers = &request.providers};
    struct comparison comparison = {0};
    struct error err;
    cli_parse(cli, &parser, argc, argv, &request);
    request.options.prices = cli_load_prices(cli);
    if (cli_load_config(cli, &err) == 0)
        request.options.rates = &cli->config.exchange_rates;
    else
        terminal_notice("%s; no exchange rate is used", err.text);
    bool done = cli_check_output(cli, request.path, NULL, &err) == 0 &&
                cli_open_store(cli, STORE_READ, &err) == 0 &&
                comparison_build(cli->store, &request.options, &comparison, &err) == 0 &&
                write_report(cli, &comparison, &request, &err) == 0;
    comparison_release(&comparison);

    strlist_release(&request.providers);
    return done ? EXIT_DONE : cli_fail(&err);
}

const struct command command_report = {"report", "Rank the providers, with certainty and cost",
                                       report_format_names, run_report};
