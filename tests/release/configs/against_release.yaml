# Certified rules against those of an earlier commit, on the suite. It needs a clone with history.
#   snakemake rule_suite rule_comparison --cores 8 --configfile config/against_release.yaml
run: against_release
methods:
  rules:
    release: {address: whybox.bench.peers.release.EarlierRuleExplainer, params: {commit: 316a734}}
rules:
  methods: [certified, release]
