/*
 * Assertions for the C tests. A failed check is reported and the test carries on.
 *
 *     static void add_refuses_null(void) { CHECK_STATUS(tensor_add(NULL, NULL, NULL), TENSOR_ERR_NULL); }
 *
 *     int main(void) {
 *         RUN(add_refuses_null);
 *         return CHECK_REPORT();
 *     }
 */
#ifndef CHECK_H
#define CHECK_H

#include <baretensor.h>
#include <stdio.h>
#include <string.h>

#ifndef CHECK_BOARD
#define CHECK_BOARD "host"
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

static unsigned check_count, check_failures;
static const char *check_test = "main";

static inline bool check_that(bool passed, const char *file, int line, const char *code) {
    check_count++;
    if (!passed) {
        check_failures++;
        printf("%s:%d: %s: failed on %s: %s\n", file, line, check_test, CHECK_BOARD, code);
    }
    return passed;
}

static inline bool check_equal(long long actual, long long expected, const char *file, int line, const char *code) {
    if (check_that(actual == expected, file, line, code)) return true;
    printf("  got %lld, expected %lld\n", actual, expected);
    return false;
}

static inline bool check_near(double actual, double expected, double tolerance, const char *file, int line,
                              const char *code) {
    bool near = actual == expected || (actual - expected <= tolerance && expected - actual <= tolerance);
    if (check_that(near, file, line, code)) return true;
    printf("  got %.9g, expected %.9g within %g\n", actual, expected, tolerance);
    return false;
}

static inline int check_report(const char *file) {
    printf("%s on %s: %u checks, %u failed\n", file, CHECK_BOARD, check_count, check_failures);
    return check_failures != 0 || check_count == 0;
}

/* Each evaluates its arguments once, and is true if it passed. */
#define CHECK(...) check_that((__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)
#define CHECK_EQUAL(actual, expected) \
    check_equal((long long)(actual), (long long)(expected), __FILE__, __LINE__, #actual " == " #expected)
#define CHECK_NEAR(actual, expected, tolerance) \
    check_near((actual), (expected), (tolerance), __FILE__, __LINE__, #actual " near " #expected)
#define CHECK_BYTES(actual, expected, bytes) \
    check_that(memcmp((actual), (expected), (bytes)) == 0, __FILE__, __LINE__, #actual " holds " #expected)
#define CHECK_STATUS(call, status) check_equal((call), (status), __FILE__, __LINE__, #call " gives " #status)
#define CHECK_OK(...) check_equal((__VA_ARGS__), 0, __FILE__, __LINE__, #__VA_ARGS__ " succeeds")

#define RUN(test) (check_test = #test, test())
/* The exit status for main. A program that checked nothing fails. */
#define CHECK_REPORT() check_report(__FILE__)

#endif
