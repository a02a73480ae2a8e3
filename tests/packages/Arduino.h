// Stands in for an Arduino core: the calls that the sketches make, and a main that loops 100 times.
#include <stdint.h>
#include <stdio.h>

static struct {
    void begin(long) {}
    explicit operator bool() { return true; }
    void print(const char *text) { fputs(text, stdout); }
    void print(float value) { printf("%.2f", value); }
    template <typename T> void println(T value) { print(value), print("\n"); }
} Serial;

inline void delay(unsigned long) {}
void setup();
void loop();

int main() {
    setup();
    for (int i = 0; i < 100; i++) loop();
}
