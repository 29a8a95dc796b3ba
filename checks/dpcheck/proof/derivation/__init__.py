"""The search for proofs in the calculus. The kernel replays them, so no certificate trusts it.

The verdict of a single step trusts `derived.judged`, which hands its rules to the kernel.
"""
