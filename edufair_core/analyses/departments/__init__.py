"""What each department's courses are worth to a model of transcripts."""
