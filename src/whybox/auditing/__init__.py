"""How a model treats groups of rows. Named apart from `whybox.audit`, which it would hide."""
