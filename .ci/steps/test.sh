# The README's test command: GCC, with warnings in the source as errors.
./quickstart test
