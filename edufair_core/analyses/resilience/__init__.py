"""Who is academically resilient."""
