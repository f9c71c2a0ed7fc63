#include "study/sweep/packing.h"

#include <math.h>
#include <string.h>

// Each term of a sum takes off some 50 of its bits.
enum { MOST_TERMS = SORTIE_SUM_DIGITS, LARGEST_POWER = 1100 };

void sortie_pack_integer(SortieText *bytes, int64_t value) {
    uint64_t rest = value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
    unsigned char groups[10];
    size_t count = 0;
    for (; rest >= 0x80; rest >>= 7) {
        groups[count++] = (unsigned char)(rest | 0x80);
    }
    groups[count++] = (unsigned char)rest;
    sortie_text_append(bytes, (const char *)groups, count);
}

int64_t sortie_unpack_integer(SortieBytes *bytes) {
    uint64_t folded = 0;
    for (int shift = 0; shift < 64 && bytes->left > 0 && !bytes->damaged; shift += 7) {
        unsigned char group = (unsigned char)*bytes->at++;
        bytes->left--;
        folded |= (uint64_t)(group & 0x7f) << shift;
        if (group < 0x80) {
            return (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
        }
    }
    bytes->damaged = true;
    return 0;
}

int64_t sortie_unpack_count(SortieBytes *bytes, int64_t most) {
    int64_t count = sortie_unpack_integer(bytes);
    bytes->damaged |= count < 0 || count > most;
    return bytes->damaged ? 0 : count;
}

void sortie_pack_number(SortieText *bytes, double value) {
    int power = 0;
    int64_t whole = isfinite(value) ? (int64_t)ldexp(frexp(value, &power), 53) : 0;
    int zeros = whole ? __builtin_ctzll((uint64_t)whole) : 0;
    sortie_pack_integer(bytes, whole / ((int64_t)1 << zeros));
    if (whole) {
        sortie_pack_integer(bytes, power - 53 + zeros);
    }
}

double sortie_unpack_number(SortieBytes *bytes) {
    int64_t whole = sortie_unpack_integer(bytes);
    int64_t power = whole ? sortie_unpack_integer(bytes) : 0;
    bool possible = power > -LARGEST_POWER && power < LARGEST_POWER;
    double value = possible ? ldexp((double)whole, (int)power) : NAN;
    bytes->damaged |= !isfinite(value);
    return bytes->damaged ? 0 : value;
}

void sortie_pack_sum(SortieText *bytes, const SortieSum *sum) {
    SortieSum rest = *sum;
    for (int32_t i = 0; i < MOST_TERMS; i++) {
        double term = sortie_sum_value(&rest);
        if (term == 0 || !isfinite(term)) {
            break;
        }
        sortie_pack_number(bytes, term);
        sortie_sum_add(&rest, -term);
    }
    sortie_pack_number(bytes, 0);
}

void sortie_unpack_sum(SortieBytes *bytes, SortieSum *sum) {
    for (double term; (term = sortie_unpack_number(bytes)) != 0;) {
        sortie_sum_add(sum, term);
    }
}

void sortie_pack_string(SortieText *bytes, const char *string) {
    sortie_text_append(bytes, string, strlen(string) + 1);
}

const char *sortie_unpack_string(SortieBytes *bytes) {
    const char *string = bytes->at;
    const char *end = bytes->left > 0 ? memchr(string, '\0', bytes->left) : NULL;
    if (!end) {
        bytes->damaged = true;
        return "";
    }
    bytes->left -= (size_t)(end + 1 - string);
    bytes->at = end + 1;
    return string;
}
