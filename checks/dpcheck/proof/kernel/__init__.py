"""The small, trusted part of the prover: it alone says `proved` or `refuted` of an inequality.

It imports neither the search, the parser nor SymPy. docs/kernel.md gives each rule and its proof.

- `expr`, `notation`, `printer`: claims as written, their JSON, and their text
- `interval`, `context`: enclosures, and what is known of a point
- `terms`, `normal`, `translate`: the normal form, and what a claim needs to be defined
- `calculus`, `rules`: derivatives and limits, and the rules of proof
- `points`: whether a relation holds at one point
- `certificate`, `replay`, `report`, `work`: evidence, results, and the count of steps
- `indexed`, `probability`: the rules for sums and extremes, and for means, which stand on those
"""
