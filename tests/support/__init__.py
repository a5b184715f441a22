"""What the tests share: simulated tables, files, the dashboard and a browser."""
