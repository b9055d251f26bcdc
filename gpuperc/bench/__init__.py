"""The benchmark: gpuperc beside what a user would write instead, as ratios within one run."""
