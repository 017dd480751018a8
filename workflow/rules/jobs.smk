# A rule for each step of the plan, and one for each target that gathers several.


wildcard_constraints:
    dataset=r"[\w-]+",
    model=r"[\w+-]+",
    shard=r"\d+",


for step in PLAN.steps.values():

    rule:
        name:
            step.name
        input:
            PLAN.inputs_of(step),
            PLAN.description(step),
        output:
            outputs_of(step),
        log:
            PLAN.log(step),
        localrule: step.local
        threads: workflow.cores if step.alone else 1
        resources:
            mem_mb=step.megabytes,
            runtime=step.minutes,
        params:
            **PLAN.wording(step),
            task=PLAN.task_of(step),
        run:
            run_forked(params.task, list(output), log[0], fresh=PLAN.steps[rule].alone)


for target, files in PLAN.targets.items():

    rule:
        name:
            target
        input:
            files,
        localrule: True
