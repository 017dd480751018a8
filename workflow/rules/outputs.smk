# A rule for each declared table and figure, and a target for each study.

for name, out in OUTPUTS.items():

    rule:
        name:
            name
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


for study in ["lore", "rules", "wisca", "spex", "geometry"]:

    rule:
        name:
            study
        input:
            output_files(study),
        localrule: True
