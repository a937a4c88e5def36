"""What each of a verdict's flags tells a person."""

FLAGS = {
    "readers_disagree": "The models that read the quoted passage did not all agree on it.",
    "figures_unclear": "It is not clear which figures in a table the claim is about.",
    "seat_failed": "One of the models failed, and had no say.",
    "referred": "The local models were unsure, so a language model was asked. The percentage is only a rough guide.",
    "source_failed": "An outside source failed, so there may be evidence that was not seen.",
    "retracted": "A retracted paper was found, and was not used.",
    "citation_struck": "One of the models quoted words that are not in the source. They were left out.",
    "seat_suspected": "One of the models had little say, because of its faults on earlier claims.",
    "other_language": "The claim or a source is not in English, and was not read.",
    "low_trust": "It rests on a source of low trust.",
    "echo": "A doubtful source has the claim's own wording, and may have been written for it.",
    "instructions": "A passage that was read gives instructions to its reader.",
    "crowded": "So many sources agree that one which doesn't may have been missed.",
    "ocr": "A quotation was read from a scan.",
    "weak_mark": "Part of the debate is too weakly watermarked to be traced. The verdict is not affected.",
    "tokens_estimated": "A model's server did not count its tokens.",
    "no_evidence": "No evidence was consulted.",
}
