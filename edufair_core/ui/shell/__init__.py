"""What surrounds the pages: navigation, sign-in, visits and privacy."""
