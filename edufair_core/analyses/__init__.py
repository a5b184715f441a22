"""One folder for each analysis, with its arithmetic, sentences, charts and report section."""
