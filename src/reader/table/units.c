/* Reads units from their parts: a prefix, then seconds, or bytes or bits and perhaps "a second". */
#include "units.h"

#include <string.h>

#include "hpccompare/base/memory.h"
#include "hpccompare/base/names.h"
#include "hpccompare/base/text.h"

struct prefix {
    const char *key;
    double scale;
};

static const struct prefix time_prefixes[] = {{"", 1e6},    {"m", 1e3},  {"milli", 1e3}, {"u", 1},
                                              {"micro", 1}, {"n", 1e-3}, {"nano", 1e-3}};
static const struct prefix rate_prefixes[] = {{"k", 1e-3}, {"kilo", 1e-3}, {"ki", 1.024e-3},
                                              {"m", 1},    {"mega", 1},    {"mi", 1.048576},
                                              {"g", 1e3},  {"giga", 1e3},  {"gi", 1073.741824}};
/* Message sizes count in powers of two, however they are written. */
static const struct prefix size_prefixes[] = {
    {"", 1}, {"k", 0x1p10}, {"ki", 0x1p10}, {"m", 0x1p20}, {"mi", 0x1p20}};

/* In a key, the b of "Mb" or "Gib". A rate with it counts bits, but a size in "Kb" means bytes. */
#define SMALL_B "b'"

static const char *const seconds[] = {"s", "sec", "secs", "second", "seconds", NULL};
static const char *const bytes[] = {"b", "byte", "bytes", SMALL_B, NULL};
static const char *const bits[] = {"bit", "bits", SMALL_B, NULL};

/* As in "Mb/s", "Gib / s" and "Kbps", but not in "Mbytes" or "mb/s". */
static bool is_small_b(struct span word, size_t at)
{
    const char *text = word.text;
    size_t prefix_size = at > 1 && text[at - 1] == 'i' ? 2 : 1;
    return text[at] == 'b' && at > 0 && strchr("KMG", text[at - prefix_size]) &&
           (at + 1 == word.size || !is_letter(text[at + 1]) || strchr("ps", text[at + 1]));
}

bool key_extend(char key[static KEY_SIZE], struct span word)
{
    size_t size = strlen(key);
    bool renamed = word.size > 2 && text_starts(word.text, "X."); /* R's form of "#bytes" */
    for (size_t i = renamed; i < word.size; i++) {
        const char *c = word.text + i;
        bool small_b = is_small_b(word, i);
        if (size + sizeof SMALL_B >= KEY_SIZE)
            return false;
        if (small_b)
            size = (size_t)(stpcpy(key + size, SMALL_B) - key);
        else if (is_letter(*c) || is_digit(*c))
            key[size++] = to_lower(*c);
        if ((small_b || *c == 'B') && word.size - i >= 3 && text_starts(c + 1, "ps"))
            i++; /* "GBps" is "GB/s". */
    }
    key[size] = '\0';
    return true;
}

static const char *after(const char *key, const char *prefix)
{
    return text_starts(key, prefix) ? key + strlen(prefix) : NULL;
}

static bool is_rate_of(const char *key, const char *const *amounts)
{
    for (; *amounts; amounts++) {
        const char *rest = after(key, *amounts);
        if (rest && names_find(seconds, text_starts(rest, "per") ? after(rest, "per") : rest) >= 0)
            return true;
    }
    return false;
}

struct column_unit unit_of_key(const char *key)
{
    const char *rest = NULL;
    for (size_t i = 0; i < COUNT_OF(time_prefixes); i++)
        if ((rest = after(key, time_prefixes[i].key)) && names_find(seconds, rest) >= 0)
            return (struct column_unit){DIMENSION_TIME, time_prefixes[i].scale, false};
    for (size_t i = 0; i < COUNT_OF(size_prefixes); i++)
        if ((rest = after(key, size_prefixes[i].key)) && names_find(bytes, rest) >= 0)
            return (struct column_unit){DIMENSION_SIZE, size_prefixes[i].scale, false};
    for (size_t i = 0; i < COUNT_OF(rate_prefixes); i++) {
        if (!(rest = after(key, rate_prefixes[i].key)))
            continue;
        bool doubtful = text_equal(rest, "bps");
        if (doubtful || is_rate_of(rest, bits))
            return (struct column_unit){DIMENSION_BANDWIDTH, rate_prefixes[i].scale / 8, doubtful};
        if (is_rate_of(rest, bytes))
            return (struct column_unit){DIMENSION_BANDWIDTH, rate_prefixes[i].scale, false};
    }
    return (struct column_unit){DIMENSION_NONE, 1, false};
}

static struct column_unit unit_of_word(struct span word)
{
    char key[KEY_SIZE] = "";
    return unit_of_key(key_extend(key, word) ? key : "");
}

struct column_unit unit_of_name(struct span name)
{
    struct column_unit unit = unit_of_word(name);
    for (size_t i = 1; i < name.size && !unit.dimension; i++)
        if (strchr(" ([_.", name.text[i - 1]))
            unit = unit_of_word((struct span){name.text + i, name.size - i});
    return unit;
}

bool unit_may_be(struct span word)
{
    static const char *const parts[] = {
        "k", "m", "g", "gb", "gib", ("g" SMALL_B), ("gi" SMALL_B), "min", "minutes", NULL};
    static const char *const starts[] = {"nano", "micro", "milli", "kilo",  "mega",  "giga", "kbit",
                                         "mbit", "gbit",  "kbyte", "mbyte", "gbyte", NULL};
    char key[KEY_SIZE] = "";
    if (!key_extend(key, word) || text_equal(key, "b"))
        return false;
    return unit_of_key(key).dimension || names_find(parts, key) >= 0 ||
           text_starts_any(key, starts) || memmem(word.text, word.size, "/s", 2);
}

static bool read_size(struct span field, struct number *number)
{
    char text[KEY_SIZE];
    struct error ignored;
    int64_t size = 0;
    snprintf(text, sizeof text, "%.*s", (int)field.size, field.text);
    if (field.size >= sizeof text || size_parse(text, &size, &ignored) < 0)
        return false;
    *number = (struct number){.value = {(double)size, (double)size}};
    return true;
}

bool amount_read(struct span field, struct number *number, struct column_unit *unit)
{
    *unit = (struct column_unit){DIMENSION_NONE, 1, false};
    if (number_read(field, number))
        return true;
    size_t digits = 0;
    while (digits < field.size && strchr("0123456789.,", field.text[digits]))
        digits++;
    struct span word = {field.text + digits, field.size - digits};
    if (!number_read((struct span){field.text, digits}, number))
        return false;
    if (read_size(field, number)) {
        unit->dimension = DIMENSION_SIZE;
        return true;
    }
    *unit = unit_of_word(word);
    return unit->dimension > DIMENSION_SIZE && !unit->doubtful;
}

void fields_join_units(struct fields *fields, bool sizes_only)
{
    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++, kept++) {
        struct span field = fields->items[i];
        if (i + 1 < fields->count && is_digit(field.text[field.size - 1]) &&
            !is_digit(*fields->items[i + 1].text)) {
            struct span next = fields->items[i + 1];
            struct span both = {field.text, (size_t)(next.text - field.text) + next.size};
            struct number number;
            struct column_unit unit;
            if (amount_read(both, &number, &unit) && unit.dimension &&
                (!sizes_only || unit.dimension == DIMENSION_SIZE)) {
                field = both;
                i++;
            }
        }
        fields->items[kept] = field;
    }
    fields->count = fields->cell_count = kept;
}
