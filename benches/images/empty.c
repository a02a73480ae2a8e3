/* The flash of the other images is counted over this one's. */
int main(void) { return 0; }
