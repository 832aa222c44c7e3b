"""The default method's constants, each with its reason.

They were chosen on the 30 cases of docs/benchmarks.md. To see what a step is worth, run
`python -m benchmarks CORPORA default_clustering:steps`, which switches each off in turn.
"""

SAMPLE_ROWS = 40_000  # Enough to hold 40 texts of a theme that is one in a thousand.

# Words alone. In a short text IDF lets a rare aside outweigh the common word that names the topic,
# so short texts weigh a term by how unevenly it is spread over rough groupings of these sizes.
TOPICALITY_COUNTS = (12, 24, 48)
TOPICALITY_AXES, TOPICALITY_ROWS = 46, 5000  # All that it takes to place their centres.
TOPICALITY_FROM = 200  # Rows. Fewer give groupings too rough to learn from.
# LSA needs words that recur. With fewer rows than this, the terms themselves take its place by
# degrees.
LATENT_FROM = 300

# With an encoder: each view's part in the similarity of two texts. The transformer knows most, its
# token vectors keep more of the topic words, and the corpus's own words bring its jargon.
ENCODER_SHARE, TOKEN_SHARE, WORD_SHARE = 0.5, 0.3, 0.2
# An axis of any view is scaled by this power of how alike the encoder's neighbours are along it.
# That quiets the axes of phrasing and of noise, and a whole view where it has nothing to say.
AXIS_POWER = 0.5
# Among fewer rows than this, neither IDF nor the agreement of neighbours means much, and the words
# that texts share are the best evidence: they gain up to this much more of a share.
FEW_ROWS, FEW_ROWS_WORD_SHARE = 50, 0.6
BLENDED_AXES, SMOOTHED_AXES = 128, 64  # More change nothing but the time.

# Rows count for less, down to LEAST_BALANCE, where over CROWDED_SHARE of the corpus is on their
# theme. Two sets of texts count as one theme by degrees, between these cosines of their means.
CROWDED_SHARE, LEAST_BALANCE, SAME_THEME_COSINES = 0.12, 0.15, (0.5, 0.8)
# That is done only if the usual text's theme has this share, and this many times that of the tenth
# of the texts that stand most apart.
DOMINANT_SHARE, DOMINANT_CONTRAST = 0.25, 3

# The graph. More neighbours blur small themes, and fewer break large ones into cliques.
FEWEST_NEIGHBOURS, NEIGHBOURS = 4, 12
# By words alone, half the edges join texts that share rare terms, which LSA blurs away.
TERM_EDGE_SHARE = 0.5
LINK_WEIGHT = 2  # In all, links given by the user weigh this many times what the text's edges do.
# Steps of averaging along the edges. Edges from words are wrong more often, and errors spread.
ENCODER_STEPS, WORD_STEPS = 8, 4
# A long text says enough by itself. Smoothed less, its themes also gain less from being parted.
LONG_TEXT_STEPS, LONG_TEXT_PRICE = 1, 0.135

# A text given n times counts as this power of n: enough to be a theme, too little to bend others.
COPIES_POWER = 0.5
STARTS = 2  # Of k-means, each from a Ward tree over more groups than are wanted.
# Doubling the count must raise the mean cosine to the centres by this times ln 2. Splitting a real
# theme gains less than that, and parting two gains more.
# Words make cliques of their own, which raise the cosine without being themes.
ENCODER_PRICE, WORD_PRICE = 0.12, 0.15
# A dominant theme's own direction takes up much of the cosine, and leaves less to gain.
BALANCED_PRICE = 0.08
# Groups whose mean texts have this cosine are one theme said in two ways.
TWINS_BY_ENCODER, TWINS_BY_WORDS = 0.88, 0.65
TWINS_PART = 0.25  # Of the usual distance between two groups, which twins may not exceed.
# A small set of rows is a theme of its own if under RARE_LEAK of its edges leave it, and its mean
# is less like any group's than these cosines: of the texts, and of the smoothed vectors.
RARE_ROWS, RARE_SHARE, RARE_LEAK = 6, 0.05, 0.45
RARE_BY_ENCODER, RARE_BY_WORDS, RARE_SMOOTHED = 0.35, 0.06, 0.55
RARE_MEMBER = 0.8  # Rows with this cosine to such a theme join it.

# Refining by the words, from this many rows. Beside an encoder it takes many to add anything.
REFINING_ROUNDS = 6
REFINED_FROM, REFINED_WITH_ENCODER_FROM = 400, 5000
