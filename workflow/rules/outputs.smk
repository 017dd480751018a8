# A rule's job, its log and its place in the report, which follow from what it says.

PLUGINS = {address_of(plugin) for own in OWN.values() for plugin in own.values()}
PLUGINS |= {entry["estimator"] for entry in config["models"].values() if "estimator" in entry}
PLUGINS |= {entry["synthetic"] for entry in config["datasets"].values() if is_own(entry)}
SPANNING = {"summary": ("claims", "Verdicts"), "speed": ("speed", "Speed")}  # tables of all studies
SAID_EMPTY = set()


def shown(kind, name):
    """The files of a table or figure. The first goes into `snakemake --report`."""
    first, *rest = (f"<results>/{kind}/{name}.{suffix}" for suffix in SUFFIXES[kind])
    study, labels = Path(str(workflow.included_stack[-1])).stem, {"result": name, "kind": kind}
    return [report(first, "../report/caption.rst", category=study, labels=labels), *rest]


table, figure = partial(shown, "tables"), partial(shown, "figures")


def shown_by(step):
    """The kind and name of the rule's table or figure, if it makes one."""
    path = Path(*step.output[:1])
    return (path.parent.name, path.stem) if path.parent.name in SUFFIXES else None


def beside(step):
    """The rules of its file, which are those of one study."""
    return [other for other in workflow.rules if str(other.snakefile) == str(step.snakefile)]


def wording(docstring, note=""):
    title, _, caption = docstring.partition("\n")
    return {"title": title, "caption": " ".join(f"{caption} {note}".split())}


@cache
def data_of(step):
    """For its caption: the datasets that the rule's inputs were made from."""
    makers = [maker for maker in workflow.rules if "dataset" in maker.wildcard_names]
    patterns = [pattern.regex() for maker in makers for pattern in maker.output]
    files = [str(file) for file in step.input if not callable(file)]
    matches = (pattern.match(file) for file in files for pattern in patterns)
    names = ", ".join(dict.fromkeys(match["dataset"] for match in matches if match))
    return names and f"Data: {names}."


def call_of(step, wildcards=None):
    """The function that the rule calls, and its arguments. A param with no name holds several."""
    arguments = {}
    for name, value in step.params._allitems():
        if name not in ("job", "empty"):
            value = value(wildcards) if callable(value) else value
            arguments |= {name: value} if name else value
    call = {"function": arguments.pop("function", None), "arguments": arguments}
    if shown_by(step):
        path = [Path(str(step.snakefile)).stem, *shown_by(step)]
        call["function"] = call["function"] or ".".join(["whybox.bench.studies", *path])
        docstring = load_plugin(call["function"]).__doc__ or step.name
        of_study = "".join(other.params.get("note", "") for other in beside(step) if other.norun)
        call["wording"] = wording(docstring, f"{data_of(step)} {arguments.pop('note', of_study)}")
    return call


def job_of(step, wildcards):
    """One value, since Snakemake compares params without their names. A change reruns the job."""
    call = call_of(step, wildcards)
    code = [f"{WORKFLOW}/rules/{step.script}:", *sorted(set(addresses_in(call, PLUGINS)))]
    code += [f"{inspect.getfile(write_table)}:", "matplotlib:"] if shown_by(step) else []
    return call | {"code": {"digest": digest(*code), "versions": versions(*code)}}


def say_if_empty(step):
    """An input function, so that it runs for the selected tables and figures, before any job."""
    records = [list(flatten([files])) for _, files in step.input.items()]
    why = step.params.get("empty", "")
    if records and not any(records):
        why = "the config selects nothing for it, or none of its datasets is downloaded"
    if why and workflow.is_main_process and step.name not in SAID_EMPTY:
        SAID_EMPTY.add(step.name)
        print(f"Notice: {step.name} will be empty, since {why}.", file=sys.stderr)
    return []


def description_for(step):
    """A result that is asked for by name comes with the description of its run.

    No input may be `ancient`: while Snakemake remakes one, it overlooks the job's own changes.
    """
    return [f"{RESULTS}/run.json"] * (step.name in workflow.dag_settings.targets)


def complete(step):
    """Add what all rules have, which is a log that is named as the output is, and the job."""
    modifier = workflow.modifier.path_modifier  # which Snakemake sets with each directive
    step.log_modifier = step.input_modifier = step.benchmark_modifier = modifier
    name = step.name + re.search(r".\{.*(?=\.)|$", "".join(step.output[:1]))[0]
    step.set_log(f"<results>/logs/{name}.log")
    step.set_params(job=lambda wildcards: job_of(step, wildcards))
    if step.has_wildcards():
        step.benchmark = f"<results>/benchmarks/{name}.tsv"
    if shown_by(step):
        step.set_input(lambda _: description_for(step), lambda _: say_if_empty(step))


def contents(*studies):
    """What the report and the published index list: the results in the file of a study's rule."""
    items = []
    for study in studies:
        name, title = SPANNING.get(study, (study, None))
        target = workflow.get_rule(name)
        section, about = wording(title or target.docstring).values()
        for step in filter(shown_by, beside(target)):
            (kind, name), call = shown_by(step), call_of(step)
            item = {"study": study, "section": section, "about": about, "kind": kind, "name": name}
            inputs = {key: list(map(str, flatten([files]))) for key, files in step.input.items()}
            recipe = {"inputs": inputs, "arguments": call["arguments"]}
            items.append(item | call["wording"] | ({"recipe": recipe} if kind == "tables" else {}))
    return items


def files_of(*studies):
    """An input function for the description of the run, and the studies' tables and figures."""
    return lambda _: ["<results>/run.json"] + [
        f"<results>/{item['kind']}/{item['name']}.{suffix}"
        for item in contents(*studies)
        for suffix in SUFFIXES[item["kind"]]
    ]


def table_functions(_):
    tables = [r for r in workflow.rules if shown_by(r) and shown_by(r)[0] == "tables"]
    return {shown_by(step)[1]: call_of(step)["function"] for step in tables}


def to_publish():
    """Timing takes long, so the speed table is published only where it was asked for."""
    timed = "speed" in workflow.dag_settings.targets or Path(RESULTS, "tables/speed.csv").exists()
    return REPORTED + ["speed"] * timed
