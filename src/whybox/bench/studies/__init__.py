"""A folder a study. Each has a spec, which names its jobs, tables, figures and claims."""
