"""What metrics know of words: tokens, stems, synonyms and their matching."""
