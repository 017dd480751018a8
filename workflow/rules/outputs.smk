# A rule for each declared table and figure, and a target for each study.

NAMES = [out["name"] for out in OUTPUTS]
TWINS = sorted({name for name in NAMES if NAMES.count(name) > 1})  # both a table and a figure

for name, out in zip(NAMES, OUTPUTS):

    rule:
        name:
            f"{name}_{out['kind'][:-1]}" if name in TWINS else name
        input:
            **out["inputs"],
        output:
            report(
                out["files"][0],
                caption="../report/caption.rst",
                category=out["study"],
                labels={"result": name},
            ),
            out["files"][1:],
        log:
            f"{LOGS}/{out['kind']}/{name}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=2000,
            runtime=10,
        params:
            **out["params"],
        script:
            JOB


for target in ["lore", "rules", "wisca", "spex", "geometry", *TWINS]:

    rule:
        name:
            target
        input:
            [out["files"] for out in OUTPUTS if target in (out["study"], out["name"])],
        localrule: True
