"""The evaluation's figures, as the report and the command line name them."""

RANKING = {
    "accuracy": "Pairs ordered rightly",
    "significant_accuracy": "Of those with p < 0.05",
    "top_pick_lift": "Top pick's worth over a random arm",
}
WRITING = {
    "beats_draft": "Chance of beating the draft, by an independent judge",
    "filter_pass_rate": "Candidates that pass the filter",
    "variety": "Suggestions with an opening of their own",
    "three_or_more": "Drafts with three suggestions or more",
}
