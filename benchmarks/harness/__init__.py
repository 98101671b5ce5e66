"""Real servers and scripted tables, which the benchmarks and the tests share."""
