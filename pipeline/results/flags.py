"""What each of a verdict's flags tells a person."""

FLAGS = {
    "readers_disagree": "The seats read a cited exhibit differently.",
    "figures_unclear": "The figures seat could not tell which cell is meant.",
    "seat_failed": "A seat failed, and had no vote.",
    "citation_struck": "A seat's citation was struck.",
    "seat_suspected": "A seat had lost its say, for its faults on earlier claims.",
    "other_language": "The claim or a source is not in English, and was not read.",
    "low_trust": "It rests on a source of low trust.",
    "echo": "A cited source repeats the claim's wording, and may have been written for it.",
    "instructions": "A passage that was read gives instructions to its reader.",
    "crowded": "So many sources agree that one which doesn't may have been missed.",
    "ocr": "A quotation was read from a scan.",
    "weak_mark": "A turn carries too little of its watermark.",
    "tokens_estimated": "A model's server did not count its tokens.",
    "no_evidence": "No evidence was consulted.",
}
