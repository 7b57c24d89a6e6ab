#include "options/options.h"

#include "base/decimal.h"
#include "base/report.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum type { CHOICE, SWITCH, INTEGER, REAL, BYTES, FILE_NAME };

struct row {
    const char *name;
    enum type type;
    size_t offset;
    const char *const *words; /* of a choice, in the order of their enum; else one that stands for the value */
    double least, most;
    const char *group, *help;
};

#define FIELD(field) offsetof(struct options, field)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct row table[OPTION_COUNT] = {
    [OPTION_METHOD] = {"method", CHOICE, FIELD(method),
                       WORDS("spai", "isai", "fsai", "jacobi", "none", "multilevel", "schur", "auto"), 0, 0,
                       "preconditioner", "how each row of M is fitted, or a hierarchy of such inverses"},
    [OPTION_SIDE] = {"side", CHOICE, FIELD(side), WORDS("left", "right"), 0, 0, "preconditioner",
                     "fit M A to I (default), or A M"},
    [OPTION_POWER] = {"power", INTEGER, FIELD(power), WORDS("K"), 0, 1024, "preconditioner",
                      "give M the pattern of (A + I)^K (default 1)"},
    [OPTION_THRESHOLD] = {"threshold", REAL, FIELD(threshold), WORDS("T"), 0, 1e30, "preconditioner",
                          "leave |a_ij| < T sqrt|a_ii a_jj| out of the pattern"},
    [OPTION_PATTERN] = {"pattern", FILE_NAME, 0, WORDS("FILE"), 0, 0, "preconditioner",
                        "give M the pattern of this matrix"},
    [OPTION_MAX_ENTRIES] = {"max-entries", INTEGER, FIELD(max_entries), WORDS("N"), 1, INT32_MAX, "preconditioner",
                            "longest row of M (default 256; adaptive spai 128, adaptive fsai 16)"},
    [OPTION_ADAPTIVE] = {"adaptive", SWITCH, FIELD(adaptive), WORDS(""), 0, 0, "preconditioner",
                         "grow the pattern row by row (spai and fsai)"},
    [OPTION_EPS] = {"eps", REAL, FIELD(eps), WORDS("E"), 0, 1e30, "preconditioner",
                    "when an adaptive row stops (default 0.4 for spai, 1e-3 for fsai)"},
    [OPTION_STEP] = {"step", INTEGER, FIELD(step), WORDS("N"), 1, 65536, "preconditioner",
                     "entries added in an adaptive step (default 5 for spai, 3 for fsai)"},
    [OPTION_SCALE] = {"scale", CHOICE, FIELD(scale), WORDS("none", "diag", "match"), 0, 0, "preconditioner",
                      "equilibrate A, or also permute large entries to its diagonal"},
    [OPTION_FILTER] = {"filter", REAL, FIELD(filter), WORDS("T"), 0, 1e30, "preconditioner",
                       "afterwards drop entries with |m_ij| ||a_j|| < T"},
    [OPTION_PRECISION] = {"precision", CHOICE, FIELD(precision), WORDS("double", "single"), 0, 0, "preconditioner",
                          "precision on the device (default double)"},
    [OPTION_COARSEN] = {"coarsen", CHOICE, FIELD(coarsen), WORDS("auto", "split", "aggregate"), 0, 0, "preconditioner",
                        "a hierarchy's coarse and fine points, or smoothed aggregation"},
    [OPTION_SMOOTHER] = {"smoother", CHOICE, FIELD(smoother), WORDS("auto", "fsai", "spai", "isai", "jacobi"), 0, 0,
                         "preconditioner", "a hierarchy's smoother, which the flags above then describe"},
    [OPTION_BLOCK] = {"block", INTEGER, FIELD(block), WORDS("K"), 1, 32, "preconditioner",
                      "unknowns at a node, for a hierarchy (default: found from A)"},
    [OPTION_COORDINATES] = {"coordinates", FILE_NAME, 0, WORDS("FILE"), 0, 0, "preconditioner",
                            "2 or 3 numbers for each node, which give the rigid body modes"},
    [OPTION_MODES] = {"modes", FILE_NAME, 0, WORDS("FILE"), 0, 0, "preconditioner",
                      "columns that A nearly annihilates, for a hierarchy"},
    [OPTION_KERNEL] = {"kernel", CHOICE, FIELD(kernel), WORDS("auto", "scratch"), 0, 0, "run",
                       "scratch sends every row through the global scratch buffer"},
    [OPTION_MEMORY] = {"memory", BYTES, FIELD(memory), WORDS("BYTES"), 1, 0x1p60, "run",
                       "bound on the device's work space, with K, M or G"},
    [OPTION_SOLVER] = {"solver", CHOICE, FIELD(solver), WORDS("auto", "cg", "bicgstab", "gmres"), 0, 0, "solver",
                       "the Krylov method"},
    [OPTION_XTOL] = {"xtol", REAL, FIELD(xtol), WORDS("T"), 0, 1e30, "solver",
                     "bound on the relative error of x (with no tolerance: 1e-4; 1e-2 in single)"},
    [OPTION_RTOL] = {"rtol", REAL, FIELD(rtol), WORDS("T"), 0, 1e30, "solver",
                     "bound on ||b - A x|| / ||b|| (default 1e-8; 1e-4 in single)"},
    [OPTION_ATOL] = {"atol", REAL, FIELD(atol), WORDS("T"), 0, DBL_MAX, "solver",
                     "a ||b - A x|| of at most T also meets --rtol"},
    [OPTION_NULL] = {"null", FILE_NAME, 0, WORDS("auto", "none", "constant", "FILE"), 0, 0, "solver",
                     "the null space of a singular A; auto notices the constants"},
    [OPTION_MAX_ITERS] = {"max-iters", INTEGER, FIELD(max_iters), WORDS("N"), 0, INT32_MAX, "solver",
                          "iterations in one attempt (default 2000)"},
    [OPTION_RESTART] = {"restart", INTEGER, FIELD(restart), WORDS("N"), 1, 4096, "solver",
                        "steps between restarts of GMRES (default 50)"},
    [OPTION_APPLY_PRECISION] = {"apply-precision", CHOICE, FIELD(apply_precision), WORDS("auto", "double"), 0, 0,
                                "solver", "double forbids applying a single-precision copy of M"},
    [OPTION_REPEAT] = {"repeat", INTEGER, FIELD(repeat), WORDS("N"), 0, 1000000, "run",
                       "run N more times and report the medians of those"},
    [OPTION_SYMMETRIC] = {"symmetric", SWITCH, FIELD(symmetric), WORDS(""), 0, 0, "matrix",
                          "A stores one triangle; mirror it"},
    [OPTION_HERMITIAN] = {"hermitian", SWITCH, FIELD(hermitian), WORDS(""), 0, 0, "matrix",
                          "the same, with the mirror image conjugated"},
};

clspai_status options_find(struct log *log, const char *name, enum option *out)
{
    for (int option = 0; option < OPTION_COUNT; option++) {
        const char *known = table[option].name, *asked = name;

        while (*known && (*asked == *known || (*asked == '_' && *known == '-'))) {
            known++;
            asked++;
        }
        if (!*known && !*asked) {
            *out = (enum option)option;
            return CLSPAI_OK;
        }
    }
    return failure(log, CLSPAI_ERROR_ARGUMENT, "unknown option '%s'", name);
}

/* The place of `word` among `words`, or -1. */
static int place_of(const char *word, const char *const *words)
{
    for (int place = 0; words[place]; place++)
        if (strcmp(word, words[place]) == 0)
            return place;
    return -1;
}

/* The row's words as "a|b|c", in `text`. */
enum { USAGE_SIZE = 64 };
static const char *usage_of(const struct row *row, char text[USAGE_SIZE])
{
    for (int k = 0, length = 0; row->words[k] && length < USAGE_SIZE; k++)
        length += snprintf(text + length, (size_t)(USAGE_SIZE - length), "%s%s", k ? "|" : "", row->words[k]);
    return text;
}

/* NaN unless the whole of `value` is a number of the row's type. */
static double number_of(const struct row *row, const char *value)
{
    static const char units[] = "KMG";
    double number = NAN;
    const char *rest = decimal_parse(value + (*value == '+'), value + strlen(value), &number);
    const char *unit = rest && *rest && row->type == BYTES ? strchr(units, toupper((unsigned char)*rest)) : NULL;

    if (unit) {
        number = floor(ldexp(number, 10 * (int)(unit - units + 1)));
        rest++;
    }
    if (rest && row->type == BYTES && (strcasecmp(rest, "B") == 0 || (unit && strcasecmp(rest, "iB") == 0)))
        rest += strlen(rest);
    return rest && !*rest && (row->type == REAL || number == floor(number)) ? number : NAN;
}

clspai_status options_set(struct log *log, struct options *options, enum option option, const char *value)
{
    const struct row *row = &table[option];
    void *field = (char *)options + row->offset;
    char usage[USAGE_SIZE];

    if (!value && row->type != SWITCH)
        return failure(log, CLSPAI_ERROR_ARGUMENT, "--%s needs a value: %s", row->name, usage_of(row, usage));
    if (row->type == CHOICE || row->type == SWITCH) {
        const char *const *words = row->type == CHOICE ? row->words : WORDS("false", "true", "0", "1", "no", "yes");
        int place = value ? place_of(value, words) : 1;

        if (place < 0)
            return failure(log, CLSPAI_ERROR_ARGUMENT, "--%s takes %s, not '%s'", row->name,
                           row->type == CHOICE ? usage_of(row, usage) : "true or false", value);
        *(int *)field = row->type == CHOICE ? place : place % 2;
    } else if (option == OPTION_NULL) {
        int place = place_of(value, row->words);

        options->null = place < 0 ? NULL_COLUMNS : (enum null_choice)place;
    } else if (row->type != FILE_NAME) {
        double number = number_of(row, value);

        if (!(number >= row->least && number <= row->most)) {
            if (row->type == BYTES)
                return failure(log, CLSPAI_ERROR_ARGUMENT, "--%s takes a size such as 512M or 2G, not '%s'", row->name,
                               value);
            return failure(log, CLSPAI_ERROR_ARGUMENT, "--%s takes a %snumber from %.10g to %.10g, not '%s'", row->name,
                           row->type == INTEGER ? "whole " : "", row->least, row->most, value);
        }
        if (row->type == REAL)
            *(double *)field = number;
        else if (row->type == BYTES)
            *(int64_t *)field = (int64_t)number;
        else
            *(int *)field = (int)number;
    }
    options->given |= OPTION_BIT(option);
    return CLSPAI_OK;
}

static const uint64_t of_hierarchy = OPTION_BIT(OPTION_COARSEN) | OPTION_BIT(OPTION_SMOOTHER) |
                                     OPTION_BIT(OPTION_BLOCK) | OPTION_BIT(OPTION_COORDINATES) |
                                     OPTION_BIT(OPTION_MODES);

bool options_shape_hierarchy(const struct options *options)
{
    return (options->given & of_hierarchy) != 0;
}

clspai_status options_require_hierarchy(struct log *log, const struct options *options)
{
    for (enum option option = 0; option < OPTION_COUNT && !method_is_hierarchy(options->method); option++)
        if (options->given & of_hierarchy & OPTION_BIT(option))
            return failure(log, CLSPAI_ERROR_ARGUMENT, "--%s goes with --method multilevel or schur, not %s",
                           table[option].name, options_word(options, OPTION_METHOD));
    return CLSPAI_OK;
}

struct options options_of_one_level(const struct options *options, enum method method)
{
    struct options plain = *options;

    plain.given &= ~of_hierarchy;
    plain.coarsen = plain.smoother = plain.block = 0;
    plain.coordinates = plain.modes = NULL;
    OPTIONS_GIVE(&plain, OPTION_METHOD, method, method);
    return plain;
}

struct options options_of_smoother(const struct options *options)
{
    static const enum method methods[] = {METHOD_SPAI, METHOD_FSAI, METHOD_SPAI, METHOD_ISAI, METHOD_JACOBI};

    return options_of_one_level(options, methods[options->smoother]);
}

/* Whether an option has a say in M, given the method and the kind of pattern. */
static bool defines_m(const struct options *options, enum option option)
{
    bool fitted = !method_is_diagonal(options->method);

    if (method_is_hierarchy(options->method) && option != OPTION_METHOD && option != OPTION_PRECISION) {
        struct options smoother = options_of_smoother(options);

        return option == OPTION_COARSEN || option == OPTION_SMOOTHER ||
               (option == OPTION_BLOCK && options->block > 0) ||
               (options_given(options, option) && defines_m(&smoother, option));
    }
    switch (option) {
    case OPTION_METHOD:
    case OPTION_PRECISION:
        return true;
    case OPTION_SIDE:
        return fitted && options->method != METHOD_FSAI;
    case OPTION_POWER:
    case OPTION_THRESHOLD:
        return fitted && !options->adaptive && !options_given(options, OPTION_PATTERN);
    case OPTION_PATTERN:
        return fitted && !options->adaptive;
    case OPTION_ADAPTIVE:
        return fitted && options->method != METHOD_ISAI;
    case OPTION_EPS:
    case OPTION_STEP:
        return fitted && options->adaptive;
    case OPTION_MAX_ENTRIES:
    case OPTION_SCALE:
    case OPTION_FILTER:
        return fitted;
    default:
        return false;
    }
}

static clspai_status refuse_contradictions(struct log *log, const struct options *options)
{
    static const enum option of_static[] = {OPTION_PATTERN, OPTION_POWER, OPTION_THRESHOLD};

    if (options->coarsen == COARSEN_SPLIT && options->modes)
        return failure(log, CLSPAI_ERROR_ARGUMENT, "--modes go with --coarsen aggregate, not split");
    if (method_is_hierarchy(options->method)) {
        struct options smoother = options_of_smoother(options);

        if (options->adaptive && !defines_m(&smoother, OPTION_ADAPTIVE))
            return failure(log, CLSPAI_ERROR_ARGUMENT, "--adaptive goes with --smoother spai or fsai, not %s",
                           options_word(options, OPTION_SMOOTHER));
        return refuse_contradictions(log, &smoother);
    }
    if (options_given(options, OPTION_METHOD) && options->method != METHOD_AUTO &&
        options_require_hierarchy(log, options) != CLSPAI_OK)
        return CLSPAI_ERROR_ARGUMENT;
    if (options->adaptive && options->method != METHOD_AUTO && !defines_m(options, OPTION_ADAPTIVE))
        return failure(log, CLSPAI_ERROR_ARGUMENT, "--adaptive goes with --method spai or fsai, not %s",
                       options_word(options, OPTION_METHOD));
    if (options->symmetric && options->hermitian)
        return failure(log, CLSPAI_ERROR_ARGUMENT, "--symmetric and --hermitian both mirror A; give one of them");
    if (options->method == METHOD_FSAI && options->scale == SCALE_MATCH)
        return failure(log, CLSPAI_ERROR_ARGUMENT, "--scale match would destroy the symmetry that fsai needs");
    if (options->apply_precision == APPLY_DOUBLE && options->precision == PRECISION_SINGLE)
        return failure(
            log, CLSPAI_ERROR_ARGUMENT,
            "--apply-precision double cannot be met in single precision; leave it out, or use --precision double");
    for (int k = 0; k < COUNT(of_static); k++)
        if (options_given(options, of_static[k]) &&
            (options->adaptive || (k > 0 && options_given(options, OPTION_PATTERN))))
            return failure(log, CLSPAI_ERROR_ARGUMENT, "--%s and --%s both choose the pattern; give one of them",
                           table[of_static[k]].name, options->adaptive ? "adaptive" : "pattern");
    if (!options->adaptive && options->method != METHOD_AUTO &&
        (options_given(options, OPTION_EPS) || options_given(options, OPTION_STEP)))
        return failure(log, CLSPAI_ERROR_ARGUMENT, "--eps and --step steer an adaptive pattern; add --adaptive");
    return CLSPAI_OK;
}

clspai_status options_resolve(struct log *log, struct options *options)
{
    bool fsai = options->method == METHOD_FSAI;
    bool is_single = options->precision == PRECISION_SINGLE || options->serves_floats;
    int adaptive_entries = fsai ? 16 : 128;

#define DEFAULT(option, field, value) options->field = options_given(options, option) ? options->field : (value)
    DEFAULT(OPTION_POWER, power, 1);
    DEFAULT(OPTION_MAX_ENTRIES, max_entries, options->adaptive ? adaptive_entries : 256);
    DEFAULT(OPTION_EPS, eps, fsai ? 1e-3 : 0.4);
    DEFAULT(OPTION_STEP, step, fsai ? 3 : 5);
    DEFAULT(OPTION_XTOL, xtol, is_single ? 1e-2 : 1e-4);
    DEFAULT(OPTION_RTOL, rtol, is_single ? 1e-4 : 1e-8);
    DEFAULT(OPTION_MAX_ITERS, max_iters, 2000);
    DEFAULT(OPTION_RESTART, restart, 50);
#undef DEFAULT
    if (!defines_m(options, OPTION_SIDE))
        options->side = SIDE_LEFT;
    return refuse_contradictions(log, options);
}

const char *options_word(const struct options *options, enum option option)
{
    return table[option].words[*(const int *)((const char *)options + table[option].offset)];
}

/* The value as a flag would give it, in `text` or in a constant; NULL where the flag is better left out. */
static const char *value_text(const struct options *options, enum option option, char text[DECIMAL_SIZE])
{
    const void *field = (const char *)options + table[option].offset;

    switch (table[option].type) {
    case CHOICE:
        return *(const int *)field || option <= OPTION_SIDE ? options_word(options, option) : NULL;
    case SWITCH:
        return *(const int *)field ? "" : NULL;
    case INTEGER:
        snprintf(text, DECIMAL_SIZE, "%d", *(const int *)field);
        return text;
    case REAL:
        decimal_format(*(const double *)field, text);
        return *(const double *)field != 0 || option == OPTION_EPS ? text : NULL;
    default:
        return options_given(options, option) ? "own" : NULL;
    }
}

void options_format(const struct options *options, char settings[SETTINGS_SIZE])
{
    int length = 0;

    for (enum option option = 0; option < OPTION_COUNT; option++) {
        char text[DECIMAL_SIZE];
        const char *value = defines_m(options, option) ? value_text(options, option, text) : NULL;

        if (value)
            length += snprintf(settings + length, (size_t)(SETTINGS_SIZE - length), "%s--%s%s%s", length ? " " : "",
                               table[option].name, *value ? " " : "", value);
    }
}

void options_report(const struct options *options, clspai_report *report)
{
    char settings[SETTINGS_SIZE];

    options_format(options, settings);
    report_text(report, options_word(options, OPTION_METHOD), "method");
    report_text(report, options_word(options, OPTION_SIDE), "side");
    report_text(report, options_word(options, OPTION_PRECISION), "precision");
    report_text(report, settings, "settings");
}

static clspai_status parse_settings(struct log *log, const char *settings, struct options *saved)
{
    char words[SETTINGS_SIZE], *rest = NULL;
    clspai_status status = CLSPAI_OK;

    if (snprintf(words, sizeof words, "%s", settings) >= SETTINGS_SIZE)
        FAIL(log, CLSPAI_ERROR_INPUT, "they are too long");
    for (char *flag = strtok_r(words, " \t", &rest); flag; flag = strtok_r(NULL, " \t", &rest)) {
        enum option option;

        TRY(options_find(log, flag + strspn(flag, "-"), &option));
        TRY(options_set(log, saved, option, table[option].type == SWITCH ? NULL : strtok_r(NULL, " \t", &rest)));
    }
done:
    if (status != CLSPAI_OK)
        status = failure(log, CLSPAI_ERROR_INPUT, "the settings saved with M cannot be used: %s", log->message);
    return status;
}

clspai_status options_inherit(struct log *log, struct options *options, const char *settings)
{
    /* The method and the kind of pattern come first, since they decide which of the others count. */
    static const enum option order[] = {OPTION_METHOD,    OPTION_COARSEN,     OPTION_SMOOTHER, OPTION_BLOCK,
                                        OPTION_ADAPTIVE,  OPTION_PATTERN,     OPTION_SIDE,     OPTION_POWER,
                                        OPTION_THRESHOLD, OPTION_MAX_ENTRIES, OPTION_EPS,      OPTION_STEP,
                                        OPTION_SCALE,     OPTION_FILTER,      OPTION_PRECISION};
    bool pattern_chosen = options_given(options, OPTION_POWER) || options_given(options, OPTION_THRESHOLD) ||
                          options_given(options, OPTION_PATTERN);
    struct options saved = {0};
    clspai_status status;

    TRY(parse_settings(log, settings, &saved));
    if (options->method == METHOD_AUTO) {
        options->method = METHOD_SPAI;
        options->given &= ~OPTION_BIT(OPTION_METHOD);
    }
    for (int k = 0; k < COUNT(order); k++) {
        enum option option = order[k];
        const struct row *row = &table[option];
        struct options taken = *options;

        if (!options_given(&saved, option) || options_given(options, option) ||
            (pattern_chosen && (option == OPTION_ADAPTIVE || option == OPTION_PATTERN)))
            continue;
        if (row->type != FILE_NAME)
            memcpy((char *)&taken + row->offset, (char *)&saved + row->offset,
                   row->type == REAL ? sizeof(double) : sizeof(int));
        taken.given |= OPTION_BIT(option);
        if (defines_m(&taken, option))
            *options = taken;
    }
done:
    return status;
}

clspai_status options_override(struct log *log, struct options *options, const struct options *own)
{
    static const size_t sizes[] = {[CHOICE] = sizeof(int),  [SWITCH] = sizeof(int),    [INTEGER] = sizeof(int),
                                   [REAL] = sizeof(double), [BYTES] = sizeof(int64_t), [FILE_NAME] = 0};

    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct row *row = &table[option];
        char *field = (char *)options + row->offset;
        const char *value = (const char *)own + row->offset;

        if (!options_given(own, option))
            continue;
        if ((strcmp(row->group, "solver") == 0 && row->type != FILE_NAME) || option == OPTION_REPEAT) {
            memcpy(field, value, sizes[row->type]);
            options->given |= OPTION_BIT(option);
        } else if (!options_given(options, option) || memcmp(field, value, sizes[row->type]) != 0) {
            return failure(log, CLSPAI_ERROR_ARGUMENT,
                           "--%s is settled when a solver is created, so one solve cannot change it", row->name);
        }
    }
    return CLSPAI_OK;
}

void options_describe(clspai_report *report)
{
    char usage[USAGE_SIZE];

    for (int k = 0; k < OPTION_COUNT; k++) {
        report_text(report, table[k].name, "options.%d.name", k);
        report_text(report, usage_of(&table[k], usage), "options.%d.value", k);
        report_text(report, table[k].group, "options.%d.group", k);
        report_text(report, table[k].help, "options.%d.help", k);
    }
}
