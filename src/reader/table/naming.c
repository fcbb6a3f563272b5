/* Matches benchmarks with the columns and cells of a table. */
#include "naming.h"

#include <string.h>
#include <strings.h>

#include "hpccompare/base/text.h"

enum role naming_figure(const struct foreign_benchmark *benchmark)
{
    const char *name = benchmark->name;
    if (strstr(name, "bw") || strstr(name, "band"))
        return ROLE_BANDWIDTH;
    return strstr(name, "_mr") || text_ends(name, "rate") ? ROLE_RATE : ROLE_TIME;
}

bool naming_fits(const struct foreign_benchmark *benchmark, const struct header *header)
{
    if (header->tool == TOOL_IMB)
        return benchmark->tool == TOOL_IMB;
    return (benchmark->tool == TOOL_IMB || benchmark->tool == TOOL_OSU) &&
           header_has(header, naming_figure(benchmark));
}

bool naming_from_row(const char *text, struct foreign_benchmark *benchmark)
{
    struct fields cells;
    fields_split(text, separator_of(text, true), &cells);
    for (size_t i = 0; i < cells.count && !starts_with_mark(cells.items[i].text); i++) {
        char word[BENCHMARK_NAME_SIZE];
        snprintf(word, sizeof word, "%.*s", (int)cells.items[i].size, cells.items[i].text);
        const char *name = word;
        if (strncasecmp(word, "OSU ", strlen("OSU ")) == 0)
            word[strlen("OSU")] = '_';
        else if (strncasecmp(word, "IMB ", strlen("IMB ")) == 0)
            name += strlen("IMB ");
        if (is_letter(*name) && catalogue_from_word(name, benchmark))
            return true;
    }
    return false;
}

/* Other benchmarks print these columns too, but people paste ping-pong tables. A bandwidth alone
 * could be one-way or two-way, and an average could be any collective's. */
const char *naming_usual(const struct header *header)
{
    if (!header_has(header, ROLE_TIME) || header->averaged)
        return NULL;
    if (header->tool == TOOL_OSU)
        return "osu_latency";
    return header->tool == TOOL_IMB && header_has(header, ROLE_BANDWIDTH) ? "PingPong" : NULL;
}

const char *naming_example(const struct header *header)
{
    if (header->tool == TOOL_IMB)
        return header_has(header, ROLE_BANDWIDTH) ? "Sendrecv" : "Allreduce";
    return header_has(header, ROLE_TIME) ? "osu_latency" : "osu_bw";
}
