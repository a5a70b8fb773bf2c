/** Chooses between the counts that give a real figure and those that only try a benchmark out. */
record Scale(boolean quick) {
    int of(int real, int small) {
        return quick ? small : real;
    }
}
