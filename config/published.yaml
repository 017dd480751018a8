# The papers' figures. They are only ever shown beside ours, labelled as published.

lore:
  published:  # [mean, deviation] in the authors' draft of February 2018
    ran_on: {data: [adult, compas, german], black_boxes: [svm, rf, mlp]}
    neighborhoods:
      lore: {hit: [.962, .19], fidelity: [.993, .04], l_fidelity: [.959, .19], c_hit: [.588, .42], cl_fidelity: [.756, .40]}
      crn: {hit: [.924, .26], fidelity: [.855, .23], l_fidelity: [.894, .25], c_hit: [.349, .26], cl_fidelity: [.583, .48]}
      rnd: {hit: [.946, .22], fidelity: [.904, .15], l_fidelity: [.920, .22], c_hit: [.494, .24], cl_fidelity: [.712, .40]}
      ris: {hit: [.916, .27], fidelity: [.869, .05], l_fidelity: [.870, .26], c_hit: [.501, .22], cl_fidelity: [.708, .39]}
      ros: {hit: [.968, .17], fidelity: [.965, .03], l_fidelity: [.953, .17], c_hit: [.491, .22], cl_fidelity: [.733, .34]}
    global:
      adult:
        lore: {hit: [.912, .29], fidelity: [.959, .17], l_fidelity: [.892, .29], depth: [4.16, 0.21]}
        global: {hit: [.901, .28], fidelity: [.750, .00], l_fidelity: [.873, .27], depth: [12, 0]}
      compas:
        lore: {hit: [.942, .23], fidelity: [.992, .03], l_fidelity: [.937, .23], depth: [4.72, 2.15]}
        global: {hit: [.902, .29], fidelity: [.935, .00], l_fidelity: [.857, .29], depth: [12, 0]}
      german:
        lore: {hit: [.925, .26], fidelity: [.988, .07], l_fidelity: [.920, .26], depth: [4.95, 2.54]}
        global: {hit: [.880, .32], fidelity: [.571, .00], l_fidelity: [.824, .31], depth: [6, 0]}
    distances:  # on german
      cosine: {hit: [.938, .24], fidelity: [.976, .11], l_fidelity: [.936, .24], depth: [4.4, 2.5], conditions: [2.1, 1.8], nf: [1.9, 1.0]}
      minmax: {hit: [.958, .19], fidelity: [.965, .15], l_fidelity: [.956, .17], depth: [4.5, 2.7], conditions: [2.3, 2.3], nf: [1.8, 0.9]}
      neuclid: {hit: [.966, .17], fidelity: [.967, .15], l_fidelity: [.963, .19], depth: [4.3, 2.6], conditions: [2.2, 2.1], nf: [1.8, 1.0]}
    lime:  # hit
      german: {rf: {lore: .925, lime: .880}, mlp: {lore: .980, lime: 1.00}, svm: {lore: 1.00, lime: .966}}
      compas: {rf: {lore: .941, lime: .826}, mlp: {lore: .987, lime: .902}, svm: {lore: .997, lime: .900}}
      adult: {rf: {lore: .901, lime: .824}, mlp: {lore: .918, lime: .998}, svm: {lore: .985, lime: .987}}
    opt:
      german:
        lore: {nf: [1.52, 1.18], c_hit: [.7765, .38], cl_fidelity: [.5355, .43]}
        opt: {nf: [14.80, 1.59], c_hit: [.3118, .47], cl_fidelity: [.2297, .36]}
      compas:
        lore: {nf: [1.84, 0.78], c_hit: [.8694, .37], cl_fidelity: [.8611, .41]}
        opt: {nf: [6.24, 1.45], c_hit: [.8036, .38], cl_fidelity: [.7555, .34]}

wisca:
  published:
    ran_on:  # its formulas were not available, so ours stand in for them
      data: [ratio, cubic, tertiles, argmax, waves, powers, noisy_ratio, noisy_cubic, noisy_tertiles,
             noisy_argmax, noisy_waves, noisy_powers, wine, cervical, bike]
      black_boxes: [lr, knn, rf, svm, xgb, ann, mlp]
    findings: {wine: proline, cervical: Schiller, bike: registered}  # the paper's top features

spex:
  # Argov and Wagner's figures, as [ARI, AMI, REF]. mnist,
  # caltech, newsgroups and cifar are their embeddings, for those who add them (docs/benchmark/spex.md).
  published:
    ran_on:
      data: [r15, pathbased, ecoli, iris, cancer, beans, mnist, caltech, newsgroups, cifar]
      black_boxes: []
    quality:  # Tables 2 and 3
      spectral:
        reference: {r15: [0.993, 0.994, 1], pathbased: [0.526, 0.57, 1], ecoli: [0.711, 0.653, 1],
          iris: [0.63, 0.661, 1], cancer: [0.743, 0.626, 1], mnist: [0.745, 0.82, 1],
          caltech: [0.563, 0.859, 1], newsgroups: [0.431, 0.671, 1], beans: [0.586, 0.677, 1],
          cifar: [0.712, 0.801, 1]}
        spex-knn: {r15: [0.982, 0.987, 0.989], pathbased: [0.332, 0.41, 0.551],
          ecoli: [0.679, 0.642, 0.863], iris: [0.45, 0.647, 0.45], cancer: [0.507, 0.49, 0.562],
          mnist: [0.092, 0.338, 0.15], caltech: [0.121, 0.497, 0.168],
          newsgroups: [0.042, 0.17, 0.09], beans: [0.574, 0.69, 0.649],
          cifar: [0.342, 0.434, 0.373]}
        spex-clique: {r15: [0.986, 0.989, 0.993], pathbased: [0.441, 0.517, 0.824],
          ecoli: [0.662, 0.621, 0.847], iris: [0.576, 0.629, 0.787], cancer: [0.694, 0.588, 0.785],
          mnist: [0.217, 0.384, 0.282], caltech: [0.247, 0.521, 0.303],
          newsgroups: [0.078, 0.223, 0.189], beans: [0.564, 0.671, 0.743],
          cifar: [0.32, 0.438, 0.394]}
        cart: {r15: [0.986, 0.989, 0.993], pathbased: [0.441, 0.517, 0.824],
          ecoli: [0.672, 0.618, 0.886], iris: [0.576, 0.629, 0.787], cancer: [0.683, 0.56, 0.811],
          mnist: [0.027, 0.148, 0.03], caltech: [-0.01, 0.166, 0.005],
          newsgroups: [0.008, 0.078, -0.013], beans: [0.542, 0.658, 0.705],
          cifar: [0.036, 0.169, 0.035]}
      k-means:
        reference: {r15: [0.993, 0.994, 1], pathbased: [0.461, 0.543, 1], ecoli: [0.489, 0.609, 1],
          iris: [0.641, 0.669, 1], cancer: [0.491, 0.464, 1], mnist: [0.364, 0.481, 1],
          caltech: [0.405, 0.822, 1], newsgroups: [0.502, 0.66, 1], beans: [0.572, 0.689, 1],
          cifar: [0.636, 0.738, 1]}
        emn: {r15: [0.986, 0.989, 0.993], pathbased: [0.461, 0.543, 1],
          ecoli: [0.456, 0.559, 0.873], iris: [0.576, 0.629, 0.772], cancer: [0.491, 0.464, 1],
          mnist: [0.25, 0.342, 0.42], caltech: [0.249, 0.548, 0.416],
          newsgroups: [0.115, 0.219, 0.163], beans: [0.563, 0.688, 0.78],
          cifar: [0.314, 0.402, 0.387]}
        spex-clique: {r15: [0.986, 0.989, 0.993], pathbased: [0.461, 0.543, 1],
          ecoli: [0.456, 0.559, 0.873], iris: [0.576, 0.629, 0.772], cancer: [0.491, 0.464, 1],
          mnist: [0.209, 0.336, 0.403], caltech: [0.122, 0.495, 0.195],
          newsgroups: [0.098, 0.249, 0.128], beans: [0.562, 0.687, 0.773],
          cifar: [0.288, 0.41, 0.37]}
        cart: {r15: [0.986, 0.989, 0.993], pathbased: [0.421, 0.507, 0.897],
          ecoli: [0.454, 0.543, 0.84], iris: [0.576, 0.629, 0.772], cancer: [0.491, 0.464, 1],
          mnist: [0.124, 0.299, 0.229], caltech: [-0.017, 0.082, 0.003],
          newsgroups: [0.005, 0.092, 0.006], beans: [0.536, 0.669, 0.757],
          cifar: [0.045, 0.18, 0.037]}
      kernel k-means:
        reference: {r15: [0.908, 0.967, 1], pathbased: [0.919, 0.888, 1], ecoli: [0.538, 0.612, 1],
          iris: [0.731, 0.767, 1], cancer: [0.116, 0.228, 1]}
        kernel-imm: {r15: [0.904, 0.962, 0.986], pathbased: [0.614, 0.614, 0.583],
          ecoli: [0.522, 0.56, 0.848], iris: [0.732, 0.788, 0.924], cancer: [0.127, 0.241, 0.93]}
        spex-clique: {r15: [0.869, 0.941, 0.951], pathbased: [0.479, 0.553, 0.45],
          ecoli: [0.529, 0.573, 0.851], iris: [0.732, 0.788, 0.924], cancer: [0.406, 0.414, 0.511]}
        cart: {r15: [0.682, 0.876, 0.759], pathbased: [0.479, 0.553, 0.45],
          ecoli: [0.5, 0.558, 0.824], iris: [0.732, 0.788, 0.924], cancer: [0.406, 0.414, 0.511]}
    neighbors:  # Table 5
      ecoli: {"2": [0.594, 0.571, 0.006], "5": [0.594, 0.589, 0.64], "10": [0.682, 0.648, 0.828],
        "15": [0.682, 0.648, 0.854], "20": [0.679, 0.642, 0.863], "50": [0.679, 0.638, 0.593]}
      iris: {"2": [0.287, 0.37, 0.02], "5": [0.45, 0.647, 0.895], "10": [0.45, 0.647, 0.514],
        "15": [0.45, 0.647, 0.445], "20": [0.45, 0.647, 0.45], "50": [0.6, 0.642, 0.756]}
      cancer: {"2": [0.681, 0.603, -0.019], "5": [0.594, 0.546, 0.688], "10": [0.507, 0.49, 0.547],
        "15": [0.507, 0.49, 0.567], "20": [0.507, 0.49, 0.562], "50": [0.507, 0.49, 0.532]}
    leaves:  # Table 6, which has no REF
      k-means:
        spex-clique: {ecoli: [0.469, 0.589], iris: [0.716, 0.739], cancer: [0.491, 0.464],
          mnist: [0.197, 0.317], caltech: [0.203, 0.565], newsgroups: [0.088, 0.281],
          beans: [0.37, 0.512], cifar: [0.309, 0.484]}
        exkmc: {ecoli: [0.458, 0.582], iris: [0.73, 0.755], cancer: [0.491, 0.464],
          mnist: [0.224, 0.328], caltech: [0.249, 0.546], newsgroups: [0.096, 0.263],
          beans: [0.37, 0.512], cifar: [0.323, 0.467]}
        cart: {ecoli: [0.447, 0.573], iris: [0.716, 0.739], cancer: [0.491, 0.464],
          mnist: [0.031, 0.177], caltech: [0, 0.208], newsgroups: [0.026, 0.148],
          beans: [0.37, 0.512], cifar: [0.144, 0.371]}
      spectral:
        cart: {ecoli: [0.434, 0.493], iris: [0.61, 0.648], cancer: [0.749, 0.631],
          mnist: [0.08, 0.21], caltech: [0, 0.214], newsgroups: [0.006, 0.104],
          beans: [0.608, 0.695], cifar: [0.135, 0.381]}
