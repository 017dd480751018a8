"""The names of the study's methods, and the headings of its measures."""

OURS, NEAREST = "whybox", "whybox-nearest"
NAMES = [OURS, NEAREST, "dice-random", "dice-genetic", "nice", "wachter", "lore", "nearest-row"]

MEASURES = {
    "success": "success",
    "attainable_success": "where any succeeds",
    "invalid": "invalid",
    "changes": "changes",
    "distance": "distance",
    "retraining": "survives retraining",
    "noise": "survives noise",
    "mad_distance": "MAD distance",
    "to_data": "to 5 real rows",
    "ynn": "yNN",
    "redundancy": "redundancy",
    "returned": "returned",
    "diversity": "diversity",
    "cpu_seconds": "CPU s",
    "queries": "queries",
    "calls": "calls",
}
SHARES = {"success", "attainable_success", "invalid", "retraining", "noise", "ynn"}
UNBOUNDED = MEASURES.keys() - SHARES
AGAINST_OPT = {"nf": "nf", "c_hit": "c-hit", "cl_fidelity": "cl-fidelity"}
