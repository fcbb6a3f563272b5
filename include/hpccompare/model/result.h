/* A result is one benchmark's figures and curve, with its claim, evidence, findings and verdict. */
#ifndef HPCCOMPARE_MODEL_RESULT_H
#define HPCCOMPARE_MODEL_RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hpccompare/base/text.h"
#include "hpccompare/model/clues.h"
#include "hpccompare/model/evidence.h"
#include "hpccompare/model/figure.h"
#include "hpccompare/model/finding.h"
#include "hpccompare/model/fingerprint.h"
#include "hpccompare/model/host.h"
#include "hpccompare/model/mark.h"
#include "hpccompare/model/program.h"
#include "hpccompare/model/series.h"
#include "hpccompare/model/wire.h"

enum {
    SATURATING_NCCL_BYTES = 128 << 20,       /* Below it, bus bandwidth usually still rises. */
    SMALLEST_VERBS_BANDWIDTH_BYTES = 1 << 16 /* perftest's default size, which fills a link */
};

enum verdict {
    VERDICT_VERIFIED,
    VERDICT_PLAUSIBLE,
    VERDICT_SUSPECT,
    VERDICT_INVALID
};
extern const char *const verdict_names[];

/* Times are µs (half a round trip for ping-pong), MB is 10^6 bytes, and NaN is unknown. */
struct point {
    int64_t bytes;       /* -1 if the table has no sizes */
    int processes;       /* 0 unless it varies within the result, as in a relay */
    int64_t repetitions; /* 0 if unknown */
    double time_us;
    double mb_s;
    double printed_mb_s; /* a foreign file's figure before conversion */
    double min_us;
    double p99_us;
    double mean_us;
    double low_us; /* the range of time_us over launches */
    double high_us;
    double messages_s;
    double serial_us; /* relay: one message at a time; time_us is the pipelined time */
    double at_s;      /* a stream's log: when this second ended; processes is its flows */
};

/* A point's measured values, in the order of struct point, by their names in JSON and SQL. */
struct point_value {
    const char *name;
    size_t offset;
};
extern const struct point_value point_values[]; /* it ends in a NULL name */

struct estimate point_bandwidth(const struct point *point); /* with its range over launches */
double point_get(const struct point *point, const struct point_value *which);
void point_set(struct point *point, const struct point_value *which, double value);

/* One link of an all-pairs result. */
struct pair {
    int host_a; /* indexes into the result's hosts */
    int host_b;
    double latency_us;
    double mb_s;
    double worst_us; /* these two in the worst launch; stored only if the pair ran alone */
    double worst_mb_s;
    bool retested; /* the figures were measured again, alone */
    bool slow;
};

/* Names a stored result; {0} names none. */
struct result_ref {
    int64_t run;
    int position;
};

struct result {
    int64_t run;  /* 0 if it is not stored */
    int position; /* from 1, in the order of the source */
    int64_t date;
    char *source;
    struct lines lines;
    bool own_job; /* it came from a job that hpccompare wrote, whichever tool measured */

    struct series_key key;
    char *suite_hash; /* where its suite is a part of its run's; else NULL */
    char *tool_version;
    char *fabric;     /* as declared */
    double link_gbit; /* likewise */
    struct wire wire; /* as observed */
    struct program program;

    struct figures figures; /* intervals are over launches */
    struct point *points;
    size_t point_count;
    struct pair *pairs;
    size_t pair_count;
    double spread; /* of latency between launches: the interquartile range over the median */
    double half_peak_bytes;
    int launches;

    struct hosts hosts;
    char *listed_gpu; /* the model in a tool's own output, which may name no host */
    char *mpi_library;
    struct evidence evidence; /* not stored */
    struct clues clues;       /* not stored */

    enum placement placement_observed;
    enum verdict verdict;
    struct strlist proof; /* the evidence behind the verdict, a sentence each */
    struct findings findings;
    enum mark mark;
    char *mark_reason;

    struct fingerprint fingerprint; /* of one that was just read */
    struct result_ref duplicate_of; /* the result that counts in its place */
};

struct results {
    struct result *items;
    size_t count;
};

struct result result_blank(void); /* everything unknown */
/* Both append an element in which everything is unknown; the pointer lasts until the next one. */
struct result *results_add(struct results *results);
struct point *result_add_point(struct result *result, int64_t bytes);

/* Returned by value: "7.1", or just the position if the result is not stored. */
struct result_id {
    char text[32];
};
struct result_id result_id(const struct result *result);
struct result_id result_id_at(int64_t run, int position);

/* The name of the Command step that printed its table; NULL for any other, or a stored one. */
const char *result_step(const struct result *result);
/* The figure of the whole; NaN if there is none. */
double result_figure(const struct result *result, const struct metric *metric);
const char *result_gpu_model(const struct result *result); /* NULL if unknown */
/* The metric's own, or that which a program's step gave its figure. */
const char *result_unit(const struct result *result, const struct metric *metric);
/* Gives it that figure, with no interval, unless it has one. */
void result_offer_figure(struct result *result, const struct metric *metric, double value);
/* Joins the parts into the result's mode, which stays NULL if there are none. Consumes them. */
void result_set_mode(struct result *result, struct strlist *parts);
/* Adds the hosts of its ranks that are new, and facts that were unknown. */
void result_add_hosts(struct result *result, const struct launch_evidence *launch);
bool result_has_data(const struct result *result); /* any figure, point or pair */
bool results_have_data(const struct results *results);
size_t results_count_duplicates(const struct results *results);

double pair_figure(const struct pair *pair, const struct metric *metric); /* bandwidth or latency */
/* Whether no other pair was at work while it was measured. */
bool pair_ran_alone(const struct result *result, const struct pair *pair);
/* Whether two ranks, and no others, exchange the messages. */
bool result_is_one_pair(const struct result *result);
/* Whether the times are halves of two-sided round trips, which the floors are about. */
bool result_is_round_trip(const struct result *result);
/* Whether a point times a real transfer: other tools' 0-byte rows may time an empty call. */
bool result_point_is_transfer(const struct result *result, const struct point *point);
/* A metric's value at one point of a curve with that key; NaN if the point does not give it. */
double point_figure(const struct series_key *key, const struct point *point,
                    const struct metric *metric);
/* The point whose time is the latency: the smallest transfer, up to 8 bytes. NULL if none is. */
const struct point *result_latency_point(const struct result *result);

/* What a node can send, in Gbit/s: by the ports that carried the payload or by the declared rate,
 * whichever is more; failing both, by the fabric. NaN if none of them tells. */
double result_ceiling_gbit(const struct result *result);

/* Whether it may be ranked: a person's mark decides, else the verdict. */
bool verdict_is_trusted(enum verdict verdict, enum mark mark);
/* Whether a command that meets it exits with 3. */
bool result_is_alarming(const struct result *result);
cJSON *result_to_json(const struct result *result);

void result_release(struct result *result);
/* The one with that position, or NULL. The list is of one run, and may have gaps. */
const struct result *results_at(const struct results *results, int position);
void results_move(struct results *to, struct results *from); /* appends; from becomes empty */
void results_release(struct results *results);

#endif
